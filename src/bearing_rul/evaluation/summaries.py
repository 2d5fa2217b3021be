"""The result tables, from every scored snapshot's label and prediction."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from bearing_rul.core.baselines import AGE_ONLY, RMS_RULE
from bearing_rul.core.bearing import Bearing, Label
from bearing_rul.core.phm2012_cuts import CUTS
from bearing_rul.core.quantiles import RUL_QUANTILES
from bearing_rul.evaluation import challenge, forecast
from bearing_rul.evaluation.scores import ranking, scores

FIT = ["protocol", "variant", "bearing", "seed"]
PLOT_POINTS = 16


def labelled(
    predictions: pd.DataFrame, bearings: Mapping[str, Bearing], label: Label = "linear"
) -> pd.DataFrame:
    life_s = predictions["bearing"].map({name: b.life_s for name, b in bearings.items()})
    ages_s = predictions.groupby("bearing")["age_s"]
    fractions = ages_s.transform(lambda own: bearings[own.name].rul_fraction(own.to_numpy(), label))
    return predictions.assign(true_rul_fraction=fractions, true_rul_s=life_s - predictions["age_s"])


def per_bearing(predictions: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        dict(zip(FIT, key, strict=True))
        | scores(rows["true_rul_fraction"].to_numpy(), rows["rul_fraction"].to_numpy())
        for key, rows in predictions.groupby(FIT)
    )


def forecasts(
    predictions: pd.DataFrame, bearings: Mapping[str, Bearing], rule_leads_s: Mapping[str, float]
) -> pd.DataFrame:
    """For each bearing and seed: the variants that give hours, and the RMS rule.

    Where a variant withholds hours, `age_only`'s are scored, so that abstaining gains nothing.
    """
    predictions = predictions.reindex(columns=predictions.columns.union(["state"]))
    given = predictions.groupby("variant")[["rul_s", "state"]].transform("count").any(axis=1)
    groups = dict(list(predictions[given].groupby(FIT)))
    rows = []
    for key, own in groups.items():
        protocol, variant, name, seed = key
        bearing, stand_in = bearings[name], groups[protocol, AGE_ONLY, name, seed]
        row = dict(zip(FIT, key, strict=True), life_s=bearing.life_s)
        rows.append(row | _forecast_scores(own, stand_in, bearing))
        if variant == AGE_ONLY:
            rows.append(row | {"variant": RMS_RULE, "alarm_lead_s": rule_leads_s[name]})
    return pd.DataFrame(rows)


def over_seeds(by_seed: pd.DataFrame) -> pd.DataFrame:
    return by_seed.drop(columns="seed").groupby(FIT[:3], as_index=False).mean()


def _forecast_scores(own: pd.DataFrame, stand_in: pd.DataFrame, bearing: Bearing) -> dict[str, Any]:
    withheld, true_s = own["rul_s"].isna(), own["true_rul_s"].to_numpy()
    given = {name: np.where(withheld, stand_in[name], own[name]) for name in RUL_QUANTILES}
    low, median, high = given["rul_low_s"], given["rul_s"], given["rul_high_s"]
    age_s, alarm = own["age_s"].to_numpy(), own["state"] == "alarm"
    cut = CUTS.get(bearing.name)  # no forecast looks ahead, so a cut's is its row of the whole life
    at_cut = median[own["snapshot"] == cut.snapshot] if cut else []
    return {
        "pinball": forecast.pinball(true_s, low, median, high, interval_s=bearing.interval_s),
        "coverage": forecast.coverage(true_s, low, high),
        "alarm_lead_s": forecast.alarm_lead_s(age_s, alarm, life_s=bearing.life_s),
        "alpha_lambda": forecast.alpha_lambda(true_s, median),
        "withheld": withheld.mean(),
        "rul_at_cut_s": at_cut[0] if len(at_cut) else np.nan,
    }


def forecast_summary(by_bearing: pd.DataFrame, *, challenge_set: bool) -> pd.DataFrame:
    """Means over bearings, alarm counts and, on PHM2012's eleven, the challenge's score."""
    rows = []
    for (protocol, variant), own in by_bearing.groupby(FIT[:2]):
        row: dict[str, Any] = {"protocol": protocol, "variant": variant, "bearings": len(own)}
        row |= own[["pinball", "coverage", "alpha_lambda", "withheld"]].mean().to_dict()
        row |= forecast.alarm_summary(own["alarm_lead_s"].tolist(), own["life_s"].tolist())
        at_cuts = own.set_index("bearing")["rul_at_cut_s"].dropna().to_dict()
        if challenge_set and protocol == "holdout" and at_cuts.keys() == CUTS.keys():
            row |= {f"challenge_{k}": v for k, v in challenge.challenge_scores(at_cuts).items()}
        rows.append(row)
    return pd.DataFrame(rows)


def summary(
    scored: pd.DataFrame, forecast_means: pd.DataFrame, label: Label = "linear"
) -> dict[str, dict[str, Any]]:
    """protocol -> variant -> the few means that `dvc exp show` has room for.

    Another label has other keys, so that DVC never sets its scores beside the linear one's.
    """
    suffix = "" if label == "linear" else f"_{label}"
    table = ranking(scored).merge(forecast_means, "left", FIT[:2]).sort_values(FIT[:2])
    means = table.set_index(FIT[:2])[["rmse", "mae", "pinball", "coverage"]].round(4)
    result: dict[str, dict[str, Any]] = {}
    for (protocol, variant), row in means.iterrows():
        result.setdefault(protocol + suffix, {})[variant] = row.dropna().to_dict()
    return result


def plot_points(predictions: pd.DataFrame) -> pd.DataFrame:
    """Mean truth and prediction in equal stretches of each life, under the first protocol."""
    rows = predictions[predictions["protocol"] == predictions["protocol"].iloc[0]]
    stretch = np.minimum(rows["true_rul_fraction"] * PLOT_POINTS // 1, PLOT_POINTS - 1)
    means = rows.groupby(["variant", "bearing", stretch.rename("stretch")])
    table = means[["true_rul_fraction", "rul_fraction"]].mean().round(3)
    return table.reset_index().drop(columns="stretch")
