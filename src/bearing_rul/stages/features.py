"""Stage `features`: one kind of features, for every recording in a folder."""

from functools import partial
from pathlib import Path

import numpy as np

from bearing_rul.core.errors import InputError
from bearing_rul.core.files import write_text
from bearing_rul.core.params import Params
from bearing_rul.core.project import bearing_file, channel_files, is_needed
from bearing_rul.core.recording import Recording
from bearing_rul.features.extraction import features_of_channels
from bearing_rul.features.kinds import feature_kind
from bearing_rul.runtime.parallel import in_parallel
from bearing_rul.runtime.progress import progress


def main(kind: str, source: str, target: str) -> None:
    if not is_needed(Path(target)):  # DVC warns of an output that is empty
        write_text(Path(target, "unused.txt"), "No variant under `run` reads these features.\n")
        return
    Path(target).mkdir(parents=True, exist_ok=True)
    settings = Params().section(f"features.{kind}", feature_kind(kind).Options).model_dump()
    paths = sorted(Path(source).glob("*.safetensors"))
    # The models that read `bands` follow one sensor.
    files = ([path] if kind == "bands" else channel_files(path) for path in paths)
    jobs = ([Recording.load(file) for file in own] for own in files)
    work = partial(features_of_channels, kind=kind, settings=settings)
    tables = in_parallel(work, jobs, len(paths), threaded=True)
    for table in progress(tables, f"{kind} features", total=len(paths)):
        if len(wrong := table.number[~np.isfinite(table.values).all(axis=1)]):
            raise InputError(
                f"{table.name}: the {kind} features of snapshot {wrong[0]} are not finite"
            )
        table.save(bearing_file(Path(target), table.name))
