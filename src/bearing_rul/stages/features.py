"""Stage `features`: one kind of features, for every recording in a folder."""

from pathlib import Path

from bearing_rul.core.progress import progress
from bearing_rul.core.recording import Recording
from bearing_rul.features.extraction import extract_features, feature_kind
from bearing_rul.stages.params import Params


def main(kind: str, source: str, target: str) -> None:
    settings = Params().section(f"features.{kind}", feature_kind(kind).Options).model_dump()
    for path in progress(sorted(Path(source).glob("*.safetensors")), f"{kind} features"):
        extract_features(Recording.load(path), kind, settings).save(Path(target, path.name))
