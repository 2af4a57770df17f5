"""Block models whose clusters show in the directions of the edges."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from thesislib.generators.blocks import (
    block_sizes,
    check_rates,
    largest_component,
    random_rows,
)
from thesislib.graph import Graph, GraphLike, Seed, as_graph
from thesislib.graph.operators import pair_keys

STRUCTURES = ("cycle", "path", "complete", "star")


def flow_pattern(
    structure: str, n_clusters: int, *, ambient: bool = False, random_state: Seed = None
) -> np.ndarray:
    """Return a meta-graph: +1 where cluster k sends to l, -1 where it receives.

    Parameters
    ----------
    structure : {"cycle", "path", "complete", "star"}
        In "complete" every pair has a direction, drawn at random. The centre of a
        star is cluster ``(n_clusters - 1) // 2``; it sends to the odd clusters and
        receives from the even ones.
    n_clusters : int
    ambient : bool
        Make the last cluster one of bystanders, whose edges point either way.
    random_state : int or numpy.random.Generator, optional

    Examples
    --------
    >>> flow_pattern("path", 3).astype(int)
    array([[ 0,  1,  0],
           [-1,  0,  1],
           [ 0, -1,  0]])
    """
    if structure not in STRUCTURES:
        raise ValueError(f"structure must be one of {STRUCTURES}, not {structure!r}")
    size, fewest = n_clusters - ambient, 3 if structure in ("cycle", "star") else 2
    if size < fewest:
        raise ValueError(f"a {structure} needs {fewest} clusters that are not ambient")
    sends = np.eye(size, k=1)
    if structure == "cycle":
        sends[-1, 0] = 1
    elif structure == "complete":
        rng = np.random.default_rng(random_state)
        sends = np.triu(rng.choice([-1.0, 1.0], (size, size)))
    elif structure == "star":
        sends = np.zeros((size, size))
        sends[(n_clusters - 1) // 2] = np.resize([-1, 1], size)
    return np.pad(sends - sends.T, (0, int(ambient)))


def dsbm(
    n_nodes: int,
    n_clusters: int,
    p: float,
    *,
    structure: str = "cycle",
    ambient: bool = False,
    noise: float = 0.0,
    size_ratio: float = 1.0,
    thesis_sizes: bool = False,
    repair: bool = True,
    random_state: Seed = None,
) -> tuple[Graph, pd.Series]:
    """Sample a directed stochastic block model.

    An edge that follows the meta-graph appears with probability ``p * (1 - noise)``,
    one against it with ``p * noise``, and any other with ``p / 2``. So every pair of
    nodes has ``p`` edges on average, and only the directions tell the clusters apart.

    ``structure`` and ``ambient`` are those of ``flow_pattern``. The other parameters
    and the results are those of ``sdsbm``.

    Examples
    --------
    >>> dsbm(2, 2, p=1, structure="path", repair=False, random_state=0)[0]
    Graph(2 nodes, 1 edges, directed)
    """
    check_rates(p, noise)
    rng = np.random.default_rng(random_state)
    pattern = flow_pattern(structure, n_clusters, ambient=ambient, random_state=rng)
    return sdsbm(
        n_nodes,
        0.5 + (0.5 - noise) * pattern,
        p,
        size_ratio=size_ratio,
        thesis_sizes=thesis_sizes,
        repair=repair,
        random_state=rng,
    )


def signed_meta_graph(n_clusters: int, direction_noise: float = 0.0) -> np.ndarray:
    """Return He's meta-graph F₁(γ) for three clusters, or F₂(γ) for four.

    Cluster 0 is a team, 1 its fans and 2 a rival's fans. Cluster 3 dislikes them
    all, and is ignored by them. Rows are sources.

    Examples
    --------
    >>> signed_meta_graph(3, 0.25)[0]
    array([ 0.5 ,  0.25, -0.25])
    """
    if n_clusters not in (3, 4) or not 0 <= direction_noise <= 1:
        raise ValueError("n_clusters must be 3 or 4, and direction_noise in [0, 1]")
    rare, common = direction_noise, 1 - direction_noise
    matrix = [
        [0.5, rare, -rare, -rare],
        [common, 0.5, -0.5, -rare],
        [-common, -0.5, 0.5, -rare],
        [-common, -common, -common, 0.5],
    ]
    return np.array(matrix)[:n_clusters, :n_clusters]


def sdsbm(
    n_nodes: int,
    meta_graph: ArrayLike,
    p: float,
    *,
    noise: float = 0.0,
    size_ratio: float = 1.0,
    thesis_sizes: bool = False,
    repair: bool = True,
    random_state: Seed = None,
) -> tuple[Graph, pd.Series]:
    """Sample a signed directed stochastic block model.

    Each edge from cluster k to cluster l appears with probability
    ``p * abs(meta_graph[k, l])``, and takes that entry's sign. Each sign is then
    flipped with probability ``noise``. There are no self-loops.

    Parameters
    ----------
    n_nodes : int
    meta_graph : array of shape (n_clusters, n_clusters)
        Entries in [-1, 1], such as those of ``signed_meta_graph``.
    p, noise : float
    size_ratio : float
        The size of the largest cluster over that of the smallest.
    thesis_sizes : bool
        Round the sizes as He does; see ``block_sizes``.
    repair : bool
        As in He's experiments, keep only the largest component, and drop nodes with
        fewer than two edges until none is left.
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    graph : Graph
    labels : pandas.Series
        The planted clusters, which are shuffled over the nodes.
    """
    check_rates(p, noise)
    rates = np.asarray(meta_graph, dtype=float)
    peak = abs(rates).max(initial=0)
    if rates.ndim != 2 or len(rates) != len(rates.T) or not 0 < peak <= 1:
        raise ValueError("meta_graph must be square, within [-1, 1] and not all zero")
    rng = np.random.default_rng(random_state)
    sizes = block_sizes(n_nodes, len(rates), size_ratio, thesis_sizes)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    nodes = np.arange(n_nodes)

    # Sample every ordered pair at the highest rate, then thin each block to its own.
    edges = random_rows(np.full(n_nodes, n_nodes), p * peak, rng)
    sources = np.repeat(nodes, np.diff(edges.indptr))
    rate = rates.ravel()[labels[sources] * len(rates) + labels[edges.indices]]
    kept = (peak * rng.random(edges.nnz) < abs(rate)) & (sources != edges.indices)
    edges.data = np.sign(rate) * kept
    edges.eliminate_zeros()
    if noise:
        edges.data[rng.random(edges.nnz) < noise] *= -1
    if repair:
        edges, nodes = _core(edges)
    graph = Graph(edges, nodes, directed=True)
    return graph, pd.Series(labels[nodes], graph.nodes, name="cluster")


def _core(edges: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    nodes, kept = np.arange(edges.shape[0]), largest_component(edges)
    while len(kept):
        if len(kept) < len(nodes):
            edges, nodes = edges[kept][:, kept], nodes[kept]
        degree = np.diff(edges.indptr) + np.bincount(edges.indices, minlength=len(kept))
        kept = np.flatnonzero(degree >= 2)
        if len(kept) == len(nodes):
            return edges, nodes
    raise ValueError("the graph is too sparse to repair; raise p, or pass repair=False")


def shuffle_directions(graph: GraphLike, random_state: Seed = None) -> Graph:
    """Swap the two directions of each pair of nodes, on the toss of a coin.

    Who is joined, how heavily and how lopsidedly all stay. Any flow between groups is
    destroyed, so a method's score on the result is what it finds in noise.
    """
    graph = as_graph(graph)
    edges = graph.adjacency.tocoo()
    pairs, pair_of = np.unique(pair_keys(edges), return_inverse=True)
    swapped = (np.random.default_rng(random_state).random(len(pairs)) < 0.5)[pair_of]
    rows, columns = np.where(swapped, edges.coords[::-1], edges.coords)
    matrix = sparse.coo_array((edges.data, (rows, columns)), edges.shape)
    return Graph(matrix, graph.nodes, directed=graph.directed)
