"""The MSGNN estimator for node clustering."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from thesislib.clustering.network import NetworkClusterer
from thesislib.clustering.objective import Objective
from thesislib.graph import Graph, Seed, flow_embedding
from thesislib.graph.magnetic import largest_charge, magnetic_laplacian
from thesislib.losses import BalancedCutLoss, ImbalanceLoss
from thesislib.models.directed import MagneticClassifier
from thesislib.models.magnetic import chebyshev_operator


class MagneticObjective(Objective):
    """Chebyshev filters under the balanced cut and, given directions, the imbalance."""

    def laplacian(self) -> sparse.csr_array:
        adjacency, q = self.graph.adjacency, self.options.q
        if q is None:
            turn = 0.125 if adjacency.min() < 0 else 0.25
            q = min(largest_charge(adjacency), turn / abs(adjacency).max())
        return magnetic_laplacian(adjacency, q)

    def prepare(self) -> None:
        self.operator = chebyshev_operator(self.laplacian(), device=self.device)

    def structure_loss(self, nodes: np.ndarray | None) -> Callable[[Tensor], Tensor]:
        return cut_and_imbalance(self, nodes, self.options.n_pairs)

    def new_model(self) -> MagneticClassifier:
        return MagneticClassifier(
            self.operator,
            self.features,
            self.options.n_clusters,
            width=self.options.width,
            n_layers=self.options.n_layers,
        ).to(self.device, torch.float32)

    def forward(self, model: MagneticClassifier) -> tuple[Tensor, Tensor]:
        embedding = model.embed()
        return model(embedding), embedding

    def embedder(self, rows: np.ndarray) -> Callable[[Any, Any], Tensor]:
        index = torch.tensor(rows, device=self.device)
        return lambda model, embedding: embedding.index_select(0, index)


def cut_and_imbalance(
    objective: Objective, nodes: np.ndarray | None, n_pairs: int | None
) -> Callable[[Tensor], Tensor]:
    """Return PBNC, plus the imbalance loss of the absolute weights if directed."""
    graph, device = objective.graph, objective.device
    cut = BalancedCutLoss(graph.adjacency, nodes, device=device)
    if not graph.directed:
        return cut
    flow = ImbalanceLoss(abs(graph.adjacency), nodes, n_pairs=n_pairs, device=device)
    return lambda probabilities: cut(probabilities) + flow(probabilities)


class MSGNN(NetworkClusterer):
    r"""Clustering by filters in the magnetic signed Laplacian :cite:p:`he2024`.

    It reads signs and directions together, and is trained on

    .. math:: \mathcal L_\text{PBNC} + \mathcal L_\text{imbalance}
        + \gamma_s (\mathcal L_\text{CE} + \gamma_t \mathcal L_\text{triplet}).

    Unless ``fit`` gets features, its input is the top singular vectors of the signed
    adjacency matrix, on both sides. It needs some labels: a cluster that has none gets
    stand-ins from k-means on the input, unless ``warm_up`` is 0.
    Options that are not listed here, and the attributes, are those of ``SSSNET``.

    Parameters
    ----------
    n_clusters : int
    q : float, optional
        The charge. By default it is the thesis's q₀, but no more than an eighth of a
        turn for the largest weight, or a quarter if none is negative. At a quarter
        turn, one-way edges of weight 1 and -1 have the same entry.
    n_pairs : int, optional
        As in ``DIGRAC``.
    width, n_layers : int
    cut_weight : float
        The weight of the first two terms.

    Examples
    --------
    >>> from thesislib.generators import sdsbm, signed_meta_graph
    >>> from thesislib.metrics import ari
    >>> graph, truth = sdsbm(90, signed_meta_graph(3), p=0.8, random_state=0)
    >>> ari(truth, MSGNN(3, n_init=1, random_state=0).fit(graph, truth[:15]).labels_)
    1.0
    """

    _objective = MagneticObjective
    _needs_seeds = True  # alone, the cut would merge clusters that like each other

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        q: float | None = None,
        n_pairs: int | None = None,
        width: int = 16,
        n_layers: int = 2,
        cut_weight: float = 1.0,
        supervised_weight: float = 50.0,
        triplet_weight: float = 0.1,
        margin: float = 0.1,
        n_triplets: int = 500,
        standardize: bool = True,
        warm_up: int = 50,
        max_epochs: int = 1000,
        patience: int | None = 200,
        n_init: int = 3,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.q = q
        self.n_pairs = n_pairs
        self.width = width
        self.n_layers = n_layers
        self.cut_weight = cut_weight
        self.supervised_weight = supervised_weight
        self.triplet_weight = triplet_weight
        self.margin = margin
        self.n_triplets = n_triplets
        self.standardize = standardize
        self.warm_up = warm_up
        self.max_epochs = max_epochs
        self.patience = patience
        self.n_init = n_init
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def _embed(self, graph: Graph, rng: np.random.Generator) -> np.ndarray:
        return flow_embedding(
            graph.adjacency, "DISG_reg", self.n_clusters, random_state=rng
        )
