"""The design of a test: each sample's group and covariates, checked for replication and confounding."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.errors import InputError, listing
from txinfer.core.numerals import as_numbers
from txinfer.core.sheets import SAMPLE_COLUMNS, read_frame, refuse_amounts
from txinfer.core.tables import find_column
from txinfer.splicing.settings import DesignSettings

log = logging.getLogger(__name__)

_MOST_GROUPS = 50


@dataclass(frozen=True)
class Design:
    """Samples are in order of `block`."""

    samples: list[str]
    groups: list[str]
    """The reference first."""
    group: NDArray[np.intp]
    block: NDArray[np.intp]
    """The factor with most levels, such as the pair. It is averaged out, which is cheaper than columns."""
    covariates: NDArray[np.float64]
    """[sample, column] of the others."""
    left_out: dict[str, str]
    """The reason, by sample."""

    def columns(self, rows: NDArray[np.intp]) -> NDArray[np.float64] | None:
        """For these samples: the covariates that matter, then a column for each group but the reference.
        None if a group cannot be told from the rest, or if nothing is left to estimate the variance from."""
        group = self.group[rows]
        if np.bincount(group, minlength=len(self.groups)).min() < 2:
            return None
        matrix = np.column_stack([self.covariates[rows], group[:, None] == np.arange(1, len(self.groups))])
        levels, block = np.unique(self.block[rows], return_inverse=True)
        means = (
            np.add.reduceat(matrix, np.searchsorted(block, range(len(levels)))) / np.bincount(block)[:, None]
        )
        useful = _independent(matrix - means[block])
        estimable = useful[self.covariates.shape[1] :].all() and len(rows) > len(levels) + useful.sum()
        return matrix[:, useful] if estimable else None


def _independent(matrix: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The columns that those before them do not span."""
    basis, useful = matrix[:, :0], []
    for column in matrix.T:
        rest = column - basis @ (basis.T @ column)
        useful.append(np.linalg.norm(rest) > 1e-7)
        basis = np.column_stack([basis, rest / np.linalg.norm(rest)]) if useful[-1] else basis
    return np.array(useful)


def read_groups(
    sheet: Path, fitted: Sequence[str], names: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """These columns for each sample that has a group (the first column), and why the others have none."""
    frame = read_frame(sheet, SAMPLE_COLUMNS, "a sheet with a header, such as the line: sample group batch")
    header = list(frame.columns)
    places = [find_column(header, *SAMPLE_COLUMNS), *(find_column(header, name) for name in names)]
    if None in places or len(set(places)) < len(places):
        raise InputError(
            f"it does not have a separate column for each of {listing(names)}",
            file=sheet,
            fix=f"Choose among {listing(header, 30)}",
        )
    frame = frame.iloc[:, [place or 0 for place in places]].set_axis(["", *names], axis=1).drop_duplicates()
    if (twice := frame[""].duplicated()).any():
        name = frame.loc[twice, ""].iloc[0]
        raise InputError(
            f"the rows of '{name}' disagree",
            file=sheet,
            row=int(frame.index[twice][0]),
            fix="Give it one value",
        )
    table = frame.set_index("").sort_index()
    table = table.apply(lambda cells: cells.groupby(cells.str.casefold()).transform("first"))
    has_group = ~table.iloc[:, 0].isin(["", "NA"])
    if unknown := list(table.index[has_group & ~table.index.isin(fitted)]):
        raise InputError(
            f"the fit lacks {listing(unknown)}; it has {listing(fitted, 3)}",
            file=sheet,
            fix="Use the fit's names, or leave the sample's group empty",
        )
    reasons = {
        name: "no group" if name in table.index else "not in the sheet"
        for name in fitted
        if not has_group.get(name)
    }
    return table[has_group], reasons


def read_design(sheet: Path, fitted: Sequence[str], settings: DesignSettings) -> Design:
    if settings.group is None:
        raise InputError("Nothing says which groups to compare", fix="Give --group, a column of the sheet")
    factors, numeric = settings.covariates or [], settings.numeric_covariates or []
    table, left_out = read_groups(sheet, fitted, [settings.group, *factors, *numeric])
    for column, cells in table.items():
        if (empty := cells.isin(["", "NA"])).any():
            raise InputError(
                f"{listing(table.index[empty])} has no value",
                file=sheet,
                column=str(column),
                fix="Fill it in, or empty the sample's group",
            )
    groups = _groups(table[settings.group], settings.reference, sheet)
    factors = sorted(factors, key=lambda name: -table[name].nunique())
    table = table.sort_values(factors[0], kind="stable") if factors else table
    columns = [pd.get_dummies(table[name], dtype=float).to_numpy() for name in factors[1:]]
    columns += [_standardised(table[name], sheet)[:, None] for name in numeric]
    design = Design(
        samples=list(table.index),
        groups=groups,
        group=pd.Index(groups).get_indexer(pd.Index(table[settings.group])),
        block=pd.factorize(table[factors[0]])[0] if factors else np.zeros(len(table), dtype=np.intp),
        covariates=np.hstack([np.empty((len(table), 0)), *columns]),
        left_out=left_out,
    )
    if design.columns(np.arange(len(table))) is None:
        raise InputError(
            f"the design is confounded: the effect of '{settings.group}' cannot be told from that of "
            f"{listing([*factors, *numeric])}, or no replicate is left beside them",
            file=sheet,
            fix="A covariate's levels have to span groups. Give an age or such in --numeric-covariates",
        )
    for name in factors:
        refuse_amounts(table[name], sheet)
    sizes = ", ".join(
        f"{name} ({size})" for name, size in zip(groups, np.bincount(design.group), strict=True)
    )
    log.info("Comparing %s. Covariates: %s.", sizes, ", ".join([*factors, *numeric]) or "none")
    if left_out:
        log.info("Not tested, since they have no group in %s: %s", sheet, listing(left_out))
    return design


def _groups(cells: pd.Series, reference: str | None, sheet: Path) -> list[str]:
    sizes = cells.value_counts().sort_index()
    if not 2 <= len(sizes) <= _MOST_GROUPS or sizes.min() < 2:
        found = ", ".join(
            f"'{name}' has {size}" for name, size in sizes.sort_values(kind="stable")[:5].items()
        )
        raise InputError(
            f"the design is unreplicated or has no comparison: "
            f"of {len(sizes)} groups, {found or 'none has a sample'}",
            file=sheet,
            column=str(cells.name),
            fix=f"Give 2 to {_MOST_GROUPS} groups of at least two samples each",
        )
    groups = sorted(map(str, sizes.index), key=lambda name: name.casefold() != (reference or "").casefold())
    if reference is not None and groups[0].casefold() != reference.casefold():
        raise InputError(
            f"there is no group '{reference}'", file=sheet, fix=f"Give --reference one of {listing(groups)}"
        )
    return groups


def _standardised(cells: pd.Series, sheet: Path) -> NDArray[np.float64]:
    numbers = as_numbers(cells).to_numpy(float)
    if not np.isfinite(numbers).all():
        faulty = cells[~np.isfinite(numbers)].iloc[0]
        raise InputError(
            f"'{faulty}' is no number",
            file=sheet,
            column=str(cells.name),
            fix="Write plain numbers, or give it in --covariates",
        )
    return np.asarray((numbers - numbers.mean()) / (numbers.std() or 1))
