"""An edit to the label's formula reaches training and scoring alike."""

import numpy as np
import pandas as pd
import pytest

from bearing_rul.core.bearing import Bearing, expected_piecewise, rul_fraction
from bearing_rul.dsp.onset import onset_s
from bearing_rul.evaluation.summaries import labelled

BEARING = Bearing(name="a", failed=True, life_s=100, interval_s=25)
AGE_S = np.arange(5) * 25.0


def capped(age_s, life_s):
    return np.minimum(1 - age_s / life_s, 0.6)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [(rul_fraction, [1, 0.75, 0.5, 0.25, 0]), (capped, [0.6, 0.6, 0.5, 0.25, 0])],
)
def test_training_and_scoring_follow_one_formula(formula, expected, monkeypatch):
    monkeypatch.setattr(rul_fraction, "__code__", formula.__code__)
    scored_on = labelled(pd.DataFrame({"bearing": "a", "age_s": AGE_S}), {"a": BEARING})
    assert BEARING.rul_fraction(AGE_S).tolist() == expected
    assert scored_on["true_rul_fraction"].tolist() == expected


def test_the_piecewise_label_is_flat_until_the_onset():
    bearing = BEARING.model_copy(update={"onset_s": 50})
    rows = labelled(pd.DataFrame({"bearing": "a", "age_s": AGE_S}), {"a": bearing}, "piecewise")
    assert rows["true_rul_fraction"].tolist() == [1, 1, 1, 0.5, 0]
    assert bearing.rul_fraction(AGE_S).tolist() == [1, 0.75, 0.5, 0.25, 0]
    longer = Bearing(name="b", failed=True, life_s=800, interval_s=1, onset_s=600)
    assert expected_piecewise(np.array([0.9, 0.25, 0]), [bearing, longer]).tolist() == [1, 0.75, 0]


@pytest.mark.parametrize(
    ("rms_db", "expected"),
    [
        ([0] * 20 + [9] * 10, 20),  # the median of three lags by one
        ([0] * 10 + [9] * 3 + [0] * 12 + [9] * 5, 25),  # a rise that passed is no onset
        ([0] * 30, 28),  # a failure without a rise
    ],
)
def test_the_onset_is_where_the_last_rise_begins(rms_db, expected):
    assert onset_s(np.arange(30.0), np.array(rms_db), life_s=29) == expected
