"""Coverage, and a prediction or the reason for none, for every row of a TPM table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.errors import InputError
from txinfer.core.tables import column_key
from txinfer.trophic.model import ensemble
from txinfer.trophic.model.store import Model
from txinfer.trophic.modes import MODES, PROBABILITIES
from txinfer.trophic.taxonomy import PROTIST_SPECIES, Taxonomy, require_protists
from txinfer.trophic.tpm_table import FILTER_APPLIED, FILTER_COLUMN, TpmTable

PREDICTED, LOW_COVERAGE, NOT_TPM = "predicted", "low coverage", "not TPM: sums to over a million"
NO_TAXA, NO_TAXONOMY = (
    "not applied: the rows have no species or taxid (give them in the table, or with --samples)",
    "not applied: no taxonomy was given",
)

_GIVE_TPM = "Give TPM, which sums to a million in each species and sample"
_MILLION = 1.05e6  # with room for rounding
_DRIVERS = 5
_LARGEST_LOG_TPM = 20


def coverage_of(table: TpmTable, core_genes: Sequence[str]) -> pd.DataFrame:
    found = np.count_nonzero(table.of(core_genes), axis=1)
    return pd.DataFrame(
        {"coverage": found / len(core_genes), "core_genes_found": found, "core_genes": len(core_genes)}
    )


def apply_taxonomy(
    rows: pd.DataFrame, taxonomy: Taxonomy | None, exclude_clades: list[str] | None, table: TpmTable
) -> pd.DataFrame:
    """Add each taxon's `status`, and whether it could be checked. Strains take their species' name."""
    has_taxa = "species" in rows or "taxid" in rows
    if taxonomy is None or not has_taxa:
        checked = rows.get(FILTER_COLUMN, NO_TAXONOMY if has_taxa else NO_TAXA)
        return rows.assign(status=PROTIST_SPECIES, **{FILTER_COLUMN: checked})
    names = rows["species" if "species" in rows else "taxid"]
    given = rows["taxid"].where(~rows["taxid"].isin(["", "NA"]), names) if "taxid" in rows else names
    row, distinct = pd.factorize(given)
    taxa = (
        taxonomy.classify(taxonomy.find(list(distinct)).tolist(), exclude_clades)
        .iloc[row]
        .reset_index(drop=True)
    )
    require_protists(taxa["status"], f"row (the first is '{given.iloc[0]}')", table.file)
    known = taxa["taxon"] != ""
    return rows.assign(
        species=taxa["species"].where(taxa["species"] != "", taxa["taxon"]).where(known, names),
        taxid=taxa["species_taxid"]
        .where(taxa["species"] != "", taxa["taxid"])
        .astype("str")
        .where(known, ""),
        given_taxon=names,
        status=taxa["status"],
        **{FILTER_COLUMN: FILTER_APPLIED},
    )


def predict_rows(table: TpmTable, rows: pd.DataFrame, model: Model, min_coverage: float) -> pd.DataFrame:
    """`rows` is what `apply_taxonomy` made of the table's."""
    table.require_some(model.pfams, "model's Pfams")
    _refuse_other_scales(table, model)
    coverage = (
        coverage_of(table, model.core_genes)["coverage"]
        if model.core_genes
        else pd.Series(np.nan, rows.index)
    )
    too_much = _too_much(table, model)
    status = np.select(
        [rows["status"] != PROTIST_SPECIES, coverage < min_coverage, too_much],
        [rows["status"], LOW_COVERAGE, NOT_TPM],
        PREDICTED,
    )
    calls = _calls(table.of(model.pfams)[status == PREDICTED], model).set_axis(
        rows.index[status == PREDICTED]
    )
    result = pd.concat([rows["sample"], coverage.round(4).rename("coverage"), calls], axis=1).assign(
        status=status
    )
    result["drivers"] = result.pop("drivers")
    ours = {column_key(column) for column in result.columns}
    return result.join(rows[[column for column in rows.columns if column_key(column) not in ours]])


def _refuse_other_scales(table: TpmTable, model: Model) -> None:
    """Trees compare values with thresholds, so logarithms or fractions would all look like absence."""
    values = table.values
    if values.max() <= _LARGEST_LOG_TPM < model.training["typical_peak"] / 10 and (values % 1).any():
        raise InputError(
            f"no value is above {values.max():.3g}, so these seem to be logarithms or fractions",
            file=table.file,
            fix=_GIVE_TPM,
        )


def _too_much(table: TpmTable, model: Model) -> NDArray[np.bool_]:
    """The rows whose parsed Pfams alone are over a million. Where that is common, no row is TPM."""
    learnt_from = model.training["largest_sum"]
    over: NDArray[np.bool_] = table.values.sum(axis=1) > (
        _MILLION if learnt_from <= _MILLION else 10 * learnt_from
    )
    if over.mean() > 0.25:
        raise InputError(
            f"{over.sum()} of its {len(over)} rows sum to over a million, so these are not TPM",
            file=table.file,
            fix=_GIVE_TPM,
        )
    return over


def _calls(values: ensemble.Rows, model: Model) -> pd.DataFrame:
    chances, drivers = [np.empty((0, len(MODES)))], list[str]()
    unit = 1 if model.trees.boosted else len(model.trees.roots)
    for total, features, moved in ensemble.contributions(model.trees, values):
        rows = np.arange(len(total))
        called, rival, _ = np.argsort(-total, axis=1, kind="stable").T
        pushes = (moved[:, called, rows] - moved[:, rival, rows]).T / unit
        top = np.argsort(-pushes.round(6), axis=1, kind="stable")[:, :_DRIVERS]
        facts = features[top], pushes[rows[:, None], top], values[len(drivers) + rows[:, None], features[top]]
        drivers += [
            _describe(model.pfams, *row) for row in zip(*(each.tolist() for each in facts), strict=True)
        ]
        chances.append(ensemble.as_probabilities(model.trees, total))
    calls = pd.DataFrame(np.concatenate(chances), columns=PROBABILITIES)
    calls.insert(0, "prediction", np.array(MODES)[calls.to_numpy().argmax(axis=1)])
    return calls.round(4).assign(drivers=drivers)


def _describe(pfams: list[str], features: list[int], pushes: list[float], tpms: list[float]) -> str:
    return "; ".join(
        f"{pfams[feature]} +{push:.2f} at {tpm:{'.0f' if tpm >= 100 else '.3g'}} TPM"
        for feature, push, tpm in zip(features, pushes, tpms, strict=True)
        if push >= 0.005
    )
