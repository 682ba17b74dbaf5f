"""What the splicing report shows, and the geometry of its figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.report import write_report
from txinfer.core.tables import read_result
from txinfer.splicing.cohort.grouping import FITTED, Catalogue
from txinfer.splicing.results import tables
from txinfer.splicing.results.accounts import IN_BACKGROUND, IN_TRANSCRIPT

MOST_GENES_LISTED = 500
MOST_GENES_DRAWN = 25
MOST_SAMPLES_DRAWN = 60
MOST_SAMPLES_LISTED = 1000

_LARGEST_HIDDEN_SHIFT = 30


def write_splicing_report(
    folder: Path, catalogue: Catalogue, transcripts: pd.DataFrame, parameters: Mapping[str, Any]
) -> None:
    fitted = catalogue.genes[catalogue.genes["status"] == FITTED]
    summary = read_result(folder / tables.SUMMARY, tables.TYPES)
    ranked = fitted.assign(
        alternative=fitted["transcripts"] > 1,
        least_sure=fitted["gene"].map(summary.groupby("gene")["probability"].min()),
    )
    ranked = ranked.sort_values(["alternative", "reads"], ascending=False, kind="stable")
    drawn = ranked.head(MOST_GENES_DRAWN)
    only_drawn = ("gene", drawn["gene"].tolist())
    usage = read_result(folder / tables.USAGE, tables.TYPES, only_drawn)
    transcripts = transcripts[transcripts["gene"].isin(drawn["gene"])]
    fates = (
        catalogue.introns.groupby("status")["reads"].agg(["size", "sum"]).sort_values("sum", ascending=False)
    )
    write_report(
        folder,
        "txinfer.splicing",
        parameters=parameters,
        samples=catalogue.samples.head(MOST_SAMPLES_LISTED).to_dict("records"),
        sample_count=len(catalogue.samples),
        unused_samples=catalogue.samples.loc[catalogue.samples["status"] != FITTED, "sample"].tolist(),
        count_floor=catalogue.samples["count_floor"].max(),
        gene_count=len(fitted),
        transcript_count=fitted["transcripts"].sum(),
        alternative_count=ranked["alternative"].sum(),
        uncertain_count=(fitted["phasing"] == "uncertain").sum(),
        unconverged=fitted.loc[~fitted["converged"], "gene_name"].tolist(),
        unstranded_count=(fitted["strand"] == "?").sum(),
        genes=ranked.head(MOST_GENES_LISTED).to_dict("records"),
        figures=[
            _figure(gene, *(table[table["gene"] == gene["gene"]] for table in (summary, transcripts, usage)))
            for gene in drawn.to_dict("records")
        ],
        fates=fates.reset_index().to_dict("records"),
        fate_names={
            IN_TRANSCRIPT: "in a transcript",
            IN_BACKGROUND: "background: fitted, but in no transcript",
        },
    )


def _figure(
    gene: Mapping[Any, Any], summary: pd.DataFrame, introns: pd.DataFrame, usage: pd.DataFrame
) -> dict[str, Any]:
    """A row for each transcript. Positions run from 0 to 1, and the template scales them."""
    sites = np.unique(introns[["start", "end"]])
    # Log spacing, or exons would vanish beside introns a hundred times as long.
    axis = np.cumsum(np.log1p(np.diff(sites, prepend=sites[0]) / 20) ** 1.5)
    across = dict(zip(sites.tolist(), (axis / axis[-1]).tolist(), strict=True))
    order = usage[usage["transcript"] == summary["transcript"].iloc[0]].sort_values(
        "proportion", kind="stable"
    )
    picks = np.unique(np.linspace(0, len(order) - 1, MOST_SAMPLES_DRAWN).round().astype(int))
    slot = {sample: (index + 0.5) / len(picks) for index, sample in enumerate(order["sample"].iloc[picks])}
    arcs = introns.assign(left=introns["start"].map(across), right=introns["end"].map(across)).to_dict(
        "records"
    )
    usual = [arc for arc in arcs if arc["transcript"] == summary["transcript"].iloc[0]]
    for arc in arcs:
        arc["length_change"] = _length_change(arc, usual)
    points = usage.assign(x=usage["sample"].map(slot)).dropna(subset="x").to_dict("records")
    rows = [
        {
            **transcript,
            "arcs": [arc for arc in arcs if arc["transcript"] == transcript["transcript"]],
            "points": [point for point in points if point["transcript"] == transcript["transcript"]],
        }
        for transcript in summary.to_dict("records")
    ]
    return {"gene": gene, "rows": rows, "first": sites[0], "last": sites[-1], "samples_drawn": len(picks)}


def _length_change(arc: Mapping[Any, Any], usual: Sequence[Mapping[Any, Any]]) -> int | None:
    """How much longer an intron is than T1's, where a splice site moves too little for the eye to see."""
    for other in usual:
        starts, ends = arc["start"] - other["start"], arc["end"] - other["end"]
        if 0 < abs(starts) + abs(ends) <= _LARGEST_HIDDEN_SHIFT:
            return int(ends - starts)
    return None
