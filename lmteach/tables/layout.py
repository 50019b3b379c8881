"""From a file's rows to a data frame: which rows are data, and what the columns are called."""

import csv
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError, warn
from lmteach.tables.columns import Column, typed_column
from lmteach.tables.grid import COMMENT, Grid, Options, Row, is_name, is_value, numeric_columns
from lmteach.tables.header import Header
from lmteach.tables.numbers import Notation
from lmteach.tables.source import MAX_CELLS, MAX_COLUMNS, require_within
from lmteach.tables.summaries import summary_rows

MOST_TO_SKIP = 500


@dataclass
class Table:
    """A table as untyped columns, and the lines of the file that are not part of it."""

    names: list[str]
    columns: Sequence[Column] = ()
    lines: Sequence[int] = ()  # where each row starts
    starts: Sequence[int] = ()  # where any of the file's rows starts, be it data or not
    left_out: list[int] = field(default_factory=list)  # titles and notes
    doubtful: list[int] = field(default_factory=list)  # what only the learner may leave out
    doubts: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # warnings, for when the reading succeeds
    is_ragged: bool = False  # whether some row cannot be read as it stands
    is_data_at_fault: bool = False  # whether that row may be data, which we never advise to skip
    has_row_names: bool = False
    other_header: list[int] = field(default_factory=list)  # the header, if it may be a title
    second_header: Sequence[int] = ()  # the lines of the row that would then be the header


def cut_table(grid: Grid, header: Header, options: Options) -> Table:
    """The table below a header, without blank rows, comments and closing notes."""
    width = len(header.names)
    require_within(width, MAX_COLUMNS, "columns")
    titles = [i for i in range(header.top) if "".join(grid.rows[i]).strip()]
    table = Table(header.names, left_out=[line for i in titles for line in grid.lines_of(i)])
    table.has_row_names, table.starts = header.has_row_names, grid.lines
    start = header.top if options.header is False else header.top + 1
    if titles and options.header is False:
        table.remarks.append(f"The text above line {grid.lines[start]} was left out, as a title.")
    require_within(width * (len(grid.rows) - start), MAX_CELLS, "cells")
    kept = _data_rows(grid, header, start, table, options)
    body, table.lines = [grid.rows[i] for i in kept], [grid.lines[i] for i in kept]
    if not body:
        _refuse_doubts(table, options)
        raise LmteachError("It has no rows of data below its header. Check that it was saved.")
    table.columns = list(islice(zip_longest(*body, fillvalue=""), width))
    table.names = table.names[: len(table.columns)]
    return table


def _data_rows(grid: Grid, header: Header, start: int, table: Table, options: Options) -> list[int]:
    """The rows that hold data. Each of the others is noted in `table`, unless it is blank."""
    width = len(header.names)
    needed = max((j + 1 for j, name in enumerate(header.names) if name), default=width)

    def fits(row: Row) -> bool:
        return len(row) >= needed and not "".join(row[width:]).strip()

    rows = [i for i in range(start, len(grid.rows)) if "".join(grid.rows[i]).strip()]
    if options.skip is None and width > 1 and (notes := _closing_notes(grid, rows, width)):
        rows = rows[: -len(notes)]
        table.left_out += [line for i in notes for line in grid.lines_of(i)]
        table.remarks.append(
            f"The text from line {grid.lines[notes[0]]} on was left out, as a note below the table."
        )
    if header.repeats:
        table.other_header = list(range(grid.lines[header.top], grid.lines[header.repeats[-1]]))
        table.second_header = grid.lines_of(header.repeats[-1])
        table.doubtful += [line for i in header.repeats for line in grid.lines_of(i)]
        cells = [cell.strip()[:30] for cell in grid.rows[header.repeats[0]] if cell.strip()]
        table.doubts.append(
            f"Lines {grid.lines[header.top]} and {grid.lines[header.repeats[0]]} both look like "
            f"headers: the second has {', '.join(map(repr, cells[:3]))} above the data."
        )
    # Where data start with #, as colours do, a short row is not taken for a comment.
    marked = [grid.rows[i] for i in rows if grid.rows[i][0].startswith("#")]
    has_comments = not any(fits(row) and row[0] != "#" for row in marked)
    kept: list[int] = []
    misfits: list[int] = []
    unclosed = set(grid.unclosed)
    for i in sorted(set(rows).difference(header.repeats)):
        row = grid.rows[i]
        is_comment = COMMENT.match(row[0]) and has_comments and not fits(row)
        if is_comment or (grid.separator == " " and row[0] == "#"):
            continue
        (kept if fits(row) and grid.lines[i] not in unclosed else misfits).append(i)
    if misfits:
        line, row, table.is_ragged = grid.lines[misfits[0]], grid.rows[misfits[0]], True
        table.doubtful += [line for i in misfits for line in grid.lines_of(i)]
        has_numbers = any(any(map(is_value, grid.rows[i])) for i in kept[:20])
        is_data = any(any(map(is_value, grid.rows[i])) for i in misfits)
        table.is_data_at_fault = is_data or bool(unclosed) or not has_numbers
        table.doubts.append(
            f'A cell on line {line} opens a quote (") that is not closed, or is longer than '
            f"{csv.field_size_limit():,} characters. Close the quote, or remove it."
            if line in unclosed
            else f"The header has {needed} cell(s), but line {line} has {len(row)}, starting with "
            f"{row[0][:40]!r}. Give each row one value per column: write NA for a missing one, "
            'and put "quotes" round a value that holds the separator.'
        )
        if not kept and len(row) == width + 1 and not options.header:
            table.doubts.append("If each row starts with its name, as in R, pass header=True.")
    return kept


def _closing_notes(grid: Grid, rows: list[int], width: int) -> list[int]:
    """The lines of prose that a blank row sets off from the end of a table of numbers."""
    end = len(rows)
    for place in reversed(range(1, len(rows))):
        row = grid.rows[rows[place]]
        cells = [cell for cell in row if cell.strip()]
        is_prose = len(row) != width and 2 * sum(map(is_value, cells)) < len(cells)
        is_level = any(cells[0] in grid.rows[i] for i in rows[:place][:20])
        if is_level or (not is_prose and (len(cells) > 1 or is_value(cells[0]))):
            break
        if rows[place - 1] < rows[place] - 1:
            end = place
    has_numbers = any(is_value(cell) for i in rows[:end][-5:] for cell in grid.rows[i])
    return rows[end:] if has_numbers else []


def build_frame(table: Table, notation: Notation, options: Options) -> pd.DataFrame:
    """Name and type each column, and refuse a table that has rows which are not data."""
    kept = [j for j, cells in enumerate(table.columns) if table.names[j] or _is_filled(cells)]
    given = [f"V{j - kept[0] + 1}" if options.header is False else table.names[j] for j in kept]
    if len(kept) == 1 and options.header is None:
        _refuse_packed_rows(given[0], table.columns[kept[0]])
    names = _unique_names(given)
    typed = {
        name: typed_column(name, table.columns[j], table.lines, notation, options)
        for name, j in zip(names, kept, strict=True)
    }
    line = _start_of_another_table(given, typed, table.lines) or _row_of_years(typed, table.lines)
    if options.skip is None and line:
        table.is_data_at_fault = True
        table.doubts.append(
            f"A second table seems to start at line {line}, which looks like a header. "
            "Save each table in a file of its own."
        )
    if options.skip is None and (rows := summary_rows(list(typed.values()), table.lines)):
        for line in (table.lines[row] for row in rows):
            table.doubtful += range(line, table.starts[bisect(table.starts, line)])
        table.doubts.append(
            f"Line {table.lines[rows[0]]} seems to sum up the other rows, and a model would count "
            "it as one more observation."
        )
    _refuse_doubts(table, options)
    for remark in table.remarks:
        warn(remark)
    index = None
    if not given[0] and len(names) > 1:
        labels = pd.Index(typed[names[0]])
        if table.has_row_names and labels.dtype.kind in "fb":
            labels = pd.Index(list(table.columns[0]))  # R's row names may be 1.1 and 1.10.
        if labels.dtype.kind not in "fb" and labels.is_unique and not labels.hasnans:
            index = labels
            del typed[names[0]]
    return pd.DataFrame(typed, index, copy=False)


def _start_of_another_table(names: Row, typed: dict[str, Any], lines: Sequence[int]) -> int | None:
    """The line of a row that repeats the header, or that has names over every column of numbers."""
    texts = [(n, c) for n, c in zip(names, typed.values(), strict=True) if isinstance(c, list)]
    if len(texts) < sum(not is_value(name) for name in names if name):
        return None  # A second header would have left every column as text.
    cells = ([x if isinstance(x, str) else "" for x in column] for _, column in texts)
    rows = list(map(list, zip(*cells, strict=True)))
    header, numeric = [name for name, _ in texts], numeric_columns(rows) if rows else []
    for place, row in enumerate(rows[1:-1], 1):
        if row == header and len(names) > 1:
            return lines[place]
        if numeric and all(is_name(row[j]) for j in numeric):
            is_apart = lines[place] - lines[place - 1] > 1 and lines[1] - lines[0] == 1
            if is_apart or row[0] == header[0] or (len(row) > 1 and not any(rows[place - 1][1:])):
                return lines[place]
    return None


def _row_of_years(typed: dict[str, Any], lines: Sequence[int]) -> int | None:
    """The line of a row that follows a blank one, and has years over numbers of another kind."""
    numbers = [x for x in typed.values() if isinstance(x, np.ndarray) and x.dtype.kind in "if"]
    if len(numbers) < 2 or lines[-1] - lines[0] < len(lines):
        return None
    are_years = np.all([(x >= 1900) & (x < 2100) & (x == np.floor(x)) for x in numbers], axis=0)
    is_apart = np.diff(lines[:-1]) > np.diff(lines).min()
    found = np.flatnonzero(is_apart & are_years[1:-1] & ~are_years[:-2] & ~are_years[2:])
    return lines[found[0] + 1] if len(found) else None


def _refuse_packed_rows(name: str, cells: Column) -> None:
    """Refuse a table that a spreadsheet opened with the wrong separator, and saved unsplit."""
    for mark in ",;\t":
        is_header = mark in name and f"{mark} " not in name
        if is_header and all(str(cell).count(mark) >= name.count(mark) for cell in cells[:20]):
            raise LmteachError(
                f"Each row is packed into one cell, as in {name[:40]!r}. Read the original file, "
                f"or split the cells at {mark!r} with your spreadsheet's Text to Columns. "
                "If it really is one column, pass header=True."
            )


def _is_filled(cells: Column) -> bool:
    return isinstance(cells, np.ndarray) or any(map(str.strip, cells))


def _refuse_doubts(table: Table, options: Options) -> None:
    """Refuse a table in doubt. Any `skip=` keeps titles, so the advice lists them too."""
    if not table.doubts:
        return
    settled = {*(options.skip or ()), *table.left_out}
    advice = []
    if len(table.doubtful) <= MOST_TO_SKIP and not table.is_data_at_fault:
        lines = settled.union(table.doubtful)
        advice.append(f"To leave out what is not data, pass skip={sorted(lines)}.")
        if second := table.second_header:
            lines = lines.union(table.other_header).difference(second)
            advice.append(f"If line {second[0]} is the header, pass skip={sorted(lines)}.")
    if not table.is_ragged:
        advice.append(f"If it is all data, pass skip={sorted(settled) or 0}.")
    raise LmteachError(" ".join(table.doubts + advice))


def _unique_names(header: list[str]) -> list[str]:
    """As in R, a column with no name is X, and a second x is x.1."""
    taken = set(header)
    names: dict[str, None] = {}
    last_suffix: dict[str, int] = {}
    for given in header:
        name = stem = " ".join(given.split()) or "X"
        while name in names or (name != given and name in taken):
            last_suffix[stem] = last_suffix.get(stem, 0) + 1
            name = f"{stem}.{last_suffix[stem]}"
        if given and name != stem:
            warn(f"More than one column is called {stem!r}. The later one is now {name!r}.")
        names[name] = None
    return list(names)
