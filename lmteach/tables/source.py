"""The bytes of a file or a web address, and the limits on their size."""

import codecs
import gzip
import io
import os
import stat
import zlib
from pathlib import Path

from lmteach.errors import LmteachError, suggestion

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 16_384
TIMEOUT_SECONDS = 30
# Some sites turn away Python's own name for itself.
REQUEST_HEADERS = {"User-Agent": "lmteach", "Accept-Encoding": "gzip"}
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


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
        if not os.access(folder, os.R_OK):
            raise LmteachError(f"There is no folder {folder}. Check the path.") from None
        hint = suggestion(path.name, sorted(file.name for file in folder.iterdir()), "files there")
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
    from urllib.error import HTTPError
    from urllib.parse import quote
    from urllib.request import Request, urlopen

    try:
        request = Request(quote(url, safe="%/:?#[]@!$&'()*+,;="), headers=REQUEST_HEADERS)
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            promised = response.length or 0
            content: bytes = response.read(MAX_BYTES + 1) if promised <= MAX_BYTES else b""
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise LmteachError(
            f"The download failed ({error}). Check the address and your connection, "
            "or save the file from a browser and give its path."
        ) from None
    require_within(promised, MAX_BYTES, "bytes")
    if len(content) < promised:
        raise LmteachError("The download failed part way. Check your connection, and try again.")
    return content, response.headers.get_content_charset()
