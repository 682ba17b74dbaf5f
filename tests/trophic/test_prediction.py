import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from txinfer import trophic
from txinfer.core.errors import InputError

CALLS = ["coverage", "prediction", "p_het", "p_mix", "p_phot", "status", "drivers"]
STORED = Path(__file__).parent / "model_format_1"


@pytest.fixture(scope="module")
def model(cruise):
    return cruise[0] / "model"


@pytest.fixture(scope="module")
def table(cruise):
    return (
        pd.read_csv(cruise[0] / "training.tsv", sep="\t").iloc[:12].drop(columns=["species", "Trophic mode"])
    )


def halved(table):
    twice = table.drop(columns="sample") / 2
    return pd.concat([table["sample"], twice.add_suffix(".7"), twice.add_suffix(".8")], axis=1)


@pytest.mark.parametrize(
    "save",
    [
        lambda table, path: halved(table).to_csv(path, index=False),
        lambda table, path: table.rename(columns={"sample": "Bin name"}).to_csv(path),
        lambda table, path: table.iloc[:, ::-1].rename(columns=str.lower).to_csv(path, index=False),
        lambda table, path: table.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-8-sig"),
        lambda table, path: table.set_index("sample").to_csv(path, sep=" ", index_label=False),
        lambda table, path: table.set_index("sample").T.assign(about="a family").to_csv(path),
        lambda table, path: table.melt("sample", var_name="Pfam", value_name="TPM").to_csv(path, index=False),
        lambda table, path: path.write_text(
            "Cruise 7\r\n\r\n" + table.to_csv(index=False, lineterminator="\r\n\r\n")
        ),
    ],
)
def test_tables_as_people_save_them(table, model, tmp_path, save):
    save(table, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(
        trophic.predict(tmp_path / "table.csv", model=model), trophic.predict(table, model=model)
    )


def test_a_row_does_not_depend_on_the_others(table, model):
    whole = trophic.predict(table, model=model)
    assert set(whole["prediction"]) == {"Het", "Mix", "Phot"}
    pd.testing.assert_frame_equal(trophic.predict(table[5:6], model=model), whole[5:6].reset_index(drop=True))


def test_the_threshold_is_inclusive_and_no_row_is_dropped(table, model, tmp_path):
    table = table[:3].copy()
    table.iloc[0, 1:7], table.iloc[1, 1:8], table.iloc[2, 1:7] = 0, 0, np.nan
    predictions = trophic.predict(table, tmp_path, model=model)
    assert predictions["coverage"].tolist() == [0.7, 0.65, 0.7]
    assert predictions["status"].tolist() == ["predicted", "low coverage", "predicted"]
    assert predictions.loc[1, ["prediction", "p_het"]].isna().all()
    assert pd.read_csv(tmp_path / "trophicPredictions.csv").shape == (2, 2)
    assert trophic.predict(table[1:2], tmp_path, model=model)["status"].tolist() == ["low coverage"]
    assert "No bin has a prediction" in (tmp_path / "report.html").read_text()


def test_the_drivers_are_the_planted_families(table, model, cruise):
    families = cruise[1].families
    planted = map(families.accession, range(families.core, families.core + families.light + families.feeding))
    assert set(trophic.predict(table, model=model)["drivers"].str[:7]) <= set(planted)


def test_the_taxon_filter_on_a_finished_table(table, model, cruise, tmp_path):
    taxa = ["Fictomonas mutabilis CCMP0", "Copepoda_ficta", "Fictomonas", "Nemo", "101"]
    rows, taxonomy = table[:5].assign(species=taxa), cruise[0] / "taxonomy"
    checked = trophic.predict(rows, model=model, taxonomy=taxonomy)
    assert checked["status"].tolist() == [
        "predicted",
        "excluded clade: Metazoa",
        "above species level",
        "not in the taxonomy",
        "predicted",
    ]
    assert checked["species"].tolist()[::4] == ["Fictomonas mutabilis", "Fictomonas viridis"]
    from_sheet = trophic.predict(
        table[:5], model=model, taxonomy=taxonomy, samples=rows[["sample", "species"]]
    )
    pd.testing.assert_frame_equal(from_sheet, checked)
    assert set(trophic.predict(rows, model=model)["protist_filter"]) == {"not applied: no taxonomy was given"}
    trophic.predict(table, tmp_path, model=model, taxonomy=taxonomy)
    assert "filter was not applied: the rows have no species" in (tmp_path / "report.html").read_text()


def test_values_that_are_not_tpm(table, model):
    values = table.set_index("sample")
    with pytest.raises(InputError, match="logarithms or fractions"):
        trophic.predict(np.log2(values + 1), model=model)
    with pytest.raises(InputError, match="12 of its 12 rows sum to over a million"):
        trophic.predict(values * 2, model=model)
    values.loc["Total"] = values.sum()
    assert trophic.predict(values, model=model)["status"].tolist()[-2:] == [
        "predicted",
        "not TPM: sums to over a million",
    ]
    with pytest.raises(InputError, match="none of the model's Pfams"):
        trophic.predict(values.rename(columns=lambda name: name.replace("PF9", "PF0")), model=model)


def test_a_short_cut_table_is_refused_for_a_model_that_needs_more(table, model):
    with pytest.raises(InputError, match="did not look for 'PF90026'"):
        trophic.predict(table.rename(columns={"PF90026": "other_or_no_pfam"}), model=model)


def test_users_text_stays_text_in_the_report(table, model, tmp_path):
    rows = table.assign(sample=table["sample"] + "<script>", species="<b>", group='"><i>')
    assert trophic.run(rows, tmp_path, model=model).consensus["species"].tolist() == ["<b>"]
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page and '"><i>' not in page and "&lt;script&gt;" in page


def test_a_stored_model_of_format_1_opens():
    expected = json.loads((STORED / "expected.json").read_text())
    predictions = trophic.predict(pd.DataFrame(expected["table"]), model=STORED)
    assert predictions[CALLS].to_dict("list") == expected["predictions"]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (
            "model.json",
            lambda data: data.replace(b'"format_version": 1', b'"format_version": 9'),
            "later txinfer",
        ),
        (
            "model.json",
            lambda data: json.dumps({**json.loads(data), "pfams": ["PF90001"]}).encode(),
            "do not fit",
        ),
        ("trees.npz", lambda data: data[:200], "damaged"),
    ],
)
def test_a_damaged_model(table, model, tmp_path, name, damage, message):
    copy = shutil.copytree(model, tmp_path / "model")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        trophic.predict(table, model=copy)


def test_the_commands_in_turn_share_a_folder_and_equal_run(txinfer, cruise, tmp_path):
    folder, out = cruise[0], tmp_path / "steps"
    sheet, model = folder / "samples.tsv", ["--model", folder / "model"]
    tables = [
        "--lca",
        folder / "lca.tsv",
        "--pfam-hits",
        folder / "pfam_hits.tsv",
        "--taxonomy",
        folder / "taxonomy",
    ]
    txinfer("trophic", "tpm", sheet, *tables, "-o", out)
    txinfer("trophic", "coverage", out / "tpm.tsv", *model, "-o", out)
    txinfer("trophic", "predict", out / "tpm.tsv", *model, "-o", out)
    txinfer("trophic", "consensus", out / "predictions.tsv", "--samples", sheet, "-o", out)
    txinfer("trophic", "run", sheet, *tables, *model, "-o", tmp_path / "run")
    assert {path.name: path.read_bytes() for path in out.glob("*.?sv")} == {
        path.name: path.read_bytes() for path in (tmp_path / "run").glob("*.?sv")
    }
    txinfer("trophic", "predict", out / "tpm.tsv", *model, "--min-coverage", 0, "-o", out)
    assert (out / "tpm.tsv").exists() and not (out / "consensus.tsv").exists()


def test_marprisms_example_with_a_model_of_the_real_rows(txinfer, data, real_model, tmp_path):
    folder = data / "trophic/marprism"
    txinfer("trophic", "coverage", folder / "exampleDataset.csv", "--references", folder, "-o", tmp_path)
    predictions = trophic.predict(
        folder / "exampleDataset.csv", tmp_path, model=real_model, references=folder
    )
    example = pd.read_csv(folder / "exampleDataset.csv")
    core = pd.read_csv(folder / "MarFERReT.v1.core_genes_eukaryota.csv")["pfam_id"].str[:7]
    found = (example.reindex(columns=core) > 0).sum(axis=1)
    assert trophic.read_results(tmp_path).coverage["core_genes_found"].tolist() == found.tolist()
    assert predictions["coverage"].tolist() == (found / 605).round(4).tolist()
    covered = trophic.coverage(folder / "exampleDataset.csv", references=folder)
    assert covered["core_genes_found"].tolist() == found.tolist()
    published = pd.read_csv(folder / "exampleDataset_trophicPredictions_toCompare.csv")["trophic_prediction"]
    assert (predictions["prediction"] == published).sum() > (published == "Phot").sum()


@pytest.mark.may_skip
def test_marprisms_twenty_example_predictions(data, tmp_path):
    folder = data / "trophic/marprism"
    if not (folder / "trainingDataMarPRISM.csv").exists():
        pytest.skip("real data: trainingDataMarPRISM.csv is not in trophic/marprism")
    references = tmp_path / "references"
    references.mkdir()
    for path in folder.glob("*.csv"):
        shutil.copy(path, references)
    trophic.predict(folder / "exampleDataset.csv", tmp_path / "out", references=references)
    theirs = pd.read_csv(folder / "exampleDataset_trophicPredictions_toCompare.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/trophicPredictions.csv"), theirs)
