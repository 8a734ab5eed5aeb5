"""Which GitHub an address is on, and the token that is meant for it."""

import os
import re
import subprocess
from typing import NamedTuple

from bot.rules.findings import UsageError
from bot.rules.status_problems import NO_ACCESS

PUBLIC = "github.com"

_TOKENS, _ENTERPRISE_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN"), ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_ADDRESS = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^/@]+@)?(?P<host>\w[\w.-]*)(?(scheme)(?P<port>:\d+)?/|:/?)"
    r"(?P<name>\w[\w-]*/(?!\.+(?:/|$))[\w.-]+?)(?:\.git)?(?:/pull/(?P<number>\d{1,9})(?:[/#?].*)?|/)?",
    re.ASCII,
)


class Address(NamedTuple):
    host: str
    api_url: str
    repository: str
    number: int | None


def address(url: str) -> Address | None:
    """Of a git remote or a pull request."""
    if not (found := _ADDRESS.fullmatch(url)):
        return None
    name = re.sub(r"^(ssh|www)\.(?=github\.com$)", "", found["host"].lower())
    host = name + (found["port"] if found["scheme"] in ("http", "https") and found["port"] else "")
    # A token crosses a network only under TLS.
    scheme = "http" if found["scheme"] == "http" and name in ("localhost", "127.0.0.1") else "https"
    api_url = f"https://api.{host}" if _is_cloud(host) else f"{scheme}://{host}/api/v3"
    return Address(host, api_url, found["name"], int(found["number"]) if found["number"] else None)


def token_for(host: str) -> str:
    named, in_actions = _host_in("GH_HOST"), _host_in("GITHUB_SERVER_URL")
    usual = in_actions or (named if _is_cloud(named) else PUBLIC)
    # Any remote or link can name a host, so a variable is used only for the one that the user has chosen.
    variables = _ENTERPRISE_TOKENS * (host == named and not _is_cloud(host)) + _TOKENS * (host == usual)
    token = next(filter(None, map(os.environ.get, variables)), "").strip() or _stored_by_gh(host)
    if not re.fullmatch(r"[!-~]+", token):
        variable = _TOKENS[0] if _is_cloud(host) else _ENTERPRISE_TOKENS[0]
        setting = _TOKENS[0] if host == usual else f"GH_HOST={host} and {variable}"
        fix = f"Run `gh auth login --hostname {host}`, or set {setting}."
        raise UsageError(NO_ACCESS.finding(f"There is no usable token for {host}.", fix=fix))
    return token


def is_enterprise_server(host: str) -> bool:
    """Not an alias from ~/.ssh/config, such as `work` or `github.com-work`."""
    return "." in host and PUBLIC not in host and not _is_cloud(host)


def _is_cloud(host: str) -> bool:
    return host == PUBLIC or host.endswith(".ghe.com")


def _host_in(variable: str) -> str:
    return os.environ.get(variable, "").lower().rpartition("://")[2].strip("/")


def _stored_by_gh(host: str) -> str:
    # gh would hand back these variables whatever the host.
    env = {name: value for name, value in os.environ.items() if name not in _TOKENS + _ENTERPRISE_TOKENS}
    argv = ["gh", "auth", "token", "--hostname", host]
    try:
        done = subprocess.run(
            argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else done.stdout.strip()
