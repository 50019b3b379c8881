"""A term played at random on a real course folder, beside a simple model of its hand marks.

Every student has the same name. Every answer, mark and comment is unique, so each can be traced.
The model is one dictionary: the latest mark that each student was given for each answer.
"""

import copy
import itertools
import re
import shutil
from dataclasses import dataclass, field

from lmteach.classroom.course import Course
from lmteach.classroom.roster import Student
from lmteach.cli import main

from .school import (
    answered,
    comment_in_formgrader,
    feedback,
    gradebook,
    hand_in,
    mark_in_formgrader,
    save_sheet,
    sheet,
)

QUESTIONS = ("centre", "essay")
AUTOMATIC = {"data.x.std()": "4", "data.x.std(ddof=0)": "3", "-1": "2"}


@dataclass(frozen=True)
class Work:
    author: str
    centre: str
    essay: str
    automatic: str
    number: int


@dataclass(eq=False)
class Person:
    name: str
    id: str
    folder: str
    enrolled: bool = True
    in_question: bool = False
    work: Work | None = None
    put_away: Work | None = None
    graded_as: str = ""
    graded_work: Work | None = None


@dataclass
class OpenSheet:
    rows: dict
    shows: dict
    marks_before: int
    typed: dict = field(default_factory=dict)
    read: set = field(default_factory=set)


class Term:
    def __init__(self, root, rng):
        self.root, self.rng, self.counter = root, rng, itertools.count(1)
        self.people = [Person(f"Sample {i}", i, i) for i in ("ann", "bo", "cy")]
        self.values = (f"{n / 100:g}" for n in range(1, 200) if n % 100)
        self.latest, self.disputed, self.given_for, self.log = {}, {}, {}, []
        self.sheets, self.saved, self.last_seen, self.comments = [], None, {}, {}
        self.write_roster()
        for person in self.people:
            self.give_data(person)
        assert main(["course", "confirm", "bo", "cy"]) == 0

    # What students and their files do.

    def new_work(self, author, earlier=None):
        number, sd = next(self.counter), self.rng.choice(list(AUTOMATIC))
        centre, automatic = f"mean = data.x.mean()\nsd = {sd}  # {number}", AUTOMATIC[sd]
        essay = f"Essay {number}."
        if earlier and self.rng.random() < 0.4:
            essay = earlier.essay
        elif earlier and self.rng.random() < 0.5:
            centre, automatic = earlier.centre, earlier.automatic
        return Work(author.name, centre, essay, automatic, number)

    def place(self, person, work):
        person.work = work
        shutil.rmtree(self.root / "submitted" / person.folder, ignore_errors=True)
        if work:
            notebook = answered(self.root, centre_answer=work.centre, essay=work.essay)
            hand_in(self.root, person.folder, notebook)

    def resubmit(self, person):
        own = person.enrolled and person.work and person.work == person.graded_work
        earlier = person.work if own and person.work.author == person.name else None
        self.place(person, self.new_work(person, earlier))

    def misfile(self, person):
        person.put_away = person.work
        author = self.rng.choice([other for other in self.people if other is not person])
        self.place(person, self.new_work(author))

    def move_misfiled(self, _):
        for person in self.people:
            if (work := person.work) and work.author != person.name:
                self.swap_with_put_away(person)
                person.put_away = None
                for author in (other for other in self.people if other.name == work.author):
                    self.place(author, work)

    def swap_with_put_away(self, person):
        work, person.put_away = person.put_away, person.work
        self.place(person, work)

    # What the instructor does.

    def write_roster(self):
        rows = [f"{person.id},Sample Namesake\n" for person in self.people if person.enrolled]
        self.rng.shuffle(rows)
        (self.root / "roster.csv").write_text("".join(["id,name\n", *rows]))

    def give_data(self, person):
        course = Course(self.root)
        path = course.data_file("small", Student(person.id))
        path.write_text(course.released_data("small", Student("007")))

    def change_id(self, person):
        if person.enrolled and not person.in_question:
            old_id = person.id
            person.id = self.rng.choice([person.id.swapcase(), f"id{next(self.counter)}"])
            self.write_roster()
            assert main(["course", "rename", old_id, person.id]) == 0
            if self.rng.random() < 0.5:
                work = person.work
                self.place(person, None)
                person.folder = person.id
                self.place(person, work)

    def give_way_to_a_namesake(self, person):
        """One student leaves, and another hands in the very same file."""
        if person.enrolled and person.id == person.graded_as and not person.in_question:
            new_id = f"new{next(self.counter)}"
            namesake = Person(new_id, new_id, new_id, in_question=True)
            self.people[self.people.index(person)] = namesake
            self.write_roster()
            self.give_data(namesake)
            self.place(namesake, person.work)

    def confirm_newcomers(self, _):
        for person in self.people:
            if person.in_question:
                assert main(["course", "confirm", person.id]) == 0
                person.in_question = False

    def leave_or_return(self, person):
        person = next((other for other in self.people if not other.enrolled), person)
        if person.enrolled and person.work != person.graded_work:
            return  # Work that was never graded has no place in the model.
        if person.id == person.graded_as == person.folder and not person.in_question:
            person.enrolled = not person.enrolled
            self.write_roster()

    def mark_in_formgrader(self, person):
        if person.graded_work:
            question, value = self.rng.choice(QUESTIONS), next(self.values)
            mark_in_formgrader(self.root, person.graded_as, question, float(value))
            self.record(person, question, getattr(person.graded_work, question), value)
            self.comments[text := f"Comment {value}."] = person
            comment_in_formgrader(self.root, person.graded_as, "essay", text)

    def type_and_save(self, person):
        """Type a mark into either marker's copy of the newest sheet, or of an older one."""
        opened = self.rng.choice([*self.sheets[-8:], *self.sheets[-2:]])
        if person in opened.shows and opened.shows[person][1]:
            question, value = self.rng.choice(QUESTIONS), next(self.values)
            opened.rows[opened.shows[person][0]][question] = value
            opened.typed[person, question] = value
        save_sheet(self.root, opened.rows.values(), self.rng.choice(",;"))
        self.saved = opened

    # The model.

    def record(self, person, question, answer, value):
        self.latest[person, answer], self.given_for[value] = value, (person, answer)
        self.log.append((person, question, answer))
        self.disputed = {
            v: key for v, key in self.disputed.items() if key[:2] != (person, question)
        }

    def read_sheet(self):
        for (person, question), value in self.saved.typed.items() if self.saved else []:
            if value in self.saved.read:
                continue
            self.saved.read.add(value)
            answer = getattr(self.saved.shows[person][1], question)
            later = self.log[self.saved.marks_before :]
            unseen = {other for *key, other in later if key == [person, question]}
            if unseen == {answer} and self.latest.get((person, answer)):
                self.given_for[value] = (person, answer)
                self.disputed[value] = (person, question, answer)
                continue
            self.record(person, question, answer, value)
            if unseen:  # It is a dispute if the other mark's work is still in. Either will do.
                self.latest[person, answer] = None

    def start_grading(self):
        """The sheet is read, and work that has gone is noticed, before anything is run."""
        self.read_sheet()
        for person in self.people:
            if not person.work or person.graded_as != person.id:
                person.graded_work = None
            person.graded_as = person.id

    def check(self, output):
        rows, enrolled = sheet(self.root), [p for p in self.people if p.enrolled]
        for person in enrolled:
            self.check_row(person, rows[person.id], output)
        version = next(iter(rows.values()))["version"]
        if not self.sheets or next(iter(self.sheets[-1].rows.values()))["version"] != version:
            shows = {person: (person.id, person.graded_work) for person in enrolled}
            self.sheets += [OpenSheet(copy.deepcopy(rows), shows, len(self.log)) for _ in range(2)]
        self.saved = None

    def check_row(self, person, row, output):
        before, self.last_seen[person] = self.last_seen.get(person, {}), dict(row)
        changes = "".join(
            line for line in output.splitlines() if line.startswith(f"Changed for {person.id}:")
        )
        for question in QUESTIONS:
            if before.get(question) and before[question] != row[question]:
                assert f"{question} {before[question]} to {row[question]}" in changes, "unannounced"
        with gradebook(self.root) as book:
            scores = {s.student_id: s.score for s in book.assignment_submissions("small")}
        if person.work is None:
            assert (row["total"], row["status"]) == ("", "missing"), "misplaced"
            assert person.id not in scores
            assert not (self.root / "feedback" / person.id / "small").exists()
            return
        page = feedback(self.root, person.id)
        for comment in re.findall(r"Comment [\d.]+", f"{page} {row['essay_comment']}"):
            assert self.comments[comment] is person, "another student's comment"
        if person.in_question:
            assert (row["total"], row["status"]) == ("", "could not be graded"), "guessed"
            return
        assert f"{scores[person.id]:.2f}" == f"{float(row['total']):.2f}"
        assert f"{row['total']} of 9" in page
        for question, unmarked in zip(QUESTIONS, (person.work.automatic, ""), strict=True):
            answer, cell = getattr(person.work, question), row[question]
            assert cell == unmarked or self.given_for[cell][0] is person, "another student's mark"
            if self.latest.get((person, answer)):
                assert cell == self.latest[person, answer], "lost"
            elif cell != unmarked and self.given_for[cell][1] != answer:
                assert question in row["to_confirm"], "misplaced"
            for value, key in self.disputed.items():
                if key == (person, question, answer):
                    assert f"gave {value}." in row["note"], "lost in a dispute"
                    assert row["status"] != "graded"
