"""Whole lives on disk, as test rigs publish them: a folder a bearing, numbered files in it."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording
from bearing_rul.reading.presets import Preset
from bearing_rul.reading.standstill import Inspector

BEARING = re.compile(r"Bearing\d_\d+", re.IGNORECASE)
MAX_DEPTH = 8


def walk(folder: Path, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """The files and bearings' folders under `folder`, without looking into the latter."""
    if depth == 0 or not (folder.is_dir() and os.access(folder, os.R_OK | os.X_OK)):
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__MACOSX")):
            continue
        if path.is_dir() and not BEARING.fullmatch(path.name):
            yield from walk(path, depth - 1)
        else:
            yield path


def numbered(folder: Path, pattern: re.Pattern[str]) -> list[tuple[int, str]]:
    """The number and name of each snapshot file, in order."""
    with os.scandir(folder) as entries:
        matches = [pattern.fullmatch(entry.name) for entry in entries]
    return sorted((int(match[1]), match[0]) for match in matches if match)


def life_files(folder: Path, pattern: re.Pattern[str], spelling: str, count: int) -> list[Path]:
    """The files numbered 1 to `count`; `spelling` makes a file's name of its number."""
    names: dict[int, str] = {}
    for number, name in numbered(folder, pattern):
        if number in names:
            raise InputError(f"{folder}: {names[number]} and {name} have the same number")
        if not 1 <= number <= count:
            raise InputError(f"{folder / name}: this bearing's snapshots run from 1 to {count}")
        names[number] = name
    if missing := [number for number in range(1, count + 1) if number not in names]:
        more = f", and {len(missing) - 1} more of {count} files" if len(missing) > 1 else ""
        raise InputError(f"{folder / spelling.format(missing[0])} is missing{more}")
    return [folder / name for name in names.values()]


def whole_life(name: str, snapshots: np.ndarray, preset: Preset) -> tuple[Bearing, Recording]:
    """Age comes from the file's number, since the rigs' clocks are not always right."""
    number = np.arange(1, len(snapshots) + 1, dtype=np.int64)
    age_s = (number - 1) * preset.interval_s
    condition, rate_hz = preset.condition_of(name), preset.sample_rate_hz
    bearing = Bearing(
        name=name,
        failed=True,
        life_s=float(age_s[-1]),
        interval_s=preset.interval_s,
        condition=condition,
    )
    # A rig never stops, so each snapshot is judged apart from those before it.
    inspector = partial(Inspector, sample_rate_hz=rate_hz)
    quality = np.array([inspector()(snapshot) for snapshot in snapshots])
    return bearing, Recording(name, rate_hz, number, age_s, quality, snapshots, condition=condition)
