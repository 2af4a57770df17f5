"""The chapter's tables, as frames of text."""

import pandas as pd

from thesislib.study import Study, figures
from thesislib.study.chapters.flow_clustering import judging, selections
from thesislib.study.chapters.flow_clustering.methods import COMMUNITY, SPECTRAL
from thesislib.study.chapters.flow_clustering.trial import OBJECTIVES
from thesislib.study.comparison import gain, side_by_side
from thesislib.study.tables import best_in_bold, ordered

DATASETS = ["Telegram", "Blog", "Migration", "Lead-Lag"]
METHODS = [*COMMUNITY, *SPECTRAL, "DIGRAC", "MaximumImbalance"]


def headline(study: Study) -> pd.DataFrame:
    """The first block of Table 3.1, turned on its side, with ours added."""
    cells = judging.compared(study, "Tab. 3.1", keep_ours=True)
    cells = cells[(cells["metric"] == "vol_sum_sort") & cells["dataset"].isin(DATASETS)]
    cells = cells[~cells["method"].isin(COMMUNITY[1:])]
    table = cells.assign(text=side_by_side(cells, ".3f", ".2f")).pivot(
        index="method", columns="dataset", values="text"
    )
    return ordered(
        table[[name for name in DATASETS if name in table]], METHODS, "Method"
    )


def objectives(study: Study, *items: str) -> pd.DataFrame:
    """One data set's twelve scores, from one or two of Tables B.4 to B.15."""
    cells = pd.concat(
        [judging.compared(study, item) for item in items], ignore_index=True
    )
    if cells.empty:
        return pd.DataFrame({"Note": ["not in the reduced grid"]})
    shown = cells.assign(std=None, std_reference=None)
    sizes = cells["metric"].isin(judging.SIZES)
    cells["text"] = side_by_side(shown, ".2f").mask(
        sizes, side_by_side(shown.assign(agrees=True), ".0f")
    )
    table = cells.pivot(index="metric", columns="method", values="text")
    table = table[[method for method in METHODS if method in table]]
    return ordered(table, [*OBJECTIVES, *judging.SIZES], "Score")


def statistics(study: Study) -> pd.DataFrame:
    """Table B.3."""
    cells = judging.compared(study, "Tab. B.3").assign(std=None, std_reference=None)
    shares = cells["metric"].str.endswith("pct")
    cells["text"] = side_by_side(cells, ".2f").where(
        shares, side_by_side(cells, ",.0f")
    )
    table = cells.pivot(index="dataset", columns="metric", values="text")
    titles = ["Nodes", "Edges", "Density (%)", "Reciprocal", "Their share (%)"]
    return ordered(
        table[judging.STATISTICS].set_axis(titles, axis=1), DATASETS, "Graph"
    )


def timing(study: Study) -> pd.DataFrame:
    """Table B.2."""
    times = study.table("timing").pivot_table(
        "milliseconds", "network", "model", sort=False
    )
    table = best_in_bold(times, ".1f", "min").T.rename(index=figures.spaced)
    return table.rename_axis(index="Model", columns=None)


def directions(study: Study) -> pd.DataFrame:
    """The share of held-out weight whose direction the clusters predict."""
    runs = selections.named(study, "fair").query("not shuffled")
    table = 100 * runs.pivot_table("direction", "method", "dataset", sort=False)
    return ordered(best_in_bold(table, ".1f"), selections.FAIR_METHODS, "Method")


def against_digrac(study: Study) -> pd.DataFrame:
    """Each challenger's gain in test ARI over DIGRAC, on each model."""
    panels = study.table("synthetic").groupby("model", sort=False)
    rows = {
        figures.spaced(str(model)): {
            name: str(gain(runs, "method", name, "DIGRAC"))
            for name in ["Herm_reg", "MaximumImbalance", "BP"]
        }
        for model, runs in panels
    }
    return pd.DataFrame(rows).T.rename_axis("Model")
