"""Agent jobs, with the real supervisor and sandbox and a shell script for an agent."""

from tests.programs import needs
from tests.runner.agent.desk import SHOP, scripted

pytestmark = needs("bwrap")


def test_the_patch_holds_what_the_agent_changed_and_nothing_else(tmp_path):
    script = """
        sed -i 's|return 0|return cents // 10|' shop.py
        python -m pytest -q | tail -n 1 | cut -c 1-8
        git -c user.name=A -c user.email=a@example.com commit --quiet --all --message=Tax
        rm old.md; touch pytest.ini; mkdir build; echo x > build/out; echo x > :odd
        echo 'echo' > run.sh; chmod +x run.sh
        printf 'two\\r\\n' >> dos.txt; echo '* -text' > .gitattributes
        echo '{"usage": {"input_tokens": 70, "output_tokens": 9, "dollars": 0.25}}'
    """
    base = SHOP | {"old.md": "Old", ".gitignore": "build/\n", "lock": "1\n"}
    base |= {".gitattributes": "dos.txt eol=crlf\n", "dos.txt": "one\n"}
    bot = 'install = "echo 2 >> lock; echo x > made"\nenv = ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]'

    job = scripted(tmp_path, script, base=base, bot=bot, variables={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})

    assert job.files == {
        ".gitattributes": "* -text\n",
        ":odd": "x\n",
        "dos.txt": "one\ntwo\n",
        "old.md": None,
        "run.sh": "echo\n",
        "shop.py": "def tax(cents):\n    return cents // 10\n",
    }
    outcome = job.outcome
    assert [edit.path for edit in outcome.edits if edit.is_executable] == ["run.sh"]
    assert [(edit.path, edit.role) for edit in outcome.edits if edit.changes_code] == [("shop.py", "source")]
    assert (outcome.said, outcome.touched, job.exit_code) == ("1 passed", tuple(job.files), 0)
    assert (outcome.input_tokens, outcome.output_tokens, outcome.dollars) == (70, 9, 0.25)
