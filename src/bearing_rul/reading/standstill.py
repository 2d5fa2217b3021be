"""Whether a machine stands, judged against its own running level."""

import math
from collections import deque
from statistics import median_low

import numpy as np

from bearing_rul.core.recording import USABLE
from bearing_rul.reading.quality import Look, look_at

STANDING = 0.25  # of the running level: neighbours shake a machine at rest
SETTLED, REFERENCE_READINGS = 3, 20
# A recording began at rest if it opened flat and low, and then stepped up and stayed there.
START_STEP = 7
STEADY = 2  # the greatest ratio between levels that count as the same
AT_REST_G = 0.05
AT_REST_READINGS = 10  # without a unit, no level is low, so the opening must be this short
# A machine that has read alike for longer was running. Few readings get the greater time.
AT_REST_S, AT_REST_SELDOM_READ_S = 7 * 86_400, 30 * 86_400
IMPULSIVE = 4.5  # a step with such a kurtosis is damage


class Standstill:
    """Follows one bearing. `stopped_below` replaces every rule by that one RMS level."""

    def __init__(
        self, stopped_below: float | None = None, *, in_g: bool = True, never_stops: bool = False
    ) -> None:
        self._stopped_below, self._in_g, self._never_stops = stopped_below, in_g, never_stops
        self._first_age_s = math.nan
        self._first: list[float] = []
        self._latest: deque[float] = deque(maxlen=REFERENCE_READINGS)
        self._may_start = stopped_below is None
        self._step: Look | None = None  # the reading that ended the opening
        self.started = False  # whether the last reading showed that the opening was at rest

    def judge(self, look: Look, age_s: float = math.nan) -> str:
        """The reading's quality."""
        self.started = False
        if look.quality not in USABLE:
            return look.quality
        if self._stands(look):
            return "stopped"
        if not self._first:
            self._first_age_s, self._may_start = age_s, self._may_start and not look.turning
        elif self._may_start and self._starts(look, age_s):
            self.new_level()
            self.started = True
        if len(self._first) < REFERENCE_READINGS:
            self._first.append(look.rms)
        self._latest.append(look.rms)
        return look.quality

    def new_level(self) -> None:
        """The running level may be another from here on."""
        self._first.clear()
        self._latest.clear()
        self._may_start = False

    def _stands(self, look: Look) -> bool:
        if self._stopped_below is not None:
            return look.rms < self._stopped_below
        if look.silent or look.turning or self._never_stops or not self._first:
            return look.silent
        if len(self._first) < SETTLED and not (self._in_g and look.rms < AT_REST_G):
            return False  # the first reading may have been a knock
        # Damage must not raise the running level, and a level that sinks slowly must lower it.
        return all(look.rms < STANDING * median_low(past) for past in (self._latest, self._first))

    def _starts(self, look: Look, age_s: float) -> bool:
        """Only the first step is looked at. A rise by stages is wear."""
        opening, step = median_low(self._first), self._step
        low = opening < AT_REST_G if self._in_g else len(self._first) <= AT_REST_READINGS
        self._may_start = low and step is None
        if step is None:
            if look.rms > STEADY * opening:
                self._step = look
            elif look.turning or age_s - self._first_age_s > self._longest_rest_s:
                self._may_start = False
            return False
        quieter, louder = sorted([step.rms, look.rms])
        impulsive = step.kurtosis > IMPULSIVE or look.kurtosis > IMPULSIVE
        return START_STEP * opening < quieter and louder < STEADY * quieter and not impulsive

    @property
    def _longest_rest_s(self) -> float:
        return AT_REST_S if len(self._first) == REFERENCE_READINGS else AT_REST_SELDOM_READ_S


class Inspector:
    """The quality of one recording's snapshots, each by itself and by those before it."""

    def __init__(self, *, sample_rate_hz: float = math.nan) -> None:
        self._sample_rate_hz, self.standstill = sample_rate_hz, Standstill()

    def __call__(self, snapshot: np.ndarray, age_s: float = math.nan) -> str:
        return self.standstill.judge(look_at(snapshot, sample_rate_hz=self._sample_rate_hz), age_s)
