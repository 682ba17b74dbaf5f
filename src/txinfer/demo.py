"""`txinfer demo`: every analysis on simulated input, scored against the truth."""

import importlib.util
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, Threads
from txinfer.core.errors import InputError
from txinfer.core.parallel import thread_count

# Slowest first, which is the order in which they start; each with packages that only its extra brings.
_NEEDS = {
    "loops": ["keras"],
    "splicing": ["pysam", "deflate"],
    "pseudotime": ["nutpie"],
    "platforms": ["sklearn", "matplotlib"],
    "trophic": ["xgboost", "sklearn"],
}


def demo(
    outdir: OutputFolder,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the simulation and the fit.")] = 0,
    threads: Threads = None,
) -> None:
    """Simulate small inputs with known truth, run every analysis, and say how much was recovered."""
    analyses = {
        "splicing": _splicing,
        "trophic": _trophic,
        "pseudotime": _pseudotime,
        "platforms": _platforms,
        "loops": _loops,
    }
    installed = [name for name, needs in _NEEDS.items() if all(map(importlib.util.find_spec, needs))]
    if not installed:
        raise InputError("No analysis is installed", fix="In the txinfer folder, run: pip install '.[all]'")
    typer.echo("The first run after an install also compiles, for about a minute.", err=True)
    # Processes, since most of the time goes on importing and compiling, which threads cannot share out.
    workers = min(thread_count(threads), len(installed))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        each = thread_count(threads) // workers
        runs = {
            name: pool.submit(analyses[name], outdir / f"{name}_input", outdir / name, seed, each)
            for name in installed
        }
        for name in analyses:
            if name in runs:
                typer.echo(f"{name}: {runs[name].result()}\n  report: {outdir / name / 'report.html'}")
            else:
                typer.echo(f"{name}: not installed. In the txinfer folder, run: pip install '.[{name}]'")


def _splicing(inputs: Path, results: Path, seed: int, threads: int | None) -> str:
    from txinfer import splicing
    from txinfer.splicing import demo as simulated

    truths = simulated.simulate_inputs(inputs, seed)
    fitted = splicing.run(
        inputs / simulated.SHEET, results, gtf=inputs / simulated.ANNOTATION, seed=seed, threads=threads
    )
    found = simulated.recovery(fitted, truths)
    return (
        f"{found.exact} of {found.true} transcripts recovered exactly, {found.reported} reported; "
        f"95% usage intervals hold the truth in {found.covered:.0%} of cases"
    )


def _trophic(inputs: Path, results: Path, seed: int, threads: int | None) -> str:
    from txinfer.trophic import demo as simulated

    community = simulated.prepare(inputs, seed)
    right = simulated.recovered(simulated.run(inputs, results, threads), community)
    return f"{right} of {len(community.planted())} planted modes recovered, by a model of simulated cultures"


def _pseudotime(inputs: Path, results: Path, seed: int, threads: int | None) -> str:
    from txinfer import pseudotime
    from txinfer.pseudotime import demo as simulated

    name, truth = next(iter(simulated.prepare(inputs, seed).items()))
    markers = inputs / simulated.MARKERS
    fitted = pseudotime.fit(inputs / f"{name}.tsv", results, markers=markers, seed=seed, threads=threads)
    correlation, cells, genes = simulated.recovery(fitted, truth)
    return (
        f"Spearman {correlation:.2f} with the true times; "
        f"95% intervals hold the truth for {cells:.0%} of cells and {genes:.0%} of genes"
    )


def _platforms(inputs: Path, results: Path, seed: int, threads: int | None) -> str:
    from txinfer import platforms
    from txinfer.platforms import demo as simulated

    truth = simulated.prepare(inputs, seed).labels.set_index("sample")["subtype"]
    array, rnaseq, labels = (inputs / name for name in (simulated.ARRAY, simulated.RNASEQ, simulated.LABELS))
    platforms.fit(results, array=array, rnaseq=rnaseq, labels=labels, seed=seed, threads=threads)
    found = platforms.apply(
        results, inputs / simulated.NEW, results / "new_samples", platform="rnaseq"
    ).predictions
    assert found is not None
    right = (found["prediction"] == found["sample"].map(truth)).sum()
    return f"{right} of {len(found)} new RNA-seq samples given their true subtype"


def _loops(inputs: Path, results: Path, seed: int, threads: int | None) -> str:
    import loky

    from txinfer import loops
    from txinfer.loops import demo as simulated

    truth, model = simulated.prepare(inputs, seed), results.with_name("loops_model")
    loops.train(
        inputs / simulated.SOLVED, model, settings=inputs / simulated.SETTINGS, seed=seed, threads=threads
    )
    loky.get_reusable_executor(reuse=True).shutdown()  # or this process would wait out their idle minute
    found = loops.predict(inputs / simulated.REPERTOIRE, results, model=model, threads=threads)
    error, expected, of_mean_shape = simulated.recovery(found, truth)
    return (
        f"RMSD {error:.2f} angstrom on new sequences, where a model of simulated loops expected "
        f"{expected:.2f} and their mean shape gives {of_mean_shape:.2f}"
    )
