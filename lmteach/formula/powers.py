"""Finding the powers of one variable in a formula, which the rank rule treats apart."""

from collections.abc import Mapping

from lmteach.formula.syntax import Brackets, Call, Chain, Constant, Node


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
