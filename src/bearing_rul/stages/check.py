"""Stage `check`: every parameter is validated before any work starts.

It also says which data the chosen variants need, in a file for each folder. So a change of `run`
makes a stage stale only if it turns that stage's work on or off.
"""

import re
from typing import Any

from bearing_rul.core import project
from bearing_rul.core.baselines import BASELINES, RMS_RULE
from bearing_rul.core.errors import InputError
from bearing_rul.core.files import write_json
from bearing_rul.core.params import FILE, Params, Run, listed_variants
from bearing_rul.core.settings import parse
from bearing_rul.datasets.registry import DATASETS
from bearing_rul.features.kinds import KINDS, feature_kind
from bearing_rul.forecasting.general import GeneralOptions
from bearing_rul.models.registry import is_network, model_class
from bearing_rul.stages.download import Chosen, chosen_datasets
from bearing_rul.stages.extract import Extract, chosen_channels
from bearing_rul.synthesis.settings import LsganBudget, Synthesis
from bearing_rul.training.plan import Recipes, read_plan
from bearing_rul.training.protocols import Roster, Split
from bearing_rul.training.settings import Seeds, Switches, Variant


class Budget(Recipes):
    seeds: Seeds
    lsgan: LsganBudget


class Everything(Switches):
    dataset: str
    score_on: str | None
    budget: str
    run: Run
    datasets: dict[str, Any]
    splits: dict[str, Split]
    extract: Extract
    features: dict[str, Any]
    synthesize: Synthesis
    budgets: dict[str, Budget]
    general: GeneralOptions
    variants: dict[str, Variant]


def main() -> None:
    params = Params()
    check(params)
    variants = [params.section(f"variants.{name}", Variant) for name in listed_variants(params)]
    real = {variant.features for variant in variants}
    filled = {variant.features for variant in variants if variant.regime == "lsgan"}
    needed = {project.RECORDINGS: True, project.SYNTHESIZED: bool(filled)}
    for kind in params.value("features"):
        needed[project.FEATURES / kind] = kind in real
        needed[project.SYNTHESIZED_FEATURES / kind] = kind in filled
    for folder, is_needed in needed.items():
        write_json(project.need_file(folder), is_needed)


def check(params: Params) -> None:
    everything = parse(Everything, params.tree, source=FILE)
    chosen = chosen_datasets(params)
    chosen_channels(params, chosen)
    _one_of("budget", everything.budget, everything.budgets)
    for name in everything.datasets:
        _one_of(f"datasets.{name}", name, DATASETS)
        params.section(f"datasets.{name}", DATASETS[name].Source)
    for kind in ("fft", "emd", "bands", *everything.features):
        _one_of(f"features.{kind}", kind, KINDS)
        params.section(f"features.{kind}", feature_kind(kind).Options)
    for name, variant in everything.variants.items():
        _check_variant(name, variant)
        if variant.features not in everything.features:
            raise InputError(
                f"{FILE}: variants.{name}.features: add `{variant.features}: {{}}` under features"
            )
    _check_run(everything)

    listed = listed_variants(params)
    protocols = {p for name in listed for p in everything.variants[name].protocols}
    roster = _roster(chosen, by_condition="cross_condition" in {*protocols, everything.protocol})
    for name in listed:
        read_plan(params, name, roster)


def _roster(chosen: list[Chosen], *, by_condition: bool) -> Roster:
    """As far as it is known before a snapshot is read."""
    (name, dataset, source, _), *others = chosen
    scored_only = [
        other.prefix + bearing
        for other in others
        for bearing, failed in other.dataset.failures(other.source).items()
        if failed
    ]
    return Roster(
        name,
        dataset.failures(source),
        dataset.unused(source),
        dataset.conditions(source) if by_condition else {},
        tuple(scored_only),
    )


def _check_variant(name: str, variant: Variant) -> None:
    key, kind = f"variants.{name}", model_class(variant.model)
    if not re.fullmatch(r"[A-Za-z]\w{0,59}", name, re.ASCII):
        raise InputError(f"{FILE}: {key}: a name is a letter, then letters, digits and underscores")
    parse(kind.Options, variant.options, source=FILE, key=f"{key}.options")
    _one_of(f"{key}.features", variant.features, KINDS)
    if not (is_network(variant.model) and variant.family == "other"):
        _one_of(f"{key}.features", variant.features, kind.features)
    if not is_network(variant.model):
        _one_of(f"{key}.regime", variant.regime, ["full"])
        if variant.training:
            raise InputError(f"{FILE}: {key}.training has no effect: {variant.model} is no network")


def _check_run(everything: Everything) -> None:
    for name in BASELINES:
        _one_of("variants", name, everything.variants)
        _one_of(f"variants.{name}.model", everything.variants[name].model, [name])
    seen = set(BASELINES)
    for group, names in everything.run:
        for name in names:
            _one_of(f"run.{group}", name, everything.variants)
            if name == RMS_RULE:
                raise InputError(f"{FILE}: run.{group}: {name} is a control's name: rename it")
            if name in seen:
                cause = "always runs" if name in BASELINES else "is listed twice"
                raise InputError(f"{FILE}: run.{group}: {name} {cause}")
            seen.add(name)
            variant = everything.variants[name]
            if group != (right := _group_of(variant)):
                raise InputError(
                    f"{FILE}: run.{group}: with features {variant.features} and regime "
                    f"{variant.regime}, {name} belongs in run.{right}"
                )
            for baseline in BASELINES:
                if lacking := set(variant.protocols) - set(everything.variants[baseline].protocols):
                    raise InputError(
                        f"{FILE}: variants.{baseline}.protocols lacks {min(lacking)}, which "
                        f"{name} runs: every table needs the baselines"
                    )


def _group_of(variant: Variant) -> str:
    if variant.family == "other":
        return variant.family
    suffix = {"full": "", "lsgan": "_synthesized"}.get(variant.regime, "_subsampled")
    return variant.features + suffix


def _one_of(key: str, value: str, choices: Any) -> None:
    if value not in choices:
        raise InputError(f"{FILE}: {key}: {value!r} is not one of {', '.join(choices)}")
