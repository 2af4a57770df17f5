"""Our link predictors, which learn from each pair's features with the pair hidden."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.utils import gen_batches
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from thesislib.graph import Graph, Seed
from thesislib.links.base import LinkEstimator
from thesislib.links.features import PairFeatures, edge_signs
from thesislib.splits import Queries

N_FOLDS = 10
_BLOCK = 100_000  # pairs described at a time
_WORK = 50_000  # rows times classes, below which the learners are fitted several times
_TREE_WORK = 200_000  # rows times classes, the most that the trees are grown on
_THREADS = ThreadpoolController()


class Blend:
    r"""Logistic regression, a small MLP and boosted trees, blended on held-out rows.

    The logits are :math:`\log \pi + \sum_k w_k (\log p_k - \log \pi)`, where
    :math:`\pi` is the classes' shares. The weights :math:`w \ge 0` minimise the
    log-loss on a part of the rows that the learners did not see, so useless features
    give back the shares. On few rows, several parts take that turn, and are averaged.
    """

    def __init__(self, n_classes: int, *, trees: bool = True) -> None:
        self.n_classes, self.trees = n_classes, trees

    def fit(
        self, x: np.ndarray, y: np.ndarray, parts: np.ndarray, seed: int, bar: tqdm
    ) -> "Blend":
        """Learn from rows in random order; those of one part are held out together."""
        self.prior = np.log((np.bincount(y, minlength=self.n_classes) + 0.01) / len(y))
        self.unit = abs(x).mean(axis=0) + 1e-9
        squashed = np.arcsinh(x / self.unit)
        self.centre, self.spread = squashed.mean(axis=0), squashed.std(axis=0) + 1e-3
        x = self._standardised(x)
        per_round = self.n_classes if self.n_classes > 2 else 1  # trees, that is
        work = (len(y) + 5000) * per_round
        self.members, logits, truth = [], [], []
        turns = np.unique(parts)[: np.clip(_WORK // work, 1, 5)]
        bar.total += len(turns) * (2 + self.trees)
        for turn in turns:
            held = parts == turn
            if len(np.unique(y[~held])) < 2:
                continue
            learners = self._learners(len(y), seed + int(turn))
            caps = None, None, _TREE_WORK // per_round
            for learner, cap in zip(learners, caps, strict=False):
                rows = np.flatnonzero(~held)[:cap]
                with warnings.catch_warnings(
                    action="ignore", category=ConvergenceWarning
                ):
                    learner.fit(x[rows], y[rows])
                bar.update()
            self.members.append(learners)
            logits.append(self._logits(learners, x[held]))
            truth.append(y[held])
        if self.members:
            self.weights = self._weigh(np.concatenate(logits), np.concatenate(truth))
        return self

    def __call__(self, x: np.ndarray) -> np.ndarray:
        logits = np.tile(self.prior, (len(x), 1))
        for rows in gen_batches(len(x), 2000):  # which stay in cache from tree to tree
            block = self._standardised(x[rows])
            for learners in self.members:
                shift = self._logits(learners, block) @ self.weights
                logits[rows] += shift / len(self.members)
        return softmax(logits, axis=1)

    def _learners(self, n_rows: int, seed: int) -> list[Any]:
        linear = LogisticRegression(C=0.02)
        network = MLPClassifier(
            (64,),
            alpha=0.3,
            batch_size=int(np.clip(n_rows // 20, 1, 200)),
            learning_rate_init=0.002,
            max_iter=12,
            random_state=seed,
        )
        trees = HistGradientBoostingClassifier(
            max_iter=80,
            learning_rate=0.12,
            l2_regularization=50,
            min_samples_leaf=40,
            max_leaf_nodes=16,
            max_features=0.1,
            max_bins=63,
            early_stopping=False,
            random_state=seed,
        )
        return [linear, network, trees][: 2 + self.trees]

    def _standardised(self, x: np.ndarray) -> np.ndarray:
        """Put counts on a log scale, and keep rare values from swamping the rest."""
        return ((np.arcsinh(x / self.unit) - self.centre) / self.spread).clip(-6, 6)

    def _logits(self, learners: list[Any], x: np.ndarray) -> np.ndarray:
        logits = np.zeros((len(x), self.n_classes, len(learners)))
        for k, learner in enumerate(learners):
            seen, chances = learner.classes_, learner.predict_proba(x)
            logits[:, seen, k] = np.log(chances + 1e-6) - self.prior[seen]
        return logits

    def _weigh(self, logits: np.ndarray, y: np.ndarray) -> np.ndarray:
        def loss(w: np.ndarray) -> float:
            blended = log_softmax(self.prior + logits @ w, axis=1)
            fit = blended[np.arange(len(y)), y].sum()
            # With few rows to go by, stay near equal weights that sum to one.
            return 30 * np.square(w - w.mean()).sum() + (w.sum() - 1) ** 2 - fit

        k = logits.shape[2]
        return minimize(loss, np.full(k, 1 / k), bounds=[(0, None)] * k).x


class LinkPredictor(LinkEstimator):
    """Predict a link's sign, direction or existence from the graph around its ends.

    A pair is described by about 150 :class:`~thesislib.links.features.PairFeatures`:
    degrees, mean ratings, triads, walks of three steps and a low-rank fit. The pairs
    are dealt into ten folds, and each fold is described in the graph without its
    edges, in either direction. So a training pair looks like an unseen one, where a
    network trained on its own graph can read the answer from its input. A
    :class:`~thesislib.links.boosting.Blend` of trees, an MLP and a regression gives
    calibrated probabilities. This method is not from the thesis, and needs no torch.

    A pair that is joined in the fitted graph is hidden in the same way when it is asked
    about, so the result is the model's opinion and not a look-up. The learners may have
    seen its label, though: measure accuracy on held-out pairs. For signs on a directed
    graph there is one exception. A known edge target → source is strong evidence, so a
    second blend, which also sees its weight, answers for those pairs.

    In the tasks about direction, the answers for (a, b) and (b, a) agree.

    Parameters
    ----------
    task : {"sign", "direction", "3C", "4C", "5C"}
    max_queries : int
        The most training pairs to use. Features always come from the whole graph.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Examples
    --------
    Edges run down a hierarchy, and two of them are missing:

    >>> beats = np.triu(np.ones((20, 20)), 1)
    >>> beats[2, 15] = beats[4, 18] = 0
    >>> model = LinkPredictor(task="direction", random_state=0).fit(beats)
    >>> model.predict_proba([(2, 15), (18, 4)]).round()
       forward  backward
    0      1.0       0.0
    1      0.0       1.0
    """

    _counts = ("max_queries",)

    def __init__(
        self,
        task: str = "sign",
        *,
        max_queries: int = 200_000,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.task = task
        self.max_queries = max_queries
        self.progress = progress
        self.random_state = random_state

    def _fit(self, graph: Graph, queries: Queries, rng: np.random.Generator) -> None:
        weights = graph.adjacency * abs(edge_signs(graph.adjacency))
        self._weights = weights / abs(weights.data).mean()
        self._directed = graph.directed
        self._tickets = rng.integers(N_FOLDS**2, size=graph.n_nodes)
        self._seed = int(rng.integers(2**31))
        pairs, labels = queries
        parts, folds = np.divmod(self._ticket(pairs), N_FOLDS)
        # Taking whole folds first spares a large graph the description of the others.
        rows = np.lexsort([rng.random(len(pairs)), folds])[: self.max_queries]
        pairs, labels, parts, folds = (a[rows] for a in (pairs, labels, parts, folds))
        # On few rows threads gain little, and stall if other work holds the cores.
        threads = 1 if len(rows) < 100_000 else None
        with self._bar("fitting") as bar, _THREADS.limit(limits=threads):
            x = np.concatenate([x for _, x in self._describe(pairs, folds, bar)])
            n_classes = len(self.classes_)
            self._blend = Blend(n_classes).fit(x, labels, parts, self._seed, bar)
            self._informed = None
            if (reverse := self._reverse(pairs)).any():
                blend = Blend(n_classes, trees=False)
                x = np.hstack([x, reverse])
                self._informed = blend.fit(x, labels, parts, self._seed, bar)

    def _predict(self, positions: np.ndarray) -> np.ndarray:
        mirrored = self.task != "sign" or not self._directed
        asked = np.concatenate([positions, positions[:, ::-1]][: 1 + mirrored])
        n = len(self.nodes_)
        keys, back = np.unique(asked.astype(np.int64) @ [n, 1], return_inverse=True)
        pairs = np.column_stack(np.divmod(keys, n))
        i, j = pairs.T
        joined = (self._weights[i, j] != 0) | (self._weights[j, i] != 0)
        folds = np.where(joined, self._ticket(pairs) % N_FOLDS, -1)
        chances = np.empty((len(pairs), len(self.classes_)))
        with self._bar("predicting") as bar, _THREADS.limit(limits=1):
            for rows, x in self._describe(pairs, folds, bar):
                chances[rows] = self._blend(x)
                reverse = self._reverse(pairs[rows])
                if self._informed and (known := reverse.any(axis=1)).any():
                    chances[rows[known]] = self._informed(
                        np.hstack([x, reverse])[known]
                    )
        if not mirrored:
            return chances[back]
        names = self.classes_.tolist()
        opposite = [names.index(_opposite(name)) for name in names]
        there, home = np.split(chances[back], 2)
        return (there + home[:, opposite]) / 2

    def _ticket(self, pairs: np.ndarray) -> np.ndarray:
        """Give each pair a random number, the same in both directions."""
        return self._tickets[pairs].sum(axis=1) % N_FOLDS**2

    def _describe(
        self, pairs: np.ndarray, folds: np.ndarray, bar: tqdm
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield blocks of rows, and their features in the graph without their fold."""
        edges = self._weights.tocoo()
        edge_folds = self._ticket(np.column_stack(edges.coords)) % N_FOLDS
        bar.total += int(np.ceil(np.bincount(folds + 1) / _BLOCK).sum())
        for fold in np.unique(folds):
            kept = edge_folds != fold
            entries = edges.data[kept], (edges.row[kept], edges.col[kept])
            features = PairFeatures(sparse.csr_array(entries, edges.shape), self._seed)
            members = np.flatnonzero(folds == fold)
            for rows in np.split(members, range(_BLOCK, len(members), _BLOCK)):
                yield rows, features(pairs[rows])
                bar.update()

    def _reverse(self, pairs: np.ndarray) -> np.ndarray:
        """Describe the edge target → source, unless it would be the answer itself."""
        weight = self._weights[pairs[:, 1], pairs[:, 0]]
        weight *= self.task == "sign" and self._directed
        return np.column_stack([weight > 0, weight < 0, weight]).astype(np.float32)

    def _bar(self, name: str) -> tqdm:
        return tqdm(total=0, desc=name, delay=2, leave=False, disable=not self.progress)


class SignPredictor(LinkPredictor):
    """Predict the signs of links: :class:`LinkPredictor` for the task "sign".

    ``predict_proba(pairs)`` is, for each (source, target) row, the chance that an edge
    between them is positive, given that there is one.

    Examples
    --------
    >>> camps = np.kron([[1, -1], [-1, 1]], np.ones((10, 10)))
    >>> camps[0, [1, 19]] = camps[[1, 19], 0] = 0
    >>> model = SignPredictor(random_state=0).fit(camps)
    >>> model.predict_proba([(0, 1), (0, 19)]).round()
    array([1., 0.])
    """

    def __init__(
        self,
        *,
        max_queries: int = 200_000,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            max_queries=max_queries, progress=progress, random_state=random_state
        )


def _opposite(name: str) -> str:
    if "forward" in name:
        return name.replace("forward", "backward")
    return name.replace("backward", "forward")
