"""Flow clustering by inference in a directed block model."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from thesislib.clustering.base import FlowClusterer
from thesislib.clustering.message_passing import FlowPropagation
from thesislib.clustering.spectral import label_embedding
from thesislib.graph import GraphLike, Seed, flow_embedding, net_flow


class FlowBeliefPropagation(FlowClusterer):
    """Infer each node's cluster under a directed block model, by message passing.

    The meta-graph and the cluster sizes are learned along the way, so it needs no
    number of pairs. Only the direction of each pair's net flow is used, not its weight.
    Choose it to recover groups in a sparse or noisy graph, or to predict directions.
    Where directions give no evidence of groups, as in a tree, it returns one cluster.
    This method is not from the thesis.

    Parameters
    ----------
    n_clusters : int
    max_sweeps : int
        The most passes over the nodes in each fit.
    tol : float
        Stop once a pass changes the beliefs by less than this for each node.
    n_init : int
        Starts, each from a different number of singular vectors; the likeliest fit is
        kept.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    labels_ : pandas.Series
    probabilities_ : pandas.DataFrame
        Each node's posterior over the clusters.
    meta_graph_ : array of shape (n_clusters, n_clusters)
        The chance that an edge between clusters k and l runs from k to l.
    proportions_ : array of shape (n_clusters,)
    converged_ : bool
        If False, the beliefs were still moving; raise ``max_sweeps``.

    Examples
    --------
    >>> from thesislib.generators import dsbm
    >>> graph, _ = dsbm(600, 3, p=0.1, noise=0.2, random_state=0)
    >>> fit = FlowBeliefPropagation(3, random_state=0).fit(graph)
    >>> np.sort(fit.meta_graph_[0]).round(1)
    array([0.2, 0.5, 0.8])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        max_sweeps: int = 200,
        tol: float = 1e-3,
        n_init: int = 2,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_sweeps = max_sweeps
        self.tol = tol
        self.n_init = n_init
        self.progress = progress
        self.random_state = random_state

    def fit(self, graph: GraphLike, y: Any = None) -> Self:
        """Cluster ``graph``, given any known labels ``y``."""
        graph, known = self._validate(graph, y, "max_sweeps", "n_init")
        rng = np.random.default_rng(self.random_state)
        signs = net_flow(graph.adjacency).sign()
        record = -np.inf
        for start in self._starts(signs, known, rng):
            fit = FlowPropagation(signs, start, known)
            fit.run(self.max_sweeps, self.tol, record, self.progress)
            if fit.log_likelihood > record:
                best, record = fit, fit.log_likelihood
        self.meta_graph_ = 0.5 + best.strength * best.pattern
        self.proportions_, self.converged_ = best.proportions, best.converged
        self.probabilities_ = pd.DataFrame(best.beliefs, graph.nodes)
        self._set_labels(graph, best.beliefs.argmax(axis=1), known)
        return self

    def _starts(
        self, signs: sparse.csr_array, known: np.ndarray, rng: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """Yield beliefs that lean towards spectral clusterings."""
        n_planes = max(self.n_clusters // 2, 1)
        points = flow_embedding(
            signs.maximum(0), "Herm_reg", 2 * n_planes, random_state=rng
        )
        # The meta-graph's rank is unknown, and planes beyond it hold only noise.
        for planes in np.linspace(n_planes, 1, self.n_init).round().astype(int):
            labels = label_embedding(
                points[:, : 2 * planes], self.n_clusters, known, rng, weighted=True
            )
            yield (np.eye(self.n_clusters)[labels] + 1 / self.n_clusters) / 2
