"""`lmteach course exam` as an instructor runs it, again and again."""

import inspect
import json
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from lmteach.classroom.course import Course
from lmteach.classroom.exam import folder
from lmteach.classroom.exam.bank import proofread, proofread_source
from lmteach.classroom.exam.question import Question
from lmteach.classroom.roster import read_roster
from lmteach.cli import main
from lmteach.practice import catalogue

NUMBERS = ("--questions", "D10.101,D3.101")
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")


def as_sweeps(*values):
    return [pytest.param(value, marks=pytest.mark.sweep) for value in values]


@pytest.fixture
def one_student(root):
    (root / "roster.csv").write_text("id,name\ns001,One\n")


def exam(*options, name="mid"):
    return main(["course", "exam", name, *options])


def files(root, name="mid"):
    top = root / "exams" / name
    return {x.relative_to(top).as_posix(): x.read_bytes() for x in top.rglob("*") if x.is_file()}


def text_of(path):
    done = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True)
    return done.stdout.decode()


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def questions_of(root, name="mid"):
    return json.loads((root / "exams" / name / "exam.json").read_text())["questions"]


@needs_poppler
def test_each_student_has_their_own_numbers_and_a_key_that_fits_them(root):
    assert exam(*NUMBERS) == 0
    answers = set()
    for id in ("s001", "s002", "s003"):
        paper, key = (text_of(root / f"exams/mid/{x}/{id}.pdf") for x in ("papers", "keys"))
        words = paper.split()
        groups, size = (int(words[words.index(word) + 1]) for word in ("grows", "on"))
        between, within = (float(words[words.index(x) + 1]) for x in ("<#1>", "Residuals"))
        answer = f"{between / (groups - 1) / (within / (groups * size - groups)):.4g}"
        assert f"Answer: {answer}" in key
        assert f"1. {answer}" in text_of(root / "exams/mid/marking/batch-1.pdf")
        assert "Solution" not in paper and "D10.101" not in paper
        answers.add(answer)
    assert len(answers) == 3


@needs_poppler
def test_in_the_file_to_print_each_paper_starts_on_a_fresh_sheet(root):
    assert exam("--questions", "D10.101") == 0
    pages = text_of(root / "exams/mid/print/batch-1.pdf").split("\f")[:-1]
    assert [page.count("Page 1 of 1") for page in pages] == [1, 0, 1, 0, 1]
    assert not pages[1].strip()


@needs_poppler
def test_names_stay_text(root, capsys):
    name = 'Zoë Иванова #panic("x") $a$ *b* <c> // \\'
    quoted = name.replace('"', '""')
    rows = f'id,name\n../up,"{quoted}"\ncon,No \U000e0e00\U0010fff0\U00013000\n'
    (root / "roster.csv").write_text(rows, "utf-8")
    assert exam(*NUMBERS, name="Q & A #1") == 0
    paper = text_of(root / "exams/Q & A #1/papers/_2E._2Fup.pdf")
    assert name in paper and "Q & A #1" in paper
    assert "papers/_63on.pdf" in files(root, "Q & A #1")


@needs_poppler
def test_a_name_that_no_font_has_is_left_for_the_student_to_write(root, capsys):
    (root / "roster.csv").write_text("id,name\ns1,\U00018b00\U00018b01\ns2,محمد\n", "utf-8")
    assert exam(*NUMBERS) == 0
    assert "has the names of s1. " in capsys.readouterr().out
    assert "Name:" in text_of(root / "exams/mid/papers/s1.pdf")
    assert "Name:" not in text_of(root / "exams/mid/papers/s2.pdf")


@pytest.mark.parametrize("format", ["pdf", "moodle", "canvas"])
def test_the_same_secret_gives_the_same_bytes_and_another_does_not(root, format):
    (root / "roster.csv").write_text("id\ns001\n")

    def made():
        shutil.rmtree(root / "exams", ignore_errors=True)
        variants = [] if format == "pdf" else ["--variants", "2"]
        assert exam(*NUMBERS, "--format", format, *variants) == 0
        return files(root)

    first = made()
    assert made() == first
    (root / "secret.key").write_text("another")
    assert not set(made().values()) & set(first.values())


def test_a_late_student_adds_their_files_and_changes_no_other(root, capsys):
    exam(*NUMBERS)
    before = files(root)
    edit(root / "roster.csv", "s001,Sample Student One", "late,Late,\nS001,Respelt")
    edit(root / "roster.csv", "s003,Sample Student Three,s003@example.edu\n", "")
    assert exam() == 0
    assert "Papers added: 1. Papers already there: 2." in capsys.readouterr().out
    after = files(root)
    new = {"papers/late.pdf", "keys/late.pdf", "print/batch-2.pdf", "marking/batch-2.pdf"}
    assert {path for path in after if after[path] != before.get(path)} == {*new, "exam.json"}


@needs_poppler
def test_a_corrected_name_is_pointed_out_until_the_paper_is_made_again(root, capsys):
    exam(*NUMBERS)
    path = root / "exams/mid/papers/s002.pdf"
    before = text_of(path)
    edit(root / "roster.csv", "Sample Student Two", "Sample Student Too")
    assert exam() == 0
    assert "other names for s002." in capsys.readouterr().out
    path.unlink()
    assert exam() == 0
    assert "other names" not in capsys.readouterr().out
    assert text_of(path).split() == before.replace("Two", "Too").split()


@pytest.mark.usefixtures("one_student")
def test_a_student_whose_id_changes_keeps_their_paper(root):
    exam(*NUMBERS)
    before = files(root)
    edit(root / "roster.csv", "s001,", "new1,")
    register = Course(root).students
    register.update(students := read_roster(root))
    register.rename("s001", students[0])
    register.save()
    assert exam() == 0
    assert files(root) == before


@pytest.mark.parametrize(
    "options",
    [
        ("--questions", "1"),
        ("--chapters", "3"),
        ("--questions", "D3.101,D10.101"),
        ("--written", "1"),
        ("--formulas",),
    ],
)
def test_other_options_are_refused(root, capsys, options):
    exam(*NUMBERS, "--format=canvas", "--variants=1")
    before = files(root)
    assert exam(*options) == exam(*options, "--format", "moodle") == 1
    assert "was made with other options" in capsys.readouterr().err
    assert files(root) == before


@pytest.mark.usefixtures("one_student")
def test_a_name_in_another_case_is_the_same_exam(root, capsys):
    exam(*NUMBERS)
    assert "A new exam is in" in capsys.readouterr().out
    assert exam(name="MID") == 0
    assert "Papers added: 0." in capsys.readouterr().out
    assert [path.name for path in (root / "exams").iterdir()] == ["mid"]


@pytest.mark.usefixtures("one_student")
def test_a_copied_folder_does_not_pass_for_a_resit(root, capsys):
    exam(*NUMBERS)
    shutil.copytree(root / "exams/mid", root / "exams/resit")
    shutil.rmtree(root / "exams/resit/papers")
    assert exam(name="resit") == 1
    assert "is a copy of the exam 'mid'" in capsys.readouterr().err
    assert not (root / "exams/resit/papers").exists()


def test_a_pool_keeps_its_number_of_variants(root, capsys):
    assert exam(*NUMBERS, "--format", "moodle", "--variants", "2") == 0
    assert exam("--format", "moodle") == 0
    assert exam("--format", "moodle", "--variants", "3") == 1
    assert "was made with other options" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("id", "file", "old", "new"),
    [
        ("D10.101", "questions.py", "R&D grows", "A farm grows"),
        ("D10.101", "secret.key", "tests", "others"),
        ("D1.101", "questions.py", "x = rng.normal(size=30)", "x = rng.normal(size=30) + 5"),
    ],
)
def test_a_changed_question_stops_the_run(root, capsys, id, file, old, new):
    (root / "roster.csv").write_text("id,name\ns001,One\n")
    exam("--questions", id)
    before = files(root)
    edit(root / file, old, new)
    edit(root / "roster.csv", "s001,", "late,Late\ns001,")
    assert exam() == 1
    assert f"other versions of {id}" in capsys.readouterr().err
    assert files(root) == before


@pytest.mark.usefixtures("one_student")
def test_a_mended_solution_needs_only_the_keys_to_be_moved_away(root, capsys):
    exam(*NUMBERS)
    before = files(root)
    edit(root / "questions.py", "Divide the mean squares.", "Take their ratio.")
    assert exam() == 0
    assert "in keys/, marking/ stay as they are, with an earlier version of D10.101" in (
        capsys.readouterr().out
    )
    assert files(root) == before
    for name in ("keys", "marking"):
        shutil.rmtree(root / "exams/mid" / name)
    assert exam() == exam() == 0
    assert files(root)["papers/s001.pdf"] == before["papers/s001.pdf"]
    assert files(root)["keys/s001.pdf"] != before["keys/s001.pdf"]


@pytest.mark.parametrize("written", [1, *as_sweeps(0, 4)])
@pytest.mark.usefixtures("one_student")
def test_an_interrupted_run_is_finished_by_the_next(root, monkeypatch, written):
    exam(*NUMBERS)
    whole = files(root)
    shutil.rmtree(root / "exams")
    replace, calls = folder.write_atomically, iter(range(written))

    def interrupted(path, content):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        replace(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(folder, "write_atomically", interrupted)
        assert exam(*NUMBERS) == 130
    assert exam(*NUMBERS) == 0
    assert files(root) == whole


@pytest.mark.parametrize(
    ("record", "message"),
    [(None, "does not list"), ("{", "is damaged"), ('{"format": 3}', "a later lmteach")],
)
def test_without_its_record_nothing_is_replaced(root, capsys, record, message):
    (root / "roster.csv").write_text("id\ns001\n")
    exam(*NUMBERS)
    path = root / "exams/mid/exam.json"
    path.unlink() if record is None else path.write_text(record)
    before = files(root)
    assert exam(*NUMBERS) == 1
    assert message in capsys.readouterr().err
    assert files(root) == before


def test_kinds_are_spread_over_the_chapters_and_the_instructors_come_first(root):
    assert exam("--chapters", "1-10", "--questions", "12", "--format=moodle", "--variants=1") == 0
    ids = questions_of(root)
    assert len(set(ids)) == 12 and {"D1.101", "D3.101", "D10.101"} <= set(ids)
    counts = Counter(int(id[1:].split(".")[0]) for id in ids)
    assert sorted(counts) == list(range(1, 11)) and max(counts.values()) == 2
    assert [is_written(id) for id in ids] == [False] * 8 + [True] * 4


def is_written(id):
    return not id.endswith(".101") and bool(catalogue.look_up(id).scheme)


@pytest.mark.parametrize("written", [0, 2])
def test_an_option_says_how_many_are_written(root, written):
    options = ["--chapters=2-5", "--questions=2", f"--written={written}", "--format=moodle"]
    assert exam(*options, "--variants=1") == exam(*options) == 0
    assert sum(map(is_written, questions_of(root))) == written


@needs_poppler
def test_a_paper_states_its_points_and_only_the_markers_have_the_scheme(root):
    edit(root / "questions.py", '"D3.101",', '"D3.101", labels=["product", "mean", "ratio"],')
    (root / "roster.csv").write_text("id,name\ns1,João Conceição\n", "utf-8")
    assert exam("--questions", "D3.101,D5.21") == exam("--format=canvas", "--variants=2") == 0
    paper = " ".join(text_of(root / "exams/mid/papers/s1.pdf").split())
    assert "João Conceição" in paper and "Total: 11 points. Suggested time: 25 minutes." in paper
    for shown in ("Question 1 6 points", "mean (2 points)", "Question 2 5 points"):
        assert shown in paper
    for path, count in [
        ("papers/s1", 0),
        ("keys/s1", 1),
        ("marking/batch-1", 0),
        ("marking/canvas", 2),
    ]:
        text = " ".join(text_of(root / f"exams/mid/{path}.pdf").split())
        assert text.count("Finds the interval") == text.count("does not follow.") == count


@needs_poppler
@pytest.mark.usefixtures("one_student")
def test_a_key_gives_the_ranges_to_accept_and_a_paper_does_not(root):
    assert exam("--questions", "D10.1,D5.4,D5.21") == 0
    (line,) = re.findall("Accept: .*", text_of(root / "exams/mid/keys/s001.pdf"))
    assert re.fullmatch(r"Accept: exactly \d+; exactly \d+; [\d.]+ to [\d.]+\.", line)
    assert "Accept" not in text_of(root / "exams/mid/papers/s001.pdf")


def test_the_ranges_on_a_key_are_those_that_the_tutor_accepts():
    question = Question(catalogue.look_up("D5.2"), 1)
    ranges = [[*map(float, x.split(" to "))] for x in question.accepted()]
    inside = [[low + share * (high - low) for low, high in ranges] for share in (0.05, 0.95)]
    assert all(question.drawn.judge(answer).status == "correct" for answer in inside)
    outside = [high + 0.0537 * (high - low) for low, high in ranges]
    assert question.drawn.judge(outside).status == "incorrect"


@needs_poppler
@pytest.mark.usefixtures("one_student")
def test_the_formula_sheet_is_cut_to_the_chapters(root):
    assert exam(*NUMBERS, "--formulas") == 0
    for path in ("papers/s001.pdf", "formulas.pdf"):
        text = text_of(root / "exams/mid" / path)
        assert re.findall(r"\b(\d\d)\. [A-Z]", text) == ["03", "10"]


@needs_poppler
@pytest.mark.usefixtures("one_student")
def test_a_latecomer_gets_the_formula_sheet_that_the_others_had(root, capsys):
    sheet = "# Mine\n\n- **Half** is $\\frac12$ #a `b`\n\n"
    sheet += "$$x^2$$\n\n|df|t|\n|-|-|\n|9|2.262|\n<!-- no -->"
    (root / "mine.md").write_text(sheet)
    assert exam(*NUMBERS, "--formulas", "mine.md") == 0
    (root / "mine.md").write_text("Another.")
    edit(root / "roster.csv", "s001,", "late,Late\ns001,")
    assert exam("--formulas", "mine.md") == 1
    assert "Leave them out" in capsys.readouterr().err
    assert exam() == 0
    text = text_of(root / "exams/mid/papers/late.pdf").partition("Formula sheet")[2]
    assert all(x in text for x in ("Mine", "Half", "#a b", "2.262")) and "no" not in text.split()


def test_it_is_refused_while_another_command_runs(root, capsys):
    with Course(root).lock():
        assert exam(*NUMBERS) == 1
    assert "Another lmteach command" in capsys.readouterr().err


@pytest.mark.parametrize(
    "header",
    ["(x, y)->float:", "(x:list=(),y : 'a' =0,) -> (\n  float\n) :", "(x, y):\n  # ->"],
)
def test_a_solver_is_read_however_it_is_spaced(root, header):
    edit(root / "questions.py", "def products(x, y):", f"def products{header}")
    edit(root / "questions.py", "    return int(x @ y),", "    z:Absent=x@y\n    return int(z),")
    assert exam("--questions=D3.101", "--format=moodle", "--variants=1") == 0


@pytest.mark.usefixtures("one_student")
def test_an_unanswered_change_of_id_gets_a_paper_and_a_question(root, capsys):
    exam(*NUMBERS)
    edit(root / "roster.csv", "s001,", "new1,")
    assert exam() == 0
    assert "id of new1 is new, run `lmteach course rename " in capsys.readouterr().out
    assert "papers/new1.pdf" in files(root)
    assert exam() == 0
    assert "rename" not in capsys.readouterr().out


def test_swapped_ids_are_refused(root, capsys):
    exam(*NUMBERS)
    for old, new in [("s001,", "x,"), ("s002,", "s001,"), ("x,", "s002,")]:
        edit(root / "roster.csv", old, new)
    assert exam() == 1
    assert "gives other people the ids s002" in capsys.readouterr().err


@pytest.mark.parametrize("format", ["pdf", "moodle", "canvas"])
@pytest.mark.parametrize("step", [40, *as_sweeps(1)])
def test_the_whole_bank_can_be_set(root, format, step):
    ids = [
        kind.id for chapter in catalogue.bank_chapters() for kind in catalogue.all_kinds(chapter)
    ]
    ids = ids[::step]
    (root / "roster.csv").write_text("id\ns1\n")
    variants = [] if format == "pdf" else ["--variants", "1"]
    assert exam("--questions", ",".join(ids), "--formulas", "--format", format, *variants) == 0
    assert questions_of(root) == ids


def test_it_works_in_a_folder_of_the_first_release(root, tmp_path, monkeypatch):
    old = tmp_path / "old"
    shutil.unpack_archive(Path(__file__).parents[1] / "course_of_0.1.0.zip", old)
    shutil.copy(root / "questions.py", old)
    gradebook = (old / "gradebook.db").read_bytes()
    monkeypatch.chdir(old)
    assert exam(*NUMBERS) == 0
    assert "papers/007.pdf" in files(old)
    assert "/exams/" in (old / ".gitignore").read_text().split()
    assert (old / "gradebook.db").read_bytes() == gradebook


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *[([x], "cannot be a folder's name") for x in ("../x", "", "a/b", "nul", "a:b", "a ", ".")],
        (["mid", "--chapters", "10-1"], "has no questions"),
        (["mid", "--chapters", "77"], "has no questions"),
        (["mid", "--chapters", "one"], "is like 1-10"),
        (["mid", "--questions", "0"], "--questions must be a whole number from 1 to"),
        (["mid", "--questions", "9999"], "--questions must be a whole number from 1 to"),
        (["mid", "--questions", "twelve"], "is a count such as 12"),
        (["mid", "--questions", "D3.102"], "Did you mean 'D3.101'"),
        (["mid", "--questions", "D3.101,d3.101"], "twice"),
        (["mid", "--questions", "D3.101", "--chapters", "3"], "not both"),
        (["mid", "--questions", "D5.21", "--written", "1"], "not both"),
        (["mid", "--chapters", "5", "--questions", "2", "--written", "3"], "--written must be"),
        (["mid", "--written", "-1"], "--written must be"),
        (["mid", *NUMBERS, "--formulas", "roster.csv"], "takes a .md file"),
        (["mid", *NUMBERS, "--formulas", "absent.md"], "absent.md: No such file"),
        (["mid", "--variants", "5"], "goes with --format"),
        (["mid", "--format", "canvas", "--variants", "501"], "500"),
    ],
)
def test_bad_options_are_named(root, capsys, arguments, message):
    assert main(["course", "exam", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert not (root / "exams").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def _sums(rng):", "def _sums(rng)", "questions.py, line 8: expected ':'"),
        ("import numpy as np", "import nunpy", "questions.py, line 3: ModuleNotFoundError"),
        ("rng.integers(3, 7)", "rng.integer(3, 7)", "line 9, question D10.101: AttributeError"),
        ("groups - 1, groups", "group - 1, groups", "line 25, question D10.101: NameError"),
        ("figure.subplots()", "figure.subplot()", "question D1.101: AttributeError"),
        ("lambda between, within:", "lambda betwen, within:", "name only their variables"),
        ("return int(x @ y), y.mean(), 1 / (99 * x @ x)", "x", "must end by returning"),
        ("[[size]] plots", "[[plots]] plots", "sets no plots"),
        ("Find $F$", "Find $\\\\fraq F$", "question D10.101: The formula $\\fraq F$"),
        ("Find $F$", "Find \U00018b00", "No font on this computer has"),
        ("rng.uniform(20, 90)", "np.random.uniform(20, 90)", "random numbers from `rng`"),
        ('"D3.101"', '"D10.101"', "has the id D10.101, and so has"),
        ('"D3.101"', '"D3.1"', "from D3.101 upwards"),
        ("Find $F$", "$F$ is [[answer:.2f]]", "would print the answer"),
        ("[[size]] plots", "[[size] plots", "'[[size]' cannot be filled in"),
        ("[[df]]}", "[df]]}", "'df]]' cannot be filled in"),
        ("[[size]] plots", "some plots", "takes size, which the question does not show"),
        ("def products(", "def f_from_sums(", "line 44: A second f_from_sums"),
        ("Find $F$", "Find $F \\times 1$", "line 18: \\times needs an r"),
        ('r"""Divide', '"""Divide', "line 21: \\frac needs an r"),
        ('"D3.101",', '"D3.101", labels=["one"],', "needs 3 labels"),
        ('"D3.101",', '"D3.101", scheme=["Says so."],', "Each line of the scheme"),
        ('"D3.101"', '"mine"', 'is like "D5.1"'),
    ],
)
@pytest.mark.usefixtures("one_student")
def test_a_faulty_question_is_named_and_leaves_nothing(root, capsys, old, new, message):
    edit(root / "questions.py", old, new)
    assert exam("--questions", "D10.101,D3.101,D1.101") == 1
    assert message in capsys.readouterr().err
    assert not (root / "exams").exists()


@pytest.mark.parametrize(("encoding", "status"), [("utf-8-sig", 0), ("utf-16", 1), ("cp1252", 1)])
def test_questions_saved_by_another_editor(root, capsys, encoding, status):
    path = root / "questions.py"
    path.write_text(path.read_text("utf-8").replace("R&D", "Zoë"), encoding, newline="\r\n")
    assert exam(*NUMBERS, "--format=moodle", "--variants=1") == status
    assert ("as UTF-8" in capsys.readouterr().err) == bool(status)


@pytest.mark.parametrize("chapter", [10, *as_sweeps(*sorted({*catalogue.bank_chapters()} - {10}))])
def test_proofreading_finds_nothing_in_sound_questions(chapter):
    for kind in catalogue.kinds(chapter):
        proofread(kind)
    proofread_source(inspect.getsource(inspect.getmodule(kind.solver)))


def test_an_instructors_written_question_is_set_and_its_scheme_is_followed(root, capsys):
    edit(root / "questions.py", '"D1.101",', '"D1.101", scheme=[(3, "Says so.")],')
    edit(root / "questions.py", 'return f"$r = {r:.2f}$"', "")
    options = ["--chapters=1", "--questions=1", "--format=moodle", "--variants=1"]
    assert exam(*options) == 0
    assert "guess_r (3 points)" in capsys.readouterr().out
    edit(root / "questions.py", "Says so.", "Says why.")
    assert exam(*options) == 0
    assert "an earlier version of D1.101" in capsys.readouterr().out
