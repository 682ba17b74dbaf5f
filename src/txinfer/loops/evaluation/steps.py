"""`evaluate` and `compare` in their three parts, which one command runs in turn and Nextflow as tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.parallel import one_blas_thread
from txinfer.core.report import REPORT, write_report
from txinfer.core.settings import RunSettings
from txinfer.core.tables import write_table
from txinfer.core.work import Work, working_in
from txinfer.loops import plots
from txinfer.loops.evaluation import scores, splits, trials
from txinfer.loops.evaluation.baselines import BASELINES
from txinfer.loops.library import LEFT_OUT, library_files, read_library
from txinfer.loops.prediction.sources import read_entries
from txinfer.loops.recipe import Recipe, read_recipes
from txinfer.loops.settings import SplitSettings, TrainSettings

Settings = tuple[TrainSettings, SplitSettings, RunSettings]

_TABLES = ["scores", "test_loops", "residues", "calibration", "losses"]
FILES = [*(f"{name}.tsv" for name in _TABLES), LEFT_OUT, REPORT]


@dataclass(frozen=True)
class Contest:
    files: list[Path]
    recipes: dict[str, Recipe]
    parts: list[splits.Part]
    left_out: pd.DataFrame
    settings: Settings

    @classmethod
    def prepare(cls, given: Sequence[Path], settings: Settings) -> "Contest":
        training, splitting, run = settings
        recipes, files = read_recipes(training.settings, run.published), library_files(given)
        if taken := recipes.keys() & BASELINES.keys():
            raise InputError(
                f"{listing(taken)} is a baseline's name", file=training.settings, fix="Rename it"
            )
        loops, unusable = read_library(files, training.keep_broken)
        only = None
        if splitting.test_sequences:
            only = {
                each.upper()
                for block in read_entries(splitting.test_sequences, None)
                for each in block["given"]
            }
        parts, untested = splits.split(loops, training.kinds, splitting, only, run.seed)
        return cls(files, recipes, parts, pd.concat([unusable.astype({"row": "Int64"}), untested]), settings)

    @property
    def _seeds(self) -> range:
        return range(self.settings[2].seed, self.settings[2].seed + self.settings[1].repeats)

    @one_blas_thread()
    def run(self, name: str, threads: int | None) -> trials.Trial:
        return trials.try_recipe(name, self.recipes[name], self.parts, self._seeds, threads)

    @one_blas_thread()
    def conclude(self, work: Work, found: Sequence[trials.Trial], threads: int | None) -> pd.DataFrame:
        """Add the baselines to the recipes' trials, and write the tables and the report."""
        work.uses(*self.settings)
        work.inputs += self.files
        residues, losses = trials.Trial.joined(found)
        residues = pd.concat(
            [residues, trials.try_baselines(self.parts, self._seeds, threads)], ignore_index=True
        )
        loops = scores.of_loops(residues)
        summary, calibration = scores.of_methods(loops).round(3), scores.calibration(residues).round(3)
        for name, table in zip(
            _TABLES, [summary, loops.round(3), residues, calibration, losses], strict=True
        ):
            write_table(table, work.folder / f"{name}.tsv")
        write_table(self.left_out, work.folder / LEFT_OUT)
        own = summary[(summary["subset"] == "sequences") & summary["method"].isin(self.recipes)]
        best = own.sort_values("rmsd", kind="stable")["method"].iloc[0]
        shown = residues[
            residues["first"] & (residues["seed"] == self._seeds[0]) & (residues["method"] == best)
        ]
        write_report(
            work.folder,
            "txinfer.loops",
            "evaluate.html",
            parameters=work.parameters,
            summary=summary,
            best=best,
            compared=len(self.recipes),
            calibration=calibration[calibration["method"] == best],
            left_out=self.left_out,
            figures={
                "losses": plots.losses(losses),
                "coordinates": plots.coordinates(shown),
                "chains": plots.beside_truth(shown, scores.of_loops(shown)),
            },
        )
        return summary


def evaluate(given: Sequence[Path], outdir: Path, settings: Settings, threads: int | None) -> pd.DataFrame:
    contest = Contest.prepare(given, settings)
    with working_in(outdir, FILES) as work:
        return contest.conclude(work, [contest.run(name, threads) for name in contest.recipes], threads)
