"""Charts as plain data, and their layout as strokes and labels.

A page draws the layout as SVG, where any script stays text, and png.py draws it as pixels. A run
has hundreds of small charts, and a matplotlib `Axes` for each would take most of the stage's time.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

INK, MUTED, GRID = "#1c2430", "#5b6573", "#e3e7ec"
# Okabe and Ito's colours, which most colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PINK = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7"
GREY = "#8a939e"
LETTER = 6.4  # the usual width of a letter of a label, in pixels

Style = Literal["line", "dashed", "dots", "area"]


class Series(NamedTuple):
    """NaN leaves a gap. An `area` is the polygon through its points."""

    x: ArrayLike
    y: ArrayLike
    colour: str
    label: str = ""
    style: Style = "line"
    width: float = 1.4


class Stroke(NamedTuple):
    points: np.ndarray  # (n, 2) pixels from the top left
    colour: str
    style: Style = "line"
    width: float = 1.0


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = MUTED
    bold: bool = False


@dataclass(frozen=True)
class Chart:
    title: str
    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    y_covers: Sequence[float] = ()  # values that the axis shows, whatever the data
    x_covers: Sequence[float] = ()
    log_y: bool = False
    rows: Sequence[str] = ()  # names for y = 0, -1, -2, ..., in place of numbers
    size: tuple[int, int] = (340, 220)

    def layout(self) -> tuple[list[Stroke], list[Label]]:
        width, height = self.size
        left = 14 + LETTER * min(max(map(len, self.rows)), 24) if self.rows else 48
        right, top = width - 14, 40 if self.y_label else 26
        bottom = height - (38 if self.x_label else 22)
        xs = [np.asarray(series.x, float) for series in self.series]
        ys = [np.asarray(series.y, float) for series in self.series]
        ys = [np.log10(np.maximum(y, 1e-12)) for y in ys] if self.log_y else ys
        x_range = _range([*xs, np.array(self.x_covers)], pad=0.02)
        y_range = _range([*ys, np.array(self.y_covers)], pad=0.04)
        if self.rows:
            y_range = (0.4 - len(self.rows), 0.6)
            y_ticks = {-float(row): shorten(name, 24) for row, name in enumerate(self.rows)}
        else:
            y_ticks = _ticks(*y_range, most=(bottom - top) / 24, log=self.log_y)

        def place(x: ArrayLike, y: ArrayLike) -> np.ndarray:
            across = np.interp(np.asarray(x), x_range, (left, right))
            return np.column_stack([across, np.interp(np.asarray(y), y_range, (bottom, top))])

        title = shorten(self.title, int((width - 8) / (LETTER * 1.2)))
        labels = [
            Label(4, 15, title, "start", INK, bold=True),
            Label(4, 31, self.y_label, "start"),
            Label((left + right) / 2, height - 6, self.x_label),
        ]
        strokes = []
        for value, text in _ticks(*x_range, most=(right - left) / 48).items():
            strokes.append(Stroke(place([value, value], y_range), GRID))
            labels.append(Label(strokes[-1].points[0, 0], bottom + 15, text))
        for value, text in y_ticks.items():
            strokes.append(Stroke(place(x_range, [value, value]), GRID))
            labels.append(Label(left - 5, strokes[-1].points[0, 1] + 4, text, "end"))
        for series, x, y in zip(self.series, xs, ys, strict=True):
            for rows in stretches(np.isfinite(x + y)):
                lone = rows.stop - rows.start == 1 and series.style != "dots"
                stroke = Stroke(place(x[rows], y[rows]), series.colour, series.style, series.width)
                strokes.append(stroke._replace(style="dots", width=3) if lone else stroke)
        return strokes, [label for label in labels if label.text]


@dataclass(frozen=True)
class Figure:
    """Charts of one size, side by side under one legend."""

    title: str
    caption: str
    charts: Sequence[Chart] = field(repr=False)
    columns: int = 3
    name: str = ""  # of its PNG file, if it gets one

    @property
    def legend(self) -> list[Series]:
        labelled = {s.label: s for chart in self.charts for s in chart.series if s.label}
        return list(labelled.values())


def stretches(where: np.ndarray) -> list[slice]:
    """The runs of true values."""
    edges = np.flatnonzero(np.diff(where, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]


def evenly(count: int, most: int) -> np.ndarray:
    """At most `most` of `count` rows, evenly spaced, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def extremes(values: np.ndarray, most: int) -> np.ndarray:
    """About `most` rows that keep a curve's outline: each short stretch's lowest and highest."""
    step = -(-2 * len(values) // most)
    if step <= 2:
        return np.arange(len(values))
    blocks = np.pad(values, (0, -len(values) % step), "edge").reshape(-1, step)
    starts = np.arange(len(blocks)) * step
    return np.unique([0, *starts + blocks.argmin(1), *starts + blocks.argmax(1), len(values) - 1])


def shorten(text: str, most: int) -> str:
    """Cut from the middle, as names tend to differ at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _range(arrays: list[np.ndarray], *, pad: float) -> tuple[float, float]:
    values = np.concatenate(arrays)
    values = values[np.isfinite(values)]
    low, high = (values.min(), values.max()) if values.size else (0, 1)
    room = pad * (high - low) if high - low > 1e-9 * abs(high) else abs(high) / 10 or 1
    return low - room, high + room


def _ticks(low: float, high: float, *, most: float, log: bool = False) -> dict[float, str]:
    if log and high - low > 1:
        decades = range(math.floor(low), math.ceil(high) + 1)
        values = [m * 10.0**d for d in decades for m in ((1, 3) if high - low < most / 2 else (1,))]
        values = values[:: math.ceil((high - low) / most)]
        return {math.log10(v): f"{v:g}" for v in values if low <= math.log10(v) <= high}
    if log:
        return {math.log10(v): text for v, text in _ticks(10**low, 10**high, most=most).items()}
    least = (high - low) / max(most, 5)
    decade = 10.0 ** math.floor(math.log10(least))
    step = next(m * decade for m in (1, 2, 5, 10, 20) if m * decade >= least)
    counts = range(math.ceil(low / step), math.floor(high / step) + 1)
    return {count * step: f"{count * step:g}" for count in counts}
