"""How far a mean score may move by chance. docs/ci.md says how these were measured.

A limit is the share by which the larger of two scores may exceed the smaller.
"""

from collections.abc import Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from bearing_rul.core.baselines import BASELINES
from bearing_rul.evaluation.gate_runs import is_rig

UNSEEDED = 0.02  # the baselines and the stage `rigs`
SELF_FITTING = 0.1
# Networks with the same seeds, which only another CPU's rounding sets apart.
ROUNDED_NETWORK, ROUNDED_FAMILY = 0.5, 0.2
# Networks with one fold and another seed: a part that pooling models thins out, and the rest.
ONE_MODEL, ALL_MODELS = 1.5, 0.05
MOST_FOLDS = 2  # folds share their seed, so more of them remove little more noise
LEAD = 0.75  # of its limit: a lead over a baseline that chance does not wipe out


class Network(NamedTuple):
    model: str
    features: str
    folds: Mapping[str, int]  # by protocol


def of_others(protocol: str, variant: str) -> float:
    """For a variant that is no network."""
    return UNSEEDED if is_rig(protocol) or variant in BASELINES else SELF_FITTING


def of_networks(protocol: str, networks: Sequence[Network], *, seeds: int, same: bool) -> float:
    """For one network or a family, whose runs have this many seeds each, the `same` or others."""
    models = len({network.model for network in networks})
    folds = min(MOST_FOLDS, *(network.folds[protocol] for network in networks))
    reseeded = (1 + ALL_MODELS + ONE_MODEL / models) ** (1 / sqrt(folds * seeds)) - 1
    rounded = ROUNDED_FAMILY if len(networks) > 1 else ROUNDED_NETWORK
    return min(reseeded, rounded) if same else reseeded
