"""Acts on a pull request, and prints what a person would see there."""

import html
import re
import textwrap

from markdown_it import MarkdownIt

WIDTH = 100
_OUT_OF_SIGHT = re.compile(r"<details>.*?</details>|<!--.*?-->", re.DOTALL)


class Narrator:
    def __init__(self, repo):
        self._repo = repo
        self._chapters = 0
        self.pr = None

    def chapter(self, title):
        self._chapters += 1
        print(f"\n{f'{self._chapters}. {title} ':─<{WIDTH}}", flush=True)

    def push(self, message, files, onto=None, **opening):
        """The first push opens the pull request. Returns the gate, once it has concluded."""
        if self.pr:
            self.pr.push(files, message, onto=onto)
        else:
            self.pr = self._repo.open_pull(files, message, **opening)
        pushes = "force-pushes" if onto else "pushes"
        self.tell(self.pr.author, f'{pushes} {self.pr.head[:7]}, "{message}": {", ".join(files)}')
        return self.gate()

    def tell(self, speaker, text):
        _say(speaker, text)

    def gate(self, *states):
        gate = self.pr.gate(*states)
        self.show_check(gate)
        return gate

    def show_check(self, check):
        lines = [f"{check.name}: {check.conclusion}. {check.title}"]
        lines += [f"{each['path']}:{each['start_line']}: {each['message']}" for each in check.annotations]
        lines += [" ".join(f"[{label}]" for label in check.buttons)]
        _say("check", "\n".join(lines))

    def comment(self, login, text):
        return self.show(self.pr.comment(login, text))

    def show(self, comment):
        _say(comment.author, _as_read(comment.body))
        return comment


def _as_read(markdown):
    shown = _OUT_OF_SIGHT.sub("", MarkdownIt().enable("table").render(markdown))
    shown = re.sub(r"</t[dh]>\s*<t[dh]>", " | ", shown)
    return html.unescape(re.sub(r"<[^>]+>", "", re.sub(r"<li>\s*", "- ", shown)))


def _say(speaker, text):
    print()
    for line in filter(str.strip, text.splitlines()):
        print(textwrap.fill(line, WIDTH, initial_indent=f"{speaker:>12}  ", subsequent_indent=" " * 14))
        speaker = ""
