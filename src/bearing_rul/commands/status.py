"""What is out of date: the one reading of `dvc status`."""

import json
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from bearing_rul.core import project
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import read_json
from bearing_rul.core.params import FILE, Params
from bearing_rul.runtime.fingerprint import library_versions
from bearing_rul.stages.inputs import current_manifest


class Change(NamedTuple):
    stage: str
    path: str  # of the file that differs from dvc.lock: params.yaml for a parameter
    absent: bool = False  # such as an output that has not been pulled


def changes(up_to: str | None = None) -> list[Change]:
    """What makes a stage stale: any stage, or one of those up to the named one."""
    # With -P, no script in the project's folder can stand in for a module that DVC imports.
    command = [sys.executable, "-Pm", "dvc", "status", "--json"]
    command += ["--with-deps", up_to] if up_to else []
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise InputError(f"dvc status failed: {' '.join(result.stderr.split())}")
    stale = json.loads(result.stdout)
    found = [change for stage in stale for entry in stale[stage] for change in _read(stage, entry)]
    # `check` follows even a comment. The stages that a value shapes list it themselves.
    return [change for change in found if change != Change("check", FILE)]


def _read(stage: str, entry: Any) -> Iterator[Change]:
    if entry == "always changed":  # the stage `inputs`, which watches these two
        if _raw_files_changed():
            yield Change(stage, project.MANIFEST.as_posix())
        if project.LIBRARIES.exists() and read_json(project.LIBRARIES) != library_versions():
            yield Change(stage, project.LIBRARIES.as_posix())
    elif entry == "changed command":
        yield Change(stage, "dvc.yaml")
    else:
        for states in entry.values():
            for path, state in states.items():
                yield Change(stage, path.replace("\\", "/"), state in ("deleted", "not in cache"))


def _raw_files_changed() -> bool:
    params = Params()
    for source in params.value("datasets").values():
        source.get("mirrors", []).clear()  # asking downloads nothing
    try:
        return current_manifest(params) != read_json(project.MANIFEST)
    except (InputError, FileNotFoundError):
        return True
