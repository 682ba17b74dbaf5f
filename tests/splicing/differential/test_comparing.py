import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest

from txinfer import splicing
from txinfer.core.errors import InputError
from txinfer.splicing import analysis
from txinfer.splicing.cohort.annotation import read_annotation, transcript_introns
from txinfer.splicing.results.browser import against_annotation


@pytest.fixture(scope="module")
def fitted(simulated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    return folder, splicing.run(simulated / "samples.tsv", folder, gtf=simulated / "genes.gtf")


def sheet_of(folder, **columns):
    size = len(next(iter(columns.values())))
    pd.DataFrame({"sample": [f"S{n + 1:04d}" for n in range(size)], **columns}).to_csv(
        folder / "sheet.csv", index=False
    )
    return folder / "sheet.csv"


def test_the_command_finds_the_gene_that_the_groups_were_made_from(txinfer, fitted, tmp_path):
    folder = shutil.copytree(fitted[0], tmp_path / "fit")
    usage = fitted[1].usage.query("transcript == 'GENE3.T1'")["proportion"]
    groups = (usage > usage.median()).map({True: "<high>", False: "low"}).tolist()
    sheet = sheet_of(tmp_path, Condition=[*groups[:-1], ""])
    txinfer("splicing", "test", folder, "--samples", sheet, "--group", "condition")
    results = splicing.read_results(folder)
    assert list(results.differential.columns[:3]) == ["gene", "p_value", "q_value"]
    assert set(results.differential["gene"]) == set(results.genes["gene"])
    assert results.differential.loc[0, "gene"] == "GENE3"
    assert results.differential_transcripts.query("transcript == 'GENE3.T1'")["upper"].item() < 0
    assert "S0016\t\tno group" in (folder / "differential_samples.tsv").read_text()
    page = (folder / "report.html").read_text()
    assert "&lt;high&gt;" in page and "<high>" not in page

    txinfer("splicing", "plot", folder, "-g", "gene3", "-o", tmp_path / "gene.svg")
    assert {"<high>", "low"} <= set(ElementTree.parse(tmp_path / "gene.svg").getroot().itertext())
    assert (
        "Did you mean"
        in txinfer("splicing", "plot", folder, "-g", "GENE33", "-o", tmp_path / "x.svg", code=2).stderr
    )


def test_a_new_fit_removes_the_old_test(fitted, simulated, tmp_path):
    folder = shutil.copytree(fitted[0], tmp_path / "fit")
    splicing.test(folder, samples=sheet_of(tmp_path, group=list("ab" * 8)), group="group")
    assert (
        splicing.run(
            simulated / "samples.tsv", folder, gtf=simulated / "genes.gtf", gene="GENE1"
        ).differential
        is None
    )


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"group": list("abbb")}, {}, "unreplicated.*'a' has 1"),
        ({"group": list("aaAA")}, {}, "no comparison"),
        ({"group": list("aabb"), "batch": list("xxyy")}, {"covariates": "batch"}, "confounded.*'batch'"),
        (
            {"group": list("aabb"), "batch": list("xxyy"), "site": list("pqpq")},
            {"covariates": ["batch", "site"]},
            "confounded.*'batch'",
        ),
        ({"group": list("aaabbb"), "dose": [1, 1, 1, 5, 5, 5]}, {"numeric_covariates": "dose"}, "confounded"),
        (
            {"group": list("abababab"), "age": [3, 3, 5, 5, 6, 7, 8, 9]},
            {"covariates": "age"},
            "--numeric-covariates",
        ),
        (
            {"group": list("aabb"), "batch": ["x", "y", "", "y"]},
            {"covariates": "batch"},
            "'S0003' has no value",
        ),
        ({"group": list("aabb")}, {"reference": "c"}, "no group 'c'"),
        ({"grop": list("aabb")}, {}, "does not have"),
        ({"group": list("ab" * 9)}, {}, "the fit lacks 'S0017', 'S0018'"),
    ],
)
def test_faulty_designs(fitted, tmp_path, columns, options, message):
    with pytest.raises(InputError, match=message):
        splicing.test(
            fitted[0], tmp_path / "out", samples=sheet_of(tmp_path, **columns), group="group", **options
        )
    assert not (tmp_path / "out").exists()


def test_a_gene_whose_fit_fails_costs_no_other_its_result(simulated, fitted, monkeypatch):
    fit_gene = analysis.fit_gene
    monkeypatch.setattr(
        analysis, "fit_gene", lambda gene, model: 1 / 0 if gene.id == "GENE2" else fit_gene(gene, model)
    )
    results = splicing.run(simulated / "samples.tsv", gtf=simulated / "genes.gtf")
    assert results.genes.query("status != 'fitted'")[["gene", "status"]].to_numpy().tolist() == [
        ["GENE2", "the fit failed"]
    ]
    pd.testing.assert_frame_equal(
        results.usage, fitted[1].usage.query("gene != 'GENE2'").reset_index(drop=True)
    )


def test_the_browser_files_hold_the_transcripts_introns(fitted):
    folder, results = fitted
    expected = set(results.transcripts[["transcript", "start", "end"]].itertuples(index=False, name=None))
    from_gtf = transcript_introns(read_annotation(folder / "transcripts.gtf").exons)
    assert set(from_gtf[["transcript", "start", "end"]].itertuples(index=False, name=None)) == expected
    from_bed = set()
    for fields in map(str.split, (folder / "transcripts.bed").read_text().splitlines()):
        sizes, offsets = (list(map(int, fields[column].split(","))) for column in (10, 11))
        assert (len(fields), len(sizes), offsets[0], int(fields[1]) + offsets[-1] + sizes[-1]) == (
            12,
            int(fields[9]),
            0,
            int(fields[2]),
        )
        for size, offset, following in zip(sizes, offsets, offsets[1:], strict=False):
            from_bed.add(
                (fields[3].partition("|")[0], int(fields[1]) + offset + size, int(fields[1]) + following)
            )
    assert from_bed == expected


def test_known_and_novel():
    def introns(**chains):
        rows = [("g", name, start, start + 5) for name, starts in chains.items() for start in starts]
        return pd.DataFrame(rows, columns=["gene", "transcript", "start", "end"])

    found = against_annotation(
        introns(a=[10, 20], b=[20, 30], c=[10, 30], d=[10, 40]), introns(long=[10, 20, 30], short=[10, 20])
    )
    assert found.to_numpy().tolist() == [
        ["known", "short"],
        ["part of known", "long"],
        ["novel combination", ""],
        ["novel intron", ""],
    ]


def test_random_labels_on_geuvadis(data, tmp_path):
    samples = splicing.fit(
        next(data.glob("splicing/geuvadis_chr1/*counts_sample.gz")), tmp_path
    ).sample_summary["sample"]
    p_values = []
    for seed in range(15):
        pd.DataFrame({"sample": samples.sample(frac=1, random_state=seed), "group": list("ab" * 29)}).to_csv(
            tmp_path / "sheet.csv"
        )
        p_values.append(
            splicing.test(tmp_path, samples=tmp_path / "sheet.csv", group="group")["p_value"].dropna()
        )
    assert 0.03 <= (pd.concat(p_values) < 0.05).mean() <= 0.07
