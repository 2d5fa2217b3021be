"""A team's server, up and down, and `bearing-rul ui`."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from argparse import Namespace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import psutil
import pytest
import requests
from projects import stages_run
from stores import (
    census,
    expected_census,
    experiment_ids,
    free_port,
    open_store,
    parents,
    serving,
    started,
)

from bearing_rul.commands import ui
from bearing_rul.core.baselines import BASELINES
from bearing_rul.core.errors import InputError
from bearing_rul.tracking.store import Store, StoreError

PASSWORD = "s3cret/p@ss"


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty workspace; what opening a store sets in the environment is undone."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("MLFLOW_", "DVC_"))}
    monkeypatch.setattr(os, "environ", kept)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def serve(port):
    ui.main(Namespace(port=port))


def refusal(uri):
    with pytest.raises(StoreError) as caught, Store(uri).client():
        pass
    return str(caught.value)


def test_a_password_reaches_the_server_and_no_message(here):
    seen = []

    class Refuses(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(self.headers["Authorization"])
            self.send_error(401)

    with HTTPServer(("127.0.0.1", 0), Refuses) as server:
        Thread(target=server.handle_request, daemon=True).start()
        place = f"127.0.0.1:{server.server_port}"
        messages = [refusal(f"http://ann:s3cret%2F@{place}")]
    assert seen == ["Basic YW5uOnMzY3JldC8="]
    assert "401" in messages[0]
    messages += [refusal(f"{start}ann:{PASSWORD}@{place}") for start in ("http://", "odd://", "")]
    messages += [refusal(f"http://{place}?token=s3cret")]
    assert "refused" in messages[1]
    for message in messages:
        assert place in message
        assert "s3cret" not in message


def test_a_server_that_never_answers_is_given_up(here, monkeypatch):
    monkeypatch.setattr("bearing_rul.tracking.store.FIRST_ANSWER_S", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "timed out" in refusal(f"http://127.0.0.1:{silent.getsockname()[1]}")


def test_an_mlflow_2_server_is_refused_before_anything_is_written(small_project, tmp_path):
    asked = []

    class Mlflow2(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path.removeprefix("/api/2.0/mlflow/"))
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if "logged-models" in self.path:
                return self.send_error(404)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Mlflow2) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        old = {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{server.server_port}"}
        result = small_project.copy(tmp_path / "p").stage("track", env=old, check=False)
        server.shutdown()
    assert result.returncode == 1
    assert result.stderr.endswith("it runs MLflow 2, and logged models need MLflow 3\n")
    assert asked == ["experiments/search", "logged-models/search"]


def test_a_folder_is_no_store(here):
    assert "must start with" in refusal("./mlruns")
    assert not list(here.iterdir())


def test_the_ui_names_what_stops_it(here):
    with pytest.raises(InputError, match="holds no runs"):
        serve(free_port())
    (here / ".mlflow").mkdir()
    (here / ".mlflow/mlflow.db").write_text("damaged" * 100)
    with pytest.raises(InputError, match="not a database"):
        serve(free_port())
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        serve(taken.getsockname()[1])


def test_a_ui_server_that_fails_gives_one_message_and_no_address(small_project, tmp_path):
    project = small_project.copy(tmp_path / "p")
    (tmp_path / "uvicorn.py").write_text("raise ImportError('a broken install')")
    broken = {"PYTHONPATH": str(tmp_path)}
    result = project.run("bearing-rul", "ui", "--port", free_port(), env=broken, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr == (
        "error: MLflow's server did not start: ImportError: a broken install (.mlflow/ui.log)\n"
    )


@pytest.mark.parametrize("module", ["stages.track", "commands.ui"])
def test_telemetry_is_off_though_the_user_never_said_so(here, module):
    script = (
        f"import bearing_rul.{module}\n"
        "from mlflow.environment_variables import *\n"
        "print(MLFLOW_DISABLE_TELEMETRY.get(), repr(MLFLOW_MODEL_CATALOG_URI.get()))"
    )
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "DO_NOT_TRACK": "true"}
    result = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert result.stdout == "True ''\n", result.stderr


@pytest.mark.slow
def test_what_a_server_missed_goes_to_no_other_store_and_can_be_sent_later(baselines, tmp_path):
    project, port = baselines, free_port()
    mate = project.copy(tmp_path / "mate")
    team = {"MLFLOW_TRACKING_URI": f"http://ann:{PASSWORD}@127.0.0.1:{port}"}
    trial = project.run("dvc", "exp", "run", "--temp", "-n", "trial", "-S", "seed=1", env=team)
    assert "`dvc exp apply trial` and `bearing-rul track`" in trial.stderr
    assert "trial" in project.run("dvc", "exp", "list").stdout
    (mate.path / ".mlflow/receipt.txt").unlink()
    failed = mate.run("dvc", "repro", env=team, check=False)
    assert failed.returncode
    assert "refused" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert "s3cret" not in trial.stdout + trial.stderr + failed.stdout + failed.stderr
    for path in [*project.path.glob(".mlflow/**/*"), project.path / "dvc.lock"]:
        assert path.is_dir() or b"s3cret" not in path.read_bytes()

    project.run("bearing-rul", "track")
    assert census(open_store(project)) == expected_census(project)

    home = tmp_path / "server"
    home.mkdir()
    shutil.copy(project.path / ".mlflow/mlflow.db", home / "own.db")
    command = ["mlflow", "server", "--backend-store-uri", "sqlite:///team.db", "--workers", "1"]
    lean = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(project, *command, port=port, env=lean, cwd=home) as (address, _):
        project.run("bearing-rul", "track", env=team)
        client = open_store(uri=address)
        assert census(client) == expected_census(project)
        project.run("dvc", "exp", "apply", "trial")
        project.run("bearing-rul", "track", env=team | {"DVC_EXP_NAME": "trial"})
        assert census(client) == expected_census(mate, [0, 1])
        assert len(parents(client, "tags.dvc_experiment = 'trial'")) == len(BASELINES)
        models = list(home.glob("mlartifacts/**/code.zip"))
        assert len(models) == 2 * len(BASELINES) + 1  # and the built-in model

        assert stages_run(mate.run("dvc", "repro", env=team)) == ["track"]
        assert census(client) == expected_census(mate, [0, 1])
    assert (project.path / ".mlflow/mlflow.db").read_bytes() == (home / "own.db").read_bytes()


@pytest.mark.slow
def test_the_ui_serves_this_project_from_few_processes_on_loopback(small_project, tmp_path):
    project = small_project.copy(tmp_path / "my study")
    del project.env["MLFLOW_DISABLE_TELEMETRY"]
    (project.path / "uvicorn.py").write_text("raise SystemExit('a script of the project ran')")
    command = "bearing-rul", "ui", "--port", free_port()
    options = {"env": {"DO_NOT_TRACK": "true"}, "stdout": subprocess.PIPE, "text": True}
    with started(project, *command, **options) as process:
        pattern = r"Open (.*)/#/experiments/(\d+)/runs\?viewStateShareKey=(\w+)"
        address, experiment_id, view = re.match(pattern, process.stdout.readline()).groups()
        assert requests.get(address, timeout=60).ok  # at once
        client = open_store(uri=address)
        assert census(client) == expected_census(project)
        assert len(client.search_logged_models(experiment_ids(client))) == len(BASELINES) + 2
        tags = client.get_experiment(experiment_id).tags
        assert json.loads(tags[f"mlflow.sharedViewState.{view}"])["selectedColumns"]
        family = [top := psutil.Process(process.pid), *top.children(recursive=True)]
        assert 2 <= len(family) <= 3
        # The command sets it after its own start, which `environ` does not show.
        assert all(one.environ()["MLFLOW_DISABLE_TELEMETRY"] == "true" for one in family[1:])
        sockets = [connection for one in family for connection in one.net_connections()]
        assert {c.laddr.ip for c in sockets if c.status == "LISTEN"} == {"127.0.0.1"}
        process.terminate()
        assert process.wait(timeout=60) == 0
        assert not [one for one in family if one.is_running()]
