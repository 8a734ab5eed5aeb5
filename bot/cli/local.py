"""Judging two commits of the user's own clone."""

from bot.rules.config import CONFIG_PATH, Config, parse_config
from bot.rules.referee.proofs.judge import judge
from bot.rules.verdict import Judgement
from bot.runner.clone import Clone
from bot.runner.gather import Progress, gather
from bot.runner.host import LocalHost


def judge_locally(clone: Clone, target: str, base: str, head: str, progress: Progress) -> Judgement:
    """`target` is the tip of the branch that the change is for, and `base` the merge base."""
    config = config_for(clone, target, head)
    evidence = gather(clone.repository, base, head, config, LocalHost(clone.installed()), progress=progress)
    return judge(evidence, config)


def trusted_config(clone: Clone, target: str) -> Config:
    return parse_config(clone.repository.read(target, CONFIG_PATH))


def config_for(clone: Clone, target: str, head: str) -> Config:
    """A change has no say in how strictly it is judged, but a first tdd.toml may say where tests are."""
    proposed = parse_config(clone.repository.read(head, CONFIG_PATH))
    if CONFIG_PATH in clone.repository.files(target):
        return trusted_config(clone, target)
    return Config(project=proposed.project)
