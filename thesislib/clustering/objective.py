"""What a clustering network minimises on one graph."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from thesislib.graph import Graph
from thesislib.losses import TripletLoss, cross_entropy
from thesislib.models import SIMPA, signed_walks
from thesislib.models.simpa import MixedPathNet


class Objective(ABC):
    """The operators and losses of one graph, built once for all restarts.

    ``options`` is the estimator whose settings apply. A subclass says what the network
    is, and which loss needs no labels; this class adds the losses on the seed nodes.
    """

    def __init__(
        self,
        options: Any,
        graph: Graph,
        features: Tensor,
        known: np.ndarray,
        train: np.ndarray | None = None,
        validation: np.ndarray | None = None,
    ) -> None:
        self.options, self.graph, self.features = options, graph, features
        self.device, self.train = features.device, train
        self.prepare()
        self.structure = self.structure_loss(train)
        self.validation = (
            None if validation is None else self.structure_loss(validation)
        )
        seeds = np.flatnonzero(known >= 0)
        self.seeds = torch.tensor(seeds, device=self.device)
        self.seed_labels = torch.tensor(known[seeds], device=self.device)
        self.triplets = None
        if options.triplet_weight and len(np.unique(known[seeds])) > 1:
            self.embed_seeds = self.embedder(seeds)
            self.triplets = TripletLoss(
                known[seeds],
                n_triplets=options.n_triplets,
                margin=options.margin,
                device=self.device,
            )

    @abstractmethod
    def prepare(self) -> None:
        """Build the graph's operators."""

    @abstractmethod
    def structure_loss(self, nodes: np.ndarray | None) -> Callable[[Tensor], Tensor]:
        """Return the loss of probabilities on the subgraph that ``nodes`` induce."""

    @abstractmethod
    def new_model(self) -> Any:
        """Return a network with fresh weights."""

    @abstractmethod
    def forward(self, model: Any) -> tuple[Tensor, Any]:
        """Return the log-probabilities, and the activations that embed the nodes."""

    @abstractmethod
    def embedder(self, rows: np.ndarray) -> Callable[[Any, Any], Tensor]:
        """Return a function from a model and its activations to those embeddings."""

    def predict(self, model: Any) -> Tensor:
        return self.forward(model)[0]

    def loss(self, model: Any, *, triplets: bool = True) -> Tensor:
        options = self.options
        log_probabilities, hidden = self.forward(model)
        loss = options.cut_weight * self.structure(log_probabilities.exp())
        if not len(self.seeds):
            return loss
        supervised = cross_entropy(log_probabilities[self.seeds], self.seed_labels)
        if triplets and self.triplets:
            embeddings = self.embed_seeds(model, hidden)
            supervised = supervised + options.triplet_weight * self.triplets(embeddings)
        return loss + options.supervised_weight * supervised

    def monitor(self, model: Any) -> Tensor:
        if self.validation is None:
            return self.loss(model, triplets=False)  # random triplets would add noise
        return self.validation(self.predict(model).exp())

    @torch.no_grad()
    def rank(self, model: Any) -> tuple[float, ...]:
        """Order fits by the clusters they use, most first, and then by their loss."""
        n_used = len(self.predict(model).argmax(dim=1).unique())
        return -n_used, self.monitor(model).item()


class MixedPathObjective(Objective):
    """An objective whose network aggregates along paths, as SIMPA and DIMPA do."""

    def use_paths(self, *, directed: bool, **variant: bool) -> None:
        self.variant = variant
        self.walks = signed_walks(
            self.graph.adjacency,
            directed=directed,
            self_loop=self.options.self_loop,
            device=self.device,
        )

    def new_model(self) -> MixedPathNet:
        return MixedPathNet(
            self.features.shape[1],
            self.options.n_clusters,
            width=self.options.width,
            n_hops=self.options.n_hops,
            directed=len(self.walks) == 2,
            **self.variant,
        ).to(self.device, torch.float32)

    def forward(self, model: MixedPathNet) -> tuple[Tensor, list[Tensor]]:
        hidden = model.hidden(self.features)
        return model(self.walks, hidden), hidden

    def embedder(self, rows: np.ndarray) -> Callable[[Any, Any], Tensor]:
        simpa = SIMPA(self.options.n_hops, **self.variant)
        paths = [simpa.paths(direction, rows) for direction in self.walks]
        return lambda model, hidden: model.embed(paths, hidden)
