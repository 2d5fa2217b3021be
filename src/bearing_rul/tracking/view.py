"""The page that MLflow's UI opens on: one row a variant, ranked by a score that is shown."""

import json

from mlflow import MlflowClient
from mlflow.entities import Run

from bearing_rul.core.baselines import RIGS
from bearing_rul.tracking.results import main_protocol
from bearing_rul.tracking.runs import EXPERIMENT, KEY

VARIANTS = "tags.kind = 'variant'"
VIEW = "ranking"
# An address can sort and filter, but only a view that is shared under this tag chooses columns.
_VIEW_TAG = f"mlflow.sharedViewState.{VIEW}"


def ranking_page(client: MlflowClient, last_keys: list[str]) -> str:
    """The path of the ranking that holds the runs with these keys, or else the newest runs."""
    experiments = {found.experiment_id: found for found in client.search_experiments()}
    stored = client.search_runs(list(experiments), VARIANTS, max_results=50_000)  # the newest first
    runs = [run for run in stored if run.data.tags.get("dataset") != RIGS]
    runs = [run for run in runs if run.data.tags.get(KEY) in last_keys] or runs
    if not runs:
        return ""
    experiment = experiments[runs[0].info.experiment_id]
    view = _view([run for run in runs if run.info.experiment_id == experiment.experiment_id])
    if experiment.tags.get(_VIEW_TAG) != view:
        client.set_experiment_tag(experiment.experiment_id, _VIEW_TAG, view)
    query = f"viewStateShareKey={VIEW}&workflowType=machine_learning"
    return f"#/experiments/{experiment.experiment_id}/runs?{query}"


def _view(runs: list[Run]) -> str:
    scores = [name for run in runs for name in run.data.metrics if name.endswith("/rmse")]
    protocol = main_protocol(name.removesuffix("/rmse") for name in scores)
    columns = [f"metrics.`{protocol}/{score}`" for score in ("rmse", "mae", "pinball")]
    columns += [f"params.`{name}`" for name in ("knows_age", "budget", "seed")]
    columns += [f"tags.`{EXPERIMENT}`"]
    view = {
        "searchFilter": VARIANTS,
        "orderByKey": columns[0],
        "orderByAsc": True,
        "selectedColumns": columns,
        "columnOrder": columns,  # or the duration of logging would come first
        "columnWidths": {name: 60 + 5 * len(name) for name in columns},
    }
    return json.dumps(view)
