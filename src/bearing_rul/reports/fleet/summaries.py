"""A snapshot's summary: all that a survey needs of it, from its own file alone."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable, Recording
from bearing_rul.diagnosis.severity import velocity_rms, zone
from bearing_rul.features.diagnosis import examine
from bearing_rul.features.extraction import extract_features
from bearing_rul.fleet.bearing import FleetBearing
from bearing_rul.models.saved import ModelCard
from bearing_rul.prediction import waveform_features
from bearing_rul.reading.files import TableReader, only_snapshot, read_snapshots
from bearing_rul.reading.presets import Preset
from bearing_rul.reading.quality import Look, look_at
from bearing_rul.reading.shaft import speeds_of
from bearing_rul.reading.standard import Standard
from bearing_rul.reading.vibration import Snapshot

FEATURES = ("trend", "own", "bands")  # the built-in model's, and a trained model's two kinds
LOOK = [f"look.{name}" for name in Look._fields]
FINDING = "finding."  # before each of `examine`'s columns
# These options place the snapshots in time, and change no summary. Any other may.
_OF_TIME = {"events", "stops", "start_age_s", "interval_s", "stopped_below_g", "timezone"}
_OF_TIME |= {"need_start_age", "shared_interval", "other_folders"}


def source_of(entry: FleetBearing) -> str:
    """What tells its recording from all others, whatever it is named."""
    options = entry.options
    return repr((os.path.realpath(entry.folder), options.channel, options.files, options.rows))


class Taken(NamedTuple):
    """A snapshot as it comes from its file."""

    snapshot: Snapshot
    error: str = ""  # why the file makes the whole recording unreadable

    @classmethod
    def refused(cls, error: str) -> "Taken":
        return cls(Snapshot.of_fault("it is refused"), error.encode(errors="replace").decode())


@dataclass(frozen=True)
class Recipe:
    """How one bearing's files become summaries. It is small, and can be sent to a worker."""

    entry: FleetBearing
    folder: Path
    standard: Standard
    preset: Preset | None
    several: bool  # whether a file holds several snapshots
    card: ModelCard | None  # of a trained model that takes these snapshots

    def __str__(self) -> str:
        """All that a summary depends on, beside its file and the code."""
        entry, standard, card = self.entry, self.standard, self.card
        options = standard.options.model_dump(exclude=_OF_TIME)
        form = standard.rate.hz, standard.rate.tolerance, standard.samples, standard.in_g
        diagnosis = entry.rpm, entry.geometry, entry.orders, entry.iso_class
        model = card and (card.features, card.feature_settings, card.sample_rate_hz, card.samples)
        return repr((options, self.preset, self.several, form, diagnosis, model))

    def take(self, name: str, read: TableReader | None = None) -> list[Taken]:
        """One file's snapshots."""
        path, standard = self.folder / name, self.standard
        try:
            snapshots = read_snapshots(path, standard.options, self.preset, read)
            snapshots = snapshots if self.several else [only_snapshot(snapshots)]
            for snapshot in snapshots:
                standard.check(path, snapshot)
        except InputError as error:
            return [Taken.refused(str(error))]
        return list(map(Taken, snapshots))

    def recording(self, taken: Sequence[Taken]) -> tuple[Recording, list[Look], list[str]]:
        """With each snapshot's look and warning. No quality is `stopped`, and no age is known."""
        standard, count = self.standard, len(taken)
        rate_hz, in_g = standard.rate.hz, standard.in_g
        samples = np.empty((count, standard.samples), np.float32)
        warnings = list(map(standard.fill, samples, (one.snapshot for one in taken)))
        looks = [look_at(own, sample_rate_hz=rate_hz, in_g=in_g) for own in samples]
        keys = np.arange(count), np.zeros(count), np.array([look.quality for look in looks])
        shafts = [one.snapshot.shaft for one in taken]
        speeds = speeds_of(
            shafts, standard.options, sample_rate_hz=rate_hz, samples=standard.samples
        )
        facts = {"in_g": in_g, "condition": standard.options.condition, **speeds}
        recording = Recording(self.entry.name, rate_hz, *keys, samples, **facts)
        return recording, looks, warnings

    def features(self, recording: Recording) -> dict[str, FeatureTable]:
        """By the names in FEATURES."""
        tables = [extract_features(recording, "trend", {})]
        if self.card:
            tables += waveform_features([recording], self.card)
        return dict(zip(FEATURES, tables, strict=False))

    def empty_features(self) -> dict[str, FeatureTable]:
        """They tell each kind's settings. A model that cannot take such snapshots raises."""
        return self.features(self.recording([Taken.refused("")])[0])

    def summaries(self, taken: Sequence[Taken]) -> pa.Table:
        """A row a snapshot."""
        recording, looks, warnings = self.recording(taken)
        snapshots = [one.snapshot for one in taken]
        columns = {
            "error": [one.error for one in taken],
            "warning": warnings,
            "label": [snapshot.label for snapshot in snapshots],
            "start": [snapshot.start for snapshot in snapshots],
            "start_s": [snapshot.start_s for snapshot in snapshots],
            **dict(zip(LOOK, map(list, zip(*looks, strict=True)), strict=True)),
        }
        for name, table in self.features(recording).items():
            columns[name] = pa.FixedSizeListArray.from_arrays(
                table.values.ravel(), table.values.shape[1]
            )
        findings = self._findings(recording)
        for name in findings.column_names:
            columns[FINDING + name] = findings[name]
        return pa.table(columns)

    def _findings(self, recording: Recording) -> pa.Table:
        entry = self.entry
        if geometry := entry.geometry or entry.orders:
            rows = examine(recording, geometry=geometry, rpm=entry.rpm, iso_class=entry.iso_class)
            return pa.Table.from_pandas(rows.drop(columns=["snapshot", "age_s", "quality"]))
        assert recording.rpm is not None
        rpm = np.where(np.isnan(recording.rpm), entry.rpm or math.nan, recording.rpm)
        rows = [
            self._velocity(samples, own) if usable and recording.in_g else (math.nan, "", "")
            for samples, usable, own in zip(recording.snapshots, recording.usable, rpm, strict=True)
        ]
        velocity, zones, notes = zip(*rows, strict=True)
        return pa.table({"rpm": rpm, "velocity_rms_mm_s": velocity, "zone": zones, "note": notes})

    def _velocity(self, samples: np.ndarray, rpm: float) -> tuple[float, str, str]:
        """With its zone and a note. Without a speed, the band is that of a fast machine."""
        iso_class, known = self.entry.iso_class, not math.isnan(rpm)
        velocity, note = velocity_rms(
            samples, sample_rate_hz=self.standard.rate.hz, rpm=rpm if known else math.inf
        )
        if not iso_class or note:
            return velocity, "", note
        if not known:
            return velocity, "", "no zone: its band depends on the speed, so give rpm"
        letter, note = zone(velocity, rpm=rpm, iso_class=iso_class)
        return velocity, letter or "", note
