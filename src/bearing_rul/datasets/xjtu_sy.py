"""XJTU-SY: 15 bearings run to failure under three conditions (Wang, Lei, Li and Li, 2020).

A file has one header row, and the columns horizontal and vertical.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.recording import Recording
from bearing_rul.core.settings import Settings
from bearing_rul.datasets.lives import describe, whole_life
from bearing_rul.datasets.published import Mirror, Publication, locate
from bearing_rul.datasets.snapshot_csv import Shape, first_row, read_column

SIMULATED = False
SAMPLE_RATE_HZ = 25_600.0
INTERVAL_S = 60.0
SHAPE = Shape(samples=32_768, columns=2, header_rows=1)
HEADER = ["horizontal_vibration_signals", "vertical_vibration_signals"]

# The snapshots of bearings 1 to 5 under each operating condition.
CONDITIONS = {
    1: (123, 161, 158, 122, 52),  # 35Hz12kN
    2: (491, 161, 533, 42, 339),  # 37.5Hz11kN
    3: (2538, 2496, 371, 1515, 114),  # 40Hz10kN
}


class Source(Settings):
    bearings: tuple[str, ...] = Field(min_length=1)
    mirrors: tuple[Mirror, ...]

    @field_validator("bearings")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return PUBLICATION.check_names(names)


def is_snapshot(path: Path) -> bool:
    return path.suffix.lower() == ".csv" and [name.lower() for name in first_row(path)] == HEADER


def read_files(paths: Sequence[Path], channel: str) -> np.ndarray:
    """The `horizontal` or `vertical` samples in g, (files, 32768) float32."""
    return read_column(paths, SHAPE, channel)


def fetch(source: Source) -> dict[str, Any]:
    files = locate(PUBLICATION, source.bearings, source.mirrors)
    return {"bearings": {name: describe(paths) for name, paths in files.items()}}


def read(source: Source, channel: str) -> Iterator[tuple[Bearing, Recording]]:
    for name, paths in locate(PUBLICATION, source.bearings, source.mirrors).items():
        snapshots = read_files(paths, channel)
        yield whole_life(name, snapshots, sample_rate_hz=SAMPLE_RATE_HZ, interval_s=INTERVAL_S)


def failures(source: Source) -> dict[str, bool]:
    return dict.fromkeys(sorted(source.bearings), True)


def unused(source: Source) -> tuple[str, ...]:
    return tuple(name for name in PUBLICATION.counts if name not in source.bearings)


PUBLICATION = Publication(
    dataset="xjtu_sy",
    counts={
        f"Bearing{condition}_{index}": count
        for condition, counts in CONDITIONS.items()
        for index, count in enumerate(counts, 1)
    },
    file=re.compile(r"(\d+).*\.csv", re.IGNORECASE),
    spelling="{}.csv",
    verify=lambda name, paths: read_files(paths, "horizontal"),
    by_hand=(
        "XJTU-SY's ZIP archive (5.4 GB), or the folders unpacked from the authors' RAR volumes "
        "(see https://biaowang.tech/xjtu-sy-bearing-datasets/),"
    ),
    in_parts=True,
)
