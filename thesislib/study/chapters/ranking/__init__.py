"""Ranking from comparisons: He's chapter 5 and appendix D."""

from thesislib.study.chapters.ranking.grids import experiments
from thesislib.study.chapters.ranking.judging import verdicts
from thesislib.study.chapters.ranking.plots import RENDERINGS

__all__ = ["RENDERINGS", "experiments", "verdicts"]
