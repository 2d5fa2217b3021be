"""Frames of scores as tables of rounded numbers."""

import pandas as pd

from bearing_rul.reports.blocks import Table

PROTOCOLS = {
    "holdout": "trained on the learning bearings, scored on the others",
    "leave_one_out": "each bearing scored after training on the rest of its group",
    "leave_one_out_all": "each bearing scored after training on all the others",
    "cross_condition": "each operating condition scored after training on the other conditions",
    "cross_dataset": "trained on one data set, scored on another",
    "development": "each learning bearing scored after training on the other learning bearings",
}
_HEADINGS = {  # column: (heading, format)
    "mse": ("MSE", ".4f"),
    "mae": ("MAE", ".3f"),
    "r2": ("R²", ".2f"),
    "gain": ("Gain", "+z.0%"),
    "alpha_lambda": ("Within 20 %", ".0%"),
    "coverage": ("Coverage", ".0%"),
    "rise_coverage": ("Rise coverage", ".0%"),
    "withheld": ("Withheld", ".0%"),
    "median_lead_s": ("Median lead, s", ",.0f"),
    "challenge_official": ("2012 score, Bearing1_4 at 339 s", ".3f"),
    "challenge_files": ("2012 score, at 2,890 s", ".3f"),
    "spectrum_db": ("Spectrum error, dB", ".2f"),
    "rms_correlation": ("RMS correlation", ".3f"),
    "rms_scatter": ("RMS scatter", ".3f"),
    "kurtosis_p90": ("Kurtosis, 90th percentile", ".3f"),
}


def by_protocol(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    groups = dict(list(frame.groupby("protocol")))
    return {name: groups[name].drop(columns="protocol") for name in PROTOCOLS if name in groups}


def table(title: str, frame: pd.DataFrame, *, words: int = 1, note: str = "") -> Table:
    """A frame with readable headings and rounded numbers, without its empty columns."""
    columns = {}
    for name, values in frame.dropna(axis=1, how="all").items():
        plain = name[0].upper() + name[1:].replace("_", " ")
        heading, form = _HEADINGS.get(name, (plain, ".3f" if values.dtype == float else ""))
        columns[heading] = [cell(value, form) for value in values]
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)), words, note)


def grid(title: str, by_variant: pd.DataFrame, *, note: str = "") -> Table:
    rows = [[name, *(cell(value, ".3f") for value in row)] for name, row in by_variant.iterrows()]
    return Table(title, ["Variant", *by_variant.columns], rows, note=note)


def cell(value: object, form: str) -> str:
    return "" if pd.isna(value) else format(value, form).replace("%", " %" if form else "%")


def interval(low: float, high: float, form: str = "+z.0%") -> str | None:
    return None if pd.isna(low) else f"{cell(low, form)} to {cell(high, form)}"
