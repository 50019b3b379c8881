"""`drill`: a freshly drawn question, to be worked with paper and a calculator."""

import random
from collections.abc import Iterable, Sequence
from functools import cached_property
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
from lmteach.practice import tutor
from lmteach.practice.catalogue import all_kinds, bank_chapters, kinds, look_up
from lmteach.practice.drawn import HOW_TO_ROUND, DrawnValue, Kind
from lmteach.practice.record import Record
from lmteach.practice.tutor import Feedback, ModelAnswer, Note

LARGEST_SEED = 2**63 - 1
WIDGET = "application/vnd.jupyter.widget-view+json"
CHANCE = random.Random()  # Our own, since a lesson may seed the shared one.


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
        labels = self._drawn.labels
        form = f"({', '.join('...' for _ in labels)})" if len(labels) > 1 else "..."
        call = f'solution("{self.id}")' if self._drawn.scheme else f'check("{self.id}", {form})'
        quotes = "Put the letter in quotes: " if self._drawn.options else ""
        return self._question(remark(f"{quotes}`lt.{call}`"))

    def _question(self, *ending: Block) -> Page:
        drawn = self._drawn
        options = [remark(f"({k}) {x}", maths=True) for k, x in drawn.options.items() if k != x]
        wanted = "Choose one." if drawn.options else HOW_TO_ROUND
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
        from lmteach.practice.panel import DrillPanel

        panel = DrillPanel(self._drawn, self._question(), self._next)
        return {"version_major": 2, "version_minor": 0, "model_id": panel.box.model_id}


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
        worked = {*bank_chapters()} & Record(Path.cwd()).chapters
        chapter = sorted(worked) or bank_chapters()[0]
    is_several = isinstance(chapter, Iterable) and not isinstance(chapter, str)
    asked = list(islice(chapter, 1000)) if is_several else [chapter]  # type: ignore[arg-type]
    found = list(dict.fromkeys(kind for x in asked for kind in _kinds_for(x, seed is None)))
    if not found:
        raise _no_drills(chapter)
    return Drill(_draw(found, seed), found)


def _no_drills(chapter: object) -> LmteachError:
    return LmteachError(
        f"There are no drills for {chapter!r:.40}. Give chapters' numbers, as in lt.drill(5) "
        f"or lt.drill([5, 6, 7]). These have drills: {listing(bank_chapters(), 30)}."
    )


def _draw(candidates: Sequence[Kind], seed: int | None) -> DrawnValue:
    if seed is not None:
        return candidates[int(np.random.default_rng(seed).integers(len(candidates)))].draw(seed)
    record = Record(Path.cwd())
    weights = [record.weight(kind.id) for kind in candidates]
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
