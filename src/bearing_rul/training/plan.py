"""What params.yaml asks of one variant."""

from typing import NamedTuple

from bearing_rul.core.bearing import Label
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import file_stem
from bearing_rul.core.params import FILE, Params
from bearing_rul.core.settings import Settings, parse
from bearing_rul.models.registry import is_network
from bearing_rul.synthesis.subsample import Subsample
from bearing_rul.training.protocols import ProtocolName, Roster, Split, folds
from bearing_rul.training.settings import Recipe, Seeds, Switches, Variant


class Recipes(Settings):
    """A budget has one for each kind of features that networks read."""

    fft: Recipe
    emd: Recipe
    other: Recipe


class Fit(NamedTuple):
    protocol: str | None  # none for the final fit
    fold: str
    seed: int
    training: tuple[str, ...]
    scored: tuple[str, ...]

    @property
    def path(self) -> str:
        if self.protocol is None:
            return "final"
        return f"{self.protocol}/{file_stem(self.fold)}/seed{self.seed}"


class Plan(NamedTuple):
    name: str
    variant: Variant
    recipe: Recipe | None  # for a network
    subsample: Subsample | None  # for a regime that keeps few snapshots
    label: Label
    fits: list[Fit]  # any final one first


def read_plan(params: Params, name: str, roster: Roster) -> Plan:
    variant = params.section(f"variants.{name}", Variant)
    budget = f"budgets.{params.value('budget')}"
    recipe = subsample = None
    # Asking the model whether it takes a recipe would import torch in every train stage.
    if variant.family in Recipes.model_fields:
        merged = params.section(f"{budget}.{variant.family}", Recipe).model_dump()
        recipe = parse(
            Recipe, merged | variant.training, source=FILE, key=f"variants.{name}.training"
        )
    if variant.regime != "full":
        chosen = {key: params.value(f"synthesize.{key}") for key in Subsample.model_fields}
        subsample = parse(Subsample, chosen, source=FILE, key="synthesize")

    switches = parse(Switches, {k: params.value(k) for k in Switches.model_fields}, source=FILE)
    counts = params.section(f"{budget}.seeds", Seeds)
    split = params.section(f"splits.{roster.dataset}", Split)
    # A network needs a label for every snapshot, and only a failure gives one.
    usable = tuple(
        b for b, failed in roster.failures.items() if failed or not is_network(variant.model)
    )
    fits = [Fit(None, "final", switches.seed, usable, ())] if switches.final_fit else []
    for protocol in _protocols(variant, switches, roster):
        for fold in folds(protocol, roster, split):
            training = tuple(bearing for bearing in fold.training if bearing in usable)
            seeds = range(switches.seed, switches.seed + getattr(counts, protocol))
            fits += [Fit(protocol, fold.name, seed, training, fold.scored) for seed in seeds]
    return Plan(name, variant, recipe, subsample, switches.label, fits)


def _protocols(variant: Variant, switches: Switches, roster: Roster) -> list[ProtocolName]:
    if not roster.scored_only:
        return [switches.protocol] if switches.protocol else list(dict.fromkeys(variant.protocols))
    # The second data set may have shortened the first one's snapshots, so no other score stands.
    if switches.protocol not in (None, "cross_dataset"):
        raise InputError(f"{FILE}: with score_on, protocol must be null or cross_dataset")
    return ["cross_dataset"]
