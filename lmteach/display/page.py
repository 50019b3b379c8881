"""What every result shares: a page of blocks, which it shows and exports with the same digits."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NoReturn

import pandas as pd

from lmteach import habits
from lmteach.display.blocks import NamedVector, Page, Table
from lmteach.display.html import as_html
from lmteach.display.latex import as_latex
from lmteach.display.markdown import as_markdown
from lmteach.display.paper import for_paper, tidy_table
from lmteach.display.text import as_text
from lmteach.errors import LmteachError, require_count, suggestion

__all__ = ["Document", "NamedVector", "Page", "Result", "Table"]


class Document(ABC):
    """Something that prints as a page of blocks, and can be exported to a paper."""

    @abstractmethod
    def page(self) -> Page:
        """The blocks that are printed."""

    def __repr__(self) -> str:
        return as_text(self.page())

    @habits.with_advice
    def to_latex(self, caption: str | None = None, digits: int | None = None) -> str:
        """A table for a paper, as LaTeX that needs no package. R's `knitr::kable`.

        With a `caption`, which is plain text, it is a numbered table. `digits` sets the number of
        decimal places. A p-value has at least three.
        """
        if not isinstance(caption, str | None) or str(caption).endswith(".tex"):
            raise LmteachError(
                f"caption must be the table's title, not {caption!r}. To save the table, write "
                'Path("table.tex").write_text(result.to_latex(), encoding="utf-8").'
            )
        if digits is not None:
            require_count("digits", digits, 0, 10)
        return as_latex(self._paper_page(digits), caption) + "\n"

    def _paper_page(self, digits: int | None) -> Page:
        """The blocks that go in a paper."""
        return self.page()

    @habits.with_advice
    def to_markdown(self) -> str:
        """What is printed, as Markdown with pipe tables. R's `knitr::kable`."""
        return as_markdown(self.page()) + "\n"

    @habits.with_advice
    def to_html(self) -> str:
        """What is printed, as HTML that keeps its tables when pasted into a word processor."""
        return as_html(self.page(), portable=True) + "\n"


class Result(Document):
    """A statistical result. It prints as in R, is HTML in Jupyter, and has a `tidy` table."""

    @abstractmethod
    def tidy(self) -> pd.DataFrame:
        """The numbers at full precision, as R's `broom::tidy`."""

    def _one_row(self, *attributes: str, **leading: object) -> pd.DataFrame:
        """The tidy table of a single test: any `leading` columns, and then these attributes."""
        return pd.DataFrame([leading | {name: getattr(self, name) for name in attributes}])

    def _paper_page(self, digits: int | None) -> Page:
        summary = getattr(type(self), "summary", None)  # A fit is exported as its summary.
        page = (summary(self) if summary else self).page()
        if not summary and not any(isinstance(block, Table) for block in page):
            page = [tidy_table(self.tidy()), *page]
        return for_paper(page, digits)

    def _repr_html_(self) -> str:
        return as_html(self.page())

    __iter__ = None  # With `__getitem__` alone, Python would take a result for a sequence.

    def __getitem__(self, key: object) -> NoReturn:
        raise habits.WrongArgumentsError(
            "A result cannot be indexed with [ ]. Its table is a data frame: index .tidy() instead."
        )

    if not TYPE_CHECKING:  # A type checker would take this to mean that any attribute exists.

        def __getattr__(self, name: str) -> NoReturn:
            message = f"{type(self).__name__} has no attribute {name!r}."
            if name.startswith("_"):  # Jupyter, pickle and numpy all probe for such names.
                raise AttributeError(message, name=name, obj=self)
            raise habits.UnknownNameError(f"{message} {self._advice(name)}")

    def _advice(self, name: str) -> str:
        """What to type in place of an attribute that does not exist."""
        is_fit = hasattr(type(self), "summary")
        is_tabular = hasattr(pd.DataFrame, name)
        # A search is not itself a fit, but holds the one that it chose.
        if "fit" in dir(self) and hasattr(type(self.fit), name):  # type: ignore[attr-defined]
            return f"That belongs to the chosen model: try .fit.{name}"
        # The advice in `habits` is written for fits. Other results point to `tidy` first.
        if (ours := habits.advice(name)) and (is_fit or not (is_tabular or name == "fit")):
            return ours
        if is_tabular:
            return f"Its table is a data frame: try .tidy().{name}"
        return suggestion(name, [x for x in dir(self) if not x.startswith("_")], "attributes")
