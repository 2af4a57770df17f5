"""Flow clustering: He's chapter 3 and appendix B."""

from typing import Any

from thesislib.study.chapters.flow_clustering.grids import experiments
from thesislib.study.chapters.flow_clustering.judging import verdicts

RENDERINGS: dict[str, Any] = {}  # the stored flow matrices serve every figure

__all__ = ["RENDERINGS", "experiments", "verdicts"]
