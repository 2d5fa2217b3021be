"""What a model is. Its base classes say how it is trained and what it can be asked."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Protocol, Self, TypeVar

import numpy as np

from bearing_rul.core.bearing import Life, Lifetimes
from bearing_rul.core.recording import FeatureTable
from bearing_rul.core.settings import Settings
from bearing_rul.models.state import State

BLOCK = 1024  # rows that a tracker is given at a time, which bounds the memory
Columns = dict[str, np.ndarray]  # one entry a row, each from that row and earlier ones alone
Chosen = TypeVar("Chosen", bound=Settings, contravariant=True)


class Model(Protocol):
    """A fitted model, of any kind."""

    state: State

    def predict(self, table: FeatureTable) -> Columns:
        """`rul_fraction`, and any further columns, for one bearing's usable snapshots."""


class SelfFitting(Model, Protocol[Chosen]):
    """A kind of model that is no network. It also learns from bearings that have not failed."""

    Options: ClassVar[type[Settings]]
    features: ClassVar[tuple[str, ...]]  # the kinds that it can read

    def __init__(self, options: Chosen, state: State) -> None:
        self.state = state

    @classmethod
    def fit(cls, options: Chosen, lives: Sequence[Life], seed: int) -> Self: ...


class IgnoresAge:
    """A kind whose predictions are the same at any age, so that none need be given."""


class KnowsConditions(ABC):
    """A kind whose predictions depend on the operating condition."""

    @property
    @abstractmethod
    def conditions(self) -> list[str]:
        """Those that it has learned."""


class Neural(IgnoresAge):
    """A kind that the training loop fits. `Network` is one; this base needs no torch."""


class Tracker(Protocol):
    """Follows one bearing from its first snapshot on. Its size never changes."""

    def extend(self, values: np.ndarray, age_s: np.ndarray, horizon_s: float | None) -> Columns: ...


class GivesStates(ABC):
    """A kind that also gives `state` and `note`, takes a horizon, and can follow a bearing live."""

    @abstractmethod
    def tracker(self) -> Tracker: ...

    def predict(self, table: FeatureTable, horizon_s: float | None = None) -> Columns:
        """With a horizon, `failure_probability` too."""
        tracker, starts = self.tracker(), range(0, max(len(table), 1), BLOCK)
        blocks = [table[start : start + BLOCK] for start in starts]
        parts = [tracker.extend(block.values, block.age_s, horizon_s) for block in blocks]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class JudgesOwnPast(GivesStates):
    """A kind that compares a bearing with itself alone, so that any machine and unit suit it."""

    @abstractmethod
    def given(self, lifetimes: Lifetimes) -> Self:
        """The same model, knowing how long bearings of this class last."""
