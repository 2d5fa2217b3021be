"""Regression trees as plain arrays: scikit-learn fits them, and a saved model holds no pickle."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np


class Trees(NamedTuple):
    """One entry a node, but for `root`. A leaf has an infinite threshold, and leads to itself."""

    root: np.ndarray  # (trees,)
    column: np.ndarray
    threshold: np.ndarray
    lower: np.ndarray  # where a value up to the threshold goes
    upper: np.ndarray

    @classmethod
    def export(cls, fitted: Sequence[Any]) -> Self:
        """A node's number is its number in scikit-learn's tree plus that tree's root."""
        trees = [estimator.tree_ for estimator in fitted]
        sizes = [tree.node_count for tree in trees]
        root = np.cumsum(sizes) - sizes
        column, threshold, lower, upper = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("feature", "threshold", "children_left", "children_right")
        )
        leaf, offset = lower < 0, root.repeat(sizes)
        return cls(
            root,
            np.where(leaf, 0, column).astype(np.int32),
            np.where(leaf, np.inf, threshold),
            np.where(leaf, np.arange(len(leaf)), lower + offset).astype(np.int32),
            (upper + offset).astype(np.int32),
        )

    def leaves(self, inputs: np.ndarray, trees: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The leaf that each row reaches in each of these trees: (rows, trees)."""
        roots = self.root[trees]
        # One tree after another, so that the nodes in use stay in the processor's cache.
        node = roots.repeat(len(inputs))
        row_start = np.tile(np.arange(len(inputs)) * inputs.shape[1], len(roots))
        walking = np.arange(len(node))
        while len(walking):
            at = node[walking]
            threshold = self.threshold[at]
            above = inputs.take(row_start[walking] + self.column[at]) > threshold
            node[walking] = np.where(above, self.upper[at], self.lower[at])
            walking = walking[threshold < np.inf]
        return np.ascontiguousarray(node.reshape(len(roots), len(inputs)).T)
