"""One column of CSV files whose shape is known in advance, a snapshot a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bearing_rul.core.errors import InputError

CHANNELS = ("horizontal", "vertical")  # the last two columns
MAX_ROW_BYTES = 200  # the publishers' rows take under 45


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
    for row, path in enumerate(paths):
        with np.errstate(over="ignore"):
            snapshots[row] = _parse(path, shape, column)
    return snapshots


def _parse(path: Path, shape: Shape, column: int) -> np.ndarray:
    import pyarrow
    from pyarrow import csv

    if path.stat().st_size > shape.samples * MAX_ROW_BYTES:
        raise InputError(f"{path}: far too large for a snapshot of {shape.samples} samples")
    text = path.read_bytes()
    names = [str(index) for index in range(shape.columns)]
    try:
        table = csv.read_csv(
            pyarrow.BufferReader(text),
            csv.ReadOptions(column_names=names, skip_rows=shape.header_rows, use_threads=False),
            csv.ParseOptions(delimiter=";" if b";" in text[:MAX_ROW_BYTES] else ","),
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
