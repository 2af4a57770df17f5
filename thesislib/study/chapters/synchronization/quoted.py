"""The numbers that the chapter's text quotes."""

from thesislib.study import Study
from thesislib.study.chapters.synchronization import judging, selections
from thesislib.study.chapters.synchronization.grids import HARD, LOSSES
from thesislib.study.chapters.synchronization.selections import lead
from thesislib.study.comparison import mean

METHODS = {
    "net": "GNNSync",
    "cycle": "GNNSync-cycle",
    "adam": "GNNSync-Adam, fair",
    "fair": "GNNSync, fair",
    "untrained": "untrained",
    "steps": "Trivial, refined",
    "spectral": "Spectral_RN",
    "gpm": "GPM",
    "cemp": "CEMP_GCW",
    "trivial": "Trivial",
    "ours": "RobustSync",
}


def numbers(study: Study) -> dict[str, float | str]:
    """Return each number by its name in the text; NaN if the grid lacks it."""
    runs, hard = selections.synthetic(study), study.table("hard")
    views = {
        "one": runs.query("k == 1"),
        "two": runs.query("k == 2 and eta <= 0.5"),
        "several": runs.query("k > 1"),
        "uniform": selections.synthetic(study, "uniform").query("k == 1"),
        "maps": selections.maps(study, fair=True),
        "dense": hard[hard["p"] == HARD[0][0]],
        "sparse": hard[hard["p"] == HARD[1][0]],
    }
    found: dict[str, float | str] = {
        f"{view}_{name}": mean(own, "MSE", method=method)
        for view, own in views.items()
        for name, method in METHODS.items()
    }
    cells = judging.compared(study, "Tab. E.1", "Tab. E.3")
    same = cells.loc[~cells["method"].isin(judging.CORRECTED), "agrees"]
    found |= {
        "cells": len(same),
        "cells_agree": same.sum(),
        "two_best": min(mean(views["two"], "MSE", method=name) for name in LOSSES),
        "training": str(lead(views["one"], "GNNSync, fair", "untrained")),
        "network": str(lead(views["one"], "GNNSync", "Trivial, refined")),
        "cycle_training": str(lead(views["several"], "GNNSync-cycle", "untrained")),
    }
    return {f"sync_{name}": value for name, value in found.items()}
