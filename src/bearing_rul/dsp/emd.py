"""Empirical mode decomposition that gives the same components as PyEMD's default `EMD()`.

Sifting (Huang et al., 1998) subtracts the mean of two cubic splines, one through the maxima and
one through the minima, until an intrinsic mode function (IMF) is left. The splines are held at
the ends by mirrored extrema (Rilling, Flandrin and Gonçalves, 2003).

The kernels share one file because numba's cache misses an edit to a callee in another. They index
with `np.uintp` in hot loops, which spares numba's test for a negative index.
"""

import math
import mmap
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import ArrayLike

from bearing_rul.core.errors import InputError
from bearing_rul.runtime.parallel import worker_count

# Each IMF has about half the extrema of the one before, so no recording holds more.
IMF_LIMIT = 32
LARGEST = np.finfo(np.float32).max  # of an amplitude; sums of squares then stay finite in float64

# PyEMD's default stopping rule. The thresholds that are not ratios are in the signal's unit.
_MAX_SIFTINGS = 999
_MIN_ENERGY = 1e-10
_SCALED_CHANGE = 0.001
_POINTWISE_CHANGE = 0.2
_ENERGY_RATIO = 0.2
_RESIDUE_RANGE = 0.001
_RESIDUE_SUM = 0.005

_MOST_CHANNELS = 16  # an array that is narrower, and tall, has its signals in columns
_MIRRORED = 2  # knots added to each envelope at each end
_LANES = 8  # samples of a cubic that are computed at once
_BLOCK_SAMPLES = 2**15  # a thread's share at a time
_HUGE_BYTES = 2**22  # from this size on, NumPy asks for huge pages
# The rows of a spline's system. The first three are of the piece to the right of each knot.
_GAP, _INVERSE, _SLOPE, _REST, _RATIO, _BELOW = range(6)
Equation = tuple[float, float, float]  # rest, ratio, below

# Times eight bytes of 0 or 1, this gives a number whose top byte has them as its bits.
_BYTES_TO_BITS = np.uint64(0x0102040810204080)
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
# For each byte, the places of the bits that are set: a byte each, in one number.
_SET_BITS = np.argsort(1 - _BITS, kind="stable").astype(np.uint8).view(np.uint64).ravel()
_BIT_COUNTS = _BITS.sum(axis=1, dtype=np.int64)

_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
# May add in any fixed order, so that its sums run in vector registers.
summing_kernel = numba.njit(
    cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"}
)


def decompose(signals: ArrayLike, max_imfs: int = 6) -> np.ndarray:
    """Split each of `(n, samples)` signals into components that add up to it.

    Returns `(n, max_imfs + 1, samples)` float64: the IMFs, fastest first; zero rows where a signal
    has fewer; then the residue. A signal's result does not depend on the others or on the number
    of threads. No IMF is drawn once the residue spans less than 0.001, so give accelerations in g
    or m/s². One signal of `(samples,)` gives `(max_imfs + 1, samples)`.

    The stopping rule must hold at every extremum, so a longer signal takes more siftings. An IMF
    takes at most 999, which noise reaches at about a million samples.
    """
    rows = checked_signals(signals)
    if rows.shape[1] < min(len(rows), _MOST_CHANNELS):
        raise InputError(f"signals must lie in rows, got the shape {rows.shape}: transpose it")
    if not isinstance(max_imfs, int | np.integer) or not 1 <= max_imfs <= IMF_LIMIT:
        raise InputError(f"max_imfs must be a whole number from 1 to {IMF_LIMIT}, got {max_imfs!r}")
    components = _empty(len(rows), int(max_imfs) + 1, rows.shape[1])
    fill_in_threads(decompose_into, rows, components)
    return components[0] if np.ndim(signals) == 1 else components


def _empty(*shape: int) -> np.ndarray:
    """In ordinary pages. A virtual machine can take as long to supply huge ones as the sifting."""
    size = 8 * math.prod(shape)
    if size < _HUGE_BYTES:
        return np.empty(shape)
    return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY)).reshape(shape)


def checked_signals(signals: ArrayLike) -> np.ndarray:
    """`signals` as an `(n, samples)` array of finite real numbers."""
    try:
        rows = np.asarray(signals)
    except ValueError:
        raise InputError("signals must all have the same number of samples") from None
    if rows.dtype.kind not in "fiu":
        raise InputError(f"signals must be real numbers, got {rows.dtype}")
    if rows.ndim not in (1, 2) or rows.shape[-1] == 0:
        raise InputError(
            f"signals must have the shape (n, samples) or (samples,), got {rows.shape}"
        )
    rows = np.atleast_2d(rows)
    in_range = (np.abs(rows) <= LARGEST).all(axis=1)
    if not in_range.all():
        row = in_range.argmin()
        raise InputError(f"signals: row {row} holds NaN, infinity or a value past {LARGEST:.1e}")
    return rows


def fill_in_threads(
    fill: Callable[[np.ndarray, np.ndarray], None], signals: np.ndarray, out: np.ndarray
) -> None:
    """Call `fill(signals[rows], out[rows])` on small blocks of rows, one thread a core."""
    step = max(1, _BLOCK_SAMPLES // signals.shape[1])
    blocks = [slice(start, start + step) for start in range(0, len(signals), step)]
    with ThreadPoolExecutor(worker_count()) as pool:
        list(pool.map(lambda rows: fill(signals[rows], out[rows]), blocks))


def decompose_into(signals: np.ndarray, components: np.ndarray) -> None:
    """`decompose` for checked signals, on this thread."""
    for signal, out in zip(signals.astype(np.float64, order="C"), components, strict=True):
        _decompose(signal, out)


@_kernel
def _decompose(signal: np.ndarray, out: np.ndarray) -> None:
    total = np.zeros(len(signal))  # of the IMFs so far
    residue = out[-1]
    for i in range(len(signal)):
        residue[i] = signal[i]
    found, last = 0, False
    while not last:
        imf = out[found]
        for i in range(len(signal)):
            imf[i] = residue[i]
        is_imf, extrema = _sift(imf)
        for i in range(len(signal)):
            total[i] += imf[i]
        last = found == len(out) - 2 or _is_spent(signal, total)
        if not is_imf or (last and extrema < 3):
            break  # what is left is a trend, and stays in the residue
        for i in range(len(signal)):
            residue[i] = signal[i] - total[i]
        found += 1
    out[found:-1] = 0.0


@_kernel
def _sift(x: np.ndarray) -> tuple[bool, int]:
    """Sift `x` in place. Returns whether it kept enough extrema, and how many are left."""
    whole = 8 * (len(x) // 8 + 1)  # `_list_turns` works in eights
    turns, extrema = np.zeros(whole, np.uint8), np.empty(whole, np.int32)
    knots = len(x) // 2 + 1 + 2 * _MIRRORED
    times, values = np.empty((2, knots), np.int64), np.empty((2, knots))
    sizes, systems = np.empty(2, np.int64), np.zeros((2, _BELOW + 1, knots))
    origin = len(x) + _LANES  # mirrored knots lie up to a signal's length past each end
    envelopes = np.empty((2, origin + 2 * len(x)))
    upper, lower = envelopes[0, origin:], envelopes[1, origin:]

    count = _find_extrema(x, turns, extrema)
    for _sifting in range(_MAX_SIFTINGS):
        if count < 3:
            return False, count
        first_is_max = x[extrema[0]] > x[extrema[1]]
        for side in range(2):
            first = side if first_is_max else 1 - side
            sizes[side] = _place_knots(x, extrema[:count], first, times[side], values[side])
            _measure_chords(times[side, : sizes[side]], values[side], systems[side])
        _eliminate(systems[0], systems[1], max(sizes[0], sizes[1]))
        straddles_zero = True
        for side in range(2):
            t, y = times[side, : sizes[side]], values[side, : sizes[side]]
            _close_system(systems[side], len(t) - 1)
            _draw_spline(t, y, systems[side], envelopes[side], origin)
            straddles_zero = straddles_zero and _keeps_sign(y, 1.0 - 2 * side)
        for i in range(len(x)):
            x[i] -= 0.5 * (upper[i] + lower[i])
        count = _find_extrema(x, turns, extrema)
        if straddles_zero and _has_settled(x, count, upper, lower):
            break
    return True, count


@_kernel
def _find_extrema(x: np.ndarray, turns: np.ndarray, extrema: np.ndarray) -> int:
    """Write the positions of the extrema, which alternate in kind, and return their number."""
    flats = 0
    for i in range(len(x) - 2):
        turns[i] = (x[i + 1] > x[i]) != (x[i + 2] > x[i + 1])
        flats += (x[i + 1] == x[i]) | (x[i + 2] == x[i + 1])
    if flats == 0:
        return _list_turns(turns, extrema)

    # A plateau counts once, at its middle.
    count, start, was_rising = 0, 0, False
    for stop in range(len(x) - 1):  # x[start] to x[stop] are equal
        if x[stop + 1] == x[stop]:
            continue
        rising = x[stop + 1] > x[stop]
        turn = rising != was_rising
        # As in PyEMD: a plateau at sample 0 is entered by the signal's last step, and one at
        # sample 1 is ignored.
        if start == 0:
            turn = stop > 0 and (x[-1] < x[-2] if rising else x[-1] > x[-2])
        elif start == 1 and stop > 1:
            turn = False
        twice = start + stop
        extrema[np.uintp(count)] = (twice + (twice >> 1 & 1)) >> 1  # halves round to even
        count += turn
        start, was_rising = stop + 1, rising
    return count


@_kernel
def _list_turns(turns: np.ndarray, extrema: np.ndarray) -> int:
    """Eight at a time, by a table: a branch for each would be mispredicted half of the time."""
    eights, count = turns.view(np.uint64), 0
    for k in range(len(eights)):
        pattern = (eights[k] * _BYTES_TO_BITS) >> np.uint64(56)
        _write_sum(np.intp(extrema.ctypes.data) + 4 * count, 8 * k + 1, _SET_BITS[pattern])
        count += _BIT_COUNTS[pattern]
    return count


@_kernel
def _place_knots(
    x: np.ndarray, extrema: np.ndarray, first: int, times: np.ndarray, values: np.ndarray
) -> int:
    """Write an envelope's knots, every other extremum from `first`, and return their number."""
    size = _mirror(x, extrema, 0, first, times, values)
    if size == 2:  # into time order
        times[0], times[1], values[0], values[1] = times[1], times[0], values[1], values[0]
    own = (len(extrema) - first + 1) // 2
    for k in range(own):
        at = extrema[np.uintp(first + 2 * k)]
        times[np.uintp(size + k)], values[np.uintp(size + k)] = at, x[np.uintp(at)]
    size += own
    last = (len(extrema) - 1 - first) % 2
    return size + _mirror(x, extrema[::-1], len(x) - 1, last, times[size:], values[size:])


@_kernel
def _mirror(
    x: np.ndarray, extrema: np.ndarray, end: int, first: int, times: np.ndarray, values: np.ndarray
) -> int:
    """Write an envelope's knots past `end`, outwards. `extrema` run inwards from that end."""
    outer, inner = extrema[0], extrema[1]
    axis, size = end, 0
    if x[end] > x[inner] if x[outer] > x[inner] else x[end] < x[inner]:
        # Mirror about the outer extremum, provided that both envelopes then reach the end.
        reach = abs(extrema[min(len(extrema), 2 * _MIRRORED + 1) - 2] - outer)
        if reach >= abs(outer - end):
            axis, first = outer, 2 - first
    elif first == 1:  # the end sample passes the inner extremum, and so is a knot of its envelope
        times[0], values[0], size = end, x[end], 1
    while size < _MIRRORED and first < len(extrema):
        times[size], values[size] = 2 * axis - extrema[first], x[extrema[first]]
        size, first = size + 1, first + 2
    return size


@_kernel
def _measure_chords(t: np.ndarray, y: np.ndarray, system: np.ndarray) -> None:
    gap, inverse, slope = system[_GAP], system[_INVERSE], system[_SLOPE]
    for k in range(len(t) - 1):
        gap[k] = t[k + 1] - t[k]
        inverse[k] = 1 / gap[k]
        slope[k] = (y[k + 1] - y[k]) * inverse[k]
    slope[0], slope[1] = (y[1] - y[0]) / gap[0], (y[2] - y[1]) / gap[1]


@_kernel
def _eliminate(upper: np.ndarray, lower: np.ndarray, knots: int) -> None:
    """Reduce the equations of two not-a-knot cubic splines, of up to so many knots.

    A bend is half the second derivative at a knot. Each equation becomes
    `below * bend[k] = rest - ratio * bend[k + 1]`. A step has to wait for the one before it, so the
    two splines take turns.
    """
    one, other = _first_equation(upper), _first_equation(lower)
    for k in range(knots - 3):
        one, other = _next_equation(upper, k, one), _next_equation(lower, k, other)


@_kernel
def _first_equation(system: np.ndarray) -> Equation:
    h0, h1 = system[_GAP, 0], system[_GAP, 1]
    return 3 * (system[_SLOPE, 1] - system[_SLOPE, 0]) * h1 / (h0 + h1), h1 - h0, h0 + 2 * h1


@_kernel
def _next_equation(system: np.ndarray, k: int, equation: Equation) -> Equation:
    """Write that of knot `k + 1`, and give that of the next."""
    at, then = np.uintp(k + 1), np.uintp(k + 2)
    rest, ratio, below = equation
    system[_REST, at], system[_RATIO, at], system[_BELOW, at] = equation
    while below > 1e100:  # as an `if`, this would be compiled into every step
        rest, ratio, below = rest * 2.0**-300, ratio * 2.0**-300, below * 2.0**-300
    before, after = system[_GAP, at], system[_GAP, then]
    rest = 3 * (system[_SLOPE, then] - system[_SLOPE, at]) * below - before * rest
    return rest, after * below, 2 * (before + after) * below - before * ratio


@_kernel
def _close_system(system: np.ndarray, last: int) -> None:
    """Divide each equation by its `below`, and find the bends at the `last` knot and before it."""
    gap, slope = system[_GAP], system[_SLOPE]
    rest, ratio, below = system[_REST], system[_RATIO], system[_BELOW]
    rest[0] = ratio[0] = ratio[last - 1] = rest[last] = 0.0
    if last == 2:  # as in PyEMD, three knots get a natural spline
        rest[1] = 1.5 * (slope[1] - slope[0]) / (gap[0] + gap[1])
        return
    for k in range(last - 2):
        scale = 1 / below[k + 1]
        rest[k + 1] *= scale
        ratio[k + 1] *= scale

    k = last - 2  # the last two pieces are one cubic
    g0, g1 = gap[k + 1], gap[k]
    turn = 3 * (slope[k + 1] - slope[k]) * g1 / (g0 + g1)
    bend = (turn - (g1 - g0) * rest[k]) / (g0 + 2 * g1 - (g1 - g0) * ratio[k])
    rest[k + 1] = bend
    rest[k + 2] = bend + (bend - (rest[k] - ratio[k] * bend)) * g0 / g1


@_kernel
def _draw_spline(
    t: np.ndarray, y: np.ndarray, system: np.ndarray, out: np.ndarray, origin: int
) -> None:
    """From right to left, find each bend and write its piece to `out`, with time 0 at `origin`."""
    gap, inverse, slope = system[_GAP], system[_INVERSE], system[_SLOPE]
    rest, ratio = system[_REST], system[_RATIO]
    right_bend = rest[len(t) - 1]
    for back in range(1, len(t)):
        left, right = np.uintp(len(t) - back - 1), np.uintp(len(t) - back)
        left_bend = rest[left] - ratio[left] * right_bend
        if left == 1 and len(t) > 3:  # the first two pieces are one cubic
            rest[0] = left_bend + (left_bend - right_bend) * gap[0] / gap[1]
        third = (right_bend - left_bend) * (1 / 3)
        linear = slope[left] + gap[left] * (right_bend - third)
        cubic = (third * inverse[left], right_bend, linear, y[right])
        # What is written to the left of this piece, the next one overwrites.
        address = np.intp(out.ctypes.data) + 8 * (origin + t[right] + 1 - _LANES)
        _write_cubic(address, 0.0, cubic)
        done = _LANES
        while done < t[right] - t[left]:
            _write_cubic(address - 8 * done, -float(done), cubic)
            done += _LANES
        right_bend = left_bend
    out[origin + t[0]] = y[0]


def _vector_cubic(typing: Any, address: Any, end: Any, coefficients: Any) -> Any:
    """Write a cubic's values at the `_LANES` whole numbers up to `end`, from `address` on.

    A piece is a few samples long, too short for numba to vectorise its loop. These are LLVM's
    generic vectors, which it fits to any processor.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, end, coefficients = arguments
        ends = _repeated(builder, end)
        s = builder.fadd(ends, ends.type([float(i) for i in range(1 - _LANES, 1)]))
        parts = (builder.extract_value(coefficients, k) for k in range(4))
        value, *others = (_repeated(builder, part) for part in parts)
        for other in others:
            value = builder.fadd(builder.fmul(value, s), other)
        builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=8)

    return numba.void(address, end, coefficients), emit


def _vector_sum(typing: Any, address: Any, start: Any, offsets: Any) -> Any:
    """Write `start` plus each of the eight bytes of `offsets`, as int32 from `address` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, start, offsets = arguments
        starts = _repeated(builder, start)
        offsets = builder.bitcast(offsets, ir.VectorType(ir.IntType(8), _LANES))
        value = builder.add(starts, builder.zext(offsets, starts.type))
        builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=4)

    return numba.void(address, numba.int32, offsets), emit


def _repeated(builder: Any, value: Any) -> Any:
    vector, index = ir.VectorType(value.type, _LANES), ir.IntType(32)
    lanes = builder.insert_element(vector(None), value, index(0))
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(index, _LANES)(None))


_write_cubic: Any = intrinsic(_vector_cubic)
_write_sum: Any = intrinsic(_vector_sum)


@_kernel
def _keeps_sign(values: np.ndarray, sign: float) -> bool:
    wrong = 0
    for k in range(len(values)):
        wrong += sign * values[k] < 0
    return wrong == 0


@summing_kernel
def _has_settled(x: np.ndarray, extrema: int, upper: np.ndarray, lower: np.ndarray) -> bool:
    """Whether `x` crosses zero between its extrema, and the last sifting changed it little."""
    crossings = int(x[0] == 0)  # a run of zeros counts once
    for i in range(len(x) - 1):
        crossings += (x[i] * x[i + 1] < 0) | ((x[i + 1] == 0) & (x[i] != 0))
    if abs(extrema - crossings) > 1:
        return False
    energy = old_energy = change = pointwise = 0.0
    for i in range(len(x)):
        step = 0.5 * (upper[i] + lower[i])
        energy += x[i] * x[i]
        old_energy += (x[i] + step) * (x[i] + step)
        change += step * step
        pointwise += (step / x[i]) * (step / x[i])
    if energy < _MIN_ENERGY:
        return False
    if change / old_energy < _ENERGY_RATIO or pointwise < _POINTWISE_CHANGE:
        return True
    low, high = np.inf, -np.inf
    for i in range(len(x)):
        old = x[i] + 0.5 * (upper[i] + lower[i])
        low, high = min(low, old), max(high, old)
    return change / (high - low) < _SCALED_CHANGE


@_kernel
def _is_spent(signal: np.ndarray, total: np.ndarray) -> bool:
    """Whether too little of `signal` is left, after the `total` of its IMFs, to go on."""
    low, high, size = np.inf, -np.inf, 0.0
    for i in range(len(signal)):
        left = signal[i] - total[i]
        low, high, size = min(low, left), max(high, left), size + abs(left)
        if high - low >= _RESIDUE_RANGE and size >= _RESIDUE_SUM:
            return False
    return True
