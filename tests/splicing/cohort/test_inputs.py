import gzip
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core.errors import InputError
from txinfer.splicing.cohort.inputs import find_inputs


def introns(path):
    return {
        each.sample: sorted(
            (each.contigs[c], start, end, "+-?"[strand], reads)
            for c, start, end, strand, reads in zip(
                each.contig, each.start, each.end, each.strand, each.reads, strict=True
            )
        )
        for each in find_inputs(path, count=None).samples
    }


FORMATS = {
    "s.bed": ("", "{c}\t{s}\t{e}\t.\t{n}\t{strand}"),
    "s.bam.junc": ("chrom\tchromStart\tchromEnd\t.\tscore\tstrand\n", "{c}\t{s}\t{e}\t.\t{n}\t{strand}"),
    "s.junc": (
        "track name=junctions\n",
        "{c}\t{s7}\t{e9}\tJ\t{n}\t{strand}\t{s7}\t{e9}\t255,0,0\t2\t7,9\t0,1",
    ),
    "s.junc.csv": ("Strand;Reads;Chr;Start;End\n", "{strand};{n};{c};{s};{e}"),
    "s_SJ.out.tab": ("", "{c}\t{s1}\t{e}\t{code}\t1\t0\t{unique}\t1\t30"),
    "numers.counts": ("s\n", "{c}:{s}:{e1}:clu_1_{strand} {n}"),
    "perind.counts": ("chrom s\n", "{c}:{s}:{e1}:clu_1_{strand} {n}/9999"),
}
row = st.tuples(
    st.sampled_from(["chr1", "01", "NA", "HLA-A*01:01"]),
    st.integers(10, 10**9),
    st.integers(1, 10**6),
    st.sampled_from("+-?"),
    st.integers(1, 9999),
)


@pytest.mark.parametrize("name", FORMATS)
@given(rows=st.lists(row, min_size=1, max_size=4))
def test_every_format_gives_the_same_introns(tmp_path_factory, name, rows):
    header, template = FORMATS[name]
    rows = [(c, start, start + length, strand, n) for c, start, length, strand, n in rows]
    lines = [
        template.format(
            c=c,
            s=s,
            e=e,
            n=n,
            strand=strand,
            s1=s + 1,
            e1=e + 1,
            s7=s - 7,
            e9=e + 9,
            unique=n - 1,
            code="?+-".index(strand),
        )
        for c, s, e, strand, n in rows
    ]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(header + "\n".join(lines))
    assert introns(path) == {"s": sorted(rows)}


def test_star_and_regtools_agree_on_real_introns(data):
    folder = data / "alignments/arabidopsis/expected"
    star, regtools = (
        {row[:4] for row in next(iter(introns(folder / f"SRR446027.{suffix}").values()))}
        for suffix in ("SJ.out.tab", "XS.junc")
    )
    assert len(star & regtools) > 0.85 * max(len(star), len(regtools))


def test_folders_and_zips(tmp_path):
    line = "c\t10\t90\t.\t4\t+\n"
    files = {"in/b.junc": line.encode(), "in/a.bed.gz": gzip.compress(line.encode()), "in/empty.junc": b""}
    files |= {"in/README": b"notes", "in/._a.bed": b"\0\5", "in/results/junctions/b.bed": line.encode()}
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
            archive.writestr(name, content)
    expected = {"a": [("c", 10, 90, "+", 4)], "b": [("c", 10, 90, "+", 4)], "empty": []}
    assert introns(tmp_path / "in") == introns(tmp_path / "in.zip") == expected
    (tmp_path / "in/a.junc").write_text(line)
    with pytest.raises(InputError, match="a name of its own"):
        introns(tmp_path / "in")


def test_star_folders_name_their_samples(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "SJ.out.tab").write_text("c\t11\t90\t1\t1\t0\t3\t0\t30\n")
    assert list(introns(tmp_path)) == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c\t10\t90\t.\t4\t+\nc\t10\tx\t.\t4\t+\n", "row 2, column 'end': 'x' is not a whole number"),
        ("c\t1o\t90\t.\t4\t+\nc\t10\t90\t.\t4\t+\n", "row 1, column 'start'"),
        ("c\t10\t90\t.\t4\t+\nc\t10\t9", "row 2"),
        ("c\t90\t10\t.\t4\t+\n", "leaves no intron"),
        ("c\t10\t90\t.\t0.5\t+\n", "column 'score'"),
        ("c\t10\t90\t.\t4\tplus\n", "is not a strand"),
        ("c\t10\t90\t+\n", "only 4 columns"),
        ("c\t10\t90\tJ\t4\t+\t10\t90\t0\t3\t5,5,5\t0,30,75\n", "not two block sizes"),
        ("a a\nc:1:90:clu_1_+ 1 2\n", "stands twice"),
        ("c:1:90:clu_1_+ 1 2\nc:1:95:clu_1_+ 1 2\n", "no header"),
        ("a b\nc:1:90:clu_1_+ 1 2\nc:1:95:clu_1_+ 1\n", "row 3, column 'b'"),
        ("Dear colleague,\nhere are the junctions.\n", "no table was recognised"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "s.bed").write_text(text)
    with pytest.raises(InputError, match=message):
        introns(tmp_path / "s.bed")


def test_a_faulty_first_row_of_a_matrix_is_not_taken_for_its_header(tmp_path):
    (tmp_path / "counts").write_text("Counts\na b c\nchr1-10-20 3 4 5\nchr1:10:40:clu_1_+ 6 7 8\n")
    with pytest.raises(InputError, match=r"row 3.*'chr1-10-20' is no intron's name"):
        list(find_inputs(tmp_path / "counts", None).samples)
