"""Whether a recording is like those that a model was trained on, judged by its band levels."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from bearing_rul.core.recording import FeatureTable
from bearing_rul.features.bands import LEVELS

EXAMPLES = 4096
FLOOR_DB = 50  # below a snapshot's strongest band, levels tell of the recorder, not the bearing
LIMIT_DB = 8.0
LEAST_START_LIMIT_DB = 4.0
START = 5  # the snapshots that stand for a recording's start


class Youth(NamedTuple):
    """Examples of what the training bearings sounded like when young.

    A healthy bearing in the wrong unit, or on another machine, can sound like a worn training
    bearing. So a young bearing's start is held against these alone.
    """

    young: np.ndarray  # (examples, LEVELS), from the first third of each recording
    young_age_s: np.ndarray  # a recording that starts at up to this age is young
    start_limit_db: np.ndarray

    @classmethod
    def fit(cls, tables: Sequence[FeatureTable]) -> Self:
        young = [_sample(table, np.linspace(0, 1 / 3, _count(tables) // 8)) for table in tables]
        limit_db = LIMIT_DB
        if len(tables) > 2:
            apart_db = [
                np.median(_distance_db(own[:START], np.concatenate(young[:k] + young[k + 1 :])))
                for k, own in enumerate(young)
            ]
            limit_db = np.clip(2 * max(apart_db), LEAST_START_LIMIT_DB, LIMIT_DB)
        young_age_s = np.median([table.age_s[-1] for table in tables]) / 3
        return cls(np.concatenate(young), np.array(young_age_s), np.array(limit_db))

    def unlike(self, first: np.ndarray, first_age_s: float, rows: np.ndarray) -> np.ndarray:
        """For these rows of a recording whose band features begin with `first`.

        Each is judged by the first `START` snapshots, or by as many as had come.
        """
        if not len(rows) or first_age_s > self.young_age_s:
            return np.zeros(len(rows), bool)
        start_db = _distance_db(_levels(first[:START]), self.young)
        so_far = np.array([np.median(start_db[: k + 1]) for k in range(len(start_db))])
        return so_far[np.minimum(rows, START - 1)] > self.start_limit_db


class Familiar(NamedTuple):
    """Examples of what the training bearings sounded like, then the fields of their `Youth`."""

    levels: np.ndarray  # (examples, LEVELS)
    young: np.ndarray
    young_age_s: np.ndarray
    start_limit_db: np.ndarray

    @classmethod
    def fit(cls, tables: Sequence[FeatureTable]) -> Self:
        # Closer together towards the end of life, where the sound changes fastest.
        levels = [_sample(table, np.sqrt(np.linspace(0, 1, _count(tables)))) for table in tables]
        return cls(np.concatenate(levels), *Youth.fit(tables))

    def unfamiliar(self, table: FeatureTable) -> np.ndarray:
        """For each row, from that row and the first `START`."""
        marks = _distance_db(_levels(table.values), self.levels) > LIMIT_DB
        if len(table):
            youth = Youth(self.young, self.young_age_s, self.start_limit_db)
            marks |= youth.unlike(table.values, table.age_s[0], np.arange(len(table)))
        return marks


def _count(tables: Sequence[FeatureTable]) -> int:
    return max(EXAMPLES // len(tables), 16)


def _sample(table: FeatureTable, shares: np.ndarray) -> np.ndarray:
    return _levels(table.values[np.unique(np.round(shares * (len(table) - 1)).astype(int))])


def _levels(band_features: np.ndarray) -> np.ndarray:
    levels = band_features[:, :LEVELS]
    return np.maximum(levels, levels.max(axis=1, keepdims=True) - FLOOR_DB)


def _distance_db(levels: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """For each row, the RMS difference in level from the nearest example."""
    levels, examples = levels.astype(np.float64), examples.astype(np.float64)
    nearest, lengths = np.sum(levels**2, axis=1), np.sum(examples**2, axis=1)
    for start in range(0, len(levels), 256):
        rows = slice(start, start + 256)
        nearest[rows] += np.min(lengths - 2 * levels[rows] @ examples.T, axis=1)
    return np.sqrt(np.maximum(nearest, 0) / LEVELS)
