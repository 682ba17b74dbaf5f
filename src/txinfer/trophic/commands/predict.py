"""The commands from counts to checked predictions."""

from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import RESULTS, OutputFolder, Threads, with_settings
from txinfer.trophic.settings import GroupSettings, PredictionSettings, ReferenceSettings, TaxonSettings

_COUNTS = "a sheet with 'sample' and 'counts', a folder of kallisto's tables, or a count matrix"
_LCA = typer.Option(help="Each contig's taxon: DIAMOND's format 102.")
_HITS = typer.Option(help="Each contig's Pfam hits: HMMER's --tblout or --domtblout.")

TpmTable = Annotated[
    Path, typer.Argument(help="TPM: a row for each species in each sample, a column for each Pfam.")
]
Samples = Annotated[
    Path | None, typer.Option(help="Sample sheet, for groups and for the rows' species or taxids.")
]


@with_settings
def run(
    source: Annotated[Path, typer.Argument(help=f"A TPM table; or, with --lca and --pfam-hits, {_COUNTS}.")],
    *,
    outdir: OutputFolder = RESULTS,
    samples: Samples = None,
    lca: Annotated[Path | None, _LCA] = None,
    pfam_hits: Annotated[Path | None, _HITS] = None,
    threads: Threads = None,
    prediction: PredictionSettings,
    references: ReferenceSettings,
    taxa: TaxonSettings,
    groups: GroupSettings,
) -> None:
    """Every step from counts or TPM to predictions that are checked against their replicates."""
    from txinfer.trophic import steps

    steps.run(source, outdir, samples, (lca, pfam_hits), (prediction, references, taxa, groups), threads)


@with_settings
def tpm(
    counts: Annotated[Path, typer.Argument(help=f"The counts: {_COUNTS}.")],
    *,
    outdir: OutputFolder = RESULTS,
    lca: Annotated[Path, _LCA],
    pfam_hits: Annotated[Path, _HITS],
    threads: Threads = None,
    taxa: TaxonSettings,
) -> None:
    """Add counts up to TPM by protist species, sample and Pfam."""
    from txinfer.trophic import steps

    steps.tpm(counts, outdir, lca, pfam_hits, taxa, threads)


@with_settings
def coverage(
    table: TpmTable,
    *,
    outdir: OutputFolder = RESULTS,
    prediction: PredictionSettings,
    references: ReferenceSettings,
) -> None:
    """The share of the core genes that each row expresses."""
    from txinfer.trophic import steps

    steps.coverage(table, outdir, prediction, references)


@with_settings
def predict(
    table: TpmTable,
    *,
    outdir: OutputFolder = RESULTS,
    samples: Samples = None,
    prediction: PredictionSettings,
    references: ReferenceSettings,
    taxa: TaxonSettings,
) -> None:
    """Predict each row's trophic mode, or say why not."""
    from txinfer.trophic import steps

    steps.predict(table, outdir, samples, prediction, references, taxa)


@with_settings
def consensus(
    predictions: Annotated[Path, typer.Argument(help="predictions.tsv, or MarPRISM's CSV.")],
    *,
    outdir: OutputFolder = RESULTS,
    samples: Samples = None,
    groups: GroupSettings,
) -> None:
    """Check predictions against their replicates, by the 25% rule."""
    from txinfer.trophic import steps

    steps.consensus(predictions, outdir, samples, groups)
