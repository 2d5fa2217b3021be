"""Which MLflow store gets the runs, and opening it."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from filelock import FileLock

from bearing_rul.core.errors import InputError
from bearing_rul.core.files import file_stem, replacing
from bearing_rul.core.project import workspace

if TYPE_CHECKING:  # MLflow is imported once a store is opened
    from mlflow import MlflowClient

FOLDER = Path(".mlflow")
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

    def __init__(self, uri: str = "") -> None:
        # Under the workspace, since an experiment's temporary copy of the project is deleted.
        self.folder = workspace() / FOLDER
        self.database, self.artifacts = self.folder / "mlflow.db", self.folder / "artifacts"
        uri = uri.strip() or f"{_SQLITE}{FOLDER}/{self.database.name}"
        self.is_server = uri.startswith(("http://", "https://"))
        if uri.startswith(_SQLITE):
            self.uri = _sqlite_uri(workspace() / unquote(uri.removeprefix(_SQLITE)))
            self._login, self.label = "", uri
        else:
            scheme, slashes, rest = uri.partition("://") if "://" in uri else ("", "", uri)
            self._login, _, place = rest.rpartition("@")
            self.uri = scheme + slashes + place if self.is_server else uri
            self.label = scheme + slashes + place.partition("?")[0].rstrip("/")
        self.is_own = self.uri == _sqlite_uri(self.database)

    @contextmanager
    def client(self) -> Iterator["MlflowClient"]:
        """For one process of the project at a time. What fails within becomes a `StoreError`."""
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)  # its warnings quote the URI
        try:
            if "://" not in self.uri and not self.uri.startswith("databricks"):
                raise ValueError("MLFLOW_TRACKING_URI must start with http://, https:// or sqlite:")
            self.artifacts.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / "lock"):
                if self.is_own and not self.database.exists():
                    self._create()
                client = MlflowClient(self.uri)
                if self.is_own and self._has_moved(client):
                    self._follow_move()
                if self.is_server:
                    self._greet(client)
                yield client
        except Exception as error:  # MLflow passes on those of SQLAlchemy, requests and boto3 too
            raise StoreError(f"MLflow store {self.label}: {self._cause(error)}") from None

    def experiment_id(self, client: "MlflowClient", name: str) -> str:
        found = client.get_experiment_by_name(name)
        if found is None:
            # Without a server, artifacts would go below the current folder, which may be temporary.
            place = None if self.is_server else (self.artifacts / file_stem(name)).as_uri()
            tags = {"mlflow.experimentKind": "custom_model_development"}
            return client.create_experiment(name, place, tags)
        if found.lifecycle_stage != "active":
            raise InputError(
                f"its experiment {name} was deleted: run `mlflow experiments restore -x"
                f" {found.experiment_id}` on it, or name another in MLFLOW_EXPERIMENT_NAME"
            )
        return found.experiment_id

    def _create(self) -> None:
        """Built aside, since MLflow cannot open a database whose migration was cut short."""
        from mlflow import MlflowClient

        # The experiment `Default` keeps its artifacts below the folder that is current now.
        with TemporaryDirectory(ignore_cleanup_errors=True) as aside, chdir(self.artifacts):
            new = Path(aside, self.database.name)
            MlflowClient(_sqlite_uri(new))
            with replacing(self.database) as partial:
                shutil.copyfile(new, partial)

    def _has_moved(self, client: "MlflowClient") -> bool:
        from mlflow.entities import ViewType

        places = [found.artifact_location for found in client.search_experiments(ViewType.ALL)]
        here = self.artifacts.as_uri(), str(self.artifacts)
        return any(f"/{FOLDER}/artifacts" in p and not p.startswith(here) for p in places)

    def _follow_move(self) -> None:
        """MLflow records absolute paths and has no call to change them, so this edits its tables.

        pyproject.toml bounds MLflow's version for this.
        """
        values = {"tail": f"/{FOLDER}/artifacts", "here": self.artifacts.as_uri()}
        with closing(sqlite3.connect(self.database, timeout=30)) as database, database:
            for table, column in _ARTIFACT_COLUMNS.items():
                database.execute(
                    f"UPDATE {table} SET {column} ="
                    f" :here || substr({column}, instr({column}, :tail) + length(:tail))"
                    f" WHERE instr({column}, :tail)",
                    values,
                )

    def _greet(self, client: "MlflowClient") -> None:
        """Find out quickly whether the server will do: MLflow's own retries take minutes."""
        from mlflow.exceptions import MlflowException

        if self._login:
            user, _, password = map(unquote, self._login.partition(":"))
            os.environ.update(MLFLOW_TRACKING_USERNAME=user, MLFLOW_TRACKING_PASSWORD=password)
        timeout, retries = "MLFLOW_HTTP_REQUEST_TIMEOUT", "MLFLOW_HTTP_REQUEST_MAX_RETRIES"
        chosen = {name: os.environ[name] for name in (timeout, retries) if name in os.environ}
        os.environ.update({timeout: str(FIRST_ANSWER_S), retries: "0"} | chosen)
        client.search_experiments(max_results=1)
        os.environ.update({timeout: "60", retries: "2"} | chosen)
        try:
            client.search_logged_models(["0"], max_results=1)
        except MlflowException as error:
            if error.get_http_status_code() == 404:
                raise InputError("it runs MLflow 2, and logged models need MLflow 3") from None
            raise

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
