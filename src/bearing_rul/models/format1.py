"""Brings a model of format 1 up to date. `format1.json` has the values that its code then held."""

import json
from importlib.resources import files
from typing import Any

import numpy as np

from bearing_rul.models.state import State

FROZEN = files("bearing_rul.models") / "format1.json"


def upgrade(card: dict[str, Any], state: State) -> tuple[dict[str, Any], State]:
    frozen, model = json.loads(FROZEN.read_bytes()), card["model"]
    options = frozen["options"].get(model, {}) | card["options"]
    if model == "forecaster":
        state = state | _boosted_trees(state) | _forest_trees(state)
    if "transformer" in model:
        state = {key.replace(".recall.", ".cross_attend."): array for key, array in state.items()}
    upgraded = dict(state)
    if "inputs" in upgraded:  # a network, of one channel
        upgraded["shape"] = np.array([1, int(upgraded.pop("inputs"))])
    for old, new in (frozen["names"]["any"] | frozen["names"].get(model, {})).items():
        array = upgraded.pop(old)
        # Some numbers were packed into one array, by position.
        upgraded |= dict(zip(new, array, strict=True)) if isinstance(new, list) else {new: array}
    return card | {"options": options, "novelty": frozen["novelty"]}, upgraded


def _forest_trees(state: State) -> State:
    """Tree t began at node t, and a node's two children stood side by side."""
    return {"root": np.arange(state["held_out"].shape[1]), "upper": state["child"] + 1}


def _boosted_trees(state: State) -> State:
    """One row a tree: node 1 was the root, node i led to 2i and 2i + 1, and leaves came last."""
    trees, leaves = state["term"].shape
    first, own = 2 * leaves * np.arange(trees)[:, None], np.arange(2 * leaves)
    lower = (first + np.where(own < leaves, 2 * own, own)).ravel()
    with_leaves = ((0, 0), (0, leaves))
    return {
        "forecaster.boosted.trees.root": first[:, 0] + 1,
        "forecaster.boosted.trees.lower": lower,
        "forecaster.boosted.trees.upper": lower + 1,
        "cut_column": np.pad(state["cut_column"], with_leaves).ravel(),
        "cut_value": np.pad(state["cut_value"], with_leaves, constant_values=np.inf).ravel(),
        "term": np.pad(state["term"], ((0, 0), (leaves, 0))).ravel(),
    }
