"""Comparing two runs' scores: each variant, and each family of networks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import isnan, nan
from typing import NamedTuple

import numpy as np
import pandas as pd

from bearing_rul.core.baselines import BASELINES
from bearing_rul.evaluation.gate_limits import LEAD, Network, of_networks, of_others

SUSPECT_GAIN = 0.1  # no smaller gain is suspect, however steady the score
COVERAGE = 0.8  # of the intervals that forecasts give
LEAST_SCORE = 1e-9  # keeps a ratio finite
FAMILY = "networks/"  # how a family's name begins, and no variant's can
NETWORKS = f"{FAMILY}all"

Networks = Mapping[str, Network]  # by variant


class Pair(NamedTuple):
    """A mean score at the base and now, over the same bearings; NaN where a run has none."""

    before: float
    after: float
    log_ratio: float = nan
    seeds: int = 1
    same_seeds: bool = False


class Comparison(NamedTuple):
    protocol: str
    subject: str  # a variant, or a family of networks
    measure: str
    pair: Pair
    limit: float
    is_network: bool
    lost_to: str | None  # a baseline that it led, and no longer beats

    @property
    def is_family(self) -> bool:
        return self.subject.startswith(FAMILY)

    @property
    def verdict(self) -> str:
        before, after = self.pair.before, self.pair.after
        move = np.expm1(abs(self.pair.log_ratio))
        if isnan(move):
            return "new" if isnan(before) else "missing"
        if self.lost_to:
            return "worse"
        if move <= self.limit:
            return ""
        if self.measure.endswith("coverage"):
            return "better" if abs(after - COVERAGE) < abs(before - COVERAGE) else "worse"
        if self.pair.log_ratio > 0:
            return "worse"
        return "suspect" if move > SUSPECT_GAIN else "better"

    @property
    def names(self) -> tuple[str, ...]:
        """Those by which it can be accepted, the widest first. None where it passes."""
        if self.verdict not in ("worse", "suspect", "missing"):
            return ()
        subjects = [NETWORKS, self.subject] if self.is_network else [self.subject]
        return tuple(f"{self.verdict}:{subject}" for subject in dict.fromkeys(subjects))


def compare(before: pd.DataFrame, after: pd.DataFrame, networks: Networks) -> list[Comparison]:
    """Each variant and family of either `Run.scores`, whose protocols score the same bearings."""
    return [
        comparison
        for (protocol, measure), pairs in _pairs(before, after).items()
        for comparison in _comparisons(protocol, measure, pairs, networks)
    ]


def _pairs(before: pd.DataFrame, after: pd.DataFrame) -> dict[tuple[str, str], dict[str, Pair]]:
    """By protocol and measure, and then by variant."""
    keys = ["protocol", "measure", "variant"]
    old, new = (dict(list(scores.groupby(keys))) for scores in (before, after))
    pairs: dict[tuple[str, str], dict[str, Pair]] = defaultdict(dict)
    for key in sorted(old | new):
        pairs[key[:2]][key[2]] = _pair(old.get(key), new.get(key))
    return pairs


def _pair(before: pd.DataFrame | None, after: pd.DataFrame | None) -> Pair:
    """Over the seeds that both runs have; where they share none, over each one's own."""
    if before is None or after is None:
        old, new = (nan if rows is None else rows["value"].mean() for rows in (before, after))
        return Pair(old, new)
    old, new = (rows.groupby("seed")["value"].mean() for rows in (before, after))
    if shared := [seed for seed in old.index if seed in new.index]:
        old, new = old.loc[shared], new.loc[shared]
    log_ratio = np.log(max(new.mean(), LEAST_SCORE) / max(old.mean(), LEAST_SCORE))
    return Pair(old.mean(), new.mean(), log_ratio, min(len(old), len(new)), bool(shared))


def _comparisons(
    protocol: str, measure: str, pairs: dict[str, Pair], networks: Networks
) -> Iterator[Comparison]:
    for subject, pair, members in _subjects(pairs, networks):
        if members:
            limit = of_networks(protocol, members, seeds=pair.seeds, same=pair.same_seeds)
        else:
            limit = of_others(protocol, subject)
        can_lead = subject not in BASELINES and measure != "coverage"
        lost_to = _lost_lead(pair, pairs, LEAD * limit) if can_lead else None
        yield Comparison(protocol, subject, measure, pair, limit, bool(members), lost_to)


def _subjects(
    pairs: dict[str, Pair], networks: Networks
) -> Iterator[tuple[str, Pair, list[Network]]]:
    """Each family and then each variant, with the networks that it stands for."""
    in_both = [name for name, pair in pairs.items() if not isnan(pair.log_ratio)]
    paired = {name: networks[name] for name in in_both if name in networks}
    for family, names in _families(paired).items():
        members = [paired[name] for name in names]
        yield family, _pool([pairs[name] for name in names], members), members
    for variant, pair in pairs.items():
        yield variant, pair, [paired[variant]] if variant in paired else []


def _families(networks: Networks) -> dict[str, list[str]]:
    """The networks that one fault would reach: all, and those of one model or kind of features."""
    by_kind = defaultdict(list)
    for name, network in networks.items():
        for kind in dict.fromkeys([network.features, network.model]):
            by_kind[FAMILY + kind].append(name)
    families = {NETWORKS: list(networks)}
    for family, names in by_kind.items():
        if names not in families.values():
            families[family] = names
    return {family: names for family, names in families.items() if len(names) > 1}


def _pool(pairs: list[Pair], networks: list[Network]) -> Pair:
    """One seed starts a model's variants from the same weights, so each model counts once.

    The change is the median over the models, as some are far noisier than others.
    """
    table = pd.DataFrame(pairs)
    models = table.groupby(np.array([network.model for network in networks])).mean()
    means = models["before"].mean(), models["after"].mean()
    return Pair(
        *means, models["log_ratio"].median(), table["seeds"].min(), table["same_seeds"].all()
    )


def _lost_lead(pair: Pair, pairs: dict[str, Pair], lead: float) -> str | None:
    for name in BASELINES:
        baseline = pairs.get(name, Pair(nan, nan))
        if baseline.before > pair.before * (1 + lead) and pair.after >= baseline.after:
            return name
    return None
