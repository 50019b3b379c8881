"""`drill`: a freshly drawn question, to be worked with paper and a calculator."""

import random
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from lmteach.display.blocks import Page, Panel
from lmteach.display.markdown import as_markdown
from lmteach.display.markup import remark
from lmteach.display.page import Document
from lmteach.errors import LmteachError, listing, require_count
from lmteach.habits import with_advice
from lmteach.practice import tutor
from lmteach.practice.catalogue import all_kinds, bank_chapters, find_kind, kinds
from lmteach.practice.drawn import DrawnValue, Kind
from lmteach.practice.ids import DRAWN_ID, KIND_ID
from lmteach.practice.notes import Feedback, ModelAnswer, Note
from lmteach.practice.record import Record, course_folder

LARGEST_SEED = 2**63 - 1
WIDGET = "application/vnd.jupyter.widget-view+json"
CHANCE = random.Random()  # Our own, since a lesson may seed the shared one.
HOW_TO_ROUND = "Give at least three significant digits."


class Drill(Document):
    """A drawn question. Its `id` names this very draw, for `lt.check`, `lt.hint` and so on."""

    def __init__(self, drawn: DrawnValue, candidates: Sequence[Kind]) -> None:
        self._kinds = candidates
        self._set(drawn)

    def _set(self, drawn: DrawnValue) -> None:
        self.id, self._drawn = drawn.id, drawn
        tutor.newest_drill[:] = [drawn.id]

    def _next(self) -> tuple[DrawnValue, Page]:
        """Become another question, of another kind if there is one."""
        others = [kind for kind in self._kinds if kind is not self._drawn.kind]
        self._set(_draw(others or self._kinds, None))
        return self._drawn, self._question()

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
        return self._question(with_call=True)

    def _question(self, with_call: bool = False) -> Page:
        drawn = self._drawn
        options = [remark(f"({k}) {x}", maths=True) for k, x in drawn.options.items() if k != x]
        wanted, call = self._how_to_answer(with_call)
        order = f" Give, in order: {'; '.join(drawn.labels)}." if len(drawn.labels) > 1 else ""
        how = [remark(wanted + order), remark(call)] if with_call else [remark(wanted)]
        return [Panel(f"Question {self.id}", [*drawn.question(), *options, *how])]

    def _how_to_answer(self, with_call: bool) -> tuple[str, str]:
        if self._drawn.scheme:
            return "Answer in words, and then mark yourself.", f'`lt.solution("{self.id}")`'
        right = self._drawn.right_answer()
        parts = right if isinstance(right, tuple) else (right,)
        counts = sum(isinstance(part, Integral) for part in parts)
        if self._drawn.options:
            wanted = "Answer with a letter, in quotes." if with_call else "Choose one."
        elif counts == len(parts):
            wanted = "Answer in whole numbers."
        else:
            wanted = f"{HOW_TO_ROUND} Give a count in full." if counts else HOW_TO_ROUND
        blanks = ", ".join(["..."] * len(parts))
        form = f"({blanks})" if len(parts) > 1 else blanks
        return wanted, f'`lt.check("{self.id}", {form})`'

    def _repr_markdown_(self) -> str:
        return as_markdown(self.page())

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        # Jupyter adds the text and the Markdown, for wherever the panel cannot be shown.
        return {WIDGET: self._panel} if find_spec("ipywidgets") else {}

    @cached_property
    def _panel(self) -> Any:
        from lmteach.practice.panel import DrillPanel

        panel = DrillPanel(self._drawn, self._question(), self._next)
        return {"version_major": 2, "version_minor": 0, "model_id": panel.box.model_id}


@with_advice
def drill(
    chapter: int | str | Drill | Iterable[int | str] | None = None, seed: int | None = None
) -> Drill:
    """A fresh question, which Jupyter shows as a panel. R's `exams::exams2html`.

    Give a chapter, or several, as in `[5, 6, 7]`, `range(5, 8)` or "5-7". The default is those that
    you have worked on. Kinds of question that you missed come more often. An id such as "D5.2" asks
    for that kind. A chapter and a `seed` always give the same question, which is a checked one.
    """
    if seed is not None:
        require_count("seed", seed, 0, LARGEST_SEED)
    if chapter is None:
        worked = {*bank_chapters()} & _record().chapters
        chapter = sorted(worked) or bank_chapters()[0]
    is_several = isinstance(chapter, Iterable) and not isinstance(chapter, str)
    asked = list(islice(chapter, 1000)) if is_several else [chapter]  # type: ignore[arg-type]
    found = list(dict.fromkeys(kind for x in asked for kind in _kinds_for(x, seed is None)))
    if not found:
        raise LmteachError(
            f"There are no drills for {chapter!r:.40}. Give chapters' numbers, as in lt.drill(5) "
            f"or lt.drill([5, 6, 7]). These have drills: {listing(bank_chapters(), 30)}."
        )
    return Drill(_draw(found, seed), found)


def _record() -> Record:
    return Record(course_folder(Path.cwd()) or Path.cwd())


def _draw(candidates: Sequence[Kind], seed: int | None) -> DrawnValue:
    if seed is not None:
        return candidates[int(np.random.default_rng(seed).integers(len(candidates)))].draw(seed)
    record = _record()
    weights = [record.weight(kind.id) for kind in candidates]
    return CHANCE.choices(candidates, weights)[0].draw(CHANCE.randrange(10_000, 100_000))


def _kinds_for(chapter: object, with_written: bool) -> Sequence[Kind]:
    """The kinds that an id, a chapter or a span such as "5-7" names. The capstone has none."""
    label = chapter.id if isinstance(chapter, Drill) else str(chapter).strip()
    if draw := DRAWN_ID.fullmatch(label):
        label = draw["kind"]
    if KIND_ID.fullmatch(label):
        return [find_kind(label)]
    span = re.fullmatch(r"(\d{1,2})(?: *[-–] *(\d{1,2}))?", label)
    if not span or int(span[2] or span[1]) > bank_chapters()[-1]:
        raise LmteachError(
            f"{chapter!r:.40} is not a chapter. Give chapters' numbers, as in lt.drill(5) or "
            f"lt.drill([5, 6, 7]). The last is {bank_chapters()[-1]}."
        )
    chapters = range(int(span[1]), int(span[2] or span[1]) + 1)
    return [kind for x in chapters for kind in (all_kinds if with_written else kinds)(x)]
