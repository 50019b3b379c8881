"""A drill as Jupyter's widgets: the question, a box for each part of the answer, and buttons."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets  # type: ignore[import-untyped,unused-ignore]

from lmteach.display.blocks import Page
from lmteach.display.markdown import as_markdown
from lmteach.display.markup import remark
from lmteach.practice import record, tutor
from lmteach.practice.compare import Verdict
from lmteach.practice.drawn import DrawnValue
from lmteach.practice.plain import NUMERAL

ROW = {"flex_flow": "row wrap"}
IN_DOUBT = re.compile(r"[1-9]\d{0,2},\d{3}")  # Its comma could be a decimal one, or mark thousands.
HOW_TO_TYPE = "Type a number in every box, such as -0.25 or 1195, with no units or % sign."


class DrillPanel:
    """`box` is the widget. `draw_next` gives the next question and its page."""

    def __init__(
        self, drawn: DrawnValue, page: Page, draw_next: Callable[[], tuple[DrawnValue, Page]]
    ) -> None:
        self.question, self.help, self.verdict = widgets.Output(), widgets.Output(), widgets.HTML()
        self.answer, self.marks = widgets.VBox(), widgets.HBox(layout=ROW)
        buttons = [widgets.Button(description=x) for x in ("Check", "Hint", "Solution", "Next")]
        actions = [self.check, self.hint, self.solution, lambda _: self.ask(*draw_next())]
        for button, action in zip(buttons, actions, strict=True):
            button.on_click(action)
        buttons[0].button_style = "primary"
        row = widgets.HBox(buttons, layout=ROW)
        parts = [self.question, self.answer, row, self.verdict, self.help, self.marks]
        self.box = widgets.VBox(parts, layout={"max_width": "52em"})
        self.ask(drawn, page)

    def ask(self, drawn: DrawnValue, page: Page) -> None:
        """Show a question with empty boxes, and nothing of the one before."""
        self.drawn, self.hints_seen = drawn, 0
        _show(self.question, page)
        self.help.outputs, self.marks.children, self.verdict.value = (), (), ""
        if drawn.options:
            boxes = [widgets.RadioButtons(options={f"({x})": x for x in drawn.options}, value=None)]
        elif drawn.scheme:
            boxes = [widgets.Textarea(placeholder="Your answer", rows=8, layout={"width": "98%"})]
        else:
            # A verdict refers to the parts by their numbers.
            many = len(drawn.labels) > 1
            names = [f"{k}. {x}" if many else x for k, x in enumerate(drawn.labels, 1)]
            style = {"description_width": f"{max(map(len, names)) + 2}ch"}
            layout = {"width": f"{max(map(len, names)) + 30}ch", "max_width": "98%"}
            boxes = [widgets.Text(description=x, style=style, layout=layout) for x in names]
            with warnings.catch_warnings(action="ignore"):  # It is the only way to hear Enter.
                for box in boxes:
                    box.on_submit(self.check)
        for box in boxes:
            box.observe(lambda _: setattr(self.verdict, "value", ""), names="value")
        self.answer.children = boxes

    def check(self, _: object) -> None:
        given = [box.value for box in self.answer.children]
        if self.drawn.scheme:
            self.solution(None)
            return
        answer = given if self.drawn.options else [*map(typed_number, given)]
        if None in answer:
            advice = "Choose a letter." if self.drawn.options else HOW_TO_TYPE
            verdict = Verdict("unanswered", advice)
        else:
            verdict = tutor.judge(self.drawn, answer)
        outcome, colour = tutor.OUTCOMES[verdict.status]
        said = tutor.Feedback(outcome.capitalize(), verdict.message, colour, status=verdict.status)
        self.verdict.value = said._repr_html_()

    def hint(self, _: object) -> None:
        self.hints_seen += 1
        hints = enumerate(self.drawn.hints[: self.hints_seen], 1)
        total = len(self.drawn.hints)
        _show(self.help, [remark(f"Hint {k} of {total}. {x}", maths=True) for k, x in hints])

    def solution(self, _: object) -> None:
        _show(self.help, self.drawn.worked_solution())
        if not self.drawn.scheme:
            record.add(self.drawn.id, "shown")
        elif not self.marks.children:
            buttons = [widgets.Button(description=str(k)) for k in range(self.drawn.points + 1)]
            for button in buttons:
                button.layout.width = "3.5em"
                button.on_click(lambda x: self._mark(int(x.description), self.drawn.points))
            self.marks.children = [widgets.Label("My answer earns:"), *buttons]

    def _mark(self, points: int, total: int) -> None:
        """Record the mark that a learner gives their written answer. Only a full one solves it."""
        is_kept = record.add(self.drawn.id, "correct" if points == total else "incorrect")
        said = f"You gave yourself {points} of {total}.{'' if is_kept else tutor.NOT_RECORDED}"
        self.marks.children[0].value = said


def typed_number(text: str) -> float | None:
    """The number in a box, unless it is in doubt.

    >>> typed_number("–0,02"), typed_number("1,195")
    (-0.02, None)
    """
    numeral = re.sub("[–—−]", "-", text.strip().lower())
    if IN_DOUBT.fullmatch(numeral.lstrip("+-")):
        return None
    numeral = numeral.replace(",", ".")
    return float(numeral) if NUMERAL.fullmatch(numeral) else None


def _show(output: Any, page: Page) -> None:
    """Jupyter typesets mathematics in Markdown, but not every editor does so in HTML."""
    data = {"text/markdown": as_markdown(page)}
    output.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)
