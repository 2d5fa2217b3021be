"""What the project's own store holds after `dvc repro`."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from stores import census, expected_census, experiment_ids, open_store, parents, runs

from bearing_rul.core.files import read_json
from bearing_rul.core.tables import read_csv


@pytest.fixture(scope="module")
def client(small_project):
    return open_store(small_project)


def test_there_is_a_parent_for_each_variant_and_a_child_for_each_fit(small_project, client):
    assert census(client) == expected_census(small_project)
    above = parents(client)
    for child in runs(client, "tags.kind = 'fit'"):
        assert (
            child.data.tags["mlflow.parentRunId"] == above[child.data.params["variant"]].info.run_id
        )


def test_scores_are_those_of_the_tables_under_the_same_names(small_project, client):
    scored = read_csv(small_project.path / "metrics/per_bearing.csv")
    summary = read_json(small_project.path / "metrics/summary.json")
    above = parents(client)
    for protocol, variants in summary.items():
        for variant, means in variants.items():
            logged = {name: above[variant].data.metrics[f"{protocol}/{name}"] for name in means}
            assert logged == pytest.approx(means, abs=1e-4)

    folds = scored[scored["protocol"].str.startswith("leave_one_out")]
    children = {run.info.run_name: run.data.metrics for run in runs(client, "tags.kind = 'fit'")}
    assert len(folds)
    for row in folds.itertuples():
        logged = children[f"{row.variant}/{row.protocol}/{row.bearing}/seed{row.seed}"]
        assert logged.keys() <= above[row.variant].data.metrics.keys()
        for name in ("mse", "rmse", "mae", "r2"):
            assert logged[f"{row.protocol}/{name}"] == getattr(row, name)


def test_params_are_flat_and_reach_back_to_the_data_and_the_generator(client):
    above = parents(client)
    lstm = above["lstm"].data.params
    assert not [value for value in lstm.values() if value.startswith("{")]
    assert lstm["training.max_steps"] == "4"
    assert lstm["options.bidirectional"] == "false"
    assert lstm["data.bearings"] == "4"
    assert lstm["lsgan.steps"] == "3"
    assert "lsgan.steps" not in above["cbam_cnn_lstm"].data.params


def test_runs_name_their_split_label_and_channels(small_project, client):
    def split(name, *keys):
        (run,) = runs(client, f"run_name = '{name}'")
        assert (run.data.params["label"], run.data.params["channels"]) == (
            "linear",
            '["horizontal"]',
        )
        return [json.loads(run.data.params[f"split.{key}"]) for key in keys]

    one, two, three, four = (f"Bearing1_{number}" for number in range(1, 5))
    roles = "trained_on", "scored"
    assert split("constant/holdout/test/seed0", *roles) == [[one, two, three], [four]]
    assert split(f"constant/leave_one_out/{two}/seed0", *roles) == [[one], [two]]
    assert split("constant/final", *roles) == [[one, two, three, four], []]
    assert split("lstm", "holdout.trained_on", "holdout.scored") == [[one, two, three], [four]]
    assert split("lstm", "leave_one_out.bearings", "leave_one_out.scored") == [[one, two]] * 2


def test_a_logged_model_carries_its_variants_scores_and_data_set(client):
    above = parents(client)
    models = client.search_logged_models(experiment_ids(client))
    assert sorted(model.name for model in models) == sorted(above)
    for model in models:
        run = above[model.name]
        scores = {name: value for name, value in run.data.metrics.items() if name != "loss"}
        assert {point.key: point.value for point in model.metrics} == scores
        data = run.inputs.dataset_inputs[0].dataset
        named = {(point.dataset_name, point.dataset_digest) for point in model.metrics}
        assert named == {("simulated", data.digest)}
        assert len(client.get_metric_history(run.info.run_id, "holdout/rmse")) == 1


def test_a_fit_has_its_loss_curve(small_project, client):
    (child,) = runs(client, "run_name = 'lstm/holdout/test/seed0'")
    curve = pd.read_csv(small_project.path / "models/lstm/holdout/test/seed0/loss.csv")
    points = sorted(client.get_metric_history(child.info.run_id, "loss"), key=lambda p: p.step)
    assert [point.step for point in points] == curve["step"].tolist()
    assert [point.value for point in points] == pytest.approx(curve["loss"].tolist())


def test_a_run_names_its_data_and_commit_and_holds_its_figure(small_project, client):
    commit = small_project.run("git", "rev-list", "--max-parents=0", "HEAD").stdout.strip()
    for run in runs(client):
        assert run.data.tags["simulated"] == "true"
        assert run.data.tags["mlflow.source.git.commit"] == commit
        assert [used.dataset.name for used in run.inputs.dataset_inputs] == ["simulated"]
    run_id = parents(client)["lstm"].info.run_id
    figure = Path(client.download_artifacts(run_id, "figures/lstm.png"))
    original = small_project.path / "metrics/figures/variants/lstm.png"
    assert figure.read_bytes() == original.read_bytes()
    assert client.list_artifacts(run_id, "figures/all_variants")
    table = read_csv(Path(client.download_artifacts(run_id, "per_bearing.csv")))
    assert set(table["variant"]) == {"lstm"}


def test_the_receipt_holds_no_run_id(small_project, client):
    receipt = (small_project.path / ".mlflow/receipt.txt").read_text()
    keys = {run.data.tags["results_key"]: name for name, run in parents(client).items()}
    assert dict(re.findall(r"(?m)^(\w+) (\w+)$", receipt)) == keys
    assert not [run for run in runs(client) if run.info.run_id in receipt]
    assert not (small_project.path / "mlruns").exists()


def test_the_built_in_model_and_its_controls_have_an_experiment_of_their_own(small_project):
    client = open_store(small_project)
    experiment_id = client.get_experiment_by_name("bearing-rul-rigs").experiment_id
    found = {run.info.run_name: run for run in client.search_runs([experiment_id])}
    fits = ["final", "leave_one_rig_out/a/seed0", "leave_one_rig_out/b/seed0"]
    controls = ["no_knowledge", "extrapolation", "rms_rule"]
    assert found.keys() == {"general", *controls, *(f"general/{fit}" for fit in fits)}
    assert {run.data.tags["simulated"] for run in found.values()} == {"false"}
    scores = pd.read_csv(small_project.path / "metrics/rigs.csv").set_index(["variant", "rig"])
    metrics = found["general"].data.metrics
    assert metrics["leave_one_rig_out/cost"] == scores.loc[("general", "all"), "cost"]
    assert (
        metrics["leave_one_rig_out/a/rise_pinball"] == scores.loc[("general", "a"), "rise_pinball"]
    )
    fit = found["general/leave_one_rig_out/a/seed0"].data.params
    rigs = [
        [name[0] for name in json.loads(fit[f"split.{key}"])] for key in ("trained_on", "scored")
    ]
    assert rigs == [["b"] * 3, ["a"] * 3]
    assert [name for name, run in found.items() if "model_uri" in run.data.tags] == ["general"]
