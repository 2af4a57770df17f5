"""The GNNSync estimator."""

from typing import Any, Self

import numpy as np
import torch

from thesislib import training
from thesislib.graph import GraphLike, Seed
from thesislib.graph.angular import Offsets
from thesislib.models.gnnsync import GNNSyncNet, SyncLoss
from thesislib.synchronization.base import Synchronizer
from thesislib.synchronization.spectral import leading_vectors

_OPTIMIZERS: dict[str, Any] = {"sgd": torch.optim.SGD, "adam": torch.optim.Adam}


class GNNSync(Synchronizer):
    r"""Angular synchronisation by a directed graph network :cite:p:`he2024`.

    DIMPA turns features into first angles, projected power steps refine them, and the
    whole is trained on the measurements alone. Choose it when the nodes have
    attributes; otherwise ``RobustSync`` is faster and more accurate.

    Parameters
    ----------
    n_groups : int
        The number of sets of angles, k, that the edges measure between them.
    upset_weight, cycle_weight : float
        The weights of the two losses. For k > 1 the thesis recommends 0 and 1.
    n_steps : int
        The projected steps, Γ. The thesis takes 5.
    train_alpha : bool
        Learn the weight, α, that each step gives to a node's own angle.
    separate : bool
        In the steps, give each group only the edges that it fits best.
    width : int
        DIMPA's channels for each group and direction.
    n_hops : int
    optimizer : {"adam", "sgd"}
        The thesis uses SGD, at a rate of 0.005.
    learning_rate : float
    max_epochs : int
    patience : int or None
        Stop after this many epochs with no lower loss, and keep the best epoch.
        None keeps the last.
    n_init : int
        Restarts; the one with the lowest loss is kept.
    device : str
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    angles_ : Series or DataFrame
    model_ : torch.nn.Module
    history_ : thesislib.training.History
    """

    def __init__(
        self,
        n_groups: int = 1,
        *,
        upset_weight: float = 1.0,
        cycle_weight: float = 0.0,
        n_steps: int = 5,
        train_alpha: bool = False,
        separate: bool = False,
        width: int = 8,
        n_hops: int = 2,
        optimizer: str = "adam",
        learning_rate: float = 0.01,
        max_epochs: int = 1000,
        patience: int | None = 200,
        n_init: int = 3,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_groups = n_groups
        self.upset_weight = upset_weight
        self.cycle_weight = cycle_weight
        self.n_steps = n_steps
        self.train_alpha = train_alpha
        self.separate = separate
        self.width = width
        self.n_hops = n_hops
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.patience = patience
        self.n_init = n_init
        self.device = device
        self.progress = progress
        self.random_state = random_state

    @torch.enable_grad()
    def fit(self, graph: GraphLike, y: None = None, *, features: Any = None) -> Self:
        """Train on ``graph``; ``y`` is ignored.

        ``features`` has a row for each node, and is used as it is. The default is the
        angles of ``SpectralSync``.
        """
        graph, offsets = self._validate(graph)
        if self.optimizer not in _OPTIMIZERS:
            raise ValueError(
                f"optimizer must be 'adam' or 'sgd', not {self.optimizer!r}"
            )
        rng = np.random.default_rng(self.random_state)
        seeds = rng.integers(2**31, size=self.n_init)
        if features is None:
            vectors = leading_vectors(offsets.hermitian(), self.n_groups, rng)
            features = np.angle(vectors).T % (2 * np.pi)
        inputs = graph.align(features, "features").astype(np.float32)
        if not np.isfinite(inputs).all():
            raise ValueError("features must be finite; they hold NaN or infinity")
        device = training.resolve_device(self.device)
        tensor = torch.tensor(inputs.reshape(graph.n_nodes, -1), device=device)
        loss = SyncLoss(
            offsets, self.n_groups, self.upset_weight, self.cycle_weight, device
        )
        fits = []
        for seed in seeds:
            with (
                training.seeded(int(seed), device),
                training.threads_for(graph.adjacency.nnz),
            ):
                fits.append(self._train(offsets, tensor, loss))
        angles, self.model_, self.history_ = min(
            fits, key=lambda fit: loss(fit[0]).item()
        )
        return self._set_angles(graph, angles.double().cpu().numpy())

    def _train(
        self, offsets: Offsets, features: torch.Tensor, loss: SyncLoss
    ) -> tuple[torch.Tensor, GNNSyncNet, training.History]:
        names = "n_groups", "width", "n_hops", "n_steps", "train_alpha", "separate"
        model = GNNSyncNet(offsets, features, **{n: getattr(self, n) for n in names})
        history = training.train(
            model,
            lambda: loss(model()),
            lambda: loss(model()),
            max_epochs=self.max_epochs,
            patience=self.patience,
            learning_rate=self.learning_rate,
            algorithm=_OPTIMIZERS[self.optimizer],
            progress=self.progress,
        )
        return model().detach(), model, history
