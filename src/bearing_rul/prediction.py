"""Predicting from raw recordings with a saved model, through the features that trained it."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable, Recording
from bearing_rul.dsp.resample import conform
from bearing_rul.features.extraction import extract_features
from bearing_rul.models import familiarity
from bearing_rul.models.registry import MODELS, restore
from bearing_rul.models.saved import SavedModel


class SimulatedDataWarning(UserWarning):
    """The model has never seen a real bearing."""


def load_model(path: str | os.PathLike[str]) -> "Predictor":
    """Open `models/<variant>`, which means its final fit, or any one fit's folder."""
    saved = SavedModel.load(Path(path))
    if saved.card.model not in MODELS:
        raise InputError(
            f"{path} holds a model of the kind {saved.card.model!r}, which this copy of "
            "bearing-rul lacks: use the code of the project that trained it"
        )
    if saved.card.simulated:
        message = f"{path} was trained on simulated data: it says nothing about real bearings"
        warnings.warn(message, SimulatedDataWarning, stacklevel=2)
    return Predictor(saved)


class Predictor:
    """A loaded model. `card` says what it is and what it was trained on."""

    def __init__(self, saved: SavedModel) -> None:
        self.card, self.familiar = saved.card, saved.familiar
        self.model: Any = restore(self.card.model, self.card.options, saved.state)

    def predict(
        self, recording: Recording | Iterable[Recording], *, horizon_s: float | None = None
    ) -> pd.DataFrame:
        """One row a snapshot, from that snapshot and earlier ones alone.

        A long recording may come in consecutive parts, of which only the features are kept.
        """
        if horizon_s is not None:
            self._require_forecaster("a horizon")
        parts = [recording] if isinstance(recording, Recording) else recording
        described = [self._describe(part) for part in parts]
        table = FeatureTable.join([features for features, _ in described])
        quality = np.concatenate([quality for _, quality in described])
        rows = pd.DataFrame({"snapshot": table.number, "age_s": table.age_s, "quality": quality})
        horizon = {} if horizon_s is None else {"horizon_s": horizon_s}
        columns = self.model.predict(table[table.usable], **horizon)
        rows = rows.join(pd.DataFrame(columns, index=np.flatnonzero(table.usable)))
        if "state" in rows:
            rows = rows.fillna({"state": "unknown", "note": ""})
        rows.attrs = {"dataset": self.card.dataset, "simulated": self.card.simulated}
        return rows

    def _describe(self, recording: Recording) -> tuple[FeatureTable, np.ndarray]:
        """The model's features, and each snapshot's quality with the mark for an unfamiliar one."""
        card = self.card
        recording = conform(recording, sample_rate_hz=card.sample_rate_hz, samples=card.samples)
        table = extract_features(recording, card.features, card.feature_settings)
        bands = table if card.features == "bands" else extract_features(recording, "bands", {})
        unfamiliar = table.usable
        distance_db = familiarity.distance_db(bands.values[unfamiliar], self.familiar)
        unfamiliar[table.usable] = distance_db > familiarity.LIMIT_DB
        marked = np.where(
            table.quality == "ok", "unfamiliar", np.char.add(table.quality, "+unfamiliar")
        )
        return table, np.where(unfamiliar, marked, table.quality)

    def _require_forecaster(self, feature: str) -> None:
        if not hasattr(self.model, "tracker"):
            raise InputError(
                f"{feature} needs the forecaster, and this model is {self.card.variant}"
            )
