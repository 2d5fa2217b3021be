"""Which MLflow store gets the runs, and opening it."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from filelock import FileLock

from bearing_rul.core.errors import InputError
from bearing_rul.core.files import replacing
from bearing_rul.core.project import workspace

if TYPE_CHECKING:
    from mlflow import MlflowClient

FOLDER = Path(".mlflow")
# MLflow reads these when it is imported.
OFFLINE = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}
FIRST_ANSWER_S = 5
_SQLITE = "sqlite:///"
_ARTIFACT_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


class StoreError(InputError):
    """The store did not take the runs. The message holds no credentials."""


class Store:
    """The store that `uri` names; without one, the project's own."""

    def __init__(self, uri: str | None = None) -> None:
        # Under the workspace, since an experiment's temporary copy of the project is deleted.
        self.folder = workspace() / FOLDER
        self.database = self.folder / "mlflow.db"
        self.artifacts = self.folder / "artifacts"
        uri = (uri or "").strip()
        self.is_own = not uri
        self.is_server = uri.startswith(("http://", "https://"))
        self._login = ""
        if self.is_own:
            self.uri, self.label = _sqlite_uri(self.database), f"{FOLDER}/"
        elif uri.startswith(_SQLITE):
            path = workspace() / unquote(uri.removeprefix(_SQLITE))
            self.uri, self.label = _sqlite_uri(path), uri
        else:
            scheme, slashes, rest = uri.partition("://") if "://" in uri else ("", "", uri)
            self._login, _, place = rest.rpartition("@")
            self.uri = scheme + slashes + place if self.is_server else uri
            self.label = scheme + slashes + place.partition("?")[0].rstrip("/")

    def lock(self) -> FileLock:
        """Held by one process of the project at a time, such as one of a queue's workers."""
        self.folder.mkdir(exist_ok=True)
        return FileLock(self.folder / "lock")

    @contextmanager
    def client(self) -> Iterator["MlflowClient"]:
        """Open the store, under `lock`. Whatever fails within becomes a `StoreError`."""
        os.environ.update(OFFLINE, MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT="true")
        import mlflow

        logging.getLogger("mlflow").setLevel(logging.ERROR)  # its warnings quote the URI
        try:
            if self.is_own and not self.database.exists():
                self._create()
            if self.is_own:
                self.follow_project()
            elif "://" not in self.uri and not self.uri.startswith("databricks"):
                raise ValueError("MLFLOW_TRACKING_URI must start with http://, https:// or sqlite:")
            client = mlflow.MlflowClient(self.uri)
            if self.is_server:
                self._greet(client)
            yield client
        except Exception as error:  # MLflow passes on those of SQLAlchemy, requests and boto3 too
            raise StoreError(f"MLflow store {self.label}: {self._cause(error)}") from None

    def follow_project(self) -> None:
        """MLflow records absolute paths, which a moved or copied project must not keep."""
        tail = f"/{FOLDER}/{self.artifacts.name}"
        values = {"tail": tail, "here": self.artifacts.as_uri()}
        with closing(sqlite3.connect(self.database, timeout=30)) as database, database:
            for table, column in _ARTIFACT_COLUMNS.items():
                database.execute(
                    f"UPDATE {table} SET {column} ="
                    f" :here || substr({column}, instr({column}, :tail) + length(:tail))"
                    f" WHERE instr({column}, :tail) AND instr({column}, :here) != 1",
                    values,
                )

    def _create(self) -> None:
        """Built aside, since MLflow cannot open a database whose migration was cut short."""
        import mlflow

        with TemporaryDirectory(ignore_cleanup_errors=True) as aside:
            new = Path(aside, self.database.name)
            mlflow.MlflowClient(_sqlite_uri(new))
            with closing(sqlite3.connect(new)) as database, database:
                place = f"{self.artifacts.as_uri()}/default"
                database.execute("UPDATE experiments SET artifact_location = ?", [place])
            with replacing(self.database) as partial:
                shutil.copyfile(new, partial)

    def _greet(self, client: "MlflowClient") -> None:
        """Find out quickly whether the server is up: MLflow's own retries take minutes."""
        if self._login:
            user, _, password = map(unquote, self._login.partition(":"))
            os.environ.update(MLFLOW_TRACKING_USERNAME=user, MLFLOW_TRACKING_PASSWORD=password)
        timeout, retries = "MLFLOW_HTTP_REQUEST_TIMEOUT", "MLFLOW_HTTP_REQUEST_MAX_RETRIES"
        chosen = {name: os.environ[name] for name in (timeout, retries) if name in os.environ}
        os.environ.update({timeout: str(FIRST_ANSWER_S), retries: "0"} | chosen)
        client.search_experiments(max_results=1)
        os.environ.update({timeout: "60", retries: "2"} | chosen)

    def _cause(self, error: BaseException) -> str:
        """The first line of the error; of a failed connection, that of the innermost."""
        inner = error
        while earlier := inner.__cause__ or inner.__context__:
            inner = earlier
        text = str(inner if isinstance(inner, OSError) else error).strip()
        secrets = [self._login.split(":", 1)[-1], self.uri.partition("?")[2]]
        for secret in filter(None, secrets):
            text = text.replace(secret, "***").replace(unquote(secret), "***")
        return text.partition("\n")[0][:300] or type(error).__name__


def _sqlite_uri(path: Path) -> str:
    # MLflow makes the parent folder of the path as it is spelt here, so little is quoted.
    return _SQLITE + "".join(quote(c) if c in "%?" else c for c in path.as_posix())
