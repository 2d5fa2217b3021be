"""The paired test: how much of one variant's error another saves, and how sure that is."""

from typing import NamedTuple

import numpy as np
import pandas as pd


class Gain(NamedTuple):
    """The share of the other's error that a variant saves, with its 95 % limits."""

    gain: float
    low: float
    high: float
    bearings: int
    seeds: int


def paired_gain(rows: pd.DataFrame, own: str, other: str, measure: str = "rmse") -> Gain:
    """The gain of `own` over `other`, on the bearings and seeds that both have a score for.

    `rows` is one protocol's part of a table with the columns variant, bearing, seed and `measure`.
    The figures are NaN if they share nothing, or if either has no error to speak of.
    """
    first, second = (grid(rows, name, measure) for name in (own, other))
    first, second = first.align(second, join="inner")
    scored = first.notna().all(axis=1) & second.notna().all(axis=1)
    errors, others = first[scored].to_numpy(float), second[scored].to_numpy(float)
    if not (errors.sum() > 0 and others.sum() > 0):
        return Gain(np.nan, np.nan, np.nan, *errors.shape)
    ratio, least, most = ratio_interval(errors, others)
    return Gain(1 - ratio, 1 - most, 1 - least, *errors.shape)


def grid(rows: pd.DataFrame, variant: str, measure: str) -> pd.DataFrame:
    """One variant's scores, with a row for each bearing and a column for each seed."""
    return rows[rows["variant"] == variant].pivot(index="bearing", columns="seed", values=measure)


def ratio_interval(own: np.ndarray, other: np.ndarray) -> tuple[float, float, float]:
    """mean(own) / mean(other) and its 95 % limits, from paired (bearings, seeds) errors.

    Bearings and seeds are crossed random effects on the linearised log ratio. Each one's variance
    gets the t quantile of its own count (after Banerjee, 1961), which stays honest with three of
    either, where a bootstrap is far too narrow. One seed gives limits over bearings alone, and
    one bearing none.
    """
    from scipy.special import stdtrit

    bearings, seeds = own.shape
    ratio = float(own.mean() / other.mean())
    if bearings < 2:
        return ratio, np.nan, np.nan
    change = own / own.mean() - other / other.mean()  # its mean is 0
    by_bearing, by_seed = change.mean(axis=1), change.mean(axis=0)
    square = stdtrit(bearings - 1, 0.975) ** 2 * by_bearing.var(ddof=1) / bearings
    if seeds > 1:
        residual = np.sum((change - by_bearing[:, None] - by_seed) ** 2)
        # The bearings' means already carry the noise that single fits add to a seed's mean.
        shared = by_seed.var(ddof=1) - residual / ((bearings - 1) * (seeds - 1) * bearings)
        square += stdtrit(seeds - 1, 0.975) ** 2 * max(shared, 0) / seeds
    factor = float(np.exp(np.sqrt(square)))
    return ratio, ratio / factor, ratio * factor


def verdict(low: float, high: float, *, bar: float, seeds: int) -> str:
    """Whether the quantity between these limits is above `bar`."""
    if seeds > 1 and low > bar:
        return "holds"
    return "does not hold" if seeds > 1 and high <= bar else "cannot tell"
