"""The workflow's first tasks: find what faults can be found before any work starts, and get the model."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, with_settings
from txinfer.core.errors import InputError, in_image, require_extra, require_program
from txinfer.core.output import file_name
from txinfer.core.settings import choose
from txinfer.trophic.settings import GroupSettings, PfamSearch, PredictionSettings, ReferenceSettings

ASSEMBLY_GROUP = "assembly_group"

_FILE_COLUMNS = ("fastq_1", "fastq_2", "counts")
_PACKAGES = {
    "fastp": "fastp",
    "rnaspades.py": "spades",
    "kallisto": "kallisto",
    "diamond": "diamond-aligner",
    "hmmsearch": "hmmer",
}


@with_settings
def check(
    sheet: Path,
    *,
    output: Annotated[Path, typer.Option("-o", help="The samples as JSON, for the workflow to fan out.")],
    given: Annotated[list[str] | None, typer.Option(help="A file parameter that was given.")] = None,
    pfam_search: str = PfamSearch.SHORT_CUT,
    shards: Annotated[int | None, typer.Option(min=1)] = None,
    fragment_length: Annotated[float, typer.Option(min=1)] = 200,
    prediction: PredictionSettings,
    groups: GroupSettings,
) -> None:
    """Check the sheet, the parameters, and that the packages and programs they call for are there."""
    if not in_image():
        require_extra("trophic", "jinja2", "numba", "pandas", "pyarrow")
    from txinfer.core.fanout import write_samples
    from txinfer.core.samples import READS, read_samples
    from txinfer.core.tables import column_key
    from txinfer.trophic.analysis import check_groups

    has = set(given or [])
    choose(PfamSearch, pfam_search, "--pfam_search")
    if "trophic" in has:
        _refuse_tpm_table(sheet)
        check_groups(sheet, groups)
    samples = [] if has & {"tpm", "counts"} else read_samples(sheet, _FILE_COLUMNS)
    if "tpm" not in has:
        _check_plan(has, {sample.kind == READS for sample in samples} or {False})
    assembly_groups = {}
    for sample in samples:
        cells = {column_key(name): cell for name, cell in sample.rows[0].others.items()}
        assembly_groups[sample.name] = {
            ASSEMBLY_GROUP: file_name(cells.get(column_key(ASSEMBLY_GROUP)) or "all")
        }
    write_samples(output, sheet, samples, assembly_groups)


def _refuse_tpm_table(sheet: Path) -> None:
    from txinfer.core.blocks import LargeTable
    from txinfer.trophic.tpm_table import find_header

    try:
        LargeTable(sheet, find_header, "")
    except InputError:
        return
    raise InputError("this is a table of Pfams, not a sample sheet", file=sheet, fix="Give it as --tpm")


def _check_plan(has: Collection[str], from_reads: set[bool]) -> None:
    def need(parameter: str, reason: str) -> None:
        if parameter not in has:
            raise InputError(reason, fix=f"Add --{parameter}")

    programs = ["fastp", "kallisto"] if True in from_reads else []
    need("taxonomy", "Protist species are told by their lineages")
    annotated = [name for name in ("lca", "pfam_hits") if name in has]
    if (False in from_reads and len(annotated) < 2) or (
        True in from_reads and (annotated or False in from_reads)
    ):
        need(
            "assembly",
            "Counts and annotations that are given hold only for the contigs that they were made from",
        )
    if "lca" not in has:
        need("marferret", "The contigs' taxa have to be assigned")
        if "diamond_database" not in has:
            need("taxon_map", "The reference proteins' taxids are not known")
        programs.append("diamond")
    if "pfam_hits" not in has:
        need("pfam", "The contigs have to be searched for Pfams")
        programs.append("hmmsearch")
    if True in from_reads and "assembly" not in has:
        programs.append("rnaspades.py")
    for program in [] if in_image() else programs:
        require_program(program, f"Debian: {_PACKAGES[program]}")


@with_settings
def model(*, outdir: OutputFolder, prediction: PredictionSettings, references: ReferenceSettings) -> None:
    """Write the model with its core genes, so that no later task needs a reference or a network."""
    from txinfer.core.work import working_in
    from txinfer.trophic import marprism
    from txinfer.trophic.model.store import write_model

    with working_in(outdir, []) as work:
        chosen, work.inputs = marprism.chosen_model(prediction, references)
        write_model(work.folder, chosen)
