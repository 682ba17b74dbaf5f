"""What the splicing report shows."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from txinfer.core.report import write_report
from txinfer.core.tables import read_result
from txinfer.splicing.cohort.grouping import FITTED
from txinfer.splicing.results import tables
from txinfer.splicing.results.accounts import FIT_FAILED, IN_BACKGROUND, IN_TRANSCRIPT
from txinfer.splicing.results.figures import gene_figures, tested_groups

MOST_GENES_LISTED = 30_000
MOST_GENES_DRAWN = 25
MOST_SAMPLES_LISTED = 1000


def write_splicing_report(fit: Path, folder: Path, parameters: Mapping[str, Any]) -> None:
    """Report on a fit, and on the test in `folder` if there is one."""
    genes, summary, introns, samples = (
        read_result(fit / name, tables.TYPES)
        for name in (tables.GENES, tables.SUMMARY, tables.INTRONS, tables.SAMPLES)
    )
    fitted = genes[genes["status"] == FITTED].astype({"converged": bool, "transcripts": int})
    ranked = fitted.assign(
        alternative=fitted["transcripts"] > 1,
        least_sure=fitted["gene"].map(summary.groupby("gene")["probability"].min()),
    ).sort_values(["alternative", "reads"], ascending=False, kind="stable")
    groups = tested_groups(folder)
    if groups is not None:
        tests = read_result(folder / tables.DIFFERENTIAL, tables.TYPES).rename(columns={"status": "test"})
        ranked = ranked.merge(tests[["gene", "p_value", "q_value", "largest_change", "test"]]).sort_values(
            "p_value", kind="stable"
        )
    fates = introns.groupby("status")["reads"].agg(["size", "sum"]).sort_values("sum", ascending=False)
    write_report(
        folder,
        "txinfer.splicing",
        parameters=parameters,
        samples=samples.head(MOST_SAMPLES_LISTED).to_dict("records"),
        sample_count=len(samples),
        unused_samples=samples.loc[samples["status"] != FITTED, "sample"].tolist(),
        count_floor=samples["count_floor"].max(),
        groups={} if groups is None else groups.value_counts().sort_index().to_dict(),
        tested_count=0 if groups is None else ranked["p_value"].count(),
        found_count=0 if groups is None else (ranked["q_value"] <= tables.DISCOVERY_RATE).sum(),
        gene_count=len(fitted),
        transcript_count=len(summary),
        novelty=summary["annotation"].value_counts().to_dict(),
        alternative_count=ranked["alternative"].sum(),
        uncertain_count=(fitted["phasing"] == "uncertain").sum(),
        unconverged=fitted.loc[~fitted["converged"], "gene_name"].tolist(),
        failed=genes.loc[genes["status"] == FIT_FAILED, "gene_name"].tolist(),
        unstranded_count=(fitted["strand"] == "?").sum(),
        genes=ranked.head(MOST_GENES_LISTED).to_dict("records"),
        figures=gene_figures(fit, ranked.head(MOST_GENES_DRAWN), groups),
        fates=fates.reset_index().to_dict("records"),
        fate_names={
            IN_TRANSCRIPT: "in a transcript",
            IN_BACKGROUND: "background: fitted, but in no transcript",
        },
    )
