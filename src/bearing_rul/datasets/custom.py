"""The user's own bearings, as data/custom/fleet.yaml describes them."""

import logging
import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import Field

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.project import CUSTOM, workspace
from bearing_rul.core.recording import NEW_BEARING, Recording
from bearing_rul.core.settings import Settings
from bearing_rul.dsp.resample import RATE_TOLERANCE, conform, resampled_length
from bearing_rul.fleet.bearing import FleetBearing
from bearing_rul.fleet.fleet import Fleet, read_fleet
from bearing_rul.fleet.likeness import Likeness
from bearing_rul.fleet.twins import Twins
from bearing_rul.reading.folder import NoSnapshotsError, all_files
from bearing_rul.reading.names import may_be_read
from bearing_rul.reading.quality import mostly_broken
from bearing_rul.reading.reader import Reader, of_waveforms
from bearing_rul.reading.values import plain_name

SIMULATED = False
MIN_FAILURES = 3  # one to score, and two to learn how lives differ
LEAST_SHARE = 0.5  # of the usual sample rate and snapshot duration, that a bearing must have

log = logging.getLogger(__name__)


class Source(Settings):
    """All else is said in fleet.yaml."""

    kind: str | None = Field(default=None, alias="class")  # the one to train on


def fetch(source: Source) -> dict[str, list[Path]]:
    """fleet.yaml is among each bearing's files, as it says how to read them."""
    fleet = _fleet(source)
    return {entry.name: [fleet.path, *_files_of(entry)] for entry in fleet.bearings}


def _files_of(entry: FleetBearing) -> list[Path]:
    folder = entry.folder
    if not folder.is_dir():
        return [folder] if folder.exists() else []
    names = all_files(folder, entry.options.other_folders)
    return [folder / name for name in names if may_be_read(name)]


def read(source: Source, channel: str) -> Iterator[tuple[Bearing, Recording]]:
    """Each bearing that can be learnt from, at their lowest sample rate and shortest snapshot."""
    selection, twins, likeness = _Selection(_fleet(source)), Twins(), Likeness()
    # Opening them all first also finds a missing option before the long read.
    readers = selection.without_outliers(selection.opened(channel))
    rate_hz, samples = _common_shape([reader for _, reader in readers])
    for entry, reader in readers:
        try:
            parts = entry.batches(reader)
            recording = Recording.join(
                [conform(p, sample_rate_hz=rate_hz, samples=samples) for p in parts]
            )
            bearing, recording = _bearing(entry, reader, recording), _last_bearing(recording)
        except InputError as error:
            selection.leave_out(entry, error)
        else:
            twins.add(recording)
            likeness.add(entry, recording, bearing.life_s)
            yield bearing, recording
        reader.forget()
    likeness.check()


class _Selection:
    """Leaves bearings out by name, as long as enough failures remain."""

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._failures = sum(entry.status == "failed" for entry in fleet.bearings)

    def leave_out(self, entry: FleetBearing, cause: InputError | str) -> None:
        """A failure is too precious to lose to a fault that its owner can mend."""
        if entry.status == "failed":
            if isinstance(cause, InputError) and not isinstance(cause, NoSnapshotsError):
                raise cause
            self._failures -= 1
        message = f"{entry.name!r} is left out of training: {cause}"
        if self._failures < MIN_FAILURES:
            raise InputError(f"{message}. That leaves fewer than {MIN_FAILURES} failed bearings")
        log.warning("warning: %s", message)

    def opened(self, channel: str) -> list[tuple[FleetBearing, Reader]]:
        readers = []
        for entry in self._fleet.bearings:
            try:
                reader = of_waveforms(entry.on_sensor(channel).reader(channel=channel), "training")
                if not reader.in_g:
                    raise InputError(reader.missing_unit("no model can learn its levels"))
                if len(reader.series.names) < 2:
                    raise NoSnapshotsError(f"{entry.folder}: it has only one snapshot")
            except InputError as error:
                self.leave_out(entry, error)
            else:
                reader.forget()
                readers.append((entry, reader))
        return readers

    def without_outliers(
        self, readers: list[tuple[FleetBearing, Reader]]
    ) -> list[tuple[FleetBearing, Reader]]:
        """Without those that would cost all the others much of their band or their length."""
        failed = [reader for entry, reader in readers if entry.status == "failed"]
        usual_hz = statistics.median_high(reader.sample_rate_hz for reader in failed)
        usual_s = statistics.median_high(map(_duration_s, failed))
        least = LEAST_SHARE * (1 - RATE_TOLERANCE)
        kept = []
        for entry, reader in readers:
            rate_hz, duration_s = reader.sample_rate_hz, _duration_s(reader)
            if rate_hz < least * usual_hz:
                self.leave_out(
                    entry, f"its sample rate is {rate_hz:g} Hz, and the usual {usual_hz:g} Hz"
                )
            elif duration_s < least * usual_s:
                self.leave_out(
                    entry, f"its snapshots last {duration_s:.3g} s, and the usual {usual_s:.3g} s"
                )
            else:
                kept.append((entry, reader))
        return kept


def _duration_s(reader: Reader) -> float:
    return reader.samples / reader.sample_rate_hz


def _common_shape(readers: list[Reader]) -> tuple[float, int]:
    slowest = min(readers, key=lambda reader: reader.sample_rate_hz)
    shortest, rate_hz = min(readers, key=_duration_s), slowest.sample_rate_hz
    samples = min(
        resampled_length(r.samples, from_hz=r.sample_rate_hz, to_hz=rate_hz) for r in readers
    )
    if any((reader.sample_rate_hz, reader.samples) != (rate_hz, samples) for reader in readers):
        message = "all bearings are brought to %g Hz, as %r has, and to %d samples, as %r has"
        log.warning(message, rate_hz, slowest.name, samples, shortest.name)
    return rate_hz, samples


def failures(source: Source) -> dict[str, bool]:
    return {entry.name: entry.status == "failed" for entry in _fleet(source).bearings}


def conditions(source: Source) -> dict[str, str]:
    return {entry.name: entry.options.condition for entry in _fleet(source).bearings}


def unused(source: Source) -> tuple[str, ...]:
    return ()


def _fleet(source: Source) -> Fleet:
    fleet = _of_one_class(read_fleet(workspace() / CUSTOM / "fleet.yaml"), source.kind)
    failures = sum(entry.status == "failed" for entry in fleet.bearings)
    if failures < MIN_FAILURES:
        raise InputError(
            f"{fleet.path}: training and scoring need at least {MIN_FAILURES} bearings with"
            f" `status: failed`; it has {failures}, so {MIN_FAILURES - failures} more must fail"
            " first. `bearing-rul diagnose` needs none"
        )
    for entry in fleet.bearings:
        if entry.status == "failed" and not entry.folder.exists():
            raise InputError(f"{fleet.path}: bearing {entry.name!r}: {entry.folder} does not exist")
    return fleet


def _of_one_class(fleet: Fleet, wanted: str | None) -> Fleet:
    """A model learns one law of lifetimes, and those of two classes are never pooled."""
    classes = {entry.kind for entry in fleet.bearings}
    if wanted is None and len(classes) == 1:
        return fleet
    chosen = [entry for entry in fleet.bearings if wanted and entry.kind == plain_name(wanted)]
    if not chosen:
        names = ", ".join(sorted(repr(kind) if kind else "none" for kind in classes))
        raise InputError(
            f"{fleet.path}: its bearings' classes are {names}, and a model trains on one; name it"
            " in params.yaml, as `datasets.custom.class`"
        )
    return fleet.model_copy(update={"bearings": tuple(chosen)})


def _last_bearing(recording: Recording) -> Recording:
    """`status` speaks of the one that was fitted last."""
    return recording[np.flatnonzero(np.isin(recording.event, NEW_BEARING)).max(initial=0) :]


def _bearing(entry: FleetBearing, reader: Reader, recording: Recording) -> Bearing:
    steps_s = np.diff(recording.age_s[recording.usable])
    if not (steps_s > 0).any() or mostly_broken(recording.quality):
        found = ", ".join(sorted(set(recording.quality.tolist())))
        quiet = f". If the machine ran but is quiet, give {entry.options.spell('stopped_below')}"
        raise NoSnapshotsError(
            f"{entry.folder}: {recording.usable.sum()} of {len(recording)} snapshots are usable"
            f" (their quality: {found}), too few to learn from{quiet if 'stopped' in found else ''}"
        )
    return Bearing(
        name=entry.name,
        failed=entry.status == "failed",
        life_s=entry.life_s(reader, recording),
        interval_s=float(np.median(steps_s[steps_s > 0])),
        condition=recording.condition,
    )
