"""Angular synchronisation: He's chapter 6 and appendix E."""

from thesislib.study.chapters.synchronization.grids import experiments

__all__ = ["experiments"]
