"""Keeps calls with made-up inputs from acting on anything outside their own process."""

from __future__ import annotations

import errno
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_EXTRA_BYTES = 1 << 29
MAX_WAIT_SECONDS = 10
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_READING = {"open", "import", "os.listdir", "os.scandir"}
_HARMLESS = {"os.walk", "os.fwalk", "os.getxattr", "os.listxattr", "socket.gethostname"}
_FORBIDDEN = (
    *("os.", "shutil.", "subprocess.", "socket.", "signal.", "tempfile.", "fcntl.", "ctypes."),
    *("pty.", "syslog.", "webbrowser.", "resource.", "_thread.start", "builtins.input"),
)
_UNAUDITED = {
    time: ("sleep",),
    signal: ("signal", "alarm", "setitimer", "raise_signal", "pause", "pthread_sigmask"),
    os: ("mkfifo", "mknod", "abort", "nice", "setpriority"),
}
_set_timer, _set_handler = signal.setitimer, signal.signal
_open_files = resource.getrlimit(resource.RLIMIT_NOFILE)
_is_on = False
was_tripped = False


class Refused(BaseException):
    """Not an Exception, so that little code catches it."""


def prepare() -> None:
    for module, functions in _UNAUDITED.items():
        for name in functions:
            if hasattr(module, name):
                setattr(module, name, _Guarded(getattr(module, name)))


class _Guarded:
    """Like the built-in function that it stands for, it does not become a method in a class."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if _is_on:
            _refuse()
        return self._function(*args, **kwargs)


def switch_on(kept: int) -> None:
    """For the rest of this process's life. Only the descriptor `kept` still leads anywhere."""
    global _is_on
    sys.dont_write_bytecode = True
    nowhere = os.open(os.devnull, os.O_RDONLY)
    for descriptor in {int(entry.name) for entry in Path("/dev/fd").iterdir()} - {kept, nowhere}:
        os.dup2(nowhere, descriptor)
    for number in (signal.SIGPROF, signal.SIGALRM, signal.SIGXFSZ):
        _set_handler(number, signal.SIG_DFL)
    limits = {resource.RLIMIT_FSIZE: 0, resource.RLIMIT_NPROC: 0, resource.RLIMIT_CORE: 0}
    with suppress(OSError):
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        limits[resource.RLIMIT_AS] = pages * resource.getpagesize() + MAX_EXTRA_BYTES
    for which, limit in limits.items():
        with suppress(ValueError, OSError):
            resource.setrlimit(which, (limit, limit))
    sys.addaudithook(_audit)
    _is_on = True


def allow(seconds: float) -> None:
    """The process ends once it has computed for this long, which the machine's load hardly affects."""
    global was_tripped
    was_tripped = False
    _set_timer(signal.ITIMER_PROF, seconds)
    _set_timer(signal.ITIMER_REAL, seconds + MAX_WAIT_SECONDS)
    # Native code raises no audit event, but cannot open a file or a connection without a descriptor.
    _limit_open_files(0)


def is_refusal(error: BaseException) -> bool:
    codes = (errno.EMFILE, errno.EBADF, errno.ENOTSOCK, errno.EAGAIN)
    return isinstance(error, Refused) or (isinstance(error, OSError) and error.errno in codes)


def _limit_open_files(count: int) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (count, _open_files[1]))


def _audit(event: str, details: tuple[Any, ...]) -> None:
    if event in _READING:
        if event == "open" and details[2] & _WRITING:
            _refuse()
        _limit_open_files(_open_files[0])
    elif event == "sqlite3.connect":
        if details[0] != ":memory:":
            _refuse()
    elif event.startswith(_FORBIDDEN) and event not in _HARMLESS and not _is_own(event, details):
        _refuse()


def _is_own(event: str, details: tuple[Any, ...]) -> bool:
    return event == "resource.setrlimit" and details[0] == resource.RLIMIT_NOFILE


def _refuse() -> None:
    global was_tripped
    was_tripped = True
    raise Refused
