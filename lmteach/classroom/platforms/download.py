"""A platform's bulk download: its files, and what their names say of whose they are and when.

A file whose owner is not certain is nobody's.
"""

# mypy: disable-error-code="import-untyped"

import math
import re
import shutil
import unicodedata
import warnings
import zipfile
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, combinations
from pathlib import Path

from dateutil import parser

from lmteach.classroom.roster import Platform, Roster, Student
from lmteach.classroom.student import identity
from lmteach.classroom.submission.reading import handed_in, is_notebook, members, names_within
from lmteach.errors import LmteachError

MOST_GB = 4
LONGEST_NAME = 230

#: How each platform names the items of its download.
NAMES = {
    # 4021-77310 - Rob Kim - Jan 29, 2027 405 PM, as a folder or before " - a1_line.ipynb"
    Platform.BRIGHTSPACE: r"(?P<sender>\d+)-\d+ - (?P<name>.+?) ?- "
    r"(?P<time>[^_]*?\d{4}.*?)( - .*)?",
    # Rob Kim_5512_assignsubmission_file
    Platform.MOODLE: r"(?P<name>.*?)_(?P<sender>\d+)_assignsubmission_.*",
    # Week 1_rkim_attempt_2027-01-29-16-05-09_a1_line.ipynb, and a receipt that ends in 09.txt
    Platform.BLACKBOARD: r"(?P<sender>.+?)_attempt_(?P<time>\d{4}(-\d\d){5}).*",
    # kimrob_LATE_4021_88310_a1_line-1.ipynb, or kimrob_4021_text.html
    Platform.CANVAS: r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<sender>\d+)_"
    r"((?P<upload>\d+)_.+|(text|link)\.html)",
}
#: Hours ahead of UTC. CST and IST are left out, as each names several zones.
ZONES = {"UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONES |= {"SGT": 8, "HKT": 8, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
#: The notes on work whose lateness cannot be worked out.
LATE, NO_TIME = "Canvas marked it late.", "The time at which it was handed in cannot be read."
SOMEBODY_ELSE = Student("somebody else")
#: A number with fewer digits may be a year, a course's code or a copy's number.
DIGITS_OF_AN_ID = 5
#: What a browser or Jupyter adds to a second file of one name.
COPY_NUMBER = re.compile(r"(\s*\(\d+\)|[ -]copy ?\d*)+$", re.IGNORECASE)


@dataclass(frozen=True)
class Item:
    """A file or folder at the top of a download, and what is said of it if a `platform` named it.

    Items from one person have the same `sender`, and the later has the higher `order`. The
    `accounts` are what the platform may call them: one, unless the name splits in several ways.
    A `time` has no zone unless the platform named one.
    """

    path: Path
    #: Each file, by its place in the download.
    files: dict[Path, Path]
    platform: Platform | None = None
    sender: str = ""
    author: str = ""
    accounts: tuple[str, ...] = ()
    order: float = math.nan
    time: datetime | None = None
    late: bool = False

    @property
    def stem(self) -> str:
        """The name without a file's endings. A folder called ann.lee has none."""
        ending = "" if self.path.is_dir() else r"(\.ipynb)?\.\w+$"
        return re.sub(ending, "", self.path.name, flags=re.IGNORECASE)

    @property
    def holds_a_notebook(self) -> bool:
        names = (names_within(place.name, path) for place, path in self.files.items())
        return any(map(is_notebook, chain(*names)))

    def is_later_than(self, other: "Item") -> bool:
        """Whether the platform says so. Without its word, neither of two items is the later."""
        return self.sender == other.sender and self.order > other.order


def unpack(download: Path, scratch: Path) -> Path:
    """The folder with a download's files. A zip is unpacked into `scratch`, never outside it."""
    if download.is_dir():
        return download.resolve()
    try:
        with zipfile.ZipFile(download) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_GB << 30:
                raise ValueError(f"it holds over {MOST_GB} GB, so unpack it yourself")
            for name, member in members(archive):
                parts = [_safe(part) for part in name.split("/") if part not in ("", ".", "..")]
                path = scratch.joinpath(*parts or ["unnamed"])
                while path.exists():  # A zip can hold one name twice.
                    path = path.with_stem(f"{path.stem} copy")
                path.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
    except Exception as error:  # Each kind of compression has its own errors.
        raise LmteachError(f"{download} is no folder, and cannot be unpacked: {error}.") from None
    return scratch


def _safe(name: str) -> str:
    """A name that Windows allows. A long one loses its middle, and keeps its owner and its type."""
    encoded = re.sub(r'[<>:"|?*\x00-\x1f]', "_", name).encode(errors="replace")
    if len(encoded) > LONGEST_NAME:
        encoded = encoded[: LONGEST_NAME - 20] + encoded[-20:]
    return encoded.decode(errors="ignore")


def items_in(folder: Path) -> list[Item]:
    """The files and folders at the top of a folder."""
    groups = defaultdict[str, dict[Path, Path]](dict)
    for path in handed_in(folder):
        place = path.relative_to(folder)
        groups[place.parts[0]][place] = path
    # A student's own file name can imitate any platform's, so only the commonest form is read.
    platform = max(NAMES, key=lambda p: sum(bool(re.fullmatch(NAMES[p], name)) for name in groups))
    matches = {name: match for name in groups if (match := re.fullmatch(NAMES[platform], name))}
    senders = {match["sender"] for match in matches.values()}
    items = {name: Item(folder / name, group) for name, group in groups.items()}
    for name, match in matches.items():
        item = replace(items[name], platform=platform, sender=match["sender"])
        if platform is Platform.BLACKBOARD:
            items[name] = _from_blackboard(item, match["time"], senders)
        else:
            items[name] = _from_name(item, match.groupdict())
    return list(items.values())


def _from_name(item: Item, parts: dict[str, str]) -> Item:
    """An item with what the `parts` of its name say. Canvas has numbers in place of times."""
    time = read_time(parts.get("time") or "")
    order = time.timestamp() if time else float(parts.get("upload") or math.nan)
    item = replace(item, author=parts["name"], accounts=(item.sender,))
    return replace(item, order=order, time=time, late=bool(parts.get("late")))


def _from_blackboard(item: Item, attempt: str, senders: set[str]) -> Item:
    """An item from Blackboard, whose sender is the title and the username joined by _.

    Both may hold a _ too, so the receipt, or else the title that all `senders` share, divides them.
    """
    head, text = item.sender, ""
    if (receipt := item.path.with_name(f"{head}_attempt_{attempt}.txt")).is_file():
        with receipt.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(2000)
    who = re.match(r"Name: (?P<name>.*) \((?P<username>.+)\)", text)
    if who and head.endswith(f"_{who['username']}"):
        item = replace(item, author=who["name"], accounts=(who["username"],))
    else:
        cuts = [mark.end() for mark in re.finditer("_", head)]
        shared = [cut for cut in cuts if all(other.startswith(head[:cut]) for other in senders)]
        item = replace(item, accounts=tuple(head[cut:] for cut in shared))
    time = read_time("{}-{}-{} {}:{}:{}".format(*attempt.split("-")))
    if submitted := re.search(r"^Date Submitted: (.+)", text, re.MULTILINE):
        time = read_time(submitted[1]) or time
    return replace(item, order=float(attempt.replace("-", "")), time=time)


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


def words(text: str) -> list[str]:
    """The words of a name, without case or accents.

    >>> words("Zoë O'Neil_2")
    ['zoe', 'o', 'neil', '2']
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


class Owners:
    """Finds the students whom the name of a file or folder points to."""

    def __init__(self, roster: Roster, assignment: str) -> None:
        self._roster = roster
        # The assignment's name, with the number of any copy, says nothing of the author.
        self._title = re.compile(rf"\b{' '.join(words(assignment))}( \d\d?$)?\b")
        self._by_id = defaultdict[tuple[str, ...], set[Student]](set)
        self._by_name = defaultdict[str, set[Student]](set)
        self._by_own_id = {identity(text): s for s in roster.rows for text in (s.id, s.folder)}
        for student in roster.rows:
            for text in roster.ids(student):
                self._by_id[tuple(words(text))].add(student)
            # A name may be joined up, and may begin with the family name, of any number of words.
            parts = words(student.name)
            for turn in range(len(parts)):
                self._by_name["".join(parts[turn:] + parts[:turn])].add(student)

    def of(self, item: Item) -> set[Student]:
        """Whoever an item's name may mean. The item is theirs only if that is one student."""
        names = {identity(item.path.name), identity(item.stem)}
        if exact := {self._by_own_id[name] for name in names & self._by_own_id.keys()}:
            return exact
        if item.platform is None:
            return self._in_text(item.stem)
        # The rest of a platform's name is the student's own, and counts only on a list of bare ids.
        is_bare = not (self._by_name or self._roster.platform)
        return self._by_platform(item) or (self._in_text(item.stem) if is_bare else set())

    def _by_platform(self, item: Item) -> set[Student]:
        roster, accounts = self._roster, set(map(identity, item.accounts))
        named = self._in_text(item.author)
        if item.platform in (Platform.MOODLE, Platform.BRIGHTSPACE):
            # Their numbers are not ids. Only Moodle's grading worksheet lists them.
            label = f"Participant {item.sender}"
            return {s for s, row in roster.rows.items() if row.get("identifier") == label} or named
        if item.platform is roster.platform:
            column = "id" if item.platform is Platform.CANVAS else "username"
            return {s for s, row in roster.rows.items() if identity(row[column]) in accounts}
        found = {s for s in roster.rows if accounts & set(map(identity, roster.ids(s)))}
        if found <= named:
            return found or named
        # A small number is an id by chance unless the name agrees, or the roster has no names.
        return set() if self._by_name and any(map(_is_short_number, accounts)) else found | named

    def _in_text(self, text: str) -> set[Student]:
        """Those whose id or name is the whole text, or whose unmistakable id is in it."""
        parts = self._title.sub("", " ".join(words(COPY_NUMBER.sub("", text)))).split()
        whole = self._by_id[tuple(parts)] | self._by_name.get("".join(parts), set())
        if parts and whole:
            return whole
        ids, names = set[Student](), set[Student]()
        for start, stop in combinations(range(len(parts) + 1), 2):
            run = "".join(parts[start:stop])
            names |= self._by_name.get(run, set())
            if re.search(r"\d", run) and not _is_short_number(run):
                ids |= self._by_id[tuple(parts[start:stop])]
        # A name among other words only suggests: Mary Ann Lee is not Ann Lee.
        if names and not ids:
            return names | {SOMEBODY_ELSE}
        return ids if ids <= names else ids | names


def _is_short_number(text: str) -> bool:
    return text.isdecimal() and len(text) < DIGITS_OF_AN_ID
