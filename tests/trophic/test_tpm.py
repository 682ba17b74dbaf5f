import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer import trophic
from txinfer.core.errors import InputError
from txinfer.trophic.quantify.annotations import read_hits, read_lca
from txinfer.trophic.quantify.counts import CountFile

TAXA = """tax_id,parent_id,rank,tax_name
1,1,root,root
2759,1,domain,Eukaryota
10,2759,genus,Alga
11,10,species,Alga una
12,11,strain,Alga una X1
13,10,species,Alga altera
33208,2759,kingdom,Metazoa
20,33208,species,Bestia parva
2,1,domain,Bacteria
30,2,species,Bacillus fictus
"""
# Contig, length, reads, taxid and Pfam. Alga una has 100 + 20 + 30 + 50 reads per kilobase.
CONTIGS = [
    ("c_1", 1000, 100, 11, "PF00001.5"),
    ("c_2", 500, 10, 12, "PF00001.6"),
    ("c_3", 2000, 60, 11, "PF00002.1"),
    ("c_4", 1000, 50, 12, None),
    ("c_5", 400, 7, 13, "PF00002.1"),
    *((f"c_{n}", 1000, 9, taxid, "PF00001.5") for n, taxid in enumerate([10, 20, 30, 0, 999], 6)),
]
BY_HAND = {"Alga altera": [0, 1e6, 0], "Alga una": [600_000, 150_000, 250_000]}


def kallisto(rows, tpm="1"):
    return "target_id\tlength\teff_length\test_counts\ttpm\n" + "".join(
        f"{r[0]}\t{r[1]}\t9\t{r[2]}\t{tpm}\n" for r in rows
    )


def tblout(protein, pfam, score=50.0, e_value="1e-20", scan=False):
    pair = f"name {pfam} {protein} -" if scan else f"{protein} - name {pfam}"
    return f"{pair} {e_value} {score} 0.1 {e_value} {score} 0.1 1.0 1 0 0 1 1 1 1 a description\n"


def domtblout(protein, pfam, score=50.0, length=200, scan=False):
    pair = f"name {pfam} 80 {protein} - {length}" if scan else f"{protein} - {length} name {pfam} 80"
    return f"{pair} 1e-20 {score} 0.1 1 1 1e-20 1e-20 999.0 0.1 1 80 1 80 1 80 0.9 -\n"


def run(folder, suffix="", hit=tblout, more_hits="", more_taxa="", counts=None, threads=1, **settings):
    files = {
        "taxa.csv": TAXA,
        "lca": "".join(f"{row[0]}{suffix}\t{row[3]}\t1e-30\n" for row in CONTIGS) + more_taxa,
        "hits": "# a comment\n"
        + "".join(hit(row[0] + suffix, row[4]) for row in CONTIGS if row[4])
        + more_hits,
        **(counts or {"counts": kallisto(CONTIGS)}),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    tables = {"lca": folder / "lca", "pfam_hits": folder / "hits", "taxonomy": folder / "taxa.csv"}
    written = trophic.tpm(folder / "counts", folder / "out", threads=threads, **tables, **settings)
    return pd.read_csv(written, sep="\t", dtype={"sample": str}, keep_default_na=False)


def assert_by_hand(table):
    assert list(table.columns[4:]) == ["PF00001", "PF00002", "no_pfam"]
    assert table["species"].tolist() == list(BY_HAND)
    np.testing.assert_allclose(table.iloc[:, 4:], list(BY_HAND.values()), rtol=1e-12)


def test_tpm_by_hand_and_every_read_accounted_for(tmp_path):
    assert_by_hand(run(tmp_path))
    taxa = pd.read_csv(tmp_path / "out/taxa.tsv", sep="\t")
    assert taxa.groupby("status")["reads"].sum().to_dict() == {
        "protist species": 227,
        **dict.fromkeys(
            [
                "above species level",
                "excluded clade: Metazoa",
                "not a eukaryote",
                "unassigned",
                "not in the taxonomy",
            ],
            9,
        ),
    }
    assert len(json.loads((tmp_path / "out/run.json").read_text())["inputs"]) == 4


def test_the_excluded_clades_are_a_setting(tmp_path):
    assert run(tmp_path, exclude_clades="alga_una")["species"].tolist() == ["Alga altera", "Bestia parva"]
    with pytest.raises(InputError, match="no single taxon is called 'Metazoo'"):
        run(tmp_path, exclude_clades="Metazoo")
    with pytest.raises(InputError, match="no contig's taxon belongs to a protist species"):
        run(tmp_path, exclude_clades="2759")


@pytest.mark.parametrize("suffix", ["_3", ".p1", "|m.12", "_ORF.2", "_frame4", "_2_17", "_1_300_+"])
def test_frame_and_orf_suffixes_of_the_annotations(tmp_path, suffix):
    assert_by_hand(run(tmp_path, suffix))


def test_orf_suffixes_of_the_counts(tmp_path):
    assert_by_hand(
        run(tmp_path, counts={"counts": kallisto([(f"{row[0]}.p1", *row[1:]) for row in CONTIGS])})
    )


def test_ids_that_do_not_match_are_named(tmp_path):
    with pytest.raises(InputError, match=r"only 0 of its 10 ids.*'c_1-x'.*the counts have 'c_1'"):
        run(tmp_path, "-x")
    assert not (tmp_path / "out").exists()


def test_several_taxonomy_rows_count_a_contig_once(tmp_path):
    # The same again, a worse hit, no hit, and an equal hit to the species' strain.
    more = "c_1_1\t11\t1e-30\nc_1_2\t13\t1e-9\nc_2_2\t0\t0\nc_3_2\t12\t1e-30\n"
    assert_by_hand(run(tmp_path, "_1", more_taxa=more))


def test_equal_hits_to_two_species_go_to_their_genus(tmp_path):
    assert run(tmp_path, "_1", more_taxa="c_5_2\t11\t1e-30\n")["species"].tolist() == ["Alga una"]


@pytest.mark.parametrize("layout", [tblout, domtblout])
@pytest.mark.parametrize("scan", [False, True])
def test_hmmsearch_and_hmmscan_tables(tmp_path, layout, scan):
    weaker = layout("c_1", "PF00002.1", score=49.9, scan=scan)
    assert_by_hand(run(tmp_path, hit=lambda *row: layout(*row, scan=scan), more_hits=weaker))


def test_weak_hits_and_shorter_frames_do_not_count(tmp_path):
    assert_by_hand(run(tmp_path, more_hits=tblout("c_4", "PF00001.5", e_value="2e-05")))
    assert_by_hand(run(tmp_path, "_1", domtblout, domtblout("c_1_2", "PF00002.1", score=500.0, length=150)))


def test_a_cut_off_table_of_hits(tmp_path):
    with pytest.raises(InputError, match=r"row 11.*cut short"):
        run(tmp_path, more_hits="c_4 - name PF00001.5 1e-2")


def test_a_real_hmmscan_table(data):
    hits = read_hits(data / "trophic/upstream_of_tpm/test-protein-x-pfam-a.tbl")
    assert (hits.ids[0].as_py(), *hits.rows.iloc[0]) == (
        "SPAC212_RecQ_type_DNA_helicase_PROTEIN",
        271,
        68.0,
        6.8e-19,
        1887,
    )


def test_kallisto_nan_in_a_sample_without_reads(tmp_path):
    empty = kallisto([(*row[:2], 0) for row in CONTIGS], tpm="-nan")
    sheet = "\ufeffSampleID,counts\n001,a\nNA,b\n"
    table = run(tmp_path, counts={"counts": sheet, "a": kallisto(CONTIGS), "b": empty})
    assert_by_hand(table)
    assert set(table["sample"]) == {"001"}
    assert (tmp_path / "out/sample_summary.tsv").read_text().endswith("NA\t0.0\t0.0\t0\tno reads\n")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (kallisto([("c_1", 1000, "-nan"), *CONTIGS[1:]]), r"row 2.*'-nan' is no count. kallisto"),
        (kallisto(CONTIGS[:7]), "ends after 7 of the 10 contigs"),
        (kallisto(CONTIGS)[:-6], "3 cells, but 5"),
        (kallisto([*CONTIGS, CONTIGS[0]]), "'c_1' stands twice"),
        (kallisto([("c_1", 0, 5), *CONTIGS[1:]]), "'0' is no length"),
    ],
)
def test_faulty_counts(tmp_path, second, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path, counts={"counts": "sample,counts\na,a\nb,b\n", "a": kallisto(CONTIGS), "b": second})


@given(
    reads=st.lists(st.tuples(st.floats(0.01, 1e7), st.integers(0, 99)), min_size=10, max_size=10),
    order=st.permutations(range(10)),
)
def test_sums_are_a_million_however_the_counts_come(tmp_path_factory, reads, order):
    first, second = ([(*row[:2], pair[n]) for row, pair in zip(CONTIGS, reads, strict=True)] for n in (0, 1))
    files = {
        "counts": "sample,counts\nb,b\na,a\n",
        "a": kallisto(first),
        "b": kallisto([second[n] for n in order]),
    }
    table = run(tmp_path_factory.mktemp("files"), counts=files, threads=2)
    np.testing.assert_allclose(table.iloc[:, 4:].sum(axis=1), 1e6)
    matrix = "target_id;length;b;a\n" + "".join(
        f"{a[0]};{a[1]};{b[2] or 'NA'};{a[2]}\n" for a, b in zip(first, second, strict=True)
    )
    pd.testing.assert_frame_equal(
        table, run(tmp_path_factory.mktemp("matrix"), counts={"counts": matrix}), check_dtype=False
    )


def test_taxids_with_a_point_and_a_row_of_totals(tmp_path):
    (tmp_path / "lca.tsv").write_text("a\t101.0\t1e-30\nb\t7.0\t0\n")
    assert read_lca(tmp_path / "lca.tsv").rows["taxid"].tolist() == [101, 7]
    (tmp_path / "s.csv").write_text("target_id,length,est_counts\na,500,3\nb,700,4\nTotal,1200,7\n")
    assert [block.counts.sum() for block in CountFile(tmp_path / "s.csv", "s").blocks()] == [7]
