"""The predictions that see no vibration, and that every model has to beat."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from bearing_rul.core.bearing import Life, rul_fraction
from bearing_rul.core.quantiles import LEVELS, rul_columns
from bearing_rul.core.recording import FeatureTable
from bearing_rul.core.settings import Settings
from bearing_rul.forecasting.lifetimes import LawOptions, LifetimeLaw
from bearing_rul.models.contract import Columns, IgnoresAge, KnowsConditions
from bearing_rul.models.state import State, flatten, unflatten


class NoOptions(Settings):
    """A baseline has nothing to set."""


class Constant(IgnoresAge):
    """Half of the life is left, always."""

    Options = NoOptions
    features = ("bands",)

    def __init__(self, options: NoOptions, state: State) -> None:
        self.state = state

    @classmethod
    def fit(cls, options: NoOptions, lives: Sequence[Life], seed: int) -> Self:
        return cls(options, {})

    def predict(self, table: FeatureTable) -> Columns:
        return {"rul_fraction": np.full(len(table), 0.5)}


class AgeOnly:
    """What the training bearings' lifetimes say of a bearing that has reached this age."""

    Options = NoOptions
    features = ("bands",)

    def __init__(self, options: NoOptions, state: State) -> None:
        self.state = state
        self.law = unflatten(LifetimeLaw, "law", state)

    @classmethod
    def fit(cls, options: NoOptions, lives: Sequence[Life], seed: int) -> Self:
        law = LifetimeLaw.fit([life.bearing for life in lives], LawOptions())
        return cls(options, flatten(law=law))

    def predict(self, table: FeatureTable) -> Columns:
        hours = rul_columns(self.law.remaining_s(table.age_s, LEVELS))
        # The mean share, which has the least squared error, by Gauss-Legendre over the quantiles.
        nodes, weights = np.polynomial.legendre.leggauss(12)
        left = self.law.remaining_s(table.age_s, (nodes + 1) / 2)
        share = rul_fraction(table.age_s[:, None], table.age_s[:, None] + left)
        return {"rul_fraction": (share * weights / 2).sum(axis=1), **hours}


class MedianLife(KnowsConditions):
    """A bearing lasts as long as the median failure in its operating condition.

    In a condition that is unknown or that had no failure, it is the median of all failures.
    """

    Options = NoOptions
    features = ("bands",)

    def __init__(self, options: NoOptions, state: State) -> None:
        self.state = state  # under each condition's name, and "" for all

    @classmethod
    def fit(cls, options: NoOptions, lives: Sequence[Life], seed: int) -> Self:
        failed = [life.bearing for life in lives if life.bearing.failed]
        state = {}
        for condition in sorted({"", *(bearing.condition for bearing in failed)}):
            lives_s = [one.life_s for one in failed if condition in ("", one.condition)]
            state[f"life_s.{condition}"] = np.asarray(np.median(lives_s))
        return cls(options, state)

    @property
    def conditions(self) -> list[str]:
        return sorted({key.removeprefix("life_s.") for key in self.state} - {""})

    def predict(self, table: FeatureTable) -> Columns:
        life_s = self.state.get(f"life_s.{table.condition}", self.state["life_s."])
        return {"rul_fraction": rul_fraction(table.age_s, life_s).clip(0, 1)}
