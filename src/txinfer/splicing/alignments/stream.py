"""Any alignment file as one stream of inflated BAM bytes.

BAM blocks are inflated on worker threads. htslib turns CRAM and SAM into uncompressed BAM, so that
one scanner and one counting rule serve all three.
"""

import os
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import IO

import deflate

from txinfer.core.errors import InputError
from txinfer.core.parallel import ordered_map, thread_count

BATCH_BYTES = 1 << 18  # small enough for a batch to stay in the processor's cache once inflated

_BLOCK_START = b"\x1f\x8b\x08\x04"
_BLOCK_HEADER = struct.Struct("<4s8x4sH")
_LARGEST_BLOCK = 1 << 16
_EMPTY_BLOCK_BYTES = 28
_BLOCKS_A_BATCH = 64
_MOST_USEFUL_THREADS = 8
# Every field but the bases and qualities: only those need the reference, which htslib would download.
_CRAM_FIELDS = "0x9ff"
# Without the check, a CRAM that ends between two containers would pass for whole.
_VIEW = (
    "import pysam, sys; pysam.quickcheck('-u', sys.argv[-1]); pysam.view(*sys.argv[1:], catch_stdout=False)"
)


def damaged(path: Path, detail: str) -> InputError:
    return InputError(
        f"the file is truncated or damaged ({detail})", file=path, fix="Copy or align the sample again"
    )


def inflated_batches(path: Path, threads: int | None) -> Generator[bytes, None, None]:
    """The file's content as BAM, in pieces that may end in the middle of a record."""
    threads = min(thread_count(threads), _MOST_USEFUL_THREADS)
    # Once glibc has freed a block this large, it reuses the batches' memory instead of mapping it anew.
    bytes(1 << 24)
    with path.open("rb") as file:
        if _is_bam(file.peek(_LARGEST_BLOCK)):
            yield from _inflate(file, path, threads)
        else:
            yield from _convert(path, threads)


def _is_bam(start: bytes) -> bool:
    try:
        return zlib.decompressobj(wbits=31).decompress(start, 4) == b"BAM\1"
    except zlib.error:
        return False


def _inflate(file: IO[bytes], path: Path, threads: int) -> Iterator[bytes]:
    def inflate_batch(blocks: list[memoryview]) -> bytes:
        try:
            return b"".join([deflate.gzip_decompress(block) for block in blocks])
        except (deflate.DeflateError, ValueError) as error:
            raise damaged(path, "a block fails its checksum") from error

    return ordered_map(inflate_batch, _block_batches(file, path), threads)


def _block_batches(file: IO[bytes], path: Path) -> Iterator[list[memoryview]]:
    rest = b""
    size = 0
    while chunk := file.read(BATCH_BYTES):
        data = memoryview(rest + chunk)
        blocks = []
        offset = 0
        while offset + _BLOCK_HEADER.size <= len(data):
            start, field, last_byte = _BLOCK_HEADER.unpack_from(data, offset)
            size = last_byte + 1
            if start != _BLOCK_START or field != b"BC\2\0" or size < _EMPTY_BLOCK_BYTES:
                raise damaged(path, "a block has no BGZF header")
            if offset + size > len(data):
                break
            block = data[offset : offset + size]
            if int.from_bytes(block[-4:], "little") > _LARGEST_BLOCK:
                raise damaged(path, "a block claims an impossible size")
            blocks.append(block)
            offset += size
        rest = bytes(data[offset:])
        for first in range(0, len(blocks), _BLOCKS_A_BATCH):
            yield blocks[first : first + _BLOCKS_A_BATCH]
    if rest or size != _EMPTY_BLOCK_BYTES:
        raise damaged(path, "its end-of-file marker is missing")


def _convert(path: Path, threads: int) -> Iterator[bytes]:
    command = [sys.executable, "-P", "-c", _VIEW, "--uncompressed", "--no-PG", f"--threads={threads - 1}"]
    command += [f"--input-fmt-option=required_fields={_CRAM_FIELDS}", "--input-fmt-option=decode_md=0"]
    environment = {**os.environ, "REF_PATH": os.devnull}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as messages,
        subprocess.Popen(
            [*command, path.absolute()], stdout=subprocess.PIPE, stderr=messages, env=environment
        ) as htslib,
    ):
        assert htslib.stdout is not None
        try:
            yield from _inflate(htslib.stdout, path, threads=1)
            complete = True
        except InputError:
            complete = False
        htslib.stdout.close()
        complete &= htslib.wait() == 0
        messages.seek(0)
        reported = [line.strip() for line in messages if line.startswith(("[E::", "[W::"))]
    if not complete:
        raise InputError(
            "this is not a whole BAM, CRAM or SAM file" + "".join(f" ({line})" for line in reported[:1]),
            file=path,
            fix="Give alignments with their header; if the file is truncated, copy it again",
        )
