"""The likelihood of cells, with each one's time summed out over a grid, or known.

A Student-t density is a quadratic to the power -5.5. So every gene's term is kept as its -5.5th root, the
roots are multiplied, and a cell costs one power at each time and no logarithm for each gene.

Expression is positive where detected, 0 where not, and NaN where it was not measured. The kernels work in the
precision of the cells' array: single for sampling, double for optimising.
"""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from txinfer.core import kernels
from txinfer.core.arrays import Floats, Ints
from txinfer.pseudotime.model.curves import DEGREES, PEAK_DENSITY, POWER, Curves, student
from txinfer.pseudotime.model.priors import Model

Values = NDArray[np.floating[Any]]

LEVEL, SHARPNESS, DETECTED, UNDETECTED = range(4)

_LARGEST_BLOCK = 512
_LANES = 32
_GENES_BETWEEN_RESCALING = 12
_NEGLIGIBLE = 0.005  # to the power 5.5, 2e-13

kernel = functools.partial(kernels.kernel, fastmath={"reassoc", "contract"})


def in_blocks(expression: Floats, precision: type) -> Values:
    """[block, G, cell] from [G, N]. A block fits the processor's cache; cells that pad it are unmeasured."""
    genes, cells = expression.shape
    count = -(-cells // _LARGEST_BLOCK)
    size = -(-cells // (count * _LANES)) * _LANES
    padded: Values = np.full((genes, count * size), np.nan, precision)
    padded[:, :cells] = expression
    return np.ascontiguousarray(padded.reshape(genes, count, size).transpose(1, 0, 2))


@kernel
def factors(model: Model, curve: Curves) -> tuple[Floats, Floats]:
    """[Q, G, 4]: the parts of each gene's root. And [3, G, Q]: the gradient of an undetected value's term."""
    genes, nodes = curve.level.shape
    table, slopes = np.empty((nodes, genes, 4)), np.empty((3, genes, nodes))
    for g in range(genes):
        for q in range(nodes):
            precision, dropout = 1 / curve.variance[g, q], curve.dropout[g, q]
            per_scale = math.sqrt(precision)
            z = (model.trace - curve.level[g, q]) * per_scale
            density, below = student(z)
            if model.published:  # a density stands where a probability should
                below = density * per_scale
                pull = 2 * POWER * z / (DEGREES + z * z)
                by_level, by_variance = below * pull * per_scale, below * (pull * z - 1) * precision / 2
            else:
                by_level, by_variance = -density * per_scale, -density * z * precision / 2
            undetected = dropout + (1 - dropout) * below
            share = (1 - dropout) / undetected
            slopes[0, g, q], slopes[1, g, q] = share * by_level, share * by_variance
            slopes[2, g, q] = share * dropout * (1 - below)
            table[q, g, LEVEL], table[q, g, SHARPNESS] = curve.level[g, q], precision / DEGREES
            table[q, g, DETECTED] = ((1 - dropout) * PEAK_DENSITY * per_scale) ** (-1 / POWER)
            table[q, g, UNDETECTED] = undetected ** (-1 / POWER)
    return table, slopes


@kernel
def time_weights(block: Values, table: Values, prior_roots: Floats, weights: Values) -> float:
    """Fill `weights` [Q, cell] with each cell's posterior over the grid; return the log likelihood."""
    number = block.dtype.type
    zero, one = number(0), number(1)
    (genes, cells), nodes = block.shape, len(table)
    best, per_best = np.empty(cells, block.dtype), np.ones(cells, block.dtype)
    log_roots = np.zeros(cells)
    for q in range(nodes):
        weights[q] = prior_roots[q]
    for first in range(0, genes, _GENES_BETWEEN_RESCALING):
        best[:] = np.inf
        for q in range(nodes):
            if first:
                for i in range(cells):
                    weights[q, i] *= per_best[i]
            for g in range(first, min(first + _GENES_BETWEEN_RESCALING, genes)):
                level, height, undetected = table[q, g, LEVEL], table[q, g, DETECTED], table[q, g, UNDETECTED]
                curvature = height * table[q, g, SHARPNESS]
                for i in range(cells):
                    y = block[g, i]
                    other = undetected if y == zero else one
                    weights[q, i] *= height + curvature * (y - level) * (y - level) if y > zero else other
            for i in range(cells):
                best[i] = weights[q, i] if weights[q, i] < best[i] else best[i]
        for i in range(cells):
            per_best[i] = one / best[i]
            log_roots[i] += math.log(best[i])
    total = np.zeros(cells, block.dtype)
    for q in range(nodes):
        for i in range(cells):
            ratio = best[i] / weights[q, i]
            ratio = ratio if ratio > number(_NEGLIGIBLE) else zero
            weights[q, i] = (ratio * ratio) * (ratio * ratio) * ratio * np.sqrt(ratio)
            total[i] += weights[q, i]
    likelihood = 0.0
    for i in range(cells):
        likelihood += math.log(total[i]) - POWER * log_roots[i]
        total[i] = one / total[i]
    for q in range(nodes):
        for i in range(cells):
            weights[q, i] *= total[i]
    return likelihood


@kernel
def marginal_sums(blocks: Values, table: Floats, prior_roots: Floats) -> tuple[float, Floats]:
    """The log likelihood, and [Q, G, 4]: the cells' sums from which `curve_slopes` makes its gradient."""
    number = blocks.dtype.type
    zero, one = number(0), number(1)
    rounded = table.astype(blocks.dtype)
    weights = np.empty((len(table), blocks.shape[2]), blocks.dtype)
    sums, likelihood = np.zeros_like(table), 0.0
    for b in range(len(blocks)):
        block = blocks[b]  # iterating over `blocks` would hide from Numba that a block is contiguous
        likelihood += time_weights(block, rounded, prior_roots, weights)
        for q in range(len(table)):
            for g in range(len(block)):
                level, sharpness = rounded[q, g, LEVEL], rounded[q, g, SHARPNESS]
                first = second = detected = undetected = zero
                for i in range(block.shape[1]):
                    y, weight = block[g, i], weights[q, i]
                    residual = y - level if y > zero else zero
                    pull = weight * residual / (one + sharpness * (residual * residual))
                    first += pull
                    second += pull * residual
                    detected += weight if y > zero else zero
                    undetected += weight if y == zero else zero
                sums[q, g, LEVEL] += first
                sums[q, g, SHARPNESS] += second
                sums[q, g, DETECTED] += detected
                sums[q, g, UNDETECTED] += undetected
    return likelihood, sums


@kernel
def known_sums(expression: Floats, table: Floats, nodes: Ints) -> tuple[float, Floats]:
    """As `marginal_sums`, for cells [N, G] whose places on the grid are known."""
    sums, log_roots = np.zeros_like(table), 0.0
    for i, q in enumerate(nodes):
        root = 1.0
        for g in range(expression.shape[1]):
            if expression[i, g] > 0:
                residual = expression[i, g] - table[q, g, LEVEL]
                quadratic = 1 + table[q, g, SHARPNESS] * residual**2
                root *= table[q, g, DETECTED] * quadratic
                sums[q, g, LEVEL] += residual / quadratic
                sums[q, g, SHARPNESS] += residual**2 / quadratic
                sums[q, g, DETECTED] += 1
            elif expression[i, g] == 0:
                root *= table[q, g, UNDETECTED]
                sums[q, g, UNDETECTED] += 1
            if not 1e-100 < root < 1e100:
                log_roots, root = log_roots + math.log(root), 1.0
        log_roots += math.log(root)
    return -POWER * log_roots, sums


@kernel
def curve_slopes(curve: Curves, sums: Floats, undetected_slopes: Floats) -> Floats:
    """[3, G, Q]: the log likelihood's gradient in level, variance and log odds of dropout."""
    slopes = np.empty_like(undetected_slopes)
    for g in range(sums.shape[1]):
        for q in range(len(sums)):
            precision, detected = 1 / curve.variance[g, q], sums[q, g, DETECTED]
            pull = 2 * POWER / DEGREES * precision
            slopes[0, g, q] = pull * sums[q, g, LEVEL]
            slopes[1, g, q] = (pull * sums[q, g, SHARPNESS] - detected) * precision / 2
            slopes[2, g, q] = -curve.dropout[g, q] * detected
            for part in range(3):
                slopes[part, g, q] += sums[q, g, UNDETECTED] * undetected_slopes[part, g, q]
    return slopes
