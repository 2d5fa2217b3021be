"""Results that a store did not take, kept until it does.

DVC deletes an experiment's temporary copy of the project, so the files that its runs need are
copied to the workspace.
"""

import shutil
from hashlib import sha256
from pathlib import Path

from bearing_rul.core.files import read_json, write_json
from bearing_rul.tracking.archive import ARCHIVE, pack_code
from bearing_rul.tracking.results import Results
from bearing_rul.tracking.store import Store

_LIST = "results.json"  # written last and removed first: without it, a folder is incomplete


def keep(store: Store, results: Results) -> None:
    folder = _folder(store) / _digest(results.model_dump_json())
    if (folder / _LIST).exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    for variant in results.variants:
        for path in [*variant.model_folder.iterdir(), *map(Path, variant.figures)]:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / path)
    pack_code(folder / ARCHIVE)
    write_json(folder / _LIST, results.model_dump(mode="json"))


def waiting(store: Store) -> list[tuple[Path, Results]]:
    """All that is kept, for this store or another, the oldest first."""
    lists = sorted(_folder(store).parent.glob(f"*/*/{_LIST}"), key=lambda p: p.stat().st_mtime)
    return [(path.parent, Results.model_validate(read_json(path))) for path in lists]


def release(store: Store, folder: Path) -> None:
    """Forget results that `store` now has, unless they were meant for another."""
    if folder.parent == _folder(store):
        (folder / _LIST).unlink()
        shutil.rmtree(folder)


def _folder(store: Store) -> Path:
    return store.folder / "outbox" / _digest(store.label)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]
