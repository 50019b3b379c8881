"""Formula text → a tree, by R's grammar. Nothing here or later reaches `eval`.

Every node knows its `text`: the expression as R would write it back, which names the
coefficient. Operators of one precedence form a flat `Chain`, so a long sum is not a deep tree.

>>> parse("I((2*x)**2+1e5)").text
'I((2 * x)^2 + 1e+05)'
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lmteach.display.digits import format_number
from lmteach.errors import LmteachError
from lmteach.habits import FOR_GROUPED_ROWS

MAX_LENGTH = 100_000
MAX_NESTING = 50

_PRECEDENCE = {"~": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 9, "^": 11}
_PRECEDENCE |= dict.fromkeys(["<", ">", "<=", ">=", "==", "!="], 5)
_PRECEDENCE |= dict.fromkeys(["%in%", "%%", "%/%"], 8)
_PREFIX_PRECEDENCE = {"~": 1, "!": 4, "+": 10, "-": 10}
_UNSPACED = {"/", ":", "^", "%%", "%/%"}
_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_RESERVED |= {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"}
_FLAGS = {"raw", "center", "scale", "ordered", "right", "include.lowest", "na.rm", "drop"}
_FLAGS |= {"intercept"}
# Combining marks belong to a name, in any script; typographic quotes and dashes do not.
_NAME = r"(?:[^\W\d]|\.)(?:[\w.]|[\u0300-\u1dff\u3099\u309a])*"
_TOKEN = re.compile(
    rf"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>{_NAME})|(?P<quoted>`(?:[^`\\]|\\.)+`)
    |(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>\*\*|[<>=!]=|%in%|%/%|%%|\S))""",
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Node:
    """An expression: its text as R would write it, where it starts, and what it is made of."""

    text: str
    position: int
    children: tuple["Node", ...]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True, eq=False)
class Name(Node):
    """A name, such as a column's. `name` is without the backticks that `text` may have."""

    name: str


@dataclass(frozen=True, eq=False)
class Constant(Node):
    """A number, TRUE or FALSE, or text in quotes."""

    value: float | bool | str


@dataclass(frozen=True, eq=False)
class Brackets(Node):
    """An expression in brackets. The tree keeps them, as R does in a coefficient's name."""


@dataclass(frozen=True, eq=False)
class Prefix(Node):
    """An operator before one operand, as in -x."""

    operator: str


@dataclass(frozen=True, eq=False)
class Chain(Node):
    """Operands joined by operators of one precedence, as in a + b - c."""

    operators: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Call(Node):
    """A function with its arguments. An argument that has no keyword has None in `keywords`."""

    function: str
    keywords: tuple[str | None, ...]

    @property
    def short_name(self) -> str:
        """The function without any np. before it, so that np.log is known as log."""
        return self.function.removeprefix("np.")


@dataclass(frozen=True, eq=False)
class Matrix(Node):
    """The name of a matrix in the data. Its children are the names of its columns."""

    suffixes: tuple[str, ...]


def quote_name(name: str) -> str:
    """A column's name as a formula has to spell it."""
    plain = re.fullmatch(_NAME, name) and not re.match(r"_|\.\d", name) and name not in _RESERVED
    return name if plain else "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"


def name_node(name: str, position: int = 0) -> Name:
    return Name(quote_name(name), position, (), name)


def variables_in_name(name: str) -> dict[str, Node]:
    """The variables that a design's column multiplies, from its name. A level stays in its name.

    >>> list(variables_in_name("poly(x, 2)1:sexmale"))
    ['poly(x, 2)', 'sexmale']
    """
    parts, depth = [""], 0
    for piece in re.findall(r"""`[^`]*`|"[^"]*"|.""", name[:1000]):
        depth += (piece == "(") - (piece == ")")
        if piece == ":" and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    variables = {}
    for part in (re.sub(r"(?<=\))\d+$", "", part) for part in parts):
        try:
            variables[part] = parse(part)
        except LmteachError:
            variables[part] = name_node(part)
    return variables


def formula_error(problem: str, formula: str, position: int) -> LmteachError:
    """A refusal that shows the formula, with a caret under the place."""
    start = max(0, position - 100)
    excerpt = re.sub(r"\s", " ", formula[start : position + 100])
    return LmteachError(f"{problem}\n    {excerpt}\n    {' ' * (position - start)}^")


def parse(text: str) -> Node:
    """The tree of a formula or of one expression."""
    if len(text) > MAX_LENGTH:
        raise LmteachError(
            f"The formula is too long: {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "A dot, as in y ~ ., stands for every other column."
        )
    parser = _Parser(text)
    tree = parser.expression(0, 0)
    if parser.next.kind != "end":
        raise parser.unexpected()
    return tree


class _Token(NamedTuple):
    """One word or symbol of a formula. `kind` names a group of `_TOKEN`, or is "end"."""

    kind: str
    text: str
    position: int


class _Parser:
    """Precedence climbing over a stack of tokens."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [_Token("end", "", len(text))]
        for match in reversed(list(_TOKEN.finditer(text.rstrip()))):
            kind = str(match.lastgroup)
            self.tokens.append(
                _Token(kind, "^" if match[kind] == "**" else match[kind], match.start(kind))
            )

    @property
    def next(self) -> _Token:
        return self.tokens[-1]

    def error(self, problem: str, position: int) -> LmteachError:
        return formula_error(problem, self.text, position)

    def unexpected(self) -> LmteachError:
        kind, text, position = self.next
        if kind == "end":
            return self.error("The formula ends too early: something is missing here.", position)
        if text in ("'", '"', "`"):
            return self.error(f"This {text} is never closed.", position)
        # A list in Python's brackets has no name before it, as the subscript in x[1] has.
        opening = self.text.rfind("(", 0, position) if text == "," else position
        listed = re.match(r"[\[(]([^\[\]()]*)[\])]", self.text[opening:])
        if listed and self.text[:opening].rstrip().endswith(("=", ",", "(", "%")):
            return self.error(f"A formula writes a list as R does: c({listed[1]}).", opening)
        advice = {
            "[": "Name a column without its table, and choose rows in the data that you pass.",
            "|": f'Write one | for "or". For grouped rows, use {FOR_GROUPED_ROWS}.',
            "in": 'Write membership as R does: x %in% c("a", "b").',
            "=": "Write ~ between the response and the predictors, and == to compare.",
            "$": "Name a column without its table, and in `backticks` if its name has a $.",
            ",": "Join terms with +.",
            ")": "Check that the brackets pair up and hold something.",
        }.get(text, "Join terms with +, and put a name with spaces or symbols in `backticks`.")
        return self.error(f"The formula cannot have {text!r} here. {advice}", position)

    def expression(self, weakest: int, depth: int) -> Node:
        """Read operands for as long as the operators between them bind tighter than `weakest`."""
        if depth > MAX_NESTING:
            problem = f"The formula is nested too deeply: the limit is {MAX_NESTING} levels."
            raise self.error(problem, self.next.position)
        tree = self.operand(depth)
        while (precedence := _PRECEDENCE.get(self.next.text, 0)) > weakest:
            operands, texts = [tree], [tree.text]
            operators: list[str] = []
            while _PRECEDENCE.get(self.next.text) == precedence:
                if operators and precedence == _PRECEDENCE["<"]:
                    raise self.error("Join two comparisons with &.", self.next.position)
                operator = self.tokens.pop().text
                # A power groups to the right: 2^3^2 is 2^(3^2).
                operands.append(self.expression(precedence - (operator == "^"), depth + 1))
                operators.append(operator)
                texts += [operator if operator in _UNSPACED else f" {operator} ", operands[-1].text]
            tree = Chain("".join(texts), tree.position, tuple(operands), tuple(operators))
        return tree

    def operand(self, depth: int) -> Node:
        kind, text, position = self.next
        if kind in ("end", "symbol") and text != "(" and text not in _PREFIX_PRECEDENCE:
            raise self.unexpected()
        self.tokens.pop()
        if text == "(":
            inner = self.expression(0, depth + 1)
            self.close(position)
            return Brackets(f"({inner.text})", position, (inner,))
        if kind == "symbol":
            inner = self.expression(_PREFIX_PRECEDENCE[text], depth + 1)
            return Prefix(text + inner.text, position, (inner,), text)
        if kind == "number":
            value = float(text.removesuffix("L"))
            return Constant(format_number(value, 15), position, (), value)
        if kind == "name" and self.next.text == "(":
            return self.call(text, position, depth)
        if text in ("TRUE", "FALSE"):
            return Constant(text, position, (), text == "TRUE")
        if kind == "name":
            return Name(text, position, (), text) if text == "Inf" else name_node(text, position)
        content = re.sub(r"\\(.)", r"\1", text[1:-1])
        if kind == "quoted":
            return name_node(content, position)
        return Constant('"' + re.sub(r'(["\\])', r"\\\1", content) + '"', position, (), content)

    def call(self, function: str, position: int, depth: int) -> Call:
        opening = self.tokens.pop().position
        arguments: list[Node] = []
        keywords: list[str | None] = []
        while self.next.text == "," if arguments else self.next.text != ")":
            if arguments:
                self.tokens.pop()
            keywords.append(None)
            if self.next.kind == "name" and self.tokens[-2].text == "=":
                keywords[-1] = self.tokens.pop().text
                self.tokens.pop()
            argument = self.expression(0, depth + 1)
            if keywords[-1] in _FLAGS and argument.text in ("T", "F"):
                argument = Constant(argument.text, argument.position, (), argument.text == "T")
            arguments.append(argument)
        self.close(opening)
        pairs = zip(keywords, arguments, strict=True)
        inside = ", ".join(f"{key} = {node.text}" if key else node.text for key, node in pairs)
        return Call(f"{function}({inside})", position, tuple(arguments), function, tuple(keywords))

    def close(self, opening: int) -> None:
        if self.next.kind == "end":
            raise self.error("This bracket is never closed.", opening)
        if self.next.text != ")":
            raise self.unexpected()
        self.tokens.pop()
