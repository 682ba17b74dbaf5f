"""Every command from Python, from the shell and under Nextflow: small, usual and ten times that."""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import interface_inputs as inputs
import pandas as pd
from timing import TXINFER, Cost, check, finish, run_once

REPOSITORY = Path(__file__).resolve().parents[1]
INTERFACES = ("command", "python", "nextflow")


class Job(NamedTuple):
    command: str
    python: str
    nextflow: str = ""
    """Empty where the pipeline has no way into this step alone."""


class Input(NamedTuple):
    write: Callable[[Path, int], None]
    unit: str
    sizes: tuple[int, int, int]
    jobs: list[Job]
    """A job may read what the command of an earlier one wrote."""


_ANNOTATED = "--lca lca.tsv --pfam-hits hits.tbl --taxonomy taxa.csv"
_ANNOTATIONS = "lca='lca.tsv', pfam_hits='hits.tbl', taxonomy='taxa.csv'"
_LISTED, _LISTS = "cultures.tsv --features features.txt", "'cultures.tsv', OUT, features='features.txt'"
_BOTH = "--array array.tsv --rnaseq rnaseq.tsv"
_TABLES = "OUT, array='array.tsv', rnaseq='rnaseq.tsv', labels='labels.tsv'"
_STUDY = "--repeats 1 --step 50 --methods npn"

# fmt: off
INPUTS = [
    Input(inputs.alignments, "reads", (200_000, 20_000_000, 200_000_000), [
        Job("splicing junctions sample.bam -o junctions.bed", "junctions('sample.bam')"),
    ]),
    Input(inputs.genes, "genes x 12 samples", (5, 150, 1500), [
        Job("splicing run samples.tsv --gtf genes.gtf -o fit", "run('samples.tsv', OUT, gtf='genes.gtf')",
            "--splicing samples.tsv --gtf genes.gtf"),
        Job("splicing test fit --samples samples.tsv --group group -o test",
            "test('fit', OUT, samples='samples.tsv', group='group')"),
        Job("splicing plot fit -g G1 -o gene.svg", "plot('fit', 'G1', 'gene.svg')"),
    ]),
    Input(inputs.contigs, "contigs x 6 samples", (10_000, 1_000_000, 10_000_000), [
        Job(f"trophic tpm samples.tsv {_ANNOTATED} -o tpm", f"tpm('samples.tsv', OUT, {_ANNOTATIONS})",
            "--trophic samples.tsv --lca lca.tsv --pfam_hits hits.tbl --taxonomy taxa.csv --model model"),
    ]),
    Input(inputs.tpm, "rows x 7,792 Pfams", (50, 5000, 50_000), [
        Job("trophic run tpm.tsv --model model --samples samples.tsv -o run",
            "run('tpm.tsv', OUT, model='model', samples='samples.tsv')",
            "--tpm tpm.tsv --model model --trophic samples.tsv"),
        Job("trophic coverage tpm.tsv --model model -o coverage", "coverage('tpm.tsv', OUT, model='model')"),
        Job("trophic predict tpm.tsv --model model -o predict", "predict('tpm.tsv', OUT, model='model')"),
        Job("trophic consensus predict/predictions.tsv --samples samples.tsv -o consensus",
            "consensus('predict/predictions.tsv', OUT, samples='samples.tsv')"),
    ]),
    Input(inputs.cultures, "cultures", (60, 400, 4000), [
        Job(f"trophic train {_LISTED} -o model", f"train({_LISTS})"),
        Job(f"trophic select {_LISTED} -o select", f"select({_LISTS})"),
        Job(f"trophic tune {_LISTED} -o tune", f"tune({_LISTS})"),
        Job(f"trophic evaluate {_LISTED} -o evaluate", f"evaluate({_LISTS})",
            f"--trophic_training {_LISTED} --core_genes core.txt"),
    ]),
    Input(inputs.cells, "cells x 10 markers", (100, 1000, 10_000), [
        Job("pseudotime fit cells.tsv --markers markers.tsv -o fit",
            "fit('cells.tsv', OUT, markers='markers.tsv')", "--pseudotime samples.csv"),
        Job("pseudotime timings cells.tsv --markers markers.tsv --times times.tsv --pseudotime time -o timed",
            "timings('cells.tsv', OUT, markers='markers.tsv', times='times.tsv', pseudotime='time')"),
        Job("pseudotime place fit cells.tsv -o place", "place('fit', 'cells.tsv', OUT)"),
    ]),
    Input(inputs.cohort, "samples x 16,000 genes", (36, 300, 3000), [
        Job(f"platforms fit {_BOTH} --labels labels.tsv -o model", f"fit({_TABLES})",
            f"{_BOTH} --platforms labels.tsv"),
        Job("platforms apply model rnaseq.tsv --platform rnaseq -o apply",
            "apply('model', 'rnaseq.tsv', OUT, platform='rnaseq')",
            "--platforms_model model --new_samples rnaseq.tsv --platform rnaseq"),
        Job("platforms calibrate model rnaseq.tsv --platform rnaseq -o calibrate",
            "calibrate('model', 'rnaseq.tsv', OUT, platform='rnaseq')",
            "--platforms_model model --calibration rnaseq.tsv --platform rnaseq"),
        Job(f"platforms test {_BOTH} --labels labels.tsv --contrast A:B -o test",
            f"test({_TABLES}, contrast='A:B')",
            f"{_BOTH} --platforms labels.tsv --group subtype --contrast A:B"),
    ]),
    Input(inputs.matched, "genes x 120 samples", (200, 2000, 20_000), [
        Job(f"platforms study {_BOTH} --labels labels.tsv {_STUDY} -o study",
            f"run_study({_TABLES}, repeats=1, step=50, methods='npn')",
            f"{_BOTH} --platforms labels.tsv --method npn --study {_STUDY}"),
    ]),
    Input(inputs.repertoire, "CDR3s", (100, 20_000, 200_000), [
        Job("loops predict repertoire.tsv -o predict", "predict('repertoire.tsv', OUT)",
            "--loops repertoire.tsv"),
    ]),
    Input(inputs.structures, "structures", (10, 600, 6000), [
        Job("loops extract structures -o extract", "extract('structures', OUT)", "--structures structures"),
    ]),
    Input(inputs.solved_loops, "solved loops", (100, 1000, 10_000), [
        Job("loops train solved.tsv --settings small.toml -o model",
            "train('solved.tsv', OUT, settings='small.toml')",
            "--solved_loops solved.tsv --train_loops --loops_settings small.toml"),
        Job("loops evaluate solved.tsv --settings small.toml --date 2015-01-01 -o evaluate",
            "evaluate('solved.tsv', OUT, settings='small.toml', date='2015-01-01')",
            "--solved_loops solved.tsv --compare_loops small.toml --date 2015-01-01"),
    ]),
]
# fmt: on


def measure(job: Job, interface: str) -> Cost:
    """In the current folder. Nextflow's memory is that of its largest process, the JVM among them."""
    if interface == "command":
        return run_once([*TXINFER, *job.command.split()])
    with tempfile.TemporaryDirectory(dir=".") as out:
        if interface == "python":
            analysis = job.command.split()[0]
            code = f"from txinfer import {analysis}; OUT = {out!r}; {analysis}.{job.python}"
            return run_once([sys.executable, "-c", code])
        nextflow = shutil.which("nextflow") or REPOSITORY / "tests/nextflow/launch"
        return run_once(
            [nextflow, "run", REPOSITORY, "-w", f"{out}/work", "--outdir", out, *job.nextflow.split()]
        )


def measure_all(folder: Path, only: str, interfaces: list[str], steps: list[int]) -> pd.DataFrame:
    rows = []
    for given in INPUTS:
        jobs = [job for job in given.jobs if re.search(only, job.command)]
        for size in [given.sizes[step] for step in steps] if jobs else []:
            place = folder / f"{given.write.__name__}_{size}"
            if not place.exists():
                given.write(scratch := Path(tempfile.mkdtemp(dir=folder)), size)
                scratch.rename(place)
            os.chdir(place)
            for job in jobs:
                name = " ".join(job.command.split()[:2])
                for interface in filter(lambda each, job=job: getattr(job, each), interfaces):
                    cost = measure(job, interface)
                    print(f"{name}, {size:,} {given.unit}, {interface}: {cost}", flush=True)
                    rows.append((name, interface, given.sizes.index(size), *cost))
    return pd.DataFrame(rows, columns=["job", "interface", "step", *Cost._fields])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Run the demo first, so that nothing compiles."
    )
    parser.add_argument("folder", type=Path, help="the inputs are kept here: about 15 GB")
    parser.add_argument("--only", default="", help="a pattern that the commands must hold")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--steps", nargs="+", type=int, choices=range(3), default=range(3), help="0 is small")
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    costs = measure_all(arguments.folder.resolve(), arguments.only, arguments.interfaces, arguments.steps)
    usual, large = (costs[costs["step"] == step].set_index(["job", "interface"]) for step in (1, 2))
    growth = (large / usual)[["wall", "megabytes"]].dropna().max(axis=1)
    finish(*(check(f"{job}, {way}: growth", times, highest=12) for (job, way), times in growth.items()))


if __name__ == "__main__":
    main()
