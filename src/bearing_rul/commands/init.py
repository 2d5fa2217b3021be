"""`bearing-rul init`."""

import os
import shlex
import shutil
import sys
import tomllib
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from bearing_rul.core.errors import InputError
from bearing_rul.core.project import template
from bearing_rul.runtime.git import start_repository

PACKAGE = Path(__file__).resolve().parents[1]
EMPTY = ("data/custom", "metrics", "models")
MAY_BE_THERE = {".venv", ".DS_Store"}


def main(arguments: Namespace) -> None:
    folder = Path(os.path.realpath(arguments.folder))
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{arguments.folder} is a file; name a new or empty folder")
    if folder.exists() and (there := {path.name for path in folder.iterdir()} - MAY_BE_THERE):
        raise InputError(f"{arguments.folder} holds {min(there)}; name a new or empty folder")
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    sources = _sources()
    try:
        with TemporaryDirectory(".partial", ".", nearest) as staging:
            _build(draft := Path(staging, "project"), sources)
            _move(draft, folder)
    except OSError as error:
        raise InputError(f"{arguments.folder} cannot be made: {error.strerror}") from None

    print(f"Made {arguments.folder}, with its own copy of the code in src/. Next:\n")
    scripts = Path(sys.executable).parent
    if Path(shutil.which("python") or "").parent != scripts and (scripts / "activate").exists():
        print(f"  source {shlex.quote(str(scripts / 'activate'))}")  # dvc.yaml calls `python`
    print(f"  cd {shlex.quote(str(arguments.folder))}\n  dvc repro\n  bearing-rul results")
    print("\nAfter `pip install -e .` there, `bearing-rul` and Python run that copy too")


def _sources() -> dict[Path, Path]:
    """Each file of a new project, and where it comes from."""
    root = template()
    build = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    sources = {Path(name): root / name for name in build["targets"]["wheel"]["force-include"]}
    found = {}
    for target, source in (sources | {Path("src/bearing_rul"): PACKAGE}).items():
        for path in source.rglob("*") if source.is_dir() else [source]:
            inner = path.relative_to(source)
            if not path.is_dir() and not {"__pycache__", "template"} & set(inner.parts[:-1]):
                found[target / inner] = path
    return found


def _build(folder: Path, sources: dict[Path, Path]) -> None:
    for target, source in sources.items():
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / target)
    for name in EMPTY:
        (folder / name).mkdir(parents=True)
        (folder / name / ".gitkeep").touch()
    start_repository(folder)


def _move(draft: Path, folder: Path) -> None:
    if folder.exists():  # a shell may stand in it, so the folder itself has to stay
        for path in list(draft.iterdir()):
            path.rename(folder / path.name)
    else:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(folder)
