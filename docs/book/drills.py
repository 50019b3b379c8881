"""The page of drills, and each chapter's pool of drawn questions, which static/drills.js sets."""

import json
from collections.abc import Sequence
from html import escape
from pathlib import Path

import nbformat
from bs4 import BeautifulSoup

from lmteach.display.blocks import Page, Picture
from lmteach.display.html import as_html
from lmteach.display.markup import remark
from lmteach.display.text import as_text
from lmteach.practice import catalogue
from lmteach.practice.drawn import DrawnValue, DrawnWritten, Kind, how_to_round
from lmteach.practice.tutor import paragraphs

from .answers.form import boxes_form, options_form
from .chapters import TITLE_START
from .exercises import drop_down
from .markup import plain
from .tables import mark_columns

SEEDS = range(10_001, 10_009)
# A figure is slow to draw and large to fetch, so a kind that has one gets fewer draws.
DRAWS_WITH_FIGURE = 4
PAGE = """\
# Drills for revision

Revise with paper and a calculator. Each kind of question has several sets of numbers, and a kind
that you miss comes back sooner. Your place is kept in this browser. For new numbers without end,
[use `lt.drill` in a notebook](studying.md).

<div id="drills" class="tex2jax_ignore mathjax_ignore">
<details class="chapters"><summary>Chapters</summary>{chapters}</details>
<noscript>Drills need JavaScript.</noscript>
<div class="question" tabindex="-1"></div>
<p><button type="button" class="next">Next question</button> <span class="tally"></span></p>
</div>
<script src="../_static/drills.js"></script>
"""


def drills_page(notebooks: Sequence[Path]) -> str:
    """Markdown for the page, with a tick box for each chapter that has drills."""
    boxes = []
    for chapter, path in _with_drills(notebooks).items():
        heading = nbformat.read(path, as_version=4).cells[0].source.partition("\n")[0]
        boxes.append(
            f'<label><input type="checkbox" value="{chapter}" autocomplete="off"> '
            f"{chapter:02} · {escape(plain(TITLE_START.sub('', heading)))}</label>"
        )
    return PAGE.format(chapters="".join(boxes))


def write_pools(notebooks: Sequence[Path], folder: Path) -> None:
    """Write each chapter's draws as a script, since a page from file:// may not fetch JSON."""
    folder.mkdir(parents=True)
    for chapter in _with_drills(notebooks):
        pool = {kind.id: _draws(kind) for kind in catalogue.all_kinds(chapter)}
        script = f"Object.assign(POOL, {json.dumps(pool, separators=(',', ':'))});"
        (folder / f"{chapter}.js").write_text(script, encoding="utf-8")


def as_drill(drawn: DrawnValue) -> str:
    """One draw as HTML: its question, its form, its hints and its solution."""
    question = drawn.question()
    hints = "".join(
        drop_down("hint", f"Hint {number}", _html([*paragraphs(hint)]))
        for number, hint in enumerate(drawn.hints, 1)
    )
    opening = f"<h2>Question {drawn.id}</h2>{_html(question)}"
    if isinstance(drawn, DrawnWritten):
        return opening + _written_form(drawn, hints)
    if drawn.options:
        texts = {k: "" if text == k else text for k, text in drawn.options.items()}
        form = options_form(drawn, [(k, text, _line(text)) for k, text in texts.items()])
    else:
        form = f'<div class="web-note"><p>{how_to_round(drawn)}</p></div>'
        form += boxes_form(drawn, as_text(question), drawn.labels)
    solution = drop_down("solution", "Solution", _html(drawn.worked_solution()))
    return opening + form + hints + solution


def _with_drills(notebooks: Sequence[Path]) -> dict[int, Path]:
    numbered = {int(path.name[:2]): path for path in notebooks if path.name[:2].isdecimal()}
    return {chapter: path for chapter, path in numbered.items() if catalogue.all_kinds(chapter)}


def _draws(kind: Kind) -> list[str]:
    first = kind.draw(SEEDS[0])
    has_figure = any(isinstance(block, Picture) for block in first.question())
    others = SEEDS[1:DRAWS_WITH_FIGURE] if has_figure else SEEDS[1:]
    return [as_drill(drawn) for drawn in [first, *map(kind.draw, others)]]


def _written_form(drawn: DrawnWritten, hints: str) -> str:
    """A place to write, and under the model answer a mark to choose for each line of the scheme."""
    lines = []
    for points, text in drawn.scheme:
        marks = "".join(f'<option value="{k}">{k} of {points}</option>' for k in range(points + 1))
        lines.append(
            f'<label class="scheme"><select><option value="">Mark</option>{marks}</select>'
            f"<span>{_line(text)}</span></label>"
        )
    marking = drop_down(
        "solution",
        "Model answer, and mark yourself",
        _html(drawn.model_answer()),
        *lines,
        '<div class="verdict" role="status"></div>',
    )
    return (
        f'<form class="answer written" data-exercise="{drawn.id}" data-points="{drawn.points}" '
        f'autocomplete="off"><label>Your answer, here or on paper ({drawn.points} points)'
        f'<textarea rows="7"></textarea></label>{hints}{marking}</form>'
    )


def _html(page: Page) -> str:
    soup = BeautifulSoup(as_html(page), "html.parser")
    mark_columns(soup)
    for formula in soup.select(".mathjax_process"):
        formula["class"] = "math mathjax_process"
    for paragraph in soup.select("p[style]"):
        del paragraph["style"]
    return str(soup)


def _line(text: str) -> str:
    """One paragraph as HTML that can stand inside a label."""
    soup = BeautifulSoup(_html([remark(" ".join(text.split()), maths=True)]), "html.parser")
    return soup.p.decode_contents() if soup.p else ""
