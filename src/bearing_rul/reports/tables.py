"""A run's results as tables of text, for its page and for the README of published results."""

import pandas as pd

from bearing_rul.core.bearing import Catalog
from bearing_rul.evaluation import papers
from bearing_rul.evaluation.scores import ranking
from bearing_rul.reports.html import Table

PROTOCOLS = {
    "holdout": "trained on the learning bearings, scored on the others",
    "leave_one_out": "each bearing of the group scored after training on the rest of the group",
    "leave_one_out_all": "each bearing scored after training on all the others",
    "development": "each learning bearing scored after training on the other learning bearings",
}
PAPERS = {"A": "Paper A: CBAM-CNN-LSTM", "B": "Paper B: LSGAN-Transformer"}
RANKING = (
    "The error is in the share of life left, which falls from 1 to 0. Scores are means over "
    "bearings, then over seeds, and ± is the standard deviation over seeds. The baselines see no "
    "vibration: constant always says 0.5, and age_only knows the age and the training lifetimes."
)
FORECAST = (
    "Pinball is the loss of the 0.1, 0.5 and 0.9 quantiles of log remaining time; lower is better. "
    "Coverage is how often the 80 % interval holds the truth, and 'within 20 %' how often the "
    "best estimate is that close (alpha-lambda accuracy). Where hours are withheld, age_only's "
    "are scored. An alarm is timely in the second half of life with at least 60 s to go, and early "
    "in the first half; the median lead counts all but timely ones as 0. rms_rule alarms at twice "
    "the initial RMS."
)
_HEADINGS = {  # column: (heading, format)
    "mse": ("MSE", ".4f"),
    "mae": ("MAE", ".3f"),
    "r2": ("R²", ".2f"),
    "alpha_lambda": ("Within 20 %", ".0%"),
    "coverage": ("Coverage", ".0%"),
    "withheld": ("Withheld", ".0%"),
    "median_lead_s": ("Median lead, s", ",.0f"),
    "alarm_lead_s": ("Alarm lead, s", ",.0f"),
    "life_s": ("Life, s", ",.0f"),
    "challenge_official": ("2012 score, Bearing1_4 at 339 s", ".3f"),
    "challenge_files": ("2012 score, at 2,890 s", ".3f"),
    "spectrum_db": ("Spectrum error, dB", ".2f"),
    "rms_correlation": ("RMS correlation", ".3f"),
    "rms_scatter": ("RMS scatter", ".3f"),
    "kurtosis": ("Kurtosis", ".2f"),
    "kurtosis_p90": ("Kurtosis, 90th percentile", ".2f"),
    "crest_factor": ("Crest factor", ".2f"),
}


def table(title: str, frame: pd.DataFrame, *, words: int = 1) -> Table:
    """A frame with readable headings and rounded numbers, without its empty columns."""
    columns = {}
    for name, values in frame.dropna(axis=1, how="all").items():
        usual = (
            name[0].upper() + name[1:].replace("_", " "),
            ".3f" if values.dtype == float else "",
        )
        heading, form = _HEADINGS.get(name, usual)
        columns[heading] = [_cell(value, form) for value in values]
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), words)


def by_protocol(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    groups = dict(list(frame.groupby("protocol")))
    return {name: groups[name].drop(columns="protocol") for name in PROTOCOLS if name in groups}


def channel_used(catalog: Catalog) -> str:
    """A fleet's files and keys decide before `extract.channel` does."""
    return "one channel each" if catalog.dataset == "custom" else f"channel {catalog.channel}"


def bearings_used(catalog: Catalog) -> str:
    names = [bearing.name for bearing in catalog.bearings]
    total = len(names) + len(catalog.unused)
    count = f"Only {len(names)} of the data set's {total}" if catalog.unused else f"All {total}"
    return f"{count} bearings were used: {', '.join(names)}."


def rankings(per_bearing: pd.DataFrame) -> dict[str, Table]:
    tables = {}
    for protocol, rows in by_protocol(ranking(per_bearing)).items():
        rmse = [
            f"{mean:.3f}" + ("" if pd.isna(spread) else f" ± {spread:.3f}")
            for mean, spread in zip(rows["rmse"], rows["rmse_sd"], strict=True)
        ]
        shown = rows.assign(RMSE=rmse)[["variant", "RMSE", "mae", "mse", "r2", "bearings", "seeds"]]
        tables[protocol] = table(f"{protocol}: {PROTOCOLS[protocol]}", shown)
    return tables


def each_bearing(rows: pd.DataFrame) -> Table:
    """One protocol's RMSE, averaged over seeds."""
    means = rows.pivot_table("rmse", "bearing", "variant")
    return _grid("", "Variant", means[means.mean().sort_values(kind="stable").index].T)


def paper_a(per_bearing: pd.DataFrame) -> list[Table]:
    """Every variant on the paper's six bearings, best first, with the rows of its Table 3."""
    rows = per_bearing[per_bearing["protocol"] == papers.PROTOCOL["A"]]
    if not set(papers.SIX) <= set(rows["bearing"]):
        return []
    tables = []
    for measure in ("rmse", "mae"):
        ours = rows.pivot_table(measure, "bearing", "variant").loc[list(papers.SIX)]
        both = papers.TABLE_3[measure].add_suffix(", as printed").join(ours).T
        both = both.assign(Mean=both.mean(axis=1)).sort_values("Mean", kind="stable")
        tables.append(_grid(f"{measure.upper()} on the paper's six bearings", "Variant", both))
    return tables


def claim_tables(claims: pd.DataFrame) -> list[Table]:
    tables = []
    for paper, rows in claims.groupby("paper"):
        lines = []
        for row in rows.to_dict("records"):
            measure, _, gain = row["measure"].partition("_")
            measured, low, high, printed = (
                _cell(row[key], "+.0%" if gain else ".3f")
                for key in ("measured", "low", "high", "printed")
            )
            scope = "the paper's" if row["scope"] == "paper" else "all"
            name = measure.upper() if measure != "roughness" else measure
            lines.append(
                [
                    *(row["claim"], f"{name} {gain}".strip(), f"{scope} {row['bearings']}"),
                    *(str(row["seeds"]), measured, f"{low} to {high}" if low else "", printed),
                    *(_cell(row[key], "") for key in ("direction", "size")),
                ]
            )
        columns = ["Claim", "Measure", "Bearings", "Seeds", "Measured", "95 % interval", "Printed"]
        title = f"{PAPERS[paper]}, under {' and '.join(rows['protocol'].unique())}"
        tables.append(Table(title, [*columns, "Direction", "Size"], lines, words=3))
    return tables


def forecast_tables(summary: pd.DataFrame) -> list[Table]:
    return [table(protocol, rows) for protocol, rows in by_protocol(summary).items()]


def _grid(title: str, corner: str, frame: pd.DataFrame) -> Table:
    rows = [[name, *(_cell(value, ".3f") for value in row)] for name, row in frame.iterrows()]
    return Table(title, [corner, *frame.columns], rows)


def _cell(value: object, form: str) -> str:
    return "" if pd.isna(value) else format(value, form).replace("%", " %" if form else "%")
