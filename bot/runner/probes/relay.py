"""Carries the declared ports into a sandbox that has no network, over one Unix socket each.

In the sandbox this file is a script, `relay.py FOLDER COMMAND...`, so it imports only the standard library.
"""

import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path


@contextmanager
def offering(ports: Iterable[int], folder: Path) -> Iterator[None]:
    """Outside: each socket in the folder leads to the port that it is named for."""
    folder.mkdir()
    with ExitStack() as opened:
        short = _short_name(folder, opened)
        for port in set(ports):
            listener = opened.enter_context(socket.create_server(f"{short}/{port}", family=socket.AF_UNIX))
            opened.callback(listener.shutdown, socket.SHUT_RDWR)
            _start(_serve, listener, partial(socket.create_connection, ("localhost", port)))
        yield


def _short_name(folder: Path, opened: ExitStack) -> str:
    """A socket's path may have only about a hundred bytes."""
    descriptor = os.open(folder, os.O_PATH)
    opened.callback(os.close, descriptor)
    return f"/proc/self/fd/{descriptor}"


def _start(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _serve(listener: socket.socket, connect: Callable[[], socket.socket]) -> None:
    with suppress(OSError):
        while True:
            _start(_join, listener.accept()[0], connect)


def _join(near: socket.socket, connect: Callable[[], socket.socket]) -> None:
    with suppress(OSError), near, connect() as far:
        back = _start(_pour, far, near)
        _pour(near, far)
        back.join()


def _pour(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _connect(path: str) -> socket.socket:
    outward = socket.socket(socket.AF_UNIX)
    outward.connect(path)
    return outward


def _run_inside(folder: Path, argv: list[str]) -> None:
    """The ports are open before the command starts, and close with the sandbox."""
    listeners = []
    for port in (int(path.name) for path in folder.iterdir()):
        listeners.append((socket.create_server(("127.0.0.1", port)), port))
        with suppress(OSError):  # the kernel may have no IPv6
            listeners.append((socket.create_server(("::1", port), family=socket.AF_INET6), port))
    # Twice, so that the command has no child that it did not start.
    if child := os.fork():
        os.waitpid(child, 0)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(argv[0], argv)
    if not os.fork():
        os.closerange(0, 3)
        os.chdir(folder)
        threads = [_start(_serve, listener, partial(_connect, str(port))) for listener, port in listeners]
        threads[0].join()
    os._exit(0)


if __name__ == "__main__":
    _run_inside(Path(sys.argv[1]), sys.argv[2:])
