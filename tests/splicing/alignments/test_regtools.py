"""Byte identity with what regtools 1.0.0 wrote for real alignments."""

import pytest

from txinfer.splicing.alignments.extract import extract_junctions, write_bed12
from txinfer.splicing.settings import JunctionSettings


def test_every_regtools_file_beside_its_bam(data, tmp_path):
    pairs = {
        expected: expected.with_suffix("").with_suffix(".bam")
        for expected in data.glob("alignments/*/*.junc")
    }
    arabidopsis = data / "alignments/arabidopsis"
    pairs[arabidopsis / "expected/SRR446039.XS.junc"] = arabidopsis / "SRR446039.star.bam"
    assert len(pairs) >= 38
    for expected, bam in pairs.items():
        write_bed12(extract_junctions(bam, JunctionSettings(expected.suffixes[-2][1:])), tmp_path / "ours")
        assert (tmp_path / "ours").read_bytes() == expected.read_bytes(), expected


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("a", "-s 0 -a 8 -m 70"),
        ("a30", "-s XS -a 30 -m 70"),
        ("i8039-I8039", "-s XS -a 8 -m 8039 -M 8039"),
        ("stranded-a", "-s RF -a 8 -m 70"),
        ("stranded-a30", "--strand rf -a 30 -m 70"),
    ],
)
def test_regtools_own_tests_with_its_flags(data, txinfer, tmp_path, name, flags):
    folder = data / "alignments/regtools_tests"
    txinfer("splicing", "junctions", *flags.split(), "-o", tmp_path / "ours", folder / "test_hcc1395.bam")
    assert (tmp_path / "ours").read_bytes() == (folder / f"expected-{name}.out").read_bytes()
