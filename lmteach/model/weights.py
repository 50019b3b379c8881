"""What each row weighs. A fit without weights is one in which every row weighs 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lmteach.arrays import Flags, Floats, Integers
from lmteach.errors import LmteachError, listing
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
                f"The data has no column {column!r} for the weights. Give a column's name, or the "
                f'values, as in weights=1 / data["x"]. The columns are: {listing(table.columns)}.'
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
        return None if self.given is None else np.isnan(self.given)

    @property
    def array(self) -> Floats:
        return np.broadcast_to(1.0, self.size) if self.given is None else self.given

    @property
    def used(self) -> slice | Flags:
        """An index of the rows that take part in the fit. A row of weight 0 does not."""
        return EVERY_ROW if self.given is None or self.given.all() else self.given > 0

    @property
    def count(self) -> int:
        """How many rows take part in the fit."""
        return self.size if self.given is None else int(np.count_nonzero(self.given))

    def take(self, rows: Flags | None) -> "Weights":
        """The weights of some rows only, or with None of them all."""
        if rows is None:
            return self
        given = None if self.given is None else self.given[rows]
        return Weights(int(np.count_nonzero(rows)), given, self.column)

    def scale(self, values: Floats, rows: slice | Integers = EVERY_ROW) -> Floats:
        """√w × values. Weighted least squares is plain least squares on rows scaled so."""
        return values if self.given is None else values * np.sqrt(self.given[rows])
