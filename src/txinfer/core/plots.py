"""Matplotlib figures as SVG in the reports' look. The same data give the same bytes."""

import functools
import io
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec

import matplotlib
from cycler import cycler
from markupsafe import Markup
from matplotlib.figure import Figure

Arguments = ParamSpec("Arguments")

BLUE, ORANGE, GREEN, PURPLE, GREY = "#0b62a4", "#d55e00", "#009e73", "#7b5ea7", "#9aa5ae"

_PAGE_WIDTH = 10
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 130,
    "svg.fonttype": "none",
    "svg.hashsalt": "txinfer",
    "text.parse_math": False,  # a gene's name may hold a $
    "text.usetex": False,
}


def panels(height: float, rows: int, columns: int, top: float = 0.3, **spacing: Any) -> tuple[Figure, Any]:
    """`height` and `top` are inches. Margins are fixed, since finding them takes longer than the drawing."""
    figure = Figure((_PAGE_WIDTH, height))
    margins = {"left": 0.07, "right": 0.98, "bottom": 0.5 / height, "top": 1 - top / height}
    return figure, figure.subplots(rows, columns, squeeze=False, gridspec_kw=margins | spacing).ravel()


def as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Markup]:
    """Make a function that draws a figure return it as an `<svg>` element."""

    @functools.wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Markup:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
            text = io.StringIO()
            unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            draw(*args, **kwargs).savefig(text, format="svg", metadata=unsigned)
        return Markup(text.getvalue()[text.getvalue().index("<svg") :])

    return drawn
