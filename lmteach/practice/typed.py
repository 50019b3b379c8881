"""The number that a learner means by what they type in a drill's box."""

import ast
import math
import operator
import re
from contextlib import suppress

from lmteach.errors import LmteachError

SIGNS = str.maketrans({"–": "-", "—": "-", "−": "-", "×": "*", "÷": "/", "^": "**"})
FUNCTIONS = {"sqrt": math.sqrt, "exp": math.exp, "ln": math.log}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
OPERATORS |= {ast.Div: operator.truediv, ast.Pow: math.pow}
ALLOWED = re.compile(r"(?:[-+*/(). \de]|sqrt|exp|ln){1,200}")
# A numeral with no point, whose comma could be a decimal comma or mark thousands.
IN_DOUBT = re.compile(r"(?<![\d.])([1-9]\d{0,2}),(\d{3})(?![\d.,])")


def number(text: str) -> float:
    """Work out a number or a line of arithmetic. Anything in doubt is refused.

    >>> number("–0,02"), number("3 * 2^-1")
    (-0.02, 1.5)
    """
    if doubt := IN_DOUBT.search(text):
        whole, rest = doubt.groups()
        raise LmteachError(f"Does {doubt[0]} mean {whole}{rest} or {whole}.{rest}? Type that.")
    code = re.sub(r",(?=\d)", ".", text.strip().lower().translate(SIGNS))
    with suppress(ArithmeticError, KeyError, SyntaxError, ValueError):
        if ALLOWED.fullmatch(code):
            value = _value(ast.parse(code, mode="eval").body)
            if math.isfinite(value):
                return value
    raise LmteachError(
        f"{text!r:.40} is not a number. Type one such as -0.25, with no units or % sign, or "
        "arithmetic such as 3.2 / sqrt(12). You may use + - * / ^, sqrt, exp and ln."
    )


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as value):
            return float(value)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
            return -_value(operand) if isinstance(sign, ast.USub) else _value(operand)
        case ast.BinOp(left, operation, right):
            return float(OPERATORS[type(operation)](_value(left), _value(right)))
        case ast.Call(ast.Name(name), [argument], []):
            return FUNCTIONS[name](_value(argument))
    raise ValueError
