"""The score of the IEEE PHM 2012 challenge: one forecast at the end of each truncated recording."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class Cut(NamedTuple):
    snapshot: int  # the number of the last file in Test_set
    official_rul_s: float


# No forecast looks ahead, so the one at a cut is that snapshot's row of the whole life.
CUTS = {
    "Bearing1_3": Cut(1802, 5730),
    "Bearing1_4": Cut(1139, 339),
    "Bearing1_5": Cut(2302, 1610),
    "Bearing1_6": Cut(2302, 1460),
    "Bearing1_7": Cut(1502, 7570),
    "Bearing2_3": Cut(1202, 7530),
    "Bearing2_4": Cut(612, 1390),
    "Bearing2_5": Cut(2002, 3090),
    "Bearing2_6": Cut(572, 1290),
    "Bearing2_7": Cut(172, 580),
    "Bearing3_3": Cut(352, 820),
}

# The organisers give Bearing1_4 339 s, but its files run on for longer. The other ten agree.
OFFICIAL_RUL_S = {name: cut.official_rul_s for name, cut in CUTS.items()}
READINGS = {"official": OFFICIAL_RUL_S, "files": OFFICIAL_RUL_S | {"Bearing1_4": 2890}}


def accuracy(actual_s: float, predicted_s: float) -> float:
    """1 when exact; halved by each 5 % of overestimate and by each 20 % of underestimate."""
    error = 100 * (actual_s - predicted_s) / actual_s
    return float(0.5 ** (-error / 5 if error <= 0 else error / 20))


def challenge_scores(predicted_s: Mapping[str, float]) -> dict[str, float]:
    """The mean accuracy under each of READINGS, from each bearing's RUL at its cut."""
    missing = [name for name in CUTS if np.isnan(predicted_s.get(name, np.nan))]
    if missing:
        raise ValueError(f"expected a forecast for all eleven bearings, got none for {missing}")
    return {
        reading: float(np.mean([accuracy(actual[name], predicted_s[name]) for name in CUTS]))
        for reading, actual in READINGS.items()
    }
