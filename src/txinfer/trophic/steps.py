"""What each command does, from its inputs to a results folder."""

from pathlib import Path

from txinfer.core.errors import InputError
from txinfer.core.work import working_in
from txinfer.trophic import analysis, files, marprism
from txinfer.trophic.analysis import ALL_FILES, CONSENSUS_FILES, PREDICTION_FILES, TPM_FILES
from txinfer.trophic.model.store import read_model
from txinfer.trophic.quantify.counts import find_counts
from txinfer.trophic.settings import GroupSettings, PredictionSettings, ReferenceSettings, TaxonSettings
from txinfer.trophic.tpm_table import read_tpm


def tpm(
    counts: Path, outdir: Path, lca: Path, pfam_hits: Path, taxa: TaxonSettings, threads: int | None
) -> None:
    with working_in(outdir, TPM_FILES, outdates=ALL_FILES) as work:
        work.uses(counts=counts)
        analysis.tpm(work, find_counts(counts), lca, pfam_hits, taxa, threads)


def coverage(table: Path, outdir: Path, settings: PredictionSettings, references: ReferenceSettings) -> None:
    with working_in(outdir, [files.COVERAGE]) as work:
        genes = (
            read_model(settings.model).core_genes if settings.model and not references.core_genes else None
        )
        if genes is None:
            genes, path = marprism.core_genes(references)
            work.uses(core_genes=path)
        analysis.coverage(work, read_tpm(table, genes), genes, settings.min_coverage)


def predict(
    table: Path,
    outdir: Path,
    samples: Path | None,
    settings: PredictionSettings,
    references: ReferenceSettings,
    taxa: TaxonSettings,
) -> None:
    with working_in(outdir, PREDICTION_FILES, outdates=CONSENSUS_FILES) as work:
        analysis.predict(work, table, samples, settings, references, taxa)
        analysis.report(work, work.folder / files.PREDICTIONS)


def consensus(predictions: Path, outdir: Path, samples: Path | None, groups: GroupSettings) -> None:
    with working_in(outdir, CONSENSUS_FILES) as work:
        analysis.consensus(work, predictions, samples, groups)
        analysis.report(work, predictions)


def run(
    source: Path,
    outdir: Path,
    samples: Path | None,
    annotations: tuple[Path | None, Path | None],
    settings: tuple[PredictionSettings, ReferenceSettings, TaxonSettings, GroupSettings],
    threads: int | None,
) -> None:
    """From counts if there are `annotations` (taxa and Pfam hits), else from a TPM table."""
    (lca, pfam_hits), (predicting, references, taxa, groups) = annotations, settings
    if (lca is None) != (pfam_hits is None):
        raise InputError("Counts need both annotation tables", fix="Give --lca and --pfam-hits")
    counts = find_counts(source) if lca else []
    if counts and source.is_file() and counts[0].path != source:
        samples = samples or source
    if samples:
        analysis.check_groups(samples, groups)
    marprism.chosen_model(predicting, references)
    writes = [name for name in ALL_FILES if counts or name not in TPM_FILES]
    with working_in(outdir, writes) as work:
        work.uses(input=source)
        if lca and pfam_hits:
            analysis.tpm(work, counts, lca, pfam_hits, taxa, threads)
        table, predictions = work.folder / files.TPM if counts else source, work.folder / files.PREDICTIONS
        analysis.predict(work, table, samples, predicting, references, taxa, with_coverage=True)
        analysis.consensus(work, predictions, samples, groups, required=False)
        analysis.report(work, predictions)
