"""A master's code as statements, with the places where a student's result can stand in.

In this solution, `trees`, `fit`, `r` and `t` each have a place once they are finished:

    trees = sheet.dropna()
    trees.loc[odd, "diameter"] /= 10
    fit = lt.lm("height ~ diameter", trees)
    r = np.sqrt(fit.r_squared)
    t = r * np.sqrt((len(trees) - 2) / (1 - r**2))

`trees` and `fit` are upstream of `r`, and all three are upstream of `t`.
"""

import ast
import re
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from lmteach.classroom.runner.packing import AT_THE_END, answer_slot

#: Methods that change their object, as does any with `inplace=`.
MUTATORS = {"append", "extend", "insert", "pop", "remove", "sort", "update", "fill", "add"}
PLOTTING = {"plt", "sns", "plot"}
#: A student's code is read outside the sandbox, so only this much of it.
MOST_CHARACTERS = 300_000
#: Some releases of Python 3.11 fail if two threads parse at once.
_ONE_PARSE_AT_A_TIME = threading.Lock()
# Python's warnings about a student's syntax do not belong in the instructor's terminal.
warnings.filterwarnings("ignore", module="notebook cell")


class CodeCell(NamedTuple):
    """A master's code cell, with its question: that of the next test cell, or of itself."""

    source: str
    question: str
    is_solution: bool
    is_test: bool


@dataclass(frozen=True)
class Place:
    """A point in the master at which the student's own value of `name` may be carried in.

    A result that is marked, or that a later question uses, has a place where it is finished, and is
    followed `by_name`. Any variable has one where a question's solution first reads it, or reads it
    after a change. There a table, a fit or a set of clusters is followed under any name, or none.
    """

    number: int
    name: str
    question: str
    by_name: bool
    upstream: frozenset[int]


@dataclass
class Statement:
    """One statement, with the places just before and just after it."""

    node: ast.stmt
    cell: CodeCell
    reads: set[str]
    writes: set[str]
    before: list[Place] = field(default_factory=list)
    after: list[Place] = field(default_factory=list)


class Outline:
    """The statements and places of a master whose questions mark the names in `marked`."""

    def __init__(self, cells: list[CodeCell], marked: dict[str, list[str]]) -> None:
        self.marked = marked
        self.statements = [
            Statement(node, cell, reads(node), writes(node))
            for cell in cells
            for node in parse(cell.source)
            if not only_draws(node)
        ]
        self.places: list[Place] = []
        #: The place of each answer, by its `answer_slot`.
        self.answers: dict[str, Place] = {}
        self._find_places()

    def _find_places(self) -> None:
        upstream = defaultdict[str, frozenset[int]](frozenset)
        latest: dict[str, Place] = {}
        placed = defaultdict[str, set[str]](set)  # In each question, since their last change.
        globals_of: dict[str, set[str]] = {}
        every_answer = {name for names in self.marked.values() for name in names}

        def add(name: str, question: str, *, by_name: bool) -> Place:
            place = Place(len(self.places), name, question, by_name, upstream[name])
            self.places.append(place)
            upstream[name] |= {place.number}
            placed[question].add(name)
            return place

        for position, statement in enumerate(self.statements):
            question, is_test = statement.cell.question, statement.cell.is_test
            unplaced = statement.reads - statement.writes - placed[question]
            for name in sorted(unplaced) if statement.cell.is_solution else ():
                statement.before.append(add(name, question, by_name=False))
            used = statement.reads.union(*(globals_of.get(name, ()) for name in statement.reads))
            sources = frozenset[int]().union(*(upstream[name] for name in used))
            placed[question] -= statement.writes
            for name in sorted(statement.writes):
                upstream[name] = sources
                globals_of[name] = used if isinstance(statement.node, ast.FunctionDef) else set()
                if not is_test and self._is_result(name, position, every_answer):
                    latest[name] = add(name, question, by_name=True)
                    statement.after.append(latest[name])
            for n, name in enumerate(self.marked[question] if is_test else ()):
                if name in latest:
                    self.answers[answer_slot(question, n)] = latest[name]

    def _is_result(self, name: str, position: int, answers: set[str]) -> bool:
        """Whether a name is now final, and is either marked or used by a later question."""
        cell = self.statements[position].cell
        later = [s for s in self.statements[position + 1 :] if not s.cell.is_test]
        if any(name in s.writes for s in later if s.cell.question == cell.question):
            return False
        used = any(name in s.reads for s in later if s.cell.question != cell.question)
        return name in answers or (used and cell.is_solution)

    def is_marked(self, place: Place) -> bool:
        """Whether a test reads this very result, and not another that has the same name."""
        return place in self.answers.values()

    def wanted(self) -> dict[str, list[str]]:
        """The variables to read from a student's notebook after each question, and at its end."""
        used = {number for place in self.places for number in place.upstream}
        wanted = defaultdict(set)
        for place in self.places:
            if place.by_name and place.number in used:
                wanted[place.question].add(place.name)
                wanted[AT_THE_END].add(place.name)
        return {question: sorted(names) for question, names in wanted.items()}


def without_magics(source: str) -> str:
    """A cell as plain Python, less the lines for IPython and the shell."""
    return re.sub(r"^[%!].*", "", source, flags=re.MULTILINE)


def parse(*sources: str) -> list[ast.stmt]:
    """The statements of those cells that are Python, and neither too long nor too deep to read."""
    statements, room = [], MOST_CHARACTERS
    for source in sources:
        if len(source) <= room:
            room -= len(source)
            with _ONE_PARSE_AT_A_TIME, suppress(Exception):
                tree = ast.parse(without_magics(source), "notebook cell")
                ast.unparse(tree)  # This raises if the tree is too deep to walk.
                statements += tree.body
    return statements


def typed_in(statements: list[ast.stmt]) -> set[str]:
    """The variables whose last value was typed in as numbers, and not worked out from others.

    >>> sorted(typed_in(parse("a = 0.7; b = 2 * a; c = my_data().x[0]; d = 0; d += b")))
    ['a']
    """
    variables, typed = {"my_data"}, set[str]()
    for node in statements:
        constants = [part.value for part in ast.walk(node) if isinstance(part, ast.Constant)]
        is_assignment = isinstance(node, ast.Assign | ast.AnnAssign)
        if is_assignment and re.search(r"\d", str(constants)) and not reads(node) & variables:
            typed |= writes(node)
        else:
            typed -= writes(node)
        variables |= writes(node)
    return typed


def reads(node: ast.AST) -> set[str]:
    """The names whose values a statement may use."""
    names = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is ast.Load}
    updated = (n.target for n in ast.walk(node) if isinstance(n, ast.AugAssign))
    return names.union(*map(_root, updated))


def writes(node: ast.AST) -> set[str]:
    """The notebook's variables that a statement sets, or changes in place."""
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Lambda() | ast.comprehension():
            return set()
        case ast.Name() | ast.Subscript() | ast.Attribute() if type(node.ctx) is ast.Store:
            return set(_root(node))
        case ast.Expr(ast.Call(ast.Attribute(owner, method), _, keywords)):
            if method in MUTATORS or any(keyword.arg == "inplace" for keyword in keywords):
                return set(_root(owner))
    return set[str]().union(*map(writes, ast.iter_child_nodes(node)))


def only_draws(node: ast.stmt) -> bool:
    """Whether a statement is there for a figure, which takes long and changes no answer."""
    attributes = {part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute)}
    is_call = isinstance(node, ast.Expr) and not writes(node) and "expect" not in reads(node)
    return is_call and bool(PLOTTING & (attributes | reads(node)))


def _root(node: ast.AST) -> Iterator[str]:
    """The variable at the start of an expression such as `trees.loc[odd]`, if there is one."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
