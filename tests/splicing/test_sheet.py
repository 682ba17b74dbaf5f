import pytest

from txinfer.core.errors import InputError
from txinfer.splicing.sheet import Kind, read_samples


def samples(folder, text):
    (folder / "sheet.csv").write_text(text)
    return read_samples(folder / "sheet.csv")


def test_lanes_kinds_and_order(tmp_path):
    found = samples(
        tmp_path,
        "Sample,FASTQ 1,Fastq-2,BAM,junctions,group\n"
        "b,b1.fq,b2.fq,,,x\nNA,,,n.bam,NA,y\n# spare\nb,b3.fq,b4.fq\n001,,,,j.bed,z\n",
    )
    assert [(each.name, each.kind, len(each.rows)) for each in found] == [
        ("001", Kind.JUNCTIONS, 1),
        ("NA", Kind.ALIGNMENTS, 1),
        ("b", Kind.READS, 2),
    ]


def test_paths_start_at_the_sheet(tmp_path):
    (tmp_path / "a.bam").touch()
    first, second = samples(tmp_path, "sample,bam\na,a.bam\nb,b.bam\n")
    assert first.rows[0].path("bam") == tmp_path / "a.bam"
    with pytest.raises(InputError, match="row 3, column 'bam': there is no file"):
        second.rows[0].path("bam")


def test_r_row_numbers(tmp_path):
    assert samples(tmp_path, '"sample" "bam"\n"1" "a" "a.bam"\n')[0].rows[0].files == {"bam": "a.bam"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,bam\na,a.bam", "header has 'sample'"),
        ("sample,bam\n", "lists no sample"),
        ("sample,bam,BAM\na,x,y", "stands twice"),
        ("sample,bam\n,a.bam", "row 2, column 'sample'.*no usable name"),
        ("sample,bam\na,", "row 2: 'a' has no file"),
        ("sample,bam\na,x.bam\nb,./x.bam", "row 3.*already named in row 2"),
        ("sample,bam\na,x.bam\na,y.bam", "row 3.*already in row 2"),
        ("sample,bam\na,x.bam\nA,y.bam", "letter case"),
        ("sample,bam,junctions\na,x.bam,x.bed", "Keep the one"),
        ("sample,fastq_1,fastq_2\na,,2.fq", "no first"),
        ("sample,fastq_1,fastq_2\na,1.fq,2.fq\na,3.fq,", "both paired and single-end"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        samples(tmp_path, text)


def test_a_misspelt_second_mate_column_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"column 'fastq_R2'.*Name it fastq_2"):
        samples(tmp_path, "sample,fastq_1,fastq_R2\na,a_1.fq.gz,a_2.fq.gz\n")
