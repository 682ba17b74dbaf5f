"""ComBat (Johnson, Li and Rabinovic 2007) against a reference batch, as one line for each gene."""

import numpy as np

from txinfer.core.arrays import Floats

_ROUNDS = 200


def location_and_scale(values: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The shift and the factor that adjust each gene. One that is constant in a batch is only shifted."""
    centre, spread, count = reference.mean(axis=0), reference.std(axis=0), len(values)
    shift, factor = centre - values.mean(axis=0), np.ones(values.shape[1])
    varies = (np.ptp(values, axis=0) > 0) & (np.ptp(reference, axis=0) > 0)
    if varies.sum() < 2:
        return shift, factor
    centre, spread = centre[varies], spread[varies]
    means, variances = -shift[varies] / spread, values.var(axis=0, ddof=1)[varies] / spread**2
    # A normal prior on the means and an inverse gamma on the variances, both fitted by their moments.
    prior_mean, prior_variance = means.mean(), means.var(ddof=1)
    typical, scatter = variances.mean(), max(variances.var(ddof=1), 1e-12)
    shape, rate = 2 + typical**2 / scatter, typical + typical**3 / scatter
    scale = variances
    for _ in range(_ROUNDS):
        location = (count * prior_variance * means + scale * prior_mean) / (count * prior_variance + scale)
        squares = (count - 1) * variances + count * (means - location) ** 2
        scale, earlier = (squares / 2 + rate) / (count / 2 + shape - 1), scale
        if np.allclose(scale, earlier, rtol=1e-10, atol=0):
            break
    factor[varies] = scale**-0.5
    shift[varies] = centre - (centre + location * spread) * factor[varies]
    return shift, factor
