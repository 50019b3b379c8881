"""From a file's rows to a data frame: which rows are data, and what the columns are called."""

from itertools import zip_longest

import numpy as np
import pandas as pd

from lmteach.errors import LmteachError, warn
from lmteach.tables.columns import typed_column
from lmteach.tables.grid import COMMENT, Grid, Options, Row
from lmteach.tables.header import YEAR, Header
from lmteach.tables.source import MAX_CELLS, MAX_COLUMNS, require_within
from lmteach.tables.summaries import summary_rows
from lmteach.tables.values import Notation, is_name, is_value, is_word

MOST_TO_SKIP = 500


def read_grid(grid: Grid, options: Options) -> pd.DataFrame:
    """The table in a grid, without titles, blank rows, comments and closing notes.

    Any other row that may not be data is refused, since only the learner can leave it out.
    """
    filled = [i for i, row in enumerate(grid.rows) if any(map(str.strip, row))]
    require_within(max(map(len, grid.rows), default=0), MAX_COLUMNS, "columns")
    header = Header(grid, filled, options)
    require_within(len(header.names) * len(filled), MAX_CELLS, "cells")
    titles = filled[: filled.index(header.top)]
    body = filled[len(titles) if options.header is False else len(titles) + 1 :]
    body = [i for i in body if i not in header.repeats]
    is_judged = options.skip is None
    notes = _closing_notes(grid, body, len(header.names)) if is_judged else []
    rows, strays = _rows_that_fit(grid, header, body[: len(body) - len(notes)])
    if is_judged and (second := _second_header(grid, header, rows)):
        raise LmteachError(
            f"A second table seems to start at line {grid.lines[second]}, which looks like a "
            "header. Save each table in a file of its own. "
            f"If it is all data, pass skip={grid.lines_of([*titles, *notes]) or 0}."
        )
    lines = [grid.lines[i] for i in rows]
    names, columns = _named_columns(header, [grid.rows[i] for i in rows])
    # A workbook's stored numbers do not show how its author types, so no column speaks for another.
    notation = Notation(columns if grid.separator else [], options.decimal, grid.separator)
    typed = {
        name: typed_column(name, cells, lines, notation, options)
        for name, cells in zip(_unique_names(names), columns, strict=True)
    }
    sums = [rows[k] for k in summary_rows(list(typed.values()), lines)] if is_judged else []
    if header.repeats or strays or sums:
        raise LmteachError(_doubts(grid, header, [*titles, *notes], strays, sums))
    if titles and options.header is False:
        warn(f"The text above line {lines[0]} was left out, as a title.")
    if notes:
        warn(f"The text from line {grid.lines[notes[0]]} on was left out, as a note.")
    frame = pd.DataFrame(typed, copy=False)
    if not names[0] and len(names) > 1:
        labels = pd.Index(frame.iloc[:, 0]).rename(None)
        if header.has_row_names and labels.dtype.kind in "fb":
            labels = pd.Index(list(columns[0]))  # R's row names may be 1.1 and 1.10.
        if labels.dtype.kind not in "fb" and labels.is_unique and not labels.hasnans:
            return frame.drop(columns=frame.columns[0]).set_index(labels)
    return frame


def _closing_notes(grid: Grid, rows: list[int], width: int) -> list[int]:
    """The rows of prose that a blank row sets off from the end of a table of numbers."""
    end = len(rows)
    for place in reversed(range(1, len(rows))):
        row = grid.rows[rows[place]]
        cells = [cell for cell in row if cell.strip()]
        is_prose = len(row) != width and 2 * sum(map(is_value, cells)) < len(cells)
        is_level = any(cells[0] in grid.rows[i] for i in rows[: min(place, 20)])
        if is_level or (not is_prose and (len(cells) > 1 or is_value(cells[0]))):
            break
        if rows[place - 1] < rows[place] - 1:
            end = place
    return rows[end:] if width > 1 and _has_value(grid, rows[:end][-5:]) else []


def _rows_that_fit(grid: Grid, header: Header, rows: list[int]) -> tuple[list[int], list[int]]:
    """The rows with a cell for each name, and the stray lines of words among them.

    A row that does not fit and may be data is refused here, as we never advise skipping one.
    """
    width = len(header.names)
    needed = max((j + 1 for j, name in enumerate(header.names) if name), default=width)

    def fits(row: Row) -> bool:
        return len(row) == width or (len(row) >= needed and not "".join(row[width:]).strip())

    if grid.separator == " ":
        rows = [i for i in rows if grid.rows[i][0] != "#"]
    kept = [i for i in rows if fits(grid.rows[i])]
    strays = sorted(set(rows).difference(kept))
    # Where data start with #, as colours do, a short row is not taken for a comment.
    if strays and not any(grid.rows[i][0].startswith("#") for i in kept):
        strays = [i for i in strays if not COMMENT.match(grid.rows[i][0])]
    if strays and (_has_value(grid, strays) or not _has_value(grid, kept[:20])):
        row = grid.rows[strays[0]]
        may_have_names = not kept and len(row) == width + 1 and not header.options.header
        hint = " If each row starts with its name, as in R, pass header=True."
        raise LmteachError(_misfit(grid, header, strays[0]) + (hint if may_have_names else ""))
    if not kept:
        raise LmteachError("It has no rows of data below its header. Check that it was saved.")
    return kept, strays


def _has_value(grid: Grid, rows: list[int]) -> bool:
    return any(is_value(cell) for i in rows for cell in grid.rows[i])


def _misfit(grid: Grid, header: Header, row: int) -> str:
    cells = grid.rows[row]
    return (
        f"The header has {len(header.names)} cell(s), but line {grid.lines[row]} has {len(cells)}, "
        f"starting with {cells[0][:40]!r}. Give each row one value per column: write NA for a "
        'missing one, and put "quotes" round a value that holds the separator.'
    )


def _second_header(grid: Grid, header: Header, rows: list[int]) -> int | None:
    """A row that repeats the header, or that is set apart and names the numbers below."""
    names, spacing = header.names, int(np.diff(rows).min(initial=len(grid.rows)))
    for above, row, below in zip(rows, rows[1:], rows[2:], strict=False):
        cells = grid.rows[row]
        is_apart = row - above > spacing or (len(names) > 1 and not any(grid.rows[above][1:]))
        if not (is_apart or cells[0].strip() == names[0]):
            continue
        upper, own, lower = (header.over_numbers(grid.rows[i]) for i in (above, row, below))
        is_repeat = [cell.strip() for cell in cells] == names and sum(map(is_word, names)) > 1
        # Years count as names only where the rows on both sides hold other numbers.
        has_years = _are_headings(own) and not (_are_headings(upper) or _are_headings(lower))
        if is_repeat or (own and all(map(is_name, own))) or (is_apart and own[1:] and has_years):
            return row
    return None


def _are_headings(cells: Row) -> bool:
    return all(is_name(cell) or YEAR.fullmatch(cell) for cell in cells)


def _named_columns(header: Header, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The names and the cells of the columns, apart from those that have neither."""
    pairs = zip(header.names, zip_longest(*rows, fillvalue=""), strict=False)
    kept = [(name, cells) for name, cells in pairs if name or "".join(cells).strip()]
    names = [name for name, _ in kept]
    if header.options.header is False:
        names = [f"V{j + 1}" for j in range(len(kept))]
    if len(kept) == 1 and header.options.header is None:
        _refuse_packed_rows(*kept[0])
    return names, [cells for _, cells in kept]


def _refuse_packed_rows(name: str, cells: Row) -> None:
    """Refuse a table that a spreadsheet opened with the wrong separator, and saved unsplit."""
    for mark in ",;\t":
        is_header = mark in name and f"{mark} " not in name
        if is_header and all(cell.count(mark) >= name.count(mark) for cell in cells[:20]):
            raise LmteachError(
                f"Each row is packed into one cell, as in {name[:40]!r}. Read the original file, "
                f"or split the cells at {mark!r} with your spreadsheet's Text to Columns. "
                "If it really is one column, pass header=True."
            )


def _doubts(
    grid: Grid, header: Header, left_out: list[int], strays: list[int], sums: list[int]
) -> str:
    """Why some rows may not be data. Any `skip=` keeps titles, so the advice lists them too."""

    def skip(*rows: int) -> str:
        lines = {*grid.lines_of([*left_out, *rows]), *(header.options.skip or ())}
        return f"pass skip={sorted(lines) or 0}."

    said = [_misfit(grid, header, strays[0])] if strays else []
    if header.repeats:
        cells = [cell.strip()[:30] for cell in grid.rows[header.repeats[0]] if cell.strip()]
        said.append(
            f"Lines {grid.lines[header.top]} and {grid.lines[header.repeats[0]]} both look like "
            f"headers: the second has {', '.join(map(repr, cells[:3]))} above the data."
        )
    if sums:
        said.append(
            f"Line {grid.lines[sums[0]]} seems to sum up the other rows, and a model would count "
            "it as one more observation."
        )
    if len(strays + sums) <= MOST_TO_SKIP:
        said.append(f"To leave out what is not data, {skip(*header.repeats, *strays, *sums)}")
        if header.repeats:
            last = header.repeats[-1]
            upper = [i for i in header.rows if i < last]
            said.append(f"If line {grid.lines[last]} is the header, {skip(*upper, *strays, *sums)}")
    if not strays:
        said.append(f"If it is all data, {skip()}")
    return " ".join(said)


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
