"""The task that gives the test profile its input."""

from txinfer.core.commands import OutputFolder
from txinfer.loops.demo import prepare


def simulate(outdir: OutputFolder, seed: int = 0) -> None:
    """Write the demo's repertoire and solved loops."""
    prepare(outdir, seed)
