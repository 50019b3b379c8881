"""The library against answers that real R gave. README.md in this folder describes the cases."""

import json
import pickle
import re
import warnings
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lmteach as lt

HERE = Path(__file__).parent
FIGURE = re.compile(r"\d+(?:\.\d+)?(?:e[-+]\d+)?")
STAND_INS = ("spider", "mice")


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        folders = [HERE, HERE / "random", HERE / "selection", metafunc.config.getoption("--cases")]
        lists = [HERE / "toolkit.json", HERE / "everyday.json"]
        lists += [folder / "cases.json" for folder in folders if folder]
        cases = [case | {"folder": x.parent} for x in lists for case in json.loads(x.read_bytes())]
        # The random cases repeat the same calls, so three in four are left to the sweeps.
        is_repeat = [case["folder"].parent == HERE and i % 4 > 0 for i, case in enumerate(cases)]
        parameters = [
            pytest.param(case, id=f"{case['group']}-{i}", marks=[pytest.mark.sweep] * is_repeat[i])
            for i, case in enumerate(cases)
        ]
        metafunc.parametrize("case", parameters)


@pytest.fixture(scope="module")
def frames_for(frames_of):
    bundled = {name: lt.load(name) for name in lt.datasets()["name"]}
    bundled["htwt"] = bundled["davis"].copy()
    bundled["htwt"].loc[11, ["weight", "height"]] = 57, 166
    loaded = {HERE: bundled | frames_of(HERE.parent / "data")}

    def labelled_from_one(case):
        if case["folder"] not in loaded:
            loaded[case["folder"]] = frames_of(case["folder"] / "data")
        frames = loaded[case["folder"]].items()
        return {name: f.set_axis(f.index + 1) for name, f in frames if name in case["python"]}

    return labelled_from_one


def comparable_lines(text, on_stand_in):
    # R's Call names the data, and a stand-in shares all but its single rows with the original.
    paragraphs = [part for part in text.strip("\n").split("\n\n") if not part.startswith("Call:")]
    kept = [part for part in paragraphs if not (on_stand_in and part.startswith("Residuals:"))]
    return [line.rstrip() for line in "\n\n".join(kept).splitlines()]


def assert_same_text(ours, theirs):
    """The same layout to the character. A rounded figure may be one off in its last digit."""
    assert [re.sub(r"\d", "#", line) for line in ours] == [re.sub(r"\d", "#", x) for x in theirs]
    figures = (map(Decimal, FIGURE.findall("\n".join(lines))) for lines in (ours, theirs))
    for got, wanted in zip(*figures, strict=True):
        last_place = wanted.as_tuple().exponent
        is_count = last_place == 0 and wanted < 1000
        assert abs(got - wanted) <= (0 if is_count else Decimal(10) ** last_place)


def assert_same_table(table, case):
    wanted = dict(case["table"])
    if case.get("all_columns"):
        assert list(table) == list(wanted)
    if "term" in wanted:
        assert list(table["term"]) == wanted.pop("term")
    for name, values in wanted.items():
        expected, rtol = np.array(values, float), case.get("rtol", 1e-7)
        atol = 1e-10 * np.nanmax(abs(expected), initial=1e-3)
        if name == "p_value":
            rtol, atol = max(rtol, 1e-5), 1e-290
        atol = case.get("atol", {}).get(name, atol)
        assert len(table) == len(expected)
        np.testing.assert_allclose(table[name].astype(float), expected, rtol, atol, err_msg=name)


def assert_mentions(message, words):
    assert [word for word in words if word.lower() not in message.lower()] == []


def assert_only_declared_warnings(caught, words):
    """Each of a case's words is in some warning, and each warning has one of the words."""
    messages = [str(warning.message).lower() for warning in caught]
    assert_mentions(" ".join(messages), words)
    assert [text for text in messages if not any(word.lower() in text for word in words)] == []


def check_result(result, case):
    assert "raises" not in case, "The case should have been refused."
    assert {"table", "text", "holds", "warns"} & case.keys()
    if "table" in case:
        assert_same_table(result if isinstance(result, pd.DataFrame) else result.tidy(), case)
    if "holds" in case:
        assert result
    if "text" in case:
        on_stand_in = any(name in case["python"] for name in STAND_INS)
        texts = (str(result), case["text"])
        assert_same_text(*(comparable_lines(text, on_stand_in) for text in texts))


def run_case(case, frames):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", lt.LmteachWarning)
        try:
            result = eval(
                case["python"], {"lt": lt, "np": np, "pd": pd, "pickle": pickle, **frames}
            )
        except lt.LmteachError as refusal:
            if not (words := case.get("raises") or case.get("or_raises")):
                raise
            assert_mentions(str(refusal), words)
        else:
            check_result(result, case)
    assert_only_declared_warnings(caught, case.get("warns", []))


def test_agrees_with_r(case, frames_for):
    run_case(case, frames_for(case))


@pytest.mark.parametrize(
    "sample",
    [
        {"python": "lt.lm('dist ~ speed', cars).nobs == 50", "holds": True},
        {"python": "lt.vif(lt.lm('dist ~ 0 + speed', cars))", "warns": ["no intercept"]},
        {"python": "lt.vif(lt.lm('dist ~ 1', cars))", "raises": ["no terms"]},
    ],
)
def test_a_spurious_warning_fails_a_case(sample, monkeypatch):
    frames, real_lm = {"cars": lt.load("cars")}, lt.lm

    def noisy_lm(*args):
        warnings.warn("Spurious.", lt.LmteachWarning, stacklevel=1)
        return real_lm(*args)

    run_case(sample, frames)
    monkeypatch.setattr(lt, "lm", noisy_lm)
    with pytest.raises(AssertionError, match="spurious"):
        run_case(sample, frames)


@pytest.mark.parametrize("ours", ["x  1.27 58", "x 1.25  58", "x  1.25 57", "y  1.25 58"])
def test_the_text_comparison_notices_a_change(ours):
    assert_same_text(["x  1.24 58"], ["x  1.25 58"])
    with pytest.raises(AssertionError):
        assert_same_text([ours], ["x  1.25 58"])
