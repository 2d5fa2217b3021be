"""Looking into MLflow stores, and running MLflow's servers on loopback."""

import os
import signal
import socket
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

import requests

from bearing_rul.core.files import read_json

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="")


def open_store(project=None, *, uri=None):
    from mlflow import MlflowClient

    uri = uri or f"sqlite:///{project.path}/.mlflow/mlflow.db"
    return MlflowClient(uri, uri)


def experiment_ids(client):
    """Of the data sets' experiments. The built-in model has one of its own."""
    found = client.search_experiments()
    return [
        experiment.experiment_id for experiment in found if not experiment.name.endswith("-rigs")
    ]


def runs(client, wanted=""):
    return client.search_runs(experiment_ids(client), wanted)


def parents(client, wanted=None):
    """By variant; there must be one of each."""
    found = runs(client, " AND ".join(filter(None, ["tags.kind = 'variant'", wanted])))
    by_name = {run.info.run_name: run for run in found}
    assert len(by_name) == len(found)
    return by_name


def census(client):
    """How many runs there are of each name and seed; every one is finished."""
    found = runs(client)
    assert {run.info.status for run in found} <= {"FINISHED"}
    return Counter((run.info.run_name, int(run.data.params["seed"])) for run in found)


def expected_census(project, seeds=(0,)):
    """One run a variant and a fit, for each of these values of `seed`."""
    expected = Counter()
    for variant in read_json(project.path / "metrics/run.json")["variants"]:
        record = read_json(project.path / "models" / variant / "variant.json")
        for seed in seeds:
            paths = [f["path"].replace(f"seed{f['seed']}", f"seed{seed}") for f in record["fits"]]
            expected.update((name, seed) for name in [variant, *(f"{variant}/{p}" for p in paths)])
    return expected


def model_folder(client, run):
    model_id = run.data.tags["model_uri"].removeprefix("models:/")
    return client.get_logged_model(model_id).artifact_location


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def started(project, *command, env=None, cwd=None, **options):
    """A command in a process group of its own, which ends with the block."""
    words, env = [str(word) for word in command], project.env | (env or {})
    cwd = cwd or project.path
    process = subprocess.Popen(words, cwd=cwd, env=env, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def serving(project, *command, port=None, **options):
    """The address and the process of a server, once it answers."""
    port = port or free_port()
    address = f"http://127.0.0.1:{port}"
    with started(project, *command, "--port", port, **options) as process:

        def answers():
            assert process.poll() is None
            with suppress(requests.ConnectionError):
                return requests.get(f"{address}/health", timeout=60).ok

        wait_until(answers)
        yield address, process


def wait_until(condition, *, step_s=0.2):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(step_s)
