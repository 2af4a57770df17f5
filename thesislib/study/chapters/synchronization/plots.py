"""The chapter's figures."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from thesislib import Graph, metrics
from thesislib.study import Study, figures
from thesislib.study.chapters.synchronization import grids, methods, selections
from thesislib.study.chapters.synchronization.tables import NAMES

NOISE = "share of outliers, η"
_VARIANTS: dict[str, dict[str, Any]] = {
    "upset": {"color": figures.COLORS[2], "marker": "^"},
    "Adam": {"color": figures.COLORS[4], "marker": "X"},
    "sum": {"color": figures.COLORS[1], "marker": "p"},
}


def _style(name: str) -> dict[str, Any]:
    """A dotted line marks a variant: the fair orientation, or a finish."""
    label, _, variant = name.partition(", ")
    method, _, loss = label.partition("-")
    if name in NAMES:
        color, marker = (8, "x") if name == "untrained" else (9, "+")
        return {"color": figures.COLORS[color], "marker": marker, "linestyle": "--"}
    style = figures.method_style(method) | _VARIANTS.get(loss, {})
    return style | ({"linestyle": ":", "mfc": "white"} if variant else {})


def _grid(
    panels: dict[str, pd.DataFrame], styles: dict[str, Any], y: str = "MSE"
) -> Figure:
    figure, grid = figures.panels(len(panels), 3, height=1.9, sharey=True)
    for axes, (title, runs) in zip(grid, panels.items(), strict=True):
        figures.curves(axes, runs, "eta", y, "method", styles)
        axes.set_title(title)
    for axes in grid[::3]:
        axes.set_ylabel(y)
    for axes in grid[-3:]:
        axes.set_xlabel(NOISE)
    figures.shared_legend(figure, -(-len(styles) // 2) if len(styles) > 5 else 5)
    return figure


def _by_model(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    groups = runs.groupby(["model", "p"], sort=False)
    return {f"{model}, p = {p}": group for (model, p), group in groups}


def noise_curves(
    study: Study, k: int, names: Sequence[str], *experiments: str, only: str = ""
) -> Figure:
    """Figures 6.3, 6.4, E.2–E.13, E.30 and E.31, for some of the methods."""
    runs = selections.synthetic(study, *experiments)
    runs = runs[(runs["k"] == k) & runs["model"].str.startswith(only)]
    styles = {name: _style(name) | {"label": NAMES.get(name, name)} for name in names}
    return _grid(_by_model(runs), styles)


def ablations(study: Study) -> Figure:
    """Figures E.24, E.25 and E.29."""
    names = ["no steps", "no steps, refined", "trained α", "separate H"]
    mixtures = [f"τ = {tau}" for tau in grids.MIXTURES]
    panels: dict[str, pd.DataFrame] = {}
    for k, title, shown in [
        (1, "k = 1", names),
        (2, "k = 2", names),
        (2, "k = 2, mixed losses", mixtures),
    ]:
        runs = selections.ablations(study, k)
        runs = runs.replace({"method": {"GNNSync-cycle": "GNNSync"}})
        runs = runs[runs["method"].isin(["GNNSync", *shown])]
        panels |= {f"{title}, p = {p}": own for p, own in runs.groupby("p")}
    styles = {"GNNSync": _style("GNNSync")} | {
        name: {"color": color, "marker": "."}
        for name, color in zip(names + mixtures, figures.COLORS, strict=False)
    }
    return _grid(panels, styles)


def inputs(study: Study) -> Figure:
    """Figures E.26–E.28."""
    runs = selections.inputs(study)
    errors = runs.pivot(
        index=["model", "p", "eta", "data"], columns="method", values="MSE"
    )
    gains = {name: errors[name] - errors[f"on {name}"] for name in methods.BASELINES}
    rows = pd.DataFrame(gains).melt(
        var_name="method", value_name="fall in MSE", ignore_index=False
    )
    rows = rows.loc[grids.MODELS].reset_index()
    figure = _grid(
        _by_model(rows), {name: _style(name) for name in gains}, "fall in MSE"
    )
    for axes in figure.axes:
        axes.axhline(0, color="0.4", linewidth=0.6)
    return figure


def clocks(graph: Graph) -> Figure:
    """Draw four clocks, with each offset in hours."""
    figure, (axes,) = figures.panels(1, 1, height=2.2)
    places = np.array([(0, 0), (3, 4), (6, 0), (3, 1.4)])
    figures.arrows(axes, 1.5 * graph.adjacency.sign().toarray(), [*graph.nodes], places)
    edges, box = graph.adjacency.tocoo(), {"color": "white", "pad": 1}
    for i, j, offset in zip(*edges.coords, edges.data, strict=True):
        x, y = (places[i] + places[j]) / 2
        axes.text(x, y, f"{offset * 6 / np.pi:.0f}", ha="center", va="center", bbox=box)
    return figure


def leak(samples: dict[str, tuple[Graph, pd.Series]]) -> Figure:
    """Each node's net degree against its true angle."""
    figure, grid = figures.panels(len(samples), len(samples), sharey=True)
    for axes, (title, (graph, truth)) in zip(grid, samples.items(), strict=True):
        edges = graph.adjacency > 0
        axes.scatter(truth, edges.sum(axis=1) - edges.sum(axis=0), s=5)
        axes.set(title=title, xlabel="true angle")
    grid[0].set_ylabel("out-degree less in-degree")
    return figure


def votes(angles: np.ndarray, truth: float) -> Figure:
    """One node's votes, and their support under a wide and a narrow kernel."""
    figure, (axes,) = figures.panels(1, 1, height=1.7)
    at = np.linspace(0, 2 * np.pi, 1000)
    for kappa in (1, 100):
        support = np.exp(kappa * (np.cos(at[:, None] - angles) - 1)).sum(axis=1)
        axes.plot(at, support / support.max(), label=f"κ = {kappa}")
    axes.plot(angles, 0 * angles, "k|", markersize=14, label="votes")
    axes.axvline(truth, color="0.4", linestyle="--", label="true angle")
    axes.set(xlabel="candidate angle", ylabel="relative support")
    figures.shared_legend(figure)
    return figure


def recovered_maps(*, seed: int, device: str) -> Figure:
    """Figures 6.1 and E.14–E.23, for the first option."""
    names = ["Spectral_RN", "CEMP_GCW", "GNNSync"]
    figure, grid = figures.panels(12, 3, height=1.45, sharex="row", sharey="row")
    spaces = iter(grid)
    for place, eta in product(grids.MAPS, [0.05, 0.25]):
        problem = grids.localization(place, eta, "gamma", 100 * seed)
        assert problem.points is not None
        for name, axes in zip(names, spaces, strict=False):
            angles = methods.estimate(name, problem.thesis, 1, 100 * seed, device)
            found = methods.recovered_map(problem, angles, circular=True)
            for (x, y), color, label in [
                (problem.points.T, figures.NEGATIVE, "true"),
                (found.T, figures.POSITIVE, "recovered"),
            ]:
                axes.scatter(x, y, s=2, lw=0, color=color, label=label)
            ane = metrics.normalized_error(problem.points, found)
            axes.set(title=f"{name}, η = {eta}: ANE {ane:.3f}", aspect="equal")
            axes.set_axis_off()
    figures.shared_legend(figure)
    for handle in figure.legends[0].legend_handles:
        handle.set_sizes([20])  # type: ignore[union-attr]
    return figure
