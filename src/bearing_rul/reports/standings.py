"""A run's ranking: the sentence that opens each report, and a table for each protocol."""

import pandas as pd

from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.evaluation.standings import BETTER
from bearing_rul.reports.blocks import Table
from bearing_rul.reports.cells import PROTOCOLS, by_protocol, cell, interval, table

RMSE = 1  # its column in a table


def headline(standings: pd.DataFrame, run: RunFacts) -> str:
    """Of the first protocol that most variants ran, so that no score picks the protocol."""
    protocol, rows = max(by_protocol(standings).items(), key=lambda pair: len(pair[1]))
    best = rows.iloc[0]
    opening = (
        f"On {run.source}, under {protocol}, {best['variant']} has the lowest RMSE, "
        f"{best['rmse']:.3f}"
    )
    if best["variant"] == best["baseline"]:
        return f"{opening}: it is a baseline that sees no vibration, and no model beats it."
    rmse = rows.set_index("variant")["rmse"]
    baseline = f"the best baseline, {best['baseline']} ({rmse[best['baseline']]:.3f})"
    if best["seeds"] == 1 or best["bearings"] == 1:
        lone = "seed" if best["seeds"] == 1 else "bearing"
        return f"{opening}, but one {lone} cannot show that it beats {baseline}."
    link = "and beats" if best["verdict"] == BETTER else "but is not shown to beat"
    gain = f"{cell(best['gain'], '+z.0%')} (95 % interval {interval(best['low'], best['high'])})"
    return f"{opening}, {link} {baseline}: its paired gain is {gain}."


def ranking_table(protocol: str, rows: pd.DataFrame, run: RunFacts) -> Table:
    """`rows` is one protocol's part of the standings."""
    shown = pd.DataFrame({"variant": rows["variant"]})
    shown["RMSE"] = [
        f"{mean:.3f}" + (f" ± {spread:.3f}" if spread > 1e-9 else "")
        for mean, spread in zip(rows["rmse"], rows["rmse_sd"], strict=True)
    ]
    shown["gain"] = rows["gain"]
    shown["95 % interval"] = list(map(interval, rows["low"], rows["high"]))
    shown["knows_age"] = knows_age(rows["variant"], run).map({True: "yes", False: "no"})
    shown = shown.join(rows[["mae", "mse", "r2"]])
    bold = {(row, RMSE) for row, verdict in enumerate(rows["verdict"]) if verdict == BETTER}
    title = f"{protocol}: {PROTOCOLS[protocol]}"
    return table(title, shown, note=_note(rows.iloc[0], run))._replace(bold=bold)


def knows_age(variants: pd.Series, run: RunFacts) -> pd.Series:
    """Empty where the run did not record it."""
    known = variants.isin(run.knows_age or ()).astype("boolean")
    return known.where(pd.Series(run.knows_age is not None, variants.index))


def _note(best: pd.Series, run: RunFacts) -> str:
    if best["seeds"] > 1:
        seeds = f"{best['seeds']} seeds, and ± is the standard deviation over seeds"
        test = "other bearings and other seeds"
    else:
        seeds, test = "one seed", "other bearings only, so it supports no gain"
    bearings = "one bearing" if best["bearings"] == 1 else f"{best['bearings']} bearings"
    scope = f"The interval allows for {test}" if best["bearings"] > 1 else "It takes two bearings"
    return (
        f"On {run}: {bearings}, {seeds}. Gain is the share of RMSE saved over the best baseline, "
        f"{best['baseline']}. Bold marks a gain that the paired test supports. {scope}."
    )
