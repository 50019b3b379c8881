"""A learning platform's bulk download: its files, and what their names say of who and when."""

# mypy: disable-error-code="import-untyped"

import re
import shutil
import warnings
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from dateutil import parser

from lmteach.classroom.roster import Platform
from lmteach.classroom.submission.files import handed_in, is_litter, is_notebook, member_name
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
        names = [place.name for place in self.files]
        for place, path in self.files.items():
            if place.suffix.lower() == ".zip":
                with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
                    names += archive.namelist()
        return any(map(is_notebook, names))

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
        raise LmteachError(f"{download} cannot be unpacked ({error}). Name a folder.") from None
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
