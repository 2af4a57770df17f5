"""Noisy measurements of planted angles (He, appendix E.2)."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree

from thesislib.generators.blocks import check_rates, random_rows
from thesislib.graph import Graph, Seed
from thesislib.graph.checks import check_count

# The thesis's options 1 to 4, in the order of its text; then Singer's.
ANGLES = ("gamma", "correlated", "normal", "blocks", "uniform")


def outlier_model(
    n_nodes: int,
    p: float,
    *,
    noise: float = 0.0,
    model: str = "ERO",
    n_groups: int = 1,
    angles: str = "uniform",
    jitter: float = 0.0,
    leak: bool = False,
    random_state: Seed = None,
) -> tuple[Graph, pd.Series | pd.DataFrame]:
    """Return offsets measured along a random graph's edges, and the true angles.

    Parameters
    ----------
    n_nodes : int
    p : float
        The density. "ERO" joins a pair with this chance. "BAO" attaches each new node
        to ⌈np/2⌉ others, by degree. "RGGO" joins points of the unit square that lie
        within 2p. The graph may be disconnected.
    noise : float
        The chance, η, that a measurement is an outlier, uniform on the circle.
    model : {"ERO", "BAO", "RGGO"}
    n_groups : int
        The number of sets of angles. Each edge measures one, chosen at random.
    angles : {"uniform", "gamma", "correlated", "normal", "blocks"}
        The last four are the thesis's options: 2π Gamma(½); normal about π with a
        covariance of rank one; with the identity; with six blocks of rank one.
    jitter : float
        The standard deviation of Gaussian noise on every measurement.
    leak : bool
        Orient edges as the thesis's appendix does: a true one from the larger angle
        to the smaller, and an outlier from the lower index to the higher. By default
        a coin decides. Equal seeds give the same measurements either way.
    random_state : int or numpy.random.Generator, optional

    Examples
    --------
    >>> graph, truth = outlier_model(4, p=1, random_state=0)
    >>> graph, truth.shape
    (Graph(4 nodes, 6 edges, directed), (4,))
    """
    check_rates(p, noise)
    check_count("n_nodes", n_nodes)
    check_count("n_groups", n_groups)
    rng = np.random.default_rng(random_state)
    truth = np.array([_angles(n_nodes, angles, rng) for _ in range(n_groups)])
    low, high = _pairs(model, n_nodes, p, rng)
    group = rng.integers(n_groups, size=len(low))
    offsets = truth[group, low] - truth[group, high] + rng.normal(0, jitter, len(low))
    outlier = rng.random(len(low)) < noise
    offsets[outlier] = rng.uniform(0, math.tau, outlier.sum())
    turned = offsets < 0 if leak else rng.random(len(low)) < 0.5
    ends = np.where(turned, [high, low], [low, high])
    offsets = np.where(turned, -offsets, offsets) % math.tau
    matrix = sparse.coo_array((offsets, tuple(ends)), (n_nodes, n_nodes))
    graph = Graph(matrix, directed=True)
    table = pd.DataFrame(truth.T, graph.nodes)
    return graph, table[0].rename("angle") if n_groups == 1 else table


def noisy_patches(
    points: ArrayLike,
    *,
    noise: float = 0.0,
    size: int = 50,
    angles: str = "uniform",
    random_state: Seed = None,
) -> tuple[sparse.csr_array, pd.Series]:
    """Cover a map with patches, each blurred and then turned about the origin.

    Parameters
    ----------
    points : array of shape (n_points, 2)
    noise : float
        On each axis, the noise's standard deviation over that of the whole map.
    size : int
        Each point has a patch of this many nearest points, itself included.
    angles : str
        As in ``outlier_model``.
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    patches : sparse array of shape (n_points, n_points)
        Row i holds x + iy for the points of patch i, as that patch sees them.
    truth : Series
        The angle by which each patch is turned.
    """
    points = np.asarray(points, float)
    if points.ndim != 2 or points.shape[1] != 2 or not 2 <= size <= len(points):
        raise ValueError(
            f"points must have shape (n, 2), with 2 ≤ size ≤ n; not {points.shape}, "
            f"with size {size}"
        )
    rng = np.random.default_rng(random_state)
    truth = _angles(len(points), angles, rng)
    members = np.sort(KDTree(points).query(points, size)[1])
    seen = rng.normal(points[members], noise * points.std(axis=0)) @ [1, 1j]
    seen *= np.exp(1j * truth)[:, None]
    parts = seen.ravel(), members.ravel(), np.arange(0, seen.size + 1, size)
    return sparse.csr_array(parts, (len(points),) * 2), pd.Series(truth, name="angle")


def _angles(n: int, option: str, rng: np.random.Generator) -> np.ndarray:
    if option not in ANGLES:
        raise ValueError(f"angles must be one of {ANGLES}, not {option!r}")
    if option == "uniform":
        return rng.uniform(0, math.tau, n)
    if option == "gamma":
        return rng.gamma(0.5, math.tau, n) % math.tau
    # A draw with covariance wwᵀ is w times one standard normal number.
    n_blocks = 6 if option == "blocks" else 1
    scales = np.ones(1) if option == "normal" else rng.normal(size=n_blocks)
    return (
        np.pi + rng.normal(size=n) * scales[np.arange(n) * n_blocks // n]
    ) % math.tau


def _pairs(model: str, n: int, p: float, rng: np.random.Generator) -> np.ndarray:
    """Return the lower and the higher end of each edge."""
    if model == "ERO":
        return np.array(random_rows(np.arange(n), p, rng).tocoo().coords[::-1])
    if model == "RGGO":
        pairs = KDTree(rng.random((n, 2))).query_pairs(2 * p, output_type="ndarray")
        return np.unique(pairs, axis=0).T
    if model != "BAO":
        raise ValueError(f"model must be 'ERO', 'BAO' or 'RGGO', not {model!r}")
    m = math.ceil(n * p / 2)
    ends = [end for leaf in range(1, min(m + 1, n)) for end in (0, leaf)]
    for new in range(m + 1, n):
        chosen: set[int] = set()
        while len(chosen) < m:  # a random end of a random edge is a draw by degree
            chosen.update(
                ends[i] for i in rng.integers(len(ends), size=m - len(chosen))
            )
        ends += [end for old in sorted(chosen) for end in (old, new)]
    return np.array(ends, int).reshape(-1, 2).T
