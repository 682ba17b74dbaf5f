"""The tasks of the Pfam search."""

from pathlib import Path
from typing import Annotated

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import typer

from txinfer.core.commands import OutputFolder, Threads, with_settings
from txinfer.core.output import output_file
from txinfer.core.parallel import thread_count
from txinfer.core.provenance import read_record
from txinfer.core.work import working_in
from txinfer.trophic.annotate import pfam_search as hmmer
from txinfer.trophic.annotate.fasta import read_fasta
from txinfer.trophic.model.store import read_model
from txinfer.trophic.quantify.annotations import read_lca
from txinfer.trophic.quantify.contigs import best_taxa
from txinfer.trophic.settings import PfamSearch, TaxonSettings
from txinfer.trophic.taxonomy import PROTIST_SPECIES, read_taxonomy, require_protists


def profiles(pfam: Path, model: Path, outdir: OutputFolder, pfam_search: str = PfamSearch.SHORT_CUT) -> None:
    """Sort Pfam's profiles into those that the model needs, and the rest."""
    chosen = read_model(model)
    with working_in(outdir, []) as work:
        needed = {*chosen.pfams, *(chosen.core_genes or [])}
        absent = hmmer.split_profiles(pfam, needed, pfam_search.lower() == PfamSearch.SHORT_CUT, work.folder)
        work.parameters = {"pfam_search": pfam_search.lower(), "pfams_without_profile": len(absent)}
        work.uses(pfam=pfam)
        work.ran("hmmsearch", "-h")


@with_settings
def shard(
    proteins: Path,
    *,
    outdir: OutputFolder,
    lca: Annotated[Path, typer.Option()],
    pfam_search: str = PfamSearch.SHORT_CUT,
    shards: int | None = None,
    taxa: TaxonSettings,
) -> None:
    """Deal the proteins that have to be searched into shards."""
    wanted = None
    if pfam_search.lower() == PfamSearch.SHORT_CUT:
        taxonomy = read_taxonomy(taxa)
        names = pa.chunked_array([pa.array((name for name, _ in read_fasta(proteins)), pa.large_string())])
        contigs = pc.replace_substring_regex(names, r"_\d$", "")
        taxon, taxids = pd.factorize(best_taxa(contigs, proteins, read_lca(lca), taxonomy))
        status = taxonomy.classify(taxids.tolist(), taxa.exclude_clades)["status"]
        require_protists(status, "contig's taxon", lca)
        wanted = set(
            names.filter((status == PROTIST_SPECIES).to_numpy()[taxon]).cast(pa.large_binary()).to_pylist()
        )
    with working_in(outdir, []) as work:
        work.parameters["proteins"] = hmmer.write_shards(proteins, wanted, shards, work.folder)


def search(
    shard: Path,
    profiles: Path,
    record: Annotated[Path, typer.Argument(help="The run.json of the shards.")],
    output: Annotated[Path, typer.Option("-o")],
    threads: Threads = None,
) -> None:
    """Search one shard with hmmsearch."""
    with output_file(output) as scratch:
        hmmer.search(
            shard, profiles, read_record(record)["parameters"]["proteins"], scratch, thread_count(threads)
        )
