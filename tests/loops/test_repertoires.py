import gzip

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from txinfer.core import sources
from txinfer.core.errors import InputError
from txinfer.loops.prediction.screening import screen
from txinfer.loops.prediction.sources import read_entries, repertoires_of

A, B = "CASSLGQGYEQYF", "CAVMDSNYQLIW"


@pytest.fixture(scope="module")
def rows_of(tmp_path_factory):
    file = tmp_path_factory.mktemp("repertoire") / "repertoire.txt"

    def read(text, column=None, add_flanks=False):
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return pd.concat(screen(block, (10, 19), add_flanks) for block in read_entries(file, column))

    return read


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\ufeff {A.lower()} \r\n\r\n{B}\r\n",
        f"My clones, 2024\nCDR3\n{A}\n{B}\n",
        f"one,{A},5\ntwo,{B},7\n",
        f"junction_aa\tnp1\tnp2\n{A}\tG\n{B}\n",
        f"clonotype_id,frequency,cdr3s_aa\nc1,4,TRB:{A};TRA:{B}\n",
        f"barcode,CTaa\nx,{A}_{B}\n",
        f"cell,cdr3,cdr3\nx,{A},{B}\n",
        f"TRB_cdr3,CDR3a2,cdr3_a_nucseq\n{A},{B},TGT\n",
        f">one\n{A[:5]}\n{A[5:]}\n\n>two x\n{B}\n",
        gzip.compress(f"\r\n>one\r\n{A}\r\n>two\r\n{B}".encode(), mtime=0),
        f"Export\n\nSequence ID;Junction AA;CDR3\n1;{A};GCC\n\n2;{B};GCT\n",
        f'"junction_aa"\t"v_call"\n"1"\t"{A}"\t"V"\n"2"\t"{B}"\t"V"\n',
        f"barcode,chain,productive,cdr3\nx,TRB,True,{A}\nx,TRA,true,{B}\n",
        f"cdr3.beta\tcdr3.alpha\n{A}\t{B}\n",
        f"sequence_id\tjunction_aa\tcdr3_aa\tj_call\n1\tNA\t{A[1:-1]}\tTRBJ2-7\n2\t\t{B[1:-1]}\tTRAJ33*01\n",
        f"sequence_id\tcdr3_aa\tfwr4_aa\n1\t{A}\t\n2\t{B[1:-1]}\tWGAG\n",
    ],
    ids=range(17),
)
def test_layouts_give_the_same_cdr3s(rows_of, text):
    assert rows_of(text)["cdr3"].tolist() == [A, B]


def test_each_row_has_a_result_or_its_reason(rows_of):
    reasons = {
        "ASSLGQGYEQY": "missing flanks",
        "CASS*GQGYEQYF": "stop codon",
        "CASSL_QGYEQYF": "frameshift",
        "CASSXGQGYEQYF": "unknown residue",
        "CASSYF": "length outside the training range 10-19",
        "TGTGCCAGCAGCCTGTTC": "nucleotides, not amino acids",
        "None": "no CDR3",
        A: "ok",
    }
    rows = rows_of("\n".join(reasons))
    assert rows[["row", "given", "status"]].values.tolist() == [
        [n, *each] for n, each in enumerate(reasons.items(), 1)
    ]
    table = f"contig_id,chain,productive,cdr3\n001,IGK,True,{A}\nNA,TRB,False,{A}\nc,TRB,None,\n"
    assert rows_of(table)[["id", "status"]].values.tolist() == [
        ["001", "not a T-cell receptor chain"],
        ["NA", "marked unproductive"],
        ["c", "no CDR3"],
    ]


def test_flanks_are_added_only_where_the_format_or_the_user_says_so(rows_of):
    assert rows_of(f"CDR3.aa,x\n{A[1:-1]},1\n")["status"].tolist() == ["missing flanks"]
    rows = rows_of(f"{B[1:-1]}\n{A}\n", add_flanks=True)
    assert rows[["cdr3", "flanks_added"]].values.tolist() == [[B, True], [A, False]]


def test_a_column_is_not_guessed_under_an_unknown_header(rows_of):
    with pytest.raises(InputError, match="--column"):
        rows_of(f"peptide,tcr\nCLGGLLTMVF,{A}\n")


def test_other_programs_counts_and_antibodies(rows_of):
    mixcr = rows_of(f"readCount,aaSeqCDR3,allVHitsWithScore\n100.0,{A},TRBV7*00(900)\n5,{B},IGHV3-23*00(8)\n")
    assert mixcr[["count", "status"]].values.tolist() == [[100, "ok"], [5, "not a T-cell receptor chain"]]
    clonotypes = rows_of(f"clonotype_id,frequency,cdr3s_aa\nc1,4,TRB:{A};TRA:{B}\n")
    assert clonotypes[["id", "chain", "count"]].values.tolist() == [["c1", "TRB", 4], ["c1", "TRA", 4]]


def test_a_row_that_ends_before_its_cdr3_is_refused(rows_of):
    with pytest.raises(InputError, match="row 3"):
        rows_of(f"id,v,cdr3\n1,V,{A}\n2,V\n")


def test_counts_are_read_or_refused(rows_of):
    assert rows_of(f"cdr3\tcount\n{A}\t1e+05\n{B}\tNA\n")["count"].tolist() == [100_000, 1]
    for cell in ("1,500", "1.500", "many"):
        with pytest.raises(InputError, match=f"row 2, column 'count': '{cell}'"):
            rows_of(f"cdr3\tcount\n{A}\t{cell}\n")


def test_columns_can_be_named(rows_of):
    text = f"cdr3,left,right\nGCC,{A},{B}\n"
    assert rows_of(text, ["right", "Left"])[["chain", "cdr3"]].values.tolist() == [["right", B], ["Left", A]]
    with pytest.raises(InputError, match="no column 'middle'"):
        rows_of(text, ["left", "middle"])


@settings(max_examples=20)
@given(st.lists(st.text("CASFWg*_", min_size=1, max_size=22), min_size=1, max_size=12), st.integers(1, 40))
def test_fasta_and_a_list_agree_wherever_blocks_end(rows_of, sequences, block):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "_BLOCK_BYTES", block)
        fasta = rows_of("".join(f">{n}\n{each[:7]}\n{each[7:]}\n" for n, each in enumerate(sequences)))
        listed = rows_of("\n".join(sequences))
    assert fasta["given"].tolist() == listed["given"].tolist() == sequences
    assert fasta["status"].tolist() == listed["status"].tolist()
    assert fasta["row"].tolist() == list(range(1, 3 * len(sequences), 3))


def test_a_sheet_is_told_from_a_table_with_a_sample_column(tmp_path):
    (tmp_path / "a.csv").write_text(f"sample,repertoire,cdr3\nx,y,{A}\n")
    (tmp_path / "sheet.csv").write_text("Sample,Repertoire\n001,a.csv\n")
    assert repertoires_of(tmp_path / "sheet.csv") == {"001": tmp_path / "a.csv"}
    assert repertoires_of(tmp_path / "a.csv") == {"a": tmp_path / "a.csv"}
