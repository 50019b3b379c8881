"""The bytes of a file or a web address, and the limits on their size."""

import os
import stat
from pathlib import Path

from lmteach.errors import LmteachError, suggestion

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
MAX_COLUMNS = 16_384
TIMEOUT_SECONDS = 30


def fetch(source: str) -> bytes:
    """All of a local file, or of what an http(s) address serves."""
    if source.lstrip().lower().startswith(("http://", "https://")):
        return _download(source.strip())
    if "://" in source:
        raise LmteachError("Only http and https addresses are read. Give the file's path instead.")
    path = Path(source)
    try:
        if source.startswith("~"):
            path = path.expanduser()
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise LmteachError("This is a folder or a device. Give the path of a file.")
        require_within(status.st_size, MAX_BYTES, "bytes")
        with path.open("rb", buffering=0) as file:
            return file.readall()
    except LmteachError:
        raise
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


def require_within(size: int, limit: int, unit: str) -> None:
    """Refuse a table that is too large."""
    if size > limit:
        raise LmteachError(
            f"It is over the limit of {limit:,} {unit}. "
            "Save just the part you need, or read it with pandas."
        )


def _download(url: str) -> bytes:
    from http.client import HTTPException, IncompleteRead
    from urllib.error import HTTPError
    from urllib.parse import quote
    from urllib.request import urlopen

    try:
        with urlopen(quote(url, safe="%/:?#[]@!$&'()*+,;="), timeout=TIMEOUT_SECONDS) as response:
            promised = response.length or 0
            require_within(promised, MAX_BYTES, "bytes")
            content: bytes = response.read(MAX_BYTES + 1)
            if len(content) < promised:
                raise IncompleteRead(content, promised - len(content))
    except LmteachError:
        raise
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError):
            error.close()
        raise LmteachError(
            f"The download failed ({error}). Check the address and your connection, "
            "or save the file from a browser and give its path."
        ) from None
    require_within(len(content), MAX_BYTES, "bytes")
    return content
