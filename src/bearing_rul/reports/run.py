"""The report of one pipeline run: what its page says, in which order, and its PNG figures."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from bearing_rul.core.bearing import Catalog
from bearing_rul.core.recording import Recording
from bearing_rul.evaluation import papers
from bearing_rul.evaluation.claims import RULE
from bearing_rul.reports import score_figures, signal_figures, tables
from bearing_rul.reports.charts import Figure
from bearing_rul.reports.html import Block, Folded, render
from bearing_rul.reports.png import png
from bearing_rul.reports.score_figures import Curves

PNG_BEARINGS = 12  # in a variant's picture; the page shows every one
SIMULATED = (
    "SIMULATED DATA. These bearings come from a simulator. The figures show that the pipeline "
    "works, and say nothing about real bearings or about the papers."
)
QUICK = "The quick budget trains briefly. Use budget standard or paper to compare models."


@dataclass(frozen=True)
class Results:
    catalog: Catalog
    budget: str
    variants: list[str]
    per_bearing: pd.DataFrame
    predictions: pd.DataFrame
    losses: pd.DataFrame
    claims: pd.DataFrame
    forecast: pd.DataFrame
    forecast_summary: pd.DataFrame
    fidelity: pd.DataFrame
    impacts: pd.DataFrame
    real: Recording  # one bearing, to look at
    filled: Recording  # the same with generated snapshots


def report(results: Results) -> tuple[str, dict[str, bytes]]:
    """The page, and the PNG files by their paths without the suffix."""
    catalog, curves = results.catalog, Curves(results.predictions)
    parts = {
        "Ranking": _ranking(results),
        "Predicted against true": _predictions(results, curves),
        "Claims": _claims(results),
        "Paper A": _paper_a(results),
        "Paper B": _paper_b(results, curves),
        "Forecasts and alarms": _forecasts(results),
        "Signals": [signal_figures.decomposition(results.real)],
        "Generated snapshots": _generated(results),
    }
    sections = {name: blocks for name, part in parts.items() if (blocks := list(part))}
    source = "SIMULATED data" if catalog.simulated else catalog.dataset
    warnings = [SIMULATED] if catalog.simulated else []
    warnings += [tables.bearings_used(catalog)] if catalog.unused else []
    page = render(
        "run.html",
        title=f"Remaining useful life: {source}, budget {results.budget}",
        warnings=warnings,
        facts=_facts(results),
        sections=sections,
    )

    shown = (block for part in sections.values() for block in part)
    figures = {block.name: block for block in shown if isinstance(block, Figure) and block.name}
    for variant in results.variants:
        figures[f"variants/{variant}"] = score_figures.variant_figure(
            curves, variant, curves.protocols(variant)[0], most=PNG_BEARINGS
        )
    return page, {name: png(figure, source=source) for name, figure in figures.items()}


def _facts(results: Results) -> str:
    catalog, real = results.catalog, results.real
    survivors = sum(not bearing.failed for bearing in catalog.bearings)
    facts = [
        f"{len(catalog.bearings)} bearings, {tables.channel_used(catalog)}, in snapshots of "
        f"{real.snapshots.shape[1]:,} samples at {real.sample_rate_hz:,g} Hz.",
        f"Not failed, and so never scored: {survivors}." if survivors else "",
        "Splits are by bearing, and no prediction looks ahead.",
        QUICK if results.budget == "quick" else "",
    ]
    return " ".join(filter(None, facts))


def _ranking(results: Results) -> Iterator[Block]:
    yield tables.RANKING
    rankings = tables.rankings(results.per_bearing)
    for protocol, rows in tables.by_protocol(results.per_bearing).items():
        yield rankings[protocol]
        if not set(rows["variant"]) <= {"constant", "age_only"}:
            yield score_figures.errors("Errors", f"ranking_{protocol}", rows, protocol)
        yield Folded(f"RMSE of each bearing under {protocol}", [tables.each_bearing(rows)])


def _predictions(results: Results, curves: Curves) -> Iterator[Block]:
    yield score_figures.headline(curves)
    yield "Open a variant to see every bearing that it was scored on."
    for variant in results.variants:
        protocols = curves.protocols(variant)
        yield Folded(variant, [score_figures.variant_figure(curves, variant, p) for p in protocols])


def _claims(results: Results) -> Iterator[Block]:
    if results.claims.empty:
        yield "This run tests no claim: each needs a paper's own model and one that it is to beat."
        return
    yield RULE
    yield (
        "Printed figures appear only on the paper's own data, protocol and bearings. Claims whose "
        "variants this run lacks are left out. Roughness is how far the log of the training loss "
        "lies from the mean of its two neighbours."
    )
    if results.claims["seeds"].max() == 1:
        yield "This run has one seed, so the intervals allow for other bearings only."
    yield from tables.claim_tables(results.claims)


def _paper_a(results: Results) -> Iterator[Block]:
    if results.catalog.dataset == "phm2012" and (six := tables.paper_a(results.per_bearing)):
        yield (
            "The paper scores six of the eleven test bearings. Rows marked 'as printed' are its "
            "Table 3; the others are this run's means over seeds, under holdout."
        )
        yield from six


def _paper_b(results: Results, curves: Curves) -> Iterator[Block]:
    def ran(variants: tuple[str, ...]) -> tuple[str, pd.DataFrame]:
        protocol = curves.best_protocol(variants, papers.PROTOCOL["B"])
        rows = tables.by_protocol(results.per_bearing)[protocol]
        return protocol, rows[rows["variant"].isin([*variants, "constant", "age_only"])]

    protocol, rows = ran(papers.REGIMES)
    if rows["variant"].nunique() > 3:
        yield score_figures.regimes(curves, protocol)
        yield score_figures.errors("Errors of the data regimes", "regime_errors", rows, protocol)
    protocol, rows = ran(tuple(score_figures.NORMS))
    if rows["variant"].nunique() > 3:
        yield score_figures.norms(results.losses, protocol)
        yield score_figures.errors("Errors of the two norms", "norm_errors", rows, protocol)
    protocol, rows = ran((papers.OWN_MODEL["B"], *papers.RIVALS))
    if rows["variant"].nunique() > 3:
        yield score_figures.errors("The paper's model and its rivals", "models", rows, protocol)


def _forecasts(results: Results) -> Iterator[Block]:
    yield tables.FORECAST
    yield from tables.forecast_tables(results.forecast_summary)
    each = tables.by_protocol(results.forecast).items()
    yield Folded("Each bearing", [tables.table(name, rows, words=2) for name, rows in each])


def _generated(results: Results) -> Iterator[Block]:
    if results.fidelity.empty:
        yield "Every real snapshot was kept, so none was generated."
        return
    yield (
        "Each stand-in is compared with the real snapshots that the GAN never saw. The controls "
        "are nearest_real, a copy of the nearest kept snapshot, and white_noise of that snapshot's "
        "RMS. Distances and errors should be low, and the correlation high. Read kurtosis, crest "
        "factor and similarities against real; a training similarity of 1 is a copy."
    )
    both = {"Fidelity": results.fidelity, "Impacts and variety": results.impacts}
    for title, rows in both.items():
        means = rows.drop(columns="bearing").groupby("source", sort=False, as_index=False).mean()
        yield tables.table(f"{title}, means over bearings", means)
        yield Folded("Each bearing", [tables.table("", rows, words=2)])
    yield from signal_figures.real_and_generated(results.real, results.filled)
