"""The papers' claims as a section of a report."""

from collections.abc import Iterator

import pandas as pd

from bearing_rul.evaluation import papers
from bearing_rul.evaluation.claims import OTHER_SETTINGS
from bearing_rul.reports.blocks import Block, Table
from bearing_rul.reports.cells import cell, interval, table

METHOD = (
    "A gain is the share of the other variant's error that the paper's model saves. "
    "docs/claims.md has the rule for the verdicts."
)


def claims_section(claims: pd.DataFrame) -> Iterator[Block]:
    if claims.empty:
        yield "This run tests no claim: each needs a paper's own model and one that it is to beat."
        return
    yield METHOD
    for paper, rows in claims.groupby("paper"):
        yield _paper_table(paper, rows)


def _paper_table(paper: str, claims: pd.DataFrame) -> Table:
    # The differences are long and repeat, so each set of them is named once, below.
    sets = claims["differs"].dropna().unique()
    marks = {differs: f"[{number}]" for number, differs in enumerate(sets, 1)}
    notes = [
        f"Measured under {' and '.join(claims['protocol'].unique())}.",
        f"The paper averages {papers.SEEDS[paper]} runs.",
        *(f"{mark} This run has {differs}." for differs, mark in marks.items()),
    ]
    rows = [_in_words(claim, marks.get(claim["differs"])) for _, claim in claims.iterrows()]
    title = f"Paper {paper}: {papers.CITATIONS[paper]}"
    return table(title, pd.DataFrame(rows), words=5, note=" ".join(notes))._replace(stacked=True)


def _in_words(claim: pd.Series, mark: str | None) -> dict[str, object]:
    measure, _, gain = claim["measure"].partition("_")
    form = "+z.0%" if gain else ".3f"
    scope = "the paper's" if claim["scope"] == "paper" else "all"
    verdicts = claim[["direction", "size"]].replace(OTHER_SETTINGS, f"{OTHER_SETTINGS} {mark}")
    return {
        "claim": claim["claim"],
        **verdicts.fillna(""),
        "measure": f"{measure if measure == 'roughness' else measure.upper()} {gain}".strip(),
        "bearings": f"{scope} {claim['bearings']}",
        "seeds": claim["seeds"],
        "measured": cell(claim["measured"], form),
        "95 % interval": interval(claim["low"], claim["high"], form),
        "printed": cell(claim["printed"], form) or None,
    }
