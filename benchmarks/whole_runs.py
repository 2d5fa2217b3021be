"""Whole pipeline runs in a new clone of each checkout, one after the other.

    python benchmarks/whole_runs.py CHECKOUT [OTHER...]

Each checkout needs its `.venv`, and is timed as it was committed. PHM2012 is timed only where its
files lie under $BEARING_RUL_DATA.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inputs import run

from bearing_rul.datasets.raw_data import raw_folder

NETWORKS = ("fft", "emd", "emd_subsampled", "emd_synthesized")
GIT = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "bearing-rul"), ("EMAIL", "bearing-rul@localhost"))
}


def times(checkout: Path, scratch: Path) -> Iterator[tuple[str, float]]:
    clone, path = scratch / "clone", f"{checkout / '.venv/bin'}{os.pathsep}{os.environ['PATH']}"
    run("git", "clone", checkout, clone)
    (clone / ".venv").symlink_to(checkout / ".venv")
    real = partial(run, folder=clone, PATH=path, **GIT)
    simulated = partial(real, BEARING_RUL_DATA=str(scratch / "raw"))

    yield "make run", simulated("make", "--old-file=.venv/installed", "run")
    yield "dvc repro, with nothing to do", simulated("dvc", "repro")
    yield "bearing-rul track, with nothing new", simulated("bearing-rul", "track")
    yield "the stage track, with nothing new", simulated("python", "src/run.py", "track")
    shutil.rmtree(clone / ".mlflow")
    yield "bearing-rul track, to a new store", simulated("bearing-rul", "track")
    if raw_folder("phm2012").exists():
        without = [f"--set-param=run.{group}=[]" for group in NETWORKS]
        command = "dvc", "exp", "run", "--set-param=dataset=phm2012", *without
        yield "PHM2012 with the forecaster alone", real(*command)


if __name__ == "__main__":
    for checkout in sys.argv[1:]:
        print(checkout)
        with tempfile.TemporaryDirectory() as directory:
            for name, seconds in times(Path(checkout).resolve(), Path(directory)):
                print(f"  {name:38}{seconds:6.1f} s", flush=True)
