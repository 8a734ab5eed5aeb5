import pytest

from bot.github.client import App, Refused, Unavailable
from bot.github.repository import Repo
from bot.github.writing import changed_paths, make_commit, make_revert, move_branch, open_pull, tip_of
from bot.rules.units import Home
from tests.standin.github import GitHub

BOT = "tddbot[bot]"
EDIT = {"shop.py": (b"price = 2\n", False)}


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    github = GitHub(tmp_path_factory.mktemp("github"))
    yield github
    github.close()


@pytest.fixture(scope="module")
def app(github):
    return App(github.app.id, github.app.private_key, github.api_url)


@pytest.fixture
def hub(github):
    """The repository as GitHub holds it."""
    yield github.create_repo(f"acme/shop{len(github.repos)}", {"shop.py": "price = 1\n", "old/a.py": "a\n"})
    github.verify()


@pytest.fixture
def repo(app, hub):
    return Repo(app, Home(hub.id, hub.installation.id, hub.full_name))


def writes(hub):
    return [call.operation for call in hub.calls() if call.body]


def test_a_commit_holds_the_very_bytes_and_only_binary_files_cost_a_call(hub, repo):
    contents = {"a b/界#?.py": "\ufeff界\r\n".encode(), "empty": b"", "latin": b"\xe9", "nul": b"a\0"}
    files = {path: (raw, False) for path, raw in contents.items()} | {
        "run": (b"true", True),
        "old/a.py": None,
    }
    main = hub.branches["main"]

    commit = make_commit(repo, main, "Red", files)

    assert {path: hub.git.read(commit, path) for path in contents} == contents
    listing = hub.git.text("ls-tree", "-r", "-z", commit).strip("\0").split("\0")
    modes = {row.split("\t")[1]: row[:6] for row in listing}
    assert modes == dict.fromkeys([*contents, "shop.py"], "100644") | {"run": "100755"}
    assert writes(hub) == ["git/create-blob", "git/create-blob", "git/create-tree", "git/create-commit"]
    assert hub.branches == {"main": main}


def test_an_empty_commit_and_a_revert_each_take_one_write(hub, repo):
    start = hub.branches["main"]
    spoilt = hub.push({"shop.py": "cheat", "new.py": ""})

    empty = make_commit(repo, spoilt, "Start", {})
    revert = make_revert(repo, empty, start, "Revert")

    first, second = hub.git.log(f"{spoilt}..{revert}")
    assert (first["parents"], first["tree"], first["login"]) == (spoilt, repo.tree(spoilt), BOT)
    assert (second["parents"], second["tree"], second["message"].strip()) == (
        empty,
        repo.tree(start),
        "Revert",
    )
    assert writes(hub) == ["git/create-commit"] * 2


def test_the_app_may_not_write_a_workflow(hub, repo):
    with pytest.raises(Refused):
        make_commit(repo, hub.branches["main"], "No", {".github/workflows/ci.yml": (b"on: push", False)})


@pytest.mark.parametrize("branch", ["tdd/issue-7", "a#b%2Fc&d+界"])
def test_a_moved_branch_is_announced_once_as_the_apps_push(hub, repo, branch):
    pull = hub.open_pull({"b.py": ""}, branch=branch)
    commit = make_commit(repo, pull.head, "Green", EDIT)
    hub.fail_next("git/update-ref", 502, after=True)

    with pytest.raises(Unavailable):
        move_branch(repo, branch, commit)

    assert move_branch(repo, branch, commit) and tip_of(repo, branch) == pull.head == commit
    heard = [
        each for each in hub.webhooks.named("push", "pull_request") if each.payload["sender"]["login"] == BOT
    ]
    assert [each.name for each in heard] == ["push", "pull_request.synchronize"]
    assert repo.pushers(repo.pull(pull.number), pull.base_sha) == {"alice", BOT}


def test_a_persons_push_wins(hub, repo):
    pull = hub.open_pull({"b.py": ""})
    ours = make_commit(repo, pull.head, "Green", EDIT)
    theirs = pull.push({"c.py": ""})

    assert move_branch(repo, pull.branch, ours) is False
    assert hub.branches[pull.branch] == theirs


def test_a_protected_or_missing_branch_is_a_refusal(hub, repo):
    commit = make_commit(repo, hub.branches["main"], "Green", EDIT)
    hub.locked_branches |= {"main", "new"}

    with pytest.raises(Refused, match="through a pull request"):
        move_branch(repo, "main", commit)
    with pytest.raises(Refused, match="does not exist"):
        move_branch(repo, "gone", commit)
    with pytest.raises(Refused, match="through a pull request"):
        open_pull(repo, "new", lambda: commit, "main", "Median", "")


@pytest.mark.parametrize(
    "name", ["mai", "%6Dain", "main?x=1", "main#x", "docs/installation", "x/../main", "../../../pulls", ".."]
)
def test_a_name_is_never_read_as_part_of_the_url(hub, repo, name):
    assert tip_of(repo, name) is None
    assert [call.operation for call in hub.calls()] == ["git/get-ref"]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("lost", ["git/create-commit", "git/create-ref", "pulls/create"])
def test_opening_can_be_repeated_after_a_lost_reply(hub, repo, lost, after):
    def opening():
        def start():
            return make_commit(repo, hub.branches["main"], "Start", {})

        return open_pull(repo, "tdd/a&b+7", start, "main", "Median", "Closes #7")

    hub.fail_next(lost, 502, after=after)
    with pytest.raises(Unavailable):
        opening()

    assert opening() == opening() == 1
    [pull] = hub.pulls
    assert (pull.author, pull.title, pull.body, len(pull.commits)) == (BOT, "Median", "Closes #7", 1)
    has_branch = lost == "pulls/create" or (lost, after) == ("git/create-ref", True)
    assert len(hub.calls("git/create-commit")) == (1 if has_branch else 2)
    assert len(hub.webhooks.named("pull_request.opened")) == 1


def test_an_earlier_call_that_lands_late_is_taken_up(hub, repo):
    def overtaken():
        hub.open_pull({"b.py": ""}, branch="work", by=BOT)
        return make_commit(repo, hub.branches["main"], "Start", {})

    assert open_pull(repo, "work", overtaken, "main", "Median", "") == 1
    assert [each["message"].strip() for each in hub.pulls[0].commits] == ["Change things"]


def test_a_closed_pull_request_is_not_reused_and_a_bad_base_is_refused(hub, repo):
    hub.open_pull({"b.py": ""}, branch="work").close()

    with pytest.raises(Refused):
        open_pull(repo, "work", pytest.fail, "gone", "Median", "")
    assert open_pull(repo, "work", pytest.fail, "main", "Median", "") == 2


def test_changed_paths_are_whole_or_refused(hub, repo):
    many = {f"many/{number:03}": "" for number in range(101)}
    pull = hub.open_pull(many | {"old/a.py": None, "new/a.py": "a\n", "shop.py": None})
    assert changed_paths(repo, pull.number) == [*many, "new/a.py", "old/a.py", "shop.py"]

    pull.files *= 30
    with pytest.raises(Refused, match="Split"):
        changed_paths(repo, pull.number)
