"""Where this copy of tddbot came from, which is where its actions are."""

import json
from importlib.metadata import distribution
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bot.cli.checkout import git, origin
from bot.cli.hosts import address


def own_action(host: str) -> str | None:
    """OWNER/REPO@SHA, if it was installed from a commit on that GitHub, or runs in a clone that is at one."""
    source = json.loads(distribution("tddbot").read_text("direct_url.json") or "{}")
    where, commit = None, ""
    if "vcs_info" in source:
        where, commit = address(source["url"]), source["vcs_info"]["commit_id"]
    elif source.get("dir_info", {}).get("editable"):
        folder = url2pathname(urlsplit(source["url"]).path)
        is_top = not git("-C", folder, "rev-parse", "--show-prefix")
        if is_top and git("-C", folder, "for-each-ref", "--contains=HEAD", "refs/remotes/origin"):
            where, commit = origin(folder), git("-C", folder, "rev-parse", "HEAD")
    is_here = where and where.host == host and "subdirectory" not in source
    return f"{where.repository}@{commit}" if where and is_here else None
