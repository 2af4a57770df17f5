"""The chapter's tables, as frames of text."""

import pandas as pd

from thesislib.study import Study
from thesislib.study.chapters.synchronization import judging, selections
from thesislib.study.chapters.synchronization.grids import LOSSES, ONE_GROUP
from thesislib.study.comparison import CELL, side_by_side
from thesislib.study.tables import best_in_bold, ordered

METHODS = [*ONE_GROUP, "RobustSync"]
NAMES = {"Trivial, refined": "five steps alone", "untrained": "GNNSync, untrained"}


def headline(study: Study) -> pd.DataFrame:
    """Tables E.1 and E.3 at three noise levels, as means over the four options."""
    cells = judging.compared(study, "Tab. E.1", "Tab. E.3")
    cells["dataset"] = cells["dataset"].replace(
        r"\(eta=(.*),.*", ", η\u00a0=\u00a0\\1", regex=True
    )
    cells = cells[cells["dataset"].str.endswith("5")]
    means = cells.groupby(CELL[:2], sort=False)[["mean", "mean_reference"]].mean()
    text = side_by_side(means.assign(std=None, std_reference=None, agrees=True), ".3f")
    return ordered(
        text.unstack("dataset")[cells["dataset"].unique()], METHODS, "Method"
    )


def printed(study: Study, item: str) -> pd.DataFrame:
    """One of Tables E.1–E.4."""
    cells = judging.compared(study, item).assign(std=None, std_reference=None)
    if cells.empty:
        return pd.DataFrame({"Note": ["not in the reduced grid"]})
    cells["text"] = side_by_side(cells, ".3f")
    cells["row"] = cells["dataset"].replace(
        r".*=(.*),.*=(.)\)", "\\1,\u00a0\\2", regex=True
    )
    table = cells.pivot(index="row", columns="method", values="text")
    table = table[cells["method"].unique()].rename(
        columns=lambda m: m.replace("_", " ")
    )
    return ordered(table, cells["row"].unique(), "η, option")


def overview(study: Study) -> pd.DataFrame:
    """The mean error on all outlier models, in the thesis's orientation."""
    columns = {}
    for title, names in [("", ()), ("uniform, ", ("uniform",))]:
        for k, runs in selections.synthetic(study, *names).groupby("k"):
            columns[f"{title}k\u00a0=\u00a0{k}"] = runs.groupby("method")["MSE"].mean()
    rows = [*ONE_GROUP[:-2], "TAS, trimmed", "Trivial", *NAMES, "GNNSync", *LOSSES]
    table = ordered(
        pd.DataFrame(columns), [*rows, "GNNSync-Adam", "RobustSync"], "Method"
    )
    return best_in_bold(table, ".2f", "min").rename(index=NAMES)


def orientation(study: Study) -> pd.DataFrame:
    """Each network's error under both orientations of the same measurements."""
    rows = {}
    for title, names in [("the thesis's", ()), ("uniform", ("uniform",))]:
        runs = selections.synthetic(study, *names)
        for (k, label), own in runs.groupby(["k", "label"]):
            means, fair = own.groupby("method")["MSE"].mean(), f"{label}, fair"
            if fair in means:
                rows[f"{label}, k\u00a0=\u00a0{k}, {title} angles"] = {
                    "Thesis's": f"{means[label]:.3f}",
                    "Random": f"{means[fair]:.3f}",
                    "Change": str(selections.lead(own, str(label), fair)),
                }
    return pd.DataFrame(rows).T.rename_axis("Network")


def fair_maps(study: Study) -> pd.DataFrame:
    """The maps' errors under the thesis's protocol, and with each fault removed."""
    thesis, fair = selections.maps(study), selections.maps(study, fair=True)
    thesis = thesis[thesis["data"].isin(fair["data"])]
    columns = {
        "ANE, as printed": thesis.groupby("method")["ANE"].mean(),
        "ANE, circular mean": thesis.groupby("method")["circular_ANE"].mean(),
        "ANE, fair": fair.groupby("method")["circular_ANE"].mean(),
        "MSE, as printed": thesis.groupby("method")["MSE"].mean(),
        "MSE, fair": fair.groupby("method")["MSE"].mean(),
    }
    return best_in_bold(ordered(pd.DataFrame(columns), METHODS, "Method"), ".3f", "min")


def hard(study: Study) -> pd.DataFrame:
    """The two settings in which most edges are outliers."""
    table = study.table("hard").pivot_table("MSE", "method", ["p", "eta"])
    table.columns = [f"p = {p}, η = {eta}" for p, eta in table.columns]
    return best_in_bold(ordered(table, METHODS, "Method"), ".3f", "min")


def gaussian(study: Study) -> pd.DataFrame:
    """The errors under Gaussian noise."""
    runs = study.table("gaussian")
    table = runs.pivot_table("MSE", "method", ["model", "jitter"], sort=False)
    table.columns = [f"{model}, σ = {jitter:g}" for model, jitter in table.columns]
    return best_in_bold(table, ".4f", "min").T.rename_axis(index="Model", columns=None)
