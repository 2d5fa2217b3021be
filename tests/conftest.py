import os

import pytest
from projects import IN_WORKERS, finished

os.environ.update(DVC_NO_ANALYTICS="1", MLFLOW_DISABLE_TELEMETRY="true", OMP_NUM_THREADS="1")


@pytest.fixture(scope="session", autouse=True)
def _own_state(tmp_path_factory):
    """No report of a test is remembered among the user's, or sends the user an alert."""
    os.environ["BEARING_RUL_STATE"] = str(tmp_path_factory.mktemp("state"))
    os.environ["BEARING_RUL_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("BEARING_RUL_NOTIFY", None)


@pytest.fixture(scope="session")
def full_project(tmp_path_factory):
    """A finished tiny run of every variant. Read it; never change it."""
    return finished(tmp_path_factory, "full", None)


@pytest.fixture(scope="session")
def small_project(tmp_path_factory):
    """The baselines and two networks, run in workers. Change only a `.copy(tmp_path / "p")`."""
    return finished(tmp_path_factory, "small", ["cbam_cnn_lstm", "lstm"], IN_WORKERS)
