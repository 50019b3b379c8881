import pytest

import lmteach as lt
from lmteach.practice.typed import number

READ = {"0,02": 0.02, "0,195": 0.195, "–1.5": -1.5, "−.5": -0.5, " +2 ": 2}
READ |= {"2.5E-4": 2.5e-4, "1,5 × 2,5": 3.75, "1/4": 0.25, "-2^2": -4, "1234,567": 1234.567}
READ |= {"3 / sqrt(4)": 1.5, "ln(exp(1))": 1, "2 – 3": -1, ",59": 0.59}
IN_DOUBT = ["1,195", "-12,500", "2 * 1,195", "1,195.5", "1,000,000", "1.195,5", "1 195", "1, 2"]
NO_NUMBERS = ["", "73.8%", "$12", "3 kg", "log(10)", "2²", "2(3)", "7 // 2", "'1'", "1j", "nan"]
NO_VALUES = ["1/0", "9^9^9", "1e999", "sqrt(-1)", "(-8)^0.5", "(" * 199, "-" * 999 + "1", "1\0"]
NOT_ARITHMETIC = ["True", "0x10", "1 # 2", "abs(1)", "sqrt(x=4)"]


@pytest.mark.parametrize("text", READ)
def test_a_number_is_read_as_it_is_meant(text):
    assert number(text) == READ[text]


@pytest.mark.parametrize("text", IN_DOUBT + NO_NUMBERS + NO_VALUES + NOT_ARITHMETIC, ids=ascii)
def test_anything_else_is_refused_with_what_to_type(text):
    with pytest.raises(lt.LmteachError, match="Type"):
        number(text)
