"""The reports' figures."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from txinfer.core.arrays import Floats
from txinfer.core.plots import BLUE, GREY, ORANGE, as_svg, panels
from txinfer.loops.loopset import LoopSet

_COLUMNS = 4
_MOST_PANELS = 12
_MOST_LINES = 300
_SIDE_VIEW = 25.0
"""Where along x, in angstrom, the second view of a loop is drawn."""


def _loop_panels(count: int) -> tuple[Figure, Any]:
    """Each shows a loop from the front and from the side, all at one scale."""
    rows = math.ceil(count / _COLUMNS)
    figure, axes = panels(1.95 * rows + 0.3, rows, _COLUMNS, left=0.01, right=0.99, bottom=0.01, wspace=0.02)
    for each in axes:
        each.set(xlim=(-3, 34), ylim=(-3, 23), aspect="equal")
        each.set_axis_off()
    axes[0].plot([-2.5, -2.5], [12, 22], color="black", linewidth=1)
    axes[0].text(-2, 20.5, "10 Å", fontsize=7)
    return figure, axes


def _views(xyz: Floats) -> list[Floats]:
    return [xyz[:, [0, 2]], xyz[:, [1, 2]] + [_SIDE_VIEW, 0]]


@as_svg
def chains(loops: Sequence[tuple[str, Floats, Floats]]) -> Figure:
    figure, axes = _loop_panels(len(loops))
    for panel, (cdr3, xyz, errors) in zip(axes, loops, strict=False):
        for view in _views(xyz):
            halo = {"units": "xy", "offsets": view, "offset_transform": panel.transData, "linewidths": 0}
            panel.add_collection(EllipseCollection(2 * errors, 2 * errors, 0, color=BLUE, alpha=0.1, **halo))
            panel.plot(*view.T, "-o", color=BLUE, markersize=2.5, linewidth=1.2)
        for letter, (x, z) in zip(cdr3, _views(xyz)[0], strict=True):
            panel.text(x + 0.5, z + 0.3, letter, fontsize=6)
        panel.set_title(cdr3, pad=0)
    return figure


@as_svg
def beside_truth(residues: pd.DataFrame, loops: pd.DataFrame) -> Figure:
    """Loops from the best predicted to the worst, evenly spaced."""
    places = np.unique(np.linspace(0, len(loops) - 1, 2 * _COLUMNS).round().astype(int))
    figure, axes = _loop_panels(len(places))
    for panel, loop in zip(
        axes, loops.sort_values("rmsd", kind="stable").iloc[places].itertuples(), strict=False
    ):
        own = residues[residues["loop"] == loop.loop]
        for prefix, colour in (("true_", GREY), ("", BLUE)):
            for view in _views(own[[prefix + axis for axis in "xyz"]].to_numpy()):
                panel.plot(*view.T, "-o", color=colour, markersize=2.5, linewidth=1.2)
        panel.set_title(f"{loop.cdr3!s}, {loop.rmsd:.1f} Å", pad=0)
    return figure


@as_svg
def clusters(loops: LoopSet) -> Figure:
    lengths = np.sort(pd.Series(loops.lengths).value_counts().index[:_MOST_PANELS])
    figure, axes = _loop_panels(len(lengths))
    for panel, length in zip(axes, lengths, strict=False):
        own = loops[loops.lengths == length]
        shown = own[:: len(own) // _MOST_LINES + 1]
        colours = colormaps["tab10"](np.repeat(shown.about["cluster"] - 1, 2) % 10)
        lines = [view for xyz in shown.xyz for view in _views(xyz[:length])]
        panel.add_collection(LineCollection(lines, colors=colours, linewidths=0.8, alpha=0.7))
        panel.set_title(f"{length} residues: {len(own):,}", pad=0)
    return figure


@as_svg
def spread(table: pd.DataFrame) -> Figure:
    figure, (panel,) = panels(2.6, 1, 1)
    by_length = table.assign(length=table["cdr3"].str.len()).groupby(["length", "position"])["sd"].mean()
    for shade, (length, own) in enumerate(by_length.groupby("length")):
        panel.plot(own.droplevel(0), label=str(length), color=colormaps["tab20"](shade % 20))
    panel.set(xlabel="position", ylabel="standard deviation (Å)")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    if len(table):
        panel.legend(title="length", ncols=2, loc="upper left")
    return figure


@as_svg
def by_length(loops: pd.DataFrame, column: str) -> Figure:
    figure, (counts, errors) = panels(2.6, 1, 2, wspace=0.25)
    grouped = loops.groupby("length")
    low, middle, high = (grouped[column].quantile(share) for share in (0.1, 0.5, 0.9))
    counts.bar(middle.index, grouped["cdr3"].nunique())
    errors.errorbar(middle.index, middle, [middle - low, high - middle], fmt="o")
    counts.set(xlabel="length", ylabel="sequences")
    errors.set(
        xlabel="length", ylabel=f"{column.replace('_', ' ').replace('rmsd', 'RMSD')} (Å)", ylim=(0, None)
    )
    for panel in (counts, errors):
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


@as_svg
def losses(table: pd.DataFrame) -> Figure:
    names = table["method"].unique()
    figure, (trained, held_out) = panels(max(2.8, 0.19 * len(names) + 0.6), 1, 2, wspace=0.25, right=0.8)
    for number, name in enumerate(names):
        means = table[table["method"] == name].groupby("epoch")[["loss", "held_out_rmsd"]].mean()
        style = {
            "color": colormaps["tab10"](number % 10),
            "linestyle": ["-", "--", ":", "-."][number // 10 % 4],
        }
        trained.plot(means["loss"], **style)
        held_out.plot(means["held_out_rmsd"], **style)
    trained.set(xlabel="epoch", ylabel="training loss", ylim=(0, None))
    held_out.set(xlabel="epoch", ylabel="held-out RMSD (Å)")
    held_out.legend(held_out.lines, names, loc="upper left", bbox_to_anchor=(1.02, 1.05))
    return figure


@as_svg
def coordinates(residues: pd.DataFrame) -> Figure:
    """Above, each axis by position for the commonest length; below, predicted against true for all."""
    figure, axes = panels(5.4, 2, 3, wspace=0.3, hspace=0.35)
    lengths = residues["cdr3"].str.len()
    length = lengths[residues["position"] == 1].mode()[0]
    some = residues[:: len(residues) // 3000 + 1]
    for axis, along, against in zip("xyz", axes[:3], axes[3:], strict=True):
        for column, colour in ((f"true_{axis}", GREY), (axis, BLUE)):
            curves = residues.loc[lengths == length, column].to_numpy().reshape(-1, length)[:40]
            along.plot(range(1, length + 1), curves.T, color=colour, linewidth=0.6, alpha=0.6)
        along.set(xlabel=f"position among {length}", ylabel=f"{axis} (Å)")
        along.xaxis.set_major_locator(MaxNLocator(integer=True))
        against.plot(some[f"true_{axis}"], some[axis], ".", markersize=2, alpha=0.5, rasterized=True)
        against.axline((0, 0), slope=1, color=ORANGE, linewidth=0.8)
        against.set(xlabel=f"true {axis} (Å)", ylabel=f"predicted {axis} (Å)")
    return figure
