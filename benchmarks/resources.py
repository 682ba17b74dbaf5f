"""The peak memory of the outside programs whose requests conf/resources.config makes from their input's size.

The sequence is random, so every k-mer is new, as in the worst real case.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import run_once

BIN = Path(__file__).parents[1] / "bin"


def write_sequences(path: Path, count: int, length: int) -> list[bytes]:
    bases = np.random.default_rng(0).choice(np.frombuffer(b"ACGT", np.uint8), (count, length))
    sequences = [row.tobytes() for row in bases]
    path.write_bytes(b"".join(b">s%d\n%s\n" % each for each in enumerate(sequences)))
    return sequences


def measure(folder: Path, megabases: int) -> None:
    def stage(name: str, *words: object) -> None:
        cost = run_once([sys.executable, BIN / name, *words, "-o", folder / name])
        print(f"{name}, {megabases} Mb: {cost}; {cost.megabytes / megabases:.0f} bytes a base", flush=True)

    contigs = write_sequences(folder / "contigs.fa", 1000 * megabases, 1000)
    (folder / "reads.fq").write_bytes(
        b"".join(b"@r\n%s\n+\n%s\n" % (each[:100], b"I" * 100) for each in contigs)
    )
    stage("trophic-index", folder / "contigs.fa")
    index = folder / "trophic-index/contigs.idx"
    print(f"kallisto's index: {index.stat().st_size / 1e6:.0f} MB")
    stage("trophic-quantify", index, folder / "reads.fq", "--name", "a")
    write_sequences(folder / "genome.fa", megabases, 1_000_000)
    stage("splicing-index", folder / "genome.fa")
    print(f"STAR's suffix array: {(folder / 'splicing-index/SA').stat().st_size / 1e6:.0f} MB")
    stage("splicing-align", folder / "splicing-index", "-1", folder / "reads.fq", "--name", "a")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabases", type=int, default=30)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().megabases)
