"""Labelled rows of a TPM table, and an account of those that are left out."""

import logging
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from txinfer.core.errors import InputError, listing
from txinfer.core.numerals import as_numbers
from txinfer.core.sheets import read_frame
from txinfer.core.tables import find_column, first_row, read_table
from txinfer.trophic.model.ensemble import Rows
from txinfer.trophic.modes import MODES, parse_label
from txinfer.trophic.pfams import read_pfams
from txinfer.trophic.settings import TrainingSettings
from txinfer.trophic.tpm_table import ID_COLUMNS, LABEL_COLUMNS, SPECIES_COLUMNS, TpmTable, read_tpm

log = logging.getLogger(__name__)

USED = "used"

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_BINOMIAL = re.compile(r"([A-Z][a-z-]+) (?!spp?\b|species\b|cf\b|aff\b|strain\b)([a-z][a-z-]+)\b")
_FEWEST_OF_A_MODE = 2


@dataclass(frozen=True)
class Labelled:
    file: Path
    values: Rows
    pfams: list[str]
    rows: pd.DataFrame
    """sample, organism (as given), species ("" if unknown), label, condition and status."""
    accepted: NDArray[np.bool_]
    """[row, mode]"""
    gauge: Rows
    """What coverage is judged by: the core genes if the table has most of them, else all of its Pfams."""

    @property
    def modes(self) -> NDArray[np.intp]:
        return self.accepted.argmax(axis=1)

    @property
    def names(self) -> list[str]:
        return self.rows["sample"].tolist()

    @property
    def species(self) -> NDArray[np.intp] | None:
        """A number for each row's species, if all are known."""
        names = self.rows["species"].str.casefold()
        return None if (names == "").any() else pd.factorize(names, sort=True)[0]

    def take(self, rows: NDArray[np.intp]) -> "Labelled":
        return Labelled(
            self.file,
            self.values[rows],
            self.pfams,
            self.rows.iloc[rows],
            self.accepted[rows],
            self.gauge[rows],
        )

    def keep(self, columns: NDArray[np.intp]) -> "Labelled":
        pfams = [self.pfams[column] for column in columns]
        return replace(self, values=np.ascontiguousarray(self.values[:, columns]), pfams=pfams)

    def account(self) -> pd.DataFrame:
        """Every row with its status in training, for which a label must be one mode."""
        unsure = (self.rows["status"] == USED) & (self.accepted.sum(axis=1) > 1)
        return self.rows.drop(columns="condition").assign(
            status=self.rows["status"].mask(unsure, "label of several modes")
        )

    def for_training(self) -> "Labelled":
        status = self.account()["status"]
        used = self.take(np.flatnonzero(status == USED))
        fates = "; ".join(f"{name}: {count}" for name, count in status.value_counts().items())
        sizes = used.accepted.sum(axis=0)
        if np.count_nonzero(sizes >= _FEWEST_OF_A_MODE) < 2:
            raise InputError(
                f"there are not two modes with {_FEWEST_OF_A_MODE} rows each to learn from (rows {fates})",
                file=self.file,
                fix="Label rows as Het, Mix or Phot, and check the thresholds",
            )
        log.info(
            "Rows %s. %s.",
            fates,
            ", ".join(f"{mode}: {size}" for mode, size in zip(MODES, sizes, strict=True)),
        )
        return used


def read_labelled(
    path: Path, settings: TrainingSettings, core_genes: Sequence[str] = (), features: list[str] | None = None
) -> Labelled:
    """The features are those given, else the settings', else all of the table's Pfams."""
    table = read_tpm(path)
    features = features or (read_pfams(settings.features) if settings.features else table.pfams)
    table.require_some(features, "features")
    facts = _facts(table, settings)
    label = _label_column(facts, settings, settings.labels or path)
    accepted = np.array(
        [[mode in modes for mode in range(len(MODES))] for modes in map(parse_label, facts[label])]
    )

    def column(*names: str) -> pd.Series | str:
        place = find_column(list(facts.columns), *names)
        return "" if place is None else facts.iloc[:, place].replace("NA", "")

    rows = pd.DataFrame(
        {
            "sample": facts["sample"],
            "organism": column(*SPECIES_COLUMNS, "taxid"),
            "label": facts[label],
            "condition": column("condition", "treatment"),
        }
    )
    rows.insert(2, "species", rows["organism"].map(species_of))
    reasons = {
        "on the exclusion list": _excluded(
            settings.exclude, [rows["sample"], rows["organism"], rows["species"]]
        ),
        "no label": facts[label].isin(["", "NA"]),
        "label is no mode": ~accepted.any(axis=1),
        f"under {settings.min_pfams} Pfams above zero": np.count_nonzero(table.values, axis=1)
        < settings.min_pfams,
        **{
            f"fails {rule}": ~_passes(facts, rule, settings.labels or path) for rule in settings.require or []
        },
    }
    if settings.min_row_coverage:
        reasons[f"coverage under {settings.min_row_coverage}"] = (table.of(core_genes) > 0).mean(
            axis=1
        ) < settings.min_row_coverage
    rows["status"] = np.select([np.asarray(each) for each in reasons.values()], list(reasons), USED)
    is_core = np.isin(table.pfams, core_genes)
    gauge = table.values[:, is_core] if 2 * is_core.sum() > len(core_genes) else table.values
    return Labelled(path, table.of(features), features, rows, accepted, gauge)


def species_of(name: str) -> str:
    """A binomial without its strain, or strains of one species would fall on both sides of a split."""
    binomial = _BINOMIAL.match(name.replace("_", " "))
    return binomial[0] if binomial else name


def _facts(table: TpmTable, settings: TrainingSettings) -> pd.DataFrame:
    """The table's text columns, joined to the sheet by whichever of its columns has most of their names."""
    if settings.labels is None:
        return table.rows
    known = [settings.label] if settings.label else LABEL_COLUMNS
    sheet = read_frame(
        settings.labels,
        known,
        f"a sheet with the rows' names and a column {listing(known)}, or name it with --label",
    )
    names = table.rows["sample"]
    key = max(sheet.columns, key=lambda column: names.isin(sheet[column]).sum())
    if not names.isin(sheet[key]).any():
        shown = sheet.iloc[:, find_column(list(sheet.columns), *ID_COLUMNS) or 0]
        raise InputError(
            f"it names no row of {table.file}: it has {listing(shown, 3)}, the table {listing(names, 3)}",
            file=settings.labels,
            fix="Use the same names in both",
        )
    sheet = sheet[sheet[key].isin(names)]
    labels = sheet[_label_column(sheet, settings, settings.labels)].map(parse_label)
    if (torn := labels.groupby(sheet[key]).transform("nunique") > 1).any():
        raise InputError(
            f"{listing(sheet.loc[torn, key].unique())} has different labels in different rows",
            file=settings.labels,
            fix="Keep one",
        )
    joined = sheet.drop_duplicates(key).set_index(key).reindex(names).fillna("").reset_index(drop=True)
    joined = joined.drop(columns="sample", errors="ignore")
    # The sheet comes first, so its columns are found before the table's of the same meaning.
    own = [c for c in table.rows.columns if c not in joined and find_column([c], *known) is None]
    return joined.join(table.rows[own])


def _label_column(facts: pd.DataFrame, settings: TrainingSettings, file: Path) -> str:
    header = list(facts.columns)
    place = find_column(header, *([settings.label] if settings.label else LABEL_COLUMNS))
    if place is None:
        raise InputError(
            f"there is no column '{settings.label or LABEL_COLUMNS[0]}' among {listing(header, 10)}",
            file=file,
            fix="Name the labels' column with --label, or their sheet with --labels",
        )
    return header[place]


def _excluded(path: Path | None, names: list[pd.Series]) -> NDArray[np.bool_]:
    """A row is named by its sample, by that name's first word (as an MMETSP id is), or by its species."""
    if path is None:
        return np.zeros(len(names[0]), dtype=np.bool_)
    spellings = pd.concat([*names, names[0].str.split().str[0]], axis=1).map(str.casefold)
    known = set(spellings.to_numpy().ravel()) - {""}
    starts = first_row(lambda cells: any(cell.casefold() in known for cell in cells))
    table = read_table(
        path, starts, f"a list of samples or species that the table has, such as {listing(names[0], 2)}"
    )
    first = [cell.casefold() in known for cell in table.row(0)] if len(table) else []
    listed = set(map(str.casefold, table.columns[first.index(True)].to_pylist())) - {""} if first else set()
    if listed - known:
        log.info("%s: no row is called %s", path, listing(sorted(listed - known)))
    return spellings.isin(listed).any(axis=1).to_numpy()


def _passes(facts: pd.DataFrame, rule: str, file: Path) -> NDArray[np.bool_]:
    """A row without a value passes: nothing is known against it."""
    match = re.fullmatch(r"(.+?)\s*(<=|>=|<|>)\s*(-?\d*\.?\d+(?:[eE][-+]?\d+)?)", rule)
    place = find_column(list(facts.columns), match[1]) if match else None
    if match is None or place is None:
        raise InputError(
            f"--require '{rule}' is no threshold on one of {listing(facts.columns, 10)}",
            file=file,
            fix="Write it as in 'contamination<=50'",
        )
    cells = facts.iloc[:, place]
    numbers = as_numbers(cells)
    if (faulty := numbers.isna() & ~cells.isin(["", "NA"])).any():
        raise InputError(
            f"'{cells[faulty].iloc[0]}' is no number", file=file, column=match[1], fix="Write plain numbers"
        )
    return np.asarray(numbers.isna() | _COMPARISONS[match[2]](numbers, float(match[3])))
