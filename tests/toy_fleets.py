"""Simulated fleets made directly as band features: quick, and with a known law of lives."""

from dataclasses import replace

import numpy as np

from bearing_rul.core.bearing import Bearing, Life
from bearing_rul.core.recording import FeatureTable

MEDIAN_S = 60_000.0
SPREAD = 0.5  # of log life
INTERVAL_S = 600.0


def fleet(kind, count, *, seed=0, interval_s=INTERVAL_S):
    """Kinds: `gradual` wear all life long, `late` damage of a fixed duration, `sudden` failure."""
    return [_life(kind, f"{kind}{i}", [seed, i], interval_s) for i in range(count)]


def censored(life, age_s):
    """The life as it is known when the watch ends at this age."""
    if life.bearing.life_s <= age_s:
        return life
    bearing = life.bearing.model_copy(update={"failed": False, "life_s": age_s})
    return Life(bearing, life.table[life.table.age_s <= age_s])


def stretched(life, factor):
    times = {key: getattr(life.bearing, key) * factor for key in ("life_s", "interval_s")}
    table = replace(life.table, age_s=life.table.age_s * factor)
    return Life(life.bearing.model_copy(update=times), table)


def _life(kind, name, seed, interval_s):
    rng = np.random.default_rng(seed)
    age_s = np.arange(0, MEDIAN_S * rng.lognormal(0, SPREAD), interval_s)
    left_s = age_s[-1] - age_s
    damage = {
        "gradual": (age_s / age_s[-1]) ** rng.lognormal(0.4, 0.15),
        "late": np.clip(1 - left_s / (0.15 * MEDIAN_S * rng.lognormal(0, 0.2)), 0, 1),
        "sudden": left_s <= 0.02 * MEDIAN_S,
    }[kind]
    floor_db = -25 + rng.normal(0, 1) + rng.normal(0, 0.5, 16)
    resonance = np.exp(-(((np.arange(16) - rng.normal(9, 0.7)) / 1.5) ** 2)) + 0.01
    gain = 1 + resonance * (10 ** (damage[:, None] * rng.normal(2.4, 0.15)) - 1)
    rows = len(age_s)
    levels = floor_db + 10 * np.log10(gain) + rng.normal(0, 0.5, gain.shape)
    levels += rng.normal(0, 0.3, (rows, 1))
    rms = 10 * np.log10((10 ** (levels / 10)).sum(axis=1))
    kurtosis = 3 + 4 * damage * rng.lognormal(0, 0.3) + rng.normal(0, 0.1, rows)
    peak = rms + 6 + 10 * np.log10(kurtosis) + rng.normal(0, 0.7, rows)
    values = np.column_stack([levels, rms, peak, kurtosis]).astype(np.float32)
    number, quality = np.arange(1, rows + 1), np.full(rows, "ok")
    table = FeatureTable(name, 25_600.0, number, age_s, quality, values, "bands", {}, 2560)
    return Life(Bearing(name=name, failed=True, life_s=age_s[-1], interval_s=interval_s), table)
