"""A logged model answers as the saved one does."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import requests
from stores import model_folder, open_store, parents, serving

from bearing_rul.core.recording import Recording
from bearing_rul.prediction import load_model

pytestmark = pytest.mark.filterwarnings("ignore:.*trained on simulated data")


def logged(project, variant):
    import mlflow.pyfunc

    client = open_store(project)
    return mlflow.pyfunc.load_model(model_folder(client, parents(client)[variant]))


@pytest.fixture(scope="module")
def recording(small_project):
    """With a dead sensor in its third snapshot."""
    whole = Recording.load(small_project.path / "data/recordings/Bearing1_4.safetensors")[:12]
    snapshots, quality = whole.snapshots.copy(), whole.quality.astype("U11")
    snapshots[2], quality[2] = 0, "dead_sensor"
    return replace(whole, snapshots=snapshots, quality=quality)


def assert_same(answer, expected):
    assert answer.pop("simulated").all()
    answer = answer.astype(expected.dtypes.to_dict())
    pd.testing.assert_frame_equal(answer, expected, check_exact=True)
    assert answer["quality"][2] == "dead_sensor"
    assert answer["rul_fraction"].isna().tolist() == [row == 2 for row in range(len(answer))]


@pytest.mark.parametrize("variant", ["age_only", "cbam_cnn_lstm"])
def test_it_predicts_as_the_saved_model_does(small_project, recording, variant):
    model = logged(small_project, variant)
    answer = model.predict(recording.snapshots, {"age_s": recording.age_s.tolist()})
    assert set(answer) <= set(model.metadata.signature.outputs.input_names())
    assert_same(answer, load_model(small_project.path / "models" / variant).predict(recording))


def test_a_network_needs_no_ages_and_resamples(small_project, recording):
    fast = replace(
        recording,
        snapshots=np.repeat(recording.snapshots, 2, axis=1),
        sample_rate_hz=2 * recording.sample_rate_hz,
        age_s=np.full(len(recording), np.nan),
    )
    model = logged(small_project, "cbam_cnn_lstm")
    answer = model.predict(fast.snapshots, {"sample_rate_hz": fast.sample_rate_hz})
    assert_same(answer, load_model(small_project.path / "models/cbam_cnn_lstm").predict(fast))


def test_what_cannot_be_answered_is_refused(small_project, recording):
    from mlflow.exceptions import MlflowException

    model, two = logged(small_project, "age_only"), recording.snapshots[:2]
    ages = {"age_s": [0.0, 10.0]}
    for snapshots, params, cause in [
        (two, {}, "give age_s"),
        (two, {"age_s": [0.0]}, "1 values for 2 snapshots"),
        (two, {"age_s": [10.0, 0.0]}, "never fall"),
        (two, {"age_s": [-10.0, 0.0]}, "from 0"),
        (np.tile(two, 2), ages, "give sample_rate_hz"),
        (two, ages | {"sample_rate_hz": 12800.0}, "25600 Hz is needed"),
        (two, ages | {"sample_rate_hz": -1.0}, "sample_rate_hz must be"),
        (two, ages | {"horizon_s": 60.0}, "needs the forecaster"),
        (two.T, ages, "one row a snapshot"),
    ]:
        with pytest.raises(MlflowException, match=cause):
            model.predict(snapshots, params)


def test_it_holds_no_pickle_and_pins_its_libraries(small_project):
    from mlflow.artifacts import download_artifacts

    client = open_store(small_project)
    folder = Path(download_artifacts(model_folder(client, parents(client)["lstm"])))
    files = [path for path in folder.rglob("*") if path.is_file()]
    plain = {"", ".json", ".safetensors", ".csv", ".yaml", ".txt"}
    assert [path.name for path in files if path.suffix not in plain] == ["code.zip"]
    with ZipFile(folder / "code.zip") as code:
        assert not [name for name in code.namelist() if "__pycache__" in name]
    assert "torch==" in (folder / "requirements.txt").read_text()


@pytest.mark.slow
def test_a_model_of_the_users_own_is_registered_and_served_elsewhere(
    small_project, recording, tmp_path
):
    project = small_project.copy(tmp_path / "my study")
    models = project.path / "src/bearing_rul/models"
    (models / "mine.py").write_text(
        "from bearing_rul.models.recurrent import Lstm\n\n\nclass Mine(Lstm):\n    pass\n"
    )
    registry = models / "registry.py"
    registry.write_text(
        registry.read_text().replace("MODELS = {", 'MODELS = {"mine": "mine.Mine",')
    )
    project.only([])
    mine = project.params["variants"]["lstm"] | {"model": "mine", "protocols": ["holdout"]}
    project.set({"variants.mine": mine, "run.emd_synthesized": ["mine"]})
    for stage in (["train", "mine"], ["evaluate"], ["track"]):
        project.stage(*stage)
    client = open_store(project)
    run = parents(client)["mine"]
    store = {"MLFLOW_TRACKING_URI": client.tracking_uri}
    register = f"import mlflow; mlflow.register_model({run.data.tags['model_uri']!r}, 'rul')"
    project.run(sys.executable, "-c", register, env=store)
    expected = load_model(project.path / "models/lstm").predict(recording)  # the same weights
    shutil.rmtree(project.path / "src")

    command = ["mlflow", "models", "serve", "-m", "models:/rul/1", "--env-manager", "local"]
    with serving(project, *command, env=store, cwd=tmp_path) as (address, _):
        body = {"inputs": recording.snapshots.tolist()}
        ages = {"params": {"age_s": recording.age_s.astype(int).tolist()}}
        answer = requests.post(f"{address}/invocations", json=body | ages, timeout=300)
        refusal = requests.post(
            f"{address}/invocations", json=body | {"params": {"age_s": [0]}}, timeout=300
        )
    assert "NaN" not in answer.text
    assert_same(pd.DataFrame(answer.json()["predictions"]), expected)
    assert refusal.status_code == 400
    assert "1 values for 12 snapshots" in refusal.json()["message"]
