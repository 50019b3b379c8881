import re

import pytest

import lmteach as lt
from lmteach.display.blocks import Equation, Matrix, NamedVector, Table
from lmteach.display.markup import name, prose, remark
from lmteach.display.maths import plain_maths, typeset
from lmteach.display.text import as_text
from lmteach.display.width import width
from lmteach.practice.catalogue import bank_chapters, kinds, problems


@pytest.mark.parametrize(
    "block",
    [
        Table(["体重", "β̂"], ["身長", "e\u0301"], [["1", "２"], ["333", "4"]]),
        Table([prose(r"$\hat\beta$")], [prose(name("身長")), "x"], [["1.5"], ["2"]]),
        NamedVector(["身長", "e\u0301"], ["1", "2"]),
        Equation(Matrix([[r"\hat\beta", "体"], ["10", "2"]])),
    ],
)
def test_columns_line_up_whatever_the_letters(block):
    assert len(set(map(width, as_text([block]).splitlines()))) == 1


def test_width_counts_columns_and_not_characters():
    assert [width(text) for text in ("ab", "身長", "β̂")] == [2, 4, 1]


@pytest.mark.parametrize(
    ("text", "maths"),
    [
        ("from $5 to $10", []),
        ("$5-$10", []),
        ("`fit$coef` and `fit$rank`", []),
        (r"$x$ costs \$3, and $$ y^2 $$", ["x", " y^2 "]),
    ],
)
def test_only_dollars_that_hug_their_contents_mark_maths(text, maths):
    assert [span.text for span in remark(text, maths=True).spans if span.kind == "maths"] == maths


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\hat{\alpha} \approx \dfrac{\mathbf{a}}{b + 1}", "α̂ ≈ a / (b + 1)"),
        (r"\log\frac{p}{1-p}", "log(p / (1-p))"),
        (r"\frac{1}{n} \sum \bigl( y_i(1) - y_i(0) \bigr)", "(1 / n) Σ (y_i(1) - y_i(0))"),
        (r"\frac{a+b}{2\sigma^2}", "(a+b) / (2σ²)"),
        (r"\frac{\frac{a}{b}}{\sqrt{np}}", "(a / b) / √(np)"),
        (r"\left(\frac{a}{b}\right)^2 + \frac12 x", "(a / b)² + (1 / 2) x"),
        (r"e^{-x}y + \log\lambda", "e^(-x) y + log λ"),
        (r"\begin{pmatrix} 1 & r \\ r & 1 \end{pmatrix}", "[1, r; r, 1]"),
        (r"\begin{aligned} a &= b \\ &= c \end{aligned}", "a = b = c"),
    ],
)
def test_tex_as_text(tex, text):
    assert plain_maths(tex) == text


def test_typesetting_leaves_words_in_text_alone():
    assert typeset(r"\text{the RSS} + \dfrac{SS}{2}") == r"\text{the RSS} + \dfrac{\mathrm{SS}}{2}"


@pytest.mark.parametrize(
    "chapter",
    [pytest.param(x, marks=() if x in (19, 21) else pytest.mark.sweep) for x in bank_chapters()],
)
def test_no_tex_is_left_in_a_model_answer_or_a_drill(chapter):
    texts = [repr(lt.solution(problem.id)) for problem in problems(chapter)]
    for kind in kinds(chapter):
        drawn = kind.draw(0)
        texts += [as_text(drawn.question()), repr(lt.solution(drawn.id))]
    commands = r"\b(bigg?[lr]|d?frac|mathbf|mathrm|operatorname|qquad|pmatrix)\b|(begin|end|[_^])\{"
    unbracketed_logarithm = r"\blog [^\s()]+ / "
    for text in texts:
        assert not re.search(f"{commands}|{unbracketed_logarithm}", text)
