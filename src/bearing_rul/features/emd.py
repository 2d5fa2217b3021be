"""Eleven statistics of each of a snapshot's EMD components."""

from typing import Literal

import numpy as np
from pydantic import Field

from bearing_rul.core.settings import Settings
from bearing_rul.dsp.emd import IMF_LIMIT, checked_signals, decompose_into, fill_in_threads

STATISTICS = (
    "variance",
    "mean",
    "median",
    "energy",
    "rms",
    "crest_factor",
    "kurtosis",
    "line_integral",
    "entropy",
    "asinh_std",
    "atan_std",
)
_LARGEST = float(np.finfo(np.float32).max)
_SMALLEST = float(np.finfo(np.float64).tiny)


class Options(Settings):
    """`features.emd` in params.yaml. Both backends give the same components."""

    max_imfs: int = Field(ge=1, le=IMF_LIMIT)
    backend: Literal["numba", "pyemd"]


def names(samples: int, sample_rate_hz: float, options: Options) -> list[str]:
    components = [*(f"imf{number + 1}" for number in range(options.max_imfs)), "residue"]
    return [f"{component}_{statistic}" for component in components for statistic in STATISTICS]


def compute(snapshots: np.ndarray, sample_rate_hz: float, options: Options) -> np.ndarray:
    """`(n, samples)` snapshots to `(n, 11 * (max_imfs + 1))` float32, in the order of `names`."""
    snapshots = checked_signals(snapshots)
    split = decompose_into if options.backend == "numba" else decompose_with_pyemd

    def fill(block: np.ndarray, out: np.ndarray) -> None:
        components = np.empty((len(block), options.max_imfs + 1, block.shape[1]))
        split(block, components)
        out[:] = statistics(components).reshape(out.shape).clip(-_LARGEST, _LARGEST)

    values = np.empty((len(snapshots), (options.max_imfs + 1) * len(STATISTICS)), np.float32)
    fill_in_threads(fill, snapshots, values)
    return values


def statistics(x: np.ndarray) -> np.ndarray:
    """`(..., samples)` to `(..., 11)`, in the order of `STATISTICS`; all zero for an all-zero row.

    Variances divide by the number of samples. Kurtosis is 3 for Gaussian noise and 0 for a
    constant. The line integral is the sum of absolute differences. Entropy is Shannon's, in nats,
    of the samples' shares of the energy.
    """
    n = x.shape[-1]
    mean = x.mean(axis=-1)
    spread = np.square(x - mean[..., None])
    variance = spread.mean(axis=-1)
    power = np.square(x)
    energy = power.sum(axis=-1)
    rms = np.sqrt(energy / n)
    shares = power / np.maximum(energy, _SMALLEST)[..., None]
    columns = (
        variance,
        mean,
        np.median(x, axis=-1),
        energy,
        rms,
        np.sqrt(power.max(axis=-1)) / np.maximum(rms, _SMALLEST),
        np.square(spread).mean(axis=-1) / np.maximum(variance**2, _SMALLEST),
        np.abs(np.diff(x)).sum(axis=-1),
        0.0 - (shares * np.log(shares + _SMALLEST)).sum(axis=-1),
        np.arcsinh(x).std(axis=-1),
        np.arctan(x).std(axis=-1),
    )
    return np.stack(columns, axis=-1)


def decompose_with_pyemd(signals: np.ndarray, components: np.ndarray) -> None:
    """`decompose_into`, by PyEMD."""
    from PyEMD import EMD  # here, as it imports matplotlib

    components[:] = 0
    for signal, out in zip(signals.astype(np.float64), components, strict=True):
        if len(signal) > 1:  # PyEMD fails on a single sample
            sifter = EMD()
            with np.errstate(divide="ignore", invalid="ignore"):
                sifter.emd(signal, max_imf=len(out) - 1)
            imfs, signal = sifter.get_imfs_and_residue()
            out[: len(imfs)] = imfs
        out[-1] = signal
