"""An adapter from another distribution."""

from tests.cli.project import Project

ADAPTER = """
from bot.runner.adapters.base import Adapter, Result, Run, Test


class Examples(Adapter):
    def run(self, request):
        run = Run()
        for example in sorted(self.folder.glob("tests/*.txt")):
            argument, wanted = example.read_text().split()
            printed = self.execute(["sh", "double.sh", argument], request.timeout).output.strip()
            result = Result("passed") if printed == wanted else Result("failed", "assertion", printed)
            run.add(Test(self.suite.name, f"tests/{example.name}", (example.stem,)), result)
        return run
"""


def test_an_adapter_is_loaded_through_its_entry_point(tmp_path):
    installed = tmp_path / "site/examples-1.0.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: examples\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text("[tddbot.adapters]\nexamples = examples:Examples\n")
    (installed.parent / "examples.py").write_text(ADAPTER)
    config = "[project.double]\nroot = '.'\nadapter = 'examples'\n"
    project = Project(
        tmp_path / "clone", {"tdd.toml": config, "double.sh": "echo 0\n", "tests/zero.txt": "0 0"}
    )
    project.commit({"double.sh": "echo $(($1 * 2))\n", "tests/four.txt": "4 8"})

    checked = project.check(PYTHONPATH=str(installed.parent))

    assert (checked.verdict, checked.proofs["red"]) == ("pass", "held")
    assert project.check().stops == {"config_invalid"}
