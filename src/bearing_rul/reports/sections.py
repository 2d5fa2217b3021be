"""A run's results as text and tables, for its page and for the README of published results."""

from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from bearing_rul.core.baselines import LEAVE_ONE_RIG_OUT
from bearing_rul.evaluation import papers
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.evaluation.rigs import ALL
from bearing_rul.reports.blocks import Block, Folded, Table
from bearing_rul.reports.cells import by_protocol, grid, table
from bearing_rul.reports.claims import claims_section
from bearing_rul.reports.standings import ranking_table

LABELS = {
    "linear": "falls evenly from 1 to 0 over a life",
    "piecewise": "stays at 1 until the onset of damage, and then falls evenly to 0",
}
RANKING = (
    "Scores are means over bearings, then over seeds. The baselines see no vibration: constant "
    "always says 0.5, age_only knows the age and the training lifetimes, and median_life sets the "
    "age against the median life of the training bearings in the same operating condition. No "
    "interval is widened for the number of variants."
)
FORECAST = (
    "Pinball is the loss of the forecast's quantiles; lower is better. Coverage is how often the "
    "80 % interval holds the truth. Timely and early count first alarms; rms_rule, their control, "
    "alarms at twice the initial RMS. median_life gives no hours, so it has no row. "
    "docs/evaluation.md defines each score."
)
FIDELITY = (
    "Each stand-in is compared with the real snapshots that the GAN never saw; nearest_real and "
    "white_noise are controls. docs/synthesis.md says how to read each measure."
)
RIGS = (
    "These are real bearings, whatever the data above: the trends of PHM2012, XJTU-SY and IMS. The "
    "built-in model, general, is scored on each rig after training on the other two. Its design "
    "was chosen on most of them, which flatters it. docs/general.md defines each score, and "
    "'bearing-rul compare general extrapolation' puts its lead to the paired test."
)


def sections(
    run: RunFacts, standings: pd.DataFrame, metrics: Mapping[str, pd.DataFrame]
) -> dict[str, list[Block]]:
    """The sections that this run fills, by heading. `metrics` holds its CSV files by stem."""
    parts: dict[str, Iterable[Block]] = {
        "Ranking": _ranking(run, standings, metrics["per_bearing"]),
        "Paper A's six bearings": _paper_a(run, metrics["per_bearing"]),
        "Forecasts and alarms": _forecasts(run, metrics["forecast_summary"]),
        "Claims": claims_section(metrics["claims"]),
        "Generated snapshots": _generated(metrics["fidelity"], metrics["impacts"]),
    }
    if "rigs" in metrics:
        parts["With no failure history"] = [RIGS, rigs_table(metrics["rigs"])]
    return {heading: blocks for heading, part in parts.items() if (blocks := list(part))}


def rigs_table(scores: pd.DataFrame) -> Table:
    """From metrics/rigs.csv: the scores over all rigs."""
    return table(LEAVE_ONE_RIG_OUT, scores[scores["rig"] == ALL].drop(columns="rig"))


def _ranking(run: RunFacts, standings: pd.DataFrame, per_bearing: pd.DataFrame) -> Iterator[Block]:
    yield f"The error is in the share of life left, whose label {LABELS[run.label]}. {RANKING}"
    each_bearing = by_protocol(per_bearing)
    for protocol, rows in by_protocol(standings).items():
        yield ranking_table(protocol, rows, run)
        means = each_bearing[protocol].pivot_table("rmse", "variant", "bearing")
        yield Folded("RMSE of each bearing", [grid("", means.loc[rows["variant"]])])


def _paper_a(run: RunFacts, per_bearing: pd.DataFrame) -> Iterator[Block]:
    rows = per_bearing[per_bearing["protocol"] == papers.PROTOCOL["A"]]
    if (run.dataset, run.label) != ("phm2012", "linear") or set(papers.SIX) - set(rows["bearing"]):
        return
    yield (
        f"Paper A is {papers.CITATIONS['A']}. It scores six of the eleven test bearings. Rows "
        "marked 'as printed' are its Table 3; the others are this run's means over seeds, under "
        "holdout, with the linear label."
    )
    for measure in ("rmse", "mae"):
        ours = rows.pivot_table(measure, "bearing", "variant").loc[list(papers.SIX)]
        both = papers.TABLE_3[measure].add_suffix(", as printed").join(ours).T
        both = both.assign(Mean=both.mean(axis=1)).sort_values("Mean", kind="stable")
        yield grid(measure.upper(), both, note=_who_knows_age(run, rows))


def _forecasts(run: RunFacts, forecast_summary: pd.DataFrame) -> Iterator[Block]:
    yield FORECAST
    for protocol, rows in by_protocol(forecast_summary).items():
        yield table(protocol, rows, note=_who_knows_age(run, rows))


def _who_knows_age(run: RunFacts, rows: pd.DataFrame) -> str:
    names = [name for name in run.knows_age or () if name in set(rows["variant"])]
    return f"The age is known to {', '.join(names)}." if names else ""


def _generated(fidelity: pd.DataFrame, impacts: pd.DataFrame) -> Iterator[Block]:
    if fidelity.empty:
        return
    yield FIDELITY
    for title, rows in {"Fidelity": fidelity, "Impacts and variety": impacts}.items():
        means = rows.drop(columns="bearing").groupby("source", sort=False, as_index=False).mean()
        yield table(f"{title}, means over bearings", means)
