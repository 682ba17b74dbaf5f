"""The counting rule, on alignments written here."""

import gzip
import os
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer import splicing
from txinfer.core.errors import InputError
from txinfer.splicing.alignments import stream

SPLICED = "20M100N20M"


def read(cigar=SPLICED, position=1001, flag=0, tags="", name="r", mapq=60, mate=0, contig="c"):
    fields = [
        name,
        flag,
        contig,
        position,
        mapq,
        cigar,
        "=" if mate else "*",
        mate,
        0,
        "*",
        "*",
        *tags.split(),
    ]
    return "\t".join(map(str, fields))


def write(path, reads, order="unsorted"):
    text = f"@HD\tVN:1.6\tSO:{order}\n@SQ\tSN:c\tLN:9000000\n@SQ\tSN:d\tLN:9000\n"
    header = pysam.AlignmentHeader.from_text(text)
    with pysam.AlignmentFile(str(path), "wb", header=header) as bam:
        for line in reads:
            bam.write(pysam.AlignedSegment.fromstring(line, header))
    return path


def count(folder, reads, order="unsorted", **options):
    found = splicing.junctions(write(folder / "t.bam", reads, order), **options)
    return {(row.start, row.end, row.strand): row.reads for row in found.itertuples()}


operations = st.lists(
    st.tuples(st.sampled_from([1, 5, 6, 49, 50, 60]), st.sampled_from("MMM=NNDXISP")), min_size=1
)


@given(st.lists(operations, max_size=6))
def test_counts_and_anchors_follow_a_plain_reading_of_the_rule(tmp_path_factory, alignments):
    reads, anchors = Counter(), {}
    for cigar in alignments:
        bases = "".join(
            ("M" if op == "=" else op) * n + "|" * (op not in "M=") for n, op in cigar if op != "P"
        )
        for skip in re.finditer(r"N{50,}", bases):
            start = 1000 + len(re.sub(r"[IS|]", "", bases[: skip.start()]))
            intron = start, start + len(skip[0])
            sides = re.search("M*$", bases[: skip.start()])[0], re.match("M*", bases[skip.end() + 1 :])[0]
            reads[intron] += 1
            anchors[intron] = np.maximum(anchors.get(intron, 0), [len(side) for side in sides])
    lines = [read("".join(f"{n}{op}" for n, op in cigar)) for cigar in alignments]
    found = splicing.junctions(write(tmp_path_factory.getbasetemp() / "any.bam", lines))
    assert {(r.start, r.end): (r.reads, r.left_anchor, r.right_anchor) for r in found.itertuples()} == {
        intron: (reads[intron], *sides) for intron, sides in anchors.items() if min(sides) >= 6
    }


@pytest.mark.parametrize(
    ("flag", "tags", "library", "strand"),
    [
        (0, "XS:A:-", "xs", "-"),
        (16, "MD:Z:40 ZB:B:s,1,2 XS:A:+ ts:A:+", "0", "+"),
        (0, "XS:i:43", "xs", "?"),
        (0, "XS:i:43 ts:A:+", "xs", "+"),
        (16, "ts:A:+", "xs", "-"),
        (16, "ts:A:-", "xs", "+"),
        # In a first-strand library the first or only read is antisense.
        (0, "XS:A:+", "RF", "-"),
        (16, "", "rf", "+"),
        (0, "", "fr", "+"),
        (16, "", "2", "-"),
        (0x61, "", "rf", "-"),
        (0x91, "", "rf", "-"),
        (0x51, "", "rf", "+"),
        (0xA1, "", "fr", "-"),
        (0x41, "", "rf", "?"),
    ],
)
def test_strand(tmp_path, flag, tags, library, strand):
    assert count(tmp_path, [read(flag=flag, tags=tags)], strand=library) == {(1020, 1120, strand): 1}


@pytest.mark.parametrize("form", ["plain", "indexed", "gzipped"])
def test_the_motif_gives_unknown_strands_and_twins_merge(tmp_path, form):
    bases = list("A" * 5000)
    for start, motif in {1020: "gtag", 2020: "CTAC", 3020: "GGGG"}.items():
        bases[start : start + 2], bases[start + 98 : start + 100] = motif[:2], motif[2:]
    fasta = tmp_path / "genome.fa"
    text = f">c description\n{''.join(bases)}\n".encode()
    fasta.write_bytes(gzip.compress(text) if form == "gzipped" else text)
    if form == "indexed":
        pysam.faidx(str(fasta))
    reads = [read(), read(tags="XS:A:+"), read(position=2001), read(position=3001)]
    assert count(tmp_path, reads, fasta=fasta) == {
        (1020, 1120, "+"): 2,
        (2020, 2120, "-"): 1,
        (3020, 3120, "?"): 1,
    }
    assert (tmp_path / "genome.fa.fai").exists() == (form == "indexed")
    with pytest.raises(InputError, match=r"genome\.fa: the FASTA lacks the contig 'd'"):
        count(tmp_path, [read(), read(contig="d")], fasta=fasta)


def test_quality_and_primary_filters(tmp_path):
    reads = [read(), read(mapq=3), read(flag=0x100), read(flag=0x800)]
    totals = [
        sum(count(tmp_path, reads, **each).values()) for each in ({}, {"min_mapq": 4}, {"primary_only": True})
    ]
    assert totals == [4, 3, 2]


@pytest.mark.parametrize("order", ["coordinate", "unsorted"])
def test_fragments_count_once(tmp_path, order):
    reads = [
        read("40M", 901, 0x63, name="apart", mate=1011),
        read(SPLICED, 1001, 0x63, name="both", mate=1011),
        read(SPLICED, 1001, 0x63, name="also", mate=1001),
        read(SPLICED, 1001, 0x93, name="also", mate=1001),
        read("10M100N30M", 1011, 0x93, name="both", mate=1001),
        read("10M100N30M", 1011, 0x93, name="apart", mate=901),
    ][:: 1 if order == "coordinate" else -1]
    assert count(tmp_path, reads, order) == {(1020, 1120, "?"): 5}
    assert count(tmp_path, reads, order, fragments=True) == {(1020, 1120, "?"): 3}


def test_fragments_refuse_a_false_claim_of_order(tmp_path):
    with pytest.raises(InputError, match="sorted by position, but"):
        count(tmp_path, [read(position=2001), read()], "coordinate", fragments=True)


def test_a_cigar_of_over_65535_operations(tmp_path):
    cigar = "1M1D" * 40_000 + SPLICED
    assert count(tmp_path, [read(cigar, tags="XS:A:+")]) == {(81020, 81120, "+"): 1}


def test_records_that_straddle_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "BATCH_BYTES", 997)
    plain = gzip.decompress(write(tmp_path / "a.bam", [read(name=f"r{n}") for n in range(9000)]).read_bytes())
    with pysam.BGZFile(str(tmp_path / "b.bam"), "wb") as reblocked:
        reblocked.write(plain)
    assert splicing.junctions(tmp_path / "b.bam", threads=2)["reads"].tolist() == [9000]


def test_every_truncation_and_flipped_bit_is_caught(tmp_path):
    whole = write(tmp_path / "a.bam", [read(position=1001 + n) for n in range(3000)]).read_bytes()
    expected = splicing.junctions(tmp_path / "a.bam")
    rng = np.random.default_rng(0)
    for length in [*rng.integers(200, len(whole), 30), len(whole) - 28]:
        (tmp_path / "b.bam").write_bytes(whole[:length])
        with pytest.raises(InputError, match="truncated"):
            splicing.junctions(tmp_path / "b.bam")
    for position in rng.integers(200, len(whole), 100):
        damaged = bytearray(whole)
        damaged[position] ^= 1 << rng.integers(8)
        (tmp_path / "b.bam").write_bytes(damaged)
        try:
            found = splicing.junctions(tmp_path / "b.bam")
        except InputError:
            continue
        assert found.equals(expected)  # a time stamp or padding was hit


@pytest.mark.parametrize("fault", [{"reference_start": -5}, {"cigarstring": "25M100N20M"}])
def test_a_record_that_contradicts_itself_is_refused(tmp_path, fault):
    whole = write(tmp_path / "a.bam", [read().replace("*\t*", "A" * 40 + "\t*")])
    with (
        pysam.AlignmentFile(whole) as source,
        pysam.AlignmentFile(tmp_path / "b.bam", "wb", template=source) as target,
    ):
        (record,) = source
        setattr(record, *next(iter(fault.items())))
        target.write(record)
    assert len(splicing.junctions(whole)) == 1
    with pytest.raises(InputError, match="a record is malformed"):
        splicing.junctions(tmp_path / "b.bam")


def test_the_scanner_stays_inside_malformed_records(tmp_path):
    """Run as plain Python, where a read out of bounds raises."""
    write(
        tmp_path / "a.bam", [read(tags="MD:Z:40 ZB:B:s,1,2 XS:A:+"), read("0S100N", tags="ZB:B:I,320,1603")]
    )
    code = f"""
import gzip, numpy as np
from txinfer.splicing.alignments import counting
plain = gzip.open({str(tmp_path / "a.bam")!r}).read()
records = np.frombuffer(plain[plain.index(b"d\\0") + 6 :].replace(b"ZBBI", b"CGBI"), np.uint8)
rng, outcomes = np.random.default_rng(0), set()
for _ in range(3000):
    data = records.astype(np.int64)
    data[rng.integers(len(data), size=2)] = rng.integers(256, size=2)
    rule = counting.Rule(0, 50, 500000, 0, 0, True, 2, False)
    outcomes.add(min(counting.scan(data, rule, {{}}, {{}}, np.zeros(1, np.int64)), 0))
assert outcomes == {{0, counting.DAMAGED}}, outcomes
"""
    done = subprocess.run(
        [sys.executable, "-c", code],
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("form", ["sam", "cram"])
def test_sam_and_cram_give_the_same_and_refuse_truncation(tmp_path, form):
    (tmp_path / "g.fa").write_text(">c\n" + "ACGT" * 2_250_000 + "\n>d\n" + "A" * 9000 + "\n")
    lines = [read(position=1001 + n, tags="XS:A:+").replace("*\t*", "A" * 40 + "\t*") for n in range(50)]
    bam, other = write(tmp_path / "a.bam", lines), tmp_path / f"a.{form}"
    pysam.view("-h", "-O", form, "-T", str(tmp_path / "g.fa"), "-o", str(other), str(bam), catch_stdout=False)
    (tmp_path / "g.fa").unlink()
    assert splicing.junctions(other).equals(splicing.junctions(bam))
    other.write_bytes(other.read_bytes()[:-38])  # all of CRAM's end-of-file container
    with pytest.raises(InputError, match="not a whole"):
        splicing.junctions(other)


def test_the_command_leaves_no_output_on_bad_input(txinfer, tmp_path):
    whole = write(tmp_path / "a.bam", [read()] * 5000).read_bytes()
    (tmp_path / "cut.bam").write_bytes(whole[:-100])
    (tmp_path / "text.bam").write_text("no alignments here\n")
    write(tmp_path / "unspliced.bam", [read("40M")])
    before = set(tmp_path.iterdir())
    for name, cause in {"cut": "truncated", "text": "not a whole BAM", "unspliced": "no junctions"}.items():
        done = txinfer("splicing", "junctions", tmp_path / f"{name}.bam", "-o", tmp_path / "out.bed", code=2)
        assert cause in done.stderr
    assert set(tmp_path.iterdir()) == before
