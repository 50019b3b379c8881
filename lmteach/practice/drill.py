"""`drill`: a freshly drawn question, to work with paper and a calculator, and its panel."""

import asyncio
import random
import re
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lmteach.display.blocks import Block, Page, Panel
from lmteach.display.markdown import as_markdown
from lmteach.display.markup import remark
from lmteach.display.page import Document
from lmteach.errors import LmteachError, listing, require_count
from lmteach.habits import with_advice
from lmteach.practice import record, tutor
from lmteach.practice.catalogue import all_kinds, bank_chapters, kinds, look_up
from lmteach.practice.compare import Verdict
from lmteach.practice.drawn import DrawnValue, Kind, how_to_round
from lmteach.practice.editions import WIDGET
from lmteach.practice.plain import NUMERAL
from lmteach.practice.tutor import Feedback, ModelAnswer, Note

if find_spec("ipywidgets"):  # Without it, a drill is text.
    import ipywidgets as widgets  # type: ignore[import-untyped,unused-ignore]

LARGEST_SEED = 2**63 - 1
CHANCE = random.Random()  # Our own, since a lesson may seed the shared one.
ROW = {"flex_flow": "row wrap"}
IN_DOUBT = re.compile(r"[1-9]\d{0,2},\d{3}")  # Its comma could be a decimal one, or mark thousands.
PAUSE = 0.4  # Seconds for the last keys that were typed to reach the kernel.
HOW_TO_TYPE = "Type a number in every box, such as -0.25 or 1195, with no units or % sign."


class Drill(Document):
    """A drawn question. Its `id` names this very draw, for `lt.check`, `lt.hint` and so on."""

    def __init__(self, candidates: Sequence[Kind], seed: int | None) -> None:
        self._kinds = candidates
        self._become(_draw(candidates, seed))

    def _become(self, drawn: DrawnValue) -> None:
        self.id, self._drawn = drawn.id, drawn
        tutor.newest_drill[:] = [drawn.id]

    def check(self, answer: object = ..., *more: object) -> Feedback:
        """Check an answer, and name a usual mistake. Its parts may come with no brackets."""
        return tutor.check(self.id, (answer, *more) if more else answer)

    def hint(self, level: int | None = None) -> Note:
        """One more hint at each call."""
        return tutor.hint(self.id, level)

    def solution(self) -> Note | ModelAnswer:
        """The worked solution, with this draw's numbers."""
        return tutor.solution(self.id)

    def page(self) -> Page:
        labels = self._drawn.labels
        form = f"({', '.join('...' for _ in labels)})" if len(labels) > 1 else "..."
        call = f'solution("{self.id}")' if self._drawn.scheme else f'check("{self.id}", {form})'
        quotes = "Put the letter in quotes: " if self._drawn.options else ""
        return self._question(remark(f"{quotes}`lt.{call}`"))

    def _question(self, *ending: Block) -> Page:
        drawn = self._drawn
        options = [remark(f"({k}) {x}", maths=True) for k, x in drawn.options.items() if k != x]
        wanted = "Choose one." if drawn.options else how_to_round(drawn)
        if drawn.scheme:
            wanted = "Answer in words, and then mark yourself."
        if len(drawn.labels) > 1:
            wanted += f" Give, in order: {'; '.join(drawn.labels)}."
        blocks = [*drawn.question(), *options, remark(wanted), *ending]
        return [Panel(f"Question {self.id}", blocks)]

    def _repr_markdown_(self) -> str:
        return as_markdown(self.page())

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        # Jupyter adds the text and the Markdown, for wherever the panel cannot be shown.
        return {WIDGET: self._panel} if find_spec("ipywidgets") else {}

    @cached_property
    def _panel(self) -> Any:
        return {"version_major": 2, "version_minor": 0, "model_id": DrillPanel(self).box.model_id}


class DrillPanel:
    """A drill as Jupyter's widgets, in `box`: the question, a box for each part, and buttons."""

    def __init__(self, drill: Drill) -> None:
        self.drill = drill
        self.question, self.help, self.verdict = widgets.Output(), widgets.Output(), widgets.HTML()
        self.answer, self.marks = widgets.VBox(), widgets.HBox(layout=ROW)
        buttons = [widgets.Button(description=x) for x in ("Check", "Hint", "Solution", "Next")]
        actions = [self.check, self.hint, self.solution, self.next]
        for button, action in zip(buttons, actions, strict=True):
            button.on_click(partial(_after_typing, action))
        buttons[0].button_style = "primary"
        row = widgets.HBox(buttons, layout=ROW)
        parts = [self.question, self.answer, row, self.verdict, self.help, self.marks]
        self.box = widgets.VBox(parts, layout={"max_width": "52em"})
        self.ask()

    def next(self, _: object) -> None:
        """Go on to a question of another kind, if there is one."""
        others = [kind for kind in self.drill._kinds if kind is not self.drawn.kind]
        self.drill._become(_draw(others or self.drill._kinds, None))
        self.ask()

    def ask(self) -> None:
        """Show the question with empty boxes, and nothing of the one before."""
        self.drawn: DrawnValue = self.drill._drawn
        drawn, self.hints_seen = self.drawn, 0
        _show(self.question, self.drill._question())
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
                    box.on_submit(partial(_after_typing, self.check))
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
        said = Feedback(outcome.capitalize(), verdict.message, colour, status=verdict.status)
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


def _after_typing(action: Callable[[object], None], widget: object) -> None:
    """Act on a click or on Enter, once the boxes hold all that was typed before it.

    The browser holds keys back until the kernel has answered the previous one, but sends a click
    at once. Acting on the spot would judge "39.29" as "3". Every button waits, to keep their order.
    """
    try:
        asyncio.get_running_loop().call_later(PAUSE, action, widget)
    except RuntimeError:  # Outside a kernel, nothing is on its way.
        action(widget)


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


@with_advice
def drill(
    chapter: int | str | Drill | Iterable[int | str] | None = None, seed: int | None = None
) -> Drill:
    """A fresh question, which Jupyter shows as a panel. R's `exams::exams2html`.

    Give a chapter, or several, as in `[5, 6, 7]` or `range(5, 8)`. The default is those that you
    have worked on. Kinds of question that you missed come more often. An id such as "D5.2" asks
    for that kind. A chapter and a `seed` always give the same question, which is a checked one.
    """
    if seed is not None:
        require_count("seed", seed, 0, LARGEST_SEED)
    if chapter is None:
        worked = {*bank_chapters()} & record.Record(Path.cwd()).chapters
        chapter = sorted(worked) or bank_chapters()[0]
    is_several = isinstance(chapter, Iterable) and not isinstance(chapter, str)
    asked = list(islice(chapter, 1000)) if is_several else [chapter]  # type: ignore[arg-type]
    found = list(dict.fromkeys(kind for x in asked for kind in _kinds_for(x, seed is None)))
    if not found:
        raise _no_drills(chapter)
    return Drill(found, seed)


def _no_drills(chapter: object) -> LmteachError:
    return LmteachError(
        f"There are no drills for {chapter!r:.40}. Give chapters' numbers, as in lt.drill(5) "
        f"or lt.drill([5, 6, 7]). These have drills: {listing(bank_chapters(), 30)}."
    )


def _draw(candidates: Sequence[Kind], seed: int | None) -> DrawnValue:
    if seed is not None:
        return candidates[int(np.random.default_rng(seed).integers(len(candidates)))].draw(seed)
    so_far = record.Record(Path.cwd())
    weights = [so_far.weight(kind.id) for kind in candidates]
    return CHANCE.choices(candidates, weights)[0].draw(CHANCE.randrange(10_000, 100_000))


def _kinds_for(chapter: object, with_written: bool) -> Sequence[Kind]:
    """The kinds that an id or a chapter names. The capstone has none."""
    label = chapter.id if isinstance(chapter, Drill) else str(chapter).strip().upper()
    id = label.partition("-")[0]
    if id.startswith("D") and "." in id and isinstance(kind := look_up(id), Kind):
        return [kind]
    if not (len(label) <= 2 and label.isdecimal() and int(label) <= bank_chapters()[-1]):
        raise _no_drills(chapter)
    return (all_kinds if with_written else kinds)(int(label))
