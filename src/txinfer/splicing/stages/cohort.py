"""The three tasks into which the pipeline cuts `txinfer splicing fit`."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, Threads, with_settings
from txinfer.core.fanout import staged_files
from txinfer.core.output import RUN_RECORD, output_folder
from txinfer.core.provenance import combine_records, describe_inputs, read_record, run_record
from txinfer.core.settings import Preset
from txinfer.splicing import analysis
from txinfer.splicing.cohort.annotation import read_annotation
from txinfer.splicing.cohort.grouping import group_into_genes
from txinfer.splicing.cohort.inputs import read_files
from txinfer.splicing.commands.references import Gtf
from txinfer.splicing.results import bseej_csv, tables
from txinfer.splicing.settings import CohortSettings, DesignSettings, ModelSettings
from txinfer.splicing.sheet import Kind
from txinfer.splicing.stages import shards as files


@with_settings
def group(
    samples: Annotated[Path, typer.Argument(help="The JSON that the check wrote.")],
    junctions: Annotated[
        list[Path], typer.Argument(help="A file for each sample, in the order of their IDs.")
    ],
    *,
    outdir: OutputFolder,
    gtf: Gtf = None,
    shards: int | None = None,
    cohort: CohortSettings,
) -> None:
    """Filter the cohort's introns, group them into genes, and deal the genes into shards."""
    staged = staged_files(samples, junctions)
    given = {sample["name"]: path for sample, path in staged}
    genes, catalogue = group_into_genes(read_files(given), read_annotation(gtf) if gtf else None, cohort)
    with output_folder(outdir / "shards") as staging:
        names, sole_gene = catalogue.samples["sample"].tolist(), analysis.csv_name(genes, cohort)
        for number, some in enumerate(files.split(genes, shards), start=1):
            files.write_shard(staging.path / f"{number:06d}.npz", files.Shard(some, names, sole_gene))
    with output_folder(outdir / "catalogue") as staging:
        files.write_catalogue(staging.path, catalogue)
        originals = [path for sample, path in staged if sample["kind"] == Kind.JUNCTIONS]
        inputs = read_record(samples)["inputs"] + describe_inputs([*originals, *filter(None, [gtf])])
        staging.record = run_record({"gtf": gtf, **asdict(cohort)}, inputs)


@with_settings
def fit_shard(
    shard: Path,
    *,
    outdir: OutputFolder,
    preset: str = Preset.DEFAULT,
    threads: Threads = None,
    model: ModelSettings,
) -> None:
    """Fit one shard's genes."""
    model.apply_preset(preset.lower())
    loaded = files.read_shard(shard)
    with output_folder(outdir) as staging:
        analysis.write_gene_fits(staging.path, loaded.genes, loaded.samples, model, loaded.sole_gene, threads)
        staging.record = run_record(asdict(model), [])


@with_settings
def merge(
    catalogue: Path,
    fits: list[Path],
    *,
    sheet: Annotated[Path, typer.Option()],
    outdir: OutputFolder,
    record: Annotated[list[Path] | None, typer.Option(help="An earlier task's record, for run.json.")] = None,
    published: Annotated[list[str] | None, typer.Option(help="A file that another task publishes.")] = None,
    comparison: DesignSettings,
) -> None:
    """Join the shards' fits, and write the accounts, the test and the report."""
    fits = sorted(fits)
    records = [*(record or []), catalogue / RUN_RECORD, fits[0] / RUN_RECORD]
    with output_folder(outdir) as staging:
        staging.record = {**combine_records(map(read_record, records)), "outputs": published or []}
        tables.join_fits(staging.path, fits)
        for csv in (csv for folder in fits for csv in folder.glob(bseej_csv.PATTERN)):
            shutil.copy(csv, staging.path)
        staging.record["parameters"] |= asdict(comparison)
        design = analysis.check_design(sheet, comparison)
        analysis.finish(staging.path, files.read_catalogue(catalogue), design, staging.record["parameters"])
