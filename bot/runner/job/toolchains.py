"""The parts of the runner's disk that a sandbox may read. Whatever is not named here does not exist there."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

_SYSTEM = [Path(folder) for folder in ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")]
# Not all of /etc: registry passwords and private keys live there too.
_ETC = (
    *("passwd", "group", "hosts", "resolv.conf", "nsswitch.conf", "gai.conf", "services", "protocols"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/tls/certs", "pki/ca-trust"),
    *("alternatives", "ld.so.cache", "localtime", "timezone", "os-release", "mime.types", "fonts"),
    *("python3*", "java-*", "php", "maven/m2.conf", "maven/logging", "postgresql-common/user_clusters"),
)
_CERTIFICATES = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT"),
    *("NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"),
)
_SETTINGS = (
    *("LANG", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "PYENV_VERSION", "RUSTUP_TOOLCHAIN", "GOROOT"),
    *("GOTOOLCHAIN", "JAVA_HOME"),
)
# Programs that are often links from a folder on PATH into an installation elsewhere.
_LINKED = ("python", "python3", "node", "npm", "go", "cargo", "uv", "poetry", "pnpm", "yarn", "java", "mvn")
# What shows the parent of a `bin` folder to be one toolchain: a venv, Python, Node, Go, conda, a JDK, Ruby.
_MARKS = (
    *("pyvenv.cfg", "lib/python3*/os.py", "include/node", "pkg/tool", "conda-meta", "lib/jrt-fs.jar"),
    *("lib/ruby", "lib/rustlib"),
)
_CREDENTIALS = (
    *(".npmrc", "etc/npmrc", "lib/node_modules/npm/npmrc", "pip.conf", "etc/pip.conf", ".pypirc", ".condarc"),
    *(".netrc", ".git-credentials", ".env", "credentials", "credentials.toml"),
)
_MAX_LINKS = 40


@dataclass(frozen=True)
class Toolchains:
    readable: tuple[Path, ...]
    hidden: tuple[Path, ...]
    """Files and folders, inside the readable ones, to cover up."""
    variables: Mapping[str, str]
    rust: tuple[Path, ...]
    """Rustup's settings file and each of its toolchains."""


def find_toolchains(variables: Mapping[str, str], programs: Collection[str] = ()) -> Toolchains:
    """`variables` are the supervisor's own. `programs` on its PATH must run too, as an agent must."""
    path = [Path(os.path.normpath(entry)) for entry in variables.get("PATH", os.defpath).split(os.pathsep)]
    path = [folder for folder in dict.fromkeys(path) if folder.is_absolute() and os.access(folder, os.X_OK)]
    search = os.pathsep.join(map(str, path))
    passed = {name: variables[name] for name in (*_SETTINGS, *_CERTIFICATES) if variables.get(name)}

    wanted = [*_SYSTEM, *(found for pattern in _ETC for found in Path("/etc").glob(pattern))]
    wanted += [Path(passed[name]) for name in _CERTIFICATES if name in passed]
    own = list(_linked_folders([name for name in programs if "/" not in name], search))
    for folder in (*path, *_linked_folders(_LINKED, search), *own):
        wanted += _installation(folder)
    # A program from npm finds what it needs in the packages around it.
    wanted += [above for folder in own for above in folder.parents if above.name == "node_modules"]
    rustup = Path(variables.get("RUSTUP_HOME") or Path(variables.get("HOME", "/"), ".rustup"))
    rust = (*rustup.glob("settings.toml"), *rustup.glob("toolchains/*"))
    wanted += rust

    private = _private_folders(variables)
    readable = _outermost(
        found
        for found in wanted
        if found.is_absolute()
        and os.access(found, os.R_OK)
        and (found in _SYSTEM or not _holds_any(found, private))
    )
    secrets = [folder / name for folder in (*wanted, Path("/usr/local")) for name in _CREDENTIALS]
    secrets = [found for found in secrets if os.access(found, os.R_OK)]
    secrets = [found for found in secrets if not found.is_symlink()]
    hidden = [found for found in (*secrets, *private) if _is_under(found, readable)]
    return Toolchains(readable, _outermost(hidden), {**passed, "PATH": search}, rust)


def _linked_folders(names: Iterable[str], search: str) -> Iterator[Path]:
    """Every folder that a program's chain of links passes through."""
    for program in filter(None, (shutil.which(name, path=search) for name in names)):
        link = Path(program)
        for _ in range(_MAX_LINKS):
            if not link.is_symlink():
                break
            link = Path(os.path.normpath(link.parent / link.readlink()))
            yield link.parent


def _installation(programs: Path) -> list[Path]:
    """A folder of programs, and what they need from around it."""
    parent = programs.parent
    if programs.name == "shims" and (parent / "libexec/pyenv").exists():
        parts = ("shims", "bin", "libexec", "plugins", "pyenv.d", "versions", "version")
        return [parent / part for part in parts]
    if (parent / "pyvenv.cfg").is_file():
        # A venv made with --copies has no link to the Python whose standard library it uses.
        settings = (line.partition("=") for line in (parent / "pyvenv.cfg").read_text().splitlines())
        homes = [Path(value.strip()) for key, _, value in settings if key.strip() == "home"]
        return [parent, *homes, *(home.parent for home in homes if _is_toolchain(home.parent))]
    return [programs, parent] if programs.name == "bin" and _is_toolchain(parent) else [programs]


def _is_toolchain(folder: Path) -> bool:
    return folder != folder.parent and any(any(folder.glob(mark)) for mark in _MARKS)


def _private_folders(variables: Mapping[str, str]) -> list[Path]:
    names = ("HOME", "RUNNER_TEMP", "GITHUB_WORKSPACE")
    folders = [Path(variables[name]).resolve() for name in names if variables.get(name)]
    # A self-hosted runner keeps its own keys above its work folder.
    folders += [above for folder in folders for above in folder.parents if (above / ".runner").is_file()]
    return [folder for folder in folders if folder.is_dir()]


def _holds_any(folder: Path, others: Iterable[Path]) -> bool:
    return any(other.is_relative_to(folder.resolve()) for other in others)


def _is_under(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)


def _outermost(paths: Iterable[Path]) -> tuple[Path, ...]:
    kept: list[Path] = []
    for path in sorted(set(paths)):
        if not _is_under(path, kept):
            kept.append(path)
    return tuple(kept)
