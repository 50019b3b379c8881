"""What only model/ may handle. import-linter holds the order of the layers; see pyproject.toml."""

import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "lmteach"
INSIDES = re.compile(
    r"(model|fit|tested|largest)\)?\.(solution|precision|basis_blocks|rows)\b"
    r"|weights is (not )?None|weights\.given\b"
)
OUTSIDE = [path for path in PACKAGE.rglob("*.py") if path.parent.name not in ("model", "selection")]


def test_nothing_outside_model_reaches_into_the_solver():
    lines = (
        f"{path.relative_to(PACKAGE)}: {line.strip()}"
        for path in OUTSIDE
        for line in path.read_text(encoding="utf-8").splitlines()
    )
    assert list(filter(INSIDES.search, lines)) == []


@pytest.mark.parametrize("line", ["model_of(fit).solution.R", "if fit.weights is None:"])
def test_a_reach_is_noticed(line):
    assert INSIDES.search(line)
