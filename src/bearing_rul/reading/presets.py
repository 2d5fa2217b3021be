"""What the publishers of the public data sets say of their files, so that users need not."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.reading.formats.any_file import read_table
from bearing_rul.reading.formats.dialect import Dialect
from bearing_rul.reading.formats.regular import parse_regular
from bearing_rul.reading.formats.table import Column, Table
from bearing_rul.reading.options import ReadOptions
from bearing_rul.reading.threads import read_each

CHANNELS = ("horizontal", "vertical")
MAX_ROW_BYTES = 200  # the publishers' rows take under 45


@dataclass(frozen=True)
class Preset:
    """CSV files of one known shape, a snapshot a file, in g."""

    name: str
    sample_rate_hz: float
    interval_s: float
    samples: int
    columns: tuple[str, ...]  # CHANNELS are the last two
    header_rows: int
    signature: str  # a pattern for a file's name, a slash, and its first line
    conditions: tuple[str, ...]  # the speed and load of Bearing1_*, Bearing2_* and so on

    def condition_of(self, bearing: str) -> str:
        by_prefix = {f"bearing{place}": name for place, name in enumerate(self.conditions, 1)}
        return by_prefix.get(bearing.lower().partition("_")[0], "")

    def recognises(self, path: Path) -> bool:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            line = "".join(file.readline(MAX_ROW_BYTES).replace(";", ",").split())
        return bool(re.fullmatch(self.signature, f"{path.name}/{line}", re.IGNORECASE))

    def read_files(self, paths: Sequence[Path], channel: str) -> np.ndarray:
        """One of CHANNELS, (files, samples) float32. Any file of another shape is refused."""
        snapshots = np.empty((len(paths), self.samples), np.float32)
        results = read_each(lambda path: self._whole(path, channel), paths, like=paths[0])
        with np.errstate(over="ignore"):
            for row, values in enumerate(results):
                snapshots[row] = values
        return snapshots

    def read_table(self, path: Path, channel: str) -> Table:
        """A file that may have been edited or damaged. Its columns include `channel`."""
        if (values := self._as_published(path, channel)) is not None:
            return Table(self.name, [Column(channel, values)])
        table = read_table(path)
        columns = table.columns
        if not self.header_rows and len(columns) == len(self.columns):
            columns = [replace(c, name=name) for c, name in zip(columns, self.columns, strict=True)]
        return table._replace(columns=columns)

    def complete(self, options: ReadOptions, paths: Sequence[Path], first: int) -> ReadOptions:
        """Add what is not given. `paths` are some of the files, and `first` the first's number."""
        channel = options.preferred_channel if options.channel is None else options.channel
        channel = CHANNELS[0] if channel is None else str(channel).strip().lower()
        # Each channel has the number 1 or 2, and that of its column.
        for place, name in enumerate(CHANNELS, 1):
            if channel in (str(place), str(self.columns.index(name) + 1)):
                channel = name
        options = options.model_copy(update={"channel": channel})
        # Files of another length have been reworked, and perhaps resampled.
        if all(self._as_published(path, CHANNELS[0]) is None for path in paths):
            return options
        interval_s = options.interval_s or self.interval_s
        published = {
            "sample_rate_hz": self.sample_rate_hz,
            "unit": "g",
            "never_stops": True,
            "condition": self.condition_of(paths[0].absolute().parent.name),
            "interval_s": interval_s,
            "number_step": None if options.interval_s else 1,
            "start_age_s": max(first - 1, 0) // (options.number_step or 1) * interval_s,
        }
        unsaid = {
            key: value for key, value in published.items() if key not in options.model_fields_set
        }
        return options.model_copy(update=unsaid)

    def _as_published(self, path: Path, channel: str) -> np.ndarray | None:
        if channel not in CHANNELS or not self.recognises(path):
            return None
        values = self._parse(path, channel)
        return values if values is not None and len(values) == self.samples else None

    def _whole(self, path: Path, channel: str) -> np.ndarray:
        values = self._parse(path, channel)
        if values is None:
            shape = f"{self.samples} rows of {len(self.columns)} numbers"
            raise InputError(f"{path}: cannot be read as {shape}")
        if len(values) != self.samples:
            raise InputError(f"{path}: expected {self.samples} samples, got {len(values)}")
        return values

    def _parse(self, path: Path, channel: str) -> np.ndarray | None:
        if path.stat().st_size > self.samples * MAX_ROW_BYTES:
            return None
        body = path.read_bytes().split(b"\n", self.header_rows)[-1]
        dialect = Dialect(";" if b";" in body[:MAX_ROW_BYTES] else ",", ".")
        place = self.columns.index(channel)
        parsed = parse_regular(body.removeprefix(BOM_UTF8), dialect, len(self.columns), [place])
        return parsed[place] if parsed else None


PHM2012 = Preset(
    name="PHM2012",
    sample_rate_hz=25_600.0,
    interval_s=10.0,
    samples=2560,
    columns=("hour", "minute", "second", "microsecond", *CHANNELS),
    header_rows=0,
    signature=r"acc_\d.*\.csv/\d+,\d+,\d+(,[^,]*){3}",
    conditions=("1800rpm_4000n", "1650rpm_4200n", "1500rpm_5000n"),
)
XJTU_SY = Preset(
    name="XJTU-SY",
    sample_rate_hz=25_600.0,
    interval_s=60.0,
    samples=32_768,
    columns=CHANNELS,
    header_rows=1,
    signature=r".*\.csv/horizontal_vibration_signals,vertical_vibration_signals",
    conditions=("35hz_12kn", "37.5hz_11kn", "40hz_10kn"),
)


def find_preset(paths: Sequence[Path]) -> Preset | None:
    """The preset that recognises any of the files."""
    return next((p for p in (PHM2012, XJTU_SY) if any(map(p.recognises, paths))), None)
