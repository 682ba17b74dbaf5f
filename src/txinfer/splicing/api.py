"""The Python interface. Each function takes its command's long options, with `_` for `-` and `k` for -k."""

from pathlib import Path
from typing import Any

import pandas as pd

from txinfer.core.errors import require_extra
from txinfer.core.settings import Where, as_path, from_keywords
from txinfer.core.tables import read_result
from txinfer.core.work import folder_or_scratch
from txinfer.splicing.analysis import analyse, compare_groups
from txinfer.splicing.cohort.inputs import InputFinder, find_inputs, sheet_inputs
from txinfer.splicing.results.figures import write_plot
from txinfer.splicing.results.tables import DIFFERENTIAL, TYPES
from txinfer.splicing.results.tables import Results as Results
from txinfer.splicing.results.tables import read_results as read_results
from txinfer.splicing.settings import CohortSettings, DesignSettings, JunctionSettings, ModelSettings
from txinfer.splicing.strands import SYMBOLS


def junctions(
    alignments: Where, *, fasta: Where | None = None, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """One sample's junctions, as 0-based, half-open introns with their reads and longest anchors."""
    require_extra("splicing", "deflate", "pysam")
    from txinfer.splicing.alignments.extract import extract_junctions

    (settings,) = from_keywords(options, JunctionSettings)
    found = extract_junctions(Path(alignments), settings, as_path(fasta), threads)
    columns = ["chrom", "start", "end", "strand", "rank", "reads", "left_anchor", "right_anchor"]
    table = pd.DataFrame(found.rows, columns=columns).drop(columns="rank")
    return table.assign(
        chrom=table["chrom"].map(dict(enumerate(found.contigs))),
        strand=table["strand"].map(dict(enumerate(SYMBOLS))),
    )


def fit(
    source: Where,
    outdir: Where | None = None,
    *,
    gtf: Where | None = None,
    threads: int | None = None,
    **options: Any,
) -> Results:
    """Fit a folder or zip of junction files, a count matrix or a sheet. Files are kept only with `outdir`."""
    return _analyse(find_inputs, source, outdir, gtf, None, threads, options)


def run(
    sheet: Where,
    outdir: Where | None = None,
    *,
    gtf: Where | None = None,
    fasta: Where | None = None,
    threads: int | None = None,
    **options: Any,
) -> Results:
    """Count the junctions of a sheet's samples and fit them. Files are kept only with `outdir`."""
    return _analyse(sheet_inputs, sheet, outdir, gtf, fasta, threads, options)


def test(fit: Where, outdir: Where | None = None, *, samples: Where, **options: Any) -> pd.DataFrame:
    """The genes' p-values and q-values. All the test's files go to `outdir`, or else the fit's folder."""
    folder = Path(outdir or fit)
    compare_groups(Path(fit), Path(samples), folder, *from_keywords(options, DesignSettings))
    return read_result(folder / DIFFERENTIAL, TYPES)


def plot(fit: Where, gene: str, output: Where, *, samples: Where | None = None, group: str = "group") -> None:
    """Draw one gene into an SVG file."""
    write_plot(Path(fit), gene, Path(output), as_path(samples), group)


def _analyse(
    find: InputFinder,
    source: Where,
    outdir: Where | None,
    gtf: Where | None,
    fasta: Where | None,
    threads: int | None,
    options: dict[str, Any],
) -> Results:
    settings = from_keywords(options, JunctionSettings, CohortSettings, ModelSettings, DesignSettings)
    with folder_or_scratch(outdir) as folder:
        analyse(find, Path(source), folder, as_path(gtf), as_path(fasta), settings, threads)
        return read_results(folder)
