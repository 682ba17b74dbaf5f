"""A fitted model: from one platform's samples to their normalized values and predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from txinfer.core.arrays import Flags, Floats
from txinfer.core.errors import InputError
from txinfer.core.settings import Scale
from txinfer.platforms.inputs.matrices import Matrix
from txinfer.platforms.learning.classifiers import Linear
from txinfer.platforms.methods.normalizer import Normalizer
from txinfer.platforms.methods.profile import MOST_MISSING, Profile, learn_profile
from txinfer.platforms.settings import Classifier, Platform

OK = "ok"
TOO_SPARSE = f"over {MOST_MISSING:.0%} of the genes are missing, or all are equal"


@dataclass(frozen=True)
class Model:
    genes: list[str]
    normalizer: Normalizer
    profiles: Mapping[Platform, Profile]
    scales: Mapping[Platform, Scale]
    classes: list[str]
    classifier: Linear | None = None
    kind: Classifier = Classifier.LOGISTIC

    def calibrated(self, matrix: Matrix) -> tuple["Model", Flags]:
        """With this platform learnt from these samples, and which of them were used."""
        used = is_full(matrix)
        profile, values = profiled(matrix, used, self.normalizer.published)
        normalizer = self.normalizer.calibrated(matrix.platform, values)
        profiles, scales = (
            {**self.profiles, matrix.platform: profile},
            {**self.scales, matrix.platform: matrix.scale},
        )
        return replace(self, normalizer=normalizer, profiles=profiles, scales=scales), used

    def apply(self, matrix: Matrix) -> tuple[Floats, list[str]]:
        """The normalized values, which are NaN for a sample that does not fit; and each sample's status."""
        platform, is_published = matrix.platform, self.normalizer.published
        fits = is_full(matrix)
        status = np.where(fits, OK, TOO_SPARSE).astype(object)
        if is_published and fits.any():
            values = profiled(matrix, np.ones_like(fits), published=True)[1]
        elif fits.any():
            profile = self.profiles[platform]
            values = profile.completed(matrix.values)
            distances, (least, most) = profile.distance(values), profile.distances
            for row in np.flatnonzero(fits & ((distances < least) | (distances > most))):
                fits[row] = False
                status[row] = (
                    f"unlike the model's {platform} samples: it lies {distances[row]:.2f} from their mean, "
                    f"where {least:.2f} to {most:.2f} is expected"
                )
            for other in self.profiles.keys() - {platform}:
                theirs = self.profiles[other]
                for row in np.flatnonzero(
                    fits & (theirs.distance(theirs.completed(matrix.values)) < 0.75 * distances)
                ):
                    fits[row], status[row] = (
                        False,
                        f"more like the model's {other} samples than its {platform} ones",
                    )
        if fits.mean() < 0.5:
            first = int(np.argmin(fits))
            raise InputError(
                f"{(~fits).sum():,} of {len(fits):,} samples do not fit the model, "
                f"whose {platform} table was "
                f"{self.scales.get(platform, 'absent')}. '{matrix.samples[first]}': {status[first]}",
                file=matrix.file,
                fix="Check --platform and --scale. If the unit, the laboratory or the preprocessing "
                "is another, run `calibrate` on some dozens of such samples first",
            )
        normalized = np.full_like(values, np.nan)
        normalized[fits] = self.normalizer.transform(platform, values[fits])
        return normalized, list(status)

    def predictions(self, samples: list[str], normalized: Floats, status: list[str]) -> pd.DataFrame:
        assert self.classifier
        fits = np.flatnonzero(~np.isnan(normalized[:, 0]))
        scores = self.classifier.scores(normalized[fits])
        table = pd.DataFrame({"prediction": np.array(self.classes)[scores.argmax(axis=1)]}, fits)
        if self.kind is not Classifier.SVM:  # whose scores are no probabilities
            chances = self.classifier.probabilities(normalized[fits])
            table["probability"] = chances.max(axis=1)
            table[[f"p_{name}" for name in self.classes]] = chances
        table = table.reindex(range(len(samples)))
        table.insert(0, "sample", samples)
        return table.assign(status=status)


def is_full(matrix: Matrix) -> Flags:
    return (np.isnan(matrix.values).mean(axis=1) <= MOST_MISSING) & ~matrix.is_empty


def profiled(matrix: Matrix, rows: Flags, published: bool) -> tuple[Profile, Floats]:
    """What these samples look like, and their values made complete."""
    if not rows.any():
        raise InputError(f"in every sample, {TOO_SPARSE}", file=matrix.file, fix="Give a fuller table")
    values = matrix.values[rows]
    if published and matrix.platform is Platform.ARRAY:
        values = np.nan_to_num(values)
    evens_depth = matrix.platform is Platform.RNASEQ and matrix.scale is Scale.LINEAR and not published
    profile = learn_profile(values, evens_depth)
    return profile, profile.completed(values)
