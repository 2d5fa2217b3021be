from dataclasses import replace

import numpy as np
import pytest
from lives import make_life

from bearing_rul.core.bearing import Bearing, Life
from bearing_rul.forecasting.baselines import MedianLife, NoOptions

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
