"""`lmteach verify`, on notebooks as strangers write them."""

import json
import os
import shutil
import signal
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lmteach.classroom.init import init
from lmteach.cli import main
from lmteach.verify.command import notebooks_in
from lmteach.verify.numbers import DATE_OR_TIME
from lmteach.verify.run import execute

from ..lessons.notebook import PATHS, each, images, read

KERNEL = {"name": "conda-env-stats-py", "display_name": "Stats", "language": "python"}


@pytest.fixture
def verify(capsys):
    def run(*arguments):
        status = main(["verify", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


def write(path, *sources, **metadata):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in sources]
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
    return path


def tagged(source, tag, **fields):
    return new_code_cell(source, metadata={"tags": [tag]}, **fields)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A notebook whose outputs `--update` has stored, and the notebook as it was before."""
    folder = tmp_path_factory.mktemp("verify") / "week 1 [draft]"
    folder.mkdir()
    (folder / "slope.txt").write_text("0.19")
    (folder / "conftest.py").write_text("1 / 0")
    (folder / "pytest.ini").write_text("[pytest]\naddopts = --no-such-option")
    kept = nbformat.v4.new_output("stream", text="An hour's work\n")
    path = write(
        folder / "my notes.ipynb",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);",
        "import sys\nprint(sys.executable, flush=True)\nprint(open('slope.txt').read())",
        new_markdown_cell("The slope is 0.19."),
        tagged("import ipywidgets\nipywidgets.IntSlider()", "nbval-ignore-output"),
        "ipywidgets.Label('shown')",
        "import pandas as pd\npd.DataFrame({'r': [0.77]}).style",
        tagged("1 / 0", "nbval-raises-exception"),
        new_code_cell("# NBVAL_SKIP\nslow()", outputs=[kept], execution_count=9),
        "import warnings\nwarnings.warn('Few rows')",
        "%time rows = 3\n%timeit -n 1 -r 1 rows",
        "%%writefile ../written.py\nrows = 3",
        "",
        tagged("raise SystemError", "skip-execution", outputs=[kept]),
        "from datetime import datetime\nprint(datetime.now(), 0.25)",
        "def greet(name):\n    !echo {name}\ngreet('Ada')",
        kernelspec=KERNEL,
        jupytext={"formats": "ipynb,py"},
    )
    before = nbformat.read(path, 4)
    assert main(["verify", "--update", str(path)]) == 0
    return path, before


@pytest.fixture
def copy(sample, tmp_path):
    path, _ = sample
    return shutil.copytree(path.parent, tmp_path / path.parent.name) / path.name


def test_update_stores_what_a_reader_with_no_kernel_can_see(sample):
    figure, printed, _, slider, *_ = nbformat.read(sample[0], 4).cells
    assert len(images(figure)) == 1
    assert [output.text for output in printed.outputs] == [f"{sys.executable}\n0.19\n"]
    assert slider.outputs == []


def test_update_changes_nothing_but_outputs(sample):
    path, before = sample
    after = nbformat.read(path, 4)
    assert before.metadata.items() <= after.metadata.items()
    for old, new in zip(before.cells, after.cells, strict=True):
        assert (old.id, old.source, old.metadata) == (new.id, new.source, new.metadata)
    assert (after.cells[7], after.cells[12]) == (before.cells[7], before.cells[12])
    assert [output.text.strip() for output in after.cells[14].outputs] == ["Ada"]


def test_an_updated_folder_passes_and_is_left_alone(copy, verify, monkeypatch):
    (copy.parent / ".ipynb_checkpoints").mkdir()
    write(copy.parent / ".ipynb_checkpoints" / "old.ipynb", "1 / 0")
    monkeypatch.chdir(copy.parent)
    before = {path: path.stat().st_mtime_ns for path in copy.parent.rglob("*")}
    assert verify(".") == (0, "my notes.ipynb: ok\n\nVerified: 1 of 1.\n")
    assert {path: path.stat().st_mtime_ns for path in copy.parent.rglob("*")} == before


def test_names_a_changed_output_and_then_the_figure_that_it_outdates(tmp_path, verify):
    stored = [nbformat.v4.new_output("stream", text="0.19\n")]
    changed = new_code_cell("print(0.18)", outputs=stored, execution_count=1)
    path = write(tmp_path / "a.ipynb", "", changed, new_markdown_cell("The slope is 0.19."))
    status, report = verify(path)
    assert status == 1
    assert report.count(": cell ") == 1
    assert 'cell 2 ("print(0.18)")' in report
    assert "Its outputs have changed.\n    stored: 0.19\n    now:    0.18\n" in report
    assert "with --update" in report and "given:" not in report
    status, report = verify("--update", path)
    assert status == 1
    assert "with --update" not in report and "given:" in report
    assert 'cell 3 ("The slope is 0.19."): 0.19 matches no output.' in report
    assert "0.18" in nbformat.read(path, 4).cells[1].outputs[0].text


def test_an_unrun_cell_and_a_failing_one_are_faults(tmp_path, verify):
    failing = [new_code_cell(source, execution_count=1) for source in ("1 / 0", "unknown")]
    path = write(tmp_path / "a.ipynb", "print(3)", "# Your working", *failing)
    status, report = verify(path)
    assert (status, report.count(": cell ")) == (1, 2)
    assert 'cell 1 ("print(3)"): It has not been run' in report
    assert 'cell 3 ("1 / 0"): It failed' in report
    assert "ZeroDivisionError" in report


def test_a_missing_error_and_an_error_whose_output_is_ignored_are_faults(tmp_path, verify):
    quiet = tagged("x = 1", "raises-exception", execution_count=1)
    cell = tagged("%%tiem\nx = 1", "nbval-ignore-output", execution_count=1)
    status, report = verify(write(tmp_path / "a.ipynb", quiet, cell))
    assert status == 1
    assert "It is tagged to raise an exception, but it ran without one." in report
    assert "It failed" in report and "UsageError" in report


def test_a_fresh_run_reports_a_cell_that_should_have_raised_and_keeps_its_tag(tmp_path):
    notebook = new_notebook(cells=[tagged("x = 1", "nbval-raises-exception")])
    (fault,) = execute(notebook, tmp_path)
    assert "tagged to raise" in fault.message
    assert notebook.cells[0].metadata.tags == ["nbval-raises-exception"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("!exit 3\n!echo done", "A shell command failed"),
        ("!no-such-program | sort", "not found"),
        pytest.param("!no-such-program", "A shell command failed", marks=pytest.mark.sweep),
    ],
)
def test_a_failed_shell_command_replaces_no_result(lines, words, tmp_path, verify):
    result = [nbformat.v4.new_output("stream", text="0.78\n")]
    path = write(tmp_path / "a.ipynb", "!false || exit 0", new_code_cell(lines, outputs=result))
    before = path.read_bytes()
    status, report = verify("--update", path)
    assert (status, report.count(": cell ")) == (1, 1)
    assert "a.ipynb: cell 2" in report and words in report
    assert path.read_bytes() == before


def test_a_slide_deck_is_held_to_fresh_outputs_and_stores_none(tmp_path, verify):
    slide = new_markdown_cell("0.25, not 0.35", metadata={"slideshow": {"slide_type": "slide"}})
    path = write(tmp_path / "a.ipynb", slide, "1 / 4")
    before = path.read_bytes()
    status, report = verify("--update", path)
    assert (status, report.count(": cell ")) == (1, 1)
    assert "0.35 matches no output" in report
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "clock",
    [
        "Sat, 02 Jan 2027",
        "16:58:09",
        "4:58 PM",
        "2027-01-02 16:58",
        "2027-01-02T16:58:09.123456+00:00",
        "Sat Jan  2 16:58:09 UTC 2027",
        "January 2, 2027",
        "01/02/27",
    ],
)
def test_a_date_or_time_is_passed_over_but_not_the_numbers_beside_it(clock):
    assert DATE_OR_TIME.sub("|", f"3.12 {clock}   -79.3 12 x[10:20]") == "3.12|-79.3 12 x[10:20]"


def test_a_kernel_that_dies_is_reported(tmp_path, verify):
    status, report = verify(write(tmp_path / "a.ipynb", "import os\nos._exit(1)"))
    assert status == 1
    assert "The kernel died." in report


def test_update_loses_nothing_and_goes_on_after_a_failure(tmp_path, verify):
    broken = write(tmp_path / "a.ipynb", "print(1)", "1 / 0")
    edited = write(tmp_path / "b.ipynb", "open('b.ipynb', 'a').write(' ')")
    good = write(tmp_path / "c.ipynb", "print(1)")
    good.chmod(0o640)
    mode, before = good.stat().st_mode, (broken.read_bytes(), edited.read_bytes() + b" ")
    status, report = verify("--update", "--jobs", 2, tmp_path)
    assert status == 1
    assert 'a.ipynb: cell 2 ("1 / 0"): It failed, so the notebook was left as it was' in report
    assert "`nbval-raises-exception`" in report
    assert "b.ipynb: It was saved while it ran" in report
    assert (broken.read_bytes(), edited.read_bytes()) == before
    assert nbformat.read(good, 4).cells[0].outputs[0].text == "1\n"
    assert good.stat().st_mode == mode
    assert sorted(tmp_path.iterdir()) == [broken, edited, good]


def test_a_file_that_is_no_notebook_is_named(tmp_path, verify):
    contents = [b"", b"[]", b"{}", b"\xff\xfe", b"<<<<<<< HEAD", b'{"nbformat": 4, "cells": [{}]}']
    files = {tmp_path / f"{number}.ipynb": content for number, content in enumerate(contents)}
    for path, content in files.items():
        path.write_bytes(content)
    status, report = verify("--update", tmp_path)
    assert status == 1
    for path, content in files.items():
        assert f"{path.name}: This is not a valid notebook" in report
        assert path.read_bytes() == content


def test_nothing_to_verify_is_a_failure(tmp_path, verify):
    assert verify(tmp_path) == (1, f"lmteach: There is no notebook (.ipynb) under {tmp_path}.\n")
    assert "does not exist" in verify(tmp_path / "gone.ipynb")[1]
    (tmp_path / "notes.md").write_text("# Notes")
    assert "notes.md: This is not a valid notebook" in verify(tmp_path / "notes.md")[1]


@pytest.mark.parametrize("given", [".", "c", "c/submitted", "c/submitted/s001/a1_line/a.ipynb"])
def test_students_work_is_neither_run_nor_updated(given, tmp_path, verify):
    init(tmp_path / "c")
    folder = tmp_path / "c/submitted/s001/a1_line"
    folder.mkdir(parents=True)
    before = write(folder / "a.ipynb", "open('ran', 'w')").read_bytes()
    status, report = verify("--update", tmp_path / given)
    assert status == 1
    assert "is for students' work" in report
    assert [path.read_bytes() for path in folder.iterdir()] == [before]


def test_an_instructors_own_folder_in_a_course_is_searched(tmp_path):
    init(tmp_path)
    assert tmp_path / "source/a1_line/a1_line.ipynb" in notebooks_in(tmp_path / "source")


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("options", [[], pytest.param(["--update"], marks=pytest.mark.sweep)])
def test_ctrl_c_starts_no_other_notebook(options, tmp_path):
    os.mkfifo(tmp_path / "started")
    write(tmp_path / "a.ipynb", "import time\nopen('started', 'w').close()\ntime.sleep(600)")
    write(tmp_path / "b.ipynb", "open('ran', 'w')")
    with subprocess.Popen(
        [sys.executable, "-m", "lmteach.cli", "verify", tmp_path, *options],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        (tmp_path / "started").read_text()
        os.killpg(command.pid, signal.SIGINT)
        assert "Traceback" not in command.communicate()[1]
    assert command.returncode == 130
    assert not (tmp_path / "ran").exists()


def test_another_language_runs_in_its_own_kernel(tmp_path, verify, monkeypatch):
    kernel = {"name": "other", "display_name": "Other", "language": "R"}
    path = write(tmp_path / "a.ipynb", "import os\nprint(os.environ['WHO'])", kernelspec=kernel)
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    assert "its kernel 'other' is not installed" in verify(path)[1]
    (tmp_path / "kernels" / "other").mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    spec = kernel | {"argv": command, "env": {"WHO": "me"}}
    (tmp_path / "kernels" / "other" / "kernel.json").write_text(json.dumps(spec))
    assert verify("--update", path)[0] == verify(path)[0] == 0


def test_says_which_extra_is_missing(tmp_path, verify, monkeypatch):
    monkeypatch.setitem(sys.modules, "nbval", None)
    status, report = verify(tmp_path)
    assert status == 1
    assert "`verify` extra" in report


@each(PATHS)
def test_a_chapter_opens_in_any_learners_jupyter(path):
    """`--update` keeps a notebook's metadata, so an author's own must not be left in it."""
    assert read(path).metadata.kernelspec.name == "python3"
    assert set(read(path).metadata) - {"lmteach"} == {"kernelspec", "language_info"}
