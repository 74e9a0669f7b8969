"""Templates, and the one stylesheet and script that go inside every page."""

import base64
import hashlib
from importlib.resources import files

import jinja2
from markupsafe import Markup
from starlette.responses import HTMLResponse

from bot.console import wording
from bot.escape import for_terminal, one_line
from bot.plural import counted
from bot.reports.plots import PLOT_CSS
from bot.store.references import code_of

_ASSETS = files("bot.console") / "assets"
_STYLE = (_ASSETS / "console.css").read_text("utf-8") + PLOT_CSS
_SCRIPT = (_ASSETS / "console.js").read_text("utf-8")


def _allowing(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


CONTENT_POLICY = (
    f"default-src 'none'; style-src {_allowing(_STYLE)}; script-src {_allowing(_SCRIPT)}; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def _printable(value: object) -> object:
    """Autoescaping leaves alone the control characters that reorder a page's text."""
    return for_terminal(value) if type(value) is str else value


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("bot.console"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    finalize=_printable,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"style": Markup(_STYLE), "script": Markup(_SCRIPT), "words": wording}
_templates.filters |= {
    "code": code_of,
    "count": counted,
    "number": "{:,}".format,
    "one_line": one_line,
    "percent": wording.percent,
}


def render(template: str, status_code: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(values), status_code)


def load_templates() -> None:
    """Compile them all now, so that no first visitor waits for it."""
    for name in _templates.list_templates():
        _templates.get_template(name)
