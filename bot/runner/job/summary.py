"""A verdict as a job summary. It is HTML, a block to a line, in which GitHub reads no Markdown."""

import html
from itertools import accumulate

from bot.rules.findings import Finding
from bot.rules.verdict import Judgement, Verdict

# GitHub drops a summary of over 1 MiB.
MAX_FINDINGS_BYTES = 900_000
HEADLINES: dict[Verdict, str] = {
    "pass": "Passed",
    "fail": "Failed",
    "ask": "A person must decide",
    "unfinished": "Not finished yet",
    "error": "Could not judge",
}


def summary(judgement: Judgement) -> str:
    findings = [_finding(finding) for finding in judgement.shown()]
    sizes = accumulate(len(block.encode()) for block in findings)
    fitting = sum(size <= MAX_FINDINGS_BYTES for size in sizes)
    blocks = [f"<h2>{HEADLINES[judgement.verdict()]}</h2>", *findings[:fitting]]
    if left_out := len(findings) - fitting:
        blocks.append(f"<p>Findings left out here: {left_out:,}. The log has them all.</p>")
    if judgement.proofs:
        rows = (_row("td", proof.proof, proof.status, proof.summary) for proof in judgement.proofs)
        blocks.append(f"<table>{_row('th', 'Proof', 'Status', 'Summary')}{''.join(rows)}</table>")
    return "\n\n".join(blocks) + "\n"


def _finding(finding: Finding) -> str:
    place = ":".join(str(part) for part in (finding.path, finding.line) if part)
    heading = " ".join(_tag("code", text) for text in (finding.code, place) if text)
    detail = _tag("pre", finding.detail) if finding.detail else ""
    return f"<h3>{heading}</h3>{_tag('p', finding.message)}{detail}{_tag('p', finding.fix)}"


def _row(cell: str, *texts: str) -> str:
    return f"<tr>{''.join(_tag(cell, text) for text in texts)}</tr>"


def _tag(name: str, text: str) -> str:
    # A blank line would end the HTML block, and what follows would be Markdown again.
    return f"<{name}>{'&#10;'.join(html.escape(text).splitlines())}</{name}>"
