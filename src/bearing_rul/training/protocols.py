"""Ways to split bearings. A split never cuts through one."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.settings import Settings

ProtocolName = Literal[
    "holdout",
    "leave_one_out",
    "leave_one_out_all",
    "development",
    "cross_condition",
    "cross_dataset",
]


class Split(Settings):
    learning: tuple[str, ...] | None  # none: a seeded two thirds of the failed bearings
    leave_one_out: tuple[str, ...] | None  # none: every failed bearing
    folds: tuple[str, ...] | None = Field(default=None, min_length=1)  # the ones of it to score
    seed: int = Field(default=0, ge=0)


class Roster(NamedTuple):
    dataset: str
    failures: dict[str, bool]  # for each bearing in use: whether it failed
    unused: tuple[str, ...] = ()  # the data set's other bearings, which a split may still name
    conditions: Mapping[str, str] = {}  # each bearing's; "" where it is unknown
    scored_only: tuple[str, ...] = ()  # the failed bearings of a second data set

    @classmethod
    def of(cls, dataset: str, bearings: Sequence[Bearing], unused: tuple[str, ...]) -> Self:
        own = [bearing for bearing in bearings if not bearing.scored_only]
        return cls(
            dataset,
            {bearing.name: bearing.failed for bearing in own},
            unused,
            {bearing.name: bearing.condition for bearing in own},
            tuple(bearing.name for bearing in bearings if bearing.scored_only),
        )


class Fold(NamedTuple):
    name: str
    training: tuple[str, ...]
    scored: tuple[str, ...]


def folds(protocol: ProtocolName, roster: Roster, split: Split) -> list[Fold]:
    """Only failed bearings are scored. The others join the training side of every fold."""
    if protocol == "cross_condition":
        return _cross_condition(roster)
    if protocol == "cross_dataset":
        if not roster.scored_only:
            raise InputError("params.yaml: the protocol cross_dataset needs a data set in score_on")
        return [Fold("test", tuple(roster.failures), roster.scored_only)]
    failed = tuple(name for name, ended in roster.failures.items() if ended)
    survivors = tuple(name for name, ended in roster.failures.items() if not ended)
    drawn = np.random.default_rng(split.seed).permutation(len(failed))[: round(len(failed) * 2 / 3)]
    learning = _chosen("learning", split.learning, roster) or tuple(
        failed[i] for i in sorted(drawn)
    )
    if protocol == "holdout":
        scored = tuple(name for name in failed if name not in learning)
        if not scored:
            raise InputError(
                f"params.yaml: splits.{roster.dataset}.learning holds every failed bearing in "
                "use, which leaves none to score"
            )
        return [Fold("test", learning + survivors, scored)]
    group = {
        "leave_one_out": _chosen("leave_one_out", split.leave_one_out, roster) or failed,
        "leave_one_out_all": failed,
        "development": learning,
    }[protocol]
    scored = _some_folds(group, split, roster) if protocol == "leave_one_out" else group
    return [
        Fold(name, tuple(n for n in group if n != name) + survivors, (name,)) for name in scored
    ]


def _cross_condition(roster: Roster) -> list[Fold]:
    """A condition's bearings that have not failed stay out of its fold too."""
    names, where = list(roster.failures), "params.yaml: the protocol cross_condition"
    if unknown := [name for name in names if not roster.conditions.get(name)]:
        raise InputError(f"{where} needs each bearing's `condition`, and {unknown[0]!r} has none")
    found = []
    for condition in dict.fromkeys(roster.conditions[n] for n in names if roster.failures[n]):
        inside = [name for name in names if roster.conditions[name] == condition]
        training = tuple(name for name in names if name not in inside)
        if (count := sum(roster.failures[name] for name in training)) < 2:
            raise InputError(
                f"{where} needs 2 failed bearings outside each operating condition, and "
                f"datasets.{roster.dataset} has {count} outside {condition!r}"
            )
        found.append(Fold(condition, training, tuple(n for n in inside if roster.failures[n])))
    return found


def _some_folds(group: tuple[str, ...], split: Split, roster: Roster) -> tuple[str, ...]:
    if outside := [name for name in split.folds or () if name not in group]:
        raise InputError(
            f"params.yaml: splits.{roster.dataset}.folds: {outside[0]!r} is not one of the "
            f"bearings of leave_one_out, {', '.join(group)}"
        )
    return tuple(name for name in group if name in (split.folds or group))


def _chosen(key: str, names: tuple[str, ...] | None, roster: Roster) -> tuple[str, ...]:
    """The failed bearings in use that a split lists."""
    if names is None:
        return ()
    where = f"params.yaml: splits.{roster.dataset}.{key}"
    known = {*roster.unused, *roster.failures}
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"{where}: {roster.dataset} has no bearing named {unknown[0]!r}")
    chosen = tuple(name for name, failed in roster.failures.items() if failed and name in names)
    if len(chosen) < 2:
        raise InputError(f"{where} needs 2 failed bearings that are in use, and has {len(chosen)}")
    return chosen
