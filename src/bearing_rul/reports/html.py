"""Offline pages. The templates escape every value, so users' text stays text."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from bearing_rul.reports.charts import Figure


class Table(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: int = 1  # the first columns hold words, and the others numbers


class Folded(NamedTuple):
    """Closed until the reader opens it."""

    title: str
    blocks: Sequence["Block"]


Block = str | Table | Figure | Folded


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"outline": _outline, "kind": lambda block: type(block).__name__}
    return environment.get_template(template).render(values)


def _outline(points: np.ndarray, dots: bool) -> str:
    """An SVG path. A dot is a line of no length with round ends."""
    pairs = [f"{x:.1f} {y:.1f}" for x, y in points.tolist()]
    return "".join(f"M{pair}h0" for pair in pairs) if dots else "M" + " ".join(pairs)
