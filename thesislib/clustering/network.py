"""How every clustering network is fitted."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from sklearn.preprocessing import scale

from thesislib import training
from thesislib.clustering.base import Clusterer
from thesislib.clustering.objective import Objective
from thesislib.clustering.spectral import label_embedding
from thesislib.graph import Graph, GraphLike, Seed
from thesislib.losses import cross_entropy

_COUNTS = "width", "n_hops", "n_layers", "n_triplets", "max_epochs", "n_init"
_AMOUNTS = "warm_up", "self_loop", "cut_weight", "supervised_weight", "triplet_weight"


class NetworkClusterer(Clusterer):
    """Features, restarts and early stopping, around a subclass's ``Objective``."""

    _objective: type[Objective]
    _needs_seeds = False
    standardize: bool
    warm_up: int
    max_epochs: int
    patience: int | None
    n_init: int
    device: str
    progress: bool
    random_state: Seed

    def _embed(self, graph: Graph, rng: np.random.Generator) -> np.ndarray:
        """Return the features to use when ``fit`` is given none."""
        raise NotImplementedError

    @torch.enable_grad()
    def fit(
        self,
        graph: GraphLike,
        y: Any = None,
        *,
        features: Any = None,
        train: Any = None,
        validation: Any = None,
    ) -> Self:
        """Train on ``graph``, given any known labels ``y``.

        ``features`` has a row of attributes for each node. ``train`` and
        ``validation`` are boolean masks: the loss that needs no labels is trained on
        the subgraph that the first induces (by default, all), and monitored on that of
        the second.
        """
        options = self.get_params()
        counts = filter(options.__contains__, _COUNTS)
        graph, known = self._validate(graph, y, *counts)
        for name in _AMOUNTS:
            if not options.get(name, 0) >= 0:
                raise ValueError(f"{name} must not be negative")
        rng = np.random.default_rng(self.random_state)
        device = training.resolve_device(self.device)
        inputs = self._features(graph, features, rng)
        objective = self._objective(
            self,
            graph,
            torch.tensor(inputs, dtype=torch.float32, device=device),
            self._seeds(inputs, known, rng),
            _mask(graph, train, "train"),
            _mask(graph, validation, "validation"),
        )
        fits = []
        for seed in rng.integers(2**31, size=self.n_init):
            with (
                training.seeded(int(seed), device),
                training.threads_for(graph.adjacency.nnz),
            ):
                model = objective.new_model()
                guess = (
                    self._guess(graph, features, inputs, known, seed)
                    if self.warm_up
                    else None
                )
                if guess is not None:
                    history = self._imitate(model, objective, guess)
                    fits.append((deepcopy(model), history))  # in case clusters merge
                fits.append((model, self._train(model, objective)))
        self.model_, self.history_ = min(fits, key=lambda fit: objective.rank(fit[0]))

        with torch.no_grad():
            log_probabilities, hidden = objective.forward(self.model_)
            probabilities = log_probabilities.exp().cpu().numpy()
            embed = objective.embedder(np.arange(graph.n_nodes))
            embedding = embed(self.model_, hidden).cpu().numpy()
        self.probabilities_ = pd.DataFrame(probabilities, graph.nodes)
        self.embedding_ = pd.DataFrame(embedding, graph.nodes)
        self._set_labels(graph, probabilities.argmax(axis=1), known)
        return self

    def _features(
        self, graph: Graph, features: Any, rng: np.random.Generator
    ) -> np.ndarray:
        if features is None:
            points = self._embed(graph, rng)
            # One scale for all columns keeps their weighting by eigenvalue.
            return points / np.sqrt(np.mean(points**2)) if self.standardize else points
        matrix = graph.align(features, "features").astype(float)
        if not np.isfinite(matrix).all():
            raise ValueError("features must be finite; they hold NaN or infinity")
        matrix = matrix.reshape(graph.n_nodes, -1)
        return scale(matrix) if self.standardize else matrix

    def _seeds(
        self, inputs: np.ndarray, known: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Give stand-in seeds to clusters with none, which the labels would swallow."""
        counts = np.bincount(known[known >= 0], minlength=self.n_clusters)
        if not self.warm_up or counts.all() or not (counts.any() or self._needs_seeds):
            return known
        guess = label_embedding(inputs, self.n_clusters, known, rng)
        seeds = known.copy()
        for cluster in np.setdiff1d(guess[known < 0], known):
            members = np.flatnonzero((guess == cluster) & (known < 0))
            distance = np.square(inputs[members] - inputs[members].mean(0)).sum(1)
            count = counts.max() or len(members) // 2 + 1
            seeds[members[distance.argsort()[:count]]] = cluster
        return seeds

    def _guess(
        self,
        graph: Graph,
        features: Any,
        inputs: np.ndarray,
        known: np.ndarray,
        seed: int,
    ) -> np.ndarray | None:
        """Return the labels that the warm-up imitates, if there is to be one."""
        if (known >= 0).any():
            return None
        return label_embedding(inputs, self.n_clusters, known, seed)

    def _imitate(
        self, model: Any, objective: Objective, labels: np.ndarray
    ) -> training.History:
        target = torch.tensor(labels, device=objective.features.device).long()
        return training.train(
            model,
            lambda: cross_entropy(objective.predict(model), target),
            max_epochs=self.warm_up,
            progress=self.progress,
        )

    def _train(self, model: Any, objective: Objective) -> training.History:
        return training.train(
            model,
            lambda: objective.loss(model),
            lambda: objective.monitor(model),
            max_epochs=self.max_epochs,
            patience=self.patience,
            progress=self.progress,
        )


def _mask(graph: Graph, mask: Any, name: str) -> np.ndarray | None:
    if mask is None:
        return None
    mask = graph.align(mask, name)
    if mask.dtype != bool:
        raise ValueError(f"{name} must be a boolean mask over the nodes")
    if not graph.adjacency[mask][:, mask].count_nonzero():
        raise ValueError(f"no edge joins two of the {name} nodes")
    return mask
