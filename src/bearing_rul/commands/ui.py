"""`bearing-rul ui`."""

import os
import signal
import socket
import subprocess
import sys
from argparse import Namespace
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from bearing_rul.core.errors import InputError
from bearing_rul.tracking.memo import Memo
from bearing_rul.tracking.store import FOLDER, Store
from bearing_rul.tracking.view import ranking_page

HOST = "127.0.0.1"


def main(arguments: Namespace) -> None:
    store, port = Store(), arguments.port
    if not store.database.exists():
        raise InputError(
            f"{FOLDER}/ holds no runs: run `dvc repro` or `bearing-rul track` in a project's"
            " folder, with MLFLOW_TRACKING_URI unset"
        )
    _check_port(port)
    with store.client() as client:
        page = ranking_page(client, Memo(store).keys())

    log = store.folder / "ui.log"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the server is stopped below
    server = _start(store, port, log)
    try:
        if not _becomes_ready(server, port):
            raise InputError(f"MLflow's server did not start: {_cause(log)} ({FOLDER / log.name})")
        print(f"Open http://{HOST}:{port}/{page}\nCtrl+C stops the server", flush=True)
        if server.wait():
            raise InputError(f"MLflow's server has failed: see {FOLDER / log.name}")
    finally:
        server.terminate()
        server.wait()


def _check_port(port: int) -> None:
    if not 0 < port < 2**16:
        raise InputError(f"--port must be from 1 to 65535, got {port}")
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(f"port {port}: {error.strerror}; give another --port") from None


def _start(store: Store, port: int, log: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "mlflow", "server", "--host", HOST, "--port", str(port)]
    command += ["--backend-store-uri", store.uri, "--registry-store-uri", store.uri]
    command += ["--default-artifact-root", store.artifacts.as_uri(), "--no-serve-artifacts"]
    # One worker and no job runners take a fifth of the memory.
    command += ["--workers", "1", "--uvicorn-opts", "--log-level warning"]
    env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    env.pop("MLFLOW_TRACKING_URI", None)
    with log.open("wb") as output:
        # The server imports from its current folder, and the project's may hold a `yaml.py`.
        return subprocess.Popen(command, cwd=sys.prefix, env=env, stdout=output, stderr=output)


def _becomes_ready(server: subprocess.Popen[bytes], port: int) -> bool:
    """Waits until the server answers or has ended."""
    while not _answers(port):
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.1)
            return False
    return True


def _answers(port: int) -> bool:
    try:
        with closing(HTTPConnection(HOST, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False


def _cause(log: Path) -> str:
    """The first error in the log: MLflow's last line only says that there was one."""
    lines = log.read_text("utf-8", "replace").splitlines()
    errors = (line for line in lines if "error" in line.lower() and not line.startswith(" "))
    return next(errors, "it gave no cause")
