"""The ``Graph`` type and conversions into it."""

from collections.abc import Iterable
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from thesislib.graph.operators import symmetrize

GraphLike: TypeAlias = Any  # whatever as_graph accepts
Seed: TypeAlias = int | np.random.Generator | None


class Graph:
    """A weighted graph with named nodes.

    Parameters
    ----------
    adjacency : array or sparse array of shape (n_nodes, n_nodes)
        ``adjacency[i, j]`` is the weight of the edge i → j. It is copied.
    nodes : sequence, optional
        A distinct name for each row. The default is 0, 1, 2, ...
    directed : bool, optional
        By default, a graph is directed unless its matrix is symmetric.

    Attributes
    ----------
    adjacency : scipy.sparse.csr_array
        Float weights. Stored zeros are kept; signed methods ignore them.
    nodes : pandas.Index
    directed : bool
    repeats : bool
        Whether some edge was given more than once, and its weights added up.

    Examples
    --------
    >>> Graph([[0, -1], [-1, 0]], nodes=["cat", "dog"])
    Graph(2 nodes, 1 edges, undirected)
    """

    def __init__(
        self,
        adjacency: ArrayLike | sparse.sparray,
        nodes: Iterable[Any] | None = None,
        *,
        directed: bool | None = None,
    ) -> None:
        matrix: Any = adjacency if sparse.issparse(adjacency) else np.asarray(adjacency)
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(
                f"an adjacency matrix must be square, not of shape {matrix.shape}; "
                "for a list of edges use Graph.from_edges"
            )
        if matrix.shape[0] == 0:
            raise ValueError("the graph is empty: it has no nodes")
        if matrix.dtype.kind not in "biuf":
            raise ValueError(f"weights must be real numbers, not {matrix.dtype}")
        n_listed = getattr(matrix, "nnz", 0)
        self.adjacency = sparse.csr_array(matrix.astype(np.float64))
        self.adjacency.sum_duplicates()
        self.repeats = n_listed > self.adjacency.nnz
        self.nodes = _index(range(matrix.shape[0]) if nodes is None else nodes)
        self._check()

        # Correlation matrices are often symmetric only up to rounding.
        gap = abs(self.adjacency - self.adjacency.T).max()
        rounding = 1e-6 if matrix.dtype == np.float32 else 1e-12
        symmetric = gap <= rounding * abs(self.adjacency).max()
        if symmetric and gap:
            self.adjacency = symmetrize(self.adjacency)
        if directed is False and not symmetric:
            raise ValueError("directed=False needs a symmetric adjacency matrix")
        self.directed = bool(not symmetric if directed is None else directed)

    def _check(self) -> None:
        if len(self.nodes) != self.n_nodes:
            raise ValueError(f"{len(self.nodes)} names given for {self.n_nodes} nodes")
        if self.nodes.has_duplicates:
            repeated = self.nodes[self.nodes.duplicated()][0]
            raise ValueError(f"the node name {repeated!r} is used twice")
        if not np.isfinite(self.adjacency.data).all():
            edges = self.adjacency.tocoo()
            bad = np.argmin(np.isfinite(edges.data))
            source, target = self.nodes[[edges.row[bad], edges.col[bad]]]
            raise ValueError(
                f"the edge {source!r} → {target!r} has weight {edges.data[bad]}; "
                "NaN and infinite weights are not allowed"
            )

    @classmethod
    def from_edges(
        cls,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        directed: bool = False,
        nodes: Iterable[Any] | None = None,
    ) -> Self:
        """Build a graph from the names at each end of each edge.

        Repeated edges add up; in an undirected graph so do (a, b) and (b, a).
        Nodes come in order of first appearance, unless ``nodes`` lists them,
        which is also how to include isolated ones.

        Examples
        --------
        >>> Graph.from_edges(["a", "b"], ["b", "a"], [1, 2]).adjacency.toarray()
        array([[0., 3.],
               [3., 0.]])
        """
        starts, ends = _index(sources), _index(targets)
        n_edges = len(starts)
        values = np.ones(n_edges) if weights is None else np.asarray(weights, float)
        if not n_edges == len(ends) == len(values):
            raise ValueError("sources, targets and weights must have equal lengths")
        interleaved = np.arange(2 * n_edges).reshape(2, -1).T.ravel()
        names = starts.append(ends)[interleaved]
        if names.hasnans:
            raise ValueError("an edge has a missing node name")
        if nodes is None:
            codes, index = names.factorize()
        else:
            index = _index(nodes)
            codes = index.unique().get_indexer(names)
            if (codes < 0).any():
                raise ValueError(f"{names[codes.argmin()]!r} is not among the nodes")
        rows, columns = codes[::2], codes[1::2]
        if not directed:
            mirror = rows != columns
            rows, columns = np.r_[rows, columns[mirror]], np.r_[columns, rows[mirror]]
            values = np.r_[values, values[mirror]]
        matrix = sparse.coo_array((values, (rows, columns)), shape=(len(index),) * 2)
        return cls(matrix, index, directed=directed)

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return self.adjacency.shape[0]

    @property
    def n_edges(self) -> int:
        """The number of edges; an undirected edge counts once."""
        return (self.adjacency if self.directed else sparse.triu(self.adjacency)).nnz

    def align(self, values: Any, name: str, fill: int | None = None) -> np.ndarray:
        """Return per-node values as an array in the graph's order.

        A dict, Series or DataFrame is matched by node name, and anything else by
        position. Nodes left out get ``fill``, or raise an error if it is None.
        ``name`` is what error messages call the values.
        """
        if isinstance(values, dict):
            values = pd.Series(list(values.values()), index=_index(values))
        if isinstance(values, pd.Series | pd.DataFrame):
            if values.index.has_duplicates:
                raise ValueError(f"{name} lists a node twice")
            if (strangers := values.index[~values.index.isin(self.nodes)]).size:
                raise ValueError(
                    f"{name} is matched by node name, but its index holds "
                    f"{strangers.tolist()[0]!r}, which is not in the graph"
                )
            if fill is not None:
                values = values.astype(object).reindex(self.nodes, fill_value=fill)
                values = values.infer_objects()
            elif len(values) == self.n_nodes:
                values = values.reindex(self.nodes)
        array = values.toarray() if sparse.issparse(values) else np.asarray(values)
        if array.shape[:1] != (self.n_nodes,):
            raise ValueError(
                f"{name} has shape {array.shape}, but the graph has "
                f"{self.n_nodes} nodes"
            )
        return array

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"Graph({self.n_nodes} nodes, {self.n_edges} edges, {kind})"


def _index(names: Any) -> pd.Index:
    if not isinstance(names, np.ndarray | pd.Index | pd.Series | range):
        names = list(names)
    return pd.Index(names, name="node", tupleize_cols=False)


def as_graph(graph: GraphLike) -> Graph:
    """Convert a matrix, a NetworkX graph or a PyG ``Data`` into a ``Graph``.

    A DataFrame is an adjacency matrix with the same names on both axes.
    NetworkX weights are the ``weight`` attribute. PyG weights are ``edge_weight``,
    or else a one-column ``edge_attr``. Without any, every edge has weight 1.

    Examples
    --------
    >>> import networkx as nx
    >>> as_graph(nx.DiGraph([("a", "b"), ("b", "c")]))
    Graph(3 nodes, 2 edges, directed)
    """
    if isinstance(graph, Graph):
        return graph
    if isinstance(graph, pd.DataFrame):
        if set(graph.index) != set(graph.columns):
            raise ValueError(
                "a DataFrame must be an adjacency matrix with the same names on both "
                "axes; for a list of edges use Graph.from_edges"
            )
        return Graph(graph[graph.index].astype(float).to_numpy(), graph.index)
    # Duck typing spares everyone else the import of NetworkX and of torch.
    if hasattr(graph, "is_multigraph"):
        edges = list(graph.edges(data="weight", default=1))
        sources, targets, weights = zip(*edges, strict=True) if edges else ((), (), ())
        return Graph.from_edges(
            sources, targets, weights, directed=graph.is_directed(), nodes=graph.nodes
        )
    if hasattr(graph, "edge_index"):
        return _from_pyg(graph)
    if sparse.issparse(graph) or np.ndim(graph) > 0:
        return Graph(graph)
    raise TypeError(
        "expected a Graph, a matrix, a NetworkX graph or a PyG Data, "
        f"not {type(graph).__name__}; to load a file use read_edges or read_matches"
    )


def _from_pyg(data: Any) -> Graph:
    if data.edge_index is None:
        raise ValueError("the graph is empty: the Data has no edge_index")
    rows, columns = data.edge_index.cpu().numpy()
    given = data.edge_attr if data.edge_weight is None else data.edge_weight
    weights = np.ones(len(rows)) if given is None else given.detach().cpu().numpy()
    if weights.size != len(rows):
        raise ValueError("edge_attr has several columns; set edge_weight to one")
    shape = (data.num_nodes, data.num_nodes)
    return Graph(sparse.coo_array((weights.ravel(), (rows, columns)), shape=shape))
