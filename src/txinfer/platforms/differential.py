"""Differential expression on one platform or on both."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing
from txinfer.core.settings import Scale
from txinfer.platforms.inputs.cohort import Cohort
from txinfer.platforms.inputs.labels import sample_table
from txinfer.platforms.inputs.matrices import Matrix
from txinfer.platforms.methods.normalizer import Normalizer
from txinfer.platforms.model import profiled
from txinfer.platforms.settings import Method, Platform
from txinfer.platforms.statistics.design import Contrast, design_matrix
from txinfer.platforms.statistics.linear import fit_genes, moderated_t
from txinfer.platforms.statistics.voom import effective_sizes, voom

BOTH = "both"
FDR = 0.05

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tested:
    genes: pd.DataFrame
    samples: pd.DataFrame
    notes: list[str]


def compare_groups(
    cohort: Cohort,
    groups: pd.Series,
    contrast: Contrast,
    covariates: Sequence[pd.Series],
    method: Method | None,
    published: bool,
) -> Tested:
    """The series run over each platform's samples in turn."""
    samples = sample_table(cohort).assign(group=groups.to_numpy())
    sides, status = contrast.sides(groups), np.full(len(groups), "ok", object)
    for covariate in covariates:
        status[covariate.isna().to_numpy()] = f"left out: no {covariate.name}"
    status[np.concatenate([matrix.is_empty for matrix in cohort.values()])] = "left out: empty"
    status[np.isnan(sides)] = "left out: in neither group"
    status[groups.isna().to_numpy()] = "left out: the sheet gives it no group"
    for platform, matrix in cohort.items():
        if groups[(samples["platform"] == platform).to_numpy()].isna().all():
            cause = f"the sheet gives no group for any of these samples ({listing(matrix.samples[:3])})"
            raise InputError(
                cause, file=matrix.file, fix="Name them as the sheet does, or leave the table out"
            )
    used = status == "ok"
    kept, sides, covariates = samples[used], sides[used], [covariate[used] for covariate in covariates]
    rows = {platform: used[samples["platform"] == platform] for platform in cohort}
    first = ~kept["person"].duplicated().to_numpy()
    blocks = kept["platform"].mask(kept["person"].duplicated(keep=False), BOTH)[first].rename("platform")
    adjusted = [*([] if published else [blocks]), *(covariate[first] for covariate in covariates)]
    design = design_matrix(sides[first], adjusted)
    person = pd.factorize(kept["person"])[0]

    notes = []
    if method:
        values, weights = _normalized(cohort, rows, method, published), None
        notes.append(
            f"The platforms were normalized by {method}, so effects are in its units. "
            "If the groups are uneven between the platforms, that removes part of their difference."
        )
    else:
        parts = [
            _weighted(matrix, rows[platform], design[person[kept["platform"] == platform]], published, notes)
            for platform, matrix in cohort.items()
            if rows[platform].any()
        ]
        values, weights = (np.vstack(each) for each in zip(*parts, strict=True))
        weights = None if (weights == 1).all() else weights
    if not first.all():
        values, weights = _averaged(values, weights, person)
        notes.append(f"Samples on both platforms count once, as their mean: {(~first).sum():,}.")
    if blocks.nunique() > 1 and not published:
        weights = _balanced(values, design, weights, blocks.to_numpy())
        notes.append(
            "Each gene has its own level on each platform, and the noisier platform has less weight."
        )
    genes = _tested(values, design, weights)
    genes.insert(0, "gene", next(iter(cohort.values())).names)
    sizes = (
        int(sides[first].sum()),
        int((1 - sides[first]).sum()),
        (~used).sum(),
        (genes["q_value"] < FDR).sum(),
    )
    log.info(
        "%s: %d and %d samples, with %d left out. Genes that differ: %d (q < %g).", contrast, *sizes, FDR
    )
    for note in notes:
        log.info(note)
    return Tested(genes, samples[["sample", "platform", "group"]].assign(status=status), notes)


def _tested(values: Floats, design: Floats, weights: Floats | None) -> pd.DataFrame:
    fit, measured = fit_genes(values, design, weights), np.ma.masked_invalid(values)
    is_constant = (measured.max(axis=0) == measured.min(axis=0)).filled(False)
    table = moderated_t(fit._replace(effect=np.where(is_constant, np.nan, fit.effect)))
    table.insert(3, "average", measured.mean(axis=0).filled(np.nan))
    reasons = ["not tested: constant", "not tested: too few values, or no reads"]
    return table.assign(status=np.select([is_constant, table["t"].isna()], reasons, "ok"))


def _normalized(cohort: Cohort, rows: dict[Platform, np.ndarray], method: Method, published: bool) -> Floats:
    present = [platform for platform in cohort if rows[platform].any()]
    complete = {platform: profiled(cohort[platform], rows[platform], published)[1] for platform in present}
    values = np.vstack(list(Normalizer(method, published, rescales=False).fit(complete)[1].values()))
    return np.where(
        np.isnan(np.vstack([cohort[each].values[rows[each]] for each in present])), np.nan, values
    )


def _weighted(
    matrix: Matrix, rows: np.ndarray, design: Floats, published: bool, notes: list[str]
) -> tuple[Floats, Floats]:
    values = matrix.values[rows]
    if matrix.platform is Platform.ARRAY or matrix.scale is Scale.LOG:
        return values, np.ones_like(values)
    counts = np.exp2(values) - 1
    notes.append("The RNA-seq went through voom.")
    if published:
        return voom(counts)
    has_noise = len(design) > np.linalg.matrix_rank(design)
    if len(design) < 2:
        return values, np.ones_like(values)
    logs, weights = voom(counts, design if has_noise else None, effective_sizes(counts))
    logs[:, ~(np.nansum(counts, axis=0) > 0)] = np.nan  # they would only mirror the library sizes
    return logs, weights


def _averaged(values: Floats, weights: Floats | None, person: np.ndarray) -> tuple[Floats, Floats | None]:
    """One row for each person, since two measurements of one sample are no replicates.

    A gene that one platform lacks altogether is taken from the other.
    """
    first, last = (np.unique(order, return_index=True)[1] for order in (person, person[::-1]))
    last = len(person) - 1 - last
    paired = first != last
    means = (values[first] + values[last]) / 2
    for own, other in ((first, last), (last, first)):
        lacking = np.isnan(values[other[paired]]).all(axis=0)
        means[np.ix_(paired, lacking)] = values[np.ix_(own[paired], lacking)]
    if weights is None:
        return means, None
    # Most of a sample's noise is its own, and shared by both platforms; so their weights are averaged too.
    return means, np.sqrt(weights[first] * weights[last])


def _balanced(values: Floats, design: Floats, weights: Floats | None, blocks: np.ndarray) -> Floats:
    """Weights under which the typical gene is as noisy in each block of samples."""
    weights = np.ones_like(values) if weights is None else weights.copy()
    room = 1 - np.einsum("sp,ps->s", design, np.linalg.pinv(design))
    for _ in range(3):
        squares = np.where(
            np.isnan(values), np.nan, fit_genes(values, design, weights).residuals ** 2 * weights
        )
        usual = np.ma.masked_invalid(squares).mean(axis=0).filled(0)
        for block in np.unique(blocks):
            if (freedom := room[own := blocks == block].sum()) >= 1 and (usual > 0).any():
                relative = np.nansum(squares[own][:, usual > 0], axis=0) / usual[usual > 0]
                weights[own] /= max(relative.mean() * room.mean() / freedom, 1e-3)
    return weights
