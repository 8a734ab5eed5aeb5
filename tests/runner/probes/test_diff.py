"""Docs and tooling in the reviewer's diff."""

from tests.runner.probes.test_outline import BASE, outline_of


def test_the_reviewer_sees_docs_and_only_the_name_of_a_long_lock_file(tmp_path):
    head = {
        "src/shop/money.py": "def cents(): ...\n",
        "README.md": "Call cents.\n",
        "uv.lock": "a\n" * 300_000,
    }

    diffs = {one.path: one.diff for one in outline_of(tmp_path, BASE, head).diff}

    assert (diffs["README.md"], diffs["uv.lock"]) == ("@@\n+Call cents.", "@@ differs, not shown @@")
