"""Input as it comes, with each case that users of the published tools report."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer import platforms
from txinfer.core.errors import InputError
from txinfer.platforms.inputs.cohort import read_cohort
from txinfer.platforms.inputs.genes import gene_key, read_gene_map
from txinfer.platforms.methods.transformers import TrainingDistributionMatcher
from txinfer.platforms.settings import DataSettings, GeneSettings

VALUES = [[5.5, -1.25, 7], [6.125, np.nan, 2], [3.5, 4, 9.75], [8, 8.5, 1]]
ARRAY = pd.DataFrame(
    VALUES, pd.Index(["TP53", "SEPT2", "ESR1", "KRT5"], name="gene"), ["GSM1", "GSM2", "GSM3"]
)


def read(genes_in=None, gene_map=None, **data):
    return read_cohort(DataSettings(**data), GeneSettings(genes_in, gene_map))


def assert_is_the_array(matrix):
    assert (matrix.names, matrix.samples) == (list(ARRAY.index), list(ARRAY.columns))
    np.testing.assert_array_equal(matrix.values, ARRAY.T)


@given(
    transposed=st.booleans(),
    marks=st.sampled_from([",.", "\t.", ";,"]),
    title=st.sampled_from(["", "Table S1\n\n", "# Program: a tool; version 2\n"]),
    corner=st.sampled_from(["id", "", False]),
)
def test_a_table_as_people_save_it(tmp_path_factory, transposed, marks, title, corner):
    table = (ARRAY.T if transposed else ARRAY).rename_axis(None)
    path = tmp_path_factory.mktemp("table") / "array.txt"
    path.write_text(title + table.to_csv(sep=marks[0], decimal=marks[1], index_label=corner), newline="\r\n")
    assert_is_the_array(read(array=path)["array"])


def test_a_geo_series_matrix_with_its_platform_file(tmp_path):
    probes = ARRAY.set_axis(["1_at", "2_at", "3_at", "4_at"])
    probes.loc["5_at"] = probes.loc["6_at"] = 1.0
    body = probes.to_csv(sep="\t", index_label="ID_REF", quoting=2, na_rep="null")
    head = (
        '!Series_title\t"Cells, 5 µm"\n\n'
        + '!Sample_age\t"41"\t"52"\t"63"\n' * 150
        + "!series_matrix_table_begin\n"
    )
    (series := tmp_path / "GSE1_series_matrix.txt.gz").write_bytes(
        gzip.compress(f"{head}{body}!series_matrix_table_end\n".encode())
    )
    symbols = ["NM_1 // TP53 // x /// NM_2 // TP53 // y", *ARRAY.index[1:], "A /// B", ""]
    rows = "".join(f"{probe}\ta title\t{gene}\n" for probe, gene in zip(probes.index, symbols, strict=True))
    (tmp_path / "GPL1.txt").write_text(
        f"^PLATFORM = GPL1\n#ID = a probe\nID\tGene title\tGene Symbol\n{rows}"
    )
    matrix = read(array=series, gene_map=tmp_path / "GPL1.txt")["array"]
    assert_is_the_array(matrix)
    assert len(matrix.left_out) == 2
    with pytest.raises(InputError, match=r"share 0 genes.*'1_at'.*--gene-map"):
        read(array=series, rnaseq=ARRAY)
    series.write_bytes(gzip.compress((head + body.replace("9.75", "x")).encode()))
    with pytest.raises(InputError, match="row 157, column 'GSM3'"):
        read(array=series)


@pytest.mark.parametrize(
    "names",
    [
        ("SEPT2", "Septin2", "2-Sep", "02-Sep", "Sep-02", "2024-09-02"),
        ("MARCH5", "MARCHF5", "5-Mar"),
        ("ENSG00000141510", "ensg00000141510.18"),
        ("TP53", "tp53|7157"),
    ],
)
def test_names_of_one_gene(names):
    assert len(set(map(gene_key, names))) == 1


def test_a_date_that_may_be_two_genes_is_never_merged():
    assert len({gene_key(name) for name in ("1-Mar", "MARCH1", "MARC1")}) == 3
    matrix = read(array=ARRAY.set_axis(["1-Mar", "2-Mar", "2-Mar", "TP53"]))["array"]
    assert matrix.names == ["1-Mar", "TP53"]
    assert matrix.left_out == [("2-Mar", "a date that may be MARCHF2 or MTARC2")] * 2


def test_repeats_annotation_columns_and_another_order(tmp_path):
    rows = [
        "Geneid,symbol,Length,a,b",
        "E1.1,krt5,900,3,0",
        "E2.4,2-Sep,800,7,1",
        "E3.2,TP53,700,60,2",
        "E4.1,TP53,600,3,5",
    ]
    (tmp_path / "counts.csv").write_text("\n".join([*rows, "__no_feature,__no_feature,0,99,99"]))
    cohort = read(array=pd.concat([ARRAY, ARRAY[:1] + 1]), rnaseq=tmp_path / "counts.csv")
    assert cohort["rnaseq"].names == ["TP53", "SEPT2", "KRT5"]
    np.testing.assert_allclose(cohort["rnaseq"].values, [[6, 3, 2], [3, 1, 0]])
    assert cohort["array"].values[0, 0] == 6
    assert ("ESR1", "not on the other platform") in cohort["array"].left_out


@pytest.mark.parametrize("text", ["TP53\t12\nESR1\t0\n", "GENE1,5.5,6\nGENE2,1,2\n"])
def test_a_first_row_of_values_is_not_taken_for_the_header(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    with pytest.raises(InputError, match="there is no header"):
        read(rnaseq=tmp_path / "t.txt")


def test_columns_that_are_not_like_the_others(tmp_path):
    ARRAY.assign(**{"GSM3.Detection Pval": 0.01}).to_csv(tmp_path / "t.csv")
    assert_is_the_array(read(array=tmp_path / "t.csv")["array"])
    with pytest.raises(InputError, match="'GSM2' go above 35, but 'GSM1', 'GSM3' look logged"):
        read(array=ARRAY.fillna(999))
    with pytest.raises(InputError, match="one sample in several units"):
        read(rnaseq=ARRAY.set_axis(["a", "TPM", "NumReads"], axis=1))


def test_an_unclear_orientation_is_asked_for():
    table = pd.DataFrame(np.eye(3) + 0.5, list("abc"), list("xyz"))
    with pytest.raises(InputError, match="--genes-in"):
        read(array=table)
    assert read(array=table, genes_in="columns")["array"].names == list("xyz")


def test_tdm_is_never_all_nan(training, cohort, tmp_path):
    logged = platforms.fit(tmp_path, **training, method="tdm").normalized
    unlogged = platforms.fit(**training | {"array": 2 ** training["array"] - 1}, method="tdm").normalized
    assert unlogged.to_numpy() == pytest.approx(logged.to_numpy())
    assert (
        platforms.apply(tmp_path, cohort.rnaseq.iloc[:, [100]], platform="rnaseq")
        .normalized.notna()
        .all(axis=None)
    )
    with pytest.raises(InputError, match="not logged"):
        TrainingDistributionMatcher().fit(training["rnaseq"].T, reference=2 ** training["array"].T)
    sparse = training | {"rnaseq": training["rnaseq"].where(training["rnaseq"] > 2000, 0)}
    with pytest.raises(InputError, match="TDM is not defined"):
        platforms.fit(**sparse, method="tdm")
    assert "TDM is not defined" in platforms.fit(**sparse).methods["status"].iloc[-1]


@pytest.mark.parametrize("preset", ["default", "published"])
def test_one_missing_value_does_not_crash_log(training, preset):
    array = training["array"].copy()
    array.iloc[2, 3] = np.nan
    assert (
        platforms.fit(**training | {"array": array}, method="log", preset=preset)
        .normalized.isna()
        .sum()
        .sum()
        == 1
    )


def test_labels_match_samples_that_r_has_renamed(training, cohort):
    labels = cohort.labels.assign(sample=cohort.labels["sample"].str.replace("S", "S-"))
    labels.loc[0, "subtype"], labels.loc[1, "subtype"] = "rare", "NA"
    array = training["array"].rename(columns=lambda name: name.replace("S", "S."))
    samples = platforms.fit(array=array, labels=labels).samples
    assert samples["label"].count() == 43
    assert "its class has under 3" in samples["status"][0]
    with pytest.raises(InputError, match="no sample has a value"):
        platforms.fit(array=training["array"], labels=labels)


def test_names_that_stand_last_cost_no_sample(tmp_path):
    (tmp_path / "t.csv").write_text("a,b,gene\n5,6,TP53\n7,8,ESR1\n")
    with pytest.raises(InputError, match="move 'gene' to the front"):
        read(rnaseq=tmp_path / "t.csv")


def test_a_gene_map_with_its_symbols_first(tmp_path):
    (tmp_path / "map.csv").write_text("Gene Symbol,ID\nTP53,1_at\n")
    assert read_gene_map(tmp_path / "map.csv")["1_AT"] == "TP53"
