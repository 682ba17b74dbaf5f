"""The sheet that says what each sample is."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from txinfer.core.errors import InputError, listing
from txinfer.core.numerals import as_numbers
from txinfer.core.sheets import SAMPLE_COLUMNS, read_frame, refuse_amounts
from txinfer.core.tables import find_column
from txinfer.platforms.inputs.cohort import Cohort

_NO_LABEL = (
    r"(?i)|#?n/?a|nan|null|-+|\.|\?|\[?(unknown|missing|not (available|applicable|evaluated|reported))\]?"
)
_NAME_COLUMNS = (*SAMPLE_COLUMNS, "geo_accession", "patient", "id")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labels:
    file: str
    table: pd.DataFrame
    """Text, indexed by sample."""

    def column(self, name: str | None, flag: str, cohort: Cohort) -> pd.Series:
        """Its value for each platform's samples in turn, or NaN. Without a name, the only other column."""
        header = list(self.table.columns)
        place = find_column(header, name) if name else 0 if len(header) == 1 else None
        if place is None:
            cause = f"there is no column '{name}'" if name else "it is not clear which column to use"
            raise InputError(cause, file=self.file, fix=f"Give {flag}, one of {listing(header, 20)}")
        given = self.table.iloc[:, place]
        given = given[~given.str.fullmatch(_NO_LABEL)]
        # Letter case does not make another class; the commonest spelling stands for all.
        given = given.groupby(given.str.casefold()).transform(lambda spelt: spelt.mode().iloc[0])
        if len(torn := (counts := given.groupby(level=0).nunique()).index[counts > 1]):
            raise InputError(
                f"{listing(torn)} has several values",
                file=self.file,
                column=header[place],
                fix="Keep one; or, if these are different samples, give them different names",
            )
        by_name = given.to_dict()
        alike = given.set_axis(given.index.map(_loosely))
        by_likeness = alike[alike.groupby(level=0).transform("nunique") == 1].to_dict()
        listed = set(self.table.index)
        samples = [sample for matrix in cohort.values() for sample in matrix.samples]
        values = [
            by_name.get(each) if each in listed else by_likeness.get(_loosely(each)) for each in samples
        ]
        if not any(values):
            raise InputError(
                f"no sample has a value: the sheet names {listing(self.table.index[:3])}, and the tables "
                f"{listing(samples[:3])}",
                file=self.file,
                column=header[place],
                fix="Name the samples alike",
            )
        if absent := [each for each, value in zip(samples, values, strict=True) if not value]:
            log.warning(
                "Samples without a '%s' in the sheet: %d, such as %s.",
                header[place],
                len(absent),
                listing(absent[:3]),
            )
        return pd.Series(values, samples, "str", header[place])

    def categories(self, name: str, cohort: Cohort) -> pd.Series:
        texts = self.column(name, "--covariates", cohort)
        refuse_amounts(texts[~texts.index.duplicated()], self.file)
        return texts

    def numbers(self, name: str, cohort: Cohort) -> pd.Series:
        texts = self.column(name, "--numeric-covariates", cohort)
        numbers = as_numbers(texts)
        if len(faulty := texts[texts.notna() & numbers.isna()]):
            raise InputError(
                f"'{faulty.iloc[0]}' is no number", file=self.file, column=name, fix="Write one, or NA"
            )
        return numbers


def read_labels(source: Path | pd.DataFrame) -> Labels:
    file = "the labels" if isinstance(source, pd.DataFrame) else str(source)
    table = read_frame(source, _NAME_COLUMNS, "a sheet with 'sample' and the labels")
    names = table.columns[find_column(list(table.columns), *_NAME_COLUMNS) or 0]
    return Labels(file, table.set_index(names).drop(columns="", errors="ignore"))


def _loosely(sample: str) -> str:
    """R turns TCGA-A1 into TCGA.A1, and 12 into X12."""
    return re.sub(r"^x(?=\d)", "", re.sub(r"[\W_]", ".", sample.casefold()))


def sample_table(cohort: Cohort) -> pd.DataFrame:
    """Each platform's samples in turn. `person` is the same for one sample on both platforms."""
    rows = [(sample, platform.value) for platform, matrix in cohort.items() for sample in matrix.samples]
    table = pd.DataFrame(rows, columns=["sample", "platform"])
    is_clear = all(len(set(map(_loosely, each.samples))) == len(each.samples) for each in cohort.values())
    return table.assign(person=table["sample"].map(_loosely) if is_clear else table["sample"])
