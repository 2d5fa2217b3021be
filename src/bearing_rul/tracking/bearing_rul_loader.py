"""What MLflow imports to load a logged model. It lies beside the package, and needs none of it."""

import pkgutil
import sys
from pathlib import Path
from typing import Any
from zipfile import ZipFile

ARCHIVE = "code.zip"
# The code that decides an answer. The stage `track` depends on all of it.
PREDICTING = (
    "bearing_rul/core/",
    "bearing_rul/dsp/",
    "bearing_rul/features/",
    "bearing_rul/forecasting/",
    "bearing_rul/models/",
    "bearing_rul/prediction.py",
    "bearing_rul/reading/",
    "bearing_rul/tracking/serving.py",
)


def _load_pyfunc(path: str) -> Any:
    """MLflow calls this, by this name."""
    from mlflow.exceptions import MlflowException

    archive = Path(path, ARCHIVE)
    sys.path.insert(0, str(archive))
    # Python keeps one package of a name, so one that is imported already stays in place.
    with ZipFile(archive) as code:
        for name in code.namelist():
            if name.startswith(PREDICTING) and _imported_source(name) != code.read(name):
                raise MlflowException(
                    f"this process has imported another {name} than the model was logged with:"
                    " load the model in a new process, before bearing_rul is imported"
                )
    from bearing_rul.tracking.serving import ServedModel

    return ServedModel(path)


def _imported_source(name: str) -> bytes | None:
    """None for a file that the package lacks, or that was edited after its import."""
    import bearing_rul

    file = Path(bearing_rul.__file__).parents[1] / name
    if file.exists() and file.stat().st_mtime > getattr(bearing_rul, "_IMPORTED_AT", 0):
        return None
    try:
        return pkgutil.get_data("bearing_rul", name.removeprefix("bearing_rul/"))
    except OSError:
        return None
