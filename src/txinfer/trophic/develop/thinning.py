"""What a row would look like if its species had fewer reads."""

import numpy as np

from txinfer.trophic.model.ensemble import Rows

_LOG_DEPTHS = (-20.0, 10.0)
_HALVINGS = 30


def thinned(values: Rows, gauge: Rows, share: float, rng: np.random.Generator) -> Rows:
    """Poisson reads at the depth at which `share` of a row's `gauge` Pfams should still be seen."""
    if share >= 1:
        return values
    genes = gauge.astype(np.float64)
    wanted = share * np.count_nonzero(genes, axis=1)[:, None]
    low, high = (np.full((len(values), 1), bound) for bound in _LOG_DEPTHS)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        too_deep = -np.expm1(-genes * np.exp(middle)).sum(axis=1, keepdims=True) > wanted
        low, high = np.where(too_deep, low, middle), np.where(too_deep, middle, high)
    reads_a_tpm = np.exp(low)
    return np.asarray(rng.poisson(values * reads_a_tpm) / reads_a_tpm, dtype=np.float32)
