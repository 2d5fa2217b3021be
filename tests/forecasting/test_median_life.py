from dataclasses import replace

import numpy as np
import pytest
from lives import make_life

from bearing_rul.core.bearing import Bearing, Life
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording
from bearing_rul.forecasting.baselines import MedianLife, NoOptions
from bearing_rul.prediction import SimulatedDataWarning, load_model

TABLE = replace(make_life(count=3).table, age_s=np.array([0.0, 100, 1000]))
LIVES_S = [("slow", 200, True), ("slow", 400, True), ("slow", 9000, True), ("fast", 125, True)]


@pytest.mark.parametrize(
    ("condition", "median_s"), [("slow", 400), ("fast", 125), ("unseen", 300), ("", 300)]
)
def test_it_takes_the_median_failure_of_the_same_condition(condition, median_s):
    lives = [
        Life(Bearing(name="b", failed=failed, life_s=life_s, interval_s=1, condition=name), TABLE)
        for name, life_s, failed in [*LIVES_S, ("fast", 5, False)]
    ]
    model = MedianLife.fit(NoOptions(), lives, seed=0)
    predicted = model.predict(replace(TABLE, condition=condition))["rul_fraction"]
    assert predicted.tolist() == [1, 1 - 100 / median_s, 0]


def test_a_saved_one_names_its_conditions_to_whoever_gives_another(small_project):
    with pytest.warns(SimulatedDataWarning):
        model = load_model(small_project.path / "models/median_life")
    recording = Recording.load(small_project.path / "data/recordings/Bearing1_1.safetensors")
    with pytest.raises(InputError, match=r"'1800 rpm'\. Give one of 1800rpm_4000n, or an empty"):
        model.predict(replace(recording, condition="1800 rpm"))
    assert model.predict(replace(recording, condition="")).equals(model.predict(recording))
