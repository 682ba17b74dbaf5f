"""`loops predict` on distinct simulated CDR3s. Usage: loops_speed.py [COUNT ...]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import TXINFER, check, finish, run_once

from txinfer.loops.simulate import simulate_sequences

MILLION = 1_000_000

met = []
for count in map(int, sys.argv[1:] or [100, 10_000, 100_000, MILLION]):
    distinct = list(dict.fromkeys(simulate_sequences(np.random.default_rng(count), 2 * count, (10, 19))))
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "repertoire.tsv"
        rows = (f"read_{number}\tTRB\t{cdr3}\n" for number, cdr3 in enumerate(distinct[:count]))
        table.write_text("sequence_id\tlocus\tjunction_aa\n" + "".join(rows))
        cost = run_once([*TXINFER, "loops", "predict", table, "-o", Path(scratch) / "out", "--threads", 2])
    print(f"{count:,} CDR3s: {cost}", flush=True)
    if count == MILLION:
        met += [check("minutes", cost.wall / 60, highest=5), check("GB", cost.megabytes / 1000, highest=2)]
finish(*met)
