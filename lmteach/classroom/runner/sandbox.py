"""The command that starts a worker: under bubblewrap, which shows it only what Python needs."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib as mpl
import matplotlib.font_manager  # Builds the font list that workers are given.

from lmteach.classroom.course import SETTINGS_FILE
from lmteach.classroom.runner.isolation import DISK_MB, WORK_FOLDER
from lmteach.errors import LmteachError
from lmteach.files import PACKAGE, shipped_folder

# Collecting garbage during the imports would add a tenth to their time.
SERVE = "import gc; gc.disable(); import lmteach.classroom.runner.worker as w; w.serve()"
WORKER = ["-P", "-c", SERVE]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
LIBRARY = "/opt/lmteach"
SYSTEM = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/alternatives"]
SYSTEM += ["/etc/ld.so.cache", "/usr/share/fonts", "/usr/share/zoneinfo"]
COURSE_FILES = {SETTINGS_FILE, "gradebook.db"}

ROUTES = """\
Submissions are untrusted code, so they are graded only in a sandbox. Choose one:
  Linux: install bubblewrap 0.8 or later (apt install bubblewrap, or from conda-forge).
  Ubuntu 24.04: AppArmor must also allow it user namespaces. With apt's bubblewrap, run
    echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' \\
      | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap
  Windows: grade inside WSL 2, with bubblewrap installed there.
  macOS or Windows: copy the course folder to a Linux host or virtual machine, and grade there.
  Anywhere: add --no-sandbox, which gives the students' code all the access that you have."""


@dataclass(frozen=True)
class Launcher:
    """How to start a worker: by forking it from a `template`, or failing that by `command`."""

    command: list[str] = field(hash=False)
    environment: dict[str, str] = field(compare=False)
    sandboxed: bool
    template: tuple[str, ...] = ()


def unconfined() -> Launcher:
    """A worker with the instructor's own access. Its time and memory are still limited."""
    command = [sys.executable, *WORKER]
    template = (*command, "template") if sys.platform == "linux" else ()
    return Launcher(command, {**os.environ, **ONE_THREAD}, False, template)


def confined(course_root: Path) -> Launcher:
    """A worker with no network, none of the instructor's files, and a little scratch space."""
    bubblewrap = shutil.which("bwrap")
    if bubblewrap is None:
        raise LmteachError(f"There is no sandbox here: bwrap was not found.\n{ROUTES}")
    python, base = Path(sys.executable).resolve(), Path(sys.base_prefix).resolve()
    packages = [
        Path(entry).resolve()
        for entry in sys.path
        if Path(entry).name in ("site-packages", "dist-packages") and Path(entry).is_dir()
    ]
    # A whole prefix is never shown, as it can be a home, a course or a set of conda environments.
    needed = [python, base / "lib", base / "lib64", base / "share/zoneinfo", *packages]
    needed += [Path(sysconfig.get_path("stdlib")).resolve(), *map(Path, SYSTEM)]
    shown = {path for path in needed if path.exists()}
    private = {course_root, Path.home().resolve(), *_copies_of_lmteach(shown), *_courses_in(shown)}

    command = [bubblewrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session"]
    command += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        command += ["--size", str(DISK_MB << 20), "--tmpfs", scratch]
    command += [*_mounts(shown, private), *_library()]
    for fonts in Path(mpl.get_cachedir()).glob("fontlist-*.json"):
        command += ["--ro-bind", str(fonts), f"/tmp/.matplotlib/{fonts.name}"]
    command += ["--remount-ro", "/dev", "--remount-ro", "/", "--dir", WORK_FOLDER]
    command += ["--chdir", WORK_FOLDER]
    # -S skips .pth files. An editable install's points at the checkout, which is not shown.
    worker = ["--", str(python), "-S", *WORKER]
    # The template has to make namespaces, so each of its workers gives up that right for itself.
    # It ends with the grader, and as process 1 it takes them all with it. It cannot be user 0,
    # whose id takes a privilege to map.
    template = (*command, "--as-pid-1", "--uid", "1000", *worker, "template", "sandboxed")
    command += ["--disable-userns", "--die-with-parent", *worker]
    environment = {
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "MPLCONFIGDIR": "/tmp/.matplotlib",
        "PYTHONHOME": str(base),
        "PYTHONPATH": ":".join([LIBRARY, *map(str, packages)]),
    }
    return Launcher(command, environment | ONE_THREAD, True, template)


def _copies_of_lmteach(shown: set[Path]) -> Iterator[Path]:
    """Where masters are: in this installation, and in that of any other Python in sight."""
    yield shipped_folder("notebooks").resolve()
    for folder in shown:
        for pattern in ("lmteach", "python*/*-packages/lmteach"):
            yield from (path.resolve() for path in folder.glob(pattern))


def _courses_in(shown: set[Path]) -> Iterator[Path]:
    """Every course folder within these paths, as another term's holds marks and solutions too."""
    places = {path.resolve() for path in shown}
    for top in places:
        if places.isdisjoint(top.parents):
            for folder, inner, names in os.walk(top):
                if COURSE_FILES.intersection(names):
                    yield Path(folder)
                inner[:] = [name for name in inner if name != "__pycache__"]


def _mounts(shown: set[Path], private: set[Path]) -> Iterator[str]:
    """Show each path, cover what is private within it, and show again what is needed in that."""
    covers = {
        folder / path.relative_to(folder.resolve())
        for folder in shown
        for path in private
        if path.is_dir() and path.is_relative_to(folder.resolve())
    }
    for path in sorted(shown | covers):
        yield from ["--tmpfs", str(path)] if path in covers else ["--ro-bind", str(path), str(path)]
    # Workers that are forked from one template share its mounts, so none may stay writable.
    for path in sorted(covers):
        yield from ["--remount-ro", str(path)]


def _library() -> Iterator[str]:
    """lmteach, its data and the tutor's answers, laid out alike for a wheel and a checkout."""
    parts = {f"lmteach/{path.name}": path for path in PACKAGE.iterdir() if path.name != "notebooks"}
    parts["lmteach/data"] = shipped_folder("data")
    parts["notebooks/answers"] = shipped_folder("notebooks") / "answers"
    for name, path in parts.items():
        yield from ["--ro-bind", str(path.resolve()), f"{LIBRARY}/{name}"]
        for course in sorted(_courses_in({path})):
            cover = str(Path(LIBRARY, name, course.relative_to(path.resolve())))
            yield from ["--tmpfs", cover, "--remount-ro", cover]
