"""SpringRank and Bradley–Terry beside their packages, and each ranker end to end."""

import time

import choix
import numpy as np
import springrank
from scipy import sparse, special
from timing import best_times, report

from thesislib import ranking
from thesislib.generators import ero_comparisons


def games(n_items):
    """Return twenty random games for each item, won as Bradley and Terry would have."""
    rng = np.random.default_rng(0)
    strength = rng.normal(size=n_items)
    a = rng.integers(n_items, size=10 * n_items)
    b = (a + rng.integers(1, n_items, size=len(a))) % n_items
    won = rng.random(len(a)) < special.expit(strength[a] - strength[b])
    ends = np.where(won, a, b), np.where(won, b, a)
    wins = sparse.csr_array((np.ones(len(a)), ends), shape=(n_items, n_items))
    return wins, np.column_stack(ends).tolist()


def peers():
    for name, n_items in [
        *(("springrank", n) for n in (300, 10_000, 100_000)),
        *(("choix", n) for n in (300, 2000)),
    ]:
        wins, pairs = games(n_items)
        matrix = sparse.csr_matrix(wins)
        ours = ranking.SpringRank() if name == "springrank" else ranking.BradleyTerry()

        def peer(name=name, matrix=matrix, pairs=pairs):
            if name == "springrank":
                return springrank.SpringRank(rtol=1e-10).fit(matrix).ranks
            return choix.opt_pairwise(matrix.shape[0], pairs, alpha=0.1)

        gap = abs(ours.fit_predict(wins) - peer()).max()
        assert gap < 1e-3
        times = best_times([peer, lambda o=ours, w=wins: o.fit(w)], rounds=3)
        yield {
            "Method": type(ours).__name__,
            "Peer": name,
            "Items": f"{n_items:,}",
            "Largest gap": f"{gap:.0e}",
            "Peer (ms)": round(1e3 * times[0], 1),
            "thesislib (ms)": round(1e3 * times[1], 1),
            "Ratio": round(times[0] / times[1], 1),
        }


def fits():
    rankers = [
        ranking.SpringRank(),
        ranking.BradleyTerry(),
        ranking.SyncRank(),
        ranking.SerialRank(),
        ranking.RankCentrality(),
        ranking.SVDRank(),
        ranking.MinimumUpsets(progress=False, random_state=0),
        ranking.GNNRank(device="cpu", progress=False, random_state=0),
    ]
    for ranker in rankers:
        ranker.fit(ero_comparisons(30, p=0.5)[0])  # compiles and imports
        row = {"Method": type(ranker).__name__}
        for n in (1_000, 10_000, 100_000):
            graph, truth = ero_comparisons(n, p=20 / n, noise=0.2, random_state=0)
            start = time.perf_counter()
            scores = ranker.fit_predict(graph)
            seconds = time.perf_counter() - start
            tau = truth.corr(scores, method="kendall")
            row[f"{n:,} items"] = f"{seconds:.2f} ({tau:.2f})"
        yield row


if __name__ == "__main__":
    report("ranking_peers", peers)
    report("ranking_fits", fits)
