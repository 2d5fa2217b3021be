"""Reading params.yaml."""

from pathlib import Path
from typing import Any

import yaml

from bearing_rul.core.baselines import BASELINES
from bearing_rul.core.errors import InputError
from bearing_rul.core.settings import S, Settings, parse

FILE = "params.yaml"


class Run(Settings):
    """The variants to train, grouped by the inputs that they read."""

    fft: tuple[str, ...]
    fft_subsampled: tuple[str, ...]
    fft_synthesized: tuple[str, ...]
    emd: tuple[str, ...]
    emd_subsampled: tuple[str, ...]
    emd_synthesized: tuple[str, ...]
    bands: tuple[str, ...]
    other: tuple[str, ...]  # any kind that a project adds, under any regime


class Params:
    def __init__(self, path: Path = Path(FILE)) -> None:
        try:
            self.tree = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            raise InputError(f"{path}: {error}") from None

    def value(self, key: str) -> Any:
        """The plain value under a dotted key."""
        found = self.tree
        for part in key.split("."):
            if not isinstance(found, dict) or part not in found:
                raise InputError(f"{FILE}: {key} is missing")
            found = found[part]
        return found

    def section(self, key: str, kind: type[S]) -> S:
        """The validated settings under a dotted key."""
        return parse(kind, self.value(key), source=FILE, key=key)


def listed_variants(params: Params) -> list[str]:
    """The variants of this run. Others may linger in `models/`."""
    return [*BASELINES, *(name for _, names in params.section("run", Run) for name in names)]
