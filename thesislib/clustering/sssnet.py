"""The SSSNET estimator."""

from collections.abc import Callable

import numpy as np
from torch import Tensor

from thesislib.clustering.network import NetworkClusterer
from thesislib.clustering.objective import MixedPathObjective
from thesislib.graph import Graph, Seed, signed_embedding
from thesislib.losses import BalancedCutLoss


class CutObjective(MixedPathObjective):
    """SIMPA under the balanced normalised cut."""

    def prepare(self) -> None:
        directed = self.options.directed
        self.use_paths(
            directed=self.graph.directed if directed is None else directed,
            balance_theory=self.options.balance_theory,
        )

    def structure_loss(self, nodes: np.ndarray | None) -> Callable[[Tensor], Tensor]:
        return BalancedCutLoss(self.graph.adjacency, nodes, device=self.device)


class SSSNET(NetworkClusterer):
    r"""Semi-supervised signed network clustering :cite:p:`he2024`.

    A network aggregates features from friends and from enemies, and is trained on

    .. math:: \mathcal L_\text{PBNC}
        + \gamma_s (\mathcal L_\text{CE} + \gamma_t \mathcal L_\text{triplet}).

    Without known labels only the first term remains. Choose it when the nodes have
    attributes or the directions matter; the other estimators use neither.

    Parameters
    ----------
    n_clusters : int
    width, n_hops : int
        The hidden width d, and the longest path h.
    self_loop : float
        The weight τ of the positive loop added to each node.
    cut_weight, supervised_weight, triplet_weight : float
        The weights of the cut (1), the supervised part (γ_s) and the triplets (γ_t).
    margin : float
        The triplet margin α.
    n_triplets : int
        Triplets drawn in each epoch.
    balance_theory : bool
        Count an enemy's enemy as a friend.
    directed : bool, optional
        Whether to aggregate along and against the edges; by default as the graph.
    embedding : str
        The spectral embedding that is the input when ``fit`` gets no features. The
        thesis uses "A" on synthetic graphs and "L_sym" on real ones.
    standardize : bool
        Scale given features to mean 0 and variance 1, and a spectral embedding to a
        mean square of 1. The thesis leaves its embeddings unscaled.
    warm_up : int
        With no known labels, first spend this many epochs imitating k-means on the
        features. From a random start, as in the thesis, the cut often merges clusters.
        Unless it is 0, k-means also supplies seeds for clusters that have none.
    max_epochs : int
    patience : int or None
        Early stopping, on the cut among the validation nodes if there are any, and
        else on the training loss. None keeps the last epoch.
    n_init : int
        Restarts. Among their results and their warm-ups, the one kept uses the most
        clusters, and then has the lowest loss.
    device : str
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    labels_ : pandas.Series
    probabilities_, embedding_ : pandas.DataFrame
        The network's output, and its embedding Z.
    history_ : thesislib.training.History
    model_ : thesislib.models.MixedPathNet

    Examples
    --------
    >>> from thesislib.generators import ssbm
    >>> from thesislib.metrics import ari
    >>> graph, truth = ssbm(90, 3, p=0.5, random_state=0)
    >>> ari(truth, SSSNET(3, random_state=0).fit(graph).labels_)
    1.0
    """

    _objective = CutObjective

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        width: int = 32,
        n_hops: int = 2,
        self_loop: float = 0.5,
        cut_weight: float = 1.0,
        supervised_weight: float = 50.0,
        triplet_weight: float = 0.1,
        margin: float = 0.0,
        n_triplets: int = 10_000,
        balance_theory: bool = False,
        directed: bool | None = None,
        embedding: str = "SPONGE_sym",
        standardize: bool = True,
        warm_up: int = 50,
        max_epochs: int = 300,
        patience: int | None = 100,
        n_init: int = 3,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.width = width
        self.n_hops = n_hops
        self.self_loop = self_loop
        self.cut_weight = cut_weight
        self.supervised_weight = supervised_weight
        self.triplet_weight = triplet_weight
        self.margin = margin
        self.n_triplets = n_triplets
        self.balance_theory = balance_theory
        self.directed = directed
        self.embedding = embedding
        self.standardize = standardize
        self.warm_up = warm_up
        self.max_epochs = max_epochs
        self.patience = patience
        self.n_init = n_init
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def _embed(self, graph: Graph, rng: np.random.Generator) -> np.ndarray:
        return signed_embedding(
            graph.adjacency, self.embedding, self.n_clusters, random_state=rng
        )
