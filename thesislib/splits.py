"""Splits of nodes and of edges into training and held-out parts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree

from thesislib.graph import Graph, GraphLike, Seed, as_graph
from thesislib.graph.operators import pair_keys


class NodeSplit(NamedTuple):
    """Boolean masks over the nodes. The seeds are part of the training nodes."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    seeds: np.ndarray


def split_nodes(
    labels: ArrayLike,
    *,
    test: float = 0.1,
    validation: float = 0.1,
    seeds: float = 0.1,
    random_state: Seed = None,
) -> NodeSplit:
    """Split each cluster's nodes at random, rounding every share up.

    ``test`` and ``validation`` are shares of the cluster. ``seeds``, the nodes whose
    labels a method may see, is a share of the training nodes that remain.

    Examples
    --------
    >>> [int(mask.sum()) for mask in split_nodes([0] * 50 + [1] * 50)]
    [80, 10, 10, 8]
    """
    if not (min(test, validation, seeds) >= 0 and test + validation < 1 and seeds <= 1):
        raise ValueError("shares must be in [0, 1], with test + validation below 1")
    labels = np.asarray(labels)
    rng = np.random.default_rng(random_state)
    split = NodeSplit(*np.zeros((4, len(labels)), dtype=bool))
    for cluster in np.unique(labels):
        members = rng.permutation(np.flatnonzero(labels == cluster))
        ends = np.cumsum([_share(test, members), _share(validation, members)])
        tested, validated, trained = np.split(members, ends)
        split.test[tested] = split.validation[validated] = split.train[trained] = True
        split.seeds[trained[: _share(seeds, trained)]] = True
    return split


def _share(fraction: float, members: np.ndarray) -> int:
    return math.ceil(round(fraction * len(members), 9))  # 0.07 * 100 exceeds 7


def split_edges(
    graph: GraphLike, *, test: float = 0.2, random_state: Seed = None
) -> tuple[Graph, Graph]:
    """Hold out a share of the joined pairs; return the training and test graphs.

    Both directions of a pair go to the same side, or one would give away the sign
    of the other. Self-loops stay in the training graph. Both keep every node.
    """
    if not 0 < test < 1:
        raise ValueError(f"test must be between 0 and 1, not {test}")
    graph = as_graph(graph)
    edges = graph.adjacency.tocoo()
    keys = pair_keys(edges)
    pairs = np.random.default_rng(random_state).permutation(
        np.unique(keys[edges.row != edges.col])
    )
    held_out = np.isin(keys, pairs[: _share(test, pairs)])

    def part(mask: np.ndarray) -> Graph:
        entries = edges.data[mask], (edges.row[mask], edges.col[mask])
        matrix = sparse.coo_array(entries, edges.shape)
        return Graph(matrix, graph.nodes, directed=graph.directed)

    return part(~held_out), part(held_out)


# A label is a position in its task's row. "forward" is source → target.
_SIGNED_DIRECTIONS = ("forward +", "forward -", "backward +", "backward -")
LINK_CLASSES = {
    "sign": ("negative", "positive"),
    "direction": ("forward", "backward"),
    "3C": ("forward", "backward", "none"),
    "4C": _SIGNED_DIRECTIONS,
    "5C": (*_SIGNED_DIRECTIONS, "none"),
}


class Queries(NamedTuple):
    """Rows of (source, target) node positions, and labels from ``LINK_CLASSES``."""

    pairs: np.ndarray
    labels: np.ndarray


class LinkSplit(NamedTuple):
    """The graph that a method may see, and the queries to learn from and to answer."""

    observed: Graph
    train: Queries
    test: Queries


def link_classes(graph: Graph, task: str) -> tuple[str, ...]:
    """Return the names of a task's classes, having checked that it suits the graph."""
    if task not in LINK_CLASSES:
        raise ValueError(f"task must be one of {list(LINK_CLASSES)}, not {task!r}")
    if task != "sign" and not graph.directed:
        raise ValueError(f"the task {task!r} needs a directed graph")
    return LINK_CLASSES[task]


def link_queries(graph: GraphLike, task: str, *, random_state: Seed = None) -> Queries:
    """Turn a graph's own edges into labelled queries.

    "sign" asks about every edge in its own direction. The other tasks ask about each
    one-way edge twice, once from each end, and never about a reciprocal pair. "3C" and
    "5C" add as many unjoined pairs as there are edges, or all if there are fewer.
    Self-loops and stored zeros are no edges here.

    Examples
    --------
    >>> pairs, labels = link_queries([[0, -3], [0, 0]], "4C")
    >>> pairs.tolist(), [LINK_CLASSES["4C"][label] for label in labels]
    ([[0, 1], [1, 0]], ['forward -', 'backward -'])
    """
    edges = _Edges(as_graph(graph), task)
    unjoined = edges.unjoined(np.random.default_rng(random_state))
    return edges.queries(np.ones(len(edges.pair), dtype=bool), unjoined)


def split_links(
    graph: GraphLike,
    task: str,
    *,
    test: float = 0.2,
    keep_connected: bool = False,
    random_state: Seed = None,
) -> LinkSplit:
    """Hold out joined pairs, and make the queries of :func:`link_queries` from both.

    Both directions of a pair go to the same side. For one seed the observed graph is
    the same in every task. Unjoined pairs are unjoined in the whole graph.

    Parameters
    ----------
    graph : Graph, or anything that ``as_graph`` converts
    task : {"sign", "direction", "3C", "4C", "5C"}
    test : float
        The share of the joined pairs to hold out, and of the unjoined ones drawn.
    keep_connected : bool
        He's protocol: ``test`` is a share of the edges, among the pairs with a
        negative edge and among the rest, and a spanning forest is never held out.
    random_state : int or numpy.random.Generator, optional

    Examples
    --------
    >>> split = split_links(np.triu(np.ones((5, 5)), 1), "direction")
    >>> split.observed.n_edges, len(split.train.pairs), len(split.test.pairs)
    (8, 16, 4)
    """
    if not 0 < test < 1:
        raise ValueError(f"test must be between 0 and 1, not {test}")
    graph = as_graph(graph)
    edges, rng = _Edges(graph, task), np.random.default_rng(random_state)
    order = rng.permutation(len(edges.keys))
    held_out = np.zeros(len(order), dtype=bool)
    if keep_connected:
        hostile = np.bincount(edges.pair, edges.negative) > 0
        free = order[~edges.in_forest()[order]]
        for stratum in hostile, ~hostile:
            members = free[stratum[free]]
            sizes = edges.sizes[members]
            wanted = round(test * edges.sizes[stratum].sum())
            held_out[members[sizes.cumsum() - sizes < wanted]] = True
    else:
        held_out[order[: _share(test, order)]] = True
    if not held_out.any():
        raise ValueError("the graph has too few edges to hold any out")
    tested = held_out[edges.pair]
    observed = graph.adjacency.copy()
    observed.data[edges.entries[tested]] = 0
    observed.eliminate_zeros()
    unjoined = edges.unjoined(rng)
    n_tested = _share(test, unjoined)
    return LinkSplit(
        Graph(observed, graph.nodes, directed=graph.directed),
        edges.queries(~tested, unjoined[n_tested:]),
        edges.queries(tested, unjoined[:n_tested]),
    )


class _Edges:
    """A graph's edges, grouped by pair. The pair i < j has the key j(j − 1)/2 + i."""

    def __init__(self, graph: Graph, task: str) -> None:
        self.task, self.classes, self.n = task, link_classes(graph, task), graph.n_nodes
        matrix = graph.adjacency.tocoo()
        self.entries = np.flatnonzero((matrix.row != matrix.col) & (matrix.data != 0))
        rows, columns = (ends[self.entries].astype(np.int64) for ends in matrix.coords)
        self.ends = np.column_stack([rows, columns])
        self.negative = matrix.data[self.entries] < 0
        self.low, self.high = np.minimum(rows, columns), np.maximum(rows, columns)
        self.keys, self.pair, self.sizes = np.unique(
            self._key(self.low, self.high), return_inverse=True, return_counts=True
        )

    @staticmethod
    def _key(low: np.ndarray | int, high: np.ndarray) -> np.ndarray:
        return high * (high - 1) // 2 + low

    def in_forest(self) -> np.ndarray:
        """Mark the pairs of Kruskal's forest, with ties broken in the nodes' order."""
        ranks = self.low * self.n + self.high
        ends = self.low.astype(np.int32), self.high.astype(np.int32)
        lengths = sparse.csr_array((ranks / self.sizes[self.pair], ends), (self.n,) * 2)
        low, high = np.array(minimum_spanning_tree(lengths).tocoo().coords, np.int64)
        marks = np.zeros(len(self.keys), dtype=bool)
        marks[self.keys.searchsorted(self._key(low, high))] = True
        return marks

    def unjoined(self, rng: np.random.Generator) -> np.ndarray:
        """Draw distinct unjoined pairs by rank, so a dense graph needs no retries."""
        n_free = self.n * (self.n - 1) // 2 - len(self.keys)
        size = min(len(self.pair), n_free) if "none" in self.classes else 0
        ranks = np.sort(rng.choice(n_free, size, replace=False, shuffle=False))
        gaps = self.keys - np.arange(len(self.keys))
        keys = rng.permutation(ranks + gaps.searchsorted(ranks, side="right"))
        high = ((1 + np.sqrt(1 + 8 * keys)) / 2).astype(np.int64)
        low = keys - self._key(0, high)
        source = np.where(rng.random(size) < 0.5, low, high)
        return np.column_stack([source, low + high - source])

    def queries(self, chosen: np.ndarray, unjoined: np.ndarray) -> Queries:
        """Label the chosen edges and the given unjoined pairs."""
        if self.task == "sign":
            return Queries(self.ends[chosen], 1 - self.negative[chosen])
        one_way = np.flatnonzero(chosen & (self.sizes[self.pair] == 1))
        ends, signed = self.ends.take(one_way, axis=0), self.task in ("4C", "5C")
        forward = self.negative[one_way] * int(signed)
        none = np.full(len(unjoined), len(self.classes) - 1)
        return Queries(
            np.concatenate([ends, ends[:, ::-1], unjoined]),
            np.concatenate([forward, forward + 1 + signed, none]),
        )
