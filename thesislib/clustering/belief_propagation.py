"""Signed clustering by inference in a block model."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import linalg, sparse, special

from thesislib.clustering.base import Clusterer, matching_order
from thesislib.clustering.frustration import MinimumFrustration
from thesislib.clustering.message_passing import BeliefPropagation
from thesislib.clustering.spectral import label_embedding
from thesislib.generators import faction_pattern, polarized_pattern
from thesislib.graph import GraphLike, Seed, signed_embedding, symmetrize
from thesislib.graph.operators import diagonal


class SignedBeliefPropagation(Clusterer):
    """Infer each node's cluster under a signed block model, by message passing.

    The noise level and the cluster sizes are learned along the way. Only the sign of
    each pair is used, not its weight or direction. Choose it for sparse, noisy
    graphs, or to find polarised groups among bystanders. This method is not from the
    thesis.

    Parameters
    ----------
    n_clusters : int
    structure : {"auto", "factions", "polarized"}
        With "factions", each cluster is hostile to all others, as in the SSBM. With
        "polarized", clusters form rival pairs, signs elsewhere are random, and an odd
        cluster out holds the ambient nodes. "auto" fits both and keeps the likelier.
    max_sweeps : int
        The most passes over the nodes in each fit.
    tol : float
        Stop once a pass changes the beliefs by less than this for each node.
    n_init : int
        Starts for each structure; the likeliest fit is kept.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    labels_ : pandas.Series
    probabilities_ : pandas.DataFrame
        Each node's posterior over the clusters.
    structure_ : str
    pattern_ : array of shape (n_clusters, n_clusters)
        The expected sign between two clusters. An ambient cluster has a zero row.
    noise_ : float
        The chance that an edge has the other sign.
    proportions_ : array of shape (n_clusters,)
    converged_ : bool
        If False, the model fits badly, and the probabilities are not to be trusted.

    Examples
    --------
    >>> from thesislib.generators import ssbm
    >>> graph, _ = ssbm(600, 3, p=0.1, noise=0.2, random_state=0)
    >>> fit = SignedBeliefPropagation(3, random_state=0).fit(graph)
    >>> fit.structure_, round(fit.noise_, 1)
    ('factions', 0.2)
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        structure: str = "auto",
        max_sweeps: int = 100,
        tol: float = 1e-3,
        n_init: int = 1,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.structure = structure
        self.max_sweeps = max_sweeps
        self.tol = tol
        self.n_init = n_init
        self.progress = progress
        self.random_state = random_state

    def fit(self, graph: GraphLike, y: Any = None) -> Self:
        """Cluster ``graph``, given any known labels ``y``."""
        graph, known = self._validate(graph, y, "max_sweeps", "n_init")
        if self.structure not in ("auto", *_STRUCTURES):
            raise ValueError(
                "structure must be 'auto', 'factions' or 'polarized', "
                f"not {self.structure!r}"
            )
        rng = np.random.default_rng(self.random_state)
        signs = symmetrize(graph.adjacency).sign()
        signs = (signs - diagonal(signs.diagonal())).sorted_indices()
        if not signs.nnz:
            raise ValueError("no pair has a sign: the two directions of each cancel")

        record = -np.inf
        for structure, pattern, start in self._starts(signs, known, rng):
            fit = BeliefPropagation(signs, pattern, start, known)
            fit.run(self.max_sweeps, self.tol, record, self.progress)
            if fit.log_likelihood > record:
                self.structure_, best, record = structure, fit, fit.log_likelihood
        self.pattern_, self.proportions_ = best.pattern, best.proportions
        self.noise_, self.converged_ = 0.5 - best.strength, best.converged
        self.probabilities_ = pd.DataFrame(best.beliefs, graph.nodes)
        self._set_labels(graph, self._decide(best, rng), known)
        return self

    def _decide(self, fit: BeliefPropagation, rng: np.random.Generator) -> np.ndarray:
        """Return each node's likeliest cluster, with ties broken jointly.

        Where nothing breaks the symmetry between factions, as in a tree, beliefs fall
        back to the proportions. The likeliest joint labelling is the least unhappy.
        """
        labels = fit.beliefs.argmax(axis=1)
        tied = abs(fit.beliefs - fit.proportions).max(axis=1) < 0.01
        tied &= (fit.beliefs.max(axis=1) < 0.75) & (np.diff(fit.signs.indptr) > 0)
        if self.structure_ != "factions" or not tied.any():
            return labels
        n_sweeps = int(np.clip(2e7 / fit.signs.nnz, 50, 5000))  # about constant work
        search = MinimumFrustration(
            self.n_clusters,
            n_sweeps=n_sweeps,
            n_init=1,
            progress=False,
            random_state=rng,
        )
        return search.fit_predict(fit.signs, np.where(tied, -1, labels)).to_numpy()

    def _starts(
        self, signs: sparse.csr_array, known: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Yield the structure, the pattern and the first beliefs of each fit."""
        structures = [*_STRUCTURES] if self.structure == "auto" else [self.structure]
        if self.n_clusters < 3:  # the two structures coincide
            structures = ["factions"]
        for structure in structures:
            make_pattern, make_start = _STRUCTURES[structure]
            tried = []
            for _ in range(self.n_init):
                start = make_start(signs, self.n_clusters, rng)
                order = matching_order(start - start.mean(axis=0), known)
                tried.append(make_pattern(self.n_clusters)[order][:, order])
                yield structure, tried[-1], start[:, order]
            # Eigenvectors miss a faint pair that the labels may still reveal.
            if structure == "polarized" and (known >= 0).any():
                pattern = _rivals_by_labels(signs, self.n_clusters, known)
                if not any(np.array_equal(pattern, other) for other in tried):
                    yield structure, pattern, np.full_like(start, 1 / self.n_clusters)


def _faction_start(
    signs: sparse.csr_array, n_clusters: int, rng: np.random.Generator
) -> np.ndarray:
    """Return beliefs that lean towards a spectral clustering."""
    points = signed_embedding(signs, "A", max(n_clusters - 1, 1), random_state=rng)
    labels = label_embedding(points, n_clusters, np.full(len(points), -1), rng)
    return (np.eye(n_clusters)[labels] + 1 / n_clusters) / 2


def _polarized_start(
    signs: sparse.csr_array, n_clusters: int, rng: np.random.Generator
) -> np.ndarray:
    """Return beliefs from one eigenvector for each rival pair."""
    points = signed_embedding(signs, "A", n_clusters // 2, random_state=rng)
    points = points / np.sqrt(np.mean(points**2))
    # Eigenvectors mix the pairs. Quartimax turns them so that each has its own axis.
    rotation = linalg.qr(rng.standard_normal((n_clusters // 2,) * 2))[0]
    for _ in range(100):
        rotation = linalg.polar(points.T @ (points @ rotation) ** 3)[0]
    scores = np.kron(points @ rotation, [1, -1]) - 0.5
    return special.softmax(2 * np.pad(scores, ((0, 0), (n_clusters % 2, 0))), axis=1)


def _rivals_by_labels(
    signs: sparse.csr_array, n_clusters: int, known: np.ndarray
) -> np.ndarray:
    """Return the polarised pattern that short paths between known nodes suggest."""
    members = (known[:, None] == np.arange(n_clusters)).astype(float)
    degree = np.diff(signs.indptr)
    reach = signs @ members
    two_steps = reach.T @ reach - np.diag(degree @ members)  # less out-and-back paths
    affinity = members.T @ reach + two_steps / np.sqrt(degree.mean())
    own, sizes = np.diag(affinity), members.sum(axis=0)
    rivalry = (own + own[:, None] - 2 * affinity) / (sizes + sizes[:, None] + 1)
    np.fill_diagonal(rivalry, -np.inf)
    pattern = np.zeros((n_clusters, n_clusters))
    for _ in range(n_clusters // 2):
        pair = list(np.unravel_index(rivalry.argmax(), rivalry.shape))
        pattern[np.ix_(pair, pair)] = faction_pattern(2)
        rivalry[pair] = rivalry[:, pair] = -np.inf
    return pattern


_STRUCTURES = {
    "factions": (faction_pattern, _faction_start),
    "polarized": (polarized_pattern, _polarized_start),
}
