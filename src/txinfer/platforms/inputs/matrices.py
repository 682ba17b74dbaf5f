"""One platform's expression as log2 values with one column for each gene, and what was decided on the way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from txinfer.core.arrays import Flags, Floats
from txinfer.core.errors import InputError, listing
from txinfer.core.settings import Scale
from txinfer.core.tables import column_key
from txinfer.platforms.inputs.genes import NO_GENE, TWO_GENES, gene_key
from txinfer.platforms.inputs.tables import NamedTable
from txinfer.platforms.settings import Axis, Platform

_HIGHEST_LOG = 35
_UNITS = {"tpm", "fpkm", "numreads", "estcounts", "expectedcount", "unstranded", "strandedfirst"}


@dataclass(frozen=True)
class Matrix:
    file: str
    platform: Platform
    scale: Scale
    """That of the file."""
    samples: list[str]
    keys: list[str]
    names: list[str]
    """The genes as they are compared, and as the file spells them."""
    values: Floats
    """[sample, gene], with NaN where missing. Unlogged values have become log2(x + 1)."""
    decisions: list[str]
    left_out: list[tuple[str, str]]
    """Genes, each with its reason."""

    @property
    def is_empty(self) -> Flags:
        """Samples without two different values, such as a library with no reads."""
        return ~(np.fmax.reduce(self.values, axis=1) > np.fmin.reduce(self.values, axis=1))

    def with_genes(self, keys: Sequence[str], names: Sequence[str], reason: str) -> "Matrix":
        """These genes in this order, with NaN for any that it lacks. Others are left out for `reason`."""
        places, wanted = {key: place for place, key in enumerate(self.keys)}, set(keys)
        columns = np.array([places.get(key, -1) for key in keys])
        values = np.take(self.values, columns, axis=1)
        values[:, columns < 0] = np.nan
        dropped = [
            (name, reason) for key, name in zip(self.keys, self.names, strict=True) if key not in wanted
        ]
        return replace(
            self, keys=list(keys), names=list(names), values=values, left_out=self.left_out + dropped
        )


def gene_names(table: NamedTable, axis: Axis, gene_map: Mapping[str, str]) -> dict[str, list[str]]:
    """Each list of names that may serve for the genes, by where it comes from."""
    lists = table.row_names if axis is Axis.ROWS else {"": table.column_names}
    mapped = {}
    for header, names in lists.items():
        keys = list(map(gene_key, names)) if gene_map else []
        if 2 * sum(key in gene_map for key in keys) > len(names):
            mapped[f"{header or 'the ids'} through the gene map"] = [gene_map.get(key, "") for key in keys]
    return mapped | lists


def to_matrix(
    table: NamedTable, platform: Platform, axis: Axis, names: Sequence[str], scale: Scale | None
) -> Matrix:
    values = table.values if axis is Axis.ROWS else np.ascontiguousarray(table.values.T)
    samples = table.column_names if axis is Axis.ROWS else next(iter(table.row_names.values()))
    if repeated := [name for name, count in Counter(samples).items() if count > 1 or not name]:
        cause = f"several samples are named {listing(repeated)}" if all(repeated) else "a sample has no name"
        raise InputError(cause, file=table.file, fix="Give each sample a name of its own")
    if np.isnan(values).all():
        raise InputError("every value is missing", file=table.file, fix="Give a table with numbers")
    if len(units := [name for name in samples if column_key(name) in _UNITS]) > 1:
        cause = f"the columns {listing(units)} are one sample in several units"
        raise InputError(cause, file=table.file, fix="Keep one, and name it after the sample")
    if scale is None:
        _refuse_mixed_scales(table.file, samples, values)
    scale, decision = _scale(table.file, platform, values, scale)
    rows, left_out = _rows_by_gene(names)
    if not rows:
        raise InputError("no gene has a name", file=table.file, fix="Name the genes in the first column")
    logs = np.log2(np.maximum(values, 0) + 1) if scale is Scale.LINEAR else values
    merged, decisions = np.take(logs, [places[0] for places in rows.values()], axis=1), [decision]
    repeats = {column: places for column, places in enumerate(rows.values()) if len(places) > 1}
    for column, places in repeats.items():
        merged[:, column] = _merged(logs[:, places], platform is Platform.RNASEQ and scale is Scale.LINEAR)
    if repeats:
        how = "summed" if platform is Platform.RNASEQ and scale is Scale.LINEAR else "averaged"
        decisions.append(f"Repeated genes ({len(repeats):,}) were {how}.")
    spelt = [names[places[0]] for places in rows.values()]
    if changed := [f"{name} as {key}" for name, key in zip(spelt, rows, strict=True) if key != name.upper()]:
        decisions.append(f"Names were matched in another form: {listing(changed, 3)}.")
    return Matrix(table.file, platform, scale, list(samples), list(rows), spelt, merged, decisions, left_out)


def _refuse_mixed_scales(file: str, samples: Sequence[str], values: Floats) -> None:
    is_high = np.fmax.reduce(values, axis=1) > _HIGHEST_LOG
    low = [
        sample
        for sample, row, high in zip(samples, values, is_high, strict=True)
        if not high and np.nansum(row % 1)
    ]
    if low and is_high.any():
        high = np.array(samples)[is_high]
        raise InputError(
            f"{listing(high, 3)} go above {_HIGHEST_LOG}, but {listing(low, 3)} look logged",
            file=file,
            fix="Put all on one scale, without stand-ins such as 999; or, if they are, set the scale",
        )


def _scale(file: str, platform: Platform, values: Floats, given: Scale | None) -> tuple[Scale, str]:
    low, high = np.nanmin(values), np.nanmax(values)
    is_counts = platform is Platform.RNASEQ and low >= 0 and not np.nansum(values % 1)
    scale = given or (Scale.LINEAR if high > _HIGHEST_LOG or is_counts else Scale.LOG)
    flag = f"Set the {platform} scale"
    if scale is Scale.LOG and high > 10 * _HIGHEST_LOG:
        raise InputError(f"values up to {high:g} cannot be logarithms", file=file, fix=f"{flag} to linear")
    # An array's background correction leaves a few intensities below zero.
    if scale is Scale.LINEAR and np.mean(values < 0) > (0.3 if platform is Platform.ARRAY else 0):
        cause = f"the values run from {low:g} to {high:g}, so they are not plain {platform} expression"
        raise InputError(cause, file=file, fix=f"Give unscaled values. {flag} to log if they are logarithms")
    taken = "unlogged" if scale is Scale.LINEAR else "logged"
    return scale, f"Values run from {low + 0:.3g} to {high:.4g}, and {'are' if given else 'look'} {taken}."


def _rows_by_gene(names: Sequence[str]) -> tuple[dict[str, list[int]], list[tuple[str, str]]]:
    rows, left_out = defaultdict(list), []
    for place, name in enumerate(names):
        if (key := gene_key(name)) in NO_GENE or key.startswith("__"):  # htseq-count's summary rows
            left_out.append((name or f"number {place + 1}", "it names no single gene"))
        else:
            rows[key].append(place)
    for date in sorted(TWO_GENES.keys() & rows.keys()):
        if len(rows[date]) > 1:
            left_out += [(names[place], f"a date that may be {TWO_GENES[date]}") for place in rows.pop(date)]
    return rows, left_out


def _merged(logs: Floats, adds_up: bool) -> Floats:
    known = (~np.isnan(logs)).sum(axis=1)
    total = np.log2(np.nansum(np.exp2(logs) - 1, axis=1) + 1) if adds_up else np.nansum(logs, axis=1)
    return np.where(known > 0, total / (1 if adds_up else np.maximum(known, 1)), np.nan)


def shared_keys(names: Sequence[str], keys: Collection[str]) -> int:
    return len({key for key in map(gene_key, names) if key in keys} - NO_GENE)
