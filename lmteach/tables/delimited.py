"""A text file, split into rows and cells at the separator that fits it."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import pandas as pd

from lmteach.errors import LmteachError
from lmteach.tables.bulk import read_in_bulk
from lmteach.tables.dates import looks_like_date
from lmteach.tables.grid import (
    COMMENT,
    Grid,
    Options,
    is_value,
    is_word,
    numeric_columns,
    usual_width,
)
from lmteach.tables.header import HEAD_ROWS, find_header
from lmteach.tables.layout import build_frame, cut_table
from lmteach.tables.numbers import Notation, is_number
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


MARKS = "\t;,|"
SPACES = " "
ONE_COLUMN = "\x1f"
SPACED_CELL = re.compile(r""""((?:[^"\\]|\\.|"")*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|""|(?<=\\)")*?)"(?![^\s,;|])')
PAIR = re.compile(r"[-+]?\d+,\d+")
WIDE_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The cells of each row."""
    if separator == SPACES:
        return map(_split_at_spaces, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _split_at_spaces(line: str) -> list[str]:
    if '"' not in line and "'" not in line:
        return line.split()
    return [
        double.replace('""', '"').replace('\\"', '"') or single or bare
        for double, single, bare in SPACED_CELL.findall(line)
    ]


class Cut:
    """What a separator makes of a file's first lines. The later half is taken to be data."""

    def __init__(self, lines: list[str], mark: str) -> None:
        rows = [x.split(mark) if mark != SPACES else _split_at_spaces(x) for x in lines]
        # A cell that holds two quoted cells was cut at the wrong mark.
        rows = [[] if any('" "' in cell for cell in row) else row for row in rows]
        self.mark, self.width = mark, usual_width(rows)
        full = [[cell.strip(' "') for cell in row] for row in rows if len(row) == self.width]
        self.rows = len(full) if self.width > 1 else 0
        body = rows[len(rows) // 2 :]
        self.is_even = sum(len(row) == self.width for row in body) > 0.8 * len(body)
        self.numeric = len(numeric_columns(full))
        cells = (cell.strip(' "') for row in body[-10:] for cell in row)
        self.digits = sum(len(cell) for cell in cells if is_value(cell))
        above = full[: max(len(full) // 2, 1)]
        self.has_header = any(any(map(is_word, x)) and not any(map(is_value, x)) for x in above)


def choose_separator(head: list[str], options: Options, named_csv: bool) -> str:
    """The separator that fits these lines. If two fit and neither is better, the user must say."""
    present = [mark for mark in MARKS if any(mark in line for line in head)]
    # What stands in quotes says nothing about the separator, and may run over several lines.
    text = "\n".join(line[:50_000] for line in head)
    text = QUOTED.sub(lambda quoted: '"1"' if is_value(quoted[1]) else '"a"', text)
    lines = [line for line in text.split("\n") if line.strip()]
    lines = [line for line in lines if not COMMENT.match(line)][:100] or lines or [""]
    if "," in present and _is_column_of_decimals(lines, options):
        present.remove(",")
    present = [mark for mark in present if all(x.endswith(mark) for x in lines)] or present
    cuts = [cut for cut in (Cut(lines, mark) for mark in present) if cut.rows]
    spaced = Cut(lines, SPACES)
    if tables := [cut for cut in cuts if cut.has_header and cut.numeric and cut.is_even]:
        return _best(tables).mark
    if cuts and not all(_is_beaten_by_spaces(cut, spaced) for cut in cuts):
        return _best([cut for cut in cuts if cut.is_even] or cuts).mark
    if cuts or _is_spaced(lines, spaced, options, named_csv):
        return SPACES
    # Commas in only some rows make a ragged list, which is refused once it is cut.
    is_ragged = any(re.search(r",\S", line) and not is_number(line) for line in lines)
    return "," if is_ragged and "," in present else ONE_COLUMN


def _best(cuts: list[Cut]) -> Cut:
    """The cut that beats the others both in its rows of equal width and in the numbers it finds."""
    best, *others = sorted(cuts, key=lambda cut: (cut.rows, cut.digits), reverse=True)
    for other in others:
        if other.digits > best.digits or (other.rows, other.digits) == (best.rows, best.digits):
            first, second = (cut.mark.replace("\t", r"\t") for cut in (best, other))
            raise LmteachError(
                f'Two separators fit its lines. Pass sep="{first}" or sep="{second}".'
            )
    return best


def _is_beaten_by_spaces(cut: Cut, spaced: Cut) -> bool:
    """Spaces also stand inside names, so they need more rows than a mark, or far more numbers."""
    if not (spaced.is_even and spaced.numeric) or spaced.rows != cut.rows:
        return spaced.is_even and spaced.numeric > 0 and spaced.rows > cut.rows
    needed = spaced.width if cut.numeric else spaced.width / 2
    return spaced.digits > cut.digits and spaced.numeric >= needed


def _is_column_of_decimals(lines: list[str], options: Options) -> bool:
    """Whether the file is one column of numbers such as 2,5."""
    first, *body = lines
    words = re.split(r"[\s,]+", re.sub(r"\s[(\[].*", "", first).strip())
    is_named = options.header is not False and any("," not in line for line in lines[:2])
    with_commas = [line for line in body if "," in line]
    is_numeric = bool(with_commas) and all(map(is_number, with_commas))
    is_open = options.decimal is None and options.header is None and is_named and len(words) > 1
    if is_open and body and all(PAIR.fullmatch(line.strip()) for line in body):
        raise LmteachError(
            f"{lines[-1].strip()!r} could be one number or two. If it is one, in a column called "
            f'{first.strip()[:40]!r}, pass decimal=",". If two, below a title, pass header=False.'
        )
    return is_numeric and (is_named or options.decimal == ",")


def _is_spaced(lines: list[str], cut: Cut, options: Options, named_csv: bool) -> bool:
    """Whether spaces separate the columns, and do not just stand inside names or numbers."""
    last = lines[-1].strip()
    if not cut.rows or looks_like_date(last):
        return False
    one_name = not cut.has_header and len(lines[0].split()) == 1 and options.header is not False
    if all(map(is_number, lines[len(lines) // 2 :])):
        if cut.numeric < cut.width or one_name or (named_csv and options.decimal):
            return False
        if named_csv and cut.is_even:
            raise LmteachError(
                f"{last!r} could be one number or two. If it is one, pass "
                f'decimal="{"," if "," in last else "."}". If two, pass sep=" ".'
            )
        return not named_csv
    if last.count('"') > 1 or cut.numeric == cut.width:
        return True
    if cut.numeric > 1 and cut.is_even:
        return not (one_name and named_csv)
    if named_csv:  # A name may end in a whole number, as Plot 1 does.
        return bool(cut.has_header and cut.numeric and re.search(r"\d\.\d|  ", "\n".join(lines)))
    return not one_name if cut.numeric else cut.rows == len(lines)


def is_aligned(head: list[str]) -> bool:
    """Whether only gaps of two or more spaces separate the cells, as they do round New York."""
    lines = [line for line in head if line.strip()]
    if len({len(line.split()) for line in lines}) < 2 or re.search('["\t]', "".join(lines)):
        return False
    names, *rows = (WIDE_GAP.split(line.strip()) for line in lines)
    if len(names) < 2 or any(len(row) != len(names) for row in rows):
        return False
    # R indents its header above row names, and may leave only one space beside a wide number.
    is_indented = lines[0].startswith(" ") and not all(line.startswith(" ") for line in lines)
    words = (word for row in rows for cell in row if " " in cell for word in cell.split())
    return not is_indented and not any(map(is_number, words))
