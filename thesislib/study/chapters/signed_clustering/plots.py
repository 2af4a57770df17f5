"""The chapter's figures."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thesislib import Graph
from thesislib.clustering import SSSNET
from thesislib.datasets import load_signed
from thesislib.metrics import ari
from thesislib.splits import split_nodes
from thesislib.study import Study, figures
from thesislib.study.chapters.signed_clustering import selections
from thesislib.study.chapters.signed_clustering.grids import ABLATIONS, APPENDIX_MODELS
from thesislib.study.comparison import published

NOISE = "sign noise η"
SCORE_NAMES = {
    "test_ari": "test ARI",
    "test_nmi": "test NMI",
    "bnc": "balanced normalised cut",
    "unhappy": "unhappy ratio",
}
OPTION_NAMES = {
    "n_hops": "hops $h$",
    "triplet_weight": r"triplet weight $\gamma_t$",
    "labels": "seed ratio",
    "cut_weight": "weight of PBNC",
    "balance_theory": "aggregation",
    "width": "width $d$",
    "self_loop": r"self-loop $\tau$",
    "supervised_weight": r"label weight $\gamma_s$",
    "margin": r"margin $\alpha$",
}
SECTORS = [
    "IT",
    "Materials",
    "Discretionary",
    "Industrials",
    "Financials",
    "Health care",
    "Energy",
    "Staples",
    "Utilities",
    "Telecoms",
]


def small_graph(graph: Graph, positions: dict[str, tuple[float, float]]) -> Figure:
    """Draw a signed graph: friends joined by solid lines, enemies by dashed ones."""
    figure, (axes,) = figures.panels(1, 1, height=1.7)
    edges = graph.adjacency.tocoo()
    for sign, color, style, name in [
        (1, figures.POSITIVE, "-", "positive edge"),
        (-1, figures.NEGATIVE, "--", "negative edge"),
    ]:
        chosen = (np.sign(edges.data) == sign) & (edges.row < edges.col)
        for i, j in zip(edges.row[chosen], edges.col[chosen], strict=True):
            ends = np.array([positions[graph.nodes[i]], positions[graph.nodes[j]]])
            axes.plot(*ends.T, style, color=color, linewidth=2, label=name)
    for node, (x, y) in positions.items():
        box = {"boxstyle": "round,pad=0.5", "facecolor": "white"}
        axes.text(x, y, node, ha="center", va="center", bbox=box)
    axes.margins(0.15)
    axes.set_axis_off()
    figures.shared_legend(figure)
    return figure


def block_models(samples: dict[str, tuple[Graph, pd.Series]]) -> Figure:
    """Figure 2.3: sorted adjacency matrices."""
    figure, grid = figures.panels(len(samples), len(samples), height=3.2)
    for axes, (title, (graph, labels)) in zip(grid, samples.items(), strict=True):
        figures.sorted_adjacency(axes, graph, labels)
        axes.set_title(title)
    return figure


def _by_model(
    runs: pd.DataFrame,
    models: list[str],
    score: str,
    series: str,
    styles: dict[Any, dict[str, Any]],
) -> tuple[Figure, dict[str, Axes]]:
    shown, y = runs[runs["model"].isin(models)], (score, SCORE_NAMES[score])
    sharey = score.startswith("test")
    return figures.facets(
        shown, "model", ("eta", NOISE), y, series, styles, sharey=sharey
    )


def noise_curves(
    study: Study, score: str = "test_ari", appendix: bool = False
) -> Figure:
    """Figures 2.5 and A.1, with the authors' values for SSSNET where they exist."""
    runs = study.table("synthetic")
    shown = selections.as_in_thesis(runs)
    styles = {name: figures.method_style(name) for name in selections.THESIS_METHODS}
    styles["SSSNET"] |= {"linewidth": 2}
    if score == "unhappy":
        shown = pd.concat([shown, runs[runs["method"] == "one cluster"]])
        styles["one cluster"] = figures.method_style("one cluster")
    models = [str(model) for model in APPENDIX_MODELS] if appendix else selections.MAIN
    figure, grid = _by_model(shown, models, score, "method", styles)
    theirs = published("he", "Fig. A.1" if appendix else "Fig. 2.5")
    theirs = theirs[(theirs["method"] == "SSSNET") & (theirs["metric"] == score)]
    for model, axes in grid.items():
        cells = theirs[theirs["dataset"].str.startswith(model[:-1] + ",")]
        if len(cells):
            eta = cells["dataset"].str.extract(r"eta=([\d.]+)")[0].astype(float)
            style: dict[str, Any] = {"mfc": "none", "ms": 7, "elinewidth": 0.6}
            label = "SSSNET, authors' runs"
            axes.errorbar(
                eta, cells["mean"], cells["std"], fmt="ko", label=label, **style
            )
    figures.shared_legend(figure)
    return figure


def fair_curves(study: Study, methods: list[str]) -> Figure:
    """Test ARI with and without labels, on the models of Figure 2.5."""
    runs = selections.common_splits(study.table("synthetic"))
    suffix = runs["labelled"].map({True: ", labels", False: ", no labels"})
    styles = {}
    for name in methods:
        styles[f"{name}, labels"] = figures.method_style(name, linewidth=1.6)
        styles[f"{name}, no labels"] = figures.method_style(name, ls=":", mfc="white")
    runs["series"] = runs["method"] + suffix
    figure, _ = _by_model(runs, selections.MAIN, "test_ari", "series", styles)
    figures.shared_legend(figure, len(methods))
    return figure


def ablations(study: Study) -> Figure:
    """Figures 2.4 and A.3 in one; black is the default."""
    runs = study.table("ablation")
    figure, grid = figures.panels(len(ABLATIONS) + 1, 3, height=2.2)
    colors = ["black", *(figures.COLORS[i] for i in (0, 1, 2))]
    for axes, option in zip(grid, [*ABLATIONS, "balance_theory"], strict=True):
        values, title = ABLATIONS[option], OPTION_NAMES[option]
        names = [f"{value:g}" for value in values]
        if option == "balance_theory":
            names = ["SIMPA", "balance theory"]
        styles = {
            value: {"color": colors[i], "marker": "os^v"[i], "label": names[i]}
            for i, value in enumerate(values)
        }
        styles = dict(sorted(styles.items()))
        chosen, x, x_name = runs[runs["option"] == option], "eta", NOISE
        if axes is grid[-1]:
            chosen, x, x_name = study.table("balance"), "K", "clusters $K$"
            title += ", on SSBMs"
            axes.set_xticks(chosen["K"].unique())
        score = "unhappy" if option == "cut_weight" else "test_ari"
        figures.curves(axes, chosen, x, score, "value", styles)
        trivial = {"one cluster": figures.method_style("one cluster")}
        figures.curves(axes, chosen, x, score, "method", trivial)
        axes.set(title=title, xlabel=x_name, ylabel=SCORE_NAMES[score])
        axes.legend(fontsize=8, handlelength=1.5, labelspacing=0.2)
    return figure


def correlation_clusters(*, seed: int, device: str) -> Figure:
    """Fit SSSNET to Rainfall and to Fin-YNet 2020, and draw what it finds."""
    fits = []
    for name in ["rainfall", "fin_ynet_2020"]:
        graph, n_clusters, truth, _ = load_signed(name)
        assert truth is not None
        seeds = split_nodes(truth, validation=0, random_state=seed).seeds
        model = SSSNET(n_clusters, n_init=1, device=device, random_state=seed)
        labels = model.fit_predict(graph, truth.where(seeds, -1))
        fits.append((graph, truth, labels, ari(truth[~seeds], labels)))
    figure, (left, right) = figures.panels(2, 2, height=3.0)

    graph, _, labels, score = fits[0]
    figure.colorbar(figures.sorted_adjacency(left, graph, labels), label="correlation")
    left.set_title(f"Rainfall: ARI {score:.2f} on unlabelled nodes")

    _, truth, labels, score = fits[1]
    counts = pd.crosstab(labels, truth).rename(columns=dict(enumerate(SECTORS)))
    counts.plot.bar(ax=right, stacked=True, width=0.85, rot=0, color=figures.COLORS)
    right.set(title=f"Fin-YNet 2020: ARI {score:.2f}", ylabel="stocks")
    right.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1), reverse=True)
    return figure
