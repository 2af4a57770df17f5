"""Signed directed networks: He's chapter 4 and appendix C."""

from thesislib.study.chapters.signed_directed.grids import experiments

__all__ = ["experiments"]
