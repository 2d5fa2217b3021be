"""What a variant may see of a training bearing's real snapshots."""

from dataclasses import replace

import numpy as np

from bearing_rul.core.recording import FeatureTable
from bearing_rul.synthesis.subsample import nearest_kept


def filled(table: FeatureTable, kept: np.ndarray) -> FeatureTable:
    """Every row takes the features of the nearest kept row, and keeps its own age."""
    return replace(table, values=table.values[nearest_kept(table.age_s, kept)])


def scoring_stride(regime: str, fraction: float) -> int:
    """Rows between a scored window's snapshots: as far apart as those that it trained on."""
    return round(1 / fraction) if regime == "few" else 1
