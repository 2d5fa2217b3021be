"""PHM2012: 17 bearings run to failure on FEMTO-ST's PRONOSTIA rig (Nectoux et al., 2012).

A file has no header, and the columns hour, minute, second, microsecond, horizontal, vertical.
"""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field, field_validator

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording
from bearing_rul.core.settings import Settings
from bearing_rul.datasets.lives import describe, whole_life
from bearing_rul.datasets.phm2012_cuts import CUTS
from bearing_rul.datasets.published import Mirror, Publication, locate
from bearing_rul.datasets.snapshot_csv import Shape, first_row, read_column

SIMULATED = False
SAMPLE_RATE_HZ = 25_600.0
INTERVAL_S = 10.0
SHAPE = Shape(samples=2560, columns=6)
FILE = re.compile(r"acc_(\d+).*\.csv", re.IGNORECASE)  # so that "acc_00001 (1).csv" is noticed
SPELLING = "acc_{:05}.csv"

# Each bearing's snapshots, and the digest() of its horizontal samples.
LIVES = {
    "Bearing1_1": (2803, "dc4975fcd8abc602"),
    "Bearing1_2": (871, "d6bbee737ed83859"),
    "Bearing1_3": (2375, "97be0351e6f6c9bb"),
    "Bearing1_4": (1428, "6c59f591d575f813"),
    "Bearing1_5": (2463, "4fcfc6e7c5d0fde0"),
    "Bearing1_6": (2448, "d8dfc01d43a58662"),
    "Bearing1_7": (2259, "bd99e46e67ce7f2d"),
    "Bearing2_1": (911, "7c10c0aa8b620c0d"),
    "Bearing2_2": (797, "0a9ee6b2e36c62cf"),
    "Bearing2_3": (1955, "12ed22cbfa413da8"),
    "Bearing2_4": (751, "47a5a4f3c7784d1a"),
    "Bearing2_5": (2311, "58b7f320e13c5647"),
    "Bearing2_6": (701, "da71e21a14eadbdf"),
    "Bearing2_7": (230, "178a8ba858bc1dbb"),
    "Bearing3_1": (515, "4489efa98bbd7de9"),
    "Bearing3_2": (1637, "bf50f1d12aa821b5"),
    "Bearing3_3": (434, "3467a800af9fab6d"),
}


class Source(Settings):
    bearings: tuple[str, ...] = Field(min_length=1)
    mirrors: tuple[Mirror, ...]

    @field_validator("bearings")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return PUBLICATION.check_names(names)


def is_snapshot(path: Path) -> bool:
    if not FILE.fullmatch(path.name):
        return False
    row = first_row(path)
    return len(row) == SHAPE.columns and all(clock.isdecimal() for clock in row[:3])


def read_files(paths: Sequence[Path], channel: str) -> np.ndarray:
    """The `horizontal` or `vertical` samples in g, (files, 2560) float32."""
    return read_column(paths, SHAPE, channel)


def fetch(source: Source) -> dict[str, Any]:
    files = locate(PUBLICATION, source.bearings, source.mirrors)
    return {"bearings": {name: describe(paths) for name, paths in files.items()}}


def read(source: Source, channel: str) -> Iterator[tuple[Bearing, Recording]]:
    for name, paths in locate(PUBLICATION, source.bearings, source.mirrors).items():
        horizontal = _verified(name, paths)
        snapshots = horizontal if channel == "horizontal" else read_files(paths, channel)
        yield whole_life(name, snapshots, sample_rate_hz=SAMPLE_RATE_HZ, interval_s=INTERVAL_S)


def failures(source: Source) -> dict[str, bool]:
    return dict.fromkeys(sorted(source.bearings), True)


def unused(source: Source) -> tuple[str, ...]:
    return tuple(name for name in PUBLICATION.counts if name not in source.bearings)


def digest(snapshots: np.ndarray) -> str:
    """A hash of the samples in whole thousandths of g, however a mirror spells them."""
    total = sha256()
    with np.errstate(invalid="ignore", over="ignore"):
        for start in range(0, len(snapshots), 32):
            total.update(np.rint(snapshots[start : start + 32] * 1000).astype("<i4").data)
    return total.hexdigest()[:16]


def _verified(name: str, paths: list[Path]) -> np.ndarray:
    """The horizontal samples, if they are the published ones."""
    snapshots = read_files(paths, "horizontal")
    if digest(snapshots) != LIVES[name][1]:
        finite = np.isfinite(snapshots).all(axis=1)
        culprit = paths[0].parent if finite.all() else paths[int(finite.argmin())]
        raise InputError(
            f"{culprit}: the horizontal samples are not those published for {name}. "
            "Replace the bearing's folder with an unchanged copy"
        )
    return snapshots


PUBLICATION = Publication(
    dataset="phm2012",
    counts={name: count for name, (count, _) in LIVES.items()},
    file=FILE,
    spelling=SPELLING,
    verify=_verified,
    by_hand="PHM2012's ZIP archive (1.2 GB), or its folders Learning_set and Full_Test_Set,",
    truncated={name: cut.snapshot for name, cut in CUTS.items()},
)
