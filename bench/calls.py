"""What one push costs of GitHub's limits, up to its verdict, and what an idle repository costs.

    script/bench calls

The stand-in counts a real server's calls. No sweep falls within a push, and each that did would add 3 reads.
"""

import statistics
import sys

from serving import peak_megabytes, push, serving, shop, stand_in

from tests.stories.jobs import judged, settled

ROUNDS = 3
MOST = {"reads": 6, "writes": 6, "jobs": 1}
ITEMS_AN_HOUR = 500
PUSHES = {"Red": "test only", "Red and green": "feature", "A failure": "skip"}


def counted(calls):
    """Neither a call as the App itself nor a 304 counts against an installation."""
    return [call for call in calls if not call.path.startswith("/app") and call.status != 304]


def cost(pull, change):
    github = pull.repo.github
    earlier, runs = len(github.calls), len(pull.repo.runs)
    push(pull, change)
    calls = counted(github.calls[earlier:])
    reads = sum(call.method == "GET" for call in calls)
    return {"reads": reads, "writes": len(calls) - reads, "jobs": len(pull.repo.runs) - runs}


def idle_cost(github):
    def sweep(times):
        def swept():
            return sum(call.operation == "issues/list-comments-for-repo" for call in github.calls)

        wanted = swept() + times
        github.wait_until(lambda: swept() >= wanted and all(call.status for call in github.calls))

    with serving(github, sweep_seconds=1):
        sweep(3)
        earlier = len(github.calls)
        sweep(ROUNDS)
        return len(counted(each for each in github.calls[earlier:] if each.status))


def main():
    with stand_in() as github:
        with serving(github) as server:
            pull, costs = judged(shop(github), "feature"), []
            for name, change in PUSHES.items():
                rounds = [cost(pull, change) for _ in range(ROUNDS)]
                costs.append({kind: statistics.median(each[kind] for each in rounds) for kind in MOST})
                print(f"{name}: {in_words(costs[-1])}")
            settled(pull.repo)
            print(f"The server's peak memory: {peak_megabytes(server.process):.0f} MB")
        idle = idle_cost(github)
    worst = {kind: max(each[kind] for each in costs) for kind in MOST}
    print(f"{ROUNDS} sweeps of an idle repository (target: 0): {idle} counted calls")
    print(f"{ITEMS_AN_HOUR} writes an hour allow {ITEMS_AN_HOUR // worst['writes']} pushes")
    print(f"The dearest push (target: at most {in_words(MOST)}): {in_words(worst)}")
    sys.exit(bool(idle) or any(worst[kind] > MOST[kind] for kind in MOST))


def in_words(cost):
    return ", ".join(f"{kind} {number}" for kind, number in cost.items())


if __name__ == "__main__":
    main()
