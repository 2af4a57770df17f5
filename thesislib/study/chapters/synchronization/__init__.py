"""Angular synchronisation: He's chapter 6 and appendix E."""

from thesislib.study.chapters.synchronization.grids import experiments
from thesislib.study.chapters.synchronization.judging import verdicts
from thesislib.study.chapters.synchronization.plots import recovered_maps

RENDERINGS = {"maps": recovered_maps}

__all__ = ["RENDERINGS", "experiments", "verdicts"]
