"""The README beside a run's published results."""

import re

import pandas as pd

from bearing_rul.core.bearing import Catalog
from bearing_rul.evaluation.claims import RULE
from bearing_rul.reports import tables
from bearing_rul.reports.html import Table


def readme(catalog: Catalog, budget: str, results: dict[str, pd.DataFrame]) -> str:
    """`results` holds the published CSV files by their stems."""
    per_bearing, claims = results["per_bearing"], results["claims"]
    six = tables.paper_a(per_bearing)[:1] if catalog.dataset == "phm2012" else []
    parts: list[str | Table] = [
        f"# Results on {catalog.dataset}, budget {_text(budget)}",
        "Written by `bearing-rul publish`. To run it again, copy [params.yaml](params.yaml) to the "
        "project's root and run `dvc repro`.",
        _text(f"{tables.channel_used(catalog).capitalize()}. {tables.bearings_used(catalog)}"),
        "![Predicted and true share of life left](headline.png)",
    ]
    parts += ["## Ranking", tables.RANKING, *tables.rankings(per_bearing).values(), *six]
    parts += ["## Forecasts and alarms", tables.FORECAST]
    parts += tables.forecast_tables(results["forecast_summary"])
    if len(claims):
        parts += ["## Claims", RULE, *tables.claim_tables(claims)]
    parts += ["## Files", ", ".join(f"[{name}.csv]({name}.csv)" for name in results)]
    return "\n\n".join(_table(part) if isinstance(part, Table) else part for part in parts) + "\n"


def _table(table: Table) -> str:
    rule = ["---" if place < table.words else "--:" for place in range(len(table.columns))]
    lines = [f"| {' | '.join(map(_text, row))} |" for row in (table.columns, rule, *table.rows)]
    return "\n".join([f"### {table.title}", "", *lines])


def _text(text: str) -> str:
    """Markdown that shows this very text. An underscore inside a word is no markup."""
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<!\w)_+|_+(?!\w)", _escaped, " ".join(text.split()))


def _escaped(marks: re.Match[str]) -> str:
    return "".join(f"\\{mark}" for mark in marks[0])
