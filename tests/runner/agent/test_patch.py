"""Taking a patch from a work tree, and saying what each of its files is."""

import subprocess

import pytest

from bot.rules.config import Config
from bot.runner.agent.keys import Keys
from bot.runner.agent.patch import Refused, edits_of, take
from bot.runner.agent.worktree import WorkTree
from bot.runner.git import Repository
from tests.runner.agent.desk import KEY, SHOP
from tests.runner.job.clones import commit, write

CRATE = {
    "Cargo.toml": '[package]\nname = "shop"\n',
    "src/lib.rs": "pub fn tax() -> u8 {\n    1\n}\n#[cfg(test)]\nmod tests {\n"
    "    #[test]\n    fn one() {\n        assert_eq!(super::tax(), 1);\n    }\n}\n",
}


def edits_after(folder, script, base=SHOP):
    head, checkout = commit(folder / "clone", base), folder / "checkout"
    repository = Repository(folder / "clone/.git", write(folder / "scratch", {}))
    repository.checkout(head, checkout)
    work = WorkTree(repository, head, checkout, ["/.aider*"])
    subprocess.run(["sh", "-ec", script], cwd=checkout, check=True)
    work.look_again()
    patch = take(work, work.written(), Keys({"OWN_KEY": KEY}))
    return {edit.path: edit for edit in edits_of(patch, repository, head, Config())}


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("ln -s shop.py link", "unfit"),
        ("mv tests moved; ln -s moved tests", "unfit"),
        ("mkfifo .gitignore", "unfit"),
        ("git init --quiet inner", "unfit"),
        ("mkdir .GIT; touch .GIT/config", "unfit"),
        ("touch \"$(printf 'caf\\351')\"", "unfit"),
        ("touch $(seq 101)", "too_large"),
        ("truncate --size 1000001 big", "too_large"),
        ("truncate --size 50G big", "too_large"),
        (f"echo 'KEY = \"{KEY}\"' >> shop.py", "leaked_key"),
        (f"echo Bearer {KEY} | base64 > note", "leaked_key"),
        (f"echo {KEY} | od -An -v -tx1 > note", "leaked_key"),
    ],
    ids=lambda text: text[:20],
)
def test_a_patch_that_cannot_be_committed_is_refused(tmp_path, script, ending):
    with pytest.raises(Refused) as refusal:
        edits_after(tmp_path, script)

    assert refusal.value.ending == ending


def test_caches_droppings_and_the_trees_own_git_settings_count_for_nothing(tmp_path):
    script = """
        mkdir -p node_modules/a tests/__pycache__ env
        touch node_modules/a/b tests/__pycache__/c env/pyvenv.cfg
        touch .aider.chat.history.md; ln -s shop.py out.log; echo Edited > kept.log
        mkdir .git/info; echo new.py > .git/info/exclude; echo '[broken' > .git/config; touch new.py
        git --git-dir=../clone/.git show HEAD:shop.py > shop.py; echo '*.log' > .gitignore
    """

    assert list(edits_after(tmp_path, script, SHOP | {"kept.log": ""})) == [
        ".gitignore",
        "kept.log",
        "new.py",
    ]


def test_a_file_and_a_folder_can_take_each_others_place(tmp_path):
    edits = edits_after(tmp_path, "rm -r tests shop.py; echo > tests; mkdir shop.py; echo > shop.py/a")

    assert {path for path, edit in edits.items() if edit.content is None} == {"shop.py", "tests/test_shop.py"}
    assert {path for path, edit in edits.items() if edit.content} == {"shop.py/a", "tests"}


@pytest.mark.parametrize(
    ("base", "script", "expected"),
    [
        (SHOP, "printf 'def fee():\\n    raise NotImplementedError\\n' >> shop.py", "source"),
        (SHOP, "printf 'def fee(a):\\n    b = a + 1\\n    return b * 2\\n' >> shop.py", "source code"),
        (SHOP, "printf 'import os\\ndef test_b():\\n    assert os.sep\\n' >> tests/test_shop.py", "test"),
        (SHOP, "sed -i 's/== 0/>= 0/' tests/test_shop.py", "test tests"),
        (SHOP, "rm tests/test_shop.py", "test tests"),
        (SHOP | {"tests/rates.csv": "1\n"}, "echo 2 > tests/rates.csv", "test tests"),
        (SHOP, "echo 'addopts = -k none' >> pytest.ini", "tooling tests"),
        (SHOP, "echo Hello > README.md", "docs"),
        (CRATE, "sed -i 's/(), 1/(), 2/' src/lib.rs", "source tests"),
        (CRATE, "sed -i 's/^    1/    2/' src/lib.rs", "source code"),
    ],
)
def test_each_edit_says_what_it_is(tmp_path, base, script, expected):
    [edit] = edits_after(tmp_path, script, base).values()

    assert edit.role + " code" * edit.changes_code + " tests" * edit.changes_tests == expected
