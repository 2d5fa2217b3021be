"""Another label, data set, protocol or channel is tracked, ranked apart, and served."""

import json

import numpy as np
import pytest
import requests
import yaml
from projects import Project
from stores import census, expected_census, model_folder, open_store, parents, serving

from bearing_rul import load_model
from bearing_rul.core.baselines import BASELINES
from bearing_rul.core.project import channel_files
from bearing_rul.core.recording import Recording
from bearing_rul.tracking.view import ranking_page

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*trained on simulated data")]
BOTH = ["horizontal", "vertical"]


def run_stages(project, kinds, variants):
    """Those that `track` needs, without DVC."""
    project.stage("extract")
    for kind in kinds:
        project.stage("features", kind, "data/recordings", f"data/features/{kind}")
    for variant in variants:
        project.stage("train", variant)
    project.stage("evaluate")
    project.stage("track")


def opened(client, keys):
    """The experiment that the UI opens, and the score that ranks it."""
    experiment = client.get_experiment(ranking_page(client, keys).split("/")[2])
    view = json.loads(experiment.tags["mlflow.sharedViewState.ranking"])
    assert view["selectedColumns"][0] == view["orderByKey"]
    return experiment.name, view["orderByKey"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("setups")
    project = Project.create(folder / "p", folder / "raw", variants=["cnn_lstm"])
    project.set({"datasets.simulated.conditions": 2, "datasets.simulated.median_snapshots": 12})
    project.set({"label": "piecewise", "protocol": "cross_condition", "extract.channel": BOTH})
    run_stages(project, ["bands", "fft"], [*BASELINES, "cnn_lstm"])
    return project


@pytest.fixture(scope="module")
def channels(project):
    files = channel_files(project.path / "data/recordings/Bearing2_1.safetensors")
    return dict(zip(BOTH, map(Recording.load, files), strict=True))


def folder(project, variant):
    client = open_store(project)
    return model_folder(client, parents(client)[variant])


def test_the_piecewise_label_has_an_experiment_of_its_own(project):
    client = open_store(project)
    assert census(client) == expected_census(project)
    ranked = "bearing-rul-simulated-piecewise", "metrics.`cross_condition/rmse`"
    assert opened(client, []) == ranked
    params = parents(client)["cnn_lstm"].data.params
    assert (params["label"], json.loads(params["channels"])) == ("piecewise", BOTH)


def test_a_served_network_takes_its_channels_by_name(project, channels):
    expected = load_model(project.path / "models/cnn_lstm").predict(channels)["rul_fraction"]
    inputs = {name: channels[name].snapshots.tolist() for name in reversed(BOTH)}
    command = ["mlflow", "models", "serve", "-m", folder(project, "cnn_lstm")]
    with serving(project, *command, "--env-manager", "local") as (address, _):

        def ask(inputs):
            return requests.post(f"{address}/invocations", json={"inputs": inputs}, timeout=300)

        rows = ask(inputs).json()["predictions"]
        one_channel = ask({"horizontal": inputs["horizontal"]})
        unequal = ask(inputs | {"vertical": inputs["vertical"][1:]})
    assert [row["rul_fraction"] for row in rows] == pytest.approx(expected.tolist(), abs=1e-6)
    assert one_channel.status_code == unequal.status_code == 400
    assert "vertical" in one_channel.text
    assert "channels differ" in unequal.text


def test_a_served_median_life_takes_the_condition(project, channels):
    import mlflow.pyfunc

    recording, served = (
        channels["horizontal"],
        mlflow.pyfunc.load_model(folder(project, "median_life")),
    )
    expected = load_model(project.path / "models/median_life").predict(recording)["rul_fraction"]

    def answer(**params):
        params["age_s"] = recording.age_s.tolist()
        return served.predict(recording.snapshots, params)["rul_fraction"].tolist()

    assert answer(condition=recording.condition.upper()) == expected.tolist() != answer()


def test_scores_on_a_second_data_set_stand_apart_and_need_no_final_fit(project, tmp_path):
    project = project.copy(tmp_path / "p")
    earlier = [run.data.tags["results_key"] for run in parents(open_store(project)).values()]
    rng = np.random.default_rng(0)
    for name in "abc":
        (folder := project.path / "data/custom" / name).mkdir()
        for number in range(1, 9):
            np.save(folder / f"{number}.npy", rng.normal(0, 0.3 + number / 20, 2560))
    fleet = {
        "defaults": {"sample_rate": 25600, "interval": "1h", "unit": "g"},
        "bearings": [{"name": name, "status": "failed"} for name in "abc"],
    }
    (project.path / "data/custom/fleet.yaml").write_text(yaml.safe_dump(fleet))
    project.only([])
    project.set({"label": "linear", "protocol": None, "extract.channel": "horizontal"})
    project.set({"score_on": "custom", "final_fit": False})
    project.run("git", "clean", "-dfx", "--quiet", "data/recordings", "data/features")
    run_stages(project, ["bands"], BASELINES)

    client = open_store(project)
    above = parents(client, "params.score_on = 'custom'")
    assert above.keys() == set(BASELINES)
    for run in above.values():
        scored = json.loads(run.data.params["split.cross_dataset.scored"])
        assert scored == ["custom.a", "custom.b", "custom.c"]
        assert "model_uri" not in run.data.tags
        assert not client.search_logged_models([run.info.experiment_id])
    assert opened(client, []) == ("bearing-rul-simulated-on-custom", "metrics.`cross_dataset/rmse`")
    assert opened(client, earlier)[0] == "bearing-rul-simulated-piecewise"
