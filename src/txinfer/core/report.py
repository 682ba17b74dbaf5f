"""The report page: one self-contained HTML file, in which users' text stays text."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

import jinja2

from txinfer import __version__

REPORT = "report.html"


def write_report(folder: Path, package: str, template: str = REPORT, **content: Any) -> None:
    """The template extends `page.html`."""
    (folder / REPORT).write_text(render(package, template, **content), encoding="utf-8")


def render(package: str, template: str, **content: Any) -> str:
    """Fill a template of an analysis's package."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("txinfer.core")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,.0f}".format
    environment.filters["percent"] = "{:.0%}".format
    environment.filters["script_hash"] = lambda script: b64encode(sha256(script.encode()).digest()).decode()
    return environment.get_template(template).render(version=__version__, **content)
