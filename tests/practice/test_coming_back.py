"""A learner works, leaves and comes back. `released/` has two notebooks of 0.1.0, less pictures."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import nbformat
import pytest

import lmteach as lt
from lmteach.cli import main
from lmteach.practice.catalogue import find
from lmteach.practice.saved_work import lessons

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def start(capsys, *options):
    assert main(["start", ".", "--no-launch", *options]) == 0
    return capsys.readouterr().out


def answer(name, id, right=True, saved=None):
    """Fill in an exercise's cell below a cell of rough work, and save the notebook."""
    notebook = nbformat.read(name, 4)
    place = max(k for k, cell in enumerate(notebook.cells) if f'check("{id}"' in cell.source)
    feedback = lt.check(id, find(id).right_answer() if right else -12345)
    cell = notebook.cells[place]
    cell.source, cell.execution_count = f'mine = 1\nlt.check("{id}", mine)', 1
    cell.outputs = [nbformat.v4.new_output("execute_result", {"text/plain": str(feedback)})]
    notebook.cells.insert(place, nbformat.v4.new_code_cell(f"rough_work = '{id}'"))
    nbformat.write(notebook, name)
    if saved:
        os.utime(name, (saved, saved))


def statuses():
    table = lt.progress().tidy().query("status != 'to do'")
    return dict(zip(table["exercise"], table["status"], strict=True))


def test_a_new_copy_has_not_been_run(folder, capsys):
    assert "edition" not in start(capsys) + start(capsys)
    for path in folder.iterdir():
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        assert not any(
            cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells
        )
    assert statuses() == {}


def test_start_and_progress_say_where_the_learner_got_to(folder, capsys):
    start(capsys)
    answer("10_anova.ipynb", "10.1", saved=1000)
    answer("05_lm.ipynb", "5.1")
    answer("05_lm.ipynb", "5.4", right=False, saved=2000)
    (folder / "broken.ipynb").write_text("{")
    assert "1 of its 9 exercises solved. The next is 5.2" in start(capsys)
    assert statuses() == {"5.1": "solved", "5.4": "tried", "10.1": "solved"}
    assert "](05_lm.ipynb) | 1 of 9 | 5.1 | 5.4 |" in lt.progress()._repr_markdown_()
    assert "broken.ipynb" in str(lt.progress())


def test_a_finished_chapter_leads_to_the_next(folder, capsys):
    start(capsys)
    for id in lessons()[0].exercises:
        answer("00_start.ipynb", id)
    assert "The next is 1.1" in start(capsys)


def test_drills_go_where_the_learner_went_wrong(folder, capsys):
    start(capsys)
    assert lt.drill(seed=1).id.startswith("D1.")
    answer("02_least_squares_line.ipynb", "2.1")
    answer("05_lm.ipynb", "5.4", right=False)
    for lesson in lessons():  # Only these two need reading sixty times.
        if lesson.chapter not in (2, 5):
            (folder / lesson.file).unlink()
    drawn = Counter(lt.drill(seed=seed).id[:2] for seed in range(60))
    assert drawn.keys() == {"D2", "D5"}
    assert drawn["D5"] > 2 * drawn["D2"]


def test_work_from_the_last_release_counts_and_survives_an_update(folder, capsys):
    for path in RELEASED.iterdir():
        (folder / f"{path.stem}.ipynb").write_bytes(path.read_bytes())
    assert statuses() == {}
    answer("05_lm.ipynb", "5.1", saved=1000)
    before = (folder / "05_lm.ipynb").read_bytes()
    assert "newer edition: 00, 05." in start(capsys)
    assert (folder / "05_lm.ipynb").read_bytes() == before
    assert "The next is 5.2" in start(capsys, "--update")
    assert (folder / "earlier-editions/05_lm-1.ipynb").read_bytes() == before
    notebook = nbformat.read("05_lm.ipynb", 4)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells]
    assert sources[sources.index("rough_work = '5.1'") + 1].startswith("mine = 1")
    assert sum(bool(cell.get("outputs")) for cell in notebook.cells) == 1
    assert any("### Problem 5.1" in text for text in sources)
    assert statuses() == {"5.1": "solved"}
    assert "edition" not in start(capsys, "--update")


def test_written_answers_are_carried_to_a_later_edition(folder, capsys):
    start(capsys)
    path = folder / "05_lm.ipynb"
    text = path.read_text().replace("*Your answer:*", "My proof.", 1)
    notebook = json.loads(text)
    notebook["metadata"]["lmteach"]["edition"] = "an older one"
    notebook["cells"][0]["source"] = "# An older title"
    path.write_text(json.dumps(notebook))
    start(capsys, "--update")
    assert path.read_text().count("My proof.") == 1
    assert "An older title" not in path.read_text()


def test_a_renamed_lesson_is_where_the_learner_goes_on(folder, capsys, monkeypatch):
    start(capsys)
    answer("05_lm.ipynb", "5.1")
    (folder / "05_lm.ipynb").rename("mine (2).ipynb")
    monkeypatch.setattr("lmteach.practice.start.launch", lambda folder, file: print(file) or 0)
    assert main(["start", "."]) == 0
    assert capsys.readouterr().out.endswith("The next is 5.2.\nmine (2).ipynb\n")
    assert "](mine%20%282%29.ipynb) | 1 of 9 |" in lt.progress()._repr_markdown_()


def test_a_drill_counts_as_work_but_does_not_move_the_place(folder, capsys):
    start(capsys)
    answer("05_lm.ipynb", "5.1", saved=1000)
    shown = nbformat.v4.new_output("stream", text=str(lt.check("D10.2-1", -1)))
    cell = nbformat.v4.new_code_cell(outputs=[shown])
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "revision.ipynb")
    assert "The next is 5.2" in start(capsys)
    assert any(lt.drill(seed=seed).id.startswith("D10.") for seed in range(5))


def test_progress_names_a_folder_that_holds_no_course(folder, capsys):
    assert folder.name in str(lt.progress())
    start(capsys)
    assert folder.name not in str(lt.progress())


@pytest.mark.parametrize(
    "content",
    ["", "[" * 100_000, '{"metadata": {}, "cells": [{"source": ""}]}'],
    ids=["empty", "nested", "no cell type"],
)
def test_a_damaged_lesson_is_named_and_left_alone(folder, capsys, content):
    (folder / "05_lm.ipynb").write_text(content)
    assert "left alone: 05_lm.ipynb" in start(capsys, "--update")
    assert (folder / "05_lm.ipynb").read_text() == content


@pytest.fixture
def released(folder):
    path = folder / "05_lm.ipynb"
    path.write_bytes(next(RELEASED.glob("05_lm.*")).read_bytes())
    return path


def test_a_read_only_lesson_is_named_and_left_alone(released, capsys):
    before = released.read_bytes()
    released.chmod(0o444)
    assert "not updated: 05_lm.ipynb" in start(capsys, "--update")
    assert released.read_bytes() == before


EDITS = {
    "heading deleted": lambda cells, k: cells.pop(k),
    "heading reworded": lambda cells, k: cells[k].update(source="### Done!"),
    "own section": lambda cells, k: cells.insert(k + 1, nbformat.v4.new_markdown_cell("## Mine")),
    "check deleted": lambda cells, k: cells[k + 2].update(source="mine = 1"),
    "second try": lambda cells, k: cells.insert(
        k + 3, nbformat.v4.new_code_cell('lt.check("5.2", mine + 1)')
    ),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_answer_is_carried_once_from_an_edited_notebook(released, capsys, edit):
    answer(released, "5.1")
    answer(released, "5.2")
    notebook = nbformat.read(released, 4)
    (heading,) = (k for k, x in enumerate(notebook.cells) if "### Exercise 5.2" in x.source)
    edit(notebook.cells, heading)
    nbformat.write(notebook, released)
    mine = [x.source for x in notebook.cells if re.search(r"^rough_work|\bmine\b", x.source)]
    start(capsys, "--update")
    sources = [cell.source for cell in nbformat.read(released, 4).cells]
    assert [text for text in sources if text in mine] == mine
    assert sum("### Exercise 5.2" in text for text in sources) == 1
    assert "nothing to update" in start(capsys, "--update")


def test_a_deleted_heading_does_not_double_the_lesson_below_it(folder, capsys):
    start(capsys)
    notebook = nbformat.read("05_lm.ipynb", 4)
    before = [cell.source for cell in notebook.cells]
    notebook.cells = [x for x in notebook.cells if "### Exercise" not in x.source]
    notebook.metadata.lmteach.edition = "an older one"
    nbformat.write(notebook, "05_lm.ipynb")
    start(capsys, "--update")
    assert [cell.source for cell in nbformat.read("05_lm.ipynb", 4).cells] == before
