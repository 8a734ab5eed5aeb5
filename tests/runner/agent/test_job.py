"""Agent jobs, with the real supervisor and sandbox and a shell script for an agent."""

import re

import pytest

from bot.runner.agent.prompt import MAX_ADDED_BYTES
from tests.programs import needs
from tests.runner.agent.desk import KEY, SHOP, agent_job, scripted
from tests.runner.job.clones import write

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


def test_the_prompt_has_the_default_branchs_additions_and_stays_text(tmp_path):
    rules = {".tddbot/prompts/all.md": "Always.", ".tddbot/prompts/green.md": "In green."}
    rules |= {".tddbot/prompts/red.md": "In red.", "AGENTS.md": "Ours.", "CLAUDE.md": "Ours."}
    rules |= {"specs/constitution.md": "Law."}
    script = 'cat > piped; cmp piped "$1"; echo "$2 $3"'

    job = scripted(tmp_path, script, base=SHOP | rules, head={"AGENTS.md": "Mine."}, prompt="Fix `a` $(b) '")

    assert job.files["piped"].replace("# From the repository's ", "").split("\n\n") == [
        *("Fix `a` $(b) '", ".tddbot/prompts/all.md", "Always.", ".tddbot/prompts/green.md", "In green."),
        *("AGENTS.md", "Ours.", "specs/constitution.md", "Law.\n"),
    ]
    assert job.outcome.said == "m-1 --effort=high"


def test_the_agent_alone_has_its_variables_and_has_nothing_of_the_jobs(tmp_path):
    names = "env | cut -d= -f1 | grep -E 'KEY|TOKEN|GITHUB|ACTIONS|RUNNER|TDDBOT|SHARED' | sort | xargs"
    bot = f'install = "{names} > ~/install"\nenv = ["SHARED", "OWN_KEY", "OPENAI_API_KEY"]\n'
    bot += 'install_env = ["OWN_KEY", "INSTALL_TOKEN"]'
    variables = {"SHARED": "1", "OPENAI_API_KEY": "other", "INSTALL_TOKEN": "1"}
    script = f"{{ cat ~/install; {names}; }} > seen; test ! -e {tmp_path}/home; test ! -e ../../../git/config"

    job = scripted(tmp_path, script, bot=bot, settings=f'format = "{names} >> seen"', variables=variables)

    assert job.files["seen"].splitlines() == ["INSTALL_TOKEN", "OWN_KEY SHARED", "SHARED"]


def test_a_question_ends_it_and_holds_no_key_or_workflow_command(tmp_path):
    script = """
        echo x >> shop.py; echo '::error::said' >&2
        printf 'Which rate?\\n::error::asked ##[error]\\n%s ' "$OWN_KEY" > .tddbot-question
        echo "key=$OWN_KEY" | base64 >> .tddbot-question; exit 3
    """

    job = scripted(tmp_path, script)

    outcome = job.outcome
    assert (outcome.ending, outcome.edits, outcome.touched) == ("asked", (), ("shop.py",))
    assert outcome.said == "Which rate?\n::error::asked ##[error]\n*** a2V5PX***Cg=="
    assert KEY not in job.log
    assert "##[" not in job.log
    assert all(line.startswith("tddbot | ") for line in job.log.splitlines())


def test_a_time_out_keeps_what_was_seen(tmp_path):
    script = """echo x >> shop.py; echo '{"usage": {"input_tokens": 5}}'; echo Halfway; sleep 600"""

    outcome = scripted(tmp_path, script, settings="minutes = 0.05").outcome

    assert (outcome.ending, outcome.said, outcome.touched) == ("timed_out", "Halfway", ("shop.py",))
    assert (outcome.edits, outcome.input_tokens, outcome.dollars) == ((), 5, None)


@pytest.mark.parametrize(
    ("script", "ending", "said"),
    [
        ('echo x >> shop.py; echo "Bad key $OWN_KEY" >&2; exit 1', "crashed", "Bad key ***"),
        ('touch "$OWN_KEY.py"', "leaked_key", "A file's name holds the text of a key."),
    ],
    ids=["crash", "leak"],
)
def test_another_ending_sends_no_edit_and_no_key(tmp_path, script, ending, said):
    job = scripted(tmp_path, script)

    assert (job.outcome.ending, job.outcome.said, job.outcome.edits) == (ending, said, ())
    assert KEY not in job.log + job.sent.decode()


@needs("ruff", "gofmt", "cargo-fmt")
def test_the_projects_formatters_are_found_and_tidy_only_the_agents_files(tmp_path):
    base = SHOP | {"ruff.toml": '[format]\nquote-style = "single"\n', "untidy.py": "a=1\n"}
    base |= {"svc/go.mod": "module svc\n", ".prettierrc": "{}"}
    base |= {"Cargo.toml": '[package]\nname = "shop"\n', "src/lib.rs": "mod a;\n", "src/a.rs": "fn  a(){}"}
    script = """echo 'b="x"' > new.py; echo 'package  svc' > svc/a.go; echo 'let  c' > c.js"""
    script += "; echo 'fn  b(){}' >> src/lib.rs"

    job = scripted(tmp_path, script, base=base)

    assert (job.files["new.py"], job.files["svc/a.go"]) == ("b = 'x'\n", "package svc\n")
    assert job.files["src/lib.rs"] == "mod a;\nfn b() {}\n"
    assert job.files.keys().isdisjoint({"untidy.py", "src/a.rs"})


@pytest.mark.parametrize(("ending", "kept"), [("true", "a\nb\n"), ("false", "a\n"), ("rm new.py", "a\n")])
def test_a_formatters_changes_are_kept_only_if_it_works(tmp_path, ending, kept):
    settings = f'format = "echo b | tee -a new.py shop.py extra.py; {ending}"'

    assert scripted(tmp_path, "echo a > new.py", settings=settings).files == {"new.py": kept}


def test_a_missing_key_names_the_secret(tmp_path):
    job = agent_job(tmp_path, "codex", "", variables={"OPENAI_API_KEY": "", "ANTHROPIC_API_KEY": KEY})

    assert (job.outcome.code, job.exit_code) == ("agent_key_missing", 1)
    assert "OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}" in job.outcome.fix


def test_a_missing_program_names_the_step(tmp_path):
    variables = {"ANTHROPIC_API_KEY": KEY, "PATH": str(write(tmp_path / "bin", {}))}

    problem = agent_job(tmp_path, "claude", "", variables=variables).outcome

    assert problem.code == "agent_not_installed"
    assert re.search(r"`run: npm install .* @anthropic-ai/claude-code@[\d.]+`", problem.fix)


def test_rules_past_the_limit_are_refused(tmp_path):
    problem = scripted(tmp_path, "", base=SHOP | {"CLAUDE.md": "x" * (MAX_ADDED_BYTES + 1)}).outcome

    assert problem.code == "agent_rules_too_long"
    assert "CLAUDE.md" in problem.message
