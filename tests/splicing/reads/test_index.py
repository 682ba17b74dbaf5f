import pytest

from txinfer.core.errors import InputError
from txinfer.splicing.reads.star import build_index


def test_an_annotation_one_base_off_its_genome_is_refused(data, tmp_path):
    folder = data / "alignments/hbr_uhr_chr22"
    with pytest.raises(InputError, match=r"motifs start \+1 and end \+1"):
        build_index(folder / "sample.fasta.gz", folder / "sample.gtf.gz", tmp_path, 1, [])
