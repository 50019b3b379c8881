"""An export has the printed digits, and users' text stays text in it."""

import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

import lmteach as lt
from lmteach.display.blocks import Table
from lmteach.display.latex import as_latex
from lmteach.display.markdown import as_markdown

NUMBER = re.compile(r"-?\d[\d.]*(?:e[-+]\d+)?")
needs_latex = pytest.mark.skipif(
    shutil.which("pdflatex") is None, reason="pdflatex is not installed (texlive-latex-base)"
)


def from_markdown(markdown):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(markdown)
    return BeautifulSoup(html, "html.parser")


def pages(result):
    """The Markdown and the HTML, as a browser would hold them."""
    return from_markdown(result.to_markdown()), BeautifulSoup(result.to_html(), "html.parser")


def cells(page):
    return [[cell.get_text() for cell in row.find_all(["th", "td"])] for row in page("tr")]


def compile_latex(body, folder, preamble=""):
    source = rf"\documentclass{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]


def test_markdown_and_html_have_exactly_the_printed_numbers(results):
    for result in results:
        printed = NUMBER.findall(str(result))
        for page in pages(result):
            assert NUMBER.findall(page.get_text(" ")) == printed


def test_a_table_keeps_its_cells():
    summary = lt.lm("dist ~ speed", lt.load("cars")).summary()
    for page in pages(summary):
        assert cells(page)[-3] == ["", "Estimate", "Std. Error", "t value", "Pr(>|t|)", ""]
        assert cells(page)[-1] == ["speed", "3.9324", "0.4155", "9.464", "1.49e-12", "***"]


def test_names_stay_text(awkward_fit, awkward_levels):
    for page in pages(lt.means(awkward_fit, "g")):
        assert {row[0] for row in cells(page)[1:]} == set(awkward_levels)
    for page in pages(awkward_fit.summary()):
        assert "lm(formula = `y_$` ~ g)" in page.get_text()
        assert not page(["b", "em", "strong", "a", "code", "s"])


def test_markdown_gives_mathjax_no_delimiters_to_pair(awkward_fit):
    for text in from_markdown(awkward_fit.summary().to_markdown()).strings:
        assert text in ("$", "\\") or not re.search(r"[$\\]", text)


@pytest.mark.parametrize("line", ["1. one", "- a == 0", "+ x", "===", "# n", "> 5", "2) two"])
def test_a_line_does_not_start_a_markdown_block(line):
    page = from_markdown(as_markdown(["Above", line]))
    assert [tag.name for tag in page()] == ["p", "br"]
    assert page.get_text().split("\n")[1] == line


def test_html_for_a_word_processor_needs_no_style_sheet_or_encoding(awkward_fit):
    html = awkward_fit.confint().to_html()
    assert html.isascii()
    page = BeautifulSoup(html, "html.parser")
    assert all("text-align:right" in cell["style"] for cell in page("tr")[1]("td")[1:])
    assert all("border-bottom" in cell["style"] for cell in page("tr")[-1]("td"))


def test_latex_escapes_commands_comments_and_alignment():
    latex = as_latex([Table(["a_b"], [r"[1] \x 5% & $"], [["1"]])])
    assert r"{}[1] \textbackslash{}x 5\% \& \$ & 1 \\" in latex
    assert r" & a\_b \\" in latex


@needs_latex
def test_an_explanation_compiles_with_amsmath(results, awkward_fit, tmp_path):
    explained = [awkward_fit.summary("HC1"), results[0], *results[3:11]]
    body = "\n".join(lt.explain(result).to_latex() for result in explained)
    compile_latex(body, tmp_path, r"\usepackage{amsmath}")


@needs_latex
def test_latex_compiles_with_no_packages(results, awkward_fit, tmp_path):
    awkward = [awkward_fit, awkward_fit.summary(), lt.pairwise(awkward_fit, "g")]
    parts = [result.to_latex() for result in results + awkward]
    compile_latex("\n".join(parts), tmp_path)


def test_latex_has_none_of_the_consoles_notation(results):
    console = r"\de[-+]\d|\.CL|Pr\(|p\.value|t\.ratio|Signif|Call:|lm\(|emmean|conf\\?_|[ (]-\d|NaN"
    for result in results:
        assert not re.search(console, result.to_latex())
        assert r"\begin{tabular}" in result.to_latex()


def test_digits_come_from_the_numbers_and_not_from_their_printed_text():
    fit = lt.lm("dist ~ speed", lt.load("cars"))
    assert r"speed & 3.9324 & 0.4155 & 9.464 & $<$0.001\rlap{$^{***}$} \\" in fit.to_latex()
    assert "(Intercept) & $-$17.579095 & 6.758440" in fit.summary().to_latex(digits=6)
    assert "Residuals & 48 & 11353.5 & 236.5 " in lt.anova(fit).to_latex(digits=1)


def test_a_single_test_becomes_a_table():
    latex = lt.cor_test("~ speed + dist", data=lt.load("cars")).to_latex(digits=2)
    assert all(text in latex for text in ("0.81 &", "9.46", "0.68", "0.89", r"95\% confidence"))


def test_a_caption_is_text_and_a_long_table_continues():
    fit = lt.lm("read ~ school", lt.load("star"))
    latex = fit.confint().to_latex("5% of $")
    assert latex.count(r"\caption{5\% of \$}") == 1 and latex.count("(continued)") == 2
    assert latex.count("school") == len(fit.coef) - 1


@pytest.mark.parametrize("options", [{"caption": "a.tex"}, {"caption": 2}, {"digits": -1}])
def test_bad_options_are_refused(results, options):
    with pytest.raises(lt.LmteachError, match=next(iter(options))):
        results[0].to_latex(**options)


@needs_latex
def test_any_letter_compiles(tmp_path):
    ranges = [(0xA0, 0x460), (0x1E00, 0x1F00), (0x2000, 0x2300), (0x3000, 0x3010), (0xFB00, 0xFB07)]
    letters = " ".join(chr(code) for ends in ranges for code in range(*ends))
    compile_latex(
        as_latex([letters]) + as_latex([Table(["x"], ["😀"], [["1"]])], "ж 体⁻¹"), tmp_path
    )
    assert r"mg L\textsuperscript{$-$}\textsuperscript{1}" in as_latex(["mg L⁻¹"])
