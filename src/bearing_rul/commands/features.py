"""`bearing-rul features`."""

from argparse import Namespace

import numpy as np
import pandas as pd

from bearing_rul.commands.recording import Source, announce, open_source, tell
from bearing_rul.commands.terminal import print_table
from bearing_rul.core.errors import InputError
from bearing_rul.core.recording import FeatureTable
from bearing_rul.features.extraction import extract_features, feature_names
from bearing_rul.reading.trends.reader import TrendReader


def main(arguments: Namespace) -> None:
    source = open_source(arguments, need_age=False)
    table = _trend if arguments.kind == "trend" else _of_waveforms
    print_table(table(source, arguments), arguments.format)


def _of_waveforms(source: Source, arguments: Namespace) -> pd.DataFrame:
    kind = arguments.kind
    reader, batches = source.waveforms(f"--kind {kind}, unlike --kind trend,")
    if not reader.in_g and kind != "bands":
        raise InputError(reader.missing_unit(f"its {kind} features, which are in g, are unknown"))
    announce(source, arguments)
    rows = _rows(FeatureTable.join([extract_features(part, kind, {}) for part in batches]))
    if not reader.in_g:
        rows.loc[:, rows.columns.str.endswith(("_db", "_g"))] = np.nan
        tell(f"warning: {reader.missing_unit('its levels are left empty')}")
    return rows


def _trend(source: Source, arguments: Namespace) -> pd.DataFrame:
    """A trend table, which reads back as it was."""
    announce(source, arguments)
    table = FeatureTable.join(
        [
            part if isinstance(part, FeatureTable) else extract_features(part, "trend", {})
            for part in source.batches()
        ]
    )
    rows = _rows(table)
    rows = rows.drop(columns=[name for name in ("rpm", "load") if rows[name].isna().all()])
    if (table.event != "").any():
        rows["event"] = table.event
    if table.in_g:
        return rows
    unit = "_mm_s" if isinstance(source.reader, TrendReader) and source.reader.unit else ""
    return rows.rename(columns={"rms_g": f"rms{unit}", "peak_g": f"peak{unit}"})


def _rows(table: FeatureTable) -> pd.DataFrame:
    keys = pd.DataFrame({"snapshot": table.number, "age_s": table.age_s, "quality": table.quality})
    values = pd.DataFrame(table.values, columns=feature_names(table), copy=False)
    return pd.concat([keys, values], axis=1)
