"""What a signed, directed graph says about a pair of nodes."""

from collections.abc import Callable

import numba
import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

MAX_DEGREE = 1000  # a walk through a larger hub says little, and costs the most
RANK = 16
# How many positive and negative edges join two nodes, by the bits of their ties.
_N_EDGES = np.array([[(t & m).bit_count() for m in (5, 10)] for t in range(16)], "f4")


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
    return _from_larger_end(_count_triads, _ties(adjacency), pairs)


def walk_weights(adjacency: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    r"""Sum the walks source – a – b – target, each weighted by :math:`1 / (d_a d_b)`.

    Here d is 5 plus the number of neighbours. Walks through a node with over 1,000
    neighbours are left out.

    Returns
    -------
    array of shape (n_pairs, 2, 4, 4)
        By the sign (+, −) of the edge between a and b, in either direction; by the
        source's tie to a; and by the target's tie to b, as in :func:`triad_counts`.
    """
    return _from_larger_end(_sum_walks, _ties(adjacency), pairs)


class PairFeatures:
    """Describe pairs of nodes by their ends and by the graph between them.

    Calling it with rows of (source, target) positions returns, for each:

    - of both ends, for the edges given and the edges received: counts by sign and by
      reciprocity; the weights' sums, mean and extremes; the node's term in an additive
      fit of the edges; and the degrees and habits of the nodes at the far ends;
    - the 16 :func:`triad_counts` and the :func:`walk_weights`, with their totals
      and their balance of signs;
    - the pair's entries in a rank-16 approximation of the degree-normalised signs.

    The graph must have no self-loops, and should not hold the pairs' own edges.
    """

    def __init__(self, adjacency: sparse.csr_array, seed: int = 0) -> None:
        signs, n = edge_signs(adjacency), adjacency.shape[0]
        self.ties, self.table = _ties(signs), _node_table(adjacency)
        self.scale = (np.diff(self.ties.indptr) + 5.0) ** -0.5
        scale = sparse.diags_array(self.scale)
        left, values, right = randomized_svd(
            scale @ signs @ scale, min(RANK, n), n_iter=3, random_state=seed
        )
        factors = np.stack([left, right.T], axis=1) * np.sqrt(values)
        self.factors = factors.astype(np.float32)

    def __call__(self, pairs: np.ndarray) -> np.ndarray:
        source, target = self.table[pairs.T]
        scale = self.scale[pairs].prod(axis=1)
        triads = _from_larger_end(_count_triads, self.ties, pairs)
        walks = _from_larger_end(_sum_walks, self.ties, pairs)
        walks *= scale[:, None, None, None]
        n_triads, total = triads.sum(axis=(1, 2)), walks.sum(axis=(1, 2, 3)) + 1e-4
        sign, by_ties = np.array([1, -1, 1, -1], np.float32), walks.sum(axis=1)
        first, last = by_ties.sum(axis=2), by_ties.sum(axis=1)
        left, right = self.factors[pairs.T]
        columns = [
            source,
            target,
            source[:, :_N_COMPARED] - target[:, :_N_COMPARED],
            triads,
            n_triads,
            n_triads * scale,
            triads @ sign @ sign / (n_triads + 1),
            by_ties,
            walks.reshape(-1, 2, 2, 2, 2, 2).sum(axis=(2, 4)),  # by the three signs
            np.log(total / 1e-4),
            walks[:, 1].sum(axis=(1, 2)) / total,
            (walks[:, 0] - walks[:, 1]) @ sign @ sign / total,
            *(x[:, 1::2] / (x[:, ::2] + x[:, 1::2] + 1e-4) for x in (first, last)),
            np.einsum("pak,pbk->pab", left, right),
        ]
        return np.hstack([x.reshape(len(pairs), -1) for x in columns], dtype=np.float32)


_N_COMPARED = 6  # the node table's first columns, which are also given as differences


def _node_table(adjacency: sparse.csr_array) -> np.ndarray:
    """Return a row for each node. Side 0 is its edges out, and side 1 its edges in."""
    n, edges = adjacency.shape[0], adjacency.tocoo()
    ends, weight, negative = edges.coords, edges.data, edges.data < 0
    keys = [i.astype(np.int64) * n + j for i, j in (ends, ends[::-1])]
    one_way = ~np.isin(keys[0], keys[1], assume_unique=True)
    degree = [np.bincount(end, minlength=n) for end in ends]

    def total(side: int, values: np.ndarray) -> np.ndarray:
        return np.bincount(ends[side], values, n)

    def mean(side: int, values: np.ndarray, among: np.ndarray | int = 1) -> np.ndarray:
        """Average over a node's edges and one typical edge, which steadies few."""
        among = np.broadcast_to(among, values.shape)
        typical = values.sum() / max(len(values), 1)
        return (total(side, values * among) + typical) / (total(side, among) + 1)

    hostility = [mean(side, negative) for side in (0, 1)]
    aloofness = [mean(side, one_way) for side in (0, 1)]
    size = np.log1p(degree[0] + degree[1])
    columns = [size, np.log1p(degree[0]) - np.log1p(degree[1]), *hostility]
    columns += [mean(0, weight), mean(1, weight), *aloofness, degree[0] - degree[1]]
    for side, far in enumerate(ends[::-1]):
        for among in ~negative, negative:
            extreme = np.zeros(n)
            np.maximum.at(extreme, ends[side], abs(weight) * among)
            columns += [total(side, x * among) for x in (1.0, one_way, abs(weight))]
            columns += [extreme, *(mean(side, x[far], among) for x in hostility)]
        columns += [mean(side, x[far]) for x in (size, *aloofness)]
    # Ridge fits of value = giver + receiver: a harsh giver's blame counts for less.
    for values in negative, weight, one_way:
        centred, giver = values - values.sum() / max(len(values), 1), np.zeros(n)
        for _ in range(5):
            receiver = total(1, centred - giver[ends[0]]) / (degree[1] + 2)
            giver = total(0, centred - receiver[ends[1]]) / (degree[0] + 2)
        columns += [giver, receiver]
    return np.column_stack(columns).astype(np.float32)


def _ties(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Return a matrix in whose entries bit t is set for a tie of type t."""
    codes = edge_signs(adjacency)
    codes.data = np.where(codes.data > 0, 1, 2).astype(np.int8)
    return codes + 4 * codes.T


def _from_larger_end(
    kernel: Callable[..., np.ndarray], ties: sparse.csr_array, pairs: np.ndarray
) -> np.ndarray:
    """Run a kernel on the pairs, grouped by their end of larger degree, the hub."""
    degree = np.diff(ties.indptr)[pairs]
    swapped = degree[:, 0] < degree[:, 1]
    hubs, others = np.where(swapped[:, None], pairs[:, ::-1], pairs).T.astype(np.int64)
    rows = ties.indptr.astype(np.int64), ties.indices.astype(np.int32), ties.data
    result = kernel(*rows, hubs.copy(), others.copy(), np.argsort(hubs))
    result[swapped] = result[swapped].swapaxes(-1, -2)
    return result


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


@numba.njit(cache=True)
def _sum_walks(
    indptr: np.ndarray,
    indices: np.ndarray,
    ties: np.ndarray,
    hubs: np.ndarray,
    others: np.ndarray,
    order: np.ndarray,
) -> np.ndarray:
    """Take two steps from each hub once, and meet them from the other ends."""
    degree = np.diff(indptr)
    sums = np.zeros((len(hubs), 2, 4, 4), dtype=np.float32)
    reached = np.zeros((len(degree), 2, 4), dtype=np.float32)
    owner = np.full(len(degree), -1, dtype=np.int32)  # the hub that a row is about
    hub = -1
    for pair in order:
        if hubs[pair] != hub:
            hub = hubs[pair]
            for first in range(indptr[hub], indptr[hub + 1]):
                a = indices[first]
                for tie in range(4):
                    if ties[first] >> tie & 1 and degree[a] <= MAX_DEGREE:
                        weight = np.float32(1 / (degree[a] + 5))
                        for edge in range(indptr[a], indptr[a + 1]):
                            b, both = indices[edge], ties[edge]
                            if owner[b] != hub:
                                owner[b], reached[b] = hub, 0
                            reached[b, 0, tie] += weight * _N_EDGES[both, 0]
                            reached[b, 1, tie] += weight * _N_EDGES[both, 1]
        for last in range(indptr[others[pair]], indptr[others[pair] + 1]):
            b = indices[last]
            if owner[b] != hub or degree[b] > MAX_DEGREE:
                continue
            weight = np.float32(1 / (degree[b] + 5))
            for tie in range(4):
                if ties[last] >> tie & 1:
                    for sign, k in np.ndindex(2, 4):
                        sums[pair, sign, k, tie] += weight * reached[b, sign, k]
    return sums
