"""One student's result: the marks that count, their status, and what a marker should know."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from lmteach.classroom.grading.assess import Assessment
from lmteach.classroom.ledger.accounts import (
    PENALTY,
    TOTAL,
    Account,
    HandMark,
    Value,
    Work,
    comment_slot,
)
from lmteach.classroom.master import Master, Question
from lmteach.classroom.roster import Student
from lmteach.classroom.spreadsheet import number

GRADED, AWAITING, PARTLY = "graded", "awaiting marks", "partly graded"
UNGRADABLE, MISSING, STRANGER = "could not be graded", "missing", "not on the roster"


def shown(value: Value) -> str:
    """A mark or a comment, as a message quotes it."""
    if value is None:
        return "an empty cell"
    return repr(value) if isinstance(value, str) else number(value)


@dataclass
class Entry:
    """The marks and comments that count. A question that awaits its mark has the score None.

    `remarks` are for the marker. Each is a slot, and the rest of a sentence about it.
    """

    scores: dict[str, float | None] = field(default_factory=dict)
    automatic: dict[str, float] = field(default_factory=dict)
    by_hand: dict[str, float] = field(default_factory=dict)
    extra_credit: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    #: Slots whose mark or comment was given for an answer that has since changed.
    outdated: list[str] = field(default_factory=list)
    to_confirm: list[str] = field(default_factory=list)
    remarks: list[tuple[str, str]] = field(default_factory=list)
    penalty: float = 0.0
    seconds_late: float = 0.0

    @property
    def total(self) -> float | None:
        given = [score for score in self.scores.values() if score is not None]
        return round(max(sum(given) - self.penalty, 0), 2) if given else None

    @property
    def awaiting(self) -> list[str]:
        """The slots that keep the total from being final: unmarked, or to be confirmed."""
        return [name for name, score in self.scores.items() if score is None] + self.to_confirm

    def doubt(self, slot: str, remark: str) -> None:
        """Hold back the total until a marker has confirmed this slot."""
        self.remarks.append((slot, remark))
        if slot not in self.to_confirm:
            self.to_confirm.append(slot)


def entry_of(account: Account, master: Master) -> Entry:
    """What counts for `account`. It is empty if there is neither work nor anything by hand."""
    entry = Entry(automatic=account.automatic)
    for question in master.questions:
        _add_score(entry, account, question)
    for cell in master.commentable:
        _add_comment(entry, account, cell)
    dropped = [question.name for question in master.questions if not question.points]
    for slot in [*master.points_of, *map(comment_slot, master.commentable), PENALTY]:
        if slot not in dropped:
            _add_open_questions(entry, account, slot)
    total = account.standing(TOTAL)
    if account.work.digest:
        _add_open_questions(entry, account, TOTAL)
        if (penalty := account.standing(PENALTY)) and penalty.value is not None:
            entry.by_hand[PENALTY] = float(penalty.value)
            if not penalty.fits(account.work):
                entry.doubt(PENALTY, "was typed for earlier work.")
    elif set(entry.by_hand.values()) == {0} or (total and total.value == 0 and not entry.by_hand):
        entry.scores = {name: score or 0.0 for name, score in entry.scores.items()}
    elif not (entry.by_hand or entry.extra_credit or entry.comments or entry.to_confirm):
        return Entry()
    return entry


def _add_score(entry: Entry, account: Account, question: Question) -> None:
    name, mark = question.name, account.standing(question.name)
    score = account.automatic.get(name)
    if mark and (mark.value is not None or mark.extra_credit):
        if mark.value is not None:
            score = entry.by_hand[name] = min(float(mark.value), question.points)
        if mark.extra_credit:
            entry.extra_credit[name] = mark.extra_credit
            score = None if score is None else score + mark.extra_credit
        _add_doubts(entry, account, question, mark)
    entry.scores[name] = None if score is None else round(score, 2)


def _add_doubts(entry: Entry, account: Account, question: Question, mark: HandMark) -> None:
    name = question.name
    if not question.points:  # The question was dropped, so there is nothing to decide.
        if mark.value:
            entry.remarks.append((name, f"is worth 0, so its mark of {mark.value:g} is set aside."))
        return
    if mark.moved_from:
        entry.doubt(name, f"was marked while this work was in the folder of {mark.moved_from}.")
    if mark.out_of != question.points:
        given = f"{shown(mark.value)} of {mark.out_of:g}"
        entry.doubt(name, f"was marked {given}, and is now worth {question.points:g}.")
    elif float(mark.value or 0) > question.points:
        entry.remarks.append((name, f"was marked {shown(mark.value)}, but cannot pass its points."))
    if not mark.fits(account.work) and name not in entry.to_confirm:
        entry.outdated.append(name)
        remark = "changed since its mark."
        if not question.written and name in account.automatic:
            remark = (
                "has other code or another automatic mark than when it was overridden. "
                f"Without the override it would score {account.automatic[name]:g}."
            )
        entry.doubt(name, remark)


def _add_comment(entry: Entry, account: Account, cell: str) -> None:
    if (comment := account.standing(comment_slot(cell))) and comment.value:
        entry.comments[cell] = str(comment.value)
        if not comment.fits(account.work):
            entry.outdated.append(comment.slot)
        if comment.moved_from:
            entry.doubt(comment.slot, f"was written for {comment.moved_from}.")


def _add_open_questions(entry: Entry, account: Account, slot: str) -> None:
    """Add what a marker has yet to decide: a doubt that `grade` raised, or a second entry."""
    standing = account.standing(slot)
    if slot in account.work.doubts and not account.is_settled(slot):
        # The reasons to doubt a whole total are in the student's note already.
        reason = "." if slot == TOTAL else f": {account.work.doubts[slot]}"
        entry.doubt(slot, f"is in doubt{reason}")
    for rival in account.disputes(slot):
        kept = standing.value if standing else account.automatic.get(slot)
        rivals = f"{shown(kept)} counts, and another sheet gave {shown(rival.value)}"
        entry.doubt(slot, f"has two entries: {rivals}.")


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

    def note(self, name_of: Callable[[str], str]) -> str:
        """All that a marker should know, with each slot called what `name_of` calls it."""
        notes = list(self.warnings)
        if self.assessment is not None:
            notes += [*self.assessment.notes, *self.assessment.concerns]
        elif self.on_roster:
            notes.append("Nothing is in their folder of submitted work.")
            if self.entry.total is not None:
                notes.append("The marks were given by hand.")
        notes += [f"{name_of(slot)} {remark}" for slot, remark in self.entry.remarks]
        if self.entry.total is not None:
            unmarked = [name for name, score in self.entry.scores.items() if score is None]
            notes += [f"{name_of(name)} awaits a mark." for name in unmarked]
        return " ".join(notes)


def twins(rows: list[Row]) -> list[list[str]]:
    """The ids of each group of students who answered with the very same notebook."""
    authors = defaultdict(list)
    for row in rows:
        result = row.assessment
        if result and any(mark.given for mark in result.all_marks):
            text = tuple(cell.source for cell in result.work.notebook.cells)
            authors[text].append(row.student.id)
    return sorted(sorted(ids) for ids in authors.values() if len(ids) > 1)


def copiers(rows: list[Row]) -> list[Row]:
    """Those whose answers hold the master's own code."""
    return [row for row in rows if row.assessment and row.assessment.copied]
