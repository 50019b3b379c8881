"""A course's settings: our own in lmteach.toml, and nbgrader's from wherever it reads them."""

# mypy: disable-error-code="import-untyped"

import logging
import sys
import tomllib
from contextlib import chdir
from dataclasses import dataclass, fields
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from traitlets.config import Application, Config

from lmteach.errors import LmteachError, suggestion

FORMAT = 1
PASS_PERCENT = 50

#: nbgrader logs whole cells and tracebacks beside the errors that it raises.
QUIET = logging.getLogger(__name__)
QUIET.disabled = True


@dataclass(frozen=True)
class Limits:
    """What one submission may use."""

    seconds_per_cell: float = 30
    seconds_in_all: float = 300
    memory_mb: float = 2048


def read_settings(path: Path) -> tuple[Limits, float]:
    """The limits and the pass mark in lmteach.toml, whose format must be ours."""
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise LmteachError(f"{path.name} cannot be read: {error}.") from None
    if (found := settings.pop("format", None)) != FORMAT:
        raise LmteachError(
            f"{path.name} has format = {found}, and this lmteach reads format {FORMAT}. "
            "If a later lmteach made the folder, upgrade to it."
        )
    percent = settings.pop("pass_percent", PASS_PERCENT)
    if not (isinstance(percent, int | float) and 0 <= percent <= 100):
        raise LmteachError(f"pass_percent in {path.name} must be from 0 to 100, not {percent!r}.")
    limits, known = settings.pop("limits", {}), [limit.name for limit in fields(Limits)]
    if settings or not isinstance(limits, dict):
        raise LmteachError(f"{path.name} holds only `format`, `pass_percent` and then [limits].")
    for name, value in limits.items():
        if name not in known:
            raise LmteachError(f"{path.name} has no {name!r}. {suggestion(name, known, 'limits')}")
        if not (isinstance(value, int | float) and 0 < value < 1e9):
            raise LmteachError(f"{name} in {path.name} must be a number above 0, not {value!r}.")
    return Limits(**limits), percent


def read_nbgrader_config(root: Path) -> Config:
    """What nbgrader would load in `root`: Jupyter's config folders, and over them the course's."""
    # nbgrader's own application also understands the older names of its settings.
    loader = NbGrader(raise_config_file_errors=True, log=QUIET)
    folders = [str(root), *jupyter_config_path()]
    # nbgrader imports plugins from the course folder. The path is put back, as the sandbox uses it.
    search_path = sys.path.copy()
    sys.path.insert(0, str(root))
    try:
        with chdir(root):
            Application.load_config_file(loader, "jupyter_config", folders[1:])
            Application.load_config_file(loader, "nbgrader_config", folders)
        config: Config = loader.config
        config.AssignLatePenalties.plugin_class = AssignLatePenalties(config=config).plugin_class
        layout = CourseDirectory(config=config).directory_structure
    except Exception as error:  # A config file is a program, and may raise anything.
        raise LmteachError(
            f"An nbgrader_config.py, here or in a folder of `jupyter --paths`, cannot be loaded: "
            f"{error}"
        ) from None
    finally:
        sys.path[:] = search_path
    if Path(layout) != Path(CourseDirectory().directory_structure):
        raise LmteachError(
            "lmteach needs nbgrader's standard layout. "
            "Remove c.CourseDirectory.directory_structure from nbgrader_config.py."
        )
    return config


def charges_lateness(config: Config) -> bool:
    """Whether nbgrader has been told to take marks off late work."""
    is_standard = config.AssignLatePenalties.plugin_class is LateSubmissionPlugin
    return not is_standard or config.LateSubmissionPlugin.get("penalty_method", "none") != "none"
