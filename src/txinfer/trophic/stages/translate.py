"""The task from contigs to proteins."""

from pathlib import Path

from txinfer.core.commands import OutputFolder
from txinfer.core.work import working_in
from txinfer.trophic.annotate import translation


def translate(assemblies: list[Path], outdir: OutputFolder) -> None:
    """Join the assemblies, and write each contig's protein."""
    named = {f"{path.stem}_" if len(assemblies) > 1 else "": path for path in sorted(assemblies)}
    with working_in(outdir, []) as work:
        translation.translate(named, work.folder / "contigs.fasta", work.folder / "proteins.faa")
        work.inputs = assemblies
