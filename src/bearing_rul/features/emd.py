"""Eleven statistics of each of a snapshot's EMD components."""

from typing import Literal

import numpy as np
from pydantic import Field

from bearing_rul.core.settings import Settings
from bearing_rul.dsp.emd import (
    IMF_LIMIT,
    checked_signals,
    decompose_into,
    fill_in_threads,
    summing_kernel,
)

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
_CACHED_SAMPLES = 2**14  # five arrays of this size stay in a core's cache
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
        table = statistics(components.reshape(-1, block.shape[1]))
        out[:] = table.reshape(out.shape).clip(-_LARGEST, _LARGEST)

    values = np.empty((len(snapshots), (options.max_imfs + 1) * len(STATISTICS)), np.float32)
    fill_in_threads(fill, snapshots, values)
    return values


def statistics(x: np.ndarray) -> np.ndarray:
    """`(n, samples)` to `(n, 11)`, in the order of `STATISTICS`; all zero for an all-zero row.

    Variances divide by the number of samples. Kurtosis is 3 for Gaussian noise and 0 for a
    constant. The line integral is the sum of absolute differences. Entropy is Shannon's, in nats,
    of the samples' shares of the energy.
    """
    table = np.empty((len(x), len(STATISTICS)))
    step = max(1, _CACHED_SAMPLES // x.shape[1])
    scratch = np.empty((4, min(step, len(x)), x.shape[1]))
    for start in range(0, len(x), step):
        rows = x[start : start + step]
        # NumPy has vector code for these four, and numba has none.
        parted, log_power, asinh, atan = scratch[:, : len(rows)]
        parted[:] = rows
        parted.partition(x.shape[1] // 2)
        _write_power(rows, log_power)
        np.log(log_power, out=log_power)
        np.arcsinh(rows, out=asinh)
        np.arctan(rows, out=atan)
        _summarise(rows, parted, log_power, asinh, atan, table[start : start + step])
    return table


@summing_kernel
def _write_power(rows: np.ndarray, out: np.ndarray) -> None:
    for r in range(len(rows)):
        for i in range(rows.shape[1]):
            out[r, i] = rows[r, i] * rows[r, i] + _SMALLEST  # so that its logarithm is finite


@summing_kernel
def _summarise(
    rows: np.ndarray,
    parted: np.ndarray,
    log_power: np.ndarray,
    asinh: np.ndarray,
    atan: np.ndarray,
    table: np.ndarray,
) -> None:
    n = rows.shape[1]
    for r in range(len(rows)):
        x = rows[r]
        mean, variance, kurtosis = _moments(x)
        energy = weighted_log = line = peak = 0.0
        for i in range(n):
            energy += x[i] * x[i]
            weighted_log += x[i] * x[i] * log_power[r, i]
        for i in range(n - 1):
            line += abs(x[i + 1] - x[i])
        for i in range(n):
            peak = max(peak, abs(x[i]))
        middle = parted[r, n // 2]
        below = parted[r, (n - 1) // 2]
        for i in range((n - 1) // 2):
            below = max(below, parted[r, i])
        rms = np.sqrt(energy / n)
        values = (
            variance,
            mean,
            0.5 * (below + middle),
            energy,
            rms,
            peak / rms if rms > 0 else 0.0,
            kurtosis,
            line,
            max(0.0, np.log(energy) - weighted_log / energy) if energy > 0 else 0.0,
            np.sqrt(_moments(asinh[r])[1]),
            np.sqrt(_moments(atan[r])[1]),
        )
        for column in range(len(values)):
            table[r, column] = values[column]


@summing_kernel
def _moments(x: np.ndarray) -> tuple[float, float, float]:
    """Mean, variance and kurtosis."""
    total = second = fourth = 0.0
    for i in range(len(x)):
        total += x[i] - x[0]  # exact for a constant, whose variance is then exactly 0
    mean = x[0] + total / len(x)
    for i in range(len(x)):
        square = (x[i] - mean) * (x[i] - mean)
        second += square
        fourth += square * square
    return mean, second / len(x), len(x) * fourth / second**2 if fourth > 0 else 0.0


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
