"""What a sample sheet says about the rows of a table: their taxa, and which of them are replicates."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.sheets import SAMPLE_COLUMNS, read_frame
from txinfer.core.tables import column_key, find_column
from txinfer.trophic.settings import GroupSettings
from txinfer.trophic.tpm_table import ID_COLUMNS, SPECIES_COLUMNS, TAXID_COLUMNS

DAY = "day"

_JOINERS = re.compile(r"[_.|:\- ]")
_CLOCK = re.compile(
    r"(?i)^(?P<date>.*?)[ T]*(?:(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::[\d.]+)? ?"
    r"(?P<half>[ap]m)?(?P<zone>Z| ?UTC| ?GMT|\+00:?00)?(?:[-+]\d\d:?\d\d)?)?$"
)
_DATES = [
    joiner.join(order).replace("y", year)
    for order in (("%y", "%m", "%d"), ("%m", "%d", "%y"), ("%d", "%m", "%y"))
    for joiner in "-/."
    for year in "Yy"
]


def read_design(path: Path) -> pd.DataFrame:
    """The sheet as text, with the names `sample`, `species` and `taxid` for the columns in those roles."""
    sheet = read_frame(path, ID_COLUMNS, f"a sheet whose header has one of {listing(SAMPLE_COLUMNS)}")
    header = list(sheet.columns)
    for role, names in (("sample", ID_COLUMNS), ("species", SPECIES_COLUMNS), ("taxid", TAXID_COLUMNS)):
        if (column := find_column(header, *names)) is not None:
            header[column] = role
    return sheet.set_axis(header, axis=1)


def attach(rows: pd.DataFrame, sheet: pd.DataFrame, columns: Sequence[str], file: Path) -> pd.DataFrame:
    """The rows with these columns of the sheet. A row named `SAMPLE_SPECIES`, or the reverse, is split."""
    if "species" not in rows and not rows["sample"].isin(sheet["sample"]).any():
        samples = set(sheet["sample"])
        parts = [_split(name, samples) for name in rows["sample"]]
        rows = rows.assign(sample=[sample for sample, _ in parts], species=[species for _, species in parts])
    absent = rows.loc[~rows["sample"].isin(sheet["sample"]), "sample"].unique()
    if len(absent):
        raise InputError(
            f"it lacks the sample {listing(absent)}; it has {listing(sheet['sample'].unique(), 3)}",
            file=file,
            fix="Give every sample of the table a row, under the same name",
        )
    keys = [key for key in ("sample", "species") if key in rows and key in sheet]
    columns = [column for column in columns if column not in keys]
    facts = sheet[[*keys, *columns]].drop_duplicates()
    if (twice := facts.duplicated(keys)).any():
        raise InputError(
            f"the rows of '{facts.loc[twice, 'sample'].iloc[0]}' disagree in {listing(columns)}",
            file=file,
            row=int(facts.index[twice][0]),
            fix="Give each sample one value",
        )
    return (
        rows.drop(columns=columns, errors="ignore")
        .merge(facts, on=keys, how="left")
        .fillna(dict.fromkeys(columns, ""))
    )


def _split(name: str, samples: set[str]) -> tuple[str, str]:
    """The longest sample's name at either end, and the rest."""
    halves = [(name[: joiner.start()], name[joiner.end() :]) for joiner in _JOINERS.finditer(name)]
    known = [pair for pair in (*halves, *(pair[::-1] for pair in halves)) if pair[0] in samples]
    return max(known, key=lambda pair: len(pair[0]), default=(name, ""))


def grouping_columns(header: Sequence[str], settings: GroupSettings, file: Path) -> list[str]:
    """The columns that the settings name, as the header spells them; that of the times last."""
    names = [*(settings.group or []), *filter(None, [settings.diel])]
    if not names and find_column(header, "group") is not None:
        names = ["group"]
    columns = []
    for name in names:
        column = find_column(header, name)
        if column is None:
            raise InputError(
                f"there is no column '{name}'",
                file=file,
                fix=f"Give --group and --diel among {listing(header, 30)}",
            )
        columns.append(header[column])
    return columns


def groups_of(
    rows: pd.DataFrame, columns: Sequence[str], settings: GroupSettings, file: Path
) -> pd.DataFrame:
    """Each row's values in the grouping columns, with its day in place of its time."""
    groups = {}
    for index, column in enumerate(columns):
        cells = rows[column]
        if (empty := cells.isin(["", "NA"] if settings.diel and index == len(columns) - 1 else [""])).any():
            raise InputError(
                f"{listing(rows.loc[empty, 'sample'].unique())} is in no group",
                file=file,
                column=column,
                fix="Fill it in",
            )
        if settings.diel and index == len(columns) - 1:
            groups[DAY] = _days(cells, column, settings.utc_offset, file)
        else:
            groups[column] = cells.groupby(cells.str.casefold()).transform("first")
    return pd.DataFrame(groups)


def _days(cells: pd.Series, column: str, offset: float | None, file: Path) -> pd.Series:
    """A day is the text before the time of day, so a date is parsed only if it has to be moved."""

    def error(cause: str, fix: str) -> InputError:
        return InputError(cause, file=file, column=column, fix=fix)

    parts = cells.str.extract(_CLOCK)
    if (parts["date"] == "").any():
        raise error(
            f"'{cells[parts['date'] == ''].iloc[0]}' has no date", "Give a date and time, or a day's name"
        )
    if offset is None and (re.search("gmt|utc", column_key(column)) or parts["zone"].notna().any()):
        raise error(
            "the times are in UTC, whose days need not be the ship's", "Add --utc-offset HOURS (Hawaii: -10)"
        )
    if not offset:
        return parts["date"]
    readings = [pd.to_datetime(parts["date"], format=each, errors="coerce") for each in _DATES]
    readings = [dates for dates in readings if dates.notna().all() and dates.dt.year.min() > 1900]
    if not readings or parts["hour"].isna().any():
        raise error(
            f"not every cell is a date and time (the first is '{cells.iloc[0]}')", "Write 2015-07-26 17:11"
        )
    # Read in the wrong order, the days of one study would lie months or years apart.
    dates = min(readings, key=lambda reading: reading.max() - reading.min())
    hours, half = parts["hour"].astype(int), parts["half"].str.lower()
    hours = hours.where(half.isna(), hours % 12 + 12 * (half == "pm"))
    local = dates + pd.to_timedelta(hours + parts["minute"].astype(int) / 60 + offset, unit="h")
    return local.dt.strftime("%Y-%m-%d")
