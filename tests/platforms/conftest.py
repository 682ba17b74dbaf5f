import pytest

from txinfer import platforms
from txinfer.platforms.simulate import simulate


@pytest.fixture(scope="session")
def cohort():
    return simulate(3)


@pytest.fixture(scope="session")
def training(cohort):
    """`fit`'s keywords: 45 arrays and 45 other samples by RNA-seq. The last 30 are held out."""
    return {
        "array": cohort.array.iloc[:, :45],
        "rnaseq": cohort.rnaseq.iloc[:, 45:90],
        "labels": cohort.labels,
    }


@pytest.fixture(scope="session")
def model(training, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    platforms.fit(folder, **training)
    return folder
