"""A saved model: a folder with `model.json` and `weights.safetensors`, and no pickle."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from bearing_rul.core.bearing import Bearing
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import read_arrays, read_json, write_arrays, write_json
from bearing_rul.core.settings import Settings, parse
from bearing_rul.models.familiarity import Familiar

FORMAT_VERSION = 1
CARD, WEIGHTS = "model.json", "weights.safetensors"


class ModelCard(Settings):
    """All that is needed, beside the weights, to rebuild a model and feed it."""

    variant: str
    model: str
    options: dict[str, Any]
    features: str
    feature_settings: dict[str, Any]
    sample_rate_hz: float
    samples: int
    dataset: str
    simulated: bool
    channel: str
    seed: int
    trained_on: tuple[Bearing, ...]


class SavedModel(NamedTuple):
    card: ModelCard
    state: dict[str, np.ndarray]
    familiar: Familiar

    def save(self, folder: Path) -> None:
        familiar = {f"familiar.{name}": array for name, array in self.familiar._asdict().items()}
        write_arrays(folder / WEIGHTS, self.state | familiar)
        content = self.card.model_dump(mode="json")
        header = {"format_version": FORMAT_VERSION, "sha256": _digest(folder, content)}
        write_json(folder / CARD, header | content)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read a fit's folder, or the final fit in a variant's."""
        if (folder / "final").is_dir():
            folder = folder / "final"
        path = folder / CARD
        if not path.is_file():
            raise InputError(f"{folder} is not a saved model, which is a folder with a {CARD}")
        try:
            content = dict(read_json(path))
            version, digest = int(content.pop("format_version")), content.pop("sha256", "")
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{path} is damaged ({type(error).__name__}: {error})") from None
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this bearing-rul reads up to "
                f"{FORMAT_VERSION}: upgrade it"
            )
        card = parse(ModelCard, content, source=str(path))
        if _digest(folder, content) != digest:
            raise InputError(
                f"{folder} is damaged: {CARD} or {WEIGHTS} no longer fits the checksum"
            )
        state, _ = read_arrays(folder / WEIGHTS)
        familiar = Familiar(*(state.pop(f"familiar.{name}") for name in Familiar._fields))
        return cls(card, state, familiar)


def _digest(folder: Path, card: dict[str, Any]) -> str:
    text = json.dumps(card, sort_keys=True)
    return sha256(text.encode() + (folder / WEIGHTS).read_bytes()).hexdigest()
