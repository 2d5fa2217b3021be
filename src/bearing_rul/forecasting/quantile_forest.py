"""A quantile forest (Meinshausen 2006): the life that was left at training rows like this one."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import PositiveInt

from bearing_rul.core.settings import Settings
from bearing_rul.forecasting.lifetimes import LifetimeLaw
from bearing_rul.forecasting.training_rows import ABSOLUTE, Drawn, TrainingRows
from bearing_rul.forecasting.trees import Trees


class ForestOptions(Settings):
    rows: PositiveInt = 1000  # drawn for each tree
    candidates: PositiveInt = 12  # random cuts tried at each node
    age_copies: PositiveInt = 12  # of the age among the inputs, so that most nodes try it
    leaf_size: PositiveInt = 6
    depth: PositiveInt = 20
    points: PositiveInt = 8  # quantiles that a leaf keeps
    # In a leaf a row weighs its life to this power: at 0 every bearing counts alike, at 1 every
    # hour. Halfway, the interval holds nearly as often for a fleet at one age as over one life.
    tilt: float = 0.5


class QuantileForest(NamedTuple):
    """Extremely randomised trees, whose leaves hold the life left as log(1 + RUL / step).

    Even trees know only changes, in whole recordings. Odd trees know the levels and the late
    copies too, so they alone can judge a bearing whose youth was not recorded.
    """

    trees: Trees
    log_rul: np.ndarray  # (nodes, points)
    weight: np.ndarray  # (nodes,)
    rul_fraction: np.ndarray  # (nodes,): the mean
    held_out: np.ndarray  # (bearings, trees): true where the tree never saw the bearing

    @classmethod
    def fit(
        cls,
        rows: TrainingRows,
        law: LifetimeLaw,
        options: ForestOptions,
        *,
        trees: int,
        kept: float,
        rng: np.random.Generator,
    ) -> Self:
        """Lives are stretched to follow `law`; the share `kept` of their variance survives."""
        held_out = _hold_out(rows.failed, trees, rng)
        drawn = _draw(rows, held_out, options.rows, rng)
        deviation = _stretch(drawn, rows, law, kept, rng)
        life_s = np.exp(law.location + deviation)

        inputs = drawn.inputs
        inputs[:, 0] = np.log((1 - drawn.rul_fraction) * life_s + rows.step_s)
        log_rul = np.log1p(drawn.rul_fraction * life_s / rows.step_s)
        # The odds sharpen both ends of life; uncapped, the first snapshots would take every cut.
        log_odds = np.minimum(log_rul + np.log(rows.step_s) - inputs[:, 0], 3)
        targets = np.column_stack([drawn.rul_fraction, log_odds, log_rul])
        grown, leaf = _grow(inputs, targets, options, rng)

        nodes, weight = len(grown.column), np.exp(options.tilt * deviation)
        count = np.maximum(np.bincount(leaf, minlength=nodes), 1)
        return cls(
            grown,
            _quantiles(log_rul, weight, leaf, nodes, options.points).astype(np.float32),
            (np.bincount(leaf, weight, nodes) / count).astype(np.float32),
            (np.bincount(leaf, drawn.rul_fraction, nodes) / count).astype(np.float32),
            held_out,
        )

    def leaves(self, inputs: np.ndarray, *, late: bool, without: int | None = None) -> np.ndarray:
        """(rows, trees), from the trees that suit the start and never saw bearing `without`."""
        trees = np.arange(self.held_out.shape[1])
        if without is not None:
            trees = trees[self.held_out[without]]
        return self.trees.leaves(inputs, trees[trees % 2 == 1] if late else trees)


def _hold_out(failed: np.ndarray, trees: int, rng: np.random.Generator) -> np.ndarray:
    """Hide a third of the failed bearings and of the others from each tree, but never all."""
    held_out = np.zeros((len(failed), trees), bool)
    for group in np.flatnonzero(failed), np.flatnonzero(~failed):
        hidden = np.arange(len(group)) < round(len(group) / 3)
        held_out[group] = rng.permuted(np.tile(hidden[:, None], trees), axis=0)
    return held_out


def _draw(rows: TrainingRows, held_out: np.ndarray, count: int, rng: np.random.Generator) -> Drawn:
    """`count` rows for one tree after another."""
    odds, parts = rows.odds(), []
    for tree, hidden in enumerate(held_out.T):
        chance = odds * ~hidden[:, None, None]
        chance[:, 1:] *= tree % 2
        parts.append(rows.draw(chance, count, rng))
        parts[-1].inputs[:, ABSOLUTE] *= tree % 2
    return Drawn(*map(np.concatenate, zip(*parts, strict=True)))


def _stretch(
    drawn: Drawn, rows: TrainingRows, law: LifetimeLaw, kept: float, rng: np.random.Generator
) -> np.ndarray:
    """Each drawn life, stretched at random: the logarithm of its ratio to the law's median."""
    variance = np.log(np.maximum(rows.life_s, rows.step_s)).var()
    lost = max(law.scale**2 - kept * variance, (1 - kept) * law.scale**2)
    own = np.sqrt(kept) * (np.log(drawn.life_s) - law.location)
    return own + rng.normal(0, np.sqrt(lost), len(own))


def _grow(
    inputs: np.ndarray, targets: np.ndarray, options: ForestOptions, rng: np.random.Generator
) -> tuple[Trees, np.ndarray]:
    """One tree on each `options.rows` rows. Also gives each row's leaf."""
    from sklearn.tree import ExtraTreeRegressor

    columns = np.r_[np.zeros(options.age_copies - 1, np.int32), np.arange(inputs.shape[1])]
    targets = targets / (targets.std(axis=0) + 1e-12)
    fitted, leaves = [], []
    for start in range(0, len(inputs), options.rows):
        own = slice(start, start + options.rows)
        tree = ExtraTreeRegressor(
            max_features=options.candidates,
            min_samples_leaf=options.leaf_size,
            max_depth=options.depth,
            random_state=rng.integers(2**31),
        )
        seen = np.ascontiguousarray(inputs[own, columns])  # float32, as the trees need unchecked
        fitted.append(tree.fit(seen, targets[own], check_input=False))
        leaves.append(tree.apply(seen, check_input=False))
    trees = Trees.export(fitted)
    leaf = np.concatenate(leaves) + trees.root.repeat(options.rows)
    return trees._replace(column=columns[trees.column].astype(np.int32)), leaf


def _quantiles(
    values: np.ndarray, weight: np.ndarray, leaf: np.ndarray, nodes: int, points: int
) -> np.ndarray:
    """Evenly spaced weighted quantiles of the values in each leaf: (nodes, points)."""
    order = np.lexsort((values, leaf))
    total = np.bincount(leaf, weight, nodes)[:, None]
    marks = np.cumsum(total, axis=0) - total * (np.arange(points) + 0.5) / points
    return values[order].take(np.searchsorted(np.cumsum(weight[order]), marks), mode="clip")
