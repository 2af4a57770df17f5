"""Scores of how one-sided the flow between clusters is (He, section 3.3.1)."""

from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from thesislib.graph import GraphLike, as_graph
from thesislib.graph.checks import check_count

NORMALIZATIONS = ("vol_sum", "vol_min", "vol_max", "plain")
SELECTIONS = ("sort", "std", "naive")
MAX_CLUSTERS = 5000  # the flow matrix is dense


def cluster_flows(graph: GraphLike, labels: ArrayLike) -> pd.DataFrame:
    """Return the total weight from each cluster (rows) to each cluster (columns).

    There may be at most 5,000 clusters.

    Examples
    --------
    >>> cluster_flows([[0, 1, 2], [0, 0, 3], [1, 0, 0]], [0, 0, 1]).to_numpy()
    array([[1., 5.],
           [1., 0.]])
    """
    graph = as_graph(graph)
    check_flows(graph.adjacency)
    codes, names = pd.factorize(graph.align(labels, "labels"), sort=True)
    if (codes < 0).any():
        raise ValueError("labels has missing values")
    if len(names) > MAX_CLUSTERS:
        raise ValueError(f"{len(names)} clusters are over the limit of {MAX_CLUSTERS}")
    members = sparse.eye_array(len(names), format="csr")[codes]
    flows = (members.T @ (graph.adjacency @ members)).toarray()
    return pd.DataFrame(flows, pd.Index(names, name="from"), pd.Index(names, name="to"))


def imbalance(
    graph: GraphLike,
    labels: ArrayLike,
    n_pairs: int | None = None,
    *,
    normalization: str = "vol_sum",
    selection: str = "sort",
) -> float:
    r"""Return the mean imbalance of chosen pairs of clusters, between 0 and 1.

    With :math:`W_{kl}` the weight from cluster k to l, and :math:`V_k` the weight
    into and out of the nodes of k, a pair's default score is

    .. math:: \frac{2\,|W_{kl} - W_{lk}|}{V_k + V_l}.

    Random directions score above 0, more so for clusters that were fitted to them.
    Compare with ``held_out_imbalance``.

    Parameters
    ----------
    graph : Graph or anything that ``as_graph`` converts
    labels : array, Series or dict
    n_pairs : int, optional
        The thesis's β. By default, as many pairs as ``labels`` has clusters, if so
        many exist. A larger number than exists counts the missing pairs as 0.
    normalization : {"vol_sum", "vol_min", "vol_max", "plain"}
        See :numref:`tab-flow-objectives`.
    selection : {"sort", "std", "naive"}
        The ``n_pairs`` best pairs; those whose net flow exceeds three standard
        deviations of unit-weight edges with random directions, if any does; or all
        that have a net flow.

    Examples
    --------
    >>> imbalance([[0, 3], [1, 0]], [0, 1])
    0.5
    """
    check_objective(n_pairs, normalization, selection)
    flows = cluster_flows(graph, labels).to_numpy()
    scores = pair_imbalances(flows, normalization)
    weights = pair_weights(flows, scores, n_pairs=n_pairs, selection=selection)
    return float((scores * weights).sum())


def held_out_imbalance(
    seen: GraphLike, unseen: GraphLike, labels: ArrayLike, n_pairs: int | None = None
) -> float:
    """Return the default imbalance on edges that played no part in the clustering.

    The pairs, and the direction expected of each, come from ``seen``. A pair whose
    net flow in ``unseen`` runs the other way counts against the score, so clusters
    that fit only noise score 0 on average. The two graphs are those of ``split_edges``.
    """
    check_objective(n_pairs)
    before, after = (cluster_flows(part, labels).to_numpy() for part in (seen, unseen))
    weights = pair_weights(before, pair_imbalances(before), n_pairs=n_pairs)
    agreement = np.sign(before - before.T) * np.sign(after - after.T)
    return float((weights * agreement * pair_imbalances(after)).sum())


def direction_accuracy(seen: GraphLike, unseen: GraphLike, labels: ArrayLike) -> float:
    """Return the share of ``unseen``'s weight that follows the net flow in ``seen``.

    Edges within a cluster, or between two with no net flow, count half.
    """
    before, after = (cluster_flows(part, labels).to_numpy() for part in (seen, unseen))
    return float(0.5 + (np.sign(before - before.T) * after).sum() / (2 * after.sum()))


def pair_imbalances(
    flows: Any, normalization: str = "vol_sum", xp: ModuleType = np
) -> Any:
    """Return the score of every pair, given the flows between the clusters.

    ``xp`` is the library that ``flows`` belongs to: NumPy or torch.
    """
    net, both = abs(flows - flows.T), flows + flows.T
    volume = both.sum(1)
    floor = 1e-12 * volume.sum().item() or 1.0  # an empty cluster scores 0, not NaN
    if normalization == "vol_sum":
        return 2 * net / (volume + volume[:, None]).clip(min=floor)
    if normalization == "vol_max":
        return net / xp.maximum(volume, volume[:, None]).clip(min=floor)
    plain = net / both.clip(min=floor)
    if normalization == "plain":
        return plain
    smaller = xp.minimum(volume, volume[:, None])
    return plain * smaller / xp.triu(smaller, 1).max().clip(min=floor)


def pair_weights(
    flows: np.ndarray,
    scores: np.ndarray,
    *,
    n_pairs: int | None = None,
    selection: str = "sort",
) -> np.ndarray:
    """Return each pair's weight in the mean, above the diagonal."""
    net = np.triu(flows - flows.T)
    chosen = net != 0
    if selection == "sort":
        n_pairs = n_pairs or default_pairs(len(flows))
        candidates = np.flatnonzero(chosen)
        chosen.flat[candidates[np.argsort(-scores.flat[candidates])[n_pairs:]]] = False
        return chosen / n_pairs
    significant = abs(net) > 3 * np.sqrt(flows + flows.T)
    if selection == "std" and significant.any():
        chosen = significant
    return chosen / max(chosen.sum(), 1)


def default_pairs(n_clusters: int) -> int:
    """Return the number of pairs in a cycle through all the clusters."""
    return n_clusters if n_clusters > 2 else 1


def check_flows(adjacency: sparse.csr_array) -> None:
    """Raise if a weight is negative."""
    if adjacency.min() < 0:
        raise ValueError(
            "a flow cannot be negative, but the graph has negative weights; pass their "
            "absolute values, or cluster a signed directed graph with MSGNN"
        )


def check_objective(
    n_pairs: int | None, normalization: str = "vol_sum", selection: str = "sort"
) -> None:
    """Raise unless the three name one of the twelve objectives."""
    if n_pairs is not None:
        check_count("n_pairs", n_pairs)
    for name, value, choices in [
        ("normalization", normalization, NORMALIZATIONS),
        ("selection", selection, SELECTIONS),
    ]:
        if value not in choices:
            raise ValueError(f"{name} must be one of {choices}, not {value!r}")
