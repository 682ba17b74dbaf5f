"""Counting the reads in FASTQ and FASTA files. Aligners read a truncated file without complaint."""

from collections.abc import Sequence
from pathlib import Path

from txinfer.core.errors import InputError
from txinfer.core.parallel import ordered_map
from txinfer.core.sources import open_source

_CHUNK = 1 << 20


def count_reads(path: Path) -> int:
    with open_source(path) as stream:
        chunk = stream.read(_CHUNK)
        is_fasta = chunk.startswith(b">")
        if not is_fasta and not chunk.startswith(b"@"):
            raise InputError(
                "there are no reads here", file=path, fix="Give FASTQ or FASTA, plain or gzipped"
            )
        count, tail = 0, b""
        while chunk:
            count += (tail[-1:] + chunk).count(b"\n>") if is_fasta else chunk.count(b"\n")
            tail = (tail + chunk[-1000:])[-1000:]
            chunk = stream.read(_CHUNK)
    if is_fasta:
        return count + 1
    lines = count + 1 - tail[len(tail.rstrip()) :].count(b"\n")
    if lines % 4:
        raise InputError(
            f"its {lines} lines do not make whole FASTQ records, so it may be cut short",
            file=path,
            fix="Copy it again",
        )
    return lines // 4


def count_lane(files: Sequence[Path], threads: int) -> int:
    """The reads, or pairs, in one lane's one or two files."""
    first, *others = ordered_map(count_reads, files, threads)
    if others and others[0] != first:
        raise InputError(
            f"it has {first} reads, but its mate {files[1]} has {others[0]}",
            file=files[0],
            fix="Give the two files of one lane, both whole",
        )
    return first
