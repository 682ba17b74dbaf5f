import pytest

from txinfer.core.tables import write_table
from txinfer.loops.library import as_table
from txinfer.loops.simulate import simulate


@pytest.fixture(scope="session")
def solved(tmp_path_factory):
    """A table of 200 simulated loops, and those loops."""
    table, loops = tmp_path_factory.mktemp("solved") / "solved.tsv", simulate(1, 200)
    write_table(as_table(loops), table)
    return table, loops
