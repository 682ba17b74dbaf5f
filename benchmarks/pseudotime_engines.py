"""Effective draws a CPU second: the native engine against PyStan, on Ouija's example and model.

python benchmarks/pseudotime_engines.py DATA_FOLDER
"""

import resource
import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import TXINFER, check, finish, run_once

from txinfer.pseudotime import inference
from txinfer.pseudotime.inputs.panel import read_panel
from txinfer.pseudotime.inputs.sources import read_expression
from txinfer.pseudotime.preparation import prepare
from txinfer.pseudotime.settings import FitSettings, InputSettings, PanelSettings

TABLE = Path(sys.argv[1]) / "pseudotime/example_gex.csv"
PANEL = {
    "up": "switch_1,switch_2,switch_3",
    "down": ",".join(f"switch_{number}" for number in range(4, 10)),
    "transient": "transient_1,transient_2",
}


def command(engine: str, *options: str, table: Path = TABLE) -> tuple[float, float, float]:
    """CPU seconds, the median cell's effective size, and the worst gene parameter's."""
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--{kind}={genes}" for kind, genes in PANEL.items()]
        flags += ["--preset=published", f"--engine={engine}", *options]
        cost = run_once([*TXINFER, "pseudotime", "fit", table, *flags, "-o", folder])
        effective = pd.read_table(Path(folder) / "diagnostics.tsv", index_col=0)["ess_bulk"]
    is_cell = effective.index.str.startswith("t[")
    result = cost.cpu, effective[is_cell].median(), effective[~is_cell].min()
    print("{} {}: {:.1f} CPU s, effective size {:.0f} and {:.0f}".format(engine, options, *result))
    return result


def native_fit_alone() -> float:
    """CPU seconds of the search, the chains and the cells' draws: no imports, tables or report."""
    panel, settings = read_panel(PanelSettings(**PANEL)), FitSettings(preset="published")
    data = prepare(
        read_expression(TABLE, [marker.gene for marker in panel], InputSettings()), panel, settings
    )
    inference.infer(data.problem, settings, 0.95, None)  # imports and compiles
    before = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
    inference.infer(data.problem, settings, 0.95, None)
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2]) - before


with tempfile.TemporaryDirectory() as scratch:
    pd.read_csv(TABLE)[:30].to_csv(few := Path(scratch) / "few.csv", index=False)
    command("stan", "--draws=200", "--max-r-hat=1.2", table=few)  # compiles
alone, native, longer, stan = (
    native_fit_alone(),
    command("native"),
    command("native", "--draws=4000"),
    command("stan", "--max-r-hat=1.2"),
)
rest = native[0] - alone  # what both commands spend around their fit
print(f"the native fit alone: {alone:.1f} CPU s")
met = []
for name, (seconds, cell, gene), stan_seconds in (
    ("the fit alone", (alone, *native[1:]), stan[0] - rest),
    ("the whole command", native, stan[0]),
    ("the whole command, 4,000 draws", longer, stan[0]),
):
    met.append(check(f"{name}, median cell", cell / seconds / (stan[1] / stan_seconds), lowest=100))
    met.append(check(f"{name}, worst gene parameter", gene / seconds / (stan[2] / stan_seconds), lowest=20))
finish(*met)
