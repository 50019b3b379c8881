import json
from pathlib import Path

import pandas as pd
import pytest

DATA = Path(__file__).parent / "data"


def pytest_addoption(parser):
    parser.addoption("--cases", type=Path, help="a folder from scripts/random_cases.py to test too")


def read_frames(folder):
    """Each CSV file of a folder, with the factors that its factors.json declares."""
    declared = json.loads((folder / "factors.json").read_text(encoding="utf-8"))
    frames = {}
    for path in folder.glob("*.csv"):
        factors = declared.get(path.stem, {})
        dtypes = {
            name: pd.CategoricalDtype(f["levels"], f["ordered"]) for name, f in factors.items()
        }
        frames[path.stem] = pd.read_csv(path, dtype=dtypes)
    return frames


@pytest.fixture(scope="session")
def frames_of():
    return read_frames


@pytest.fixture
def toy():
    """60 synthetic rows with a column of every kind."""
    return read_frames(DATA)["toy"]
