"""Simulated input of a given size, for each row of interfaces.py. Each function fills an empty folder."""

import runpy
import subprocess
from dataclasses import replace
from pathlib import Path

import junctions
import numpy as np
import pandas as pd
import transcripts
import trophic_tables

from txinfer import trophic
from txinfer.core.tables import write_matrix, write_table
from txinfer.loops import simulate as loops
from txinfer.loops.library import as_table
from txinfer.platforms import simulate as platforms
from txinfer.pseudotime import simulate as pseudotime
from txinfer.splicing.demo import sample_name

SEED = 31
MODES = np.array(["Het", "Mix", "Phot"])
_MOST_DISTINCT_READS = 20_000_000


def alignments(folder: Path, reads: int) -> None:
    junctions.simulate_bam(folder / "part.bam", min(reads, _MOST_DISTINCT_READS))
    copies = ["part.bam"] * max(reads // _MOST_DISTINCT_READS, 1)
    subprocess.run(["samtools", "cat", "-o", "sample.bam", *copies], cwd=folder, check=True)
    (folder / "part.bam").unlink()


def genes(folder: Path, count: int) -> None:
    transcripts.write_cohort(folder, [replace(transcripts.USUAL, samples=12)] * count, SEED)
    names = list(map(sample_name, range(12)))
    files = [f"junctions/{name}.bed" for name in names]
    sheet = pd.DataFrame({"sample": names, "junctions": files, "group": ["a", "b"] * 6})
    write_table(sheet, folder / "samples.tsv")


def cultures(folder: Path, rows: int) -> None:
    """Four to a species, in a table of the Pfams that a model uses and the core genes."""
    rng, names = np.random.default_rng(SEED), trophic_tables.pfam_names()
    species = np.arange(rows) // 4
    about = {"sample": np.arange(rows), "species": [f"sp {n}" for n in species], "label": MODES[species % 3]}
    values = trophic_tables.simulated_tpm(rng, species % 3).round(2).T
    core = slice(trophic_tables.FEATURES, trophic_tables.FEATURES + trophic_tables.CORE_GENES)
    trophic_tables.write(folder / "cultures.tsv", about | dict(zip(names, values, strict=True)))
    (folder / "features.txt").write_text("\n".join(names[: trophic_tables.FEATURES]))
    (folder / "core.txt").write_text("\n".join(names[core]))


def _trophic_model(folder: Path) -> None:
    cultures(folder, 200)
    lists = {"features": folder / "features.txt", "core_genes": folder / "core.txt"}
    trophic.train(folder / "cultures.tsv", folder / "model", **lists)


def contigs(folder: Path, count: int) -> None:
    trophic_tables.write_contigs(folder, count, 6)
    _trophic_model(folder)
    files = {
        "sample": [f"S{n}" for n in range(6)],
        "counts": [f"counts/S{n}/abundance.tsv" for n in range(6)],
    }
    write_table(pd.DataFrame(files), folder / "samples.tsv")


def tpm(folder: Path, rows: int) -> None:
    """Ten species in each sample, and five samples at each station."""
    _trophic_model(folder)
    rng, row = np.random.default_rng(SEED + 1), np.arange(rows)
    about = {"sample": row // 10, "species": [f"sp {n}" for n in row % 10], "group": row // 50}
    values = trophic_tables.simulated_tpm(rng, row % 10 % 3).round(2).T
    trophic_tables.write(
        folder / "tpm.tsv", about | dict(zip(trophic_tables.pfam_names(), values, strict=True))
    )
    write_table(pd.DataFrame(about)[["sample", "group"]].drop_duplicates(), folder / "samples.tsv")


def cells(folder: Path, count: int) -> None:
    truth = pseudotime.simulate(SEED, count, experiment="deep")
    write_matrix(truth.expression, folder / "cells.tsv")
    write_table(
        pd.DataFrame({"cell": truth.expression.index, "time": truth.cell_times}), folder / "times.tsv"
    )
    write_table(pd.DataFrame(truth.markers)[["gene", "kind"]], folder / "markers.tsv")
    (folder / "samples.csv").write_text("sample,expression,markers\ncells,cells.tsv,markers.tsv\n")


def cohort(folder: Path, samples: int) -> None:
    """16,000 genes. Half of the samples are arrays, and half RNA-seq."""
    truth = platforms.simulate(SEED, samples, 16_000, subtypes=3, effect=0.4)
    write_matrix(truth.array.iloc[:, ::2], folder / "array.tsv")
    write_matrix(truth.rnaseq.iloc[:, 1::2], folder / "rnaseq.tsv")
    write_table(truth.labels, folder / "labels.tsv")


def matched(folder: Path, genes: int) -> None:
    """120 samples, each on both platforms."""
    truth = platforms.simulate(SEED, genes=genes)
    write_matrix(truth.array, folder / "array.tsv")
    write_matrix(truth.rnaseq, folder / "rnaseq.tsv")
    write_table(truth.labels, folder / "labels.tsv")


def repertoire(folder: Path, count: int) -> None:
    cdr3s = loops.simulate_sequences(np.random.default_rng(SEED), count, (10, 19))
    write_table(pd.DataFrame({"locus": "TRB", "junction_aa": cdr3s}), folder / "repertoire.tsv")


def structures(folder: Path, count: int) -> None:
    """One V domain in each file. A real entry has about eight times the residues, and all their atoms."""
    receptor = runpy.run_path(str(Path(__file__).parents[1] / "tests/loops/test_structures.py"))["receptor"]
    solved = loops.simulate(SEED, count)
    (folder / "structures").mkdir()
    for index in range(count):
        receptor(folder / "scratch", solved[index : index + 1]).rename(folder / f"structures/{index}.pdb")


def solved_loops(folder: Path, count: int) -> None:
    """With settings for one small network, since a training's length is set and not the data's."""
    write_table(as_table(loops.simulate(SEED, count)), folder / "solved.tsv")
    (folder / "small.toml").write_text("members = 1\nheld_out_fits = 1\nblocks = 1\nbatches = 100\n")
