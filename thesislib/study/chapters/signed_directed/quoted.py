"""The numbers that the chapter's text quotes."""

from functools import partial

from thesislib.study import Study
from thesislib.study.chapters.signed_directed import judging, tables
from thesislib.study.chapters.signed_directed.grids import BITCOIN
from thesislib.study.comparison import mean, published


def numbers(study: Study) -> dict[str, float | str]:
    """Return each number by its name in the text; NaN if the grid lacks it."""
    runs, signs = judging.runs_of(study, "links"), judging.runs_of(study, "signs")
    printed = published("he", "Tab. 4.1").query("method == 'MSGNN'")
    more, clusters = judging.runs_of(study, "more_signs"), study.table("clustering")
    directed = clusters[clusters["panel"].str.startswith("F")]
    found: dict[str, float | str] = {
        f"clusters_{name}": mean(directed, "test_ari", series=series)
        for name, series in {
            "msgnn": "MSGNN",
            "uncharged": "MSGNN, q = 0",
            "sigmanet": "SigMaNet",
            "regression": "regression on the features",
        }.items()
    }
    for name, dataset in zip(["alpha", "otc"], BITCOIN, strict=True):
        accuracy = partial(mean, runs, "accuracy", dataset=dataset)
        auc = partial(mean, signs, "auc", dataset=dataset)
        found |= {
            f"{name}_printed_sp": mean(printed, "mean", dataset=dataset, metric="sign"),
            f"{name}_printed_4c": mean(printed, "mean", dataset=dataset, metric="4C"),
            f"{name}_majority": accuracy(method="majority", task="sign"),
            f"{name}_majority_5c": accuracy(method="majority", task="5C"),
            f"{name}_msgnn_4c": accuracy(method="MSGNN", task="4C"),
            f"{name}_degrees_4c": accuracy(method="degrees", task="4C"),
            f"{name}_ours_4c": accuracy(method="LinkPredictor", task="4C"),
            f"{name}_ours_auc": auc(method="LinkPredictor"),
            f"{name}_more_auc": mean(more, "auc", dataset=dataset),
            f"{name}_msgnn_auc": auc(method="MSGNN"),
            f"{name}_degrees_auc": auc(method="degrees"),
        }
    for name, released in {"text": False, "code": True}.items():
        cells = judging.compared(study, "Tab. 4.1", released=released)
        gaps = (cells["mean"] - cells["mean_reference"]).abs()
        found |= {
            f"{name}_agree": cells["agrees"].sum(),
            f"{name}_gap": gaps.median(),
            f"{name}_msgnn_gap": gaps[cells["method"] == "MSGNN"].max(),
            "link_cells": len(cells),
        }
    means = tables.means(study)
    leaders = means.filter(judging.THESIS_METHODS).idxmax(axis=1)
    others = means.drop(columns="LinkPredictor").max(axis=1)
    return found | {
        "link_rows": len(means),
        "msgnn_leads": (leaders == "MSGNN").sum(),
        "degrees_lead": (means["degrees"] > means["MSGNN"]).sum(),
        "degrees_lead_scaled": (means["degrees"] > means["MSGNN, scaled"]).sum(),
        "ours_leads": (means["LinkPredictor"] > others).sum(),
        "ours_median_lead": (means["LinkPredictor"] - others).median(),
        "ours_seconds": mean(signs, "seconds", method="LinkPredictor"),
    }
