"""What every API call goes through: validation, authentication, redirects, set faults, ETags and the log."""

import hashlib
import json
import re
import time
from dataclasses import replace

from tests.standin.access import require, token_of
from tests.standin.api.routing import ANYONE, APP, INSTALLATION, Context, match
from tests.standin.records import Call
from tests.standin.web import Refusal, Response

PREFIX = "/api/v3"
VERSION = "2022-11-28"


def respond(github, request):
    path = _with_repository_name(github, request.path.removeprefix(PREFIX))
    route, parameters = match(request.method, path)
    if route is None:
        github.mismatches.append(f"{request.method} {request.path} is not a route that the stand-in serves")
        raise Refusal
    name = f"{parameters.pop('owner')}/{parameters.pop('repo')}" if "owner" in parameters else None
    call = Call(
        route.operation, request.method, path, request.query, _json_of(request), name and github.find(name)
    )
    _check_request(github, request, route, call)
    with github.changing():
        github.calls.append(call)
        fault = (
            next((each for each in call.repo.faults if each.applies_to(call)), None) if call.repo else None
        )
        if fault:
            fault.hits += 1

    def serve():
        try:
            with github.changing():
                response = _handle(github, request, route, call, name, parameters)
        except Refusal as refusal:
            response = refusal.response
        return _conditional(request, _checked_response(github, route, response))

    response = _through(github, fault, serve) if fault else serve()
    with github.changing():
        call.answered_at, call.status = time.perf_counter(), response.status
    return response


def _through(github, fault, serve):
    served = serve() if fault.after else None
    if fault.response:
        return fault.response
    github.wait_for_release(fault)
    served = served or serve()
    # A test may have set it meanwhile, to lose the reply.
    return fault.response or served


def _with_repository_name(github, path):
    """`/repositories/ID`, where renames redirect to, is not in the description but mirrors `/repos/NAME`."""
    found = re.fullmatch(r"/repositories/(\d+)(/.*)?", path)
    if not found:
        return path
    for repo in github.repos:
        if repo.id == int(found[1]):
            return f"/repos/{repo.full_name}{found[2] or ''}"
    raise Refusal


def _json_of(request):
    try:
        return json.loads(request.body) if request.body else None
    except ValueError:
        raise Refusal(400, "Problems parsing JSON") from None


def _check_request(github, request, route, call):
    version = request.headers.get("X-GitHub-Api-Version", VERSION)
    faults = [] if version == VERSION else [f"the API version is {version}, not {VERSION}"]
    if github.description:
        arguments = (route.operation, route.method, route.template, call.query, call.body)
        faults += github.description.request_faults(*arguments)
    github.mismatches.extend(f"{route.operation}: {fault}" for fault in faults)


def _handle(github, request, route, call, name, parameters):
    grant = _authenticate(github, request, route)
    if name:
        if call.repo is None:
            raise Refusal
        if route.needs != APP:
            _authorize(grant, call.repo, route.needs)
        if name.lower() != call.repo.full_name.lower():
            return _redirect(github, request, call, name)
    context = Context(github, request, call.body or {}, call.repo, grant)
    result = route.handler(context, **parameters)
    response = result if isinstance(result, Response) else Response(200, result)
    return replace(response, headers=response.headers | context.headers)


def _authenticate(github, request, route):
    if route.needs == APP:
        return github.app.verify(token_of(request))
    grant = github.tokens.grant(token_of(request))
    if route.needs == INSTALLATION and not (grant and grant.installation):
        raise Refusal(403, "You must authenticate with an installation access token")
    return grant


def _authorize(grant, repo, needs):
    if needs != ANYONE:
        require(grant, repo, needs)
    elif repo.private and not (grant and grant.covers(repo)):
        raise Refusal


def _redirect(github, request, call, name):
    rest = call.path.removeprefix(f"/repos/{name}")
    url = f"{github.api_url}/repositories/{call.repo.id}{rest}?{request.query_string}".rstrip("?")
    status = 301 if request.method == "GET" else 307
    return Response(status, {"message": "Moved Permanently", "url": url}, {"Location": url})


def _checked_response(github, route, response):
    if not github.description or isinstance(response.body, bytes):
        return response
    body, faults = github.description.complete_response(route.operation, response.status, response.body)
    github.mismatches.extend(f"{route.operation}: {fault}" for fault in faults)
    return replace(response, body=body)


def _conditional(request, response):
    if request.method != "GET" or response.status != 200:
        return response
    # GitHub does allow a minute's caching, which serves stale answers to a client that obeys it.
    tag = f'W/"{hashlib.sha256(response.encoded()).hexdigest()}"'
    caching = {
        "ETag": tag,
        "Cache-Control": "private, max-age=60, s-maxage=60",
        "Vary": "Accept, Authorization",
    }
    if request.headers.get("If-None-Match") == tag:
        return Response(304, None, caching)
    return replace(response, headers=response.headers | caching)
