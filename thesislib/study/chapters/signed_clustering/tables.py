"""The chapter's tables, as frames of text."""

import pandas as pd

from thesislib.study import Study
from thesislib.study.chapters.signed_clustering import judging
from thesislib.study.chapters.signed_clustering.methods import BASELINES
from thesislib.study.chapters.signed_clustering.selections import (
    MAIN,
    THESIS_METHODS,
    common_splits,
)
from thesislib.study.comparison import compare, gain, published, side_by_side
from thesislib.study.tables import best_in_bold, claims_table, ordered

OURS = ["BP", "MinimumFrustration"]
ALL_METHODS = ["one cluster", *BASELINES, "ratio_cut", "SSSNET", *OURS]
DATASETS = ["Sampson", "Rainfall", "Fin-YNet", "S&P 1500", "PPI", "Wiki-Rfa", "Syn"]
LABELS = {False: "no labels", True: "labels"}


def _short(model: str) -> str:
    """Name a model by what tells it from the others in Figure 2.5."""
    n, groups = model.partition("(")[2].split(",")[:2]
    return f"POL, {n}, {groups}" if model.startswith("POL") else f"SSBM, {n}"


def statistics(study: Study) -> pd.DataFrame:
    """Table 2.1."""
    cells = judging.compared(study, "Tab. 2.1")
    shown = cells.assign(std=None, std_reference=None)
    ratio = cells["metric"] == "violation_ratio_pct"
    cells["text"] = side_by_side(shown, ".2f").where(ratio, side_by_side(shown, ",.0f"))
    table = cells.pivot(index="dataset", columns="metric", values="text")
    titles = [
        "Nodes",
        "Positive",
        "Negative",
        "Unbalanced triangles",
        "Their share (%)",
    ]
    return ordered(
        table[judging.STATISTICS].set_axis(titles, axis=1), DATASETS, "Graph"
    )


def real(study: Study) -> pd.DataFrame:
    """Table 2.2, turned on its side."""
    ours = judging.real_cells(study)
    cells = compare(ours, published("he", "Tab. 2.2"), keep_ours=True)
    cells = cells[cells["method"].isin(["one cluster", *THESIS_METHODS])]
    cells["text"] = side_by_side(cells, ".2f")
    table = cells.pivot(index="method", columns="dataset", values="text")
    return ordered(table[[d for d in DATASETS if d in table]], ALL_METHODS, "Method")


def yearly(study: Study) -> pd.DataFrame:
    """Table A.1, turned on its side."""
    cells = judging.compared(study, "Tab. A.1")
    cells["text"] = side_by_side(cells.assign(std=None), ".2f")
    table = cells.pivot(index="method", columns="metric", values="text")
    table = table[[*judging.SCORES, *(f"{score}_gap" for score in judging.SCORES)]]
    table.columns = [
        name.replace("_", " ").replace("ari", "ARI").replace("nmi", "NMI")
        for name in table.columns
    ]
    return ordered(table, ALL_METHODS, "Method")


def claims(study: Study) -> pd.DataFrame:
    """The text's claims about its ablations."""
    return claims_table(judging.ablation_claims(study))


def fair_synthetic(study: Study, labelled: bool) -> pd.DataFrame:
    """Mean test ARI over the noise levels, when all methods see the same labels."""
    runs = common_splits(study.table("synthetic")).query("method != 'one cluster'")
    runs = runs[runs["labelled"] == labelled]
    table = runs.pivot_table("test_ari", "method", "model")
    table = table[[model for model in MAIN if model in table]].rename(columns=_short)
    return ordered(best_in_bold(table.round(2) + 0, ".2f"), ALL_METHODS, "Method")


def fair_real(study: Study) -> pd.DataFrame:
    """Test ARI on the real networks, without and with labels."""
    runs = common_splits(study.table("labelled"))
    table = runs.pivot_table("test_ari", "method", ["dataset", "labelled"])
    table = table[[dataset for dataset in DATASETS if dataset in table]]
    table.columns = [f"{dataset}, {LABELS[shown]}" for dataset, shown in table.columns]
    # Rainfall's labels are SPONGE's own output.
    table.loc["SPONGE", table.columns.str.startswith("Rainfall")] = float("nan")
    return ordered(best_in_bold(table, ".2f"), ALL_METHODS, "Method")


def unhappy(study: Study) -> pd.DataFrame:
    """Unhappy ratios in the sample and on held-out edges."""
    runs = study.table("unlabelled")
    scores = runs.groupby(["method", "dataset", "held_out"])["unhappy"]
    means = 100 * scores.mean().unstack(["dataset", "held_out"])
    spreads = 100 * scores.std(ddof=0).unstack(["dataset", "held_out"])
    table = best_in_bold(means, ".1f", "min") + spreads.map(" ± {:.1f}".format)
    parts = {False: "in-sample", True: "held-out"}
    table.columns = [f"{dataset}, {parts[hidden]}" for dataset, hidden in table.columns]
    return ordered(table, ALL_METHODS, "Method")


def against_sssnet(study: Study) -> pd.DataFrame:
    """Belief propagation's gain in test ARI over SSSNET, given the same labels."""
    runs = common_splits(study.table("synthetic")).query("labelled")
    rows = {}
    for model, panel in runs.groupby("model", sort=False):
        gains = {
            eta: gain(level, "method", "BP", "SSSNET")
            for eta, level in panel.groupby("eta")
        }
        worst = min(gains, key=lambda eta: gains[eta].mean)
        rows[str(model).replace(",", ", ").replace("rho", "ρ")] = {
            "Mean gain": str(gain(panel, "method", "BP", "SSSNET")),
            "Smallest gain": f"{gains[worst]} at η\u00a0=\u00a0{worst:g}",
            "Levels lost": f"{sum(g.negative for g in gains.values())} of {len(gains)}",
        }
    return pd.DataFrame(rows).T.rename_axis("Model")


def sparse(study: Study) -> pd.DataFrame:
    """ARI on all nodes of the very sparse SSBM, best first."""
    scores = study.table("sparse").groupby("method")["all_ari"]
    table = pd.DataFrame({"Mean ARI": scores.mean(), "Spread": scores.std(ddof=0)})
    table = table.sort_values("Mean ARI", ascending=False).round(2) + 0
    return table.map("{:.2f}".format).rename_axis("Method")
