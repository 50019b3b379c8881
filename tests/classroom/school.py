"""A small assignment, and ways to hand it in."""

import csv
import io
import shutil
import zipfile

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.api import Gradebook

from lmteach.classroom.course import Course
from lmteach.classroom.init import TEACHING_KIT, init
from lmteach.classroom.master import cell_name
from lmteach.classroom.release import release
from lmteach.cli import main

GRADE = ["course", "grade", "small", "--no-sandbox"]
RELEASE = ["course", "release", "small"]
RECIPE = """\
import pandas as pd
from lmteach.classroom import Mistake, expect, recipe

@recipe
def draw(rng):
    return pd.DataFrame({"x": rng.gamma(2, 10, 30).round(2)})"""
CENTRE_TESTS = """\
show_answers("mean", "sd")
### BEGIN HIDDEN TESTS
expect("mean")
expect("sd", Mistake(data.x.std(ddof=0), "You divided by n.", credit=0.5))
### END HIDDEN TESTS"""
DOUBLE_TESTS = """\
assert double(1) == 2
### BEGIN HIDDEN TESTS
expect("double", args=(4321.5,))
### END HIDDEN TESTS"""
RIGHT = {
    "centre_answer": "mean = data.x.mean()\nsd = data.x.std()",
    "double_answer": "def double(x):\n    return 2 * x",
    "essay": "The values lean to the right.",
}


def named(cell, name, **kind):
    roles = {"grade": False, "solution": False, "locked": False, "task": False}
    cell.metadata.nbgrader = roles | {"grade_id": name, "schema_version": 3} | kind
    return cell


def small_master():
    """Worth 4 + 2 automatic points, and 3 for the essay."""
    setup = "from lmteach.classroom import my_data, show_answers\ndata = my_data()"
    essay = "MODEL ANSWER\n=== BEGIN MARK SCHEME ===\nTHE RUBRIC\n=== END MARK SCHEME ==="
    cells = [
        new_code_cell(RECIPE),
        named(new_code_cell(setup), "setup", locked=True),
        named(new_code_cell(RIGHT["centre_answer"]), "centre_answer", solution=True),
        named(new_code_cell(CENTRE_TESTS), "centre", grade=True, locked=True, points=4),
        named(new_code_cell(RIGHT["double_answer"]), "double_answer", solution=True),
        named(new_code_cell(DOUBLE_TESTS), "double", grade=True, locked=True, points=2),
        new_markdown_cell("Describe the data."),
        named(new_markdown_cell(essay), "essay", grade=True, solution=True, points=3),
    ]
    cells[3].outputs = [new_output("stream", text="STORED OUTPUT")]
    cells[3].metadata.remark = "CELL METADATA"
    return new_notebook(cells=cells, metadata={"widgets": {"state": "WIDGET STATE"}})


def write_roster(root, ids):
    with (root / "roster.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "name"), *((i, f"<b>{i}</b>") for i in ids)])


def new_course(root):
    init(root)
    (root / "secret.key").write_text("a fixed secret")
    for folder in TEACHING_KIT:  # Each test copies the course, and none needs these.
        shutil.rmtree(root / folder, ignore_errors=True)
    (root / "source/small").mkdir()
    nbformat.write(small_master(), root / "source/small/small.ipynb")
    write_roster(root, ["ann", "007"])
    release(Course(root), "small")
    return root


def cell(notebook, name):
    return next(cell for cell in notebook.cells if cell_name(cell) == name)


def answered(root, **answers):
    """The released notebook, with right answers but for those given."""
    notebook = nbformat.read(root / "release/small/small.ipynb", 4)
    for name, source in (RIGHT | answers).items():
        cell(notebook, name).source = source
    return notebook


def hand_in(root, student, content, name="small.ipynb", assignment="small"):
    path = root / "submitted" / student / assignment / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else as_bytes(content))
    return path


def as_bytes(notebook):
    return nbformat.v4.writes(notebook).encode()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def data_of(root, student):
    with zipfile.ZipFile(root / f"handouts/small/{student}.zip") as archive:
        return pd.read_csv(archive.open("small/data.csv"))


def sheet(root, assignment="small"):
    with (root / "grades" / assignment / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def feedback(root, student):
    return (root / f"feedback/{student}/small/small.html").read_text("utf-8")


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}")


def mark_in_formgrader(root, student, question, score):
    """What formgrader does when a mark is typed, or Resolve is pressed."""
    with gradebook(root) as book:
        mark = book.find_grade(question, "small", "small", student)
        mark.manual_score = score
        mark.needs_manual_grade = score is None and mark.auto_score is None
        book.db.commit()


def comment_in_formgrader(root, student, cell, text):
    with gradebook(root) as book:
        book.find_comment(cell, "small", "small", student).manual_comment = text
        book.db.commit()


def regrade(root, student, *columns):
    assert main(GRADE) == 0
    return tuple(sheet(root)[student][column] for column in columns)


def type_in(root, student, rows=None, encoding="utf-8", **cells):
    rows = rows or sheet(root)
    save_sheet(root, (rows | {student: rows[student] | cells}).values(), encoding=encoding)


def set_late_policy(root):
    with (root / "nbgrader_config.py").open("a") as file:
        file.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with gradebook(root) as book:
        book.update_or_create_assignment("small", duedate="2030-01-01 00:00:00 UTC")


def save_sheet(root, rows, delimiter=",", encoding="utf-8", name="grades.csv"):
    path, rows = root / "grades/small" / name, list(rows)
    with path.open("w", newline="", encoding=encoding, errors="replace") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
