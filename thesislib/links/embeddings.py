"""The embedding baselines: SGCN, SNEA, SiGAT and SDGNN, then logistic regression."""

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from thesislib.graph import Graph, GraphLike, Seed, as_graph
from thesislib.graph.checks import check_count, check_joined
from thesislib.links.base import LinkEstimator
from thesislib.links.features import edge_signs, triad_counts
from thesislib.models.signed_embeddings import SDGNN, SGCN, SNEA, SiGAT
from thesislib.splits import LINK_CLASSES, Queries
from thesislib.training import resolve_device, seeded, threads_for, train

EMBEDDING_METHODS = ("SGCN", "SNEA", "SiGAT", "SDGNN")
MAX_QUERIES = 200_000  # ample for a linear classifier


def spectral_features(
    signs: sparse.csr_array, n_components: int, random_state: Seed = None
) -> np.ndarray:
    r"""Return the leading singular vectors of :math:`S + S^\top`, padded with zeros."""
    k = min(n_components, signs.shape[0])
    seed = int(np.random.default_rng(random_state).integers(2**32))
    vectors, _, _ = randomized_svd(signs + signs.T, k, n_iter=16, random_state=seed)
    return np.pad(vectors, [(0, 0), (0, n_components - k)])


def build_network(
    signs: sparse.csr_array, method: str, features: torch.Tensor
) -> SGCN | SNEA | SiGAT | SDGNN:
    """Return the untrained network, given the result of ``edge_signs``."""
    if method in ("SGCN", "SNEA"):
        return (SGCN if method == "SGCN" else SNEA)(signs, features).to(features)
    triads = triad_counts(signs, np.column_stack(signs.tocoo().coords))
    return (SiGAT if method == "SiGAT" else SDGNN)(signs, features, triads).to(features)


def learn_embedding(
    adjacency: GraphLike,
    method: str,
    *,
    n_components: int = 20,
    max_epochs: int = 300,
    device: str = "auto",
    progress: bool = True,
    random_state: Seed = None,
) -> np.ndarray:
    """Train one of four signed networks on its own loss, and return its embedding.

    Each starts from the leading singular vectors of the symmetrised signs, and is
    trained by Adam at 0.01 with weight decay 5e-4. Only the signs of the weights are
    used, and self-loops are dropped. Layers, losses and settings are those of PyGSD
    1.2.0, with two departures. SNEA's attention sums the neighbours' states, as
    documented there. The initial features count a pair's two edges alike, whatever
    their signs.

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes), or any graph
    method : {"SGCN", "SNEA", "SiGAT", "SDGNN"}
        See ``thesislib.models.signed_embeddings``.
    n_components : int
        SGCN and SNEA need an even number, half for each of their two states.
    max_epochs : int
        The last epoch is kept.
    device : str
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    array of shape (n_nodes, n_components)

    Examples
    --------
    >>> camps = np.kron([[1, -1], [-1, 1]], np.ones((3, 3)))
    >>> z = learn_embedding(camps, "SiGAT", max_epochs=30, random_state=0)
    >>> np.sign(z @ z[0]).tolist()
    [1.0, 1.0, 1.0, -1.0, -1.0, -1.0]
    """
    if method not in EMBEDDING_METHODS:
        raise ValueError(f"method must be one of {EMBEDDING_METHODS}, not {method!r}")
    check_count("n_components", n_components)
    check_count("max_epochs", max_epochs)
    if method in ("SGCN", "SNEA") and n_components % 2:
        raise ValueError(f"{method} needs an even n_components, not {n_components}")
    signs = edge_signs(as_graph(adjacency).adjacency)
    check_joined(signs)
    rng, where = np.random.default_rng(random_state), resolve_device(device)
    initial = spectral_features(signs, n_components, rng)
    features = torch.tensor(initial, dtype=torch.float32, device=where).contiguous()
    with seeded(int(rng.integers(2**63)), where), threads_for(signs.nnz):
        network = build_network(signs, method, features)
        train(network, network.loss, max_epochs=max_epochs, progress=progress)
        return network().detach().cpu().numpy().astype(np.float64)


class EndpointClassifier:
    """Logistic regression on the source's and the target's rows of an embedding.

    It has scikit-learn's default penalty, and the embedding is not rescaled. Above
    200,000 queries it is fitted to that many, drawn at random, with the penalty
    lowered in proportion. Call it with rows of node positions to get probabilities
    of shape (n_pairs, n_classes).
    """

    def __init__(
        self, embedding: np.ndarray, queries: Queries, n_classes: int, seed: Seed = None
    ) -> None:
        self.embedding, self.n_classes = embedding, n_classes
        n = len(queries.labels)
        rows = np.random.default_rng(seed).permutation(n)[:MAX_QUERIES]
        self.regression = LogisticRegression(C=n / len(rows), max_iter=1000)
        self.regression.fit(self._features(queries.pairs[rows]), queries.labels[rows])

    def _features(self, pairs: np.ndarray) -> np.ndarray:
        return self.embedding[pairs].reshape(len(pairs), -1)

    def __call__(self, pairs: np.ndarray) -> np.ndarray:
        probabilities = np.zeros((len(pairs), self.n_classes))
        seen = self.regression.predict_proba(self._features(pairs))
        probabilities[:, self.regression.classes_] = seen
        return probabilities


def classify_endpoints(
    embedding: np.ndarray,
    train: Queries,
    pairs: np.ndarray,
    task: str,
    *,
    random_state: Seed = 0,
) -> np.ndarray:
    """Fit an :class:`EndpointClassifier` to ``train``, and apply it to ``pairs``.

    An embedding knows nothing of the task, so one can serve all five. The result has
    a row of probabilities for each pair, and a column for each of the task's classes.

    Examples
    --------
    >>> trust = np.array([[3.0], [3.0], [-3.0]])
    >>> known = Queries(np.array([[0, 1], [0, 2]]), np.array([1, 0]))
    >>> classify_endpoints(trust, known, np.array([[1, 0], [1, 2]]), "sign").argmax(1)
    array([1, 0])
    """
    if task not in LINK_CLASSES:
        raise ValueError(f"task must be one of {list(LINK_CLASSES)}, not {task!r}")
    n_classes = len(LINK_CLASSES[task])
    return EndpointClassifier(embedding, train, n_classes, random_state)(pairs)


class EmbeddingLinkPredictor(LinkEstimator):
    """Embed the graph with a signed network, then classify pairs by their two ends.

    These are four of the baselines of He's Table 4.1. The network is not trained on
    the task. The classifier adds a score of the source to a score of the target, so it
    can tell who is trusted, but not who trusts whom.

    Parameters
    ----------
    method : {"SGCN", "SNEA", "SiGAT", "SDGNN"}
    task : {"sign", "direction", "3C", "4C", "5C"}
    n_components, max_epochs, device, progress, random_state
        As for :func:`learn_embedding`.

    Attributes
    ----------
    embedding_ : pandas.DataFrame
        A row for each node, by name.

    Examples
    --------
    >>> ratings = np.ones((8, 1)) * [1, 1, 1, 1, 1, -1, -1, -1]
    >>> model = EmbeddingLinkPredictor("SDGNN", max_epochs=30, random_state=0)
    >>> model.fit(ratings).predict([(0, 1), (0, 7)])
    array([1, 0])
    """

    def __init__(
        self,
        method: str = "SDGNN",
        *,
        task: str = "sign",
        n_components: int = 20,
        max_epochs: int = 300,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.method = method
        self.task = task
        self.n_components = n_components
        self.max_epochs = max_epochs
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def _fit(self, graph: Graph, queries: Queries, rng: np.random.Generator) -> None:
        embedding = learn_embedding(
            graph,
            self.method,
            n_components=self.n_components,
            max_epochs=self.max_epochs,
            device=self.device,
            progress=self.progress,
            random_state=rng,
        )
        self.embedding_ = pd.DataFrame(embedding, graph.nodes)
        self._classify = EndpointClassifier(embedding, queries, len(self.classes_), rng)

    def _predict(self, positions: np.ndarray) -> np.ndarray:
        return self._classify(positions)
