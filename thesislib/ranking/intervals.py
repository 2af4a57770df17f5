"""How far the ranks would move, had other matches been played."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from tqdm import trange

from thesislib.graph import Seed, match_graph, match_table
from thesislib.graph.checks import check_count
from thesislib.graph.matches import Matches
from thesislib.ranking.base import Ranker
from thesislib.ranking.measures import Pairs


def rank_intervals(
    ranker: Ranker,
    source: Matches,
    *,
    weights: str = "wins",
    level: float = 0.9,
    n_resamples: int = 200,
    progress: bool = True,
    random_state: Seed = None,
    **options: Any,
) -> pd.DataFrame:
    """Rank the sides in a list of matches, with a bootstrap interval for each rank.

    Matches are drawn with replacement. The intervals show how much the ranks owe to
    the luck of the results. They are too narrow for a side with very few matches, as no
    resample can hold a result that it never had.

    Parameters
    ----------
    ranker : ranking estimator
    source : path or DataFrame
    weights, **options
        As in ``read_matches``.
    level : float
        The share of the resamples that an interval covers.
    n_resamples : int
    progress : bool
    random_state : int or numpy.random.Generator, optional

    Returns
    -------
    DataFrame
        A row for each side, best first: its ``rank``, the ``best`` and ``worst`` rank
        of the interval, its ``score``, its number of ``matches`` and its ``group``.
    """
    check_count("n_resamples", n_resamples)
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, not {level!r}")
    matches, ranker = match_table(source, **options), clone(ranker)
    counts, rng = matches["count"].to_numpy(), np.random.default_rng(random_state)
    if (counts % 1).any():
        raise ValueError("to be resampled, the counts of matches must be whole numbers")
    ranker.fit(match_graph(matches, weights))
    played = sum(
        matches.groupby(side, observed=False)["count"].sum().to_numpy()
        for side in ("first", "second")
    )
    table = pd.concat([ranker.ranks_, ranker.scores_, ranker.groups_], axis=1)
    ranks = []
    for _ in trange(
        n_resamples, desc="resampling", delay=2, leave=False, disable=not progress
    ):
        drawn = rng.multinomial(int(counts.sum()), counts / counts.sum())
        graph = match_graph(matches.assign(count=drawn), weights)
        all_tied = not len(Pairs.of(graph.adjacency).leads)
        ranks.append(np.ones(len(table)) if all_tied else ranker.fit(graph).ranks_)
    tails = [(1 - level) / 2, (1 + level) / 2]
    best, worst = np.quantile(ranks, tails, axis=0, method="inverted_cdf").astype(int)
    alone = table.groupby("group")["group"].transform("size") == 1
    best, worst = np.where(alone, 1, best), np.where(alone, len(table), worst)
    table = table.assign(best=best, worst=worst, matches=np.int64(played))
    columns = ["rank", "best", "worst", "score", "matches", "group"]
    return table[columns].sort_values("rank", kind="stable")
