"""Random comparisons of items with planted scores."""

import numpy as np
import pandas as pd

from thesislib.generators.blocks import check_rates, random_rows
from thesislib.graph import Graph, Seed, net_flow, split_signs
from thesislib.graph.checks import check_count


def ero_comparisons(
    n_nodes: int,
    *,
    p: float,
    noise: float = 0.0,
    style: str = "uniform",
    random_state: Seed = None,
) -> tuple[Graph, pd.Series]:
    """Sample the Erdős–Rényi outlier model of ranking (He, section 5.4.1).

    Each pair is compared with probability ``p``. The result is the difference of the
    two scores or, with probability ``noise``, a uniform outlier. The edge points from
    the winner to the loser, and its weight is the margin.

    Parameters
    ----------
    n_nodes : int
    p, noise : float
    style : {"uniform", "gamma"}
        Scores from U(0, 1) with outliers from U(−1, 1), or from Gamma(0.5, 1) with
        outliers from U(−2, 2).
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    graph : Graph
    scores : pandas.Series

    Examples
    --------
    >>> ero_comparisons(5, p=1, random_state=0)[0]
    Graph(5 nodes, 10 edges, directed)
    """
    check_count("n_nodes", n_nodes)
    check_rates(p, noise)
    if style not in ("uniform", "gamma"):
        raise ValueError(f"style must be 'uniform' or 'gamma', not {style!r}")
    rng = np.random.default_rng(random_state)
    scores = rng.random(n_nodes) if style == "uniform" else rng.gamma(0.5, 1, n_nodes)
    pairs = random_rows(np.arange(n_nodes), p, rng).tocoo()
    outliers = rng.uniform(-1, 1, pairs.nnz) * (1 if style == "uniform" else 2)
    clean = rng.random(pairs.nnz) >= noise
    pairs.data = np.where(clean, scores[pairs.row] - scores[pairs.col], outliers)
    graph = Graph(split_signs(net_flow(pairs.tocsr()))[0], directed=True)
    return graph, pd.Series(scores, graph.nodes, name="score")
