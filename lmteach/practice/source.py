"""What a solution function is turned into: code for a learner's cell, and text with its numbers."""

import ast
import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from types import ModuleType
from typing import Any

from lmteach.errors import LmteachError

LINTER_COMMENT = re.compile(r" *# *(type: ignore|noqa).*")
PLACE = re.compile(r"\[\[([^\W\d]\w*)(?::([^\[\]]*))?\]\]")


def fill(text: str, variables: Mapping[str, Any], owner: str) -> str:
    """The text with each place, such as [[n]] or [[slope:.2f]], replaced by that variable."""

    def value(place: re.Match[str]) -> str:
        name, spec = place.groups("")
        if name not in variables:
            raise LmteachError(f"{owner} quotes {place[0]}, but its code sets no {name}.")
        found = variables[name]
        if spec.startswith("()"):  # In arithmetic, a negative number needs brackets.
            shown = _formatted(found, spec[2:])
            return f"({shown})" if shown.startswith("-") else shown
        return _formatted(found, spec)

    return PLACE.sub(value, text)


def _formatted(value: Any, spec: str) -> str:
    # Twelve digits hide the 0.30000000000000004 of a sum, and show all that was meant.
    return format(value, spec or ("z.12g" if isinstance(value, float) else ""))


def as_definition(function: Callable[..., object]) -> str:
    """The function without its decorator, docstring and annotations, after its imports."""
    lines, node = _parsed(function)
    signature = lines[node.lineno - 1 : node.body[0].lineno - 1]
    body = lines[node.body[0].end_lineno :]
    return _with_imports("".join(signature + body), function)


def as_script(function: Callable[..., object]) -> str:
    """The function's body after its imports, with `answer =` for a final `return`."""
    lines, node = _parsed(function)
    if isinstance(node.body[-1], ast.Return):
        last = node.body[-1].lineno - 1
        lines[last] = lines[last].replace("return", "answer =", 1)
    body = textwrap.dedent("".join(lines[node.body[0].end_lineno :]))
    return _with_imports(body.removesuffix("answer = answer\n"), function)


def as_body(function: Callable[..., object], *, needs_answer: bool = True) -> ast.Module:
    """The function's body, to run among its arguments, with `answer =` for the final `return`."""
    steps = _parsed(function)[1].body
    if isinstance(last := steps[-1], ast.Return) and last.value:
        steps[-1] = ast.copy_location(
            ast.Assign([ast.Name("answer", ast.Store())], last.value), last
        )
    elif needs_answer:
        raise TypeError(f"The solution {function.__name__} must end by returning its answer.")
    elif isinstance(last, ast.Return):
        steps.pop()
    return ast.fix_missing_locations(ast.Module(steps, []))


def _parsed(function: Callable[..., object]) -> tuple[list[str], ast.FunctionDef]:
    source = _without_annotations(textwrap.dedent(inspect.getsource(function)))
    node = ast.parse(source).body[0]
    if not isinstance(node, ast.FunctionDef) or not ast.get_docstring(node):
        raise TypeError(f"The solution {function.__name__} needs its reasoning as a docstring.")
    return LINTER_COMMENT.sub("", source).splitlines(keepends=True), node


def _without_annotations(source: str) -> str:
    text = source.encode()  # The parser counts columns in bytes.
    for start, end, replacement in sorted(_annotation_spans(text), reverse=True):
        text = text[:start] + replacement + text[end:]
    return text.decode()


def _annotation_spans(text: bytes) -> Iterator[tuple[int, int, bytes]]:
    lines = text.splitlines(keepends=True)
    for node in ast.walk(ast.parse(text)):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation is None:
            continue
        start = sum(map(len, lines[: annotation.lineno - 1])) + annotation.col_offset
        end = sum(map(len, lines[: annotation.end_lineno - 1])) + annotation.end_col_offset
        start = text.rindex(b" ->" if isinstance(node, ast.FunctionDef) else b":", 0, start)
        has_default = isinstance(node, ast.arg) and text.startswith(b" = ", end)
        yield (start, end + 3, b"=") if has_default else (start, end, b"")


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
