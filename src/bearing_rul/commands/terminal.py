"""Printing tables."""

import os
import shutil
import sys

import pandas as pd

from bearing_rul.core.tables import csv_text

CELLS_AT_ONCE = 500_000
MOST_COLUMNS = 24  # at a terminal


def print_table(table: pd.DataFrame, form: str | None) -> None:
    """`form` is table, csv or json; by default, a table at a terminal and CSV when piped."""
    form = form or ("table" if sys.stdout.isatty() else "csv")
    try:
        if form == "table":
            _print_aligned(table)
        else:
            _print_in_parts(table, form)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print_aligned(table: pd.DataFrame) -> None:
    shown = table
    if table.shape[1] > MOST_COLUMNS:
        shown = table.iloc[:, : max(shutil.get_terminal_size().columns // 18, 4)]
    print(shown.astype(object).map(_cell).to_string(index=False))
    if shown is not table:
        print(
            f"{shown.shape[1]} of {table.shape[1]} columns; --format csv gives all", file=sys.stderr
        )


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
    return "".join(c if c.isprintable() else "?" for c in str(value))


def _print_in_parts(table: pd.DataFrame, form: str) -> None:
    step = CELLS_AT_ONCE // table.shape[1]
    for start in range(0, len(table), step):
        part = table.iloc[start : start + step]
        if form == "csv":
            text = csv_text(part)
            sys.stdout.write(text.partition("\n")[2] if start else text)
        else:
            records = part.to_json(orient="records", double_precision=15)[1:-1]
            sys.stdout.write(("," if start else "[") + records)
    if form == "json":
        print("]")
