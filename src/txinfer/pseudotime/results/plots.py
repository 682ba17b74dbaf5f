"""The plots of a fit."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import stats

from txinfer.core.arrays import Floats
from txinfer.core.plots import BLUE, GREEN, GREY, ORANGE, PURPLE, as_svg, panels
from txinfer.pseudotime.model import priors
from txinfer.pseudotime.model.chains import Chains
from txinfer.pseudotime.model.summaries import evenly

_COLOURS = {"up": ORANGE, "down": BLUE, "transient": GREEN, "switch": PURPLE}
_LONGEST_LABEL = 18
_COLUMNS = 4
_CELLS = "#7b8790"


def _short(gene: str) -> str:
    return gene if len(gene) <= _LONGEST_LABEL else f"{gene[: _LONGEST_LABEL - 1]}…"


@as_svg
def expression(genes: pd.DataFrame, curves: pd.DataFrame, times: Floats, values: Floats) -> Figure:
    """`values` is [gene, cell], for the rows of `genes`."""
    rows = -(-len(genes) // _COLUMNS)
    figure, axes = panels(1.75 * rows + 0.4, rows, _COLUMNS, left=0.05, hspace=0.5, wspace=0.22)
    shown = evenly(len(times), 2000)
    for panel, gene, row in zip(axes, genes.to_dict("records"), values, strict=False):
        curve, colour = curves[curves["gene"] == gene["gene"]], _COLOURS[gene["kind"]]
        panel.plot(
            times[shown], row[shown], ".", color=_CELLS, markersize=4, markeredgewidth=0, rasterized=True
        )
        panel.fill_between(
            curve["pseudotime"], curve["lower"], curve["upper"], color=colour, alpha=0.3, linewidth=0
        )
        panel.plot(curve["pseudotime"], curve["expression"], color=colour)
        panel.axvline(gene["time"], color=colour, linewidth=0.8, linestyle=":")
        panel.set_title(_short(gene["gene"]), y=1.0)
        panel.locator_params(nbins=3)
    for panel in axes[len(genes) :]:
        panel.remove()
    figure.supxlabel("pseudotime", fontsize=9, y=0.05 / figure.get_figheight())
    return figure


@as_svg
def gene_times(genes: pd.DataFrame, span: tuple[float, float]) -> Figure:
    figure, (panel,) = panels(0.24 * len(genes) + 0.9, 1, 1, left=0.15)
    rows = np.arange(len(genes))
    for kind, colour in _COLOURS.items():
        if (own := (genes["kind"] == kind).to_numpy()).any():
            panel.hlines(rows[own], genes["time_lower"][own], genes["time_upper"][own], colour)
            panel.plot(genes["time"][own], rows[own], "o", color=colour, markersize=5, label=kind)
    panel.set_yticks(rows, map(_short, genes["gene"]))
    panel.set(xlim=span, ylim=(len(genes) - 0.5, -0.5), xlabel="time of the switch or peak")
    panel.legend(loc="lower right", bbox_to_anchor=(1, 0.99), ncols=4, borderaxespad=0, borderpad=0)
    return figure


@as_svg
def prior_and_posterior(names: list[str], own_priors: Floats, draws: Floats) -> Figure:
    """`own_priors` is [gene, strength or time, field], and `draws` [draw, gene, strength or time]."""
    figure, axes = panels(0.3 * len(names) + 0.9, 1, 2, left=0.15, wspace=0.08)
    reach = np.quantile(draws[:, :, priors.STRENGTH], [0.002, 0.998], axis=0)
    ranges = {
        priors.TIME: (0.0, 1.0),
        priors.STRENGTH: (min(reach.min(), 0) * 1.1, max(reach.max(), 0) * 1.1),
    }
    labels = ("time, from 0 to 1", "strength (k, or b of a peak)")
    for panel, label, (column, limits) in zip(axes, labels, ranges.items(), strict=True):
        edges = np.linspace(*limits, 121)
        middles = (edges[1:] + edges[:-1]) / 2
        for row, (link, family, mean, sd) in enumerate(own_priors[:, column]):
            law = stats.lognorm.pdf(middles, sd, 0, np.exp(mean)) if family == priors.LOG_NORMAL else None
            prior = stats.norm.pdf(middles, mean, sd) if law is None else law
            prior = prior * ((middles > 0) | (link == priors.REAL))
            posterior = np.convolve(np.histogram(draws[:, row, column], edges)[0], [1, 2, 3, 2, 1], "same")
            for density, colour, alpha in ((prior, GREY, 0.5), (posterior, BLUE, 0.7)):
                outline = row + 0.4 - 0.85 * density / max(density.max(), 1e-300)
                panel.fill_between(middles, row + 0.4, outline, color=colour, alpha=alpha, linewidth=0)
        panel.set(xlim=limits, ylim=(len(names) - 0.5, -0.5), xlabel=label, yticks=[])
    axes[0].set_yticks(range(len(names)), map(_short, names))
    return figure


@as_svg
def orderings(draws: NDArray[np.float32], consistency: NDArray[np.float32], states: Any) -> Figure:
    """The cells are in order of pseudotime in all three."""
    figure, (ranks, pairs) = panels(4.2, 1, 2, wspace=0.25, right=0.96)
    cells = len(consistency)
    shown, extent = evenly(cells, 400), (0, cells, 0, cells)
    order = draws[evenly(len(draws), 100)].argsort(axis=1).argsort(axis=1)[:, shown] / cells
    image = ranks.imshow(order, aspect="auto", extent=(0, cells, 0, len(order)), interpolation="none")
    figure.colorbar(image, ax=ranks)
    ranks.set(title="Each cell's rank in each draw", xlabel="cells by pseudotime", ylabel="draw")
    look = {"cmap": "RdBu", "vmin": 0, "vmax": 1, "interpolation": "none", "aspect": "auto"}
    figure.colorbar(
        pairs.imshow(consistency[np.ix_(shown, shown)], origin="lower", extent=extent, **look), ax=pairs
    )
    bounds = np.cumsum(np.bincount(states))
    pairs.hlines([bounds[:-1], bounds[1:]], [bounds[:-1]] * 2, [bounds[1:]] * 2, "black", linewidth=0.7)
    pairs.vlines([bounds[:-1], bounds[1:]], [bounds[:-1]] * 2, [bounds[1:]] * 2, "black", linewidth=0.7)
    pairs.set(title="Chance that the row's cell is the later", xlabel="cells by pseudotime")
    return figure


@as_svg
def convergence(chains: Chains, slowest: int, name: str) -> Figure:
    figure, (heights, trace, lags) = panels(2.5, 1, 3, wspace=0.25)
    shown = evenly(chains.log_density.shape[1], 300)
    heights.plot(shown, chains.log_density[:, shown].T, linewidth=0.5)
    heights.set(title="Log density of each chain", xlabel="draw")
    series = chains.values[:, :, slowest]
    trace.plot(shown, series[:, shown].T, linewidth=0.5)
    trace.set(title=f"The slowest: {name[:30]}", xlabel="draw")
    centred = series - series.mean()
    products = [(centred[:, lag:] * centred[:, : centred.shape[1] - lag]).mean(axis=1) for lag in range(41)]
    lags.plot(np.array(products) / products[0], linewidth=1)
    lags.set(title="Its autocorrelation", xlabel="lag")
    return figure


@as_svg
def placed(cells: pd.DataFrame, span: tuple[float, float]) -> Figure:
    figure, (intervals, counts) = panels(3.2, 1, 2)
    shown = cells.sort_values("pseudotime").iloc[rows := evenly(len(cells), 300)]
    intervals.vlines(rows + 1, shown["lower"], shown["upper"], GREY, linewidth=0.8)
    intervals.plot(rows + 1, shown["pseudotime"], ".", markersize=4)
    intervals.set(xlabel="cells by pseudotime", ylabel="pseudotime, with its interval", ylim=span)
    counts.hist(cells["pseudotime"], 40, range=span)
    counts.set(xlabel="pseudotime", ylabel="cells")
    return figure
