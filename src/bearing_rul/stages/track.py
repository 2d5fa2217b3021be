"""Stage `track`: every variant's runs go to MLflow, once.

The receipt lists the runs' keys and is in neither git nor the cache. So the stage runs wherever
these results have not been sent: in a temporary copy, after a pull, or once the store is deleted.
"""

import os
import sys

from bearing_rul.core.files import write_text
from bearing_rul.stages.params import Params
from bearing_rul.tracking.delivery import deliver
from bearing_rul.tracking.provenance import RECEIPT, current_commit, file_receipt
from bearing_rul.tracking.results import Results, read_results
from bearing_rul.tracking.store import StoreError


def main() -> None:
    results = current_results()
    receipt = file_receipt(results)
    RECEIPT.unlink(missing_ok=True)
    try:
        print(deliver(results))
    except StoreError as error:
        if not results.experiment:
            raise  # nothing is lost, and the next `dvc repro` tries again
        # DVC discards an experiment in which a stage fails.
        print(f"warning: {error}", file=sys.stderr)
    write_text(RECEIPT, receipt)


def current_results() -> Results:
    params = Params()
    source = params.value(f"datasets.{params.value('dataset')}")
    return read_results(
        # Where the files came from changes no result, and an address may hold a password.
        data={key: value for key, value in source.items() if key != "mirrors"},
        lsgan=params.value("synthesize.lsgan")
        | params.value(f"budgets.{params.value('budget')}.lsgan"),
        commit=current_commit(),
        experiment=os.environ.get("DVC_EXP_NAME"),
    )
