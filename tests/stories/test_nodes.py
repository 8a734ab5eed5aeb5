"""Two nodes on PostgreSQL. `script/bench faults` is the large drill."""

from contextlib import closing

from tests.standin.github import GitHub
from tests.standin.nodes import Nodes
from tests.standin.project import shop_files
from tests.stories.faults import drill
from tests.stories.jobs import edit


def test_a_dead_nodes_work_is_taken_over(tmp_path, postgresql):
    with (
        closing(GitHub(tmp_path / "github")) as github,
        closing(Nodes(github, tmp_path, postgresql)) as nodes,
    ):
        first, second = nodes.all
        first.start()
        repo = github.create_repo("acme/shop", shop_files(nodes.url))
        repo.hold_runs()
        stall = repo.stall_next("pulls/get")
        repo.open_pull(edit())
        github.wait_until(lambda: stall.hits)
        second.start()
        assert not repo.runs, "a live node keeps its work"
        first.kill()
        assert repo.next_run() and "taking over" in second.log
        stall.release()


def test_nothing_is_lost_or_doubled_while_everything_fails(tmp_path, cluster):
    faults, met = drill(tmp_path, cluster, pulls=8, kills=1, seed=1)
    assert faults == []
    assert len(+met) == 5, met
