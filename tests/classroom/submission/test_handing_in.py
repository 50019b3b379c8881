"""From whatever was handed in to the notebook that is run."""

import copy
import json

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.nbgraderformat import MetadataValidator

from lmteach.classroom.master import Master, cell_name
from lmteach.classroom.submission.reading import UngradableError, read_submission
from lmteach.classroom.submission.repair import repair

from ..school import RIGHT, answered, as_bytes, cell, hand_in, zipped


@pytest.fixture
def read(course):
    master = Master(course / "source/small/small.ipynb")
    return lambda student="ann": read_submission(course / "submitted" / student / "small", master)


@pytest.fixture
def repaired(course, read):
    def hand_in_and_repair(notebook):
        hand_in(course, "ann", notebook)
        result = repair(read()[1], Master(course / "source/small/small.ipynb").handout)
        nbformat.validate(result.notebook)
        MetadataValidator().validate_nb(result.notebook)
        return result

    return hand_in_and_repair


def test_the_copy_with_the_work_is_preferred_to_litter_and_the_blank(course, read):
    hand_in(course, "ann", (course / "release/small/small.ipynb").read_bytes())
    hand_in(course, "ann", b"\xef\xbb\xbf" + as_bytes(answered(course)), "mine.ipynb.txt")
    hand_in(course, "ann", answered(course, essay="old"), ".ipynb_checkpoints/small.ipynb")
    hand_in(course, "ann", new_notebook(cells=[new_code_cell("1")]), "Untitled.ipynb")
    assert read()[0] == "mine.ipynb.txt"


def test_a_finished_copy_is_graded_and_the_one_barely_begun_is_named(course, read):
    begun = nbformat.read(course / "release/small/small.ipynb", 4)
    begun.cells.append(new_code_cell("data.head()  # " + "a long remark " * 50))
    hand_in(course, "ann", begun)
    hand_in(course, "ann", answered(course), "small-Copy1.ipynb")
    found = read()
    assert found.name == "small-Copy1.ipynb"
    assert "other work in small.ipynb" in found.notes[0]


def test_only_a_copy_with_other_work_in_it_raises_a_doubt(course, read):
    hand_in(course, "ann", answered(course), "one.ipynb")
    assert read()[2:] == ([], False)
    hand_in(course, "ann", answered(course, essay="YOUR ANSWER HERE"))
    assert (read().name, read().doubtful) == ("one.ipynb", False)
    hand_in(course, "ann", answered(course, essay="other"), "two.ipynb")
    assert (read().name, read().doubtful) == ("one.ipynb", True)
    assert "other work in two.ipynb" in read().notes[-1]


@pytest.mark.parametrize("name", ["final.ipynb", "final.zip"])
def test_a_damaged_file_beside_the_work_is_named(course, read, name):
    hand_in(course, "ann", answered(course))
    hand_in(course, "ann", b"PK", name)
    assert read().doubtful
    assert name in read().notes[0]


def test_a_checkpoint_in_a_zip_with_backslashes_is_litter(course, read):
    old = as_bytes(answered(course, essay="An older and much longer answer than the last."))
    files = {"w\\.ipynb_checkpoints\\s.ipynb": old, "w\\s.ipynb": as_bytes(answered(course))}
    hand_in(course, "ann", zipped(files), "work.zip")
    assert (read().name, read().notes) == ("work.zip/w/s.ipynb", [])


def test_saved_text_and_pasted_pictures_are_kept(course, read):
    notebook = answered(course)
    outputs = [{"name": "stdout", "text": ["a\n", "b\n"]}, {"data": {"text/plain": "3"}}]
    outputs.append({"ename": "KeyError", "evalue": "x"})
    pictures = {"p": {"image/png": "AAAA\n"}, "q": {"image/png": '"><'}, "r": {"text/html": "AA"}}
    notebook.cells[-1].update(outputs=outputs, attachments=pictures, execution_count=4)
    hand_in(course, "ann", json.dumps(notebook).encode())
    last = read().cells[-1]
    assert (last.outputs, last.was_run) == ("a\nb\n\n3\nKeyError: x", True)
    assert last.attachments == (("p", "image/png", "AAAA"),)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("small.ipynb", b"", "damaged"),
        ("small.ipynb", b'{"cells": [{"cell_type": "code", "source": 3}]}', "damaged"),
        ("small.ipynb", b'{"cells": [{"cell_type": "", "source": "", "outputs": [7]}]}', "damaged"),
        ("small.ipynb", b"[" * 100_000, "damaged"),
        ("small.pdf", b"%PDF", "no notebook, only: small.pdf"),
        ("small.zip", b"PK", "cannot be unpacked"),
    ],
    ids=["empty", "wrong shape", "wrong output", "too deep", "pdf", "broken zip"],
)
def test_what_cannot_be_read_has_a_reason(course, read, name, content, words):
    hand_in(course, "ann", content, name)
    with pytest.raises(UngradableError, match=words):
        read()


def test_a_link_to_the_master_is_not_followed(course, read):
    notes = hand_in(course, "ann", b"", "notes.txt")
    notes.with_name("small.ipynb").symlink_to(course / "source/small/small.ipynb")
    with pytest.raises(UngradableError, match="no notebook"):
        read()


def test_a_notebook_of_bare_answers_is_put_between_the_setup_and_the_tests(repaired):
    cells = repaired(new_notebook(cells=[new_code_cell("mine")])).notebook.cells
    order = [cell_name(c) or c.source for c in cells]
    assert order.index("setup") < order.index("mine") < order.index("centre")


def test_cells_are_known_without_their_metadata(course, repaired):
    notebook = answered(course)
    for each in notebook.cells:
        each.metadata.clear()
    result = repaired(notebook)
    assert not result.restored
    assert cell(result.notebook, "essay").source == RIGHT["essay"]


def test_an_answer_typed_into_a_test_cell_runs_before_the_test(course, repaired):
    cells = repaired(answered(course, centre="mean = 1")).notebook.cells
    assert (cells[2].source, cell_name(cells[3])) == ("mean = 1", "centre")


def test_a_written_part_is_blank_only_if_nothing_is_near_it(course, repaired):
    notebook = answered(course, essay="YOUR ANSWER HERE")
    assert repaired(notebook).blank == {"essay"}
    notebook.cells.append(new_markdown_cell("My answer is down here."))
    assert not repaired(notebook).blank
    notebook.cells[-1] = copy.deepcopy(cell(answered(course), "essay"))
    assert cell(repaired(notebook).notebook, "essay").source == RIGHT["essay"]
