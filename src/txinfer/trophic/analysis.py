"""The steps from counts to checked predictions. Each writes into a folder in the making.

The commands, the Python API and the pipeline's stages all call these, which is why they give the same bytes.
"""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.report import REPORT
from txinfer.core.tables import write_table
from txinfer.core.work import Work
from txinfer.trophic import design, files, marprism, prediction
from txinfer.trophic.quantify.annotations import read_hits, read_lca
from txinfer.trophic.quantify.counts import CountFile
from txinfer.trophic.quantify.tpm import write_tpm
from txinfer.trophic.replicates import consensus_of, read_predictions
from txinfer.trophic.report import write_trophic_report
from txinfer.trophic.settings import GroupSettings, PredictionSettings, ReferenceSettings, TaxonSettings
from txinfer.trophic.taxonomy import read_taxonomy
from txinfer.trophic.tpm_table import FILTER_APPLIED, FILTER_COLUMN, TpmTable, read_tpm

log = logging.getLogger(__name__)

TPM_FILES = (files.TPM, files.TAXA, files.SAMPLES)
PREDICTION_FILES = (files.PREDICTIONS, files.MARPRISM_CSV, REPORT)
CONSENSUS_FILES = (files.CONSENSUS, files.REPLICATES, REPORT)
ALL_FILES = (*TPM_FILES, files.COVERAGE, *PREDICTION_FILES, *CONSENSUS_FILES)


def tpm(
    work: Work,
    counts: Sequence[CountFile],
    lca: Path,
    pfam_hits: Path,
    taxa: TaxonSettings,
    threads: int | None,
) -> None:
    taxonomy = read_taxonomy(taxa)
    write_tpm(
        work.folder, counts, read_lca(lca), read_hits(pfam_hits), taxonomy, taxa.exclude_clades, threads
    )
    work.uses(taxa, lca=lca, pfam_hits=pfam_hits)
    work.inputs += [*taxonomy.files, *(file.path for file in counts)]


def coverage(work: Work, table: TpmTable, core_genes: list[str], min_coverage: float) -> None:
    covered = prediction.coverage_of(table, core_genes)
    covered["status"] = np.where(covered["coverage"] < min_coverage, prediction.LOW_COVERAGE, "enough")
    taxa = table.rows[table.rows.columns.intersection(["species", "taxid"])]
    write_table(
        pd.concat([table.rows["sample"], covered.round(4), taxa], axis=1), work.folder / files.COVERAGE
    )
    work.parameters["min_coverage"] = min_coverage
    work.inputs.append(table.file)


def predict(
    work: Work,
    table_file: Path,
    sheet: Path | None,
    settings: PredictionSettings,
    references: ReferenceSettings,
    taxa: TaxonSettings,
    with_coverage: bool = False,
) -> None:
    model, model_files = marprism.chosen_model(settings, references)
    table = read_tpm(table_file, [*model.pfams, *(model.core_genes or [])])
    rows = table.rows
    if sheet:
        described = design.read_design(sheet)
        rows = design.attach(
            rows, described, [name for name in ("species", "taxid") if name in described], sheet
        )
    taxonomy = read_taxonomy(taxa) if taxa.taxonomy and FILTER_COLUMN not in rows else None
    rows = prediction.apply_taxonomy(rows, taxonomy, taxa.exclude_clades, table)
    predictions = prediction.predict_rows(table, rows, model, settings.min_coverage)
    write_table(predictions, work.folder / files.PREDICTIONS)
    _write_marprism_csv(work.folder, table.rows, predictions)
    if with_coverage and model.core_genes:
        coverage(work, table, model.core_genes, settings.min_coverage)

    work.uses(settings, references, taxa, samples=sheet)
    work.inputs += [table_file, *model_files, *(taxonomy.files if taxonomy else [])]
    work.parameters["model_pfams"] = len(model.pfams)
    work.parameters["model_pfams_absent"] = len(set(model.pfams) - table.listed)
    tally = predictions["prediction"].fillna(predictions["status"]).value_counts()
    log.info("Of %d rows: %s.", len(rows), "; ".join(f"{name}: {count}" for name, count in tally.items()))
    if model.core_genes and np.isin(model.core_genes, list(table.listed)).mean() < settings.min_coverage:
        log.info("The table has too few core genes' columns for any row to pass. See --min-coverage.")
    if (checked := rows[FILTER_COLUMN].iloc[0]) != FILTER_APPLIED:
        log.info("The protist and species filter was %s.", checked)


def _write_marprism_csv(folder: Path, given: pd.DataFrame, predictions: pd.DataFrame) -> None:
    """MarPRISM has one name for a row, and leaves out the rows without a prediction."""
    names, taxon = (
        given["sample"],
        next((given[name] for name in ("species", "taxid") if name in given), None),
    )
    if taxon is not None and (FILTER_COLUMN in given or names.duplicated().any()):
        names = names + "_" + taxon
    pairs = pd.DataFrame({"sample": names, "trophic_prediction": predictions["prediction"]})
    pairs.dropna().to_csv(folder / files.MARPRISM_CSV, index=False, lineterminator="\n")


def consensus(
    work: Work, predictions: Path, sheet: Path | None, settings: GroupSettings, required: bool = True
) -> None:
    """Unless it is `required`, nothing is done where no groups are named."""
    rows = read_predictions(predictions)
    described = design.read_design(sheet) if sheet else rows
    columns = design.grouping_columns(list(described.columns), settings, sheet or predictions)
    work.uses(settings, samples=sheet)
    work.inputs.append(predictions)
    if not columns:
        if required:
            raise InputError(
                "nothing says which samples are replicates",
                file=sheet or predictions,
                fix=f"Give --samples, and --group or --diel among {listing(described.columns, 20)}",
            )
        return
    if sheet:
        lacking = [name for name in ("species",) if name in described and name not in rows]
        rows = design.attach(rows, described, [*columns, *lacking], sheet)
    groups = design.groups_of(rows, columns, settings, sheet or predictions)
    table, replicates = consensus_of(rows, groups, predictions)
    write_table(table, work.folder / files.CONSENSUS)
    write_table(replicates, work.folder / files.REPLICATES)


def check_groups(sheet: Path, settings: GroupSettings) -> None:
    """Find a fault in the design before any work is spent."""
    described = design.read_design(sheet)
    columns = design.grouping_columns(list(described.columns), settings, sheet)
    design.groups_of(
        design.attach(
            described[described.columns.intersection(["sample", "species"])], described, columns, sheet
        ),
        columns,
        settings,
        sheet,
    )


def report(work: Work, predictions: Path, parameters: Mapping[str, Any] | None = None) -> None:
    """Report on these predictions, with whatever else the folder holds."""
    tables = files.read_results(work.folder, skip=[files.PREDICTIONS, files.COVERAGE, files.REPLICATES])
    write_trophic_report(work.folder, read_predictions(predictions), tables, parameters or work.parameters)
