"""The task that gives the test profile its input."""

from txinfer.core.commands import OutputFolder
from txinfer.trophic.demo import prepare


def simulate(outdir: OutputFolder, seed: int = 0) -> None:
    """Write the demo's counts, annotations and taxonomy, and train its model."""
    prepare(outdir, seed)
