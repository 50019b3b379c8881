"""`lmteach course exam`: choose the kinds, draw them from the secret, and write what is missing."""

import json
import re
import tempfile
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property, partial
from itertools import zip_longest
from operator import attrgetter
from pathlib import Path

from lmteach.classroom.course import Course, keep_out_of_git
from lmteach.classroom.enrol import require_own_ids
from lmteach.classroom.exam.bank import Bank, own_kinds, proofread, read_text
from lmteach.classroom.exam.folder import Folder, Output
from lmteach.classroom.exam.papers import Paper, Press, total
from lmteach.classroom.exam.pools import canvas_zip, moodle_xml
from lmteach.classroom.exam.question import Question, blamed_on, fingerprint, worth
from lmteach.classroom.roster import Student, read_roster
from lmteach.classroom.student import identity
from lmteach.errors import LmteachError, listing, require_count
from lmteach.files import shipped_folder
from lmteach.practice.ids import Chapter

Mark = Callable[[Question], str]
POINTS_FOR_A_BOX = 2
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
    written: int | None = None,
    formulas: str | None = None,
    format: str = "pdf",
    variants: int | None = None,
) -> str:
    """Make an exam, or add what an existing one lacks, and say what was done."""
    if variants is not None:
        require_count("--variants", variants, 1, MOST_VARIANTS)
        if format not in POOLS:
            raise LmteachError("--variants goes with --format moodle or --format canvas.")
    keep_out_of_git(course.root / ".gitignore")
    with course.lock(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Folder(course.root, name)
        run = _Run(course, folder, Path(scratch))
        run.choose(chapters, questions, written)
        if formulas is not None:
            run.attach(formulas)
        lines = run.pool(format, variants) if format in POOLS else run.papers()
    kinds = [
        f"{n:>4}. {x.kind.id:<8} {x.kind.name}" + f" ({worth(x.points)})" * bool(x.points)
        for n, x in enumerate(run.trial, 1)
    ]
    which = "A new exam" if folder.is_new else "The exam"
    opening = f"{which} is in {folder.shown}, with these questions:"
    return "\n".join(filter(None, [opening, *kinds, total(run.trial), *lines]))


class _Run:
    """One run of the command. An exam that exists keeps the questions that it was made with."""

    def __init__(self, course: Course, folder: Folder, scratch: Path) -> None:
        self.course, self.folder, self.scratch = course, folder, scratch
        self.record, self.is_new = folder.record, folder.is_new

    def choose(self, chapters: str | None, questions: str | None, written: int | None) -> None:
        """Settle the kinds and their points, and try each kind."""
        bank, record = Bank(own_kinds(self.course.root)), self.record
        named = None if chapters is None else bank.read_chapters(chapters)
        count, ids = _count_or_ids(questions)
        if ids and (named or written is not None):
            raise LmteachError("Give --chapters and --written, or --questions with ids, not both.")
        if self.is_new and ids:
            record.questions = ids
        elif self.is_new:
            record.chapters = named or bank.chapters
            chosen = bank.choose(record.chapters, count, written, partial(self._seed, "choice"))
            record.questions = [kind.id for kind in chosen]
        self.own = {kind.id for kind in bank.own}
        self.kinds = [bank.find(id) for id in record.questions]
        self.written = sum(bool(kind.scheme) for kind in self.kinds)
        given = [(named, record.chapters), (ids, record.questions), (count, len(self.kinds))]
        if any(now not in (None, then) for now, then in [*given, (written, self.written)]):
            raise self._other_options()
        first = self._draw("trial")
        if self.is_new:
            record.points = [
                x.drawn.points or POINTS_FOR_A_BOX * (len(x.values) or 1) for x in first
            ]
        self.trial = self._draw("trial")
        for kind, one, other in zip(self.kinds, first, self.trial, strict=True):
            if one.answered != other.answered:
                raise LmteachError(
                    f"Question {kind.id} differs each time that it is drawn, so its paper "
                    "could not be made again. Take all its random numbers from `rng`."
                )
            if kind in bank.own:
                with blamed_on(kind):
                    proofread(kind)

    def attach(self, file: str) -> None:
        """Give a new exam its formula sheet: the instructor's file, or else the course's."""
        chapters = self.record.chapters or [kind.chapter for kind in self.kinds]
        if file and not file.lower().endswith(".md"):
            raise LmteachError(f"--formulas takes a .md file of Markdown, not {file}.")
        sheet = read_text(Path(file).expanduser()) if file else _course_formulas(chapters)
        if self.is_new:
            self.record.formulas = sheet
        elif sheet != self.record.formulas:
            raise self._other_options()

    @cached_property
    def press(self) -> Press:
        return Press(self.record.name, self.record.formulas, self.scratch)

    def _write(self, outputs: list[Output]) -> tuple[list[str], str]:
        if self.record.formulas:
            outputs = [Output("formulas.pdf", [], self.press.formula_sheet), *outputs]
        return self.folder.write(outputs, self.own)

    def _other_options(self) -> LmteachError:
        return LmteachError(
            f"{self.folder.shown} was made with other options, and nothing was changed. Leave them "
            "out to add to it. For other questions, give another name or delete it."
        )

    def _seed(self, *labels: str) -> int:
        """256 bits from the course's secret. Part of an exam's format: it must never change."""
        return self.course.secret_number("\n".join([f"exams/{self.record.name}", *labels]))

    def _draw(self, *labels: str, printed: Sequence[str] = ()) -> list[Question]:
        """One draw of each kind. `printed` has the fingerprints of a paper that was made before."""
        return [
            Question(kind, self._seed(*labels, kind.id), mark, points or 0)
            for kind, mark, points in zip_longest(self.kinds, printed, self.record.points)
        ]

    def pool(self, format: str, variants: int | None) -> list[str]:
        if variants and self.record.variants not in (None, variants):
            raise self._other_options()
        self.record.variants = variants = variants or self.record.variants or USUAL_VARIANTS
        drawn = [self._draw("variant", str(number)) for number in range(variants)]
        path, write = POOLS[format]
        pools, marks = list(zip(*drawn, strict=True)), _fingerprints(drawn, _answered)
        outputs = [Output(path, marks, partial(write, self.record.name, pools))]
        if format == "canvas" and self.written:
            outputs.append(Output("marking/canvas.pdf", marks, partial(self.press.schemes, pools)))
        added, outdated = self._write(outputs)
        state = "has" if path in added else "was there already, and has"
        return [
            f"{path} {state} the answers, so keep it private. Variants of each: {variants}.",
            *(f"Give the markers {x.path}, which has the mark schemes." for x in outputs[1:]),
            outdated,
        ]

    def _paper(self, id: str, name: str) -> Paper:
        """A student's paper. If it was made before, it has the draws that were printed."""
        printed = self.record.files.get(f"papers/{_file_name(id)}", [])
        return Paper(id, name, self._draw("paper", identity(id), printed=printed))

    def papers(self) -> list[str]:
        earlier = {id for batch in self.record.batches for id in batch}
        enrolled = self._enrol(read_roster(self.course.root))
        batches = [[self._paper(*pair) for pair in batch.items()] for batch in self.record.batches]
        papers = [paper for batch in batches for paper in batch if paper.id in enrolled]
        added, outdated = self._write([*_pdf_files(self.press, papers, batches)])
        new = sum(path.startswith("papers/") for path in added)
        lines = [
            f"Papers added: {new}. Papers already there: {len(papers) - new}. "
            "Nothing was overwritten.",
            "Students may see their own file in papers/. keys/ and marking/ hold the answers.",
            outdated,
        ]
        if (joined := sorted(enrolled.keys() - earlier)) and earlier - enrolled.keys():
            lines.append(
                f"Others have left the roster. If only the id of {listing(joined)} is new, run "
                "`lmteach course rename OLD_ID NEW_ID`, and they keep their first paper."
            )
        if printable := [path for path in added if path.startswith("print/")]:
            lines.append(f"To print the new papers all at once: {listing(printable)}")
        if misnamed := [paper.id for paper in papers if paper.name != enrolled[paper.id]]:
            lines.append(
                f"The roster now has other names for {listing(misnamed)}. To have those on the "
                "papers, delete their files and their batch's, and run this again."
            )
        if nameless := [paper.id for paper in papers if self.press.lacks(paper.name)]:
            lines.append(
                f"No font on this computer has the names of {listing(nameless)}. "
                "A paper made here shows their id, and a line to write the name on."
            )
        return lines

    def _enrol(self, students: list[Student]) -> dict[str, str]:
        """Record newcomers as one more batch. Returns today's names, by the papers' ids."""
        newcomers: dict[str, str] = {}
        batches, enrolled = self.record.batches, {}
        known = {identity(id): (id, batch) for batch in batches for id in batch}
        require_own_ids(self.course, students)
        self.course.students.update(students)
        # An older course has its ids only in its gradebook, and `release` reads them from there.
        if self.course.students.path.exists() or not (self.course.root / "gradebook.db").exists():
            self.course.students.save()
        for student in students:
            # A student whose id has changed keeps the first paper that they were given.
            ids = map(identity, [*self.course.students.former_ids(student), student.id])
            id, batch = next((known[x] for x in ids if x in known), (student.id, newcomers))
            enrolled[id] = student.name
            if id not in batch or not (self.folder.path / "papers" / _file_name(id)).exists():
                batch[id] = student.name
        if newcomers:
            batches.append(newcomers)
        return enrolled


def _course_formulas(chapters: Container[Chapter]) -> str:
    """The parts of the reference appendix's formula sheet that belong to these chapters."""
    notebook = json.loads((shipped_folder("notebooks") / "E_reference.ipynb").read_bytes())
    text = "\n\n".join("".join(cell["source"]) for cell in notebook["cells"])
    section = text.partition("\n## Formula sheet\n")[2].partition("\n## ")[0]
    opening, *parts = re.split(r"\n(?=### \d\d)", section)
    return "\n".join([opening, *(part for part in parts if int(part[4:6]) in chapters)])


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


def _pdf_files(press: Press, papers: list[Paper], batches: list[list[Paper]]) -> Iterator[Output]:
    def file(path: str, group: list[Paper], mark: Mark, make: Callable[..., bytes]) -> Output:
        lost = {(paper.id, x.kind.id) for paper in group for x in paper.questions if x.is_lost}
        marks = _fingerprints([paper.questions for paper in group], mark)
        return Output(path, marks, partial(make, *group), frozenset(lost))

    for paper in papers:
        yield file(f"papers/{_file_name(paper.id)}", [paper], _asked, press.papers)
        yield file(f"keys/{_file_name(paper.id)}", [paper], _answered, press.key)
    for number, batch in enumerate(batches, 1):
        yield file(f"print/batch-{number}.pdf", batch, _asked, press.papers)
        yield file(f"marking/batch-{number}.pdf", batch, _answered, press.marking_sheet)


def _fingerprints(drawn: Sequence[Sequence[Question]], mark: Mark) -> list[str]:
    """One for each question of the exam, over all its draws in a file."""
    return [fingerprint(map(mark, same_kind)) for same_kind in zip(*drawn, strict=True)]
