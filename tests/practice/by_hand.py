"""A student who works a solution with a calculator, and writes down four digits at every step."""

import ast
import functools
import math
import operator

import numpy as np

CARRIED = 4


def to_digits(value, digits=CARRIED):
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        return np.reshape([to_digits(x, digits) for x in value.flat], value.shape)
    return type(value)(f"{value:.{digits}g}") if isinstance(value, float) else value


def written_down(value):
    """A long whole number is rounded too."""
    is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    return type(value)(to_digits(float(value))) if is_whole else to_digits(value)


def added_up(terms):
    return functools.reduce(lambda total, term: written_down(total + term), terms, 0)


def multiplied(left, right):
    """A dot product goes term by term."""
    if np.ndim(left) == np.ndim(right) == 1:
        return added_up(map(written_down, map(operator.mul, left, right)))
    return left @ right


def hypot(*sides):
    return math.sqrt(added_up(written_down(side**2) for side in sides))


class RoundEachStep(ast.NodeTransformer):
    def visit(self, node):
        self.generic_visit(node)
        match node:
            case ast.BinOp(left, ast.MatMult(), right):
                node = ast.Call(ast.Name("multiplied", ast.Load()), [left, right], [])
            case ast.Call(ast.Attribute(_, "hypot")):
                node.func = ast.Name("hypot", ast.Load())
        is_step = isinstance(node, ast.BinOp | ast.Call)
        return ast.Call(ast.Name("written_down", ast.Load()), [node], []) if is_step else node


def working(body):
    """A function that works the code from some givens, and returns each way to give the answer."""
    program = compile(ast.fix_missing_locations(RoundEachStep().visit(body)), "by hand", "exec")
    tools = {"sum": added_up, "multiplied": multiplied, "hypot": hypot}

    def answers(givens):
        displayed = {}  # What the calculator showed, for each number that was written down.

        def step(value):
            if isinstance(value, float):
                displayed[written_down(value)] = value
            return written_down(value)

        variables = givens | tools | {"written_down": step}
        exec(program, variables)
        parts = np.array(variables["answer"], object, ndmin=1)
        in_full = [displayed.get(x, x) if isinstance(x, float) else x for x in parts]
        return [
            [to_digits(x, 3) for x in parts],
            [to_digits(x, 3) for x in in_full],
            [*parts],
            in_full,
        ]

    return answers
