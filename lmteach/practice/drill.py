"""`drill`: a freshly drawn question, to be worked with paper and a calculator."""

from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import Path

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
from lmteach.practice.saved_work import SavedWork

LARGEST_SEED = 2**63 - 1
MISS_WEIGHT = 3  # One exercise that is not yet right makes its chapter four times as likely.
HOW_TO_ROUND = "Give at least three significant digits."


class Drill(Document):
    """A drawn question. Its `id` names this very draw, for `lt.check`, `lt.hint` and so on."""

    def __init__(self, drawn: DrawnValue) -> None:
        self.id, self._drawn = drawn.id, drawn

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
        drawn = self._drawn
        options = [remark(f"({k}) {x}", maths=True) for k, x in drawn.options.items() if k != x]
        how = [remark(text) for text in self._how_to_answer()]
        return [Panel(f"Question {self.id}", [*drawn.question(), *options, *how])]

    def _how_to_answer(self) -> tuple[str, str]:
        if self._drawn.scheme:
            return "Answer in words, and then mark yourself.", f'`lt.solution("{self.id}")`'
        right = self._drawn.right_answer()
        parts = right if isinstance(right, tuple) else (right,)
        counts = sum(isinstance(part, Integral) for part in parts)
        if self._drawn.options:
            wanted = "Answer with a letter, in quotes."
        elif counts == len(parts):
            wanted = "Answer in whole numbers."
        else:
            wanted = f"{HOW_TO_ROUND} Give a count in full." if counts else HOW_TO_ROUND
        blanks = ", ".join(["..."] * len(parts))
        form = f"({blanks})" if len(parts) > 1 else blanks
        return wanted, f'`lt.check("{self.id}", {form})`'

    def _repr_markdown_(self) -> str:
        return as_markdown(self.page())


@with_advice
def drill(chapter: int | str | Drill | None = None, seed: int | None = None) -> Drill:
    """A fresh question on a chapter. R's `exams::exams2html`.

    With no chapter, it is from those that your saved notebooks show work on, most often where you
    went wrong. A chapter and a `seed` always give the same question, which is one that is checked.
    An id in place of the chapter, such as "D5.2", asks for another question of that kind.
    """
    in_chapter = all_kinds if seed is None else kinds
    if seed is None:
        seed = int(np.random.default_rng().integers(10_000, 100_000))
    require_count("seed", seed, 0, LARGEST_SEED)
    rng = np.random.default_rng(seed)
    candidates = _kinds_for(_chapter_to_revise(rng) if chapter is None else chapter, in_chapter)
    return Drill(candidates[int(rng.integers(len(candidates)))].draw(seed))


def _chapter_to_revise(rng: np.random.Generator) -> int:
    work = SavedWork.in_folder(Path.cwd())
    chapters = [number for number in bank_chapters() if number in work.chapters]
    chapters, misses = chapters or bank_chapters()[:1], work.misses()
    weights = np.array([1 + MISS_WEIGHT * misses[number] for number in chapters])
    return int(rng.choice(chapters, p=weights / weights.sum()))


def _kinds_for(
    chapter: int | str | Drill, in_chapter: Callable[[int], Sequence[Kind]]
) -> Sequence[Kind]:
    label = chapter.id if isinstance(chapter, Drill) else str(chapter).strip()
    if draw := DRAWN_ID.fullmatch(label):
        label = draw["kind"]
    if KIND_ID.fullmatch(label):
        return [find_kind(label)]
    if not (label.isdecimal() and int(label) in bank_chapters()):
        raise LmteachError(
            f"There are no drills for {chapter!r:.40}. Give one chapter's number, as in "
            f"lt.drill(5). These have drills: {listing(bank_chapters(), 30)}."
        )
    return in_chapter(int(label))
