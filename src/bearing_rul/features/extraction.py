"""A recording to a feature table."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable, Recording
from bearing_rul.core.settings import Settings, parse
from bearing_rul.features.kinds import feature_kind

SAMPLES_AT_ONCE = 2**21  # bounds the working memory


def extract_features(recording: Recording, kind: str, settings: dict[str, Any]) -> FeatureTable:
    """Each row comes from its own snapshot alone; rows that are not usable hold NaN."""
    module = feature_kind(kind)
    options = parse(module.Options, settings, source=f"the options of the kind {kind}")
    rate, samples = recording.sample_rate_hz, recording.snapshots.shape[1]
    shape = _shape(kind, samples, rate, options)
    values = np.full((len(recording), math.prod(shape)), np.nan, np.float32)
    usable = np.flatnonzero(recording.usable)
    step = max(SAMPLES_AT_ONCE // samples, 16)
    for start in range(0, len(usable), step):
        rows = usable[start : start + step]
        computed = module.compute(recording.snapshots[rows], rate, options)
        if computed.shape != (len(rows), *shape):
            expected = (len(rows), *shape)
            raise InputError(f"{module.__file__}: expected {expected}, got {computed.shape}")
        values[rows] = computed.reshape(len(rows), -1)
    if kind == "trend" and recording.rpm is not None:
        values[usable, module.RPM] = recording.rpm[usable]
    return FeatureTable(
        name=recording.name,
        sample_rate_hz=rate,
        number=recording.number,
        age_s=recording.age_s,
        quality=recording.quality,
        in_g=recording.in_g,
        event=recording.event,
        condition=recording.condition,
        values=values,
        kind=kind,
        settings=options.model_dump(mode="json"),
        samples=samples,
        image=shape if len(shape) > 1 else (),
    )


def features_of_channels(
    channels: Sequence[Recording], kind: str, settings: dict[str, Any]
) -> FeatureTable:
    """One table of the same snapshots' channels, in which each follows the one before."""
    first, *others = (extract_features(channel, kind, settings) for channel in channels)
    if not others:
        return first
    values = np.hstack([table.values for table in (first, *others)])
    return replace(first, values=values, channels=len(channels))


def feature_names(table: FeatureTable) -> list[str]:
    """Of one channel. A kind without names gets its own and each feature's place: `stft_3_0`."""
    module = feature_kind(table.kind)
    if hasattr(module, "names"):
        return module.names(table.samples, table.sample_rate_hz, module.Options(**table.settings))
    return ["_".join(map(str, (table.kind, *place))) for place in np.ndindex(table.shape[1:])]


def _shape(kind: str, samples: int, sample_rate_hz: float, options: Settings) -> tuple[int, ...]:
    """Of one snapshot's features."""
    module = feature_kind(kind)
    if hasattr(module, "names"):
        return (len(module.names(samples, sample_rate_hz, options)),)
    noise = np.random.default_rng(0).standard_normal((1, samples), np.float32)
    return module.compute(noise, sample_rate_hz, options).shape[1:]
