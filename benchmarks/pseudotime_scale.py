"""Time and memory of the approximate pseudotime fit on many cells.

python benchmarks/pseudotime_scale.py [CELLS]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from timing import TXINFER, check, finish, run_once

from txinfer.pseudotime.simulate import simulate

cell_count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
with tempfile.TemporaryDirectory() as scratch:
    folder, truth = Path(scratch), simulate(100, cell_count, switches=17, transients=3)
    pd.DataFrame(truth.markers).to_csv(folder / "markers.csv", index=False)
    fit = [*TXINFER, "pseudotime", "fit", folder / "cells.csv", "--markers", folder / "markers.csv"]
    fit += ["--engine", "laplace", "-o", folder / "out"]
    truth.expression[:200].to_csv(folder / "cells.csv")
    run_once(fit)  # compiles
    truth.expression.to_csv(folder / "cells.csv")
    cost = run_once(fit)
    cells = pd.read_table(folder / "out/cells.tsv")
    covered = ((cells["lower"] <= truth.cell_times) & (truth.cell_times <= cells["upper"])).mean()
    print(f"{cell_count:,} cells x 20 markers: {cost}; intervals hold {covered:.1%} of the true times")
    place = [*TXINFER, "pseudotime", "place", folder / "out", folder / "cells.csv", "-o", folder / "placed"]
    print(f"placing them: {run_once(place)}")

share = max(cell_count / 100_000, 1)
finish(check("seconds", cost.wall, highest=120 * share), check("MB", cost.megabytes, highest=2000 * share))
