"""The kinds that an exam can set: choosing them, and loading and checking the instructor's own."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from numbers import Real
from pathlib import Path
from types import ModuleType

import numpy as np

from lmteach.classroom.exam.question import failures_in
from lmteach.display.blocks import Picture
from lmteach.display.text import as_text
from lmteach.errors import LmteachError, listing, require_count, suggestion
from lmteach.practice import catalogue
from lmteach.practice.checked import PLACE
from lmteach.practice.drawn import DrawnValue, Kind
from lmteach.practice.ids import Chapter

Lot = Callable[[str], int]
USUAL_COUNT = 12
OWN_FILE = "questions.py"
_NUMBER = re.compile(r"\d+\.?\d*(?:e[-+]?\d+)?")
_BROKEN_PLACE = re.compile(r"\[\[\s*[^\W\d]\S*|\w+\]\]")
# Python reads the start of \times as a tab, and that of \nu as a new line.
_TEX_THAT_IS_AN_ESCAPE = re.compile(r"(?<!\\)\\(?:[abfrtv][a-z]+|n(?:u|eq?|abla|ot)\b)")


class Bank:
    """The course's kinds of question, and the instructor's own."""

    def __init__(self, own: Sequence[Kind]) -> None:
        self.own = own
        found = {*catalogue.bank_chapters(), *(kind.chapter for kind in self.own)}
        self.chapters: list[Chapter] = sorted(found, key=_chapter_order)

    def kinds(self, chapter: Chapter) -> list[Kind]:
        return [*(x for x in self.own if x.chapter == chapter), *catalogue.all_kinds(chapter)]

    def find(self, id: str) -> Kind:
        """The kind with an id such as D5.1."""
        known = {kind.id: kind for chapter in self.chapters for kind in self.kinds(chapter)}
        if id not in known:
            raise LmteachError(
                f"There is no question {id!r:.40}. --questions is a count such as 12, or ids such "
                f"as D5.1,D7.2. {suggestion(id, known, 'ids')}"
            )
        return known[id]

    def read_chapters(self, text: str) -> list[Chapter]:
        """The chapters with questions among those that text such as "1-5,8" names."""
        chosen: set[Chapter] = set()
        for item in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split() or [""]:
            span = re.fullmatch(r"(\d{1,2})(?:-(\d{1,2}))?", item)
            named = range(int(span[1]), int(span[2] or span[1]) + 1) if span else [item.upper()]
            if not (found := set(self.chapters).intersection(named)):
                raise LmteachError(
                    f"--chapters {item:.40} has no questions. It is like 1-10 or 1-5,8, and "
                    f"these chapters have some: {listing(self.chapters, 40)}."
                )
            chosen |= found
        return sorted(chosen, key=_chapter_order)

    def choose(
        self, chapters: list[Chapter], count: int | None, written: int | None, lot: Lot
    ) -> list[Kind]:
        """Kinds spread evenly over the chapters, the instructor's first. `lot` breaks ties.

        `written` of them are answered in words, and come last. By default it is about a third.
        """
        left = [kind for chapter in chapters for kind in self.kinds(chapter)]
        count = min(USUAL_COUNT, len(left)) if count is None else count
        require_count("With these chapters, --questions", count, 1, len(left))
        left.sort(key=lambda kind: lot(kind.id))
        in_words = sum(bool(kind.scheme) for kind in left)
        fewest, most = max(0, count - (len(left) - in_words)), min(count, in_words)
        if written is None:  # A third, as far as that leaves room for the instructor's own.
            own = [bool(kind.scheme) for kind in left if kind in self.own]
            third = min(max(round(count / 3), own.count(True)), count - own.count(False))
            written = min(max(third, fewest), most)
        require_count("With these chapters, --written", written, fewest, most)
        chosen: list[Kind] = []
        for is_written in [True] * written + [False] * (count - written):
            taken = [kind.chapter for kind in chosen]
            free = (x for x in left if bool(x.scheme) == is_written and x not in chosen)
            chosen.append(min(free, key=lambda x: (x not in self.own, taken.count(x.chapter))))
        chosen.sort(key=lambda x: (_chapter_order(x.chapter), int(x.id.split(".")[1])))
        return sorted(chosen, key=lambda kind: bool(kind.scheme))


def _chapter_order(chapter: Chapter) -> tuple[bool, Chapter]:
    return isinstance(chapter, str), chapter


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise LmteachError(f"{path.name} is not in UTF-8. Save it again, as UTF-8.") from None


def own_kinds(root: Path) -> list[Kind]:
    """The kinds that the course folder's questions.py defines, if there is such a file."""
    path = root / OWN_FILE
    if not path.exists():
        return []
    module = sys.modules["lmteach_own_questions"] = ModuleType("lmteach_own_questions")
    module.__file__ = str(path)
    source = read_text(path)
    with failures_in(str(path)):
        proofread_source(source)
        # An import could use stale bytecode, after two quick edits.
        exec(compile(source, path, "exec"), vars(module))
    kinds = list(dict.fromkeys(x for x in vars(module).values() if isinstance(x, Kind)))
    if not kinds:
        raise LmteachError(
            f"{OWN_FILE} has no function under @exercise.drawn. Add one, or delete it."
        )
    for kind in kinds:
        others = [*kinds, *catalogue.all_kinds(kind.chapter)]
        if twin := next((x for x in others if x.id == kind.id and x is not kind), None):
            raise LmteachError(
                f"{OWN_FILE}: {kind.name} has the id {kind.id}, and so has {twin.name}. "
                f"Give each of yours its own, from D{kind.chapter}.101 upwards."
            )
    return kinds


def proofread(kind: Kind) -> None:
    """Refuse a question that gives its answer away, or cannot be answered as it is printed."""
    if any(place[1] == "answer" for place in PLACE.finditer(kind.question)):
        raise LmteachError(
            "[[answer]] in the question would print the answer on the paper. Take it out, as "
            "every question gets a box for its answer."
        )
    drawn = kind.draw(0)
    if broken := _BROKEN_PLACE.search(as_text([*drawn.question(), *drawn.worked_solution()])):
        raise LmteachError(f"{broken[0]!r} cannot be filled in. Write [[name]] or [[name:.2f]].")
    if hidden := _hidden_givens(drawn):
        raise LmteachError(
            f"The solver takes {listing(hidden)}, which the question does not show to the last "
            f"digit. Put [[{hidden[0]}]] in the question, and round it as it is drawn."
        )


def _hidden_givens(drawn: DrawnValue) -> list[str]:
    """The solver's arguments that hold a number which the student cannot see."""
    page = drawn.question()
    if any(isinstance(block, Picture) for block in page):
        return []  # They may be read from the figure.
    text = as_text(page)
    shown = np.array(_NUMBER.findall(f"{text} {text.replace(',', '')}"), dtype=float)
    shown = np.append(shown, shown / 100)  # Any of them may be a percentage.

    def is_hidden(value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        return not np.isclose(abs(float(value)), shown, rtol=1e-12, atol=0).any()

    return [
        name
        for name in inspect.signature(drawn.kind.solver).parameters
        if any(map(is_hidden, np.ravel(np.array(drawn.givens.get(name), dtype=object))))
    ]


def proofread_source(source: str) -> None:
    """Raise a SyntaxError where Python would quietly drop a question or garble its TeX."""
    tree = ast.parse(source)
    names = set()
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.decorator_list:
            if node.name in names:
                cause = f"A second {node.name} would replace the first. Rename it"
                raise SyntaxError(cause, (None, node.lineno, None, None))
            names.add(node.name)
    for part in ast.walk(tree):
        if isinstance(part, ast.Constant) and "$" in str(part.value):
            typed = ast.get_source_segment(source, part) or ""
            for command in _TEX_THAT_IS_AN_ESCAPE.findall(typed):
                if command.encode().decode("unicode_escape") in str(part.value):
                    cause = f'{command} needs an r before its quotes, as in r"…"'
                    raise SyntaxError(cause, (None, part.lineno, None, None))
