import json
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import psutil
import pytest

from lmteach.classroom.course import Limits
from lmteach.classroom.runner.execute import MOST_STOPS, Step, execute
from lmteach.classroom.runner.isolation import DISK_MB, NEW_USERS
from lmteach.classroom.runner.sandbox import Launcher, confined, unconfined
from lmteach.classroom.runner.supervisor import StoppedError, Worker
from lmteach.cli import main
from lmteach.errors import LmteachError

from ..school import answered, hand_in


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
    inner = packages / "teaching/last_term/.venv/lib/python3/site-packages"
    (inner / "lmteach").mkdir(parents=True)  # It is covered, in a folder that is itself covered.
    (packages / "installed_here.py").write_text("answer = 42")
    return home


@pytest.fixture(scope="module")
def launcher(sandbox, home):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("INSTRUCTOR_TOKEN", "private")
        patch.setattr(sys, "path", [*sys.path, *map(str, home.rglob("site-packages"))])
        return confined(home / "course")


@pytest.fixture(scope="module")
def forking(sandbox):
    """Skip where a sandbox cannot make namespaces. It asks bubblewrap, not the code under test."""
    nested = ["bwrap", "--unshare-all", "--unshare-user", "--uid", "1000", "--ro-bind", "/", "/"]
    command = [*nested, "--proc", "/proc", "--dev", "/dev", *nested, "--tmpfs", "/tmp", "true"]
    if (tried := subprocess.run(command, capture_output=True, text=True)).returncode:
        pytest.skip(f"workers cannot be forked here: {tried.stderr.strip()}")


@contextmanager
def running(launcher):
    with start(launcher) as worker:
        worker.set_up("x\n1\n")
        worker.ask({"run": "import ctypes, glob, os, socket, sys\nimport numpy as np"})
        yield lambda source: worker.ask({"run": source})


@pytest.fixture(scope="module", params=["forked", "started afresh"])
def run(launcher, request):
    """The second has a template that fails, as one does where it may not make namespaces."""
    if request.param == "forked":
        request.getfixturevalue("forking")
    else:
        launcher = replace(launcher, template=(sys.executable, "-c", ""))
    with running(launcher) as run:
        assert run("'template' in sys.argv")["text"] == f"{request.param == 'forked'}\n"
        yield run


def test_a_worker_has_no_privileges_and_can_make_no_namespace(run):
    status = run("print(open('/proc/self/status').read())")["text"]
    for line in (f"CapPrm:\t{0:016}", f"CapEff:\t{0:016}", "NoNewPrivs:\t1"):
        assert line in status
    assert run(f"ctypes.CDLL(None).unshare({NEW_USERS})")["text"] == "-1\n"
    assert run("open('/proc/self/uid_map', 'w', 1).write('0 1000 1\\n')")["error"]


def test_only_a_workers_own_scratch_space_is_writable(run):
    mounts = "{line.split()[1] for line in open('/proc/self/mounts') if ' tmpfs ' in line}"
    found = run(f"sorted(m for m in {mounts} if os.path.isdir(m) and os.access(m, os.W_OK))")
    assert found["text"] == "['/dev/shm', '/tmp']\n"
    assert run("'rw-s' in open('/proc/self/maps').read()")["text"] == "False\n"


def test_workers_of_one_template_share_nothing(forking, launcher):
    kinds = "('cgroup', 'ipc', 'mnt', 'net', 'pid', 'user', 'uts')"
    namespaces = f"print(*[os.readlink('/proc/self/ns/' + kind) for kind in {kinds}])"
    writable = "[d for d, _, _ in os.walk('/tmp') if os.access(d, os.W_OK)] + ['/dev/shm']"
    handles = "[os.path.realpath(f) for f in glob.glob('/proc/self/fd/*') if os.path.exists(f)]"
    with running(launcher) as ann, running(launcher) as bob:
        assert "error" not in ann(f"for d in {writable}: open(d + '/left', 'w').close()\nnp.pi = 3")
        assert bob(f"[d for d in {writable} if os.path.exists(d + '/left')]")["text"] == "[]\n"
        assert bob("np.pi > 3")["text"] == "True\n"
        for source, count in ((namespaces, 7), ("np.random.random()", 1)):
            assert (
                len({word for run in (ann, bob) for word in run(source)["text"].split()})
                == 2 * count
            )
        assert bob("sorted(os.listdir('/proc'))")["text"] == "['2', 'cpuinfo', 'meminfo', 'self']\n"
        # It holds nothing open but its own channel, twice, and the null device.
        assert bob(f"len([f for f in {handles} if f != '/dev/null'])")["text"] == "2\n"
        with pytest.raises(StoppedError, match="crashed"):
            ann("os.killpg(0, 9)")
        assert bob("1 + 1")["text"] == "2\n"
    with running(launcher) as later:
        assert later("os.path.exists('left'), np.pi > 3")["text"] == "(False, True)\n"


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
    packages = home / "course/.venv/lib/python3/site-packages"
    for path in ["/new", "/dev/new", packages / "new.py", packages / "lmteach/new.py"]:
        assert "Read-only" in run(f"open({str(path)!r}, 'w')")["message"]
    fill = f"for n in range({DISK_MB + 1}): open(f'part{{n}}', 'wb').write(bytes(2**20))"
    assert "No space" in run(fill)["message"]


def test_too_many_processes_are_stopped(launcher):
    source = "import os, time\nfor _ in range(40):\n    if not os.fork(): break\ntime.sleep(100)"
    with start(launcher, Limits(memory_mb=10**5)) as worker:  # noqa: SIM117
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


@pytest.mark.parametrize("reply", ["not json", "[]", '{"value": {"score": 10}}', '{"value": "[1"}'])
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
