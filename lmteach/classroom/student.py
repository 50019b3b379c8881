"""What a released notebook calls: the student's data, and a look at their answers."""

import getpass
import hashlib
import os
import sys
from pathlib import Path

import pandas as pd

from lmteach.classroom import author
from lmteach.classroom.data_files import find_in_class, from_text
from lmteach.classroom.data_files import identity as identity
from lmteach.errors import LmteachError
from lmteach.practice.plain import Plain, UnansweredError, UnreadableError, plain_data

OWN_FILE, WHOLE_CLASS_FILE = "data.csv", "class_data.json"
#: Where the id that a student gave is kept, so that they are asked only once.
ID_FILE = ".my_id"
MOST_SHOWN = 6


def class_file(student_id: str) -> Path:
    """A student's file in the folder for nbgrader's exchange. Its name does not show their id."""
    return Path("data", f"{hashlib.sha256(identity(student_id).encode()).hexdigest()[:16]}.csv")


def my_data(student: str | int | None = None) -> pd.DataFrame:
    """Your own table for this assignment, from the files that came with the notebook.

    If the whole class was given one handout, you are asked once for your login, email address or
    student id. You can also pass it as `student`. Grading always uses your own data.
    """
    if text := author.sitting.given or author.sitting.drawn:
        return from_text(text)
    if Path(WHOLE_CLASS_FILE).is_file():
        return from_text(_from_class_handout(student))
    return from_text(_own_file().read_text("utf-8-sig"))


def _from_class_handout(student: str | int | None) -> str:
    how = 'run my_data("your login, email address or student id") in a new cell'
    if student is None and Path(ID_FILE).is_file():
        student = Path(ID_FILE).read_text("utf-8")
    if student is None:
        try:
            student = input("Your login, email address or student id: ")
        except (EOFError, NotImplementedError):  # The notebook is being run with no keyboard.
            raise LmteachError(f"To get your own data, first {how}.") from None
    data = find_in_class(Path(WHOLE_CLASS_FILE).read_text("utf-8"), str(student))
    if data is None:
        raise LmteachError(
            f"There are no data for {student!r}. Check the spelling, or try another id: {how}. "
            "If you joined the class late, ask your instructor for a new handout."
        )
    Path(ID_FILE).write_text(str(student), "utf-8")
    print(f"These are the data of {student}. If that is not you, {how}.")
    return data


def _own_file() -> Path:
    if Path(OWN_FILE).is_file():
        return Path(OWN_FILE)
    if not Path("data").is_dir():
        raise LmteachError(
            f"Your data are not in {Path.cwd()}. Unpack the whole zip file that you were given, "
            f"and keep its {OWN_FILE} or {WHOLE_CLASS_FILE} in the same folder as this notebook."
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
            print(f"{name} = {brief(plain_data(namespace.get(name, ...)))}")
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
