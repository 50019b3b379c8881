"""Keeps nbgrader's own converters off lmteach's assignments.

They would release the data recipe, run submissions with no sandbox, give full marks to any test
cell that runs, and put the rubric in the feedback. Other assignments in the course are unaffected.

The guard is not a setting, because a later line of a config can undo a setting, and nbgrader drops
all of a config's settings if one line raises. It is in force once this module has been imported.
"""

# mypy: disable-error-code="import-untyped"

from pathlib import Path
from typing import Any

from nbgrader.converters.base import BaseConverter, NbGraderException

_find_notebooks = BaseConverter.init_notebooks


def guard(config: object = None) -> None:
    """Call this in nbgrader_config.py. The config is neither read nor changed."""
    BaseConverter.init_notebooks = _find_notebooks_but_ours


def _find_notebooks_but_ours(converter: Any) -> None:
    """Every converter starts here, before it writes or deletes anything."""
    _find_notebooks(converter)
    ours = [folder for folder in converter.assignments if _is_ours(converter, Path(folder).name)]
    refusals = [
        f"{name} is an lmteach assignment. Use `lmteach course release {name}` and "
        f"`lmteach course grade {name}` in the course folder."
        for name in sorted({Path(folder).name for folder in ours})
    ]
    for folder in ours:
        del converter.assignments[folder]
    for refusal in refusals:
        converter.log.error(refusal)
    if ours and not converter.assignments:
        raise NbGraderException(" ".join(refusals))


def _is_ours(converter: Any, name: str) -> bool:
    """Whether an assignment is lmteach's, going by the master, which a student cannot edit."""
    folder = Path(converter.coursedir.root, converter.coursedir.source_directory, name)
    return any(b"lmteach.classroom" in master.read_bytes() for master in folder.glob("*.ipynb"))


guard()
