"""Stage `extract`: the chosen channels of every bearing, as arrays."""

import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

from pydantic import Field, field_validator

from bearing_rul.core.bearing import Bearing, Catalog
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import write_json
from bearing_rul.core.params import FILE, Params
from bearing_rul.core.project import CATALOG, RECORDINGS, bearing_file, channel_folder
from bearing_rul.core.recording import Recording
from bearing_rul.core.settings import Settings
from bearing_rul.datasets.channels import Channels, read_channels, renamed
from bearing_rul.dsp.resample import conform, resampled_length
from bearing_rul.reading.presets import CHANNELS
from bearing_rul.runtime.progress import progress
from bearing_rul.stages.download import Chosen, chosen_datasets

Lives = Iterator[tuple[Bearing, Channels]]


class Extract(Settings):
    channel: tuple[str, ...] = Field(min_length=1, max_length=8)

    @field_validator("channel", mode="before")
    @classmethod
    def _one_or_a_list(cls, channel: Any) -> Any:
        return [channel] if isinstance(channel, str) else channel


def main() -> None:
    params = Params()
    chosen = chosen_datasets(params)
    channels = chosen_channels(params, chosen)
    bearings = []
    lives = _alike([_lives(one, channels) for one in chosen])
    for bearing, recordings in progress(lives, "extracting bearings"):
        for place, recording in enumerate(recordings):
            recording.save(bearing_file(channel_folder(RECORDINGS, place), bearing.name))
        bearings.append(bearing)
    own, read = chosen[0], {bearing.name for bearing in bearings}
    left_out = [name for name in own.dataset.failures(own.source) if name not in read]
    catalog = Catalog(
        dataset=own.name,
        score_on=params.value("score_on"),
        simulated=any(one.dataset.SIMULATED for one in chosen),
        channel=channels[0],
        channels=channels,
        bearings=tuple(bearings),
        unused=(*own.dataset.unused(own.source), *left_out),
    )
    write_json(CATALOG, catalog.model_dump())


def chosen_channels(params: Params, chosen: list[Chosen]) -> tuple[str, ...]:
    """A fleet's columns may have any names, where several are read."""
    channels = params.section("extract", Extract).channel
    is_free = len(channels) > 1 and all(one.name == "custom" for one in chosen)
    for name in channels:
        if name not in CHANNELS and not is_free:
            raise InputError(f"{FILE}: extract.channel: {name!r} is not {' or '.join(CHANNELS)}")
        if channels.count(name) > 1:
            raise InputError(f"{FILE}: extract.channel: {name} is listed twice")
    return channels


def _lives(one: Chosen, channels: tuple[str, ...]) -> Lives:
    for bearing, recordings in read_channels(one.dataset, one.source, channels):
        if not one.prefix:
            yield bearing, recordings
        elif bearing.failed:  # the second data set is only scored
            foreign = bearing.model_copy(update={"scored_only": True})
            yield renamed(foreign, recordings, one.prefix + bearing.name)


def _alike(sets: list[Lives]) -> Lives:
    """Every data set's bearings, at their lowest sample rate and shortest snapshot."""
    firsts = [next(lives) for lives in sets]
    examples = [recordings[0] for _, recordings in firsts]
    rate_hz = min(example.sample_rate_hz for example in examples)
    samples = min(_length(example, rate_hz) for example in examples)
    if len({(example.sample_rate_hz, example.snapshots.shape[1]) for example in examples}) > 1:
        print(f"both data sets are brought to {samples} samples at {rate_hz:g} Hz", file=sys.stderr)
    for first, lives in zip(firsts, sets, strict=True):
        for bearing, channels in chain([first], lives):
            yield bearing, [conform(c, sample_rate_hz=rate_hz, samples=samples) for c in channels]


def _length(recording: Recording, sample_rate_hz: float) -> int:
    samples = recording.snapshots.shape[1]
    return resampled_length(samples, from_hz=recording.sample_rate_hz, to_hz=sample_rate_hz)
