"""Hints, solutions and model answers as drop-downs, each from its definition in the library."""

import numpy as np
import pandas as pd

from lmteach.display.markdown import as_markdown
from lmteach.practice import solution
from lmteach.practice.checked import Choice, Exercise, Function
from lmteach.practice.tutor import paragraphs

from .markup import fenced, literal


def drop_downs(exercise: Exercise) -> str:
    """Markdown with each hint behind a click of its own, and then the solution."""
    hints = [
        drop_down("hint", f"Hint {number}", _prose(hint))
        for number, hint in enumerate(exercise.hints, 1)
    ]
    worked = drop_down("solution", f"Solution to {exercise.id}", *_solution(exercise))
    return "\n\n".join([*hints, worked])


def model_answer(number: str) -> str:
    """Markdown with the model answer to a written problem, such as "5.1", behind a click."""
    _title, _, answer = str(solution(f"P{number}")._repr_markdown_()).partition("\n\n")
    return drop_down("solution", f"Model answer to problem {number}", answer)


def _prose(text: str) -> str:
    return as_markdown([*paragraphs(text)])


def drop_down(kind: str, title: str, *blocks: str) -> str:
    """A "hint" or a "solution" behind a click. Its blocks are Markdown or HTML."""
    opening = f'<details class="exercise-{kind}"><summary>{title}</summary>'
    return "\n\n".join([opening, *blocks, "</details>"])


def _solution(exercise: Exercise) -> list[str]:
    reasoning = _prose(exercise.reasoning)
    if isinstance(exercise, Choice):
        others = sorted(
            f"- **Not ({exercise.wrong_answer(mistake)}).** {literal(mistake.diagnosis)}"
            for mistake in exercise.mistakes
        )
        return [f"**({exercise.right_answer()})** {reasoning}", "\n".join(others)]
    blocks = [reasoning, fenced(exercise.code, "python")]
    if isinstance(exercise, Function):
        return blocks
    # The reader cannot run the code, and needs a number to compare with their own.
    answer = shown(exercise.right_answer())
    if "\n" in answer:
        return [*blocks, "**Answer:**", fenced(answer)]
    return [*blocks, f"**Answer:** {literal(answer)}"]


def shown(answer: object) -> str:
    """An answer as text, with enough digits to pass its check."""
    match answer:
        case float() | np.floating():
            return f"{answer:.0f}" if 1e4 <= abs(float(answer)) < 1e15 else f"{answer + 0:.4g}"
        case pd.Series() | pd.DataFrame():
            return answer.to_string(float_format=shown, max_rows=12)
        case np.ndarray():
            return np.array2string(answer, threshold=60, formatter={"float_kind": shown})
        case dict():
            return shown([f"{key}: {shown(value)}" for key, value in answer.items()])
        case set() | frozenset():
            return shown(sorted(answer))
        case tuple() | list():
            parts = [shown(part) for part in answer]
            return ("\n\n" if any("\n" in part for part in parts) else ", ").join(parts)
    return str(answer).strip("\n")
