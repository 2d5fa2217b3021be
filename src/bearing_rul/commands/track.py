"""`bearing-rul track`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from bearing_rul.commands.status import stale_stages
from bearing_rul.core.errors import InputError
from bearing_rul.stages.track import current_results
from bearing_rul.tracking import outbox
from bearing_rul.tracking.delivery import deliver
from bearing_rul.tracking.provenance import file_receipt
from bearing_rul.tracking.results import Results
from bearing_rul.tracking.store import Store


def main(arguments: Namespace) -> None:
    if not Path("dvc.yaml").is_file():
        raise InputError("dvc.yaml is missing: run this in a project's folder")
    results = None
    try:
        results = _workspace_results()
        file_receipt(results)
    except InputError as error:
        if not outbox.waiting(Store()):
            raise
        print(f"warning: only the results that were kept are sent. {error}", file=sys.stderr)
    print(deliver(results))


def _workspace_results() -> Results:
    """Refuses to pair one run's scores with another's models, params or code."""
    try:
        results = current_results()
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is missing: run `dvc pull` or `dvc repro`") from None
    for stage, changes in stale_stages().items():
        if stage not in ("check", "track") and (changed := _modified(changes)):
            raise InputError(
                f"{changed} has changed since the stage {stage} ran: run `dvc repro`, which also"
                " tracks, or `dvc pull` after a `git pull`"
            )
    return results


def _modified(status: Any) -> str | None:
    """The first file or param that DVC calls modified. One that was not pulled does no harm."""
    if isinstance(status, dict):
        found = (
            name if state == "modified" else _modified(state) for name, state in status.items()
        )
    elif isinstance(status, list):
        found = (_modified(part) for part in status)
    else:
        return None
    return next(filter(None, found), None)
