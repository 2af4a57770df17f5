"""Angles from the leading eigenvectors of the Hermitian matrix of offsets."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackNoConvergence, eigs

from thesislib.graph import Seed, degrees
from thesislib.graph.angular import Offsets
from thesislib.graph.eigen import one_blas_thread
from thesislib.graph.operators import diagonal, inverse
from thesislib.synchronization.base import Synchronizer

DENSE_ORDER = 100  # below this LAPACK beats ARPACK


@one_blas_thread
def leading_vectors(
    hermitian: sparse.csr_array,
    k: int,
    rng: np.random.Generator,
    *,
    normalized: bool = True,
    near: np.ndarray | None = None,
    tol: float = 1e-10,
) -> np.ndarray:
    """Return the top ``k`` eigenvectors of each component, as rows over all nodes.

    ``normalized`` takes those of :math:`D^{-1/2} H D^{-1/2}`, whose phases are those
    of :math:`D^{-1} H`. The search starts from the angles ``near``, or at random, and
    each vector is turned to face that start.
    """
    n = hermitian.shape[0]
    start = np.exp(1j * (rng.uniform(-np.pi, np.pi, n) if near is None else near))
    degree = degrees(hermitian)
    if normalized:
        scale = diagonal(inverse(np.sqrt(degree)))
        hermitian, start = scale @ hermitian @ scale, start * np.sqrt(degree)
    component = csgraph.connected_components(abs(hermitian), directed=False)[1]
    order = np.argsort(component, kind="stable")
    hermitian, ends = hermitian[order][:, order], np.bincount(component).cumsum()
    vectors = np.ones((k, n), complex)
    for low, high in zip(np.r_[0, ends[:-1]], ends, strict=True):
        if high - low > 1:
            nodes = order[low:high]
            bound = 1 if normalized else degree[nodes].max()
            top = _top(hermitian[low:high, low:high], k, start[nodes], bound, tol, rng)
            top *= np.exp(1j * np.angle(top.conj() @ start[nodes]))[:, None]
            vectors[:, nodes] = top[np.arange(k) % len(top)]
    return vectors


def _top(
    matrix: sparse.csr_array,
    k: int,
    start: np.ndarray,
    bound: float,
    tol: float,
    rng: np.random.Generator,
) -> np.ndarray:
    if len(start) <= max(DENSE_ORDER, 5 * k):
        return linalg.eigh(matrix.toarray())[1].T[::-1][:k]
    options = {"v0": start, "tol": tol, "rng": rng}
    try:
        values, vectors = eigs(matrix, k, which="LR", maxiter=100, **options)
    except ArpackNoConvergence:
        # A tiny gap marks a long, thin graph, and those are cheap to factorise.
        values, vectors = eigs(matrix.tocsc(), k, sigma=bound * (1 + 1e-9), **options)
    return vectors.T[np.argsort(-values.real)]


class SpectralSync(Synchronizer):
    r"""The phases of the top eigenvectors of :math:`H_{ij} = e^{\mathrm i A_{ij}}`.

    With exact measurements of one group, :math:`H` is the graph's 0/1 adjacency matrix
    turned by the true angles, and so is its top eigenvector.

    Parameters
    ----------
    n_groups : int
        The number of sets of angles, k, that the edges measure between them.
    normalized : bool
        Divide by the degrees: the thesis's Spectral_RN, and otherwise its Spectral.
    random_state : int or numpy.random.Generator, optional

    Examples
    --------
    >>> angles = SpectralSync().fit([[0, 1, 3], [0, 0, 2], [0, 0, 0]]).angles_
    >>> ((angles[0] - angles) % (2 * np.pi)).round(3).tolist()
    [0.0, 1.0, 3.0]
    """

    def __init__(
        self, n_groups: int = 1, *, normalized: bool = True, random_state: Seed = None
    ) -> None:
        self.n_groups = n_groups
        self.normalized = normalized
        self.random_state = random_state

    def _solve(self, offsets: Offsets, rng: np.random.Generator) -> np.ndarray:
        h = offsets.hermitian()
        return np.angle(
            leading_vectors(h, self.n_groups, rng, normalized=self.normalized)
        )
