"""What all block models share: the blocks, and an exact O(edges) sampler."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph


def block_sizes(
    n_nodes: int, n_blocks: int, size_ratio: float = 1.0, thesis_sizes: bool = False
) -> np.ndarray:
    """Split ``n_nodes`` into sizes that grow geometrically, by ``size_ratio`` in all.

    With ``thesis_sizes``, each size is the one before times the growth, rounded down,
    and the last takes the rest (He, appendix A.2.1). With many small blocks that
    rounding compounds, and the last block can be several times too large.

    Examples
    --------
    >>> block_sizes(100, 8, size_ratio=1.5)
    array([10, 11, 11, 12, 13, 14, 14, 15])
    >>> block_sizes(100, 8, size_ratio=1.5, thesis_sizes=True)
    array([10, 10, 10, 10, 10, 10, 10, 30])
    """
    if n_blocks < 1 or not size_ratio >= 1:
        raise ValueError("the number of blocks and size_ratio must be at least 1")
    growth = size_ratio ** (1 / max(n_blocks - 1, 1))
    shares = growth ** np.arange(n_blocks)
    sizes = [int(n_nodes / shares.sum())]
    if sizes[0] < 1:
        raise ValueError(f"{n_nodes} nodes are too few for {n_blocks} such blocks")
    if not thesis_sizes:
        ends = np.rint(n_nodes * shares.cumsum() / shares.sum()).astype(int)
        return np.sort(np.diff(ends, prepend=0))
    while len(sizes) < n_blocks:
        sizes.append(int(growth * sizes[-1]))
    return np.array([*sizes[:-1], n_nodes - sum(sizes[:-1])])


def check_rates(p: float, noise: float) -> None:
    """Raise unless both are probabilities, and edges are possible."""
    if not (0 < p <= 1 and 0 <= noise <= 1):
        raise ValueError(f"p must be in (0, 1] and noise in [0, 1], not {p}, {noise}")


def random_rows(
    row_lengths: np.ndarray, p: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Fill each of a row's first ``row_lengths`` places with probability ``p``.

    The gaps between filled places are geometric, so empty ones cost nothing.
    """
    row_starts = np.concatenate([[0], np.cumsum(row_lengths)])
    n_places = int(row_starts[-1])
    chunks = [np.array([-1])]
    while chunks[-1][-1] < n_places:
        skips = rng.geometric(p, size=int(p * n_places / 4) + 16).clip(max=n_places + 1)
        chunks.append(chunks[-1][-1] + np.cumsum(skips))
    chosen = np.concatenate(chunks[1:])
    indptr = np.searchsorted(chosen, row_starts)
    columns = chosen[: indptr[-1]] - np.repeat(row_starts[:-1], np.diff(indptr))
    shape = (len(row_lengths),) * 2
    return sparse.csr_array((np.ones(len(columns)), columns, indptr), shape)


def largest_component(edges: sparse.csr_array) -> np.ndarray:
    """Return the nodes of the largest weakly connected component."""
    component = csgraph.connected_components(edges, directed=False)[1]
    return np.flatnonzero(component == np.bincount(component).argmax())
