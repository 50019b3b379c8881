"""One student's result: their marks, their status, and what a marker should know."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from lmteach.classroom.grading.assess import Assessment
from lmteach.classroom.ledger.accounts import Work
from lmteach.classroom.ledger.entry import Entry
from lmteach.classroom.roster import Student

GRADED, AWAITING, PARTLY = "graded", "awaiting marks", "partly graded"
UNGRADABLE, MISSING, STRANGER = "could not be graded", "missing", "not on the roster"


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
