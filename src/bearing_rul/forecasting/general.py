"""The built-in model `general`: it judges a bearing's RMS level against that bearing's own past.

docs/general.md explains it. `rise` finds the signs of wear, and `time_left` turns them into hours.
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import PositiveInt

from bearing_rul.core.bearing import Life, Lifetimes, rul_fraction
from bearing_rul.forecasting.caution import Caution, CautionOptions
from bearing_rul.forecasting.rise import Rise, RiseOptions
from bearing_rul.forecasting.time_left import Prior, TimeLeft, TimeLeftOptions, Watched
from bearing_rul.models.contract import Columns, JudgesOwnPast
from bearing_rul.models.state import State, flatten, unflatten

WHAT_GIVES_HOURS = "a rated life, or the life of a failed bearing of its class,"
NO_WEAR = f"no sign of wear, so no hours yet: {WHAT_GIVES_HOURS} would give them"
BURSTS = "it has read far louder than usual, but not for long enough to give hours"
FIRST = "one reading has no past to be judged against"


class GeneralOptions(TimeLeftOptions):
    rise: RiseOptions = RiseOptions()
    caution: CautionOptions = CautionOptions()
    # Each training life also counts as if it had been read only so often: plants read seldom.
    thinned: tuple[PositiveInt, ...] = (1000, 50)


class General(JudgesOwnPast):
    Options = GeneralOptions
    features = ("trend",)

    def __init__(self, options: GeneralOptions, state: State, prior: Prior | None = None) -> None:
        self.options, self.state, self.prior = options, state, prior
        self.time_left = unflatten(TimeLeft, "general", state)

    @classmethod
    def fit(cls, options: GeneralOptions, lives: Sequence[Life], seed: int) -> Self:
        """Only failed bearings tell how long a rise lasts. Nothing is drawn at random."""
        fleet = [_copies(life, options) for life in lives if life.bearing.failed]
        return cls(options, flatten(general=TimeLeft.fit(fleet, options)))

    def given(self, lifetimes: Lifetimes) -> Self:
        return type(self)(self.options, self.state, Prior.of(lifetimes, self.options))

    def tracker(self) -> "Tracker":
        return Tracker(self)


class Tracker:
    def __init__(self, model: General) -> None:
        self.model = model
        self.rise, self.caution = Rise(model.options.rise), Caution(model.options.caution)

    def extend(self, values: np.ndarray, age_s: np.ndarray, horizon_s: float | None) -> Columns:
        model, first = self.model, self.rise.count + np.arange(len(age_s)) == 0
        signs = self.rise.advance(values, age_s)
        hours = model.time_left.predict(signs, age_s, model.prior, horizon_s, model.options)
        state = np.where(first, "unknown", np.where(signs.rising, "degrading", "healthy"))
        state = self.caution.advance(np.where(signs.alarm, "alarm", state), signs.level_db)
        reason = np.where(first, FIRST, np.where(state == "healthy", NO_WEAR, BURSTS))
        with np.errstate(invalid="ignore"):
            share = np.where(hours["rul_s"] == 0, 0, rul_fraction(age_s, age_s + hours["rul_s"]))
        return {
            "rul_fraction": share,
            **hours,
            "state": state,
            "note": np.where(np.isnan(hours["rul_s"]), reason, ""),
            "gain_db": signs.gain_db,
            "onset_age_s": age_s - signs.rise_s,
        }


def _copies(life: Life, options: GeneralOptions) -> list[Watched]:
    """The whole life, and its thinned copies. Each ends with the last reading."""
    table = life.table[life.table.usable]
    strides = [1, *(max(len(table) // readings, 1) for readings in options.thinned)]
    copies = [table[(len(table) - 1) % stride :: stride] for stride in strides]
    return [
        Watched(Rise(options.rise).advance(c.values, c.age_s), life.bearing.life_s - c.age_s)
        for c in copies
    ]
