"""`lmteach course grade`: from submitted/ to marks, feedback and a class overview."""

import os
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path

import psutil
from tqdm import tqdm

from lmteach.classroom.course import Course
from lmteach.classroom.enrol import open_class, rename_advice
from lmteach.classroom.gradebook import Book
from lmteach.classroom.grading.assess import Assessment, Assessor
from lmteach.classroom.grading.formgrader_notebook import review_notebook
from lmteach.classroom.grading.marking import points
from lmteach.classroom.grading.results import Row
from lmteach.classroom.grading.summary import changes, summary
from lmteach.classroom.ledger.fingerprint import describe_work, folder_digest
from lmteach.classroom.ledger.posting import Bookkeeper
from lmteach.classroom.ledger.sheet import write_sheet
from lmteach.classroom.ledger.sheet_edits import SheetEdits
from lmteach.classroom.master import Master
from lmteach.classroom.pages.feedback import clear_feedback, write_feedback
from lmteach.classroom.pages.overview import overview_page
from lmteach.classroom.platforms.upload import write_upload
from lmteach.classroom.roster import Student
from lmteach.classroom.roster_history import OwnerOf
from lmteach.classroom.runner.sandbox import confined, unconfined
from lmteach.errors import LmteachError
from lmteach.files import write_atomically


def grade(course: Course, assignment: str, *, sandbox: bool = True, force: bool = False) -> str:
    """Grade the class, storing each student's marks as they come, and say what is left to do."""
    master = Master.of(course, assignment)
    launcher = confined(course.root) if sandbox else unconfined()
    assessor = Assessor(course, master, launcher, force, threading.Event())
    results = course.folder("grades", master.assignment)
    with open_class(course) as (gradebook, students, renamed):
        book, owner_of = Book(gradebook, course, master), course.students.owners(students)
        book.require_released()
        keeper = Bookkeeper(book)
        keeper.ledger.news += renamed
        folders, strangers = _submitted(keeper, owner_of)
        edits = SheetEdits(results / "grades.csv", keeper, owner_of)
        _follow_work(keeper, owner_of, edits)
        with closing(_assess(assessor, folders)) as assessments:
            assessed = {result.student: _store(result, keeper) for result in assessments}

        # Marking may have gone on, in either place, while the class was being graded.
        _take_hand_marks(keeper, edits)
        rows = [_row(student, assessed.get(student), keeper) for student in students]
        try:
            write_sheet(results / "grades.csv", rows + strangers, keeper)
        finally:
            lines = write_feedback(course, master, rows)
            write_atomically(results / "overview.html", overview_page(rows + strangers, master))
        totals = {row.student: row.final_total for row in rows}
        lines += write_upload(course, master.assignment, totals, master.points)
        if edits.taken:
            lines.append(f"Marks taken from your edits to grades.csv: {edits.taken}.")
        lines = [*keeper.ledger.news, *changes(rows, keeper), *lines]
        keeper.ledger.news = []
        keeper.save_all()
    return summary(rows + strangers, lines, master, results.relative_to(course.root))


def _submitted(keeper: Bookkeeper, owner_of: OwnerOf) -> tuple[dict[Student, Path], list[Row]]:
    """Each student's folder, and a row for each that is nobody's. It fills `ledger.holdings`."""
    holdings, known = keeper.ledger.holdings, {*keeper.ledger.accounts, *keeper.book.students()}
    folders: dict[Student, Path] = {}
    strangers = []
    for home in sorted(keeper.book.course.step("submitted").glob("[!.]*")):
        if not (digest := folder_digest(folder := home / keeper.master.assignment)):
            continue
        if (student := owner_of(home.name)) is None:
            advice = "Add this id to the roster, or rename the folder in submitted/."
            strangers.append(Row(Student(home.name), warnings=[advice], on_roster=False))
            # Someone who has left the roster keeps their marks for as long as their work is here.
            holdings |= {name: digest for name in known if name.casefold() == home.name.casefold()}
        elif holdings.setdefault(student.folder, digest) == digest:
            folders[student] = folder
        else:
            raise LmteachError(
                f"submitted/{folders[student].parent.name} and submitted/{home.name} both hold "
                f"work by {student.id}. Keep one."
            )
    return folders, strangers


def _follow_work(keeper: Bookkeeper, owner_of: OwnerOf, edits: SheetEdits) -> None:
    """Take in the hand marks, then let them follow any work that has moved or gone."""
    ledger = keeper.ledger
    for name in sorted(set(keeper.book.students()) - set(ledger.accounts)):
        student = owner_of(name)
        keeper.adopt(name, ledger.holdings.get(student.folder if student else name, ""))
    _take_hand_marks(keeper, edits)
    for account in list(ledger.accounts.values()):
        student = owner_of(account.student)
        if student and student.folder != account.student:
            ledger.merge(account, keeper.account(student.folder))
    ledger.follow_work()
    absent = [a for a in ledger.accounts.values() if a.student not in ledger.holdings]
    for account in absent:
        if account.work.digest:
            keeper.withdraw(account)
    keeper.save_all()
    for account in absent:
        keeper.post(account)
        clear_feedback(keeper.book.course, keeper.master, account.student)


def _take_hand_marks(keeper: Bookkeeper, edits: SheetEdits) -> None:
    for account in keeper.ledger.accounts.values():
        keeper.take_from_formgrader(account)
    keeper.save_all()
    edits.take()
    keeper.save_all()


def _assess(assessor: Assessor, folders: dict[Student, Path]) -> Generator[Assessment, None, None]:
    """Each assessment as it finishes, with as many under way as the cores and the memory allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    room = int(psutil.virtual_memory().available / 2**20 / assessor.course.limits.memory_mb)
    pool = ThreadPoolExecutor(max(1, min(cores or 1, room)))
    try:
        done = as_completed([pool.submit(assessor.assess, *pair) for pair in folders.items()])
        title = f"Grading {assessor.master.assignment}"
        for future in tqdm(done, title, len(folders), unit="student"):
            yield future.result()
    finally:
        assessor.cancelled.set()
        pool.shutdown(cancel_futures=True)


def _store(result: Assessment, keeper: Bookkeeper) -> Assessment:
    """Put one student's new work before the marker, with its automatic marks."""
    master, student, marks = keeper.master, result.student, result.marks or {}
    scores = {q.name: points(q, marks[q.name]) for q in master.questions if q.name in marks}
    if result.marks is not None:
        dropped = [question.name for question in master.questions if not question.points]
        scores |= dict.fromkeys([*result.work.blank, *dropped], 0.0)
    account, digest = keeper.account(student.folder), keeper.ledger.holdings[student.folder]
    keeper.take_from_formgrader(account)  # Until now, formgrader has shown the earlier work.
    account.hand_in(describe_work(digest, result.work.notebook.cells, scores, master), scores)
    review = keeper.book.course.folder("autograded", master.assignment, student)
    write_atomically(review / master.path.name, review_notebook(result, master))
    keeper.post(account, result.folder)
    for cell in result.work.notebook.cells:  # A class's figures would fill the memory.
        cell.get("outputs", []).clear()
    for shown in result.run.outputs.values():
        shown.pop("figures", None)
    return result


def _row(student: Student, result: Assessment | None, keeper: Bookkeeper) -> Row:
    account = keeper.account(student.folder)
    keeper.take_from_formgrader(account)
    warnings = _data_warnings(result, keeper) if result else []
    return Row(student, keeper.post(account), account.work, result, warnings)


def _data_warnings(result: Assessment, keeper: Bookkeeper) -> list[str]:
    """Why a student may have been graded on other data than they worked on."""
    course, name, student = keeper.book.course, keeper.master.assignment, result.student
    if course.released_data(name, student) is None:
        unreleased = "No data were released to this id, so it was graded on a fresh draw."
        return [f"{unreleased} {rename_advice(course, name, student, recent_only=False)}".strip()]
    all_right = all(mark.share == 1 for mark in result.all_marks)
    advice = rename_advice(course, name, student, recent_only=True)
    return [advice] if advice and not all_right else []
