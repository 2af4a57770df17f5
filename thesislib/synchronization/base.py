"""What every synchronisation estimator checks and returns."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from thesislib.graph import Graph, GraphLike, Seed, as_graph
from thesislib.graph.angular import TURN, Offsets, wrap
from thesislib.graph.checks import check_count

ROUNDING = 1e-5  # in radians; single precision passes


def offset_graph(
    sources: ArrayLike,
    targets: ArrayLike,
    offsets: ArrayLike,
    *,
    nodes: Iterable[Any] | None = None,
) -> Graph:
    """Build a graph from measurements of θ[source] − θ[target], in radians.

    Repeated measurements of an edge give their circular mean, where
    ``Graph.from_edges`` and ``read_edges`` would add them up.

    Examples
    --------
    >>> offset_graph(["a", "a"], ["b", "b"], [-0.1, 0.3]).adjacency.data.round(3)
    array([0.1])
    """
    cosine, sine = (
        Graph.from_edges(sources, targets, part(offsets), directed=True, nodes=nodes)
        for part in (np.cos, np.sin)
    )
    sine.adjacency.data = np.arctan2(sine.adjacency.data, cosine.adjacency.data) % TURN
    sine.repeats = False
    return sine


def read_offsets(given: GraphLike) -> tuple[Graph, Offsets]:
    """Check a graph, and list its measurements, less self-loops and mirror images."""
    graph = as_graph(given)
    edges = graph.adjacency.tocoo()
    if graph.repeats:
        raise ValueError(
            "an edge is listed twice, and its offsets would be added up; "
            "build the graph with offset_graph, which averages them"
        )
    source, target = np.array(edges.coords, np.int64)
    offsets = Offsets(graph.n_nodes, source, target, edges.data)
    offsets = offsets.select(source != target)
    if not len(offsets.angle):
        raise ValueError(
            "the graph is empty: no edge joins two different nodes; to measure an "
            "offset of zero, store it in a sparse matrix, or write it as 2π"
        )
    if (largest := abs(offsets.angle).max()) > 2 * TURN:
        raise ValueError(
            f"offsets must be in radians, but one is {largest:g}; convert degrees "
            "with numpy.radians, or reduce larger angles modulo 2π"
        )
    # Only 0 and π are their own opposites.
    symmetric = not (graph.adjacency != graph.adjacency.T).nnz
    if symmetric and abs(np.sin(offsets.angle)).max() > ROUNDING:
        raise ValueError(
            "the graph is undirected, so an offset could be θi − θj or θj − θi; "
            "if it came from a file or a list of edges, pass directed=True"
        )
    numbers = offsets.matrix(np.arange(1, len(offsets.angle) + 1))
    reverse = numbers[offsets.target, offsets.source] - 1
    mirrors = abs(wrap(offsets.angle + offsets.angle[reverse])) < ROUNDING
    copies = mirrors & (reverse >= 0) & (offsets.source > offsets.target)
    return graph, offsets._replace(angle=offsets.angle % TURN).select(~copies)


class Synchronizer(BaseEstimator):
    """The shared manners of the synchronisation estimators.

    ``fit(graph)`` takes a ``Graph`` or anything that ``as_graph`` converts. The weight
    of the edge i → j measures θ_i − θ_j, in radians, and a stored zero is a
    measurement. The two directions of a pair count as two measurements, unless one
    mirrors the other. Self-loops are ignored.

    ``angles_`` is in [0, 2π), by node name: a Series for one group, and otherwise a
    DataFrame with a column for each. Each group, in each connected component, is found
    only up to a rotation, so the angle of an isolated node means nothing.
    """

    n_groups: int = 1
    random_state: Seed = None
    angles_: pd.Series | pd.DataFrame

    def fit(self, graph: GraphLike, y: None = None) -> Self:
        """Estimate the angles; ``y`` is ignored."""
        graph, offsets = self._validate(graph)
        rng = np.random.default_rng(self.random_state)
        return self._set_angles(graph, self._solve(offsets, rng))

    def fit_predict(self, graph: GraphLike, **options: Any) -> pd.Series | pd.DataFrame:
        """Fit, and return ``angles_``."""
        return self.fit(graph, **options).angles_

    def _solve(self, offsets: Offsets, rng: np.random.Generator) -> np.ndarray:
        """Return a row of angles for each group."""
        raise NotImplementedError

    def _validate(self, graph: GraphLike) -> tuple[Graph, Offsets]:
        for name in ("n_groups", "n_init", "max_iter", "max_epochs", "width", "n_hops"):
            check_count(name, getattr(self, name, 1))
        return read_offsets(graph)

    def _set_angles(self, graph: Graph, angles: np.ndarray) -> Self:
        # Twice, because a tiny negative number first rounds up to 2π.
        table = pd.DataFrame(np.atleast_2d(angles).T % TURN % TURN, graph.nodes)
        self.angles_ = table[0].rename("angle") if self.n_groups == 1 else table
        return self
