"""A bare repository on disk, and git's smart HTTP for fetching from it."""

import os
import re
import subprocess
import tempfile
import time

from tests.standin.web import Response

NO_COMMIT = "0" * 40
_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}


def email_of(login):
    return f"{login}@users.noreply.example"


class Git:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True)
        self.run("init", "--bare", "--template=", "--initial-branch=main")
        with (folder / "config").open("a") as config:
            config.write("[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n")

    def run(self, *arguments, stdin=b"", env=None, check=True):
        """The output as bytes, or None for a failure when `check` is off."""
        env = {"PATH": os.environ["PATH"], "GIT_DIR": str(self.folder)} | _ISOLATED | (env or {})
        done = subprocess.run(["git", *arguments], input=stdin, env=env, capture_output=True, check=False)
        if done.returncode and check:
            raise RuntimeError(f"git {' '.join(arguments)}: {(done.stderr or done.stdout).decode()}")
        return None if done.returncode else done.stdout

    def text(self, *arguments, **options):
        return (self.run(*arguments, **options) or b"").decode().strip()

    def resolve(self, ref):
        arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return self.text(*arguments, check=False) or None

    def merge_base(self, one, other):
        return self.text("merge-base", one, other, check=False) or None

    def read(self, commit, path):
        return self.run("cat-file", "blob", f"{commit}:{path}", check=False)

    def commit(self, parent, files, message, login):
        """`files` maps a path to its text or bytes, or to None to remove it."""

        def data(content):
            raw = content.encode() if isinstance(content, str) else content
            return b"data %d\n%s\n" % (len(raw), raw)

        person = f"{login} <{email_of(login)}> {int(time.time())} +0000"
        script = f"commit refs/scratch\nmark :1\ncommitter {person}\n".encode() + data(message)
        script += f"from {parent}\n".encode() if parent else b""
        for path, content in files.items():
            removed = content is None
            script += f"D {path}\n".encode() if removed else f"M 644 inline {path}\n".encode() + data(content)
        script += f"\nget-mark :1\nreset refs/scratch\nfrom {NO_COMMIT}\n".encode()
        return self.text("fast-import", "--quiet", stdin=script)

    def merge(self, into, other, message, login):
        tree = self.text("merge-tree", "--write-tree", into, other)
        return self.write_commit(tree, [into, other], message, login)

    def kind_of(self, sha):
        return self.text("cat-file", "-t", sha, check=False) if re.fullmatch("[0-9a-f]{40}", sha) else None

    def write_blob(self, raw):
        return self.text("hash-object", "-w", "--stdin", stdin=raw)

    def write_tree(self, base, entries):
        """An entry is a path, a mode and a blob, which is None to remove the path."""
        rows = (f"{mode if sha else 0} {sha or NO_COMMIT}\t{path}\0" for path, mode, sha in entries)
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            index = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self.run("read-tree", base, env=index)
            self.run("update-index", "-z", "--index-info", stdin="".join(rows).encode(), env=index)
            return self.text("write-tree", env=index)

    def write_commit(self, tree, parents, message, login):
        person = ("-c", f"user.name={login}", "-c", f"user.email={email_of(login)}")
        lineage = [word for parent in parents for word in ("-p", parent)]
        return self.text(*person, "commit-tree", tree, *lineage, stdin=f"{message}\n".encode())

    def log(self, *revisions):
        """Commits, oldest first."""
        fields = ("sha", "tree", "parents", "login", "time", "message")
        output = self.text("log", "-z", "--reverse", "--format=%H%n%T%n%P%n%an%n%at%n%B", *revisions)
        return [dict(zip(fields, each.split("\n", 5), strict=True)) for each in output.split("\0") if each]

    def changes(self, base, head):
        """Changed files, named as the API names them."""
        words = iter(
            self.text("diff", "-z", "-M", "--raw", "--numstat", "--no-abbrev", base, head).split("\0")
        )
        files = {}
        for word in filter(None, words):
            if word.startswith(":"):
                *_, old, new, status = word.split()
                moved = {"previous_filename": next(words)} if status[0] == "R" else {}
                name, sha = next(words), old if status == "D" else new
                files[name] = {"filename": name, "status": _STATUSES[status[0]], "sha": sha, **moved}
            else:
                *counts, name = word.split("\t", 2)
                added, removed = (int(count) if count.isdigit() else 0 for count in counts)
                name = name or (next(words), next(words))[1]
                files[name] |= {"additions": added, "deletions": removed, "changes": added + removed}
        return list(files.values())

    def serve(self, request, path):
        cgi = {
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "QUERY_STRING": request.query_string,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        output = self.run("http-backend", stdin=request.body, env=cgi, check=False)
        if output is None:
            return Response(400, b"git refused the request\n")
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Response(int(headers.pop("Status", "200")[:3]), body, headers)
