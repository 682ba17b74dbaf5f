"""The task that gives the test profile its input."""

from txinfer.core.commands import OutputFolder
from txinfer.splicing.demo import simulate_inputs


def simulate(outdir: OutputFolder, seed: int = 0) -> None:
    """Write the demo's alignments, sheet and annotation."""
    simulate_inputs(outdir, seed)
