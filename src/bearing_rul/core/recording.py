"""One bearing's snapshots, or their features, in time order. Neither holds a label."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.core.files import read_arrays, write_arrays

QUALITIES = ("ok", "clipped", "non_finite", "dead_sensor", "stopped")
USABLE = ("ok", "clipped")
# Events. The user declares a new bearing or baseline; a start from rest is found in the levels.
NEW_BEARING, BASELINE, STARTED = ("replaced", "failed"), "baseline", "started"
TREND_NAMES = ("rms_g", "peak_g", "kurtosis", "rpm", "load")  # the columns of the kind `trend`
_NOT_SAVED = ("event", "pulse_times_s")


@dataclass(frozen=True, eq=False)
class Timeline:
    """Rows in time order, one a snapshot. Every array field has one entry a row."""

    name: str
    sample_rate_hz: float
    number: np.ndarray  # (n,) int64: the number in the file's name, or its place from 1
    age_s: np.ndarray  # (n,) float64: operating time since the bearing was fitted
    quality: np.ndarray  # (n,) str, each one of QUALITIES
    # False where nobody has given the unit: only ratios of the values then mean anything.
    in_g: bool = field(default=True, kw_only=True)
    condition: str = field(default="", kw_only=True)  # the operating condition, where one is known
    # (n,) str: the event just before each row, or "". It is not saved.
    event: np.ndarray = field(default_factory=lambda: np.array([]), kw_only=True)

    def __post_init__(self) -> None:
        if not len(self.event):
            object.__setattr__(self, "event", np.full(len(self), ""))

    def __len__(self) -> int:
        return len(self.age_s)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    @property
    def usable(self) -> np.ndarray:
        """Which rows say something about the bearing."""
        return (self.quality[:, None] == USABLE).any(axis=1)

    def spells(self) -> list[slice]:
        """The rows from each event to the next. A bearing is judged afresh in each."""
        starts = np.flatnonzero(self.event[1:] != "") + 1
        return [slice(*ends) for ends in pairwise([0, *starts.tolist(), len(self)])]

    def timeline(self) -> "Timeline":
        """Without the samples or features."""
        return Timeline(**{f.name: getattr(self, f.name) for f in fields(Timeline)})

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Consecutive parts of one timeline, as one."""
        joined = parts[0]._arrays()
        for name in joined:
            joined[name] = np.concatenate([getattr(part, name) for part in parts])
        return replace(parts[0], **joined)

    def save(self, path: Path) -> None:
        arrays = self._arrays()
        header = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in arrays}
        arrays = {name: array for name, array in arrays.items() if name not in _NOT_SAVED}
        arrays["quality"] = np.array([QUALITIES.index(q) for q in self.quality], np.uint8)
        write_arrays(path, arrays, header)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, header = read_arrays(path)
        arrays["quality"] = np.array(QUALITIES)[arrays["quality"]]
        return cls(**(header | arrays))

    def _arrays(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}


@dataclass(frozen=True, eq=False)
class Recording(Timeline):
    """One channel of one bearing's vibration."""

    snapshots: np.ndarray  # (n, samples) float32, in g; as stored unless `in_g`
    # (n,): the speed as logged or by a tachometer; NaN where the file gives none.
    rpm: np.ndarray | None = field(default=None, kw_only=True)
    # (n,) of arrays or None: a tachometer's pulses, from the first sample. They are not saved.
    pulse_times_s: np.ndarray | None = field(default=None, kw_only=True)
    pulses: int | None = field(default=None, kw_only=True)  # a turn


@dataclass(frozen=True, eq=False)
class FeatureTable(Timeline):
    """One kind of features of a recording, with what is needed to compute them again."""

    values: np.ndarray  # (n, features) float32; NaN in rows that are not usable
    kind: str
    settings: dict[str, Any]
    samples: int  # the length of the snapshots
    channels: int = field(default=1, kw_only=True)  # each one's features follow the one's before
    image: Sequence[int] = field(default=(), kw_only=True)  # their shape, if they are not flat

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one row, unflattened: (channels, features) or (channels, height, width)."""
        return self.channels, *(self.image or [self.values.shape[1] // self.channels])


def same_rows(channels: Sequence[Recording]) -> list[Recording]:
    """One bearing's channels, each with the worst quality of a row, and the first one's ages."""
    first, *others = channels
    if not others:
        return [first]
    for place, other in enumerate(others, 1):
        shapes = [(one.sample_rate_hz, one.snapshots.shape) for one in (first, other)]
        if shapes[0] != shapes[1] or not np.array_equal(first.number, other.number):
            raise InputError(f"{first.name}: its channels differ in snapshots, rate or length")
        twins = (np.array_equal(one.snapshots, other.snapshots) for one in channels[:place])
        if other.usable.any() and any(twins):
            raise InputError(
                f"{first.name}: two of its channels are the same samples; each needs a column"
                " of its name"
            )
    worst = np.max([[QUALITIES.index(word) for word in one.quality] for one in channels], axis=0)
    quality = np.array(QUALITIES)[worst.astype(int)]
    return [replace(first, snapshots=one.snapshots, quality=quality) for one in channels]
