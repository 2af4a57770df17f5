"""Each link method under the protocol of He's chapter 4, and how it is scored."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.preprocessing import scale

from thesislib import Graph, links
from thesislib.graph.magnetic import degree_features, largest_charge
from thesislib.links.embeddings import classify_endpoints, learn_embedding
from thesislib.splits import LINK_CLASSES, LinkSplit, split_links
from thesislib.study.experiment import Method

EMBEDDINGS = ["SGCN", "SDGNN", "SiGAT", "SNEA"]
NETWORKS = ["SSSNET", "SigMaNet", "MSGNN"]
# Table C.2's pairs: are the degrees split by sign, and how are the weights summed?
FEATURES = {
    "F,F": (False, "unit"),
    "F,T": (False, "net"),
    "F,T'": (False, "absolute"),
    "T,F": (True, "unit"),
    "T,T": (True, "absolute"),
}
_RAW: dict[str, Any] = {"feature_weights": "absolute", "standardize": False}


class Trial(NamedTuple):
    """What a method may see in one run; ``split.test`` has lost its labels."""

    split: LinkSplit
    task: str
    seed: int
    device: str


def _evaluate(
    predict: Callable[..., np.ndarray],
    graph: Graph,
    seed: int,
    device: str,
    *,
    task: str,
    unit: bool = False,
    connected: bool = True,
    **options: Any,
) -> dict[str, float]:
    """Split, predict and score. With ``unit``, every weight becomes its sign."""
    split = split_links(
        Graph(graph.adjacency.sign(), directed=True) if unit else graph,
        task,
        keep_connected=connected,
        random_state=np.random.default_rng([seed, 1]),  # apart from the method's stream
    )
    truth = split.test.labels
    blind = split._replace(test=split.test._replace(labels=np.zeros_like(truth)))
    chances = predict(Trial(blind, task, seed, device), **options)
    found = chances.argmax(axis=1)
    areas = [roc_auc_score(truth == k, chances[:, k]) for k in np.unique(truth)]
    return {
        "accuracy": np.mean(found == truth),
        "macro_f1": f1_score(truth, found, average="macro"),
        "auc": np.mean(areas),
    }


def _fitted(estimator: Any, trial: Trial) -> np.ndarray:
    observed, train, test = trial.split
    estimator.set_params(random_state=trial.seed).fit(observed, train)
    chances = np.asarray(estimator.predict_proba(test))
    return np.column_stack([1 - chances, chances]) if trial.task == "sign" else chances


def _network(name: str, trial: Trial, **options: Any) -> np.ndarray:
    network = getattr(links, name)
    return _fitted(
        network(trial.task, device=trial.device, progress=False, **options), trial
    )


def _msgnn(
    trial: Trial, charge: float = 1, features: str = "T,T", **options: Any
) -> np.ndarray:
    q = charge * largest_charge(trial.split.observed.adjacency)
    signed, weights = FEATURES[features]
    options |= _RAW | {"signed_features": signed, "feature_weights": weights}
    return _network("MSGNN", trial, q=q, **options)


_embeddings: dict[Any, np.ndarray] = {}


def _embedded(name: str, trial: Trial) -> np.ndarray:
    observed, train, test = trial.split
    # The five tasks of a split observe one graph, and so share the latest embedding.
    key = name, trial.seed, trial.device, joblib.hash(observed.adjacency)
    if key not in _embeddings:
        _embeddings.clear()
        _embeddings[key] = learn_embedding(
            observed, name, device=trial.device, progress=False, random_state=trial.seed
        )
    return classify_endpoints(_embeddings[key], train, test.pairs, trial.task)


def _degrees(trial: Trial) -> np.ndarray:
    observed, train, test = trial.split
    counts = scale(np.log1p(degree_features(observed.adjacency, weights="unit")))
    return classify_endpoints(counts, train, test.pairs, trial.task)


def _majority(trial: Trial) -> np.ndarray:
    _, train, test = trial.split
    counts = np.bincount(train.labels, minlength=len(LINK_CLASSES[trial.task]))
    return np.tile(counts / counts.sum(), (len(test.pairs), 1))


def _ours(trial: Trial) -> np.ndarray:
    if trial.task == "sign":
        return _fitted(links.SignPredictor(progress=False), trial)
    return _fitted(links.LinkPredictor(task=trial.task, progress=False), trial)


def _statistics(graph: Graph, seed: int, device: str) -> dict[str, float]:
    sums = {
        name: degree_features(graph.adjacency, weights=weights).sum(axis=1)
        for name, weights in {"weights": "absolute", "counts": "unit"}.items()
    }
    means = {f"{name}_mean": values.mean() for name, values in sums.items()}
    return means | {f"{name}_std": values.std(ddof=1) for name, values in sums.items()}


def _method(name: str, version: int, predict: Any, tolerance: float) -> Method:
    return Method(name, version, partial(_evaluate, predict), tolerance)


# The last epoch on raw degrees is noisy: another CPU's rounding moves it by points.
METHODS = {
    method.name: method
    for method in [
        *(_method(name, 1, partial(_embedded, name), 0.05) for name in EMBEDDINGS),
        _method("SSSNET", 1, partial(_network, "SSSNET", **_RAW), 0.08),
        _method("SigMaNet", 1, partial(_network, "SigMaNet", width=4, **_RAW), 0.03),
        _method("MSGNN", 1, _msgnn, 0.03),
        _method("MSGNN, scaled", 1, partial(_network, "MSGNN"), 0.01),
        _method("LinkPredictor", 1, _ours, 0.01),
        _method("degrees", 1, _degrees, 0.005),
        _method("majority", 1, _majority, 1e-4),
        Method("statistics", 1, _statistics, 1e-4),
    ]
}
