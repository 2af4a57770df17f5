"""Ranking from comparisons: He's chapter 5 and appendix D."""

from thesislib.study.chapters.ranking.grids import experiments

__all__ = ["experiments"]
