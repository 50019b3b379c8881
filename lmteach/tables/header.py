"""Which row names the columns. docs/reading-files.md states the same rules for users."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from lmteach.errors import LmteachError
from lmteach.tables.grid import COMMENT, Grid, Options, Row, numeric_columns, usual_width
from lmteach.tables.values import is_name, is_value, is_word

HEAD_ROWS = 200
# A question, a text of several lines, or a description in JSON.
SURVEY_PROMPT = re.compile(r'.* .*\?|.*\n|\{"')
YEAR = re.compile(r"(19|20)\d\d")


class Header:
    """The header, below any titles. A table that seems to have none is refused.

    A row is known by its place in the grid, and `filled` has the rows that are not blank. `top` is
    the table's first row, and `repeats` are those below it that look like further headers.
    """

    def __init__(self, grid: Grid, filled: list[int], options: Options) -> None:
        if not filled:
            raise LmteachError("It is empty. Check that it was saved.")
        self.grid, self.options = grid, options
        self.written = rows = {i: [c.strip() for c in grid.rows[i]] for i in filled[:HEAD_ROWS]}
        self.rows = {i: [c if c not in options.na else "NA" for c in r] for i, r in rows.items()}
        table = [row for i, row in self.rows.items() if not self._is_comment(i)] or [*rows.values()]
        self.width, self.numeric = usual_width(table), numeric_columns(table)
        # An empty margin on the left is no part of the table.
        self.margin = min(next(j for j, cell in enumerate(row) if cell) for row in rows.values())
        self.breadth = sorted(map(self._breadth, table))[len(table) * 3 // 4]
        self.top = top = self._top_row()
        below = [row for i, row in rows.items() if i > top and row != rows[top]]
        if options.header is None and (value := _sign_of_data(rows[top], below, self.numeric)):
            raise LmteachError(
                f"It seems to have no header: line {grid.lines[top]} holds {value[:40]!r} where a "
                "column's name should be. Pass header=False to call the columns V1, V2 and so on, "
                "or header=True if that line does name them. If the header is further down, give "
                "the number of lines above it as skip=."
            )
        is_named = options.header is not False
        self.names = self._names(top) if is_named else self.width * [""]
        self.repeats = self._further_headers() if is_named and options.skip is None else []
        self.has_row_names = grid.written(top).startswith('""') or self._has_row_names(top)

    def _top_row(self) -> int:
        """The first row that is not a title."""
        if self.options.skip is not None:
            rows = (i for i in self.rows if not self._is_comment(i) or self._could_name_columns(i))
            return next(rows, min(self.rows))
        data = next(filter(self._is_data, self.rows), max(self.rows))
        above = [i for i in self.rows if i < data or (i == data and not self.numeric)]
        if self.options.header is False:
            above = [i for i in above if not self._is_comment(i)]
        # A header that is one name short is still the header. Its rows are then refused.
        last = self.rows[above[-1]] if above and self.options.header is None else []
        short = above[-1:] if 1 < len(last) == self.width - 1 and all(map(is_word, last)) else []
        if above and self._has_row_names(above[-1]) and all(map(is_value, self.rows[above[-1]])):
            short = above[-1:]  # R's columns may be named by years.
        top, *others = [i for i in above if self._could_name_columns(i)] or short or [data]
        for row in others:
            if self._is_title(top, row):
                top = row
        return top

    def _names(self, row: int) -> list[str]:
        """A row's cells as names. R leaves out the name above row names, and numpy adds a #."""
        names = self.written[row]
        if self.grid.separator == " " and names[0] == "#" and len(names) == self.width + 1:
            return names[1:]
        return ["", *names] if self._has_row_names(row) else names

    def _has_row_names(self, row: int) -> bool:
        """Whether a header is one name short as R writes it, and not because a value was split."""
        if len(self.rows[row]) != self.width - 1 or self.options.header is False:
            return False
        body = [cells for i, cells in self.written.items() if i > row and len(cells) == self.width]
        if len({cells[0] for cells in body}) < len(body) or not any(cells[-1] for cells in body):
            return False
        if len(self.rows.get(row + 1, ())) != self.width:
            return False
        line, mark = self.grid.written(row), self.grid.separator
        if line.startswith('"') and self.grid.written(row + 1).startswith('"'):
            return not self.numeric or self._is_data(row + 1)
        # With no quotes, the extra cell may be half of 2,5 or of New York.
        is_whole = line.startswith("  ") or not any(is_word(c) for r in body for c in r[1:])
        is_clear = self.options.header or mark == "\t" or (mark == " " and is_whole)
        return bool(is_clear) and self.width > 2 and self._is_data(row + 1)

    def _further_headers(self) -> list[int]:
        """The rows between the header and the data, such as units, years or survey questions."""
        below = [i for i, row in self.rows.items() if i > self.top and self._fits(row)]
        below = [i for i in below if not self._is_comment(i)]
        found: list[int] = []
        for place, row in enumerate(below[:-1][: 5 if self.numeric else 2]):
            if place == 1 and self.rows[row][0].startswith('{"ImportId"'):
                return below[:2]  # Qualtrics writes a row of questions, and then one of JSON.
            if self._is_further_header(row, [self.rows[i] for i in below[place + 1 :]]):
                found.append(row)
            elif self.numeric and self._is_data(row):
                break
        return found

    def _is_further_header(self, row: int, later: list[list[str]]) -> bool:
        cells = self.rows[row]
        columns = list(zip_longest(*later, fillvalue=""))
        filled = [(cell, column) for cell, column in zip(cells, columns, strict=False) if cell]
        is_unlabelled = not cells[self.margin] and all(columns[self.margin][1:])
        if years := [cell for cell in self.over_numbers(cells) if is_value(cell)]:
            beneath = [x for cell, column in filled if cell in years for x in column]
            if not all(map(YEAR.fullmatch, years)) or _are_often_years(beneath):
                return False
            if len(years) == 1:
                return is_unlabelled and self.margin not in self.numeric
            is_series = int(max(years)) - int(min(years)) < len(years)
            return is_unlabelled or is_series or all(year[-1] in "05" for year in years)
        is_new = not any(cell in column for cell, column in filled)
        prompts = sum(
            bool(SURVEY_PROMPT.match(cell)) and not any(map(SURVEY_PROMPT.match, column[2:]))
            for cell, column in filled
        )
        if is_new and 2 * prompts >= len(filled):
            return True
        if not self.numeric:  # A label such as "Response" heads several of a survey's questions.
            repeats_label = len({cell for cell, _ in filled}) < len(filled)
            return is_new and is_unlabelled and repeats_label and len(later) > 4
        words = {c for c in self.over_numbers(cells) if is_name(c) or re.fullmatch("[-=]+", c)}
        # One word beside a label, as in "Ann, ill", is data.
        is_alone = set(cells) <= {*words, ""} or row - 1 not in self.rows
        is_unit = any(word.startswith(("(", "[")) for word in words)
        is_header = is_unlabelled or is_unit or (is_new and (is_alone or len(words) > 1))
        return bool(words) and is_header

    def _is_data(self, row: int) -> bool:
        cells = self.rows[row]
        if self._is_comment(row) or len(cells) < self.width:
            return False
        if not self.numeric:
            return self._breadth(cells) >= self.breadth and not self._is_sentence(row)
        numeric = self.over_numbers(cells)
        is_wide = 2 * self._breadth(cells) >= self.breadth and self._fits(cells)
        return is_wide and sum(map(is_value, numeric)) > sum(map(is_word, numeric))

    def _could_name_columns(self, row: int) -> bool:
        names = self._names(row)
        if not self._fits(names) or (self.breadth and not self._breadth(names)):
            return False
        numeric = self.over_numbers(names)
        if self.margin in self.numeric and not names[self.margin]:
            numeric = numeric[1:]
        return not numeric or 2 * sum(map(is_word, numeric)) > len(numeric)

    def _is_title(self, upper: int, lower: int) -> bool:
        """Whether the upper of two rows of words can only be a title, and not the header."""
        above, below = self._names(upper), self._names(lower)
        pairs = list(zip(self.over_numbers(above), self.over_numbers(below), strict=True))
        if not all(is_name(name) for _, name in pairs if name):
            return False
        if self._is_comment(upper) or (self._is_sentence(upper) and len(pairs) == self.width):
            return True
        # A blank line counts only if the file is not double-spaced.
        if lower + 1 in self.rows and any(i not in self.rows for i in range(upper, lower)):
            is_spaced = self.grid.separator == " " and len(pairs) in (0, self.width)
            is_prose = self._is_sentence(upper) or is_spaced or not self.breadth
            return is_prose or self._breadth(above) < self.breadth
        # A survey's header has a gap for each further choice, which the next row names.
        return bool(below[self.margin]) and any(name and not over for over, name in pairs[1:])

    def _fits(self, cells: Row) -> bool:
        """Whether a row spans the table. A long title that is cut at spaces is too wide."""
        if self.grid.separator == " ":
            return len(cells) == self.width
        ends = (max(j for j, c in enumerate(row) if c) for row in self.rows.values())
        return len(cells) >= self.width or 2 * sum(e < len(cells) for e in ends) > len(self.rows)

    def _breadth(self, cells: Row) -> int:
        # The first cell is not counted: a title has nothing else, and row names need no name.
        return sum(map(bool, cells[self.margin + 1 :]))

    def over_numbers(self, cells: Row) -> list[str]:
        return [cells[j].strip() if j < len(cells) else "" for j in self.numeric]

    def _is_comment(self, row: int) -> bool:
        text = self.grid.written(row) or self.rows[row][0]
        is_name = text[1:2].isalpha() and any(self.rows[row][1:])  # as in #id,name
        return bool(COMMENT.match(text)) and not is_name

    def _is_sentence(self, row: int) -> bool:
        """Whether a space follows the row's commas, and not those of the data."""
        mark = f"{self.grid.separator} "
        unquoted = "".join(self.grid.written(max(self.rows)).split('"')[::2])
        is_spaced = mark in self.grid.written(row) and mark not in unquoted
        return is_spaced and self.grid.separator in ",;"


def _sign_of_data(names: Row, below: Sequence[Row], numeric: list[int]) -> str | None:
    """A cell which shows that a supposed header is a row of data."""
    columns = [*zip_longest(*below, fillvalue="")] + len(names) * [()]
    values = {j: name for j, name in enumerate(names) if is_value(name)}
    if not values:
        recurring = [name for j, name in enumerate(names) if name and name in columns[j]]
        return recurring[0] if 2 * len(recurring) > len(names) else None
    # Numbers can be names: years, or a rising series beside a named column of numbers.
    series = [float(name) for name in values.values() if re.fullmatch(r"\d+(\.\d+)?", name)]
    is_named = any(is_word(names[j]) for j in numeric if j < len(names))
    beneath = [cell for j in values for cell in columns[j][:5] if cell]
    are_years = all(map(YEAR.fullmatch, values.values()))
    if are_years and (is_named or (len(values) > 1 and not _are_often_years(beneath))):
        return None
    is_rising = len(series) == len(values) and all(a < b for a, b in pairwise(series))
    return None if is_named and is_rising else next(iter(values.values()))


def _are_often_years(cells: Row) -> bool:
    return 4 * sum(bool(YEAR.fullmatch(cell)) for cell in cells) >= len(cells)
