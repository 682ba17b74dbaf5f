"""Testing the fit in a results folder, and writing the test's tables."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError
from txinfer.core.progress import track
from txinfer.core.tables import read_result, write_table
from txinfer.splicing.cohort.grouping import FITTED
from txinfer.splicing.differential.design import Design
from txinfer.splicing.differential.genes import TESTED, FittedGene, compare
from txinfer.splicing.results import tables

log = logging.getLogger(__name__)

ONE_TRANSCRIPT = "one transcript"


def write_differences(fit: Path, design: Design, folder: Path) -> None:
    summary = read_result(fit / tables.SUMMARY, tables.TYPES)
    summary = summary[summary.duplicated("gene", keep=False)]
    found = compare(
        track(_fitted_genes(fit, summary, design.samples), "Testing genes", summary["gene"].nunique()), design
    )
    genes = read_result(fit / tables.GENES, tables.TYPES)
    table = (
        genes[["gene"]].merge(found.genes, how="left").astype({"samples": "Int64", "fewest_reads": "Int64"})
    )
    table["status"] = table["status"].fillna(genes["status"].replace(FITTED, ONE_TRANSCRIPT))
    if TESTED not in set(table["status"]):
        fates = "; ".join(f"{status}: {count}" for status, count in table["status"].value_counts().items())
        raise InputError(
            f"No gene can be tested ({fates})",
            fix="Give deeper samples or more of them, or leave out --group",
        )
    table = table.assign(gene_name=genes["gene_name"]).sort_values("p_value", kind="stable")
    where = genes.set_index("gene")[["chrom", "strand"]]
    introns = found.introns[["gene"]].join(where, on="gene").join(found.introns.drop(columns="gene"))
    for name, frame in (
        (tables.DIFFERENTIAL, table),
        (tables.TRANSCRIPT_CHANGES, found.transcripts),
        (tables.INTRON_CHANGES, introns),
    ):
        short = {
            column: frame[column].map(lambda p: float(f"{p:.4g}"))
            for column in ("p_value", "q_value")
            if column in frame
        }
        write_table(frame.round(4).assign(**short), folder / name)
    groups = [design.groups[index] for index in design.group]
    samples = pd.DataFrame(
        {"sample": [*design.samples, *design.left_out], "group": groups + [""] * len(design.left_out)}
    )
    samples["status"] = [TESTED] * len(groups) + list(design.left_out.values())
    write_table(samples.sort_values("sample"), folder / tables.TESTED_SAMPLES)
    log.info(
        "Genes tested: %d. Untested, with one transcript: %d. "
        "Different at a false discovery rate of %.0f%%: %d.",
        (table["status"] == TESTED).sum(),
        (table["status"] == ONE_TRANSCRIPT).sum(),
        100 * tables.DISCOVERY_RATE,
        (table["q_value"] <= tables.DISCOVERY_RATE).sum(),
    )


def _fitted_genes(fit: Path, summary: pd.DataFrame, samples: Sequence[str]) -> Iterator[FittedGene]:
    chains = read_result(fit / tables.TRANSCRIPTS, tables.TYPES)
    chain_rows, summary_rows = chains.groupby("gene").indices, summary.groupby("gene").indices
    owners, starts, ends, shares = (
        chains[name].to_numpy() for name in ("transcript", "start", "end", "read_share")
    )
    names, typical, errors = (
        summary[name].to_numpy() for name in ("transcript", "mean_proportion", "scale_error")
    )
    for gene, places, counts in tables.read_counts(fit, samples, set(summary["gene"])):
        rows, own = chain_rows[gene], summary_rows[gene]
        column = {place: index for index, place in enumerate(map(tuple, places.tolist()))}
        row = {name: index for index, name in enumerate(names[own])}
        profiles = np.zeros((len(own), len(places)))
        for index in rows:
            profiles[row[owners[index]], column[starts[index], ends[index]]] = max(shares[index], 1e-6)
        held = profiles.any(axis=0)
        profiles = profiles[:, held] / profiles.sum(axis=1, keepdims=True)
        yield FittedGene(
            gene,
            list(names[own]),
            places[held, 0],
            places[held, 1],
            profiles,
            typical[own].astype(float),
            errors[own].astype(float),
            counts[held].astype(float),
        )
