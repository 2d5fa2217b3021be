"""What a bearing's snapshots so far come down to: a few running averages of its levels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bearing_rul.core.recording import FeatureTable
from bearing_rul.features.bands import KURTOSIS

COLUMNS = KURTOSIS + 1
SETTLING = 3  # snapshots until the median filter is full


class Averages(NamedTuple):
    """One row a snapshot. The wide arrays are (n, columns) in dB, the kurtosis too."""

    age_s: np.ndarray
    first_age_s: float | np.ndarray
    raw: np.ndarray
    now: np.ndarray
    recent: np.ndarray
    slow: np.ndarray
    start: np.ndarray  # the average of the recording's opening


class History:
    """Takes snapshots in blocks of any size, with the same result, and does not grow.

    `windows` say how far each average looks back, as a share of the age. So no setting depends on
    the interval, and a life that is stretched in time keeps its averages.
    """

    def __init__(
        self, windows: Sequence[float], opening_s: float, *, columns: int = COLUMNS, least: int = 1
    ) -> None:
        """The last column is a kurtosis. All averages but `now` span at least `least` snapshots."""
        self.windows, self.opening_s = windows, opening_s
        self.greatest_gains = np.array([1, 1 / least, 1 / least])
        self.count = 0
        self.first_age_s = 0.0
        self.last_age_s = 0.0
        self.last_two = np.zeros((2, columns))
        self.averages = np.zeros((len(windows) + 1, columns))

    def of(self, table: FeatureTable) -> Averages:
        """Of another whole recording, with the same settings."""
        return History(self.windows, self.opening_s).advance(table.values, table.age_s)

    def advance(self, values: np.ndarray, age_s: np.ndarray) -> Averages:
        ages = np.concatenate([[self.last_age_s], age_s])
        raw = values.astype(np.float64)
        raw[:, -1] = 10 * np.log10(np.maximum(raw[:, -1], 1))
        count = self.count + np.arange(1, len(raw) + 1)
        if not self.count and len(raw):
            self.first_age_s = float(age_s[0])

        # The median of three keeps a single knock or dropout out of every average.
        padded = np.concatenate([self.last_two, raw])
        median = np.sort([padded[:-2], padded[1:-1], raw], axis=0)[1]
        steady = np.where(count[:, None] < SETTLING, raw, median)

        plain = 1 / np.maximum(count - SETTLING + 1, 1)  # the gain of an unweighted mean
        elapsed = np.diff(ages) / np.maximum(ages[1:], 1e-9)
        gains = np.minimum(-np.expm1(-elapsed[:, None] / self.windows), self.greatest_gains)
        gains = np.maximum(gains, plain[:, None])
        opening = (count <= SETTLING) | (age_s - self.first_age_s <= self.opening_s)
        gains = np.column_stack([gains, plain * opening])[:, :, None]

        averages, last = gains * steady[:, None], self.averages
        kept = np.repeat(1 - gains, raw.shape[1], axis=2)  # broadcasting would double a step's time
        for keep, average in zip(kept, averages, strict=True):
            average += keep * last
            last = average
        self.averages = last.copy()
        self.count += len(raw)
        self.last_age_s, self.last_two = float(ages[-1]), padded[-2:].copy()
        return Averages(ages[1:], self.first_age_s, raw, *averages.swapaxes(0, 1))
