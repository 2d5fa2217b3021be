"""A compiled parser for one column of short rows of plain decimals, such as PHM2012's.

It finds a row's end and separators with two vector comparisons, and converts one field. It
declines any file that holds something unusual, which leaves that file to a general parser.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

WINDOW = 64  # bytes compared at once: the longest row, and the room needed after the text
MAX_DIGITS = 15  # up to here, digits / 10**decimals is one correctly rounded division
POWERS = np.array([float(10**exponent) for exponent in range(MAX_DIGITS + 1)])
LINE_FEED, RETURN, PLUS, MINUS, POINT, ZERO = b"\n\r+-.0"


def _comparison(operator: str) -> Any:
    """Makes f(text, start, byte), whose bit i tells whether `text[start + i] <operator> byte`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        text, start, byte = arguments
        data = context.make_array(signature.args[0])(context, builder, text).data
        vector = ir.VectorType(ir.IntType(8), WINDOW)
        window = builder.load(
            builder.bitcast(builder.gep(data, [start]), vector.as_pointer()), align=1
        )
        first = builder.insert_element(vector(ir.Undefined), byte, ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WINDOW)(None))
        return builder.bitcast(builder.icmp_signed(operator, window, repeated), ir.IntType(WINDOW))

    @intrinsic
    def compare(typing_context: Any, text: Any, start: Any, byte: Any) -> Any:
        return types.int64(text, types.int64, types.uint8), generate

    return compare


_equal = _comparison("==")
_below = _comparison("<")
_trailing_zeros: Any = numbers.trailing_zeros


@numba.njit(cache=True, nogil=True, error_model="numpy")
def parse_column(
    text: np.ndarray, size: int, separator: int, columns: int, column: int, out: np.ndarray
) -> bool:
    """Fill `out` from `text[:size]`, a row an entry. False if the text is anything else."""
    if size + WINDOW + 1 > len(text):
        return False
    start = 0
    for row in range(len(out)):
        # Line ends, spaces, quotes and all bytes past ASCII compare below the plus sign.
        stops = _below(text, start, PLUS)
        if start >= size or stops == 0:
            return False
        end = start + _trailing_zeros(stops)
        line_feed = end + (text[np.uint64(end)] == RETURN)
        if text[np.uint64(line_feed)] != LINE_FEED or line_feed >= size:
            return False

        first_stop = stops & -stops
        field_ends = _equal(text, start, separator) & (first_stop - 1) | first_stop
        left = start
        for _ in range(column):
            left = start + _trailing_zeros(field_ends) + 1
            field_ends &= field_ends - 1
        right = start + _trailing_zeros(field_ends)
        for _ in range(columns - column - 1):
            field_ends &= field_ends - 1
        if field_ends != first_stop:
            return False

        negative = text[np.uint64(left)] == MINUS
        left += negative
        digits, point = 0, right
        for at in range(left, right):
            byte: Any = np.int64(text[np.uint64(at)])
            if ZERO <= byte <= ZERO + 9:
                digits = 10 * digits + byte - ZERO
            elif byte == POINT and point == right and left < at < right - 1:
                point = at + 1
            else:
                return False
        if not 0 < right - left <= MAX_DIGITS:
            return False
        out[row] = digits / POWERS[np.uint64(right - point)] * (1 - 2 * negative)
        start = line_feed + 1
    return start == size
