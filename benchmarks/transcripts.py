"""How much of a simulated cohort's truth `txinfer splicing fit` recovers, and what the fit costs."""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from timing import TXINFER, Cost, check, finish, median_runs, run_once

from txinfer import splicing
from txinfer.splicing.demo import Recovery, gtf_lines, recovery, sample_name
from txinfer.splicing.simulate import Scenario, Truth, simulate_gene

GENE_SPACING = 20_000
USUAL = Scenario()
SCENARIOS = {
    "40 samples": USUAL,
    "40 samples, biased libraries": replace(
        USUAL, sample_spread=0.15, tilt_spread=0.5, transcript_spread=0.3
    ),
    "40 samples, 200 reads a gene": replace(USUAL, reads=200),
    "40 samples, near-constant usage": replace(USUAL, usage_concentration=50),
    "6 samples": replace(USUAL, samples=6),
    "3 samples": replace(USUAL, samples=3),
    "1 sample": replace(USUAL, samples=1),
}


def write_cohort(folder: Path, scenarios: list[Scenario], seed: int) -> dict[str, Truth]:
    rng = np.random.default_rng(seed)
    made = [
        simulate_gene(rng, scenario, f"G{n}", start=1000 + n * GENE_SPACING)
        for n, scenario in enumerate(scenarios)
    ]
    (folder / "genes.gtf").write_text("".join(line for pair in made for line in gtf_lines(*pair)))
    (folder / "junctions").mkdir()
    for sample in range(scenarios[0].samples):
        rows = (
            f"{gene.chrom}\t{start}\t{end}\t.\t{reads}\t+\n"
            for gene, _ in made
            for start, end, reads in zip(
                gene.starts, gene.ends, gene.counts[gene.samples == sample].sum(axis=0), strict=True
            )
            if reads
        )
        (folder / "junctions" / f"{sample_name(sample)}.bed").write_text("".join(rows))
    return {gene.id: truth for gene, truth in made}


def fit_cohort(scenario: Scenario, genes: int, seed: int) -> tuple[Recovery, float, Cost]:
    """The recovery, the mean probability that the reported transcripts were given, and the cost."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        truths = write_cohort(folder, [scenario] * genes, seed)
        inputs = ["-p", folder / "junctions", "--gtf", folder / "genes.gtf"]
        cost = run_once([*TXINFER, "splicing", "fit", *inputs, "-o", folder / "out"])
        results = splicing.read_results(folder / "out")
    return recovery(results, truths), results.transcript_summary["probability"].mean(), cost


def accuracy(genes: int, seed: int) -> list[bool]:
    found = {}
    for name, scenario in SCENARIOS.items():
        found[name], claimed, cost = fit_cohort(scenario, genes, seed)
        true, reported, exact, covered = vars(found[name]).values()
        print(
            f"{name}: recovered {exact / true:.3f} of {true}, true {exact / reported:.3f} of {reported} "
            f"(claimed {claimed:.3f}), coverage {covered:.3f}; {cost}"
        )
    usual = found["40 samples"]
    return [
        check("recovered exactly", usual.exact / usual.true, lowest=0.9),
        check("true among those reported", usual.exact / usual.reported, lowest=0.9),
        check("coverage of 95% intervals", usual.covered, lowest=0.9, highest=0.98),
    ]


def growth(genes: int, seed: int) -> list[bool]:
    usual, more_genes, more_samples = (
        fit_cohort(replace(USUAL, samples=samples), count, seed)[2]
        for samples, count in ((40, genes), (40, 10 * genes), (400, genes))
    )
    print(f"{genes} genes, 40 samples: {usual}\n10x the genes: {more_genes}\n10x the samples: {more_samples}")
    return [
        check("CPU time at 10x the genes", more_genes.cpu / usual.cpu, highest=11),
        check("CPU time at 10x the samples", more_samples.cpu / usual.cpu, highest=11),
    ]


def a2ml1() -> list[bool]:
    """BSEEJ's own example, on which its published code takes 205 s."""
    archive = Path(os.environ["TXINFER_TEST_DATA"], "splicing/A2ML1.zip")
    with tempfile.TemporaryDirectory() as folder:
        command = [*TXINFER, "splicing", "fit", "-g", "A2ML1", "-p", archive, "-o", folder]
        published, chosen = median_runs([*command, "-k", 1, "-i", 1000, "-e", 0.01, "-a", 1], command)
    print(f"published defaults: {published}\nK chosen: {chosen}")
    return [
        check("seconds at the published defaults", published.wall, highest=2),
        check("seconds with K chosen", chosen.wall, highest=5),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["accuracy", "growth", "a2ml1"])
    parser.add_argument("--genes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    sized = {"accuracy": accuracy, "growth": growth}.get(arguments.part)
    finish(*(sized(arguments.genes, arguments.seed) if sized else a2ml1()))


if __name__ == "__main__":
    main()
