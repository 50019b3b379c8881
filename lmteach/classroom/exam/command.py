"""`lmteach course exam`: choose the kinds, draw them from the secret, and write what is missing."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

from lmteach.classroom.course import Course, keep_out_of_git
from lmteach.classroom.exam.canvas import canvas_zip
from lmteach.classroom.exam.folder import Folder, Output, Record
from lmteach.classroom.exam.moodle import moodle_xml
from lmteach.classroom.exam.own_questions import blamed_on, own_kinds
from lmteach.classroom.exam.papers import Paper, Press
from lmteach.classroom.exam.proofreading import proofread
from lmteach.classroom.exam.question import Question, fingerprint
from lmteach.classroom.exam.selection import Bank
from lmteach.classroom.roster import Student, read_roster
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError, listing, require_count

USUAL_VARIANTS = 30
MOST_VARIANTS = 500
_asked, _answered = attrgetter("asked"), attrgetter("answered")
POOLS = {"moodle": ("moodle.xml", moodle_xml), "canvas": ("canvas.zip", canvas_zip)}


def exam(
    course: Course,
    name: str,
    *,
    chapters: str | None = None,
    questions: str | None = None,
    format: str = "pdf",
    variants: int | None = None,
) -> str:
    """Make an exam, or add what an existing one lacks, and say what was done."""
    if variants is not None:
        require_count("--variants", variants, 1, MOST_VARIANTS)
        if format not in POOLS:
            raise LmteachError("--variants goes with --format moodle or --format canvas.")
    keep_out_of_git(course.root / ".gitignore")
    folder = Folder(course.root, name)
    with course.lock():
        which = "The exam" if folder.path.exists() else "A new exam"
        run = _Run(course, folder, chapters, questions)
        lines = run.pool(format, variants) if format in POOLS else run.papers()
    kinds = [f"{n:>4}. {kind.id:<8} {kind.name}" for n, kind in enumerate(run.kinds, 1)]
    return "\n".join([f"{which} is in {folder.shown}, with these questions:", *kinds, *lines])


class _Run:
    """One run of the command. An exam that exists keeps the questions that it was made with."""

    def __init__(
        self, course: Course, folder: Folder, chapters: str | None, questions: str | None
    ) -> None:
        self.course, self.folder = course, folder
        bank = Bank(own_kinds(course.root))
        named = None if chapters is None else bank.read_chapters(chapters)
        count, ids = _count_or_ids(questions)
        if ids and named:
            raise LmteachError("Give either --chapters, or --questions with ids, and not both.")
        earlier = folder.read()
        self.record = record = earlier or Record(folder.name, [], [])
        if earlier is None and ids:
            record.questions = ids
        elif earlier is None:
            record.chapters = named or bank.chapters
            chosen = bank.choose(record.chapters, count, partial(self._seed, "choice"))
            record.questions = [kind.id for kind in chosen]
        given = [(named, record.chapters), (ids, record.questions), (count, len(record.questions))]
        if any(now not in (None, then) for now, then in given):
            raise self._other_options()
        self.own = {kind.id for kind in bank.own}
        self.kinds = [bank.find(id) for id in record.questions]
        for first, again in zip(self._draw("trial"), self._draw("trial"), strict=True):
            if first.answered != again.answered:
                raise LmteachError(
                    f"Question {first.kind.id} differs each time that it is drawn, so its paper "
                    "could not be made again. Take all its random numbers from `rng`."
                )
        for kind in self.kinds:
            if kind in bank.own:
                with blamed_on(kind):
                    proofread(kind)

    def _other_options(self) -> LmteachError:
        record = self.record
        options = f"--questions {','.join(record.questions)}"
        if record.chapters:
            chapters = ",".join(map(str, record.chapters))
            options = f"--chapters {chapters} --questions {len(record.questions)}"
        options += f" --variants {record.variants}" if record.variants else ""
        return LmteachError(
            f"{self.folder.shown} was made with {options}, and nothing was changed. Leave these "
            "options out to add to it. For other questions, give another name or delete it."
        )

    def _seed(self, *labels: str) -> int:
        """256 bits from the course's secret. Part of an exam's format: it must never change."""
        return self.course.secret_number("\n".join([f"exams/{self.record.name}", *labels]))

    def _draw(self, *labels: str) -> list[Question]:
        return [Question(kind, self._seed(*labels, kind.id)) for kind in self.kinds]

    def pool(self, format: str, variants: int | None) -> list[str]:
        if variants and self.record.variants not in (None, variants):
            raise self._other_options()
        self.record.variants = variants = variants or self.record.variants or USUAL_VARIANTS
        drawn = [self._draw("variant", str(number)) for number in range(variants)]
        path, write = POOLS[format]
        make = partial(write, self.record.name, list(zip(*drawn, strict=True)))
        outputs = [Output(path, _fingerprints(drawn, _answered), make)]
        added = self.folder.write(self.record, outputs, self.own)
        state = "has" if added else "was there already, and has"
        return [
            f"{path} {state} the answers, so keep it private. Variants of each: {variants}.",
            *self.folder.outdated(self.record, outputs),
        ]

    def _paper(self, id: str, name: str) -> Paper:
        """A student's paper. If it was made before, it has the draws that were printed."""
        printed = self.record.files.get(f"papers/{_file_name(id)}") or [""] * len(self.kinds)
        questions = [
            Question(kind, self._seed("paper", identity(id), kind.id), mark)
            for kind, mark in zip(self.kinds, printed, strict=True)
        ]
        pairs = zip(questions, printed, strict=True)
        return Paper(
            id, name, questions, [x.kind.id for x, mark in pairs if mark and not x.fits(mark)]
        )

    def papers(self) -> list[str]:
        enrolled = self._enrol(read_roster(self.course.root))
        batches = [[self._paper(*pair) for pair in batch.items()] for batch in self.record.batches]
        papers = [paper for batch in batches for paper in batch if paper.id in enrolled]
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            press = Press(self.record.name, Path(scratch))
            outputs = _pdf_files(press, papers, batches)
            added = self.folder.write(self.record, outputs, self.own)
            nameless = [paper.id for paper in papers if press.lacks(paper.name)]
        new = sum(path.startswith("papers/") for path in added)
        lines = [
            f"Papers added: {new}. Papers already there: {len(papers) - new}. "
            "Nothing was overwritten.",
            "Students may see their own file in papers/. keys/ and marking/ hold the answers.",
            *self.folder.outdated(self.record, outputs),
        ]
        if printable := [path for path in added if path.startswith("print/")]:
            lines.append(f"To print the new papers all at once: {listing(printable)}")
        if misnamed := [paper.id for paper in papers if paper.name != enrolled[paper.id]]:
            lines.append(
                f"The roster now has other names for {listing(misnamed)}. To have those on the "
                "papers, delete their files and their batch's, and run this again."
            )
        if nameless:
            lines.append(
                f"No font on this computer has the names of {listing(nameless)}. "
                "A paper made here shows their id, and a line to write the name on."
            )
        return lines

    def _enrol(self, students: Sequence[Student]) -> dict[str, str]:
        """Record newcomers as one more batch. Returns today's names, by the papers' ids."""
        newcomers: dict[str, str] = {}
        batches, enrolled = self.record.batches, {}
        known = {identity(id): (id, batch) for batch in batches for id in batch}
        present = {identity(student.id) for student in students}
        self.course.students.update(list(students))
        # `rename` knows only saved ids. An older course's are first read from its gradebook.
        if self.course.students.path.exists() or not (self.course.root / "gradebook.db").exists():
            self.course.students.save()
        for student in students:
            # A student whose id has changed keeps the paper that they were given.
            former = map(identity, self.course.students.former_ids(student))
            ids = [identity(student.id), *(x for x in former if x not in present)]
            id, batch = next((known[x] for x in ids if x in known), (student.id, newcomers))
            enrolled[id] = student.name
            if id not in batch or not (self.folder.path / "papers" / _file_name(id)).exists():
                batch[id] = student.name
        if newcomers:
            batches.append(newcomers)
        return enrolled


def _count_or_ids(questions: str | None) -> tuple[int | None, list[str] | None]:
    if questions is None:
        return None, None
    ids = questions.upper().replace(",", " ").split() or [""]
    if len(ids) == 1 and ids[0].isdecimal() and len(ids[0]) < 10:
        return int(ids[0]), None
    if len(set(ids)) < len(ids):
        raise LmteachError("--questions names a question twice. Give each id once.")
    return None, ids


def _file_name(id: str) -> str:
    return f"{Student(id).folder}.pdf"


def _pdf_files(press: Press, papers: list[Paper], batches: list[list[Paper]]) -> list[Output]:
    files = []

    def add(
        path: str, group: list[Paper], mark: Callable[[Question], str], make: Callable[[], bytes]
    ) -> None:
        lost = frozenset((paper.id, id) for paper in group for id in paper.lost)
        files.append(Output(path, _fingerprints([x.questions for x in group], mark), make, lost))

    for paper in papers:
        add(f"papers/{_file_name(paper.id)}", [paper], _asked, partial(press.papers, [paper]))
        add(f"keys/{_file_name(paper.id)}", [paper], _answered, partial(press.key, paper))
    for number, batch in enumerate(batches, 1):
        add(f"print/batch-{number}.pdf", batch, _asked, partial(press.papers, batch))
        add(f"marking/batch-{number}.pdf", batch, _answered, partial(press.marking_sheet, batch))
    return files


def _fingerprints(
    drawn: Sequence[Sequence[Question]], mark: Callable[[Question], str]
) -> list[str]:
    """One for each question of the exam, over all its draws in a file."""
    return [fingerprint(map(mark, same_kind)) for same_kind in zip(*drawn, strict=True)]
