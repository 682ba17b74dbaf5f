"""A community's taxa, their genes and their expression, and the tables that would be made of them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.tables import write_table
from txinfer.trophic.modes import HET, MIX, MODES, PHOT

NO_FAMILY = -1
ANIMAL, GENUS, RARE = "Copepoda ficta", "Fictomonas", "Fictomonas rara"
SPECIES = {
    "Fictomonas viridis": (PHOT, PHOT),
    "Fictomonas mutabilis": (PHOT, MIX),
    "Simulophaga vorax": (HET, HET),
    "Simulophaga anceps": (MIX, HET),
}
"""Each species' mode at the two stations."""

# Taxid, parent, rank and name. The second species is found as one of its strains.
_TAXA = [
    (1, 1, "no rank", "root"),
    (2759, 1, "domain", "Eukaryota"),
    (33208, 2759, "kingdom", "Metazoa"),
    (900, 33208, "species", ANIMAL),
    (100, 2759, "genus", GENUS),
    (200, 2759, "genus", "Simulophaga"),
    *zip((101, 102, 201, 202), (100, 100, 200, 200), ["species"] * 4, SPECIES, strict=True),
    (103, 100, "species", RARE),
    (1021, 102, "strain", "Fictomonas mutabilis CCMP0"),
]
TAXIDS = {name: taxid for taxid, _, _, name in _TAXA} | {"Fictomonas mutabilis": 1021}
_STATIONS, _REPLICATES = ("north", "south"), "ABC"
_TRAINING_SPECIES = 24


@dataclass(frozen=True)
class Families:
    """Numbered from 0: core genes, then those of light, those of feeding, and those of no meaning."""

    core: int = 20
    light: int = 5
    feeding: int = 5
    idle: int = 10

    def __len__(self) -> int:
        return self.core + self.light + self.feeding + self.idle

    def accession(self, family: int) -> str:
        return f"PF{90001 + family}"

    def expression(
        self, rng: np.random.Generator, habit: NDArray[np.float64], mode: int
    ) -> NDArray[np.float64]:
        """TPM of each family and, last, of a gene without one. A `habit` is a species' own level of each."""
        light, feeding = (0.05 if mode == HET else 1.0), (0.05 if mode == PHOT else 1.0)
        levels = np.repeat(
            [1, 2 * light, 2 * feeding, 1], [self.core, self.light, self.feeding, self.idle + 1]
        )
        levels = levels * habit * rng.lognormal(0, 0.25, len(levels))
        return np.asarray(1e6 * levels / levels.sum())

    def habit(self, rng: np.random.Generator) -> NDArray[np.float64]:
        return rng.lognormal(0, 0.4, len(self) + 1)


@dataclass(frozen=True)
class Community:
    families: Families
    genes: pd.DataFrame
    """contig, taxon, taxid and family."""
    samples: pd.DataFrame
    """sample, and its station as `group`."""
    abundance: NDArray[np.float64]
    """[sample, gene]: relative numbers of transcripts."""

    def planted(self) -> dict[tuple[str, str], str]:
        """The mode by station and species."""
        return {
            (station, name): MODES[modes[n]]
            for name, modes in SPECIES.items()
            for n, station in enumerate(_STATIONS)
        }


def simulate_community(rng: np.random.Generator, families: Families) -> Community:
    members = SPECIES | dict.fromkeys([ANIMAL, GENUS, RARE], (HET, HET))
    samples = pd.DataFrame(
        [(f"{each}_{replicate}", each) for each in _STATIONS for replicate in _REPLICATES],
        columns=["sample", "group"],
    )
    genes, abundance = [], []
    for taxon, modes in members.items():
        habit = families.habit(rng)
        levels = np.array(
            [families.expression(rng, habit, modes[_STATIONS.index(each)]) for each in samples["group"]]
        )
        present = np.arange(len(families) + 1)[:: 1 if taxon in (*SPECIES, ANIMAL) else 3]
        genes += [
            (taxon, TAXIDS[taxon], family if family < len(families) else NO_FAMILY) for family in present
        ]
        abundance.append(levels[:, present] * rng.lognormal(0, 0.2, (len(samples), 1)))
    table = pd.DataFrame(genes, columns=["taxon", "taxid", "family"])
    return Community(
        families, table.assign(contig=[f"contig_{n + 1}" for n in table.index]), samples, np.hstack(abundance)
    )


def training_table(rng: np.random.Generator, families: Families) -> pd.DataFrame:
    """Cultures of other species: two to five transcriptomes each."""
    rows = []
    for species in range(_TRAINING_SPECIES):
        habit, usual = families.habit(rng), (HET, MIX, PHOT, PHOT)[species % 4]
        for culture in range(rng.integers(2, 6)):
            mode = PHOT if usual == MIX and culture == 1 else usual
            tpm = families.expression(rng, habit, mode)[:-1].round(2)
            rows.append(
                [f"culture_{species + 1}_{culture + 1}", f"Cultura sp. {species + 1}", MODES[mode], *tpm]
            )
    return pd.DataFrame(
        rows, columns=["sample", "species", "Trophic mode", *map(families.accession, range(len(families)))]
    )


def write_references(folder: Path, rng: np.random.Generator, families: Families) -> None:
    """`taxonomy/`, `core_genes.txt` and `training.tsv`."""
    (folder / "taxonomy").mkdir()
    (folder / "taxonomy/nodes.dmp").write_text(
        "".join(f"{taxid}\t|\t{parent}\t|\t{rank}\t|\n" for taxid, parent, rank, _ in _TAXA)
    )
    (folder / "taxonomy/names.dmp").write_text(
        "".join(f"{taxid}\t|\t{name}\t|\t\t|\tscientific name\t|\n" for taxid, _, _, name in _TAXA)
    )
    (folder / "core_genes.txt").write_text(
        "".join(f"{families.accession(family)}\n" for family in range(families.core))
    )
    write_table(training_table(rng, families), folder / "training.tsv")


def write_tables(folder: Path, rng: np.random.Generator, community: Community, reads: int = 200_000) -> None:
    """`samples.tsv`, a kallisto table for each sample, `lca.tsv` and `pfam_hits.tsv`."""
    genes = community.genes
    lengths = rng.integers(400, 3000, len(genes))
    names = [f"{sample}.tsv" for sample in community.samples["sample"]]
    for name, abundance in zip(names, community.abundance * lengths, strict=True):
        counts = rng.multinomial(reads, abundance / abundance.sum())
        write_table(
            pd.DataFrame({"target_id": genes["contig"], "length": lengths, "est_counts": counts}),
            folder / name,
        )
    write_table(community.samples.assign(counts=names), folder / "samples.tsv")
    proteins = genes["contig"] + "_" + pd.Series(rng.integers(1, 7, len(genes))).astype("str")
    write_table(
        pd.DataFrame({"id": proteins, "taxid": genes["taxid"], "e": 1e-30}), folder / "lca.tsv", header=False
    )
    hits = pd.DataFrame(
        {"contig": proteins, "pfam": genes["family"].map(community.families.accession), "score": 100}
    )
    write_table(hits[genes["family"] != NO_FAMILY], folder / "pfam_hits.tsv")
