"""The chapter's figures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from thesislib.generators import flow_pattern
from thesislib.generators.directed import STRUCTURES
from thesislib.imbalance import (
    NORMALIZATIONS,
    SELECTIONS,
    pair_imbalances,
    pair_weights,
)
from thesislib.study import Study, figures
from thesislib.study.chapters.flow_clustering import selections
from thesislib.study.chapters.flow_clustering.grids import HYPERPARAMETERS
from thesislib.study.chapters.flow_clustering.methods import SPECTRAL
from thesislib.study.chapters.flow_clustering.trial import OBJECTIVES

NOISE = "eta", "direction noise η"
SCORES = {"test_ari": "test ARI", "test_nmi": "test NMI"}
N_PAIRS = {"Telegram": 5, "Blog": 1, "Migration": 9, "Lead-Lag 2015": 3}
OPTION_NAMES = {"width": "$d$", "n_hops": "$h$", "self_loop": r"$\tau$"}
LOSS_STYLES = {
    name: {
        "color": figures.COLORS[NORMALIZATIONS.index(objective["normalization"])],
        "linestyle": ["-", "--", ":"][SELECTIONS.index(objective["selection"])],
        "label": ", ".join(objective.values()),
    }
    for name, objective in sorted(
        OBJECTIVES.items(),
        key=lambda item: NORMALIZATIONS.index(item[1]["normalization"]),
    )
}


def meta_graphs() -> Figure:
    """Figures 3.1(c) and B.20: the four meta-graphs, and a cycle with bystanders."""
    figure, grid = figures.panels(5, 5, height=1.3)
    cases = [(structure, False) for structure in STRUCTURES] + [("cycle", True)]
    for axes, (structure, ambient) in zip(grid, cases, strict=True):
        pattern = flow_pattern(structure, 5, ambient=ambient, random_state=0)
        figures.arrows(axes, 1.2 * pattern, range(5))
        axes.set_title(structure + " + ambient" * ambient)
    return figure


def noise_curves(
    study: Study, methods: Sequence[str], score: str = "test_ari"
) -> Figure:
    """Figures 3.3, B.9, B.10 and B.19, for some of the methods."""
    runs = selections.recovery(study)
    styles = {}
    for name in methods:
        base, _, variant = name.partition(", ")
        styles[name] = figures.method_style(base, lw=2 if name == "DIGRAC" else 1.2)
        styles[name] |= {"linestyle": ":", "mfc": "white"} if variant else {}
    runs = runs[runs["model"].isin(runs.loc[runs["method"] == methods[-1], "model"])]
    y = score, SCORES[score]
    figure, _ = figures.facets(runs, "model", NOISE, y, "method", styles)
    figures.shared_legend(figure)
    return figure


def _by_loss(runs: Any, x: tuple[str, str], scores: dict[str, str]) -> Figure:
    figure, grid = figures.panels(runs["model"].nunique() * len(scores), 2, sharex=True)
    panels = iter(grid)
    for score, label in scores.items():
        for model, group in runs.groupby("model", sort=False):
            axes, means = next(panels), group.pivot_table(score, x[0], "loss")
            for loss in filter(means.__contains__, LOSS_STYLES):
                axes.plot(
                    means[loss],
                    marker=".",
                    markevery=-(-len(means) // 6),
                    **LOSS_STYLES[loss],
                )
            axes.set(title=figures.spaced(str(model)), xlabel=x[1], ylabel=label)
    figures.shared_legend(figure, 4)
    return figure


def losses(study: Study) -> Figure:
    """Figures 3.4(c) and B.2–B.4."""
    runs = study.table("losses")
    runs["overall"] = runs[[*OBJECTIVES]].mean(axis=1)
    scores = {"test_ari": "test ARI", "vol_sum_sort": "score: vol_sum, sort"}
    return _by_loss(runs, NOISE, scores | {"overall": "mean of the 12 scores"})


def loss_curves(study: Study) -> Figure:
    """Figure B.5."""
    curves = selections.loss_curves(study)
    return _by_loss(curves, ("epoch", "epoch"), {"value": "training loss"})


def ablations(study: Study) -> Figure:
    """Figures 3.4(a, b, d) and B.6–B.8; black is the default."""
    groups = study.table("ablation").groupby(["model", "option"], sort=False)
    figure, grid = figures.panels(len(groups), 3, height=1.9, sharex=True)
    titles = {"loss": "DiGCN's loss", "labels": "seed ratio"} | OPTION_NAMES
    for axes, ((model, option), runs) in zip(grid, groups, strict=True):
        colors = ["black", *figures.COLORS[:2]]
        styles = {
            value: {"color": color, "marker": marker}
            for value, color, marker in zip(
                runs["value"].unique(), colors, "os^", strict=True
            )
        }
        if option in HYPERPARAMETERS:
            styles = dict(sorted(styles.items()))
        figures.curves(axes, runs, "eta", "test_ari", "value", styles)
        axes.set_title(f"{titles[option]}, on {model[5:].partition(',')[0]}")
        axes.legend(fontsize=8, handlelength=1.5, labelspacing=0.2)
    figure.supxlabel(NOISE[1], fontsize=9.5)
    figure.supylabel("test ARI", fontsize=9.5)
    return figure


def fitted_flows(study: Study, method: str) -> Figure:
    """Figure B.15: a method's flow matrices, over the meta-graphs that they imply."""
    fits = {
        d: fit for (d, m), fit in selections.flow_matrices(study).items() if m == method
    }
    figure, grid = figures.panels(2 * len(fits), len(fits), height=1.6)
    for i, (dataset, (sizes, flows)) in enumerate(fits.items()):
        both = flows + flows.T
        shares = np.divide(flows, both, out=np.full_like(flows, 0.5), where=both > 0)
        image = grid[i].imshow(shares, cmap=figures.DIVERGING, vmin=0, vmax=1)
        ticks, names = (
            range(len(sizes)),
            [f"{k} ({size:.0f})" for k, size in enumerate(sizes)],
        )
        grid[i].set(
            title=dataset, xlabel="to", xticks=ticks, yticks=ticks, yticklabels=names
        )
        grid[i].tick_params(labelsize=7.5)
        scores = pair_imbalances(flows)
        chosen = pair_weights(flows, scores, n_pairs=N_PAIRS[dataset]) > 0
        widths = (
            (chosen | chosen.T) * (flows > flows.T) * (0.5 + 2 * scores / scores.max())
        )
        figures.arrows(grid[len(fits) + i], widths, ticks)
    grid[0].set_ylabel("from (nodes)")
    figure.colorbar(image, ax=grid[: len(fits)], label="share of the flow", shrink=0.8)
    return figure


def ranked_pairs(study: Study) -> Figure:
    """Figures B.11, B.12 and B.14."""
    fits = selections.flow_matrices(study)
    datasets = [d for d in N_PAIRS if d != "Blog" and (d, "DIGRAC") in fits]
    figure, grid = figures.panels(4 * len(datasets), 4, height=1.7, sharex="row")
    for i, axes in enumerate(grid):
        dataset, normalization = datasets[i // 4], NORMALIZATIONS[i % 4]
        for method in [*SPECTRAL, "DIGRAC"]:
            scores = pair_imbalances(fits[dataset, method][1], normalization)
            ranked = np.sort(scores[np.triu_indices(len(scores), 1)])[::-1]
            style = figures.method_style(
                method, ms=2.5, lw=1.8 if method == "DIGRAC" else 0.6
            )
            axes.plot(np.arange(len(ranked)) + 1, ranked, label=method, **style)
        axes.set(title=normalization if i < 4 else "", ylabel="" if i % 4 else dataset)
        axes.locator_params("x", integer=True, nbins=5)
    figure.supxlabel("pair of clusters, by rank", fontsize=9.5)
    figures.shared_legend(figure)
    return figure


def fair_scores(study: Study) -> Figure:
    """Each method's imbalance in the sample, on held-out edges and on noise."""
    runs = selections.named(study, "fair")
    figure, grid = figures.panels(runs["dataset"].nunique(), 4, height=3, sharey=True)
    marks = [
        (
            "in_sample",
            False,
            "in the sample",
            {"marker": "o", "color": "black", "mfc": "white"},
        ),
        (
            "held_out",
            False,
            "held-out edges",
            {"marker": "D", "color": figures.POSITIVE},
        ),
        (
            "in_sample",
            True,
            "in the sample, directions shuffled",
            {"marker": "x", "color": figures.NEGATIVE},
        ),
    ]
    for axes, (dataset, group) in zip(
        grid, runs.groupby("dataset", sort=False), strict=True
    ):
        for shift, (score, shuffled, label, style) in zip(
            [-0.2, 0, 0.2], marks, strict=True
        ):
            values = group[group["shuffled"] == shuffled].groupby("method")[score]
            mean, spread = (
                v[selections.FAIR_METHODS] for v in (values.mean(), values.std(ddof=0))
            )
            rows = np.arange(len(mean)) + shift
            axes.errorbar(
                mean,
                rows,
                xerr=spread,
                ls="",
                ms=4.5,
                elinewidth=0.7,
                label=label,
                **style,
            )
        axes.axvline(0, color="0.7", lw=0.6)
        axes.set(
            title=dataset,
            xlabel="imbalance",
            yticks=range(len(mean)),
            yticklabels=mean.index,
        )
    grid[0].invert_yaxis()
    figures.shared_legend(figure)
    return figure
