"""The row about the default branch's workflow."""

from bot.github.workflow_file import Workflow
from bot.rules.config import WORKFLOW_PATH
from bot.server.doctor.vantage import Outcome, Server, Vantage, need

_REWRITE = "Run `tddbot init --force`, add your own steps back, and commit the file to the default branch."


def workflow(seen: Vantage) -> Outcome:
    if seen.workflow is None:
        fix = "Run `tddbot init` in a clone, and commit the file to the default branch."
        return Outcome("fail", f"The default branch has no {WORKFLOW_PATH}.", fix)
    found, which = Workflow(seen.workflow), f"The default branch's {WORKFLOW_PATH}"
    if fault := found.fault():
        return Outcome("fail", f"{which} {fault}.", _REWRITE)
    if isinstance(seen.server, Server) and found.server != (ours := seen.server.public_url):
        if "${{" in (found.server or ""):
            return Outcome("unchecked", f"{which} computes `server`.", f"See that it comes to {ours}.")
        fix = _REWRITE.replace("--force", f"--force --server {ours}")
        return Outcome("fail", f"{which} does not name this server.", fix)
    if found.server and not found.step("probe") and seen.config.bot.probes:
        return Outcome("fail", f"{which} has no step for probes, which are on.", _REWRITE)
    if not need(seen.place).is_workflow_enabled():
        return Outcome("fail", "The workflow is disabled.", "Enable it on the repository's Actions tab.")
    uses = f"reports to {found.server}" if found.server else "uses no server"
    return Outcome("ok", f"It is on the default branch, is enabled, and {uses}.")
