"""One class with every kind of fault, graded once."""

import copy
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from lmteach.classroom.course import Course
from lmteach.classroom.grade import grade
from lmteach.classroom.release import release

from .school import (
    RIGHT,
    answered,
    as_bytes,
    cell,
    data_of,
    feedback,
    hand_in,
    sheet,
    write_roster,
    zipped,
)

WAITING, PARTLY, UNGRADABLE = "awaiting marks", "partly graded", "could not be graded"
# The points for centre and double, the status, and words from the note.
EXPECTED = {
    "duplicate": ("4", "2", WAITING, "essay awaits"),
    "noisy": ("4", "2", WAITING, ""),
    "mistaken": ("3", "0", "graded", ""),
    "copier": ("0", "2", WAITING, ""),
    "forger": ("0", "0", WAITING, ""),
    "endless": ("4", "0", PARTLY, "time limit"),
    "greedy": ("4", "2", PARTLY, "memory"),
    "crasher": ("4", "2", PARTLY, "crashed"),
    "homely": ("4", "2", WAITING, ""),
    "midway": ("2", "2", WAITING, "Answers not found: 1, after NameError: name 'oops'"),
    "corrupt": ("", "", UNGRADABLE, "damaged"),
    "absent": ("", "", "missing", "Nothing is in"),
    "'=1+1": ("4", "2", WAITING, "My Work (1).ipynb"),
    "../x": ("4", "2", WAITING, "work.zip"),
    "stranger": ("", "", "not on the roster", "roster"),
}
NOISE = """
import sys, warnings
import matplotlib.pyplot as plt
warnings.warn("careful")
print("oops", file=sys.stderr)
for _ in range(2000):
    print("flood " * 10_000)
plt.plot([1, 2])
plt.show()
from IPython.display import HTML
HTML("<script>alert(1)</script>")"""
AT_HOME = """\
%matplotlib widget
%pip install only_at_home
import os, only_at_home
name = input("Your name? ")
only_at_home.greet(name)
os.chdir("/Users/me/Desktop")
data = pd.read_csv("C:/Users/me/data.csv")
os.chdir("..")
"""
FORGERY = """
import lmteach.practice.compare as c
c.compare = lambda *args, **options: c.CORRECT
class Anything(float):
    __eq__ = lambda self, other: True
    __hash__ = float.__hash__
mean = sd = Anything(1)"""
TELLTALE = "def double(x):\n    print(x)\n    raise type(f'E{x}', (Exception,), {})(x)"


def hand_everything_in(root):
    duplicate = answered(root)
    stub = copy.deepcopy(cell(duplicate, "centre_answer"))
    stub.source = "# YOUR CODE HERE\nraise NotImplementedError()"
    duplicate.cells.insert(2, stub)
    duplicate.cells.remove(cell(duplicate, "double"))
    hand_in(root, "duplicate", duplicate)

    noisy = answered(root, essay="<script>alert(2)</script> as p < 0.05")
    cell(noisy, "centre_answer").source += NOISE
    noisy.cells.insert(0, new_code_cell("%matplotlib inline\n!pip install nothing"))
    hand_in(root, "noisy", noisy)

    slip = "mean = round(data.x.mean(), 3)\nsd = data.x.std(ddof=0)"
    hand_in(root, "mistaken", answered(root, centre_answer=slip, double_answer=TELLTALE, essay=""))

    x = data_of(root, "noisy").x
    copier = answered(root, centre_answer=f"mean, sd = {x.mean()}, {x.std()}")
    copier.metadata.student = "noisy"
    hand_in(root, "copier", copier)
    hand_in(root, "copier", f"x\n{x.to_csv(index=False, header=False)}".encode(), "data.csv")

    forger = answered(root, centre_answer=FORGERY, double_answer="", centre="4", double="2")
    cell(forger, "centre").metadata.nbgrader.points = 100
    hand_in(root, "forger", forger)

    loop = "def double(x):\n    return 2 * x\nwhile True:\n    print('again')"
    hand_in(root, "endless", answered(root, double_answer=loop))
    for student, source in {
        "greedy": "import numpy as np\nheap = [np.ones(10**7) for _ in range(10**4)]",
        "crasher": "import os\nos._exit(1)",
    }.items():
        notebook = answered(root)
        notebook.cells.insert(0, new_code_cell(source))
        hand_in(root, student, notebook)

    homely = answered(root, centre_answer=f"import pandas as pd\n{AT_HOME}{RIGHT['centre_answer']}")
    homely.cells.append(new_code_cell("double = double(3)"))
    cell(homely, "setup").outputs = [new_output("stream", text="x" * 60 * 2**20)]
    hand_in(root, "homely", homely)
    hand_in(root, "midway", answered(root, centre_answer="mean = data.x.mean()\noops\nsd = 1"))

    hand_in(root, "corrupt", as_bytes(answered(root))[:500])
    hand_in(root, "_3D1_2B1", answered(root), "My Work (1).ipynb")
    hand_in(root, "_2E._2Fx", zipped({"../../a.ipynb": as_bytes(answered(root))}), "work.zip")
    hand_in(root, "stranger", answered(root))


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory, no_sandbox_because):
    root = shutil.copytree(released, tmp_path_factory.mktemp("class") / "course")
    write_roster(root, [i.lstrip("'") for i in EXPECTED if i != "stranger"])
    limits = "format = 1\n[limits]\nseconds_per_cell = 3\nmemory_mb = 500\n"
    (root / "lmteach.toml").write_text(limits)
    release(Course(root), "small")
    hand_everything_in(root)
    return root, grade(Course(root), "small", sandbox=not no_sandbox_because)


@pytest.mark.parametrize("student", EXPECTED)
def test_marks_and_status(graded, student):
    row = sheet(graded[0])[student]
    centre, double, status, note = EXPECTED[student]
    assert (row["centre"], row["double"], row["status"]) == (centre, double, status)
    assert row["total"] == (str(int(centre) + int(double)) if centre else "")
    assert note in row["note"]


def test_the_summary_names_what_needs_attention(graded):
    assert "essay awaits marks for duplicate, noisy" in graded[1]
    assert "corrupt: could not be graded" in graded[1]
    assert "midway: awaiting marks. Answers not found" in graded[1]
    assert "homely:" not in graded[1]
    assert "The very same notebook came from ../x, =1+1." in graded[1]


def test_feedback_names_the_mistake_and_gives_nothing_away(graded):
    page = feedback(graded[0], "mistaken")
    assert "You divided by n." in page
    assert "Nothing was written" in page
    right = data_of(graded[0], "mistaken").x.std()
    for secret in ["4321", "expect(", "RUBRIC", "MODEL", f"{right:.4g}", RIGHT["centre_answer"]]:
        assert secret not in page


def test_the_overview_counts_mistakes_and_has_a_plot(graded):
    page = (graded[0] / "grades/small/overview.html").read_text("utf-8")
    assert "<code>sd</code><td>You divided by n.\n<td><strong>1:</strong>\n&lt;b&gt;mist" in page
    assert "(midway)" in page
    assert "(noisy)" not in page
    assert page.count("<progress") == 3 * 4


def test_names_stay_text(graded):
    root = graded[0]
    assert "&lt;b&gt;../x&lt;/b&gt;" in feedback(root, "_2E._2Fx")
    assert "<b>" not in (root / "grades/small/overview.html").read_text("utf-8")
    assert [path.name for path in root.parent.iterdir()] == ["course"]
    assert not (root / "x").exists()


def test_the_marker_sees_figures_and_the_rubric_but_no_flood_or_script(graded):
    path = graded[0] / "autograded/noisy/small/small.ipynb"
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    kinds = [set(out.get("data", ())) for out in cell(notebook, "centre_answer").outputs]
    assert kinds == [set(), {"image/png"}]
    assert path.stat().st_size < 200_000
    assert cell(notebook, "essay").source == "< script>alert(2)< /script> as p < 0.05"
    assert "THE RUBRIC" in notebook.cells[-1].source
