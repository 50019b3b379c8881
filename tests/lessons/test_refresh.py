"""Refreshed notebooks are reproducible, and nbval holds them to their outputs."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from .notebook import NOTEBOOKS, images

REFRESH = [sys.executable, NOTEBOOKS.parent / "scripts" / "refresh_notebooks.py"]
NBVAL = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env"]
SOURCES = [
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()",
    "import pandas as pd\npd.DataFrame({'r': [0.77]})",
    "import sys\nprint(sys.executable, flush=True)\nprint(0.19)",
    "import ipywidgets\nipywidgets.IntSlider()",
]


def run(command, path):
    return subprocess.run([*command, path], cwd=path.parent, capture_output=True, text=True)


def write_sample(path):
    cells = [new_code_cell(source) for source in SOURCES]
    cells[-1].metadata.tags = ["nbval-ignore-output"]
    nbformat.write(new_notebook(cells=cells), path)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("refresh") / "sample.ipynb"
    write_sample(path)
    result = run(REFRESH, path)
    assert result.returncode == 0, result.stderr
    return path


def test_stores_what_a_reader_with_no_kernel_can_see(sample):
    figure, table, printed, widget = nbformat.read(sample, 4).cells
    assert len(images(figure)) == 1
    assert "text/html" in table.outputs[0].data
    assert [output.text for output in printed.outputs] == [f"{sys.executable}\n0.19\n"]
    assert widget.outputs == []
    assert "vnd.jupyter.widget" not in sample.read_text(encoding="utf-8")


def test_the_same_cells_give_the_same_file_and_a_failure_spoils_nothing(sample, tmp_path):
    broken, again = tmp_path / "a.ipynb", tmp_path / "b.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0")]), broken)
    before = broken.read_bytes()
    write_sample(again)
    result = run(REFRESH, tmp_path)
    assert result.returncode == 1
    assert "a.ipynb was left as it was" in result.stderr
    assert broken.read_bytes() == before
    assert again.read_bytes() == sample.read_bytes()


def test_nbval_fails_just_the_cell_with_a_changed_digit(sample, tmp_path):
    changed = tmp_path / "changed.ipynb"
    changed.write_bytes(sample.read_bytes().replace(b'"0.19\\n"', b'"0.18\\n"'))
    assert "1 failed, 3 passed" in run(NBVAL, changed).stdout
