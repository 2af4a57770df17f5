"""Link estimators that train a graph network and a linear head together."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn

from thesislib import training
from thesislib.graph import Graph, Seed
from thesislib.graph.magnetic import (
    degree_features,
    largest_charge,
    magnetic_laplacian,
    sign_magnetic_laplacian,
)
from thesislib.links.base import LinkEstimator
from thesislib.models import MixedPathNet, SparseOperator, signed_walks
from thesislib.models.magnetic import MagneticNet, chebyshev_operator
from thesislib.splits import Queries

# A network, and a call that gives each node's class scores as source, then as target.
Scorer = tuple[nn.Module, Callable[[], Tensor]]


class PairHead:
    """Class log-probabilities of fixed pairs, of shape (n_classes, n_pairs).

    A linear layer on two concatenated embeddings is a score for the source plus one
    for the target. So each node is scored once, and a sparse product adds them up.
    """

    def __init__(self, pairs: np.ndarray, n_nodes: int, device: torch.device) -> None:
        rows = np.arange(0, pairs.size + 1, 2)
        entries = np.ones(pairs.size), (2 * pairs + [0, 1]).ravel(), rows
        shape = len(pairs), 2 * n_nodes
        self.add = SparseOperator(sparse.csr_array(entries, shape), device)

    def __call__(self, scores: Tensor) -> Tensor:
        logits = self.add @ scores.reshape(2 * len(scores), -1)
        return logits.T.contiguous().log_softmax(dim=0)


class _Network(LinkEstimator):
    signed_features: bool = True
    feature_weights: str
    standardize: bool
    max_epochs: int
    device: str
    progress: bool
    node_scores_: np.ndarray

    def _scorer(self, graph: Graph, features: Tensor, n_classes: int) -> Scorer:
        raise NotImplementedError

    def _objective(
        self, graph: Graph, queries: Queries, n_classes: int, device: torch.device
    ) -> tuple[nn.Module, Callable[[], Tensor], Callable[[], Tensor]]:
        """Return a new network, its scores, and their cross-entropy on the queries."""
        sums = degree_features(
            graph.adjacency, signed=self.signed_features, weights=self.feature_weights
        )
        if self.standardize:
            unit = np.median(abs(sums[sums != 0])) if sums.any() else 1
            sums = StandardScaler().fit_transform(np.arcsinh(sums / unit))
        features = torch.tensor(sums, dtype=torch.float32, device=device)
        model, scores = self._scorer(graph, features, n_classes)
        head = PairHead(queries.pairs, graph.n_nodes, device)
        truth = np.arange(n_classes)[:, None] == queries.labels
        weights = features.new_tensor(truth.ravel() / -len(queries.labels))
        return model.to(device), scores, lambda: head(scores()).view(-1) @ weights

    @torch.enable_grad()
    def _fit(self, graph: Graph, queries: Queries, rng: np.random.Generator) -> None:
        if not isinstance(self.max_epochs, Integral) or self.max_epochs < 0:
            raise ValueError(f"max_epochs must be 0 or more, not {self.max_epochs!r}")
        device = training.resolve_device(self.device)
        with (
            training.seeded(int(rng.integers(2**31)), device),
            training.threads_for(graph.adjacency.nnz),
        ):
            self.model_, scores, loss = self._objective(
                graph, queries, len(self.classes_), device
            )
            self.history_ = training.train(
                self.model_, loss, max_epochs=self.max_epochs, progress=self.progress
            )
            self.node_scores_ = scores().detach().cpu().numpy()

    def _predict(self, positions: np.ndarray) -> np.ndarray:
        head = PairHead(positions, len(self.nodes_), torch.device("cpu"))
        return head(torch.from_numpy(self.node_scores_)).double().softmax(0).T.numpy()


class _Magnetic(_Network):
    _counts = ("width", "n_layers")
    width: int
    n_layers: int

    def _laplacian(self, adjacency: sparse.csr_array) -> tuple[sparse.csr_array, float]:
        """Return the matrix, and its largest eigenvalue or a bound on that."""
        raise NotImplementedError

    def _scorer(self, graph: Graph, features: Tensor, n_classes: int) -> Scorer:
        laplacian, largest = self._laplacian(graph.adjacency)
        operator = chebyshev_operator(
            laplacian, largest=largest, device=features.device
        )
        net = MagneticNet(features.shape[1], width=self.width, n_layers=self.n_layers)
        inputs = net.inputs(operator, features)
        head = nn.Linear(2 * self.width, 2 * n_classes)

        def scores() -> Tensor:
            z = net(operator, inputs)
            if not net.training:
                return head(z)
            # Dropout from one bit of each random byte; torch would draw whole floats.
            words = z.new_empty(z.numel() // 8 + 1, dtype=torch.int64).random_()
            mask = (words.view(torch.uint8)[: z.numel()] & 2).to(z.dtype)
            return head(z * mask.view(z.shape))

        return nn.ModuleList([net, head]), scores


class MSGNN(_Magnetic):
    """Link prediction by filters in the magnetic signed Laplacian :cite:p:`he2024`.

    The input is each node's degrees. A linear layer on the embeddings of a pair's two
    ends gives its class, so the network cannot see what the two have in common.

    Parameters
    ----------
    task : {"sign", "direction", "3C", "4C", "5C"}
    q : float, optional
        The charge. By default it is the thesis's q₀, but no more than a quarter turn
        for the largest weight: at half a turn, both directions look alike.
    normalized : bool
        Use the normalised Laplacian.
    width, n_layers : int
    signed_features, feature_weights
        The options of :func:`~thesislib.graph.magnetic.degree_features`.
    standardize : bool
        Compress the degrees logarithmically, and scale them to mean 0 and variance 1.
        The thesis uses them raw, with ``feature_weights="absolute"``.
    max_epochs : int
        All are used. 0 leaves the network as it was drawn.
    device : str
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    classes_ : numpy.ndarray
    node_scores_ : numpy.ndarray of shape (n_nodes, 2 * n_classes)
        What each node adds to the classes' logits as a source, then as a target.
    history_ : thesislib.training.History

    Examples
    --------
    >>> fans = np.zeros((6, 6))
    >>> fans[2:, 0], fans[2:5, 1] = 1, -1  # all like node 0, and most dislike node 1
    >>> model = MSGNN("4C", random_state=0).fit(fans)
    >>> model.predict_proba([(5, 1)]).idxmax(axis=1).item()
    'forward -'
    """

    def __init__(
        self,
        task: str = "sign",
        *,
        q: float | None = None,
        normalized: bool = True,
        width: int = 16,
        n_layers: int = 2,
        signed_features: bool = True,
        feature_weights: str = "unit",
        standardize: bool = True,
        max_epochs: int = 300,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.task = task
        self.q = q
        self.normalized = normalized
        self.width = width
        self.n_layers = n_layers
        self.signed_features = signed_features
        self.feature_weights = feature_weights
        self.standardize = standardize
        self.max_epochs = max_epochs
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def _laplacian(self, adjacency: sparse.csr_array) -> tuple[sparse.csr_array, float]:
        default = min(largest_charge(adjacency), 0.25 / abs(adjacency).max())
        q = default if self.q is None else self.q
        laplacian = magnetic_laplacian(adjacency, q, self.normalized)
        if self.normalized:
            return laplacian, 2
        if laplacian.shape[0] < 3:  # too small for ARPACK
            return laplacian, np.linalg.eigvalsh(laplacian.toarray())[-1]
        return laplacian, eigsh(laplacian, 1, tol=1e-8, rng=0)[0].item()


class SigMaNet(_Magnetic):
    """:class:`MSGNN` with the sign-magnetic Laplacian, which needs no charge.

    The options are those of :class:`MSGNN`. The thesis gives it a width of 4.

    Examples
    --------
    >>> SigMaNet("direction").fit([[0, 1], [0, 0]]).predict([(0, 1), (1, 0)])
    array([0, 1])
    """

    def __init__(
        self,
        task: str = "sign",
        *,
        width: int = 16,
        n_layers: int = 2,
        feature_weights: str = "unit",
        standardize: bool = True,
        max_epochs: int = 300,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.task = task
        self.width = width
        self.n_layers = n_layers
        self.feature_weights = feature_weights
        self.standardize = standardize
        self.max_epochs = max_epochs
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def _laplacian(self, adjacency: sparse.csr_array) -> tuple[sparse.csr_array, float]:
        return sign_magnetic_laplacian(adjacency), 2


class SSSNET(_Network):
    """Link prediction by signed mixed-path aggregation over ``n_hops`` steps.

    The other options are those of :class:`MSGNN`. To cluster nodes, use
    :class:`thesislib.clustering.SSSNET`.

    Examples
    --------
    >>> SSSNET("direction").fit([[0, 1], [0, 0]]).predict([(0, 1), (1, 0)])
    array([0, 1])
    """

    _counts = ("width", "n_hops")

    def __init__(
        self,
        task: str = "sign",
        *,
        width: int = 16,
        n_hops: int = 2,
        feature_weights: str = "unit",
        standardize: bool = True,
        max_epochs: int = 300,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.task = task
        self.width = width
        self.n_hops = n_hops
        self.feature_weights = feature_weights
        self.standardize = standardize
        self.max_epochs = max_epochs
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def _scorer(self, graph: Graph, features: Tensor, n_classes: int) -> Scorer:
        directed, device = graph.directed, features.device
        walks = signed_walks(graph.adjacency, directed=directed, device=device)
        net = MixedPathNet(
            features.shape[1],
            2 * n_classes,
            width=self.width,
            n_hops=self.n_hops,
            directed=directed,
        )
        # Its softmax shifts all of a node's scores alike, which the head's undoes.
        return net, lambda: net(walks, net.hidden(features))
