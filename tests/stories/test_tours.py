"""The stories of `script/tour` that need a server of their own."""

from tests.programs import needs
from tests.stories import agent, plan, probes, roadmap, set_up, tour


@needs("bwrap")
def test_a_server_with_no_credentials_gets_to_a_green_gate(tmp_path, capsys):
    tour.play(set_up, tmp_path)
    assert "The story ended as told." in capsys.readouterr().out


@needs("bwrap", "ntfy")
def test_a_plan_goes_to_a_green_gate(tmp_path, capsys):
    tour.play(plan, tmp_path)
    assert "The story ended as told." in capsys.readouterr().out


@needs("bwrap")
def test_a_blind_probe_catches_what_the_proofs_do_not(tmp_path, capsys):
    tour.play(probes, tmp_path)
    told = capsys.readouterr().out
    assert "The story ended as told." in told


@needs("bwrap")
def test_an_agent_takes_two_tasks_to_a_green_gate(tmp_path, capsys):
    tour.play(agent, tmp_path)
    assert "The story ended as told." in capsys.readouterr().out


@needs("bwrap")
def test_a_roadmap_over_two_repositories_reaches_zero(tmp_path, capsys):
    tour.play(roadmap, tmp_path)
    assert "The story ended as told." in capsys.readouterr().out
