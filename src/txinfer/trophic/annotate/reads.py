"""What is done with reads: trimming by fastp, assembly by rnaSPAdes, and counting by kallisto."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path

from txinfer.core.errors import InputError
from txinfer.core.programs import linked, run_program, scratch_beside
from txinfer.core.reads import count_lane
from txinfer.core.sources import byte_blocks, open_source

Mates = Sequence[Sequence[Path]]
"""The first reads' files and, if they are paired, the second reads'."""

_MOST_FASTP_THREADS = 16
_FRAGMENT_SPREAD = 0.15


def trim(mates: Mates, trimmed: Sequence[Path], report: Path, threads: int) -> None:
    """A sample's lanes are joined."""
    for lane in zip(*mates, strict=True):
        count_lane(lane, threads)
    with scratch_beside(report) as scratch:
        command: list[object] = ["fastp", "--thread", min(threads, _MOST_FASTP_THREADS), "--trim_poly_g"]
        for mate, (lanes, target) in enumerate(zip(mates, trimmed, strict=True), start=1):
            _join_lanes(lanes, scratch / f"{mate}.fastq")
            command += [f"--in{mate}", f"{mate}.fastq", f"--out{mate}", target.absolute()]
        run_program([*command, "--json", report.absolute()], scratch, bad_input={255})


def _join_lanes(lanes: Sequence[Path], target: Path) -> None:
    with target.open("wb") as joined:
        for lane in lanes:
            with open_source(lane) as stream:
                block = stream.read(1)
                if block != b"@":
                    raise InputError("these reads have no qualities to trim by", file=lane, fix="Give FASTQ")
                for following in byte_blocks(stream):
                    joined.write(block)
                    block = following
                joined.write(block.rstrip() + b"\n")


def assemble(
    pairs: Mates, singles: Sequence[Path], contigs: Path, threads: int, gigabytes: int, extra: Sequence[str]
) -> None:
    with scratch_beside(contigs) as scratch:
        libraries: list[dict[str, object]] = []
        if pairs[0]:
            left, right = (
                linked(scratch, files, f"{side}_{{}}.fastq.gz")
                for side, files in zip("lr", pairs, strict=True)
            )
            libraries.append(
                {"type": "paired-end", "orientation": "fr", "left reads": left, "right reads": right}
            )
        if singles:
            libraries.append({"type": "single", "single reads": linked(scratch, singles, "s_{}.fastq.gz")})
        (scratch / "reads.yaml").write_text(json.dumps(libraries))
        # SPAdes guesses the encoding of qualities, and gives up where they are all alike.
        flags = ["--dataset", "reads.yaml", "--phred-offset", 33, "-t", threads, "-m", gigabytes, "-o", "out"]
        run_program(["rnaspades.py", *flags, *extra], scratch)
        if not (scratch / "out/transcripts.fasta").exists():
            raise InputError("rnaSPAdes assembled no contig", fix="Give more reads, or --assembly")
        shutil.move(scratch / "out/transcripts.fasta", contigs)


def index(contigs: Path, target: Path) -> None:
    run_program(["kallisto", "index", "--index", target.absolute(), contigs.absolute()], target.parent)


def quantify(index: Path, reads: Sequence[Path], counts: Path, fragment_length: float, threads: int) -> None:
    """One file of reads is single-end, whose fragments' length has to be given. kallisto's log is kept."""
    with scratch_beside(counts) as scratch:
        command: list[object] = [
            "kallisto",
            "quant",
            "--index",
            index.absolute(),
            "-o",
            ".",
            "--plaintext",
            "-t",
            threads,
        ]
        if len(reads) == 1:
            command += [
                "--single",
                "--single-overhang",
                "-l",
                fragment_length,
                "-s",
                _FRAGMENT_SPREAD * fragment_length,
            ]
        # A sample of which no read aligns gets its table of zeros, but also exit code 1.
        printed = run_program(
            [*command, *(path.absolute() for path in reads)],
            scratch,
            succeeded=lambda printed: (
                "zero reads pseudoaligned" in printed and (scratch / "abundance.tsv").exists()
            ),
        )
        shutil.move(scratch / "abundance.tsv", counts)
        counts.with_suffix(".kallisto.log").write_text(printed, encoding="utf-8")
