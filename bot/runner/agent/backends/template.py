"""A backend from `[bot.agent.commands]`."""

import re
import shlex

from bot.runner.agent.backends.base import Backend, Call, Reading, Request, events

_PLACEHOLDER = re.compile(r"\{(prompt_file|model|effort)\}")


class Template(Backend):
    def __init__(self, line: str) -> None:
        """Raises ValueError. The line is split before it is filled in, and no shell reads it."""
        if "\0" in line or not (words := shlex.split(line)):
            raise ValueError("It is no command")
        self.program, *self._arguments = words

    def call(self, request: Request) -> Call:
        agent = request.agent
        values = {"prompt_file": str(request.prompt_file), "model": agent.model, "effort": agent.effort}
        return Call(
            [_PLACEHOLDER.sub(lambda found: values[found[1]] or "", word) for word in self._arguments]
        )

    def read(self, output: str, record: str) -> Reading:
        reading, said = Reading(), []
        for line in output.split("\n"):
            usage = next(events(line), None)
            if not usage or not usage["usage"]:
                said.append(line)
                continue
            reading.input_tokens = usage["usage"].count("input_tokens")
            reading.output_tokens = usage["usage"].count("output_tokens")
            reading.dollars = usage["usage"]["dollars"].amount
        reading.said = "\n".join(said)
        return reading
