"""Is `txinfer splicing test` calibrated on real data, and how many known switches does it find?"""

import argparse
import itertools
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from cluster_test import gene_p_value
from timing import TXINFER, check, finish, run_once
from transcripts import write_cohort

from txinfer import splicing
from txinfer.splicing.demo import sample_name
from txinfer.splicing.differential.moderation import false_discovery_rates
from txinfer.splicing.results.tables import fitted_samples, read_counts
from txinfer.splicing.simulate import Scenario

RELABELLINGS = 40
SWITCHING = 0.3


def test(fit: Path, samples: Iterable[str], groups: Iterable[object]) -> pd.DataFrame:
    pd.DataFrame({"sample": samples, "group": groups}).to_csv(fit / "sheet.csv", index=False)
    return splicing.test(fit, samples=fit / "sheet.csv", group="group").set_index("gene")


def labellings(samples: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Halves drawn at random; but six samples can be halved in only ten ways, and all are taken."""
    if samples == 6:
        return [np.isin(range(6), half) for half in itertools.combinations(range(1, 6), 3)]
    return [rng.permutation(samples) % 2 for _ in range(RELABELLINGS)]


def null(folder: Path, seed: int) -> list[bool]:
    data, rng = Path(os.environ["TXINFER_TEST_DATA"], "splicing"), np.random.default_rng(seed)
    splicing.fit(next(data.glob("geuvadis_chr1/*counts_sample.gz")), folder / "geuvadis")
    cohorts = {"GEUVADIS": folder / "geuvadis"}
    for tissue in ("Brain", "Cells"):
        files = sorted(data.glob(f"gtex_chr10/{tissue}*"))
        pd.DataFrame({"sample": [file.name for file in files], "junctions": files}).to_csv(
            folder / "files.csv", index=False
        )
        cohorts[f"GTEx {tissue}"] = folder / tissue
        splicing.fit(folder / "files.csv", folder / tissue, gtf=data / "gtex_chr10/chr10_minimal.gtf.gz")
    met = []
    for name, fit in cohorts.items():
        samples = fitted_samples(fit)
        runs = [
            test(fit, samples, groups).dropna(subset="p_value") for groups in labellings(len(samples), rng)
        ]
        p_values, each = pd.concat(runs)["p_value"], [(run["p_value"] < 0.05).mean() for run in runs]
        found = [(run["q_value"] <= 0.05).any() for run in runs]
        print(
            f"{name}: {len(runs[0])} genes; p < 0.05: {min(each):.1%} to {max(each):.1%}; "
            f"p < 0.01: {(p_values < 0.01).mean():.2%}; runs with a discovery: {sum(found)} of {len(runs)}"
        )
        met.append(check(f"{name}: share at p < 0.05", (p_values < 0.05).mean(), lowest=0.03, highest=0.07))
    return met


def rates(p_values: pd.Series, switched: pd.Series) -> tuple[float, float, float]:
    """Sensitivity and the false share at q <= 0.05; and sensitivity where the true false share reaches 5%."""
    p_values = p_values.dropna().sort_values()
    true = switched.reindex(p_values.index, fill_value=False).to_numpy()
    called = false_discovery_rates(p_values.to_numpy()) <= 0.05
    fair = np.cumsum(true)[np.cumsum(~true) <= 0.05 * np.arange(1, len(true) + 1)].max(initial=0)
    return (
        true[called].sum() / switched.sum(),
        (~true[called]).sum() / max(called.sum(), 1),
        fair / switched.sum(),
    )


def power(folder: Path, genes: int, sizes: list[int], seed: int) -> list[bool]:
    met = []
    for size in sizes:
        rng = np.random.default_rng([seed, size])
        switched = pd.Series(rng.random(genes) < SWITCHING, [f"G{n}" for n in range(genes)])
        scenarios = [
            Scenario(
                samples=2 * size,
                reads=rng.lognormal(np.log(400), 1),
                dispersion=0.02,
                sample_spread=0.1,
                switch=rng.uniform(0.05, 0.35) * on,
            )
            for on in switched
        ]
        inputs, fit = folder / str(size), folder / str(size) / "fit"
        inputs.mkdir()
        write_cohort(inputs, scenarios, seed + size)
        samples, group = [sample_name(n) for n in range(2 * size)], np.repeat([0, 1], size)
        rows = {"sample": samples, "junctions": [f"junctions/{name}.bed" for name in samples], "group": group}
        pd.DataFrame(rows).to_csv(inputs / "sheet.csv", index=False)
        cost = run_once(
            [
                *TXINFER,
                "splicing",
                "run",
                inputs / "sheet.csv",
                "--gtf",
                inputs / "genes.gtf",
                "--group",
                "group",
                "-o",
                fit,
            ]
        )
        ours = rates(splicing.read_results(fit).differential.set_index("gene")["p_value"], switched)
        baseline = {
            gene: gene_p_value(places, counts, group)
            for gene, places, counts in read_counts(fit, samples, set(switched.index))
        }
        theirs = rates(pd.Series(baseline), switched)
        print(f"{size} + {size}: {cost.cpu / genes:.2f} CPU s a gene, {cost.megabytes:.0f} MB")
        for name, (sensitivity, false, fair) in (("txinfer", ours), ("clusters", theirs)):
            print(
                f"  {name}: sensitivity {sensitivity:.2f}, false {false:.1%}; at a true 5%: {fair:.2f}",
                flush=True,
            )
        met += [
            check("  false share", ours[1], highest=0.05),
            check("  sensitivity over the baseline, at a true 5%", ours[2] / theirs[2], lowest=1),
        ]
        if size == 50:
            met.append(check("  CPU s a gene", cost.cpu / genes, highest=0.5))
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["null", "power"])
    parser.add_argument("--genes", type=int, default=500)
    parser.add_argument("--sizes", type=int, nargs="+", default=[3, 6, 12, 50])
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--folder", type=Path, help="keep the fits here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        met = (
            null(folder, arguments.seed)
            if arguments.part == "null"
            else power(folder, arguments.genes, arguments.sizes, arguments.seed)
        )
    finish(*met)


if __name__ == "__main__":
    main()
