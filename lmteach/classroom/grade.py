"""`lmteach course grade`: from submitted/ to marks, feedback and a class overview."""

# mypy: disable-error-code="import-untyped"

import os
import threading
from collections import Counter
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC
from pathlib import Path

import psutil
from nbgrader.utils import parse_utc
from tqdm import tqdm

from lmteach.classroom.collect import SKIPPED, left_out
from lmteach.classroom.course import Course
from lmteach.classroom.enrol import open_class, rename_advice
from lmteach.classroom.gradebook import require_released
from lmteach.classroom.grading.assess import Assessment, Assessor
from lmteach.classroom.grading.formgrader_notebook import review_notebook
from lmteach.classroom.grading.marking import points
from lmteach.classroom.ledger.accounts import PENALTY, TOTAL, describe_work, folder_digest
from lmteach.classroom.ledger.posting import Bookkeeper
from lmteach.classroom.ledger.results import AWAITING, PARTLY, Row, copiers, twins
from lmteach.classroom.ledger.sheet import SheetEdits, headings, write_sheet
from lmteach.classroom.master import Master
from lmteach.classroom.pages.feedback import clear_feedback, write_feedback
from lmteach.classroom.pages.overview import overview_page
from lmteach.classroom.platforms.download import LATE, NO_TIME, read_time
from lmteach.classroom.platforms.upload import clear_uploads, write_upload
from lmteach.classroom.roster import Student
from lmteach.classroom.runner.sandbox import confined, unconfined
from lmteach.classroom.spreadsheet import number
from lmteach.classroom.submission.reading import TIMESTAMP
from lmteach.classroom.submission.repair import repair
from lmteach.errors import LmteachError, listing
from lmteach.files import write_atomically


def grade(course: Course, assignment: str, *, sandbox: bool = True, force: bool = False) -> str:
    """Grade the class, storing each student's marks as they come, and say what is left to do."""
    master = Master.of(course, assignment)
    launcher = confined(course.root) if sandbox else unconfined()
    assessor = Assessor(course, master, launcher, force, threading.Event())
    name, results = master.assignment, course.folder("grades", master.assignment)
    with open_class(course) as (gradebook, students):
        require_released(gradebook, master)
        keeper = Bookkeeper(gradebook, course, master, students)
        edits = SheetEdits(results / "grades.csv", keeper)
        folders, digests, strangers = _submitted(keeper, students)
        _open_accounts(keeper, digests, edits)
        advice = {student: rename_advice(course, name, student) for student in students}
        assessed = {}
        for student in [student for student in folders if advice[student]]:
            note = "It is not graded until your instructor has confirmed your id."
            result = Assessment(student, folders.pop(student), repair([], master.handout))
            assessed[student] = _store(replace(result, notes=[note]), keeper, digests)
        with closing(_assess(assessor, folders)) as assessments:
            assessed |= {result.student: _store(result, keeper, digests) for result in assessments}

        # Marking may go on, in either place, until the very moment when the sheet is replaced.
        clear_uploads(course, name)
        while True:
            _take_hand_marks(keeper, edits)
            rows = [_row(s, assessed.get(s), advice[s], keeper) for s in students]
            if write_sheet(edits.path, rows + strangers, keeper, edits.last_read):
                break
        written = edits.path.read_bytes()
        totals = {row.student: row.final_total for row in rows}
        lines = write_upload(course, name, totals, master.points)
        lines += write_feedback(course, master, rows)
        if unclaimed := left_out(course, name):
            lines.append(unclaimed)
        overview = overview_page(rows + strangers, master, course.pass_percent)
        write_atomically(results / "overview.html", overview)
        if edits.taken:
            lines.append(f"Entries taken from grades.csv and its copies: {edits.taken}.")
        if edits.path.read_bytes() != written:
            lines.append("grades.csv has just been saved again. Run this again before you import.")
        lines = [*keeper.news, *_changes(rows, keeper), *lines]
        keeper.news = []
        keeper.save()
    return _summary(rows + strangers, lines, master, results.relative_to(course.root))


def _submitted(
    keeper: Bookkeeper, students: list[Student]
) -> tuple[dict[Student, Path], dict[str, str], list[Row]]:
    """Each student's folder, the digest of each account's work, and a row for each stranger."""
    folders: dict[Student, Path] = {}
    digests: dict[str, str] = {}
    strangers = []
    for home in sorted(keeper.course.step("submitted").glob("[!.]*")):
        if not (digest := folder_digest(folder := home / keeper.master.assignment)):
            continue
        student = keeper.owner_of(home.name) or Student(home.name)
        if student not in students:
            advice = (
                "If they have not left, add this id to the roster, or correct the folder's name."
            )
            strangers.append(Row(Student(home.name), warnings=[advice], on_roster=False))
            # Someone who has left the roster keeps their marks for as long as their work is here.
            digests[student.folder] = digest
        elif digests.setdefault(student.folder, digest) == digest:
            folders[student] = folder
        else:
            raise LmteachError(
                f"submitted/{folders[student].parent.name} and submitted/{home.name} both hold "
                f"work by {student.id}. Keep one, or `lmteach course rename --undo` their ids."
            )
    return folders, digests, strangers


def _open_accounts(keeper: Bookkeeper, digests: dict[str, str], edits: SheetEdits) -> None:
    """Take in the hand marks, and set aside those whose work has gone."""
    accounts = keeper.accounts
    submissions = keeper.gradebook.assignment_submissions(keeper.master.assignment)
    for name in sorted({submission.student_id for submission in submissions} - set(accounts)):
        owner = keeper.owner_of(name)
        keeper.adopt(name, digests.get(owner.folder if owner else name, ""))
    _take_hand_marks(keeper, edits)
    for account in accounts.values():
        if account.attempts[-1] and account.student not in digests:
            account.withdraw()
            keeper.news.append(f"Work has left {account.student}. Its marks come back if it does.")
    keeper.save()
    for account in [account for account in accounts.values() if not account.work.digest]:
        keeper.post(account)
        clear_feedback(keeper.course, keeper.master, account.student)


def _take_hand_marks(keeper: Bookkeeper, edits: SheetEdits) -> None:
    for account in keeper.accounts.values():
        keeper.take_from_formgrader(account)
    keeper.save()
    keeper.file_by_author()
    edits.take()
    keeper.file_by_author()  # A sheet may be older than a change of id.
    keeper.save()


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


def _store(result: Assessment, keeper: Bookkeeper, digests: dict[str, str]) -> Assessment:
    """Put one student's new work before the marker, with its automatic marks."""
    master, student, marks = keeper.master, result.student, result.marks or {}
    scores = {q.name: points(q.points, marks[q.name]) for q in master.questions if q.name in marks}
    if result.marks is not None:
        dropped = [question.name for question in master.questions if not question.points]
        blank = [name for name in result.work.blank if name not in result.doubts]
        scores |= dict.fromkeys([*blank, *dropped], 0.0)
    account = keeper.account(student.folder)
    keeper.take_from_formgrader(account)  # Until now, formgrader has shown the earlier work.
    account.received = _received(result.folder)
    work = describe_work(digests[student.folder], result.work.notebook.cells, scores, master)
    doubts = _doubts(result, keeper, account.received)
    account.hand_in(replace(work, doubts=doubts, author=result.folder.parent.name), scores)
    review = keeper.course.folder("autograded", master.assignment, student)
    write_atomically(review / master.path.name, review_notebook(result, master))
    keeper.post(account)
    for cell in result.work.notebook.cells:  # A class's figures would fill the memory.
        cell.get("outputs", []).clear()
    for shown in result.run.outputs.values():
        shown.pop("figures", None)
    return result


def _received(folder: Path) -> str:
    """When the exchange or the platform received the work, in UTC. It is empty if not known."""
    with suppress(OSError, ValueError, OverflowError):
        text = (folder / TIMESTAMP).read_text("utf-8-sig")[:100].strip()
        # nbgrader's reader knows more zones by name, but misreads an offset such as +0300.
        time = read_time(text)
        return str(parse_utc(time.astimezone(UTC) if time and time.tzinfo else text))
    return ""


def _doubts(result: Assessment, keeper: Bookkeeper, received: str) -> dict[str, str]:
    """What a marker must check before the total is final, by slot. It adds to the concerns."""
    course, name = keeper.course, keeper.master.assignment
    if result.marks is not None and course.released_data(name, result.student) is None:
        result.concerns.append(
            "No data were released to this id, so it was graded on a fresh draw. "
            "If the student had another id, run `lmteach course rename OLD_ID NEW_ID`."
        )
    if skipped := sorted(f"{SKIPPED}/{path.name}" for path in result.folder.glob(f"{SKIPPED}/*")):
        result.concerns.append(
            f"`collect` did not take the other work in {listing(skipped)}, which may be newer. "
            "To grade that, collect it again with --force."
        )
    doubts = {slot: text for slot, text in result.doubts.items() if keeper.master.points_of[slot]}
    if reasons := [*result.concerns, *result.run.stops.values()]:
        doubts[TOTAL] = " ".join(reasons)
    has_a_time = (result.folder / TIMESTAMP).exists() or {LATE, NO_TIME} & set(result.notes)
    if has_a_time and not received and course.charges_lateness:
        doubts[PENALTY] = "it is not known how late the work was. Type the penalty, or 0."
    return doubts


def _row(student: Student, result: Assessment | None, advice: str, keeper: Bookkeeper) -> Row:
    account = keeper.account(student.folder)
    keeper.take_from_formgrader(account)
    return Row(student, keeper.post(account), account.work, result, [advice] if advice else [])


def _changes(rows: list[Row], keeper: Bookkeeper) -> list[str]:
    """A line for each student whose marks differ from the last report, which these then replace."""
    lines, columns = [], headings(keeper.master)
    for row in rows:
        account = keeper.account(row.student.folder)
        now = row.entry.scores | {PENALTY: row.entry.penalty if row.entry.scores else None}
        changed = [
            f"{columns[slot]} {number(before)} to {number(now.get(slot)) or 'no mark'}"
            for slot, before in account.reported.items()
            if before is not None and before != now.get(slot)
            if slot != PENALTY or row.entry.scores
        ]
        if changed:
            lines.append(f"Changed for {row.student.id}: {', '.join(changed)}.")
        account.reported = now
    return lines


def _summary(rows: list[Row], news: list[str], master: Master, results: Path) -> str:
    counts, columns = Counter(row.status for row in rows).most_common(), headings(master)
    lines = [f"{master.assignment}: {', '.join(f'{n} {status}' for status, n in counts)}.", *news]
    lines += [
        f"  {row.student.id}: {row.status}. {row.note(columns)}" for row in rows if row.needs_a_look
    ]
    lines += [f"The very same notebook came from {listing(ids)}." for ids in twins(rows)]
    if ids := [row.student.id for row in copiers(rows)]:
        lines.append(f"The master's own code is in the answers of {listing(ids)}.")
    for question in master.questions:
        waiting = [
            row.student.id
            for row in rows
            if row.status in (AWAITING, PARTLY) and row.entry.scores[question.name] is None
        ]
        if waiting:
            heading = columns[question.name]
            lines.append(f"The written part {heading} awaits marks for {listing(waiting)}.")
    if any(row.entry.awaiting for row in rows):
        lines.append("Enter marks in formgrader or in grades.csv, then run this command again.")
    if any(row.entry.to_confirm for row in rows):
        lines.append("A total in doubt is held back. To confirm it, empty its to_confirm cell.")
    lines.append(f"See {results / 'grades.csv'}, {results / 'overview.html'} and feedback.")
    # Students' text must not reach the terminal as escape codes.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)
