"""A store that 0.1.0 wrote gains what runs and models have today, and no doubles."""

import json

from projects import Project
from stored import unpack_project
from stores import experiment_ids, open_store, parents, runs

from bearing_rul.tracking.view import ranking_page


def test_it_is_ranked_and_its_runs_gain_splits_and_its_models_scores(tmp_path):
    project = Project(unpack_project(tmp_path), tmp_path / "raw")
    client = open_store(project)
    (experiment_id,) = [one for one in experiment_ids(client) if one != "0"]
    assert f"/{experiment_id}/" in ranking_page(client, [])
    before = {run.info.run_id: run.info.end_time for run in runs(client)}

    project.run("python", "-c", "from bearing_rul.stages.track import main; main()")
    assert {run.info.run_id: run.info.end_time for run in runs(client)} == before
    for run in runs(client):
        assert len(run.inputs.dataset_inputs) == 1
        key = "split.trained_on" if run.data.tags["kind"] == "fit" else "split.holdout.trained_on"
        assert json.loads(run.data.params[key])
    above = parents(client)
    for model in client.search_logged_models([experiment_id]):
        run = above[model.name]
        (point,) = [point for point in model.metrics if point.key == "holdout/rmse"]
        assert point.value == run.data.metrics["holdout/rmse"]
        assert point.dataset_digest == run.inputs.dataset_inputs[0].dataset.digest
        assert len(client.get_metric_history(run.info.run_id, "holdout/rmse")) == 1
