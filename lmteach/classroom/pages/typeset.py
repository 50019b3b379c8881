"""What the feedback and the overview share: their frame, and Markdown and LaTeX as HTML.

Each page is one file, with no scripts or requests, so its maths is MathML.
"""

import re
from collections.abc import Callable
from html import escape
from typing import Any

from jinja2 import DictLoader, Environment, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lmteach.classroom.spreadsheet import number

#: Maths between \( and \), or \[ and \], outside code. In Jupyter, the backslashes are doubled.
BRACKETED = re.compile(r"(?s)`.+?`|\\\\?\((?P<inline>.+?)\\\\?\)|\\\\?\[(?P<block>.+?)\\\\?\]")
BASE = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'">
<title>{{ title }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 52rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem } h2 .score { float: right; margin-left: 1rem }
h3 { font-size: 1rem; margin: 1.25rem 0 .25rem } progress { width: 60% }
table { border-collapse: collapse; width: 100%; table-layout: fixed }
th, td { text-align: left; vertical-align: top; padding: .35rem .6rem .35rem 0;
  border-bottom: 1px solid #ddd }
.comment { margin: .75rem 0; padding: .1rem 1rem; background: #f4f6f8;
  border-left: 3px solid #0072b2; overflow-x: auto }
.comment p { margin: .5rem 0 } .aside { color: #555; font-size: .9rem }
.right { color: #00694d } .wrong { color: #a84a00 }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math",
  "DejaVu Math TeX Gyre", math }
math[display="block"] { margin: .6rem 0 }
/* Chromium sets an accent right on its letter, where the bar of a mean cannot be seen. */
mover[accent="true"] > :first-child { padding-top: .13em }
</style>
<h1>{{ title }}</h1>
{% block body %}{% endblock %}
</html>
"""


def _mathml(latex: str, options: dict[str, Any]) -> str:
    """A formula that cannot be typeset is shown as it was typed."""
    try:
        display = options["display_mode"]
        return LatexToMathML().convert_with_local_state(latex, displaystyle=display)
    except LatexError:
        return f"<code>{escape(latex)}</code>"


def _latex(latex: str, options: dict[str, Any]) -> str:
    """A formula as it is typed in Jupyter, with no sign that could begin an HTML tag."""
    sign = "$$" if options["display_mode"] else "$"
    return sign + latex.strip().replace("<", r"\lt ").replace(">", r"\gt ") + sign


def _with_dollars(match: re.Match[str]) -> str:
    sign = "$" if match["inline"] else "$$"
    return sign + match[match.lastgroup] + sign if match.lastgroup else match[0]


def _markdown(maths: Callable[[str, dict[str, Any]], str]) -> MarkdownIt:
    # HTML stays text, and a picture would have to be fetched. "$5 or $6" is not a formula.
    parser = MarkdownIt("js-default", {"html": False, "breaks": True}).disable("image")
    parser.use(
        dollarmath_plugin,
        renderer=maths,
        allow_labels=False,
        allow_digits=False,
        double_inline=True,
    )
    return parser.use(amsmath_plugin, renderer=lambda latex: maths(latex, {"display_mode": True}))


_WITH_MATHML, _WITH_LATEX = _markdown(_mathml), _markdown(_latex)
_BACKTICKS = MarkdownIt("zero").enable("backticks")


def typeset(markdown: str, keep_latex: bool = False) -> Markup:
    """Paragraphs of Markdown, whose maths becomes MathML unless it is to stay LaTeX.

    >>> print(typeset("**Good**: <b> costs $5 or $6"))
    <p><strong>Good</strong>: &lt;b&gt; costs $5 or $6</p>
    """
    markdown = BRACKETED.sub(_with_dollars, markdown)
    return Markup((_WITH_LATEX if keep_latex else _WITH_MATHML).render(markdown).strip())


def with_code(message: str) -> Markup:
    """A plain message, in which only what stands between backticks is set apart.

    >>> print(with_code("Is `r` < a*b*c?"))
    Is <code>r</code> &lt; a*b*c?
    """
    return Markup(_BACKTICKS.renderInline(message))


TEMPLATES = Environment(
    loader=DictLoader({"base": BASE}), autoescape=True, undefined=StrictUndefined
)
TEMPLATES.filters |= {"number": number, "typeset": typeset, "with_code": with_code}
