"""The Actions OIDC issuer."""

import time
import uuid

import jwt
from jwt.algorithms import RSAAlgorithm

from tests.standin import shapes
from tests.standin.access import rsa_key, token_of
from tests.standin.web import Refusal, Response

ISSUER_PATH = "/_services/token"
TOKEN_SECONDS = 300
_KEY_ID = "actions-1"


def mint(run, audience, /, forged=False, **changes):
    """A token for this run. A change to None leaves that claim out; `forged` signs with another key."""
    repo, now = run.repo, int(time.time())
    ref = f"refs/heads/{run.branch}"
    workflow_ref = f"{repo.full_name}/{run.workflow.path}@{ref}"
    claims = {
        "iss": repo.github.origin + ISSUER_PATH,
        "aud": audience,
        "sub": f"repo:{repo.full_name}:ref:{ref}",
        "jti": str(uuid.uuid4()),
        "iat": now,
        "nbf": now - TOKEN_SECONDS,
        "exp": now + TOKEN_SECONDS,
        "repository": repo.full_name,
        "repository_id": str(repo.id),
        "repository_owner": repo.owner,
        "repository_owner_id": str(shapes.stable_id(repo.owner)),
        "repository_visibility": repo.visibility,
        "run_id": str(run.id),
        "run_number": str(run.number),
        "run_attempt": str(run.attempt),
        "check_run_id": str(run.check_run_id),
        "ref": ref,
        "ref_type": "branch",
        "sha": run.head_sha,
        "event_name": "workflow_dispatch",
        "actor": run.actor,
        "actor_id": str(shapes.stable_id(run.actor)),
        "runner_environment": "self-hosted",
        "workflow": run.workflow.name,
        "workflow_ref": workflow_ref,
        "workflow_sha": run.head_sha,
        "job_workflow_ref": workflow_ref,
        "job_workflow_sha": run.head_sha,
    } | changes
    present = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(present, rsa_key("stranger" if forged else "oidc"), "RS256", {"kid": _KEY_ID})


def respond(github, request):
    issuer = github.origin + ISSUER_PATH
    match request.path.removeprefix(ISSUER_PATH):
        case "/.well-known/openid-configuration":
            algorithms = {"id_token_signing_alg_values_supported": ["RS256"]}
            return Response(200, {"issuer": issuer, "jwks_uri": f"{issuer}/.well-known/jwks", **algorithms})
        case "/.well-known/jwks":
            key = RSAAlgorithm.to_jwk(rsa_key("oidc").public_key(), as_dict=True)
            return Response(200, {"keys": [key | {"kid": _KEY_ID, "alg": "RS256", "use": "sig"}]})
        case "/request":
            run = _run_asking(github, request)
            audience = request.query.get("audience", f"{github.origin}/{run.repo.owner}")
            return Response(200, {"value": mint(run, audience)})
    raise Refusal


def _run_asking(github, request):
    for repo in github.repos:
        for run in repo.runs:
            if run.status == "in_progress" and run.request_token == token_of(request):
                return run
    raise Refusal(401, "The request token belongs to no running job")
