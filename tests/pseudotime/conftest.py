import pytest

from txinfer import pseudotime
from txinfer.pseudotime.markers import Kind
from txinfer.pseudotime.simulate import simulate


@pytest.fixture(scope="session")
def named():
    """A simulation's markers as keywords."""
    return lambda truth: {kind.value: [m.gene for m in truth.markers if m.kind is kind] for kind in Kind}


@pytest.fixture(scope="session")
def truth():
    return simulate(11, cells=160, switches=6, transients=1, experiment="baseline")


@pytest.fixture(scope="session")
def fitted(truth, named, tmp_path_factory):
    """The folder and the results of a default fit."""
    folder = tmp_path_factory.mktemp("fitted")
    return folder, pseudotime.fit(truth.expression, folder, **named(truth))
