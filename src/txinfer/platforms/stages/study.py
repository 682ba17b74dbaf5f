"""The study's three parts as tasks."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, with_settings
from txinfer.core.output import RUN_RECORD, output_file, output_folder
from txinfer.core.provenance import combine_records, read_record, write_record
from txinfer.core.settings import RunSettings
from txinfer.core.work import Work, working_in
from txinfer.platforms.commands import Label
from txinfer.platforms.settings import DataSettings, GeneSettings, Method, StudySettings
from txinfer.platforms.study import steps, tasks
from txinfer.platforms.study.matched import Matched

Prepared = Annotated[Path, typer.Argument(help="What `prepare` wrote.")]

_MATCHED = "matched.npz"


@with_settings
def prepare(
    *,
    label: Label = None,
    outdir: OutputFolder,
    data: DataSettings,
    genes: GeneSettings,
    design: StudySettings,
    run: RunSettings,
) -> None:
    """Read and match the samples once, and list the tasks."""
    with working_in(outdir, []) as work:
        steps.prepare(work, label, (data, genes, design, run)).save(work.folder / _MATCHED)
        (work.folder / "tasks.txt").write_text(
            "".join(f"{repeat} {method}\n" for repeat, method in tasks.list_tasks(design))
        )


@with_settings
def titrate(
    matched: Prepared,
    repeat: int,
    method: Method,
    *,
    target: Annotated[Path, typer.Option("-o", help="The JSON file to write.")],
    design: StudySettings,
    run: RunSettings,
) -> None:
    """Every experiment for one method in one repeat."""
    with output_file(target) as scratch:
        write_record(scratch, tasks.run_task(Matched.load(matched), repeat, method, design, run))


def conclude(prepared: Prepared, results: list[Path], outdir: OutputFolder) -> None:
    """Gather the tasks' results, and write the report."""
    with output_folder(outdir) as staging:
        staging.record = combine_records([read_record(prepared / RUN_RECORD)])
        for table in prepared.glob("*.tsv"):
            shutil.copy(table, staging.path)
        work = Work(staging.path, staging.record["parameters"])
        steps.conclude(work, Matched.load(prepared / _MATCHED), map(read_record, results))
