"""The manual's commands and Python examples, as written, on simulated files of the names that they use."""

import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import anndata
import pandas as pd
import pytest
import typer.main

from txinfer.cli import app
from txinfer.platforms.simulate import simulate

REPOSITORY = Path(__file__).parents[1]
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page, program):
    """Those in blocks, and those in running text that name their output."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    lines += re.findall(r"`([^`\n]* (?:-o|--outdir) [^`\n]*)`", page.read_text())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith(f"{program} ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parameter_and_link_exists(page):
    for words in commands(page, "txinfer"):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context("txinfer", words).params
    groups = json.loads((REPOSITORY / "nextflow_schema.json").read_text())["$defs"].values()
    known = {f"--{name}" for group in groups for name in group["properties"]}
    assert {word for words in commands(page, "nextflow") for word in words if word.startswith("--")} <= known
    for target, heading in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).is_file()
        if heading:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w-]", "", each.lower().replace(" ", "-")) for each in headings]


@pytest.mark.parametrize("analysis", ["splicing", "trophic", "pseudotime", "platforms", "loops"])
def test_the_worked_python_example(analysis, demo, tmp_path, monkeypatch, capsys):
    shutil.copytree(demo[0], tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    (example,) = blocks(REPOSITORY / f"docs/{analysis}.md", "python")
    exec(example, {})
    assert len(capsys.readouterr().out.splitlines()) > 3


def splicing_files(demo, folder):
    shutil.copytree(demo / "splicing_input", folder)
    shutil.copytree(demo / "splicing/junctions", folder / "junctions")
    shutil.copy(folder / "S0001.bam", folder / "sample.bam")
    (folder / "genes.gtf").write_text((folder / "genes.gtf").read_text().replace("GENE2", "ABI1"))
    sheet = pd.read_table(folder / "samples.tsv")
    sheet = sheet.assign(tissue=["a", "b"] * 8, batch=list("xxyyxxxyyyyxxyxy"), donor=list("ppqqrrss") * 2)
    sheet.to_csv(folder / "samples.csv", index=False)
    with zipfile.ZipFile(folder / "A2ML1.zip", "w") as archive:
        for path in folder.glob("junctions/*"):
            first_gene = [line for line in path.read_text().splitlines(True) if int(line.split()[1]) < 20_000]
            archive.writestr(path.name, "".join(first_gene))


def trophic_files(demo, folder):
    shutil.copytree(demo / "trophic_input", folder)
    shutil.copytree(folder / "model", folder / "references/MarPRISM-model-1")
    pd.read_table(demo / "trophic/tpm.tsv").to_csv(folder / "tpm.csv", index=False)
    sheet = pd.read_table(folder / "samples.tsv").rename(columns={"group": "station"})
    sheet.to_csv(folder / "samples.csv", index=False)
    cultures = pd.read_table(folder / "training.tsv")
    cultures.drop(columns=["species", "Trophic mode"]).to_csv(folder / "cultures.csv", index=False)
    cultures[["sample", "species", "Trophic mode"]].to_csv(folder / "labels.csv", index=False)


def pseudotime_files(demo, folder):
    folder.mkdir()
    names = {"UP1": "MYOG", "UP3": "MYH3", "UP5": "MEF2C", "DOWN2": "CDK1", "DOWN4": "ID1"}
    cells = pd.read_table(demo / "pseudotime_input/qpcr.tsv", index_col=0).rename(columns=names)[:60]
    cells.to_csv(folder / "cells.csv")
    cells[:5].to_csv(folder / "new_cells.csv")
    (folder / "markers.csv").write_text("gene,kind\nMYOG,up\nCDK1,down\n")
    obs, var = (pd.DataFrame(index=pd.Index(list(each), dtype=object)) for each in cells.axes)
    obs["dpt_pseudotime"] = (cells["MYH3"] - cells["CDK1"]).rank(pct=True).to_numpy()
    anndata.AnnData(cells.to_numpy(), obs, var).write_h5ad(folder / "cells.h5ad")


def platforms_files(demo, folder):
    folder.mkdir()
    truth = simulate(0)
    tables = {"array": truth.array, "counts": truth.rnaseq, "unlabelled_rnaseq": truth.rnaseq}
    for name, table in {**tables, "patient": truth.rnaseq.iloc[:, :1]}.items():
        table.to_csv(folder / f"{name}.tsv", sep="\t")
    status = truth.labels["subtype"].eq("A").map({True: "case", False: "control"})
    truth.labels.assign(status=status).to_csv(folder / "samples.csv", index=False)


def loops_files(demo, folder):
    shutil.copytree(demo / "loops_input", folder)
    repertoire = pd.read_table(folder / "repertoire.tsv").set_axis(["contig_id", "cdr3"], axis=1)
    repertoire.to_csv(folder / "filtered_contig_annotations.csv", index=False)


@pytest.mark.parametrize(
    "page",
    [
        "README",
        *(
            pytest.param(f"docs/{name}", marks=pytest.mark.slow)
            for name in (
                "splicing",
                "splicing-differential",
                "trophic-training",
                "pseudotime",
                "platforms",
                "loops",
            )
        ),
    ],
)
def test_the_commands_run(page, demo, txinfer, tmp_path, monkeypatch):
    monkeypatch.setenv("TXINFER_REFERENCES", str(tmp_path / "trophic/references"))
    listed = [words for words in commands(REPOSITORY / f"{page}.md", "txinfer") if "perind" not in str(words)]
    for analysis in {words[0] for words in listed}:
        globals()[f"{analysis}_files"](demo[0], tmp_path / analysis)
    if page.endswith("differential"):
        shutil.copytree(demo[0] / "splicing", tmp_path / "splicing/results")
        for table in (tmp_path / "splicing/results").glob("*.tsv"):
            table.write_text(table.read_text().replace("GENE2", "ABI1"))
    assert listed
    for words in listed:
        txinfer(*words, cwd=tmp_path / words[0])
        written = tmp_path / words[0] / (words[words.index("-o") + 1] if "-o" in words else words[2])
        assert written.is_file() or (written / "run.json").is_file()
