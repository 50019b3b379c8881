"""What to tell a learner whose function has been tried."""

import dis
import textwrap
import traceback
from collections.abc import Sequence
from types import FunctionType

from lmteach.practice.compare import UNANSWERED, Verdict, compare

IDLE = {"RESUME", "NOP", "RETURN_VALUE"}


def is_empty(answer: object) -> bool:
    """Whether this is a function whose body is `...`, which compiles to a bare return."""
    return isinstance(answer, FunctionType) and all(
        step.opname in IDLE or ("CONST" in step.opname and step.argval is None)
        for step in dis.get_instructions(answer)
    )


def failure(function: object, error: BaseException, call: str) -> Verdict:
    """Report an exception in a sentence, with the learner's own line that led to it."""
    code = function.__code__ if isinstance(function, FunctionType) else None
    if code and any(constant is ... for constant in code.co_consts):
        return UNANSWERED
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if code and frame.filename == code.co_filename]
    place = f" at `{lines[-1]}`" if lines and lines[-1] else ""
    cause = textwrap.shorten(traceback.format_exception_only(error)[-1], 300)
    return Verdict(
        "incorrect",
        f"Called as `{call}` on new inputs, your function stopped{place} with `{cause}`. "
        "Try it on a small example of your own, and see that it uses only its arguments.",
    )


def verdict(
    results: list[object],
    expected: list[object],
    mistakes: Sequence[tuple[object, str]],
    tolerance: float,
) -> Verdict:
    """Judge the trials together, since a mistake must fit them all to be the diagnosis."""
    overall = compare(results, expected, mistakes, tolerance=tolerance)
    if overall.status != "incorrect" or overall.mistake is not None:
        return overall
    each = [compare(*pair, tolerance=tolerance) for pair in zip(results, expected, strict=True)]
    missed = [trial for trial in each if trial.status != "correct"]
    if not missed:
        return overall
    count = f"Your function missed on {len(missed)} of {len(each)} new inputs."
    return Verdict("incorrect", f"{count} {missed[0].message}")
