import pandas as pd
import pytest

from txinfer import platforms
from txinfer.platforms.demo import prepare


@pytest.mark.slow
def test_the_study_fans_out_and_equals_the_command(data, nextflow, same_tables, tmp_path):
    folder = data / "platforms/brca_matched"
    tables = {"array": folder / "array.tsv.gz", "rnaseq": folder / "rnaseq_log.tsv.gz"}
    options = {**tables, "label": "subtype", "methods": "tdm,npn", "repeats": 2, "step": 50}
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    ran = nextflow("--platforms", folder / "labels.tsv", "--study", "--method", "npn", *flags)
    assert sorted(ran["PLATFORMS_TITRATE"]) == ["npn 1", "npn 2", "tdm 1", "tdm 2"]
    results = platforms.run_study(tmp_path / "command", labels=folder / "labels.tsv", **options)
    same_tables(tmp_path / "out/platforms/study", tmp_path / "command")
    assert results["methods"]["kappa"].min() > 0.6


@pytest.mark.slow
def test_differential_expression_finds_the_sex_linked_genes(data, nextflow, tmp_path):
    folder = data / "platforms/hapmap_matched"
    tables = "--array", folder / "array.tsv.gz", "--rnaseq", folder / "rnaseq_counts_argonne.tsv.gz"
    nextflow("--platforms", folder / "labels.tsv", *tables, "--group", "sex")
    found = pd.read_table(tmp_path / "out/platforms/differential/differential.tsv")
    assert {6192, 8653, 9086, 7404, 8287} <= set(found["gene"][:8])


def test_calibrating_applying_and_clearing_what_an_earlier_model_made(nextflow, tmp_path):
    inputs, out = tmp_path / "it's here", tmp_path / "out/platforms"
    truth = prepare(inputs, seed=1).labels["subtype"][90:].to_list()
    fitting = "--platforms", inputs / "labels.tsv", "--array", inputs / "array.tsv"
    new = "--new_samples", inputs / "new_samples.tsv", "--platform", "rnaseq"
    nextflow(*fitting, *new, "--calibration", inputs / "rnaseq.tsv")
    predictions = (out / "new_samples/predictions.tsv").read_bytes()
    assert (pd.read_table(out / "new_samples/predictions.tsv")["prediction"] == truth).mean() >= 0.85
    assert set(nextflow("--platforms_model", out / "calibrated", *new)) == {"PLATFORMS_APPLY", "INDEX_PAGE"}
    assert (tmp_path / "out/index.html").read_text().count("an earlier run") == 2
    assert (out / "new_samples/predictions.tsv").read_bytes() == predictions
    (tmp_path / "out/index.html").write_text("mine")
    nextflow(*fitting[2:])
    assert (tmp_path / "out/index.html").read_text() == "mine"
    assert (tmp_path / "out/txinfer.html").read_text().count("report.html") == 1
    assert sorted(path.name for path in out.rglob("*.tsv")) == [
        "left_out.tsv",
        "normalized.tsv",
        "samples.tsv",
    ]
