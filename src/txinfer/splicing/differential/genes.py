"""The test of every gene: its shares' regressions, then moderation across genes, then the result tables."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.splicing.differential import moderation
from txinfer.splicing.differential.design import Design
from txinfer.splicing.differential.regression import Regressions, dispersion_grid, regress
from txinfer.splicing.differential.usage import Floats, estimate_shares

TESTED = "tested"
NOT_ESTIMABLE, TOO_FEW_READS = (
    "too few samples with reads in a group",
    "too few reads tell its transcripts apart",
)

_RARE_SPREAD = 0.09
_LEAST_READS = 10


@dataclass(frozen=True)
class FittedGene:
    """A gene with several transcripts, and the introns that they hold."""

    gene: str
    transcripts: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    profiles: Floats
    """[transcript, intron]: above 0 where the transcript holds the intron."""
    typical: Floats
    scale_error: Floats
    counts: Floats
    """[intron, sample], for the design's samples."""


@dataclass(frozen=True)
class _Tested:
    gene: FittedGene
    fits: Regressions
    of_intron: NDArray[np.intp]
    """Each intron's share. Transcripts' shares come first, in order."""
    counted: NDArray[np.bool_]
    """The shares that make the gene's p-value: one of a complementary pair, and none that is too thin."""
    testable: NDArray[np.bool_]
    rare: NDArray[np.bool_]
    reference: Floats
    scale_error: Floats
    samples: int
    fewest_reads: int


@dataclass(frozen=True)
class Differences:
    genes: pd.DataFrame
    transcripts: pd.DataFrame
    introns: pd.DataFrame


def compare(genes: Iterable[FittedGene], design: Design) -> Differences:
    grid = dispersion_grid(len(design.samples))
    outcomes = {gene.gene: _regress_gene(gene, design, grid) for gene in genes}
    tested = [each for each in outcomes.values() if isinstance(each, _Tested)]
    priors = [_prior(tested, rare, grid) for rare in (False, True)]
    rows, transcripts, introns = [], [], []
    for each in tested:
        prior = np.where(each.rare[:, None], priors[1], priors[0])
        posterior = moderation.dispersion_posterior(each.fits.log_likelihood, prior)
        p_values = (posterior * each.fits.p_value).sum(axis=1)
        changes = _changes(each, posterior, np.where(each.testable, p_values, np.nan))
        count = len(each.gene.transcripts)
        varying = np.flatnonzero(each.of_intron >= 0)
        transcripts.append(
            _rows(
                each,
                changes,
                np.arange(count),
                design,
                transcript=np.array(each.gene.transcripts, dtype=object),
            )
        )
        introns.append(
            _rows(
                each,
                changes,
                each.of_intron[varying],
                design,
                start=each.gene.starts[varying],
                end=each.gene.ends[varying],
            )
        )
        with_reference = np.column_stack([changes["change"], np.zeros(len(p_values))])
        rows.append(
            {
                "gene": each.gene.gene,
                "p_value": moderation.false_discovery_rates(p_values[each.counted]).min(),
                "largest_change": min(np.ptp(with_reference[each.counted], axis=1).max(), 1),
                "dispersion": np.exp((posterior[each.counted] @ np.log(grid)).mean()),
                "samples": each.samples,
                "fewest_reads": each.fewest_reads,
            }
        )
    table = pd.DataFrame(
        rows, columns=["gene", "p_value", "largest_change", "dispersion", "samples", "fewest_reads"]
    )
    table.insert(2, "q_value", moderation.false_discovery_rates(table["p_value"].to_numpy(float)))
    status = pd.DataFrame(
        {
            "gene": list(outcomes),
            "status": [each if isinstance(each, str) else TESTED for each in outcomes.values()],
        },
        dtype="str",
    )
    return Differences(
        table.astype({"gene": "str"}).merge(status, how="right"), _stacked(transcripts), _stacked(introns)
    )


def _regress_gene(gene: FittedGene, design: Design, grid: Floats) -> _Tested | str:
    rows = np.flatnonzero(gene.counts.any(axis=0))
    columns = design.columns(rows)
    depth = gene.counts.sum(axis=0)
    # In a group that does not express the gene, a few stray reads would pass for other transcripts.
    if columns is None or np.bincount(design.group, depth >= _LEAST_READS).min() < 2:
        return NOT_ESTIMABLE
    # Introns that the same transcripts hold have one share.
    index = {
        tuple(row): place for place, row in enumerate(np.eye(len(gene.transcripts), dtype=bool).tolist())
    }
    holders = map(tuple, (gene.profiles > 0).T.tolist())
    of_intron = np.array([-1 if all(each) else index.setdefault(each, len(index)) for each in holders])
    members = np.array(list(index), dtype=np.float64)
    repeats = np.array(
        [index.get(tuple(not held for held in each), place) < place for each, place in index.items()]
    )

    counts = gene.counts[:, rows]
    shares = estimate_shares(counts, gene.profiles, gene.typical, members)
    if not (shares.testable & ~repeats).any():
        return TOO_FEW_READS
    reads = counts.sum(axis=0)
    in_reference = design.group[rows] == 0
    return _Tested(
        gene=replace(gene, counts=np.empty((0, 0))),
        fits=regress(shares, reads, design.block[rows], columns, len(design.groups) - 1, grid),
        of_intron=of_intron,
        counted=shares.testable & ~repeats,
        testable=shares.testable,
        rare=shares.spread < _RARE_SPREAD,
        reference=np.average(
            shares.values[:, in_reference], axis=1, weights=np.minimum(reads, np.median(reads))[in_reference]
        ),
        scale_error=np.minimum(*((each * gene.scale_error).max(axis=1) for each in (members, 1 - members))),
        samples=len(rows),
        fewest_reads=int(np.bincount(design.group, depth).min()),
    )


def _prior(tested: list[_Tested], rare: bool, grid: Floats) -> Floats:
    """Rare and common shares each have their own, and every gene has the same weight."""
    parts = [each.fits.log_likelihood[each.counted & (each.rare == rare)] for each in tested]
    weights = [np.full(len(part), 1 / len(part)) for part in parts if len(part)]
    return moderation.dispersion_prior(
        np.concatenate([np.empty((0, len(grid)), np.float32), *parts]), np.concatenate([[], *weights]), grid
    )


def _changes(each: _Tested, posterior: Floats, p_values: Floats) -> dict[str, Floats]:
    """[share, group] each. The fit's doubt about scale widens an interval, but moves no p-value."""
    change = np.einsum("sd,sdg->sg", posterior, each.fits.change)
    plain = moderation.half_widths(posterior, each.fits.variance.astype(np.float64))
    margin = np.hypot(plain, 1.96 * each.scale_error[:, None] * change)
    # Towards zero that doubt is a factor, since no change is none at any scale.
    relative = np.minimum(plain / np.maximum(np.abs(change), 1e-12), 1 - 1e-12)
    shrunk = -np.abs(change) * np.expm1(-np.hypot(np.log1p(-relative), 1.96 * each.scale_error[:, None]))
    inner = np.maximum(shrunk, plain)
    lower, upper = change - np.where(change > 0, inner, margin), change + np.where(change > 0, margin, inner)
    flat, reference = np.ones_like(change), np.clip(each.reference, 0, 1)[:, None]
    return {
        "reference_usage": reference * flat,
        **{
            name: np.clip(values, -reference, 1 - reference)
            for name, values in (("change", change), ("lower", lower), ("upper", upper))
        },
        "p_value": p_values[:, None] * flat,
    }


def _rows(
    each: _Tested, changes: dict[str, Floats], shares: NDArray[np.intp], design: Design, **keys: np.ndarray
) -> dict[str, np.ndarray]:
    others = np.array(design.groups[1:], dtype=object)
    size = len(shares) * len(others)
    return {
        "gene": np.full(size, each.gene.gene, dtype=object),
        **{name: values.repeat(len(others)) for name, values in keys.items()},
        "group": np.tile(others, len(shares)),
        "reference": np.full(size, design.groups[0], dtype=object),
        **{name: values[shares].ravel() for name, values in changes.items()},
    }


def _stacked(parts: list[dict[str, np.ndarray]]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
    )
