"""Stage `download`: make sure that the raw files are there. `inputs` then watches them."""

from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from bearing_rul.core.errors import InputError
from bearing_rul.core.files import write_json
from bearing_rul.core.params import FILE, Params
from bearing_rul.core.project import DOWNLOADED
from bearing_rul.core.settings import Settings
from bearing_rul.datasets.registry import DATASETS


class Chosen(NamedTuple):
    name: str
    dataset: ModuleType
    source: Settings
    prefix: str  # of its bearings' names, which keeps two data sets' apart


def main() -> None:
    write_json(DOWNLOADED, list(fetch_all(chosen_datasets(Params()))))


def chosen_datasets(params: Params) -> list[Chosen]:
    """The one to train on, and then any that `score_on` names."""
    own = chosen_dataset(params)
    if params.value("score_on") is None:
        return [own]
    other = chosen_dataset(params, "score_on")
    if other.name == own.name:
        raise InputError(f"{FILE}: score_on must be null, or another data set than {own.name}")
    return [own, other._replace(prefix=f"{other.name}.")]


def chosen_dataset(params: Params, key: str = "dataset") -> Chosen:
    name = params.value(key)
    if not isinstance(name, str) or name not in DATASETS:
        raise InputError(f"{FILE}: {key}: {name!r} is not one of {', '.join(DATASETS)}")
    source = params.section(f"datasets.{name}", DATASETS[name].Source)
    return Chosen(name, DATASETS[name], source, "")


def fetch_all(chosen: list[Chosen]) -> dict[str, list[Path]]:
    """Each bearing's files."""
    return {
        one.prefix + name: paths
        for one in chosen
        for name, paths in one.dataset.fetch(one.source).items()
    }
