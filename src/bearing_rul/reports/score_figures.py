"""Figures of a run's predictions, scores and loss curves."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bearing_rul.evaluation import papers
from bearing_rul.reports import charts
from bearing_rul.reports.charts import Chart, Figure, Series, evenly
from bearing_rul.reports.tables import PROTOCOLS
from bearing_rul.reports.units import time_unit

POINTS = 160  # of a curve
HEADLINE = {
    "age_only": charts.GREY,
    "cbam_cnn_lstm": charts.ORANGE,
    "lsgan_transformer": charts.BLUE,
    "forecaster": charts.GREEN,
}
REGIMES = dict(
    zip(papers.REGIMES, (charts.GREEN, charts.ORANGE, charts.PINK, charts.BLUE), strict=True)
)
NORMS = {
    "transformer_post_ln": ("post-norm, ReLU", charts.ORANGE),
    "lsgan_transformer": ("pre-norm, GELU", charts.BLUE),
}


class Curves:
    """Each variant's predictions with the first seed. A mean over seeds would flatter it."""

    def __init__(self, predictions: pd.DataFrame) -> None:
        first = predictions[predictions["seed"] == predictions["seed"].min()]
        values = first[["age_s", "true_rul_fraction", "rul_fraction"]].to_numpy()
        self._curves: dict[tuple[str, str], dict[str, np.ndarray]] = {}
        groups = first.groupby(["protocol", "variant", "bearing"]).indices
        for (protocol, variant, bearing), rows in sorted(groups.items()):
            curve = values[rows[evenly(len(rows), POINTS)]].T
            self._curves.setdefault((protocol, variant), {})[bearing] = curve

    def protocols(self, variant: str) -> list[str]:
        return [protocol for protocol in PROTOCOLS if (protocol, variant) in self._curves]

    def bearings(self, protocol: str) -> list[str]:
        return list(self._curves[protocol, "age_only"])

    def best_protocol(self, variants: Sequence[str], preferred: str) -> str:
        """The one that most of the variants ran."""
        shown = sorted(self.protocols("age_only"), key=lambda protocol: protocol != preferred)
        return max(shown, key=lambda p: sum((p, variant) in self._curves for variant in variants))

    def charts(
        self, protocol: str, colours: dict[str, str], bearings: Sequence[str]
    ) -> list[Chart]:
        drawn = []
        for bearing in bearings:
            age_s, truth, _ = self._curves[protocol, "age_only"][bearing]
            unit, size = time_unit(age_s[-1])
            series = []
            for variant, colour in colours.items():
                if own := self._curves.get((protocol, variant)):
                    series.append(Series(own[bearing][0] / size, own[bearing][2], colour, variant))
            ends = [0, -1]
            series.append(Series(age_s[ends] / size, truth[ends], charts.INK, "truth", "dashed"))
            drawn.append(Chart(bearing, series, f"age, {unit}", "share of life left", (0, 1)))
        return drawn


def headline(curves: Curves) -> Figure:
    protocol = curves.best_protocol(list(HEADLINE), "holdout")
    bearings = curves.bearings(protocol)
    chosen = [bearings[row] for row in evenly(len(bearings), 6 if len(bearings) >= 6 else 3)]
    caption = _caption(protocol, chosen, bearings)
    drawn = curves.charts(protocol, HEADLINE, chosen)
    return Figure("Predicted and true life left", caption, drawn, name="headline")


def variant_figure(
    curves: Curves, variant: str, protocol: str, *, most: int | None = None
) -> Figure:
    bearings = curves.bearings(protocol)
    chosen = [bearings[row] for row in evenly(len(bearings), most or len(bearings))]
    colours = {"age_only": charts.GREY} | {variant: charts.BLUE}
    drawn = curves.charts(protocol, colours, chosen)
    return Figure(variant, _caption(protocol, chosen, bearings), drawn)


def regimes(curves: Curves, protocol: str) -> Figure:
    caption = (
        f"Under {protocol}, on its first bearings, with the first seed. The Transformer learns "
        "from every snapshot (full), from the few that were kept (few), from those with each gap "
        "filled by a copy (filled), or from those and generated ones (lsgan)."
    )
    drawn = curves.charts(protocol, REGIMES, curves.bearings(protocol)[:3])
    return Figure("The data regimes side by side", caption, drawn, name="regimes")


def errors(title: str, name: str, rows: pd.DataFrame, protocol: str) -> Figure:
    """The variants in `rows`, which are of one protocol, as bars with a dot for each seed."""
    by_seed = rows.groupby(["variant", "seed"])[["rmse", "mae"]].mean()
    order = by_seed["rmse"].groupby("variant").mean().sort_values(kind="stable").index.tolist()
    drawn = []
    for measure, scores in by_seed.items():
        series = []
        for row, variant in enumerate(order):
            seeds, baseline = scores[variant].to_numpy(), variant in ("constant", "age_only")
            colour, label = ("#c9ced6", "baseline") if baseline else ("#8cc0e2", "model")
            x, y = np.array([0, 1, 1, 0]) * seeds.mean(), np.array([1, 1, -1, -1]) * 0.33 - row
            series.append(Series(x, y, colour, label, "area"))
            series.append(Series(seeds, [-row] * len(seeds), charts.INK, "one seed", "dots", 5))
        size = (510, 56 + 21 * len(order))
        drawn.append(Chart(str(measure).upper(), series, rows=order, size=size))
    count = rows["bearing"].nunique()
    over = f"means over {count} bearings" if count > 1 else "one bearing"
    caption = f"Under {protocol}: {over}. Lower is better."
    return Figure(title, caption, drawn, columns=2, name=name)


def norms(losses: pd.DataFrame, protocol: str) -> Figure:
    rows = losses[losses["protocol"] == protocol]
    rows = rows[rows["seed"] == rows["seed"].min()]
    drawn = []
    for fold in sorted(set(rows["fold"]))[:3]:
        series = []
        for variant, (label, colour) in NORMS.items():
            curve = rows[(rows["fold"] == fold) & (rows["variant"] == variant)]
            series.append(Series(curve["step"], curve["loss"], colour, label))
        title = "Learning bearings" if protocol == "holdout" else f"Without {fold}"
        drawn.append(Chart(title, series, "step", "training loss, MSE", log_y=True))
    caption = f"Under {protocol}, on its first folds, with the first seed and the same batches."
    return Figure("Pre-norm against post-norm", caption, drawn, name="norms")


def _caption(protocol: str, chosen: Sequence[str], bearings: Sequence[str]) -> str:
    which = "Every scored bearing"
    if len(chosen) < len(bearings):
        which = f"{len(chosen)} of the {len(bearings)} scored bearings, evenly spaced by name,"
    return (
        f"{which} under {protocol}, with the first seed. No model saw the bearing that it predicts."
    )
