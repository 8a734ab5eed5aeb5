"""The user's checkout as it stands, with their own git settings."""

import subprocess
from pathlib import Path

from bot.cli.hosts import Address, address
from bot.rules.config import CONFIG_PATH, MAX_CONFIG_BYTES, Config, parse_config
from bot.rules.findings import UsageError
from bot.rules.problems import CONFIG_INVALID, NOT_A_REPOSITORY


def git(*args: str) -> str:
    """What it prints, or nothing if it fails."""
    try:
        done = subprocess.run(["git", *args], capture_output=True, text=True, errors="surrogateescape")
    except FileNotFoundError:
        raise UsageError(NOT_A_REPOSITORY.finding("git is not on PATH.", fix="Install git.")) from None
    return "" if done.returncode else done.stdout.removesuffix("\n")


def clone_root() -> Path:
    if not (root := git("rev-parse", "--show-toplevel")):
        raise UsageError(NOT_A_REPOSITORY.finding(NOT_A_REPOSITORY.meaning))
    return Path(root)


def origin(folder: str = ".") -> Address | None:
    return address(git("-C", folder, "remote", "get-url", "origin"))


def read_up_to(path: Path, limit: int) -> bytes | None:
    """One byte more than the limit shows that the file is over it."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return file.read(limit + 1)


def local_config(root: Path) -> Config:
    try:
        return parse_config(read_up_to(root / CONFIG_PATH, MAX_CONFIG_BYTES))
    except OSError as error:
        message = f"{CONFIG_PATH}: {error.strerror}."
        raise UsageError(CONFIG_INVALID.finding(message, fix="Make it readable.", path=CONFIG_PATH)) from None
