"""`bearing-rul predict`."""

import sys
from argparse import Namespace
from functools import cache
from pathlib import Path

import pandas as pd

from bearing_rul.commands.recording import Source, announce, open_channels, open_sources
from bearing_rul.commands.terminal import print_table
from bearing_rul.core.errors import InputError
from bearing_rul.fleet.bearing import FleetBearing
from bearing_rul.fleet.fleet import read_fleet
from bearing_rul.fleet.lifetimes import PastLife, classmates, known_lifetimes, read_past_lives
from bearing_rul.fleet.lookup import contradiction
from bearing_rul.prediction import Predictor, load_model
from bearing_rul.reading.reader import of_waveforms


class _Past:
    """The past lives in a fleet, each read once for all the bearings of a table."""

    def __init__(self) -> None:
        self._read_fleet = cache(read_fleet)
        self._lives: dict[str, list[PastLife]] = {}

    def of_classmates(self, entry: FleetBearing, fleet: Path) -> list[PastLife]:
        mates = classmates(entry, self._read_fleet(fleet).bearings)
        self._lives |= {m.name: read_past_lives(m) for m in mates if m.name not in self._lives}
        return [life for mate in mates for life in self._lives[mate.name]]


def main(arguments: Namespace) -> None:
    model = load_model(arguments.model)
    predict = _of_channels if len(model.card.channels) > 1 else _of_bearings
    table = predict(model, arguments)
    print_table(table, arguments.format)
    if model.card.label == "piecewise":
        print("rul_fraction is the piecewise label: 1 until the onset of damage", file=sys.stderr)
    faults = table["quality"][table["quality"] != "ok"].value_counts()
    if len(faults):
        counts = ", ".join(f"{count} {quality}" for quality, count in faults.items())
        print(f"warning: of {len(table)} snapshots: {counts}", file=sys.stderr)


def _of_channels(model: Predictor, arguments: Namespace) -> pd.DataFrame:
    sources = open_channels(arguments, model.card.channels)
    for source in sources.values():
        model = _ready(model, source, arguments, _Past())
    batches = zip(*(source.waveforms("it")[1] for source in sources.values()), strict=False)
    parts = (dict(zip(sources, channels, strict=True)) for channels in batches)
    return model.predict(parts, horizon_s=arguments.horizon)


def _of_bearings(model: Predictor, arguments: Namespace) -> pd.DataFrame:
    # A fleet may choose each bearing's channel, so its model cannot say which one is meant.
    channel = None if model.card.dataset == "custom" else model.card.channel
    several, sources = open_sources(
        arguments,
        need_age=True,
        need_start_age=not model.suits_any_machine or arguments.rated_life is not None,
        channel=channel,
        fleet_channel=model.card.channel,
    )
    past, tables = _Past(), {}
    for source in sources:
        ready = _ready(model, source, arguments, past)
        tables[source.reader.name] = ready.predict(source.batches(), horizon_s=arguments.horizon)
    return pd.concat(tables, names=["bearing"]).reset_index("bearing", drop=not several)


def _ready(model: Predictor, source: Source, arguments: Namespace, past: _Past) -> Predictor:
    """The model for this source, once it is known to suit."""
    if not model.suits_any_machine:
        reader = of_waveforms(source.reader, f"the model {model.card.variant}")
        if not reader.in_g:
            raise InputError(reader.missing_unit("a trained model cannot judge its levels"))
    model = _informed(model, source, arguments.rated_life, past)
    announce(source, arguments)
    return model


def _informed(
    model: Predictor, source: Source, rated_life_s: float | None, past: _Past
) -> Predictor:
    """With what the command line and a fleet file know of such bearings' lives."""
    found = source.described
    if not (found and model.suits_any_machine):
        return model if rated_life_s is None else model.given(rated_life_s=rated_life_s)
    entry = found.bearing
    if rated_life_s is not None:
        if entry.rated_life_s not in (None, rated_life_s):
            raise contradiction(found, "rated_life")
        entry = entry.model_copy(update={"rated_life_s": rated_life_s})
    return model.given(**known_lifetimes(entry, past.of_classmates(entry, found.fleet)))
