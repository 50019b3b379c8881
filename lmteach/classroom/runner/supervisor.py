"""Starts a worker, sends it requests, and stops it when it passes a limit."""

import atexit
import functools
import json
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import IO, Any, Self

import psutil

from lmteach.classroom.course import Limits
from lmteach.classroom.runner.packing import MOST_REPLY_BYTES, READY
from lmteach.classroom.runner.sandbox import ROUTES, Launcher
from lmteach.errors import LmteachError

MOST_PROCESSES = 32
SECONDS_TO_START = 300
SECONDS_BETWEEN_CHECKS = 0.1
_ONE_FORK_AT_A_TIME = threading.Lock()


class StoppedError(Exception):
    """A request got no usable reply. The message completes the sentence "Cell 3 …"."""


@functools.cache
def _template(launcher: Launcher) -> socket.socket:
    """The socket of the process that forks a launcher's workers. It lasts as long as this one."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with theirs:
        process = _spawn(launcher.template, launcher, folder.name, theirs, subprocess.DEVNULL)
    for step in (folder.cleanup, process.wait, ours.close):  # They run in reverse.
        atexit.register(step)
    return ours


def _spawn(
    command: Sequence[str], launcher: Launcher, folder: str, stdin: Any, stdout: int
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        command,
        cwd=folder,
        env=launcher.environment,
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # So that Ctrl-C is not taken for the student's crash.
    )


class Worker:
    """One running worker. Leaving the `with` block ends it, and everything that it started.

    Its `seconds_used` are those spent computing or asleep. Waiting for a turn on the processor is
    free, so a busy machine costs nobody marks.
    """

    def __init__(self, launcher: Launcher, limits: Limits, cancelled: threading.Event) -> None:
        self._launcher, self._limits, self._cancelled = launcher, limits, cancelled
        self._family: set[psutil.Process] = set()
        self._reader: threading.Thread | None = None
        self._requests: IO[bytes]
        self._replies: IO[bytes]
        self.seconds_used = 0.0

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._process: subprocess.Popen[bytes] | None = None
        if not (self._launcher.template and self._fork()):
            self._start()
        return self

    def _fork(self) -> bool:
        """Ask the template for a worker, and say whether one came. Some systems forbid it."""
        ours, theirs = socket.socketpair()
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
        with ours, suppress(OSError):
            with theirs, _ONE_FORK_AT_A_TIME:
                socket.send_fds(_template(self._launcher), [b"fork"], [theirs.fileno()])
            ours.settimeout(SECONDS_TO_START)
            said, sender, _, _ = ours.recvmsg(len(READY), socket.CMSG_SPACE(12))
            if said == READY:
                ours.settimeout(None)
                self._requests, self._replies = ours.makefile("wb"), ours.makefile("rb")
                # The kernel, and not the worker, says which process this is.
                worker = psutil.Process(struct.unpack("iII", sender[0][2])[0])
                self._root = psutil.Process(worker.ppid()) if self._launcher.sandboxed else worker
                return True
        return False

    def _start(self) -> None:
        launcher, pipe = self._launcher, subprocess.PIPE
        self._process = _spawn(launcher.command, launcher, self._folder.name, pipe, pipe)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._root = psutil.Process(self._process.pid)
        try:
            self._await_ready()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *failure: object) -> None:
        self._usage()
        # A sandbox's first process ends by itself after the others, and passes on their times.
        for process in [*self._family - {self._root}, self._root]:
            with suppress(psutil.Error):
                if process == self._root and self._launcher.sandboxed and not self._process:
                    psutil.wait_procs([process], timeout=1)
                process.kill()
        if self._process:
            self._process.wait()
        if self._reader:
            self._reader.join(5)
        if not (self._reader and self._reader.is_alive()):  # Closing would wait for it.
            self._replies.close()
            with suppress(OSError):
                self._requests.close()
        self._folder.cleanup()

    def set_up(self, data: str) -> None:
        """Give the worker its data file and its limits. This comes before any other request."""
        sandboxed = self._launcher.sandboxed
        limits = [self._limits.memory_mb, self._limits.seconds_in_all, sandboxed]
        folder = "." if sandboxed else self._folder.name
        self.ask({"data": data, "folder": folder, "limits": limits})

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        """Send a request, and return the reply: a dict of JSON data, and otherwise unchecked."""

        def exchange() -> bytes:
            self._requests.write(f"{json.dumps(request)}\n".encode())
            self._requests.flush()
            return self._replies.readline(MOST_REPLY_BYTES + 1)

        line = self._watch(exchange, self._limits.seconds_per_cell)
        try:
            reply = json.loads(line)
        except (ValueError, RecursionError):
            reply = None
        if not isinstance(reply, dict):
            raise StoppedError("crashed Python" if not line else "interfered with the grader")
        if reply.get("error") == "MemoryError":
            raise self._out_of_memory()
        return reply

    def _await_ready(self) -> None:
        def greeting() -> bytes:
            last = b""
            while last != READY and (line := self._replies.readline()):
                last = line
            return last

        try:
            said = self._watch(greeting, SECONDS_TO_START)
        except StoppedError as stop:
            raise LmteachError(f"Python {stop} just to start. See lmteach.toml.") from None
        if said != READY:
            cause = said.decode(errors="replace").strip()
            if self._launcher.sandboxed:
                raise LmteachError(f"The sandbox cannot start here ({cause}).\n{ROUTES}")
            raise LmteachError(f"Python cannot start: {cause}")
        self.seconds_used = 0.0

    def _watch(self, wait: Callable[[], bytes], seconds: float) -> bytes:
        """Wait in a thread, as a pipe has no portable timeout, and check the limits meanwhile."""
        result = [b""]

        def receive() -> None:
            with suppress(OSError):
                result[0] = wait()

        self._reader = threading.Thread(target=receive, daemon=True)
        self._reader.start()
        allowed, before = self.seconds_used + seconds, None
        while True:
            began = time.monotonic()
            self._reader.join(SECONDS_BETWEEN_CHECKS)
            waited = min(time.monotonic() - began, SECONDS_BETWEEN_CHECKS)
            if self._cancelled.is_set():
                raise CancelledError
            if not self._reader.is_alive():
                self.seconds_used += waited
                return result[0]
            processor, memory, queued = self._usage()
            computed = 0.0 if before is None else max(processor - before, 0.0)
            self.seconds_used += computed if queued else max(computed, waited)
            before = processor
            if len(self._family) > MOST_PROCESSES:
                raise StoppedError(f"started more than {MOST_PROCESSES} processes")
            if memory > self._limits.memory_mb * 2**20:
                raise self._out_of_memory()
            if self.seconds_used > allowed:
                raise StoppedError(f"ran past the time limit of {seconds:g} s")

    def _usage(self) -> tuple[float, int, bool]:
        """The family's processor seconds and bytes of memory, and whether it wants to run."""
        with suppress(psutil.Error):
            self._family = {self._root, *self._root.children(recursive=True)}
        processor, memory, running = 0.0, 0, False
        for process in self._family:
            with suppress(psutil.Error):
                processor += sum(process.cpu_times()[:4])
                if process != self._root or not self._launcher.sandboxed:  # That one only waits.
                    memory += process.memory_info().rss
                running |= process.status() == psutil.STATUS_RUNNING
        # Other systems call a sleeping process running too, so there the clock counts.
        return processor, memory, running and sys.platform == "linux"

    def _out_of_memory(self) -> StoppedError:
        return StoppedError(f"needed more than {self._limits.memory_mb:g} MB of memory")
