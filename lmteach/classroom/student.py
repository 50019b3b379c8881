"""What a released notebook calls: the student's data, and a look at their answers."""

import getpass
import hashlib
import os
import sys
import tempfile
import unicodedata
from pathlib import Path

import pandas as pd

from lmteach.classroom import author
from lmteach.errors import LmteachError
from lmteach.practice.plain import Plain, UnansweredError, UnreadableError, plain
from lmteach.tables.read import read_table

OWN_FILE = "data.csv"
MOST_SHOWN = 6


def identity(student_id: str) -> str:
    """An id in the form in which ids are compared: `Ab12` and `ab12` are one student."""
    return unicodedata.normalize("NFC", student_id.strip()).casefold()


def class_file(student_id: str) -> Path:
    """A student's file among the whole class's, named so that the folder is no class list."""
    return Path("data", f"{hashlib.sha256(identity(student_id).encode()).hexdigest()[:16]}.csv")


def my_data() -> pd.DataFrame:
    """Your own table for this assignment, from the files that came with the notebook."""
    text = author.sitting.given or author.sitting.drawn
    if text is None:
        return read_table(_own_file())
    with tempfile.TemporaryDirectory() as folder:  # Read exactly as the student's file is.
        path = Path(folder, OWN_FILE)
        path.write_bytes(text.encode())
        return read_table(path)


def _own_file() -> Path:
    if Path(OWN_FILE).is_file():
        return Path(OWN_FILE)
    if not Path("data").is_dir():
        raise LmteachError(
            f"Your {OWN_FILE} is not in {Path.cwd()}. Unpack the whole zip file that you were "
            f"given, and keep {OWN_FILE} in the same folder as this notebook."
        )
    login = getpass.getuser()
    if login == "jovyan":  # nbgrader's rule, so the data match the name that work is filed under.
        login = os.environ.get("JUPYTERHUB_USER", login)
    if not class_file(login).is_file():
        raise LmteachError(
            f"There are no data for your login, {login!r}. Ask your instructor to put that id on "
            "the roster and to release the assignment again."
        )
    return class_file(login)


def show_answers(*names: str) -> None:
    """Print these variables as the grader will read them. This does not say if they are right."""
    namespace = sys._getframe(1).f_globals
    for name in names:
        try:
            print(f"{name} = {brief(plain(namespace.get(name, ...)))}")
        except UnansweredError:
            raise LmteachError(f"{name} has no value yet. Set it above, and run that.") from None
        except UnreadableError as error:
            raise LmteachError(f"{name} cannot be marked, because it is {error}.") from None


def brief(value: Plain) -> str:
    """An answer on one line, to four significant digits.

    >>> brief({"a": [1 / 3, 20], "b": "yes"})
    '[a: [0.3333, 20], b: yes]'
    """
    if isinstance(value, float):
        value = float(f"{value:.10g}")  # So that a tie, such as 4.6665, falls one way everywhere.
        return f"{value:.4g}" if abs(value) < 1e4 else f"{value:.6g}"
    if isinstance(value, dict):
        items = [f"{name}: {brief(item)}" for name, item in value.items()]
    elif isinstance(value, frozenset):
        items = sorted(map(brief, value))
    elif isinstance(value, list):
        items = [brief(item) for item in value]
    else:
        return str(value)
    rest = [f"and {len(items) - MOST_SHOWN} more"] if len(items) > MOST_SHOWN else []
    return f"[{', '.join(items[:MOST_SHOWN] + rest)}]"
