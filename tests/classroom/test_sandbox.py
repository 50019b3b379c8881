import json
import shutil
import socket
import sys
import threading
from importlib.resources import files
from pathlib import Path

import psutil
import pytest

from lmteach.classroom.runner.execute import MOST_STOPS, Step, execute
from lmteach.classroom.runner.sandbox import DISK_MB, Launcher, confined, unconfined
from lmteach.classroom.runner.supervisor import StoppedError, Worker
from lmteach.classroom.settings import Limits
from lmteach.cli import main
from lmteach.errors import LmteachError

from .school import answered, hand_in


def start(launcher, limits=None):
    return Worker(launcher, limits or Limits(), threading.Event())


@pytest.fixture(scope="module")
def home(released, tmp_path_factory):
    """An instructor's home, with a course in it, and in that an environment with lmteach."""
    home = tmp_path_factory.mktemp("home")
    course = shutil.copytree(released, home / "course")
    hand_in(course, "ann", answered(course))
    (home / "diary.txt").write_text("private")
    packages = course / ".venv/lib/python3/site-packages"
    (packages / "lmteach/notebooks").mkdir(parents=True)
    (packages / "lmteach/notebooks/master.ipynb").write_text("solutions")
    shutil.copytree(released, packages / "teaching/last_term")
    (packages / "installed_here.py").write_text("answer = 42")
    return home


@pytest.fixture(scope="module")
def run(sandbox, home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("INSTRUCTOR_TOKEN", "private")
        patch.setattr(sys, "path", [*sys.path, str(next(home.rglob("site-packages")))])
        with start(confined(home / "course")) as worker:
            worker.ask({"data": "x\n1\n", "memory_mb": 2048, "seconds": 300, "sandboxed": True})
            worker.ask({"run": "import glob, os, socket"})
            yield lambda source: worker.ask({"run": source})


def test_the_library_and_installed_packages_work(run):
    source = (
        "import installed_here, lmteach as lt\nprint(installed_here.answer, len(lt.load('cars')))"
    )
    assert run(source) == {"text": "42 50\n", "figures": []}


def test_nothing_of_the_home_or_course_is_seen_but_the_environment(run, home):
    paths = [str(path) for path in home.rglob("*") if path.is_file()]
    seen = run(f"print(*[os.path.basename(p) for p in {paths} if os.path.exists(p)])")
    assert {"secret.key", "gradebook.db", "diary.txt"} <= {Path(path).name for path in paths}
    assert seen["text"] == "installed_here.py\n"


def test_the_installed_masters_are_not_seen(run):
    master = files("lmteach.notebooks") / "assignments/a1_line.ipynb"
    assert master.is_file()
    assert run(f"open({str(master)!r})")["error"] == "FileNotFoundError"
    assert run("import lmteach.notebooks")["error"] == "ModuleNotFoundError"
    assert run("glob.glob('/opt/**/*.ipynb', recursive=True)")["text"] == "[]\n"


def test_the_tutor_works(run):
    assert run("import lmteach as lt; print(lt.check('5.1', (3, 2)).status)")["text"] == "correct\n"


def test_the_environment_is_clean(run):
    text = run("print(os.environ, open('/proc/self/environ').read())")["text"]
    assert "PYTHONPATH" in text
    assert "INSTRUCTOR_TOKEN" not in text


def test_there_is_no_network(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        socket.create_connection(address).close()
        assert run(f"socket.create_connection({address})")["error"] == "ConnectionRefusedError"


def test_only_a_small_scratch_space_can_be_written(run, home):
    packages = next(home.rglob("site-packages"))
    for path in ["/new", "/dev/new", packages / "new.py", packages / "lmteach/new.py"]:
        assert "Read-only" in run(f"open({str(path)!r}, 'w')")["message"]
    fill = f"for n in range({DISK_MB + 1}): open(f'part{{n}}', 'wb').write(bytes(2**20))"
    assert "No space" in run(fill)["message"]


def test_too_many_processes_are_stopped(sandbox, home):
    source = "import os, time\nfor _ in range(40):\n    if not os.fork(): break\ntime.sleep(100)"
    with start(confined(home / "course"), Limits(memory_mb=10**5)) as worker:  # noqa: SIM117
        with pytest.raises(StoppedError, match="processes"):
            worker.ask({"run": source})


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the clock counts")
def test_sleep_counts_against_the_limit_but_waiting_for_the_processor_does_not(monkeypatch):
    source = (
        "import time\nprint('lmteach worker ready', flush=True)\n"
        "input(); time.sleep(1); print('{}', flush=True)\ninput(); time.sleep(100)"
    )
    sleeper = Launcher([sys.executable, "-c", source], {}, sandboxed=False)
    with start(sleeper, Limits(seconds_per_cell=0.2)) as worker:
        with monkeypatch.context() as patch:  # So it is ready to run, and never gets a turn.
            patch.setattr(psutil.Process, "status", lambda process: psutil.STATUS_RUNNING)
            assert worker.ask({}) == {}
        with pytest.raises(StoppedError, match="time limit"):
            worker.ask({})


def test_without_bubblewrap_grading_is_refused_with_the_routes(course, monkeypatch, capsys):
    hand_in(course, "ann", answered(course, centre_answer=f"open({str(course / 'ran')!r}, 'w')"))
    monkeypatch.setenv("PATH", "")
    assert main(["course", "grade", "small"]) == 1
    message = capsys.readouterr().err
    assert all(route in message for route in ("--no-sandbox", "WSL", "Linux host", "macOS"))
    assert "Ubuntu 24.04" in message
    assert not (course / "ran").exists()
    assert not (course / "grades").exists()


def test_a_sandbox_that_cannot_start_says_why():
    broken = Launcher([sys.executable, "-c", "exit('bwrap: no namespaces')"], {}, sandboxed=True)
    with pytest.raises(LmteachError, match=r"(?s)bwrap: no namespaces.*--no-sandbox"):
        start(broken).__enter__()


def impostor(reply):
    """A worker that a submission has taken over: it gives `reply` to everything after the setup."""
    source = (
        "import sys\nsys.stdout.reconfigure(newline='')\n"
        "print('lmteach worker ready', flush=True)\n"
        f"input(); print('{{}}', flush=True)\nfor _ in sys.stdin: print({reply!r}, flush=True)"
    )
    return Launcher([sys.executable, "-c", source], unconfined().environment, sandboxed=False)


def take(steps, reply, limits=None):
    return execute(steps, "", impostor(reply), limits or Limits(), threading.Event())


@pytest.mark.parametrize("reply", ["not json", "[]", '{"value": {"score": 10}}', '{"value": null}'])
def test_a_malformed_reply_is_no_answer(reply):
    run = take([Step("Reading x", "q 0", {"name": "x"})], reply)
    assert (run.answers, run.stops) == ({}, {"Reading x": "interfered with the grader"})


def test_a_hidden_call_brings_back_no_words_of_the_submissions():
    reply = json.dumps({"error": "4321", "message": "4321", "text": "4321"})
    run = take([Step("Calling f", "q 0", {"name": "f", "args": ""})], reply)
    assert (run.answers, run.outputs) == ({"q 0": {"error": "an error"}}, {})


def test_grading_gives_up_on_a_notebook_that_keeps_failing_or_takes_too_long():
    steps = [Step(f"Cell {n}", str(n), {"run": ""}) for n in range(20)]
    assert len(take(steps, "junk").stops) == MOST_STOPS + 1
    slow = take(steps, '{"text": "", "figures": []}', Limits(seconds_in_all=1e-9))
    assert list(slow.stops) == ["The notebook"]
