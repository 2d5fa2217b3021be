"""States and hours from the command line, on simulated snapshots of given levels."""

import io
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
import yaml
from stored import FORMAT_1

from bearing_rul import load_model, read_recording
from bearing_rul.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::bearing_rul.prediction.SimulatedDataWarning")
READING = {"sample_rate": 25600, "unit": "g"}
FLAGS = ["--sample-rate", "25600", "--unit", "g"]
HOUR = 3600
SOUND, WORN = [0.35] * 12, [2.1] * 5


def save(folder, levels_g, *, impulsive_from=None):
    """One file an hour, from 2024-03-01."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    for row, level_g in enumerate(levels_g):
        shape = rng.laplace if row >= (impulsive_from or np.inf) else rng.normal
        samples = np.convolve(shape(size=2560), [1, 0.5], "same")
        time = datetime(2024, 3, 1) + timedelta(hours=row)
        np.save(folder / f"{time:%Y-%m-%d_%H-%M}.npy", level_g * samples / samples.std())
    return folder


@pytest.fixture
def predict(capsys):
    def run(*words):
        main(["predict", *map(str, words)])
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    return run


def fleet(folder, bearings):
    (folder / "plant.yaml").write_text(yaml.safe_dump({"defaults": READING, "bearings": bearings}))
    return folder / "plant.yaml"


@pytest.mark.parametrize("model", [[], [FORMAT_1 / "models/forecaster"]], ids=["general", "stored"])
@pytest.mark.parametrize("after", [[0.06] * 8, SOUND], ids=["standstill", "smoothed"])
def test_an_alarm_holds(tmp_path, predict, model, after):
    rows = predict(*model, save(tmp_path / "b", SOUND + WORN + after), *FLAGS)
    assert "alarm" not in set(rows["state"][:12])
    assert set(rows["state"][15:]) == {"alarm"}


def test_a_standstill_is_no_baseline_and_no_operating_time(tmp_path, predict):
    rows = predict(save(tmp_path / "b", SOUND + [0.04] * 12 + SOUND), *FLAGS)
    assert rows["quality"].tolist() == ["ok"] * 12 + ["stopped"] * 12 + ["ok"] * 12
    assert set(rows["state"][24:]) == {"healthy"}
    assert rows["age_s"].iloc[-1] == 23 * HOUR


def test_a_first_knock_does_not_make_all_that_follows_a_standstill(tmp_path, predict):
    rows = predict(save(tmp_path / "b", [10, *SOUND]), *FLAGS)
    assert set(rows["quality"]) == {"ok"}
    assert rows["state"].iloc[-1] == "healthy"


def test_a_recording_that_starts_at_rest_is_healthy_live_too(tmp_path, predict):
    folder = save(tmp_path / "b", [0.02] * 15 + SOUND + WORN)
    states = predict(folder, *FLAGS)["state"].tolist()
    assert "alarm" not in states[:-5]
    assert (states[-6], states[-1]) == ("healthy", "alarm")
    recording, monitor = (
        read_recording(folder, sample_rate_hz=25600, unit="g"),
        load_model().monitor(),
    )
    rows = map(monitor.update, recording.snapshots, recording.age_s)
    assert [row["state"] for row in rows] == states


@pytest.mark.parametrize(
    ("readings", "hours_apart", "rpm", "state"),
    [
        (100, 1, None, "healthy"),
        (10, 24, None, "healthy"),
        (300, 1, None, "alarm"),
        (9, 720, None, "alarm"),
        (15, 1, 1480, "alarm"),
    ],
)
def test_a_quiet_opening_is_no_rest_if_it_was_long_or_the_shaft_turned(
    tmp_path, predict, readings, hours_apart, rpm, state
):
    rms_g = np.array([0.03] * readings + [0.3] * 12)
    rms_g *= np.random.default_rng(0).normal(1, 0.02, len(rms_g))
    table = pd.DataFrame({"age_s": np.arange(len(rms_g)) * hours_apart * HOUR, "rms_g": rms_g})
    (table.assign(rpm=rpm) if rpm else table).to_csv(tmp_path / "trend.csv", index=False)
    assert predict(tmp_path / "trend.csv")["state"].iloc[-1] == state


@pytest.mark.parametrize(
    ("after", "impulsive_from"),
    [([0.35] * 5, 15), ([0.1] * 5, None), ([0.06, 0.2, 0.3, 0.3], None)],
)
def test_damage_on_a_quiet_machine_is_no_start(tmp_path, predict, after, impulsive_from):
    folder = save(tmp_path / "b", [0.02] * 15 + after, impulsive_from=impulsive_from)
    assert predict(folder, *FLAGS)["state"].iloc[-1] == "alarm"


@pytest.mark.parametrize("when", ["2024-03-01 16:30", "17h", "#18", "snapshot 18"])
@pytest.mark.parametrize("kind", ["replaced", "failed", "baseline"])
def test_a_declared_event_ends_the_alarm(tmp_path, predict, kind, when):
    folder = save(tmp_path / "b", SOUND + WORN + [0.52] * 10)
    rows = predict(folder, *FLAGS, "--events", f"{kind}={when}")
    assert rows["state"][16] == "alarm"
    assert set(rows["state"][18:]) == {"healthy"}
    assert rows["age_s"].iloc[-1] == (26 if kind == "baseline" else 9) * HOUR
    plant = fleet(tmp_path, [{"name": "b", "status": "running", "events": [{kind: when}]}])
    pd.testing.assert_frame_equal(predict(plant), rows)


def test_an_event_on_a_day_counts_from_its_end(tmp_path, predict):
    rows = predict(save(tmp_path / "b", SOUND * 3), *FLAGS, "--events", "replaced=2024-03-01")
    assert rows["age_s"][23:26].tolist() == [23 * HOUR, 0, HOUR]


@pytest.mark.parametrize("event", ["greased=2h", "replaced", "replaced=18", "baseline=01/02/2024"])
def test_an_event_that_is_not_certain_is_refused(tmp_path, predict, event):
    with pytest.raises(SystemExit, match="--events"):
        predict(save(tmp_path / "b", SOUND), *FLAGS, "--events", event)


def test_a_rated_life_gives_hours_from_the_first_snapshot(tmp_path, predict):
    folder = save(tmp_path / "b", SOUND)
    assert predict(folder, *FLAGS)["rul_s"].isna().all()
    rows = predict(folder, *FLAGS, "--rated-life", "20000h")
    assert rows["rul_low_s"][0] == pytest.approx(20_000 * HOUR, rel=0.03)
    plant = fleet(tmp_path, [{"name": "b", "status": "running", "rated_life": "20000 h"}])
    pd.testing.assert_frame_equal(predict(plant), rows)
    with pytest.raises(SystemExit, match="built-in"):
        predict(FORMAT_1 / "models/forecaster", folder, *FLAGS, "--rated-life", "20000h")


def test_only_the_lives_of_its_own_class_give_hours(tmp_path, predict):
    for name in ("pump", "fan", "mixer"):
        save(tmp_path / name, SOUND)
    save(tmp_path / "old pump", SOUND * 3)
    plant = fleet(
        tmp_path,
        [
            {"name": "pump", "status": "running", "class": "Pump"},
            {"name": "fan", "status": "running", "class": "fan"},
            {"name": "mixer", "status": "running"},
            {"name": "old pump", "status": "replaced", "class": "pump"},
            {"name": "unrecorded", "status": "failed", "failed_at": "100h", "class": "pump"},
            {"name": "of no class", "status": "failed", "failed_at": "5h"},
        ],
    )
    recording = read_recording(tmp_path / "pump", sample_rate_hz=25600, unit="g")
    expected = load_model().given(failed_s=[100 * HOUR], replaced_s=[35 * HOUR]).predict(recording)
    np.testing.assert_allclose(predict(f"{plant}:pump")["rul_s"], expected["rul_s"])
    assert predict(f"{plant}:fan")["rul_s"].isna().all()
    assert predict(f"{plant}:mixer")["rul_s"].isna().all()


@pytest.mark.parametrize("known", [{"rated_life": "100h"}, {"class": "pump"}])
def test_only_lifetimes_need_the_age_of_a_recording_that_starts_late(tmp_path, predict, known):
    folder = save(tmp_path / "b", SOUND)
    for number, file in enumerate(sorted(folder.iterdir()), 31):
        file.rename(folder / f"{number}.npy")
    bearing = {"name": "b", "status": "running", "interval": "1h"}
    assert predict(fleet(tmp_path, [bearing]))["state"].iloc[-1] == "healthy"
    with pytest.raises(SystemExit, match="start_age"):
        predict(fleet(tmp_path, [bearing | known]))
