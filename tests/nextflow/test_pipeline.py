import dataclasses
import gzip
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from txinfer import __version__, pseudotime, splicing
from txinfer.pseudotime import demo as pseudotime_demo
from txinfer.splicing.settings import CohortSettings, DesignSettings, JunctionSettings, ModelSettings
from txinfer.trophic import demo as trophic_demo

REPOSITORY = Path(__file__).parents[2]


def write_sheet(path, rows):
    pd.DataFrame(rows).to_csv(path, index=False)
    return path


def test_config_schema_and_settings_name_the_same_parameters():
    config = (REPOSITORY / "nextflow.config").read_text()
    declared = set(
        re.findall(r"^    (\w+) =", re.search(r"params \{.*?\}", config, re.DOTALL)[0], re.MULTILINE)
    )
    groups = json.loads((REPOSITORY / "nextflow_schema.json").read_text())["$defs"].values()
    keywords = {"transient", "switch"}
    assert declared | keywords == {name for group in groups for name in group["properties"]}
    kinds = JunctionSettings, CohortSettings, ModelSettings, DesignSettings
    settings = {field.name for kind in kinds for field in dataclasses.fields(kind)} - {"k"} | {"clusters"}
    assert settings <= declared & set(
        re.findall(r"'(\w+)'", (REPOSITORY / "workflows/splicing.nf").read_text())
    )
    assert f"version = '{__version__}'" in config


def test_the_test_profile_equals_the_command(nextflow, same_tables, simulated, cruise, tmp_path):
    assert len(nextflow(profile="test")["SPLICING_FIT"]) == 3
    splicing.run(simulated / "samples.tsv", tmp_path / "command", gtf=simulated / "genes.gtf")
    same_tables(tmp_path / "out/splicing", tmp_path / "command")
    trophic_demo.run(cruise[0], tmp_path / "trophic", threads=1)
    same_tables(tmp_path / "out/trophic", tmp_path / "trophic")
    pseudotime_demo.prepare(tmp_path / "cells", seed=0)
    pseudotime.fit(tmp_path / "cells/qpcr.tsv", tmp_path / "fit", markers=tmp_path / "cells/markers.tsv")
    same_tables(tmp_path / "out/pseudotime/qpcr", tmp_path / "fit")
    assert len(pd.read_table(tmp_path / "out/platforms/new_samples/predictions.tsv")) == 30
    assert (pd.read_table(tmp_path / "out/loops/rows.tsv")["status"] == "ok").sum() == 100
    links = re.findall('href="(.*?)"', (tmp_path / "out/index.html").read_text())
    assert len(links) == 8
    assert all((tmp_path / "out" / link).is_file() for link in links)


@pytest.mark.parametrize("as_text", [pytest.param("true", marks=pytest.mark.slow), "false"])
def test_parameters_and_awkward_names_arrive_whole(nextflow, same_tables, simulated, tmp_path, as_text):
    folder = tmp_path / "my data's (é) [1]"
    folder.mkdir()
    shutil.copy(simulated / "S0001.bam", folder / "a 'b' & c;.bam")
    splicing.run(simulated / "samples.tsv", folder / "old", gene="GENE1", gtf=simulated / "genes.gtf", k=1)
    rows = [{"sample": "$(touch pwned) 'x' \"é\"/<b>", "bam": "a 'b' & c;.bam"}]
    rows += [
        {"sample": name, "junctions": f"old/junctions/S000{n}.bed"} for n, name in enumerate(["NA", "001"], 2)
    ]
    sheet = write_sheet(folder / "my sheet.csv", rows)
    nextflow(
        *(
            "--splicing",
            sheet,
            "--gtf",
            simulated / "genes.gtf",
            "--gene",
            "GENE2",
            "--clusters",
            2,
            "--shards",
            4,
        ),
        *(
            "--strand",
            0,
            "--min_anchor",
            9,
            "--fragments",
            "false",
            "--primary_only",
            "--seed",
            5,
            "--eta",
            0.5,
        ),
        NXF_DISABLE_PARAMS_TYPE_DETECTION=as_text,
    )
    options = {
        "gene": "GENE2",
        "k": 2,
        "min_anchor": 9,
        "primary_only": True,
        "fragments": False,
        "seed": 5,
        "eta": 0.5,
    }
    splicing.run(sheet, tmp_path / "command", gtf=simulated / "genes.gtf", **options)
    same_tables(tmp_path / "out/splicing", tmp_path / "command")
    assert (
        json.loads((tmp_path / "out/splicing/run.json").read_text())["parameters"].items() >= options.items()
    )
    assert not list(tmp_path.rglob("pwned"))


@pytest.mark.without_images
def test_reruns_leave_nothing_stale_and_new_code_is_not_resumed(nextflow, simulated, project, tmp_path):
    rows = [{"sample": name, "bam": simulated / f"S000{n}.bam"} for n, name in enumerate("abc", 1)]
    out = tmp_path / "out/splicing"

    def run(*more):
        sheet = tmp_path / "sheet.csv"
        return nextflow(
            "-resume",
            "--splicing",
            sheet,
            "--gtf",
            simulated / "genes.gtf",
            "--gene",
            "GENE1",
            *more,
            project=project,
        )

    write_sheet(tmp_path / "sheet.csv", rows)
    run("--clusters", 1)
    (out / "junctions/notes.txt").write_text("mine")
    write_sheet(tmp_path / "sheet.csv", [rows[0], {"sample": "b", "junctions": out / "junctions/b.bed"}])
    assert "SPLICING_JUNCTIONS" not in run("--clusters", 2)
    assert sorted(path.name for path in out.glob("junctions/*")) == ["a.bed", "b.bed", "notes.txt"]
    assert [path.name for path in out.glob("*.csv")] == ["bseej_GENE1_K_2.csv"]

    with (project / "src/txinfer/splicing/analysis.py").open("a") as source:
        source.write("# an upgrade\n")
    assert len(run("--clusters", 2)) == 6


@pytest.mark.parametrize(
    ("row", "flags", "message"),
    [
        ({"bam": "absent.bam"}, [], "row 3, column 'bam': there is no file"),
        pytest.param({"bam": "sheet.csv"}, ["--clusters", "0"], "--clusters is 0", marks=pytest.mark.slow),
        pytest.param({"fastq_1": "sheet.csv"}, [], "Add --fasta", marks=pytest.mark.slow),
        pytest.param({"bam": "sheet.csv"}, ["--group", "bam"], "unreplicated", marks=pytest.mark.slow),
        ({"bam": "sheet.csv"}, ["--gft", "genes.gtf"], "no parameter --gft"),
        pytest.param(
            {"bam": "sheet.csv"}, ["--min-anchor", "8"], "no parameter --min-anchor", marks=pytest.mark.slow
        ),
    ],
)
def test_faults_stop_the_run_before_any_work(nextflow, simulated, tmp_path, row, flags, message):
    sheet = write_sheet(
        tmp_path / "sheet.csv", [{"sample": "a", "bam": simulated / "S0001.bam"}, {"sample": "b", **row}]
    )
    assert message in nextflow("--splicing", sheet, *flags, fails=True)
    assert not (tmp_path / "out/splicing").exists()


@pytest.mark.without_images
@pytest.mark.slow
def test_a_missing_program_is_reported_before_any_work(nextflow, simulated, tmp_path):
    (tmp_path / "path").mkdir()
    for folder in filter(Path.is_dir, map(Path, os.environ["PATH"].split(os.pathsep))):
        for program in folder.iterdir():
            if program.name != "STAR" and not os.path.lexists(tmp_path / "path" / program.name):
                (tmp_path / "path" / program.name).symlink_to(program.absolute())
    sheet = write_sheet(tmp_path / "sheet.csv", [{"sample": "a", "fastq_1": "sheet.csv"}])
    message = nextflow("--splicing", sheet, "--fasta", sheet, fails=True, PATH=str(tmp_path / "path"))
    assert "STAR is not on the PATH" in message


@pytest.mark.slow
def test_every_stub_runs(nextflow, star, tmp_path):
    sheet = write_sheet(tmp_path / "sheet.csv", [{"sample": "a", "fastq_1": "sheet.csv"}])
    assert len(nextflow("-stub", "--splicing", sheet, "--fasta", sheet)) == 9


def test_lanes_of_single_end_fasta_and_fastq(nextflow, star, tmp_path):
    rng = np.random.default_rng(0)
    left, intron, right = ("".join(rng.choice(list("ACGT"), size)) for size in (3000, 400, 3000))
    (tmp_path / "g.fa.gz").write_bytes(gzip.compress(f">c\n{left}GT{intron}AG{right}\n".encode()))
    reads = [(left + right)[start : start + 80] for start in range(2945, 2975)]
    (tmp_path / "1,a.fa").write_text("".join(f">r\n{read}\n" for read in reads[:10]))
    (tmp_path / "2.fa.gz").write_bytes(
        gzip.compress("".join(f">r\n{read}\n" for read in reads[10:]).encode())
    )
    (tmp_path / "3.fq").write_text("".join(f"@r\n{read}\n+\n{'I' * 80}\n" for read in reads[:7]))
    rows = [
        {"sample": sample, "fastq_1": name}
        for sample, name in (("a", "1,a.fa"), ("b", "3.fq"), ("a", "2.fa.gz"))
    ]
    nextflow("--splicing", write_sheet(tmp_path / "sheet.csv", rows), "--fasta", "g.fa.gz")
    results = splicing.read_results(tmp_path / "out/splicing")
    assert results.transcripts[["start", "end", "strand"]].to_numpy().tolist() == [[3000, 3404, "+"]]
    assert results.sample_summary["reads"].tolist() == [30, 7]
    assert pd.read_table(tmp_path / "out/multiqc/statistics.tsv")["Sample"].tolist() == ["a", "b"]
    assert {"STAR", "multiqc"} <= set(pd.read_table(tmp_path / "out/pipeline_info/versions.tsv")["tool"])


@pytest.mark.slow
def test_arabidopsis_from_reads(nextflow, same_tables, star, data, tmp_path):
    folder, out = data / "alignments/arabidopsis", tmp_path / "out/splicing"
    runs = ["SRR446031", "SRR446039", "SRR446043", "SRR446027"]
    rows = [{"sample": run, **{f"fastq_{n}": folder / f"{run}_{n}.fastq.gz" for n in (1, 2)}} for run in runs]
    references = {"gtf": folder / "tair10.gff", "fasta": folder / "tair10.fasta"}
    flags = [
        "-resume",
        "--splicing",
        tmp_path / "sheet.csv",
        "--gtf",
        references["gtf"],
        "--fasta",
        references["fasta"],
    ]

    write_sheet(tmp_path / "sheet.csv", rows[:3])
    assert len(nextflow(*flags)["STAR_ALIGN"]) == 3
    assert nextflow(*flags) == {}
    write_sheet(tmp_path / "sheet.csv", rows)
    ran = nextflow(*flags)
    assert ran["STAR_ALIGN"] == ran["SPLICING_JUNCTIONS"] == ["SRR446027"]
    assert "STAR_INDEX" not in ran

    bams = write_sheet(
        tmp_path / "bams.csv", [{"sample": run, "bam": out / f"alignments/{run}.bam"} for run in runs]
    )
    results = splicing.run(bams, tmp_path / "command", **references)
    same_tables(out, tmp_path / "command")
    first = results.transcripts[results.transcripts["gene"] == "AT1G01010"]
    assert first["start"].tolist() == [3913, 4276, 4605, 5095, 5326]
    ours, theirs = (
        set(splicing.junctions(bam).itertuples(index=False))
        for bam in (out / "alignments/SRR446039.bam", folder / "SRR446039.star.bam")
    )
    assert len(ours & theirs) > 0.95 * len(theirs)
    record = json.loads((out / "run.json").read_text())
    assert "STAR" in record["versions"]
    assert sum(each["path"].endswith("fastq.gz") for each in record["inputs"]) == 8


@pytest.mark.slow
def test_encode_abi1_from_alignments(nextflow, same_tables, data, tmp_path):
    folder = data / "alignments/encode_abi1"
    listed = pd.read_csv(folder / "input_bams.tsv", sep="	", names=["sample", "bam", "lineage"])
    sheet = write_sheet(
        tmp_path / "sheet.csv", listed.assign(bam=listed["bam"].str.replace("bams", str(folder)))
    )
    flags = [
        "-resume",
        "--splicing",
        sheet,
        "--gtf",
        folder / "annotation.gtf",
        "--shards",
        2,
        "--group",
        "lineage",
    ]
    assert len(nextflow(*flags)["SPLICING_JUNCTIONS"]) == 12
    assert nextflow(*flags) == {}
    results = splicing.run(sheet, tmp_path / "command", gtf=folder / "annotation.gtf", group="lineage")
    same_tables(tmp_path / "out/splicing", tmp_path / "command")
    abi1 = results.transcripts[results.transcripts["gene"] == "ENSG00000136754.12"]
    assert set(abi1["strand"]) == {"-"}
    assert {27044583, 27047990} <= set(
        abi1.loc[abi1["start"] == 27040712, "end"]
    )  # its cassette exon, in and out
    assert results.differential.loc[0, "gene_name"] == "ABI1"


@pytest.mark.slow
def test_gtex_cortex_against_lymphocytes(nextflow, data, tmp_path):
    folder = data / "splicing/gtex_chr10"
    rows = [
        {"sample": path.name, "junctions": path, "tissue": path.name[:5]} for path in folder.glob("*.bed.gz")
    ]
    sheet = write_sheet(tmp_path / "sheet.csv", rows)
    nextflow("--splicing", sheet, "--gtf", folder / "chr10_minimal.gtf.gz", "--group", "tissue")
    genes = splicing.read_results(tmp_path / "out/splicing").differential.set_index("gene")
    assert len(genes) == 2429
    assert genes.loc["ENSG00000197746.15", "q_value"] < 1e-6  # PSAP, whose microexon the brain includes


@pytest.mark.without_images
@pytest.mark.slow
def test_the_original_tools_as_stubs(nextflow, simulated):
    flags = ["--splicing", simulated / "samples.tsv", "--junction_tools", "original"]
    assert "Portcullis needs the genome" in nextflow(*flags, fails=True)
    ran = nextflow("-stub", *flags, "--fasta", simulated / "genes.gtf")
    names = "BAM_INDEX", "REGTOOLS", "PORTCULLIS", "SPLICING_OVERLAP", "SPLICING_JUNCTIONS"
    assert [len(ran[name]) for name in names] == [16, 16, 16, 16, 0]
