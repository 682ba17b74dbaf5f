"""Which samples a contrast compares, and the design that it is tested in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing

_CONTROLS = {"control", "ctrl", "healthy", "normal", "untreated", "vehicle", "wt", "wild type"}


class Contrast(NamedTuple):
    group: str
    against: str | None
    """None for all the others."""

    def __str__(self) -> str:
        return f"{self.group} against {self.against or 'the rest'}"

    def sides(self, groups: pd.Series) -> Floats:
        """1 for the group, 0 for what it is held against, and NaN for any other sample."""
        other = groups.notna() if self.against is None else groups == self.against
        return np.select([groups == self.group, other], [1.0, 0.0], np.nan)


def parse_contrast(text: str | None, groups: pd.Series, reference: str | None = None) -> Contrast:
    names = {name.casefold(): name for name in sorted(groups.dropna().unique())}
    if text is None and reference is not None and reference.casefold() not in names:
        raise InputError(f"--reference is '{reference}'", fix=f"Give one of {listing(names.values(), 10)}")
    if text is None and len(names) == 2:
        baselines = _CONTROLS if reference is None else {reference.casefold()}
        against, group = sorted(names, key=lambda name: name not in baselines)
        return Contrast(names[group], names[against])
    parts = [text] if text is None or text.casefold() in names else text.split(":")
    found = [names.get((part or "").strip().casefold()) for part in parts]
    if len(names) < 2 or len(found) > 2 or None in found or len(set(found)) < len(found):
        raise InputError(
            f"The groups are {listing(names.values(), 10)}"
            + (f", and the contrast is '{text}'" if text else ""),
            fix="Give the contrast as A:B for group A against B, or as A for it against all others",
        )
    return Contrast(str(found[0]), found[1] if len(found) > 1 else None)


def design_matrix(sides: Floats, covariates: Sequence[pd.Series]) -> Floats:
    """The contrast is the last column. A covariate of text is one of categories."""
    design = np.ones((len(sides), 1))
    for covariate in covariates:
        if pd.api.types.is_numeric_dtype(covariate):
            columns = ((covariate - covariate.mean()) / (covariate.std() or 1)).to_numpy()[:, np.newaxis]
        else:
            columns = pd.get_dummies(covariate, drop_first=True).to_numpy(np.float64)
        design = np.hstack([design, columns])
        if np.linalg.matrix_rank(np.column_stack([design, sides])) == np.linalg.matrix_rank(design):
            raise InputError(
                f"The groups are confounded with {covariate.name}, so no test can tell their effects apart",
                fix=f"Both groups must occur within one {covariate.name}; add such samples",
            )
    design = np.column_stack([design, sides])
    if not 0 < sides.sum() < len(sides) or len(design) - np.linalg.matrix_rank(design) < 1:
        raise InputError(
            f"{sides.sum():.0f} against {len(sides) - sides.sum():.0f} samples are too few for a test",
            fix="Give more samples, or fewer covariates",
        )
    return design
