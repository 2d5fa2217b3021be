"""What a logged model runs: raw snapshots in, the rows of `load_model(...).predict` out."""

from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import STARTED, Recording
from bearing_rul.prediction import Readings, load_model
from bearing_rul.reading.formats.table import MAX_SAMPLES, MIN_SAMPLES
from bearing_rul.reading.options import MAX_RATE_HZ, MIN_RATE_HZ
from bearing_rul.reading.standstill import Inspector
from bearing_rul.reading.values import plain_name


class ServedModel:
    def __init__(self, path: str) -> None:
        self.predictor = load_model(path)

    def predict(
        self, snapshots: np.ndarray | dict[str, np.ndarray], params: dict[str, Any] | None = None
    ) -> pd.DataFrame:
        """`snapshots` (n, samples) are one bearing's, in g and in time order.

        A model of several channels takes such an array under each one's name.
        """
        given = params or {}
        try:
            readings = self._readings(snapshots, given)
            rows = self.predictor.predict(readings, horizon_s=given.get("horizon_s") or None)
        except InputError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None
        # With the nullable type, a missing value is served as null. NaN is not JSON.
        rows = rows.astype(dict.fromkeys(rows.select_dtypes("floating"), "Float64"))
        return rows.assign(simulated=self.predictor.card.simulated)

    def _readings(
        self, snapshots: np.ndarray | dict[str, np.ndarray], given: dict[str, Any]
    ) -> Readings:
        if isinstance(snapshots, dict):
            return {name: self._recording(own, given) for name, own in snapshots.items()}
        return self._recording(snapshots, given)

    def _recording(self, snapshots: np.ndarray, given: dict[str, Any]) -> Recording:
        card, (count, samples) = self.predictor.card, snapshots.shape
        rate_hz = given.get("sample_rate_hz")
        if not count or not MIN_SAMPLES <= samples <= MAX_SAMPLES:
            raise InputError(
                f"expected one row a snapshot, of {MIN_SAMPLES} to {MAX_SAMPLES} samples each, got"
                f" the shape {snapshots.shape}"
            )
        if not rate_hz and card.samples not in (None, samples):
            raise InputError(
                f"the snapshots have {samples} samples, and the model's had {card.samples} at"
                f" {card.sample_rate_hz:g} Hz: give sample_rate_hz in params"
            )
        if rate_hz and not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
            limits = f"from {MIN_RATE_HZ} to {MAX_RATE_HZ:g}"
            raise InputError(f"sample_rate_hz must be {limits}, got {rate_hz}")
        rate_hz = rate_hz or card.sample_rate_hz or np.nan
        age_s = self._ages(given.get("age_s"), count)
        quality, event = _inspected(snapshots, age_s, rate_hz)
        return Recording(
            name="the request",
            sample_rate_hz=rate_hz,
            number=np.arange(1, count + 1),
            age_s=age_s,
            quality=quality,
            event=event,
            condition=plain_name(given.get("condition", "")),
            snapshots=snapshots,
        )

    def _ages(self, given: Any, count: int) -> np.ndarray:
        card, age_s = self.predictor.card, np.array([] if given is None else given, np.float64)
        if not age_s.size:
            if not self.predictor.needs_age:
                return np.full(count, np.nan)
            raise InputError(
                f"{card.variant} predicts from the bearing's age: give age_s in params, the"
                " operating time in seconds at each snapshot"
            )
        if age_s.shape != (count,):
            raise InputError(f"age_s has {age_s.size} values for {count} snapshots")
        return age_s


def _inspected(
    snapshots: np.ndarray, age_s: np.ndarray, rate_hz: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each snapshot's quality and event. A model starts afresh after a start from rest."""
    inspect, quality, event = Inspector(sample_rate_hz=rate_hz), [], []
    for snapshot, age in zip(snapshots, age_s, strict=True):
        quality.append(inspect(snapshot, age))
        event.append(STARTED if inspect.standstill.started else "")
    return np.array(quality), np.array(event)
