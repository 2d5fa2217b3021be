"""`bearing-rul compare`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from bearing_rul.commands.stored import FIT, read_results, read_scores, under
from bearing_rul.commands.terminal import print_table
from bearing_rul.core.baselines import LEAVE_ONE_RIG_OUT
from bearing_rul.core.errors import InputError
from bearing_rul.core.project import METRICS
from bearing_rul.evaluation.standings import DETERMINISTIC, comparison

MEASURES = ("rmse", "mae", "mse", "pinball", "rise_pinball")  # errors, each of one bearing
RIGS = "the built-in model's three REAL rigs"
SPARE = ["other", "variant", "measure", "other_error", "error", "seeds"]


def main(arguments: Namespace) -> None:
    run, per_bearing = read_results(arguments.folder)
    scores = _all_scores(per_bearing, arguments.folder or METRICS)
    own, other = arguments.variant, arguments.other
    _check_names(own, other, scores)
    measure = _measure(arguments.measure, own, other, scores)
    shared = under(arguments.protocol, _shared(own, other, scores.dropna(subset=measure)))
    rows = [
        {"protocol": protocol, "variant": own, "other": other, "measure": measure}
        | _figures(part, own, other, measure)
        for protocol, part in shared.groupby("protocol")
    ]
    data = RIGS if measure == "rise_pinball" else run
    print(f"The share of {other}'s {measure} that {own} saves: {data}", file=sys.stderr)
    print("low to high is the gain's paired 95 % interval", file=sys.stderr)
    print_table(pd.DataFrame(rows).round(4), arguments.format, spare=SPARE, words=1)


def _all_scores(per_bearing: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """The folder's tables as one. A table without seeds counts as one seed."""
    tables = [per_bearing]
    if (path := folder / "pinball.csv").exists():
        tables.append(read_scores(path, FIT, ["pinball"]))
    if (path := folder / "rigs_per_bearing.csv").exists():
        rigs = read_scores(path, ["rig", "variant", "bearing"], ["rise_pinball"])
        bearings = rigs["rig"] + "." + rigs["bearing"]
        tables.append(rigs.assign(protocol=LEAVE_ONE_RIG_OUT, bearing=bearings, seed=0))
    return pd.concat(tables, ignore_index=True).reindex(columns=[*FIT, *MEASURES])


def _check_names(own: str, other: str, scores: pd.DataFrame) -> None:
    known = sorted(set(scores["variant"]))
    for name in (own, other):
        if name not in known:
            raise InputError(f"these results have no variant {name!r}, only {', '.join(known)}")
    if own == other:
        raise InputError(f"name two different variants, not {own} twice")


def _measure(asked: str | None, own: str, other: str, scores: pd.DataFrame) -> str:
    """The one asked for, or the first that both variants have."""
    if asked and asked not in MEASURES:
        raise InputError(f"--measure: expected one of {', '.join(MEASURES)}, got {asked!r}")
    counts = scores.groupby("variant")[list(MEASURES)].count()
    has = {name: [m for m in MEASURES if counts.loc[name, m]] for name in (own, other)}
    for measure in [asked] if asked else MEASURES:
        if measure in has[own] and measure in has[other]:
            return measure
    each = "; ".join(f"{name} has {', '.join(has[name]) or 'only alarms'}" for name in has)
    raise InputError(f"{own} and {other} share no {asked or 'score'}: {each}")


def _shared(own: str, other: str, scores: pd.DataFrame) -> pd.DataFrame:
    """The two variants' rows, under the protocols that both ran."""
    pair = scores[scores["variant"].isin([own, other])]
    protocols = pair.groupby("variant")["protocol"].unique()
    if not (both := set(protocols[own]) & set(protocols[other])):
        each = "; ".join(f"{name} ran {', '.join(protocols[name])}" for name in (own, other))
        raise InputError(
            f"{own} and {other} share no protocol: {each}. Add one to a variant's `protocols` "
            "in params.yaml"
        )
    return pair[pair["protocol"].isin(both)]


def _figures(rows: pd.DataFrame, own: str, other: str, measure: str) -> dict[str, Any]:
    errors = rows.groupby("variant")[measure].mean()
    figures = comparison(rows, own, other, measure)
    if figures["bearings"] < 2:
        note = "one bearing gives no interval, and no verdict"
    elif measure == "rise_pinball":
        note = (
            "allows for other bearings of these rigs, not for other rigs; each bearing that rose "
            "counts once, whereas rigs.csv weighs the rigs equally"
        )
    elif {own, other} <= DETERMINISTIC:
        note = "allows for other bearings; neither variant depends on a seed"
    elif figures["seeds"] < 2:
        note = "allows for other bearings only: a verdict takes two seeds or more"
    else:
        note = "allows for other bearings and other seeds"
    return {"error": errors[own], "other_error": errors[other], **figures, "note": note}
