from lmteach.display.blocks import Equation, Matrix
from lmteach.display.maths import equation_tex, equation_text

WIDE = Matrix([["-1234.5"] * 6] * 2)


def test_short_statements_share_a_line():
    equation = Equation(r"a = 1 \qquad b = 2")
    assert equation_tex(equation) == r"a = 1 \qquad b = 2"
    assert equation_text(equation, 80) == ["a = 1     b = 2"]


def test_a_statement_that_does_not_fit_starts_a_line():
    assert equation_text(Equation(r"a = 1 \qquad b = 2 + 3"), 16) == ["a = 1", "b = 2 + 3"]


def test_a_long_statement_breaks_before_a_sign_but_not_within_a_fraction():
    lines = equation_text(Equation(r"a = \frac{1 + 2}{3} + 4 = 5"), 16)
    assert lines == ["a = (1 + 2) / 3", "    + 4 = 5"]


def test_an_answer_after_a_wide_matrix_gets_its_own_line():
    tex = equation_tex(Equation("b =", WIDE, "=", Matrix([["1"], ["2"]])))
    first, second = tex.split(r"\\[1ex]")
    assert first.startswith(r"\begin{aligned} & b = \left[")
    assert second.startswith(r" & \qquad = \left[\begin{array}{r} 1 \\ 2 \end{array}")
