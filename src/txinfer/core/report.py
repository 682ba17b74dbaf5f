"""The report page: one self-contained HTML file, in which users' text stays text."""

from pathlib import Path
from typing import Any

import jinja2

from txinfer import __version__

REPORT = "report.html"


def write_report(folder: Path, package: str, template: str = REPORT, **content: Any) -> None:
    """Render a template of an analysis's package, which extends `page.html`."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader("txinfer.core")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["count"] = "{:,.0f}".format
    environment.filters["percent"] = "{:.0%}".format
    page = environment.get_template(template).render(version=__version__, **content)
    (folder / REPORT).write_text(page, encoding="utf-8")
