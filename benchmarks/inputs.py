"""What the benchmarks run on: real bearings under BEARING_RUL_DATA, or else simulated ones."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bearing_rul.datasets import simulated
from bearing_rul.datasets.lives import walk
from bearing_rul.datasets.raw_data import raw_folder

LEARNING = ["Bearing1_1", "Bearing1_2", "Bearing2_1", "Bearing2_2", "Bearing3_1", "Bearing3_2"]
T = TypeVar("T")


def bearing_folders() -> list[Path]:
    """Six folders of PHM2012-format files. Prints which kind they are."""
    found = {path.name: path for path in walk(raw_folder("phm2012")) if path.name in LEARNING}
    if len(found) == len(LEARNING):
        print("Input: PHM2012's six learning bearings")
        return [found[name] for name in LEARNING]
    print("Input: SIMULATED bearings, since BEARING_RUL_DATA holds no PHM2012")
    source = simulated.Source(seed=0, bearings=6, median_snapshots=1000)
    return [paths[0].parent for paths in simulated.fetch(source).values()]


def timed(work: Callable[..., T], *arguments: object) -> tuple[float, T]:
    """Elapsed seconds, and the result."""
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def run(*command: object, folder: Path = Path(), **variables: str) -> float:
    """A command's elapsed seconds, with Python's usual cache of bytecode."""
    words, env = [str(word) for word in command], os.environ | variables
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    return timed(
        lambda: subprocess.run(words, cwd=folder, env=env, check=True, capture_output=True)
    )[0]
