"""Time `txinfer splicing junctions` against one-thread `samtools view -c` on a simulated BAM.

regtools 1.0.0 takes 3.1 times as long as that baseline, so the targets (3x regtools' speed on two
cores, 2x in CPU time, under 300 MB) can be checked without it.
"""

import argparse
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from timing import TXINFER, check, finish, median_runs

REGTOOLS_OVER_BASELINE = 3.1
READ_LENGTH = 100
CONTIGS = 20
GENES_A_CONTIG = 1000
EXON, INTRON, EXONS_A_GENE = 250, 2000, 12

RECORD = np.dtype(
    [
        *[(name, "<i4") for name in ("size", "contig", "position")],
        *[("name_length", "u1"), ("mapq", "u1"), ("bin", "<u2"), ("operations", "<u2"), ("flag", "<u2")],
        *[(name, "<i4") for name in ("bases", "mate_contig", "mate_position", "template")],
        ("name", "u1", 24),
        ("cigar", "<u4", 3),
        ("sequence", "u1", READ_LENGTH // 2),
        ("quality", "u1", READ_LENGTH),
        ("tags", "S20"),
    ]
)


def contig_records(rng: np.random.Generator, contig: int, reads: int) -> bytes:
    """Sorted reads from genes of very different expression; over a third cross an intron."""
    transcript = EXON * EXONS_A_GENE
    expression = rng.lognormal(0, 1.5, GENES_A_CONTIG)
    genes = rng.choice(GENES_A_CONTIG, reads, p=expression / expression.sum())
    offsets = np.sort(genes * transcript + rng.integers(0, transcript - READ_LENGTH, reads))
    exon, within = np.divmod(offsets, EXON)
    left = np.minimum(EXON - within, READ_LENGTH)
    spliced = left < READ_LENGTH
    bases = rng.choice(np.array([1, 2, 4, 8], np.uint8), GENES_A_CONTIG * transcript + 1)
    windows = np.lib.stride_tricks.sliding_window_view(bases[:-1] << 4 | bases[1:], READ_LENGTH)

    records = np.zeros(reads, RECORD)
    records["size"] = RECORD.itemsize - 4 - 8 * ~spliced
    records["contig"], records["position"] = contig, exon * (EXON + INTRON) + within
    records["name_length"], records["mapq"], records["bases"] = 24, 255, READ_LENGTH
    records["operations"], records["flag"] = 1 + 2 * spliced, 16 * rng.integers(0, 2, reads)
    records["mate_contig"] = records["mate_position"] = -1
    records["name"][:, :13] = list(b"SIM:1:FLOWCL:")
    records["name"][:, 13:23] = rng.integers(48, 58, (reads, 10), dtype=np.uint8)
    records["cigar"] = np.stack([left << 4, np.full(reads, INTRON << 4 | 3), (READ_LENGTH - left) << 4], 1)
    records["sequence"] = windows[offsets, ::2]
    qualities = np.array([37] * 11 + [32, 32, 27, 22, 11], np.uint8)
    records["quality"] = qualities[rng.integers(0, 16, (reads, READ_LENGTH), dtype=np.uint8)]
    records["tags"] = b"NHC\1HIC\1ASC\x62nMC\1XSA+"

    used = np.ones((reads, RECORD.itemsize), bool)
    second_operation = RECORD.fields["cigar"][1] + 4
    used[~spliced, second_operation : second_operation + 8] = False
    return records.view(np.uint8).reshape(reads, -1)[used].tobytes()


def simulate_bam(path: Path, reads: int) -> None:
    rng = np.random.default_rng(0)
    header = b"BAM\1" + struct.pack("<ii", 0, CONTIGS)
    for contig in range(CONTIGS):
        name = f"chr{contig + 1}\0".encode()
        header += struct.pack("<i", len(name)) + name + struct.pack("<i", 30_000_000)
    command = ["samtools", "view", "-b", "-@2", "-o", path, "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as samtools:
        samtools.stdin.write(header)
        for contig in range(CONTIGS):
            samtools.stdin.write(contig_records(rng, contig, reads // CONTIGS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reads", type=int, default=20_000_000)
    parser.add_argument("--bam", type=Path, help="time this file; it is simulated first if it is missing")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bam = arguments.bam or Path(folder, "simulated.bam")
        if not bam.exists():
            simulate_bam(bam, arguments.reads)
        baseline, ours = median_runs(
            ["samtools", "view", "-c", bam],
            [*TXINFER, "splicing", "junctions", bam, "-o", Path(folder, "out.bed"), "--threads", "2"],
        )
        print(f"{bam.stat().st_size / 1e6:.0f} MB\nsamtools view -c: {baseline}\ntxinfer: {ours}")
    finish(
        check("speed over regtools, wall", REGTOOLS_OVER_BASELINE * baseline.wall / ours.wall, lowest=3),
        check("speed over regtools, CPU", REGTOOLS_OVER_BASELINE * baseline.cpu / ours.cpu, lowest=2),
        check("peak memory, MB", ours.megabytes, highest=300),
    )


if __name__ == "__main__":
    main()
