"""Workflows and their runs."""

import json

from tests.standin import shapes
from tests.standin.api.routing import by_id, route
from tests.standin.records import seconds_of
from tests.standin.web import Refusal, Response

MAX_INPUT_CHARACTERS = 65_535


def _workflow(repo, workflow_id):
    """GitHub knows a workflow only if it is on the default branch."""
    workflow = repo.workflow(workflow_id)
    if workflow is None:
        raise Refusal
    return workflow


def _validate_inputs(declared, given):
    if unexpected := [name for name in given if name not in declared]:
        raise Refusal(422, f"Unexpected inputs provided: {json.dumps(unexpected)}")
    for name, rules in declared.items():
        if rules.get("required") and "default" not in rules and name not in given:
            raise Refusal(422, f"Required input '{name}' not provided")
    if len(json.dumps(given)) > MAX_INPUT_CHARACTERS:
        raise Refusal(422, "Inputs are too large.")


@route("actions/get-workflow", "GET ~/actions/workflows/{workflow_id}", "actions=read")
def get_workflow(call, workflow_id):
    return shapes.workflow(call.repo, _workflow(call.repo, workflow_id))


@route(
    "actions/create-workflow-dispatch", "POST ~/actions/workflows/{workflow_id}/dispatches", "actions=write"
)
def dispatch(call, workflow_id):
    repo, branch, inputs = (
        call.repo,
        call.body["ref"].removeprefix("refs/heads/"),
        call.body.get("inputs", {}),
    )
    _workflow(repo, workflow_id)
    if branch not in repo.branches:
        raise Refusal(422, f"No ref found for: {branch}")
    if repo.workflows_disabled:
        raise Refusal(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow")
    workflow = repo.workflow(workflow_id, branch)
    if workflow is None or workflow.inputs is None:
        raise Refusal(422, "Workflow does not have 'workflow_dispatch' trigger")
    _validate_inputs(workflow.inputs, inputs)
    run = repo.dispatch(workflow, branch, inputs, call.grant.login)
    if call.body.get("return_run_details") and repo.returns_run_details:
        return {"workflow_run_id": run.id, "run_url": run.api_url, "html_url": run.html_url}
    return Response(204)


@route("actions/list-workflow-runs", "GET ~/actions/workflows/{workflow_id}/runs", "actions=read")
def list_runs(call, workflow_id):
    path = _workflow(call.repo, workflow_id).path
    runs = [
        run for run in reversed(call.repo.runs) if run.workflow.path == path and _is_wanted(run, call.query)
    ]
    return {"total_count": len(runs), "workflow_runs": [shapes.workflow_run(run) for run in call.page(runs)]}


def _is_wanted(run, query):
    facts = {"actor": run.actor, "branch": run.branch, "event": "workflow_dispatch", "head_sha": run.head_sha}
    earliest = seconds_of(query["created"].removeprefix(">=")) if "created" in query else 0
    return (
        all(query.get(name, value) == value for name, value in facts.items())
        and query.get("status", run.status) in (run.status, run.conclusion)
        and seconds_of(run.created_at) >= earliest
    )


@route("actions/get-workflow-run", "GET ~/actions/runs/{run_id}", "actions=read")
def get_run(call, run_id):
    return shapes.workflow_run(by_id(call.repo.runs, run_id))


@route("actions/cancel-workflow-run", "POST ~/actions/runs/{run_id}/cancel", "actions=write")
def cancel_run(call, run_id):
    run = by_id(call.repo.runs, run_id)
    if run.status == "completed":
        raise Refusal(409, "Cannot cancel a workflow run that is completed.")
    run.cancel()
    return Response(202, {})
