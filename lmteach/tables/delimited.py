"""Comma-, semicolon- and tab-separated text, split into rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import pandas as pd

from lmteach.errors import LmteachError
from lmteach.tables.bulk import read_in_bulk
from lmteach.tables.columns import build_frame
from lmteach.tables.layout import (
    COMMENT,
    HEAD_ROWS,
    Row,
    cut_table,
    find_header,
)
from lmteach.tables.numbers import Notation, is_number
from lmteach.tables.source import MAX_CELLS, MAX_COLUMNS, require_within

# Ties go to the earlier one, since commas also occur in numbers and sentences.
SEPARATORS = "\t;,|"
NO_SEPARATOR = "\x1f"
EXCEL_HINT = re.compile(r'"?sep=([^\w\n"])"?[ ,;\t]*(?=\n)')
BULK_CHARACTERS = 50_000


def read_delimited(text: str) -> pd.DataFrame:
    """The table in the text of a CSV or TSV file."""
    hint = EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    head = text.split("\n", HEAD_ROWS)[:HEAD_ROWS]
    separator = hint[1] if hint else _choose_separator(head)
    if separator == NO_SEPARATOR:
        _refuse_spaced_columns(head)
    if max(map(len, head)) >= MAX_COLUMNS:
        require_within(max(line.count(separator) for line in head) + 1, MAX_COLUMNS, "columns")
    if len(text) > MAX_CELLS:
        require_within(text.count(separator) + text.count("\n"), MAX_CELLS, "cells")
    if len(text) > BULK_CHARACTERS:
        # A refusal is left to the row-by-row reading below, which knows each row's line.
        with suppress(LmteachError):
            rows, lines = _split(head, separator)
            top = _find_header(rows, lines, head, separator)
            if top + 1 < len(rows):
                body = text.split("\n", lines[top + 1] - 1)[-1].encode()
                if (frame := read_in_bulk(body, separator, rows[top:])) is not None:
                    return frame
    all_lines = text.removesuffix("\n").split("\n")
    rows, lines = _split(all_lines, separator)
    top = _find_header(rows, lines, all_lines, separator)
    if separator == "\t" and _has_row_names(rows[top], rows[top + 1 :]):
        rows[top] = ["", *rows[top]]
    cells = cut_table(rows, lines, top)
    notation = Notation(cells.columns, point_may_group=separator == ";")
    return build_frame(cells.header, cells.columns, cells.lines, notation)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _choose_separator(head: list[str]) -> str:
    """The separator that cuts most lines into the same number of cells."""
    sample = "\n".join(head)
    present = [separator for separator in SEPARATORS if separator in sample]
    if len(present) == 1 and all(present[0] in line for line in head[:3]):
        return present[0]
    lines = [line[:50_000] for line in head if line.strip()]
    lines = [line for line in lines if not COMMENT.match(line)] or lines
    scores = {separator: _regularity(lines[:60], separator) for separator in present}
    best = max(present, key=scores.__getitem__, default=NO_SEPARATOR)
    return best if scores.get(best, 0) > 0 else NO_SEPARATOR


def _refuse_spaced_columns(head: list[str]) -> None:
    """A space also stands inside names and numbers, so it cannot be trusted as a separator."""
    lines = [line for line in head if line.strip() and not COMMENT.match(line)][1:]
    rows = [line.split() for line in lines if not is_number(line.strip())]
    is_regular = len(rows) == len(lines) > 1 and len(set(map(len, rows))) == 1
    if (
        is_regular
        and all(any(map(is_number, row[1:])) for row in rows)
        and len(head[0].split()) > 1
    ):
        raise LmteachError(
            "Its columns seem to be separated by spaces. Save it with commas or tabs, "
            'or read it with pd.read_csv(path, sep=r"\\s+").'
        )


def _regularity(lines: list[str], separator: str) -> float:
    # Line by line, so that a quote misread under the wrong separator spoils one line only.
    rows = [next(_reader([line], separator)) for line in lines]
    split = [row for row in rows if len(row) > 1]
    if not split or len(rows[-1]) == len(rows[len(rows) // 2]) == 1:
        return 0
    torn_numbers = [is_number(",".join(row)) for row in rows[1:] if len(row) > 1]
    named = any(len(row) == 1 for row in rows[:2])
    if separator == "," and named and all(torn_numbers):
        return 0  # one column, with decimal commas
    width = Counter(map(len, split)).most_common(1)[0][0]
    score = 0.0
    for row in split:
        torn = any(cell.count('"') % 2 or cell.endswith((",", ";")) for cell in row)
        score += 0.5 if torn or len(row) != width or not any(row[1:]) else 1
    return score


def _split(lines: list[str], separator: str) -> tuple[list[Row], Sequence[int]]:
    """The rows, and the line on which each starts."""
    with suppress(csv.Error):
        rows: list[Row] = list(_reader(lines, separator))
        if len(rows) == len(lines):
            return rows, range(1, len(rows) + 1)
    # Some cell runs over a line break. Unless its quotes are in order, it is swallowing rows.
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, starts = [], [1]
    try:
        for row in reader:
            if reader.line_num > starts[-1]:
                next(_reader(lines[starts[-1] - 1 : reader.line_num], separator, strict=True))
            rows.append(row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        raise LmteachError(
            f'A cell on line {starts[-1]} opens a quote (") that is not closed, or is longer than '
            f"{csv.field_size_limit():,} characters. Close the quote, or remove it."
        ) from None
    return rows, starts[:-1]


def _find_header(rows: list[Row], starts: Sequence[int], lines: list[str], separator: str) -> int:
    return find_header(rows, starts, spaced=lambda row: f"{separator} " in lines[starts[row] - 1])


def _has_row_names(header: Row, body: list[Row]) -> bool:
    """R's write.table starts each row with a label, and gives that column no name."""
    body = [row for row in body if row]
    return (
        all(len(row) == len(header) + 1 for row in body)
        and any(row[-1].strip() for row in body)
        and len({row[0] for row in body}) == len(body)
    )
