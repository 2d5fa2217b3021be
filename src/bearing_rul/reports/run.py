"""One pipeline run as a page, and as the README of its published results."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bearing_rul.core.bearing import Catalog
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.evaluation.standings import standings
from bearing_rul.reports.blocks import Block, Table
from bearing_rul.reports.html import render
from bearing_rul.reports.sections import sections
from bearing_rul.reports.standings import headline
from bearing_rul.reports.typeset import markdown, markdown_text

TABLES = ("per_bearing", "forecast", "forecast_summary", "fidelity", "impacts")  # of other stages


def page(
    run: RunFacts, catalog: Catalog, metrics: Mapping[str, pd.DataFrame], figures: Sequence[Block]
) -> str:
    ranked = standings(metrics["per_bearing"])
    return render(
        "run.html",
        title=f"Remaining useful life: {run}",
        headline=headline(ranked, run),
        simulated=run.simulated,
        facts=_facts(run, catalog),
        sections={"Figures": figures} | sections(run, ranked, metrics),
    )


def readme(run: RunFacts, catalog: Catalog, metrics: Mapping[str, pd.DataFrame]) -> str:
    """The page's text and tables, without those that it folds away."""
    ranked = standings(metrics["per_bearing"])
    parts = [
        markdown_text(f"# Results on {run}"),
        markdown_text(headline(ranked, run)),
        "Written by `bearing-rul publish`. To run it again, copy [params.yaml](params.yaml) to the "
        "project's root and run `dvc repro`.",
        markdown_text(_facts(run, catalog)),
        "![Predicted and true share of life left](headline.png)",
    ]
    for heading, blocks in sections(run, ranked, metrics).items():
        parts.append(f"## {heading}")
        for block in blocks:
            if isinstance(block, str):
                parts.append(markdown_text(block))
            elif isinstance(block, Table):
                parts.append(markdown(block))
    return "\n\n".join(parts) + "\n"


def _facts(run: RunFacts, catalog: Catalog) -> str:
    names = [bearing.name for bearing in catalog.bearings if not bearing.scored_only]
    total = len(names) + len(catalog.unused)
    count = f"Only {len(names)} of the data set's {total}" if catalog.unused else f"All {total}"
    channel = f"channel {' and '.join(run.all_channels)}"
    if run.dataset == "custom" and len(run.all_channels) == 1:
        channel = "one channel each"  # a fleet's files and keys decide before `extract.channel`
    facts = [f"{count} bearings were used, {channel}: {', '.join(names)}."]
    if foreign := [bearing.name for bearing in catalog.bearings if bearing.scored_only]:
        facts.append(f"Scored, and never trained on: {', '.join(foreign)}.")
    if survivors := sum(not bearing.failed for bearing in catalog.bearings):
        facts.append(f"Not failed, and so never scored: {survivors}.")
    facts.append("Splits are by bearing, and no prediction looks ahead.")
    if run.budget == "quick":
        facts.append("The quick budget trains briefly. Use standard or paper to compare models.")
    return " ".join(facts)
