"""`bearing-rul experiments`."""

import shutil
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

import pandas as pd

from bearing_rul.commands.terminal import print_table
from bearing_rul.core.errors import InputError
from bearing_rul.tracking.experiments import Experiment, read_experiments
from bearing_rul.tracking.results import main_protocol

WORDS = ["experiment", "state", "changes"]
LONGEST_CHANGES = 32  # characters; more go below the table


def main(arguments: Namespace) -> None:
    if not Path("dvc.yaml").is_file():
        raise InputError("dvc.yaml is missing: run this in a project's folder")
    experiments = read_experiments()
    changes = {one.name: _changes(one, experiments[0]) for one in experiments}
    form = arguments.format or ("table" if sys.stdout.isatty() else "csv")
    if form == "table":
        changes = _shortened(changes)
    tables = {title: _table(own, changes) for title, own in _comparable(experiments).items()}
    if form != "table":
        titled = [table.assign(rmse_on=title) for title, table in tables.items()]
        whole = pd.concat(titled).set_index([*WORDS, "rmse_on"]).reset_index()
        return print_table(whole, form)
    for place, (title, table) in enumerate(tables.items()):
        print("\n" * bool(place) + (f"RMSE on {title}" if title else "No scores yet"))
        _print_fitted(table)


def _changes(experiment: Experiment, baseline: Experiment) -> dict[str, str]:
    """The params that differ, and `code` if a source file does."""
    old = baseline.params
    changes = {key: value for key, value in experiment.params.items() if value != old.get(key)}
    shared = experiment.code.keys() & baseline.code.keys()
    edited = any(experiment.code[path] != baseline.code[path] for path in shared)
    return changes | ({"code": "edited"} if edited else {})


def _shortened(changes: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    keys = {key for own in changes.values() for key in own}
    endings = Counter(key.rpartition(".")[2] for key in keys)

    def short(key: str) -> str:
        ending = key.rpartition(".")[2]
        return ending if key.count(".") > 1 and endings[ending] == 1 else key

    return {name: {short(key): own[key] for key in own} for name, own in changes.items()}


def _comparable(experiments: list[Experiment]) -> dict[str, list[Experiment]]:
    """A group for each data set, label, split and protocol, under a title of its own."""
    groups: dict[tuple[str, str], list[Experiment]] = {}
    for one in experiments:
        if one.rmse:
            groups.setdefault((one.data_key, _protocol(one)), []).append(one)
    titled: dict[str, list[Experiment]] = {}
    seen: Counter[str] = Counter()
    for (_, protocol), own in groups.items():
        title = f"{own[0].data}, {protocol}"
        seen[title] += 1
        titled[title if seen[title] == 1 else f"{title}, bearings or split {seen[title]}"] = own
    # Without scores, a row cannot mislead in any table.
    first = next(iter(titled), "")
    titled[first] = [one for one in experiments if not one.rmse or one in titled[first]]
    return titled


def _protocol(experiment: Experiment) -> str:
    return main_protocol(protocol for protocol, _ in experiment.rmse)


def _table(experiments: list[Experiment], changes: dict[str, dict[str, str]]) -> pd.DataFrame:
    rows = [
        (one.name, one.state, " ".join(map("=".join, changes[one.name].items())))
        for one in experiments
    ]
    table = pd.DataFrame(rows, columns=WORDS)
    for heading, score in _scores_to_show([one for one in experiments if one.rmse]).items():
        table[heading] = pd.Series([one.rmse.get(score) for one in experiments], dtype=float)
    return table


def _scores_to_show(scored: list[Experiment]) -> dict[str, tuple[str, str]]:
    """One for each variant whose score is new or has changed, or else for all; the best first."""
    if not scored:
        return {}
    first, shared = scored[0].rmse, _protocol(scored[0])
    values = [pair for one in scored for pair in one.rmse.items()]
    values = [(score, rmse) for score, rmse in values if rmse != first.get(score)] or values
    values.sort(key=lambda pair: (pair[0][0] != shared, pair[1]))
    protocols: dict[str, str] = {}
    for (protocol, variant), _ in values:
        protocols.setdefault(variant, protocol)
    return {
        variant if protocol == shared else f"{protocol}/{variant}": (protocol, variant)
        for variant, protocol in protocols.items()
    }


def _print_fitted(table: pd.DataFrame) -> None:
    """With as many scores as the terminal has room for, and at least one."""
    scores = list(table.columns[len(WORDS) :])
    is_long = table["changes"].str.len() > LONGEST_CHANGES
    notes = {text: f"[{n}]" for n, text in enumerate(table["changes"][is_long].unique(), 1)}
    words = table[WORDS].replace({"changes": notes}) if notes else table[WORDS]
    words = words.loc[:, words.ne("").any()]

    room = shutil.get_terminal_size().columns
    room -= sum(max(len(name), *map(len, words[name])) + 2 for name in words)
    widths = pd.Series([max(len(name), len("0.1234")) + 2 for name in scores]).cumsum() - 2
    shown = scores[: max((widths <= room).sum(), 1)]
    numbers = table[shown].map("{:.4f}".format, na_action="ignore")
    print_table(words.join(numbers), "table", words=words.shape[1])
    for text, mark in notes.items():
        print(mark, text)
    if len(shown) < len(scores):
        print(f"The best {len(shown)} of {len(scores)} variants; --format csv gives all")
