"""The geometry of a gene's figure. Positions run from 0 to 1, and the template scales them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.output import output_file
from txinfer.core.report import render
from txinfer.core.tables import read_result
from txinfer.splicing.cohort.grouping import FITTED, named_genes
from txinfer.splicing.differential.design import read_groups
from txinfer.splicing.results import tables

MOST_SAMPLES_DRAWN = 60
MOST_GROUPS_DRAWN = 8
EVERYONE = "all samples"

_LARGEST_HIDDEN_SHIFT = 30
_FAINTEST_ARC = 0.02


def write_plot(fit: Path, gene: str, target: Path, sheet: Path | None, column: str) -> None:
    samples = tables.fitted_samples(fit)
    if target.suffix.lower() != ".svg":
        raise InputError("the plot is an SVG file", file=target, fix="Give a name that ends in .svg")
    genes = named_genes(read_result(fit / tables.GENES, tables.TYPES), gene, fit / tables.GENES)
    fitted = genes[genes["status"] == FITTED]
    if len(fitted) != 1:
        cause = (
            f"'{gene}' names {listing(fitted['gene'])}"
            if len(fitted)
            else f"'{gene}': {genes['status'].iloc[0]}"
        )
        raise InputError(cause, file=fit / tables.GENES, fix="Give the ID of one fitted gene")
    groups = read_groups(sheet, samples, [column])[0][column] if sheet else tested_groups(fit)
    with output_file(target) as scratch:
        figure = gene_figures(fit, fitted, groups)[0]
        scratch.write_text(
            render("txinfer.splicing", "plot.svg.html", figure=figure).strip(), encoding="utf-8"
        )


def tested_groups(folder: Path) -> pd.Series | None:
    """Each tested sample's group, if the folder has a test."""
    if not (folder / tables.TESTED_SAMPLES).exists():
        return None
    groups = read_result(folder / tables.TESTED_SAMPLES, tables.TYPES).set_index("sample")["group"]
    return groups[groups != ""]


def gene_figures(fit: Path, genes: pd.DataFrame, groups: pd.Series | None) -> list[dict[str, Any]]:
    only = ("gene", genes["gene"].tolist())
    summary, chains, usage = (
        read_result(fit / name, tables.TYPES, only)
        for name in (tables.SUMMARY, tables.TRANSCRIPTS, tables.USAGE)
    )
    groups = pd.Series(EVERYONE, tables.fitted_samples(fit)) if groups is None else groups
    groups = groups[groups.isin(sorted(set(groups))[:MOST_GROUPS_DRAWN])]
    usage = usage.assign(group=usage["sample"].map(groups)).dropna(subset="group")
    reads = {
        gene: pd.DataFrame(counts.T, groups.index, pd.MultiIndex.from_arrays(list(places.T)))
        .groupby(groups)
        .sum()
        for gene, places, counts in tables.read_counts(fit, list(groups.index), set(only[1]))
    }
    figures = []
    for gene in genes.to_dict("records"):
        own = [table[table["gene"] == gene["gene"]] for table in (summary, chains, usage)]
        figures.append(_figure(gene, own[0], own[1], own[2], reads[gene["gene"]], groups))
    return figures


def _figure(
    gene: Mapping[Any, Any],
    summary: pd.DataFrame,
    introns: pd.DataFrame,
    usage: pd.DataFrame,
    reads: pd.DataFrame,
    groups: pd.Series,
) -> dict[str, Any]:
    sites = np.unique(introns[["start", "end"]])
    # Log spacing, or exons would vanish beside introns a hundred times as long.
    axis = np.cumsum(np.log1p(np.diff(sites, prepend=sites[0]) / 20) ** 1.5)
    across = dict(zip(sites.tolist(), (axis / axis[-1]).tolist(), strict=True))
    arcs = introns.assign(left=introns["start"].map(across), right=introns["end"].map(across)).to_dict(
        "records"
    )
    usual = [arc for arc in arcs if arc["transcript"] == summary["transcript"].iloc[0]]
    for arc in arcs:
        arc["length_change"] = _length_change(arc, usual)
    slot, panels = _slots(usage[usage["transcript"] == summary["transcript"].iloc[0]], list(reads.index))
    points = usage.assign(x=usage["sample"].map(slot)).dropna(subset="x").to_dict("records")
    rows = [
        {
            **transcript,
            "arcs": [arc for arc in arcs if arc["transcript"] == transcript["transcript"]],
            "points": [point for point in points if point["transcript"] == transcript["transcript"]],
        }
        for transcript in summary.to_dict("records")
    ]
    sizes = groups.value_counts()
    lanes = [
        {
            "name": name,
            "samples": sizes[str(name)],
            "reads": own.sum(),
            "arcs": _group_arcs(own, introns, across),
            **panels[str(name)],
        }
        for name, own in reads.iterrows()
    ]
    return {
        "gene": gene,
        "rows": rows,
        "groups": lanes,
        "first": sites[0],
        "last": sites[-1],
        "samples": usage["sample"].nunique(),
        "samples_drawn": len(slot),
    }


def _slots(usage: pd.DataFrame, groups: list[str]) -> tuple[dict[str, float], dict[str, dict[str, float]]]:
    """Each drawn sample's place, by group and then by its use of T1; and each group's panel."""
    slot, panels = dict[str, float](), {}
    for index, group in enumerate(groups):
        order = usage[usage["group"] == group].sort_values("proportion", kind="stable")["sample"]
        picks = np.unique(
            np.linspace(0, len(order) - 1, min(MOST_SAMPLES_DRAWN // len(groups), len(order)))
            .round()
            .astype(int)
        )
        panels[group] = {"left": index / len(groups), "width": 1 / len(groups)}
        slot |= {
            sample: (index + (n + 1) / (len(picks) + 1)) / len(groups)
            for n, sample in enumerate(order.iloc[picks])
        }
    return slot, panels


def _group_arcs(reads: pd.Series, introns: pd.DataFrame, across: Mapping[int, float]) -> list[dict[str, Any]]:
    """The introns with a group's raw reads. A share is of the reads at the intron's deepest place."""
    places = introns.groupby(["start", "end"]).size()
    starts, ends = np.array(list(places.index)).T
    counts = reads.reindex(places.index).to_numpy()
    spans_start = (starts[:, None] <= starts) & (starts < ends[:, None])
    shares = counts / np.maximum(np.where(spans_start, counts @ spans_start, 0).max(axis=1), 1)
    inside = ((starts[:, None] <= starts) & (ends <= ends[:, None])).sum(axis=1) - 1
    contested = (spans_start | spans_start.T).sum(axis=1) > 1
    return [
        {
            "start": start,
            "end": end,
            "left": across[start],
            "right": across[end],
            "reads": count,
            "share": share,
            "level": min(level, 2),
            "contested": rivalled,
        }
        for start, end, count, share, level, rivalled in zip(
            *(each.tolist() for each in (starts, ends, counts, shares, inside, contested)), strict=True
        )
        if share >= _FAINTEST_ARC
    ]


def _length_change(arc: Mapping[Any, Any], usual: Sequence[Mapping[Any, Any]]) -> int | None:
    """How much longer an intron is than T1's, where a splice site moves too little for the eye to see."""
    for other in usual:
        starts, ends = arc["start"] - other["start"], arc["end"] - other["end"]
        if 0 < abs(starts) + abs(ends) <= _LARGEST_HIDDEN_SHIFT:
            return int(ends - starts)
    return None
