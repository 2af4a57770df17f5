"""Spectral embeddings of directed graphs: singular vectors of a table of matrices."""

import numpy as np
from scipy import sparse

from thesislib.graph.core import Seed
from thesislib.graph.eigen import singular_triplets
from thesislib.graph.operators import (
    degrees,
    diagonal,
    directed_normalize,
    inverse,
    symmetric_normalize,
)

FLOW_EMBEDDINGS = (
    "Bi_sym",
    "DD_sym",
    "DISG_LR",
    "Herm",
    "Herm_rw",
    "Herm_reg",
    "DISG_reg",
)


def net_flow(adjacency: sparse.csr_array) -> sparse.csr_array:
    r"""Return :math:`S = A - A^\top`, without stored zeros.

    Examples
    --------
    >>> net_flow(sparse.csr_array([[5, 3], [1, 0]])).toarray()
    array([[ 0,  2],
           [-2,  0]])
    """
    return sparse.csr_array(adjacency - adjacency.T).sorted_indices()


def flow_embedding(
    adjacency: sparse.csr_array,
    method: str,
    n_components: int,
    *,
    random_state: Seed = None,
) -> np.ndarray:
    r"""Embed a directed graph by one of the matrices of :numref:`tab-flow-matrices`.

    No product of two sparse matrices is formed, and no complex number is needed: the
    eigenvectors of :math:`iS` span the same planes as the singular vectors of
    :math:`S`, whose singular values come in equal pairs.

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes)
        Degrees are sums of absolute weights, so these may be signed.
    method : str
        "Bi_sym", "DD_sym", "DISG_LR", "Herm", "Herm_rw", "Herm_reg" or "DISG_reg".
    n_components : int
        The number of vectors. The DISG methods take as many on each side. "Herm" and
        "Herm_reg" round up to a whole plane, which then has half the weight.
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    array with a row for each node
    """
    if method not in FLOW_EMBEDDINGS:
        raise ValueError(f"method must be one of {FLOW_EMBEDDINGS}, not {method!r}")
    planar, shrunk = method in ("Herm", "Herm_reg"), method.endswith("_reg")
    count = n_components + planar * n_components % 2
    left, values, right = singular_triplets(
        _matrix(adjacency, method), count + shrunk, random_state=random_state
    )
    weights = np.ones(count)
    if shrunk:  # the next value stands for the noise, which then gets little weight
        weights = np.sqrt(values[:count] ** 2 - 0.95 * values[count] ** 2)
    if count > n_components:
        weights[-2:] /= np.sqrt(2)
    left, right = left[:, :count], right[:, :count]
    if method.startswith("DISG"):
        return np.c_[left * weights, right * weights]
    return (_fix_planes(left) if planar else left) * weights


def _fix_planes(vectors: np.ndarray) -> np.ndarray:
    """Turn each plane by a rule; rounding alone would pick its basis."""
    x, y = vectors[:, 0::2], vectors[:, 1::2]
    planes, points = np.arange(x.shape[1]), x + 1j * y
    points *= np.exp(-1j * np.angle(points[abs(points).argmax(axis=0), planes]))
    flip = np.sign(points.imag[abs(points.imag).argmax(axis=0), planes])
    return np.stack([points.real, flip * points.imag], axis=2).reshape(vectors.shape)


def _matrix(adjacency: sparse.csr_array, method: str) -> sparse.csr_array:
    if method.startswith("Herm"):
        net = net_flow(adjacency)
        if method == "Herm_reg":
            net = _tempered(net)
            degree = degrees(net)
            return symmetric_normalize(net, degree + degree.mean())
        return diagonal(inverse(degrees(net))) @ net if method == "Herm_rw" else net
    if method.startswith("DISG"):
        adjacency = _tempered(adjacency) if method == "DISG_reg" else adjacency
        return directed_normalize(
            adjacency, lift=adjacency.count_nonzero() / adjacency.shape[0]
        )
    # The eigenvectors of MMᵀ + NNᵀ are the left singular vectors of [M, N].
    halves = [adjacency, adjacency.T.tocsr()]
    if method == "DD_sym":
        halves = [directed_normalize(half, 0.25) for half in halves]
    return sparse.hstack(halves, format="csr")


def _tempered(matrix: sparse.csr_array) -> sparse.csr_array:
    """Take logarithms of large weights, or each would claim a vector for itself."""
    matrix = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    matrix.eliminate_zeros()
    if matrix.nnz:
        sizes = abs(matrix.data)
        matrix.data = np.sign(matrix.data) * np.log2(1 + sizes / np.median(sizes))
    return matrix
