"""A run's figures. Each shows the first seed, as a mean over seeds would flatter a model."""

import io

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bearing_rul.core.baselines import AGE_ONLY
from bearing_rul.core.recording import Recording
from bearing_rul.dsp.spectrum import amplitude_spectrum
from bearing_rul.reports.blocks import Picture
from bearing_rul.reports.cells import by_protocol
from bearing_rul.reports.charts import BLUE, GREEN, GREY, INK, ORANGE, PINK, spaced, svg
from bearing_rul.reports.units import duration

HEADLINE = {
    "median_life": PINK,
    "cbam_cnn_lstm": ORANGE,
    "lsgan_transformer": BLUE,
    "forecaster": GREEN,
}
POINTS = 160  # of a life
WIDTH = 0.9  # of a life, in its place on the axis
SAMPLES = 2560  # shown of a snapshot


def lives(title: str, predictions: pd.DataFrame, colours: dict[str, str], most: int) -> Picture:
    """At most `most` lives end to end, under the first protocol that most of the variants ran."""
    protocols = by_protocol(predictions[predictions["variant"].isin([AGE_ONLY, *colours])])
    protocol = max(protocols, key=lambda name: protocols[name]["variant"].nunique())
    rows = protocols[protocol].query("seed == seed.min()")
    curves = dict(list(rows.groupby(["variant", "bearing"])))
    scored = sorted(set(rows["bearing"]))
    bearings = [scored[row] for row in spaced(len(scored), most)]

    figure = Figure((11, 3.4))
    axes = figure.add_axes((0.055, 0.13, 0.935, 0.67), ylabel="share of life left")
    legend, labels = {}, []
    for place, bearing in enumerate(bearings):
        for variant, colour in ({AGE_ONLY: GREY} | colours).items():
            if (life := curves.get((variant, bearing))) is not None:
                shown = life.iloc[spaced(len(life), POINTS)]
                life_s = shown["age_s"].iloc[0] + shown["true_rul_s"].iloc[0]
                x = place + WIDTH * shown["age_s"] / life_s
                (legend[variant],) = axes.plot(x, shown["rul_fraction"], colour)
        (legend["truth"],) = axes.plot(x, shown["true_rul_fraction"], INK, linestyle="--")
        labels.append(f"{_shortened(bearing, 140 // len(bearings))}\n{duration(life_s)}")
    axes.set_xticks(np.arange(len(bearings)) + WIDTH / 2, labels)
    axes.grid(False, axis="x")
    axes.margins(x=0.005)
    axes.legend(legend.values(), legend, ncols=6, loc=(0, 1))
    caption = (
        f"{len(bearings)} of the {len(scored)} bearings scored under {protocol}, evenly spaced by "
        "name, each from new to failure. First seed; no model saw the bearing that it predicts."
    )
    return _picture(title, caption, figure)


def generated(title: str, real: Recording, filled: Recording) -> Picture:
    """A snapshot that the GAN never saw, late in life, beside the one generated in its place."""
    slots = np.flatnonzero((real.snapshots != filled.snapshots).any(axis=1))
    late = slots[int(0.95 * len(slots))]
    figure = Figure((11, 3.4))
    edges = {"left": 0.06, "right": 0.99, "bottom": 0.14, "top": 0.82}
    axes = figure.subplot_mosaic([["real", "both"], ["generated", "both"]], gridspec_kw=edges)
    for source, recording, colour in (("real", real, BLUE), ("generated", filled, ORANGE)):
        signal = recording.snapshots[late, :SAMPLES]
        ms = 1000 * np.arange(len(signal)) / real.sample_rate_hz
        axes[source].plot(ms, signal, colour, linewidth=0.5)
        axes[source].set_ylabel(f"{source}, g")
        segment = min(len(signal), 512)
        amplitudes = amplitude_spectrum(signal[None], segment=segment)[0]
        hz = np.arange(len(amplitudes)) * real.sample_rate_hz / segment
        axes["both"].plot(hz, amplitudes, colour, label=source)
    axes["real"].sharey(axes["generated"])
    axes["real"].tick_params(labelbottom=False)
    axes["generated"].set_xlabel("time, ms")
    axes["both"].set(xlabel="frequency, Hz", ylabel="amplitude, g")
    axes["both"].legend()
    caption = f"{real.name}, snapshot {real.number[late]}. The GAN never saw the real one."
    return _picture(title, caption, figure)


def _picture(title: str, caption: str, figure: Figure) -> Picture:
    """The heading is part of the figure, as a PNG file travels without its page."""
    figure.text(0.005, 0.95, title, size=11, weight="bold")
    figure.text(0.005, 0.895, caption)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=100)
    return Picture(svg(figure, key=title), png.getvalue())


def _shortened(name: str, most: int) -> str:
    """Cut from the middle, as names tend to differ at their ends."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"
