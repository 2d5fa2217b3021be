"""A saved model: a folder with `model.json` and `weights.safetensors`, and no pickle."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field

from bearing_rul.core.bearing import Bearing, Label
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import read_arrays, read_json, write_arrays, write_json
from bearing_rul.core.settings import Settings, parse
from bearing_rul.models import format1
from bearing_rul.models.novelty import Familiar, NoveltyOptions
from bearing_rul.models.state import State, flatten, unflatten

FORMAT_VERSION = 2
CARD, WEIGHTS = "model.json", "weights.safetensors"
BUILT_IN = Path(__file__).parents[1] / "built_in/general"  # the final fit of the stage `rigs`


class ModelCard(Settings):
    """All that is needed, beside the weights, to rebuild a model and feed it."""

    variant: str
    model: str
    options: dict[str, Any]
    features: str
    feature_settings: dict[str, Any] = Field(default_factory=dict)
    novelty: NoveltyOptions = NoveltyOptions()
    sample_rate_hz: float | None = None  # none for a model that takes any
    samples: int | None = None
    dataset: str
    simulated: bool
    channel: str | None = None  # the first
    channels: tuple[str, ...] = ()  # all that it reads
    label: Label = "linear"
    knows_age: bool | None = None
    seed: int
    trained_on: tuple[Bearing, ...]


class SavedModel(NamedTuple):
    card: ModelCard
    state: State
    familiar: Familiar | None  # none for a model that suits any machine

    def save(self, folder: Path) -> None:
        familiar = flatten(familiar=self.familiar) if self.familiar else {}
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
        if _digest(folder, content) != digest:
            raise InputError(
                f"{folder} is damaged: {CARD} or {WEIGHTS} no longer fits the checksum"
            )
        state, _ = read_arrays(folder / WEIGHTS)
        if version == 1:
            content, state = format1.upgrade(content, state)
        card = parse(ModelCard, content, source=str(path))
        own = {key: array for key, array in state.items() if not key.startswith("familiar.")}
        familiar = unflatten(Familiar, "familiar", state) if len(own) < len(state) else None
        return cls(card, own, familiar)


def _digest(folder: Path, card: dict[str, Any]) -> str:
    text = json.dumps(card, sort_keys=True)
    return sha256(text.encode() + (folder / WEIGHTS).read_bytes()).hexdigest()
