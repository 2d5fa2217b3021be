"""Whether a recording is like those that a model was trained on, judged by its band levels."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from bearing_rul.core.recording import FeatureTable

BANDS = 16  # the first columns of the `bands` features: levels in dB
EXAMPLES = 4096
FLOOR_DB = 50  # below a snapshot's strongest band, levels tell of the recorder, not the bearing
LIMIT_DB = 8.0
LEAST_START_LIMIT_DB = 4.0
START = 5  # the snapshots that stand for a recording's start


class Familiar(NamedTuple):
    """Examples of what the training bearings sounded like.

    A healthy bearing in the wrong unit, or on another machine, can sound like a worn training
    bearing. So a young bearing's start is also held against the young examples alone.
    """

    levels: np.ndarray  # (examples, BANDS)
    young: np.ndarray  # (examples, BANDS), from the first third of each recording
    young_age_s: np.ndarray  # a recording that starts at up to this age is young
    start_limit_db: np.ndarray

    @classmethod
    def fit(cls, tables: Sequence[FeatureTable]) -> Self:
        count = max(EXAMPLES // len(tables), 16)
        # Closer together towards the end of life, where the sound changes fastest.
        levels = [_sample(table, np.sqrt(np.linspace(0, 1, count))) for table in tables]
        young = [_sample(table, np.linspace(0, 1 / 3, count // 8)) for table in tables]
        limit_db = LIMIT_DB
        if len(tables) > 2:
            apart_db = [
                np.median(_distance_db(own[:START], np.concatenate(young[:k] + young[k + 1 :])))
                for k, own in enumerate(young)
            ]
            limit_db = np.clip(2 * max(apart_db), LEAST_START_LIMIT_DB, LIMIT_DB)
        young_age_s = min(table.age_s[-1] for table in tables) / 3
        return cls(*map(np.concatenate, (levels, young)), *map(np.array, (young_age_s, limit_db)))

    def unfamiliar(self, table: FeatureTable) -> np.ndarray:
        """For each row, from that row and the first `START`."""
        levels = _levels(table.values)
        marks = _distance_db(levels, self.levels) > LIMIT_DB
        if len(table) and table.age_s[0] <= self.young_age_s:
            start_db = _distance_db(levels[:START], self.young)
            so_far = np.array([np.median(start_db[: k + 1]) for k in range(len(start_db))])
            marks |= so_far[np.minimum(np.arange(len(table)), START - 1)] > self.start_limit_db
        return marks


def _sample(table: FeatureTable, shares: np.ndarray) -> np.ndarray:
    return _levels(table.values[np.unique(np.round(shares * (len(table) - 1)).astype(int))])


def _levels(band_features: np.ndarray) -> np.ndarray:
    levels = band_features[:, :BANDS]
    return np.maximum(levels, levels.max(axis=1, keepdims=True) - FLOOR_DB)


def _distance_db(levels: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """For each row, the RMS difference in level from the nearest example."""
    levels, examples = levels.astype(np.float64), examples.astype(np.float64)
    nearest, lengths = np.sum(levels**2, axis=1), np.sum(examples**2, axis=1)
    for start in range(0, len(levels), 256):
        rows = slice(start, start + 256)
        nearest[rows] += np.min(lengths - 2 * levels[rows] @ examples.T, axis=1)
    return np.sqrt(np.maximum(nearest, 0) / BANDS)
