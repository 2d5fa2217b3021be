"""Whether a snapshot is like any that a model was trained on."""

from collections.abc import Sequence

import numpy as np

BANDS = 16  # the first columns of the `bands` features: levels in dB
EXAMPLES = 4096
FLOOR_DB = 50  # below a snapshot's strongest band, levels tell of the recorder, not the bearing
LIMIT_DB = 8.0


def examples(band_features: Sequence[np.ndarray]) -> np.ndarray:
    """Band levels of snapshots spread over each training life, closer together towards its end."""
    share = np.sqrt(np.linspace(0, 1, max(EXAMPLES // len(band_features), 16)))
    rows = [np.unique(np.round(share * (len(values) - 1)).astype(int)) for values in band_features]
    return _levels(np.concatenate([v[r] for v, r in zip(band_features, rows, strict=True)]))


def distance_db(band_features: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each snapshot, the RMS difference in band level from the nearest example."""
    levels, known = _levels(band_features).astype(np.float64), known.astype(np.float64)
    nearest, lengths = np.empty(len(levels)), np.sum(known**2, axis=1)
    for start in range(0, len(levels), 256):
        block = levels[start : start + 256]
        squares = np.min(lengths - 2 * block @ known.T, axis=1) + np.sum(block**2, axis=1)
        nearest[start : start + 256] = squares
    return np.sqrt(np.maximum(nearest, 0) / BANDS)


def _levels(band_features: np.ndarray) -> np.ndarray:
    levels = band_features[:, :BANDS]
    return np.maximum(levels, levels.max(axis=1, keepdims=True) - FLOOR_DB)
