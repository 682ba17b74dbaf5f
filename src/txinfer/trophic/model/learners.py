"""Growing trees with XGBoost or scikit-learn.

MarPRISM scales each Pfam to 0-1 first. That moves no split, so it is left out.
"""

import itertools
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from txinfer.core.errors import require_extra
from txinfer.trophic.model.ensemble import LEAF, Rows, Trees, levels
from txinfer.trophic.modes import MODES
from txinfer.trophic.settings import Learner, LearnerSettings

_DEPTH = {Learner.XGBOOST: 3, Learner.FOREST: 100}


def fit_trees(
    rows: Rows, modes: NDArray[np.intp], settings: LearnerSettings, bins: int | None = None
) -> Trees:
    """With `bins`, XGBoost tries only so many cuts of each Pfam, which is several times as fast."""
    require_extra("trophic", "xgboost", "sklearn")
    present, labels = np.unique(modes, return_inverse=True)
    depth = settings.depth or _DEPTH[Learner(settings.learner)]
    if settings.learner == Learner.FOREST or len(present) == 1:
        from sklearn.ensemble import RandomForestClassifier

        forest = RandomForestClassifier(
            settings.trees, max_depth=depth, min_samples_leaf=settings.min_leaf, random_state=settings.seed
        )
        return _from_forest([each.tree_ for each in forest.fit(rows, labels).estimators_], present)

    import xgboost

    # XGBoost 1.7, which MarPRISM pins, defaults to exact splits and this base score. Later ones do not.
    parameters = {
        "objective": "multi:softprob",
        "num_class": len(present),
        "base_score": 0.5,
        "max_depth": depth,
        "eta": settings.learning_rate,
        "gamma": settings.gamma,
        "lambda": settings.reg_lambda,
        "nthread": 1,
        **({"tree_method": "hist", "max_bin": bins} if bins else {"tree_method": "exact"}),
    }
    booster = xgboost.train(parameters, xgboost.DMatrix(rows, labels, nthread=1), settings.trees)
    return _from_booster(
        json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"], present
    )


def _from_booster(model: dict[str, Any], present: NDArray[np.intp]) -> Trees:
    def joined(field: str, kind: Any) -> NDArray[Any]:
        return np.fromiter(itertools.chain.from_iterable(tree[field] for tree in model["trees"]), kind)

    sizes = [len(tree["left_children"]) for tree in model["trees"]]
    children = np.stack([joined("left_children", np.int32), joined("right_children", np.int32)], axis=1)
    # A leaf keeps its value where another node keeps its threshold.
    number, weight = joined("split_conditions", np.float32), joined("sum_hessian", np.float64)
    value = np.zeros((len(number), len(MODES)))
    value[np.arange(len(number)), np.repeat(present[model["tree_info"]], sizes)] = number
    base = np.where(np.isin(range(len(MODES)), present), 0.0, -np.inf)
    trees = _joined_trees(
        sizes, joined("split_indices", np.int64), number, children, value, base, boosted=True
    )
    for nodes in reversed(levels(trees)):
        inner = nodes[trees.feature[nodes] != LEAF]
        shares = weight[trees.children[inner]] / weight[trees.children[inner]].sum(axis=1, keepdims=True)
        value[inner] = (value[trees.children[inner]] * shares[:, :, None]).sum(axis=1)
    return trees


def _from_forest(grown: list[Any], present: NDArray[np.intp]) -> Trees:
    def joined(field: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, field) for tree in grown])

    # scikit-learn goes left at or below a double, so our threshold is the first float above that.
    exact = joined("threshold")
    nearest = exact.astype(np.float32)
    threshold = np.where(nearest > exact, nearest, np.nextafter(nearest, np.float32(np.inf)))
    value = np.zeros((len(exact), len(MODES)))
    value[:, present] = joined("value")[:, 0]
    children = np.stack([joined("children_left"), joined("children_right")], axis=1)
    sizes = [tree.node_count for tree in grown]
    return _joined_trees(
        sizes, joined("feature"), threshold, children, value, np.zeros(len(MODES)), boosted=False
    )


def _joined_trees(
    sizes: list[int],
    feature: NDArray[Any],
    threshold: NDArray[np.float32],
    children: NDArray[Any],
    value: NDArray[np.float64],
    base: NDArray[np.float64],
    boosted: bool,
) -> Trees:
    """Both libraries number each tree's nodes from 0, and give a leaf the children -1."""
    roots = (np.cumsum(sizes) - sizes).astype(np.int32)
    feature = np.where(children[:, 0] < 0, LEAF, feature).astype(np.int32)
    children = np.where(children < 0, LEAF, children + np.repeat(roots, sizes)[:, None]).astype(np.int32)
    return Trees(roots, feature, threshold, children, value, base, boosted)
