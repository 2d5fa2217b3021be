"""Predicting from raw recordings with a saved model, through the features that trained it."""

import copy
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bearing_rul.core.bearing import Lifetimes
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable, Recording, Timeline, same_rows
from bearing_rul.core.settings import parse
from bearing_rul.dsp.resample import conform
from bearing_rul.features.extraction import extract_features, features_of_channels
from bearing_rul.features.kinds import feature_kind
from bearing_rul.models.contract import GivesStates, IgnoresAge, JudgesOwnPast, KnowsConditions
from bearing_rul.models.registry import MODELS, restore
from bearing_rul.models.saved import BUILT_IN, ModelCard, SavedModel
from bearing_rul.models.vetting import Vetting
from bearing_rul.reading.standstill import Inspector

# Waveforms, a trend, or the waveforms of several channels by their names.
Readings = Recording | FeatureTable | Mapping[str, Recording]


class SimulatedDataWarning(UserWarning):
    """The model has never seen a real bearing."""


def load_model(path: str | os.PathLike[str] | None = None) -> "Predictor":
    """Open `models/<variant>`, which means its final fit, or any one fit's folder.

    Without a path, or with the name `general`, it is the built-in model.
    """
    if path is None or (Path(path) == Path(BUILT_IN.name) and not Path(path).exists()):
        path = BUILT_IN
    saved = SavedModel.load(Path(path))
    if saved.card.model not in MODELS:
        raise InputError(
            f"{path} holds a model of the kind {saved.card.model!r}, which this copy of "
            "bearing-rul lacks: run `pip install -e .` in the project that trained it"
        )
    feature_kind(saved.card.features)
    if saved.card.simulated:
        message = f"{path} was trained on simulated data: it says nothing about real bearings"
        warnings.warn(message, SimulatedDataWarning, stacklevel=2)
    return Predictor(saved)


class Predictor:
    """A loaded model. `card` says what it is and what it was trained on."""

    def __init__(self, saved: SavedModel) -> None:
        self.card, self.familiar = saved.card, saved.familiar
        self.model = restore(self.card.model, self.card.options, saved.state)
        self.needs_age = not isinstance(self.model, IgnoresAge)
        self.gives_states = isinstance(self.model, GivesStates)  # and takes a horizon
        self.suits_any_machine = isinstance(self.model, JudgesOwnPast)

    def given(
        self,
        *,
        rated_life_s: float | None = None,
        failed_s: Sequence[float] = (),
        replaced_s: Sequence[float] = (),
    ) -> Self:
        """The built-in model, knowing how long bearings of one class last.

        `rated_life_s` is their L10 life. The others are the ages at which some failed, and at
        which some came out unbroken.
        """
        if not isinstance(self.model, JudgesOwnPast):
            raise InputError(
                f"{self.card.variant} has learned its own lifetimes; a rated life or past lives"
                " need the built-in model"
            )
        known = {"rated_life_s": rated_life_s, "failed_s": failed_s, "replaced_s": replaced_s}
        informed = copy.copy(self)
        informed.model = self.model.given(parse(Lifetimes, known, source="the lifetimes"))
        return informed

    def predict(
        self, recording: Readings | Iterable[Readings], *, horizon_s: float | None = None
    ) -> pd.DataFrame:
        """One row a snapshot, from that snapshot and earlier ones alone.

        A long recording may come in consecutive parts, of which only the features are kept.
        """
        self.check_horizon(horizon_s)
        parts = [recording] if isinstance(recording, Timeline | Mapping) else recording
        table, bands = map(FeatureTable.join, zip(*map(self.features, parts), strict=True))
        rows = self.predict_features(table, bands, horizon_s=horizon_s)
        rows.attrs = {"dataset": self.card.dataset, "simulated": self.card.simulated}
        return rows

    def predict_features(
        self, table: FeatureTable, bands: FeatureTable, *, horizon_s: float | None = None
    ) -> pd.DataFrame:
        """The rows for what `features` gave. Each event starts the model afresh."""
        self._check_condition(table)
        parts = [self._spell(table[rows], bands[rows], horizon_s) for rows in table.spells()]
        return pd.concat(parts, ignore_index=True)

    def _spell(
        self, table: FeatureTable, bands: FeatureTable, horizon_s: float | None
    ) -> pd.DataFrame:
        if self.needs_age or not np.isnan(table.age_s).all():
            _check_ages(table.age_s, after_s=0)
        if isinstance(self.model, GivesStates):
            columns = self.model.predict(table[table.usable], horizon_s)
        else:
            columns = self.model.predict(table[table.usable])
        return pd.DataFrame(Vetting(self.card, self.familiar).rows(bands, columns))

    def monitor(
        self, *, sample_rate_hz: float | None = None, horizon_s: float | None = None
    ) -> "Monitor":
        """Follow one bearing live. Its sample rate is the model's unless you give another."""
        self.check_horizon(horizon_s)
        return Monitor(self, sample_rate_hz or self.card.sample_rate_hz or np.nan, horizon_s)

    def check_horizon(self, horizon_s: float | None) -> None:
        """Refuse a horizon for which this model can give no chance of failure."""
        if horizon_s is not None:
            self.with_states("a horizon")
            if not 0 < horizon_s < np.inf:
                raise InputError(f"the horizon must be longer than 0 s, got {horizon_s:g} s")

    def features(self, readings: Readings) -> tuple[FeatureTable, FeatureTable]:
        """The model's own features, and those that tell an unfamiliar recording."""
        card = self.card
        if isinstance(readings, Mapping):
            if not card.channels or not set(card.channels) <= set(readings):
                wanted = " and ".join(card.channels) or "one recording"
                raise InputError(f"{card.variant} reads {wanted}, got {', '.join(readings)}")
            channels = [readings[name] for name in card.channels]
            self._check_units(*channels)
            return waveform_features(same_rows(channels), card)
        self._check_units(readings)
        if isinstance(readings, FeatureTable):
            if readings.kind != card.features:
                raise InputError(
                    f"{readings.name}: it is a {readings.kind} table, and {card.variant} needs"
                    " waveforms; leave the model out to use the built-in one"
                )
            return readings, readings
        return waveform_features([readings], card)

    def _check_units(self, *channels: Timeline) -> None:
        if not self.suits_any_machine and not all(channel.in_g for channel in channels):
            raise InputError(
                f"{channels[0].name}: no unit is stated, so {self.card.variant} cannot judge its"
                " levels; give --unit (`unit` in a fleet file or in Python)"
            )

    def _check_condition(self, table: FeatureTable) -> None:
        known = self.model.conditions if isinstance(self.model, KnowsConditions) else []
        if known and table.condition not in ("", *known):
            raise InputError(
                f"{table.name}: {self.card.variant} has seen no failure in the condition"
                f" {table.condition!r}. Give one of {', '.join(known)}, or an empty condition for"
                " all of them together"
            )

    def with_states(self, wish: str) -> GivesStates:
        if not isinstance(self.model, GivesStates):
            raise InputError(
                f"{wish} needs the forecaster or the built-in model, and this one is"
                f" {self.card.variant}"
            )
        return self.model


class Monitor:
    """Gives `predict`'s rows one at a time, from a state of bounded size."""

    def __init__(
        self, predictor: Predictor, sample_rate_hz: float, horizon_s: float | None
    ) -> None:
        self._predictor = predictor
        self._sample_rate_hz, self._horizon_s = sample_rate_hz, horizon_s
        self._inspect = Inspector(sample_rate_hz=sample_rate_hz)
        self._count, self._age_s = 0, 0.0
        self._start_afresh()

    def new_baseline(self) -> None:
        """Judge afresh from here, which ends an alarm. A new bearing needs a new monitor."""
        self._inspect.standstill.new_level()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._tracker = self._predictor.with_states("monitor()").tracker()
        self._vetting = Vetting(self._predictor.card, self._predictor.familiar)

    def update(self, snapshot: ArrayLike, age_s: float) -> dict[str, Any]:
        """`snapshot` is one channel's samples in g, and `age_s` the operating time so far."""
        samples = np.asarray(snapshot, np.float32)
        if samples.ndim != 1:
            raise InputError(f"expected one snapshot of shape (samples,), got {samples.shape}")
        _check_ages(np.array([age_s], float), after_s=self._age_s)
        keys = np.array([self._count + 1]), np.array([age_s], float), np.array(["ok"])
        recording = Recording("the monitored bearing", self._sample_rate_hz, *keys, samples[None])
        with np.errstate(all="ignore"):  # the samples may prove unusable
            table, _ = self._predictor.features(recording)
        table = replace(table, quality=np.array([self._inspect(samples, age_s)]))
        self._count, self._age_s = self._count + 1, age_s
        if self._inspect.standstill.started:
            self._start_afresh()
        row = self._vetting.follow(self._tracker, table, table, self._horizon_s)
        return {name: cell[0].item() for name, cell in row.items()}


def waveform_features(
    channels: Sequence[Recording], card: ModelCard
) -> tuple[FeatureTable, FeatureTable]:
    """`Predictor.features`, for a worker that has no need of the model itself."""
    if len(channels) < len(card.channels):
        raise InputError(
            f"{channels[0].name}: it is one channel, and {card.variant} reads"
            f" {' and '.join(card.channels)} together. In Python, give a dict of recordings"
        )
    if (rate_hz := card.sample_rate_hz) and card.samples:
        channels = [conform(one, sample_rate_hz=rate_hz, samples=card.samples) for one in channels]
    table = features_of_channels(channels, card.features, card.feature_settings)
    if card.features in ("bands", "trend"):
        return table, table
    return table, extract_features(channels[0], "bands", {})


def _check_ages(age_s: np.ndarray, *, after_s: float) -> None:
    before_s = np.append(after_s, age_s[:-1])
    wrong = np.flatnonzero(~np.isfinite(age_s) | (age_s < before_s))
    if wrong.size:
        raise InputError(
            "age_s must be finite, count from 0 and never fall: "
            f"expected at least {before_s[wrong[0]]:g}, got {age_s[wrong[0]]:g}"
        )
