"""Whose work a downloaded file is, going by its name. Where that is not certain, it is nobody's."""

import re
import unicodedata
from collections import defaultdict
from typing import NamedTuple

from lmteach.classroom.platforms.download import Item, Label
from lmteach.classroom.roster import Cells, Platform, Roster, Student
from lmteach.classroom.student import identity

#: Words that stand beside a name in a file's name, and are no part of somebody else's name.
FILLER = {"assignment", "homework", "hw", "lab", "notebook", "submission", "answers", "solution"}
FILLER |= {"final", "copy", "late", "new", "fixed", "revised", "by"}
#: A number with fewer digits may be a year, a course's code or a copy's number.
DIGITS_OF_AN_ID = 5
#: What a browser, Canvas or Jupyter adds to a second file of one name.
COPY_NUMBER = re.compile(r"(\s*\(\d+\)|-\d\d?|[ -]copy ?\d*)+$")


class Match(NamedTuple):
    """The students whom a name may mean. It is `certain` only if there is one, beyond doubt."""

    students: list[Student]
    certain: bool


class Mention(NamedTuple):
    """A run of words that spells a student's id or name."""

    student: Student
    text: str
    places: frozenset[int]
    is_id: bool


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
        self._roster, self._assignment = roster, words(assignment)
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
            return self._match(exact)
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
            return self._match(listed)
        named = self._in_text(label.name)
        if label.platform in (Platform.MOODLE, Platform.BRIGHTSPACE):
            return named  # Their numbers are their own, and are not ids.
        if is_own_platform:
            return Match(named.students, False)  # A namesake who is not on the roster.
        roster = self._roster
        found = [s for s in roster.rows if accounts & set(map(identity, roster.ids(s)))]
        if len(found) == 1 and found[0] in named.students:
            return Match(found, True)
        if not found:
            return named
        # A small number is an id by chance unless the name agrees, or the roster has no names.
        is_doubtful = _is_short_number if found[0].name else _is_count
        telling = not any(map(is_doubtful, accounts))
        return self._match({*found, *named.students}, telling)

    def _in_text(self, text: str) -> Match:
        parts = words(text)
        # Neither the assignment's title nor a copy's number says who the author is.
        copy_number = range(len(words(COPY_NUMBER.sub("", text.casefold()))), len(parts))
        title = self._places_of_title(parts) | set(copy_number)
        mentions = [each for each in self._mentions(parts) if not each.places <= title]
        # An id that is only part of a longer match, as ann is of ann.lee, is no match.
        mentions = [m for m in mentions if not any(m.places < other.places for other in mentions)]
        by_id = {mention.student for mention in mentions if mention.is_id}
        by_name = {mention.student for mention in mentions if not mention.is_id}
        name_places = {mention.places for mention in mentions if not mention.is_id}
        students = by_id | by_name
        id_places = {m.places for m in mentions if m.is_id and not _is_count(m.text)}
        if len(by_id) == len(name_places) == 1 and by_id <= by_name and id_places - name_places:
            students = by_id  # An id beside the name tells namesakes apart.
        if len(students) != 1:
            return self._match(students)
        own = set(words(next(iter(students)).name)) | FILLER
        known = title.union(*(mention.places for mention in mentions))
        known |= {place for place, word in enumerate(parts) if word in own}
        certain = any(_is_telling(mention, parts, known, title) for mention in mentions)
        return Match(list(students), certain)

    def _mentions(self, parts: list[str]) -> list[Mention]:
        mentions = []
        for start in range(len(parts)):
            for stop in range(start + 1, len(parts) + 1):
                run, places = parts[start:stop], frozenset(range(start, stop))
                text = "".join(run)
                by_id, by_name = self._by_id.get(tuple(run), ()), self._by_name.get(text, ())
                mentions += [Mention(student, text, places, is_id=True) for student in by_id]
                mentions += [Mention(student, text, places, is_id=False) for student in by_name]
        return mentions

    def _places_of_title(self, parts: list[str]) -> set[int]:
        size = len(self._assignment)
        starts = [i for i in range(len(parts)) if parts[i : i + size] == self._assignment]
        return {start + offset for start in starts for offset in range(size)}

    def _match(self, students: set[Student], telling: bool = True) -> Match:
        return Match(sorted(students, key=lambda s: s.id), telling and len(students) == 1)


def _account(row: Cells, platform: Platform | None) -> str:
    """What a platform's download calls the student in this row of its own export."""
    if platform in (Platform.CANVAS, Platform.BLACKBOARD):
        return identity(row["id" if platform is Platform.CANVAS else "username"])
    # Moodle's grading worksheet has an Identifier, such as "Participant 5512".
    return re.sub(r"\D", "", row.get("identifier", ""))


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) <= 2


def _is_short_number(text: str) -> bool:
    return text.isdecimal() and len(text) < DIGITS_OF_AN_ID and not re.fullmatch(r"0\d\d+", text)


def _is_telling(mention: Mention, parts: list[str], known: set[int], title: set[int]) -> bool:
    """Whether these words can only be meant as the student's. `known` places are accounted for."""
    start, stop = min(mention.places), max(mention.places) + 1
    text = mention.text
    if _is_short_number(text):
        # 2_a1_line and a1_line_1002 are by students, but a1_line 2 is a second copy.
        is_alone = len(mention.places | title) == len(parts)
        return is_alone and (start == 0 or not _is_count(text))
    if any(character.isdecimal() for character in text):
        return True
    # Mary Ann Lee is not Ann Lee, and Ann Smith need not be the student whose id is ann.
    beside = [place for place in (start - 1, stop) if 0 <= place < len(parts)]
    return all(place in known or not parts[place].isalpha() for place in beside)
