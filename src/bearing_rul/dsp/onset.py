"""How far a level has risen, and when its last rise began. Scores and labels rest on these."""

import numpy as np
import pandas as pd

RISING_DB = 3


def gain_db(rms_db: np.ndarray) -> np.ndarray:
    """The median of the last 3 levels, over the lowest median of 10 so far."""
    level = pd.Series(rms_db, dtype=np.float64)
    return (level.rolling(3, 1).median() - level.rolling(10, 1).median().cummin()).to_numpy()


def onset_s(age_s: np.ndarray, rms_db: np.ndarray, *, life_s: float) -> float:
    """The last age before the failure at which the level was not rising.

    It takes the whole life, so it may shape a label and never a prediction.
    """
    calm = (gain_db(rms_db) <= RISING_DB) & (age_s < life_s)
    return float(age_s[calm].max(initial=0))
