"""The plots of the platforms' reports."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from txinfer.core.arrays import Floats
from txinfer.core.plots import BLUE, GREY, ORANGE, as_svg, panels
from txinfer.platforms.learning.components import principal_axes
from txinfer.platforms.settings import Method, Platform

_PLATFORMS = {Platform.ARRAY: BLUE, Platform.RNASEQ: ORANGE}
_PALETTE = ("#000000", "#0b62a4", "#d55e00", "#009e73", "#cc79a7", "#7b5ea7", "#e69f00", "#56b4e9", "#8c6d31")
_MOST_FOR_AXES = 1000
_METHODS = dict(zip(Method, _PALETTE, strict=True))


@as_svg
def components(stages: Mapping[str, Floats], platforms: Sequence[str]) -> Figure:
    """The first two principal components of the same samples at each stage."""
    figure, axes = panels(4, 1, len(stages), wspace=0.2)
    for panel, (title, values) in zip(axes, stages.items(), strict=True):
        centre, directions, shares = principal_axes(values[:: 1 + len(values) // _MOST_FOR_AXES], 2)
        scores = np.pad((values - centre) @ directions.T, ((0, 0), (0, 2 - len(shares))))
        for platform, colour in _PLATFORMS.items():
            if (own := np.array(platforms) == platform).any():
                panel.plot(
                    *scores[own].T, "o", color=colour, alpha=0.6, ms=4, mew=0, label=platform, rasterized=True
                )
        first, second, *_ = [*shares, 0, 0]
        panel.set(title=title, xlabel=f"PC1 ({first:.0%})", ylabel=f"PC2 ({second:.0%})")
    axes[0].legend(loc="upper center")
    return figure


@as_svg
def curves(
    table: pd.DataFrame, x: str, y: str, by: Sequence[str], labels: tuple[str, str], best: str
) -> Figure:
    """Each method's mean over repeats, in a panel for each pair of values `by`. The `best` has its sd too."""
    rows, columns = (table[name].unique() for name in by)
    figure, axes = panels(2.5 * len(rows) + 0.7, len(rows), len(columns), hspace=0.3, wspace=0.16, top=0.6)
    summary = table.groupby([*by, "method", x])[y].agg(["mean", "std"])
    low, high = np.nan_to_num([summary["mean"].min(), summary["mean"].max()])
    for panel, pair in zip(axes, ((row, column) for row in rows for column in columns), strict=True):
        for method, own in summary.loc[pair].groupby("method"):
            at, colour = own.index.get_level_values(x), _METHODS[Method(str(method))]
            panel.plot(at, own["mean"], ".-", color=colour, lw=2 if method == best else 1, ms=4, label=method)
            if method == best:
                panel.fill_between(
                    at, own["mean"] - own["std"], own["mean"] + own["std"], color=colour, alpha=0.12, lw=0
                )
        panel.set(title=", ".join(f"{name}: {value}"[:45] for name, value in zip(by, pair, strict=True)))
        panel.set_ylim(low - 0.04, high + 0.04)
    for panel in axes[-len(columns) :]:
        panel.set_xlabel(labels[0])
    for panel in axes[:: len(columns)]:
        panel.set_ylabel(labels[1])
    figure.legend(*axes[0].get_legend_handles_labels(), loc="upper center", ncols=len(Method))
    return figure


@as_svg
def differences(genes: pd.DataFrame, rate: float) -> Figure:
    figure, (volcano, histogram) = panels(3.6, 1, 2)
    heights, is_called = -np.log10(genes["p_value"].clip(1e-300)), genes["q_value"] < rate
    for own, colour in ((~is_called, GREY), (is_called, ORANGE)):
        volcano.plot(
            genes["log_fold_change"][own], heights[own], ".", color=colour, ms=5, mew=0, rasterized=True
        )
    volcano.set(xlabel="difference", ylabel="-log10 p")
    histogram.hist(genes["p_value"], 20, range=(0, 1))
    histogram.set(xlabel="p", ylabel="genes")
    return figure
