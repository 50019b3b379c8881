"""A formula's tree → its terms, by R's algebra.

A term is a set of variables, held as the bits of an integer, so `a:b` and `b:a` are one term.
Terms are sorted by their number of variables, and otherwise keep the order of writing.

>>> read_formula("y ~ a/x + b - 1").labels
['a', 'b', 'a:x']
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from operator import or_

from lmteach.errors import LmteachError
from lmteach.formula.matrices import Matrices, entry_names, with_matrices
from lmteach.formula.syntax import (
    Brackets,
    Call,
    Chain,
    Constant,
    Name,
    Node,
    Prefix,
    formula_error,
    name_node,
    parse,
)
from lmteach.habits import FOR_GROUPED_ROWS

MAX_TERMS = 5000
_ALGEBRA = {"+", "-", "*", "/", ":", "%in%", "^"}
Term = tuple[str, ...]


@dataclass(frozen=True)
class Formula:
    """A parsed formula. Variables are known by their text, such as "log(x)"."""

    written: str
    text: str
    expanded: str  # with the dot spelled out
    response: str | None
    variables: dict[str, Node]
    terms: list[Term]
    offsets: list[str]
    intercept: bool
    raised: list[tuple[Term, Node]]  # each term that stands alone under a ^, with that power

    @cached_property
    def labels(self) -> list[str]:
        return [":".join(term) for term in self.terms]

    @cached_property
    def predictors(self) -> list[str]:
        """The variables that the terms use."""
        used = {variable for term in self.terms for variable in term}
        return [variable for variable in self.variables if variable in used]

    @cached_property
    def inputs(self) -> list[str]:
        """The variables that a prediction needs: the predictors, and then the offsets."""
        return self.predictors + self.offsets

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        """The names that each variable reads."""
        return {
            text: list({node.name: None for node in tree.walk() if isinstance(node, Name)})
            for text, tree in self.variables.items()
        }

    def sources_of(self, variables: Iterable[str]) -> set[str]:
        """The names that any of these variables read, such as those of one term."""
        return {name for variable in variables for name in self.sources[variable]}

    @cached_property
    def calls(self) -> list[Call]:
        trees = self.variables.values()
        return [node for tree in trees for node in tree.walk() if isinstance(node, Call)]

    @cached_property
    def as_groups(self) -> set[str]:
        """The columns that the formula itself turns into factors, as in factor(cyl)."""
        return self._passed_to("factor", "as.factor", "C", "ordered", "relevel", "interaction")

    @cached_property
    def undeclared(self) -> set[str]:
        """The columns in use whose kind the formula leaves to be told from their values."""
        names = self.sources_of(filter(None, [self.response, *self.inputs]))
        return names - self.as_groups - self._passed_to("as.numeric", "as.integer")

    def _passed_to(self, *functions: str) -> set[str]:
        arguments = (x for call in self.calls if call.function in functions for x in call.children)
        return {argument.name for argument in arguments if isinstance(argument, Name)}

    @cached_property
    def polynomial(self) -> dict[str, bool]:
        return polynomial_parts({name: self.variables[name] for name in self.predictors})

    def error(self, problem: str, node: Node) -> LmteachError:
        return formula_error(problem, self.written, node.position)


def require_formula_text(text: object) -> None:
    if not isinstance(text, str):
        raise LmteachError(
            f'The formula comes first, as text such as "y ~ x", not a {type(text).__name__}.'
        )


def has_one_tilde(tree: Node) -> bool:
    """Whether a tree is a whole formula, with or without a left side."""
    if isinstance(tree, Prefix):
        return tree.operator == "~"
    return isinstance(tree, Chain) and tree.operators == ("~",)


def read_formula(text: str, columns: Iterable[object] = (), matrices: Matrices = ()) -> Formula:
    """Parse a formula. The data's `columns` matter only where it has a dot."""
    return _formula(text, tuple(map(str, columns)) if _sides(text)[2] else (), matrices)


@lru_cache(maxsize=256)
def _sides(text: str) -> tuple[Node | None, Node, bool]:
    tree = parse(text)
    if not has_one_tilde(tree):
        raise formula_error("A formula needs exactly one ~, as in y ~ x.", text, 0)
    *left, right = tree.children
    return next(iter(left), None), right, any(node.text == "." for node in right.walk())


@lru_cache(maxsize=256)
def _formula(text: str, columns: tuple[str, ...], matrices: Matrices) -> Formula:
    left, right, _ = _sides(text)
    taken = {node.name for node in left.walk() if isinstance(node, Name)} if left else set()
    algebra = _Algebra(text, [x for x in entry_names(columns, matrices) if x not in taken])
    response = algebra.variable(left) if left else 0
    masks = algebra.expand(right)
    if response in masks:
        problem = "The response is also a predictor. Take it off the right side."
        raise formula_error(problem, text, right.position)
    names = list(algebra.variables)
    offsets = [name for name, node in algebra.variables.items() if _is_offset(node)]
    terms = [tuple(names[i] for i in _bits(mask)) for mask in sorted(masks, key=int.bit_count)]
    for term in terms:
        if len(term) > 1 and (crossed := [name for name in term if name in offsets]):
            problem = "An offset cannot be part of an interaction. Add it with +."
            raise formula_error(problem, text, algebra.variables[crossed[0]].position)
    start = f"{left.text} ~ " if left else "~"
    return Formula(
        written=text,
        text=start + right.text,
        expanded=start + algebra.spelled_out(right, bracketed=False),
        response=left.text if left else None,
        variables={name: with_matrices(x, matrices) for name, x in algebra.variables.items()},
        terms=[term for term in terms if term[0] not in offsets],
        offsets=offsets,
        intercept=algebra.intercept,
        raised=algebra.raised,
    )


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"


def _bits(mask: int) -> Iterable[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


class _Algebra:
    """Expands one right side into terms, and notes the variables and the intercept as it goes."""

    def __init__(self, text: str, dot: Sequence[str]) -> None:
        self.text, self.dot = text, dot
        self.variables: dict[str, Node] = {}
        self.masks: dict[str, int] = {}
        self.raised: list[tuple[Term, Node]] = []
        self.intercept = True
        self.work = 0

    def variable(self, node: Node) -> int:
        self.variables.setdefault(node.text, node)
        return self.masks.setdefault(node.text, 1 << len(self.masks))

    def expand(self, node: Node, adding: bool = True) -> list[int]:
        """The terms of a subtree. `adding` is false under a minus, where 1 and 0 swap roles."""
        match node:
            case Constant(value=0 | 1):
                self.intercept = (node.value == 1) == adding
                return []
            case Constant():
                problem = f"{node.text} is not a term. Put arithmetic inside I(), as in I(2 * x), "
                problem += "and a name with spaces in `backticks`."
                raise formula_error(problem, self.text, node.position)
            case Name(name="."):
                self.spend(len(self.dot), len(self.dot), node)
                return [self.variable(name_node(name, node.position)) for name in self.dot]
            case Brackets() | Prefix(operator="+"):
                return self.expand(node.children[0], adding)
            case Prefix(operator="-"):
                self.expand(node.children[0], not adding)
                return []
            case Chain(operators=("^",)):
                return self.power(node, adding)
            case Chain() if node.operators[0] in _ALGEBRA:
                terms = self.expand(node.children[0], adding)
                for operator, operand in zip(node.operators, node.children[1:], strict=True):
                    right = self.expand(operand, adding != (operator == "-"))
                    terms = self.combine(operator, terms, right, operand)
                return terms
            case Chain(operators=("|", *_)) if not any(map(_is_test, node.children)):
                problem = f"lm has no | for grouping. In its place, use {FOR_GROUPED_ROWS}."
                raise formula_error(problem, self.text, node.children[1].position)
        return [self.variable(node)]

    def combine(self, operator: str, left: list[int], right: list[int], node: Node) -> list[int]:
        if operator == "-":
            removed = set(right)
            terms = [term for term in left if term not in removed]
        elif operator == "+":
            terms = left + right
        elif not (left and right):
            problem = f"{operator} needs a variable on each side. Put arithmetic inside I()."
            raise formula_error(problem, self.text, node.position)
        elif operator == "/":
            outer = reduce(or_, left)
            terms = left + [outer | term for term in right]
        elif operator == "%in%":
            outer = reduce(or_, right)
            terms = [term | outer for term in left]
        else:
            self.spend(20 * len(left) * len(right), 0, node)
            products = [a | b for a in left for b in right]
            terms = products if operator == ":" else left + right + products
        terms = list(dict.fromkeys(terms))
        self.spend(len(terms), len(terms), node)
        return terms

    def power(self, node: Chain, adding: bool) -> list[int]:
        base, exponent = node.children
        terms = crossed = self.expand(base, adding)
        order = exponent.value if isinstance(exponent, Constant) else 0
        if isinstance(order, str) or order < 2 or order % 1 or not terms:
            problem = "Outside I(), ^ crosses terms, up to a whole order of 2 or more. "
            raise formula_error(
                f"{problem}For a power, write I({node.text}).", self.text, node.position
            )
        if len(terms) == 1 and adding and base.text.strip("()") != ".":
            names = list(self.variables)
            self.raised.append((tuple(names[i] for i in _bits(terms[0])), node))
        for _ in range(int(min(order, len(terms))) - 1):
            crossed = self.combine(":", terms, crossed, node)
        return crossed

    def spend(self, work: int, terms: int, node: Node) -> None:
        """Stop an expansion that explodes, before it takes the time or the memory."""
        self.work += work
        if terms > MAX_TERMS or self.work > MAX_TERMS**2:
            problem = f"The formula expands to too many terms: the limit is {MAX_TERMS:,}."
            raise formula_error(problem, self.text, node.position)

    def spelled_out(self, node: Node, bracketed: bool) -> str:
        if node.text == "." and self.dot:
            total = " + ".join(name_node(name).text for name in self.dot)
            return f"({total})" if bracketed and len(self.dot) > 1 else total
        if not (self.dot and isinstance(node, Chain | Brackets)):
            return node.text
        signs = node.operators if isinstance(node, Chain) else ()
        text, rest = "", node.text
        for i, child in enumerate(node.children):
            before, _, rest = rest.partition(child.text)
            tight = bool(signs) and signs[max(i - 1, 0)] != "+"
            text += before + self.spelled_out(child, tight)
        return text + rest


def _is_test(node: Node) -> bool:
    return any(isinstance(part, Chain) and part.operators[0][0] in "<>=!" for part in node.walk())


def polynomial_parts(variables: Mapping[str, Node]) -> dict[str, bool]:
    """The variables that belong to a polynomial, and whether each follows or is a higher power.

    For `x + I(x^2)` that is {"x": False, "I(x^2)": True}.
    """
    bases = {text: _base(bare(tree)) for text, tree in variables.items()}
    parts: dict[str, bool] = {}
    raised: set[str] = set()
    every_base = set(bases.values())
    for text, tree in variables.items():
        if base := bases[text]:
            raised.add(base)
            parts[text] = True
        elif (plain := bare(tree).text) in every_base:
            parts[text] = plain in raised
    return parts


def bare(node: Node) -> Node:
    """An expression without the I() and brackets round it."""
    is_wrapper = isinstance(node, Brackets) or (isinstance(node, Call) and node.function == "I")
    return bare(node.children[0]) if is_wrapper and node.children else node


def _base(node: Node) -> str | None:
    """The x of x^3, x * x * x or poly(x, 3)."""
    match node:
        case Call(function="poly" | "np.power" | "np.square", children=(x, *_)):
            return bare(x).text
        case Chain(operators=("^",), children=(x, Constant(value=float(power)))) if power > 1:
            return bare(x).text
        case Chain(children=(x, *others)) if set(node.operators) == {"*"}:
            return bare(x).text if all(other.text == x.text for other in others) else None
    return None
