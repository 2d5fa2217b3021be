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
import yaml
from projects import stages_run
from stores import census, model_folder, open_store, parents, serving

from bearing_rul.core.recording import Recording
from bearing_rul.prediction import load_model
from bearing_rul.tracking.bearing_rul_loader import PREDICTING
from bearing_rul.tracking.serving import ServedModel

pytestmark = pytest.mark.filterwarnings("ignore:.*trained on simulated data")
ANSWER = """
import mlflow.pyfunc, numpy, sys
noise = numpy.random.default_rng(0).standard_normal((1, 2560), "float32")
for folder in sys.argv[1:]:
    print(mlflow.pyfunc.load_model(folder).predict(noise)["rul_fraction"][0])
"""
EDIT = "import bearing_rul, os, time; time.sleep(0.1); os.utime('src/bearing_rul/prediction.py')"
FIX = """
predict = Predictor.predict
Predictor.predict = lambda *given, **named: predict(*given, **named).assign(rul_fraction=0.25)
"""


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


def test_it_runs_from_its_own_archive_in_a_new_process(small_project):
    client = open_store(small_project)
    folder = model_folder(client, parents(client)["constant"])
    assert small_project.run(sys.executable, "-c", ANSWER, folder).stdout == "0.5\n"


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


def test_it_starts_afresh_after_a_start_from_rest_as_the_monitor_does():
    levels_g = np.array([0.02] * 15 + [0.35] * 12 + [2.1] * 5)
    noise = np.random.default_rng(0).standard_normal((len(levels_g), 2560))
    snapshots, age_s = (levels_g[:, None] * noise).astype("float32"), 3600.0 * np.arange(len(noise))
    params = {"age_s": age_s.tolist(), "sample_rate_hz": 25600}
    states = ServedModel("general").predict(snapshots, params)["state"].tolist()
    assert "alarm" not in states[:-5]
    assert states[-1] == "alarm"
    live = map(load_model().monitor(sample_rate_hz=25600).update, snapshots, age_s)
    assert states == [row["state"] for row in live]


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
    plain = {"", ".json", ".safetensors", ".csv", ".yaml", ".txt", ".py", ".pyc"}
    (archive,) = [path for path in files if path.suffix not in plain]
    with ZipFile(archive) as code:
        assert not [name for name in code.namelist() if "__pycache__" in name]
    assert "torch==" in (folder / "requirements.txt").read_text()


def test_the_code_that_decides_an_answer_is_watched_by_the_stage(small_project):
    stages = yaml.safe_load((small_project.path / "dvc.lock").read_text())["stages"]
    listed = {dep["path"] for dep in stages["track"]["deps"]}
    for name in PREDICTING:
        path = Path("src", name)
        assert listed & {place.as_posix() for place in (path, *path.parents)}, name

    script = (
        "import sys, bearing_rul.tracking.serving\n"
        "from bearing_rul.models.registry import MODELS, model_class\n"
        "from bearing_rul.features import bands, emd, fft\n"
        "list(map(model_class, MODELS))\n"
        "print(*(m.__file__ for n, m in sys.modules.items() if n.startswith('bearing_rul.')))"
    )
    files = small_project.run(sys.executable, "-c", script).stdout.split()
    names = {file.partition("/src/")[2] for file in files if file.endswith(".py")}
    no_effect = "bearing_rul/runtime/", "bearing_rul/tracking/__init__.py"
    assert "bearing_rul/prediction.py" in names
    assert not [name for name in names if not name.startswith(PREDICTING + no_effect)]


@pytest.mark.slow
def test_a_fix_reaches_the_served_model_and_no_model_runs_other_code(baselines):
    project, client = baselines, open_store(baselines)
    project.stage("track")
    old, before = model_folder(client, parents(client)["constant"]), census(client)
    with (project.path / "src/bearing_rul/prediction.py").open("a") as file:
        file.write(FIX)
    assert stages_run(project.run("dvc", "repro")) == ["track"]
    assert census(client) == before
    new = model_folder(client, parents(client)["constant"])

    def answers(first, *models, **env):
        return project.run(sys.executable, "-c", first + ANSWER, *models, env=env, check=False)

    assert answers("", new).stdout == "0.25\n"
    assert answers("import bearing_rul", new, PYTHONPATH="src").stdout == "0.25\n"
    both = answers("", old, new)
    assert both.stdout == "0.5\n"
    for refused in both, answers("import bearing_rul", new), answers(EDIT, new, PYTHONPATH="src"):
        assert "another bearing_rul/prediction.py" in refused.stderr

    project.run("git", "checkout", "src")
    project.run("bearing-rul", "track")
    assert model_folder(client, parents(client)["constant"]) == old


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
