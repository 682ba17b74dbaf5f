"""Reading and writing FASTA, a record at a time."""

from collections.abc import Iterator
from pathlib import Path

from txinfer.core.errors import InputError
from txinfer.core.sources import open_source

_SPACES = b" \t\r\n"


def read_fasta(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """Each record's id, which ends at the first space, and its sequence."""
    name, lines = None, list[bytes]()
    with open_source(path) as stream:
        for line in stream:
            if line.startswith(b">"):
                if name is not None:
                    yield name, b"".join(lines).translate(None, _SPACES)
                name, lines = b"".join(line[1:].split()[:1]), []
            elif name is not None:
                lines.append(line)
            elif line.strip():
                break
    if name is None:
        raise InputError(
            "this is not a FASTA file", file=path, fix="Give sequences, each under a line with >"
        )
    yield name, b"".join(lines).translate(None, _SPACES)


def record(name: bytes, sequence: bytes) -> bytes:
    return b">%s\n%s\n" % (name, sequence)
