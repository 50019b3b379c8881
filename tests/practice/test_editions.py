"""Updates. courses.zip has three chapters of what each release's `start` made, less pictures."""

import json
import symtable
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

import lmteach as lt
from lmteach.cli import main
from lmteach.practice import editions
from lmteach.practice.editions import checks, renewed, shipped, source

RELEASED = Path(__file__).parent / "released"
CHAPTERS = ["00_start.ipynb", "05_lm.ipynb", "15_capstone.ipynb"]
RELEASES = ["0.1.0", "0.2.0", "0.1.0-updated-by-0.2.0"]
# The names that every release with an exercise defined before it, less those of earlier exercises.
NAMES = json.loads((RELEASED / "names.json").read_bytes())
each_release = pytest.mark.parametrize("release", RELEASES)


def released(release, file="05_lm.ipynb"):
    with zipfile.ZipFile(RELEASED / "courses.zip") as archive:
        return nbformat.reads(archive.read(f"{release}/{file}").decode(), 4)


def texts(notebook):
    return [source(cell) for cell in notebook["cells"]]


def place_of(text, notebook):
    return next(k for k, x in enumerate(texts(notebook)) if text in x)


def start(folder, capsys, *options):
    assert main(["start", str(folder), "--no-launch", *options]) == 0
    return capsys.readouterr().out


@each_release
@pytest.mark.parametrize("file", CHAPTERS)
def test_an_untouched_copy_becomes_the_new_edition(release, file):
    copy = released(release, file)
    assert editions.is_outdated(copy, file)
    assert texts(renewed(copy, file)) == texts(shipped(file))


@each_release
@pytest.mark.parametrize("file", CHAPTERS)
def test_a_note_under_every_cell_comes_along_in_order(release, file):
    copy = released(release, file)
    notes = [new_markdown_cell(f"My note {k}") for k in range(len(copy.cells))]
    copy.cells = [cell for pair in zip(copy.cells, notes, strict=True) for cell in pair]
    new = texts(renewed(copy, file))
    assert [x for x in new if x.startswith("My note")] == [note.source for note in notes]
    assert [x for x in new if not x.startswith("My note")] == texts(shipped(file))


@each_release
def test_an_answer_replaces_its_blank_with_the_work_around_it(release):
    copy = released(release)
    k = place_of('lt.check("5.2"', copy)
    copy.cells[k].source = 'mine = 1\nlt.check("5.2", mine)'
    copy.cells[k + 1 : k + 1] = [new_code_cell("below = 1"), new_markdown_cell("## My section")]
    copy.cells.insert(k, new_code_cell("above = 1", outputs=[new_output("stream", text="Seen")]))
    copy.cells.insert(0, new_markdown_cell("My name"))
    new = renewed(copy, "05_lm.ipynb")
    nbformat.validate(nbformat.from_dict(new))
    expected = texts(shipped("05_lm.ipynb"))
    j = place_of('lt.check("5.2"', shipped("05_lm.ipynb"))
    expected[j : j + 1] = texts(copy)[k + 1 : k + 5]
    assert texts(new) == ["My name", *expected]
    assert new["cells"][j + 1]["outputs"][0]["text"] == "Seen"
    assert texts(renewed(new, "05_lm.ipynb")) == texts(new)


@each_release
def test_the_learners_own_analysis_has_the_last_word(release):
    copy = released(release, "15_capstone.ipynb")
    changes = {"path = practice_file": 'path = "mine.csv"', "# Your repairs go here.": "fix()"}
    changes["[The answer to the que"] = "I found"
    for old, mine in changes.items():
        cell = copy.cells[place_of(old, copy)]
        cell.source = cell.source.replace(old, mine)
    new = renewed(copy, "15_capstone.ipynb")
    places = [place_of(x, new) for x in ("### Step 1", '"mine.csv"', "### Step 2", "### Step 3")]
    places += [place_of(x, new) for x in ("fix()", "### Step 4", "### Step 8", "I found")]
    assert places == sorted(places)
    for old, mine in changes.items():
        assert not any(old in text for text in texts(new)[place_of(mine, new) :])


@each_release
def test_old_code_that_was_changed_does_not_undo_the_new_lesson(release, monkeypatch):
    copy, later = released(release), shipped("05_lm.ipynb")
    k = place_of("import lmteach", later)
    later["cells"][k]["source"] = "rows = 'with a new column'"
    copy.cells[place_of("import lmteach", copy)].source = "rows, mine = 'as they were', 1"
    monkeypatch.setattr(editions, "shipped", lambda file: json.loads(json.dumps(later)))
    expected = texts(later)
    expected.insert(k, "rows, mine = 'as they were', 1")
    assert texts(renewed(copy, "05_lm.ipynb")) == expected


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_written_answer_stays_under_its_problem(release):
    copy = released(release)
    copy.cells[place_of("### Problem 5.2", copy) + 1].source = "My proof."
    expected = texts(shipped("05_lm.ipynb"))
    expected[place_of("### Problem 5.2", shipped("05_lm.ipynb")) + 1] = "My proof."
    assert texts(renewed(copy, "05_lm.ipynb")) == expected


EDITS = {
    "heading deleted": lambda cells, k: cells.pop(k - 1),
    "heading reworded": lambda cells, k: cells[k - 1].update(source="### Done, mine!"),
    "check deleted": lambda cells, k: cells[k].update(source="mine = 1"),
    "cell made anew": lambda cells, k: cells[k].update(id="another"),
    "second try": lambda cells, k: cells.insert(k + 1, new_code_cell('lt.check("5.2", -mine)')),
    "moved to the end": lambda cells, k: cells.append(cells.pop(k)),
    "ids lost": lambda cells, k: [cell.pop("id") for cell in cells],
    "all else deleted": lambda cells, k: cells.__init__([cells[k]]),
}


@each_release
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_answer_is_carried_once_from_an_edited_notebook(release, edit):
    copy = released(release)
    k = place_of('lt.check("5.2"', copy)
    copy.cells[k].source = 'mine = 1\nlt.check("5.2", mine)'
    edit(copy.cells, k)
    mine = [text for text in texts(copy) if "mine" in text.split("\n")[0][:24]]
    new = renewed(copy, "05_lm.ipynb")
    assert mine and [text for text in texts(new) if text in mine] == mine
    assert texts(new).count(texts(shipped("05_lm.ipynb"))[0]) == 1
    assert len({cell["id"] for cell in new["cells"]}) == len(new["cells"])
    assert not editions.is_outdated(new, "05_lm.ipynb")


@each_release
def test_deleted_cells_come_back(release):
    copy = released(release)
    copy.cells = [cell for cell in copy.cells if "### Exercise" not in cell.source]
    assert texts(renewed(copy, "05_lm.ipynb")) == texts(shipped("05_lm.ipynb"))


def test_a_cell_that_repeats_one_of_the_lesson_is_still_the_learners():
    copy = released("0.2.0", "15_capstone.ipynb")
    copy.cells.append(new_code_cell("my_fit.summary()"))
    assert texts(renewed(copy, "15_capstone.ipynb")).count("my_fit.summary()") == 2


def test_todays_copy_can_be_updated_by_a_later_edition(monkeypatch):
    copy, later = editions.fresh_copy("05_lm.ipynb"), shipped("05_lm.ipynb")
    later["cells"][0]["source"], later["cells"][2]["source"] = "# A new title", "New words."
    copy["cells"][2]["source"], copy["cells"][3]["source"] = "My words.", "My cell."
    monkeypatch.setattr(editions, "shipped", lambda file: json.loads(json.dumps(later)))
    expected = texts(later)
    expected[3:4] = ["My words.", "My cell."]
    assert texts(renewed(copy, "05_lm.ipynb")) == expected


@pytest.mark.parametrize(
    "release", [*RELEASES[:2], pytest.param(RELEASES[2], marks=pytest.mark.sweep)]
)
def test_a_released_folder_keeps_its_work_and_gains_the_new_notebooks(release, tmp_path, capsys):
    copy, path = released(release), tmp_path / "05_lm.ipynb"
    cell = copy.cells[place_of('lt.check("5.1"', copy)]
    cell.outputs = [new_output("display_data", {"text/plain": "Exercise 5.1: correct\nGood."})]
    nbformat.write(copy, path)
    nbformat.write(released(release, CHAPTERS[0]), tmp_path / CHAPTERS[0])
    before = path.read_bytes()
    assert "The next is 5.2" in str(lt.progress(tmp_path))
    assert "newer edition: 00, 05." in start(tmp_path, capsys)
    assert path.read_bytes() == before
    assert "The next is 5.2" in start(tmp_path, capsys, "--update")
    assert (tmp_path / "earlier-editions/05_lm-1.ipynb").read_bytes() == before
    assert (tmp_path / "C_linear_algebra.ipynb").exists()
    nbformat.validate(nbformat.read(path, 4))
    assert lt.progress(tmp_path).tidy().query("status != 'to do'")["exercise"].tolist() == ["5.1"]
    assert "nothing to update" in start(tmp_path, capsys, "--update")


DAMAGE = ["", "[" * 100_000, '{"metadata": {}, "cells": [{"source": ""}]}', '{"cells": []}']


def test_damaged_lessons_are_named_and_left_alone(tmp_path, capsys):
    damaged = dict(zip([lesson.file for lesson in editions.lessons()], DAMAGE, strict=False))
    for name, content in damaged.items():
        (tmp_path / name).write_text(content)
    assert f"left alone: {', '.join(damaged)}." in start(tmp_path, capsys, "--update")
    assert {name: (tmp_path / name).read_text() for name in damaged} == damaged


def test_a_read_only_lesson_is_named_and_left_alone(tmp_path, capsys):
    nbformat.write(released("0.1.0"), path := tmp_path / "05_lm.ipynb")
    before = path.read_bytes()
    path.chmod(0o444)
    assert "left alone: 05_lm.ipynb" in start(tmp_path, capsys, "--update")
    assert path.read_bytes() == before


def test_the_chapters_keep_the_ids_by_which_released_cells_are_placed():
    record = json.loads(Path(editions.__file__).with_name("released_cells.json").read_bytes())
    for file, releases in record.items():
        ids = {cell["id"] for cell in shipped(file)["cells"]}
        for cells in releases.values():
            given = [editions.Given(*x.split()) for x in cells]
            assert sum((x.later_id or x.id) in ids for x in given) > 0.8 * len(given), file


# These exercises now come before some names that 0.2.0 defined above them.
MOVED_UP = {"17.5", "20.10"}


@pytest.mark.parametrize("file", NAMES)
def test_a_carried_answer_finds_the_names_that_it_had(file):
    defined, needed, missing = set(), {}, {}
    for id, names in NAMES[file].items():
        needed[id] = {*names.split()}.union(*needed.values())
    for cell in shipped(file)["cells"]:
        for id in checks([cell]):
            missing[id] = missing.get(id, needed.get(id, set()) - defined)
        if cell["cell_type"] == "code" and not checks([cell]):
            symbols = symtable.symtable(source(cell), file, "exec").get_symbols()
            defined |= {x.get_name() for x in symbols if x.is_assigned() or x.is_imported()}
    assert missing.keys() >= needed.keys()
    lost = {id: names for id, names in missing.items() if names}
    assert lost.keys() == MOVED_UP & needed.keys(), lost
