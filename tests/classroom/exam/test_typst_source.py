"""What is written for Typst compiles, and prints what the blocks hold."""

import shutil
import subprocess

import pytest

import lmteach as lt
from lmteach.classroom.exam.papers import LAYOUT
from lmteach.classroom.exam.typst_source import as_typst, typst_maths
from lmteach.display.blocks import Bullets, Code, Equation, Matrix, Panel, Table
from lmteach.display.markup import remark

typst = pytest.importorskip("typst")
pytestmark = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")


def printed(*page):
    source = LAYOUT + as_typst(list(page), lambda picture: "")
    pdf = typst.compile(source.encode(), ignore_system_fonts=True)
    done = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True)
    return "".join(done.stdout.decode().split())


@pytest.mark.parametrize("text", ['#panic("x")', "= *a* _b_ <c> @d", "// $e$ ]) \\", "1. --- ~"])
def test_text_stays_text_in_every_block(text):
    blocks = [remark(text), Table([text], [text], [[text]]), Bullets([remark(text)])]
    assert printed(text, *blocks).replace("•", "") == text.replace(" ", "") * 6


def test_a_negative_number_has_a_true_minus_sign():
    assert printed(remark("-0.3 (-2) in 1-10, x-1 or `y -1`")) == "−0.3(−2)in1-10,x-1ory-1"


def test_a_result_keeps_its_digits():
    summary = lt.lm("y ~ x", {"x": [1, 2, 3, 5], "y": [1.5, 1.9, 3.4, 4.8]}).summary()
    assert f"x{summary.tidy()['estimate'].iloc[1]:.4f}" in printed(*summary.page())


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"[0, 1) ; 1{,}234.5", "[0,1);1,234.5"),
        (r"\text{\#1 in \$} = 95\% / 2", "#1in$=95%/2"),
        (r"\sqrt{1, 2}", "√1,2"),
        (r"\frac{1, 2}{3; 4}(5)", "1,23;4(5)"),
        (r"\mathrm{RSS}_{1} \le \operatorname{Var}(2)", "RSS1≤Var(2)"),
        (r"\left|-3\right| = 3", "|−3|=3"),
        (r"\begin{aligned} 1 &= 2 \\[1ex] &= 3 \end{aligned}", "1=2=3"),
        (r"{}_{} 1^{}", "1"),
    ],
)
def test_signs_that_mean_something_to_typst_are_only_signs(tex, shown):
    assert printed(Equation(tex)) == shown


def test_a_matrix_keeps_its_columns():
    assert printed(Equation(Matrix([["1", "-2"], ["3", "4"]]))) == "[13−24]"


def test_an_equation_too_wide_for_the_page_is_shrunk():
    assert printed(Equation(r"\times".join(["123456789"] * 20))).count("123456789") == 20


def test_an_unknown_command_is_refused():
    with pytest.raises(lt.LmteachError, match="cannot be typeset"):
        typst_maths(r"\fraq{1}{2}")


@pytest.mark.parametrize("block", [Code("x = 1"), Panel("A title", [])])
def test_a_block_that_a_paper_cannot_hold_is_refused(block):
    with pytest.raises(lt.LmteachError, match="A paper cannot hold"):
        printed(block)
