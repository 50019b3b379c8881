"""A platform's bulk download: its files, and what their names say of whose they are and when.

A file whose owner is not certain is nobody's.
"""

# mypy: disable-error-code="import-untyped"

import re
import shutil
import unicodedata
import warnings
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, combinations
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dateutil import parser

from lmteach.classroom.roster import Cells, Platform, Roster, Student
from lmteach.classroom.student import identity
from lmteach.classroom.submission.reading import (
    handed_in,
    is_litter,
    is_notebook,
    member_name,
    names_within,
)
from lmteach.errors import LmteachError

MOST_GB = 4
LONGEST_NAME = 230
#: Where each file's bytes lie, by its place in the download.
Files = dict[PurePosixPath, Path]

# kimrob_LATE_4021_88310_a1_line-1.ipynb, or kimrob_4021_text.html
CANVAS = re.compile(
    r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<account>\d+)_"
    r"((?P<upload>\d+)_.+|(text|link)\.html)"
)
# Rob Kim_5512_assignsubmission_file
MOODLE = re.compile(r"(?P<name>.*?)_(?P<account>\d+)_assignsubmission_.*")
# Week 1_rkim_attempt_2027-01-29-16-05-09_a1_line.ipynb, and a receipt that ends in 09.txt
BLACKBOARD = re.compile(
    r"(?P<attempt>(?P<head>.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)).*"
)
# 4021-77310 - Rob Kim - Jan 29, 2027 405 PM, as a folder or before " - a1_line.ipynb"
BRIGHTSPACE = re.compile(
    r"(?P<account>\d+)-\d+ - (?P<name>.+?) ?- (?P<time>[^_]*?\d{4}.*?)( - .*)?"
)
PATTERNS = (BRIGHTSPACE, MOODLE, BLACKBOARD, CANVAS)

#: Hours ahead of UTC. CST and IST are left out, as each names several zones.
ZONES = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONES |= {"SGT": 8, "HKT": 8, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
#: The notes on work whose lateness cannot be worked out.
LATE, NO_TIME = "Canvas marked it late.", "The time at which it was handed in cannot be read."
#: A number with fewer digits may be a year, a course's code or a copy's number.
DIGITS_OF_AN_ID = 5
#: What a browser or Jupyter adds to a second file of one name.
COPY_NUMBER = re.compile(r"(\s*\(\d+\)|[ -]copy ?\d*)+$", re.IGNORECASE)


@dataclass(frozen=True)
class Label:
    """What a platform says about one item of its download.

    `accounts` are what it may call the student: one, unless the name can be split in several ways.
    Items from one person have the same `sender`.
    Of two items, the one with the higher `order` was handed in later. A `time` has no zone unless
    the platform named one.
    """

    platform: Platform
    name: str
    accounts: tuple[str, ...]
    sender: str
    order: float | None = None
    time: datetime | None = None
    late: bool = False


@dataclass(frozen=True)
class Item:
    """A file or folder at the top of a download, with its label if a platform named it."""

    name: str
    label: Label | None
    files: Files

    @property
    def stem(self) -> str:
        """The name without a file's endings. A folder called ann.lee has none."""
        if PurePosixPath(self.name) not in self.files:
            return self.name
        return re.sub(r"(\.ipynb)?\.\w+$", "", self.name, flags=re.IGNORECASE)

    @property
    def holds_a_notebook(self) -> bool:
        names = (names_within(place.name, path) for place, path in self.files.items())
        return any(map(is_notebook, chain(*names)))

    def is_later_than(self, other: "Item") -> bool:
        """Whether the platform says so. Without its word, neither of two items is the later."""
        own, theirs = self.label, other.label
        if not (own and theirs) or own.order is None or theirs.order is None:
            return False
        return own.sender == theirs.sender and own.order > theirs.order


def unpack(download: Path, scratch: Path) -> Files:
    """The files of a folder, or of a zip, which is unpacked into `scratch`."""
    if not download.exists():
        raise LmteachError(f"There is no {download}. Name the platform's zip file, or a folder.")
    if download.is_dir():
        folder = download.resolve()
        named = [(path.relative_to(folder).as_posix(), path) for path in handed_in(folder)]
    else:
        named = _unzip(download, scratch)
    files: Files = {}
    for name, path in named:
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
        if parts and not is_litter(PurePosixPath(*parts)):
            place = PurePosixPath(*map(_safe, parts))
            while place in files:  # A zip can hold one name twice.
                place = place.with_stem(f"{place.stem} copy")
            files[place] = path
    return files


def _unzip(download: Path, scratch: Path) -> list[tuple[str, Path]]:
    """Each member's name and file. The files are numbered, so that no name is used as a path."""
    named = []
    try:
        with zipfile.ZipFile(download) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_GB << 30:
                raise LmteachError(f"{download} unpacks to over {MOST_GB} GB. Unpack it yourself.")
            for number, member in enumerate(archive.infolist()):
                if not (name := member_name(member)).endswith("/"):
                    path = scratch / str(number)
                    with archive.open(member) as source, path.open("wb") as target:
                        shutil.copyfileobj(source, target)
                    named.append((name, path))
    except LmteachError:
        raise
    except Exception as error:  # Each kind of compression has its own errors.
        raise LmteachError(
            f"{download} cannot be unpacked ({error}). Name a zip or folder."
        ) from None
    return named


def _safe(name: str) -> str:
    """A name that Windows allows. A long one loses its middle, and keeps its owner and its type."""
    encoded = re.sub(r'[<>:"|?*\x00-\x1f]', "_", name).encode(errors="replace")
    if len(encoded) > LONGEST_NAME:
        encoded = encoded[: LONGEST_NAME - 20] + encoded[-20:]
    return encoded.decode(errors="ignore")


def items_in(files: Files) -> list[Item]:
    """The files, gathered under the first part of their paths."""
    groups: dict[str, Files] = {}
    for place, path in sorted(files.items()):
        groups.setdefault(place.parts[0], {})[place] = path
    labels = _read_labels(list(groups), {str(place): path for place, path in files.items()})
    return [Item(name, labels.get(name), group) for name, group in groups.items()]


def items_inside(folder: Item) -> list[Item]:
    """The items one level down. A file has none."""
    inner = {PurePosixPath(*p.parts[1:]): path for p, path in folder.files.items() if p.parts[1:]}
    return items_in(inner)


def _read_labels(names: list[str], files: dict[str, Path]) -> dict[str, Label]:
    """The label of each item that a platform named. `files` holds any receipts, by name."""
    # A student's own file name can imitate any pattern, so the download's commonest comes first.
    patterns = sorted(PATTERNS, key=lambda p: -sum(bool(p.fullmatch(name)) for name in names))
    matches = {
        name: match
        for name in names
        if (match := next(filter(None, (p.fullmatch(name) for p in patterns)), None))
    }
    heads = [match["head"] for match in matches.values() if match.re is BLACKBOARD]
    return {name: _label(match, heads, files) for name, match in matches.items()}


def _label(match: re.Match[str], heads: list[str], files: dict[str, Path]) -> Label:
    if match.re is BLACKBOARD:
        return _blackboard(match, heads, files.get(f"{match['attempt']}.txt"))
    who = (match["name"], (match["account"],), match["account"])
    if match.re is MOODLE:
        return Label(Platform.MOODLE, *who)
    if match.re is BRIGHTSPACE:
        time = read_time(match["time"])
        order = time.timestamp() if time else None
        return Label(Platform.BRIGHTSPACE, *who, order, time)
    order = int(match["upload"]) if match["upload"] else None
    return Label(Platform.CANVAS, *who, order, late=bool(match["late"]))


def _blackboard(match: re.Match[str], heads: list[str], receipt: Path | None) -> Label:
    """The label of a Blackboard file, whose `head` is the title and the username joined by _.

    Both may hold a _ too, so the receipt, or else the title that all `heads` share, divides them.
    """
    head, text = match["head"], ""
    if receipt:
        with receipt.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(2000)
    who = re.match(r"Name: (?P<name>.*) \((?P<username>.+)\)", text)
    if who and head.endswith(f"_{who['username']}"):
        name, usernames = who["name"], [who["username"]]
    else:
        cuts = [mark.end() for mark in re.finditer("_", head)]
        shared = [cut for cut in cuts if all(other.startswith(head[:cut]) for other in heads)]
        name, usernames = "", [head[cut:] for cut in shared]
    time = read_time(f"{match['day']} {match['clock'].replace('-', ':')}")
    order = time.timestamp() if time else None
    if submitted := re.search(r"^Date Submitted: (.+)", text, re.MULTILINE):
        time = read_time(submitted[1]) or time
    return Label(Platform.BLACKBOARD, name, tuple(usernames), head, order, time)


def read_time(text: str) -> datetime | None:
    """The time in a file's name or a receipt, or None if it cannot be read for certain.

    >>> print(read_time("Friday, 29 January 2027 16:05:09 o'clock EST"))
    2027-01-29 16:05:09-05:00
    >>> print(read_time("01-02-2027 405 PM"))
    None
    """
    # A file's name cannot hold a colon, so 4:05 PM is written 405 PM.
    text = re.sub(r" (\d\d?)[_.]?(\d\d)(\s*[AP]M)?$", r" \1:\2\3", text.strip(), flags=re.I)
    # dateutil would read GMT+3 as three hours behind GMT, and reads a bare +3 as people mean it.
    text = re.sub(r"o'clock|(GMT|UTC) ?(?=[+-]\d)", "", text)
    month_is_clear = re.search(r"\d{4}-\d\d-\d\d|[a-z]{2}", text)
    if not (month_is_clear and ":" in text and re.search(r"\d{4}", text)):
        return None
    offsets = {zone: hours * 3600 for zone, hours in ZONES.items()}
    try:
        with warnings.catch_warnings(action="ignore", category=parser.UnknownTimezoneWarning):
            moment: datetime = parser.parse(text, tzinfos=offsets)
        moment.timestamp()  # This refuses a date that the system cannot place.
        return moment
    except (ValueError, OverflowError, OSError):
        return None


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
