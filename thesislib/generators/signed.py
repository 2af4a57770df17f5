"""Undirected block models whose clusters show only in the signs."""

import numpy as np
import pandas as pd
from scipy import sparse

from thesislib.generators.blocks import (
    block_sizes,
    check_rates,
    largest_component,
    random_rows,
)
from thesislib.graph import Graph, Seed


def faction_pattern(n_clusters: int) -> np.ndarray:
    """Return the SSBM's expected signs: +1 within a cluster, -1 between two."""
    return 2.0 * np.eye(n_clusters) - 1


def polarized_pattern(n_clusters: int) -> np.ndarray:
    """Return the POL-SSBM's expected signs: rival pairs, indifferent to all others.

    With an odd number of clusters, cluster 0 is the ambient one.

    Examples
    --------
    >>> polarized_pattern(3).astype(int)
    array([[ 0,  0,  0],
           [ 0,  1, -1],
           [ 0, -1,  1]])
    """
    pairs = np.kron(np.eye(n_clusters // 2), faction_pattern(2))
    return np.pad(pairs, (n_clusters % 2, 0))


def ssbm(
    n_nodes: int,
    n_clusters: int,
    p: float,
    *,
    noise: float = 0.0,
    size_ratio: float = 1.0,
    thesis_sizes: bool = False,
    repair: bool = True,
    random_state: Seed = None,
) -> tuple[Graph, pd.Series]:
    """Sample a signed stochastic block model.

    Each pair of nodes is joined with probability ``p``, by +1 within a cluster and
    by -1 between clusters. Each sign is then flipped with probability ``noise``.

    Parameters
    ----------
    n_nodes, n_clusters : int
    p, noise : float
    size_ratio : float
        The size of the largest cluster over that of the smallest.
    thesis_sizes : bool
        Round the sizes as He does; see ``block_sizes``.
    repair : bool
        As in He's experiments, keep only the largest component, and give nodes of
        degree 1 or 2 random edges up to degree 3.
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    graph : Graph
    labels : pandas.Series
        The planted clusters, which are shuffled over the nodes.

    Examples
    --------
    >>> ssbm(6, 2, p=1, random_state=0)[0]
    Graph(6 nodes, 15 edges, undirected)
    """
    sizes = block_sizes(n_nodes, n_clusters, size_ratio, thesis_sizes)
    pattern = faction_pattern(n_clusters)
    return _signed_block_model(sizes, pattern, p, noise, repair, random_state)


def polarized_ssbm(
    n_nodes: int,
    n_communities: int,
    p: float,
    *,
    community_size: int,
    noise: float = 0.0,
    size_ratio: float = 1.0,
    thesis_sizes: bool = False,
    repair: bool = True,
    random_state: Seed = None,
) -> tuple[Graph, pd.Series]:
    """Sample two-cluster SSBMs planted in a graph of random signs (POL-SSBM).

    The ``n_communities`` SSBMs have ``community_size`` nodes on average. All other
    nodes are ambient, with label 0; community c holds clusters 2c + 1 and 2c + 2.
    Every pair is joined with the same probability, so density gives nothing away.
    ``size_ratio`` applies both among communities and within each. The other
    parameters and the results are those of ``ssbm``.
    """
    n_polarized = n_communities * community_size
    if n_polarized > n_nodes:
        raise ValueError(f"the communities need {n_polarized} nodes, not {n_nodes}")
    communities = block_sizes(n_polarized, n_communities, size_ratio, thesis_sizes)
    halves = [block_sizes(size, 2, size_ratio, thesis_sizes) for size in communities]
    sizes = np.concatenate([[n_nodes - n_polarized], *halves])
    pattern = polarized_pattern(len(sizes))
    return _signed_block_model(sizes, pattern, p, noise, repair, random_state)


def _signed_block_model(
    sizes: np.ndarray,
    pattern: np.ndarray,
    p: float,
    noise: float,
    repair: bool,
    random_state: Seed,
) -> tuple[Graph, pd.Series]:
    check_rates(p, noise)
    rng = np.random.default_rng(random_state)
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    nodes = np.arange(len(labels))
    edges = random_rows(nodes, p, rng)  # the lower triangle
    if repair:
        nodes = largest_component(edges)
        labels = labels[nodes]
        edges = _raise_degrees(edges[nodes][:, nodes], 3, rng)
    edges = edges.tocoo()
    friendly = 0.5 + (0.5 - noise) * pattern[labels[edges.row], labels[edges.col]]
    edges.data = np.where(rng.random(edges.nnz) < friendly, 1.0, -1.0)
    graph = Graph(edges + edges.T, nodes)
    return graph, pd.Series(labels, graph.nodes, name="cluster")


def _raise_degrees(
    edges: sparse.csr_array, minimum: int, rng: np.random.Generator
) -> sparse.csr_array:
    """Add random edges, each stored once, until no degree is below ``minimum``."""
    n_nodes = edges.shape[0]
    while True:
        degree = edges.sum(axis=0) + edges.sum(axis=1)
        short = np.flatnonzero(degree < min(minimum, n_nodes - 1))
        if not short.size:
            return edges
        partners = (short + rng.integers(1, n_nodes, short.size)) % n_nodes
        pairs = np.maximum(short, partners), np.minimum(short, partners)
        edges = (
            edges + sparse.csr_array((np.ones(short.size), pairs), edges.shape)
        ).sign()
