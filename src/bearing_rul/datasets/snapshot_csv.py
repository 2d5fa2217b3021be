"""One column of CSV files whose shape is known in advance, a snapshot a file."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bearing_rul.core.errors import InputError

CHANNELS = ("horizontal", "vertical")  # the last two columns
MAX_ROW_BYTES = 200  # the publishers' rows take under 45
BULK_FILES = 1000  # from about here on, loading the compiled parser pays


@dataclass(frozen=True)
class Shape:
    samples: int
    columns: int
    header_rows: int = 0


def first_row(path: Path) -> list[str]:
    """The fields of a file's first line."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        line = file.readline(MAX_ROW_BYTES)
    return [field.strip() for field in line.replace(";", ",").split(",")]


def read_column(paths: Sequence[Path], shape: Shape, channel: str) -> np.ndarray:
    """The samples of one channel, (files, samples) float32."""
    if channel not in CHANNELS:
        raise InputError(f"the channel must be {' or '.join(CHANNELS)}, got {channel!r}")
    column = shape.columns - len(CHANNELS) + CHANNELS.index(channel)
    snapshots = np.empty((len(paths), shape.samples), np.float32)
    rows: Iterable[int] = range(len(paths))
    loaded = "bearing_rul.datasets.plain_decimals" in sys.modules
    if not shape.header_rows and (loaded or len(paths) >= BULK_FILES):
        rows = _parse_plain(paths, shape, column, snapshots)
    with np.errstate(over="ignore"):
        for row in rows:
            snapshots[row] = _parse(paths[row], shape, column)
    return snapshots


def _parse_plain(paths: Sequence[Path], shape: Shape, column: int, out: np.ndarray) -> list[int]:
    """Fill the rows of plain files, with the same bits as `_parse`. Returns the other rows."""
    from bearing_rul.datasets.plain_decimals import WINDOW, parse_column

    buffer = bytearray((shape.samples + 2) * WINDOW)
    text = np.frombuffer(buffer, np.uint8)
    declined = []
    for row, path in enumerate(paths):
        with path.open("rb", buffering=0) as file:
            size = file.readinto(buffer)
        separator = ord(_separator(buffer))
        if not parse_column(text, size, separator, shape.columns, column, out[row]):
            declined.append(row)
    return declined


def _separator(text: bytes | bytearray) -> str:
    return ";" if b";" in text[:MAX_ROW_BYTES] else ","


def _parse(path: Path, shape: Shape, column: int) -> np.ndarray:
    import pyarrow
    from pyarrow import csv

    size = path.stat().st_size
    if size > shape.samples * MAX_ROW_BYTES:
        raise InputError(f"{path}: far too large for a snapshot of {shape.samples} samples")
    # Arrow's own memory: its reading thread may outlive the interpreter, so it holds no object.
    text = pyarrow.allocate_buffer(size)
    with path.open("rb") as file:
        text = text.slice(0, file.readinto(text))
    names = [str(index) for index in range(shape.columns)]
    try:
        table = csv.read_csv(
            pyarrow.BufferReader(text),
            csv.ReadOptions(column_names=names, skip_rows=shape.header_rows, use_threads=False),
            csv.ParseOptions(delimiter=_separator(text[:MAX_ROW_BYTES].to_pybytes())),
            csv.ConvertOptions(
                include_columns=[names[column]],
                column_types={names[column]: pyarrow.float64()},
                null_values=[],
            ),
        )
    except pyarrow.ArrowInvalid as error:
        raise InputError(f"{path}: cannot be read: {ascii(str(error))[1:-1]}") from None
    if len(table) != shape.samples:
        raise InputError(f"{path}: expected {shape.samples} samples, got {len(table)}")
    # to_numpy() would import pandas.
    return np.concatenate([np.from_dlpack(chunk) for chunk in table.column(0).chunks])
