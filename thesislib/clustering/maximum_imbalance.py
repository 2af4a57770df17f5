"""Flow clustering by direct search on the imbalance."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numba
import numpy as np
from tqdm import tqdm

from thesislib.clustering.annealing import heat_bath
from thesislib.clustering.base import FlowClusterer
from thesislib.clustering.flow_spectral import FlowSpectralClustering
from thesislib.graph import Graph, GraphLike, Seed, degrees, net_flow
from thesislib.imbalance import check_objective, default_pairs, imbalance

STARTS = ("spectral", "DIGRAC")
HEATS = (0.0, 0.1, 0.5)  # the first temperatures, in units of a typical node's gain


class MaximumImbalance(FlowClusterer):
    """Maximise DIGRAC's objective directly, by simulated annealing.

    From each start, nodes move one at a time: once only uphill, and twice from a
    temperature that falls. The best result is kept. Known labels stay fixed.

    It assumes no model and uses the weights. It finds some imbalance in any graph, so
    check its clusters with ``held_out_imbalance``. This method is not from the thesis.

    Parameters
    ----------
    n_clusters : int
        The largest number of clusters to use. Few pairs may need fewer.
    n_pairs : int, optional
        How many pairs of clusters count: the thesis's β. By default, as many as there
        are clusters, or 1 for two clusters.
    min_size : int, optional
        The fewest nodes in a cluster that is used, not counting those without an edge.
        By default, a fifth of an equal share. Without it, one edge could make a pair.
    starts : sequence of {"spectral", "DIGRAC"}
        Leave out "DIGRAC" to save most of the time, and the import of torch.
    n_sweeps : int
        Passes over the nodes in each annealing.
    device : str
        Where DIGRAC trains.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    labels_ : pandas.Series
    imbalance_ : float
        The score of ``labels_`` on the graph that was fitted. Its default number of
        pairs follows ``n_clusters``, and not the number in use.

    Examples
    --------
    >>> trade = [[0, 0, 2, 1], [0, 0, 1, 2], [0, 0, 0, 0], [0, 2, 0, 0]]
    >>> fit = MaximumImbalance(2, random_state=0).fit(trade, {0: 0})
    >>> fit.labels_.tolist(), fit.imbalance_
    ([0, 0, 1, 1], 0.5)
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        n_pairs: int | None = None,
        min_size: int | None = None,
        starts: Sequence[str] = STARTS,
        n_sweeps: int = 300,
        device: str = "auto",
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_pairs = n_pairs
        self.min_size = min_size
        self.starts = starts
        self.n_sweeps = n_sweeps
        self.device = device
        self.progress = progress
        self.random_state = random_state

    def fit(self, graph: GraphLike, y: Any = None) -> Self:
        """Cluster ``graph``, keeping any known labels ``y``."""
        counts = [] if self.min_size is None else ["min_size"]
        graph, known = self._validate(graph, y, "n_sweeps", *counts)
        check_objective(self.n_pairs)
        if not len(self.starts) or not set(self.starts) <= set(STARTS):
            raise ValueError(f"starts must list some of {STARTS}, not {self.starts!r}")
        rng = np.random.default_rng(self.random_state)
        n_pairs = self.n_pairs or default_pairs(self.n_clusters)
        search = _Search(graph, known, self.n_clusters, n_pairs, self.min_size, rng)
        results = []
        for start in self._starts(graph, known, search.most, n_pairs, rng):
            for heat in HEATS:
                labels = search.anneal(start, heat, self.n_sweeps, self.progress)
                results.append((imbalance(graph, labels, n_pairs), labels))
        self.imbalance_, labels = max(results, key=lambda result: result[0])
        self._set_labels(graph, labels, known)
        return self

    def _starts(
        self,
        graph: Graph,
        known: np.ndarray,
        most: int,
        n_pairs: int,
        rng: np.random.Generator,
    ) -> Iterator[np.ndarray]:
        if "spectral" in self.starts:
            # Few pairs need few clusters, and single moves cannot merge two.
            counts = np.arange(max(known.max() + 1, 2), most)
            counts = counts[counts * (counts - 1) >= 2 * n_pairs][:3]
            for count in [*counts, most]:
                spectral = FlowSpectralClustering(count, random_state=rng)
                yield spectral.fit_predict(graph, known).to_numpy()
            if np.ptp(graph.adjacency.data):  # the heaviest edges may deserve clusters
                spectral.set_params(method="Herm")
                yield spectral.fit_predict(graph, known).to_numpy()
        if "DIGRAC" in self.starts:
            from thesislib.clustering.digrac import DIGRAC  # needs torch

            network = DIGRAC(
                most,
                n_pairs=n_pairs,
                max_epochs=200,
                patience=None,
                n_init=1,
                device=self.device,
                progress=self.progress,
                random_state=rng,
            )
            yield network.fit_predict(graph, known).to_numpy()


class _Search:
    """One graph, held in the form that single moves need."""

    def __init__(
        self,
        graph: Graph,
        known: np.ndarray,
        n_clusters: int,
        n_pairs: int,
        min_size: int | None,
        rng: np.random.Generator,
    ) -> None:
        self.n_clusters, self.n_pairs, self.rng = n_clusters, n_pairs, rng
        self.net = net_flow(graph.adjacency)
        self.volumes = degrees(graph.adjacency) + degrees(graph.adjacency.T.tocsr())
        self.joined = self.volumes > 0
        self.movable = np.flatnonzero(self.joined & (known < 0))
        self.min_size = min_size or math.ceil(self.joined.sum() / (5 * n_clusters))
        fixed = np.bincount(known[self.joined & (known >= 0)], minlength=n_clusters)
        lacking = np.cumsum((self.min_size - fixed).clip(min=0))
        needed = min(max(known.max() + 1, 2), n_clusters)
        self.most = max(int(np.sum(lacking <= len(self.movable))), needed)
        if min_size and lacking[needed - 1] > len(self.movable):
            raise ValueError(
                f"{len(self.movable)} unlabelled nodes with an edge cannot fill "
                f"{needed} clusters to min_size={min_size}"
            )
        # Under random directions, a move changes the sum over pairs by about this.
        spread = np.sqrt(self.net.power(2).sum(axis=1))[self.joined]
        self.unit = np.median(spread[spread > 0]) * n_clusters**0.5 / self.volumes.sum()

    def anneal(
        self, start: np.ndarray, heat: float, n_sweeps: int, progress: bool
    ) -> np.ndarray:
        labels = self._filled(start)
        members = np.eye(self.n_clusters)[labels]
        sent = self.net @ members
        state = (
            *(self.net.indptr.astype(int), self.net.indices.astype(int), self.net.data),
            *(self.volumes, self.movable, self.n_pairs, self.min_size, labels),
            *(sent, members.T @ sent, self.volumes @ members, self.joined @ members),
        )
        if heat:
            schedule = heat * self.unit * np.geomspace(1, 0.02, n_sweeps)
            stages = np.array_split(schedule, 20)
            for stage in tqdm(
                stages, "annealing", delay=2, leave=False, disable=not progress
            ):
                _sweeps(*state, stage, self.rng)
        for _ in range(1000):  # every move gains, but rounding could make a cycle
            if not _sweeps(*state, np.zeros(1), self.rng):
                break
        return labels

    def _filled(self, start: np.ndarray) -> np.ndarray:
        """Move the lightest nodes that can be spared into clusters that are short."""
        labels = start.astype(np.int64)
        sizes = np.bincount(labels[self.joined], minlength=self.n_clusters)
        used = np.flatnonzero(sizes)
        for node in self.movable[np.argsort(self.volumes[self.movable], kind="stable")]:
            short = used[sizes[used].argmin()]
            if sizes[short] >= self.min_size:
                break
            if sizes[labels[node]] > self.min_size:
                sizes[[labels[node], short]] += [-1, 1]
                labels[node] = short
        return labels


@numba.njit(cache=True, error_model="numpy")
def _sweeps(
    indptr: np.ndarray,
    indices: np.ndarray,
    weights: np.ndarray,
    volumes: np.ndarray,
    movable: np.ndarray,
    n_pairs: int,
    min_size: int,
    labels: np.ndarray,
    sent: np.ndarray,
    net: np.ndarray,
    totals: np.ndarray,
    sizes: np.ndarray,
    temperatures: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Make one heat-bath pass at each temperature, and count the moves.

    ``sent[i, k]`` is the net flow from node i to cluster k, ``net[k, l]`` that from k
    to l, and ``totals`` the clusters' volumes. The best pairs and their directions are
    held fixed during a pass, which gives a lower bound that is exact at its start.
    """
    n_clusters = len(net)
    gains, cumulative = np.empty(n_clusters), np.empty(n_clusters)
    floor = 1e-12 * totals.sum()
    n_moves = 0
    for temperature in temperatures:
        scores = (net / (totals + totals[:, None] + floor)).ravel()
        best = np.argsort(-scores)[: min(n_pairs, n_clusters * (n_clusters - 1) // 2)]
        sources, targets = best // n_clusters, best % n_clusters
        for node in movable:
            old, flows, volume = labels[node], sent[node], volumes[node]
            if sizes[old] <= min_size:
                continue
            _shift(old, -1.0, flows, volume, net, totals)
            for cluster in range(n_clusters):  # an empty cluster stays closed
                gains[cluster] = 0 if sizes[cluster] else -np.inf
            for source, target in zip(sources, targets):  # noqa: B905 (numba)
                if source != target:
                    flow = net[source, target]
                    total = totals[source] + totals[target] + floor
                    without, share = flow / total, 1 / (total + volume)
                    gains[source] += (flow + flows[target]) * share - without
                    gains[target] += (flow - flows[source]) * share - without
            new = heat_bath(gains, old, temperature, cumulative, rng)
            _shift(new, 1.0, flows, volume, net, totals)
            if new != old:
                n_moves += 1
                labels[node] = new
                sizes[old] -= 1
                sizes[new] += 1
                for edge in range(indptr[node], indptr[node + 1]):
                    sent[indices[edge], old] += weights[edge]
                    sent[indices[edge], new] -= weights[edge]
    return n_moves


@numba.njit(cache=True, inline="always")
def _shift(
    cluster: int,
    sign: float,
    flows: np.ndarray,
    volume: float,
    net: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add a node to a cluster's sums, or take it out."""
    totals[cluster] += sign * volume
    for other in range(len(net)):
        if other != cluster:
            net[cluster, other] += sign * flows[other]
            net[other, cluster] = -net[cluster, other]
