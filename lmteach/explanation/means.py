"""Marginal means, and the differences between them."""

import numpy as np

from lmteach.arrays import lengths
from lmteach.display.markup import name
from lmteach.explanation import combinations, exact_zeros, t_and_f
from lmteach.explanation.adjustments import adjustment_step
from lmteach.explanation.covariance import unknown_errors
from lmteach.explanation.program import array
from lmteach.explanation.wording import joined, names, number
from lmteach.explanation.working import MOST_ROWS, Working
from lmteach.inference.means import MarginalMeans
from lmteach.inference.pairwise import PairwiseDifferences


def explain_means(work: Working, result: MarginalMeans) -> None:
    work.title = f"Marginal means of {name(result.model.formula)}"
    text = f"{_averaging(result)} Its vector $c$ is the average of the matching rows of $X$."
    tests = combinations.opening_steps(work, result.hypothesis, text)
    if tests is not None:
        combinations.interval_step(work, result, tests)
    if not result.is_undone:
        return
    text = (
        f"Undoing {name(result.scale.transformed)} turns each mean and each limit into a value of "
        f"{name(result.scale.original)}. That is not its arithmetic mean, unless the transform is "
        "a straight line. The standard error is multiplied by the slope of the undoing, which is "
        "called the delta method."
    )
    _original_scale_step(work, result, text)
    work.program.add(f"def undo(x):\n    return {result.scale.code}")
    if tests is not None:
        work.program.add("""
            step = 1e-4 * std_error
            std_error = np.abs(undo(estimate + step) - undo(estimate - step)) / 2e-4
            conf_low, conf_high = np.sort([undo(conf_low), undo(conf_high)], axis=0)
        """)
    work.program.add("estimate = undo(estimate)")


def explain_pairwise(work: Working, result: PairwiseDifferences) -> None:
    model, means, first = result.model, result.means.hypothesis, result.families[0]
    work.title = f"Pairwise differences in {name(model.formula)}"
    later = np.concatenate([family.later for family in result.families])
    earlier = np.concatenate([family.earlier for family in result.families])
    C = means.matrix[later[:MOST_ROWS]] - means.matrix[earlier[:MOST_ROWS]]
    unscaled = np.zeros(len(later))  # Only the rows that are shown need it.
    unscaled[: len(C)] = lengths(model.combine(C).whitened, axis=1)
    tests = exact_zeros.estimates(model, result.estimates, unscaled)

    text = f"{_averaging(result.means)} The vector $c$ for two means is the difference of theirs."
    if result.against is not None:
        text += " Each level is compared with one chosen level only."
    if result.means.is_undone:
        text += " Until the last step, each row holds the logarithm of the ratio in its label."
    if result.within:
        text += f" Each level of {names(result.within)} has its own family of comparisons."
    combinations.estimates_code(work, means)
    work.program.add(
        lambda: (
            "# So far these are the means. Now take their differences.\n"
            f"later = {array(later)}\nearlier = {array(earlier)}\n"
            "C, estimate = C[later] - C[earlier], estimate[later] - estimate[earlier]"
        )
    )
    combinations.weights_step(work, model, C, tests.labels, text)
    offset = means.offset[later[0]] - means.offset[earlier[0]]
    combinations.estimate_step(work, model, C[0], tests.labels[0], tests.estimate[0], offset)
    has_tests = t_and_f.can_test(work, model)
    if has_tests:
        combinations.standard_error_step(work, model, result.errors, C[0], tests.std_error[0])
        unknown_errors(work, np.isnan(tests.std_error))
        combinations.t_test_step(work, tests)
        t_and_f.t_test_code(work, "estimate")
        level = float(result.means.level)
        whose = " of the first family" if result.within else ""
        adjustment_step(work, result.adjust, tests, result.p_value, len(first.later), level)
        work.more(
            f"Each {number(100 * level)}% interval{whose} "
            f"reaches {number(first.multiplier)} standard errors each way."
        )
        work.program.add(f"""
            sizes = {[len(family.later) for family in result.families]}  # of the families
            multiplier = np.empty(len(C))
            for rows in np.split(np.arange(len(C)), np.cumsum(sizes)[:-1]):
                p_value[rows], multiplier[rows] = adjust(statistic[rows], C[rows] @ root)
        """)
        combinations.limits_code(work)
    if result.means.is_undone:
        _ratios_step(work, result, has_tests)


def _averaging(means: MarginalMeans) -> str:
    grid = means.reference
    text = f"A marginal mean is the fitted mean at one level of {names(means.by)}"
    if means.averaged:
        text += f", averaged equally over the levels of {names(means.averaged)}"
    held = [x for x in grid.levels if x not in means.by + means.averaged]
    places = [f"{name(x)} at {name(grid.levels[x][0])}" for x in held if x in grid.fixed]
    if others := [x for x in held if x not in grid.fixed]:
        places.append(f"{names(others)} at the mean")
    text += f", with {joined(places)}." if places else "."
    for inner, outer in grid.nesting.items():
        text += f" As {name(inner)} is nested within {names(outer)}, only their real pairs count."
    if means.scale.is_transformed:
        text += f" It is on the scale of {name(means.scale.transformed)}."
    if terms := means.interactions:
        text += f" The interaction {names(terms)} can make such a mean misleading."
    return text


def _original_scale_step(
    work: Working, result: MarginalMeans | PairwiseDifferences, text: str
) -> None:
    columns = {str(key): values.to_numpy() for key, values in result.tidy().items()}
    table = combinations.interval_table(result.estimates.labels, columns)
    work.step("The original scale", text, table)


def _ratios_step(work: Working, result: PairwiseDifferences, has_tests: bool) -> None:
    scale = result.means.scale
    text = (
        f"A difference in {name(scale.transformed)} is the logarithm of a ratio, so undoing it "
        f"gives the ratio of two geometric means of {name(scale.original)}. The limits are undone "
        "in the same way, and the tests stay as they are."
    )
    _original_scale_step(work, result, text)
    work.program.add(f"base = {float(scale.log_base or 0)}\nestimate = base**estimate")
    if has_tests:
        work.program.add("""
            conf_low, conf_high = base**conf_low, base**conf_high
            std_error = std_error * estimate * np.log(base)  # by the delta method
        """)
