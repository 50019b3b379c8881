"""A slip in a table, a fit or a set of clusters costs the same however it was typed."""

import ast
import re
from typing import NamedTuple

import pytest
from nbgrader.utils import is_solution

from ..slips import solved

WAYS = ["new name", "reused name", "in place", "inline"]


class Slip(NamedTuple):
    """The master's `variable` is made by `code` instead. `spare` is a name to reuse."""

    master: str
    variable: str
    code: str
    spare: str
    lost: str
    in_place: str = ""

    def __str__(self):
        return f"{self.master[:2]}: {self.variable} = {self.code}"


def fit(master, variable, arguments, spare, lost):
    return Slip(master, variable, f"lt.lm({arguments})", spare, lost)


def clusters(column, lost):
    return Slip("a8_design", "by_clinic", f"lt.cluster(patients.{column})", "groups", lost)


def dropping(rows, lost):
    in_place = f"catch.drop({rows}, inplace=True)\nsound = catch"
    return Slip("a5_diagnostics", "sound", f"catch.drop({rows})", "catch", lost, in_place)


A2, A3, A4, A5 = "a2_matrices", "a3_factors", "a4_anova", "a5_diagnostics"
A6, A7, A8 = "a6_robust", "a7_prediction", "a8_design"
TRIP = "'minutes ~ distance + station', districts, weights="
TRIAL = "'after ~ club + region + age + before{}', patients"
KNOT_AT_25 = "train.assign(hinge=np.maximum(train.day - 25, 0))"
EVERYDAY = [
    dropping("5", "best_lambda"),
    fit(A7, "stick", f"'sugar ~ day + hinge', {KNOT_AT_25}", "hinged", "early_slope"),
    clusters("region", "honest_se"),
]
OTHERS = [
    fit(A2, "fit", "'gas ~ area', homes", "H", "budget_interval"),
    fit(A3, "fit", "'grain ~ treatment + soil', plots[9:]", "summed", "soil_slope"),
    fit(A3, "raw", "'grain ~ treatment', plots[9:]", "design", "untreated_mean"),
    fit(A4, "additive", "'strength ~ mix', cubes", "c", "f_interaction"),
    fit(
        A4,
        "warm",
        "'strength ~ mix * curing + warmth * curing', cubes.assign(warmth=cubes.temperature)",
        "additive",
        "water_at_20 water_at_20_se",
    ),
    dropping("[]", "best_lambda lambda_interval"),
    dropping("[odd, 7, 8]", "best_lambda"),
    fit(A5, "line", "'mass ~ length', catch[9:]", "both", "line_r_squared"),
    fit(A5, "power_law", "'log(mass) ~ log(length)', sound[9:]", "logged", "exponent"),
    fit(A6, "wls", f"{TRIP}1 / districts.asked", "few", "wls_slope commuter_sd"),
    fit(
        A6,
        "wls",
        f"{TRIP}districts.asked**0.5",
        "few",
        "wls_slope commuter_sd",
    ),
    Slip(A7, "hinged", KNOT_AT_25, "grapes", "early_slope"),
    Slip(A7, "chosen", "full.update('. ~ . - band1')", "stick", "chosen_aic"),
    fit(A8, "trial", TRIAL.format(" + steps"), "gaps", "club_effect"),
    fit(A8, "trial", TRIAL.format(" - before"), "gaps", "club_effect"),
    fit(A8, "trial", TRIAL.format(" - region"), "gaps", "club_effect"),
    Slip(A8, "by_clinic", "'HC3'", "groups", "honest_se"),
]


def typed(master, slip, way):
    """The master's solutions, with the slip typed in one of the ways."""
    notebook, variable = solved(master), slip.variable
    use = {"new name": "mine", "reused name": slip.spare, "inline": f"({slip.code})"}
    use = use.get(way, variable)
    for cell in notebook.cells:
        if cell.cell_type != "code" or not is_solution(cell):
            continue
        lines = []
        for line in map(ast.unparse, ast.parse(cell.source).body):
            if not line.startswith(f"{variable} = "):
                lines.append(re.sub(rf"(?<![\w.']){variable}\b", lambda found: use, line))
            elif way == "in place":
                lines.append(slip.in_place or f"{line}\n{variable} = {slip.code}")
            elif way != "inline":
                lines.append(f"{use} = {slip.code}")
        cell.source = "\n".join(lines)
    return notebook


@pytest.mark.parametrize("slip", EVERYDAY[1:], ids=str)
def test_a_fit_or_clusters_with_no_name_cost_one_answer(desks, slip):
    desk = desks(slip.master)
    assert desk.grade(typed(desk.master, slip, "inline")).lost == {slip.lost}


@pytest.mark.parametrize(
    "slip",
    [EVERYDAY[0], *(pytest.param(s, marks=pytest.mark.sweep) for s in EVERYDAY[1:] + OTHERS)],
    ids=str,
)
def test_a_slip_costs_the_same_however_it_was_typed(desks, slip):
    desk = desks(slip.master)
    graded = {way: desk.grade(typed(desk.master, slip, way)) for way in WAYS}
    assert {way: graded[way].lost for way in WAYS} == {way: set(slip.lost.split()) for way in WAYS}
    assert len({each.total for each in graded.values()}) == 1
    assert not any(each.result.concerns for each in graded.values())


@pytest.mark.parametrize(
    "edits",
    [
        [("hinge=", "bend="), ("+ hinge", "+ bend"), ("['hinge']", "['bend']"), ("- 30", "- 25")],
        [
            ("hinge', hinged", "I((day > 25) * (day - 25))', train"),
            ("coef['hinge']", "coef.iloc[2]"),
        ],
    ],
    ids=["another column", "in the formula"],
)
def test_a_predictor_that_the_student_made_may_have_any_name(desks, edits):
    desk = desks(A7)
    assert desk.grade(solved(desk.master, *edits)).lost == {"early_slope"}


def test_a_fit_with_no_name_is_named_by_its_kind(desks):
    desk = desks(A4)
    graded = desk.grade(
        solved(desk.master, ("(additive, full).", "(lt.lm('strength ~ mix', cubes), full)."))
    )
    assert graded.lost == {"f_interaction"}
    assert "in your unnamed Fit." in graded.marks["f_interaction"].message


def test_a_slip_that_leaves_no_trace_goes_to_the_marker(desks):
    desk = desks("a1_line")
    graded = desk.grade(solved(desk.master, ("pairs.diameter.", "pairs[9:].diameter.")))
    assert graded.lost == {"r_raw", "rho_raw"}
    assert graded.result.concerns[0].startswith("No reason was found for the wrong r_raw, rho_raw.")


def test_needed_coded_backwards_is_named_and_followed(desks):
    desk = desks(A8)
    graded = desk.grade(solved(desk.master, ("== 'yes'", "== 'no'")))
    assert graded.lost == {"risk_difference"}
    assert "`needed` must be 1" in graded.marks["risk_difference"].message
