"""A master's code as statements, with the places where a student's result can stand in.

In this solution, `trees`, `r` and `t` each have a place after the last line that changes them, and
so has the fit, although it has no name:

    trees = sheet.dropna()
    trees.loc[odd, "diameter"] /= 10
    r = np.sqrt(lt.lm("height ~ diameter", trees).r_squared)
    t = r * np.sqrt((len(trees) - 2) / (1 - r**2))

`trees` and the fit are upstream of `r`, and all three are upstream of `t`.
"""

import ast
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypedDict

#: Methods that change their object, as does any with `inplace=`.
MUTATORS = {"append", "extend", "insert", "pop", "remove", "sort", "update", "fill", "add"}
#: The calls whose results get a place even where the master does not name them.
FITTING = {"lm", "update", "cluster"}
PLOTTING = {"plt", "sns", "plot"}
_ONE_PARSE_AT_A_TIME = threading.Lock()


class CodeCell(TypedDict):
    """A master's code cell, with its question: that of the next test cell, or of itself."""

    source: str
    question: str
    is_solution: bool
    is_test: bool


@dataclass(frozen=True)
class Place:
    """A point in the master at which the student's own value of `name` may be carried in.

    A table, a fit or a set of clusters is followed under any name, or none. Any other result is
    followed only `by_name`, which is so if it is marked or a later question uses it. A place is
    `inherited` if its question uses the result but does not make it.
    """

    number: int
    name: str
    question: str
    inherited: bool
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
            for written in parse(cell["source"], "master")
            if not only_draws(written)
            for node in (_with_fits_named(written) if cell["is_solution"] else [written])
        ]
        self.places: list[Place] = []
        #: The place of each answer, by its question and name.
        self.answers: dict[tuple[str, str], Place] = {}
        self._find_places()

    def _find_places(self) -> None:
        upstream = defaultdict[str, frozenset[int]](frozenset)
        latest: dict[str, Place] = {}
        globals_of: dict[str, set[str]] = {}
        every_answer = {name for names in self.marked.values() for name in names}

        def add(name: str, question: str, *, inherited: bool, by_name: bool) -> Place:
            place = Place(len(self.places), name, question, inherited, by_name, upstream[name])
            self.places.append(place)
            upstream[name] |= {place.number}
            if not inherited:
                latest[name] = place
            return place

        for position, statement in enumerate(self.statements):
            question, is_test = statement.cell["question"], statement.cell["is_test"]
            for name in sorted(self._inherited(position)):
                statement.before.append(add(name, question, inherited=True, by_name=False))
            used = statement.reads.union(*(globals_of.get(name, ()) for name in statement.reads))
            sources = frozenset[int]().union(*(upstream[name] for name in used))
            for name in sorted(statement.writes):
                upstream[name] = sources
                globals_of[name] = used if isinstance(statement.node, ast.FunctionDef) else set()
                by_name = not is_test and self._is_result(name, position, every_answer)
                if by_name or self._is_read_next(name, position):
                    statement.after.append(add(name, question, inherited=False, by_name=by_name))
            if is_test:
                names = latest.keys() & self.marked[question]
                self.answers |= {(question, name): latest[name] for name in names}

    def _work(self, part: slice) -> list[Statement]:
        """Those of these statements that are not tests."""
        return [statement for statement in self.statements[part] if not statement.cell["is_test"]]

    def _is_result(self, name: str, position: int, answers: set[str]) -> bool:
        """Whether a name is now final, and is either marked or used by a later question."""
        cell, later = self.statements[position].cell, self._work(slice(position + 1, None))
        if any(name in s.writes for s in later if s.cell["question"] == cell["question"]):
            return False
        used = any(name in s.reads for s in later if s.cell["question"] != cell["question"])
        is_theirs = any(
            name in s.writes and s.cell["is_solution"] and s.cell["question"] == cell["question"]
            for s in self.statements
        )
        return name in answers or (used and is_theirs)

    def _is_read_next(self, name: str, position: int) -> bool:
        """Whether a solution has just set a name that is used before it is changed again."""
        uses = (s for s in self._work(slice(position + 1, None)) if name in s.reads | s.writes)
        is_read = any(name not in statement.writes for statement in islice(uses, 1))
        return is_read and self.statements[position].cell["is_solution"]

    def _inherited(self, position: int) -> set[str]:
        """The earlier variables that this statement is the first of its solution to read."""
        statement = self.statements[position]
        if not statement.cell["is_solution"]:
            return set()
        names = {
            name
            for earlier in self._work(slice(position))
            if isinstance(earlier.node, ast.Assign)
            for name in earlier.writes & statement.reads
        }
        for number, other in enumerate(self.statements):
            if other.cell["is_solution"] and other.cell["question"] == statement.cell["question"]:
                names -= (other.writes | other.reads) if number < position else other.writes
        return names

    def is_marked(self, place: Place) -> bool:
        """Whether a test reads this very result, and not another that has the same name."""
        return place in self.answers.values()

    def is_used(self, place: Place) -> bool:
        """Whether any other result depends on this one."""
        return any(place.number in other.upstream for other in self.places)


def parse(source: str, author: str) -> list[ast.stmt]:
    """A cell's statements. Some releases of Python 3.11 fail if two threads parse at once."""
    with _ONE_PARSE_AT_A_TIME:
        return ast.parse(source, author).body


def _with_fits_named(statement: ast.stmt) -> list[ast.stmt]:
    """An assignment, after one assignment for each fit or set of clusters that is made within it.

    >>> [*map(ast.unparse, _with_fits_named(ast.parse("s = lm(f, d).sigma").body[0]))]
    ['_made_0 = lm(f, d)', 's = _made_0.sigma']
    """
    if not isinstance(statement, ast.Assign):
        return [statement]
    earlier: list[ast.stmt] = []

    class Namer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if (
                isinstance(node, ast.Lambda | ast.IfExp | ast.BoolOp)
                or "generators" in node._fields
            ):
                return node  # What is inside may run many times, or never.
            self.generic_visit(node)
            if not isinstance(node, ast.Call) or node is whole:
                return node
            if ast.unparse(node.func).rpartition(".")[2] not in FITTING:
                return node
            name = f"_made_{len(earlier)}"
            earlier.append(ast.Assign([ast.Name(name, ast.Store())], node))
            return ast.Name(name, ast.Load())

    whole = statement.value
    Namer().visit(statement)
    return [ast.fix_missing_locations(node) for node in (*earlier, statement)]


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
