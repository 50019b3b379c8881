"""Random model searches that real R answered. scripts/random_selection.py wrote the questions."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lmteach as lt
from tests.reference.test_cases import assert_same_table, assert_same_text, comparable_lines

FOLDER = Path(__file__).parent / "selection_cases"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def frames(frames_of):
    return frames_of(FOLDER / "data")


@pytest.mark.filterwarnings("ignore::lmteach.LmteachWarning")
@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_agrees_with_r(case, frames):
    result = eval(case["python"], {"lt": lt, "np": np, **frames})
    assert_same_table(result if isinstance(result, pd.DataFrame) else result.tidy(), case)
    if "text" in case:
        assert_same_text(*(comparable_lines(text, False) for text in (str(result), case["text"])))
