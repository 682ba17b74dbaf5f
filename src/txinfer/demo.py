"""`txinfer demo`: every analysis on simulated input, scored against the truth."""

from typing import Annotated

import typer

from txinfer.core.commands import OutputFolder, Threads


def demo(
    outdir: OutputFolder,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the simulation and the fit.")] = 0,
    threads: Threads = None,
) -> None:
    """Simulate small inputs with known truth, run every analysis, and say how much was recovered."""
    from txinfer import splicing
    from txinfer.splicing import demo as simulated

    inputs, results = outdir / "splicing_input", outdir / "splicing"
    truths = simulated.simulate_inputs(inputs, seed)
    typer.echo(
        "Running splicing. The first run after an install also compiles, for about a minute.", err=True
    )
    fitted = splicing.run(
        inputs / simulated.SHEET, results, gtf=inputs / simulated.ANNOTATION, seed=seed, threads=threads
    )
    found = simulated.recovery(fitted, truths)
    typer.echo(
        f"splicing: {found.exact} of {found.true} transcripts recovered exactly, {found.reported} reported; "
        f"95% usage intervals hold the truth in {found.covered:.0%} of cases\n"
        f"  report: {results / 'report.html'}"
    )
