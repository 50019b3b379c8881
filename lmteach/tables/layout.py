"""Where the table lies among a file's rows: below the titles, above the notes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest
from operator import itemgetter

from lmteach.errors import LmteachError, warn
from lmteach.tables.numbers import MISSING_NUMBER, is_number
from lmteach.tables.source import MAX_CELLS, MAX_COLUMNS, require_within

Row = Sequence[str]
HEAD_ROWS = 200
PLAIN_ROWS = 12
COMMENT = re.compile(r"#(?![A-Z/0]+[!?]$|N/A$)|```")  # but not #N/A or #DIV/0!
YEAR = re.compile(r"(19|20)\d\d")


@dataclass
class Cells:
    """A table as untyped text, with each row's line in the file."""

    header: list[str]
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]


def cut_table(rows: Sequence[Row], lines: Sequence[int], top: int) -> Cells:
    """The table whose header is `rows[top]`, without blank rows, comments and closing notes."""
    header = [name.strip() for name in rows[top]]
    require_within(len(header), MAX_COLUMNS, "columns")
    body, lines = rows[top + 1 :], lines[top + 1 :]
    if set(map(len, body)) != {len(header)} or not all(map(str.strip, map(itemgetter(0), body))):
        body, lines = _drop_notes(body, lines, len(header))
        body, lines = _keep_data_rows(body, lines, header)
    if not body:
        raise LmteachError("It has no rows of data below its header. Check that it was saved.")
    columns = list(islice(zip_longest(*body, fillvalue=""), len(header)))
    return Cells(header[: len(columns)], columns, lines)


def find_header(
    rows: Sequence[Row], lines: Sequence[int], spaced: Callable[[int], bool] = lambda _: False
) -> int:
    """The index of the row of column names.

    `spaced` tells whether a row's commas are followed by a space, as in a sentence.
    """
    if _starts_plainly(rows):
        return 0
    rows = [[cell.strip() for cell in row] for row in rows[:HEAD_ROWS]]
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise LmteachError("It is empty. Check that it was saved.")
    # An empty margin on the left is no part of the table.
    margin = min(next(j for j, cell in enumerate(rows[i]) if cell) for i in filled)
    rows = [row[margin:] for row in rows]
    numeric = _numeric_columns([rows[i] for i in filled])
    top = _choose_header(rows, filled, numeric, spaced)
    below = [i for i in filled if i > top]
    _require_names(rows[top], [rows[i] for i in below], lines[top])
    if below and len(numeric) > 1 and _is_second_header(rows[below[0]], numeric):
        raise LmteachError(
            f"Lines {lines[top]} and {lines[below[0]]} both look like headers: the second has "
            f"{next(rows[below[0]][j] for j in numeric if rows[below[0]][j])!r} above a column of "
            "numbers. Keep one row of column names and no row of units, and write NA for a gap."
        )
    return top


def _starts_plainly(rows: Sequence[Row]) -> bool:
    """Whether a full row of words lies directly on an unbroken block with numbers in it."""
    if len(rows) < 2 or len(set(map(len, rows[:PLAIN_ROWS]))) > 1:
        return False
    return (
        all(name.strip()[:1].isalpha() for name in rows[0])
        and any(map(is_number, rows[1]))
        and all(row and row[-1] for row in rows[:PLAIN_ROWS])
    )


def _choose_header(
    rows: Sequence[Row], filled: list[int], numeric: list[int], spaced: Callable[[int], bool]
) -> int:
    # The first cell is not counted: a title has nothing else, and row labels need no name.
    breadth = [sum(map(bool, row[1:])) for row in rows]
    usual = sorted(breadth[i] for i in filled)[len(filled) * 3 // 4]
    candidates = [i for i in filled if breadth[i] or not usual]
    top, *others = candidates
    for i in others:
        row, above = rows[i], rows[top]
        words = _has_words_at(row, numeric)
        all_numbers = len(numeric) > 1 and all(is_number("".join(row[j : j + 1])) for j in numeric)
        is_data = not words and 2 * breadth[i] >= usual
        if is_data and (_has_words_at(above, numeric) or (all_numbers and breadth[top] >= usual)):
            break
        broader = breadth[i] > max(breadth[top:i])
        after_gap = not any(rows[i - 1]) and i + 1 < len(rows) and any(rows[i + 1])
        sentence = spaced(top) and not spaced(i) and i == others[0]
        comment = COMMENT.match(above[0]) and (above[0] != "#" or broader)
        if words:
            takes_over = broader or after_gap or sentence or comment
        elif broader:
            takes_over = after_gap or sentence or comment
        else:
            takes_over = not numeric and (
                (sentence and after_gap) or (comment and above[0].startswith(("# ", "```")))
            )
        is_rival = usual and words and len(numeric) == 1 and _has_words_at(above, numeric)
        if is_rival and takes_over and not (broader or sentence or comment):
            raise LmteachError(
                f"Its header could be the row that starts with {above[0][:40]!r}, or the one with "
                f"{row[numeric[0]][:40]!r} above a column of numbers. Delete the blank row between "
                "them, and any title."
            )
        if takes_over:
            top = i
        elif not words and breadth[i] >= usual and not (comment or numeric):
            break
    return top


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    """The columns in which most values are numbers, judged where titles have ended."""
    sample = rows[len(rows) // 2 :][-20:]
    width = sorted(map(len, sample))[(len(sample) - 1) // 2]
    columns = (
        [cell for cell in column if cell not in MISSING_NUMBER]
        for column in islice(zip_longest(*sample, fillvalue=""), width)
    )
    return [j for j, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(cells)]


def _is_word(cell: str) -> bool:
    return cell not in MISSING_NUMBER and not is_number(cell)


def _has_words_at(row: Row, columns: list[int]) -> bool:
    """Whether the row could name these columns. The first may go without a name."""
    named = [j for j in columns if j or row[0]]
    return bool(named) and all(j < len(row) and _is_word(row[j]) for j in named)


def _is_second_header(row: Row, numeric: list[int]) -> bool:
    cells = [row[j] for j in numeric if j < len(row)]
    words = {cell for cell in cells if _is_word(cell)}
    if len(cells) < len(numeric) or not words or any(map(is_number, cells)):
        return False
    # One word throughout, such as "absent" beside a name, is a row of data.
    alone = set(row) <= {*words, ""}
    return alone or len(words) > 1 or min(words).startswith(("(", "["))


def _require_names(header: Row, below: Sequence[Row], line: int) -> None:
    """Refuse a first row of data. Numbers can be names, as years and rising doses are."""
    numbers = [name for name in header if is_number(name)]
    words = [(j, name) for j, name in enumerate(header) if name and not is_number(name)]
    if len(numbers) == 0 or any(
        not is_number(name) and all(is_number(cell) for row in below[:5] for cell in row[j : j + 1])
        for j, name in words
        if name not in MISSING_NUMBER
    ):
        return
    values = [float(name) for name in numbers if re.fullmatch(r"[0-9]+(\.[0-9]+)?", name)]
    steps = [after - before for before, after in pairwise(values)]
    rising = len(values) == len(numbers) > 1 and min(steps) > 0
    repeated = any(row[j : j + 1] == [name] for j, name in words for row in below)
    labelled = bool(words) or not header[0]
    if not repeated and (
        (labelled and (rising or all(map(YEAR.fullmatch, numbers))))
        or (rising and set(steps) == {1} and (values[0] == 0 or YEAR.fullmatch(numbers[0])))
    ):
        return
    raise LmteachError(
        f"It seems to have no header: line {line} holds the number {numbers[0]!r} where a column's "
        "name should be. Add a first row that names each column with a word."
    )


def _drop_notes(
    rows: Sequence[Row], lines: Sequence[int], width: int
) -> tuple[Sequence[Row], Sequence[int]]:
    """Leave out lone remarks that a blank row sets off from the end of a table of numbers."""
    end = len(rows)
    for i in reversed(range(len(rows))):
        cells = [cell for cell in rows[i] if cell.strip()]
        if not cells:
            end = i
        elif width == 1 or len(cells) > 1 or is_number(cells[0]):
            break
    notes = [lines[i] for i in range(end, len(rows)) if "".join(rows[i]).strip()]
    if not notes or not any(is_number(cell) for row in rows[:end][-5:] for cell in row):
        return rows, lines
    warn(f"The text from line {notes[0]} on was left out, as a note below the table.")
    return rows[:end], lines[:end]


def _keep_data_rows(
    rows: Sequence[Row], lines: Sequence[int], header: Row
) -> tuple[list[Row], list[int]]:
    width = len(header)
    needed = max(j for j, name in enumerate(header) if name) + 1
    require_within(width * len(rows), MAX_CELLS, "cells")
    kept_rows, kept_lines = [], []
    for row, line in zip(rows, lines, strict=True):
        if not "".join(row).strip():
            continue
        if len(row) < needed and COMMENT.match(row[0]):
            continue
        if len(row) < needed or "".join(row[width:]).strip():
            raise LmteachError(
                f"The header has {needed} columns, but line {line} has {len(row)}, starting with "
                f"{row[0][:40]!r}. Give each row one value per column: write NA for a missing "
                'one, and put "quotes" round a value that holds the separator.'
            )
        kept_rows.append(row)
        kept_lines.append(line)
    return kept_rows, kept_lines
