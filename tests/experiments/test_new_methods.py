"""What a researcher adds by params or by one file, through real DVC."""

import io
import json
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from projects import Project, finished
from safetensors.numpy import load_file

from bearing_rul import load_model, read_recording
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording

pytestmark = pytest.mark.filterwarnings("ignore::bearing_rul.prediction.SimulatedDataWarning")

KIND = """
import numpy as np

from bearing_rul.core.settings import Settings


class Options(Settings):
    rows: int = 8


def compute(snapshots, sample_rate_hz, options):
    frames = snapshots.reshape(len(snapshots), options.rows, -1)
    return np.abs(np.fft.rfft(frames))[..., 1:13]
"""
BOTH = ["horizontal", "vertical"]
HOLDOUT = "holdout/test/seed0"


def command(project, *words, **options):
    """The project's own copy of the code, as after `pip install -e .` there."""
    program = "from bearing_rul.cli import main; main()"
    env = {"PYTHONPATH": str(project.path / "src")}
    return project.run(sys.executable, "-c", program, *words, env=env, **options)


def table(result):
    return pd.read_csv(io.StringIO(result.stdout))


def predictions(project, variant, bearing):
    rows = pd.read_parquet(project.path / "metrics/predictions.parquet")
    return rows[(rows["variant"] == variant) & (rows["bearing"] == bearing)]


def folder_of(project, bearing="Bearing1_4"):
    """Other tests' fleets may lie beside this project's."""
    snapshots = len(Recording.load(project.path / f"data/recordings/{bearing}.safetensors"))
    folders = project.raw.glob(f"simulated/*/{bearing}")
    return next(folder for folder in folders if len(list(folder.iterdir())) == snapshots)


def extend(project):
    """A new kind in one file, on two channels, under the piecewise label."""
    (project.path / "src/bearing_rul/features/frames.py").write_text(KIND)
    variant = {"features": "frames", "protocols": ["holdout"]}
    project.set(
        {
            "features.frames": {"rows": 4},
            "variants.image": variant | {"model": "image_cnn", "regime": "lsgan"},
            "variants.flat": variant | {"model": "lstm"},
            "run.other": ["image", "flat"],
            "budgets.quick.other.max_steps": 30,
            "extract.channel": BOTH,
            "label": "piecewise",
            "protocol": "holdout",
        }
    )


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    return finished(tmp_path_factory, "extended", ["cbam_cnn_lstm"], prepare=extend)


@pytest.mark.slow
class TestOneFileAndParams:
    def test_features_knows_the_kind_at_once(self, extended):
        rows = table(command(extended, "features", folder_of(extended), "--kind", "frames"))
        assert list(rows.columns[3:5]) == ["frames_0_0", "frames_0_1"]
        assert rows.shape[1] == 3 + 8 * 12

    def test_a_network_gets_the_image_of_each_channel(self, extended):
        image, flat = (
            load_file(extended.path / f"models/{name}/final/weights.safetensors")
            for name in ("image", "flat")
        )
        assert image["shape"].tolist() == [2, 4, 12]
        assert image["net.convolutions.0.weight"].shape[1] == 2
        assert flat["scaler.mean"].shape == (2 * 4 * 12,)

    @pytest.mark.parametrize("variant", ["image", "cbam_cnn_lstm"])
    def test_predict_reads_both_channels_and_gives_the_pipelines_rows(self, extended, variant):
        result = command(extended, "predict", f"models/{variant}/{HOLDOUT}", folder_of(extended))
        assert "piecewise label" in result.stderr
        rows = table(result)
        expected = predictions(extended, variant, "Bearing1_4")["rul_fraction"]
        assert np.allclose(rows["rul_fraction"], expected, atol=1e-4)

    def test_python_takes_the_channels_by_name(self, extended):
        model = load_model(extended.path / "models/cbam_cnn_lstm" / HOLDOUT)
        channels = {name: read_recording(folder_of(extended), channel=name) for name in BOTH[::-1]}
        expected = predictions(extended, "cbam_cnn_lstm", "Bearing1_4")["rul_fraction"]
        assert np.allclose(model.predict(channels)["rul_fraction"], expected, atol=1e-6)
        with pytest.raises(InputError, match=r"one channel, and .* reads horizontal and vertical"):
            model.predict(channels["horizontal"])
        with pytest.raises(InputError, match="two of its channels are the same samples"):
            model.predict(dict.fromkeys(BOTH, channels["vertical"]))

    def test_a_model_of_an_absent_kind_says_where_it_loads(self, extended):
        with pytest.raises(InputError, match=r"lacks the kind of features 'frames'.*pip install"):
            load_model(extended.path / "models/image")

    def test_the_piecewise_label_is_learned_scored_and_kept_apart(self, extended):
        metrics = extended.path / "metrics"
        assert json.loads((metrics / "run.json").read_text())["label"] == "piecewise"
        assert list(json.loads((metrics / "summary.json").read_text())) == ["holdout_piecewise"]
        for variant in ("flat", "median_life"):
            rows = predictions(extended, variant, "Bearing1_4")
            first_half = rows.head(len(rows) // 2)
            assert (first_half["true_rul_fraction"] == 1).all()
            assert rows["rul_fraction"].mean() > 0.65  # the linear label's mean is 0.5


def run_stages(project, variants):
    for words in [
        ("check",),
        ("extract",),
        ("features", "bands", "data/recordings", "data/features/bands"),
    ]:
        project.stage(*words)
    for variant in variants:
        project.stage("train", variant)


def fits(project, variant):
    return json.loads((project.path / f"models/{variant}/variant.json").read_text())["fits"]


def test_cross_condition_scores_each_condition_after_training_on_the_other(tmp_path):
    project = Project.create(tmp_path / "p", tmp_path / "raw", variants=[])
    project.set({"protocol": "cross_condition"})
    assert "has 0 outside '1800rpm_4000n'" in project.stage("check", check=False).stderr
    project.set({"datasets.simulated.conditions": 2, "datasets.simulated.median_snapshots": 12})
    run_stages(project, ["median_life"])
    final, *scored = fits(project, "median_life")
    sides = [{name[:8] for name in fit[side]} for fit in scored for side in ("training", "scored")]
    assert sides == [{"Bearing2"}, {"Bearing1"}, {"Bearing1"}, {"Bearing2"}]

    lives_s = {
        name: 10 * (len(list(folder_of(project, name).iterdir())) - 1) for name in final["training"]
    }
    median_s = np.median([life_s for name, life_s in lives_s.items() if "2_" in name])
    rows = load_model(project.path / "models/median_life").predict(
        read_recording(folder_of(project, "Bearing2_1"))
    )
    assert rows["rul_fraction"][1] == pytest.approx(1 - 10 / median_s)


@pytest.mark.slow
def test_score_on_trains_on_one_data_set_and_scores_another(tmp_path):
    project = Project.create(tmp_path / "p", tmp_path / "raw", variants=["lstm"])
    rng, bearings = np.random.default_rng(0), []
    for name, status in {"a": "failed", "b": "failed", "c": "failed", "d": "running"}.items():
        (folder := project.path / "data/custom" / name).mkdir()
        for number in range(1, 9):
            np.save(folder / f"{number}.npy", rng.normal(0, 0.3 + number / 20, 2000))
        bearings.append({"name": name, "status": status})
    defaults = {"sample_rate": 12800, "interval": "1h", "unit": "g"}
    fleet = yaml.safe_dump({"defaults": defaults, "bearings": bearings})
    (project.path / "data/custom/fleet.yaml").write_text(fleet)
    project.set({"score_on": "custom"})

    result = project.run("dvc", "repro")
    assert "brought to 1280 samples at 12800 Hz" in result.stderr
    scores = pd.read_csv(project.path / "metrics/per_bearing.csv")
    assert set(scores["protocol"]) == {"cross_dataset"}
    assert set(scores["bearing"]) == {"custom.a", "custom.b", "custom.c"}
    for card in project.path.glob("models/lstm/**/model.json"):
        trained_on = [bearing["name"] for bearing in json.loads(card.read_text())["trained_on"]]
        assert trained_on == [f"Bearing1_{number}" for number in range(1, 5)]
    generated = {path.stem for path in project.path.glob("data/synthesized/recordings/*")}
    assert generated == set(trained_on)
