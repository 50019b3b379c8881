"""The `lmteach` command."""

import argparse
import io
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

from lmteach.errors import LmteachError, require_extra
from lmteach.practice import start
from lmteach.verify import command as verify


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Names may not fit its encoding.
    # On Windows, zmq warns as a notebook starts, and then solves the problem by itself.
    warnings.filterwarnings("ignore", "Proactor event loop", RuntimeWarning)
    try:
        if options.command == "verify":
            return verify.run(options)
        if options.command == "start":
            folder = (options.folder or start.usual_folder()).expanduser().resolve()
            return start.start(folder, update=options.update, open_lab=not options.no_launch)
        for line in _course(options):
            print(line, flush=True)
        return 0
    except LmteachError as error:
        print(f"lmteach: {error}", file=sys.stderr)
    except OSError as error:
        place = f"{error.filename2 or error.filename}: " if error.filename else ""
        print(f"lmteach: {place}{error.strerror or error}.", file=sys.stderr)
    except KeyboardInterrupt:
        print("lmteach: Interrupted. Run the same command again to go on.", file=sys.stderr)
        return 130
    return 1


def _course(options: argparse.Namespace) -> Iterator[str]:
    """Run an action of `lmteach course`, and give what it has to say."""
    require_extra("nbgrader", "classroom")
    from lmteach.classroom import collect, enrol, grade, init, release
    from lmteach.classroom.course import Course

    if options.action == "init":
        yield init.init(options.folder.expanduser())
        return
    course = Course.find(Path.cwd())
    if options.action == "slides":
        require_extra("sphinx_revealjs", "classroom")
        from lmteach.classroom.slides.command import slides

        yield from slides(course.root, course.root / "slides", options.chapters)
        return
    actions: dict[str, Callable[..., str]] = {
        "release": release.release,
        "collect": collect.collect,
        "grade": grade.grade,
        "rename": enrol.rename,
        "confirm": enrol.confirm,
    }
    if options.action == "exam":
        require_extra("typst", "classroom")
        from lmteach.classroom.exam.command import exam

        actions["exam"] = exam
    # The parser gives each option the name of its action's parameter.
    given = {name: value for name, value in vars(options).items() if name != "command"}
    yield actions[given.pop("action")](course, **given)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lmteach", description="A course on linear models.")
    parser.add_argument("--version", action="version", version=f"lmteach {version('lmteach')}")
    commands = parser.add_subparsers(dest="command", required=True)

    study = commands.add_parser("start", help="copy the course to your own folder, and open it")
    study.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        help="where your copy goes (default: the course that you are in, or lmteach-course)",
    )
    study.add_argument("--no-launch", action="store_true", help="copy, but do not open JupyterLab")
    study.add_argument(
        "--update", action="store_true", help="get newer editions of chapters, with your answers"
    )

    verify.add_command(commands.add_parser("verify", help=verify.PURPOSE))

    course = commands.add_parser(
        "course", help="set and grade assignments, set exams, build slides"
    )
    actions = course.add_subparsers(dest="action", required=True)
    init = actions.add_parser("init", help="make a course folder, with the bundled assignments")
    init.add_argument("folder", metavar="DIR", type=Path)

    rename = actions.add_parser("rename", help="keep a student's data and marks under a new id")
    rename.add_argument("old_id", metavar="OLD_ID", help="the id that has left the roster")
    rename.add_argument("new_id", metavar="NEW_ID", help="their id on the roster now")
    rename.add_argument(
        "--undo", action="store_true", help="say that they are two people after all"
    )

    confirm = actions.add_parser("confirm", help="say that a doubted id on the roster is right")
    confirm.add_argument("ids", metavar="ID", nargs="+", help="an id on the roster")

    exam = actions.add_parser("exam", help="make papers and keys, or pools for Moodle or Canvas")
    exam.add_argument("name", metavar="NAME", help="its title, and its folder's name in exams/")
    exam.add_argument("--chapters", help="such as 1-10 or 1-5,8 (default: all)")
    exam.add_argument("--questions", help="how many (default: 12), or ids such as D5.1,D7.2")
    exam.add_argument("--written", type=int, help="how many are in words (default: a third)")
    sheet = "attach the course's formula sheet, or your own in Markdown"
    exam.add_argument("--formulas", metavar="FILE", nargs="?", const="", help=sheet)
    exam.add_argument("--format", choices=("pdf", "moodle", "canvas"), default="pdf")
    exam.add_argument("--variants", type=int, help="of each question in a pool (default: 30)")

    slides = actions.add_parser("slides", help="build lectures/ and tutorials/ into slides/")
    slides.add_argument("chapters", metavar="CHAPTER", nargs="*", help="such as 2 5 (default: all)")

    def action(name: str, purpose: str, force: str) -> argparse.ArgumentParser:
        command = actions.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        command.add_argument("assignment", metavar="ASSIGNMENT", help="a folder's name in source/")
        command.add_argument("--force", action="store_true", help=force)
        return command

    action(
        "release",
        "make the class's notebook and each student's data",
        "replace data that was already released",
    )
    collect = action(
        "collect",
        "sort a learning platform's download into submitted/",
        "replace work that was already collected",
    )
    collect.add_argument("download", metavar="DOWNLOAD", type=Path, help="a zip file or a folder")
    collect.add_argument(
        "--timezone",
        default="",
        help="the platform's, such as Asia/Tokyo (default: this computer's)",
    )
    action(
        "grade",
        "write marks, feedback and a class overview",
        "run unchanged submissions again too",
    ).add_argument(
        "--no-sandbox",
        dest="sandbox",
        action="store_false",
        help="run the students' code with your own access to files and the network",
    )
    return parser


if __name__ == "__main__":
    sys.exit(main())
