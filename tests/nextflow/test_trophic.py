import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from txinfer import trophic
from txinfer.trophic import demo
from txinfer.trophic.quantify.annotations import read_hits
from txinfer.trophic.simulate.sequences import write_sequences


@pytest.fixture(scope="module")
def programs():
    for program in ("fastp", "rnaspades.py", "kallisto", "diamond", "hmmsearch", "hmmbuild"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not on the PATH")


@pytest.fixture(scope="module")
def sequenced(programs, cruise, tmp_path_factory):
    """The demo's community as reads; and its references, as flags. The taxonomy has the rank `domain`."""
    folder = tmp_path_factory.mktemp("sequenced") / "my data's (é)"
    folder.mkdir()
    write_sequences(folder, np.random.default_rng(1), cruise[1], pairs=10_000)
    flags = [
        "--pfam",
        folder / "pfam.hmm",
        "--marferret",
        folder / "reference.faa",
        "--taxon_map",
        folder / "taxon_map.tsv",
    ]
    assert "domain" in (cruise[0] / "taxonomy/nodes.dmp").read_text()
    return folder, [*flags, "--taxonomy", cruise[0] / "taxonomy", "--model", cruise[0] / "model"]


def test_from_reads_to_the_planted_modes(nextflow, same_tables, sequenced, cruise, tmp_path):
    folder, flags = sequenced
    flags, out = ["-resume", "--trophic", folder / "reads.tsv", *flags], tmp_path / "out/trophic"
    assert len(nextflow(*flags, "--shards", 3)["HMMSEARCH"]) == 3
    results = trophic.read_results(out)
    assert demo.recovered(results, cruise[1]) == 8
    assert set(results.taxa["status"]) >= {"excluded clade: Metazoa", "above species level"}
    assert set(results.predictions.query("species == 'Fictomonas rara'")["status"]) == {"low coverage"}
    assert json.loads((out / "run.json").read_text())["versions"].keys() >= {
        "fastp",
        "kallisto",
        "diamond",
        "hmmsearch",
    }
    assert nextflow(*flags, "--shards", 3) == {}

    annotations = {"lca": out / "annotation/lca.tsv", "pfam_hits": out / "annotation/pfam_hits.tbl"}
    trophic.run(
        out / "counts",
        tmp_path / "command",
        **annotations,
        samples=folder / "reads.tsv",
        taxonomy=cruise[0] / "taxonomy",
        model=cruise[0] / "model",
    )
    same_tables(out, tmp_path / "command")

    short_cut, hits = pd.read_csv(out / "tpm.tsv", sep="\t"), read_hits(annotations["pfam_hits"])
    rivals = ~hits.rows["pfam"].map("PF{}".format).isin(hits.searched)
    assert rivals.any()
    assert "RNASPADES" not in nextflow(*flags, "--pfam_search", "full")
    full, needed = pd.read_csv(out / "tpm.tsv", sep="\t"), short_cut.columns[:-1]
    assert len(full.columns) > len(short_cut.columns)
    pd.testing.assert_frame_equal(short_cut[needed], full[needed], check_exact=True)
    pd.testing.assert_frame_equal(trophic.read_results(out).predictions, results.predictions)


@pytest.mark.slow
def test_lanes_single_ends_assembly_groups_and_an_empty_sample(nextflow, sequenced, tmp_path):
    folder, flags = sequenced
    junk = "".join(
        f"@r\n{''.join(np.random.default_rng(n).choice(list('ACGT'), 100))}\n+\n{'I' * 100}\n"
        for n in range(20)
    )
    (tmp_path / "junk.fq").write_text(junk)
    (tmp_path / "lane.fq").write_bytes(gzip.decompress((folder / "north_B_1.fastq.gz").read_bytes()).rstrip())
    rows = [
        ("n $1", tmp_path / "lane.fq", "", "far north"),
        ("n $1", folder / "north_A_1.fastq.gz", "", "far north"),
        ("blank", tmp_path / "junk.fq", "", "far north"),
        *(
            (name, folder / f"{name}_1.fastq.gz", folder / f"{name}_2.fastq.gz", "south")
            for name in ("south_A", "south_B")
        ),
    ]
    pd.DataFrame(rows, columns=["sample", "fastq_1", "fastq_2", "Assembly group"]).to_csv(
        tmp_path / "sheet.csv", index=False
    )
    assert len(nextflow("--trophic", "sheet.csv", *flags, "--fragment_length", 220)["RNASPADES"]) == 2
    logs = pd.read_table(tmp_path / "out/multiqc/statistics.tsv", index_col="Sample")
    assert logs.filter(regex="^(fastp|kallisto)").loc["south_A"].notna().all()
    assert len(logs) == 4
    results = trophic.read_results(tmp_path / "out/trophic")
    assert results.sample_summary.set_index("sample")["status"]["blank"] == "no reads"
    assert results.sample_summary.set_index("sample")["reads"]["n $1"] > 15_000
    assert results.predictions.query("species == 'Simulophaga vorax'")["prediction"].tolist() == ["Het"] * 3


@pytest.mark.slow
def test_the_real_contigs_profiles_and_taxonomy(nextflow, programs, data, real_model, tmp_path):
    folder, out = data / "trophic/upstream_of_tpm", tmp_path / "out/trophic"
    names = [
        line[1:].split()[0]
        for line in gzip.decompress((folder / "contigs.fna.gz").read_bytes()).decode().splitlines()
        if line[0] == ">"
    ]
    counts = np.random.default_rng(0).integers(1, 50, len(names))
    pd.DataFrame({"target_id": names, "length": 700, "a": counts}).to_csv(
        tmp_path / "counts.csv", index=False
    )
    (tmp_path / "sheet.csv").write_text("sample,group\na,1\n")
    flags = [
        "-resume",
        "--trophic",
        "sheet.csv",
        "--counts",
        "counts.csv",
        "--assembly",
        folder / "contigs.fna.gz",
    ]
    flags += ["--pfam", folder / "Pfam35_subset.hmm.gz", "--marferret", folder / "reference.pep.fa.gz"]
    flags += [
        "--taxon_map",
        folder / "reference.accession2taxid",
        "--taxonomy",
        folder,
        "--model",
        real_model,
    ]
    nextflow(*flags, "--references", data / "trophic/marprism", "--shards", 2)
    ours, theirs = (
        pd.read_csv(path, sep="\t", header=None, index_col=0)[1]
        for path in (out / "annotation/lca.tsv", folder / "contigs.lca.tab")
    )
    assert (ours[theirs.index[theirs > 0]] == theirs[theirs > 0]).mean() > 0.95

    tables = {
        "lca": folder / "contigs.lca.tab",
        "pfam_hits": folder / "contigs.domtblout",
        "taxonomy": folder,
    }
    trophic.run(
        tmp_path / "counts.csv",
        tmp_path / "given",
        **tables,
        model=real_model,
        references=data / "trophic/marprism",
    )
    short_cut, given = (
        pd.read_csv(each / "tpm.tsv", sep="\t", index_col="species") for each in (out, tmp_path / "given")
    )
    shared = short_cut.columns.intersection(given.columns)[3:]
    assert (given[shared] > 0).to_numpy().sum() >= 10
    pd.testing.assert_frame_equal(short_cut[shared], given[shared], check_dtype=False)
    assert set(trophic.read_results(out).predictions["status"]) == {"low coverage"}
    assert "has no profile for" in (out / "report.html").read_text()


@pytest.mark.parametrize("as_text", ["true", pytest.param("false", marks=pytest.mark.slow)])
def test_from_a_tpm_table_in_the_output_folder(nextflow, same_tables, cruise, tmp_path, as_text):
    demo.run(cruise[0], tmp_path / "out/trophic", threads=1)
    table, sheet, model = tmp_path / "out/trophic/tpm.tsv", cruise[0] / "samples.tsv", cruise[0] / "model"
    flags = ["--tpm", table, "--trophic", sheet, "--model", model, "--min_coverage", 0, "--group", "sample"]
    assert len(nextflow(*flags, NXF_DISABLE_PARAMS_TYPE_DETECTION=as_text)) == 7
    trophic.run(table, tmp_path / "command", samples=sheet, model=model, min_coverage=0, group="sample")
    shutil.copy(table, tmp_path / "command")
    same_tables(tmp_path / "out/trophic", tmp_path / "command")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--trophic", "samples.tsv"], "Add --taxonomy"),
        pytest.param(
            ["--trophic", "samples.tsv", "--taxonomy", "taxonomy", "--lca", "lca.tsv"],
            "Add --assembly",
            marks=pytest.mark.slow,
        ),
        pytest.param(["--trophic", "training.tsv"], "Give it as --tpm", marks=pytest.mark.slow),
        pytest.param(["--tpm", "training.tsv"], "trainingDataMarPRISM.csv", marks=pytest.mark.slow),
    ],
)
def test_faults_stop_the_run_before_any_work(nextflow, cruise, flags, message):
    assert message in nextflow(
        *(flag if flag.startswith("--") else cruise[0] / flag for flag in flags), fails=True
    )


@pytest.mark.slow
def test_building_a_model(nextflow, cruise, tmp_path):
    table = pd.read_csv(cruise[0] / "training.tsv", sep="\t")
    table[:70].to_csv(tmp_path / "training.csv", index=False)
    table[70:].to_csv(tmp_path / "cultures.csv", index=False)
    nextflow(
        "--trophic_training",
        "training.csv",
        "--cultures",
        "cultures.csv",
        "--core_genes",
        cruise[0] / "core_genes.txt",
        "--folds",
        2,
    )
    out = tmp_path / "out/trophic_model"
    trophic.select(tmp_path / "training.csv", tmp_path / "command")
    assert (out / "selection/importance.tsv").read_bytes() == (
        tmp_path / "command/importance.tsv"
    ).read_bytes()
    assert pd.read_csv(out / "evaluation/folds.tsv", sep="\t")[["selected", "tuned"]].all(axis=None)
    scored = pd.read_csv(out / "cultures/cultures.tsv", sep="\t")["prediction"]
    assert (
        trophic.predict(tmp_path / "cultures.csv", model=out / "model")["prediction"].tolist()
        == scored.tolist()
    )


@pytest.mark.slow
def test_every_stub_runs(nextflow, sequenced):
    folder, flags = sequenced
    training = ["--trophic_training", folder / "reads.tsv", "--cultures", folder / "reads.tsv"]
    assert len(nextflow("-stub", "--trophic", folder / "reads.tsv", *flags, *training)) == 25
