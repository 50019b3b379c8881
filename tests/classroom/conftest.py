import copy
import functools
import os
import shutil
import subprocess

import nbgrader.api
import pytest

from lmteach.classroom import grade, release
from lmteach.classroom.grading import assess
from lmteach.classroom.runner import sandbox as bubblewrap

from .school import answered, data_of, hand_in, new_course


@pytest.fixture(scope="session", autouse=True)
def installation_read_once():
    """Neither the gradebook's schema nor the installed files change, and both are slow to read."""
    walk = bubblewrap._courses_in
    courses_in = functools.cache(lambda folders: list(walk(folders)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bubblewrap, "_courses_in", lambda folders: courses_in(frozenset(folders)))
        patch.setattr(
            nbgrader.api, "get_alembic_version", functools.cache(nbgrader.api.get_alembic_version)
        )
        yield


@pytest.fixture(scope="session")
def no_sandbox_because():
    """Why bubblewrap cannot be used here, or None. It asks bubblewrap, not the code under test."""
    command = ["bwrap", "--unshare-all", "--unshare-user", "--disable-userns"]
    command += ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "true"]
    if shutil.which("bwrap") is None:
        reason = "bubblewrap is not installed"
    elif (tried := subprocess.run(command, capture_output=True, text=True)).returncode:
        reason = f"bubblewrap cannot run here: {tried.stderr.strip()}"
    else:
        return None
    if os.environ.get("LMTEACH_REQUIRE_SANDBOX") == "1":
        pytest.fail(f"LMTEACH_REQUIRE_SANDBOX is set, but {reason}")
    return reason


@pytest.fixture(scope="session")
def sandbox(no_sandbox_because):
    if no_sandbox_because:
        pytest.skip(no_sandbox_because)


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course with the small assignment released. Copy it before changing it."""
    return new_course(tmp_path_factory.mktemp("released") / "course")


RESULTS = {}


@pytest.fixture
def quick(monkeypatch):
    """For tests of what becomes of marks: do the same slow work only once, and skip the rest."""

    def once(owner, name, inputs):
        work = getattr(owner, name)

        def remembered(*arguments):
            if (key := (name, repr(inputs(*arguments)))) not in RESULTS:
                RESULTS[key] = work(*arguments)
            return copy.deepcopy(RESULTS[key])

        monkeypatch.setattr(owner, name, remembered)

    once(assess, "execute", lambda steps, data, *rest: (steps, data))
    once(assess, "solve", lambda master, *rest: (master.path.read_bytes(), rest))
    # No slip in the small assignment leads to another.
    monkeypatch.setattr(assess.Assessor, "_follow_through", lambda *arguments: {})
    monkeypatch.setattr(release, "try_handout", lambda *arguments: None)
    monkeypatch.setattr(grade, "overview_page", lambda *arguments: "")


@pytest.fixture(scope="session")
def graded_once(released, tmp_path_factory):
    """Ann has typed in numbers, which are right only for her own data, and only for the mean."""
    root = shutil.copytree(released, tmp_path_factory.mktemp("once") / "course")
    typed = f"mean, sd = {data_of(root, 'ann').x.mean()}, -1"
    hand_in(root, "ann", answered(root, centre_answer=typed, essay="By Ann."))
    hand_in(root, "007", answered(root))
    grade.grade(grade.Course(root), "small", sandbox=False)
    return root


@pytest.fixture
def graded(graded_once, quick, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded_once, tmp_path / "course"))
    return tmp_path / "course"


@pytest.fixture
def course(released, tmp_path, monkeypatch):
    shutil.copytree(released, tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course"
