"""Rankers that search the orders for one with few upsets."""

import heapq

import numba
import numpy as np
from scipy import sparse, stats
from scipy.sparse import csgraph
from tqdm import tqdm

from thesislib.graph import Seed, net_flow
from thesislib.graph.checks import check_count
from thesislib.ranking.base import Ranker
from thesislib.ranking.measures import Pairs
from thesislib.ranking.strengths import SpringRank

Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # a CSR matrix's three arrays


def _rows(net: sparse.csr_array) -> Rows:
    return net.indptr.astype(int), net.indices.astype(int), net.data.copy()


def _violated(net: sparse.coo_array, places: np.ndarray) -> float:
    return float(net.data.clip(min=0) @ (places[net.row] <= places[net.col]))


class MinimumUpsets(Ranker):
    """Search for the order with the fewest upsets, by annealed insertion moves.

    An item is lifted out and put back anywhere, with a chance that falls with the
    upsets it would then be in. Only its opponents matter, so a pass over all items
    takes time about linear in the comparisons. The search starts from ``SpringRank``
    and ends downhill, so no single move can improve the result. Only a comparison
    that lies on a cycle can be upset.

    Choose it to summarise the comparisons at hand. To predict others, choose
    ``SpringRank`` or ``BradleyTerry``. This method is not from the thesis.

    Parameters
    ----------
    weighted : bool
        Charge an upset its pair's net weight, in place of 1.
    n_sweeps : int, optional
        Passes over the items. By default as many as take about a second, but from
        200 to 5,000; the number depends only on the size of the graph.
    n_init : int
        Restarts; the best is kept.
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Attributes
    ----------
    scores_ : pandas.Series
        The place in the order, from 1 for the worst item.
    upsets_ : float
        The share of the pairs, or of the net weight, that the order contradicts.

    Examples
    --------
    >>> cycle = [[0, 3, 0], [0, 0, 4], [1, 0, 0]]
    >>> MinimumUpsets(weighted=True, random_state=0).fit(cycle).upsets_
    0.125
    """

    def __init__(
        self,
        *,
        weighted: bool = False,
        n_sweeps: int | None = None,
        n_init: int = 1,
        progress: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.weighted = weighted
        self.n_sweeps = n_sweeps
        self.n_init = n_init
        self.progress = progress
        self.random_state = random_state

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        order = wins.shape[0]
        net = net_flow(wins) if self.weighted else Pairs.of(wins).signs(order)
        net = net / np.median(abs(net.data))
        n_sweeps = self.n_sweeps
        if n_sweeps is None:
            n_sweeps = int(np.clip(3e7 / net.nnz, 200, 5000))
        check_count("n_sweeps", n_sweeps)
        check_count("n_init", self.n_init)
        rng, rows = np.random.default_rng(self.random_state), _rows(net)
        schedule = np.geomspace(0.6 * np.sqrt(np.mean(net.data**2)), 0.06, n_sweeps)
        start = _spread(SpringRank(shrinkage=1).fit_predict(net.maximum(0)).to_numpy())
        cycles = csgraph.connected_components(net > 0, connection="strong")[1]

        def settled(places: np.ndarray) -> tuple[float, np.ndarray]:
            places = _untangled(*rows, places, cycles)
            # Halving gaps again and again would use up the digits, so re-spread.
            while _insertions(*rows, places := _spread(places), np.zeros(10), rng):
                pass
            return _violated(net.tocoo(), places), places

        results = [settled(start)]
        with tqdm(
            total=self.n_init * n_sweeps,
            desc="annealing",
            delay=2,
            leave=False,
            disable=not self.progress,
        ) as bar:
            for _ in range(self.n_init):
                places = start.copy()
                for temperatures in np.array_split(schedule, 50):
                    _insertions(*rows, places, temperatures, rng)
                    bar.update(len(temperatures))
                results.append(settled(places))
        violated, places = min(results[::-1], key=lambda result: result[0])
        self.upsets_ = float(2 * violated / abs(net.data).sum())
        return stats.rankdata(places)


def _spread(places: np.ndarray) -> np.ndarray:
    return stats.rankdata(places, "ordinal") / (len(places) + 1)


@numba.njit(cache=True)
def _untangled(
    indptr: np.ndarray,
    opponents: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    cycles: np.ndarray,
) -> np.ndarray:
    """Undo every upset between strong components, and make no new one.

    On a long chain, single moves would take very long to do so. This is a topological
    sort that always takes the lowest item that is free.
    """
    waiting, kept = np.zeros(len(places)), np.zeros(len(weights), np.bool_)
    for item in range(len(places)):
        for edge in range(indptr[item], indptr[item + 1]):
            other = opponents[edge]
            kept[edge] = weights[edge] < 0 and (
                cycles[other] != cycles[item] or places[other] > places[item]
            )
            waiting[other] += kept[edge]
    free = [(places[item], item) for item in np.flatnonzero(waiting == 0)]
    heapq.heapify(free)
    untangled = np.empty(len(places))
    for place in range(len(places)):
        loser = heapq.heappop(free)[1]
        untangled[loser] = place
        for edge in range(indptr[loser], indptr[loser + 1]):
            other = opponents[edge]
            waiting[other] -= kept[edge]
            if kept[edge] and not waiting[other]:
                heapq.heappush(free, (places[other], other))
    return untangled


@numba.njit(cache=True)
def _insertions(
    indptr: np.ndarray,
    opponents: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    temperatures: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """Make one pass at each temperature; at 0, count the moves that save an upset.

    Places are points in (0, 1), so a move shifts nobody else. An item's opponents cut
    the interval into gaps, and passing one of them gains the net weight against it.
    Drawing a gap in proportion to length × exp(gain / temperature) is Gibbs sampling
    of the orders. At temperature 0 the item goes to the middle of its best gap.
    """
    size = np.diff(indptr).max() + 2
    ends, gains, cumulative = np.zeros(size), np.zeros(size), np.zeros(size)
    n_saving = 0
    for temperature in temperatures:
        for item in range(len(places)):
            first, degree = indptr[item], indptr[item + 1] - indptr[item]
            _sort_row(opponents, weights, first, degree, places, ends)
            ends[degree + 1] = 1.0
            best = now = 0
            for gap in range(1, degree + 1):
                gains[gap] = gains[gap - 1] + weights[first + gap - 1]
            top = -np.inf
            for gap in range(degree + 1):
                if ends[gap] < places[item]:
                    now = gap
                if gains[gap] > top and ends[gap + 1] > ends[gap]:
                    best, top = gap, gains[gap]
            share = 0.5
            if temperature > 0:
                total = 0.0
                for gap in range(degree + 1):
                    loss = max(top - gains[gap], 0.0)
                    if loss < 12 * temperature:  # rarer moves are not worth an exp
                        chance = np.exp(-loss / temperature) if loss else 1.0
                        total += chance * (ends[gap + 1] - ends[gap])
                    cumulative[gap] = total
                draw, best, share = total * rng.random(), 0, rng.random()
                while cumulative[best] <= draw and best < degree:
                    best += 1
            elif top - gains[now] > 1e-9:
                n_saving += 1
            else:
                best = now
            places[item] = ends[best] + share * (ends[best + 1] - ends[best])
    return n_saving


@numba.njit(cache=True, inline="always")
def _sort_row(
    opponents: np.ndarray,
    weights: np.ndarray,
    first: int,
    degree: int,
    places: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Sort a row by its opponents' places, and write those to ``ends[1:]``."""
    if degree > 500:
        order = first + np.argsort(places[opponents[first : first + degree]])
        opponents[first : first + degree] = opponents[order]
        weights[first : first + degree] = weights[order]
    for i in range(degree):  # insertion sort, as the last pass left it nearly sorted
        opponent, weight, j = opponents[first + i], weights[first + i], i
        place = places[opponent]
        while j and ends[j] > place:
            ends[j + 1] = ends[j]
            opponents[first + j] = opponents[first + j - 1]
            weights[first + j] = weights[first + j - 1]
            j -= 1
        ends[j + 1], opponents[first + j], weights[first + j] = place, opponent, weight


class MinimumViolations(Ranker):
    """From random orders, swap any two items while that lowers the violated weight.

    This is the thesis's baseline MVR. It tries every pair, so it takes at most 2,000
    items; ``MinimumUpsets(weighted=True)`` solves the same problem better.

    Parameters
    ----------
    n_init : int
        Restarts; the best is kept.
    random_state : int or numpy.random.Generator, optional
    """

    def __init__(self, *, n_init: int = 5, random_state: Seed = None) -> None:
        self.n_init = n_init
        self.random_state = random_state

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        check_count("n_init", self.n_init)
        if (order := wins.shape[0]) > 2000:
            raise ValueError(
                f"MinimumViolations takes at most 2,000 items, not {order:,}; use "
                "MinimumUpsets(weighted=True)"
            )
        rng, net = np.random.default_rng(self.random_state), net_flow(wins)
        rows = _rows(net / abs(net.data).max())
        found = [_swaps(*rows, rng.permutation(order)) for _ in range(self.n_init)]
        return 1.0 + min(found, key=lambda places: _violated(net.tocoo(), places))


@numba.njit(cache=True)
def _swaps(
    indptr: np.ndarray, opponents: np.ndarray, weights: np.ndarray, places: np.ndarray
) -> np.ndarray:
    improved = True
    while improved:
        improved = False
        for a in range(len(places)):
            for b in range(a):
                low, high = (a, b) if places[a] < places[b] else (b, a)
                bottom, top, gain = places[low], places[high], 0.0
                for edge in range(indptr[low], indptr[low + 1]):
                    gain += weights[edge] * (bottom < places[opponents[edge]] <= top)
                for edge in range(indptr[high], indptr[high + 1]):
                    gain -= weights[edge] * (bottom < places[opponents[edge]] < top)
                if gain > 1e-12:
                    places[low], places[high], improved = top, bottom, True
    return places
