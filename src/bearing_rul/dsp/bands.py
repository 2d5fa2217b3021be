"""How a signal's power is spread over equal frequency bands."""

from itertools import pairwise

import numpy as np


def band_power(signals: np.ndarray, *, bands: int) -> np.ndarray:
    """Mean square in equal bands from 0 to half the sample rate: (n, samples) -> (n, bands).

    The mean is left out, so the bands add up to the variance (Parseval's theorem).
    """
    samples = signals.shape[-1]
    spectrum = np.fft.rfft(signals)[..., 1:]
    power = (spectrum.real**2 + spectrum.imag**2) * (2 / samples**2)
    if samples % 2 == 0:
        power[..., -1] /= 2  # the line at half the sample rate has no mirror image
    edges = np.arange(bands + 1) * samples // (2 * bands)
    return np.stack([power[..., a:b].sum(axis=-1) for a, b in pairwise(edges)], axis=-1)
