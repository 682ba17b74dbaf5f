"""`train`, from tables of loops to a model's folder."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from txinfer.core.parallel import one_blas_thread
from txinfer.core.report import REPORT, write_report
from txinfer.core.settings import RunSettings
from txinfer.core.stored import DESCRIPTION
from txinfer.core.tables import write_table
from txinfer.core.work import working_in
from txinfer.loops import plots
from txinfer.loops.library import LEFT_OUT, library_files, read_library
from txinfer.loops.loopset import of_sets
from txinfer.loops.recipe import read_recipe
from txinfer.loops.settings import TrainSettings

LOSSES, HELD_OUT = "losses.tsv", "held_out.tsv"


@one_blas_thread()
def train(
    given: Sequence[Path], outdir: Path, settings: TrainSettings, run: RunSettings, threads: int | None
) -> pd.DataFrame:
    recipe, files = read_recipe(settings.settings, run.published), library_files(given)
    loops, left_out = read_library(files, settings.keep_broken)
    loops = of_sets(loops, settings.kinds, "--train-sets")

    from txinfer.loops.learning.store import write_model
    from txinfer.loops.learning.training import Trainer

    with working_in(outdir, [DESCRIPTION, LOSSES, HELD_OUT, LEFT_OUT, REPORT], outdates=["member_*"]) as work:
        work.uses(settings, run)
        work.inputs += files
        model, losses, held_out = Trainer(recipe, run.seed, threads).train(loops)
        write_model(work.folder, model)
        for name, table in {LOSSES: losses.round(6), HELD_OUT: held_out.round(3), LEFT_OUT: left_out}.items():
            write_table(table, work.folder / name)
        write_report(
            work.folder,
            "txinfer.loops",
            "train.html",
            parameters=work.parameters,
            model=model,
            left_out=left_out,
            figures={
                "losses": plots.losses(losses.assign(method="model")),
                "lengths": plots.by_length(held_out, "rmsd"),
            },
        )
    return held_out
