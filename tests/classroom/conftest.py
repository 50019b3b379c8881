import os
import shutil
import subprocess

import pytest

from .school import new_course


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


@pytest.fixture
def course(released, tmp_path, monkeypatch):
    shutil.copytree(released, tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course"
