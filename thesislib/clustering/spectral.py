"""Spectral clustering of signed graphs, and the labelling of any embedding."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize, scale

from thesislib.clustering.base import Clusterer, matching_order
from thesislib.graph import GraphLike, Seed, signed_embedding
from thesislib.metrics import unhappy_ratio


def _covers(known: np.ndarray, n_clusters: int, fewest: int = 1) -> bool:
    counts = np.bincount(known[known >= 0], minlength=n_clusters)
    return n_clusters > 1 and counts.min() >= fewest


def label_embedding(
    embedding: np.ndarray,
    n_clusters: int,
    known: np.ndarray,
    random_state: Seed = None,
    *,
    representative: bool = False,
    weighted: bool = False,
) -> np.ndarray:
    """Label points by logistic regression if each cluster has a known member.

    Otherwise run k-means, and number its clusters to agree with what is known. How
    often each label occurs counts as evidence only if they are ``representative``. The
    regression standardises each column, unless their scales are ``weighted`` by merit.
    Then k-means does well, and is kept until each cluster has five known members.
    """
    labelled = known >= 0
    if _covers(known, n_clusters, fewest=5 if weighted else 1):
        points = embedding / (embedding.std() or 1) if weighted else scale(embedding)
        weights = None if representative else "balanced"
        classifier = LogisticRegression(class_weight=weights, max_iter=1000)
        return classifier.fit(points[labelled], known[labelled]).predict(points)
    seed = int(np.random.default_rng(random_state).integers(2**31))
    labels = KMeans(n_clusters, n_init=10, random_state=seed).fit_predict(embedding)
    return np.argsort(matching_order(np.eye(n_clusters)[labels], known))[labels]


def large_components(adjacency: sparse.csr_array, n_clusters: int) -> list[np.ndarray]:
    """Return the nodes of the largest components, if there are several."""
    component = csgraph.connected_components(adjacency != 0, directed=False)[1]
    sizes = np.bincount(component)
    largest = np.argsort(-sizes, kind="stable")[: 10 * n_clusters]
    largest = largest[sizes[largest] > n_clusters]
    return [np.flatnonzero(component == c) for c in largest if len(largest) > 1]


class SignedSpectralClustering(Clusterer):
    """Embed a signed graph by eigenvectors, then cluster the points.

    Directions are ignored. With a known label in every cluster, a logistic
    regression on the embedding takes the place of k-means. In a graph of several
    components, each of the largest is also clustered alone, and keeps that result if
    it leaves less weight unhappy.

    Parameters
    ----------
    n_clusters : int
    method : str
        A matrix of :numref:`tab-spectral-matrices`.
    n_components : int, optional
        The number of eigenvectors; by default ``n_clusters``. The SPONGE methods
        take one fewer, unless their first has a single sign and so separates
        nothing, as in a graph with few negative edges.
    normalize_rows : bool
        Scale each point to unit length before k-means, so that hubs do not get
        clusters to themselves. The baselines of the thesis do not.
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    labels_ : pandas.Series
    embedding_ : pandas.DataFrame
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        method: str = "SPONGE_sym",
        n_components: int | None = None,
        normalize_rows: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.n_components = n_components
        self.normalize_rows = normalize_rows
        self.random_state = random_state

    def fit(self, graph: GraphLike, y: Any = None) -> Self:
        """Cluster ``graph``, given any known labels ``y``."""
        counts = [] if self.n_components is None else ["n_components"]
        graph, known = self._validate(graph, y, *counts)
        rng = np.random.default_rng(self.random_state)
        points, labels = self._cluster(graph.adjacency, known, rng)
        # An eigenvector lives on one component, so the others may be left with none.
        for nodes in large_components(graph.adjacency, self.n_clusters):
            part = graph.adjacency[nodes][:, nodes]
            alone = self._cluster(part, known[nodes], rng)[1]
            if unhappy_ratio(part, alone) < unhappy_ratio(part, labels[nodes]):
                labels[nodes] = alone
        self.embedding_ = pd.DataFrame(points, graph.nodes)
        self._set_labels(graph, labels, known)
        return self

    def _cluster(
        self, adjacency: sparse.csr_array, known: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        count = self.n_clusters
        points = signed_embedding(
            adjacency, self.method, self.n_components or count, random_state=rng
        )
        if self.n_components is None and self.method.startswith("SPONGE"):
            first = points[:, 0]
            if count > 1 and abs(first.sum()) < 0.9 * abs(first).sum():
                points = points[:, :-1]
        unit = self.normalize_rows and not _covers(known, count)
        inputs = normalize(points) if unit else points
        return points, label_embedding(inputs, count, known, rng)


class SPONGE(SignedSpectralClustering):
    r"""Spectral clustering by a ratio of positive to negative cuts.

    It solves :math:`(L^+ + D^-) v = \lambda (L^- + D^+) v` for the smallest
    :math:`\lambda`, or by default the same with normalised Laplacians. The other
    parameters are those of ``SignedSpectralClustering``.

    Parameters
    ----------
    normalized : bool
        True gives SPONGE_sym, which copes better with uneven degrees.

    Examples
    --------
    >>> camps = [[0, 1, -1, 0], [1, 0, 0, -1], [-1, 0, 0, 1], [0, -1, 1, 0]]
    >>> SPONGE(2, random_state=0).fit(camps, {0: 0}).labels_.tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        normalized: bool = True,
        n_components: int | None = None,
        normalize_rows: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.normalized = normalized
        self.n_components = n_components
        self.normalize_rows = normalize_rows
        self.random_state = random_state

    @property
    def method(self) -> str:  # type: ignore[override]
        """The name of the embedding."""
        return "SPONGE_sym" if self.normalized else "SPONGE"
