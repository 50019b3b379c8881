"""Appendix E has every chapter's terms, and the course uses the standard ones."""

import runpy

import pytest

from .notebook import NOTEBOOKS, NUMBERED, prose, read

SCRIPT = runpy.run_path(str(NOTEBOOKS.parent / "scripts" / "build_glossary.py"))
STANDARD_TERMS = {
    "02": ["ordinary least squares", "dependent variable", "coefficient of determination"],
    "05": ["null hypothesis", "significance level", "type i error"],
    "06": ["dummy variable", "reference level"],
    "07": ["omitted-variable bias", "ancova"],
    "11": ["multicollinearity"],
    "12": ["heteroscedasticity"],
    "18": ["regularisation"],
    "19": ["missing at random"],
    "20": ["random effect", "intraclass correlation"],
    "21": ["link function", "generalised linear model"],
}


def test_the_glossary_is_up_to_date():
    stored = read(SCRIPT["REFERENCE"]).cells[-1].source
    assert stored == SCRIPT["glossary"](), "Run scripts/build_glossary.py."
    assert "[Chapter 02](02_least_squares_line.ipynb)" in stored


@pytest.mark.parametrize("label", STANDARD_TERMS)
def test_a_chapter_uses_the_standard_terms(label):
    (path,) = (path for path in NUMBERED if path.name.startswith(label))
    text = prose(read(path)).lower()
    assert [term for term in STANDARD_TERMS[label] if term not in text] == []
