"""Sparse matrices derived from an adjacency matrix. Inputs are left unchanged."""

import numpy as np
from scipy import sparse


def symmetrize(adjacency: sparse.csr_array) -> sparse.csr_array:
    r"""Return :math:`(A + A^\top)/2`, without stored zeros."""
    return sparse.csr_array((adjacency + adjacency.T) / 2)


def split_signs(
    adjacency: sparse.csr_array,
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return the non-negative parts of :math:`A = A^+ - A^-`.

    Examples
    --------
    >>> positive, negative = split_signs(sparse.csr_array([[0, 1], [-2, 0]]))
    >>> negative.toarray()
    array([[0., 0.],
           [2., 0.]])
    """
    parts = []
    for sign in (1.0, -1.0):
        part = adjacency * sign
        part.data.clip(min=0, out=part.data)
        part.eliminate_zeros()
        parts.append(part)
    return parts[0], parts[1]


def degrees(adjacency: sparse.csr_array) -> np.ndarray:
    r"""Return the absolute out-degrees :math:`\bar d_i = \sum_j |A_{ij}|`."""
    return abs(adjacency) @ np.ones(adjacency.shape[1])


def diagonal(values: np.ndarray) -> sparse.csr_array:
    """Return a sparse diagonal matrix."""
    return sparse.diags_array(values, format="csr")


def inverse(values: np.ndarray) -> np.ndarray:
    """Return ``1 / values``, with 0 where a value is 0."""
    return np.divide(1.0, values, out=np.zeros(values.shape), where=values != 0)


def symmetric_normalize(
    matrix: sparse.csr_array, degree: np.ndarray | None = None
) -> sparse.csr_array:
    """Return :math:`D^{-1/2} M D^{-1/2}`, with zero rows where the degree is 0.

    ``degree`` defaults to the matrix's own absolute degrees.
    """
    scale = inverse(np.sqrt(degrees(matrix) if degree is None else degree))
    scaled = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    scaled.data *= np.repeat(scale, np.diff(scaled.indptr)) * scale[scaled.indices]
    return scaled


def directed_normalize(
    matrix: sparse.csr_array, power: float = 0.5, lift: float = 0
) -> sparse.csr_array:
    """Divide by the root of each row's sum, and by a power of each column's.

    The sums are of absolute values, and ``lift`` is added to each.
    """
    rows, columns = (abs(matrix).sum(axis=axis) + lift for axis in (1, 0))
    return diagonal(inverse(np.sqrt(rows))) @ matrix @ diagonal(inverse(columns**power))


def pair_keys(edges: sparse.coo_array) -> np.ndarray:
    """Number each entry's pair of nodes; both directions get the same number."""
    low, high = np.sort(np.array(edges.coords, dtype=np.int64), axis=0)
    return low * edges.shape[0] + high


def random_walk(
    adjacency: sparse.csr_array, self_loop: float = 0.0
) -> sparse.csr_array:
    r"""Return :math:`A + \tau I` with each non-zero row scaled to sum to 1.

    Examples
    --------
    >>> random_walk(sparse.csr_array([[0, 3], [0, 0]]), self_loop=1).toarray()
    array([[0.25, 0.75],
           [0.  , 1.  ]])
    """
    walk = adjacency + diagonal(np.full(adjacency.shape[0], float(self_loop)))
    walk.data *= np.repeat(inverse(degrees(walk)), np.diff(walk.indptr))
    return walk


def signed_laplacian(
    adjacency: sparse.csr_array, *, normalized: bool = False
) -> sparse.csr_array:
    r"""Return the signed Laplacian of an undirected graph.

    .. math:: \bar L = \bar D - A, \qquad \bar D_{ii} = \sum_j |A_{ij}|

    It is positive semidefinite. For a connected graph it is singular exactly when
    the nodes split into two camps with every negative edge between them and every
    positive edge within one.

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes)
        Symmetric weights, negative for hostile edges.
    normalized : bool
        Return :math:`I - \bar D^{-1/2} A \bar D^{-1/2}`. An isolated node then has
        a 1 on the diagonal, where it otherwise has a zero row.

    Examples
    --------
    >>> signed_laplacian(sparse.csr_array([[0, -2], [-2, 0]])).toarray()
    array([[2., 2.],
           [2., 2.]])
    """
    if abs(adjacency - adjacency.T).max() > 1e-12 * abs(adjacency).max():
        raise ValueError(
            "adjacency must be symmetric; for a directed graph pass "
            "symmetrize(adjacency)"
        )
    if normalized:
        return diagonal(np.ones(adjacency.shape[0])) - symmetric_normalize(adjacency)
    return diagonal(degrees(adjacency)) - adjacency
