"""The chapter's figures."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from thesislib.ranking import BradleyTerry, rank_intervals
from thesislib.study import Study, figures
from thesislib.study.chapters.ranking import cells, judging
from thesislib.study.chapters.ranking.methods import internationals


def against_print(study: Study) -> Figure:
    """Table D.2: each cell's printed value against ours."""
    found = cells.compared(study, "Tab. D.2")
    figure, grid = figures.panels(3, 3, height=2.6, sharex=True, sharey=True)
    for axes, kind in zip(grid, judging.KINDS, strict=True):
        for name, rows in found[judging.kind_of(found["method"]) == kind].groupby(
            "method"
        ):
            style: dict[str, Any] = {"color": "0.45", "marker": "."}
            if kind != judging.KINDS[0]:
                style = figures.method_style(name, label=name)
            axes.plot(rows["mean_reference"], rows["mean"], ls="", alpha=0.7, **style)
        axes.axline((1, 1), slope=1, color="0.7", lw=0.8, zorder=0)
        axes.set(title=kind, xlabel="printed upset-simple")
    grid[0].set_ylabel("ours")
    figures.shared_legend(figure, 4)
    return figure


def printed_gain(study: Study) -> Figure:
    """The printed GNNRank-P against SyncRank, as printed and as we compute it."""
    found = cells.compared(study, "Tab. D.2")
    ours = found.pivot_table("mean", "dataset", "method")
    printed = found.pivot_table("mean_reference", "dataset", "method")
    figure, grid = figures.panels(2, 2, height=2.9, sharey=True)
    for axes, (title, table) in zip(
        grid, {"printed": printed, "our": ours}.items(), strict=True
    ):
        football = table.index.str.startswith("Football")
        for label, rows, marker in [
            ("other graphs", ~football, "o"),
            ("Football", football, "x"),
        ]:
            axes.plot(
                table["SyncRank"][rows],
                printed["GNNRank-P"][rows],
                marker,
                label=label,
                alpha=0.7,
            )
        axes.axline((0.5, 0.5), slope=1, color="0.7", lw=0.8, zorder=0)
        axes.set(
            xlabel=f"upset-simple of {title} SyncRank", xlim=(0.1, 2.1), ylim=(0.1, 1.2)
        )
    grid[0].set_ylabel("printed GNNRank-P")
    figures.shared_legend(figure)
    return figure


def planted(study: Study, methods: list[str]) -> Figure:
    """Table D.5: Kendall's τ against the share of outliers."""
    runs = cells.winners(study.table("planted"), "naive")
    runs["model"] = [f"$p$ = {p:g}, {s} scores" for p, s in runs[["p", "style"]].values]
    styles = {name: figures.method_style(name) for name in methods}
    x, y = ("eta", "share of outliers η"), ("tau", "Kendall's τ")
    figure, grid = figures.facets(runs, "model", x, y, "method", styles, sharey=False)
    for axes in grid.values():
        axes.set_xticks(np.arange(5) / 5)
    figures.shared_legend(figure, 4)
    return figure


def overfitting(study: Study) -> Figure:
    """Each method's upsets in the sample against those on held-out pairs."""
    runs = cells.held_out(study)
    means = runs.groupby(["label", "family"])[["train", "test"]].mean()
    means = means.groupby("label").mean().sort_values("test", ascending=False)
    figure, (axes,) = figures.panels(1, 1, height=3.4)
    rows = np.arange(len(means))
    axes.hlines(rows, means["train"], means["test"], color="0.75", zorder=0)
    axes.plot(means["train"], rows, "o", ms=5, mfc="white", label="pairs seen")
    axes.plot(means["test"], rows, "o", ms=5, label="held-out pairs")
    axes.set_yticks(rows, means.index)
    axes.set_xlabel("upsets, per cent of pairs")
    figures.shared_legend(figure)
    return figure


def world_ranking(seed: int, device: str) -> Figure:
    """The best national teams of 2022 to 2025, with bootstrap intervals."""
    recent = internationals().query("2022 <= year <= 2025")
    columns = "first", "second", "first_score", "second_score"
    options: dict[str, Any] = {
        "columns": columns,
        "progress": False,
        "random_state": seed,
    }
    table = rank_intervals(BradleyTerry(), recent, **options)
    table = table.head(20)
    figure, (axes,) = figures.panels(1, 1, height=3.8)
    rows = -np.arange(len(table))
    axes.hlines(
        rows, table["best"], table["worst"], color=figures.COLORS[0], lw=4, alpha=0.4
    )
    axes.plot(table["rank"], rows, "o", color=figures.COLORS[0], ms=5)
    axes.set_yticks(rows, [f"{team} ({n})" for team, n in table["matches"].items()])
    axes.set(xlabel="rank, with its 90% interval", xlim=(0, None))
    return figure


RENDERINGS = {"world_ranking": world_ranking}
