"""What the saved fits show of themselves, whatever their scores are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from bearing_rul.core import project
from bearing_rul.core.baselines import GENERAL, LEAVE_ONE_RIG_OUT
from bearing_rul.core.files import read_arrays, read_json
from bearing_rul.core.tables import read_csv
from bearing_rul.models.saved import CARD, WEIGHTS

RIG_BEARINGS = project.METRICS / "rigs_per_bearing.csv"


class Leak(NamedTuple):
    fit: Path
    bearings: list[str]  # that it both trained on and scored


def leaks(variants: Sequence[str]) -> list[Leak]:
    """By each fit's own files, as a plan says only what was meant."""
    found = (Leak(fit, sorted(scored & _trained_on(fit))) for fit, scored in _scored(variants))
    return [leak for leak in found if leak.bearings]


def _scored(variants: Sequence[str]) -> Iterator[tuple[Path, set[str]]]:
    for variant in variants:
        for _, fit in project.scored_fits(variant):
            rows = pd.read_parquet(fit / "predictions.parquet", columns=["bearing"])
            yield fit, set(rows["bearing"].unique())
    if RIG_BEARINGS.exists():
        for rig, names in read_csv(RIG_BEARINGS).groupby("rig")["bearing"]:
            fit = project.MODELS / GENERAL / LEAVE_ONE_RIG_OUT / str(rig) / "seed0"
            yield fit, {f"{rig}/{name}" for name in names}


def _trained_on(fit: Path) -> set[str]:
    return {bearing["name"] for bearing in read_json(fit / CARD)["trained_on"]}


def untrained_weights(variant: str) -> list[str]:
    """The names of a network's tensors that its training data never reached.

    Fits with one seed start from the same weights. So a tensor that is the same in all of them,
    after training on different bearings, had no gradient.
    """
    by_seed: dict[int, dict[frozenset[str], Path]] = defaultdict(dict)
    for entry in project.read_variant(variant)["fits"]:
        fit = project.MODELS / variant / entry["path"]
        by_seed[entry["seed"]][frozenset(_trained_on(fit))] = fit
    unmoved = [_same_in(*fits.values()) for fits in by_seed.values() if len(fits) > 1]
    return sorted(set.intersection(*unmoved)) if unmoved else []


def _same_in(first: Path, *others: Path) -> set[str]:
    weights = _weights(first)
    for other in map(_weights, others):
        weights = {name: own for name, own in weights.items() if np.array_equal(own, other[name])}
        if not weights:
            break
    return set(weights)


def _weights(fit: Path) -> dict[str, np.ndarray]:
    state, _ = read_arrays(fit / WEIGHTS)
    return {
        name.removeprefix("net."): array
        for name, array in state.items()
        if name.startswith("net.") and array.dtype.kind == "f"  # the others count steps
    }
