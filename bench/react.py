"""How long the server adds to GitHub's own time, up to a dispatch, a finished check and a reply.

    script/bench react [--postgresql]

Each push goes through a real server. The calls that it made are then made again, directly, on one connection.
"""

import statistics
import sys
import time
from contextlib import ExitStack

import httpx
from serving import peak_megabytes, push, serving, shop, stand_in

from tests.databases import running_cluster
from tests.standin.access import Grant
from tests.stories.jobs import judged, say, settled

ROUNDS = 21
MOST_MILLISECONDS = 100


def directly(http, repo, calls):
    started = time.perf_counter()
    for call in calls:
        http.request(call.method, call.path, params=call.query, json=call.body).raise_for_status()
    seconds = repo.github.calls[-1].answered_at - started
    settled(repo)
    return seconds


def command(pull):
    """The seconds from a comment to the App's reply, and the calls that it made in them."""
    repo = pull.repo
    first, started = len(repo.github.calls), time.perf_counter()
    assert say(pull, "alice", "/tdd help")
    calls = repo.github.calls[first:]
    last = next(at for at, call in enumerate(calls) if call.operation == "issues/create-comment")
    return calls[last].answered_at - started, calls[: last + 1]


def main():
    with ExitStack() as stack:
        wanted = "--postgresql" in sys.argv
        where = {"database_url": stack.enter_context(running_cluster()).new_database()} if wanted else {}
        github = stack.enter_context(stand_in())
        server = stack.enter_context(serving(github, **where))
        repo = shop(github)
        token = github.tokens.issue(Grant(github.app.login, github.app.permissions, repo.installation))
        http = httpx.Client(
            base_url=github.api_url, headers={"Authorization": f"token {token}"}, trust_env=False
        )
        pull = judged(repo, "feature")
        rounds = [
            [(leg.seconds, directly(http, repo, leg.calls)) for leg in push(pull)] for _ in range(ROUNDS)
        ]
        for legs in rounds:
            seconds, calls = command(pull)
            legs.append((seconds, directly(http, repo, calls)))
        print(f"The server's peak memory: {peak_megabytes(server.process):.0f} MB")
    added = []
    for name, pairs in zip(
        ("Webhook to dispatch", "Report to finished check", "Comment to reply"),
        zip(*rounds, strict=True),
        strict=True,
    ):
        through, direct = (1000 * statistics.median(each) for each in zip(*pairs, strict=True))
        added.append(1000 * statistics.median(one - other for one, other in pairs))
        print(f"{name}: {through:.0f} ms, directly {direct:.0f} ms, {through / direct:.2g}x")
    print(
        f"Added at the median, on the worst leg (target: under {MOST_MILLISECONDS} ms): {max(added):.0f} ms"
    )
    sys.exit(max(added) >= MOST_MILLISECONDS)


if __name__ == "__main__":
    main()
