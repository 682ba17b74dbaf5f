"""Effective draws a CPU second: the native engine against PyStan, on Ouija's example and model.

python benchmarks/pseudotime_engines.py DATA_FOLDER
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import TXINFER, check, finish, run_once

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


with tempfile.TemporaryDirectory() as scratch:
    pd.read_csv(TABLE)[:30].to_csv(few := Path(scratch) / "few.csv", index=False)
    command("stan", "--draws=200", "--max-r-hat=1.2", table=few)  # compiles
    command("native", table=few)
native, longer = command("native"), command("native", "--draws=4000")
stan = command("stan", "--max-r-hat=1.2")
met = []
for name, (seconds, cell, gene) in (("1,000 draws", native), ("4,000 draws", longer)):
    met.append(check(f"{name}, median cell", cell / seconds / (stan[1] / stan[0]), lowest=100))
    met.append(check(f"{name}, worst gene parameter", gene / seconds / (stan[2] / stan[0]), lowest=20))
finish(*met)
