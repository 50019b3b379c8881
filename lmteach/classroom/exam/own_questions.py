"""The instructor's own kinds of question, and what to say when a question's code fails."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from lmteach.classroom.exam.proofreading import proofread_source
from lmteach.errors import LmteachError
from lmteach.practice import catalogue
from lmteach.practice.drawn import Kind

OWN_FILE = "questions.py"
_RULES = (
    "Its draw must return a dict. Its solver needs a docstring, and must end by returning a "
    "number, a tuple of numbers or an option's text. A mistake may name only their variables."
)


def own_kinds(root: Path) -> list[Kind]:
    """The kinds that the course folder's questions.py defines, if there is such a file."""
    path = root / OWN_FILE
    if not path.exists():
        return []
    module = sys.modules["lmteach_own_questions"] = ModuleType("lmteach_own_questions")
    module.__file__ = str(path)
    try:
        source = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise LmteachError(f"{OWN_FILE} is not in UTF-8. Save it again, as UTF-8.") from None
    try:
        proofread_source(source)
        # An import could use stale bytecode, after two quick edits.
        exec(compile(source, path, "exec"), vars(module))
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        raise LmteachError(f"{OWN_FILE}{line}: {error.msg}.") from None
    except (Exception, SystemExit) as error:
        raise LmteachError(f"{OWN_FILE}{_line(error, str(path))}: {_cause(error)}") from None
    kinds = list(dict.fromkeys(x for x in vars(module).values() if isinstance(x, Kind)))
    if not kinds:
        raise LmteachError(
            f"{OWN_FILE} has no function under @exercise.drawn. Add one, or delete it."
        )
    for kind in kinds:
        others = [*kinds, *catalogue.all_kinds(kind.chapter)]
        if twin := next((x for x in others if x.id == kind.id and x is not kind), None):
            raise LmteachError(
                f"{OWN_FILE}: {kind.name} has the id {kind.id}, and so has {twin.name}. "
                f"Give each of yours its own, from D{kind.chapter}.101 upwards."
            )
    return kinds


@contextmanager
def blamed_on(kind: Kind) -> Iterator[None]:
    """Turn any failure into a refusal that names the question, and the line if there is one."""
    try:
        yield
    except (Exception, SystemExit) as error:
        code = kind.solver.__code__
        line = _line(error, code.co_filename, f"<solution {kind.id}>", code.co_firstlineno)
        rules = "" if line or isinstance(error, LmteachError) else f" {_RULES}"
        place = f"{Path(code.co_filename).name}{line}, question {kind.id}"
        raise LmteachError(f"{place}: {_cause(error)}{rules}") from None


def _line(error: BaseException, file: str, solver: str = "", solver_line: int = 1) -> str:
    """The last line of `file` that ran. A solver is compiled apart, with its own line numbers."""
    first_lines = {file: 1, solver: solver_line}
    lines = [
        first_lines[frame.f_code.co_filename] + number - 1
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in first_lines
    ]
    return f", line {lines[-1]}" if lines else ""


def _cause(error: BaseException) -> str:
    text = str(error) if isinstance(error, LmteachError) else f"{type(error).__name__}: {error}"
    return f"{text.strip().removesuffix('.')}."
