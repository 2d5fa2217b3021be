"""Scores of forecasts on a machine with no failure history, and the controls that they face.

docs/general.md defines each. They are fixed for scoring, whatever a model takes for a rise.
"""

import numpy as np
import pandas as pd

from bearing_rul.core.baselines import EXTRAPOLATION, NO_KNOWLEDGE, RMS_RULE
from bearing_rul.core.bearing import Bearing
from bearing_rul.core.quantiles import RUL_QUANTILES
from bearing_rul.dsp.onset import RISING_DB, gain_db
from bearing_rul.evaluation import forecast

FAILING_DB = 20  # where the usual degradation model expects the failure
LEAST_SLOPE_DB = 0.3
NOTICE = 0.01  # the share of its life that it takes to arrange a bearing's change
FAILURE_COST = 10  # in changes
SCORES = ["rise_pinball", "rise_coverage", "cost"]
ALL = "all"


def controls(age_s: np.ndarray, rms_db: np.ndarray, interval_s: float) -> dict[str, pd.DataFrame]:
    """The rows of what a user would try without a model, by its name."""
    gain = gain_db(rms_db)
    rise_s = age_s - np.maximum.accumulate(np.where(gain > RISING_DB, age_s[0], age_s))
    to_go = np.maximum(FAILING_DB - gain, 0) / np.maximum(gain - RISING_DB, LEAST_SLOPE_DB)
    return {
        NO_KNOWLEDGE: _ninefold(age_s, interval_s),
        EXTRAPOLATION: _ninefold(rise_s * to_go, interval_s),
        RMS_RULE: pd.DataFrame({"state": np.where(forecast.rms_rule(rms_db), "alarm", "")}),
    }


def _ninefold(rul_s: np.ndarray, interval_s: float) -> pd.DataFrame:
    """From a ninth to nine times as many snapshots, the current one included."""
    times_s = np.outer(rul_s + interval_s, [1 / 9, 1, 9]) - interval_s
    return pd.DataFrame(times_s.clip(0), columns=list(RUL_QUANTILES))


def bearing_scores(
    rows: pd.DataFrame, age_s: np.ndarray, rms_db: np.ndarray, bearing: Bearing
) -> dict[str, float]:
    """`first_alarm` is a share of the life, or of the record; infinite where no alarm came."""
    scores = {}
    rising = gain_db(rms_db) > RISING_DB
    if "rul_s" in rows and bearing.failed and rising.any():
        hours = rows[list(RUL_QUANTILES)].fillna(_ninefold(age_s, bearing.interval_s))
        true_s, (low, median, high) = bearing.life_s - age_s[rising], hours[rising].to_numpy().T
        loss = forecast.pinball(true_s, low, median, high, interval_s=bearing.interval_s)
        scores = {"rise_pinball": loss, "rise_coverage": forecast.coverage(true_s, low, high)}
    if "state" in rows:
        alarm_s = age_s[rows["state"] == "alarm"].min(initial=np.inf)
        scores["first_alarm"] = alarm_s / bearing.life_s
    return scores


def cost(first_alarm: np.ndarray) -> float:
    """Of changing each bearing at its first alarm, per life; 1 with perfect foresight."""
    changed_at = first_alarm + NOTICE
    missed = changed_at > 1
    return float((1 + (FAILURE_COST - 1) * missed.mean()) / np.minimum(changed_at, 1).mean())


def summary(by_bearing: pd.DataFrame) -> pd.DataFrame:
    """For each rig, means over its failed bearings. For `all`, the cost pools the bearings."""
    rows = []
    for variant, failed in by_bearing[by_bearing["failed"]].groupby("variant", sort=False):
        rigs = dict(list(failed.groupby("rig", sort=False)))
        means = failed.groupby("rig")[SCORES[:2]].mean()
        means.loc[ALL] = means.mean()
        for rig, own in (rigs | {ALL: failed}).items():
            keys = {"rig": rig, "variant": variant, "bearings": len(own)}
            rows.append(keys | dict(means.loc[rig]) | {"cost": cost(own["first_alarm"].to_numpy())})
    return pd.DataFrame(rows)
