"""The `Host` of probes: a job's sandbox with no network, in which only the room can be written to."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from bot.runner.host import Command, Installed, Launch, Side
from bot.runner.job.host import SandboxHost
from bot.runner.probes import relay
from bot.runner.probes.room import Room

_SIDES: tuple[Side, ...] = ("base", "head")
# Many programs keep their state in these, and so they must take new entries.
_SHARED_FOLDERS = {".cache", ".config", ".local", ".local/share", ".local/state"}
_NOT_LENT = {".cache/go-build", ".npm"}
_OFFLINE = {"CARGO_NET_OFFLINE": "true", "UV_OFFLINE": "1", "npm_config_update_notifier": "false"}


class SealedHost:
    may_keep_processes: ClassVar[bool] = False

    def __init__(self, host: SandboxHost, room: Room, sockets: Path | None) -> None:
        """Installs both sides now, so that nothing with a network runs later. `sockets` are the relay's."""
        self._host, self._room, self._sockets = host, room, sockets
        self._installed = {side: host.installed(side) for side in _SIDES}

    @property
    def environment(self) -> Mapping[str, str]:
        return {**self._host.environment, **self._variables}

    def installed(self, side: Side) -> Installed:
        return self._installed[side]

    def may_list(self, folder: Path) -> bool:
        return self._host.may_list(folder)

    def confine(self, command: Command) -> Launch:
        if not self._room.home.exists():
            _lend(self._host.sandbox.home, self._room.home)
        sealed = replace(
            command,
            env={**command.env, **self._variables},
            writable=[*command.writable, self._room.home],
            readable=[*command.readable, *self._room.object_stores],
        )
        return self._host.confine(self._relayed(sealed), sealed=True)

    @property
    def _variables(self) -> dict[str, str]:
        return {**_OFFLINE, "HOME": str(self._room.home)}

    def _relayed(self, command: Command) -> Command:
        if not self._sockets:
            return command
        python, script = Path(sys.executable).resolve(), Path(relay.__file__).resolve()
        # Mounting a toolchain again would uncover what the sandbox hides in it.
        is_visible = any(map(python.is_relative_to, self._host.sandbox.toolchains.readable))
        needed = [] if is_visible else [python, Path(sys.base_prefix, sys.platlibdir).resolve()]
        return replace(
            command,
            argv=[str(python), "-I", "-S", str(script), str(self._sockets), *command.argv],
            readable=[*command.readable, script, self._sockets, *needed],
        )


def _lend(source: Path, home: Path, inner: str = "") -> None:
    """A new home, with links to what the install step left in the job's own, which is read-only."""
    (home / inner).mkdir(parents=True)
    for entry in (source / inner).iterdir():
        name = str(entry.relative_to(source))
        if name in _SHARED_FOLDERS and entry.is_dir() and not entry.is_symlink():
            _lend(source, home, name)
        elif name not in _NOT_LENT:
            (home / name).symlink_to(entry)
