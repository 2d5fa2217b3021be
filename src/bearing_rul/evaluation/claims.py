"""The papers' claims, each with our measurement, its 95 % interval and a verdict."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bearing_rul.evaluation import papers
from bearing_rul.evaluation.departures import Record, departures
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.evaluation.paired import grid, paired_gain, ratio_interval, verdict

MARGIN = 0.1
OTHER_SETTINGS = "not at the paper's settings"  # in place of a verdict
COLUMNS = [
    *("paper", "claim", "measure", "protocol", "scope", "bearings", "seeds"),
    *("measured", "low", "high", "printed", "direction", "size", "paper_seeds", "differs"),
]


class Claim(NamedTuple):
    paper: str
    text: str
    other: str  # the variant that the paper's own model is compared with
    measures: tuple[str, ...] = ("rmse",)
    close: bool = False  # the claim is to be nearly as good, not to be better


CLAIMS = [
    Claim("A", "CBAM beats ECA", "eca_cnn_lstm", ("rmse", "mae")),
    Claim("A", "CBAM beats no attention", "cnn_lstm", ("rmse", "mae")),
    Claim("B", "LSGAN beats few snapshots", "transformer_few", ("rmse", "mae")),
    Claim("B", "LSGAN beats copying the nearest snapshot (our control)", "transformer_filled"),
    Claim("B", "LSGAN comes close to all snapshots", "transformer_full", close=True),
    Claim("B", "The Transformer beats LSTM", "lstm"),
    Claim("B", "The Transformer beats BiLSTM", "bilstm", ("rmse", "mae")),
    Claim("B", "The Transformer beats CNN-Transformer", "cnn_transformer"),
    Claim("B", "The Transformer beats Bi-TCN-LSTM", "bi_tcn_lstm"),
    Claim("B", "Pre-norm beats post-norm", "transformer_post_ln", ("mae",)),
    Claim("B", "Pre-norm's loss is smoother", "transformer_post_ln", ("roughness",)),
]


def claims(
    per_bearing: pd.DataFrame, losses: pd.DataFrame, run: RunFacts, records: Mapping[str, Record]
) -> pd.DataFrame:
    """One row for each claim, measure and set of bearings that this run can test.

    `losses` has the columns protocol, variant, fold, seed and loss, each curve in step order.
    `records` has each variant's variant.json. `scope` is `paper` on the paper's own data, label,
    share of snapshots, protocol and bearings, where alone its printed figures apply, and `all` on
    every scored bearing. `differs` names each departure from the paper; with any, the row has
    its figures and no verdict.
    """
    curves = losses.groupby(["protocol", "variant", "fold", "seed"])["loss"].agg(roughness)
    fits = curves.rename("roughness").reset_index().rename(columns={"fold": "bearing"})
    dataset = run.dataset if run.label == "linear" else "other"
    kept = _kept(records)
    rows = [_judged(row, run, records) for row in _printed_error(per_bearing, dataset)]
    for claim in CLAIMS:
        if kept == 1 and claim.other in papers.REGIMES:  # they all train on the same data
            continue
        table = fits if "roughness" in claim.measures else per_bearing
        as_printed = claim.paper == "A" or kept == papers.KEPT
        found = _comparisons(claim, table, dataset if as_printed else "other")
        rows += [_judged(row, run, records, claim.other) for row in found]
    return pd.DataFrame(rows, columns=COLUMNS)


def _kept(records: Mapping[str, Record]) -> float:
    """The share of real snapshots that paper B's model trained on."""
    record = records.get(papers.OWN_MODEL["B"])
    return record["params"]["subsample"].get("fraction", 1) if record else papers.KEPT


def _judged(
    row: dict[str, Any], run: RunFacts, records: Mapping[str, Record], *others: str
) -> dict[str, Any]:
    """The row with its departures from the paper, which void its verdicts."""
    paper = row["paper"]
    compared = [records[name] for name in (papers.OWN_MODEL[paper], *others)]
    differs = "; ".join(departures(paper, run, row["protocol"], compared))
    voided = {key: OTHER_SETTINGS for key in ("direction", "size") if differs and row[key]}
    return row | voided | {"paper_seeds": papers.SEEDS[paper], "differs": differs or None}


def roughness(loss: pd.Series) -> float:
    """How far the log loss lies from the mean of its two neighbours, on average."""
    bends = np.diff(np.log(np.maximum(loss.to_numpy(float), 1e-12)), 2)
    return float(np.abs(bends).mean() / 2) if bends.size else np.nan


def _printed_error(per_bearing: pd.DataFrame, dataset: str) -> Iterator[dict[str, Any]]:
    variant, protocol = papers.OWN_MODEL["A"], papers.PROTOCOL["A"]
    rows = per_bearing[(per_bearing["protocol"] == protocol) & (per_bearing["variant"] == variant)]
    if dataset != "phm2012" or not set(papers.SIX) <= set(rows["bearing"]):
        return
    for measure in ("rmse", "mae"):
        own = grid(rows, variant, measure).loc[list(papers.SIX)].to_numpy()
        printed = papers.TABLE_3[measure, variant].to_numpy()
        ratio, low, high = ratio_interval(own, np.broadcast_to(printed[:, None], own.shape))
        size = verdict(-high, -low, bar=-1 - MARGIN, seeds=own.shape[1])
        figures = np.array([ratio, low, high, 1]) * printed.mean()
        row = ["A", "CBAM reaches its printed error", measure, protocol, "paper", *own.shape]
        yield dict(zip(COLUMNS[:-2], [*row, *figures, None, size], strict=True))


def _comparisons(claim: Claim, table: pd.DataFrame, dataset: str) -> Iterator[dict[str, Any]]:
    pair = [papers.OWN_MODEL[claim.paper], claim.other]
    first, second = (set(table["protocol"][table["variant"] == name]) for name in pair)
    if not first & second:
        return
    wanted = papers.PROTOCOL[claim.paper]
    protocol = wanted if wanted in first & second else min(first & second)
    rows = table[table["protocol"] == protocol]
    everyone = sorted(set(rows["bearing"]))
    named = sorted(papers.BEARINGS.get((claim.paper, dataset), ()))
    scopes = {"paper": named} if protocol == wanted and named and {*named} <= {*everyone} else {}
    if everyone not in scopes.values():
        scopes["all"] = everyone
    for scope, bearings in scopes.items():
        for measure in claim.measures:
            gain, low, high, *counts = paired_gain(
                rows[rows["bearing"].isin(bearings)], pair[0], claim.other, measure
            )
            if np.isnan(gain):  # such as a loss curve of two points
                continue
            key = (dataset, claim.other, measure)
            printed = papers.GAINS.get(key, np.nan) if scope == "paper" else np.nan
            bars = (np.nan, -MARGIN) if claim.close else (0, printed * (1 - MARGIN))
            verdicts = [
                None if np.isnan(bar) else verdict(low, high, bar=bar, seeds=counts[1])
                for bar in bars
            ]
            row = [claim.paper, claim.text, f"{measure}_gain", protocol, scope, *counts]
            yield dict(zip(COLUMNS[:-2], [*row, gain, low, high, printed, *verdicts], strict=True))
