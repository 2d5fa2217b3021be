"""Bringing a store up to date."""

import os
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bearing_rul.tracking import outbox
from bearing_rul.tracking.archive import ARCHIVE, pack_code
from bearing_rul.tracking.provenance import experiment_names
from bearing_rul.tracking.results import Results
from bearing_rul.tracking.store import Store, StoreError


def deliver(results: Results | None) -> str:
    """Send what waits in the outbox, then `results`, and say what was new."""
    store = Store(os.environ.get("MLFLOW_TRACKING_URI"))
    with store.lock():
        try:
            return _send(store, results)
        except StoreError as error:
            if results:
                outbox.keep(store, results)
            raise StoreError(
                f"{error}. The results are kept: `bearing-rul track` sends them later"
            ) from None


def _send(store: Store, results: Results | None) -> str:
    with store.client() as client, TemporaryDirectory() as scratch:
        from bearing_rul.tracking.runs import RunWriter  # imports MLflow, so after `client`

        @cache
        def code() -> Path:
            pack_code(Path(scratch, ARCHIVE))
            return Path(scratch, ARCHIVE)

        writer, new = cache(partial(RunWriter, client, store)), 0
        for folder, kept in outbox.waiting(store):
            new += writer(kept.dataset).write(kept, folder, partial(Path, folder, ARCHIVE))
            outbox.release(store, folder)
        if results:
            new += writer(results.dataset).write(results, Path(), code)
            writer(results.dataset).add_names(experiment_names())
    return f"MLflow store {store.label}: {new} new {'run' if new == 1 else 'runs'} of variants"
