"""Differences between marginal means: of every pair, or of each level against one."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lmteach.arrays import Floats, Integers
from lmteach.display.page import Page, Result
from lmteach.errors import LmteachError, listing, require_choice, suggestion
from lmteach.formula.values import label
from lmteach.habits import with_advice
from lmteach.inference.covariance import Vcov
from lmteach.inference.hypothesis import Estimates, LinearHypothesis, warn_of_selection
from lmteach.inference.means import MarginalMeans, Names, emmeans_table, named_columns
from lmteach.inference.multiplicity import STEPWISE, Family
from lmteach.model import Fitted, model_of
from lmteach.progress_bar import each

MAX_PRINTED = 10_000


class Comparisons(NamedTuple):
    """One family of differences. Each is the mean in row `later` minus that in row `earlier`."""

    later: Integers
    earlier: Integers
    tests: Estimates
    p_value: Floats  # adjusted
    multiplier: float


class PairwiseDifferences(Result):
    """What `pairwise` returns. There is one family of comparisons for each level of `within`."""

    def __init__(
        self, means: MarginalMeans, within: list[str], adjust: str, against: object
    ) -> None:
        self.means, self.model, self.errors = means, means.model, means.errors
        self.within, self.adjust, self.against = within, adjust, against
        self.compared = [name for name in means.by if name not in within]
        groups: dict[str, list[int]] = {}
        for i, row in enumerate(means.rows):
            groups.setdefault(means.label(row, within), []).append(i)
        self.family_size = max(map(len, groups.values()))
        if self.family_size < 2:
            raise LmteachError(f"{listing(self.compared)} has no two levels to compare here.")
        families = [(np.array(rows), name) for name, rows in groups.items() if len(rows) > 1]
        self.families = [self._family(*family) for family in each(families, "families")]
        self.most_tests = max(len(family.later) for family in self.families)  # in one family
        tests = [family.tests for family in self.families]
        self.estimates = Estimates(
            [text for part in tests for text in part.labels],
            np.concatenate([part.estimate for part in tests]),
            np.concatenate([part.std_error for part in tests]),
            self.errors.df,
        )
        self.p_value = np.concatenate([family.p_value for family in self.families])
        multipliers = [np.full(len(family.later), family.multiplier) for family in self.families]
        self.limits = self.estimates.interval(np.concatenate(multipliers))

    def _family(self, rows: Integers, group: str) -> Comparisons:
        from scipy.spatial.distance import pdist, squareform

        means, errors = self.means, self.errors
        names = [means.label(means.rows[i], self.compared) for i in rows]
        earlier, later = self._pairs(names)
        sign, where = " / " if means.is_undone else " - ", f" at {group}" if group else ""
        pairs = zip(later.tolist(), earlier.tolist(), strict=True)
        labels = [names[i] + sign + names[j] + where for i, j in pairs]
        # A difference can be estimable when neither mean is, so all start from the first mean.
        whole = means.hypothesis
        matrix, offset = (x[rows] - x[rows[0]] for x in (whole.matrix, whole.offset))
        from_first = [f"{name} - {names[0]}{where}" for name in names]
        base = LinearHypothesis(self.model, matrix, from_first, errors, offset=offset)
        estimate, whitened = base.require_estimable().estimate, base.whitened
        # Distances between the means' rows spare us a row for each of the many pairs.
        std_error = errors.std_errors(whitened, lambda x: squareform(pdist(x))[later, earlier])
        tests = Estimates(labels, estimate[later] - estimate[earlier], std_error, errors.df)
        family = Family(
            tests, self.adjust, lambda: errors.unchecked_factor(whitened[later] - whitened[earlier])
        )
        multiplier = family.multiplier(means.level)
        return Comparisons(rows[later], rows[earlier], tests, family.p_value, multiplier)

    def _pairs(self, names: list[str]) -> tuple[Integers, Integers]:
        """The earlier and the later member of each pair, as places among `names`."""
        if self.against is None:
            earlier, later = np.triu_indices(len(names), 1)
            return earlier, later
        parts = self.against if isinstance(self.against, list | tuple) else [self.against]
        wanted = " ".join(map(label, parts))
        # A chosen number is labelled with its column's name, which the caller need not repeat.
        found = [
            k for k, name in enumerate(names) if name in (wanted, f"{self.compared[0]} {wanted}")
        ]
        if not found:
            raise LmteachError(
                f"against={self.against!r} is not a level of {listing(self.compared)}. "
                + suggestion(wanted, names, "levels")
            )
        return np.full(len(names) - 1, found[0]), np.delete(np.arange(len(names)), found[0])

    def tidy(self) -> pd.DataFrame:
        warn_of_selection(self.model)
        return self.table()

    def table(self) -> pd.DataFrame:
        """The tidy table with no warning, for a page or a plot that prints its own note."""
        tests, shown = self.estimates, self.limits
        if self.means.is_undone and (base := self.means.scale.log_base):
            logarithms = shown | {"estimate": tests.estimate}
            with np.errstate(over="ignore"):
                shown = {name: base**x for name, x in logarithms.items()}
            shown["std_error"] = shown["estimate"] * math.log(base) * tests.std_error
        return tests.table(p_value=self.p_value, df=tests.df, **shown)

    def page(self) -> Page:
        means, count = self.means, self.most_tests
        table = self.table()
        heading = "ratio" if means.is_undone else "estimate"
        page: Page = [emmeans_table(table[:MAX_PRINTED], heading)]
        if len(table) > MAX_PRINTED:
            page.append(f"The first {MAX_PRINTED:,} of {len(table):,} rows. .tidy() has them all.")
        page += ["", *means.notes()]
        if count > 1 and self.adjust != "none":
            family = f"{count} tests"
            if self.adjust == "tukey":
                family = f"comparing a family of {self.family_size} estimates"
            page.append(f"P value adjustment: {self.adjust} method for {family}")
            if self.adjust in ("holm", "BH"):
                page.append(f"Conf-level adjustment: bonferroni method for {count} estimates")
        if means.is_undone:
            page.append("Tests are performed on the log scale")
        return [*page, *means.footnotes]


@with_advice
def pairwise(
    fit: Fitted,
    by: Names,
    *,
    at: Mapping[str, Any] | None = None,
    scale: str = "model",
    within: Names | None = None,
    adjust: str | None = None,
    against: object = None,
    level: float = 0.95,
    vcov: Vcov = None,
) -> PairwiseDifferences:
    """Every difference of two marginal means, later minus earlier, with Tukey's adjustment.

    R's `pairs(emmeans(fit, by))`, or `TukeyHSD` for one factor. `at` is as in `means`, and for a
    log response `scale="response"` gives ratios. `within` compares, and adjusts, inside each level
    of another factor. `against` compares each level with that one, by Dunnett's method. `adjust` is
    "tukey", or any method of `glht`.
    """
    model = model_of(fit)
    if adjust is None:
        adjust = "tukey" if against is None else "single-step"
    require_choice("adjust", adjust, ("tukey", "single-step", *STEPWISE))
    if adjust == "tukey" and against is not None:
        raise LmteachError("Tukey's method is for all pairs. With against=, leave adjust out.")
    compared = named_columns(model, by, "by")
    groups = [] if within is None else named_columns(model, within, "within")
    if shared := set(compared) & set(groups):
        raise LmteachError(f"{listing(shared)} cannot be both compared and held in `within`.")
    means = MarginalMeans(model, compared + groups, at, scale, level, vcov)
    if means.is_undone and not means.scale.log_base:
        raise LmteachError(
            f"A difference in {model.response} has no one value on the response's scale, as only a "
            'logarithm turns it into a ratio. Leave out scale="response" here; lt.means takes it.'
        )
    return PairwiseDifferences(means, groups, adjust, against)
