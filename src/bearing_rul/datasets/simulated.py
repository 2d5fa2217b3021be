"""The simulated rig as a data set: written as PHM2012's files, and read by the same reader."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording
from bearing_rul.core.settings import Settings
from bearing_rul.datasets import phm2012, rig
from bearing_rul.datasets.lives import life_files, whole_life
from bearing_rul.datasets.raw_data import raw_folder, writing
from bearing_rul.reading.presets import PHM2012
from bearing_rul.runtime.progress import progress

SIMULATED = True
FULL_SCALE = 50_000  # the sensor's range, in thousandths of g
# PHM2012's three operating conditions: the speed, and a life as a share of the first one's.
CONDITIONS = ((30.0, 1.0), (27.5, 0.7), (25.0, 0.5))


class Source(Settings):
    seed: int = Field(ge=0)
    bearings: int = Field(ge=2, le=100)  # in each condition
    conditions: int = Field(default=1, ge=1, le=len(CONDITIONS))
    median_snapshots: int = Field(ge=rig.SHORTEST_LIFE, le=5000)


class _Life(NamedTuple):
    name: str
    number: int
    length: int  # in snapshots
    shaft_hz: float


def read(source: Source, channel: str) -> Iterator[tuple[Bearing, Recording]]:
    for name, paths in fetch(source).items():
        yield whole_life(name, PHM2012.read_files(paths, channel), PHM2012)


def failures(source: Source) -> dict[str, bool]:
    return {life.name: True for life in _lives(source)}


def conditions(source: Source) -> dict[str, str]:
    return {life.name: PHM2012.condition_of(life.name) for life in _lives(source)}


def unused(source: Source) -> tuple[str, ...]:
    return ()


def write_life(folder: Path, horizontal: np.ndarray, vertical: np.ndarray) -> None:
    """Write two channels in g, each (n, 2560), as one bearing's PHM2012 files."""
    folder.mkdir(parents=True)
    counts = np.rint(np.stack([horizontal, vertical], axis=1) * 1000).astype(np.int32)
    counts = counts.clip(-FULL_SCALE, FULL_SCALE)
    lowest = int(counts.min())
    # Formatting each value once is several times faster than formatting each sample.
    spelt = np.array([f",{c / 1000:g}" for c in range(lowest, int(counts.max()) + 1)], object)
    fields = np.full((counts.shape[2], 5), "\n", object)
    fields[:, 1] = [f"{row * 1e6 / PHM2012.sample_rate_hz:.0f}" for row in range(len(fields))]
    for index, channels in enumerate(counts):
        second = round(index * PHM2012.interval_s)
        fields[:, 0] = f"{second // 3600 % 24},{second // 60 % 60},{second % 60},"
        fields[:, 2:4] = spelt[channels.T - lowest]
        text = "".join(fields.ravel().tolist())
        (folder / phm2012.SPELLING.format(index + 1)).write_bytes(text.encode())


def fetch(source: Source) -> dict[str, list[Path]]:
    """Each bearing's files, simulated first if they are not there."""
    # Other settings or other code make another folder, so none is ever out of date.
    code = Path(__file__).read_bytes() + Path(rig.__file__).read_bytes()
    key = sha256(f"{source.model_dump_json()}{np.__version__}".encode() + code).hexdigest()
    folder = raw_folder("simulated") / key[:16]
    if not folder.exists():
        with writing(folder.parent) as staging:
            if not folder.exists():
                _simulate(source, staging)
                staging.rename(folder)
    try:
        return {
            life.name: life_files(folder / life.name, phm2012.FILE, phm2012.SPELLING, life.length)
            for life in _lives(source)
        }
    except (InputError, FileNotFoundError) as error:
        raise InputError(f"{error}. Delete {folder} to simulate it again") from None


def _lives(source: Source) -> list[_Life]:
    lives = []
    for place, (shaft_hz, share) in enumerate(CONDITIONS[: source.conditions]):
        median = round(source.median_snapshots * share)
        for index, length in enumerate(
            rig.lifetimes(source.seed + place, source.bearings, median), 1
        ):
            lives.append(
                _Life(f"Bearing{place + 1}_{index}", 1000 * place + index, length, shaft_hz)
            )
    return lives


def _simulate(source: Source, folder: Path) -> None:
    for name, number, length, shaft_hz in progress(_lives(source), "simulating"):
        rng = np.random.default_rng([source.seed, number])  # more bearings change no earlier one
        horizontal = rig.life(rng, length, sudden=number % 3 == 0, shaft_hz=shaft_hz)
        # Away from the load, the second sensor gets the same motion weaker and later.
        vertical = 0.6 * np.roll(horizontal, 3, axis=1) + rng.normal(0, 0.2, horizontal.shape)
        write_life(folder / name, horizontal, vertical)
