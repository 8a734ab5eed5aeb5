"""What every web page shares: its look, and headers that let nothing else load or run."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

_STYLE = files(__name__).joinpath("style.css").read_text("utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()


def headers(forms_go_to: str = "'self'") -> dict[str, str]:
    return {
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Content-Security-Policy": (
            f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:;"
            f" form-action {forms_go_to}; base-uri 'none'; frame-ancestors 'none'"
        ),
    }


def templates(package: str, folder: str) -> Environment:
    """Those of that folder, which may extend `frame.html.j2`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, folder), PackageLoader(__name__, ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["style"] = Markup(_STYLE)
    return environment
