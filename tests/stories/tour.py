"""`script/tour STORY`. It exits 1 unless the story ends as told."""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.standin.github import GitHub
from tests.standin.project import NO_SANDBOX, sandbox_works, shop_files
from tests.standin.server import Server
from tests.stories import agent, first_pr, plan, probes, roadmap, set_up

STORIES = {
    "first-pr": first_pr,
    "plan": plan,
    "probes": probes,
    "agent": agent,
    "roadmap": roadmap,
    "setup": set_up,
}


def play(story, folder, **more):
    """A story may bring more than GitHub to its stage: settings for the server, and what it plays with."""
    with (
        story.stage(folder) as (settings, props),
        closing(GitHub(folder / "github")) as github,
        closing(Server(github, folder / "server", **settings, **more)) as server,
    ):
        server.start()
        repo = github.create_repo("acme/shop", shop_files(server.url) | story.FILES)
        try:
            story.play(repo, *props)
            github.verify()
        except AssertionError as error:
            for log in (server.log, *(run.log for run in repo.runs[-1:])):
                print(log[-3000:], file=sys.stderr)
            sys.exit(f"\nThe story did not go as told: {error}")
    print("\nThe story ended as told.")


def main():
    parser = argparse.ArgumentParser(prog="script/tour", description="Play one story and print it.")
    parser.add_argument("story", choices=STORIES)
    story = STORIES[parser.parse_args().story]
    if not sandbox_works():
        sys.exit(f"script/tour: {NO_SANDBOX}. On Debian or Ubuntu, .ci/install sets that up.")
    with tempfile.TemporaryDirectory(prefix="tddbot-tour-") as folder:
        play(story, Path(folder).resolve())


if __name__ == "__main__":
    main()
