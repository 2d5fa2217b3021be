"""All that the gate holds against a run, and what of it was accepted."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from bearing_rul.core import project
from bearing_rul.evaluation import gate_fits
from bearing_rul.evaluation.gate import Comparison, Networks, compare
from bearing_rul.evaluation.gate_limits import Network
from bearing_rul.evaluation.gate_runs import Run, new_twins, setting_changes


class Finding(NamedTuple):
    """A reason to fail, other than a score."""

    text: str
    details: list[str]  # names from the project, which a report must keep as text
    names: tuple[str, ...]  # by which it can be accepted, the widest first


class Judgement(NamedTuple):
    leaks: list[gate_fits.Leak]  # which nothing accepts
    findings: list[Finding]
    scores: list[Comparison]
    accepted: frozenset[str]

    def accepts(self, names: Iterable[str]) -> bool:
        return not self.accepted.isdisjoint(names)

    @property
    def to_accept(self) -> list[str]:
        """Few names that would pass all but a leak: a family's stands for its members'."""
        failing = [finding.names for finding in self.findings]
        failing += [score.names for score in self.scores if score.names]
        needed: list[str] = []
        for names in sorted(failing, key=len):
            if not self.accepts(names) and set(needed).isdisjoint(names):
                needed.append(names[-1])
        return needed

    @property
    def passed(self) -> bool:
        return not self.leaks and not self.to_accept


def judge(before: Run | None, after: Run, accepted: Collection[str]) -> Judgement:
    """`after` is the workspace's run, whose fits are read from its `models` folder."""
    variants = after.record.variants
    networks = _networks(variants)
    findings = list(_untrained(networks))
    old = after.scores[:0]
    if before is not None:
        changes = setting_changes(before, after)
        findings += [Finding(f"A change of {c.name}", [c.text], (c.name,)) for c in changes]
        apart = {protocol for change in changes for protocol in change.protocols}
        old = before.scores[~before.scores["protocol"].isin(apart)]
    for twins in new_twins(old, after.scores):
        text = "These differed, and now have the same error on every bearing"
        findings.append(Finding(text, twins, ("twins",)))
    scores = compare(old, after.scores, networks)
    return Judgement(gate_fits.leaks(variants), findings, scores, frozenset(accepted))


def _networks(variants: Iterable[str]) -> Networks:
    networks = {}
    for variant in variants:
        record = project.read_variant(variant)
        params, folds = record["params"], {(f["protocol"], f["fold"]) for f in record["fits"]}
        if params["training"]:  # only a network has a recipe
            counts = Counter(protocol for protocol, _ in folds)
            networks[variant] = Network(params["model"], params["features"], counts)
    return networks


def _untrained(networks: Iterable[str]) -> Iterator[Finding]:
    for variant in networks:
        if weights := gate_fits.untrained_weights(variant):
            details = [f"{variant}: {name}" for name in weights]
            yield Finding("Training never moved these weights", details, (f"untrained:{variant}",))
