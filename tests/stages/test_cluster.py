"""A real Dask scheduler and workers, on loopback, in folders that hold nothing of the project."""

import shutil
import subprocess
import sys
import time

import distributed
import pytest
from projects import stages_run

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path, small_project):
    """The scheduler's address, and a function that starts a worker on some source folder."""
    processes, contact = [], tmp_path / "scheduler.json"

    def start(role, source, *options):
        folder = tmp_path / f"{role}{len(processes)}"
        shutil.copytree(source, folder / "code")
        command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", contact, *options]
        env = small_project.env | {"PYTHONPATH": str(folder / "code")}
        processes.append(subprocess.Popen(command, cwd=folder, env=env, stderr=subprocess.DEVNULL))
        return processes[-1]

    start("scheduler", small_project.path / "src", "--port", "0")
    try:
        with distributed.Client(scheduler_file=str(contact), timeout=60) as client:
            yield client, lambda source: start("worker", source, "--nthreads", "1", "--no-nanny")
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_results_equal_the_local_ones_though_a_worker_is_killed(small_project, tmp_path, cluster):
    client, start_worker = cluster
    project = small_project.copy(tmp_path / "p")
    project.env["BEARING_RUL_CLUSTER"] = client.scheduler.address
    workers = [start_worker(project.path / "src") for _ in range(2)]
    client.wait_for_workers(2, timeout=60)
    assert stages_run(project.run("dvc", "repro", "evaluate")) == []

    for folder in ("data/features/emd", "data/synthesized", "models/lstm"):
        shutil.rmtree(project.path / folder)
    command = [sys.executable, "src/run.py", "train", "cbam_cnn_lstm"]
    with subprocess.Popen(command, cwd=project.path, env=project.env) as training:
        while sum(map(bool, client.processing().values())) < 2:
            assert training.poll() is None
            time.sleep(0.02)
        workers[0].kill()
        assert training.wait(300) == 0
    project.stage("features", "emd", "data/recordings", "data/features/emd")
    project.stage("synthesize")
    project.stage("train", "lstm")
    assert project.status("--with-deps", "evaluate") == {}


def test_a_worker_takes_the_chosen_device_and_is_refused_with_other_code(
    small_project, tmp_path, cluster
):
    client, start_worker = cluster
    project = small_project.copy(tmp_path / "p")
    start_worker(project.path / "src")
    env = {"BEARING_RUL_CLUSTER": client.scheduler.address}
    absent = project.stage(
        "train", "lstm", env=env | {"BEARING_RUL_DEVICE": "cuda:99"}, check=False
    )
    assert "BEARING_RUL_DEVICE is cuda:99, but torch finds" in absent.stderr

    with (project.path / "src/bearing_rul/forecasting/baselines.py").open("a") as file:
        file.write("# edited after the worker started\n")
    result = project.stage("train", "constant", env=env, check=False)
    assert result.returncode == 1
    assert "runs other code" in result.stderr
    assert "Traceback" not in result.stderr
