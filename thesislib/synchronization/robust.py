"""Synchronisation by the mode of the neighbours' votes."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple, Self

import numba
import numpy as np
import pandas as pd
from scipy.sparse.linalg import cg
from scipy.special import i0e
from tqdm import tqdm

from thesislib.graph import GraphLike, Seed
from thesislib.graph.angular import TURN, Offsets
from thesislib.graph.eigen import one_blas_thread
from thesislib.graph.operators import diagonal
from thesislib.synchronization.base import Synchronizer
from thesislib.synchronization.baselines import corruption
from thesislib.synchronization.spectral import leading_vectors

SHARPEST = 1e10  # the kernel's concentration, κ, when the inliers are exact
N_CANDIDATES = 32  # a node of higher degree tries only this many of its votes
_EVIDENCE = attrgetter("evidence")


class RobustSync(Synchronizer):
    r"""Each node takes the mode of its neighbours' votes. This method is ours.

    An edge measures group :math:`l` with chance :math:`\pi_l`, with von Mises noise of
    concentration :math:`\kappa`, or else it is a uniform outlier. From a spectral
    start, nodes move to where most of their votes agree, under a kernel that narrows;
    then :math:`\pi` and :math:`\kappa` are fitted to the residuals. With no outliers
    it ends at the least-squares solution. If the offsets show that the angles are
    bunched, equal angles are a further start.

    Parameters
    ----------
    n_groups : int
        The number of sets of angles, k, that the edges measure between them.
    max_iter : int
        The sweeps over which the kernel narrows; more help on the hardest graphs.
    n_init : int
        Searches from each start; the likeliest result is kept.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    angles_ : Series or DataFrame
    groups_ : Series
        By source and target, each edge's likeliest group, or -1 for an outlier.
    noise_ : float
        The estimated share of outliers.
    jitter_ : float
        The estimated spread of the other measurements, :math:`\kappa^{-1/2}`.
    evidence_ : float
        Roughly, the log of how much likelier the fit is than pure noise. Below 0, the
        angles are little better than a guess.

    Examples
    --------
    >>> from thesislib.generators import outlier_model
    >>> from thesislib.metrics import angular_mse
    >>> graph, truth = outlier_model(100, p=0.5, noise=0.6, random_state=0)
    >>> model = RobustSync(random_state=0).fit(graph)
    >>> round(angular_mse(truth, model.angles_), 6), round(model.noise_, 1)
    (0.0, 0.6)
    """

    def __init__(
        self,
        n_groups: int = 1,
        *,
        max_iter: int = 200,
        n_init: int = 1,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_groups = n_groups
        self.max_iter = max_iter
        self.n_init = n_init
        self.progress = progress
        self.random_state = random_state

    @one_blas_thread
    def fit(self, graph: GraphLike, y: None = None) -> Self:
        """Estimate the angles and the noise; ``y`` is ignored."""
        graph, offsets = self._validate(graph)
        with tqdm(unit="sweep", delay=2, leave=False, disable=not self.progress) as bar:
            poll = _Poll(offsets, np.random.default_rng(self.random_state), bar)
            best = self._search(poll)
        self.noise_, self.jitter_ = (
            float(1 - best.shares.sum()),
            float(best.kappa**-0.5),
        )
        self.evidence_ = float(best.evidence)
        ends = [graph.nodes[offsets.source], graph.nodes[offsets.target]]
        edges = pd.MultiIndex.from_arrays(ends, names=["source", "target"])
        chances = np.vstack([1 - best.chances.sum(axis=0), best.chances])
        self.groups_ = pd.Series(chances.argmax(axis=0) - 1, edges, name="group")
        return self._set_angles(graph, np.angle(best.z))

    def _search(self, poll: "_Poll") -> "_Fit":
        k, fits, offsets = self.n_groups, [], poll.offsets
        for z in _starts(offsets, k, poll.rng):
            # A narrow kernel loses the order of a graph whose every edge is blurred.
            fits.append(poll.settle(z.copy(), 1.0, np.full(k, 0.9 / k)))
            if k == 1 and fits[-1].shares[0] > 0.98 and fits[-1].kappa > 10:
                return fits[-1]
            fits += [
                poll.anneal(z.copy(), self.max_iter)[0] for _ in range(self.n_init)
            ]
        # Offsets that lean towards 0, by two standard errors, show bunched angles.
        if np.cos(offsets.angle).sum() < np.sqrt(2 * len(offsets.angle)):
            return max(fits, key=_EVIDENCE)
        for _ in range(self.n_init):
            fit, mean = poll.anneal(np.ones_like(z), self.max_iter, field=2.5)
            fits.append(fit)
        best = max(fits, key=_EVIDENCE)
        if best.evidence > 0:
            return best
        # No fit is likelier than pure noise, so an average is the safer guess. The
        # first fit joins it in so far as the two agree.
        agreement = mean @ fits[0].z.conj().T / offsets.n_nodes
        return best._replace(z=mean + 2 * agreement @ fits[0].z)


def _starts(offsets: Offsets, k: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield spectral solutions: plain, and then with edges trusted as CEMP does."""
    yield _unmix(leading_vectors(offsets.hermitian(), k, rng, tol=1e-6))
    degree = offsets.degrees()
    if np.minimum(degree[offsets.source], degree[offsets.target]).sum() < 3e7:
        levels = corruption(offsets)  # that sum bounds its time and memory
        if np.mean(levels < 1) > 0.2:
            h = offsets.hermitian(np.exp(-10 * levels) + 1e-3)
            yield _unmix(leading_vectors(h, k, rng, tol=1e-6))


def _unmix(vectors: np.ndarray) -> np.ndarray:
    """Rotate the eigenvectors, which blend groups of like size, to an even modulus."""
    z, basis = np.exp(1j * np.angle(vectors)), np.linalg.qr(vectors.T)[0].T
    for _ in range(20 * (len(z) > 1)):
        left, _, right = np.linalg.svd(z @ basis.conj().T, full_matrices=False)
        z = np.exp(1j * np.angle(left @ right @ basis))
    return z


def _concentration(length: float) -> float:
    """Return the κ of the von Mises law with about this mean resultant length."""
    return length * (2 - length**2) / max(1 - length**2, 1 / SHARPEST)


class _Fit(NamedTuple):
    evidence: float
    z: np.ndarray  # a row of unit complex numbers for each group
    kappa: float
    shares: np.ndarray
    chances: np.ndarray  # that each edge measures each group


class _Poll:
    """The mixture model on one graph. Its methods change ``z`` in place."""

    def __init__(self, offsets: Offsets, rng: np.random.Generator, bar: tqdm) -> None:
        self.offsets, self.rng, self.bar = offsets, rng, bar
        starts, others, self.edges, signs = offsets.votes()
        self.ballots = starts, others, np.exp(1j * signs * offsets.angle[self.edges])
        self.measured = np.exp(1j * offsets.angle)

    def misfits(self, z: np.ndarray) -> np.ndarray:
        start, end = (z.take(nodes, axis=-1) for nodes in self.offsets[1:3])
        return start * (end * self.measured).conj()

    def densities(self, z: np.ndarray, kappa: float, shares: np.ndarray) -> np.ndarray:
        """Return each group's part in each edge's density, over a uniform one."""
        kernel = np.exp((kappa * (self.misfits(z).real - 1)).clip(min=-50))
        return kernel * (shares / i0e(kappa))[:, None]

    def vote(
        self,
        z: np.ndarray,
        kappa: float,
        shares: np.ndarray,
        temperature: float = 0.0,
        field: float = 0.0,
    ) -> None:
        """Sweep the nodes. An edge that another group explains has little say."""
        for group, rest in enumerate(~np.eye(len(z), dtype=bool)):
            rivals = self.densities(z[rest], kappa, shares[rest]).sum(axis=0)
            odds = (shares[group] / i0e(kappa) / (1 - shares.sum() + rivals))[
                self.edges
            ]
            heights = np.log1p(odds)
            _sweep(
                z[group],
                *self.ballots,
                odds,
                heights,
                kappa,
                temperature,
                field,
                self.rng,
            )
        self.bar.update()

    def anneal(
        self, z: np.ndarray, n_sweeps: int, field: float = 0.0
    ) -> tuple[_Fit, np.ndarray]:
        """Narrow the kernel and settle; also return the sum of the states passed."""
        shares, total = np.full(len(z), 0.3 / len(z)), np.zeros_like(z)
        for kappa in np.geomspace(10, 500, n_sweeps):
            self.vote(z, kappa, shares, 1.5, field)
            total += z
        self.vote(z, kappa, shares, 0.0, field)
        return self.settle(z, kappa, shares), total

    def settle(self, z: np.ndarray, kappa: float, shares: np.ndarray) -> _Fit:
        """Fit the angles and the noise in turn, by expectation-maximisation."""
        before = -np.inf
        for _ in range(50):
            densities = self.densities(z, kappa, shares)
            total = 1 - shares.sum() + densities.sum(axis=0)
            chances = densities / total
            support = np.array([self.offsets.degrees(row) for row in chances])
            # Any node can fit one edge exactly. Laplace's term charges for that, and
            # so does leaving one edge for each node out of the counts below.
            evidence = np.log(total).sum() - np.log1p(TURN * kappa * support).sum() / 2
            if abs(evidence - before) < 1e-4 * len(total):
                break
            before = evidence
            for row, weights, degree in zip(z, chances, support, strict=True):
                row *= np.exp(1j * self.newton_step(row, weights, degree))
            counts = (chances.sum(axis=1) - support.clip(max=1).sum(axis=1)).clip(min=1)
            spread = np.sum(chances * (1 - self.misfits(z).real)) / counts.sum()
            kappa = _concentration(max(1 - spread, 0.1))
            shares = counts / (counts.sum() + len(total) - chances.sum() + 1)
            self.vote(z, kappa, shares)
        for length in abs(z.mean(axis=1)):  # a von Mises prior, fitted to each group
            bunching = _concentration(min(length, 0.99))
            evidence += z.shape[1] * (bunching * (length - 1) - np.log(i0e(bunching)))
        return _Fit(evidence, z, kappa, shares, chances)

    def newton_step(
        self, z: np.ndarray, weights: np.ndarray, degree: np.ndarray
    ) -> np.ndarray:
        """Turn all nodes at once: votes alone would straighten a long graph slowly."""
        half, ridged = self.offsets.matrix(weights), degree * (1 + 1e-9) + 1e-6
        pulls = self.offsets.matrix(weights * self.misfits(z).imag)
        laplacian, net = diagonal(ridged) - half - half.T, pulls.sum(0) - pulls.sum(1)
        return cg(laplacian, net, rtol=1e-2, maxiter=50, M=diagonal(1 / ridged))[0]


@numba.njit(cache=True, fastmath=True)
def _sweep(
    z: np.ndarray,
    starts: np.ndarray,
    others: np.ndarray,
    turns: np.ndarray,
    odds: np.ndarray,
    heights: np.ndarray,
    kappa: float,
    temperature: float,
    field: float,
    rng: np.random.Generator,
) -> None:
    """Move each node to its best-supported vote, and then to the mean of those near.

    A vote adds log(1 + odds × kernel) to a candidate's score. A parabola of the same
    height and curvature, cut off at zero, stands in for that. ``field`` is the
    concentration of a prior about the angle 0.
    """
    x, y, slopes = np.empty((3, np.diff(starts).max()))
    for i in range(len(z)):
        own = slice(starts[i], starts[i + 1])
        odd, height, count = odds[own], heights[own], starts[i + 1] - starts[i]
        for a in range(count):
            vote = z[others[starts[i] + a]] * turns[starts[i] + a]
            x[a], y[a], slopes[a] = vote.real, vote.imag, kappa * odd[a] / (1 + odd[a])
        best, mode, first = -1e300, z[i], int(rng.random() * count)
        for c in range(-1, min(count, N_CANDIDATES)):
            pick = first + c - count * (first + c >= count)
            at = z[i] if c < 0 else complex(x[pick], y[pick])
            score = field * at.real
            for a in range(count):
                fall = 1 - x[a] * at.real - y[a] * at.imag
                score += max(0.0, height[a] - slopes[a] * fall)
            if temperature:  # Gumbel noise turns the best into a draw
                score -= temperature * np.log(rng.standard_exponential())
            if score > best:
                best, mode = score, at
        pull = 1e-9 * mode + field / kappa
        for a in range(count):
            fall = kappa * (1 - x[a] * mode.real - y[a] * mode.imag)
            if fall < height[a] + 8:
                weight = odd[a] * np.exp(-fall)
                pull += weight / (1 + weight) * complex(x[a], y[a])
        z[i] = pull / abs(pull)
