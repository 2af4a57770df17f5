"""Estimators that rank items from pairwise comparisons."""

from importlib import import_module
from typing import TYPE_CHECKING

from thesislib.ranking.intervals import rank_intervals
from thesislib.ranking.measures import upsets
from thesislib.ranking.searches import MinimumUpsets, MinimumViolations
from thesislib.ranking.spectral import SerialRank, SVDRank, SyncRank
from thesislib.ranking.strengths import BradleyTerry, DavidScore, SpringRank
from thesislib.ranking.walks import EigenvectorCentrality, PageRank, RankCentrality

if TYPE_CHECKING:
    from thesislib.ranking.gnnrank import GNNRank

__all__ = [
    "BradleyTerry",
    "DavidScore",
    "EigenvectorCentrality",
    "GNNRank",
    "MinimumUpsets",
    "MinimumViolations",
    "PageRank",
    "RankCentrality",
    "SVDRank",
    "SerialRank",
    "SpringRank",
    "SyncRank",
    "rank_intervals",
    "upsets",
]


def __getattr__(name: str) -> type:
    if name == "GNNRank":  # imported on demand, as it needs torch
        return import_module(f"{__name__}.gnnrank").GNNRank
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
