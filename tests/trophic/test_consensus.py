import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from txinfer import trophic
from txinfer.core.errors import InputError


def consensus(folder, rows, sheet=None, **options):
    pd.DataFrame(rows).to_csv(folder / "predictions.csv", index=False)
    if isinstance(sheet, str):
        (folder / "sheet.csv").write_text(sheet)
        sheet = folder / "sheet.csv"
    trophic.consensus(folder / "predictions.csv", folder / "out", samples=sheet, **options)
    return trophic.read_results(folder / "out")


def one_group(calls, **columns):
    return {"sample": range(len(calls)), "species": "x", "group": "g", "prediction": calls, **columns}


@pytest.mark.parametrize(
    ("calls", "mode", "status"),
    [
        ("Het Phot Phot", None, "dropped"),
        ("Het Phot Phot Phot", "Phot", "majority"),
        ("Het Phot Mix Mix", "Mix", "majority"),
        ("Het Phot Mix", None, "dropped"),
        ("Het Het NA", "Het", "unanimous"),
        ("Mix NA", "Mix", "unreplicated"),
        ("Mix Phot", None, "tied"),
        ("NA NA", None, "no prediction"),
    ],
)
def test_the_rule(tmp_path, calls, mode, status):
    row = consensus(tmp_path, one_group(calls.split())).consensus.iloc[0]
    assert row["status"].startswith(status)
    assert row["consensus"] == mode if mode else pd.isna(row["consensus"])


def test_strains_in_one_sample_are_no_replicates(tmp_path):
    rows = one_group(["Het", "Phot"], coverage=[0.8, 0.9]) | {"sample": ["a", "a"]}
    row = consensus(tmp_path, rows).consensus.iloc[0]
    assert row[["consensus", "status", "predictions"]].tolist() == ["Phot", "unreplicated", 1]


def test_probabilities_settle_a_tie(tmp_path):
    rows = one_group(["Mix", "Phot"], p_het=[0, 0], p_mix=[0.6, 0.1], p_phot=[0.4, 0.9])
    assert consensus(tmp_path, rows).consensus.loc[0, ["consensus", "status", "support"]].tolist() == [
        "Phot",
        "tied",
        0.5,
    ]


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["Het", "Mix", "Phot"]), min_size=1, max_size=12))
def test_a_prediction_is_kept_unless_both_extremes_exceed_a_quarter(tmp_path_factory, calls):
    kept = consensus(tmp_path_factory.mktemp("rule"), one_group(calls)).replicates["kept"]
    assert set(kept) == {min(calls.count("Het"), calls.count("Phot")) / len(calls) <= 0.25}


def test_marprisms_row_names_with_the_transect_sheet(data, tmp_path):
    sheet = data / "trophic/samples/G1PA_sample_metadata.csv"
    samples = pd.read_csv(sheet, encoding="utf-8-sig")
    rows = {"sample": "Alga_una_" + samples["SampleID"], "trophic_prediction": "Phot"}
    table = consensus(tmp_path, rows, sheet, group="station, FILTER").consensus
    assert set(table["species"]) == {"Alga_una"}
    assert table["predictions"].tolist() == samples.groupby(["Station", "Filter"]).size().tolist()


def test_the_diel_sheet_is_grouped_by_local_day(data, tmp_path):
    sheet = data / "trophic/samples/D1_diel_sample_metadata.csv"
    samples = pd.read_csv(sheet)
    rows = {"sample": samples["SampleID"], "species": "x", "prediction": "Mix"}
    with pytest.raises(InputError, match="--utc-offset"):
        consensus(tmp_path, rows, sheet, diel="Datetime_GMT")
    table = consensus(tmp_path, rows, sheet, diel="Datetime_GMT", utc_offset=-10).consensus
    local = pd.to_datetime(samples["Datetime_GMT"], format="%y-%m-%d %H:%M") - pd.Timedelta(hours=10)
    assert (
        table.set_index("day")["predictions"].to_dict()
        == local.dt.strftime("%Y-%m-%d").value_counts().to_dict()
    )


@pytest.mark.parametrize(
    "times",
    [
        ["5/1/16 11:00 PM", "5/2/16 9:59 AM", "5/2/16 12:00 PM"],
        ["01.05.2016 23:00", "02.05.2016 09:59", "02.05.2016 12:00"],
        ["2016-05-01T23:00:00Z", "2016-05-02T09:59:59Z", "2016-05-02T10:00:00Z"],
    ],
)
def test_ways_of_writing_a_time(tmp_path, times):
    table = consensus(tmp_path, one_group(["Het"] * 3, when=times), diel="when", utc_offset=-10).consensus
    assert table["predictions"].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        ("sample,site\n0,a\n1,b\n", {}, "nothing says which samples are replicates"),
        ("sample,site\n0,a\n1,b\n", {"group": "sight"}, "no column 'sight'"),
        ("sample,site\n0,a\n", {"group": "site"}, "lacks the sample '1'"),
        ("sample,site,x\n0,a,1\n1,,1\n", {"group": "site"}, "'1' is in no group"),
        ("sample,site\n0,a\n1,a\n1,b\n", {"group": "site"}, "rows of '1' disagree"),
        ("sample,time\n0,06:00\n1,18:00\n", {"diel": "time"}, "'06:00' has no date"),
    ],
)
def test_faulty_designs(tmp_path, sheet, options, message):
    with pytest.raises(InputError, match=message):
        consensus(tmp_path, one_group(["Het", "Het"]), sheet, **options)


def test_probabilities_as_a_spreadsheet_saves_them_break_a_tie(tmp_path):
    chances = {"P Het": ["0,1", "0,1"], "P_MIX": ["0,5", "0,1"], "p_phot": ["0,4", "0,8"]}
    row = consensus(tmp_path, one_group(["Mix", "Phot"], **chances)).consensus.iloc[0]
    assert (row["consensus"], row["p_phot"]) == ("Phot", 0.6)
