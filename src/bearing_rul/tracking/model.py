"""Logging a variant's final model, with the project's code, as an MLflow pyfunc."""

import shutil
import warnings
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow.pyfunc
import numpy as np
from mlflow import MlflowClient
from mlflow.entities import LoggedModel, LoggedModelOutput, LoggedModelStatus, Run
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema, TensorSpec

from bearing_rul.core.files import read_json
from bearing_rul.core.project import MODELS
from bearing_rul.core.quantiles import RUL_COLUMNS
from bearing_rul.tracking import bearing_rul_loader as loader
from bearing_rul.tracking.code import code_archive, code_digest

LIBRARIES = "mlflow EMD-signal numba numpy pandas pydantic safetensors scipy torch tqdm"
_ALWAYS = {"snapshot": "long", "quality": "string", "simulated": "boolean"}
_NUMBERS = ["age_s", "rul_fraction", *RUL_COLUMNS, "failure_probability", "gain_db", "onset_age_s"]
_WHERE_KNOWN = dict.fromkeys(_NUMBERS, "double") | {"state": "string", "note": "string"}
_OUTPUTS = Schema(
    [ColSpec(kind, name, name in _ALWAYS) for name, kind in (_ALWAYS | _WHERE_KNOWN).items()]
)
_PARAMS = ParamSchema(
    [
        ParamSpec("age_s", "double", [], (-1,)),
        ParamSpec("sample_rate_hz", "double", 0.0),
        ParamSpec("horizon_s", "double", 0.0),
        ParamSpec("condition", "string", ""),
    ]
)


def log_model(client: MlflowClient, run: Run, params: dict[str, str]) -> list[LoggedModel]:
    """The run's models. The first has today's code, and is logged unless it is there."""
    experiment_id, run_id = run.info.experiment_id, run.info.run_id
    found = client.search_logged_models([experiment_id], f"source_run_id = '{run_id}'")
    logged = next((model for model in found if model.tags.get("code") == code_digest()), None)
    if logged is None:
        tags = {name: run.data.tags[name] for name in ("variant", "dataset", "simulated")}
        tags["code"] = code_digest()
        logged = client.create_logged_model(experiment_id, tags["variant"], run_id, tags, params)
        client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])
    if logged.status != LoggedModelStatus.READY:
        with TemporaryDirectory() as scratch:
            client.log_model_artifacts(logged.model_id, str(_save(logged, Path(scratch))))
        client.finalize_logged_model(logged.model_id, "READY")
    return [logged, *(model for model in found if model is not logged)]


def _signature(channels: list[str]) -> ModelSignature:
    """Tensors, since MLflow checks a column of arrays sample by sample, in Python."""
    names = channels if len(channels) > 1 else [None]
    inputs = Schema([TensorSpec(np.dtype(np.float32), (-1, -1), name) for name in names])
    return ModelSignature(inputs, _OUTPUTS, _PARAMS)


@cache
def _requirements() -> list[str]:
    return [f"{name}=={version(name).partition('+')[0]}" for name in LIBRARIES.split()]


def _save(logged: LoggedModel, scratch: Path) -> Path:
    data = shutil.copytree(MODELS / logged.name / "final", scratch / "final")
    (data / loader.ARCHIVE).write_bytes(code_archive())
    model = Model(logged.artifact_location, logged.source_run_id, model_id=logged.model_id)
    # The warning asks for an input example, which would make MLflow load the model here.
    with warnings.catch_warnings(action="ignore"):
        mlflow.pyfunc.save_model(
            scratch / "model",
            loader_module=Path(loader.__file__).stem,
            code_paths=[loader.__file__],
            data_path=str(data),
            mlflow_model=model,
            metadata=logged.tags,
            signature=_signature(read_json(data / "model.json").get("channels", [])),
            # Left to find these itself, MLflow loads the model in another process.
            pip_requirements=_requirements(),
        )
    return scratch / "model"
