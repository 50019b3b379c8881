"""A result's page as a journal sets it: headings in words, and none of the console's notation."""

import re
from decimal import Decimal
from itertools import chain

import pandas as pd

from lmteach.display.blocks import Cell, NamedVector, Page, Table
from lmteach.display.digits import PrintedNumber
from lmteach.display.tables import plain_table

STARS_NOTE = "+ p < 0.1, * p < 0.05, ** p < 0.01, *** p < 0.001"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
_CONSOLE_HEADINGS = {
    "p": "Pr(>|t|), Pr(>F), Pr(>t), Pr(<t), p.value, p_value",
    "t": "t value, t.ratio",
    "F": "F value",
    "df": "Df",
    "Residual df": "Res.Df, Resid. Df",
    "SE": "Std. Error, S.E., std_error",
    "Estimate": "estimate, response",
    "Mean": "emmean",
    "Lower limit": "lower.CL, Lower, conf_low",
    "Upper limit": "upper.CL, Upper, conf_high",
    "Sum of squares": "Sum Sq, Sum of Sq",
    "Mean square": "Mean Sq",
    "Studentised residual": "rstudent",
    "Statistic": "statistic",
    "VIF": "vif",
    "R²": "R-squared",
    "Adjusted R²": "Adj. R-squared",
    "Adjusted GVIF": "GVIF^(1/(2*Df))",
}
_HEADINGS = {old: new for new, olds in _CONSOLE_HEADINGS.items() for old in olds.split(", ")}
_WORDING = {
    r"^(Call:|Coefficients:|---|(Weighted )?Residuals:|sample estimates:|Linear Hypotheses:)$": "",
    r"^(?:Fit: )?lm\(formula = (.*)\)$": r"Model: \1",
    r"^lm model parameter contrast$": "",
    r"^\(Adjusted p values reported -- (.*)\)$": r"The p-values are adjusted by the \1",
    r"^(\S+) percent confidence interval:$": r"The limits are those of a \1% confidence interval",
    r"^[-+\d. e]+$|.*\bp-value [=<].*": "",  # These numbers are in the table.
    r"`([^`]+)`": r"\1",
    r" ~ ": " ∼ ",
    r"^Signif\. codes:.*": STARS_NOTE,
    r"^Coefficients \((.*) standard errors\):": r"Standard errors: \1",
    r"^Coefficients: ": "",
    r"^Multiple R-squared:(.*)Adjusted R-squared:": r"R²:\1adjusted R²:",
    r"^F-statistic: +(\S+) on (\d+) and (\d+) DF": r"F(\2, \3): \1",
    r"^NOTE:": "Note:",
}


def for_paper(page: Page, digits: int | None) -> Page:
    """The page, with `digits` decimal places if they are given, and otherwise the printed ones."""
    blocks: Page = []
    lines = (block.split("\n") if isinstance(block, str) else [block] for block in page)
    for block in chain.from_iterable(lines):
        if isinstance(block, Table):
            blocks.append(_table(block, digits))
        elif isinstance(block, str):
            line, above = _line(block.strip(), digits), blocks[-1] if blocks else None
            # The console breaks a long sentence, and puts a formula under its heading.
            is_open = isinstance(above, str) and re.search(r":$|.{60}[^.]$", above)
            if is_open and line[:1].islower():
                line = f"{blocks.pop()} {line}"
            blocks.append(line)
        elif not isinstance(block, NamedVector):  # A paper does not list a summary's residuals.
            blocks.append(block)
    return blocks


def tidy_table(tidy: pd.DataFrame) -> Table:
    """The numbers of a result that prints no table of its own, such as a single test."""
    labels = list(map(str, tidy["term"])) if "term" in tidy else [""] * len(tidy)
    return plain_table(labels, {str(x): tidy[x] for x in tidy.select_dtypes("number")}, 4)


def paper_label(label: str) -> str:
    """A row's label, without the notation that only a formula or the console needs."""
    label = re.sub("`([^`]+)`", r"\1", "None" if label.strip() == "<none>" else label)
    return re.sub(r"(^| )- ", r"\1− ", label).replace(" == ", " = ")


def _heading(heading: str) -> str:
    heading = re.sub(r"^p\.value, ", "p, ", heading).replace(" %", "%")
    return _HEADINGS.get(heading, heading.replace("_", " "))


def _table(table: Table, digits: int | None) -> Table:
    def shown(heading: Cell, cell: Cell) -> Cell:
        if not isinstance(cell, str):
            return cell
        if heading == "":  # This is the column of stars.
            return cell.strip().replace(".", "+")
        is_p = _heading(str(heading)).split(",")[0] == "p"
        return _p_value(cell, digits) if is_p else _number(cell, digits)

    rows = [list(map(shown, table.columns, row)) for row in table.cells]
    headings = [_heading(x) if isinstance(x, str) else x for x in table.columns]
    if table.columns[-1] == "":
        headings, rows = headings[:-1], [[*row[:-2], f"{row[-2]}{row[-1]}"] for row in rows]
    labels = [paper_label(x) if isinstance(x, str) else x for x in table.rows]
    return Table(headings, labels, rows)


def _number(cell: str, digits: int | None) -> str:
    """A printed number, with a power of ten only if it is extreme. A missing one is a dash."""
    text = cell.strip()
    if not re.fullmatch(_NUMBER, text):
        return {"NA": "—", "NaN": "—", "Inf": "∞", "-Inf": "−∞"}.get(text, text)
    printed = Decimal(text)
    value = cell.value if isinstance(cell, PrintedNumber) else float(text)
    is_count = "." not in text and value.is_integer()
    # A number that is known only as printed can lose digits, but cannot gain any.
    is_known = isinstance(cell, PrintedNumber) or int(printed.as_tuple().exponent) <= -(digits or 0)
    if digits is not None and is_known and not is_count:
        return f"{value:z.{digits}f}"
    return f"{printed:zf}" if -6 < printed.adjusted() < 12 else text


def _p_value(cell: str, digits: int | None) -> str:
    """A p-value to at least three decimal places, or the bound that it is under."""
    text, places = cell.strip("< "), max(digits or 0, 3)
    if not re.fullmatch(_NUMBER, text):
        return _number(cell, digits)
    p = cell.value if isinstance(cell, PrintedNumber) else float(text)
    least = 10.0**-places
    return f"<{least:.{places}f}" if p < least else f"{p:.{places}f}"


def _line(line: str, digits: int | None) -> str:
    def p_clause(found: re.Match[str]) -> str:
        return f"p = {_p_value(found[1], None)}".replace("= <", "< ")

    for pattern, wording in _WORDING.items():
        line = re.sub(pattern, wording, line)
    line = re.sub(rf"p-value: +(<? ?{_NUMBER})", p_clause, line)
    statistic = rf"(error:|R²:|\d\):) +({_NUMBER})"
    return re.sub(statistic, lambda found: f"{found[1]} {_number(found[2], digits)}", line)
