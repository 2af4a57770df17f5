"""Our runs as the cells of the thesis's tables, each the best of its variants."""

import pandas as pd

from thesislib.study.chapters.ranking.grids import FIRSTS, GRAPHS
from thesislib.study.chapters.ranking.variants import FIXED
from thesislib.study.comparison import CELL, compare, published, summarize
from thesislib.study.profiles import Study

METRICS = ["simple", "naive", "ratio"]


def real_runs(study: Study) -> pd.DataFrame:
    """Return the in-sample runs on the real graphs."""
    return pd.concat(map(study.table, ["baselines", "networks"]), ignore_index=True)


def winners(runs: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Keep the runs of each method's variant with the lowest mean on each data set."""
    keys = ["dataset", "method", "parameters"]
    means = runs.groupby(keys, as_index=False, sort=False)[metric].mean()
    best = means.loc[means.groupby(keys[:2])[metric].idxmin(), keys]
    return runs.merge(best, on=keys)


def best_cells(runs: pd.DataFrame, metrics: list[str] = METRICS) -> pd.DataFrame:
    """Choose and summarise on each metric; τ is chosen on upset-naive, as in print."""
    chosen = {m: winners(runs, "naive" if m == "tau" else m) for m in metrics}
    return pd.concat(summarize(rows, [metric]) for metric, rows in chosen.items())


def averaged(cells: pd.DataFrame) -> pd.DataFrame:
    """Turn each graph's cells into its family's, named as in Table 5.2."""
    names = {
        title: family if title == family else f"{family} (avg)"
        for title, (family, _) in GRAPHS.items()
    }
    cells = cells.assign(dataset=cells["dataset"].map(names), var=cells["std"] ** 2)
    groups = cells.groupby(CELL)
    spread = groups["var"].sum() ** 0.5 / groups.size()
    return pd.DataFrame({"mean": groups["mean"].mean(), "std": spread}).reset_index()


def real_cells(study: Study) -> pd.DataFrame:
    """Each method on each real graph, with the two fixed variants as methods too."""
    runs = real_runs(study)
    fixed = runs[runs["label"].isin(FIXED)]
    return best_cells(pd.concat([runs, fixed.assign(method=fixed["label"])]))


def whole_grid(study: Study) -> pd.DataFrame:
    """Return GNNRank's runs on the graphs that have every variant."""
    runs = study.table("networks")
    return runs[runs["dataset"].isin(FIRSTS)]


def variant_cells(study: Study) -> pd.DataFrame:
    """The best of each backbone and variant."""
    runs = whole_grid(study)
    return best_cells(runs.assign(method=runs["backbone"] + " " + runs["variant"]))


def _ablation_cells(study: Study) -> pd.DataFrame:
    runs = study.table("ablation")
    return best_cells(runs.assign(method=runs["column"]))


def _transfer_cells(study: Study) -> pd.DataFrame:
    """The variant that is best on 1985 is the one carried to the other seasons."""
    runs = study.table("transfer").assign(dataset="", method="transferred")
    runs = winners(runs, "simple_1985").reset_index()
    seasons = pd.wide_to_long(runs, METRICS, "index", "year", sep="_").reset_index()
    titles = seasons["year"].map("Basketball finer ({})".format)
    moved = summarize(seasons.assign(dataset=titles), METRICS)
    trained = real_cells(study)
    return pd.concat([moved, trained[trained["dataset"].isin(titles)]])


def _statistics(study: Study) -> pd.DataFrame:
    return summarize(study.table("statistics"), ["n", "edges", "reciprocal_edges"])


def _planted_cells(study: Study) -> pd.DataFrame:
    return best_cells(study.table("planted"), ["tau", "naive"])


ITEMS = {
    "Tab. 5.1": ("sizes", lambda study: averaged(_statistics(study))),
    "Tab. D.1": ("sizes, by graph", _statistics),
    "Tab. 5.2": ("methods", lambda study: averaged(real_cells(study))),
    "Tab. 5.3": ("planted scores", _planted_cells),
    "Tab. D.5": ("planted scores, in full", _planted_cells),
    "Tab. 5.4": ("ablation", lambda study: averaged(_ablation_cells(study))),
} | {
    f"Tab. D.{first + i}": (f"{subject}, {metric}", cells)
    for first, subject, cells in [
        (2, "methods by graph", real_cells),
        (6, "variants", variant_cells),
        (9, "ablation by graph", _ablation_cells),
        (12, "transfer", _transfer_cells),
    ]
    for i, metric in enumerate(METRICS)
    if first + i != 6  # none of its rows is legible in our copy
}


def compared(study: Study, item: str, *, keep_ours: bool = False) -> pd.DataFrame:
    """Return our cells for one of ``ITEMS`` beside the printed ones."""
    return compare(ITEMS[item][1](study), published("he", item), keep_ours=keep_ours)


def by_graph(cells: pd.DataFrame, metric: str = "simple") -> pd.DataFrame:
    """Return a metric's means, with a row for each data set and a column per method."""
    return cells[cells["metric"] == metric].pivot_table("mean", "dataset", "method")


def start_gains(study: Study, metric: str) -> pd.DataFrame:
    """Tables D.15 and D.16: the best variant from each start, less that start."""
    runs = whole_grid(study).dropna(subset="baseline")
    refined = by_graph(
        best_cells(runs.assign(method=runs["baseline"]), [metric]), metric
    )
    return refined - by_graph(real_cells(study), metric).reindex_like(refined)


def held_out(study: Study) -> pd.DataFrame:
    """Return the held-out runs, and as one more the network with the fewest upsets."""
    runs = study.table("held_out")
    networks = runs[runs["method"].str.startswith("GNNRank")]
    chosen = networks.loc[networks.groupby(["dataset", "seed"])["train"].idxmin()]
    named = runs[~runs["label"].isin(["GNNRank-N", "GNNRank-P"])]
    runs = pd.concat([named, chosen.assign(label="GNNRank, chosen")])
    return runs.assign(train=100 * runs["train"], test=100 * runs["test"])
