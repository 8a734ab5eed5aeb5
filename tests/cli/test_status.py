"""Addresses and tokens. Nothing here opens a connection: tests/stories/test_status.py has the rest."""

import os

import pytest

from bot.cli.hosts import address, token_for
from bot.rules.findings import UsageError

PUBLIC_API, OWN_API = "https://api.github.com", "https://git.acme.test/api/v3"


@pytest.fixture(autouse=True)
def nobody_signed_in(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("GH_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    # Like the real one, it prefers the variables for any host.
    gh = tmp_path / "gh"
    gh.write_text(
        '#!/bin/sh\n[ "$*" = "auth token --hostname stored.test" ] && stored=stored\n'
        'echo "${GH_ENTERPRISE_TOKEN:-${GH_TOKEN:-$stored}}"\n'
    )
    gh.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize(
    ("url", "api", "number"),
    [
        ("git@github.com:acme/shop.js.git", PUBLIC_API, None),
        ("ssh://git@ssh.github.com:443/acme/shop.js", PUBLIC_API, None),
        ("https://me:word@GitHub.com/acme/shop.js.git/", PUBLIC_API, None),
        ("https://github.com/acme/shop.js/pull/12/files#diff", PUBLIC_API, 12),
        ("https://acme.ghe.com/acme/shop.js", "https://api.acme.ghe.com", None),
        ("ssh://git@git.acme.test:2222/acme/shop.js.git", OWN_API, None),
        ("http://git.acme.test/acme/shop.js", OWN_API, None),
        ("https://github.com@git.acme.test/acme/shop.js/pull/1", OWN_API, 1),
    ],
)
def test_an_address_names_its_api(url, api, number):
    assert address(url)[1:] == (api, "acme/shop.js", number)


@pytest.mark.parametrize("url", ["../shop", "/srv/git/shop.git", "https://github.com/acme/../pull/1", "main"])
def test_other_text_is_no_address(url):
    assert address(url) is None


@pytest.mark.parametrize(
    ("variables", "host", "token"),
    [
        ("GH_TOKEN=a GITHUB_TOKEN=b", "github.com", "a"),
        ("GH_TOKEN= GITHUB_TOKEN=b", "github.com", "b"),
        ("GH_TOKEN=a GH_ENTERPRISE_TOKEN=c", "git.acme.test", None),
        ("GH_TOKEN=a", "other.ghe.com", None),
        ("GH_TOKEN=a GH_HOST=git.acme.test", "git.acme.test", None),
        ("GH_TOKEN=a GH_HOST=acme.ghe.com", "acme.ghe.com", "a"),
        ("GH_TOKEN=a GH_HOST=acme.ghe.com", "github.com", None),
        ("GH_ENTERPRISE_TOKEN=c GH_HOST=git.acme.test", "git.acme.test", "c"),
        ("GH_ENTERPRISE_TOKEN=c GH_HOST=git.acme.test", "github.com", None),
        ("GITHUB_TOKEN=b GITHUB_SERVER_URL=https://git.acme.test", "git.acme.test", "b"),
        ("GITHUB_TOKEN=b GITHUB_SERVER_URL=https://git.acme.test", "github.com", None),
        ("GH_TOKEN=a GH_ENTERPRISE_TOKEN=c", "stored.test", "stored"),
    ],
)
def test_a_token_is_only_for_its_own_host(monkeypatch, variables, host, token):
    for setting in variables.split():
        monkeypatch.setenv(*setting.split("="))
    if token:
        assert token_for(host) == token
    else:
        with pytest.raises(UsageError, match=f"no usable token for {host}"):
            token_for(host)
