"""The workflow files that run tddbot in a repository, started by the App or by pull requests."""

import json
import re
from collections.abc import Iterable

from bot.github.workflow_file import server_address
from bot.rules.jobs import JOB_INPUT
from bot.rules.probes.jobs import JOB_PREFIX
from bot.runner.agent.backends import BUILT_IN

_ACTION = re.compile(
    r"([A-Za-z0-9][\w-]*/\w[\w.-]*)(?:/actions/(?:check|probe|agent))?@([0-9a-f]{40})", re.ASCII
)
HOSTED = "ubuntu-latest"
MAX_LABEL_CHARACTERS = 256

_DISPATCHED = """\
run-name: tddbot ${{{{ inputs.{input} }}}}

on:
  workflow_dispatch:
    inputs:
      {input}:
        description: The id that the App gave the job
        required: true
        type: string

permissions: {{}}

concurrency:
  group: tddbot-${{{{ inputs.{input} }}}}

jobs:
"""

_WORKFLOW = """\
# The tddbot App starts this workflow to judge a pull request.
name: tddbot
{dispatched}\
  check:
    name: check
    runs-on: {runs_on}
    timeout-minutes: 90
    permissions:
      contents: read # to fetch the pull request
      id-token: write # to prove to the App which run is reporting
    steps:
      # Set up language versions here, with caching off. The actions fetch the code themselves.
      - uses: {check}
        if: ${{{{ !startsWith(inputs.{input}, '{prefix}') }}}}
        with:
          job: ${{{{ inputs.{input} }}}}
          server: {server}
      - uses: {probe}
        if: ${{{{ startsWith(inputs.{input}, '{prefix}') }}}}
        with:
          job: ${{{{ inputs.{input} }}}}
          server: {server}
"""

_AGENT_WORKFLOW = """\
# The tddbot App starts this workflow to run a coding agent for one phase. It cannot write to GitHub.
name: tddbot agent
{dispatched}\
  agent:
    name: agent
    runs-on: {runs_on}
    timeout-minutes: 360 # `minutes` under [bot.agent] stops the agent sooner
    permissions:
      contents: read # to fetch the pull request
      id-token: write # to prove to the App which run is reporting
    steps:
      # Set up language versions here, with caching off. The action fetches the code itself.
{install}
      - uses: {action}
        with:
          job: ${{{{ inputs.{input} }}}}
          server: {server}
{env}"""

_INSTALL = """\
      # An exact version, though with no lock file. This step has no secret.
      - name: Install {backend}
        run: {command} # zizmor: ignore[adhoc-packages]"""

_STANDALONE_WORKFLOW = """\
# tddbot judges each pull request here, with no server. Make the check `tdd` required.
name: tddbot

on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  merge_group:

permissions: {{}}

concurrency:
  group: tddbot-${{{{ github.ref }}}}
  cancel-in-progress: true

jobs:
  tdd:
    name: tdd
    # A merge queue admits only pull requests that passed, and takes a skipped job for a pass.
    if: github.event_name == 'pull_request'
    runs-on: {runs_on}
    timeout-minutes: 90
    permissions:
      contents: read # to fetch the pull request
    steps:
      # Set up language versions here, with caching off. The action fetches the code itself.
      - uses: {action}
"""


def standalone_workflow_text(action_ref: str, runs_on: object = HOSTED) -> str:
    return _STANDALONE_WORKFLOW.format(action=action_address(action_ref), runs_on=_as_yaml(runs_on))


def workflow_text(server_url: str, action_ref: str, runs_on: object = HOSTED) -> str:
    """`action_ref` is OWNER/REPO@SHA of a copy of tddbot. Raises ValueError, with the fix, for bad input."""
    server = json.dumps(server_address(server_url))
    check, probe = action_address(action_ref), action_address(action_ref, "probe")
    return _dispatched(_WORKFLOW, runs_on, prefix=JOB_PREFIX, check=check, probe=probe, server=server)


def agent_workflow_text(
    server: str, action_ref: str, backend: str, variables: Iterable[str] = (), runs_on: object = HOSTED
) -> str:
    """`variables` are further secrets, as `[bot.agent] env` names them. Raises as `workflow_text` does."""
    install, keys = "      # Install your agent's program here, at a pinned version.", []
    if known := BUILT_IN.get(backend):
        install = _INSTALL.format(backend=backend, command=known.install)
        keys = [vendor.keys[0] for vendor in known.vendors]
    lines = [f"          {name}: ${{{{ secrets.{name} }}}}\n" for name in dict.fromkeys([*keys, *variables])]
    return _dispatched(
        _AGENT_WORKFLOW,
        runs_on,
        install=install,
        action=action_address(action_ref, "agent"),
        server=json.dumps(server_address(server)),
        env="".join(["        env:\n", *lines]) if lines else "",
    )


def _dispatched(template: str, runs_on: object, **parts: str) -> str:
    dispatched = _DISPATCHED.format(input=JOB_INPUT)
    return template.format(dispatched=dispatched, input=JOB_INPUT, runs_on=_as_yaml(runs_on), **parts)


def _as_yaml(runs_on: object) -> str:
    return HOSTED if runs_on == HOSTED else json.dumps(runs_on, ensure_ascii=False)


def runner_labels(typed: Iterable[str]) -> list[str]:
    labels = [label.strip() for each in typed for label in each.split(",")]
    for label in labels:
        if not 0 < len(label) <= MAX_LABEL_CHARACTERS or not label.isprintable() or "${{" in label:
            raise ValueError(f"{label[:60]!r} is not a runner's label. Write --runs-on self-hosted,linux.")
    return list(dict.fromkeys(labels))


def action_address(ref: str, action: str = "check") -> str:
    found = _ACTION.fullmatch(ref)
    if not found:
        raise ValueError(
            f"{ref!r} is not OWNER/REPO@SHA. Name your copy of tddbot on GitHub and a full commit id,"
            " which `git rev-parse HEAD` prints there. A tag or branch could be moved to other code."
        )
    return f"{found[1]}/actions/{action}@{found[2]}"
