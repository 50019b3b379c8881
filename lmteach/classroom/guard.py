"""Keeps nbgrader's own converters off lmteach's assignments.

They would release the data recipe, run submissions with no sandbox, give full marks to any test
cell that runs, and put the rubric in the feedback. Other assignments in the course are unaffected.
"""

# mypy: disable-error-code="import-untyped"

from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets.config import Config

from lmteach.errors import LmteachError


class RefuseOurs(NbGraderPreprocessor):  # type: ignore[misc]
    """Stops a conversion. It looks at the master, which a student cannot edit."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        name = resources["nbgrader"]["assignment"]
        masters = Path("source", name).glob("*.ipynb")  # A converter runs in the course's root.
        if any(b"lmteach.classroom" in master.read_bytes() for master in masters):
            raise LmteachError(
                f"{name} is an lmteach assignment. Use `lmteach course release {name}` and "
                f"`lmteach course grade {name}`, which also restore any folder that this removes."
            )
        return nb, resources


def guard(config: Config) -> None:
    """Call this in nbgrader_config.py."""
    config.GenerateAssignment.preprocessors.prepend([RefuseOurs])
    config.Autograde.sanitize_preprocessors.prepend([RefuseOurs])
    config.GenerateFeedback.preprocessors.prepend([RefuseOurs])
