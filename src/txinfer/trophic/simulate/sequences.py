"""Sequences for a community: protein families with their profiles, reference proteins, contigs and reads."""

import gzip
from collections import defaultdict
from pathlib import Path

import numpy as np

from txinfer.core.programs import run_program
from txinfer.core.tables import write_table
from txinfer.trophic.annotate.translation import CODE
from txinfer.trophic.simulate.community import NO_FAMILY, Community, Families

RESIDUES = np.array(list("ACDEFGHIKLMNPQRSTVWY"))

_DOMAIN, _FLANK, _MEMBERS = 90, 45, 8
_READ, _FRAGMENT, _UNTRANSLATED = 100, 220, 120
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_CODONS = defaultdict(list)
for _codon, _residue in CODE.items():
    _CODONS[_residue].append(_codon)


def random_protein(rng: np.random.Generator, length: int) -> str:
    return "".join(rng.choice(RESIDUES, length))


def mutated(rng: np.random.Generator, protein: str, share: float) -> str:
    return "".join(
        np.where(rng.random(len(protein)) < share, rng.choice(RESIDUES, len(protein)), list(protein))
    )


def family_domains(rng: np.random.Generator, families: Families) -> list[str]:
    """Idle families are kin to the others, so that proteins hit both and the best hit has to be settled."""
    domains = [random_protein(rng, _DOMAIN) for _ in range(len(families))]
    for kin, family in enumerate(range(len(families) - families.idle, len(families))):
        if kin < len(families) - families.idle:
            domains[family] = mutated(rng, domains[kin], 0.4)
    return domains


def member(rng: np.random.Generator, domains: list[str], family: int) -> str:
    domain = random_protein(rng, _DOMAIN) if family == NO_FAMILY else mutated(rng, domains[family], 0.3)
    return random_protein(rng, _FLANK) + domain + random_protein(rng, _FLANK)


def write_profiles(target: Path, rng: np.random.Generator, families: Families, domains: list[str]) -> None:
    alignments = target.with_suffix(".sto")
    with alignments.open("w") as stockholm:
        for family, domain in enumerate(domains):
            rows = "".join(f"member{n} {mutated(rng, domain, 0.3)}\n" for n in range(_MEMBERS))
            stockholm.write(
                f"# STOCKHOLM 1.0\n#=GF ID family{family}\n#=GF AC {families.accession(family)}.1\n{rows}//\n"
            )
    run_program(["hmmbuild", "--amino", target.name, alignments.name], target.parent)
    alignments.unlink()


def write_sequences(
    folder: Path, rng: np.random.Generator, community: Community, pairs: int = 30_000
) -> None:
    """`pfam.hmm`, `reference.faa` with `taxon_map.tsv`, `contigs.fasta`, and `reads.tsv` with its reads."""
    genes, domains = community.genes, family_domains(rng, community.families)
    write_profiles(folder / "pfam.hmm", rng, community.families, domains)
    proteins = [member(rng, domains, family) for family in genes["family"]]
    references = "".join(f">ref{n}\n{mutated(rng, protein, 0.03)}\n" for n, protein in enumerate(proteins))
    (folder / "reference.faa").write_text(references)
    taxids = "".join(f"ref{n}\tref{n}\t{taxid}\t0\n" for n, taxid in enumerate(genes["taxid"]))
    (folder / "taxon_map.tsv").write_text("accession\taccession.version\ttaxid\tgi\n" + taxids)
    transcripts = [_transcript(rng, protein) for protein in proteins]
    (folder / "contigs.fasta").write_text(
        "".join(f">{name}\n{bases}\n" for name, bases in zip(genes["contig"], transcripts, strict=True))
    )

    samples = community.samples["sample"]
    for sample, abundance in zip(samples, community.abundance, strict=True):
        origins = rng.choice(len(genes), pairs, p=abundance / abundance.sum())
        starts = rng.integers(0, len(transcripts[0]) - _FRAGMENT, pairs, endpoint=True)
        fragments = [
            transcripts[gene][start : start + _FRAGMENT] for gene, start in zip(origins, starts, strict=True)
        ]
        for mate, ends in enumerate((fragments, map(_reverse_complement, fragments)), start=1):
            records = "".join(
                f"@read{n}/{mate}\n{end[:_READ]}\n+\n{'I' * _READ}\n" for n, end in enumerate(ends)
            )
            (folder / f"{sample}_{mate}.fastq.gz").write_bytes(
                gzip.compress(records.encode(), compresslevel=1)
            )
    write_table(
        community.samples.assign(fastq_1=samples + "_1.fastq.gz", fastq_2=samples + "_2.fastq.gz"),
        folder / "reads.tsv",
    )


def _transcript(rng: np.random.Generator, protein: str) -> str:
    coding = "".join(_CODONS[residue][rng.integers(len(_CODONS[residue]))] for residue in f"*{protein}*")
    before, after = ("".join(rng.choice(list("ACGT"), _UNTRANSLATED)) for _ in range(2))
    return before + coding + after


def _reverse_complement(bases: str) -> str:
    return bases.translate(_COMPLEMENT)[::-1]
