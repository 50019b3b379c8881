"""The result of slow work, kept in a file for as long as what went into it stays the same."""

import hashlib
import json
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lmteach.files import write_atomically

VERSIONS = [version(package) for package in ("lmteach", "numpy", "pandas", "scipy")]


class Cache:
    """One JSON result, for these `inputs`. With `force`, whatever is there is not read."""

    def __init__(self, path: Path, inputs: list[Any], force: bool) -> None:
        self._path, self._force = path, force
        self._digest = hashlib.sha256(json.dumps([VERSIONS, inputs]).encode()).hexdigest()

    def read(self) -> Any:
        """The result, or None if it has to be worked out."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(self._path.read_bytes())
            if saved["digest"] == self._digest and not self._force:
                return saved["result"]
        return None

    def write(self, result: Any) -> None:
        write_atomically(self._path, json.dumps({"digest": self._digest, "result": result}))
