"""A formula made from another one: edited by R's `update`, or cut down to some of its terms."""

import copy
from collections.abc import Iterable, Sequence
from itertools import pairwise

from lmteach.errors import suggestion, warn
from lmteach.formula.frame import Frame
from lmteach.formula.syntax import Chain, Name, Node, Prefix, formula_error, parse
from lmteach.formula.terms import Formula, Term, has_one_tilde, read_formula, require_formula_text


def updated(old: Formula, change: str) -> str:
    """The text of a changed formula, term by term. A dot stands for what was on that side.

    >>> updated(read_formula("y ~ a * b"), "log(.) ~ . - a:b + x")
    'log(y) ~ a + b + x'
    """
    require_formula_text(change)
    tree = parse(change)
    if not has_one_tilde(tree):
        problem = (
            'The change needs exactly one ~, with a dot for what was there, as in ". ~ . - x".'
        )
        raise formula_error(problem, change, 0)
    *left, right = tree.children
    response = str(old.response)
    if left and left[0].text != ".":
        response = _with_dot_as(_bracketed(old.variables[response]), left[0])
    # The offsets stay outside the dot's brackets, as ". * a" must not cross them.
    terms = _with_dot_as(f"({_right_side(old, old.terms, ())})", right)
    has_dot = terms != right.text
    new = read_formula(f"{response} ~ {terms}")
    offsets = dict.fromkeys([*(old.offsets if has_dot else ()), *new.offsets])
    for before, removed in _removals(terms):
        _warn_if_absent(before, removed)
        offsets.pop(removed, None)
    if new.raised:  # Spelling out x^2 would hide the lost power, which the design refuses.
        return " + ".join([new.text, *offsets])
    return f"{new.response} ~ {_right_side(new, new.terms, list(offsets))}"


def with_terms(formula: Formula, terms: Iterable[Term]) -> str:
    """The text of a formula with these terms, and the same response, offsets and intercept."""
    return f"{formula.response} ~ {_right_side(formula, terms, formula.offsets)}"


def narrowed(source: Frame, terms: Iterable[Term]) -> Frame:
    """The frame of some of a formula's terms, on the same rows and with the same values.

    It keeps all the `columns`, as a gap in any of them may be why a row was dropped.
    """
    frame = copy.copy(source)
    frame.formula = formula = read_formula(with_terms(source.formula, terms), (), source.matrices)
    frame.variables = {name: source.variables[name] for name in formula.variables}
    read = (name for names in formula.sources.values() for name in names)
    frame.series = {name: source.series[name] for name in read if name in source.series}
    frame.logical = source.logical & frame.variables.keys()
    frame.learnt = {c.text: source.learnt[c.text] for c in formula.calls if c.text in source.learnt}
    return frame


def _right_side(formula: Formula, terms: Iterable[Term], offsets: Sequence[str]) -> str:
    parts = [":".join(_bracketed(formula.variables[name]) for name in term) for term in terms]
    total = " + ".join([*parts, *offsets]) or "1"
    return total if formula.intercept else f"{total} - 1"


def _bracketed(variable: Node) -> str:
    return f"({variable.text})" if isinstance(variable, Chain | Prefix) else variable.text


def _with_dot_as(meaning: str, side: Node) -> str:
    nodes = parse(side.text).walk()  # Parsing again gives positions within this side's own text.
    dots = [node.position for node in nodes if isinstance(node, Name) and node.name == "."]
    edges = pairwise([-1, *dots, len(side.text)])
    return meaning.join(side.text[start + 1 : end] for start, end in edges)


def _removals(right: str) -> list[tuple[str, str]]:
    """The text before each minus sign of a right side, and the text that it removes."""
    tree = parse(right)
    if not isinstance(tree, Chain):
        return []
    pairs = zip(tree.operators, tree.children[1:], strict=True)
    return [(right[: x.position].removesuffix(" - "), x.text) for sign, x in pairs if sign == "-"]


def _warn_if_absent(before: str, removed: str) -> None:
    """Warn of a removal that removes nothing, as `- x` when the term is log(x). R is silent."""
    present, unwanted = read_formula(f"~ {before}"), read_formula(f"~ {removed}").terms
    if unwanted and set(map(frozenset, unwanted)).isdisjoint(map(frozenset, present.terms)):
        advice = suggestion(removed, present.labels, "terms")
        warn(f"{removed} is not a term of the fit, so nothing was removed. {advice}")
