"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $12, 12%."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lmteach.errors import LmteachError, warn

# Gives the start of a message about a cell: its line, its column and its text.
Locate = Callable[[str], str]

MISSING = frozenset({"", "NA"})
# These could be levels, so they are missing only among numbers, dates and logical values.
MISSING_NUMBER = MISSING | {"na", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "."}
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
LOOKALIKES = str.maketrans("−–０１２３４５６７８９．", "--0123456789.")


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if cell[:1].isalpha() and cell[0] not in "iI":
        return False
    return cell.replace(".", "", 1).isdecimal() or bool(_possible_marks(_bare(cell)))


def looks_like_number(text: str) -> bool:
    """Whether `read_table` could read this text as a number, such as 1.234,5 or 10.50 €."""
    return is_number(" ".join(text.split()))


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


def plain_numbers(cells: Sequence[str], notation: Notation) -> NDArray[Any] | None:
    """The quick way for the usual column: digits, decimal marks and gaps, and nothing else."""
    joined = "\n".join(["", *cells, ""])
    marks = set(joined.replace("NA", "").encode().translate(None, b"0123456789eE+-\n").decode())
    if marks == {","} and notation.mark_for(",") == ",":
        cells = [cell.replace(",", ".") for cell in cells]
    elif marks == {"."}:
        if notation.mark_for(".") != ".":
            return None
    elif marks or IDENTIFIER.search(joined):
        return None
    return to_array(list(map(AS_NAN.get, cells, cells)))


def written_numbers(
    values: Collection[str], notation: Notation, locate: Locate
) -> dict[str, str] | None:
    """Python's spelling of each of a column's distinct values, if they are all numbers."""
    if not all(map(is_number, values)):
        return None
    joined = "\n".join(["", *values, ""])
    if len({unit.strip() for unit in UNIT.findall(joined)}) > 1:
        return None
    if "." not in joined and "," not in joined and IDENTIFIER.search(joined):
        return None
    if all(value.startswith("(") for value in values):
        return None  # standard errors or coordinates, and not a column of losses
    if "%" in joined and not all("%" in value for value in values):
        return None  # 0.5 beside 50% is on another scale
    numbers = {value: _bare(value) for value in values}
    mark = notation.given or _decimal_mark(numbers, notation, locate)
    if not mark or not all(map(WITH_MARK[mark].fullmatch, numbers.values())):
        return None
    to_python = str.maketrans({**dict.fromkeys(".,'’ "), mark: "."})
    return {value: bare.translate(to_python) for value, bare in numbers.items()}


def to_array(cells: Sequence[str]) -> NDArray[Any] | None:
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
    cell = cell.strip() if cell.isascii() else cell.strip().translate(LOOKALIKES)
    if cell.endswith((")", "-")) and (debit := DEBIT.fullmatch(cell)):
        cell = "-" + (debit[1] or debit[2])
    unit = UNIT.search(cell)
    if unit and (unit.end() == len(cell) or cell[: unit.start()] in ("", "-")):
        return cell[: unit.start()] + cell[unit.end() :]
    return cell
