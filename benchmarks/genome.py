"""Memory of the task that holds the whole cohort: filtering, grouping and sharding a genome's junctions."""

import argparse
import resource
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import check, finish

from txinfer.splicing.cohort.grouping import group_into_genes
from txinfer.splicing.cohort.junction_files import SampleJunctions
from txinfer.splicing.settings import CohortSettings
from txinfer.splicing.stages import shards

GROUPS, INTRONS_A_GROUP, STRAYS = 15_000, 20, 5000


def cohort(samples: int) -> Iterator[SampleJunctions]:
    """Each sample has 70% of 300,000 introns, and stray ones of its own."""
    rng = np.random.default_rng(0)
    starts = (np.arange(GROUPS)[:, None] * 100_000 + np.arange(INTRONS_A_GROUP) * 1000).ravel()
    for sample in range(samples):
        start = np.append(starts[rng.random(len(starts)) < 0.7], rng.integers(0, starts[-1], STRAYS))
        reads = np.append(rng.integers(1, 200, len(start) - STRAYS), np.ones(STRAYS, dtype=np.int64))
        yield SampleJunctions(f"S{sample}", "", ["chr1"], 0 * start, start, start + 1500, 0 * start, reads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=1000)
    started = time.process_time()
    genes, catalogue = group_into_genes(cohort(parser.parse_args().samples), None, CohortSettings())
    with tempfile.TemporaryDirectory() as folder:
        for some in shards.split(genes, None):
            shards.write_shard(Path(folder, "shard.npz"), shards.Shard(some, [], None))
    print(
        f"{len(genes)} genes, {len(catalogue.introns):,} introns: {time.process_time() - started:.0f} s CPU"
    )
    finish(check("peak memory, MB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000, highest=2000))


if __name__ == "__main__":
    main()
