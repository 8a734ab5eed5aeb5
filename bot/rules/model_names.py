"""Names of models, and who made each."""

import re
from typing import Literal, NamedTuple, cast, get_args

from bot.rules.model import Model

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
EFFORTS: tuple[str, ...] = get_args(Effort)
PROVIDER = r"[a-z][a-z0-9_]{0,31}"

_WORDS_OF = {
    "ai21": "jamba",
    "alibaba": "qwen|qwq|qvq",
    "allenai": "olmo",
    "amazon": "nova-(?:micro|lite|pro|premier|2)|titan",
    "anthropic": "claude",
    "cohere": "command-[ar]",
    "deepseek": "deepseek",
    "google": "gemini|gemma|codegemma",
    "huggingface": "smollm",
    "ibm": "granite",
    "meta": "llama|codellama",
    "microsoft": "phi",
    "minimax": "minimax",
    "mistral": "mistral|mixtral|codestral|devstral|magistral|ministral|pixtral",
    "moonshot": "kimi",
    "nvidia": "nemotron",
    "openai": r"(?:chat)?gpt-?(?:[3-9]|oss)o?|codex|^o[134]",
    "xai": "grok",
    "zhipu": "glm|chatglm",
}
FAMILIES = (*_WORDS_OF, "other")
"""All makers that are not listed count as one, so that a misspelt family cannot pass for a different one."""
IMPLEMENTERS = (*FAMILIES, "human")

# Some vendors put the model's name in a URL's path, so it holds nothing that could lead elsewhere.
_NAME = re.compile(rf"({PROVIDER}):(?!.*(?:\.\.|//))([\w@][\w.:/@+-]{{0,199}})(?:#(\w+))?", re.ASCII)

BACKENDS = ("claude", "codex", "gemini", "aider", "opencode", "pi")
_OWN_FAMILY = {"claude": "anthropic", "codex": "openai", "gemini": "google"}


class ModelName(NamedTuple):
    provider: str
    model: str
    effort: Effort | None = None

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"


class AgentName(Model):
    backend: str
    model: str | None = None
    """None leaves it to the backend."""
    effort: Effort | None = None

    @classmethod
    def parse(cls, text: str) -> "AgentName":
        """`backend`, `backend:model` or `backend:model#effort`. Raises ValueError."""
        if re.fullmatch(PROVIDER, text):
            return cls(backend=text)
        backend, model, effort = parse_name(text)
        return cls(backend=backend, model=model, effort=effort)

    def __str__(self) -> str:
        return (
            self.backend
            + (f":{self.model}" if self.model else "")
            + (f"#{self.effort}" if self.effort else "")
        )

    @property
    def family(self) -> str | None:
        return family_of(self.model) if self.model else _OWN_FAMILY.get(self.backend)


class ModelRecord(Model):
    """How a model has done on this server."""

    calls: int = 0
    seconds: float = 0
    """Of all its calls together."""
    admitted: int = 0
    retired: int = 0
    attempts: int = 0
    passed: int = 0


def parse_name(text: str) -> ModelName:
    """Raises ValueError, which does not quote the text."""
    if not (found := _NAME.fullmatch(text)):
        raise ValueError("not of the form provider:model or provider:model#effort")
    provider, model, effort = found.groups()
    if effort and effort not in EFFORTS:
        raise ValueError(f"the effort after # is not one of {', '.join(EFFORTS)}")
    return ModelName(provider, model, cast(Effort | None, effort))


def family_of(model: str) -> str | None:
    """None if the name tells of no maker, or of two, as that of a distilled model does."""
    own_name = model.rpartition("/")[2].lower()
    makers = [
        family
        for family, words in _WORDS_OF.items()
        if re.search(rf"(?<![a-z])(?:{words})(?![a-z])", own_name)
    ]
    return makers[0] if len(makers) == 1 else None
