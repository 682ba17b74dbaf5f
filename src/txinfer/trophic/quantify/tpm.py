"""TPM by species, sample and Pfam, with an account of the reads that are in no protist species.

Counts are streamed. What is held is a few numbers for each contig, and sums for each species and Pfam.
"""

import csv
import io
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from txinfer.core.errors import InputError
from txinfer.core.parallel import ordered_map, thread_count
from txinfer.core.progress import track
from txinfer.core.tables import write_table
from txinfer.trophic.files import SAMPLES, TAXA, TPM
from txinfer.trophic.quantify.annotations import Annotation, Hits
from txinfer.trophic.quantify.contigs import best_pfams, best_taxa
from txinfer.trophic.quantify.counts import CountFile
from txinfer.trophic.taxonomy import PROTIST_SPECIES, Taxonomy, require_protists
from txinfer.trophic.tpm_table import FILTER_APPLIED, FILTER_COLUMN, NO_PFAM, UNSEARCHED

_MOST_USEFUL_THREADS = 4
_ROWS_A_WRITE = 100


@dataclass(frozen=True)
class _Bins:
    """Where each contig of one list goes. A cell is one Pfam's column in one species' row."""

    file: Path
    contigs: Any
    taxa: pd.DataFrame
    taxon: NDArray[np.int32]
    species: pd.DataFrame
    """Name and taxid of the protist species, in order of name."""
    species_of_taxon: NDArray[np.intp]
    cell: NDArray[np.int32]
    """-1 for a contig that is in no protist species."""
    cell_row: NDArray[np.int64]
    cell_column: NDArray[np.int64]


@dataclass(frozen=True)
class _Sums:
    bins: _Bins
    reads: NDArray[np.float64]
    """[sample, taxon]"""
    taxon_rpk: NDArray[np.float64]
    cell_rpk: NDArray[np.float64]
    """[sample, cell]: reads per kilobase."""


def write_tpm(
    folder: Path,
    files: Sequence[CountFile],
    lca: Annotation,
    hits: Hits,
    taxonomy: Taxonomy,
    exclude_clades: list[str] | None,
    threads: int | None,
) -> None:
    pfams = sorted(hits.searched or (f"PF{number:05d}" for number in hits.rows["pfam"].unique()))
    one_join_at_a_time = threading.Lock()

    def bins_of(file: CountFile) -> _Bins:
        with one_join_at_a_time:
            return _bin_contigs(file, lca, hits, pfams, taxonomy, exclude_clades)

    usual = bins_of(files[0])

    def add_up(file: CountFile) -> _Sums:
        sums = _add_up(file, usual) or _add_up(file, bins_of(file))
        assert sums is not None
        return sums

    taxa, samples = [], []
    with (folder / TPM).open("wb") as table:
        table.write(
            _cells(
                [
                    "sample",
                    "species",
                    "taxid",
                    FILTER_COLUMN,
                    *pfams,
                    UNSEARCHED if hits.searched else NO_PFAM,
                ]
            )
            + b"\n"
        )
        done = ordered_map(add_up, files, min(thread_count(threads), _MOST_USEFUL_THREADS), ahead=1)
        for file, sums in track(zip(files, done, strict=True), "Adding up counts", len(files)):
            for sample, index in sorted((name, index) for index, name in enumerate(file.samples)):
                samples.append(_write_sample(table, sample, sums, index, len(pfams) + 1))
            taxa.append(sums.bins.taxa.assign(reads=sums.reads.sum(axis=0)))
    if not any(sample["species"] for sample in samples):
        raise InputError(
            "no contig of a protist species has a read", file=files[0].path, fix="Check the counts"
        )
    merged = (
        pd.concat(taxa).groupby("taxid").agg(dict.fromkeys(usual.taxa.columns[1:], "max") | {"reads": "sum"})
    )
    write_table(
        merged.sort_values("reads", ascending=False, kind="stable").round(3).reset_index(), folder / TAXA
    )
    write_table(pd.DataFrame(samples).round(3), folder / SAMPLES)


def _bin_contigs(
    file: CountFile,
    lca: Annotation,
    hits: Hits,
    pfams: list[str],
    taxonomy: Taxonomy,
    exclude_clades: list[str] | None,
) -> _Bins:
    contigs = file.contigs()
    taxon, taxids = pd.factorize(best_taxa(contigs, file.path, lca, taxonomy))
    taxa = taxonomy.classify(taxids.tolist(), exclude_clades).assign(contigs=np.bincount(taxon))
    require_protists(taxa["status"], "contig's taxon", lca.file)
    protists = taxa[taxa["status"] == PROTIST_SPECIES]
    species = (
        protists[["species", "species_taxid"]].drop_duplicates().sort_values(["species", "species_taxid"])
    )
    of_taxon = pd.Index(species["species_taxid"]).get_indexer(pd.Index(taxa["species_taxid"]))
    of_taxon[taxa["status"] != PROTIST_SPECIES] = -1

    column_of = np.full(100_001, len(pfams), dtype=np.int32)
    column_of[[int(pfam[2:]) for pfam in pfams]] = np.arange(len(pfams))
    column = column_of[best_pfams(contigs, file.path, hits)]
    kept = np.flatnonzero((of_taxon >= 0)[taxon])
    cell = np.full(len(contigs), -1, dtype=np.int32)
    cells, cell[kept] = np.unique(
        of_taxon[taxon[kept]] * (len(pfams) + 1) + column[kept], return_inverse=True
    )
    return _Bins(
        file.path,
        contigs,
        taxa,
        taxon.astype(np.int32),
        species,
        of_taxon,
        cell,
        *np.divmod(cells, len(pfams) + 1),
    )


def _add_up(file: CountFile, bins: _Bins) -> _Sums | None:
    """None if the file lists other contigs than the bins were made for, or in another order."""
    reads, taxon_rpk = np.zeros((2, len(file.samples), len(bins.taxa)))
    cell_rpk = np.zeros((len(file.samples), len(bins.cell_row)))
    done = 0
    for block in file.blocks():
        own = slice(done, done + len(block.contigs))
        if not bins.contigs[own].equals(pa.chunked_array([block.contigs])):
            return None
        done = own.stop
        taxon, kept = bins.taxon[own].astype(np.intp), np.flatnonzero(bins.cell[own] >= 0)
        cell = bins.cell[own][kept].astype(np.intp)
        for sample, counts in enumerate(block.counts):
            rpk = counts / block.kilobases
            np.add.at(reads[sample], taxon, counts)
            np.add.at(taxon_rpk[sample], taxon, rpk)
            np.add.at(cell_rpk[sample], cell, rpk[kept])
    if done < len(bins.contigs) and file.lists_every_contig:
        raise InputError(
            f"it ends after {done:,} of the {len(bins.contigs):,} contigs that {bins.file} has",
            file=file.path,
            fix="It seems to be cut short: copy it again",
        )
    return _Sums(bins, reads, taxon_rpk, cell_rpk)


def _write_sample(table: IO[bytes], sample: str, sums: _Sums, index: int, width: int) -> dict[str, Any]:
    """Write a row for each species with reads, and return the sample's account."""
    bins = sums.bins
    kept = bins.species_of_taxon >= 0
    totals = np.bincount(bins.species_of_taxon[kept], sums.taxon_rpk[index, kept], len(bins.species))
    names = bins.species.to_numpy()
    for rows, values in _dense_rows(bins, sums.cell_rpk[index], width):
        rows, values = rows[totals[rows] > 0], values[totals[rows] > 0]
        text = pa.array((values / (totals[rows, None] / 1e6)).ravel()).cast(pa.string())
        lines = pc.binary_join(pa.ListArray.from_arrays(np.arange(len(rows) + 1) * width, text), "\t")
        for row, line in zip(rows, lines.cast(pa.binary()).to_pylist(), strict=True):
            table.write(b"%s\t%s\n" % (_cells([sample, *names[row], FILTER_APPLIED]), line))
    reads, species = sums.reads[index].sum(), int(np.count_nonzero(totals))
    return {
        "sample": sample,
        "reads": reads,
        "reads_in_protist_species": sums.reads[index, kept].sum(),
        "species": species,
        "status": "counted" if species else "no reads in a protist species" if reads else "no reads",
    }


def _dense_rows(
    bins: _Bins, cells: NDArray[np.float64], width: int
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.float64]]]:
    for first in range(0, len(bins.species), _ROWS_A_WRITE):
        rows = np.arange(first, min(first + _ROWS_A_WRITE, len(bins.species)))
        own = slice(*np.searchsorted(bins.cell_row, [first, rows[-1] + 1]))
        values = np.zeros((len(rows), width))
        values[bins.cell_row[own] - first, bins.cell_column[own]] = cells[own]
        yield rows, values


def _cells(cells: Sequence[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerow(cells)
    return text.getvalue().removesuffix("\r\n").encode()
