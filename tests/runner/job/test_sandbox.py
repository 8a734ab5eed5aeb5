"""The sandbox's guards, tried with canary files and variables."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from bot.rules.findings import CannotJudge
from bot.runner.host import Command
from bot.runner.job.sandbox import Sandbox
from tests.programs import needs
from tests.runner.job.clones import host_for, output, shell, write

pytestmark = needs("bwrap")

NOTHING = '[bot]\ninstall = ""\n'
README = {"README.md": "Hello"}
NAMED = """[bot]
install = 'echo "${FOR_INSTALL-no} ${FOR_TESTS-no} ${UNNAMED-no}" >seen'
install_env = ["FOR_INSTALL"]
env = ["FOR_TESTS", "NEVER_SET"]
"""
CANARIES = {"FOR_INSTALL": "canary-install", "FOR_TESTS": "canary-tests", "UNNAMED": "canary-unnamed"}


def on_path(*folders):
    return {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}


def program(path, script):
    write(path.parent, {path.name: f"#!/bin/sh\n{script}\n"})
    path.chmod(0o755)
    return path


def test_each_step_sees_only_the_variables_named_for_it(tmp_path):
    host = host_for(tmp_path, README, toml=NAMED, variables=CANARIES)

    assert output(host, "cat seen") == "canary-install no no"
    every_process = output(host, "cat /proc/*/environ /proc/*/cmdline 2>/dev/null || true")
    assert [value for value in CANARIES.values() if value in every_process] == ["canary-tests"]
    assert host.environment["FOR_TESTS"] == "canary-tests"


def test_a_fork_sees_no_named_variable(tmp_path):
    host = host_for(tmp_path, README, toml=NAMED, variables=CANARIES, fork=True)

    assert output(host, "cat seen") == "no no no"
    assert "canary" not in output(host, "env")


@pytest.mark.parametrize("name", ["TDDBOT_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "INDEX_URL"])
def test_the_jobs_own_tokens_cannot_be_named(tmp_path, name):
    variables = {
        "TDDBOT_TOKEN": "canary-one",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "canary-two",
        "INDEX_URL": "https://me:canary-one@packages.example",
    }
    with pytest.raises(CannotJudge, match=name) as refusal:
        host_for(tmp_path, README, toml=f'[bot]\ninstall_env = ["{name}"]', variables=variables)

    assert refusal.value.finding.code == "variable_refused"


def test_secrets_are_not_on_bubblewraps_command_line_nor_loader_settings_in_its_environment(tmp_path):
    host = host_for(tmp_path, README, toml=NAMED, variables=CANARIES)
    loader = {"LD_LIBRARY_PATH": "vendor/lib"}

    launch = host.confine(Command(["true"], tmp_path, env=loader))

    assert "canary" not in " ".join(launch.argv)
    assert "LD_LIBRARY_PATH" not in launch.env
    assert output(host, "echo $LD_LIBRARY_PATH", env=loader) == "vendor/lib"


def test_the_runners_files_and_sockets_do_not_exist_there(tmp_path, monkeypatch):
    home = write(
        tmp_path / "runner", {".netrc": "canary", "temp/set_env": "canary", "work/code.py": "canary"}
    )
    variables = {"HOME": home, "RUNNER_TEMP": home / "temp", "GITHUB_WORKSPACE": home / "work"}
    variables = {name: str(path) for name, path in variables.items()} | on_path(home, home / "work")
    host = host_for(tmp_path, README, toml=NOTHING, variables=variables)
    monkeypatch.chdir(home)

    with socket.socket(socket.AF_UNIX) as engine:
        engine.bind("engine.sock")
        assert shell(host, f"test -e {home}").exit_code == 1
    assert output(host, "ls -A ~; ls /var") == "tmp"
    assert not {"run", "mnt", "sys"} & set(output(host, "ls /").split())


def test_toolchains_on_path_run_but_are_read_only_and_without_their_credentials(tmp_path):
    node = write(tmp_path / "node", {"include/node/node.h": "", "lib/word": "works", "etc/npmrc": "canary"})
    program(node / "libexec/real", f"cat {node}/lib/word")
    program(node / "bin/npm", f"exec {node}/libexec/real")
    links = write(tmp_path / "links", {})
    (links / "npm").symlink_to(node / "bin/npm")
    cargo = write(tmp_path / "cargo", {"credentials.toml": "canary"})
    program(cargo / "bin/cargo-extra", "echo too")
    host = host_for(tmp_path, README, toml=NOTHING, variables=on_path(links, cargo / "bin"))

    assert output(host, "npm; cargo-extra") == "workstoo"
    assert output(host, f"cat {node}/etc/npmrc; ls {cargo}") == "bin"
    assert "Read-only" in shell(host, f"touch {node}/lib/word").output


def test_a_virtual_environment_on_path_brings_its_packages(tmp_path):
    host = host_for(tmp_path, README, toml=NOTHING, variables=on_path(Path(sys.executable).parent))

    assert output(host, "python -c 'import pytest; print(pytest.__version__)'") == pytest.__version__


def test_only_the_named_folders_can_be_written(tmp_path):
    host = host_for(tmp_path, README, toml=NOTHING)
    tree, data = write(tmp_path / "work/tree", {"kept/file": ""}), write(tmp_path / "data", {"file": "text"})
    folders = {"writable": [tree], "readable": [data, tree / "kept"]}

    assert output(host, f"cp {data}/file {tree}/copy; git log --format=%s -1", **folders) == "Change"
    assert (tree / "copy").read_text() == "text"
    installed, objects = host.installed("head").folder, tmp_path / "clone/.git/objects"
    for folder in (installed, objects, data, tree / "kept", tmp_path / "work/tools", "/usr"):
        assert "Read-only" in shell(host, f"touch {folder}/canary", **folders).output, folder


def test_a_link_made_in_the_sandbox_is_not_followed_out_of_it(tmp_path):
    private = write(tmp_path / "private", {"key": "canary"})
    host = host_for(tmp_path, README, toml=f"[bot]\ninstall = 'ln -s {private} .venv'")

    finished = shell(host, "echo started; cat .venv/key", readable=[host.installed("head").folder / ".venv"])

    assert "started" in finished.output
    assert "canary" not in finished.output


def test_it_has_its_own_processes_and_can_gain_no_privilege(tmp_path):
    host = host_for(tmp_path, README, toml=NOTHING)

    with subprocess.Popen(["cat", "-", "canary-process"], stdin=subprocess.PIPE) as outside:
        seen = output(host, "cat /proc/[0-9]*/cmdline 2>/dev/null || true")
        outside.kill()

    assert "canary-process" not in seen
    status = output(host, "grep -E 'CapEff|NoNewPrivs' /proc/self/status").split()
    assert status == ["CapEff:", "0000000000000000", "NoNewPrivs:", "1"]


def test_the_home_lasts_for_the_job_and_tmp_for_one_command(tmp_path):
    host = host_for(tmp_path, README, toml="[bot]\ninstall = 'echo kept >~/cache; echo lost >/tmp/canary'")

    assert output(host, "cat ~/cache; test ! -e /tmp/canary") == "kept"


@pytest.mark.parametrize("script", [None, "echo 'bwrap: setting up uid map: Permission denied'; exit 1"])
def test_no_sandbox_no_job(tmp_path, script):
    if script:
        program(tmp_path / "bin/bwrap", script)

    with pytest.raises(CannotJudge) as failure:
        Sandbox.open({"PATH": str(tmp_path / "bin")}, tmp_path)

    assert failure.value.finding.code == "no_sandbox"
    assert ("uid map" in (failure.value.finding.detail or "")) == bool(script)
