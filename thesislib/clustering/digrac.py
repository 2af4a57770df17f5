"""The DIGRAC estimator."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from thesislib import training
from thesislib.clustering.base import FlowClusterer
from thesislib.clustering.flow_spectral import FlowSpectralClustering
from thesislib.clustering.network import NetworkClusterer
from thesislib.clustering.objective import MixedPathObjective
from thesislib.graph import Graph, Seed, flow_embedding
from thesislib.losses import ImbalanceLoss


class ImbalanceObjective(MixedPathObjective):
    """DIMPA under an imbalance loss."""

    def prepare(self) -> None:
        self.use_paths(directed=True, signed=False)

    def structure_loss(
        self, nodes: np.ndarray | None, **changes: Any
    ) -> Callable[[Tensor], Tensor]:
        names = "n_pairs", "normalization", "selection"
        settings = {name: getattr(self.options, name) for name in names} | changes
        return ImbalanceLoss(
            self.graph.adjacency, nodes, device=self.device, **settings
        )

    @torch.no_grad()
    def rank(self, model: Any) -> tuple[float, ...]:
        """Order fits by the loss of their hard clusters, plus their errors on seeds."""
        labels = self.predict(model).argmax(dim=1)
        members = functional.one_hot(labels, self.options.n_clusters).float()
        errors = (labels[self.seeds] != self.seed_labels).sum() / max(
            len(self.seeds), 1
        )
        return (((self.validation or self.structure)(members) + errors).item(),)


class DIGRAC(NetworkClusterer, FlowClusterer):
    r"""Directed graph clustering by flow imbalance :cite:p:`he2024`.

    A network aggregates features along and against the edges, and is trained on

    .. math:: \mathcal L_\text{imbalance}
        + \gamma_s (\mathcal L_\text{CE} + \gamma_t \mathcal L_\text{triplet}).

    Without known labels only the first term remains. Choose it when the nodes have
    attributes; the other flow estimators cannot use them. Clusters may stay empty.
    Options that are not listed here, and the attributes, are those of ``SSSNET``.

    Parameters
    ----------
    n_clusters : int
    n_pairs : int, optional
        How many pairs of clusters should have a one-sided flow: the thesis's β. By
        default, as many as there are clusters, or 1 for two clusters.
    normalization, selection : str
        One of the twelve objectives; see ``thesislib.imbalance.imbalance``. With "std",
        50 epochs on the best three pairs come first.
    cut_weight : float
        The weight of the imbalance loss.
    embedding : str
        The spectral embedding that is the input when ``fit`` gets no features. The
        thesis uses "Herm_rw".
    warm_up : int
        First spend this many epochs imitating ``FlowSpectralClustering``, or k-means on
        any given features. The thesis starts at random.
    n_init : int
        Restarts. Among their results and their warm-ups, the one kept has the highest
        imbalance, less its share of errors on any known labels.

    Examples
    --------
    >>> from thesislib.generators import dsbm
    >>> from thesislib.metrics import ari
    >>> graph, truth = dsbm(90, 3, p=0.5, random_state=0)
    >>> ari(truth, DIGRAC(3, n_init=1, random_state=0).fit(graph).labels_)
    1.0
    """

    _objective = ImbalanceObjective

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        n_pairs: int | None = None,
        normalization: str = "vol_sum",
        selection: str = "sort",
        width: int = 32,
        n_hops: int = 2,
        self_loop: float = 0.5,
        cut_weight: float = 1.0,
        supervised_weight: float = 50.0,
        triplet_weight: float = 0.1,
        margin: float = 0.0,
        n_triplets: int = 10_000,
        embedding: str = "Herm_reg",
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
        self.n_pairs = n_pairs
        self.normalization = normalization
        self.selection = selection
        self.width = width
        self.n_hops = n_hops
        self.self_loop = self_loop
        self.cut_weight = cut_weight
        self.supervised_weight = supervised_weight
        self.triplet_weight = triplet_weight
        self.margin = margin
        self.n_triplets = n_triplets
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
        return flow_embedding(
            graph.adjacency, self.embedding, self.n_clusters, random_state=rng
        )

    def _guess(
        self,
        graph: Graph,
        features: Any,
        inputs: np.ndarray,
        known: np.ndarray,
        seed: int,
    ) -> np.ndarray | None:
        if features is not None:
            return super()._guess(graph, features, inputs, known, seed)
        spectral = FlowSpectralClustering(
            self.n_clusters, method=self.embedding, random_state=seed
        )
        return spectral.fit_predict(graph, known).to_numpy()

    def _train(self, model: Any, objective: Any) -> training.History:
        if self.selection != "std":
            return super()._train(model, objective)
        # From a random start, no pair may pass the test.
        top = objective.structure_loss(objective.train, selection="sort", n_pairs=3)
        training.train(
            model,
            lambda: top(objective.predict(model).exp()),
            max_epochs=50,
            progress=self.progress,
        )
        return super()._train(model, objective)
