"""Reading the results of the last run, or those that `publish` wrote."""

from pathlib import Path

import pandas as pd
import yaml

from bearing_rul.core.baselines import BASELINES
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import read_json
from bearing_rul.core.project import METRICS
from bearing_rul.core.settings import parse
from bearing_rul.core.tables import read_csv
from bearing_rul.evaluation.facts import RunFacts
from bearing_rul.evaluation.scores import SCORES
from bearing_rul.evaluation.summaries import FIT
from bearing_rul.reports.cells import PROTOCOLS


def read_results(folder: Path | None) -> tuple[RunFacts, pd.DataFrame]:
    """A run's facts, and its per_bearing.csv. Without a folder, the last run's."""
    path = (folder or METRICS) / "per_bearing.csv"
    if not path.is_file():
        cure = "--from takes a folder that `bearing-rul publish` wrote"
        raise InputError(
            f"{path} is missing: "
            + (cure if folder else "run this in a project's folder, after `dvc repro`")
        )
    table = read_scores(path, FIT, SCORES)
    for protocol, variants in table.groupby("protocol")["variant"]:
        if protocol not in PROTOCOLS:
            raise InputError(f"{path}: {protocol!r} is not one of {', '.join(PROTOCOLS)}")
        if not variants.isin(BASELINES).any():
            raise InputError(f"{path} has no baseline under {protocol}")
    return _facts(path.parent), table


def read_scores(path: Path, keys: list[str], scores: list[str]) -> pd.DataFrame:
    """A table with one row for each value of `keys`."""
    try:
        table = read_csv(path).dropna(how="all")
        if missing := [name for name in keys + scores if name not in table]:
            raise ValueError(f"it has no column {missing[0]}")
        if table.empty or table[keys].isna().any(axis=None) or table.duplicated(keys).any():
            raise ValueError(f"it should have one row for each {', '.join(keys)}")
        return table.astype(dict.fromkeys(scores, float))
    except ValueError as error:
        raise InputError(f"{path} is not as the pipeline wrote it: {error}") from None


def under(protocol: str | None, table: pd.DataFrame) -> pd.DataFrame:
    """The rows of the protocol that `--protocol` names, if it names one."""
    if protocol is None:
        return table
    if protocol not in (protocols := list(table["protocol"].unique())):
        raise InputError(f"--protocol: no scores under {protocol}, only {', '.join(protocols)}")
    return table[table["protocol"] == protocol]


def _facts(folder: Path) -> RunFacts:
    path, params = folder / "run.json", folder / "params.yaml"
    try:
        if path.exists() or not params.exists():
            content = read_json(path)
        else:  # version 0.1.0 published no run.json
            path, content = params, yaml.safe_load(params.read_bytes())
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path} cannot be read: {' '.join(str(error).split())}") from None
    return parse(RunFacts, content, source=str(path))
