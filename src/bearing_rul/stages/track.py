"""Stage `track`: every variant's runs go to MLflow, once.

The receipt lists the runs' keys and is in neither git nor the cache. So the stage runs wherever
these results have not been sent: in a temporary copy, after a pull, or once the store is deleted.
"""

import os
import sys
from typing import Any

from bearing_rul.core.baselines import RIGS
from bearing_rul.core.files import read_json, write_text
from bearing_rul.core.params import Params
from bearing_rul.core.project import METRICS
from bearing_rul.tracking.code import code_digest
from bearing_rul.tracking.memo import Memo
from bearing_rul.tracking.results import Results, read_variant_runs
from bearing_rul.tracking.rig_results import FINAL, about_rigs, read_rig_runs
from bearing_rul.tracking.store import FOLDER, Store, StoreError

RECEIPT = FOLDER / "receipt.txt"


def main() -> None:
    RECEIPT.unlink(missing_ok=True)
    try:
        receipt = send_results()
    except StoreError as error:
        if not (name := os.environ.get("DVC_EXP_NAME")):
            raise  # nothing is lost, and the next `dvc repro` tries again
        # DVC discards an experiment in which a stage fails.
        advice = f"Later, run `dvc exp apply {name}` and `bearing-rul track`"
        print(f"warning: {error}. {advice}", file=sys.stderr)
        receipt = ""
    write_text(RECEIPT, receipt)


def send_results() -> str:
    """Bring the store up to date, and give the receipt's text."""
    named = os.environ.get("MLFLOW_EXPERIMENT_NAME")
    results, rigs = _results(named), _rig_results(named)
    store = Store(os.environ.get("MLFLOW_TRACKING_URI", ""))
    memo, sent = Memo(store), [results, rigs, code_digest(), os.environ.get("DVC_EXP_NAME")]
    new = 0
    if not memo.holds(sent):
        from bearing_rul.tracking.runs import RunWriter  # importing MLflow takes seconds

        with store.client() as client:
            if rigs:
                RunWriter(store, client, rigs).write()
            new = RunWriter(store, client, results).write()
            memo.keep(sent, [variant.key for variant in results.variants])
    print(f"MLflow store {store.label}: {new} new {'run' if new == 1 else 'runs'} of variants")
    return "".join(f"{variant.key} {variant.name}\n" for variant in results.variants)


def _results(named: str | None) -> Results:
    params, about = Params(), read_json(METRICS / "run.json")
    source = params.value(f"datasets.{params.value('dataset')}")
    # Where the files came from changes no result, and an address may hold a password.
    data = {key: value for key, value in source.items() if key != "mirrors"}
    lsgan = params.value("synthesize.lsgan") | params.value(f"budgets.{about['budget']}.lsgan")
    return Results(_experiment(named, about), about, data, read_variant_runs(about, data, lsgan))


def _experiment(named: str | None, about: dict[str, Any]) -> str:
    """An experiment's runs are ranked together, so scores that mean another thing stay out."""
    name = named or f"bearing-rul-{about['dataset']}"
    if score_on := about.get("score_on"):
        name += f"-on-{score_on}"
    if (label := about.get("label", "linear")) != "linear":
        name += f"-{label}"
    return name


def _rig_results(named: str | None) -> Results | None:
    if not FINAL.exists():
        return None
    return Results(f"{named or 'bearing-rul'}-{RIGS}", about_rigs(), {}, read_rig_runs())
