"""Every mark and comment that was given by hand, with the work that it was given for.

Nothing is overwritten or deleted here. A change, a confirmation and a mark taken back are each
one more `HandMark`, and `Account.standing` says which one counts for the work that is in now.
Formgrader and grades.csv are two views of this ledger, and two ways to add to it.

A slot is one thing that a marker can enter: a question's mark, a cell's comment, the late penalty,
or their word on the total.
"""

import hashlib
import json
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

from nbformat import NotebookNode

from lmteach.classroom.master import Master, cell_name, is_test, is_written
from lmteach.classroom.submission.reading import RECEIPTS, file_digest, handed_in

#: The digest of work that was gone before the ledger first saw its marks.
UNKNOWN = "unknown"
#: These slots have spaces, which nbgrader does not allow in a question's name.
TOTAL, PENALTY = "the total", "late penalty"
Value = float | str | None


def comment_slot(cell: str) -> str:
    """The slot of a cell's comment. The slot of a question's mark is the question's name."""
    return f"{cell} comment"


@dataclass(frozen=True)
class Work:
    """What a marker had before them. With no `digest`, nothing was handed in.

    `answers` has a fingerprint of the part that each slot is about, and `points` what it was worth.
    `doubts` has what `grade` asked the marker to check, by slot. `author` is the id that the work
    was handed in under.
    """

    digest: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    author: str = ""


@dataclass(frozen=True)
class HandMark:
    """A mark or a comment. A `value` of None takes the earlier one back.

    `source` is formgrader or a version of the sheet. A `disputed` mark was typed without sight of
    another, so it is shown beside that one and does not count. `doubt` and `author` are those of
    the work that the marker saw. Only version 0.2.0 set `moved_from`, when it moved a mark from
    another student's account.
    """

    slot: str
    value: Value
    digest: str
    answer: str
    out_of: float
    serial: int
    source: str
    extra_credit: float | None = None
    disputed: bool = False
    moved_from: str = ""
    doubt: str = ""
    author: str = ""

    def fits(self, work: Work) -> bool:
        """Whether `work` has the answer that this was given for."""
        return self.answer == work.answers.get(self.slot, "")


@dataclass
class Account:
    """One student's marks for one assignment."""

    student: str
    work: Work = field(default_factory=Work)
    automatic: dict[str, float] = field(default_factory=dict)
    marks: list[HandMark] = field(default_factory=list)
    #: Each list holds the digests of work that replaced one another. Withdrawing work ends a list.
    attempts: list[list[str]] = field(default_factory=lambda: [[]])
    #: What was last put in the gradebook, and in which record. Any difference is a marker's.
    posted: dict[str, list[Any]] = field(default_factory=dict)
    posted_to: str = ""
    posted_extension: float = 0
    extension_seconds: float = 0
    #: The id that the extension was given to, if that was not this account's.
    extension_for: str = ""
    #: When the work was handed in, in UTC, if its folder says.
    received: str = ""
    #: The marks as `grade` last reported them.
    reported: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        saved.pop("shared", None)  # Version 0.2.0 stored this, to move marks between students.
        saved.setdefault("posted_extension", saved["extension_seconds"])
        marks = [HandMark(**mark) for mark in saved["marks"]]
        return replace(cls(**saved), work=Work(**saved["work"]), marks=marks)

    def hand_in(self, work: Work, automatic: dict[str, float]) -> None:
        """Take `work` in place of the last. Work that was withdrawn brings its marks back."""
        self.work, self.automatic = work, automatic
        *past, current = self.attempts
        returning = [digest for digests in past if work.digest in digests for digest in digests]
        self.attempts = [digests for digests in past if work.digest not in digests]
        self.attempts.append(list(dict.fromkeys([*returning, *current, work.digest])))

    def withdraw(self) -> None:
        """The work is gone, so the marks that it was given are set aside."""
        self.work, self.automatic, self.received = Work(points=self.work.points), {}, ""
        if self.attempts[-1]:
            self.attempts.append([])

    def history(self, slot: str) -> list[HandMark]:
        """The marks given to the present work, to attempts that it replaced, or to no work."""
        marks = [
            mark
            for mark in self.marks
            if mark.slot == slot
            and (
                mark.digest in ("", *self.attempts[-1])
                or (mark.digest == UNKNOWN and mark.fits(self.work))
            )
        ]
        return sorted(marks, key=lambda mark: mark.serial)

    def standing(self, slot: str) -> HandMark | None:
        """The mark that counts: the latest for this answer, or else the latest for another."""
        marks = [mark for mark in self.history(slot) if not mark.disputed]
        fitting = [m for m in marks if m.fits(self.work) or m.digest == self.work.digest]
        return (fitting or marks)[-1] if marks else None

    def disputes(self, slot: str) -> list[HandMark]:
        """The disputed marks, until somebody marks again."""
        return list(takewhile(lambda mark: mark.disputed, reversed(self.history(slot))))


def fingerprint(content: object) -> str:
    """A short digest of JSON data. The ledger stores these, so it must never change."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def folder_digest(folder: Path) -> str:
    """The same for the same work under any names, and empty if nothing was handed in."""
    paths = [path for path in handed_in(folder) if path.name not in RECEIPTS]
    notebooks = [path for path in paths if {".ipynb", ".zip"} & {*map(str.lower, path.suffixes)}]
    digests = set(map(file_digest, notebooks or paths))
    return fingerprint(sorted(digests)) if digests else ""


def describe_work(
    digest: str, cells: list[NotebookNode], automatic: dict[str, float], master: Master
) -> Work:
    """Fingerprint each answer among `cells`. Where none could be read, the whole work stands in.

    A written answer includes the unnamed cells around it. An automatic question's answer is the
    code since the question before, with the mark that it earned.
    """
    named = [place for place, cell in enumerate(cells) if cell_name(cell)]
    answers, code_from = {}, 0
    for before, place, after in zip([-1, *named], named, [*named[1:], len(cells)], strict=False):
        cell, name = cells[place], cell_name(cells[place])
        if is_test(cell):
            code = [c.source.strip() for c in cells[code_from:place] if c.cell_type == "code"]
            answers[name] = fingerprint([code, automatic.get(name)])
            code_from = place + 1
            continue
        around = [(c.source.strip(), c.get("attachments")) for c in cells[before + 1 : after]]
        answers[comment_slot(name)] = fingerprint(around)
        if is_written(cell):
            answers[name] = fingerprint(around)
    if not automatic:
        answers = {slot: fingerprint([answer, digest]) for slot, answer in answers.items()}
    whole = dict.fromkeys([*master.points_of, TOTAL, PENALTY], digest)
    return Work(digest, whole | answers, master.points_of)
