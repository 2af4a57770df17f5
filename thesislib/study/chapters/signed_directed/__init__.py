"""Signed directed networks: He's chapter 4 and appendix C."""

from collections.abc import Callable

from matplotlib.figure import Figure

from thesislib.study.chapters.signed_directed.grids import experiments
from thesislib.study.chapters.signed_directed.judging import verdicts

RENDERINGS: dict[str, Callable[..., Figure]] = {}

__all__ = ["RENDERINGS", "experiments", "verdicts"]
