"""Measured differences of angles, held as a list so that a zero is not lost."""

from typing import NamedTuple

import numba
import numpy as np
from scipy import sparse

TURN = 2 * np.pi


def wrap(angles: np.ndarray) -> np.ndarray:
    """Return the same angles between −π and π."""
    return angles - TURN * np.rint(angles / TURN)


class Offsets(NamedTuple):
    """Measurement ``e`` says that θ[source[e]] − θ[target[e]] is ``angle[e]``."""

    n_nodes: int
    source: np.ndarray
    target: np.ndarray
    angle: np.ndarray

    def select(self, chosen: np.ndarray) -> "Offsets":
        """Keep the chosen measurements, and all the nodes."""
        return Offsets(self.n_nodes, *(column[chosen] for column in self[1:]))

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """Put a value on each edge."""
        shape = self.n_nodes, self.n_nodes
        return sparse.csr_array((values, (self.source, self.target)), shape)

    def hermitian(self, weights: np.ndarray | float = 1.0) -> sparse.csr_array:
        r"""Return :math:`H_{ij} = w_{ij} e^{\mathrm i A_{ij}} = \overline{H_{ji}}`."""
        half = self.matrix(weights * np.exp(1j * self.angle))
        return half + half.conj().T

    def degrees(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Return the number, or the weight, of each node's measurements."""
        start, end = (np.bincount(x, weights, self.n_nodes) for x in self[1:3])
        return start + end

    def residuals(self, angles: np.ndarray) -> np.ndarray:
        """Return what each row of ``angles`` predicts, less what was measured."""
        start, end = (angles.take(nodes, axis=-1) for nodes in self[1:3])
        return wrap(start - end - self.angle)

    def votes(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """List the measurements from both ends, by node and then by neighbour.

        Returns where each node's entries start and, for each entry, the neighbour,
        the measurement's number, and +1 if the node is its source or else −1.
        """
        nodes, others = np.r_[self.source, self.target], np.r_[self.target, self.source]
        order = np.argsort(nodes * self.n_nodes + others, kind="stable")
        backward, edges = np.divmod(order, max(len(self.angle), 1))
        starts = np.r_[0, self.degrees().cumsum()]
        return starts, others[order], edges, 1 - 2 * backward

    def triangles(self) -> sparse.csr_array:
        """Return a row for each triangle, with ±1 on its edges as a walk meets them.

        Its product with ``angle`` is a multiple of 2π if the measurements agree.
        """
        # With hubs last, few paths i < j < k pass through one.
        rank = self.degrees().argsort(kind="stable").argsort()
        ranked = self._replace(source=rank[self.source], target=rank[self.target])
        starts, others, edges, signs = ranked.votes()
        entries = _triangles(starts, others)
        rows = np.arange(0, len(entries) + 1, 3)
        values = (signs[entries].reshape(-1, 3) * [1.0, 1.0, -1.0]).ravel()
        shape = len(rows) - 1, len(self.angle)
        return sparse.csr_array((values, edges[entries], rows), shape)


@numba.njit(cache=True)
def _triangles(starts: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the entries ij, jk and ik of every triangle i < j < k."""
    found = []
    first = np.full(len(starts), -1)
    for i in range(len(starts) - 1):
        for ik in range(starts[i + 1] - 1, starts[i] - 1, -1):
            first[others[ik]] = ik
        for ij in range(starts[i], starts[i + 1]):
            j = others[ij]
            jk = starts[j + 1] - 1
            while i < j and others[jk] > j:  # i is among them, which ends the loop
                ik = first[others[jk]]
                while starts[i] <= ik < starts[i + 1] and others[ik] == others[jk]:
                    found.append(ij)
                    found.append(jk)
                    found.append(ik)
                    ik += 1  # a pair may be measured twice
                jk -= 1
    return np.array(found)
