"""The story that `script/tour first-pr` prints."""

import pytest

from tests.programs import needs
from tests.stories import first_pr


@pytest.mark.one_database
@needs("bwrap")
def test_a_first_pull_request_ends_green(make_repo):
    repo = make_repo(first_pr.FILES)
    repo.runs_held = False

    first_pr.play(repo)

    assert repo.pulls[0].gate().conclusion == "success"
    assert [run.wait() for run in repo.runs] == ["success"] * 4
