"""The chapter's link figures."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thesislib import Graph
from thesislib.graph.magnetic import magnetic_laplacian
from thesislib.study import Study, figures
from thesislib.study.chapters.signed_directed import judging, tables
from thesislib.study.chapters.signed_directed.grids import ABLATIONS, BITCOIN


def small_graph(graph: Graph, positions: dict[str, tuple[float, float]]) -> Figure:
    """Draw a signed directed graph, and its Laplacian's spectrum against the charge."""
    figure, (left, right) = figures.panels(2, 2)
    edges, places = graph.adjacency.tocoo(), [positions[name] for name in graph.nodes]
    for i, j, weight in zip(*edges.coords, edges.data, strict=True):
        color, style = (
            (figures.POSITIVE, "-") if weight > 0 else (figures.NEGATIVE, "--")
        )
        arrow = {"arrowstyle": "-|>", "color": color, "ls": style, "lw": 1.8}
        arrow |= {"shrinkA": 20, "shrinkB": 20, "connectionstyle": "arc3,rad=0.15"}
        left.annotate("", places[j], places[i], arrowprops=arrow)
    for name, (x, y) in positions.items():
        box = {"boxstyle": "round,pad=0.5", "facecolor": "white"}
        left.text(x, y, name, ha="center", va="center", bbox=box)
    left.update_datalim(places)
    left.margins(0.2)
    left.autoscale_view()
    left.set_axis_off()
    charges = np.linspace(0, 0.5, 101)
    matrices = [magnetic_laplacian(graph.adjacency, q).toarray() for q in charges]
    right.plot(charges, np.linalg.eigvalsh(matrices), color="black")
    right.set(xlabel="charge $q$", ylabel="eigenvalues of $L_N$", ylim=(-0.05, 2.05))
    return figure


def against_print(study: Study) -> Figure:
    """Table 4.1: each cell's printed value against ours."""
    figure, grid = figures.panels(3, 3, height=2.8)
    text, code = (
        judging.compared(study, "Tab. 4.1", released=r) for r in (False, True)
    )
    panels = {
        "DP, 3C, 4C and 5C": "metric != 'sign' and method != 'SigMaNet'",
        "SP\nfilled: sign; open: direction": (
            "metric == 'sign' and method != 'SigMaNet'"
        ),
        "SigMaNet, without SP\nfilled: trained; open: not": (
            "metric != 'sign' and method == 'SigMaNet'"
        ),
    }
    for axes, (title, chosen) in zip(grid, panels.items(), strict=True):
        axes.axline((60, 60), slope=1, color="0.6", linewidth=0.8)
        for method in judging.THESIS_METHODS:
            style = figures.method_style(method, ls="", markersize=4.5, label=method)
            for cells, fill in (code, "none"), (text, "full"):
                cells = cells[cells["method"] == method].query(chosen)
                axes.plot(
                    cells["mean_reference"], cells["mean"], fillstyle=fill, **style
                )
        low = 0 if title.startswith("SigMaNet") else 40
        axes.set(title=title, xlabel="printed accuracy (%)")
        axes.set(xlim=(low, 100), ylim=(low, 100), aspect=1)
    grid[0].set_ylabel("our accuracy (%)")
    figures.shared_legend(figure, 7)
    return figure


def ablations(study: Study) -> Figure:
    """Tables C.2, C.3, C.5, C.6 and C.8, as means over tasks and Bitcoin graphs."""
    widths = {"width_ratios": [5, 3, 4]}
    figure, grid = figures.panels(3, 3, height=2.6, sharey=True, gridspec_kw=widths)
    items = {"features": ["C.2", "C.5"], "charge": ["C.3", "C.6"], "depth": ["C.8"]}
    for axes, (option, numbers) in zip(grid, items.items(), strict=True):
        for number, weights in zip(numbers, ["weights", "unit weights"], strict=False):
            cells = judging.compared(study, f"Tab. {number}")
            cells = cells[cells["dataset"].isin(BITCOIN)]
            means = cells.groupby("method")[["mean", "mean_reference"]].mean()
            means = means.reindex(ABLATIONS[option]).reset_index()
            color = figures.COLORS[0 if weights == "weights" else 1]
            style = {"color": color, "marker": "o"}
            line = "" if option == "features" else "-"
            axes.plot(means["mean"], ls=line, label=f"ours, {weights}", **style)
            style |= {"mfc": "none", "ls": line and ":", "label": f"printed, {weights}"}
            axes.plot(means["mean_reference"], **style)
    features = [name.split(" ")[1][1:-1] for name in ABLATIONS["features"]]
    _name(grid[0], features, "features: at $q = 0$, then at $q_0$")
    grid[0].axvline(4.5, color="0.8", linewidth=0.8)
    _name(
        grid[1], [f"{c['charge']:g}" for c in ABLATIONS["charge"].values()], "$q/q_0$"
    )
    _name(grid[2], [name.split()[0] for name in ABLATIONS["depth"]], "layers")
    grid[0].set_ylabel("mean accuracy (%)")
    figures.shared_legend(figure, 4)
    return figure


def _name(axes: Axes, ticks: list[str], label: str) -> None:
    axes.set_xticks(range(len(ticks)), ticks, fontsize=8.5)
    axes.set_xlabel(label)


def gains(study: Study, methods: list[str]) -> Figure:
    """Each method's accuracy less that of the regression on degrees."""
    means = tables.means(study)
    graphs = [graph for graph in tables.GRAPHS if graph in means.index]
    figure, grid = figures.panels(len(graphs), len(graphs), height=2.6, sharey=True)
    for axes, graph in zip(grid, graphs, strict=True):
        scores = means.loc[graph].reindex(tables.TASKS).reset_index()
        axes.axhline(0, color=figures.method_style("degrees")["color"], label="degrees")
        for method in [method for method in methods if method in scores]:
            base, _, scaled = method.partition(", ")
            style = figures.method_style(base, ls="", markersize=5, label=method)
            style |= {"mfc": "none", "markersize": 7} if scaled else {}
            axes.plot(scores[method] - scores["degrees"], **style)
        _name(axes, [*tables.TASKS.values()], "task")
        axes.set(title=graph, xlim=(-0.5, 4.5))
    grid[0].set_ylabel("accuracy above degrees (points)")
    figures.shared_legend(figure, 5)
    return figure
