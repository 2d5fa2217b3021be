"""CSV that is safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd

from bearing_rul.core.files import write_text

_FORMULA = r"['=+\-@\t\r]"
_NAMES = ("protocol", "variant", "bearing")


def csv_text(table: pd.DataFrame, *, digits: int = 10) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = table.select_dtypes(["str", "object"])
    safe = table.assign(**text.replace(f"^({_FORMULA})", r"'\1", regex=True))
    return safe.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")


def write_csv(path: Path, table: pd.DataFrame, *, digits: int = 6) -> None:
    write_text(path, csv_text(table, digits=digits))


def read_csv(path: Path) -> pd.DataFrame:
    """Read what `write_csv` wrote; a bearing named `007` or `NA` stays that text."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(_NAMES, str), keep_default_na=False, na_values=[""]
    )
    return table.replace(f"^'({_FORMULA})", r"\1", regex=True)
