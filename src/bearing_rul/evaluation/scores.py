"""Scores of predicted against true `rul_fraction`."""

import numpy as np
import pandas as pd

SCORES = ["mse", "rmse", "mae", "r2"]


def scores(true: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """MSE, RMSE, MAE and R² of one bearing's snapshots. R² is NaN where the truth never varies."""
    if true.shape != predicted.shape or true.ndim != 1 or not true.size:
        raise ValueError(f"expected two arrays of one length, got {true.shape}, {predicted.shape}")
    if not np.isfinite(predicted).all():
        raise ValueError("expected finite predictions, got NaN or infinity")
    error = predicted - true
    mse, variance = float(np.mean(error**2)), float(true.var())
    r2 = 1 - mse / variance if variance else float("nan")
    return {"mse": mse, "rmse": mse**0.5, "mae": float(np.abs(error).mean()), "r2": r2}


def ranking(per_bearing: pd.DataFrame) -> pd.DataFrame:
    """Each protocol's variants, best first.

    Scores are means over bearings, then over seeds. `rmse_sd` is the standard deviation over
    seeds, and NaN with one seed.
    """
    by_seed = per_bearing.groupby(["protocol", "variant", "seed"])[SCORES].mean()
    groups = by_seed.groupby(["protocol", "variant"])
    table = groups.mean()
    table.insert(2, "rmse_sd", groups["rmse"].std())
    table["seeds"] = groups.size()
    table["bearings"] = per_bearing.groupby(["protocol", "variant"])["bearing"].nunique()
    return table.reset_index().sort_values(["protocol", "rmse"], kind="stable", ignore_index=True)
