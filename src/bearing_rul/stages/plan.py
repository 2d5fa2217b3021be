"""What params.yaml asks of one variant."""

from typing import NamedTuple

from bearing_rul.core.settings import parse
from bearing_rul.stages.params import FILE, Params
from bearing_rul.synthesis.subsample import Subsample
from bearing_rul.training.protocols import Protocol
from bearing_rul.training.settings import Recipe, Seeds, Switches, Variant


class Plan(NamedTuple):
    variant: Variant
    recipe: Recipe | None
    subsample: Subsample | None
    first_seed: int
    seeds: dict[Protocol, range]  # for each protocol that it runs


def read_plan(params: Params, name: str) -> Plan:
    variant = params.section(f"variants.{name}", Variant)
    budget = f"budgets.{params.value('budget')}"
    switches = parse(
        Switches, {key: params.value(key) for key in Switches.model_fields}, source=FILE
    )
    counts = params.section(f"{budget}.seeds", Seeds)
    protocols = (switches.protocol,) if switches.protocol else variant.protocols
    seeds = {p: range(switches.seed, switches.seed + getattr(counts, p)) for p in protocols}
    recipe = subsample = None
    if variant.features != "bands":
        merged = (
            params.section(f"{budget}.{variant.features}", Recipe).model_dump() | variant.training
        )
        recipe = parse(Recipe, merged, source=FILE, key=f"variants.{name}.training")
    if variant.regime != "full":
        chosen = {key: params.value(f"synthesize.{key}") for key in Subsample.model_fields}
        subsample = parse(Subsample, chosen, source=FILE, key="synthesize")
    return Plan(variant, recipe, subsample, switches.seed, seeds)
