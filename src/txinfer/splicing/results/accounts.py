"""The tables that account for every sample, gene and intron, fitted or not."""

from pathlib import Path

import pandas as pd

from txinfer.core.tables import read_result, write_table
from txinfer.splicing.cohort.grouping import FITTED, Catalogue
from txinfer.splicing.results import tables
from txinfer.splicing.results.browser import against_annotation, write_browser_files

IN_TRANSCRIPT, IN_BACKGROUND = "transcript", "background"
FIT_FAILED = "the fit failed"

_PLACE = ["gene", "start", "end"]


def write_accounts(folder: Path, catalogue: Catalogue) -> pd.DataFrame:
    """Complete the catalogue with what the fits in `folder` found and write it. Return its genes."""
    transcripts = read_result(folder / tables.TRANSCRIPTS, tables.TYPES)
    fits = read_result(folder / tables.GENE_FITS, tables.TYPES)
    (folder / tables.GENE_FITS).unlink()

    fits = fits.astype(
        dict.fromkeys(["introns", "samples", "reads", "transcripts", "sweeps"], "Int64")
        | {"converged": "boolean"}
    )
    genes = catalogue.genes.merge(fits, on="gene", how="left")
    failed = (genes["status"] == FITTED) & genes["transcripts"].isna()
    genes.loc[failed, "status"] = FIT_FAILED

    introns = catalogue.introns
    held = introns[_PLACE].merge(transcripts[_PLACE].drop_duplicates(), how="left", indicator=True)
    outcome = (held["_merge"] == "both").map({True: IN_TRANSCRIPT, False: IN_BACKGROUND})
    outcome[introns["gene"].isin(genes.loc[failed, "gene"])] = FIT_FAILED
    introns = introns.assign(status=introns["status"].where(introns["status"] != FITTED, outcome))

    write_table(catalogue.samples, folder / tables.SAMPLES)
    write_table(genes, folder / tables.GENES)
    write_table(introns, folder / tables.INTRONS)
    summary = read_result(folder / tables.SUMMARY, tables.TYPES)
    summary = summary.join(against_annotation(transcripts, catalogue.annotated))
    write_table(summary, folder / tables.SUMMARY)
    write_browser_files(folder, transcripts, summary, genes)
    return genes
