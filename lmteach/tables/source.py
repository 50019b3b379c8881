"""From a path or a web address to bytes, and from bytes to text, within limits of size."""

import codecs
import gzip
import io
import re
import stat
import unicodedata
import zlib
from pathlib import Path

import chardet

from lmteach.errors import LmteachError, suggestion, warn

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 16_384
TIMEOUT_SECONDS = 30
# Some sites turn away Python's own name for itself.
REQUEST_HEADERS = {"User-Agent": "lmteach", "Accept-Encoding": "gzip"}
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

SAVE_AS_CSV = "Save it as CSV UTF-8 or as xlsx."
UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
WINDOWS = [f"cp{page}" for page in (*range(1250, 1259), 874, 932, 936, 949, 950)]
MARKUP = re.compile(
    r'\s*(?:<(?:!doctype|!--|html|head|\?xml|table)|\[?\s*\{\s*"|\{\\rtf|%PDF)', re.IGNORECASE
)
INVISIBLE = re.compile("[\u200b\ufeff]")
ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f]")
# This turns digits and punctuation into spaces. They are never part of a longer character.
WORD_BREAKS = bytes.maketrans(bytes(range(64)), 64 * b" ")
# Short units and prices in Windows-1252, such as m³, °C and £. They belong to no language.
UNIT = re.compile(
    rb"[A-Za-z]?[\x80\xa3\xb0-\xb2\xb5][A-Za-z]?|[ckm]?m[\xb2\xb3]|[\xb0\xb5][A-Za-z]+|\xba[CF]"
)
FOREIGN_WORD = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f]\w{0,20}")


def fetch(source: str) -> tuple[bytes, str | None]:
    """All of a file or of what an http(s) address serves, and the encoding a server declared."""
    is_address = source.lstrip().lower().startswith(("http://", "https://"))
    content, charset = _download(source.strip()) if is_address else (_read_file(source), None)
    if content.startswith(b"\x1f\x8b") and len(content) <= MAX_BYTES:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise LmteachError(f"It is a damaged gzip file ({error}). Fetch it again.") from None
    require_within(len(content), MAX_BYTES, "bytes")
    # As in a browser, a byte-order mark outranks the server, and Latin-1 means Windows-1252.
    if content.startswith(BYTE_ORDER_MARKS):
        return content, None
    return content, "cp1252" if charset == "iso-8859-1" else charset


def _read_file(source: str) -> bytes:
    if "://" in source:
        raise LmteachError("Only http and https addresses are read. Give the file's path instead.")
    path = Path(source)
    try:
        if source.startswith("~"):
            path = path.expanduser()
        if stat.S_ISREG(path.stat().st_mode):
            with path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        folder = path.absolute().parent
        hint = suggestion(path.name, sorted(file.name for file in folder.glob("*")), "files there")
        raise LmteachError(f"There is no such file in {folder}. {hint}") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise LmteachError(
            f"It will not open ({error}). Check the path, and close it in other programs."
        ) from None
    raise LmteachError("This is a folder or a device. Give the path of a file.")


def require_within(size: int, limit: int, unit: str) -> None:
    """Refuse a table that is too large."""
    if size > limit:
        raise LmteachError(
            f"It is over the limit of {limit:,} {unit}. "
            "Save just the part you need, or read it with pandas."
        )


def _download(url: str) -> tuple[bytes, str | None]:
    from http.client import HTTPException
    from urllib.parse import quote
    from urllib.request import Request, urlopen

    try:
        request = Request(quote(url, safe="%/:?#[]@!$&'()*+,;="), headers=REQUEST_HEADERS)
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            promised = response.length or 0
            content: bytes = response.read(MAX_BYTES + 1) if promised <= MAX_BYTES else b""
    except (OSError, HTTPException, ValueError) as error:
        raise LmteachError(
            f"The download failed ({error}). Check the address and your connection, "
            "or save the file from a browser and give its path."
        ) from None
    require_within(promised, MAX_BYTES, "bytes")
    if len(content) < promised:
        raise LmteachError("The download failed part way. Check your connection, and try again.")
    return content, response.headers.get_content_charset()


def decode(content: bytes, encoding: str | None = None) -> str:
    """A file's text, with every line ending in \\n."""
    content = content.removesuffix(b"\x1a")  # DOS ended its files with this mark.
    chosen = encoding or chardet.detect(
        _evidence(content),
        include_encodings=UNICODE + WINDOWS,
        compat_names=False,
        empty_input_encoding="cp1252",
        max_bytes=len(content) + 1,
    ).get("encoding")
    try:
        text = content.decode(chosen or "utf-8")
    except (LookupError, TypeError):
        raise LmteachError(f'There is no encoding {chosen!r}. Try encoding="cp1252".') from None
    except UnicodeError:
        raise LmteachError(
            f"It is not text in {chosen or 'a known encoding'}. If it is text, name its encoding, "
            f'such as encoding="cp1252". Otherwise: {SAVE_AS_CSV}'
        ) from None
    western = content.decode("cp1252", "replace") if chosen in WINDOWS else text
    if not encoding and text != western:
        usual = set(FOREIGN_WORD.findall(western))
        word = next((word for word in FOREIGN_WORD.findall(text) if word not in usual), text[:20])
        warn(
            f"The file's encoding was guessed to be {chosen}, which gives {word!r}. If that is "
            f'right, pass encoding="{chosen}". If not, try encoding="cp1252" (western Europe).'
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise LmteachError(
            f"It is not plain text: line {line} holds a NUL byte. If every line does, pass "
            f'encoding="utf-16-le". Otherwise: {SAVE_AS_CSV}'
        )
    if MARKUP.match(text[:1000]):
        raise LmteachError(
            "It is a web page, a document, XML or JSON, not a table. "
            "Use the CSV file itself: on a site, look for a link called Raw or Download."
        )
    return normalise(text)


def _evidence(content: bytes) -> bytes:
    """The words that are not ASCII, which the rest would drown. UTF-16 has NULs, and no words."""
    if b"\0" in content or content.isascii():
        return content
    words = dict.fromkeys(content.translate(WORD_BREAKS).split())
    return b" ".join(word for word in words if not (word.isascii() or UNIT.fullmatch(word)))


def normalise(text: str) -> str:
    """Give accents and spaces one spelling each, so that a level does not split in two."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", ODD_SPACE.sub(" ", INVISIBLE.sub("", text)))
