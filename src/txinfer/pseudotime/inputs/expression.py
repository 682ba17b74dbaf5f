"""The markers' expression in each cell, however it was stored, and the checks on its values."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from txinfer.core.arrays import Floats
from txinfer.core.errors import InputError, listing, near_names
from txinfer.core.settings import Scale
from txinfer.pseudotime.settings import Blanks

_HIGHEST_LOG = 45  # a qPCR has no more cycles
_LOWEST_CT = 20  # log2 of a million, which no TPM passes


@dataclass(frozen=True)
class Expression:
    source: str
    cells: list[str]
    genes: list[str]
    """As the source spells them."""
    values: Floats
    """[G, N], with NaN where nothing was measured."""

    def __post_init__(self) -> None:
        if not self.cells:
            raise InputError("there is no cell", file=self.source, fix="Give a row or a column for each cell")
        if len(set(self.cells)) < len(self.cells):
            repeated = [name for name, count in Counter(self.cells).items() if count > 1]
            raise InputError(
                f"several cells are named {listing(repeated)}",
                file=self.source,
                fix="Give each cell a name of its own, in a table's first column or header",
            )
        if np.isinf(self.values).any():
            gene = self.genes[np.isinf(self.values).any(axis=1).argmax()]
            raise InputError(
                f"'{gene}' has infinite values", file=self.source, fix="Take log(x + 1), not log(x)"
            )


def find_genes(source: str, wanted: Sequence[str], known: Sequence[str]) -> list[int]:
    """Where each wanted name stands among the known: spelt the same, or else in another letter case."""
    places, folded_wanted = defaultdict(list), {name.casefold() for name in wanted}
    for place, name in enumerate(known):
        if name.casefold() in folded_wanted:
            places[name.casefold()].append(place)
    if absent := [name for name in wanted if name.casefold() not in places]:
        raise unknown_genes(source, absent, known)
    found = []
    for name in wanted:
        matches = [place for place in places[name.casefold()] if known[place] == name] or places[
            name.casefold()
        ]
        if len(matches) > 1:
            raise InputError(
                f"'{name}' stands {len(matches)} times", file=source, fix="Keep one, or sum them"
            )
        found.append(matches[0])
    return found


def unknown_genes(source: str, absent: Sequence[str], known: Sequence[str]) -> InputError:
    hints = [f"{listing(near)} for '{name}'" for name in absent[:5] if (near := near_names(name, known))]
    some = [name for name in known[:20] if name]
    fix = (
        f"Did you mean {'; '.join(hints)}? Correct the name"
        if hints
        else f"Its names look like {listing(some[:5])}"
    )
    return InputError(f"there is no {listing(absent)}", file=source, fix=fix)


def on_log_scale(expression: Expression, scale: Scale | None) -> Expression:
    """Unless the user has said what the values are, refuse those that cannot be logarithms."""
    values = expression.values[~np.isnan(expression.values)]
    if scale is Scale.LINEAR:
        refuse_negative(
            expression, "log2(x + 1) is not defined", "Leave out --scale linear if they are logged"
        )
        return replace(expression, values=np.log2(expression.values + 1))
    positive = values[values > 0]
    if scale is Scale.LOG or not len(positive):
        return expression
    is_whole, top = (values == np.rint(values)).all(), values.max()
    is_high = np.median(values) > _LOWEST_CT or np.mean(values == top) > 0.05
    if is_high and _LOWEST_CT < top <= _HIGHEST_LOG + 5 and not is_whole:
        cause = "the values look like a qPCR's Ct, which falls as expression rises"
        fix = "Subtract them from the reference gene's Ct, or from the last cycle"
    elif is_whole:
        cause = "the values are whole numbers, so they look like raw counts"
        fix = (
            "Divide each cell by its size and take the logarithm (scanpy: normalize_total and log1p), or "
            "name a --layer where that is done. If depth is even, --scale linear takes log2(x + 1)"
        )
    elif positive.max() > _HIGHEST_LOG and values.min() >= 0:
        cell = expression.cells[np.nanargmax(expression.values) % len(expression.cells)]
        cause = f"the values reach {positive.max():g}, in '{cell}', so they do not look logged"
        fix = "If that is a cell, give --scale linear to take log2(x + 1)"
    else:
        return expression
    raise InputError(cause, file=expression.source, fix=f"{fix}; --scale log uses them as they are")


def with_blanks(expression: Expression, meaning: Blanks | None) -> Expression:
    """Blanks that mean "not detected" are strong evidence, so their meaning must not be guessed."""
    values, blank = expression.values, np.isnan(expression.values)
    lowest = np.where(blank, np.inf, values).min(axis=1, keepdims=True)
    above = np.where(values > lowest, values, np.nan)
    for gene, low, rest in zip(expression.genes, lowest[:, 0], above, strict=True):
        if low <= -_HIGHEST_LOG and not np.isnan(rest).all() and np.nanmin(rest) - low > _HIGHEST_LOG:
            fix = "If it stands for a missing or undetected value, leave it blank and give --blanks"
            raise InputError(
                f"{low:g} lies far below the other values of '{gene}'", file=expression.source, fix=fix
            )
    if meaning is Blanks.UNDETECTED:
        return replace(expression, values=np.where(blank, np.minimum(lowest, 0), values))
    in_part = blank[~blank.all(axis=1)][:, ~blank.all(axis=0)]
    if meaning is None and in_part.sum() > 0.02 * in_part.size and not (values == 0).any():
        raise InputError(
            f"{in_part.mean():.0%} of the markers' values are blank and none is 0, "
            "so blanks may mean 'not detected'",
            file=expression.source,
            fix="Give --blanks undetected, or --blanks missing if they were not measured",
        )
    return expression


def refuse_negative(expression: Expression, why: str, fix: str) -> None:
    if negative := np.flatnonzero((expression.values < 0).any(axis=1)).tolist():
        cause = f"the values of {listing(expression.genes[gene] for gene in negative)} go below zero"
        raise InputError(f"{cause}, where {why}", file=expression.source, fix=fix)
