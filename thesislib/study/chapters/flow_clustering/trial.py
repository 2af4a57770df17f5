"""What a method sees in one run of He's chapter 3, and how its result is scored."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import scale

from thesislib import Graph, metrics
from thesislib.generators import shuffle_directions
from thesislib.graph import flow_embedding
from thesislib.imbalance import (
    NORMALIZATIONS,
    SELECTIONS,
    cluster_flows,
    direction_accuracy,
    held_out_imbalance,
    imbalance,
)
from thesislib.splits import NodeSplit, split_edges, split_nodes

OBJECTIVES = {
    f"{normalization}_{selection}": {
        "normalization": normalization,
        "selection": selection,
    }
    for selection, normalization in product(SELECTIONS, NORMALIZATIONS)
}


class Trial(NamedTuple):
    """A graph and its settings. Only a supervised method reads ``truth``."""

    graph: Graph
    n_clusters: int
    n_pairs: int
    truth: Any = None
    split: Any = None
    seed: int = 0
    device: str = "cpu"

    def embedding(self, matrix: str) -> np.ndarray:
        return _embedding(self.graph, matrix, self.n_clusters)

    def features(self) -> np.ndarray:
        """Return the thesis's Hermitian features.

        The singular vectors of D⁻¹H are real but for a phase, so once standardised
        their real and imaginary parts are the same columns twice.
        """
        return np.tile(scale(self.embedding("Herm_rw")), 2)


@lru_cache(maxsize=8)
def _embedding(graph: Graph, matrix: str, n_components: int) -> np.ndarray:
    return flow_embedding(graph.adjacency, matrix, n_components, random_state=0)


def start(data: tuple[Any, ...], seed: int, device: str, labels: float = 0) -> Trial:
    """Split the nodes, if they have planted clusters; ``labels`` is the seed ratio."""
    trial = Trial(*data)._replace(seed=seed, device=device)
    if trial.truth is None:
        return trial
    rng = np.random.default_rng([seed, 1])  # apart from the method's stream
    return trial._replace(
        split=split_nodes(trial.truth, seeds=labels, random_state=rng)
    )


def evaluate(
    cluster: Callable[..., Any],
    data: tuple[Any, ...],
    seed: int,
    device: str,
    *,
    report: str = "recovery",
    labels: float = 0.0,
    shuffled: bool = False,
    **options: Any,
) -> dict[str, float]:
    """Cluster, and return the scores of one of four reports.

    "recovery" compares with the planted clusters, and "objectives" adds the twelve
    scores. "flows" is the flow matrix. "held_out" hides a fifth of the joined pairs.
    """
    trial, rng = start(data, seed, device, labels), np.random.default_rng([seed, 2])
    if shuffled:
        trial = trial._replace(graph=shuffle_directions(trial.graph, rng))
    if report == "held_out":
        seen, unseen = split_edges(trial.graph, random_state=rng)
        found = cluster(trial._replace(graph=seen), **options)
        return {
            "in_sample": imbalance(seen, found, trial.n_pairs),
            "held_out": held_out_imbalance(seen, unseen, found, trial.n_pairs),
            "direction": direction_accuracy(seen, unseen, found),
        }
    found = np.asarray(cluster(trial, **options))
    if report == "flows":
        return _flows(trial.graph, found)
    scores = {} if trial.truth is None else _recovery(trial.truth, trial.split, found)
    if report == "objectives":
        scores |= _objectives(trial, found)
    return scores


def _recovery(
    truth: np.ndarray, split: NodeSplit, found: np.ndarray
) -> dict[str, float]:
    return {
        "test_ari": metrics.ari(truth[split.test], found[split.test]),
        "test_nmi": metrics.nmi(truth[split.test], found[split.test]),
    }


def _objectives(trial: Trial, found: np.ndarray) -> dict[str, float]:
    sizes = np.unique(found, return_counts=True)[1]
    # A clustering scores as its flow matrix does, with each cluster as one node.
    flows = Graph(cluster_flows(trial.graph, found).to_numpy())
    return {
        name: imbalance(flows, flows.nodes, trial.n_pairs, **objective)
        for name, objective in OBJECTIVES.items()
    } | {
        "clusters": len(sizes),
        "size_ratio": sizes.max() / sizes.min(),
        "size_std": sizes.std(),
    }


def _flows(graph: Graph, found: np.ndarray) -> dict[str, float]:
    """Give sizes, and flows in per cent of all weight, with the sources first."""
    flows = cluster_flows(graph, found).to_numpy()
    sent, received = flows.sum(axis=1), flows.sum(axis=0)
    order = np.argsort((received - sent) / (sent + received + 1e-12), kind="stable")
    shares = 100 * flows[order][:, order] / flows.sum()
    sizes = np.unique(found, return_counts=True)[1][order]
    return {f"size_{k}": size for k, size in enumerate(sizes)} | {
        f"flow_{k}_{m}": share for (k, m), share in np.ndenumerate(shares)
    }
