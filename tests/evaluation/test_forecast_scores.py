import numpy as np
import pytest

from bearing_rul.evaluation import challenge, forecast


def test_pinball_counts_snapshots_and_weighs_each_side():
    truth, e_times = np.array([0.0]), np.array([10 * (np.e - 1)])
    assert forecast.pinball(truth, truth, truth, truth, interval_s=10) == 0
    assert forecast.pinball(truth, truth, truth, e_times, interval_s=10) == pytest.approx(0.1 / 3)
    assert forecast.pinball(truth, e_times, truth, truth, interval_s=10) == pytest.approx(0.9 / 3)


def test_true_quantiles_have_the_least_pinball_loss_and_cover_80_percent():
    truth = np.random.default_rng(0).lognormal(8, 1, 5000)

    def quantiles(spread):
        return [np.full(5000, np.exp(8 + spread * z)) for z in (-1.2816, 0, 1.2816)]

    losses = [forecast.pinball(truth, *quantiles(s), interval_s=1) for s in (0.7, 1, 1.4)]
    assert np.argmin(losses) == 1
    assert forecast.coverage(truth, *quantiles(1)[::2]) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("low", [np.array([1.0, np.nan]), np.ones(3)])
def test_withheld_or_mismatched_forecasts_are_not_scored(low):
    with pytest.raises(ValueError, match=r"withheld|shapes"):
        forecast.coverage(np.ones(2), low, np.ones(2))


def test_alpha_lambda_is_the_share_inside_the_cone():
    truth, predicted = np.array([100, 100, 50, 50, 0.0]), np.array([119, 121, 41, 39, 5.0])
    assert forecast.alpha_lambda(truth, predicted) == 0.5


def test_only_the_first_alarm_counts():
    age = np.arange(5) * 10.0
    assert forecast.alarm_lead_s(age, np.array([0, 1, 0, 1, 1]), life_s=40) == 30
    assert np.isnan(forecast.alarm_lead_s(age, np.zeros(5), life_s=40))


def test_alarms_that_are_not_timely_count_as_no_lead():
    leads = [501, 500, 60, 59, np.nan, 300]
    verdicts = [forecast.alarm_verdict(lead, life_s=1000) for lead in leads]
    assert verdicts == ["early", "timely", "timely", "late", "none", "timely"]
    summary = forecast.alarm_summary(leads, [1000] * 6)
    assert summary == {"timely": 3, "early": 1, "median_lead_s": 30}


def test_the_rms_rule_needs_three_in_a_row_and_never_looks_ahead():
    rms_db = np.array([0.0] * 8 + [7, 7, 0, 6, 6, 6, 7, 7, 7] + [0] * 10)
    alarm = forecast.rms_rule(rms_db, initial=5)
    assert np.flatnonzero(alarm).tolist() == [16]
    noisy = np.random.default_rng(0).normal(0, 15, 60)
    for rows in range(60):
        assert np.array_equal(forecast.rms_rule(noisy[:rows]), forecast.rms_rule(noisy)[:rows])


@pytest.mark.parametrize(("predicted", "score"), [(100, 1), (110, 0.25), (80, 0.5)])
def test_the_challenge_punishes_overestimates_more(predicted, score):
    assert challenge.accuracy(100, predicted) == pytest.approx(score)


def test_the_two_readings_differ_in_one_bearing():
    scores = challenge.challenge_scores(challenge.READINGS["files"])
    assert scores == pytest.approx({"files": 1, "official": 10 / 11})
    with pytest.raises(ValueError, match="Bearing1_3"):
        challenge.challenge_scores({**challenge.OFFICIAL_RUL_S, "Bearing1_3": np.nan})
