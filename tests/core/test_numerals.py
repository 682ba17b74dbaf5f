import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from txinfer.core.numerals import as_numbers


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("20,5 1,250 NA", [20.5, 1.25, np.nan]),
        ("1,250 7", [np.nan, 7]),
        ("2.729 693 4", [np.nan, 693, 4]),
        ("2.729 693 4.5", [2.729, 693, 4.5]),
        ("2.729 693 1200", [2.729, 693, 1200]),
        ("2.729 693 0.125", [2.729, 693, 0.125]),
        ("2.729 693.000 0", [2.729, 693, 0]),
    ],
)
def test_a_mark_that_may_be_decimal_or_of_thousands(cells, numbers):
    np.testing.assert_array_equal(as_numbers(pd.Series(cells.split())), numbers)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False)), st.sampled_from(".,"))
def test_any_number_survives_either_decimal_mark(numbers, mark):
    cells = pd.Series([repr(number).replace(".", mark) for number in [0.5, *numbers]])
    assert as_numbers(cells).tolist() == [0.5, *numbers]
