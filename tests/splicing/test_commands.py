"""`fit` and `run` from end to end."""

import json
import shutil

import pandas as pd
import pytest

from txinfer import splicing
from txinfer.core.provenance import checksum

TABLES = [
    "transcripts.tsv",
    "usage.tsv",
    "transcript_summary.tsv",
    "genes.tsv",
    "introns.tsv",
    "sample_summary.tsv",
]


def assert_no_conflicts(transcripts):
    ordered = transcripts.sort_values(["transcript", "start"])
    assert not (ordered["start"] < ordered.groupby("transcript")["end"].shift()).any()


def test_threads_input_form_and_interface_do_not_change_a_byte(txinfer, simulated, tmp_path):
    sheet, gtf = simulated / "samples.tsv", simulated / "genes.gtf"
    txinfer("splicing", "run", sheet, "--gtf", gtf, "-o", tmp_path / "a", "--threads", 1)
    txinfer(
        "splicing", "fit", "-p", tmp_path / "a/junctions", "--gtf", gtf, "-o", tmp_path / "b", "--threads", 3
    )
    splicing.run(sheet, tmp_path / "c", gtf=gtf)
    for name in TABLES:
        assert len({(tmp_path / run / name).read_bytes() for run in "abc"}) == 1, name
    assert not splicing.run(sheet, gtf=gtf, seed=1).usage.equals(splicing.read_results(tmp_path / "a").usage)
    record = json.loads((tmp_path / "a/run.json").read_text())
    assert {"path": str(gtf), "sha256": checksum(gtf)} in record["inputs"]
    assert (record["seed"], len(record["inputs"])) == (0, 18)


def test_bseej_flags_short_and_long_and_its_csv(txinfer, simulated, tmp_path):
    common = ["splicing", "fit", "--gtf", simulated / "genes.gtf"]
    values = ["GENE1", simulated / "samples.tsv", 2, 300, 0.5, 2, 3, 4]
    short, long = (
        "-g -p -k -i -e -a -r -s",
        "--gene --junction_path --clusters --max_iter --eta --alpha --r --s",
    )
    for flags, out in ((short, "-o"), (long, "--out_dir")):
        txinfer(
            *common,
            out,
            tmp_path / out,
            *(word for pair in zip(flags.split(), values, strict=True) for word in pair),
        )
        parameters = json.loads((tmp_path / out / "run.json").read_text())["parameters"]
        assert [parameters[name] for name in ("k", "max_iter", "eta", "alpha", "r", "s")] == values[2:]
    csv = pd.read_csv(tmp_path / "-o/bseej_GENE1_K_2.csv")
    assert list(csv) == ["gene", "trans_id", "index", "start", "end", "sample", "FPKM"]
    results = splicing.read_results(tmp_path / "-o")
    assert csv["FPKM"].sum() == results.introns.query("status == 'transcript'")["reads"].sum()
    assigned = csv[csv["FPKM"] > 0].assign(transcript="GENE1.T" + (csv["trans_id"] + 1).astype(str))
    assert len(assigned.merge(results.transcripts, on=["transcript", "start", "end"])) == len(assigned)


def test_names_stay_text_and_empty_samples_are_accounted_for(tmp_path):
    names = ["NA", "001", "<script>alert(1)</script>", 'a "b" $c/é']
    for number in range(4):
        (tmp_path / f"{number}.bed").write_text(
            f"NA\t10\t90\t.\t{9 * number}\t+\nNA\t10\t95\t.\t{20 * number}\t+\n"
        )
    pd.DataFrame({"sample": names, "junctions": [f"{n}.bed" for n in range(4)]}).to_csv(
        tmp_path / "s.csv", index=False
    )
    results = splicing.run(tmp_path / "s.csv", tmp_path / "out", gene="../<b>")
    assert set(results.usage["sample"]) == set(names[1:])
    assert results.sample_summary.set_index("sample").loc["NA", "status"] == "no junction reads"
    assert set(results.transcripts["chrom"]) == {"NA"}
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;script&gt;" in page
    assert page.count("<script") == 1  # the search box's
    assert "../<b>" not in page
    assert (tmp_path / "out/bseej_%2E.%2F%3Cb%3E_K_2.csv").exists()


def test_a_rerun_from_the_last_runs_junctions_keeps_them(simulated, tmp_path):
    splicing.run(simulated / "samples.tsv", tmp_path, gtf=simulated / "genes.gtf", gene="GENE1", k=1)
    splicing.fit(tmp_path / "junctions", tmp_path, gtf=simulated / "genes.gtf", gene="GENE1", k=2)
    assert [path.name for path in tmp_path.glob("*.csv")] == ["bseej_GENE1_K_2.csv"]
    assert len(list((tmp_path / "junctions").iterdir())) == 16


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-k 0", "--clusters is 0"),
        ("-e nan", "--eta is nan"),
        ("--preset old", "not one of 'default'"),
        ("--strand 3", "'xs'"),
    ],
)
def test_bad_options(txinfer, simulated, tmp_path, flags, message):
    assert (
        message
        in txinfer(
            "splicing", "run", simulated / "samples.tsv", "-o", tmp_path, *flags.split(), code=2
        ).stderr
    )


def test_one_damaged_sample_leaves_no_results(txinfer, simulated, tmp_path):
    shutil.copytree(simulated, tmp_path / "in")
    (tmp_path / "in/S0009.bam").write_bytes((simulated / "S0009.bam").read_bytes()[:-500])
    assert (
        "S0009.bam"
        in txinfer("splicing", "run", tmp_path / "in/samples.tsv", "-o", tmp_path / "out", code=2).stderr
    )
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("options", [{}, {"k": 1, "max_iter": 1000, "eta": 0.01, "alpha": 1}])
def test_a2ml1(data, options):
    results = splicing.fit(data / "splicing/A2ML1.zip", gene="A2ML1", **options)
    assert results.genes.loc[0, ["introns", "samples", "reads"]].tolist() == [26, 462, 247_203]
    assert len(results.sample_summary) == 800
    assert len(results.transcript_summary) == options.get("k", 2)
    assert_no_conflicts(results.transcripts)


def test_a_leafcutter_matrix(data):
    results = splicing.fit(next(data.glob("splicing/geuvadis_chr1/*.gz")))
    assert (len(results.sample_summary), len(results.introns)) == (58, 999)
    assert results.introns.loc[0, ["start", "end"]].tolist() == [14829, 14969]
    assert_no_conflicts(results.transcripts)


def test_gtex_genes_with_a_known_switch_between_tissues(data):
    folder = data / "splicing/gtex_chr10"
    results = splicing.fit(folder, gtf=folder / "chr10_minimal.gtf.gz", gene="ENSG00000197746")  # PSAP
    usage = results.usage[results.usage["transcript"].str.endswith(".T1")]
    in_brain = usage["sample"].str.startswith("Brain")
    assert abs(usage.loc[in_brain, "proportion"].mean() - usage.loc[~in_brain, "proportion"].mean()) > 0.5
