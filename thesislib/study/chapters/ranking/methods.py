"""Each ranker as He's chapter 5 runs it, and the three ways in which one is scored."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from scipy import sparse, special, stats

from thesislib import Graph, ranking
from thesislib.datasets import fetch, load_ranking
from thesislib.graph import match_graph, match_table
from thesislib.graph.operators import inverse
from thesislib.models import SparseOperator
from thesislib.ranking import upsets
from thesislib.ranking.base import Ranker
from thesislib.splits import split_edges
from thesislib.study.experiment import Method

INTERNATIONALS = "international_football/results.csv"
YEARS_SEEN = 4


class Task(NamedTuple):
    """A graph, the thesis's K and d for it, and any planted scores."""

    graph: Graph
    n_components: int
    width: int
    truth: pd.Series | None = None


class _WinShare(Ranker):
    """The trivial ranker: the share of an item's weight that it won."""

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        return wins.sum(axis=1) * inverse(wins.sum(axis=1) + wins.sum(axis=0))


class _Strengths(ranking.BradleyTerry):
    """The thesis's BTL reports the strengths themselves."""

    def _score(self, wins: sparse.csr_array) -> np.ndarray:
        return np.exp(super()._score(wins))


class _Unscaled(ranking.GNNRank):
    """As in the released code, the inception blocks sum over the raw weights."""

    def _builder(self, wins: sparse.csr_array) -> Callable[[], Any]:
        build = super()._builder(wins)

        def unscaled() -> Any:
            model: Any = build()
            blocks, near = model.encoder, SparseOperator(wins.T, model.anchor.device)
            own, _, far = blocks.inputs.chunk(3, dim=1)
            blocks.inputs, blocks.operators[0] = (
                torch.cat([own, near @ own, far], 1),
                near,
            )
            return model

        return unscaled


BASELINES: dict[str, Callable[[], Ranker]] = {
    "SpringRank": ranking.SpringRank,
    "SyncRank": ranking.SyncRank,
    "SerialRank": ranking.SerialRank,
    "BTL": partial(_Strengths, shrinkage=1e-4),
    "DavidScore": ranking.DavidScore,
    "EigCent": ranking.EigenvectorCentrality,
    "PageRank": ranking.PageRank,
    "RankCent": ranking.RankCentrality,
    "SVD_RS": partial(ranking.SVDRank, normalized=False),
    "SVD_NRS": ranking.SVDRank,
    "MVR": ranking.MinimumViolations,
}
_RANKERS = BASELINES | {
    "BTL, shrunk": ranking.BradleyTerry,
    "win share": _WinShare,
    "MinimumUpsets": ranking.MinimumUpsets,
}


def _fit(name: str, task: Task, seed: int, device: str, **options: Any) -> Any:
    if name.startswith("GNNRank"):
        if "baseline" in options:
            options["baseline"] = BASELINES[options["baseline"]]()
        options |= {"n_components": task.n_components, "width": task.width}
        network = _Unscaled if name == "GNNRank, unscaled" else ranking.GNNRank
        ranker: Ranker = network(**options)
    else:
        ranker = _RANKERS[name]()
    shared = {"random_state": seed, "device": device, "progress": False}
    ranker.set_params(**{k: v for k, v in shared.items() if k in ranker.get_params()})
    return ranker.fit(task.graph)


def thesis_scores(task: Task, scores: pd.Series) -> dict[str, float]:
    """Score as the thesis does, which reverses an order if that lowers upset-ratio."""
    graph, skills = task.graph, scores
    if scores.min() < 0:
        skills = (scores + 1) / 2 if scores.min() > -1 else special.expit(scores)
    ratio = upsets(graph, skills, "ratio")
    mirrored = upsets(graph.adjacency.T, skills.to_numpy(), "ratio")
    scores = -scores if mirrored < ratio else scores
    found = {kind: upsets(graph, scores, kind) for kind in ("simple", "naive")}
    if task.truth is not None:  # all ties leave it undefined, and recover nothing
        found["tau"] = np.nan_to_num(stats.kendalltau(task.truth, scores).statistic)
    return found | {"ratio": min(ratio, mirrored)}


def internationals() -> pd.DataFrame:
    """Return the international football matches, with the year of each."""
    dates = pd.read_csv(fetch(INTERNATIONALS), usecols=["date"], parse_dates=["date"])
    return match_table(fetch(INTERNATIONALS)).assign(year=dates["date"].dt.year.array)


def _evaluate(
    name: str,
    task: Any,
    seed: int,
    device: str,
    *,
    held_out: bool = False,
    year: int | None = None,
    weights: str = "wins",
    **options: Any,
) -> dict[str, float]:
    """Score in the sample, on held-out pairs, or on a year's international matches."""

    def fit(task: Task) -> Any:
        return _fit(name, task, seed, device, **options)

    if year is not None:
        return _forecast(fit, task, year, weights)
    if not held_out:
        return thesis_scores(task, fit(task).scores_)
    # The split has its own stream, apart from the method's.
    parts = split_edges(task.graph, random_state=np.random.default_rng([seed, 1]))
    scores = fit(task._replace(graph=parts[0])).scores_
    train, test = (upsets(part, scores, "halved") for part in parts)
    return {"train": train, "test": test}


def _forecast(
    fit: Callable[[Task], Any], matches: pd.DataFrame, year: int, weights: str
) -> dict[str, float]:
    """Count the wrong calls of decisive matches between teams seen before."""
    seen = matches[matches["year"].between(year - YEARS_SEEN, year - 1)]
    graph, teams = match_graph(seen, weights), np.unique(seen[["first", "second"]])
    rows = graph.nodes.get_indexer(teams)
    scores = fit(Task(Graph(graph.adjacency[rows][:, rows], teams), 10, 16)).scores_
    found = {}
    for part, games in {
        "train": seen,
        "test": matches[matches["year"] == year],
    }.items():
        first, second = (scores.reindex(games[s]).array for s in ("first", "second"))
        result = np.sign(games["first_score"] - games["second_score"])
        found[part] = ((1 - result * np.sign(first - second)) / 2)[result != 0].mean()
    return found


def _transfer(task: Task, seed: int, device: str, **options: Any) -> dict[str, float]:
    """Train on one season, and rank each finer Basketball season with that network."""
    fitted = _fit("GNNRank", task, seed, device, **options)
    found: dict[str, float] = {}
    for year in range(1985, 2015):
        season = task._replace(graph=load_ranking(f"basketball_finer_{year}"))
        scores = thesis_scores(season, fitted.predict(season.graph))
        found |= {f"{name}_{year}": score for name, score in scores.items()}
    return found


def _unscaled(task: Task, seed: int, device: str, **options: Any) -> dict[str, float]:
    """Also say how much of SyncRank's order is kept, as Kendall's τ."""
    scores = _fit("GNNRank, unscaled", task, seed, device, **options).scores_
    kept = stats.kendalltau(scores, ranking.SyncRank().fit_predict(task.graph))
    return thesis_scores(task, scores) | {"kept": kept.statistic}


def _statistics(task: Task, seed: int, device: str) -> dict[str, float]:
    edges = task.graph.adjacency.sign()
    order, both = task.graph.n_nodes, (edges * edges.T).nnz
    return {"n": order, "edges": edges.nnz, "reciprocal_edges": both}


METHODS = {name: Method(name, 1, partial(_evaluate, name)) for name in _RANKERS} | {
    # On the smallest graphs, one pair moves a score by 0.03.
    name: Method(name, 1, partial(_evaluate, name), tolerance=0.08)
    for name in ("GNNRank-N", "GNNRank-P")
}
METHODS["transfer"] = Method("transfer", 1, _transfer)
METHODS["unscaled"] = Method("unscaled", 1, _unscaled, tolerance=0.08)
METHODS["statistics"] = Method("statistics", 1, _statistics)
