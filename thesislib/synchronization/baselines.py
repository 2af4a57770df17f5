"""The thesis's other baselines."""

import numba
import numpy as np
from scipy.sparse import csgraph

from thesislib.graph import Seed
from thesislib.graph.angular import TURN, Offsets, wrap
from thesislib.synchronization.base import Synchronizer
from thesislib.synchronization.spectral import leading_vectors

SHARPNESS = 1.2 ** np.arange(21)  # CEMP's β, from 1 to just under 40


class TrivialSync(Synchronizer):
    """Every angle equal: the score to beat when the true angles are bunched."""

    def __init__(self, n_groups: int = 1) -> None:
        self.n_groups = n_groups

    def _solve(self, offsets: Offsets, rng: np.random.Generator) -> np.ndarray:
        return np.ones((self.n_groups, offsets.n_nodes))


class PowerSync(Synchronizer):
    r"""The generalised power method (GPM): least squares on the circle.

    From the spectral solution, it repeats :math:`z \leftarrow
    \operatorname{phase}((H + aI) z)` up to ``max_iter`` times, with the least
    :math:`a` that leaves no negative eigenvalue.
    """

    def __init__(self, *, max_iter: int = 1000, random_state: Seed = None) -> None:
        self.max_iter = max_iter
        self.random_state = random_state

    def _solve(self, offsets: Offsets, rng: np.random.Generator) -> np.ndarray:
        h = offsets.hermitian()
        (top,) = leading_vectors(h, 1, rng, normalized=False)
        (low,) = leading_vectors(-h, 1, rng, normalized=False, tol=1e-3)
        shift, z = np.linalg.norm(h @ low) / np.linalg.norm(low), np.sign(top)
        for _ in range(self.max_iter):
            z, before = np.sign(h @ z + shift * z), z
            if abs(z - before).max() < 1e-6:
                break
        return np.angle(z)


class TranSync(Synchronizer):
    """Reweighted spectral synchronisation, which the thesis runs under this name.

    Each of up to ``max_iter`` rounds weights an edge by the inverse of its residual,
    and so aims at the least sum of absolute residuals.
    """

    def __init__(self, *, max_iter: int = 100, random_state: Seed = None) -> None:
        self.max_iter = max_iter
        self.random_state = random_state

    def _solve(self, offsets: Offsets, rng: np.random.Generator) -> np.ndarray:
        (angles,) = np.angle(leading_vectors(offsets.hermitian(), 1, rng))
        for _ in range(self.max_iter):
            h = offsets.hermitian(1 / (abs(offsets.residuals(angles)) / np.pi + 1e-4))
            before = angles
            (angles,) = np.angle(leading_vectors(h, 1, rng, near=angles, tol=1e-6))
            if abs(wrap(angles - before)).mean() < 5e-4:
                break
        return angles


def corruption(offsets: Offsets) -> np.ndarray:
    """Estimate each edge's error, over π, from its triangles; 1 if it has none."""
    triangles = offsets.triangles()
    errors = abs(wrap(triangles @ offsets.angle)) / np.pi
    return _pass_messages(triangles.indices.reshape(-1, 3), errors, len(offsets.angle))


@numba.njit(cache=True)
def _pass_messages(sides: np.ndarray, errors: np.ndarray, n_edges: int) -> np.ndarray:
    levels = np.ones(n_edges)
    for beta in np.append(0.0, SHARPNESS):
        trust, sums = np.exp(-beta * levels), np.zeros((n_edges, 2))
        for t in range(len(errors)):
            a, b, c = sides[t, 0], sides[t, 1], sides[t, 2]
            for edge, one, other in ((a, b, c), (b, c, a), (c, a, b)):
                weight = trust[one] * trust[other]
                sums[edge, 0] += weight * errors[t]
                sums[edge, 1] += weight
        levels = np.where(sums[:, 1] > 0, sums[:, 0] / sums[:, 1], 1.0)
    return levels


class CycleSync(Synchronizer):
    """Cycle-edge message passing (CEMP): trust the edges whose triangles close.

    An edge's corruption is the mean error of its triangles, each weighted by the trust
    in its other two sides. It needs a graph with many triangles.

    Parameters
    ----------
    tree : bool
        Follow the least corrupt spanning tree (CEMP_MST). By default, take the
        spectral solution with the trust as weights (CEMP_GCW).
    random_state : int or numpy.random.Generator, optional
    """

    def __init__(self, *, tree: bool = False, random_state: Seed = None) -> None:
        self.tree = tree
        self.random_state = random_state

    def _solve(self, offsets: Offsets, rng: np.random.Generator) -> np.ndarray:
        levels = corruption(offsets)
        if self.tree:
            return along_tree(offsets, levels)
        # Without a floor, rounding would cut a sparse graph into pieces.
        h = offsets.hermitian(np.exp(-SHARPNESS[-1] * levels) + 1e-6)
        return np.angle(leading_vectors(h, 1, rng))


def along_tree(offsets: Offsets, costs: np.ndarray) -> np.ndarray:
    """Return angles that fit the edges of the cheapest spanning forest exactly."""
    order = np.argsort(costs, kind="stable")
    ranks = csgraph.minimum_spanning_tree(offsets.matrix(order.argsort() + 1.0)).data
    tree = offsets.select(order[ranks.astype(int) - 1])
    starts, others, edges, signs = tree.votes()
    return _propagate(starts, others, signs * tree.angle[edges])


@numba.njit(cache=True)
def _propagate(starts: np.ndarray, others: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    angles = np.full(len(starts) - 1, np.nan)
    for root in range(len(angles)):
        if np.isnan(angles[root]):
            angles[root] = 0.0
            stack = [root]
            while stack:
                i = stack.pop()
                for entry in range(starts[i], starts[i + 1]):
                    j = others[entry]
                    if np.isnan(angles[j]):
                        angles[j] = angles[i] - gaps[entry]
                        stack.append(j)
    return angles


class TrimmedSync(Synchronizer):
    """Trimmed averaging (TAS): turn each node by the mean of its residuals.

    Parameters
    ----------
    trim : float
        The share of the residuals left out at each end. The thesis uses 0.
    max_iter : int
        Sweeps over the nodes, from equal angles.
    random_state : int or numpy.random.Generator, optional
    """

    def __init__(
        self, *, trim: float = 0.25, max_iter: int = 50, random_state: Seed = None
    ) -> None:
        self.trim = trim
        self.max_iter = max_iter
        self.random_state = random_state

    def _solve(self, offsets: Offsets, rng: np.random.Generator) -> np.ndarray:
        if not 0 <= self.trim < 0.5:
            raise ValueError(f"trim must be in [0, 0.5), not {self.trim!r}")
        starts, others, edges, signs = offsets.votes()
        nodes = rng.permutation(np.flatnonzero(offsets.degrees()))
        gaps, angles = signs * offsets.angle[edges], np.zeros(offsets.n_nodes)
        for _ in range(self.max_iter):
            _average(angles, nodes, starts, others, gaps, self.trim)
        return angles


@numba.njit(cache=True)
def _average(
    angles: np.ndarray,
    nodes: np.ndarray,
    starts: np.ndarray,
    others: np.ndarray,
    gaps: np.ndarray,
    trim: float,
) -> None:
    for i in nodes:
        own = slice(starts[i], starts[i + 1])
        turns = (angles[others[own]] + gaps[own] - angles[i] + np.pi) % TURN - np.pi
        cut = int(trim * len(turns))
        if cut:
            turns = np.sort(turns)[cut:-cut]
        angles[i] += turns.mean()
