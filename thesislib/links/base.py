"""What every link estimator checks and returns."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from thesislib.graph import Graph, GraphLike, Seed, as_graph
from thesislib.graph.checks import check_count, check_joined
from thesislib.splits import Queries, link_classes, link_queries


class LinkEstimator(BaseEstimator):
    """The shared manners of the link estimators.

    ``pairs`` are (source, target) rows of node names: a list, an array, or a DataFrame
    with two columns or with columns of those names. The ``train`` and ``test`` parts of
    :func:`~thesislib.splits.split_links` can be passed as they are.

    A label is a position in ``classes_``, the task's row of
    ``thesislib.splits.LINK_CLASSES``; for signs, 1 is positive and 0 negative.

    A subclass has the options ``task`` and ``random_state``, and implements ``_fit``
    and ``_predict``. The options listed in ``_counts`` must be positive integers.
    """

    task: str
    random_state: Seed
    _counts: tuple[str, ...] = ()

    def _fit(self, graph: Graph, queries: Queries, rng: np.random.Generator) -> None:
        """Learn from queries of at least two classes, though maybe not of all."""
        raise NotImplementedError

    def _predict(self, positions: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (n_pairs, len(classes_))."""
        raise NotImplementedError

    def fit(self, graph: GraphLike, pairs: Any = None, y: Any = None) -> Self:
        """Learn from ``pairs`` with labels ``y``, or else from the graph's own edges.

        ``y`` may also hold the classes' names, and -1 for a negative sign.
        """
        graph = as_graph(graph)
        classes = link_classes(graph, self.task)
        for name in self._counts:
            check_count(name, getattr(self, name))
        check_joined(graph.adjacency)
        rng = np.random.default_rng(self.random_state)
        if pairs is None and y is None:
            queries = link_queries(graph, self.task, random_state=rng)
        else:
            queries = _labelled(graph.nodes, classes, pairs, y)
        if not len(queries.labels):
            raise ValueError(
                f"there is nothing to learn {self.task!r} from: no pairs were given, "
                "or every edge is reciprocated"
            )
        self.nodes_, self.classes_ = graph.nodes, np.array(classes)
        seen = np.bincount(queries.labels, minlength=len(classes)) > 0
        self._only_class = seen.astype(float) if seen.sum() == 1 else None
        if self._only_class is None:
            self._fit(graph, queries, rng)
        else:
            warnings.warn(
                f"every training pair is {classes[seen.argmax()]!r}, "
                "so every prediction will be",
                stacklevel=2,
            )
        return self

    def predict_proba(self, pairs: Any) -> np.ndarray | pd.DataFrame:
        """Return each pair's chance of a positive sign, or of each class.

        The task "sign" gives an array of shape (n_pairs,). The others give a DataFrame
        with a column for each class.
        """
        probabilities = self._probabilities(pairs)
        if self.task == "sign":
            return probabilities[:, 1]
        index = pairs.index if isinstance(pairs, pd.DataFrame) else None
        return pd.DataFrame(probabilities, index, self.classes_)

    def predict(self, pairs: Any) -> np.ndarray:
        """Return each pair's likeliest label; ``classes_[labels]`` names them."""
        return self._probabilities(pairs).argmax(axis=1)

    def score(self, pairs: Any, y: Any = None) -> float:
        """Return the share of the pairs whose label is predicted."""
        check_is_fitted(self, "classes_")
        queries = _labelled(self.nodes_, tuple(self.classes_.tolist()), pairs, y)
        return float(np.mean(self.predict(queries) == queries.labels))

    def _probabilities(self, pairs: Any) -> np.ndarray:
        check_is_fitted(self, "classes_")
        positions = _positions(self.nodes_, pairs)
        if self._only_class is not None:
            return np.tile(self._only_class, (len(positions), 1))
        if not len(positions):
            return np.empty((0, len(self.classes_)))
        return self._predict(positions)


def _positions(nodes: pd.Index, pairs: Any) -> np.ndarray:
    if isinstance(pairs, Queries):
        if ((pairs.pairs < 0) | (pairs.pairs >= len(nodes))).any():
            raise ValueError("the queries are about another graph's nodes")
        return pairs.pairs
    if isinstance(pairs, pd.DataFrame):
        if {"source", "target"} <= set(pairs.columns):
            pairs = pairs[["source", "target"]]
    elif not isinstance(pairs, np.ndarray):
        pairs = list(pairs)
        if not all(isinstance(row, tuple | list | np.ndarray) for row in pairs):
            raise ValueError("pairs must be rows of (source, target), as in [(a, b)]")
        pairs = pd.DataFrame(pairs, dtype=object)  # a name may itself be a tuple
    if not len(pairs):
        return np.empty((0, 2), dtype=np.int64)
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise ValueError(
            f"pairs must be rows of (source, target), not of shape {pairs.shape}"
        )
    names = pd.Index(np.asarray(pairs).ravel(), tupleize_cols=False)
    positions = nodes.get_indexer(names)
    if (positions < 0).any():
        raise ValueError(
            f"{names[positions < 0].tolist()[0]!r} is not a node of the graph, whose "
            f"names are like {nodes[:1].tolist()[0]!r}"
        )
    return positions.reshape(-1, 2)


def _labelled(nodes: pd.Index, classes: tuple[str, ...], pairs: Any, y: Any) -> Queries:
    if y is None and isinstance(pairs, Queries):
        y = pairs.labels
    if pairs is None or y is None:
        raise ValueError("pairs and y must be given together")
    positions, given = _positions(nodes, pairs), np.asarray(y)
    if given.shape != (len(positions),):
        raise ValueError(f"y has shape {given.shape}, for {len(positions)} pairs")
    codes: dict[Any, int] = {k: i for i, c in enumerate(classes) for k in (i, c)}
    if "negative" in classes:
        codes[-1] = 0
    index, values = pd.factorize(given, use_na_sentinel=False)
    if strangers := [value for value in values.tolist() if value not in codes]:
        raise ValueError(
            f"y must hold names from {classes} or their positions, not {strangers[0]!r}"
        )
    return Queries(positions, np.array([codes[v] for v in values], np.int64)[index])
