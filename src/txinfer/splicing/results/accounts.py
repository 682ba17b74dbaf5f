"""The tables that account for every sample, gene and intron, fitted or not."""

from pathlib import Path

import pandas as pd

from txinfer.core.tables import read_result, write_table
from txinfer.splicing.cohort.grouping import FITTED, Catalogue
from txinfer.splicing.results import tables

IN_TRANSCRIPT, IN_BACKGROUND = "transcript", "background"

_PLACE = ["gene", "start", "end"]


def write_accounts(folder: Path, catalogue: Catalogue, transcripts: pd.DataFrame) -> Catalogue:
    """Complete the catalogue with what the fits in `folder` found, write it, and return it."""
    fits = read_result(folder / tables.GENE_FITS, tables.TYPES)
    (folder / tables.GENE_FITS).unlink()

    fits = fits.astype(
        dict.fromkeys(["introns", "samples", "reads", "transcripts", "sweeps"], "Int64")
        | {"converged": "boolean"}
    )
    genes = catalogue.genes.merge(fits, on="gene", how="left")

    introns = catalogue.introns
    held = introns[_PLACE].merge(transcripts[_PLACE].drop_duplicates(), how="left", indicator=True)
    outcome = (held["_merge"] == "both").map({True: IN_TRANSCRIPT, False: IN_BACKGROUND})
    introns = introns.assign(status=introns["status"].where(introns["status"] != FITTED, outcome))

    write_table(catalogue.samples, folder / tables.SAMPLES)
    write_table(genes, folder / tables.GENES)
    write_table(introns, folder / tables.INTRONS)
    return Catalogue(catalogue.samples, genes, introns)
