"""voom (Law et al. 2014): log counts per million, each weighted by the precision that its size predicts."""

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.platforms.statistics.linear import fit_genes
from txinfer.platforms.statistics.lowess import lowess

_SPAN = 0.5


def voom(counts: Floats, design: Floats | None = None, sizes: Floats | None = None) -> tuple[Floats, Floats]:
    """The log-CPM and their weights. `sizes` are the libraries', and their sums unless given."""
    design = np.ones((len(counts), 1)) if design is None else design
    millions = np.log2(((np.nansum(counts, axis=1) if sizes is None else sizes) + 1) / 1e6)[:, np.newaxis]
    logs = np.log2(counts + 0.5)
    logs -= millions
    fit = fit_genes(logs, design)
    usable = (np.nansum(counts, axis=0) > 0) & (fit.freedom > 0)
    mean_count = np.nanmean(logs[:, usable], axis=0) + millions.mean()
    knots, root_sd = lowess(mean_count, fit.variance[usable] ** 0.25, _SPAN)
    trend = np.interp(np.nan_to_num(logs - fit.residuals + millions), knots, root_sd)
    trend *= trend
    return logs, 1 / np.maximum(trend * trend, 1e-12)


def effective_sizes(counts: Floats) -> Floats:
    """Library sizes that a few abundant genes do not sway: by the median of ratios, where there is one."""
    totals, everywhere = np.nansum(counts, axis=1), (counts > 0).all(axis=0)
    if not everywhere.any():
        return totals
    logs = np.log(counts[:, everywhere])
    factors = np.median(logs - logs.mean(axis=0), axis=1)
    return np.exp(factors - factors.mean() + np.log(totals).mean())
