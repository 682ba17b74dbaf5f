"""The result tables. Fits are written as they come, so memory does not grow with the genome."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.tables import read_result, write_table
from txinfer.splicing.gene import Gene
from txinfer.splicing.model.fit import GeneFit

TRANSCRIPTS, USAGE, SUMMARY = "transcripts.tsv", "usage.tsv", "transcript_summary.tsv"
GENES, INTRONS, SAMPLES = "genes.tsv", "introns.tsv", "sample_summary.tsv"
GENE_FITS = "gene_fits.tsv"
"""The fitted genes' part of `genes.tsv`; it lives only until the two are joined."""

FIT_TABLES = (TRANSCRIPTS, USAGE, SUMMARY, GENE_FITS)
TYPES = dict.fromkeys(["gene", "gene_name", "transcript", "sample", "chrom", "strand"], "string")
TYPES |= dict.fromkeys(["r_hat", "ess_bulk"], "double")
SETTLED_PHASE = 0.95

_ROWS_A_WRITE = 200_000

Columns = dict[str, Any]


@dataclass(frozen=True)
class Results:
    """A run's tables, as docs/splicing-output.md describes them."""

    transcripts: pd.DataFrame
    usage: pd.DataFrame
    transcript_summary: pd.DataFrame
    genes: pd.DataFrame
    introns: pd.DataFrame
    sample_summary: pd.DataFrame


def read_results(folder: Path | str) -> Results:
    """Open the folder that a run wrote."""
    names = (TRANSCRIPTS, USAGE, SUMMARY, GENES, INTRONS, SAMPLES)
    return Results(*(read_result(Path(folder, name), TYPES) for name in names))


def write_fits(folder: Path, fits: Iterable[tuple[Gene, GeneFit]], samples: Sequence[str]) -> None:
    names = np.array(samples, dtype=object)
    with ExitStack() as stack:
        files = [
            stack.enter_context((folder / name).open("w", encoding="utf-8", newline=""))
            for name in FIT_TABLES
        ]
        batch: list[tuple[Columns, ...]] = []
        rows = 0

        def flush() -> None:
            for file, parts in zip(files, zip(*batch, strict=True), strict=False):
                columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
                write_table(pd.DataFrame(columns).round(6), file, header=file.tell() == 0)
            batch.clear()

        for gene, fit in fits:
            batch.append(_gene_tables(gene, fit, names))
            rows += fit.usage.size + 20
            if rows >= _ROWS_A_WRITE:
                flush()
                rows = 0
        flush()


def join_fits(folder: Path, parts: Sequence[Path]) -> None:
    """Append the shards' tables to each other. Shards are runs of consecutive genes, so the order holds."""
    for name in FIT_TABLES:
        with (folder / name).open("wb") as joined:
            for part in parts:
                with (part / name).open("rb") as table:
                    if joined.tell():
                        table.readline()
                    shutil.copyfileobj(table, joined)


def _gene_tables(gene: Gene, fit: GeneFit, samples: np.ndarray) -> tuple[Columns, ...]:
    """One gene's rows of each of FIT_TABLES."""
    transcripts = np.array([f"{gene.id}.T{rank}" for rank in range(1, len(fit.held) + 1)], dtype=object)

    def keyed(rows: np.ndarray, **columns: Any) -> Columns:
        return {"gene": np.full(len(rows), gene.id, dtype=object), "transcript": transcripts[rows], **columns}

    owner, intron = np.nonzero(fit.held)
    introns = keyed(
        owner,
        chrom=np.full(len(owner), gene.chrom, dtype=object),
        strand=np.full(len(owner), gene.strand, dtype=object),
        start=gene.starts[intron],
        end=gene.ends[intron],
        probability=fit.intron_probability[owner, intron].round(3),
    )
    owner, sample = np.indices(fit.usage.shape).reshape(2, -1)
    usage = keyed(
        owner,
        sample=samples[gene.samples[sample]],
        proportion=fit.usage.ravel(),
        lower=fit.lower.ravel(),
        upper=fit.upper.ravel(),
        gene_reads=gene.counts.sum(axis=1)[sample],
    )
    settled = fit.phase_probability >= SETTLED_PHASE
    summary = keyed(
        np.arange(len(transcripts)),
        introns=fit.held.sum(axis=1),
        mean_proportion=fit.usage.mean(axis=1),
        probability=fit.chain_probability.round(3),
        phasing=np.where(settled, "settled", "uncertain"),
        r_hat=fit.r_hat.round(3),
        ess_bulk=fit.ess.round(),
    )
    reads = gene.counts.sum(axis=0)
    gene_fit = {
        "gene": gene.id,
        "introns": len(reads),
        "samples": len(gene.samples),
        "reads": reads.sum(),
        "transcripts": len(transcripts),
        "background_share": reads[~fit.held.any(axis=0)].sum() / reads.sum(),
        "overdispersion": fit.excess_variance,
        "phasing": "settled" if settled.all() else "uncertain",
        "sweeps": fit.sweeps,
        "converged": fit.converged,
    }
    return introns, usage, summary, {name: [value] for name, value in gene_fit.items()}
