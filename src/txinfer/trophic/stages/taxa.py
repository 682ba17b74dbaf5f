"""The tasks that run DIAMOND."""

from pathlib import Path

from txinfer.core.commands import OutputFolder, Threads, with_settings
from txinfer.core.parallel import thread_count
from txinfer.core.work import working_in
from txinfer.trophic.annotate import lca
from txinfer.trophic.settings import TaxonSettings
from txinfer.trophic.taxonomy import read_taxonomy


@with_settings
def database(
    proteins: Path, taxon_map: Path, *, outdir: OutputFolder, threads: Threads = None, taxa: TaxonSettings
) -> None:
    """Build DIAMOND's database of the reference proteins."""
    with working_in(outdir, []) as work:
        lca.make_database(
            proteins, taxon_map, read_taxonomy(taxa), work.folder / "reference.dmnd", thread_count(threads)
        )
        work.uses(marferret=proteins, taxon_map=taxon_map)


def assign(proteins: Path, database: Path, outdir: OutputFolder, threads: Threads = None) -> None:
    """Give each protein a taxon with DIAMOND."""
    with working_in(outdir, []) as work:
        lca.assign(proteins, database, work.folder / "lca.tsv", thread_count(threads))
        work.inputs = [database]
        work.ran("diamond", "version")
