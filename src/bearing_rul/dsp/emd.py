"""Empirical mode decomposition that gives the same components as PyEMD's default `EMD()`.

Sifting (Huang et al., 1998) subtracts the mean of two cubic splines, one through the maxima and
one through the minima, until an intrinsic mode function (IMF) is left. The splines are held at
the ends by mirrored extrema (Rilling, Flandrin and Gonçalves, 2003).

The kernels share one file because numba's cache misses an edit to a callee in another. They index
with `np.uintp` in hot loops, which spares numba's test for a negative index.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import ArrayLike

from bearing_rul.core.errors import InputError
from bearing_rul.core.parallel import worker_count

# Each IMF has about half the extrema of the one before, so no recording holds more.
IMF_LIMIT = 32

# PyEMD's default stopping rule. The thresholds that are not ratios are in the signal's unit.
_MAX_SIFTINGS = 999
_MIN_ENERGY = 1e-10
_SCALED_CHANGE = 0.001
_POINTWISE_CHANGE = 0.2
_ENERGY_RATIO = 0.2
_RESIDUE_RANGE = 0.001
_RESIDUE_SUM = 0.005

_MIRRORED = 2  # knots added to each envelope at each end
_HUGE = 2.0**400  # squares and sums of anything smaller stay finite
_BLOCK_SAMPLES = 2**14  # a thread's share at a time: its components stay in the core's cache

_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


def decompose(signals: ArrayLike, max_imfs: int = 6) -> np.ndarray:
    """Split each of `(n, samples)` signals into components that add up to it.

    Returns `(n, max_imfs + 1, samples)` float64: the IMFs, fastest first; zero rows where a signal
    has fewer; then the residue. A signal's result does not depend on the others or on the number
    of threads. An IMF takes at most 999 siftings, and none is drawn once the residue spans less
    than 0.001, so give accelerations in g or m/s².
    """
    rows = checked_signals(signals)
    if not isinstance(max_imfs, int | np.integer) or not 1 <= max_imfs <= IMF_LIMIT:
        raise InputError(f"max_imfs must be a whole number from 1 to {IMF_LIMIT}, got {max_imfs!r}")
    components = np.empty((len(rows), int(max_imfs) + 1, rows.shape[1]))
    fill_in_threads(decompose_into, rows, components)
    return components


def checked_signals(signals: ArrayLike) -> np.ndarray:
    """`signals` as an `(n, samples)` array of finite real numbers."""
    try:
        rows = np.asarray(signals)
    except ValueError:
        raise InputError("signals must all have the same number of samples") from None
    if rows.dtype.kind not in "fiu":
        raise InputError(f"signals must be real numbers, got {rows.dtype}")
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise InputError(f"signals must have the shape (n, samples), got {rows.shape}")
    finite = np.isfinite(rows).all(axis=1)
    if not finite.all():
        raise InputError(f"signals must be finite, but row {finite.argmin()} holds NaN or infinity")
    return rows


def fill_in_threads(
    fill: Callable[[np.ndarray, np.ndarray], None], signals: np.ndarray, out: np.ndarray
) -> None:
    """Call `fill(signals[rows], out[rows])` on small blocks of rows, one thread a core."""
    step = max(1, _BLOCK_SAMPLES // signals.shape[1])
    blocks = [slice(start, start + step) for start in range(0, len(signals), step)]
    threads = min(worker_count(), len(blocks))
    if threads <= 1:
        for rows in blocks:
            fill(signals[rows], out[rows])
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda rows: fill(signals[rows], out[rows]), blocks))


def decompose_into(signals: np.ndarray, components: np.ndarray) -> None:
    """`decompose` for checked signals, on this thread."""
    for signal, out in zip(signals.astype(np.float64, order="C"), components, strict=True):
        # A power of two scales exactly, and no absolute threshold matters at this size.
        scale = 2.0**624 if np.abs(signal).max() > _HUGE else 1.0
        _decompose(signal / scale, out)
        if scale != 1.0:
            if np.abs(out).max() > np.finfo(np.float64).max / scale:
                raise InputError("signals are so large that their components overflow float64")
            out *= scale


@_kernel
def _decompose(signal, out):
    n = len(signal)
    room = n // 2 + 2 * _MIRRORED + 1
    extrema = np.empty(n, np.int64)
    upper, lower = np.empty((5, room)), np.empty((5, room))
    marks = np.empty(n, np.uint8)
    old, new, total = np.empty(n), np.empty(n), np.zeros(n)
    residue = out[-1]
    out[:] = 0.0
    for i in range(n):
        residue[i] = signal[i]
    for number in range(len(out) - 1):
        for i in range(n):
            new[i] = residue[i]
        count = _find_extrema(new, extrema)
        for _ in range(_MAX_SIFTINGS):
            if count < 3:
                return
            old, new = new, old
            first_is_max = old[extrema[0]] > old[extrema[1]]
            highs = _place_knots(old, extrema[:count], 1 - first_is_max, upper)
            lows = _place_knots(old, extrema[:count], 0 + first_is_max, lower)
            _fit_spline(upper, highs)
            _fit_spline(lower, lows)
            for i in range(n):
                new[i] = old[i]
            _subtract_half(upper, highs, marks, new)
            _subtract_half(lower, lows, marks, new)
            count = _find_extrema(new, extrema)
            if abs(count - _count_zero_crossings(new)) < 2 and _has_settled(
                old, new, upper[1, :highs], lower[1, :lows]
            ):
                break
        low, high, size = np.inf, -np.inf, 0.0
        for i in range(n):
            total[i] += new[i]
            left = signal[i] - total[i]
            low, high, size = min(low, left), max(high, left), size + abs(left)
        last = high - low < _RESIDUE_RANGE or size < _RESIDUE_SUM or number == len(out) - 2
        if last and count < 3:
            return
        for i in range(n):
            out[number, i] = new[i]
            residue[i] = signal[i] - total[i]
        if last:
            return


@_kernel
def _find_extrema(x, extrema):
    """Write the positions of the extrema, which alternate in kind, and return their number."""
    n = len(x)
    count, start, rising = 0, 0, False
    for i in range(n - 1):
        if x[i + 1] == x[i]:
            continue
        up = x[i + 1] > x[i]
        turns = up != rising
        if start < 2:
            if start == 0:
                turns = i > 0 and (x[-1] < x[-2] if up else x[-1] > x[-2])
            elif i > 1:
                turns = False
        twice = start + i
        extrema[np.uintp(count)] = (twice + (twice >> 1 & 1)) >> 1
        count += turns
        start, rising = i + 1, up
    return count


@_kernel
def _count_zero_crossings(x):
    """Changes of sign, and runs of zeros."""
    count = int(x[0] == 0)
    for i in range(len(x) - 1):
        count += (x[i] * x[i + 1] < 0) | ((x[i + 1] == 0) & (x[i] != 0))
    return count


@_kernel
def _place_knots(x, extrema, first, spline):
    """Write one envelope's knots: every other extremum from `first`, and their mirror images."""
    times, values = spline[0], spline[1]
    size = _mirror(x, extrema, 0, first, times, values)
    if size == 2:
        times[0], times[1], values[0], values[1] = times[1], times[0], values[1], values[0]
    own = (len(extrema) - first + 1) // 2
    for k in range(own):
        at = extrema[np.uintp(first + 2 * k)]
        times[np.uintp(size + k)], values[np.uintp(size + k)] = at, x[np.uintp(at)]
    size += own
    last = (len(extrema) - 1 - first) % 2
    return size + _mirror(x, extrema[::-1], len(x) - 1, last, times[size:], values[size:])


@_kernel
def _mirror(x, extrema, end, first, times, values):
    """Write one envelope's knots beyond `end`, outwards; `extrema` run inwards from that end."""
    outer, inner = extrema[0], extrema[1]
    inside = x[end] > x[inner] if x[outer] > x[inner] else x[end] < x[inner]
    axis, size = end, 0
    if inside:
        reach = abs(extrema[min(len(extrema), 2 * _MIRRORED + 1) - 2] - outer)
        if reach >= abs(outer - end):
            axis, first = outer, 2 - first
    elif first == 1:
        times[0], values[0], size = end, x[end], 1
    while size < _MIRRORED and first < len(extrema):
        times[size], values[size] = 2 * axis - extrema[first], x[extrema[first]]
        size, first = size + 1, first + 2
    return size


@_kernel
def _fit_spline(spline, size):
    t, y, b, c, d = spline[0], spline[1], spline[2], spline[3], spline[4]
    last = size - 1
    for k in range(last):
        b[k] = (y[k + 1] - y[k]) / (t[k + 1] - t[k])
    if size == 3:
        c[0], c[1], c[2] = 0.0, 1.5 * (b[1] - b[0]) / (t[2] - t[0]), 0.0
    else:
        h0, h1 = t[1] - t[0], t[2] - t[1]
        g0, g1 = t[last] - t[last - 1], t[last - 1] - t[last - 2]
        pivot = h0 + 2 * h1
        ratio, rest = (h1 - h0) / pivot, 3 * (b[1] - b[0]) * h1 / (h0 + h1) / pivot
        d[1], c[1] = ratio, rest
        for j in range(size - 4):
            before, after = t[j + 2] - t[j + 1], t[j + 3] - t[j + 2]
            inverse = 1 / (2 * (before + after) - before * ratio)
            ratio, rest = after * inverse, (3 * (b[j + 2] - b[j + 1]) - before * rest) * inverse
            d[j + 2], c[j + 2] = ratio, rest
        bend = 3 * (b[last - 1] - b[last - 2]) * g1 / (g0 + g1)
        value = (bend - (g1 - g0) * rest) / (g0 + 2 * g1 - (g1 - g0) * ratio)
        c[last - 1] = value
        for k in range(last - 2, 0, -1):
            value = c[k] - d[k] * value
            c[k] = value
        c[0] = c[1] + (c[1] - c[2]) * h0 / h1
        c[last] = c[last - 1] + (c[last - 1] - c[last - 2]) * g0 / g1
    for k in range(last):
        h = t[k + 1] - t[k]
        d[k] = (c[k + 1] - c[k]) / (3 * h)
        b[k] -= h * (c[k] + h * d[k])


@_kernel
def _subtract_half(spline, size, marks, x):
    t, y, b, c, d = spline[0], spline[1], spline[2], spline[3], spline[4]
    marks[:] = 0
    piece = 0
    for k in range(1, size - 1):
        if t[k] < len(x):
            if t[k] < 0:
                piece += 1
            else:
                marks[np.uintp(t[k])] = 1
    for i in range(len(x)):
        piece += marks[i]
        p = np.uintp(piece)
        s = i - t[p]
        x[i] -= 0.5 * (y[p] + s * (b[p] + s * (c[p] + s * d[p])))


@_kernel
def _has_settled(old, new, maxima, minima):
    for value in maxima:
        if value < 0:
            return False
    for value in minima:
        if value > 0:
            return False
    energy = old_energy = change = pointwise = 0.0
    low, high = np.inf, -np.inf
    for i in range(len(old)):
        step = new[i] - old[i]
        energy += new[i] * new[i]
        old_energy += old[i] * old[i]
        change += step * step
        pointwise += (step / new[i]) * (step / new[i])
        low, high = min(low, old[i]), max(high, old[i])
    return energy >= _MIN_ENERGY and (
        change / (high - low) < _SCALED_CHANGE
        or pointwise < _POINTWISE_CHANGE
        or change / old_energy < _ENERGY_RATIO
    )
