"""Follow-through marks: what earns them, what does not, and what the student is told."""

import json

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lmteach.classroom.course import Limits
from lmteach.classroom.master import solve
from lmteach.classroom.runner.supervisor import Worker

from ..school import RECIPE, cell, named
from ..slips import Desk, solved, sweep_after

MEND = "trees.loc[trees.tag == odd_tag, 'diameter'] /= 10"
DELETE_THE_TREE = MEND, "trees = trees[trees.tag != odd_tag]"
FROM_THE_TABLE = {"t", "r_interval", "slope", "intercept", "height_at_30", "rss", "r_squared"}


@pytest.fixture
def a1(desks):
    desk = desks("a1_line")
    return lambda *edits, **after: desk.grade(solved(desk.master, *edits, after=after))


def test_deleting_the_odd_tree_costs_one_point_and_no_answer_enters_the_students_sandbox(
    sandbox, tmp_path, monkeypatch
):
    asked, ask = {}, Worker.ask

    def overheard(worker, request):
        asked.setdefault(worker, []).append(request)
        return ask(worker, request)

    monkeypatch.setattr(Worker, "ask", overheard)
    desk = Desk(tmp_path, "a1_line", sandboxed=True)
    notebook = solved(desk.master, DELETE_THE_TREE)
    graded = desk.grade(notebook)
    assert (graded.total, graded.lost) == (24, {"r"})
    assert graded.marks["r"].message == "You deleted the tree. Correct it instead."
    assert graded.followed >= FROM_THE_TABLE
    assert graded.marks["t"].message == (
        "That is right given your own `trees`, so it earns follow-through marks."
    )

    students, replays = asked.values()
    assert not any("replay" in request for request in students)
    assert "expect(" not in json.dumps(students)
    assert not any("run" in request for request in replays)

    asked.clear()
    assert desk.grade(notebook).marks == graded.marks
    assert not asked


def test_a_second_mistake_is_named_and_followed_through_too(a1):
    graded = a1(DELETE_THE_TREE, ("(n - 2)", "(n - 1)"), ("slope = r * trees.h", "slope = trees.h"))
    assert graded.lost == {"r", "t", "slope"}
    t = graded.marks["t"]
    assert (t.mistake, t.share) == ("The test has n − 2 degrees of freedom.", 0.5)
    assert graded.marks["slope"].mistake == "That is the ratio of the spreads. Multiply it by r."
    assert graded.marks["intercept"].follows == "`trees` and `slope`"


def test_an_answer_may_build_on_one_slip_and_not_on_another(a1):
    by_the_library = "height_at_30 = lt.lm('height ~ diameter', trees).coef @ [1, 30]"
    graded = a1(DELETE_THE_TREE, slope="slope *= 1.1", height_at_30=by_the_library)
    assert graded.lost == {"r", "slope"}
    assert graded.marks["height_at_30"].follows == "`trees`"


def test_a_wrong_table_that_no_mistake_lists_is_paid_for_once(a1):
    graded = a1(("/= 10", "/= 7"))
    assert graded.lost == {"r"}
    assert graded.marks["r"].message.startswith("The mistake is in your `trees`.")


def test_a_table_spoiled_in_a_later_question_is_paid_for_there(a1):
    graded = a1(("slope = r * trees.h", "trees = trees.iloc[5:]\nslope = r * trees.h"))
    assert graded.lost == {"slope"}


def test_a_right_rounding_may_be_built_on(a1):
    graded = a1(r="r = round(r, 2)")
    assert graded.total == 25
    assert "t" in graded.followed


def test_a_wrong_answer_stays_wrong(a1):
    assert a1(DELETE_THE_TREE, rss="rss += 7").lost == {"r", "rss"}


@pytest.mark.parametrize(
    "after",
    sweep_after(
        3,
        [
            {"trees": "trees['height'] = trees.diameter.round()"},
            {"trees": "trees = trees.head(5)"},
            {"r": "r = 0"},
            {"r": "r = 1e-7"},
            {"r": "r = np.float64(1)"},
            {"r": "r = np.nan"},
            {"trees": "trees = trees.head(0)"},
            {"trees": "trees = pd.concat([trees.head(4)] * 20, ignore_index=True)"},
            {"trees": "trees['height'] = 20.0"},
            {"trees": "trees['height'] = 2 * trees.diameter"},
            {"trees": "trees['height'] = (trees.diameter / 9).round()"},
        ],
    ),
    ids=str,
)
def test_results_that_make_later_questions_trivial_earn_nothing(a1, after):
    graded = a1(**after)
    assert graded.lost >= FROM_THE_TABLE
    assert not graded.followed


def test_a_column_in_other_units_is_still_the_students_data(a1):
    assert a1(trees="trees['height'] *= 100").lost == {"slope"}


def test_a_made_up_tag_does_not_excuse_the_mending(a1):
    assert a1(odd_tag="odd_tag = 12345").lost == {"odd_tag", "r", "rho"}


def test_a_classmates_numbers_do_not_follow_from_each_other(desks, a1):
    theirs = solve(desks("a1_line").master, seed=5).tests
    typed = {
        test.name: f"{test.name} = {float(test.value)!r}"
        for test in theirs["line"] + theirs["mend"]
    }
    assert a1(**typed).lost == typed.keys()


@pytest.mark.parametrize(
    ("name", "edits", "lost"),
    sweep_after(
        2,
        [
            ("a1_line", [(MEND, "")], {"r", "rho"}),
            ("a2_matrices", [(" - R[i, i + 1:] @ x[i + 1:]", "")], {"back_substitute(…)"}),
            ("a2_matrices", [("n - p))", "n))")], {"sigma"}),
            (
                "a2_matrices",
                [("'gas ~ area + age', homes", "'gas ~ area', homes")],
                {"budget_interval"},
            ),
            (
                "a3_factors",
                [("treatment + soil', plots", "treatment + soil', plots[9:]")],
                {"soil_slope"},
            ),
            ("a4_anova", [("full = lt", "cubes = cubes[9:]\nfull = lt")], {"water_for_plain"}),
            (
                "a5_diagnostics",
                [("catch[catch.fish != odd_fish]", "catch.copy()"), ("sound", "kept")],
                {"best_lambda", "lambda_interval"},
            ),
            ("a6_robust", [(".drop_duplicates()", "")], {"n_districts"}),
            ("a6_robust", [("(e / (1 - h))", "e")], {"hc3(…)"}),
            ("a6_robust", [("ddof=1)", "ddof=1) / np.sqrt(len(samples))")], {"bootstrap_se(…)"}),
            (
                "a6_robust",
                [
                    ("weights='asked'", "weights=1 / districts.asked"),
                    ("wls = ", "w = "),
                    ("wls.", "w."),
                ],
                {"wls_slope", "commuter_sd"},
            ),
        ],
    ),
)
def test_tables_fits_and_functions_are_followed_under_any_name(desks, name, edits, lost):
    desk = desks(name)
    graded = desk.grade(solved(desk.master, *edits))
    assert graded.lost == lost
    assert graded.followed


def test_a_name_that_the_student_uses_for_something_else_does_no_harm(desks):
    desk = desks("a2_matrices")
    edits = ("n, p = X.shape", "n, p = len(X), 1e-9"), ("n - p", "n - 3"), (" - 50", " - 0")
    graded = desk.grade(solved(desk.master, *edits))
    assert (graded.lost, graded.followed) == ({"t_handbook"}, {"p_handbook"})


def test_a_function_that_ignores_its_arguments_earns_nothing_later(desks):
    desk = desks("a6_robust")
    constant = "return np.sqrt(solver", "return np.array([0.3, 0.2, 0.4])  # "
    assert desk.grade(solved(desk.master, constant)).lost == {"hc3(…)", "robust_se"}


def own_master(first, second):
    """An instructor's master of two questions, which mark `k` and then `total`."""
    setup = "from lmteach.classroom import my_data\ndata = my_data()"
    cells = [new_code_cell(RECIPE), named(new_code_cell(setup), "setup", locked=True)]
    for name, solution in {"k": first, "total": second}.items():
        test = f"### BEGIN HIDDEN TESTS\nexpect({name!r})\n### END HIDDEN TESTS"
        cells.append(named(new_code_cell(solution), f"{name}_answer", solution=True))
        cells.append(named(new_code_cell(test), name, grade=True, locked=True, points=1))
    return new_notebook(cells=cells)


def test_a_slip_in_a_marked_name_that_is_used_again_is_not_free(tmp_path):
    master = own_master("k = len(data)", "k = data.x.max()\ntotal = k + data.x.sum()")
    desk = Desk(tmp_path, "own", master)
    assert desk.grade(solved(desk.master, ("max()", "min()"))).lost == {"total"}


def test_a_function_that_passes_its_tests_but_fails_on_the_data_is_not_free(desks):
    desk = desks("a6_robust")
    edit = "return np.sqrt(solver", "return (1.2 if len(y) > 20 else 1) * np.sqrt(solver"
    assert desk.grade(solved(desk.master, edit)).lost == {"robust_se"}


@pytest.mark.parametrize(
    ("first", "slip", "second"),
    [
        ("k = data[data.x > 5]", "k = k[2:]", "total = k.x.sum()"),
        ("k = {'low': data.x.min(), 'high': 7.5}", "k['low'] += 1", "total = k['low'] * 3"),
        ("k = data.x.quantile([0.2, 0.7]).to_numpy()", "k = tuple(k + 1)", "total = sum(k)"),
        ("k = data.x - data.x.mean()", "k = list(k + 1)", "total = sum(v * v for v in k)"),
        ("k = []\nfor v in data.x:\n    k.append(v)", "k.pop()", "total = max(k) + sum(k)"),
        ("k = data.x.mean()", "k += 1", "def gap(v):\n    return v - k\ntotal = gap(50)"),
        ("k = 'median'", "k = 'mean'", "total = data.x.agg(k)"),
        (
            "data['g'] = pd.cut(data.x, 3)\nk = data.x.std()",
            "k *= 2",
            "total = data.groupby('g').x.mean().iloc[0] / k",
        ),
    ],
)
def test_an_instructors_own_master_needs_nothing_added(tmp_path, first, slip, second):
    desk = Desk(tmp_path, "own", own_master(f"import pandas as pd\n{first}", second))
    graded = desk.grade(solved(desk.master, after={"k": slip}))
    assert (graded.lost, graded.followed) == ({"k"}, {"total"})


def test_a_value_that_stalls_the_master_is_stopped_and_the_marker_is_told(tmp_path):
    desk = Desk(tmp_path, "own", own_master("k = len(data)", "total = sum(range(k))"))
    desk.course.limits = Limits(seconds_in_all=4)
    notebook = solved(desk.master, after={"k": "k -= 1"})
    assert desk.grade(notebook).followed == {"total"}

    cell(notebook, "k_answer").source = "k = len(data) ** 9"
    cell(notebook, "total_answer").source = "total = k + 5"
    graded = desk.grade(notebook)
    assert graded.total == 0
    assert "time limit" in graded.result.concerns[0]
    assert desk.grade(solved(desk.master, after={"k": "k += 1"})).followed == {"total"}


def test_a_students_text_is_not_run_by_a_master_that_evaluates_it(tmp_path):
    desk = Desk(tmp_path / "course", "own", own_master("k = 'data.x'", "total = eval(k).sum()"))
    notebook = solved(desk.master)
    code = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    cell(notebook, "k_answer").source = f"k = {code!r}"
    cell(notebook, "total_answer").source = "total = data.x.max()"
    assert desk.grade(notebook).total == 0
    assert not (tmp_path / "ran").exists()
