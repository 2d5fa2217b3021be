"""Whether one variant beats another, and each variant beats the best baseline."""

from typing import Any

import pandas as pd

from bearing_rul.core.baselines import BASELINES, EXTRAPOLATION, GENERAL, NO_KNOWLEDGE
from bearing_rul.evaluation.paired import paired_gain
from bearing_rul.evaluation.scores import ranking

BETTER, WORSE, CANNOT_TELL = "better", "worse", "cannot tell"
DETERMINISTIC = {*BASELINES, GENERAL, NO_KNOWLEDGE, EXTRAPOLATION}  # any seed gives the same fit


def comparison(rows: pd.DataFrame, own: str, other: str, measure: str = "rmse") -> dict[str, Any]:
    """The paired gain of `own` over `other` in one protocol's rows, and its `verdict`.

    As for the papers' claims, one seed gives no verdict: its interval says nothing of the next
    seed. Only two variants that draw no random numbers need no second one.
    """
    gain = paired_gain(rows, own, other, measure)
    verdict = CANNOT_TELL
    if gain.seeds > 1 or {own, other} <= DETERMINISTIC:
        verdict = BETTER if gain.low > 0 else WORSE if gain.high < 0 else CANNOT_TELL
    return gain._asdict() | {"verdict": verdict}


def standings(per_bearing: pd.DataFrame) -> pd.DataFrame:
    """The ranking, with each variant's gain in RMSE over its protocol's best `baseline`."""
    table = ranking(per_bearing)
    baselines = table[table["variant"].isin(BASELINES)]
    table["baseline"] = table["protocol"].map(baselines.groupby("protocol")["variant"].first())
    protocols = dict(list(per_bearing.groupby("protocol")))
    gains = [
        comparison(protocols[protocol], variant, baseline) if variant != baseline else {}
        for protocol, variant, baseline in table[["protocol", "variant", "baseline"]].to_numpy()
    ]
    return table.join(pd.DataFrame(gains, columns=["gain", "low", "high", "verdict"]))
