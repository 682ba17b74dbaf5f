import gzip

import pytest

from txinfer.core import reads
from txinfer.core.errors import InputError

FASTQ = b"@r\nACGT\n+\n@>II\n"


@pytest.mark.parametrize(
    "content",
    [
        FASTQ * 3,
        gzip.compress(FASTQ * 3, mtime=0),
        (FASTQ * 3).rstrip(),
        FASTQ * 3 + b"\n\n",
        b">a>b\nAC\nGT\n" * 3,
    ],
)
@pytest.mark.parametrize("chunk", [1, 11, 1000])
def test_reads_are_counted(tmp_path, monkeypatch, content, chunk):
    monkeypatch.setattr(reads, "_CHUNK", chunk)
    (tmp_path / "reads").write_bytes(content)
    assert reads.count_reads(tmp_path / "reads") == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no reads"),
        (FASTQ + b"@r\nAC", "cut short"),
        (gzip.compress(FASTQ * 99, mtime=0)[:-12], "cut short"),
    ],
)
def test_broken_files_are_refused(tmp_path, content, message):
    (tmp_path / "reads").write_bytes(content)
    with pytest.raises(InputError, match=message):
        reads.count_reads(tmp_path / "reads")
