"""One student's result: the marks that count, their status, and what a marker should know."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from lmteach.classroom.grading.assess import Assessment
from lmteach.classroom.ledger.accounts import PENALTY, TOTAL, Account, Value, Work, comment_slot
from lmteach.classroom.master import Master, Question
from lmteach.classroom.roster import Student
from lmteach.classroom.spreadsheet import number

GRADED, AWAITING, PARTLY = "graded", "awaiting marks", "partly graded"
UNGRADABLE, MISSING, STRANGER = "could not be graded", "missing", "not on the roster"


def _shown(value: Value) -> str:
    """A mark or a comment, as a message quotes it."""
    if value is None:
        return "an empty cell"
    return repr(value) if isinstance(value, str) else number(value)


@dataclass
class Entry:
    """The marks and comments that count. A question that awaits its mark has the score None.

    `to_confirm` has each slot that is in doubt, with the reasons that a marker is given.
    """

    scores: dict[str, float | None] = field(default_factory=dict)
    automatic: dict[str, float] = field(default_factory=dict)
    by_hand: dict[str, float] = field(default_factory=dict)
    extra_credit: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    #: The cells whose comment was written for an answer that has since changed.
    outdated: list[str] = field(default_factory=list)
    to_confirm: dict[str, list[str]] = field(default_factory=dict)
    penalty: float = 0.0
    seconds_late: float = 0.0

    @property
    def total(self) -> float | None:
        given = [score for score in self.scores.values() if score is not None]
        return round(max(sum(given) - self.penalty, 0), 2) if given else None

    @property
    def awaiting(self) -> list[str]:
        """The slots that keep the total from being final: unmarked, or to be confirmed."""
        return [*(name for name, score in self.scores.items() if score is None), *self.to_confirm]


def entry_of(account: Account, master: Master) -> Entry:
    """What counts for `account`. It is empty if there is neither work nor anything by hand."""
    entry = Entry(automatic=account.automatic)
    for question in master.questions:
        _add_score(entry, account, question)
    for cell in master.commentable:
        if (comment := account.standing(comment_slot(cell))) and comment.value:
            entry.comments[cell] = str(comment.value)
            if not comment.fits(account.work):
                entry.outdated.append(cell)
    for slot in [*master.points_of, *map(comment_slot, master.commentable), PENALTY, TOTAL]:
        points = master.points_of.get(slot)
        # A question with 0 points was dropped, so there is nothing to decide.
        if points != 0 and (reasons := list(_doubts(account, slot, points))):
            entry.to_confirm[slot] = reasons
    total = account.standing(TOTAL)
    if account.work.digest:
        if (penalty := account.standing(PENALTY)) and penalty.value is not None:
            entry.by_hand[PENALTY] = float(penalty.value)
    elif set(entry.by_hand.values()) == {0} or (total and total.value == 0 and not entry.by_hand):
        entry.scores = {name: score or 0.0 for name, score in entry.scores.items()}
    elif not (entry.by_hand or entry.extra_credit or entry.comments or entry.to_confirm):
        return Entry()
    return entry


def _add_score(entry: Entry, account: Account, question: Question) -> None:
    name, mark = question.name, account.standing(question.name)
    score = account.automatic.get(name)
    if mark and mark.value is not None:
        score = entry.by_hand[name] = min(float(mark.value), question.points)
    if mark and mark.extra_credit:
        entry.extra_credit[name] = mark.extra_credit
    entry.scores[name] = (
        None if score is None else round(score + entry.extra_credit.get(name, 0), 2)
    )


def _doubts(account: Account, slot: str, points: float | None) -> Iterator[str]:
    """Why a marker must look at a slot, as the rest of a sentence. Only a question has `points`."""
    mark, work = account.standing(slot), account.work
    if slot in work.doubts and not (mark and mark.fits(work) and mark.doubt == work.doubts[slot]):
        # The reasons to doubt a whole total are in the student's note already.
        yield "is in doubt." if slot == TOTAL else f"is in doubt: {work.doubts[slot]}"
    kept = mark.value if mark else account.automatic.get(slot)
    for rival in (rival.value for rival in account.disputes(slot) if rival.value != kept):
        yield f"has two entries: {_shown(kept)} counts, and another sheet gave {_shown(rival)}."
    if mark is None or (mark.value is None and not mark.extra_credit):
        return
    if mark.moved_from:
        yield f"was entered while this work was in the folder of {mark.moved_from}."
    if points and (mark.out_of != points or float(mark.value or 0) > points):
        yield f"was marked {_shown(mark.value)} of {mark.out_of:g}, and is worth {points:g}."
    if (points or slot == PENALTY) and not mark.fits(work):
        yield "changed since its mark."


@dataclass(frozen=True)
class Row:
    """One student's line in the results. `warnings` are sentences for the marker only."""

    student: Student
    entry: Entry = field(default_factory=Entry)
    work: Work = field(default_factory=Work)
    assessment: Assessment | None = None
    warnings: list[str] = field(default_factory=list)
    on_roster: bool = True

    @property
    def status(self) -> str:
        if not self.on_roster:
            return STRANGER
        if self.assessment is None:
            return MISSING
        if self.assessment.marks is None:
            return UNGRADABLE if self.entry.awaiting else GRADED
        if self.assessment.run.stops:
            return PARTLY
        return AWAITING if self.entry.awaiting else GRADED

    @property
    def final_total(self) -> float | None:
        """The total, once every question has its mark and nothing is in doubt."""
        return None if self.entry.awaiting else self.entry.total

    @property
    def needs_a_look(self) -> bool:
        """Whether the marks may be unfair: more is amiss than a written part that is unmarked."""
        result = self.assessment
        failed = self.status == UNGRADABLE or (result is not None and result.lost_to_error)
        is_begun = result is None and self.entry.total is not None and self.final_total is None
        return failed or is_begun or bool(self.warnings or self.entry.to_confirm)

    def note(self, headings: dict[str, str]) -> str:
        """All that a marker should know. Each slot is called by its heading in the sheet."""
        notes = list(self.warnings)
        if self.assessment is not None:
            notes += [*self.assessment.notes, *self.assessment.concerns]
        elif self.on_roster:
            notes.append("Nothing is in their folder of submitted work.")
        for slot, reasons in self.entry.to_confirm.items():
            notes += [f"{headings[slot]} {reason}" for reason in reasons]
        if self.entry.total is not None:
            unmarked = [name for name, score in self.entry.scores.items() if score is None]
            notes += [f"{headings[name]} awaits a mark." for name in unmarked]
        return " ".join(notes)


def twins(rows: list[Row]) -> list[list[str]]:
    """The ids of each group of students who answered with the very same notebook."""
    authors = defaultdict(list)
    for row in rows:
        result = row.assessment
        if result and any(mark.given for marks in (result.marks or {}).values() for mark in marks):
            text = tuple(cell.source for cell in result.work.notebook.cells)
            authors[text].append(row.student.id)
    return sorted(sorted(ids) for ids in authors.values() if len(ids) > 1)


def copiers(rows: list[Row]) -> list[Row]:
    """Those whose answers hold the master's own code."""
    return [row for row in rows if row.assessment and row.assessment.copied]
