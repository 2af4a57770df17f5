"""The numbers that the chapter's text quotes."""

import numpy as np

from thesislib.study import Study
from thesislib.study.chapters.ranking import cells, judging
from thesislib.study.chapters.ranking.grids import GRAPHS
from thesislib.study.chapters.ranking.variants import WHOLE_GRID
from thesislib.study.comparison import paired_gain, published

_NAMES = {
    "btl": "BTL, shrunk",
    "spring": "SpringRank",
    "sync": "SyncRank",
    "share": "win share",
    "search": "MinimumUpsets",
    "default": "GNNRank, default",
    "recommended": "GNNRank, recommended",
    "chosen": "GNNRank, chosen",
}


def _reproduction(study: Study) -> dict[str, float | str]:
    main = cells.compared(study, "Tab. 5.2")
    kinds = judging.kind_of(main["method"])
    families = cells.by_graph(cells.averaged(cells.real_cells(study)))
    printed = cells.by_graph(published("he", "Tab. 5.2"))
    networks, unscaled = study.table("networks"), study.table("unscaled")
    found: dict[str, float | str] = {
        "equal": ((families["SyncRank"] - printed["GNNRank-P"]).abs() <= 0.005).sum(),
        "returned": (unscaled["kept"] > 0.99).sum(),
        "graphs": len(unscaled),
        "runs": len(networks),
        "share_of_grid": 100 * len(networks) / (10 * len(WHOLE_GRID) * len(GRAPHS)),
        "sync_printed": printed["SyncRank"]["Basketball (avg)"],
        "sync_basketball": families["SyncRank"].get("Basketball (avg)", np.nan),
        "p_simple": families["GNNRank-P"].mean(),
        "search_simple": families["MinimumUpsets"].mean(),
    }
    for name, kind in zip(["released", "corrected", "gnn"], judging.KINDS, strict=True):
        agrees = main["agrees"][kinds == kind]
        found |= {f"{name}_agree": agrees.sum(), f"{name}_cells": len(agrees)}
    gnn = main[kinds == judging.KINDS[2]].query("metric == 'simple'")
    return found | {"gnn_gap": (gnn["mean"] - gnn["mean_reference"]).abs().median()}


def _fair_tests(study: Study) -> dict[str, float | str]:
    runs = cells.held_out(study)
    means = runs.pivot_table(["train", "test"], "family", "label")
    years = 100 * study.table("forecasts").pivot_table(
        "test", ["weights", "year"], "label"
    )
    planted = cells.winners(study.table("planted"), "naive")
    taus = planted.pivot_table("tau", ["p", "dataset"], "method")
    found: dict[str, float | str] = {}
    for name, label in _NAMES.items():
        behind = means["test"][label] - means["test"][_NAMES["btl"]]
        found |= {
            f"{name}_train": means["train"][label].mean(),
            f"{name}_test": means["test"][label].mean(),
            f"{name}_behind": paired_gain(behind).text(1, sign="-"),
            f"{name}_year": years.reindex(columns=[label]).loc["wins", label].mean(),
        }
    for name, method in {
        "search": "MinimumUpsets",
        "p": "GNNRank-P",
        "sync": "SyncRank",
    }.items():
        for density, p in {"dense": 1, "sparse": 0.05}.items():
            values = taus[method][taus.index.get_level_values("p") == p]
            found[f"{name}_{density}"] = values.mean()
    return found


def numbers(study: Study) -> dict[str, float | str]:
    """Return each number by its name in the text; NaN if the grid lacks it."""
    found = _reproduction(study) | _fair_tests(study)
    return {f"rank_{name}": value for name, value in found.items()}
