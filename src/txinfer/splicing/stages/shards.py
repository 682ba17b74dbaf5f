"""The files that pass between tasks: shards of genes to fit, and the catalogue. They live in `work/` only."""

import dataclasses
import itertools
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.splicing.cohort.grouping import Catalogue
from txinfer.splicing.cohort.storage import StoredGenes
from txinfer.splicing.gene import Gene

_SECONDS_A_SHARD = 10
_MOST_SHARDS = 100
_LABELS = ("id", "name", "chrom", "strand", "floor")
_ARRAYS = ("starts", "ends", "annotated", "samples", "counts")


@dataclasses.dataclass(frozen=True)
class Shard:
    genes: Sequence[Gene]
    samples: list[str]
    sole_gene: str | None


def split(genes: StoredGenes, shards: int | None) -> Iterator[list[Gene]]:
    """Runs of consecutive genes that take about equally long to fit."""
    seconds = np.cumsum([1e-3 + 1e-4 * (len(gene.starts) - 1) * (len(gene.samples) + 40) for gene in genes])
    count = min(shards or min(math.ceil(seconds[-1] / _SECONDS_A_SHARD), _MOST_SHARDS), len(genes))
    bounds = np.unique([0, *np.searchsorted(seconds, seconds[-1] * np.arange(1, count) / count), len(genes)])
    return ([genes[index] for index in range(first, last)] for first, last in itertools.pairwise(bounds))


def write_shard(path: Path, shard: Shard) -> None:
    labels = [{name: getattr(gene, name) for name in _LABELS} for gene in shard.genes]
    arrays = {name: np.concatenate([getattr(gene, name).ravel() for gene in shard.genes]) for name in _ARRAYS}
    header = json.dumps([labels, shard.samples, shard.sole_gene]).encode()
    shapes = np.array([gene.counts.shape for gene in shard.genes])
    np.savez(path, allow_pickle=False, header=np.frombuffer(header, np.uint8), shapes=shapes, **arrays)


def read_shard(path: Path) -> Shard:
    with np.load(path) as stored:
        labels, samples, sole_gene = json.loads(stored["header"].tobytes())
        shapes = stored["shapes"]
        sizes = dict.fromkeys(_ARRAYS, shapes[:, 1]) | {
            "samples": shapes[:, 0],
            "counts": shapes.prod(axis=1),
        }
        pieces: dict[str, list[Any]] = {
            name: np.split(stored[name], np.cumsum(sizes[name])) for name in _ARRAYS
        }
    pieces["counts"] = [flat.reshape(shape) for flat, shape in zip(pieces["counts"], shapes, strict=False)]
    genes = [
        Gene(**label, **{name: pieces[name][index] for name in _ARRAYS}) for index, label in enumerate(labels)
    ]
    return Shard(genes, samples, sole_gene)


def write_catalogue(folder: Path, catalogue: Catalogue) -> None:
    for name, table in vars(catalogue).items():
        if table is not None:
            table.to_parquet(folder / f"{name}.parquet")


def read_catalogue(folder: Path) -> Catalogue:
    return Catalogue(**{path.stem: pd.read_parquet(path) for path in folder.glob("*.parquet")})
