"""What Linux does to confine a worker: its limits, and the namespaces of a forked one.

Importing numpy, pandas and the rest takes longer than running a submission. So one process, the
template, imports them inside bubblewrap, and forks a worker for each submission. The template is
never given any data, code or answers. Each worker moves into namespaces of its own before it is
given anything, so that it can reach neither the template nor another worker.
"""

import contextlib
import ctypes
import os
import platform
import re
import signal
import socket
import struct
import sys
from pathlib import Path

DISK_MB = 64
WORK_FOLDER = "/tmp/work"
# Constants of the Linux kernel.
NEW_USERS = 0x10000000
NEW_MOUNTS_CGROUP_UTS_IPC_PIDS_NETWORK = 0x6E020000
READ_ONLY, NO_SETUID_OR_DEVICES, REMOUNT, BIND, RECURSIVE = 0x1, 0x6, 0x20, 0x1000, 0x4000
SET_INTERFACE_FLAGS, INTERFACE_UP, CAPABILITIES_VERSION = 0x8914, 0x1, 0x20080522


def set_limits(memory_mb: float, seconds: float, sandboxed: bool) -> None:
    """Limit this process for good. These hold between the supervisor's checks."""
    if sys.platform != "linux":
        return
    import resource

    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: int(seconds) + 60,
        # Libraries reserve more than they use, so this one is loose.
        resource.RLIMIT_DATA: int(memory_mb + 2048) << 20,
        resource.RLIMIT_FSIZE: 64 << 20,
        resource.RLIMIT_NOFILE: 64,
    }
    # Before Linux 5.14 this counted the instructor's other processes too.
    if sandboxed and [int(n) for n in re.findall(r"\d+", platform.release())[:2]] >= [5, 14]:
        limits[resource.RLIMIT_NPROC] = 128
    for kind, most in limits.items():
        with contextlib.suppress(ValueError):  # The limit is already lower.
            resource.setrlimit(kind, (most, most))


def fork_workers(sandboxed: bool) -> None:
    """Be the template: fork for each socket that arrives on standard input.

    This returns only in a worker, with the socket as its input and output. If any step fails, the
    worker ends before it is given anything.
    """
    signal.signal(signal.SIGCHLD, _reap)
    control = socket.socket(fileno=0)
    while True:
        _, channels, _, _ = socket.recv_fds(control, 16, 1)
        if not channels:
            os._exit(0)
        if not os.fork():
            break
        os.close(channels[0])
    control.detach()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for descriptor in (0, 1, 2):
        os.dup2(channels[0], descriptor)
    os.close(channels[0])
    os.setsid()
    if sandboxed:
        _enter_namespaces()
        _replace_writable_folders()
        # With no user id in this last namespace, the worker cannot make further ones.
        _call("unshare", NEW_USERS)
        _call("capset", struct.pack("Ii", CAPABILITIES_VERSION, 0), bytes(24))


def _reap(*signalled: object) -> None:
    """Wait for the workers that have ended, so that their processor time is counted as ours."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _enter_namespaces() -> None:
    """Go on as the second process of new namespaces. Ending the first ends all that are in them."""
    import fcntl

    user, group = os.getuid(), os.getgid()
    _call("unshare", NEW_USERS | NEW_MOUNTS_CGROUP_UTS_IPC_PIDS_NETWORK)
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        Path("/proc/self", name).write_text(text, "ascii")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))
    if os.fork():
        os._exit(0)
    if worker := os.fork():
        os.closerange(0, 3)
        while os.wait()[0] != worker:
            pass
        os._exit(0)
    os.setsid()


def _replace_writable_folders() -> None:
    """Give the worker its own scratch space, and a /proc that shows no other process."""
    # Python or its packages may be installed under /tmp, and must stay in sight.
    _mount("", "/tmp", REMOUNT | BIND | READ_ONLY | NO_SETUID_OR_DEVICES)
    kept = {path: path for path in Path("/tmp").iterdir() if path != Path(WORK_FOLDER)}
    kept |= {Path("/proc", name): Path("/proc/self") for name in ("self", str(os.getpid()))}
    kept |= {path: path for path in (Path("/proc/cpuinfo"), Path("/proc/meminfo"))}
    handles = {place: os.open(source, os.O_PATH) for place, source in kept.items()}
    for folder in ("/tmp", "/dev/shm", "/dev/pts"):
        _mount("tmpfs", folder, NO_SETUID_OR_DEVICES)
    os.chdir("/proc/self/fd")  # The handles can still be named from here once /proc is covered.
    _mount("tmpfs", "/proc", NO_SETUID_OR_DEVICES)
    for place, handle in handles.items():
        place.mkdir() if Path(str(handle)).is_dir() else place.touch()
        _mount(str(handle), str(place), BIND | RECURSIVE)
        os.close(handle)
    for folder in ("/proc", "/dev/pts"):
        _mount("", folder, REMOUNT | BIND | READ_ONLY | NO_SETUID_OR_DEVICES)
    Path(WORK_FOLDER).mkdir()
    os.chdir(WORK_FOLDER)


def _mount(source: str, target: str, flags: int) -> None:
    options = f"size={DISK_MB}m".encode()
    _call("mount", source.encode(), os.fsencode(target), b"tmpfs", ctypes.c_ulong(flags), options)


def _call(function: str, *arguments: object) -> None:
    """Call a function of the C library that Python 3.11 does not offer."""
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function} failed")
