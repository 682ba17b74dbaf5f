"""Each learns from one platform's samples at `fit`, so that `transform` treats every sample alone.

`reference` holds the other platform's samples, on a log scale. Without it, the fitted samples are their own.
"""

from typing import Any, Self

import numpy as np
from scipy.special import ndtri
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError
from txinfer.platforms.methods.combat import location_and_scale
from txinfer.platforms.methods.ranks import (
    mean_quantiles,
    ranks_among,
    ranks_and_quantiles,
    row_ranks,
    to_quantiles,
)

_HIGHEST_LOG = 100


class Step(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """All that a step learns is in arrays whose names end in `_`."""

    takes_missing = False

    def fit(self, X: Any, y: Any = None, reference: Any = None) -> Self:
        self._fit(
            self._checked(X, reset=True), None if reference is None else np.asarray(reference, np.float64)
        )
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._transform(self._checked(X, reset=False))

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        """Nothing, for a step that treats each sample by a fixed rule."""

    def _transform(self, values: Floats) -> Floats:
        raise NotImplementedError

    def _checked(self, X: Any, reset: bool) -> Floats:
        finite = "allow-nan" if self.takes_missing else True
        return validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite=finite)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.takes_missing
        return tags


class Log(Step):
    """LOG: log2(x + 1), with negative values taken as 0."""

    takes_missing = True

    def _transform(self, values: Floats) -> Floats:
        return np.log2(np.maximum(values, 0) + 1)


class UnitRange(Step):
    """Each gene from 0 to 1 over the fitted samples. A constant gene becomes 0."""

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        self.centre_, self.spread_ = values.min(axis=0), np.ptp(values, axis=0)

    def _transform(self, values: Floats) -> Floats:
        is_constant = self.spread_ <= 1e-12 * np.abs(self.centre_)
        return (values - self.centre_) / np.where(is_constant, np.inf, self.spread_)


class ZScore(UnitRange):
    """Z: each gene's z-score, with n - 1 in the variance. A constant gene becomes 0."""

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        self.centre_, self.spread_ = values.mean(axis=0), values.std(axis=0, ddof=min(len(values) - 1, 1))


class WithinSampleRank(Step):
    """Each gene's rank in its sample, from 0 to 1."""

    def _transform(self, values: Floats) -> Floats:
        return row_ranks(values) / max(values.shape[1] - 1, 1)


class QuantileNormalizer(Step):
    """QN: each sample takes the mean sorted values of the reference, which may have other genes."""

    takes_missing = True

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        self.target_ = mean_quantiles(values if reference is None else reference)

    def _transform(self, values: Floats) -> Floats:
        return _on_target(values, self.target_)

    def fit_transform(self, X: Any, y: Any = None, reference: Any = None) -> Floats:
        """Complete samples that are their own reference are sorted only once."""
        values = self._checked(X, reset=True)
        if reference is not None or np.isnan(values.sum()):
            return self.fit(X, y, reference)._transform(values)
        ranks, self.target_ = ranks_and_quantiles(values)
        return to_quantiles(ranks, np.full(len(ranks), ranks.shape[1]), self.target_[np.newaxis])


class QuantileZScore(ZScore):
    """QN-Z: `QuantileNormalizer`, then `ZScore`."""

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        self.target_ = mean_quantiles(values if reference is None else reference)
        super()._fit(_on_target(values, self.target_), None)

    def _transform(self, values: Floats) -> Floats:
        return super()._transform(_on_target(values, self.target_))


def _on_target(values: Floats, target: Floats) -> Floats:
    return to_quantiles(row_ranks(values), (~np.isnan(values)).sum(axis=1), target[np.newaxis])


class _ByGeneRank(Step):
    """Maps a value by its rank among the fitted values of its gene."""

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        self.ordered_ = np.sort(np.ascontiguousarray(values.T), axis=1)

    def _transform(self, values: Floats) -> Floats:
        return self._from_ranks(ranks_among(self.ordered_, np.ascontiguousarray(values.T))).T

    def fit_transform(self, X: Any, y: Any = None, reference: Any = None) -> Floats:
        """Ranks the fitted values by sorting, which is quicker than looking each up."""
        return self.fit(X, y, reference)._from_ranks(row_ranks(np.asarray(X, np.float64).T)).T

    def _from_ranks(self, ranks: Floats) -> Floats:
        raise NotImplementedError


class Nonparanormal(_ByGeneRank):
    """NPN: each gene's normal scores, divided by the sd of scores without ties.

    `published` divides by the first gene's sd instead, as the R package huge does, unless that gene is
    constant. `truncate` is that package's other estimator.
    """

    def __init__(self, published: bool = False, truncate: bool = False) -> None:
        self.published, self.truncate = published, truncate

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        super()._fit(values, reference)
        is_first = self.published and np.ptp(values[:, 0]) > 0
        ranks = row_ranks(values[:, :1].T) if is_first else np.arange(len(values), dtype=np.float64)
        self.spread_ = np.array(self._scores(ranks).std(ddof=1) if len(values) > 1 else 1.0)

    def _scores(self, ranks: Floats) -> Floats:
        count = self.ordered_.shape[1]
        if not self.truncate:
            return ndtri((ranks + 1) / (count + 1))
        edge = 1 / (4 * count**0.25 * np.sqrt(np.pi * np.log(max(count, 2))))
        return ndtri(np.clip((ranks + 1) / count, edge, 1 - edge))

    def _from_ranks(self, ranks: Floats) -> Floats:
        return self._scores(ranks) / self.spread_


class FeatureQuantileNormalizer(_ByGeneRank):
    """FSQN: each gene takes the distribution that it has in the reference."""

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        super()._fit(values, reference)
        self.target_ = (
            self.ordered_ if reference is None else np.sort(np.ascontiguousarray(reference.T), axis=1)
        )

    def _from_ranks(self, ranks: Floats) -> Floats:
        return to_quantiles(ranks, np.full(len(ranks), self.ordered_.shape[1]), self.target_)


class ReferenceComBat(Step):
    """Parametric ComBat, with the reference as the batch that stays as it is."""

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        self.shift_, self.factor_ = location_and_scale(values, values if reference is None else reference)

    def _transform(self, values: Floats) -> Floats:
        return values * self.factor_ + self.shift_


class TrainingDistributionMatcher(Step):
    """TDM: clips unlogged values and maps them onto the reference's range, then takes log2."""

    def _fit(self, values: Floats, reference: Floats | None) -> None:
        reference = np.log2(np.maximum(values, 0) + 1) if reference is None else reference
        if reference.max() > _HIGHEST_LOG:
            raise InputError("TDM's reference is not logged", fix="Take its log2")
        low, lower, upper, high = np.exp2(np.quantile(reference, [0, 0.25, 0.75, 1]))
        least, first, third = np.quantile(values, [0, 0.25, 0.75])
        if values.size > 1 and (first == third or lower == upper):
            raise InputError(
                "TDM is not defined here, since the middle half of the values are equal",
                fix="Leave out the genes that are not expressed, or choose another method",
            )
        stretch = (third - first) / (upper - lower) if values.size > 1 else 0.0
        self.clip_ = np.array([max(least, first - stretch * (lower - low)), third + stretch * (high - upper)])
        self.range_ = np.array([low, high])

    def _transform(self, values: Floats) -> Floats:
        mapped = np.clip(values, *self.clip_) - self.clip_[0]
        mapped *= np.ptp(self.range_) / (np.ptp(self.clip_) or 1)
        mapped += self.range_[0]
        return np.log2(mapped, out=mapped)
