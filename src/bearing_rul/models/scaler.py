"""Scaling features for a network, with statistics of the training rows alone."""

from typing import Literal, NamedTuple, Self

import numpy as np

Scaling = Literal["linear", "log"]


class Scaler(NamedTuple):
    """`linear` shifts and scales all features alike, which keeps a spectrum's shape.

    `log` takes asinh(x / median |x|) of each feature, a logarithm that also accepts zero and
    negative values, and then standardises each.
    """

    unit: np.ndarray  # (features,), or empty for `linear`
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, scaling: Scaling) -> Self:
        unit, axis = np.empty(0, np.float32), None
        if scaling == "log":
            unit, axis = _or_one(np.median(np.abs(values), axis=0)), 0
            values = np.arcsinh(values / unit)
        mean, spread = values.mean(axis, np.float64), values.std(axis, np.float64)
        return cls(unit, np.atleast_1d(mean).astype(np.float32), _or_one(spread))

    def apply(self, values: np.ndarray) -> np.ndarray:
        if self.unit.size:
            values = np.arcsinh(values / self.unit)
        return (values - self.mean) / self.spread


def _or_one(scale: np.ndarray) -> np.ndarray:
    return np.atleast_1d(np.where(scale > 1e-20, scale, 1)).astype(np.float32)
