"""Questions on a terminal."""

import sys
from collections.abc import Callable


def ask(question: str, check: Callable[[str], str]) -> str:
    """Until `check` raises no ValueError."""
    while True:
        try:
            return check(input(f"{question}: ").strip())
        except ValueError as error:
            print(error, file=sys.stderr)
        except EOFError:
            raise ValueError("no answer was given, so nothing more was done.") from None


def agrees(flag: bool | None, question: str) -> bool:
    """A flag is the answer. With neither that nor a terminal, it is no."""
    if flag is not None:
        return flag
    return sys.stdin.isatty() and ask(f"{question} [y/N]", _yes_or_no) == "y"


def _yes_or_no(answer: str) -> str:
    if answer.lower() not in ("y", "yes", "n", "no", ""):
        raise ValueError("Type y or n.")
    return answer[:1].lower()
