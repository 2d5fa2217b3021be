"""Amplitude spectra."""

import numpy as np


def amplitude_spectrum(signals: np.ndarray, *, segment: int) -> np.ndarray:
    """One-sided FFT amplitudes, averaged over whole consecutive segments.

    Takes (n, samples) and returns (n, segment // 2): bin k lies at k / segment times the sample
    rate, and a sine of amplitude A on a bin reads A. Bin 0 reads 0, because an accelerometer's
    offset is no vibration.
    """
    count, samples = signals.shape
    whole = samples // segment
    segments = signals[:, : whole * segment].reshape(count, whole, segment).astype(np.float64)
    amplitudes = np.abs(np.fft.rfft(segments)[..., : segment // 2]).mean(axis=1) * (2 / segment)
    amplitudes[:, 0] = 0
    return amplitudes
