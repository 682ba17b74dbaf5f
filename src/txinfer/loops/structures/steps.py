"""`extract`, from structures to a results folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError
from txinfer.core.parallel import one_blas_thread
from txinfer.core.report import REPORT, write_report
from txinfer.core.settings import RunSettings
from txinfer.core.tables import write_table
from txinfer.core.work import Work, working_in
from txinfer.loops import plots
from txinfer.loops.geometry.clusters import shape_clusters
from txinfer.loops.library import LEFT_OUT, LOOPS, as_table, library_files, read_library
from txinfer.loops.loopset import LoopSet, of_sets
from txinfer.loops.settings import ExtractSettings, Kind
from txinfer.loops.structures import copies, extraction
from txinfer.loops.structures.chains import structure_files

MERGED, SPREAD, COUNTS = "merged.tsv", "spread.tsv", "counts.tsv"


@one_blas_thread()
def extract(given: Sequence[Path], outdir: Path, settings: ExtractSettings, run: RunSettings) -> pd.DataFrame:
    with working_in(outdir, [LOOPS, MERGED, SPREAD, COUNTS, LEFT_OUT, REPORT]) as work:
        files = structure_files(given)
        work.uses(settings, run)
        work.inputs += files
        found = extraction.extract(files, settings, _like(work, settings.like))
        loops, left_out = found.loops(), found.left_out()
        if not loops:
            file, _, reason = left_out.iloc[0]
            cause = f"No loop was found in {len(files):,} file(s). {file}: {reason}"
            raise InputError(cause, fix="Give structures of T-cell receptors whose CDR3s are solved")
        merged = _clustered(copies.merge(loops, settings.merge_threshold, run.published), settings, run)
        spread = copies.spread(loops)
        tables = {
            LOOPS: as_table(loops),
            MERGED: as_table(merged),
            SPREAD: spread,
            COUNTS: loops.counts(),
            LEFT_OUT: left_out,
        }
        for name, table in tables.items():
            write_table(table, work.folder / name)
        write_report(
            work.folder,
            "txinfer.loops",
            "extract.html",
            parameters=work.parameters,
            files=len(files),
            loops=loops.main().about,
            counts=tables[COUNTS],
            left_out=left_out,
            figures={
                "clusters": plots.clusters(merged.main()),
                "spread": plots.spread(spread[spread["set"] == loops.main_kind]),
            },
        )
    return tables[LOOPS]


def _like(work: Work, table: Path | None) -> LoopSet | None:
    if table is None:
        return None
    work.inputs += (files := library_files([table]))
    return of_sets(read_library(files)[0], [Kind.CDR], "--like")


def _clustered(loops: LoopSet, settings: ExtractSettings, run: RunSettings) -> LoopSet:
    clusters = np.zeros(len(loops), np.int64)
    for kind in Kind:
        own = loops.is_in(kind)
        clusters[own] = shape_clusters(loops.xyz[own], loops.lengths[own], settings.clusters, run.seed)
    return LoopSet(loops.about.assign(cluster=clusters + 1), loops.xyz)
