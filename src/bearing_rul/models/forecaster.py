"""The forecaster: a bearing's state, and its remaining hours with an interval.

docs/forecaster.md explains it; the parts are in models/forecasting/.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field

from bearing_rul.core.bearing import Life
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable
from bearing_rul.core.settings import Settings
from bearing_rul.models.forecasting.alarm import Alarm, learn_limits
from bearing_rul.models.forecasting.analogues import Analogues
from bearing_rul.models.forecasting.familiarity import BETWEEN, SOUND, WORN, Familiarity
from bearing_rul.models.forecasting.history import History, Trends
from bearing_rul.models.forecasting.moments import Moments, describe
from bearing_rul.models.forecasting.remaining import RemainingLife
from bearing_rul.models.lifetimes import LifetimeLaw

OPENING = 0.03  # the share of the median life whose average is a recording's start
OLDEST = 2.0  # hours are given up to this multiple of the greatest age in training
BLOCK = 512  # rows worked on at a time, which bounds the memory

UNFAMILIAR = "its vibration is unlike that of the training bearings"
WORN_START = "it vibrated like a worn bearing from the start; if it was not new, give its start age"
TOO_OLD = "it is over twice as old as any training bearing"


class ForecasterOptions(Settings):
    trees: int = Field(default=128, ge=16, le=1024)


class Forecaster:
    Options = ForecasterOptions
    features = ("bands",)

    def __init__(self, options: ForecasterOptions, state: dict[str, np.ndarray]) -> None:
        self.state = state
        self.opening_s, self.oldest_s, step_s, doubt, early, late = state["numbers"].tolist()
        analogues = Analogues(*(state[name] for name in Analogues._fields))
        law = LifetimeLaw(*state["lifetime_law"].tolist())
        self.remaining = RemainingLife(analogues, law, step_s, doubt, (early, late))
        self.familiarity = Familiarity(*(state[name] for name in Familiarity._fields))
        self.limits_db = state["limits_db"]

    @classmethod
    def fit(cls, options: ForecasterOptions, lives: Sequence[Life], seed: int) -> Self:
        law = LifetimeLaw.fit([life.bearing for life in lives])
        oldest_s = max(life.bearing.life_s for life in lives)
        lives = [life for life in lives if len(life.table)]
        bearings = [life.bearing for life in lives]
        if not any(bearing.failed for bearing in bearings):
            raise InputError("the forecaster needs usable snapshots of a bearing that failed")
        opening_s = OPENING * float(np.exp(law.location))
        step_s = float(np.median([bearing.interval_s for bearing in bearings]))
        trends = [History(opening_s).advance(life.table.values, life.table.age_s) for life in lives]

        young = [life.table.age_s <= life.bearing.life_s / 2 for life in lives]
        limits_db = learn_limits(trends, young)
        stages = []
        for whole, first_half in zip(trends, young, strict=True):
            raised, _ = Alarm(limits_db).advance(whole)
            stages.append(
                np.select([first_half & ~raised, ~first_half & raised], [SOUND, WORN], BETWEEN)
            )

        rng = np.random.default_rng(seed)
        moments = Moments.gather(lives, trends, opening_s=opening_s, step_s=step_s, rng=rng)
        remaining = RemainingLife.fit(moments, bearings, law, trees=options.trees, rng=rng)
        numbers = [opening_s, oldest_s, step_s, remaining.doubt, *remaining.widening]
        state = {
            "numbers": np.array(numbers),
            "lifetime_law": np.array(law),
            "limits_db": limits_db,
            **remaining.analogues._asdict(),
            **Familiarity.fit(trends, stages)._asdict(),
        }
        return cls(options, state)

    def predict(self, table: FeatureTable, horizon_s: float | None = None) -> dict[str, np.ndarray]:
        """rul_fraction, rul_s, rul_low_s, rul_high_s, state and note, one entry a row.

        With a horizon, failure_probability too. Where `note` gives a reason, seconds and
        probability are NaN.
        """
        return self.tracker().extend(table.values, table.age_s, horizon_s)

    def tracker(self) -> "Tracker":
        return Tracker(self)


class Tracker:
    """Follows one bearing from its first snapshot on. Its size never changes."""

    def __init__(self, model: Forecaster) -> None:
        self.model = model
        self.history = History(model.opening_s)
        self.alarm = Alarm(model.limits_db)

    def update(
        self, values: np.ndarray, age_s: float, horizon_s: float | None = None
    ) -> dict[str, Any]:
        """The row of `Forecaster.predict` for one more snapshot's band features."""
        columns = self.extend(np.asarray(values)[None], np.array([age_s], float), horizon_s)
        return {name: column[0].item() for name, column in columns.items()}

    def extend(
        self, values: np.ndarray, age_s: np.ndarray, horizon_s: float | None = None
    ) -> dict[str, np.ndarray]:
        """The rows for several more snapshots."""
        if horizon_s is not None and not 0 < horizon_s < np.inf:
            raise InputError(f"the horizon must be a positive time, got {horizon_s:g} s")
        blocks = [slice(start, start + BLOCK) for start in range(0, max(len(age_s), 1), BLOCK)]
        parts = [self._rows(self.history.advance(values[b], age_s[b]), horizon_s) for b in blocks]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _rows(self, trends: Trends, horizon_s: float | None) -> dict[str, np.ndarray]:
        remaining, familiarity = self.model.remaining, self.model.familiarity
        late = remaining.starts_late(trends.first_age_s)
        inputs = describe(trends, remaining.step_s)
        columns = remaining.predict(inputs, trends.age_s, late=late, horizon_s=horizon_s)

        raised, alarm = self.alarm.advance(trends)
        strange_start, worn_start = familiarity.judge(trends.start)
        strange, worn = familiarity.judge(trends.now)
        # Damage takes a bearing to new levels; that does not make it another kind of bearing.
        unfamiliar = strange_start | (strange & ~raised)
        reasons = [unfamiliar, worn_start & (not late), trends.age_s > OLDEST * self.model.oldest_s]
        note = np.select(reasons, [UNFAMILIAR, WORN_START, TOO_OLD], "")
        for name in columns.keys() - {"rul_fraction"}:
            columns[name] = np.where(note == "", columns[name], np.nan)
        grounds = [alarm, raised, unfamiliar, worn | worn_start]
        state = np.select(grounds, ["alarm", "degrading", "unknown", "degrading"], "healthy")
        return {**columns, "state": state, "note": note}
