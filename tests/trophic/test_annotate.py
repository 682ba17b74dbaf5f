import gzip
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core.errors import InputError
from txinfer.trophic.annotate import pfam_search
from txinfer.trophic.annotate.fasta import read_fasta
from txinfer.trophic.annotate.translation import CODE, longest_stretch, translate


@given(st.text("ACGTacgu", max_size=90))
def test_the_longest_stretch_of_six_frames(bases):
    forward = bases.upper().replace("U", "T")
    strands = forward, forward[::-1].translate(str.maketrans("ACGT", "TGCA"))
    frames = [
        "".join(CODE[codon] for codon in re.findall("...", strand[offset:]))
        for strand in strands
        for offset in range(3)
    ]
    _, protein = longest_stretch(np.frombuffer(bases.encode(), np.uint8))
    assert protein.tobytes().decode() == max("*".join(frames).split("*"), key=len)


def test_real_contigs_give_the_reference_proteins(data, tmp_path):
    folder = data / "trophic/upstream_of_tpm"
    translate({"": folder / "contigs.fna.gz"}, tmp_path / "contigs", tmp_path / "proteins")
    ours, theirs = (dict(read_fasta(path)) for path in (tmp_path / "proteins", folder / "contigs.faa.gz"))
    assert ours.keys() == theirs.keys()
    # The reference has X for every ambiguous codon, even one that can only be one residue or a stop.
    assert all(
        re.search(re.sub(b"[^X]", lambda m: b"[X%s]" % m[0], ours[name]), theirs[name])
        or re.fullmatch(theirs[name].replace(b"X", b"."), ours[name])
        for name in ours
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nACGT\n>a x\nACGT\n", "'a' stands twice"),
        (">a\nMKLVEFPQ\n", "is not DNA"),
        ("@a\nACGT\n", "not a FASTA"),
        (">a\nACGT\n", "100 codons"),
    ],
)
def test_faulty_assemblies(tmp_path, text, message):
    (tmp_path / "given").write_text(text)
    with pytest.raises(InputError, match=message):
        translate({"": tmp_path / "given"}, tmp_path / "contigs", tmp_path / "proteins")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("HMMER3/f\nACC   PF00001.1\n//\nHMMER3/f\nACC   PF0", "not a whole file"),
        ("# STOCKHOLM 1.0\n", "not a whole file"),
        ("HMMER3/f\nNAME  mine\n//\n", "no Pfam accession"),
        ("HMMER3/f\nACC   PF00002.1\n//\n", "no profile that the model needs"),
    ],
)
def test_faulty_profiles(tmp_path, text, message):
    (tmp_path / "pfam.gz").write_bytes(gzip.compress(text.encode()))
    with pytest.raises(InputError, match=message):
        pfam_search.split_profiles(tmp_path / "pfam.gz", {"PF00001"}, True, tmp_path)
