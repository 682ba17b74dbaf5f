"""A method across both platforms: which steps each platform's samples pass through."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError
from txinfer.platforms.methods import transformers as steps
from txinfer.platforms.methods.transformers import Step
from txinfer.platforms.settings import Method, Platform

FEWEST_SAMPLES = 3

Samples = Mapping[Platform, Floats]
"""Complete log2 values; for RNA-seq, of x + 1."""

_RESCALED_APART = (Method.LOG, Method.QN, Method.TDM)
_RESCALED_TOGETHER = (Method.NPN, Method.Z, Method.QN_Z)


@dataclass(frozen=True)
class Normalizer:
    """The reference is the arrays, or the RNA-seq if training has no arrays."""

    method: Method
    published: bool = False
    rescales: bool = True
    """Whether the methods that end in a range of 0 to 1 do so."""
    reference_platform: Platform = Platform.ARRAY
    reference: Floats = field(default_factory=lambda: np.empty((0, 0)))
    chains: Mapping[Platform, list[Step]] = field(default_factory=dict)

    def fit(self, samples: Samples) -> tuple["Normalizer", dict[Platform, Floats]]:
        """The fitted normalizer, and the samples as it normalizes them."""
        first = Platform.ARRAY if Platform.ARRAY in samples else Platform.RNASEQ
        reference = self._as_published(first, samples[first])
        fitted = replace(self, reference_platform=first, reference=reference, chains={})
        chains, results = {}, {}
        for platform, values in samples.items():
            chains[platform], results[platform] = fitted._learn(platform, values)
        if self.published and self.rescales and self.method in _RESCALED_TOGETHER:
            joint = steps.UnitRange().fit(np.vstack(list(results.values())))
            results = {platform: joint.transform(values) for platform, values in results.items()}
        return replace(fitted, chains=chains), results

    def calibrated(self, platform: Platform, values: Floats) -> "Normalizer":
        """With a map for this platform that is learnt from these samples, which need no labels."""
        chain, _ = self._learn(platform, values, is_new=True)
        return replace(self, chains={**self.chains, platform: chain})

    def transform(self, platform: Platform, values: Floats) -> Floats:
        if self.published:
            return self._published_holdout(platform, values)
        values = self._entering(platform, values, self.chains[platform])
        for step in self.chains[platform]:
            values = step.transform(values)
        return values

    def _learn(self, platform: Platform, values: Floats, is_new: bool = False) -> tuple[list[Step], Floats]:
        if len(values) < FEWEST_SAMPLES and (is_new or self.method is not Method.RANK):
            raise InputError(
                f"{self.method} cannot be learnt from {len(values)} {platform} samples",
                fix=f"Give at least {FEWEST_SAMPLES}, and better some dozens",
            )
        chain = self._steps(is_reference=platform is self.reference_platform and not is_new)
        values = self._entering(platform, values, chain)
        for step in chain:
            values = step.fit_transform(values, reference=self.reference)
        if is_new and self.method is Method.RANK:
            # No classifier has learnt this platform's own order of genes.
            chain.append(steps.ReferenceComBat())
            values = chain[-1].fit_transform(values, reference=chain[0].transform(self.reference))
        return chain, values

    def _steps(self, is_reference: bool) -> list[Step]:
        stays = is_reference and self.published  # by default arrays too are quantile normalized
        step = {
            Method.LOG: None,
            Method.NPN: steps.Nonparanormal(self.published),
            Method.QN: None if stays else steps.QuantileNormalizer(),
            Method.TDM: None if is_reference else steps.TrainingDistributionMatcher(),
            Method.Z: steps.ZScore(),
            Method.QN_Z: steps.ZScore() if stays else steps.QuantileZScore(),
            Method.FSQN: None if is_reference else steps.FeatureQuantileNormalizer(),
            Method.COMBAT: None if is_reference else steps.ReferenceComBat(),
            Method.RANK: steps.WithinSampleRank(),
        }[self.method]
        ends: list[Step] = [steps.UnitRange()] if self.rescales and self.method in _RESCALED_APART else []
        return ends if step is None else [step, *ends]

    def _entering(self, platform: Platform, values: Floats, chain: list[Step]) -> Floats:
        """The values on the scale that the chain's first step takes."""
        is_matched = any(isinstance(step, steps.TrainingDistributionMatcher) for step in chain)
        values = self._as_published(platform, values)
        if is_matched or (self.published and self.method is Method.Z and platform is Platform.RNASEQ):
            return np.exp2(values) - (platform is Platform.RNASEQ)
        return values

    def _as_published(self, platform: Platform, values: Floats) -> Floats:
        if self.published and platform is Platform.ARRAY and values.min() < 0:
            return np.logaddexp2(values, 0)
        return values

    def _published_holdout(self, platform: Platform, values: Floats) -> Floats:
        """Learnt anew from the holdout, so that each sample's values depend on the others."""
        is_quantile = self.method in (Method.QN, Method.QN_Z)
        if platform is Platform.ARRAY and is_quantile:
            values = self._as_published(platform, values)
            values = steps.UnitRange().fit_transform(values) if self.rescales else values
            values = steps.QuantileNormalizer().fit_transform(values)
            values = steps.ZScore().fit_transform(values) if self.method is Method.QN_Z else values
        else:
            values = self._learn(platform, values, is_new=is_quantile)[1]
        is_rescaled = self.rescales and self.method in (*_RESCALED_APART, *_RESCALED_TOGETHER)
        return steps.UnitRange().fit_transform(values) if is_rescaled else values
