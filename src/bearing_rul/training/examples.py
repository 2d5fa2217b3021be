"""What each data regime may see of a training bearing."""

from dataclasses import replace
from typing import NamedTuple

from bearing_rul.core.bearing import Bearing, Life
from bearing_rul.core.recording import FeatureTable
from bearing_rul.synthesis.subsample import Subsample, kept_rows, nearest_kept
from bearing_rul.training.settings import Regime


class Example(NamedTuple):
    real: FeatureTable  # what the bearing is scored on
    life: Life  # what is trained on
    bands: FeatureTable  # `bands` features of the real snapshots that the regime may see


def example(
    bearing: Bearing,
    regime: Regime,
    subsample: Subsample | None,
    *,
    real: FeatureTable,
    bands: FeatureTable,
    synthesized: FeatureTable | None = None,
) -> Example:
    if subsample is None:
        return Example(real, Life(bearing, real), bands)
    kept = kept_rows(len(real), bearing.name, subsample)
    if regime == "few":
        seen = real[kept]
    elif regime == "filled":
        seen = replace(real, values=real.values[nearest_kept(real.age_s, kept)])
    else:
        assert synthesized is not None
        seen = synthesized
    return Example(real, Life(bearing, seen), bands[kept])


def scoring_stride(regime: Regime, subsample: Subsample | None) -> int:
    """Rows between a scored window's snapshots: as far apart as those that it trained on."""
    return round(1 / subsample.fraction) if subsample and regime == "few" else 1
