"""What each row weighs. A fit without weights is one in which every row weighs 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Flags, Floats, Integers, are_close
from lmteach.errors import LmteachError, listing, suggestion
from lmteach.formula.columns import column_for_rows, numbers_of

EVERY_ROW = slice(None)


@dataclass(frozen=True)
class Weights:
    """The weights of `size` rows. `given` holds the user's values, or None if all are 1."""

    size: int
    given: Floats | None = None
    column: str | None = None  # the column of the data that they were read from

    @classmethod
    def read(cls, weights: Any, table: pd.DataFrame) -> "Weights":
        """From a column's name, from one value for each row, or from None."""
        if weights is None:
            return cls(len(table))
        column = weights if isinstance(weights, str) else None
        if column is not None and column not in table.columns:
            raise LmteachError(
                f"The data has no column {column!r} for the weights. {_advice(column, table)}"
            )
        given = column_for_rows(
            weights if column is None else table[column], table.index, "weights"
        )
        values = numbers_of(given, "weights").copy()
        if (wrong := (values < 0) | np.isinf(values)).any():
            rows = listing(table.index[wrong])
            raise LmteachError(f"The weights are negative or infinite in these rows: {rows}.")
        return cls(len(table), values, column)

    @property
    def are_given(self) -> bool:
        return self.given is not None

    @property
    def vary(self) -> bool:
        return self.given is not None and bool(np.ptp(self.given))

    @property
    def missing(self) -> Flags | None:
        """The rows whose weight is missing, or None if there are none."""
        if self.given is None or not np.isnan(self.given).any():
            return None
        return np.isnan(self.given)

    @property
    def array(self) -> Floats:
        return self.of(EVERY_ROW)

    def of(self, rows: slice) -> Floats:
        return np.ones(len(range(self.size)[rows])) if self.given is None else self.given[rows]

    @property
    def used(self) -> slice | Flags:
        """An index of the rows that take part in the fit. A row of weight 0 does not."""
        return EVERY_ROW if self.given is None or self.given.all() else self.given > 0

    @property
    def count(self) -> int:
        """How many rows take part in the fit."""
        return self.size if self.given is None else int(np.count_nonzero(self.given))

    @property
    def total(self) -> float:
        return self.size if self.given is None else float(self.given.sum())

    @property
    def lightest(self) -> float:
        return 1.0 if self.given is None else float(self.given[self.used].min())

    @property
    def sum_of_logs(self) -> float:
        return 0.0 if self.given is None else float(np.log(self.given[self.used]).sum())

    def match(self, other: "Weights") -> bool:
        return self.given is other.given or are_close(self.array, other.array)

    def take(self, rows: Flags | None) -> "Weights":
        """The weights of some rows only, or with None of them all."""
        if rows is None:
            return self
        given = None if self.given is None else self.given[rows]
        return Weights(int(np.count_nonzero(rows)), given, self.column)

    def times(self, values: Floats) -> Floats:
        """w × values, where the last axis runs over the rows."""
        return values if self.given is None else values * self.given

    def scale(self, values: Floats, rows: slice | Integers = EVERY_ROW) -> Floats:
        """√w × values. Weighted least squares is plain least squares on rows scaled so."""
        return values if self.given is None else values * np.sqrt(self.given[rows])


def _advice(name: str, table: pd.DataFrame) -> str:
    """Advice for an unknown column. For "1/age", the nearest name would give another model."""
    if any(symbol in name for symbol in "/*^()+"):
        return (
            "A name is not worked out as an expression. Pass the values themselves, as in "
            'weights=1 / data["x"].'
        )
    return suggestion(name, table.columns, "columns")
