"""Where the search for the posterior's mode begins: rough orderings of the cells, and parameters to match."""

from collections.abc import Iterator, Sequence

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.pseudotime.markers import Marker
from txinfer.pseudotime.model import priors
from txinfer.pseudotime.model.priors import HEIGHT, STRENGTH, TIME, Model

_TIMES = np.linspace(0.05, 0.95, 19)
_STEEPNESS, _NARROWNESS = (5.0, 12.0, 30.0), (1.5, 5.0, 20.0)


def standardised(expression: Floats) -> Floats:
    centred = np.nan_to_num(expression - np.nanmean(expression, axis=1, keepdims=True))
    return centred / np.maximum(centred.std(axis=1, keepdims=True), 1e-12)


def even_times(score: Floats) -> Floats:
    return (np.argsort(np.argsort(score, kind="stable")) + 0.5) / len(score)


def orderings(markers: Sequence[Marker], expression: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Without end. The first uses the markers' directions evenly; later ones weigh them at random."""
    scores = standardised(expression)
    signs = np.array([marker.sign for marker in markers], float)
    peaking = np.array([marker.is_transient for marker in markers])
    loadings = np.linalg.eigh(scores @ scores.T)[1][:, ::-1]
    first = loadings[:, 0] * (1 if loadings[:, 0] @ signs >= 0 else -1)
    yield even_times(np.where((signs != 0) | (peaking & signs.any()), signs, first) @ scores)
    yield even_times(first @ scores)
    guesses = np.where(peaking, 0, np.where(signs != 0, signs, np.sign(first)))
    while True:
        score = (guesses * rng.exponential(size=len(markers))) @ scores
        if peaking.sum() > max(1, len(markers) / 3):
            # Peaks that follow each other lie on an arc in the first two components; its gap may be anywhere.
            angles = np.arctan2(loadings[peaking, 1], loadings[peaking, 0]) / (2 * np.pi)
            peaks = even_times((angles + rng.random() + rng.normal(0, 0.04, len(angles))) % 1)
            weights = np.exp(2 * scores[peaking].clip(max=4))
            centre = even_times(peaks @ weights / weights.sum(axis=0))
            score = even_times(score) - 0.5 if guesses.any() else np.zeros_like(centre)
            score = score * rng.random() + centre * (1 if centre @ score >= 0 else -1)
        yield even_times(score)


def rearranged(times: Floats, rng: np.random.Generator) -> Floats:
    """An ordering with a stretch reversed, or its end moved to the front, as wrong modes tend to be."""
    times, (first, last) = even_times(times), np.sort(rng.uniform(-0.2, 1.2, 2).clip(0, 1))
    if rng.random() < 0.5:
        return (times + rng.random()) % 1
    return np.where((first < times) & (times < last), first + last - times, times)


def parameters_for(model: Model, markers: Sequence[Marker], expression: Floats, times: Floats) -> Floats:
    """Free coordinates that roughly fit cells at these times, [N] or each gene's own [G, N]."""
    values = np.zeros(len(model.priors))
    times = np.broadcast_to(times, expression.shape)
    for gene, marker in enumerate(markers):
        measured = ~np.isnan(expression[gene])
        own = values[gene * model.width : (gene + 1) * model.width]
        _fit_gene(own, model.published, marker, expression[gene, measured], times[gene, measured])
    if model.published:
        values[-4:] = 0.1, -1.0, -0.5, 1.5
    return priors.unconstrain(model, values)


def _fit_gene(own: Floats, published: bool, marker: Marker, y: Floats, times: Floats) -> None:
    """The best of a few curves, by least squares."""
    strengths = np.array(_NARROWNESS if marker.is_transient else _STEEPNESS)[:, np.newaxis, np.newaxis]
    offsets = times - _TIMES[:, np.newaxis]
    if marker.is_transient:
        shapes = np.exp(-10 * strengths * offsets**2)
    else:
        shapes = 1 / (1 + np.exp(-(marker.sign or 1) * strengths * offsets))
    centred = shapes - shapes.mean(axis=2, keepdims=True)
    covariance, spread = centred @ y, (centred**2).sum(axis=2) + 1e-9
    is_free = not marker.is_transient and (published or not marker.sign)
    merit = (np.abs(covariance) if is_free else covariance) / np.sqrt(spread)
    best = np.unravel_index(np.argmax(merit), merit.shape)
    change, activity = covariance[best] / spread[best], shapes[best]
    own[STRENGTH], own[TIME] = strengths.flat[best[0]], _TIMES[best[1]]
    if published:
        own[STRENGTH] *= (marker.sign or 1) * (-1 if is_free and change < 0 else 1)
        own[HEIGHT] = max(abs(change) / 2, 0.4)
        return
    rise = change * 0.7 if is_free else max(change * 0.7, 0.05)
    baseline = max(1 - rise * activity[y > 0].sum() / max((y > 0).sum(), 1), 0.1)
    own[HEIGHT] = max(baseline + rise, 0.1)
    own[priors.BASELINE_SHARE] = baseline / own[HEIGHT]
    own[priors.NOISE], own[priors.NOISE_RATIO] = max(np.std(y - change * activity) * 0.7, 0.1), 1.0
    own[priors.DROPOUT] = np.log(((y == 0).sum() + 1) / ((y > 0).sum() + 1))
    own[priors.DETECTION_GAIN] = np.sign(rise) * 2
