"""Starting MLflow's UI on the project's own store."""

import os
import socket
import sqlite3
import sys
from contextlib import closing

from bearing_rul.core.errors import InputError
from bearing_rul.tracking.store import OFFLINE, Store

HOST = "127.0.0.1"


def serve(port: int) -> None:
    """This process becomes the server, so that stopping the one stops the other."""
    store = Store()
    if not store.database.exists():
        raise InputError(
            f"{store.label} holds no runs: run `dvc repro` or `bearing-rul track` in a project's"
            " folder, with MLFLOW_TRACKING_URI unset"
        )
    if not 0 < port < 2**16:
        raise InputError(f"--port must be from 1 to 65535, got {port}")
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(
            f"port {port}: {os.strerror(error.errno or 0)}; give another --port"
        ) from None
    try:
        store.follow_project()
        with closing(sqlite3.connect(store.database)) as database:
            latest = database.execute("SELECT experiment_id FROM runs ORDER BY start_time DESC")
            (experiment_id,) = latest.fetchone() or [0]
    except sqlite3.Error as error:
        raise InputError(f"{store.database}: {error}") from None

    page = f"#/experiments/{experiment_id}/runs?workflowType=machine_learning"
    print(f"Open http://{HOST}:{port}/{page}\nCtrl+C stops the server", flush=True)
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", str(port)]
    command += ["--backend-store-uri", store.uri, "--registry-store-uri", store.uri]
    command += ["--default-artifact-root", store.artifacts.as_uri(), "--no-serve-artifacts"]
    # One worker and no job runners: 450 MB in place of 2.7 GB.
    command += ["--workers", "1", "--uvicorn-opts", "--log-level warning"]
    settings = OFFLINE | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    environment = {k: v for k, v in os.environ.items() if k != "MLFLOW_TRACKING_URI"} | settings
    os.chdir(sys.prefix)  # the server imports from the current folder, which may hold a `yaml.py`
    os.execve(sys.executable, command, environment)
