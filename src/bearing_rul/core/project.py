"""Where a pipeline project keeps its files, relative to its root."""

import os
from pathlib import Path
from typing import Any

from bearing_rul.core.bearing import Catalog
from bearing_rul.core.files import file_stem, read_json

CUSTOM = Path("data/custom")
TRENDS = Path("data/trends")  # real lives, kept in git
NEEDED = Path("data/needed")  # a file for each folder of data: whether a chosen variant reads it
DOWNLOADED = Path("data/downloaded.json")
MANIFEST = Path("data/manifest.json")
MEMO = Path("data/manifest_memo.json")  # the last manifest, under the stamps of its files
LIBRARIES = Path("data/libraries.json")
CATALOG = Path("data/catalog.json")
RECORDINGS = Path("data/recordings")
FEATURES = Path("data/features")  # a folder for each kind
SYNTHESIZED = Path("data/synthesized")
SYNTHESIZED_FEATURES = Path("data/synthesized_features")  # a folder for each kind
UNFINISHED = Path("data/unfinished")  # the fits of a `train` stage that has not ended
MODELS = Path("models")
METRICS = Path("metrics")
VARIANT_RECORD = "variant.json"  # in each folder of MODELS


def workspace() -> Path:
    """The user's project folder, also when DVC runs an experiment in a temporary copy."""
    return Path(os.environ.get("DVC_ROOT", ".")).resolve()


def template() -> Path:
    """A new project's files: a wheel holds them beside the code, an editable install is in one."""
    package = Path(__file__).resolve().parents[1]
    return package / "template" if (package / "template").is_dir() else package.parents[1]


def need_file(folder: Path) -> Path:
    return NEEDED / folder.relative_to(NEEDED.parent)


def is_needed(folder: Path) -> bool:
    return not need_file(folder).exists() or read_json(need_file(folder))


def bearing_file(folder: Path, name: str) -> Path:
    return folder / f"{file_stem(name)}.safetensors"


def channel_folder(folder: Path, place: int) -> Path:
    """The first channel's recordings lie in the folder itself, and each other's in a subfolder."""
    return folder / f"channel{place + 1}" if place else folder


def channel_files(first: Path) -> list[Path]:
    """One bearing's recordings, from that of its first channel."""
    return [first, *(folder / first.name for folder in sorted(first.parent.glob("channel?/")))]


def read_catalog() -> Catalog:
    return Catalog.model_validate(read_json(CATALOG))


def read_variant(name: str) -> dict[str, Any]:
    """What `train` recorded: the variant's resolved `params`, and its `fits`, any final first."""
    return read_json(MODELS / name / VARIANT_RECORD)


def scored_fits(variant: str) -> list[tuple[dict[str, Any], Path]]:
    """Each one's entry in the record, and its folder."""
    fits = read_variant(variant)["fits"]
    return [(fit, MODELS / variant / fit["path"]) for fit in fits if fit["scored"]]
