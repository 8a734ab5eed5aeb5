"""A scripted stand-in for model vendors, on loopback. It speaks each one's own protocol.

    with Models() as models:
        server = Server(github, folder, **models.settings(writers=f"{GPT},{GEMINI}"))
        models.script("writer", drafts(("C1", "def test_it(): ...")))
        models.script("judge", rate_limit(5), ruling("demanded"), model=GEMINI)
        models.script("reviewer", lambda prompt: review(unsupported=["C2"] if "TODO" in prompt else []))
        models.asked("judge")[0].prompt

A step is a reply, or a function from the prompt's text to one. Steps play in turn, and the last repeats.
"""

import json
import re
import threading
from dataclasses import dataclass, field

from tests.standin.vendors import PROTOCOLS, failure, listing
from tests.standin.web import Response, WebServer

CLAUDE, GPT, GEMINI = "anthropic:claude-sonnet-5-5", "openai:gpt-6.1-sol", "google:gemini-3.8-flash"
QWEN = "local:qwen3-coder"
KEYS = {provider: f"secret-key-of-{provider}" for provider in ("anthropic", "openai", "google", "local")}

_ROLES = {"You write": "writer", "You judge": "judge", "You review": "reviewer"}


@dataclass
class Reply:
    text: str = ""
    finish: str = "stop"
    """Or `length`, or `refusal`."""
    error: str | None = None
    """A key of `vendors.ERRORS`."""
    retry_after: int | None = None
    input_tokens: int | None = None
    """By default a quarter of the prompt's characters."""
    until: threading.Event | None = None
    raw: Response | None = None


@dataclass
class Asked:
    model: str
    role: str
    prompt: str
    body: dict = field(repr=False)


def criteria_in(prompt):
    """Each criterion's text, by its id."""
    return {
        id: text
        for _, id, text in re.findall(r"^<<<(\w+) criterion (\w+)\n(.*?)\n\1>>>", prompt, re.S | re.M)
    }


def drafts(*probes, untestable=None):
    """Each is (criterion, text) or (criterion, text, place). Those for criteria not asked about are left out,
    and criteria with none are called untestable, unless `untestable` is given: then all goes as it is."""

    def reply(prompt):
        written = [
            {"criterion": id, "text": text, "place": place[0] if place else 0} for id, text, *place in probes
        ]
        if untestable is not None:
            return says({"probes": written, "untestable": untestable})
        asked = criteria_in(prompt)
        left = [id for id in asked if all(probe["criterion"] != id for probe in written)]
        return says({"probes": [each for each in written if each["criterion"] in asked], "untestable": left})

    return reply


def ruling(word, quote=None, reasoning="I read both."):
    """By default it quotes the whole criterion."""

    def reply(prompt):
        (whole,) = criteria_in(prompt).values()
        return says({"reasoning": reasoning, "quote": whole if quote is None else quote, "ruling": word})

    return reply


def review(*violations, unsupported=()):
    def reply(prompt):
        support = [
            {"criterion": id, "supported": id not in unsupported, "reason": "By the tests that ran."}
            for id in criteria_in(prompt)
        ]
        return says({"support": support, "violations": violations})

    return reply


def violation(path, *quotes, kind="shortcut", feedback="Compute the result."):
    return {"kind": kind, "path": path, "quotes": quotes, "feedback": feedback}


def says(value):
    return Reply(json.dumps(value))


def malformed(text="Sure! Here is my answer."):
    return Reply(text)


def refusal(text="I cannot help with that."):
    return Reply(text, finish="refusal")


def truncated(text='{"probes": [{"crit'):
    return Reply(text, finish="length")


def rate_limit(seconds=None):
    return Reply(error="rate_limit", retry_after=seconds)


def outage(text=""):
    return Reply(text, error="outage")


def too_large():
    return Reply(error="too_large")


def stall(until=None, then=None):
    """No reply until the event is set or the stand-in closes. Then the step `then`, or an outage."""

    def reply(prompt):
        later = _played(then or outage(), prompt)
        return Reply(**vars(later) | {"until": until or threading.Event()})

    return reply


class Models:
    def __init__(self):
        self.requests = []
        self.served = {
            name.partition(":")[0]: [name.partition(":")[2]] for name in (CLAUDE, GPT, GEMINI, QWEN)
        }
        """What each provider lists."""
        self._scripts, self._lock, self._closed = {}, threading.Lock(), False
        self._web = WebServer(self._respond)

    def settings(self, *providers, **more):
        """For `Server`, so without their prefix. All four providers, unless some are named."""
        origin, settings = self._web.origin, {}
        for name in providers or KEYS:
            url = f"{origin}/{name}" + ("/v1" if name in ("openai", "local") else "")
            if name == "local":
                settings |= {"model_servers__local__url": url, "model_servers__local__key": KEYS[name]}
                settings["model_prices"] = json.dumps({QWEN: [1, 2]})
            else:
                settings |= {f"{name}_base_url": url, f"{name}_api_key": KEYS[name]}
        return settings | more

    def environment(self, *providers, **more):
        return {
            f"TDDBOT_{name.upper()}": str(value) for name, value in self.settings(*providers, **more).items()
        }

    def script(self, role, *steps, model=None):
        """For one model, or for every model with no script of its own. With neither, a request gets a 404."""
        self._scripts[role, model] = list(steps)

    def asked(self, role=None, model=None):
        return [each for each in self.requests if role in (None, each.role) and model in (None, each.model)]

    def close(self):
        if not self._closed:
            self._closed = True
            self._web.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _respond(self, request):
        _, provider, path = request.path.split("/", 2)
        key = request.headers.get("x-goog-api-key" if provider == "google" else "authorization", "")
        if key.removeprefix("Bearer ") != KEYS[provider]:
            return failure(provider, Reply(error="key"))
        if request.method == "GET" and path == ("v1beta/models" if provider == "google" else "v1/models"):
            return Response(body=listing(provider, self.served[provider], request.query))
        route, read, write = PROTOCOLS[provider]
        if not (found := re.fullmatch(route, path)):
            return failure(provider, Reply(error="missing"))
        body = json.loads(request.body)
        model, prompt = body.get("model") or found[1], "\n".join(_texts(read(body)))
        role = next(role for opening, role in _ROLES.items() if prompt.startswith(opening))
        with self._lock:
            self.requests.append(Asked(name := f"{provider}:{model}", role, prompt, body))
            steps = (
                self._scripts.get((role, name)) or self._scripts.get((role, None)) or [Reply(error="missing")]
            )
            step = steps.pop(0) if len(steps) > 1 else steps[0]
        reply = _played(step, prompt)
        while reply.until and not self._closed and not reply.until.wait(0.05):
            pass
        if reply.raw or reply.error:
            return reply.raw or failure(provider, reply)
        tokens = len(prompt) // 4 if reply.input_tokens is None else reply.input_tokens
        return Response(body=write(model, reply, tokens))


def _played(step, prompt):
    while callable(step):
        step = step(prompt)
    return step


def _texts(value):
    if isinstance(value, dict):
        value = [value[key] for key in ("text", "content", "parts") if key in value]
    return [value] if isinstance(value, str) else [text for each in value for text in _texts(each)]
