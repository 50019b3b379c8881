import runpy
from pathlib import Path

import numpy as np
import pytest

from lmteach.tables.bundled import load

ROOT = Path(__file__).parents[2]
# The published data's count, sum and sum of squares.
GROUPS = [
    ("spider", "leg == 'L1' and type == 'pull'", 34, 31.33, 31.2371),
    ("spider", "leg == 'L2' and type == 'pull'", 15, 17.18, 20.1206),
    ("spider", "leg == 'L3' and type == 'pull'", 52, 66.24, 87.6350),
    ("spider", "leg == 'L4' and type == 'pull'", 40, 56.03, 79.3415),
    ("spider", "leg == 'L1' and type == 'push'", 34, 13.85, 6.5611),
    ("spider", "leg == 'L2' and type == 'push'", 15, 7.91, 4.2015),
    ("spider", "leg == 'L3' and type == 'push'", 52, 19.55, 7.4795),
    ("spider", "leg == 'L4' and type == 'push'", 40, 19.63, 11.5671),
    ("mice", "Diet == 'chow'", 12, 285.76, 6905.3914),
    ("mice", "Diet == 'hf'", 12, 322.01, 8825.5641),
]


@pytest.mark.parametrize(("name", "group", "count", "total", "squares"), GROUPS)
def test_group_has_the_published_sums_and_no_outlier(name, group, count, total, squares):
    values = load(name).query(group).iloc[:, -1].to_numpy()
    hundredths = np.rint(100 * values).astype(int)
    assert np.array_equal(hundredths / 100, values)
    assert len(values) == count
    assert hundredths.sum() == round(100 * total)
    assert hundredths @ hundredths == round(10_000 * squares)
    assert values.min() > 0
    assert np.abs(values - values.mean()).max() < 3 * values.std(ddof=1)


def test_layout():
    spider, mice = load("spider"), load("mice")
    assert list(spider) == ["leg", "type", "friction"]
    assert list(mice) == ["Diet", "Bodyweight"]
    assert spider.equals(spider.sort_values(["leg", "type"]))
    assert list(mice["Diet"]) == 12 * ["chow"] + 12 * ["hf"]


def test_script_writes_the_bundled_files(tmp_path):
    runpy.run_path(str(ROOT / "scripts/make_stand_ins.py"))["write_stand_ins"](tmp_path)
    for file in ["spider.csv", "mice.csv"]:
        assert (tmp_path / file).read_text() == (ROOT / "data" / file).read_text()
