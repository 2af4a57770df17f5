"""The GNNRank estimator."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import scale
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from thesislib import training
from thesislib.graph import GraphLike, Seed, flow_embedding
from thesislib.graph.checks import check_count
from thesislib.models.fiedler import TileFunction, similarity_error
from thesislib.models.gnnrank import BACKBONES, VARIANTS, RankingNet
from thesislib.ranking.base import Ranker
from thesislib.ranking.measures import Pairs
from thesislib.ranking.spectral import SyncRank

LOSSES = {"ratio": ["ratio"], "margin": ["margin"], "sum": ["ratio", "margin"]}
PRETRAININGS = ("dist", "innerproduct", "similarity", None)
PRETRAINING_EPOCHS = 50
MOST_PROXIMAL_ITEMS = 50_000


def upset_loss(pairs: Pairs, loss: str, like: Tensor) -> Callable[[Tensor], Tensor]:
    """Return one of ``LOSSES`` as a differentiable function of the scores."""
    ends = torch.tensor(np.r_[pairs.winners, pairs.losers], device=like.device)
    on_device = pairs._replace(leads=like.new_tensor(pairs.leads))

    def measure(scores: Tensor) -> Tensor:
        high, low = scores.index_select(0, ends).chunk(2)
        first, *rest = (on_device.errors(kind, high, low) for kind in LOSSES[loss])
        return sum(rest, first).mean()

    return measure


def serial_similarity(signs: sparse.csr_array, like: Tensor) -> TileFunction:
    """Return the tiles of SerialRank's similarity, divided by its largest entry."""
    order, most = signs.shape[0], np.diff(signs.indptr).max()

    @lru_cache(maxsize=80)
    def tile(rows: tuple[int, int], columns: tuple[int, int]) -> Tensor:
        shared = (signs[slice(*rows)] @ signs[slice(*columns)].T).toarray()
        return like.new_tensor((order + shared) / (order + most))

    return lambda i, j: tile((i.start, i.stop), (j.start, j.stop))


class GNNRank(Ranker):
    """Scores from a directed graph network, trained on their upsets :cite:p:`he2024`.

    The defaults are the variant that predicts held-out matches most steadily. The
    thesis recommends ``GNNRank("proximal baseline", backbone="inception", loss="sum",
    pretraining="similarity")``.

    Parameters
    ----------
    variant : str
        "dist" scores by closeness to a learned anchor, and "innerproduct" by a linear
        read-out. "proximal dist", "proximal innerproduct" and "proximal baseline" move
        such scores, or a baseline's, towards the Fiedler vector of the embedding's
        similarity. An epoch of theirs takes time n², so they take at most 50,000 items.
    backbone : {"dimpa", "inception"}
    loss : {"ratio", "margin", "sum"}
        See ``upsets``.
    baseline : ranking estimator, optional
        The start of "proximal baseline". The default is ``SyncRank()``.
    pretraining : {"dist", "innerproduct", "similarity", None}
        How a proximal variant spends its first 50 epochs: as one of the other two
        variants, or with a further loss that draws its similarity to SerialRank's.
    n_steps : int
        Proximal steps, the thesis's Γ.
    learn_rates : bool
        Whether those steps' sizes are trained.
    n_components : int
        Hermitian eigenvectors in the input features, the thesis's K.
    width : int
        The embedding's dimension, the thesis's d. It must be even.
    max_epochs : int
    patience : int or None
        Stop after this many epochs with no lower loss, and keep the best.
    n_init : int
        Restarts; the one with the lowest loss is kept.
    device : str
        "auto" is a CUDA GPU if there is one.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    model_ : torch.nn.Module
    history_ : thesislib.training.History
        Without the pretraining.

    Examples
    --------
    >>> from thesislib.generators import ero_comparisons
    >>> graph, truth = ero_comparisons(40, p=1, random_state=0)
    >>> scores = GNNRank(max_epochs=100, random_state=0).fit(graph).scores_
    >>> bool(scores.corr(truth, method="kendall") > 0.9)
    True
    """

    def __init__(
        self,
        variant: str = "innerproduct",
        *,
        backbone: str = "dimpa",
        loss: str = "ratio",
        baseline: Ranker | None = None,
        pretraining: str | None = "dist",
        n_steps: int = 5,
        learn_rates: bool = True,
        n_components: int = 10,
        width: int = 16,
        max_epochs: int = 1000,
        patience: int | None = 200,
        n_init: int = 1,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.variant = variant
        self.backbone = backbone
        self.loss = loss
        self.baseline = baseline
        self.pretraining = pretraining
        self.n_steps = n_steps
        self.learn_rates = learn_rates
        self.n_components = n_components
        self.width = width
        self.max_epochs = max_epochs
        self.patience = patience
        self.n_init = n_init
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def predict(self, graph: GraphLike) -> pd.Series:
        """Score another graph's items with the trained network, without training."""
        check_is_fitted(self, "model_")
        graph, wins = self._validate(graph)
        with training.seeded(0, training.resolve_device(self.device)):
            model = self._builder(wins)()
        model.load_state_dict(self.model_.state_dict())
        return self._named(graph, wins, self._read(model.eval(), Pairs.of(wins)))

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        build, pairs = self._builder(wins), Pairs.of(wins)
        device, fits = training.resolve_device(self.device), []
        size = wins.shape[0] ** 2 // 10 if "proximal" in self.variant else 0
        for seed in np.random.default_rng(self.random_state).integers(
            2**31, size=self.n_init
        ):
            with (
                training.seeded(int(seed), device),
                training.threads_for(size + wins.nnz),
            ):
                model = build()
                fits.append((*self._train(model, pairs), model))
        _, self.history_, self.model_ = min(fits, key=lambda fit: fit[0])
        return self._read(self.model_, pairs)

    def _builder(self, wins: sparse.csr_array) -> Callable[[], RankingNet]:
        """Check the options, and prepare what all restarts share."""
        self._check(wins.shape[0])
        device = training.resolve_device(self.device)
        tensor = partial(torch.tensor, dtype=torch.float32, device=device)
        vectors = flow_embedding(wins, "Herm_rw", self.n_components, random_state=0)
        start = tensor(np.zeros(wins.shape[0]))
        if self.variant == "proximal baseline":
            baseline = SyncRank() if self.baseline is None else clone(self.baseline)
            start = tensor(scale(baseline.fit_predict(wins).to_numpy()))
        # The real and the imaginary parts of the eigenvectors span the same space.
        features = tensor(np.tile(scale(vectors), 2))
        shape = {name: getattr(self, name) for name in ("backbone", "width", "n_steps")}
        return lambda: RankingNet(wins, features, start, **shape).to(device)

    def _check(self, order: int) -> None:
        choices: dict[str, Any] = {"variant": VARIANTS, "backbone": BACKBONES}
        choices |= {"loss": tuple(LOSSES), "pretraining": PRETRAININGS}
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, not {value!r}")
        for name in ("n_steps", "n_components", "width", "max_epochs", "n_init"):
            check_count(name, getattr(self, name))
        if self.width % 2:
            raise ValueError(f"width must be even, not {self.width}")
        if not isinstance(self.baseline, Ranker | None):
            raise TypeError(
                f"baseline must be an estimator, such as SpringRank(), not "
                f"{self.baseline!r}"
            )
        if "proximal" in self.variant and order > MOST_PROXIMAL_ITEMS:
            raise ValueError(
                f"a proximal variant takes at most {MOST_PROXIMAL_ITEMS:,} items, not "
                f"{order:,}; use variant='innerproduct'"
            )

    def _train(self, model: RankingNet, pairs: Pairs) -> tuple[float, training.History]:
        upsets = upset_loss(pairs, self.loss, model.anchor)
        train = partial(training.train, model, progress=self.progress)
        model.rates.requires_grad_(self.learn_rates)
        schedule: dict[str, Any] = {"max_epochs": self.max_epochs}
        if "proximal" in self.variant:
            first = min(PRETRAINING_EPOCHS, self.max_epochs - 1) * bool(
                self.pretraining
            )
            train(self._pretraining_loss(model, pairs, upsets), max_epochs=first)
            schedule = {"max_epochs": self.max_epochs - first, "learning_rate": 0.1}
            schedule["algorithm"] = torch.optim.SGD

        def loss() -> Tensor:
            return upsets(model(self.variant))

        history = train(loss, loss, patience=self.patience, **schedule)
        return loss().item(), history

    def _pretraining_loss(
        self, model: RankingNet, pairs: Pairs, upsets: Callable[[Tensor], Tensor]
    ) -> Callable[[], Tensor]:
        if self.pretraining != "similarity":
            return lambda: upsets(model(self.pretraining))
        target = serial_similarity(pairs.signs(len(model.start)), model.anchor)

        def loss() -> Tensor:
            z = model.encoder()
            gap = similarity_error(model.points(z), target)
            return upsets(model(self.variant, z)) + gap

        return loss

    @torch.no_grad()
    def _read(self, model: RankingNet, pairs: Pairs) -> np.ndarray:
        scores = model(self.variant).double().cpu().numpy()
        return scores if pairs.mean("halved", scores) <= 0.5 else 1 - scores
