"""The Python interface. Each function takes its command's long options, with `_` for `-`.

A table may be a file or a data frame. Files are kept only with `outdir`.
"""

from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.settings import RunSettings, Scale, Where, as_path, choose, from_keywords
from txinfer.core.work import folder_or_scratch
from txinfer.platforms import settings as kinds
from txinfer.platforms import steps
from txinfer.platforms.steps import Results as Results
from txinfer.platforms.study import steps as study_steps

_READING = kinds.DataSettings, kinds.GeneSettings


def fit(
    outdir: Where | None = None, *, label: str | None = None, threads: int | None = None, **options: Any
) -> Results:
    """Normalize `array` and `rnaseq` together. `outdir` becomes the model's folder."""
    settings = from_keywords(options, *_READING, kinds.ModelSettings, RunSettings)
    with folder_or_scratch(outdir) as folder:
        return steps.fit(folder, label, settings, threads)


def apply(model: Where, table: Where | pd.DataFrame, outdir: Where | None = None, **options: Any) -> Results:
    """Normalize and classify samples of one `platform`."""
    with folder_or_scratch(outdir) as folder:
        return steps.apply(Path(model), as_path(table), folder, *_about_samples(**options))


def calibrate(model: Where, table: Where | pd.DataFrame, outdir: Where, **options: Any) -> Results:
    """Write a model that knows this `platform` from these samples."""
    return steps.calibrate(Path(model), as_path(table), Path(outdir), *_about_samples(**options))


def test(
    outdir: Where | None = None, *, group: str | None = None, method: str | None = None, **options: Any
) -> pd.DataFrame:
    """Differential expression: a row for each gene."""
    settings = from_keywords(options, *_READING, kinds.ComparisonSettings, RunSettings)
    with folder_or_scratch(outdir) as folder:
        return steps.test(
            folder, group, choose(kinds.Method, method, "--method") if method else None, settings
        )


def run_study(
    outdir: Where | None = None, *, label: str | None = None, threads: int | None = None, **options: Any
) -> dict[str, pd.DataFrame]:
    """The tables of the `study` command, by name."""
    settings = from_keywords(options, *_READING, kinds.StudySettings, RunSettings)
    with folder_or_scratch(outdir) as folder:
        return study_steps.study(folder, label, settings, threads)


def _about_samples(
    platform: str, scale: str | None = None, **options: Any
) -> tuple[kinds.Platform, Scale | None, kinds.GeneSettings]:
    given = choose(Scale, scale, "--scale") if scale else None
    (genes,) = from_keywords(options, kinds.GeneSettings)
    return choose(kinds.Platform, platform, "--platform"), given, genes
