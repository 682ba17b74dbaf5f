"""The task that gives the test profile its input."""

from txinfer.core.commands import OutputFolder
from txinfer.platforms.demo import prepare


def simulate(outdir: OutputFolder, seed: int = 0) -> None:
    """Write the demo's tables and labels."""
    prepare(outdir, seed)
