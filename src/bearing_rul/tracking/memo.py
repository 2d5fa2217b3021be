"""What the project's own store was last sent, so that sending it again need not import MLflow."""

from hashlib import file_digest
from pathlib import Path
from typing import Any

from bearing_rul.core.files import read_json, write_json
from bearing_rul.tracking.results import digest
from bearing_rul.tracking.store import Store


class Memo:
    def __init__(self, store: Store) -> None:
        self.store, self.path = store, store.folder / "sent.json"

    def holds(self, results: Any) -> bool:
        """Whether these were sent last, and the store has been neither changed nor moved since."""
        return self.store.is_own and self._read().get("stamp") == self._stamp(results)

    def keep(self, results: Any, keys: list[str]) -> None:
        if self.store.is_own:
            write_json(self.path, {"stamp": self._stamp(results), "keys": keys})

    def keys(self) -> list[str]:
        """Those of the last pipeline run's variants."""
        return self._read().get("keys", [])

    def _read(self) -> dict[str, Any]:
        try:
            return read_json(self.path)
        except (OSError, ValueError):
            return {}

    def _stamp(self, results: Any) -> str:
        database = self.store.database
        files = sorted(database.parent.glob(f"{database.name}*"))  # with SQLite's journals
        files += sorted(Path(__file__).parent.glob("*.py"))  # a later version may log more
        return digest([results, str(database), [_file_digest(file) for file in files]])


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
