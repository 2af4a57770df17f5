"""What a signed, directed graph says about a pair of nodes."""

import numba
import numpy as np
from scipy import sparse


def edge_signs(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Return the signs of the weights, without self-loops and stored zeros."""
    signs = sparse.csr_array(adjacency, dtype=np.float64).sign()
    return (signs - sparse.diags_array(signs.diagonal())).sorted_indices()


def triad_counts(adjacency: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """Count the third nodes that are tied to both ends of each pair, by type of tie.

    A node's tie to a third node is one of: 0, a positive edge to it; 1, a negative edge
    to it; 2, a positive edge from it; 3, a negative edge from it. A pair costs the
    smaller of its two degrees, so hubs are cheap.

    Returns
    -------
    array of shape (n_pairs, 4, 4)
        The second axis is the source's tie, and the third the target's.

    Examples
    --------
    Node 0 trusts node 2, which distrusts node 1:

    >>> path = sparse.csr_array([[0, 0, 1], [0, 0, 0], [0, -1, 0]])
    >>> np.argwhere(triad_counts(path, np.array([[0, 1]]))[0])
    array([[0, 3]])
    """
    codes = edge_signs(adjacency)
    codes.data = np.where(codes.data > 0, 1, 2).astype(np.int8)
    ties = codes + 4 * codes.T  # bit t is set for a tie of type t
    degree = np.diff(ties.indptr)[pairs]
    swapped = degree[:, 0] < degree[:, 1]
    hubs, others = np.where(swapped[:, None], pairs[:, ::-1], pairs).T.astype(np.int64)
    rows = ties.indptr.astype(np.int64), ties.indices.astype(np.int32), ties.data
    counts = _count_triads(*rows, hubs.copy(), others.copy(), np.argsort(hubs))
    counts[swapped] = counts[swapped].transpose(0, 2, 1)
    return counts


@numba.njit(cache=True)
def _count_triads(
    indptr: np.ndarray,
    indices: np.ndarray,
    ties: np.ndarray,
    hubs: np.ndarray,
    others: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Spread out each hub's ties once, and look up the other ends' neighbours there."""
    counts = np.zeros((len(hubs), 4, 4), dtype=np.float32)
    spread = np.zeros(len(indptr) - 1, dtype=np.int8)
    start = stop = 0
    for pair in order:
        hub, other = hubs[pair], others[pair]
        if (start, stop) != (indptr[hub], indptr[hub + 1]):
            spread[indices[start:stop]] = 0
            start, stop = indptr[hub], indptr[hub + 1]
            spread[indices[start:stop]] = ties[start:stop]
        for edge in range(indptr[other], indptr[other + 1]):
            tie = spread[indices[edge]]
            if tie:
                for a in range(4):
                    if tie >> a & 1:
                        for b in range(4):
                            counts[pair, a, b] += ties[edge] >> b & 1
    return counts
