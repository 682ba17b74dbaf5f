"""The tasks from counts to the report, where they differ from the users' commands."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, Threads, with_settings
from txinfer.core.fanout import staged_files
from txinfer.core.output import RUN_RECORD, output_folder
from txinfer.core.provenance import combine_records, read_record
from txinfer.core.work import Work, working_in
from txinfer.trophic import analysis, files
from txinfer.trophic.commands.predict import Samples
from txinfer.trophic.quantify.counts import find_counts, named_counts
from txinfer.trophic.settings import GroupSettings, TaxonSettings


@with_settings
def tpm(
    samples: Annotated[Path, typer.Argument(help="The JSON that the check wrote.")],
    counts: Annotated[list[Path], typer.Argument(help="A file for each listed sample, or one matrix.")],
    *,
    outdir: OutputFolder,
    lca: Annotated[Path, typer.Option()],
    pfam_hits: Annotated[Path, typer.Option()],
    threads: Threads = None,
    taxa: TaxonSettings,
) -> None:
    """Add counts up to TPM."""
    if read_record(samples)["samples"]:
        opened = named_counts([(sample["name"], path) for sample, path in staged_files(samples, counts)])
    else:
        opened = find_counts(counts[0])
    with working_in(outdir, []) as work:
        analysis.tpm(work, opened, lca, pfam_hits, taxa, threads)


@with_settings
def consensus(
    predictions: Path, *, outdir: OutputFolder, samples: Samples = None, groups: GroupSettings
) -> None:
    """Check the predictions against their replicates, if any are named."""
    with working_in(outdir, []) as work:
        analysis.consensus(work, predictions, samples, groups, required=False)


def report(
    steps: Annotated[list[Path], typer.Argument(help="The folders of the steps whose tables are results.")],
    outdir: OutputFolder,
    record: Annotated[list[Path] | None, typer.Option(help="An earlier task's record, for run.json.")] = None,
    published: Annotated[list[str] | None, typer.Option(help="A file that another task publishes.")] = None,
) -> None:
    """Gather the tables, and write the report and one record."""
    records = [*(step / RUN_RECORD for step in sorted(steps)), *(record or [])]
    with output_folder(outdir) as staging:
        staging.record = {**combine_records(map(read_record, records)), "outputs": published or []}
        for table in (table for step in steps for table in step.glob("*.?sv")):
            shutil.copy(table, staging.path)
        analysis.report(Work(staging.path, staging.record["parameters"]), staging.path / files.PREDICTIONS)
