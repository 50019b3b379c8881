"""The process in which a submission runs. It is never told an expected answer or a mark.

It reads one JSON request a line, and writes one reply: run a cell, read a variable, or call a
function. The submission can rewrite all of this, so the other side trusts none of it.

A worker that is asked to replay the master, for follow-through marks, is never given a submission.
"""

# mypy: disable-error-code="no-untyped-call"

import base64
import functools
import gc
import io
import json
import os
import pickle
import signal
import site
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import lmteach
from lmteach.classroom import author
from lmteach.classroom.follow_through.replay import follow_through
from lmteach.classroom.runner.isolation import fork_workers, set_limits
from lmteach.classroom.runner.packing import (
    MOST_REPLY_BYTES,
    MOST_VALUES,
    READY,
    call_fingerprint,
    encode,
    fit_classes,
    pack,
)
from lmteach.classroom.student import OWN_FILE
from lmteach.inference.covariance import Cluster
from lmteach.practice.plain import UnansweredError, UnreadableError

MOST_TEXT = 20_000
MOST_FIGURES = 8
#: How many tables, fits and sets of clusters are kept. A loop could make thousands.
MOST_IN_A_STATEMENT, MOST_IN_A_QUESTION = 8, 80
MOST_CALLS_IN_A_STEP = 100
#: Errors from not being on the student's computer: their own path, a package of theirs, input().
ENVIRONMENT_ERRORS = (OSError, ImportError, EOFError)


class Screen(io.TextIOBase):
    """Collects what one cell prints and draws, up to a limit."""

    def __init__(self) -> None:
        self.text = ""
        self.figures: list[str] = []

    def write(self, text: str) -> int:
        if len(self.text) <= MOST_TEXT:
            self.text += text[: MOST_TEXT + 1]
        return len(text)

    def show(self, bundle: dict[str, Any]) -> None:
        figure = bundle.get("image/png")
        if figure is None:
            self.write(f"{bundle.get('text/plain', '')}\n")
            return
        figure = base64.b64encode(figure).decode() if isinstance(figure, bytes) else figure
        if len(self.figures) < MOST_FIGURES and len(figure) < MOST_REPLY_BYTES / MOST_FIGURES / 1.2:
            self.figures.append(figure)

    def flush_out(self) -> dict[str, Any]:
        cut = "\n[The rest of this output is not kept.]" if len(self.text) > MOST_TEXT else ""
        shown = {"text": self.text[:MOST_TEXT] + cut, "figures": self.figures}
        self.text, self.figures = "", []
        return shown


screen = Screen()
#: The last function that each name held, so that a later `holm = holm(p)` loses no marks.
functions: dict[str, object] = {}


class Recorder:
    """Keeps what `watched` functions return, and each table, fit and set of clusters that is used.

    Those are caught as they pass through the library, so they need not have a name.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.watched: list[str] = []
        self.calls_left = MOST_CALLS_IN_A_STEP
        self._calls: dict[str, dict[str, Any]] = {}
        self._wrappers: dict[str, object] = {}
        self._used: list[tuple[str, Any]] = []
        self._room = 0
        self._tapped: set[type] = set()
        vars(lmteach)["lm"] = self._tap(lmteach.lm)

    def before_statement(self) -> None:
        self._room = MOST_IN_A_STATEMENT
        for kind in {Cluster, *fit_classes()} - self._tapped:
            kind.__init__ = self._tap(kind.__init__)  # type: ignore[misc]
            self._tapped.add(kind)

    def after_statement(self, names: tuple[str, ...]) -> None:
        """Note the variables that a statement named, and wrap any watched function that is new."""
        self._room = 0
        for name in names:
            self._note(self.namespace.get(name), name)
        for name in self.watched:
            function = self.namespace.get(name)
            if isinstance(function, FunctionType) and function is not self._wrappers.get(name):
                self.namespace[name] = self._wrappers[name] = self._recording(name, function)

    def results(self, names: list[str]) -> str:
        """A JSON list of these variables, and of all that was used since the last such list.

        Each entry holds a name, which may be empty, and a packed value. The latest come first.
        """
        named = [(name, self.namespace.get(name)) for name in names]
        # Half of a reply is left for the escapes that JSON within JSON needs.
        entries, seen, room = [], set(), MOST_REPLY_BYTES // 2
        for name, value in [*named, *reversed(self._used)]:
            with suppress(Exception):  # A value's own methods can raise anything.
                packed = {"calls": self._calls[name]} if name in self._calls else pack(value)
                text = json.dumps(packed)
                if len(text) < room and (name in names or text not in seen):
                    entries.append(f"[{json.dumps(name)}, {text}]")
                    seen.add(text)
                    room -= len(text)
        self._used = []
        return f"[{', '.join(entries)}]"

    def _tap(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, changed to note its arguments. A constructor's first is the new object."""

        @functools.wraps(function)
        def tapped(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            for value in (*args, *kwargs.values()):
                if self._room and self._note(value, ""):
                    self._room -= 1
            return result

        return tapped

    def _note(self, value: Any, name: str) -> bool:
        """Keep a value as it is now, and say whether it is of a kind that is kept."""
        is_table = isinstance(value, pd.DataFrame) and value.size <= MOST_VALUES
        if not (is_table or isinstance(value, (Cluster, *fit_classes()))):
            return False
        # What had this name before was a step towards this, unless it was also noted in a fit.
        self._used = [old for old in self._used if not name or old[0] != name]
        with suppress(Exception):
            self._used.append((name, value.copy() if is_table else value))
            if not is_table and not isinstance(value, Cluster | lmteach.Fit):
                self._note(value.model.data.frame, "")  # The table that statsmodels was given.
        del self._used[:-MOST_IN_A_QUESTION]
        return True

    def _recording(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        calls = self._calls[name] = {}

        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            self.calls_left -= 1
            asked = None
            with suppress(Exception):  # The arguments are read first, as the call may change them.
                asked = call_fingerprint(*args, **kwargs) if self.calls_left >= 0 else None
            result = function(*args, **kwargs)
            if asked is not None:
                with suppress(Exception):
                    calls[asked] = pack(result)
            return result

        return recorded


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        screen.show(data)


class Hook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        screen.show(format_dict)


class Shell(InteractiveShell):
    """IPython, so that magics and `display` work, without the cost of starting a kernel."""

    passed_over: tuple[type[Exception], ...] = ENVIRONMENT_ERRORS
    recorder: Recorder

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement of a cell, and say whether the cell must stop there."""
        earlier = getattr(result, "error_in_exec", None)
        self.recorder.before_statement()
        failed = await super().run_code(code_obj, result, async_=async_)
        self.recorder.after_statement(code_obj.co_names)
        error = getattr(result, "error_in_exec", None)
        if earlier:  # The first error is reported, as it is the likely cause of any later one.
            result.error_in_exec = earlier
        if isinstance(error, ENVIRONMENT_ERRORS):  # What it would have defined is now missing too.
            self.passed_over = (*ENVIRONMENT_ERRORS, NameError)
        return bool(failed) and not isinstance(error, self.passed_over)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")  # There is no screen for any other.

    def system(self, cmd: str) -> None:
        print("Shell commands are not run in grading.")

    def _tee(self, channel: Any) -> Any:
        return nullcontext()  # IPython would keep every line of a flood in its history.


def serve() -> None:
    """Answer requests until there are no more."""
    # The instructor's Ctrl-C must never become an error in whichever cell is running.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    config = Config({"HistoryManager": {"enabled": False}})
    config.InteractiveShell.ipython_dir = str(Path(".ipython").resolve())
    config.DisplayFormatter.active_types = ["text/plain", "image/png"]
    Path(".ipython").mkdir()
    shell = Shell.instance(config=config, display_pub_class=Publisher, displayhook_class=Hook)
    shell.recorder = Recorder(shell.user_ns)
    shell.enable_matplotlib()
    site.sethelper()
    if "template" in sys.argv:
        _warm_up(shell)
        fork_workers("sandboxed" in sys.argv)
        np.random.seed()  # noqa: NPY002  # Otherwise every worker would draw the same numbers.
    gc.freeze()
    gc.enable()

    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sys.stdout = sys.stderr = screen
    replies.write(READY)
    replies.flush()
    me = os.getpid()
    for line in requests:
        reply = json.dumps(_answer(json.loads(line), shell))
        if os.getpid() != me:  # A cell forked, and this is the copy.
            os._exit(0)
        if len(reply) >= MOST_REPLY_BYTES:
            reply = json.dumps({"unreadable": "far too large"})
        replies.write(f"{reply}\n".encode())
        replies.flush()


def _warm_up(shell: Shell) -> None:
    """Load in the template what most notebooks need, so that no worker has to."""
    import_module("scipy.stats")
    for name in lmteach.__all__:
        getattr(lmteach, name)
    lmteach.load("cars").plot.scatter("speed", "dist")
    shell.display_formatter.format(plt.gcf())  # type: ignore[union-attr]
    plt.close("all")


def _answer(request: dict[str, Any], shell: Shell) -> dict[str, Any]:
    shell.recorder.calls_left = MOST_CALLS_IN_A_STEP
    if "data" in request:
        author.sitting.given = request["data"]
        os.chdir(request["folder"])
        Path(OWN_FILE).write_bytes(request["data"].encode())
        set_limits(*request["limits"])
        return {}
    if "replay" in request:
        return follow_through(request["replay"])
    if "watch" in request:
        shell.recorder.watched = request["watch"]
        return {}
    if "results" in request:
        return {"results": shell.recorder.results(request["results"])}
    if "run" in request:
        result = shell.run_cell(request["run"])
        functions.update({name: item for name, item in shell.user_ns.items() if callable(item)})
        error = result.error_before_exec or result.error_in_exec
        return screen.flush_out() | (_failure(error) if error else {})
    return _read_answer(request, shell)


def _read_answer(request: dict[str, Any], shell: Shell) -> dict[str, Any]:
    try:
        value = shell.user_ns.get(request["name"], ...)
        if "args" in request and value is not ...:
            function: Any = functions.get(request["name"], value)
            # Pickles travel this way only: from the instructor to the submission.
            value = function(*pickle.loads(base64.b64decode(request["args"])))
        return {"unreadable": "None"} if value is None else {"value": encode(value)}
    except UnansweredError:
        return {}
    except UnreadableError as error:
        return {"unreadable": str(error)}
    except BaseException as error:
        return _failure(error)


def _failure(error: BaseException) -> dict[str, Any]:
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return {"error": kind, "message": str(error)[:500]}
