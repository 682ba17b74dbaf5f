"""The tasks from reads to counts and annotation tables."""

import shlex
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
from txinfer.trophic.annotate import lca, reads, translation
from txinfer.trophic.annotate import pfam_search as hmmer
from txinfer.trophic.annotate.fasta import read_fasta
from txinfer.trophic.model.store import read_model
from txinfer.trophic.quantify.annotations import read_lca
from txinfer.trophic.quantify.contigs import best_taxa
from txinfer.trophic.settings import PfamSearch, TaxonSettings
from txinfer.trophic.taxonomy import PROTIST_SPECIES, read_taxonomy, require_protists

Name = Annotated[str, typer.Option(help="Of the files to write.")]
First = Annotated[list[Path] | None, typer.Option("-1", help="A file of first reads.")]
Second = Annotated[list[Path] | None, typer.Option("-2", help="Their mates.")]


def trim(
    outdir: OutputFolder, name: Name, first: First = None, second: Second = None, threads: Threads = None
) -> None:
    """Trim one sample's reads with fastp."""
    mates = [files for files in (first, second) if files]
    with working_in(outdir, []) as work:
        trimmed = [work.folder / f"{name}_{mate + 1}.fastq.gz" for mate in range(len(mates))]
        reads.trim(mates, trimmed, work.folder / f"{name}.fastp.json", thread_count(threads))
        work.inputs = [path for files in mates for path in files]
        work.ran("fastp", "--version")


def assemble(
    outdir: OutputFolder,
    name: Name,
    first: First = None,
    second: Second = None,
    single: Annotated[list[Path] | None, typer.Option(help="A file of single-end reads.")] = None,
    gigabytes: int = 250,
    spades_args: str = "",
    threads: Threads = None,
) -> None:
    """Assemble one group's reads with rnaSPAdes."""
    with working_in(outdir, []) as work:
        pairs, contigs = [first or [], second or []], work.folder / f"{name}.fasta"
        reads.assemble(
            pairs, single or [], contigs, thread_count(threads), gigabytes, shlex.split(spades_args)
        )
        work.parameters["spades_args"] = spades_args
        work.ran("rnaspades.py", "--version")


def translate(assemblies: list[Path], outdir: OutputFolder) -> None:
    """Join the assemblies, and write each contig's protein."""
    named = {f"{path.stem}_" if len(assemblies) > 1 else "": path for path in sorted(assemblies)}
    with working_in(outdir, []) as work:
        translation.translate(named, work.folder / "contigs.fasta", work.folder / "proteins.faa")
        work.inputs = assemblies


def index(contigs: Path, outdir: OutputFolder) -> None:
    """Build kallisto's index."""
    with working_in(outdir, []) as work:
        reads.index(contigs, work.folder / "contigs.idx")
        work.ran("kallisto", "version")


def quantify(
    index: Path,
    files: list[Path],
    outdir: OutputFolder,
    name: Name,
    fragment_length: float = 200,
    threads: Threads = None,
) -> None:
    """Estimate one sample's reads on each contig with kallisto."""
    with working_in(outdir, []) as work:
        reads.quantify(index, files, work.folder / f"{name}.tsv", fragment_length, thread_count(threads))
        work.parameters["fragment_length"] = fragment_length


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
