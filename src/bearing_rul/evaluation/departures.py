"""Where a run departs from a paper's experiment, by what its variants recorded."""

from collections.abc import Iterator, Mapping
from typing import Any

from bearing_rul.evaluation import papers
from bearing_rul.evaluation.facts import RunFacts

Record = Mapping[str, Any]  # a variant.json


def departures(paper: str, run: RunFacts, protocol: str, records: list[Record]) -> list[str]:
    """Each difference once, such as `batch_size 32 (paper: 128)`."""
    datasets = [dataset for own, dataset in papers.BEARINGS if own == paper]
    pairs = [
        ("protocol", protocol, papers.PROTOCOL[paper]),
        ("label", run.label, "linear"),
        ("channel", " and ".join(run.all_channels), "horizontal"),
    ]
    if run.dataset not in datasets:
        pairs.insert(0, ("dataset", run.dataset, " or ".join(datasets)))
    for record in records:
        pairs += _settings(paper, record)
    found = [
        f"{name} {_spelt(ours)} (paper: {_spelt(theirs)})"
        for name, ours, theirs in pairs
        if ours != theirs
    ]
    if run.dataset in datasets and protocol == papers.PROTOCOL[paper]:
        fits = [fit for record in records for fit in record["fits"] if fit["protocol"] == protocol]
        found += _bearings((paper, run.dataset), fits)
    return list(dict.fromkeys(found))


def _settings(paper: str, record: Record) -> Iterator[tuple[str, Any, Any]]:
    """A variant is held to the settings that it has: an LSTM has no encoder to mask."""
    params = record["params"]
    own = params["options"] | params["training"] | params["subsample"]
    own["features"] = params["features"]
    for name, printed in papers.SETTINGS[paper].items():
        if name in own:
            yield name, own[name], printed


def _bearings(experiment: tuple[str, str], fits: list[Record]) -> Iterator[str]:
    group = set(papers.TRAINING[experiment])
    if any(set(fit["training"]) != group - set(fit["scored"]) for fit in fits):
        yield f"other training bearings (paper: {', '.join(sorted(group))})"
    scored = {bearing for fit in fits for bearing in fit["scored"]}
    if missing := [name for name in papers.BEARINGS[experiment] if name not in scored]:
        yield f"no score for {', '.join(missing)}"


def _spelt(value: object) -> str:
    """As in params.yaml."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)
