"""What a cell holds: a number such as 1.234,5 or $12, a date, a word or a gap.

Nothing here guesses between two decimal marks, or between a day and a month.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lmteach.errors import LmteachError, warn

# Gives the start of a message about a cell: its line, its column and its text.
Locate = Callable[[str], str]

MISSING = frozenset({"", "NA"})
# These could be levels, so they are missing only among numbers, dates and logical values.
MISSING_NUMBER = MISSING | {"na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "."}
# What people type in a column of numbers when they have no measurement.
NO_VALUE = re.compile(r"[<>≤≥].*|n[./]?d\.?|bdl|lo[dq]|trace|missing|absent|inf", re.IGNORECASE)
AS_NAN = dict.fromkeys(MISSING, "nan")

EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
GROUPED = r"[1-9][0-9]{{0,2}}(?:[{0} '’][0-9]{{3}})+"
WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(?:(?:[0-9]+|{GROUPED.format(other)})(?:[{mark}][0-9]*)?|[{mark}][0-9]+){EXPONENT}"
        r"|[-+]?(?:[iI]nf(?:inity)?)"
    )
    for mark, other in [(".", ","), (",", ".")]
}
# Accountants' negatives. They need decimals, since (1) and 2- are labels and grades.
DEBIT = re.compile(r"\((.+[.,][0-9]+)\)|(.+[.,][0-9]+)-")
UNIT = re.compile(r" ?[$€£¥%] ?")
# A leading zero, or more digits than a float holds, marks an identifier.
IDENTIFIER = re.compile(r"\n(?:0[0-9]+|[0-9]{16,})\n")
WITHOUT_DIGITS = str.maketrans("", "", "0123456789eE+-\n")
LOOKALIKES = str.maketrans("−–０１２３４５６７８９．", "--0123456789.")

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
NAME = (
    "(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
DAY, MONTH, YEAR = r"(?P<d>\d\d?)", r"(?P<m>\d\d?)", r"(?P<y>\d{4}|\d\d)"
TIME = (
    r"(?:(?:T|,? )(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?)"
    r" ?(?P<half>[ap]m)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?"
)
# A two-digit year after dashes or single digits is more often a code, such as version 1.2.10.
YEAR_LAST = r"(?=\d+/\d+/|\d+-\d+-\d{4})"
DOTTED = r"(?=\d\d\.\d\d\.|\d+\.\d+\.\d{4})"
UNAMBIGUOUS = [
    rf"(?P<y>\d{{4}})[-/.]{MONTH}[-/.]{DAY}",
    rf"{DAY}[- ]{NAME}[- ]{YEAR}",
    rf"{NAME} {DAY},? {YEAR}",
    rf"{DOTTED}{DAY}\.{MONTH}\.{YEAR}",
]
DAY_FIRST = rf"{YEAR_LAST}{DAY}[-/]{MONTH}[-/]{YEAR}"
MONTH_FIRST = rf"{YEAR_LAST}{MONTH}[-/]{DAY}[-/]{YEAR}"
DOTTED_MONTH_FIRST = rf"{DOTTED}{MONTH}\.{DAY}\.{YEAR}"
FORMS = {
    form: re.compile(form + TIME, re.IGNORECASE | re.ASCII)
    for form in [*UNAMBIGUOUS, DAY_FIRST, MONTH_FIRST, DOTTED_MONTH_FIRST]
}
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?", re.ASCII)


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if cell[:1].isalpha() and cell[0] not in "iI":
        return False
    return cell.replace(".", "", 1).isdecimal() or bool(_possible_marks(_bare(cell)))


def looks_like_date(text: str) -> bool:
    """Whether text is written as a date, with the day and the month in either order."""
    return any(form.fullmatch(text.strip()) for form in FORMS.values())


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date. "inf" is more often a name, so it is neither."""
    return (is_number(cell) and not cell.isalpha()) or looks_like_date(cell)


def is_word(cell: str) -> bool:
    """Whether a cell could be a column's name: it is no number, date or mark for a gap."""
    return cell not in MISSING_NUMBER and bool(cell.strip("?*-– ")) and not is_value(cell)


def is_name(cell: str) -> bool:
    """Whether a cell in a column of numbers looks like part of a header, and not like data."""
    return is_word(cell) and not NO_VALUE.fullmatch(cell)


class Notation:
    """What a file as a whole shows about its decimal mark, unless the learner has given it.

    A workbook has no separator.
    """

    def __init__(self, columns: Sequence[Sequence[str]], given: str | None, separator: str) -> None:
        self.columns, self.given, self.separator = columns, given, separator

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some column of numbers leaves in no doubt."""
        samples = (set(map(str.strip, column[:200])) - MISSING_NUMBER for column in self.columns)
        numeric = (cells for cells in samples if all(map(is_number, cells)))
        return {mark for cells in numeric for mark in _evidence(map(_bare, cells))}

    def mark_for(self, cell: str) -> str | None:
        """The decimal mark in a cell such as 1,234 or 1.234, if the other columns settle it."""
        if self.given:
            return self.given
        # The makers of semicolon files often write a thousand as 1.000.
        if "." in cell and self.separator != ";":
            return None if self.marks == {","} else "."
        return next(iter(self.marks)) if len(self.marks) == 1 else None


def read_numbers(cells: Sequence[str], notation: Notation, locate: Locate) -> NDArray[Any] | None:
    """A column as integers or floats, if each of its cells is a number or a gap."""
    joined = "\n" + "\n".join(cells) + "\n"
    has_decimals = ("." in joined or "," in joined) and re.search(r"\d[.,]|[.,]\d", joined)
    if not has_decimals and IDENTIFIER.search(joined):
        return None
    # The usual column has only digits, gaps and a clear decimal mark, and needs no closer look.
    signs = "".join(set(joined.replace("NA", "").translate(WITHOUT_DIGITS)))
    if not signs or (signs in WITH_MARK and notation.mark_for(signs) == signs):
        spelled = [cell.replace(",", ".") for cell in cells] if signs == "," else cells
        if "\n\n" in joined or "N" in joined:
            spelled = list(map(AS_NAN.get, spelled, spelled))
        if (plain := _to_array(spelled)) is not None:
            return plain
    values = [cell for cell in dict.fromkeys(cells) if cell not in MISSING_NUMBER]
    if not all(map(is_number, values)):
        return None
    if len({unit.strip() for unit in UNIT.findall(joined)}) > 1:
        return None
    if values and all(value.startswith("(") for value in values):
        return None  # standard errors or coordinates, and not a column of losses
    if "%" in joined and not all("%" in value for value in values):
        return None  # 0.5 beside 50% is on another scale
    numbers = {value: _bare(value) for value in values}
    mark = notation.given or _decimal_mark(numbers, notation, locate)
    if not mark or not all(map(WITH_MARK[mark].fullmatch, numbers.values())):
        return None
    to_python = str.maketrans({**dict.fromkeys(".,'’ "), mark: "."})
    return _to_array([numbers.get(cell, "nan").translate(to_python) for cell in cells])


def _to_array(cells: Sequence[str]) -> NDArray[Any] | None:
    """Integers or floats, from Python's spelling of them."""
    for kind, dtype in [(int, np.int64), (float, np.float64)]:
        with suppress(ValueError, OverflowError):
            return np.fromiter(map(kind, cells), dtype, len(cells))
    return None


def _decimal_mark(numbers: dict[str, str], notation: Notation, locate: Locate) -> str | None:
    """The column's decimal mark, or None if it has both."""
    written = {bare: value for value, bare in numbers.items()}
    shown = _evidence(written)
    if not notation.separator and "," in shown and any("." in bare for bare in written):
        # A workbook's stored numbers are written with a point here, whatever its author types.
        raise LmteachError(
            f"{locate(written[shown[',']])}, which was typed as text. "
            'If its comma is a decimal mark, pass decimal=",".'
        )
    if len(shown) == 2:
        first, second = (written[bare] for bare in shown.values())
        warn(f"{locate(second)}, but also {first!r}. It stays text until it has one decimal mark.")
        return None
    mark = next(iter(shown), None)
    # A lone 2,5 may be a slip, so it does not prove that 1.234 is over a thousand.
    other = "," if mark == "." else "."
    if mark and any(other in bare and _possible_marks(bare) == mark for bare in written):
        return mark
    doubtful = next((x for x in written if other in x or (not mark and "," in x)), None)
    if doubtful is None:
        return mark or "."
    if not mark and (settled := notation.mark_for(doubtful)):
        return settled
    as_point, as_comma = (doubtful.replace(x, "").replace(",", ".") for x in ",.")
    raise LmteachError(
        f'{locate(written[doubtful])}. Pass decimal="." if that is {as_point}, '
        f'or decimal="," if it is {as_comma}.'
    )


def _evidence(numbers: Iterable[str]) -> dict[str, str]:
    """For each decimal mark, the first number that can be read with no other."""
    shown: dict[str, str] = {}
    for number in numbers:
        if len(marks := _possible_marks(number)) == 1:
            shown.setdefault(marks, number)
    return shown


def _possible_marks(number: str) -> str:
    point = "." if WITH_MARK["."].fullmatch(number) else ""
    return point + ("," if WITH_MARK[","].fullmatch(number) else "")


def _bare(cell: str) -> str:
    """Without its currency or percent sign, in ASCII digits, and with any minus in front."""
    cell = cell.strip() if cell.isascii() else " ".join(cell.split()).translate(LOOKALIKES)
    if cell.endswith((")", "-")) and (debit := DEBIT.fullmatch(cell)):
        cell = "-" + (debit[1] or debit[2])
    unit = UNIT.search(cell)
    if unit and (unit.end() == len(cell) or cell[: unit.start()] in ("", "-")):
        return cell[: unit.start()] + cell[unit.end() :]
    return cell


def read_dates(
    values: Sequence[str], dayfirst: bool | None, locate: Locate
) -> NDArray[np.datetime64] | None:
    """A column's distinct values as dates, if they are all dates and can be read in one way."""
    if sum(map(looks_like_date, values[:50])) < 0.8 * len(values[:50]):
        return None
    order = [MONTH_FIRST, DOTTED_MONTH_FIRST] if dayfirst is False else [DAY_FIRST]
    readings = [_dates_in_order(values, order)]
    if dayfirst is None and any(map(FORMS[MONTH_FIRST].fullmatch, values)):
        readings.append(_dates_in_order(values, [MONTH_FIRST]))
    best, *others = sorted(readings, key=lambda dates: np.isnat(dates).sum())
    if (failed := np.isnat(best)).any():
        # If most fail, these are codes that merely look like dates.
        if failed.mean() <= 0.5 or dayfirst is not None:
            warn(
                f"{locate(values[int(failed.argmax())])}, which is not a date like the others, so "
                "the column stays text. Correct it, or name it in na= if it marks a gap."
            )
        return None
    if others and not np.isnat(others[0]).any() and (best != others[0]).any():
        return None  # The day or the month could come first. `lm` says so if the column is used.
    return best


def _dates_in_order(values: Sequence[str], order: list[str]) -> NDArray[np.datetime64]:
    patterns = [FORMS[form] for form in [*order, *UNAMBIGUOUS]]

    def spelled(value: str) -> str:
        match = next(filter(None, (pattern.fullmatch(value) for pattern in patterns)), None)
        return _iso(match) if match else "NaT"

    iso = [value if ISO.fullmatch(value) else spelled(value) for value in values]
    dates = pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True, cache=False)
    return dates.tz_localize(None).as_unit("us").to_numpy()


def _iso(match: re.Match[str]) -> str:
    year, month, day = match.group("y", "m", "d")
    if len(year) == 2:
        year = ("20" if year < "30" else "19") + year  # Excel's rule
    if month.isalpha():
        month = str(MONTHS.index(month[:3].lower()) + 1)
    date = f"{year}-{month:0>2}-{day:0>2}"
    if not match["hour"]:
        return date
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "pm" else 0)
    return f"{date}T{hour:02}{match['rest']}{(match['zone'] or '').upper()}"
