"""The few snapshots of a life that the few-sample regimes and the LSGAN may see."""

from hashlib import sha256

import numpy as np
from pydantic import Field

from bearing_rul.core.settings import Settings


class Subsample(Settings):
    fraction: float = Field(gt=0, le=1)
    seed: int = Field(ge=0)


def bearing_rng(name: str, seed: int, purpose: str) -> np.random.Generator:
    """Random numbers of one bearing's own, whichever other bearings there are."""
    digest = sha256(f"{purpose}/{name}".encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:16])])


def kept_rows(count: int, name: str, subsample: Subsample) -> np.ndarray:
    """Sorted rows, one drawn from each of `fraction * count` equal stretches, and at least two."""
    kept = min(count, max(2, round(subsample.fraction * count)))
    edges = np.arange(kept + 1) * count // max(kept, 1)
    return bearing_rng(name, subsample.seed, "subsample").integers(edges[:-1], edges[1:])


def nearest_kept(age_s: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """For every row, the kept row nearest in age; the earlier one of two that are as near."""
    midpoints = (age_s[kept[:-1]] + age_s[kept[1:]]) / 2
    return kept[np.searchsorted(midpoints, age_s)]
