"""The panel of markers, from options and from a table."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator
from pathlib import Path

from txinfer.core.errors import InputError, listing, near_names
from txinfer.core.settings import words
from txinfer.core.sheets import read_frame
from txinfer.core.tables import column_key, find_column
from txinfer.pseudotime.markers import Kind, Marker
from txinfer.pseudotime.settings import MOST_MARKERS, PanelSettings

Fault = Callable[..., InputError]

_GENE_COLUMNS = ("gene", "marker", "gene_name", "gene_symbol", "symbol", "name")
_KIND_COLUMNS = ("kind", "direction", "type", "behaviour", "behavior", "response")
_PRIOR_COLUMNS = {
    "time": ("time", "time_mean", "switch_time", "peak_time", "t0"),
    "time_sd": ("time_sd", "switch_time_sd", "peak_time_sd", "t0_sd"),
    "strength": ("strength", "strength_mean", "switch_strength", "k"),
    "strength_sd": ("strength_sd", "switch_strength_sd", "k_sd"),
}
_KINDS = {
    **{kind.value: kind for kind in Kind},
    **dict.fromkeys(["on", "+", "1", "+1"], Kind.UP),
    **dict.fromkeys(["off", "-", "-1"], Kind.DOWN),
    "peak": Kind.TRANSIENT,
}
_NO_NUMBER = {"", "na", "n/a", "nan", "-"}
_MOST_STRENGTH = 1000


def read_panel(settings: PanelSettings) -> list[Marker]:
    """The table's markers, then the options'. A prior that an option gives replaces the table's."""
    markers = list(_from_table(settings.markers)) if settings.markers is not None else []
    markers += [Marker(gene, kind) for kind in Kind for gene in _words(getattr(settings, kind.value))]
    _check_size(len(markers), None)
    by_name: dict[str, Marker] = {}
    for marker in markers:
        if (earlier := by_name.setdefault(marker.gene.casefold(), marker)).kind is not marker.kind:
            raise InputError(f"'{marker.gene}' is both {earlier.kind} and {marker.kind}", fix="Name it once")
    for name in ("time", "strength"):
        for word in _words(getattr(settings, name)):
            gene, _, numbers = word.rpartition("=")
            fault = functools.partial(InputError, file=f"--{name} {word}")
            if gene.strip().casefold() not in by_name:
                raise fault(
                    "this names no marker", fix="Write GENE=MEAN or GENE=MEAN:SD for a gene of the panel"
                )
            mean, _, sd = numbers.partition(":")
            key = gene.strip().casefold()
            by_name[key] = _with_priors(by_name[key], {name: mean, f"{name}_sd": sd}, fault)
    return list(by_name.values())


def _words(values: list[str] | None) -> list[str]:
    return words(value.replace(";", ",") for value in values or []) or []


def _check_size(count: int, file: Path | None) -> None:
    if not count:
        raise InputError("No marker is named", fix="Give --up and --down, --transient, --switch or --markers")
    if count > MOST_MARKERS:
        raise InputError(
            f"The panel has {count:,} genes, and the limit is {MOST_MARKERS}",
            file=file,
            fix="This method orders cells by a few known markers, not by a transcriptome: name 5 to 50",
        )


def _from_table(source: Path) -> Iterator[Marker]:
    table = read_frame(source, _GENE_COLUMNS, "a table with the columns 'gene' and 'kind'")
    path = source if isinstance(source, Path) else None  # Python may give a data frame
    _check_size(len(table), path)
    header = list(table.columns)
    places = {
        name: place
        for name, spellings in {"gene": _GENE_COLUMNS, "kind": _KIND_COLUMNS, **_PRIOR_COLUMNS}.items()
        if (place := find_column(header, *spellings)) is not None
    }
    if "kind" not in places and "strength" not in places:
        raise InputError("there is no column 'kind'", file=path, fix=f"Add one, with {listing(Kind)}")
    for column in (name for place, name in enumerate(header) if place not in places.values()):
        near = near_names(column_key(column), _PRIOR_COLUMNS.keys() - places.keys())
        if near and column_key(column)[:2] == near[0][:2]:  # a misspelt prior would be dropped in silence
            fix = f"Name it '{near[0]}' if it is that prior, or else remove it"
            raise InputError("this column is not read", file=path, column=column, fix=fix)
    seen: dict[str, int] = {}
    for line, row in zip(table.index, table.to_numpy(), strict=True):
        fault = functools.partial(InputError, file=path, row=int(line))
        cells = {name: row[place] for name, place in places.items()}
        gene, kind = cells.pop("gene"), cells.pop("kind", "switch")
        if not gene:
            raise fault("the row has no gene", fix="Name it, or remove the row")
        if seen.setdefault(gene.casefold(), line) != line:
            raise fault(
                f"'{gene}' is already in row {seen[gene.casefold()]}", fix="Keep one row for each gene"
            )
        if kind.lower() not in _KINDS:
            raise fault(f"'{kind}' is no kind of marker", column="kind", fix=f"Write one of {listing(Kind)}")
        yield _with_priors(Marker(gene, _KINDS[kind.lower()]), cells, fault)


def _with_priors(marker: Marker, cells: dict[str, str], fault: Fault) -> Marker:
    """A strength's sign says on or off, as in Ouija."""
    priors = {
        name: _number(name, cell, fault) for name, cell in cells.items() if cell.lower() not in _NO_NUMBER
    }
    kind = marker.kind
    if strength := priors.pop("strength", None):
        if strength < 0 and kind in (Kind.UP, Kind.TRANSIENT):
            raise fault(f"'{marker.gene}' is {kind}, but its strength is negative", fix="Make it positive")
        kind = kind if kind is not Kind.SWITCH else Kind.UP if strength > 0 else Kind.DOWN
        priors["strength"] = abs(strength)
    return dataclasses.replace(marker, kind=kind, **priors)  # type: ignore[arg-type]


def _number(name: str, cell: str, fault: Fault) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise fault(f"the {name} '{cell}' is not a number", fix="Write a plain number")
    if name.endswith("_sd") and value < 1e-3:
        raise fault(f"the {name} is {cell}", fix="Give at least 0.001")
    if name.startswith("strength") and abs(value) > _MOST_STRENGTH:
        raise fault(f"the {name} is {cell}", fix=f"Give at most {_MOST_STRENGTH}")
    return value


def on_unit_time(markers: list[Marker], start: float = 0, end: float = 1) -> list[Marker]:
    """The markers with their priors on time moved from the user's scale to the model's."""
    for marker in markers:
        if marker.time is not None and not start <= marker.time <= end:
            raise InputError(
                f"The prior time of '{marker.gene}' is {marker.time:g}",
                fix=f"Give a time from {start:g} (the first cell) to {end:g} (the last)",
            )
    return [
        dataclasses.replace(
            marker,
            time=None if marker.time is None else (marker.time - start) / (end - start),
            time_sd=marker.time_sd and marker.time_sd / (end - start),
        )
        for marker in markers
    ]
