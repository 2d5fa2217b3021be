"""A tachometer's pulses, and resampling to equal steps of shaft angle (order tracking)."""

import numpy as np
import scipy  # loads a subpackage on its first use
from numpy.lib.stride_tricks import sliding_window_view

_SPIKES = 3  # samples
_NEIGHBOURS = 9  # intervals, whose median is the usual one at that moment
_FEWEST_TURNS = 2
_OVERSAMPLING = 4  # straight lines between the samples themselves would modulate the top octave


def pulse_times(channel: np.ndarray, *, sample_rate_hz: float) -> np.ndarray:
    """When a pulse channel rises, in seconds from its first sample.

    A rise counts once it has gone from the lowest third of the range to the highest, so noise on
    an edge adds no pulse. Any offset, gain, polarity and pulse width will do.
    """
    level = np.asarray(channel, float)
    # Not the very extremes, which may be spikes.
    bottom, top = np.sort(level)[[min(_SPIKES, len(level) - 1), -min(_SPIKES + 1, len(level))]]
    low, high = bottom + (top - bottom) * np.array([1, 2]) / 3
    decided = np.flatnonzero((level < low) | (level > high))
    is_high = level[decided] > high
    after = decided[1:][is_high[1:] & ~is_high[:-1]]
    overshoot = (level[after] - high) / (level[after] - level[after - 1])
    return (after - overshoot) / sample_rate_hz


def whole_turns(times_s: np.ndarray, *, pulses: int) -> np.ndarray:
    """When each turn of the shaft begins, from the times of `pulses` pulses a turn.

    Missed and stray pulses are mended. Only one mark is kept, as the marks of a wheel are never
    evenly spaced. Empty where the pulses are too few or too irregular to be a shaft's.
    """
    if len(times_s) < 3:
        return np.empty(0)
    gaps_s = np.diff(times_s)
    around = sliding_window_view(np.pad(gaps_s, _NEIGHBOURS // 2, "symmetric"), _NEIGHBOURS)
    usual_s = np.median(around, axis=-1)
    is_regular = np.abs(gaps_s / usual_s - 1) < 0.25
    if is_regular.mean() < 0.75:
        return np.empty(0)
    # Count across the irregular stretches, between pulses that have a regular gap on both sides.
    is_trusted = np.append(True, is_regular) & np.append(is_regular, True)
    trusted_s = times_s[is_trusted]
    steps = np.rint(np.diff(trusted_s) / np.interp(trusted_s[1:], times_s[1:], usual_s))
    count = np.concatenate([[0], np.cumsum(steps)])
    return np.interp(np.arange(0, count[-1] + 1, pulses), count, trusted_s)


def turns_within(times_s: np.ndarray, *, pulses: int, last_s: float) -> np.ndarray:
    """The `whole_turns` of a snapshot from 0 to `last_s`. Empty unless they cover half of it."""
    turns_s = whole_turns(np.unique(times_s[np.isfinite(times_s)]), pulses=pulses)
    turns_s = turns_s[(turns_s >= 0) & (turns_s <= last_s)]
    is_enough = len(turns_s) > _FEWEST_TURNS and np.ptp(turns_s) >= last_s / 2
    return turns_s if is_enough else np.empty(0)


def by_angle(signal: np.ndarray, turns_s: np.ndarray, *, sample_rate_hz: float) -> np.ndarray:
    """`signal` from the first of `turns_s` to the last, as if the shaft kept its mean speed."""
    samples = round((turns_s[-1] - turns_s[0]) * sample_rate_hz)
    turns = np.linspace(0, len(turns_s) - 1, samples, endpoint=False)
    places = np.interp(turns, np.arange(len(turns_s)), turns_s) * sample_rate_hz * _OVERSAMPLING
    size = scipy.fft.next_fast_len(len(signal) + 1, real=True)
    spectrum = scipy.fft.rfft(signal - signal.mean(), size)
    fine = scipy.fft.irfft(spectrum * _OVERSAMPLING, size * _OVERSAMPLING)
    before = places.astype(int)
    return fine[before] + (places - before) * (fine[before + 1] - fine[before])
