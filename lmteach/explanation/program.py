"""The numpy program behind `.code`: its data, its helper functions, and the results it prints."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from numpy.typing import NDArray

from lmteach.display.markup import printable
from lmteach.formula.design import CodedTerm
from lmteach.formula.values import Basis, Factor, Value, entries
from lmteach.model import Model

# A paragraph that holds data is a function, so that it is written only if `.code` is asked for.
Part = str | Callable[[], str]
MOST_WRITTEN = 1000  # A larger array goes on one line, as text, which Python reads much sooner.
# A program prints any of these that it sets. Most are columns of the tidy tables.
_RESULTS = """
    beta rss sigma r_squared adj_r_squared f_statistic f_p_value df sum_sq aic bic cp mse
    estimate std_error statistic p_value conf_low conf_high
"""
# A program starts with the lines for each name that it uses.
_OPENINGS = {
    "permutations(": "from itertools import permutations",
    "np.": "import numpy as np",
    "optimize.": "from scipy import optimize",
    "stats.": "from scipy import stats",
    "rss_of(": '''
def rss_of(X, y):
    """The residual sum of squares from regressing y on the columns of X."""
    Q, R = np.linalg.qr(X)
    e = y - Q @ (Q.T @ y)
    return e @ e''',
    "wald(": '''
def wald(u, root):
    """u' inv(S) u, where S = root @ root.T. Forming S itself would lose digits."""
    L = np.linalg.qr(root.T, mode="r").T
    return np.sum(np.linalg.solve(L, u) ** 2) if L.diagonal().all() else np.nan''',
}


def program(title: str, parts: Sequence[Part]) -> str:
    """The whole program, from its paragraphs."""
    texts = (textwrap.dedent(part) if isinstance(part, str) else part() for part in parts)
    body = "\n\n".join(text.strip() for text in texts)
    opening = "\n".join(lines for name, lines in _OPENINGS.items() if name in body)
    assigned = ", ".join(re.findall(r"^(\w[\w, ]*) = ", body, re.MULTILINE)).split(", ")
    ending = "".join(f'print("{name}", {name})\n' for name in _RESULTS.split() if name in assigned)
    return f"{comment(title)}\n{opening}\n\n{body}\n\n{ending}"


def comment(text: str) -> str:
    return f"# {printable(text)}"


def array(values: NDArray[Any]) -> str:
    """An expression for exactly these values.

    >>> import numpy as np
    >>> array(np.array([1, 0.1]))
    'np.array([1, 0.1], float)'
    """
    kind = "int" if values.dtype.kind == "i" else "float"
    if not 0 < values.size <= MOST_WRITTEN:
        text = " ".join(map(repr, values.ravel().tolist()))
        return f'np.fromstring("{text}", {kind}, sep=" ").reshape({values.shape})'
    listed = re.sub(r"\.0\b", "", str((values + 0).tolist())).replace("], ", "],\n")
    rows = "\n".join(textwrap.fill(row, 72) for row in listed.splitlines())
    return f"np.array({textwrap.indent(rows, ' ' * 10).lstrip()}, {kind})"


def data_code(model: Model) -> str:
    """Code that sets X, y and n for ordinary least squares, with no offset or weights left over."""
    used, variables = model.weights.used, model.source.variables
    lines = [comment(f"The data of {model.formula}"), f"y = {array(model.y[used])}", "data = {}"]
    for variable in model.source.formula.inputs:
        value = variables[variable]
        if isinstance(value, Factor):
            legend = ", ".join(f"{k} is {level}" for k, level in enumerate(value.levels))
            lines += map(comment, textwrap.wrap(printable(legend), 82))
        lines.append(f"data[{variable!r}] = {array(entries(value)[..., used])}")
    columns = ["np.ones(len(y))"] if model.design.intercept else []
    columns += [column for term in model.design.terms for column in _columns(term, variables)]
    pairs = zip(columns, model.design.names, strict=True)
    listed = "".join(f"    {column},  {comment(label)}\n" for column, label in pairs)
    matrix = f"np.column_stack([\n{listed}]).astype(float)" if columns else "np.empty((len(y), 0))"
    lines += ["", f"X = {matrix}"]
    lines += [f"y = y - data[{offset!r}]" for offset in model.source.formula.offsets]
    if model.weights.are_given:
        lines += [
            "# Scaling each row by the root of its weight leaves an unweighted problem.",
            f"w = {array(model.weights.array[used])}",
            "X, y = np.sqrt(w)[:, None] * X, np.sqrt(w) * y",
        ]
    if len(model.aliased):
        lines += [
            "# An aliased column is a combination of earlier ones, and is left out.",
            f"X_all, X = X, np.delete(X, {model.aliased.tolist()}, axis=1)",
        ]
    return "\n".join([*lines, "n, p = X.shape"])


def _columns(term: CodedTerm, variables: Mapping[str, Value]) -> list[str]:
    """An expression for each of a term's columns. The first variable varies fastest."""
    choices = []
    for variable, coding in term.codings.items():
        value, x = variables[variable], f"data[{variable!r}]"
        if isinstance(value, Basis):
            choices.append([f"{x}[{k}]" for k in range(len(value.array))])
        elif coding is None:
            choices.append([x])
        elif coding.kind in ("treatment", "indicator"):
            choices.append([f"({x} == {k})" for k in coding.matrix.argmax(axis=1)])
        else:
            choices.append([f"{array(row)}[{x}]" for row in coding.matrix])
    columns = [" * ".join(parts[::-1]) for parts in product(*choices[::-1])]
    return columns if term.picked is None else [columns[k] for k in term.picked]


def every_column(model: Model) -> str:
    """The program's name for the design matrix with any aliased columns still in it."""
    return "X_all" if len(model.aliased) else "X"


def root_weights(model: Model) -> str:
    """The program's expression for the numbers by which it scaled the rows."""
    return "np.sqrt(w)" if model.weights.are_given else "np.ones(n)"
