"""Both platforms' matrices on the genes that they share; and one more matrix on a model's genes."""

import itertools
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.settings import Scale
from txinfer.platforms.inputs.genes import gene_key, read_gene_map
from txinfer.platforms.inputs.matrices import Matrix, gene_names, shared_keys, to_matrix
from txinfer.platforms.inputs.tables import NamedTable, gene_axis, read_named_table, unknown_axis
from txinfer.platforms.methods.profile import MOST_MISSING
from txinfer.platforms.settings import Axis, DataSettings, GeneSettings, Platform

Cohort = Mapping[Platform, Matrix]

_MAP_THEM = "Name the genes alike, or give --gene-map with a table from one kind of id to the other"
_LEAST_SHARED = 0.05

log = logging.getLogger(__name__)


def read_cohort(data: DataSettings, settings: GeneSettings, samples: Collection[str] = ()) -> Cohort:
    """`samples` are the names in the labels, which help to tell which way a table lies."""
    given = {
        Platform.ARRAY: (data.array, data.array_scale),
        Platform.RNASEQ: (data.rnaseq, data.rnaseq_scale),
    }
    tables = {
        platform: read_named_table(source) for platform, (source, _) in given.items() if source is not None
    }
    known_samples = {name.upper() for name in samples}
    axes = {platform: _axis(table, settings, (), known_samples) for platform, table in tables.items()}
    gene_map = read_gene_map(settings.gene_map) if settings.gene_map else {}
    lists = {
        platform: gene_names(tables[platform], axis[0], gene_map) for platform, axis in axes.items() if axis
    }
    for platform in tables.keys() - lists.keys():
        known = {name.upper() for other in lists.values() for names in other.values() for name in names}
        axes[platform] = axis = _axis(tables[platform], settings, known, ())
        if axis is None:
            raise unknown_axis(tables[platform])
        lists[platform] = gene_names(tables[platform], axis[0], gene_map)

    def agreement(headers: Sequence[str]) -> int:
        first, *others = (lists[platform][header] for platform, header in zip(tables, headers, strict=True))
        return sum(shared_keys(first, set(map(gene_key, names))) for names in others)

    choices = list(itertools.product(*(lists[platform] for platform in tables)))
    headers = choices[0] if len(choices) == 1 else max(choices, key=agreement)
    cohort = {
        platform: _matrix(
            table, platform, axes[platform], header, lists[platform][header], given[platform][1]
        )
        for (platform, table), header in zip(tables.items(), headers, strict=True)
    }
    return _on_shared_genes(cohort)


def read_for_model(
    source: Path | pd.DataFrame,
    platform: Platform,
    scale: Scale | None,
    settings: GeneSettings,
    genes: Sequence[str],
) -> Matrix:
    table, keys = read_named_table(source), list(map(gene_key, genes))
    axis = _axis(table, settings, {*keys, *map(str.upper, genes)}, ())
    if axis is None:
        axis = Axis.ROWS, "default"  # neither way has a gene of the model, which is the error to give
    lists = gene_names(table, axis[0], read_gene_map(settings.gene_map) if settings.gene_map else {})
    header = max(lists, key=lambda each: shared_keys(lists[each], set(keys)))
    matrix = _matrix(table, platform, axis, header, lists[header], scale)
    present = set(matrix.keys)
    absent = [gene for gene, key in zip(genes, keys, strict=True) if key not in present]
    if len(absent) > MOST_MISSING * len(genes):
        raise InputError(
            f"{len(absent):,} of the model's {len(genes):,} genes are absent, such as {listing(absent[:3])}; "
            f"the table has {listing(matrix.names[:3])}",
            file=table.file,
            fix=f"At most {MOST_MISSING:.0%} may be. {_MAP_THEM}; or fit a model on the genes that both have",
        )
    matrix = matrix.with_genes(keys, genes, "not in the model")
    if absent:
        matrix.decisions.append(
            f"Genes of the model that are absent: {len(absent):,} ({listing(absent, 3)})."
        )
    return announced(matrix)


def _axis(
    table: NamedTable, settings: GeneSettings, genes: Collection[str], samples: Collection[str]
) -> tuple[Axis, str] | None:
    return (settings.genes_in, "--genes-in") if settings.genes_in else gene_axis(table, genes, samples)


def _matrix(
    table: NamedTable,
    platform: Platform,
    axis: tuple[Axis, str] | None,
    header: str,
    names: Sequence[str],
    scale: Scale | None,
) -> Matrix:
    assert axis
    matrix = to_matrix(table, platform, axis[0], names, scale)
    named = f", named by {header}" if header and header != table.corner else ""
    layout = f"{len(matrix.samples):,} samples. Genes are in {axis[0]} (by {axis[1]}){named}."
    return replace(matrix, decisions=[layout, *matrix.decisions])


def _on_shared_genes(cohort: Cohort) -> Cohort:
    first, last = (matrices := list(cohort.values()))[0], matrices[-1]
    shared = set(first.keys) & set(last.keys)
    if len(shared) < max(2, _LEAST_SHARED * min(len(first.keys), len(last.keys))):
        raise InputError(
            f"The tables share {len(shared)} genes: {first.file} has {listing(first.names[:3])}, "
            f"and {last.file} has {listing(last.names[:3])}",
            fix=_MAP_THEM,
        )
    measured = shared.intersection(
        *(itertools.compress(each.keys, np.isnan(each.values).mean(axis=0) <= 0.5) for each in matrices)
    )
    if len(measured) < 2:
        raise InputError("Nearly every gene is missing in over half of the samples", fix="Give fuller tables")
    for genes, reason in (
        (shared, "not on the other platform"),
        (measured, "missing in most samples of a platform"),
    ):
        keys, names = zip(
            *((key, name) for key, name in zip(first.keys, first.names, strict=True) if key in genes),
            strict=True,
        )
        cohort = {platform: matrix.with_genes(keys, names, reason) for platform, matrix in cohort.items()}
    return {platform: announced(matrix) for platform, matrix in cohort.items()}


def announced(matrix: Matrix) -> Matrix:
    gaps = int(np.isnan(matrix.values).sum())
    matrix.decisions.append(
        f"{len(matrix.keys):,} genes are used and {len(matrix.left_out):,} left out; "
        f"{gaps:,} values are missing."
    )
    log.info("%s: %s", matrix.platform, " ".join(matrix.decisions))
    return matrix
