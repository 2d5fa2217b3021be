"""Stage `inputs`: what DVC cannot watch, the raw files and the libraries. It always runs.

Its outputs follow the content alone, so they are the same on every machine that has the same
files. The content is read only when a file's stamp differs from the one in this project's memo.
"""

import os
import zlib
from hashlib import sha256
from pathlib import Path
from typing import Any

from bearing_rul.core import project
from bearing_rul.core.files import read_json, write_json
from bearing_rul.core.params import Params
from bearing_rul.datasets.raw_data import raw_folder
from bearing_rul.runtime.fingerprint import library_versions
from bearing_rul.stages.download import chosen_datasets, fetch_all


def main() -> None:
    write_json(project.MANIFEST, current_manifest(Params()))
    write_json(project.LIBRARIES, library_versions())


def current_manifest(params: Params) -> dict[str, Any]:
    chosen = chosen_datasets(params)
    absent = (one.name != "custom" and not raw_folder(one.name).exists() for one in chosen)
    if any(absent) and project.MANIFEST.exists():
        return read_json(project.MANIFEST)  # pulled results stay valid without their raw files
    files = fetch_all(chosen)
    stamps = {bearing: list(map(_stamp, paths)) for bearing, paths in files.items()}
    key = sha256(repr(stamps).encode()).hexdigest()
    memo_file = project.workspace() / project.MEMO
    memo = read_json(memo_file) if memo_file.exists() else {}
    if key not in memo:
        memo = {key: {bearing: describe_files(paths) for bearing, paths in files.items()}}
        write_json(memo_file, memo)
    return {"dataset": chosen[0].name, "bearings": memo[key]}


def describe_files(paths: list[Path]) -> dict[str, int | str]:
    """A bearing's entry in the manifest. Names count too, as they give the order and the ages."""
    checksum, top = 0, os.path.commonpath([path.parent for path in paths])
    for path in paths:
        checksum = zlib.crc32(os.fsencode(path.relative_to(top).as_posix()), checksum)
        with path.open("rb", buffering=0) as file:
            while block := file.read(1 << 17):
                checksum = zlib.crc32(block, checksum)
    return {"files": len(paths), "crc32": f"{checksum:08x}"}


def _stamp(path: Path) -> tuple[object, ...]:
    """A copy can keep the size and the time of modification, but not the rest."""
    status = path.stat()
    return str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
