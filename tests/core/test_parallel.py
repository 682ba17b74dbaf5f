import time

import pytest

from txinfer.core.parallel import ordered_map


def test_results_come_in_order():
    def slow_first(number):
        time.sleep(0.02 * (number == 0))
        return number

    assert list(ordered_map(slow_first, range(20), threads=3)) == list(range(20))


def test_jobs_are_drawn_as_needed_and_errors_pass_through():
    jobs = iter(range(1000))
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda number: 1 / number, jobs, threads=2))
    assert next(jobs) < 10
