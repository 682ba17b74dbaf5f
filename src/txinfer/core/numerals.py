"""Numbers as people spell them: among NAs, with decimal commas, or with marks between thousands."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_NO_NUMBER = pa.array(["", "na", "n/a", "#n/a", "nan", "-nan", "null"])
_NUMBER = r"^([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|nan)$"


def parse_numbers(cells: Any) -> NDArray[np.float64]:
    """Of Arrow strings: NaN for a missing one, and infinity for what is no number or could be two."""
    try:
        numbers = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        numbers = _spelt_numbers(cells)
    if _points_may_mark_thousands(cells, numbers):
        return np.where(pc.match_substring(cells, "."), np.inf, numbers)
    return np.asarray(numbers)


def as_numbers(cells: pd.Series) -> pd.Series:
    """A sheet's column of text, with NaN for all that is no number."""
    numbers = parse_numbers(pa.array(cells.fillna("").tolist(), pa.string()))
    return pd.Series(numbers, cells.index, name=cells.name).where(np.isfinite(numbers))


def _spelt_numbers(cells: Any) -> NDArray[np.float64]:
    cells = pc.if_else(pc.is_in(pc.ascii_lower(cells), _NO_NUMBER), "nan", cells)
    with_comma = cells.filter(pc.match_substring(cells, ","))
    # 1,250 may mean a thousand and more, unless another cell shows that the comma is the decimal mark.
    may_be_thousands = pc.match_substring_regex(with_comma, r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$")
    if not pc.all(may_be_thousands, min_count=0).as_py():
        cells = pc.replace_substring(cells, ",", ".")
    return pc.if_else(pc.match_substring_regex(cells, _NUMBER), cells, "inf").cast(pa.float64()).to_numpy()


def _points_may_mark_thousands(cells: Any, numbers: NDArray[np.float64]) -> bool:
    """As in 693 and 2.729: whole hundreds, nothing above 999, and always three digits after a point."""
    if not 100 <= np.fmax.reduce(numbers, initial=0) < 1000 or ((numbers > 0) & (numbers < 1)).any():
        return False
    pointed = cells.filter(pc.match_substring(cells, "."))
    return bool(
        pc.all(pc.match_substring_regex(pointed, r"^[1-9]\d{0,2}\.\d{3}$")).as_py()
        and pc.any(pc.match_substring_regex(cells, r"^[1-9]\d\d$")).as_py()
    )
