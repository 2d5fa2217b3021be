"""What is known of each bearing's end: the labels, kept apart from the recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import PositiveFloat

from bearing_rul.core.recording import FeatureTable
from bearing_rul.core.settings import Settings

# `linear` falls from 1 to 0 over the life. `piecewise` stays at 1 until the onset, and then falls.
Label = Literal["linear", "piecewise"]


def rul_fraction(age_s: np.ndarray, life_s: np.ndarray | float) -> np.ndarray:
    """The label that every model learns and is scored on: the share of life left."""
    return 1 - age_s / life_s


class Bearing(Settings):
    name: str
    failed: bool
    life_s: float  # the age at failure; without a failure, the greatest age that it survived
    interval_s: float  # the usual time between two snapshots
    condition: str = ""  # its operating condition, where one is known
    onset_s: float = 0  # the age at which a failed bearing's last rise began
    scored_only: bool = False  # whether it is of the data set that `score_on` names

    def rul_fraction(self, age_s: np.ndarray, label: Label = "linear") -> np.ndarray:
        """Its label at each age."""
        if not self.failed:
            raise ValueError(f"{self.name} has not failed, so its remaining life is unknown")
        flat_s = self.onset_s if label == "piecewise" else 0
        return rul_fraction(np.maximum(age_s - flat_s, 0), self.life_s - flat_s)


def expected_piecewise(share_left: np.ndarray, bearings: Sequence[Bearing]) -> np.ndarray:
    """The mean of these failed bearings' piecewise labels, with this share of their lives left."""
    labels = [one.rul_fraction((1 - share_left) * one.life_s, "piecewise") for one in bearings]
    return np.mean(labels, axis=0)


class Lifetimes(Settings):
    """What is known of how long bearings of one class last."""

    rated_life_s: PositiveFloat | None = None  # L10: nine in ten outlive it
    failed_s: tuple[PositiveFloat, ...] = ()
    replaced_s: tuple[PositiveFloat, ...] = ()  # the ages of those that came out unbroken


class Catalog(Settings):
    """The bearings that the pipeline works on."""

    dataset: str
    score_on: str | None = None  # a second data set, whose bearings are only scored
    simulated: bool
    channel: str  # the first
    channels: tuple[str, ...] = ()  # all
    bearings: tuple[Bearing, ...]
    unused: tuple[str, ...] = ()  # the data set's other bearings, which a split may still name


@dataclass(frozen=True)
class Life:
    """A training example: one bearing's features, and how it ended."""

    bearing: Bearing
    table: FeatureTable
