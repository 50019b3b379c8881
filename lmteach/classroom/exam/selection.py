"""Which kinds of question an exam has."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from lmteach.errors import LmteachError, listing, suggestion
from lmteach.practice import catalogue
from lmteach.practice.drawn import Kind
from lmteach.practice.ids import Chapter, chapter_of

USUAL_COUNT = 12


class Bank:
    """The course's kinds of question, and the instructor's own."""

    def __init__(self, own: Sequence[Kind]) -> None:
        self.own = [kind for kind in own if not kind.scheme]
        self._written = [kind for kind in own if kind.scheme]
        found = {*catalogue.bank_chapters(), *(kind.chapter for kind in self.own)}
        self.chapters: list[Chapter] = sorted(found, key=_chapter_order)

    def kinds(self, chapter: Chapter) -> list[Kind]:
        return [*(kind for kind in self.own if kind.chapter == chapter), *catalogue.kinds(chapter)]

    def find(self, id: str) -> Kind:
        """The kind with an id such as D5.1."""
        label = re.fullmatch(r"D(\d{1,2}|[A-Z])\.\d+", id)
        if not label:
            raise LmteachError(
                f"--questions is a count such as 12, or ids such as D5.1,D7.2, not {id!r:.40}."
            )
        chapter = chapter_of(label[1])
        if any(x.id == id and x.scheme for x in [*self._written, *catalogue.all_kinds(chapter)]):
            raise LmteachError(f"{id} is answered in words, and an exam cannot set it.")
        known = {kind.id: kind for kind in self.kinds(chapter)}
        if id not in known:
            raise LmteachError(f"There is no question {id}. {suggestion(id, known, 'ids there')}")
        return known[id]

    def read_chapters(self, text: str) -> list[Chapter]:
        """The chapters with questions among those that text such as "1-5,8" names."""
        chosen: set[Chapter] = set()
        for item in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split() or [""]:
            if span := re.fullmatch(r"(\d{1,2})-(\d{1,2})", item):
                named: Sequence[Chapter] = range(int(span[1]), int(span[2]) + 1)
            elif re.fullmatch(r"\d{1,2}|[A-Za-z]", item):
                named = [chapter_of(item)]
            else:
                raise LmteachError(f"--chapters is like 1-10 or 1-5,8, not {text!r:.40}.")
            if not (found := set(named).intersection(self.chapters)):
                raise LmteachError(
                    f"--chapters {item} has no questions. "
                    f"These chapters have some: {listing(self.chapters, 40)}."
                )
            chosen |= found
        return sorted(chosen, key=_chapter_order)

    def choose(
        self, chapters: Sequence[Chapter], count: int | None, lot: Callable[[str], int]
    ) -> list[Kind]:
        """Kinds spread evenly over the chapters, the instructor's first. `lot` breaks ties."""
        left = [kind for chapter in chapters for kind in self.kinds(chapter)]
        count = min(USUAL_COUNT, len(left)) if count is None else count
        if not 1 <= count <= len(left):
            raise LmteachError(
                f"--questions must be from 1 to {len(left)}, as those chapters have {len(left)} "
                f"kinds of question, not {count}."
            )
        left.sort(key=lambda kind: lot(kind.id))
        chosen: list[Kind] = []
        while len(chosen) < count:
            taken = Counter(kind.chapter for kind in chosen)
            chosen.append(min(left, key=lambda kind: (kind not in self.own, taken[kind.chapter])))
            left.remove(chosen[-1])
        return sorted(chosen, key=lambda x: (_chapter_order(x.chapter), int(x.id.split(".")[1])))


def _chapter_order(chapter: Chapter) -> tuple[bool, Chapter]:
    return isinstance(chapter, str), chapter
