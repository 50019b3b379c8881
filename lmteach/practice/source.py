"""A solution function's source, as code for a learner's cell or as a body to run."""

import ast
import functools
import inspect
import re
import textwrap
from collections.abc import Callable
from types import ModuleType

LINTER_COMMENT = re.compile(r" *# *(type: ignore|noqa).*")


def as_definition(function: Callable[..., object]) -> str:
    """The function without its decorator, docstring and annotations, after its imports."""
    node, body = _plain_body(function)
    return _with_imports(f"{_header(node)}{body}", function)


def as_script(function: Callable[..., object]) -> str:
    """The function's body after its imports, with `answer =` for a final `return`."""
    body = re.sub(r"(?m)^return\b", "answer =", textwrap.dedent(_plain_body(function)[1]))
    return _with_imports(body.removesuffix("answer = answer\n"), function)


def as_body(function: Callable[..., object], *, needs_answer: bool = True) -> ast.Module:
    """The function's body, to run among its arguments, with `answer =` for the final `return`."""
    steps = ast.increment_lineno(_parsed(function)[0], function.__code__.co_firstlineno - 1).body
    if isinstance(last := steps[-1], ast.Return) and last.value:
        steps[-1] = ast.copy_location(
            ast.Assign([ast.Name("answer", ast.Store())], last.value), last
        )
    elif needs_answer:
        raise TypeError(f"The solution {function.__name__} must end by returning its answer.")
    elif isinstance(last, ast.Return):
        steps.pop()
    return ast.fix_missing_locations(ast.Module(steps, []))


def _parsed(function: Callable[..., object]) -> tuple[ast.FunctionDef, str]:
    """The function's tree, with no annotation left to evaluate, and its source."""
    source = textwrap.dedent(inspect.getsource(function))
    node = ast.parse(source).body[0]
    if not isinstance(node, ast.FunctionDef) or not ast.get_docstring(node):
        raise TypeError(f"The solution {function.__name__} needs its reasoning as a docstring.")
    for part in ast.walk(node):
        for field in {"annotation", "returns"}.intersection(part._fields):
            setattr(part, field, ast.Constant(None) if isinstance(part, ast.AnnAssign) else None)
    return node, source


def _plain_body(function: Callable[..., object]) -> tuple[ast.FunctionDef, str]:
    """The tree, and the lines below the docstring. One that had annotations is written afresh."""
    node, source = _parsed(function)
    lines = LINTER_COMMENT.sub("", source).splitlines(keepends=True)
    for part in ast.walk(node):
        if isinstance(part, ast.FunctionDef):
            new, end = _header(part), part.body[0].lineno - 1
        elif isinstance(part, ast.AnnAssign):
            new, end = ast.unparse(part).replace(": None", "", 1) + "\n", part.end_lineno or 0
        else:
            continue
        lines[part.lineno - 1 : end] = [" " * part.col_offset + new, *[""] * (end - part.lineno)]
    return node, "".join(lines[node.body[0].end_lineno :])


def _header(node: ast.FunctionDef) -> str:
    return f"def {node.name}({ast.unparse(node.args)}):\n"


def _with_imports(code: str, function: Callable[..., object]) -> str:
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    available = _imports(inspect.getmodule(function))
    imports = "\n".join(statement for name, statement in available.items() if name in used)
    return f"{imports}\n\n{code.strip()}".strip()


@functools.cache
def _imports(module: ModuleType) -> dict[str, str]:
    """The statement that imports each name at the top of a module."""
    statements = {}
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            origin = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                statements[name] = f"{origin}import {ast.unparse(alias)}"
    return statements
