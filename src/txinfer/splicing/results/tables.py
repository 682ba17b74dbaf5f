"""The result tables. Fits are written as they come, so memory does not grow with the genome."""

import csv
import itertools
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.errors import InputError
from txinfer.core.output import RUN_RECORD
from txinfer.core.provenance import read_record
from txinfer.core.tables import read_result, write_table
from txinfer.splicing.gene import Gene
from txinfer.splicing.model.fit import GeneFit

TRANSCRIPTS, USAGE, SUMMARY = "transcripts.tsv", "usage.tsv", "transcript_summary.tsv"
GENES, INTRONS, SAMPLES = "genes.tsv", "introns.tsv", "sample_summary.tsv"
GENE_FITS = "gene_fits.tsv"
"""The fitted genes' part of `genes.tsv`; it lives only until the two are joined."""

COUNTS = "counts.tsv"
DIFFERENTIAL, TESTED_SAMPLES = "differential.tsv", "differential_samples.tsv"
TRANSCRIPT_CHANGES, INTRON_CHANGES = "differential_transcripts.tsv", "differential_introns.tsv"

FIT_TABLES = (TRANSCRIPTS, USAGE, SUMMARY, GENE_FITS, COUNTS)
TEST_TABLES = (DIFFERENTIAL, TRANSCRIPT_CHANGES, INTRON_CHANGES, TESTED_SAMPLES)
TYPES = dict.fromkeys(["gene", "gene_name", "transcript", "sample", "chrom", "strand"], "string")
TYPES |= dict.fromkeys(["group", "reference", "matches"], "string")
TYPES |= dict.fromkeys(["r_hat", "ess_bulk", "p_value", "q_value", "largest_change", "dispersion"], "double")
SETTLED_PHASE = 0.95
DISCOVERY_RATE = 0.05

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
    differential: pd.DataFrame | None
    """This and the next two are None unless groups were compared."""
    differential_transcripts: pd.DataFrame | None
    differential_introns: pd.DataFrame | None


def read_results(folder: Path | str) -> Results:
    """Open the folder that a run wrote."""
    paths = {field.name: Path(folder, f"{field.name}.tsv") for field in fields(Results)}
    tables: dict[str, Any] = {
        name: None if path.name in TEST_TABLES and not path.exists() else read_result(path, TYPES)
        for name, path in paths.items()
    }
    return Results(**tables)


def fitted_samples(folder: Path) -> list[str]:
    if not (folder / COUNTS).is_file():
        raise InputError(
            "this is no splicing fit", file=folder, fix=f"Give the results folder that holds {COUNTS}"
        )
    return read_result(folder / SAMPLES, TYPES)["sample"].tolist()


def fit_parameters(folder: Path) -> dict[str, Any]:
    record = read_record(folder / RUN_RECORD)
    steps = [*record.get("earlier_steps", []), record]
    return next((step["parameters"] for step in steps if COUNTS in step["outputs"]), {})


def read_counts(
    folder: Path, samples: Sequence[str], genes: Collection[str]
) -> Iterator[tuple[str, NDArray[np.int64], NDArray[np.int64]]]:
    """For each of these genes in turn: its introns' starts and ends, and [intron, sample] their reads."""
    with (folder / COUNTS).open(encoding="utf-8", newline="") as table:
        names = pd.Index(next(csv.reader(table, delimiter="\t"))[3:])
        columns = 2 + names.get_indexer(pd.Index(samples))
        for gene, rows in itertools.groupby(csv.reader(table, delimiter="\t"), key=lambda cells: cells[0]):
            if gene in genes:
                matrix = np.array([cells[1:] for cells in rows], dtype=np.int64)
                yield gene, matrix[:, :2], matrix[:, columns]


def write_fits(folder: Path, fits: Iterable[tuple[Gene, GeneFit | None]], samples: Sequence[str]) -> None:
    """A gene whose fit failed has counts only."""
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

        counts = csv.writer(files[-1], delimiter="\t", lineterminator="\n")
        counts.writerow(["gene", "start", "end", *samples])
        for gene, fit in fits:
            matrix = np.zeros((len(gene.starts), 2 + len(samples)), dtype=np.int64)
            matrix[:, 0], matrix[:, 1], matrix[:, 2 + gene.samples] = gene.starts, gene.ends, gene.counts.T
            counts.writerows([gene.id, *row] for row in matrix.tolist())
            if fit is None:
                continue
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
    """One gene's rows of each of FIT_TABLES but the counts."""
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
        read_share=fit.profiles[owner, intron],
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
        scale_error=fit.scale_error.round(3),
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
