"""Reading one bearing's snapshot files: the entry point for a user's own recordings."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable, Recording
from bearing_rul.reading.ages import Calendar
from bearing_rul.reading.contents import Entry, of_parts, with_stated_times
from bearing_rul.reading.files import Files, only_snapshot
from bearing_rul.reading.folder import NoSnapshotsError, list_files
from bearing_rul.reading.operation import Operation
from bearing_rul.reading.options import ReadOptions, checked
from bearing_rul.reading.ordering import put_in_order
from bearing_rul.reading.presets import find_preset
from bearing_rul.reading.quality import look_at
from bearing_rul.reading.scaling import unit_by_gravity
from bearing_rul.reading.shaft import Shaft, speeds_of
from bearing_rul.reading.standard import Standard
from bearing_rul.reading.strays import NoSeriesError
from bearing_rul.reading.trends.finding import find_tables
from bearing_rul.reading.trends.reader import TrendReader
from bearing_rul.reading.vibration import Snapshot

BATCH_SAMPLES = 2**22
BATCH_SNAPSHOTS = 1024
MAX_WARNINGS = 10
FIRST_FILES = 100  # one of them must be readable
PROBED = 5  # snapshots that show what kind of files a folder holds

log = logging.getLogger(__name__)


def read_recording(path: str | Path, **options: Any) -> Recording | FeatureTable:
    """One bearing's vibration, from a snapshot file or a folder of them.

    A trend table gives a `FeatureTable` of the kind `trend`; `bearing` picks one of several in it.

    The keywords are the fields of `ReadOptions`: above all `sample_rate_hz`, `channel` (a name, or
    a column from 1), `interval_s`, `unit` and `start_age_s`. What the files state need not be
    given, and what is neither stated nor given raises an `InputError`. Only the unit may stay
    unknown: the samples are then as stored, and `in_g` is False.
    """
    reader = open_reader(Path(path), checked(ReadOptions, options))
    if isinstance(reader, TrendReader):
        return next(reader.batches())
    if not reader.in_g:
        log.warning("warning: %s", reader.missing_unit("its samples are as stored, and not in g"))
    return Recording.join(list(reader.batches()))


def open_reader(path: Path, options: ReadOptions, name: str | None = None) -> "AnyReader":
    """For whichever `path` holds: waveforms, or trend tables. `name` is a fleet's for it."""
    tables, others = find_tables(path, options)
    if tables:
        return TrendReader(path, tables, others, options, name)
    reader = Reader(path, options, name)
    if options.bearing or options.shares_table:
        raise InputError(
            f"{path}: it is no trend table, so it holds one bearing. --bearing needs a fleet file,"
            " in which each bearing has its own folder, `channel`, `files` or `rows`"
        )
    return reader


def of_waveforms(reader: "AnyReader", job: str) -> "Reader":
    """The reader, unless it has only a trend. `job` is what needs more, such as `a diagnosis`."""
    if isinstance(reader, TrendReader):
        raise InputError(
            f"{reader.path}: it is a trend table, and {job} needs waveforms. The built-in model"
            " takes it: `bearing-rul predict PATH`, with no model"
        )
    return reader


class Reader:
    """A recording whose snapshots are listed and put in order. The first few have been read."""

    def __init__(self, path: Path, options: ReadOptions, name: str | None = None) -> None:
        self.path, self.name = path, name or Path(os.path.realpath(path)).name
        if options.pulses and not options.tach:
            option = options.spell("pulses")
            raise InputError(f"{path}: {option} needs {options.spell('tach')}, the pulses' column")
        self.listing = list_files(path, options)
        folder = self.listing.folder
        with self._naming_the_path(NoSeriesError):
            self.series = put_in_order(self.listing.files, options)
        first_paths = (folder / name for name in self.series.names[: 2 * PROBED])
        probed = [file for file in first_paths if os.access(file, os.R_OK)]
        self.preset = find_preset(probed)
        self.given = options  # without what a preset adds
        if self.preset:
            options = self.preset.complete(options, probed, self.series.numbers[0])
        self.options = options
        self._files = Files(folder, options, self.preset)
        self.parts: list[int] | None = None  # each snapshot's place, in files that hold several
        probes = self._probe()
        self.standard = Standard.of(probes, options)
        self.sample_rate_hz, self.samples = self.standard.rate.hz, self.standard.samples
        self.in_g = self.standard.in_g
        self.batch_size = min(max(BATCH_SAMPLES // self.samples, 1), BATCH_SNAPSHOTS)
        first = self.standard.path.relative_to(folder).as_posix()
        self.several = len(self._files.first(first)) > 1  # whether a file holds several snapshots
        self._timed = len({snapshot.start for _, snapshot in probes} - {""}) > 1
        if not options.place_later:
            self.place(self._entries)

    def place(self, entries: Callable[[], list[Entry]]) -> None:
        """Settle the times. Files that hold several snapshots or state times give `entries`."""
        series, options = self.series, self.options
        needs_times = self._timed and not (series.times or options.number_step)
        within = entries() if self.several or needs_times else []
        with self._naming_the_path():
            if self.several:
                self.series, within = of_parts(within, options)
                self.parts = [entry.part for entry in within]
            elif needs_times:
                self.series = with_stated_times(series, within, options)
            self.calendar = Calendar(self.series, options)
            self._refuse_a_late_start()

    def operate(self) -> Operation:
        """Start to follow the machine's running, from the first snapshot on."""
        with self._naming_the_path():
            self.operation = Operation(self.series, self.calendar, self.options, in_g=self.in_g)
        return self.operation

    def batches(self, count: int | None = None) -> Iterator[Recording]:
        """The first `count` snapshots, or all of them."""
        for warning in self.calendar.warnings:
            log.warning("warning: %s: %s", self.path, warning)
        self.operate()
        folder = self.listing.folder
        total, warned = len(self.series.names[:count]), 0
        for start in range(0, total, self.batch_size):
            rows = range(start, min(start + self.batch_size, total))
            snapshots = np.empty((len(rows), self.samples), np.float32)
            looks, shafts = [], []
            for row, samples, snapshot in zip(rows, snapshots, self._snapshots(rows), strict=True):
                self.standard.check(folder / self.series.names[row], snapshot)
                warning = self.standard.fill(samples, snapshot)
                if warning and (warned := warned + 1) <= MAX_WARNINGS:
                    log.warning("warning: %s: %s", folder / self.where(row), warning)
                looks.append(look_at(samples, sample_rate_hz=self.sample_rate_hz, in_g=self.in_g))
                shafts.append(snapshot.shaft)
            quality, age_s, event = self.operation.advance(looks)
            yield Recording(
                self.name,
                self.sample_rate_hz,
                np.array(self.series.numbers[rows.start : rows.stop], np.int64),
                age_s,
                quality,
                snapshots,
                in_g=self.in_g,
                event=event,
                condition=self.options.condition,
                **self.speeds(shafts),
            )
        if warned > MAX_WARNINGS:
            log.warning("warning: %s: %d snapshots have such faults in all", self.path, warned)

    def alone(self, row: int) -> Recording:
        """One usable snapshot, read again from its file. Its age is not known."""
        (snapshot,) = self._snapshots(range(row, row + 1))
        samples = np.empty((1, self.samples), np.float32)
        if self.standard.fill(samples[0], snapshot) and np.isnan(samples).any():
            raise InputError(f"{self.listing.folder / self.where(row)}: it can no longer be read")
        keys = np.array([self.series.numbers[row]]), np.array([np.nan]), np.array(["ok"])
        speeds = self.speeds([snapshot.shaft])
        return Recording(self.name, self.sample_rate_hz, *keys, samples, in_g=self.in_g, **speeds)

    def speeds(self, shafts: Sequence[Shaft]) -> dict[str, Any]:
        """The keywords that give a `Recording` the speeds of its snapshots' `shaft`s."""
        rate_hz, samples = self.sample_rate_hz, self.samples
        return speeds_of(shafts, self.options, sample_rate_hz=rate_hz, samples=samples)

    def where(self, row: int) -> str:
        """The file's name, and the snapshot's number if it holds several."""
        part = f", snapshot {self.series.numbers[row]}" if self.parts else ""
        return self.series.names[row] + part

    def forget(self) -> None:
        """Free the snapshots that were read in advance."""
        self._files.forget()

    def missing_unit(self, consequence: str) -> str:
        """The message for a recording that is not `in_g`."""
        unit = unit_by_gravity(self.standard.first.samples)
        hint = f" (its steady offset looks like gravity in {unit})" if unit else ""
        option = self.options.spell("unit")
        return f"{self.path}: no unit is stated, so {consequence}; give {option}{hint}"

    def _probe(self) -> list[tuple[Path, Snapshot]]:
        probes: list[tuple[Path, Snapshot]] = []
        faults = []
        for place, name in enumerate(self.series.names[:FIRST_FILES]):
            if len(probes) >= PROBED or (probes and place >= 2 * PROBED):
                break
            for snapshot in self._files.first(name):
                path = self.listing.folder / name
                if snapshot.fault:
                    faults.append(f"{path}: {snapshot.fault}")
                else:
                    probes.append((path, snapshot))
        if not probes:
            others = f", and {len(faults) - 1} more cannot be read either" * (len(faults) > 1)
            error = NoSnapshotsError if all(f.endswith("is empty") for f in faults) else InputError
            raise error(f"{faults[0]}{others}")
        return probes[:PROBED]

    def _entries(self) -> list[Entry]:
        """Read every file in advance."""
        names, entries = self.series.names, []
        for start in range(0, len(names), self.batch_size):
            batch = names[start : start + self.batch_size]
            for name, snapshots in zip(batch, self._files.each(batch), strict=True):
                parts = enumerate(snapshots if self.several else [only_snapshot(snapshots)])
                entries += [Entry(name, part, s.label, s.start, s.start_s) for part, s in parts]
        return entries

    def _refuse_a_late_start(self) -> None:
        options, first = self.options, self.series.first_number or 0
        is_one_file = self.path.is_file() and len(self.series.names) == 1
        said = "start_age_s" in options.model_fields_set or not options.need_start_age
        if options.need_age and first > (options.number_step or 1) and not (said or is_one_file):
            raise InputError(
                f"its first snapshot, in {self.series.names[0]}, has the number {first}, so the"
                f" bearing may not have been new; give {options.spell('start_age')}, its operating"
                " time then (0 if it was new)"
            )

    def _snapshots(self, rows: range) -> Iterator[Snapshot]:
        names = self.series.names
        runs = [(name, list(run)) for name, run in groupby(rows, names.__getitem__)]
        files = self._files.each([name for name, _ in runs])
        for (_, run), snapshots in zip(runs, files, strict=True):
            if self.parts:
                yield from (snapshots[self.parts[row]] for row in run)
            else:
                yield only_snapshot(snapshots)

    @contextmanager
    def _naming_the_path(self, kind: type[InputError] = InputError) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise kind(f"{self.path}: {error}") from None


AnyReader = Reader | TrendReader
