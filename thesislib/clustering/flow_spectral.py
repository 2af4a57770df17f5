"""Spectral clustering of directed graphs."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import quadratic_assignment

from thesislib.clustering.base import FlowClusterer
from thesislib.clustering.spectral import label_embedding, large_components
from thesislib.graph import GraphLike, Seed, flow_embedding, net_flow
from thesislib.imbalance import default_pairs, imbalance


class FlowSpectralClustering(FlowClusterer):
    """Embed a directed graph by singular vectors, then cluster the points.

    With five known labels in every cluster, a logistic regression on the embedding
    takes the place of k-means. In a graph of several components, each of the largest
    is also clustered alone, and keeps that result if it raises the imbalance.

    Parameters
    ----------
    n_clusters : int
    method : str
        A matrix of :numref:`tab-flow-matrices`.
    n_components : int, optional
        The number of singular vectors; by default ``n_clusters``.
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    labels_ : pandas.Series
    embedding_ : pandas.DataFrame

    Examples
    --------
    >>> from thesislib.generators import dsbm
    >>> from thesislib.metrics import ari
    >>> graph, truth = dsbm(90, 3, p=0.5, random_state=0)
    >>> ari(truth, FlowSpectralClustering(3, random_state=0).fit(graph).labels_)
    1.0
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        method: str = "Herm_reg",
        n_components: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, graph: GraphLike, y: Any = None) -> Self:
        """Cluster ``graph``, given any known labels ``y``."""
        counts = [] if self.n_components is None else ["n_components"]
        graph, known = self._validate(graph, y, *counts)
        rng = np.random.default_rng(self.random_state)
        points, labels = self._cluster(graph.adjacency, known, rng)
        score = partial(imbalance, graph, n_pairs=default_pairs(self.n_clusters))
        for nodes in large_components(graph.adjacency, self.n_clusters):
            part, changed = graph.adjacency[nodes][:, nodes], labels.copy()
            alone = self._cluster(part, known[nodes], rng)[1]
            if (known[nodes] < 0).all():  # number its clusters to flow as the others do
                nets = self._net(part, alone), self._net(graph.adjacency, labels)
                options = {"maximize": True, "rng": rng}
                alone = quadratic_assignment(*nets, "2opt", options).col_ind[alone]
            changed[nodes] = alone
            labels = max(labels, changed, key=score)
        self.embedding_ = pd.DataFrame(points, graph.nodes)
        self._set_labels(graph, labels, known)
        return self

    def _cluster(
        self, adjacency: sparse.csr_array, known: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        count = self.n_components or self.n_clusters
        points = flow_embedding(adjacency, self.method, count, random_state=rng)
        return points, label_embedding(
            points, self.n_clusters, known, rng, weighted=True
        )

    def _net(self, adjacency: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
        members = np.eye(self.n_clusters)[labels]
        return members.T @ (net_flow(adjacency) @ members)
