"""A text file, split into rows and cells at the separator that fits it."""

import csv
import re
from contextlib import suppress

from lmteach.errors import LmteachError
from lmteach.tables.grid import COMMENT, Grid, Options, numeric_columns, usual_width
from lmteach.tables.header import HEAD_ROWS
from lmteach.tables.source import MAX_CELLS, require_within
from lmteach.tables.values import is_number, is_value, is_word, looks_like_date

EXCEL_HINT = re.compile(r'"?sep=([^\w\n"])"?[ ,;\t]*(?=\n)')
# The first rows that are not blank. A cell in quotes may run over several lines.
HEAD = re.compile(rf'(?:\n*(?:[^\n"]+|"[^"]*"|")+){{0,{HEAD_ROWS}}}')
MARKS = "\t;,|"
SPACES = " "
ONE_COLUMN = "\x1f"
SPACED_CELL = re.compile(r""""((?:[^"]|"")*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*?)"(?![^\s,;|])')
PAIR = re.compile(r"[-+]?\d+,\d+")
WIDE_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")


def text_grid(text: str, options: Options, named_csv: bool) -> Grid:
    """The cells of a file's text."""
    if hint := EXCEL_HINT.match(text):
        text = text[hint.end() :]
    if '\\"' in text:
        text = _with_doubled_quotes(text, options.sep or "")
    lines = text.removesuffix("\n").split("\n")
    options.blank_skipped(lines)
    head = next(HEAD.finditer("\n".join(lines)))[0].split("\n")
    separator = options.sep or (hint[1] if hint else _choose_separator(head, options, named_csv))
    if separator == SPACES and _is_aligned(head):
        lines, separator = [WIDE_GAP.sub("\t", line) for line in lines], "\t"
    cells = len(head[-1].split()) * len(lines) if separator == SPACES else text.count(separator)
    require_within(cells + len(lines), MAX_CELLS, "cells")
    if separator == SPACES:
        return Grid(list(map(_split_at_spaces, lines)), range(1, len(lines) + 2), lines, SPACES)
    return _split_at_mark(lines, separator)


def _with_doubled_quotes(text: str, separator: str) -> str:
    """R's write.table escapes a quote with a backslash, where other programs double it."""
    inside = rf"[^\s,;|{re.escape(separator)}]"
    # If the quotes already pair up, a backslash is only text, as it is at the end of a folder.
    if '"' not in re.sub(rf'(?<!{inside})"(?:[^"]|"")*"(?!{inside})', "", text):
        return text
    escaped = rf'(?<!{inside})"((?:\\"|[^"])*)"(?!{inside})'
    return re.sub(escaped, lambda cell: '"' + cell[1].replace('\\"', '""') + '"', text)


def _split_at_mark(lines: list[str], mark: str) -> Grid:
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=mark, skipinitialspace=True)
    rows, starts = [], [1]
    with suppress(csv.Error):
        for row in reader:
            if reader.line_num > starts[-1] or (row and "\n" in row[-1]):
                # Unless its quotes are in order, a cell with a line break is swallowing rows.
                own_lines = lines[starts[-1] - 1 : reader.line_num]
                next(csv.reader(own_lines, reader.dialect, strict=True))
            rows.append(tuple(row))
            starts.append(reader.line_num + 1)
    if starts[-1] <= len(lines):
        raise LmteachError(
            f'A cell on line {starts[-1]} opens a quote (") that is not closed, or is longer than '
            f"{csv.field_size_limit():,} characters. Close the quote, or remove it."
        )
    return Grid(rows, starts, lines, mark)


def _split_at_spaces(line: str) -> list[str]:
    if '"' not in line and "'" not in line:
        return line.split()
    cells = SPACED_CELL.findall(line)
    return [double.replace('""', '"') or single or bare for double, single, bare in cells]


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


def _choose_separator(head: list[str], options: Options, named_csv: bool) -> str:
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


def _is_aligned(head: list[str]) -> bool:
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
