"""Whose work a downloaded file is, going by its name. Where that is not certain, it is nobody's."""

import re
import unicodedata
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from lmteach.classroom.platforms.download import Item, Label
from lmteach.classroom.roster import Cells, Platform, Roster, Student
from lmteach.classroom.student import identity

#: A number with fewer digits may be a year, a course's code or a copy's number.
DIGITS_OF_AN_ID = 5
#: What a browser or Jupyter adds to a second file of one name.
COPY_NUMBER = re.compile(r"(\s*\(\d+\)|[ -]copy ?\d*)+$", re.IGNORECASE)


class Match(NamedTuple):
    """The students whom a name may mean. It is `certain` only if there is one, beyond doubt."""

    students: list[Student]
    certain: bool


def words(text: str) -> list[str]:
    """The words of a name, without case or accents.

    >>> words("Zoë O'Neil_2")
    ['zoe', 'o', 'neil', '2']
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


class Owners:
    """Finds the student whom the name of a file or folder points to."""

    def __init__(self, roster: Roster, assignment: str) -> None:
        self._roster = roster
        # The assignment's name, with the number of any copy, says nothing of the author.
        self._title = re.compile(rf"\b{' '.join(words(assignment))}( \d\d?$)?\b")
        self._by_id = defaultdict[tuple[str, ...], set[Student]](set)
        self._by_name = defaultdict[str, set[Student]](set)
        self._by_account = defaultdict[str, set[Student]](set)
        self._by_own_id = {identity(text): s for s in roster.rows for text in (s.id, s.folder)}
        for student, row in roster.rows.items():
            self._by_account[_account(row, roster.platform)].add(student)
            for text in roster.ids(student):
                self._by_id[tuple(words(text))].add(student)
            # A name may be joined up, and may begin with the family name, of any number of words.
            parts = words(student.name)
            for turn in range(len(parts)):
                self._by_name["".join(parts[turn:] + parts[:turn])].add(student)

    def of(self, item: Item) -> Match:
        """Go by the platform's label if there is one: the rest of the name is the student's own."""
        names = {identity(item.name), identity(item.stem)}
        if exact := {self._by_own_id[name] for name in names & self._by_own_id.keys()}:
            return _match(exact)
        if item.label is None:
            return self._in_text(item.stem)
        match = self._in_label(item.label)
        if match.students or self._by_name or self._roster.platform:
            return match
        # A roster of bare ids shares nothing with the label, so the student must have typed theirs.
        return self._in_text(item.stem)

    def _in_label(self, label: Label) -> Match:
        accounts = set(map(identity, label.accounts))
        is_own_platform = label.platform is self._roster.platform
        if is_own_platform and (listed := {s for a in accounts for s in self._by_account[a]}):
            return _match(listed)
        named = self._in_text(label.name)
        if label.platform in (Platform.MOODLE, Platform.BRIGHTSPACE):
            return named  # Their numbers are their own, and are not ids.
        if is_own_platform:
            return Match(named.students, False)  # A namesake who is not on the roster.
        roster = self._roster
        found = {s for s in roster.rows if accounts & set(map(identity, roster.ids(s)))}
        if not found:
            return named
        if len(found) == 1 and found <= set(named.students):
            return _match(found)
        # A small number is an id by chance unless the name agrees, or the roster has no names.
        is_telling = not self._by_name or not any(map(_is_short_number, accounts))
        return _match({*found, *named.students}, is_telling)

    def _in_text(self, text: str) -> Match:
        """The student whose id or name is the whole text, or whose unmistakable id is in it."""
        parts = self._title.sub("", " ".join(words(COPY_NUMBER.sub("", text)))).split()
        if parts and (
            whole := self._by_id[tuple(parts)] | self._by_name.get("".join(parts), set())
        ):
            return _match(whole)
        ids, names = set[Student](), set[Student]()
        for start, stop in combinations(range(len(parts) + 1), 2):
            run = "".join(parts[start:stop])
            names |= self._by_name.get(run, set())
            if re.search(r"\d", run) and not _is_short_number(run):
                ids |= self._by_id[tuple(parts[start:stop])]
        # A name among other words is only a suggestion: Mary Ann Lee is not Ann Lee.
        return _match(ids) if ids and ids <= (names or ids) else _match(ids | names, False)


def _match(students: set[Student], is_telling: bool = True) -> Match:
    return Match(sorted(students, key=lambda s: s.id), is_telling and len(students) == 1)


def _account(row: Cells, platform: Platform | None) -> str:
    """What a platform's download calls the student in this row of its own export."""
    if platform in (Platform.CANVAS, Platform.BLACKBOARD):
        return identity(row["id" if platform is Platform.CANVAS else "username"])
    # Moodle's grading worksheet has an Identifier, such as "Participant 5512".
    return re.sub(r"\D", "", row.get("identifier", ""))


def _is_short_number(text: str) -> bool:
    return text.isdecimal() and len(text) < DIGITS_OF_AN_ID
