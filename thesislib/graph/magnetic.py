"""Hermitian Laplacians and degree features of signed directed graphs."""

import numpy as np
from scipy import sparse

from thesislib.graph.operators import (
    degrees,
    diagonal,
    inverse,
    split_signs,
    symmetrize,
)


def largest_charge(adjacency: sparse.csr_array) -> float:
    r"""Return :math:`q_0 = 1 / (2 \max_{ij} (A_{ij} - A_{ji}))`.

    It is the largest charge that keeps every phase within [−π, π]. A symmetric matrix
    has no phases, and gives 0.
    """
    gap = (adjacency - adjacency.T).max()
    return float(0.5 / gap) if gap else 0.0


def magnetic_laplacian(
    adjacency: sparse.csr_array, q: float, normalized: bool = True
) -> sparse.csr_array:
    r"""Return the magnetic signed Laplacian (He, equations 4.1 and 4.2).

    .. math:: L_U = \tilde D - \tfrac12 (A + A^\top) \odot e^{2 \pi i q (A - A^\top)},
        \qquad \tilde D_{jj} = \tfrac12 \sum_k (|A_{jk}| + |A_{kj}|)

    It is Hermitian and positive semidefinite for every charge ``q``.

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes)
    q : float
        0 ignores direction. With 0.25 a one-way edge of weight ±1 is purely imaginary,
        and keeps its direction but not its sign.
    normalized : bool
        Scale by :math:`\tilde D^{-1/2}` on both sides, which puts the spectrum in
        [0, 2]. An isolated node then has a 1 on the diagonal.

    Examples
    --------
    >>> magnetic_laplacian(sparse.csr_array([[0, 1], [0, 0]]), 0.25).toarray().imag
    array([[ 0., -1.],
           [ 1.,  0.]])
    """
    if not np.isfinite(q):
        raise ValueError(f"q must be a finite number, not {q}")
    hermitian = _paired(adjacency)
    there, back = hermitian.data.real, hermitian.data.imag
    hermitian.data = (there + back) / 2 * np.exp(2j * np.pi * q * (there - back))
    return _laplacian(hermitian, degrees(symmetrize(abs(adjacency))), normalized)


def sign_magnetic_laplacian(
    adjacency: sparse.csr_array, normalized: bool = True
) -> sparse.csr_array:
    r"""Return SigMaNet's Laplacian, which has no charge.

    With :math:`S = (A + A^\top)/2`, a pair with equal weights keeps :math:`S_{jk}`,
    and any other becomes :math:`i \operatorname{sgn}(|A_{jk}| - |A_{kj}|) S_{jk}`.
    The degrees are the row sums of :math:`|S|`.
    """
    hermitian = _paired(adjacency)
    there, back = hermitian.data.real, hermitian.data.imag
    phase = (there == back) + 1j * np.sign(abs(there) - abs(back))
    hermitian.data = (there + back) / 2 * phase
    return _laplacian(hermitian, degrees(symmetrize(adjacency)), normalized)


def _paired(adjacency: sparse.csr_array) -> sparse.csr_array:
    """Hold each entry and its reverse side by side, as one complex number."""
    return sparse.csr_array(adjacency + 1j * adjacency.T, dtype=np.complex128)


def _laplacian(
    hermitian: sparse.csr_array, degree: np.ndarray, normalized: bool
) -> sparse.csr_array:
    if not normalized:
        return diagonal(degree) - hermitian
    scale = diagonal(inverse(np.sqrt(degree)))
    return diagonal(np.ones(len(degree))) - scale @ hermitian @ scale


def degree_features(
    adjacency: sparse.csr_array, *, signed: bool = True, weights: str = "absolute"
) -> np.ndarray:
    """Return each node's in- and out-degree: the features of He's Table C.2.

    Parameters
    ----------
    adjacency : sparse array of shape (n_nodes, n_nodes)
    signed : bool
        Give four columns: in and out among the positive edges, then the negative.
    weights : {"absolute", "net", "unit"}
        Sum the weights' sizes, sum the weights, or count the edges. The first two
        differ only if ``signed`` is False.

    Examples
    --------
    >>> degree_features(sparse.csr_array([[0, 2], [-3, 0]]))
    array([[0., 2., 3., 0.],
           [2., 0., 0., 3.]])
    """
    if weights not in ("absolute", "net", "unit"):
        raise ValueError(
            f"weights must be 'absolute', 'net' or 'unit', not {weights!r}"
        )
    if weights == "unit":
        adjacency = adjacency.sign()
    whole = adjacency if weights == "net" else abs(adjacency)
    parts = split_signs(adjacency) if signed else (whole,)
    sums = [part.sum(axis=axis) for part in parts for axis in (0, 1)]
    return np.column_stack(sums).astype(np.float64)
