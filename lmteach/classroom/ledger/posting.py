"""Keeps the ledger and nbgrader's gradebook in step: formgrader's changes in, what counts out."""

# mypy: disable-error-code="import-untyped"

from dataclasses import asdict, replace
from datetime import datetime, timedelta
from typing import Any

from nbgrader.api import Gradebook

from lmteach.classroom.gradebook import Book, load_records, save_record
from lmteach.classroom.grading.formgrader_notebook import reviewed_cells
from lmteach.classroom.ledger.accounts import (
    PENALTY,
    TOTAL,
    UNKNOWN,
    Account,
    Ledger,
    Work,
    comment_slot,
    describe_work,
)
from lmteach.classroom.ledger.results import Entry, entry_of, shown
from lmteach.classroom.roster import Student
from lmteach.classroom.roster_history import OwnerOf
from lmteach.classroom.spreadsheet import unquoted
from lmteach.classroom.student import identity

FORMGRADER = "formgrader"


class Bookkeeper:
    """The ledger of one assignment, as stored in its gradebook."""

    def __init__(self, book: Book, owner_of: OwnerOf) -> None:
        self.book, self.master, self.owner_of = book, book.master, owner_of
        #: Formgrader has no box for a total or a penalty, so their doubts show on this question.
        self._stand_in = min(self.master.questions, key=lambda question: question.written).name
        accounts = {
            student: Account.from_json(saved | {"student": student})
            for student, saved in book.load("account").items()
        }
        self.ledger = Ledger(accounts, book.load("news").get("", []))

    def account(self, student: str) -> Account:
        """A student's account. With no work in it, marks are out of the master's present points."""
        account = self.ledger.account(student)
        if not account.work.digest:
            account.work = Work(points=self.master.points_of, author=student)
        return account

    def home(self, student_id: str) -> Account:
        """The account that an id, past or present, belongs to today."""
        owner = self.owner_of(student_id)
        return self.account(owner.folder if owner else student_id)

    def file_by_author(self) -> None:
        """Put each mark in its author's account, which carries out a `rename` or its undoing."""
        for account in list(self.ledger.accounts.values()):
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

    def entry(self, account: Account) -> Entry:
        return entry_of(account, self.master)

    def save(self, *accounts: Account) -> None:
        """Store these accounts and the news, in one transaction."""
        for account in accounts:
            self.book.save("account", account.student, asdict(account))
        self.book.save("news", "", self.ledger.news)
        self.book.commit()

    def save_all(self) -> None:
        self.save(*self.ledger.accounts.values())

    def adopt(self, student: str, digest: str) -> None:
        """Open an account for a submission that the gradebook had before there was a ledger."""
        notebook, account = self.book.find(student), self.account(student)
        automatic = {g.name: g.auto_score for g in notebook.grades if g.auto_score is not None}
        folder = self.book.course.step("autograded") / student / self.master.assignment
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
        account.reported = {
            grade.name: round(grade.score, 2)
            for grade in notebook.grades
            if (grade.manual_score, grade.auto_score) != (None, None)
        }

    def take_from_formgrader(self, account: Account) -> None:
        """Add to the ledger whatever a marker has changed or resolved since it was posted."""
        if (notebook := self.book.find(account.student)) is None:
            return
        posted = account.posted if account.posted_to == notebook.id else {}
        now = self._contents(notebook)
        for slot, (value, extra_credit, open_to_marker) in now.items():
            *before, was_open = posted.get(slot, [None, None, False])
            if before != [value, extra_credit] or (was_open and not open_to_marker):
                if slot == self._stand_in and was_open and not open_to_marker:
                    for other in {TOTAL, PENALTY}.intersection(self.entry(account).to_confirm):
                        self.confirm(account, other, account.work)
                mark = self.ledger.new_mark(slot, value, account.work, FORMGRADER)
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
        mark = self.ledger.new_mark(slot, value, work, "to_confirm")
        account.marks.append(replace(mark, extra_credit=extra_credit))

    def withdraw(self, account: Account) -> None:
        """Set aside the marks for work that has left a student's folder."""
        before = self.entry(account)
        account.withdraw()
        after = self.entry(account)
        aside = [f"{n} {shown(s)}" for n, s in before.by_hand.items() if n not in after.by_hand]
        aside += [comment_slot(name) for name in before.comments if name not in after.comments]
        news = f"Work has left the folder of {account.student}, whose marks are cleared."
        if aside:
            news += f" These come back if it does: {', '.join(aside)}."
        self.ledger.news.append(news)

    def post(self, account: Account) -> Entry:
        """Store an account, and put what counts into the gradebook."""
        entry, notebook = self.entry(account), self.book.find(account.student)
        if not entry.scores:
            if notebook is not None:
                self.book.remove(notebook)
            self.save(account)
            return entry
        if notebook is None:
            notebook = self.book.add(account.student)
        submission, awaiting = notebook.assignment, set(entry.awaiting)
        submission.extension = timedelta(seconds=account.extension_seconds) or None
        submission.timestamp = (
            datetime.fromisoformat(account.received) if account.received else None
        )
        if awaiting & {TOTAL, PENALTY}:
            awaiting.add(self._stand_in)
        for name, grade in self.book.named(notebook.grades).items():
            grade.auto_score = entry.automatic.get(name)
            grade.manual_score = entry.by_hand.get(name)
            grade.extra_credit = entry.extra_credit.get(name)
            grade.needs_manual_grade = name in awaiting
        for name, comment in self.book.named(notebook.comments).items():
            comment.manual_comment = entry.comments.get(name)
        account.posted, account.posted_to = self._contents(notebook), notebook.id
        account.posted_extension = account.extension_seconds
        self.book.save("account", account.student, asdict(account))
        entry.seconds_late = submission.total_seconds_late
        entry.penalty = self.book.charge_lateness(notebook, entry.by_hand.get(PENALTY))
        self.save()
        return entry

    def _contents(self, notebook: Any) -> dict[str, list[Any]]:
        """For each slot: what a marker entered, any extra credit, and whether it awaits them."""
        contents = {
            name: [grade.manual_score, grade.extra_credit or None, grade.needs_manual_grade]
            for name, grade in self.book.named(notebook.grades).items()
        }
        for name, comment in self.book.named(notebook.comments).items():
            contents[comment_slot(name)] = [comment.manual_comment or None, None, False]
        return contents


def record_authors(gradebook: Gradebook, assignment: str, ids: list[str]) -> None:
    """Fill in the author of one student's marks, where version 0.2.0 recorded none.

    It is the id of the first sheet that showed the work, or else of the last before the mark.
    """
    folders = {identity(student_id): Student(student_id).folder for student_id in ids}
    sheets = load_records(gradebook, assignment, "sheet").values()
    shown_as = [
        (folders[key], work["digest"], sheet["serial"])
        for sheet in sorted(sheets, key=lambda sheet: sheet["order"])
        for row, work in zip(sheet["rows"], sheet["works"], strict=True)
        if (key := identity(unquoted(row["id"]))) in folders
    ]
    for name, account in load_records(gradebook, assignment, "account").items():
        if name in folders.values():
            for item in [account["work"], *account["marks"]]:
                same = [who for who, digest, _ in shown_as if digest and digest == item["digest"]]
                before = [who for who, _, serial in shown_as if serial < item.get("serial", 0)]
                item["author"] = item.get("author") or [*same, *before[::-1], name][0]
            account.setdefault("extension_for", account["work"]["author"])
            save_record(gradebook, assignment, "account", name, account)
    gradebook.db.commit()
