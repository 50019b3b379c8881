"""The model answers to written problems, read as their authors typed them."""

import ast
import re
from dataclasses import dataclass

from lmteach.verify.numbers import NAMES, numbers
from lmteach.verify.prose import CONSTANTS, Figure

from .notebook import ANSWERS

PLACEHOLDER = re.compile(r"\[\[[A-Za-z_]\w*(?::[^\]]*)?\]\]")


@dataclass(frozen=True)
class ModelAnswer:
    """One `@exercise.problem`, before its placeholders are filled."""

    id: str
    text: str
    points: list[str]
    code: str

    def typed_results(self, question):
        """The decimals in the words that are neither constants nor givens of the problem."""
        words = NAMES.sub(" ", PLACEHOLDER.sub(" x ", "\n".join([self.text, *self.points])))
        givens = {abs(Figure(number).value) for number in numbers(f"{question} ; {self.code}")}
        givens |= {100 * given for given in givens}
        decimals = [n.lstrip("-") for n in numbers(words) if not n.lstrip("-").isdigit()]
        return [n for n in decimals if n not in CONSTANTS and Figure(n).value not in givens]


def parse(source):
    """Every model answer in a module's source, in order."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    answers = []
    for function in functions:
        (call,) = function.decorator_list
        options = {option.arg: ast.literal_eval(option.value) for option in call.keywords}
        text = ast.get_docstring(function) or ""
        code = "\n".join(map(ast.unparse, function.body[1:]))
        answers.append(ModelAnswer(call.args[0].value, text, options["points"], code))
    return answers


def model_answers(label):
    """The model answers of the chapter with a label such as "05"."""
    module = ANSWERS / f"ch{label}" / "problems.py"
    return parse(module.read_text(encoding="utf-8")) if module.exists() else []
