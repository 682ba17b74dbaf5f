"""Input files by name and content, whether they lie on disk or inside a zip archive."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias, cast

from txinfer.core.errors import InputError

Source: TypeAlias = Path | zipfile.Path

MOST_BYTES_READ_WHOLE = 2 * 10**9  # Arrow's strings end at 2**31

_BLOCK_BYTES = 1 << 24
_GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def open_source(source: Source) -> Iterator[IO[bytes]]:
    """The bytes of a file, inflated if it is gzipped. Damage met while reading is an `InputError`."""
    try:
        with source.open("rb") as stream:
            zipped = stream.peek(2).startswith(_GZIP_MAGIC)  # type: ignore[attr-defined]
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")) if zipped else stream
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"the file is cut short or damaged ({error})", file=str(source), fix="Copy it again"
        ) from error
    except UnicodeDecodeError as error:
        raise InputError(
            "the file is not UTF-8 text", file=str(source), fix="Save it as UTF-8 (in Excel: CSV UTF-8)"
        ) from error


def read_whole(source: Source, stream: IO[bytes]) -> bytes:
    content = io.BytesIO()
    while content.write(stream.read(_BLOCK_BYTES)):
        if content.tell() > MOST_BYTES_READ_WHOLE:
            raise InputError(
                f"the file holds over {MOST_BYTES_READ_WHOLE / 1e9:g} GB, which is the limit for its kind",
                file=str(source),
                fix="Check that it is the file you meant. Round a table's numbers, or leave out unused parts",
            )
    return content.getvalue()


def byte_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """The rest of a stream, some megabytes of whole lines at a time."""
    while block := stream.read(_BLOCK_BYTES):
        yield block + stream.readline()
