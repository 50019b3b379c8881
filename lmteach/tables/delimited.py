"""A text file, split into rows and cells."""

import csv
import re
from contextlib import suppress

import pandas as pd

from lmteach.errors import LmteachError
from lmteach.tables.bulk import read_in_bulk
from lmteach.tables.grid import Grid, Options
from lmteach.tables.header import HEAD_ROWS, find_header
from lmteach.tables.layout import build_frame, cut_table
from lmteach.tables.numbers import Notation
from lmteach.tables.separators import SPACES, WIDE_GAP, choose_separator, is_aligned, split
from lmteach.tables.source import MAX_CELLS, MAX_COLUMNS, require_within

EXCEL_HINT = re.compile(r'"?sep=([^\w\n"])"?[ ,;\t]*(?=\n)')
# The first rows that are not blank. A cell in quotes may run over several lines.
HEAD = re.compile(rf'(?:\n*(?:[^\n"]+|"[^"]*"|")+){{0,{HEAD_ROWS}}}')
BULK_CHARACTERS = 20_000


def read_delimited(text: str, options: Options, named_csv: bool) -> pd.DataFrame:
    """The table in a file's text. Skipped lines are left blank, so the rest keep their numbers."""
    if hint := EXCEL_HINT.match(text):
        text = text[hint.end() :]
    if options.skip:
        lines = text.removesuffix("\n").split("\n")
        for place in options.places_to_skip(len(lines)):
            lines[place] = ""
        text = "\n".join(lines)
    end = next(HEAD.finditer(text)).end()
    head, rest = text[:end].split("\n"), text[end + 1 :]
    separator = options.sep or (hint[1] if hint else choose_separator(head, options, named_csv))
    if separator == SPACES and is_aligned(head):
        text, rest, *head = (WIDE_GAP.sub("\t", part) for part in [text, rest, *head])
        separator = "\t"
    if max(map(len, head)) >= MAX_COLUMNS:
        widest = max(len(x.split()) if separator == SPACES else x.count(separator) for x in head)
        require_within(widest, MAX_COLUMNS, "columns")
    if len(text) > MAX_CELLS:
        cuts = len(head[-1].split()) * text.count("\n") if separator == SPACES else 0
        require_within(cuts or text.count(separator) + text.count("\n"), MAX_CELLS, "cells")
    if len(text) > BULK_CHARACTERS and 2 * len(rest) > len(text) and not rest.isspace():
        # A refusal is left to the row-by-row reading below, which sees the whole file.
        table = None
        with suppress(LmteachError):
            grid = _split_lines(list(head), separator)
            sample = cut_table(grid, find_header(grid, options), options)
            notation = Notation(sample.columns, options.decimal, separator)
            table = read_in_bulk(text, separator, sample, notation)
        if table:
            return build_frame(table, notation, options)
    grid = _split_lines(head + rest.split("\n"), separator)
    whole = cut_table(grid, find_header(grid, options), options)
    return build_frame(whole, Notation(whole.columns, options.decimal, separator), options)


def _split_lines(lines: list[str], separator: str) -> Grid:
    while len(lines) > 1 and not lines[-1]:
        lines.pop()
    with suppress(csv.Error):
        # The empty line at the end shows up a quote that is left open on the last one.
        rows = list(split([*lines, ""], separator))
        if len(rows) > len(lines):
            return Grid(rows[:-1], range(1, len(rows) + 1), lines, separator)
    # Some cell runs over a line break. Unless its quotes are in order, it is swallowing rows.
    rows, starts, unclosed = [], [1], []
    while (start := starts[-1]) <= len(lines):
        following = (f"{lines[place]}\n" for place in range(start - 1, len(lines)))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True)
        try:
            row, count = next(reader), reader.line_num
            if any("\n" in cell for cell in row):
                next(split(lines[start - 1 : start - 1 + count], separator, strict=True))
        except csv.Error:
            row, count = [lines[start - 1]], 1
            unclosed.append(start)
        rows.append(row)
        starts.append(start + count)
    return Grid(rows, starts, lines, separator, unclosed)
