"""Logging a variant's final model as an MLflow pyfunc. `serving.py` is what then runs."""

import shutil
import warnings
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.pyfunc
import numpy as np
from mlflow import MlflowClient
from mlflow.entities import LoggedModelOutput, LoggedModelStatus, Run
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema, TensorSpec

from bearing_rul.tracking.archive import ARCHIVE, package_in
from bearing_rul.tracking.results import VariantRun

LIBRARIES = "mlflow EMD-signal numba numpy pandas pydantic safetensors scipy torch tqdm"
_ALWAYS = {"snapshot": "long", "quality": "string", "simulated": "boolean"}
_WHERE_KNOWN = dict.fromkeys(
    ["age_s", "rul_fraction", "rul_s", "rul_low_s", "rul_high_s", "failure_probability"], "double"
) | {"state": "string", "note": "string"}
# A tensor, since MLflow checks a column of arrays sample by sample, in Python.
SIGNATURE = ModelSignature(
    inputs=Schema([TensorSpec(np.dtype(np.float32), (-1, -1))]),
    outputs=Schema(
        [ColSpec(kind, name, name in _ALWAYS) for name, kind in (_ALWAYS | _WHERE_KNOWN).items()]
    ),
    params=ParamSchema(
        [
            ParamSpec("age_s", "double", [], (-1,)),
            ParamSpec("sample_rate_hz", "double", 0.0),
            ParamSpec("horizon_s", "double", 0.0),
        ]
    ),
)


def log_model(
    client: MlflowClient,
    run: Run,
    variant: VariantRun,
    root: Path,
    code: Path,
    tags: dict[str, str],
) -> str:
    """The ID of the run's model, which is logged unless it is there already."""
    experiment_id, run_id = run.info.experiment_id, run.info.run_id
    earlier = client.search_logged_models([experiment_id], f"source_run_id = '{run_id}'")
    for found in earlier:
        if found.status == LoggedModelStatus.READY:
            return found.model_id
        # Its upload was cut short. On a server, though, a teammate's may still be under way.
        if client.tracking_uri.startswith("sqlite:"):
            client.delete_logged_model(found.model_id)

    logged = client.create_logged_model(experiment_id, variant.name, run_id, tags, variant.params)
    model = Model(logged.artifact_location, run_id, model_id=logged.model_id, metadata=tags)
    # The warning asks for an input example, which would make MLflow load the model here.
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        folder = Path(scratch, "model")
        mlflow.pyfunc.save_model(
            folder,
            loader_module=f"{package_in(code)}.tracking.serving",
            data_path=str(root / variant.model_folder),
            mlflow_model=model,
            signature=SIGNATURE,
            # Left to find these itself, MLflow loads the model in another process.
            pip_requirements=[
                f"{name}=={version(name).partition('+')[0]}" for name in LIBRARIES.split()
            ],
        )
        # MLflow puts `code` on the import path, where an archive is as good as a folder.
        shutil.copyfile(code, folder / ARCHIVE)
        model.flavors[mlflow.pyfunc.FLAVOR_NAME][mlflow.pyfunc.CODE] = ARCHIVE
        model.save(folder / "MLmodel")
        client.log_model_artifacts(logged.model_id, str(folder))
    client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])
    client.finalize_logged_model(logged.model_id, "READY")
    return logged.model_id
