import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"


def script(name, *needs):
    for module in needs:
        pytest.importorskip(module, reason=f"{module}, of the `book` extra, is not installed")
    return SimpleNamespace(**runpy.run_path(str(SCRIPTS / name)))


@pytest.fixture(scope="session")
def builder():
    return script("build_book.py", "myst_nb", "sphinx_book_theme")


@pytest.fixture(scope="session")
def checker():
    return script("check_book.py", "playwright")
