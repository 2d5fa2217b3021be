"""A data set's bearings as the pipeline takes them: each channel's usable snapshots."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from types import ModuleType

import numpy as np

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import Recording, same_rows
from bearing_rul.core.settings import Settings
from bearing_rul.dsp.onset import onset_s
from bearing_rul.reading.quality import mostly_broken

Channels = list[Recording]  # of one bearing, with the same rows


def read_channels(
    dataset: ModuleType, source: Settings, channels: Sequence[str]
) -> Iterator[tuple[Bearing, Channels]]:
    """A bearing's life and onset are those of its first channel."""
    for read in zip_longest(*(dataset.read(source, channel) for channel in channels)):
        names = [one and one[0].name for one in read]
        if len(set(names)) > 1:
            lacking = " or ".join(dict.fromkeys(filter(None, names)))
            raise InputError(f"{lacking} is not usable on each channel. Check extract.channel")
        bearing, recordings = read[0][0], [recording for _, recording in read]
        for channel, recording in zip(channels, recordings, strict=True):
            _check_usable(recording, f"on the {channel} channel")
        recordings = _usable(same_rows(recordings))
        yield _with_onset(bearing, recordings[0]), recordings


def renamed(bearing: Bearing, channels: Channels, name: str) -> tuple[Bearing, Channels]:
    return bearing.model_copy(update={"name": name}), [replace(one, name=name) for one in channels]


def _faults(recording: Recording) -> str:
    faults = Counter(recording.quality[recording.quality != "ok"].tolist())
    return ", ".join(f"{count} {quality}" for quality, count in sorted(faults.items()))


def _check_usable(recording: Recording, where: str) -> None:
    if mostly_broken(recording.quality) or not recording.usable.any():
        raise InputError(
            f"{recording.name}: {recording.usable.sum()} of {len(recording)} snapshots are usable "
            f"{where} ({_faults(recording)}), too few to learn from. Check extract.channel"
        )


def _usable(channels: Channels) -> Channels:
    """The usable rows; the others are reported."""
    first, usable = channels[0], channels[0].usable
    _check_usable(first, "on all channels at once")
    if faults := _faults(first):
        kept = f"{usable.sum()} of {len(first)} snapshots kept"
        print(f"{first.name}: {faults}; {kept}", file=sys.stderr)
    return channels if usable.all() else [channel[usable] for channel in channels]


def _with_onset(bearing: Bearing, recording: Recording) -> Bearing:
    if not bearing.failed:
        return bearing
    rms_db = 20 * np.log10([snapshot.std(dtype=np.float64) for snapshot in recording.snapshots])
    onset = onset_s(recording.age_s, rms_db, life_s=bearing.life_s)
    return bearing.model_copy(update={"onset_s": onset})
