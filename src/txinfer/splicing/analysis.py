"""The analysis from inputs to a results folder. The commands, the Python API and the pipeline's stages
all call these steps, which is why they give the same bytes."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from txinfer.core.errors import InputError, require_extra
from txinfer.core.output import file_name, output_folder
from txinfer.core.parallel import ordered_map
from txinfer.core.progress import track
from txinfer.core.provenance import describe_inputs, run_record
from txinfer.core.report import REPORT
from txinfer.core.work import working_in
from txinfer.splicing.cohort.annotation import read_annotation
from txinfer.splicing.cohort.grouping import FITTED, Catalogue, group_into_genes
from txinfer.splicing.cohort.inputs import InputFinder
from txinfer.splicing.cohort.storage import StoredGenes
from txinfer.splicing.differential.design import Design, read_design
from txinfer.splicing.gene import Gene
from txinfer.splicing.model.fit import GeneFit, fit_gene
from txinfer.splicing.results import browser, bseej_csv, tables
from txinfer.splicing.results.accounts import write_accounts
from txinfer.splicing.results.report import write_splicing_report
from txinfer.splicing.settings import CohortSettings, DesignSettings, JunctionSettings, ModelSettings
from txinfer.splicing.sheet import read_samples

log = logging.getLogger(__name__)

RESULT_FILES = (
    tables.TRANSCRIPTS,
    tables.USAGE,
    tables.SUMMARY,
    tables.GENES,
    tables.INTRONS,
    tables.SAMPLES,
    tables.COUNTS,
    browser.GTF,
    browser.BED,
    REPORT,
)

_GENES_AHEAD = 64  # so that one slow gene does not idle the other threads


def analyse(
    find: InputFinder,
    source: Path,
    outdir: Path,
    gtf: Path | None,
    fasta: Path | None,
    settings: tuple[JunctionSettings, CohortSettings, ModelSettings, DesignSettings],
    threads: int | None,
) -> None:
    counting, cohort, model, comparison = settings
    design = check_design(source, comparison)
    model.apply_preset(cohort.preset)
    with output_folder(
        outdir, RESULT_FILES, outdates=["junctions/*", bseej_csv.PATTERN, *tables.TEST_TABLES]
    ) as staging:

        def count(sample: str, alignments: Path) -> Path:
            require_extra("splicing", "deflate", "pysam")
            from txinfer.splicing.alignments.extract import extract_junctions, write_bed12

            target = staging.path / junction_file(sample)
            target.parent.mkdir(exist_ok=True)
            write_bed12(extract_junctions(alignments, counting, fasta, threads), target)
            return target

        inputs = find(source, count)
        genes, catalogue = group_into_genes(inputs.samples, read_annotation(gtf) if gtf else None, cohort)
        write_gene_fits(
            staging.path, genes, catalogue.samples["sample"].tolist(), model, csv_name(genes, cohort), threads
        )
        parameters = {"input": source, "gtf": gtf, "fasta": fasta}
        parameters |= asdict(counting) | asdict(cohort) | asdict(model) | asdict(comparison)
        finish(staging.path, catalogue, design, parameters)
        files = describe_inputs([*inputs.files, *filter(None, [gtf, fasta])])
        staging.record = run_record(parameters, files)
    log.info("Report: %s", outdir / REPORT)


def check_design(sheet: Path, settings: DesignSettings) -> Design | None:
    """The design in a run's own sheet, if groups are to be compared. It is read before any work is spent."""
    if not any(asdict(settings).values()):
        return None
    return read_design(sheet, [sample.name for sample in read_samples(sheet)], settings)


def compare_groups(fit: Path, sheet: Path, outdir: Path, settings: DesignSettings) -> None:
    from txinfer.splicing.differential.folder import write_differences

    design = read_design(sheet, tables.fitted_samples(fit), settings)
    with working_in(outdir, [*tables.TEST_TABLES, REPORT]) as work:
        work.uses(settings, fit=fit, samples=sheet)
        work.inputs += [fit / name for name in (tables.COUNTS, tables.TRANSCRIPTS, tables.SUMMARY)]
        write_differences(fit, design, work.folder)
        write_splicing_report(fit, work.folder, tables.fit_parameters(fit) | work.parameters)


def junction_file(sample: str) -> str:
    return f"junctions/{file_name(sample)}.bed"


def csv_name(genes: StoredGenes, cohort: CohortSettings) -> str | None:
    """A run of one gene, as all of BSEEJ's are, writes its CSV under this name."""
    return (cohort.gene or genes[0].id) if len(genes) == 1 else None


def write_gene_fits(
    folder: Path,
    genes: Sequence[Gene] | StoredGenes,
    samples: Sequence[str],
    model: ModelSettings,
    sole_gene: str | None,
    threads: int | None,
) -> None:
    def fits() -> Iterator[tuple[Gene, GeneFit | None]]:
        done = ordered_map(lambda gene: (gene, _fit_or_none(gene, model)), genes, threads, _GENES_AHEAD)
        for gene, fit in track(done, "Fitting genes", len(genes)):
            if fit and (sole_gene or model.bseej_csv):
                bseej_csv.write_bseej_csv(folder, gene, fit, samples, sole_gene or gene.id)
            yield gene, fit

    tables.write_fits(folder, fits(), samples)


def _fit_or_none(gene: Gene, model: ModelSettings) -> GeneFit | None:
    """One gene's numerical trouble must not cost the others their results."""
    try:
        fit = fit_gene(gene, model)
        if not np.isfinite(fit.usage).all():
            raise FloatingPointError("its usage is not finite")
    except (ArithmeticError, LookupError, ValueError) as error:
        log.warning("The fit of %s failed, and genes.tsv will say so: %r", gene.id, error)
        return None
    return fit


def finish(folder: Path, catalogue: Catalogue, design: Design | None, parameters: Mapping[str, Any]) -> None:
    """Add the accounts, the test and the report to the fits in `folder`."""
    if not (folder / tables.GENE_FITS).stat().st_size:
        raise InputError(
            "The fit of every gene failed", fix="Try the default priors, and report it if that fails too"
        )
    genes = write_accounts(folder, catalogue)
    genes = genes[genes["status"] == FITTED]
    if design:
        from txinfer.splicing.differential.folder import write_differences

        write_differences(folder, design, folder)
    write_splicing_report(folder, folder, parameters)
    log.info(
        "Samples with reads: %d of %d. Genes: %d (phasing uncertain: %d, not converged: %d). "
        "Transcripts: %d.",
        (catalogue.samples["status"] == FITTED).sum(),
        len(catalogue.samples),
        len(genes),
        (genes["phasing"] == "uncertain").sum(),
        (~genes["converged"]).sum(),
        genes["transcripts"].sum(),
    )
    if not parameters["gtf"] and not parameters["gene"]:
        log.info(
            "Each gene is one group of overlapping introns. For whole transcripts add --gtf, or -g NAME."
        )
