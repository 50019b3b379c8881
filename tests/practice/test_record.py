"""A learner works, leaves and comes back."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest

import lmteach as lt
from lmteach.cli import main
from lmteach.practice import record
from lmteach.practice.catalogue import find
from lmteach.practice.editions import lessons


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def course(folder):
    record.begin_record(folder)
    return folder


def start(capsys):
    assert main(["start", ".", "--no-launch"]) == 0
    return capsys.readouterr().out


def solve(id):
    return lt.check(id, find(id).right_answer())


def statuses():
    table = lt.progress().tidy().query("status != 'to do'")
    return dict(zip(table["exercise"], table["status"], strict=True))


def save_verdict(name, verdict, when):
    notebook = nbformat.read(name, 4) if Path(name).exists() else nbformat.v4.new_notebook()
    output = nbformat.v4.new_output("stream", text=f"Exercise {verdict}\n")
    notebook.cells.append(nbformat.v4.new_code_cell(outputs=[output]))
    nbformat.write(notebook, name)
    os.utime(name, (when, when))


def test_a_new_copy_has_not_been_run(folder, capsys):
    assert "edition" not in start(capsys) + start(capsys)
    for path in folder.glob("*.ipynb"):
        cells = nbformat.read(path, 4).cells
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
    assert statuses() == {}


def test_verdicts_count_with_no_notebook_saved(folder, capsys):
    start(capsys)
    solve("10.1"), solve("5.1"), lt.check("5.4", -12345), lt.check("5.3", ...)
    lt.check("5.1", -12345)
    assert f"1 of its {len(lessons()[5].exercises)} exercises solved. The next is 5.2" in start(
        capsys
    )
    assert statuses() == {"5.1": "solved", "5.4": "tried", "10.1": "solved"}
    assert "](05_lm.ipynb) | 1 of 9 | 5.1 | 5.4 |" in lt.progress()._repr_markdown_()


def test_every_drill_counts_once(course):
    for seed in [*range(10), 0]:
        solve(f"D5.4-{seed}")
    assert "Drills solved: 10." in str(lt.progress())


def test_a_finished_chapter_leads_to_the_next(course):
    for id in lessons()[0].exercises:
        record.add(id, "correct")
    assert "The next is 1.1" in str(lt.progress())


@pytest.mark.parametrize("id", ["0.1", "0.2", "A.1", "D.1", "D5.2-1", "5.1", "5.2"])
@pytest.mark.parametrize("outcome", ["correct", "incorrect"])
def test_looking_back_does_not_move_the_place(course, id, outcome):
    for entry in [("5.1", "correct"), ("5.2", outcome), ("19.1", "correct"), (id, outcome)]:
        record.add(*entry)
    assert "The next is 19.2" in str(lt.progress())


def test_appendix_d_is_not_taken_for_a_drill(course):
    record.add("D.1", "correct")
    assert statuses() == {"D.1": "solved"}
    assert "Drills" not in str(lt.progress())


def test_saved_verdicts_join_the_record_once_and_outlive_their_notebooks(folder, capsys):
    save_verdict("b.ipynb", "10.1: correct", 1000)
    save_verdict("a.ipynb", "5.1: correct", 2000)
    save_verdict("c.ipynb", "D10.2-1: correct", 3000)
    assert "The next is 5.2" in start(capsys)
    lines = (folder / record.FILE).read_text()
    start(capsys)
    assert (folder / record.FILE).read_text() == lines
    for path in folder.glob("?.ipynb"):
        path.unlink()
    assert statuses() == {"5.1": "solved", "10.1": "solved"}
    assert "Drills solved: 1." in str(lt.progress())


def test_the_lesson_that_is_opened_is_where_the_learner_had_got_to(folder, capsys, monkeypatch):
    start(capsys)
    save_verdict("05_lm.ipynb", "5.1: correct", 1000)
    (folder / "05_lm.ipynb").rename("mine (2).ipynb")
    monkeypatch.setattr("lmteach.practice.start.launch", lambda folder, file: print(file) or 0)
    assert main(["start", "."]) == 0
    assert capsys.readouterr().out.endswith("The next is 5.2.\n05_lm.ipynb\n")
    assert "](05_lm.ipynb) | 1 of 9 |" in lt.progress()._repr_markdown_()


def test_nothing_is_written_in_another_folder(folder):
    assert "progress" not in solve("0.1").message
    assert folder.name in str(lt.progress())
    assert list(folder.iterdir()) == []


def test_a_folder_inside_the_course_shares_its_record(course, monkeypatch):
    (course / "revision").mkdir()
    monkeypatch.chdir("revision")
    solve("0.1")
    assert statuses() == {"0.1": "solved"}
    assert list(Path.cwd().iterdir()) == []


def test_verify_records_nothing(course):
    cell = nbformat.v4.new_code_cell('import lmteach as lt\nlt.check("0.3", -1)')
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), "mine.ipynb")
    assert main(["verify", "--update", "mine.ipynb"]) == 0
    assert "Exercise 0.3: not yet" in (course / "mine.ipynb").read_text(encoding="utf-8")
    assert (course / record.FILE).read_text() == ""


@pytest.mark.skipif(os.name == "nt", reason="Making a link needs a privilege.")
def test_a_link_is_not_written_through(folder):
    (folder / "other").write_text("kept")
    (folder / record.FILE).symlink_to("other")
    assert solve("0.1")
    assert (folder / "other").read_text() == "kept"


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing_still_gives_the_verdict(course, monkeypatch, code):
    def refuse(*arguments, **options):
        raise OSError(code, os.strerror(code))

    answer = find("0.1").right_answer()
    monkeypatch.setattr(Path, "open", refuse)
    feedback = lt.check("0.1", answer)
    assert feedback and "could not be added to your progress" in feedback.message


def test_a_damaged_line_spoils_no_other(course):
    record.add("5.1", "correct")
    with (course / record.FILE).open("ab") as file:
        file.write(b"\n\xff\x00\n17 5.2 corr")
    record.add("5.3", "correct")
    assert statuses() == {"5.1": "solved", "5.3": "solved"}


def test_writers_at_one_time_lose_nothing(course):
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda k: record.add(f"D5.2-{k}", "correct"), range(400)))
    assert len(record.Record(course).drills_solved) == 400
