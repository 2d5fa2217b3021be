"""Bringing a recording to another sample rate and snapshot length."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording

RATE_TOLERANCE = 0.002  # clocks and rounded rates differ by less; a shaft's speed wanders more
_HALF_WIDTH = 32  # of the low-pass filter, in new samples: 80 dB down at 1.08 times Nyquist


def conform(recording: Recording, *, sample_rate_hz: float, samples: int) -> Recording:
    """`recording` at `sample_rate_hz`, with each snapshot cut to its first `samples` samples.

    A higher rate is low-pass filtered and resampled. A lower one is refused, since the upper
    frequencies were never recorded, and so are snapshots that are too short.
    """
    rate_hz, snapshots = recording.sample_rate_hz, recording.snapshots
    length = snapshots.shape[1]
    if (rate_hz, length) == (sample_rate_hz, samples):
        return recording
    if rate_hz < sample_rate_hz * (1 - RATE_TOLERANCE):
        raise InputError(
            f"{recording.name}: its sample rate is {rate_hz:g} Hz, but {sample_rate_hz:g} Hz is"
            f" needed; resampling cannot restore the vibration above {rate_hz / 2:g} Hz."
            " Record at a higher rate, or train a model at this one"
        )
    if resampled_length(length, from_hz=rate_hz, to_hz=sample_rate_hz) < samples:
        raise InputError(
            f"{recording.name}: its snapshots are too short: {length} samples"
            f" ({length / rate_hz:.4g} s), where {samples} samples at {sample_rate_hz:g} Hz"
            f" ({samples / sample_rate_hz:.4g} s) are needed"
        )
    ratio = _ratio(rate_hz, sample_rate_hz)
    if ratio != 1:
        snapshots = _resample(snapshots[:, : math.ceil((samples + _HALF_WIDTH) / ratio)], ratio)
    snapshots = np.ascontiguousarray(snapshots[:, :samples], np.float32)
    return replace(recording, sample_rate_hz=sample_rate_hz, snapshots=snapshots)


def resampled_length(samples: int, *, from_hz: float, to_hz: float) -> int:
    """The most samples that `conform` can give for a snapshot of `samples`."""
    return math.ceil(samples * _ratio(from_hz, to_hz))


def _ratio(from_hz: float, to_hz: float) -> Fraction:
    if from_hz <= to_hz * (1 + RATE_TOLERANCE):
        return Fraction(1)
    return 1 / Fraction(from_hz / to_hz).limit_denominator(1000)


def _resample(snapshots: np.ndarray, ratio: Fraction) -> np.ndarray:
    from scipy.signal import firwin, resample_poly

    up, down = ratio.numerator, ratio.denominator
    taps = firwin(2 * _HALF_WIDTH * down + 1, 1 / down, window=("kaiser", 8.0))
    # Mirrored ends keep an offset, such as gravity, from ringing there.
    return resample_poly(snapshots, up, down, axis=1, window=taps, padtype="reflect")
