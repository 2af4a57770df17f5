"""What every clustering estimator checks and returns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.base import BaseEstimator

from thesislib.graph import Graph, GraphLike, as_graph, net_flow
from thesislib.graph.checks import check_count, check_joined
from thesislib.imbalance import check_flows


class Clusterer(BaseEstimator):
    """The shared manners of the clustering estimators.

    ``fit(graph, y)`` takes a ``Graph`` or anything that ``as_graph`` converts.
    ``y`` holds known clusters, numbered from 0, with -1 for unknown: an array in
    the graph's order, or a Series or dict by node name, which may leave nodes out.
    ``labels_`` is a Series by node name that covers every node and agrees with ``y``.
    """

    n_clusters: int
    labels_: pd.Series

    def fit_predict(self, graph: GraphLike, y: Any = None, **options: Any) -> pd.Series:
        """Fit, and return ``labels_``."""
        return self.fit(graph, y, **options).labels_

    def _validate(
        self, graph: GraphLike, y: Any, *counts: str
    ) -> tuple[Graph, np.ndarray]:
        """Check the input and the options in ``counts``; return the graph and y."""
        graph = as_graph(graph)
        for name in ("n_clusters", *counts):
            check_count(name, getattr(self, name))
        check_joined(graph.adjacency)
        if self.n_clusters > graph.n_nodes:
            raise ValueError(
                f"n_clusters={self.n_clusters} is more than the graph's "
                f"{graph.n_nodes} nodes"
            )
        if y is None:
            return graph, np.full(graph.n_nodes, -1)
        known = graph.align(y, "y", fill=-1)
        valid = np.isin(known, np.arange(-1, self.n_clusters))
        if known.ndim != 1 or not valid.all():
            found = known[~valid].tolist()[0] if known.ndim == 1 else known.shape
            raise ValueError(
                f"y must give each node a cluster from 0 to {self.n_clusters - 1}, "
                f"or -1 for unknown, not {found!r}"
            )
        return graph, known.astype(np.int64)

    def _set_labels(self, graph: Graph, labels: np.ndarray, known: np.ndarray) -> None:
        labels = np.where(known >= 0, known, labels)
        self.labels_ = pd.Series(labels, graph.nodes, name="cluster")


class FlowClusterer(Clusterer):
    """A clusterer that needs directed edges of non-negative weight."""

    def _validate(
        self, graph: GraphLike, y: Any, *counts: str
    ) -> tuple[Graph, np.ndarray]:
        graph, known = super()._validate(graph, y, *counts)
        check_flows(graph.adjacency)
        if not net_flow(graph.adjacency).nnz:
            raise ValueError(
                "the graph has no net flow: every edge has an equal one in reverse; "
                "if it came from a file, read it with directed=True"
            )
        return graph, known


def matching_order(memberships: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return the order of the columns that agrees best with the known labels."""
    n_clusters = memberships.shape[1]
    agreement = (known == np.arange(n_clusters)[:, None]) @ memberships
    return linear_sum_assignment(agreement, maximize=True)[1]
