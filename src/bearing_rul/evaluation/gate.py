"""Comparing two runs' summaries, and saying so in Markdown."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

# How far a variant's RMSE may rise. Another CPU acts like another seed; see docs/ci.md.
TOLERANCE = 0.09
STEADY = dict.fromkeys(("constant", "age_only", "forecaster"), 0.01)  # these train no network

Scores = Mapping[str, float]
Summary = Mapping[str, Mapping[str, Scores]]  # protocol -> variant -> scores


class Change(NamedTuple):
    protocol: str
    variant: str
    before: Scores
    after: Scores

    @property
    def rise(self) -> float:
        return round(self.after["rmse"] - self.before["rmse"], 6)

    @property
    def verdict(self) -> str:
        if "rmse" not in self.after:
            return "missing"
        if "rmse" not in self.before:
            return "new"
        if abs(self.rise) <= STEADY.get(self.variant, TOLERANCE):
            return ""
        return "better" if self.rise < 0 else "worse"

    @property
    def fails(self) -> bool:
        return self.verdict in ("missing", "worse")


def compare(before: Summary, after: Summary) -> list[Change]:
    """Every protocol and variant of either run."""
    old, new = (
        {(p, v): scores for p, variants in run.items() for v, scores in variants.items()}
        for run in (before, after)
    )
    return [Change(*key, old.get(key, {}), new.get(key, {})) for key in sorted(old | new)]


def markdown(changes: list[Change]) -> str:
    """Rows with a verdict in plain view, and the rest folded away."""
    marked = sorted((c for c in changes if c.verdict), key=lambda change: not change.fails)
    moved = [c for c in changes if not c.verdict and c.before != c.after]
    parts = [_table(marked)] if marked else []
    if moved:
        title = f"{len(moved)} changed within the tolerance"
        parts.append(f"<details><summary>{title}</summary>\n\n{_table(moved)}\n\n</details>")
    if same := len(changes) - len(marked) - len(moved):
        parts.append(f"{same} of {len(changes)} results are unchanged.")
    return "\n\n".join(parts)


def code(text: str) -> str:
    """A name as inert text, also inside a table."""
    return "`" + re.sub(r"[`|\s]", " ", text) + "`"


def _table(changes: list[Change]) -> str:
    names = {name: None for c in changes for name in (*c.after, *c.before) if name != "rmse"}
    head = ["protocol", "variant", "verdict", "rmse", "change", *map(code, names)]
    lines = [_row(head), _row(["---"] * 3 + ["---:"] * (len(head) - 3))]
    for c in changes:
        rise = f"{c.rise:+.4f}" if c.verdict not in ("missing", "new") else ""
        verdict = f"**{c.verdict}**" if c.fails else c.verdict
        first = [code(c.protocol), code(c.variant), verdict, _both(c, "rmse"), rise]
        lines.append(_row(first + [_both(c, name) for name in names]))
    return "\n".join(lines)


def _both(change: Change, name: str) -> str:
    values = (f"{run[name]:.4f}" for run in (change.before, change.after) if name in run)
    return " -> ".join(dict.fromkeys(values))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"
