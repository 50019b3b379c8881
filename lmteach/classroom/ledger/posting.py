"""Keeps the ledger and nbgrader's gradebook in step: formgrader's changes in, what counts out."""

# mypy: disable-error-code="import-untyped"

from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.preprocessors import AssignLatePenalties

from lmteach.classroom.course import QUIET, Course, first_line
from lmteach.classroom.gradebook import Records, resources
from lmteach.classroom.grading.formgrader_notebook import reviewed_cells
from lmteach.classroom.ledger.accounts import (
    PENALTY,
    UNKNOWN,
    Account,
    HandMark,
    Value,
    Work,
    comment_slot,
    describe_work,
)
from lmteach.classroom.ledger.results import Entry, entry_of
from lmteach.classroom.master import Master
from lmteach.classroom.roster import Student
from lmteach.classroom.spreadsheet import unquoted
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError


class Bookkeeper:
    """One assignment's accounts, by nbgrader's id for the student, and the `news` to report."""

    def __init__(
        self, gradebook: Gradebook, course: Course, master: Master, students: list[Student]
    ) -> None:
        self.gradebook, self.course, self.master = gradebook, course, master
        self.owner_of = course.students.owners(students)
        self.records = Records(gradebook, master.assignment)
        self.accounts = {
            student: Account.from_json(saved | {"student": student})
            for student, saved in self.records.load("account").items()
        }
        self.news: list[str] = self.records.load("news").get("", [])
        #: The number of the latest mark.
        self.serial = max((mark.serial for mark in self.marks()), default=0)
        self._cell_names: dict[str, str] = {}

    def marks(self) -> list[HandMark]:
        return [mark for account in self.accounts.values() for mark in account.marks]

    def new_mark(self, slot: str, value: Value, work: Work, source: str) -> HandMark:
        self.serial += 1
        answer, out_of = work.answers.get(slot, ""), work.points.get(slot, 0)
        mark = HandMark(slot, value, work.digest, answer, out_of, self.serial, source)
        return replace(mark, doubt=work.doubts.get(slot, ""), author=work.author)

    def account(self, student: str) -> Account:
        """A student's account. With no work in it, marks are out of the master's present points."""
        account = self.accounts.setdefault(student, Account(student))
        if not account.work.digest:
            account.work = Work(points=self.master.points_of, author=student)
        return account

    def home(self, student_id: str) -> Account:
        """The account that an id, past or present, belongs to today."""
        owner = self.owner_of(student_id)
        return self.account(owner.folder if owner else student_id)

    def file_by_author(self) -> None:
        """Put each mark in its author's account, which carries out a `rename` or its undoing."""
        for account in list(self.accounts.values()):
            latest = next((digests for digests in reversed(account.attempts) if digests), [])
            for mark in list(account.marks):
                author = mark.author or account.student
                if (home := self.home(author)) is not account:
                    account.marks.remove(mark)
                    home.marks.append(replace(mark, author=author))
                    if mark.digest in latest and mark.digest not in home.attempts[-1]:
                        home.attempts[-1].append(mark.digest)
            holder = account.extension_for or account.student
            if account.extension_seconds and (home := self.home(holder)) is not account:
                home.extension_seconds, home.extension_for = account.extension_seconds, holder
                account.extension_seconds, account.extension_for = 0, ""
            if account.reported and (home := self.home(account.student)) is not account:
                home.reported, account.reported = account.reported, {}
            if self.home(account.work.author or account.student) is not account:
                account.withdraw()

    def save(self) -> None:
        self.records.save("news", {"": self.news})
        self.records.save("account", {name: asdict(each) for name, each in self.accounts.items()})

    def adopt(self, student: str, digest: str) -> None:
        """Open an account for a submission that the gradebook had before there was a ledger."""
        notebook, account = self._find(student), self.account(student)
        automatic = {g.name: g.auto_score for g in notebook.grades if g.auto_score is not None}
        folder = self.course.step("autograded") / student / self.master.assignment
        cells = reviewed_cells(folder / self.master.path.name)
        if cells or automatic:
            work = describe_work(digest or UNKNOWN, cells, automatic, self.master)
            account.hand_in(work, automatic)
        self.take_from_formgrader(account)
        # In such a gradebook, a mark that still needs grading was given for an earlier answer.
        changed = {grade.name for grade in notebook.grades if grade.needs_manual_grade}
        account.marks = [
            replace(mark, answer=UNKNOWN) if mark.slot in changed else mark
            for mark in account.marks
        ]
        account.reported = entry_of(account, self.master).scores

    def take_from_formgrader(self, account: Account) -> None:
        """Add to the ledger whatever a marker has changed or resolved since it was posted."""
        if (notebook := self._find(account.student)) is None:
            return
        posted = account.posted if account.posted_to == notebook.id else {}
        now = self._contents(notebook)
        for slot, (value, extra_credit, open_to_marker) in now.items():
            *before, was_open = posted.get(slot, [None, None, False])
            if before != [value, extra_credit] or (was_open and not open_to_marker):
                mark = self.new_mark(slot, value, account.work, "formgrader")
                account.marks.append(replace(mark, extra_credit=extra_credit))
        seconds = (notebook.assignment.extension or timedelta()).total_seconds()
        if seconds != account.posted_extension:
            account.extension_seconds, account.extension_for = seconds, ""
        account.posted, account.posted_to, account.posted_extension = now, notebook.id, seconds

    def confirm(self, account: Account, slot: str, work: Work) -> None:
        """Give the mark that stands again, for the work that the marker was shown."""
        standing = account.standing(slot)
        value, extra_credit = (standing.value, standing.extra_credit) if standing else (None, None)
        if isinstance(value, float):
            value = min(value, self.master.points_of.get(slot, value))
        mark = self.new_mark(slot, value, work, "to_confirm")
        account.marks.append(replace(mark, extra_credit=extra_credit))

    def post(self, account: Account) -> Entry:
        """Store an account, and put what counts into the gradebook."""
        entry, notebook = entry_of(account, self.master), self._find(account.student)
        if entry.scores:
            notebook = notebook or self._add(account.student)
            self._fill_in(notebook, account, entry)
        elif notebook:  # nbgrader's own method for this would commit halfway.
            for record in [*notebook.grades, *notebook.comments, notebook, notebook.assignment]:
                self.gradebook.db.delete(record)
        self.records.save("account", {account.student: asdict(account)})
        if entry.scores:
            entry.seconds_late = notebook.assignment.total_seconds_late
            if entry.seconds_late > 0 and PENALTY not in entry.by_hand:
                self._charge_lateness(account.student)
            entry.penalty = float(notebook.late_submission_penalty or 0)
        return entry

    def _fill_in(self, notebook: Any, account: Account, entry: Entry) -> None:
        submission = notebook.assignment
        submission.extension = timedelta(seconds=account.extension_seconds) or None
        submission.timestamp = (
            datetime.fromisoformat(account.received) if account.received else None
        )
        notebook.late_submission_penalty = entry.by_hand.get(PENALTY)
        for name, grade in self._named(notebook.grades).items():
            grade.auto_score = entry.automatic.get(name)
            grade.manual_score = entry.by_hand.get(name)
            grade.extra_credit = entry.extra_credit.get(name)
            grade.needs_manual_grade = name in entry.awaiting
        for name, comment in self._named(notebook.comments).items():
            comment.manual_comment = entry.comments.get(name)
        account.posted, account.posted_to = self._contents(notebook), notebook.id
        account.posted_extension = account.extension_seconds

    def _charge_lateness(self, student: str) -> None:
        """Run nbgrader's plugin, which reads and writes through a connection of its own."""
        penalties = AssignLatePenalties(config=self.course.config, log=QUIET)
        try:
            penalties.preprocess(self.master.handout, resources(self.course, self.master, student))
        except Exception as error:  # The plugin is the instructor's own code.
            raise LmteachError(
                f"The late-penalty plugin failed for {student} with {type(error).__name__}: "
                f"{first_line(error)}"
            ) from None
        self.gradebook.db.expire_all()

    def _find(self, student: str) -> Any:
        """A student's submitted notebook as it is now, whatever formgrader has done, or None."""
        self.gradebook.db.expire_all()
        notebook, assignment = self.master.path.stem, self.master.assignment
        with suppress(MissingEntry):
            return self.gradebook.find_submission_notebook(notebook, assignment, student)
        return None

    def _add(self, student: str) -> Any:
        self.gradebook.update_or_create_student(student)
        with self.gradebook.db.no_autoflush:  # Otherwise SQLAlchemy warns of nbgrader's order.
            return self.gradebook.add_submission(self.master.assignment, student).notebooks[0]

    def _named(self, records: list[Any]) -> dict[str, Any]:
        """Grades or comments by their cell's name, which nbgrader would look up every time."""
        names = self._cell_names
        names |= {record.cell_id: record.name for record in records if record.cell_id not in names}
        return {names[record.cell_id]: record for record in records}

    def _contents(self, notebook: Any) -> dict[str, list[Any]]:
        """For each slot: what a marker entered, any extra credit, and whether it awaits them."""
        contents = {
            name: [grade.manual_score, grade.extra_credit or None, grade.needs_manual_grade]
            for name, grade in self._named(notebook.grades).items()
        }
        for name, comment in self._named(notebook.comments).items():
            contents[comment_slot(name)] = [comment.manual_comment or None, None, False]
        return contents


def record_authors(records: Records, ids: list[str]) -> None:
    """Fill in the author of one student's marks, where version 0.2.0 recorded none.

    It is the id of the first sheet that showed the work, or else of the last before the mark.
    """
    folders = {identity(student_id): Student(student_id).folder for student_id in ids}
    shown_as = [
        (folders[key], work["digest"], sheet["serial"])
        for sheet in sorted(records.load("sheet").values(), key=lambda sheet: sheet["order"])
        for row, work in zip(sheet["rows"], sheet["works"], strict=True)
        if (key := identity(unquoted(row["id"]))) in folders
    ]
    for name, account in records.load("account").items():
        if name in folders.values():
            for item in [account["work"], *account["marks"]]:
                same = [who for who, digest, _ in shown_as if digest and digest == item["digest"]]
                before = [who for who, _, serial in shown_as if serial < item.get("serial", 0)]
                item["author"] = item.get("author") or [*same, *before[::-1], name][0]
            account.setdefault("extension_for", account["work"]["author"])
            records.save("account", {name: account})
