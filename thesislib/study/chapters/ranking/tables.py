"""The chapter's tables, as frames of text."""

from collections.abc import Sequence

import pandas as pd

from thesislib.study import Study
from thesislib.study.chapters.ranking import cells, judging
from thesislib.study.chapters.ranking.grids import FAMILIES, FIRSTS, GRAPHS, RIVALS
from thesislib.study.chapters.ranking.methods import BASELINES
from thesislib.study.chapters.ranking.variants import ABLATIONS, FIXED, STARTS
from thesislib.study.comparison import published, side_by_side
from thesislib.study.tables import best_in_bold, ordered

NETWORKS = ["GNNRank-N", "GNNRank-P"]
THESIS_METHODS = [*BASELINES, *NETWORKS]
CONTESTANTS = [*RIVALS, *FIXED, "GNNRank, chosen"]


def _short(dataset: str) -> str:
    name = dataset.removesuffix(" (avg)").removeprefix("Faculty: ")
    name = name.replace("HeadToHead", "Halo").replace("Basketball", "Basket.")
    return name.replace("(", "").replace(")", "").replace(" ", "<br>")


def _arranged(
    table: pd.DataFrame, rows: Sequence[str], title: str = "Method"
) -> pd.DataFrame:
    """Put the columns, which are families or graphs, in the thesis's order."""
    table = table.rename(columns=lambda name: name.removesuffix(" (avg)"))
    order = [
        name
        for family in FAMILIES
        for name in table
        if GRAPHS.get(name, [name])[0] == family
    ]
    return ordered(table[order].rename(columns=_short), rows, title)


def _beside(found: pd.DataFrame, metric: str) -> pd.DataFrame:
    found = found[found["metric"] == metric].assign(std=None, std_reference=None)
    found["text"] = side_by_side(found, ".0f" if metric.endswith(("n", "s")) else ".2f")
    return found.pivot(index="method", columns="dataset", values="text")


def statistics(study: Study) -> pd.DataFrame:
    """Table 5.1."""
    found = cells.compared(study, "Tab. 5.1")
    names = {"n": "Items", "edges": "Edges", "reciprocal_edges": "Reciprocated"}
    table = pd.concat(_beside(found, metric) for metric in names)
    return _arranged(table.set_axis([*names.values()]), [*names.values()], "")


def main(study: Study, metric: str) -> pd.DataFrame:
    """Half of Table 5.2."""
    found = cells.compared(study, "Tab. 5.2", keep_ours=True)
    return _arranged(_beside(found, metric), [*THESIS_METHODS, *FIXED])


def per_graph(study: Study, metric: str) -> pd.DataFrame:
    """Our side of Table D.2, D.3 or D.4."""
    table = cells.by_graph(cells.real_cells(study), metric).filter(THESIS_METHODS)
    table = ordered(best_in_bold(table.T, ".2f", "min").T, [*GRAPHS], "Graph")
    return table.rename(index=lambda title: title.replace(" ", "\u00a0"))


def variants(study: Study, metric: str) -> pd.DataFrame:
    """Our side of Table D.6, D.7 or D.8."""
    table = cells.by_graph(cells.variant_cells(study), metric).T
    return _arranged(best_in_bold(table, ".2f", "min"), sorted(table.index), "Variant")


def winners(study: Study) -> pd.DataFrame:
    """Our side of Tables D.17 to D.22."""
    columns, options = {}, ["backbone", "variant", "baseline", "pretraining", "loss"]
    for metric in cells.METRICS:
        best = cells.winners(cells.whole_grid(study), metric)
        for name, rows in best.drop_duplicates(["dataset", "method"]).groupby("method"):
            words = rows.set_index("dataset")[options]
            columns[f"{name[-1]}, {metric}"] = words.apply(
                lambda row: ", ".join(row.dropna()), axis=1
            )
    return ordered(pd.DataFrame(columns), FIRSTS, "Graph")


def gains(study: Study) -> pd.DataFrame:
    """Tables D.15 and D.16 as means over the graphs, beside those in the text."""
    rows = {}
    for metric, item in {"simple": "Tab. D.15", "naive": "Tab. D.16"}.items():
        rows[f"{metric}, ours"] = cells.start_gains(study, metric).mean()
        rows[f"{metric}, printed"] = published("he", item).set_index("method")["mean"]
    table = pd.DataFrame(rows).map("{:+z.2f}".format, na_action="ignore")
    return ordered(table, STARTS, "Start")


def ablation(study: Study) -> pd.DataFrame:
    """Table 5.4."""
    rows = [f"GNNRank-N {label}" for label in [*ABLATIONS][:3]]
    rows += [f"GNNRank-P {label}" for label in ABLATIONS]
    return _arranged(
        _beside(cells.compared(study, "Tab. 5.4"), "simple"), rows, "Variant"
    )


def transfer(study: Study) -> pd.DataFrame:
    """Tables D.12 to D.14 as means over the seasons."""
    found = pd.concat(cells.compared(study, f"Tab. D.{i}") for i in (12, 13, 14))
    means = found.groupby(["method", "metric"])[["mean", "mean_reference"]].mean()
    text = means.apply(lambda row: "{:.2f}<br>*{:.2f}*".format(*row), axis=1)
    rows = ["SpringRank", "SyncRank", "transferred", "GNNRank-P"]
    return ordered(text.unstack()[cells.METRICS], rows, "Method")


def agreement(study: Study) -> pd.DataFrame:
    """Each table of upsets or of τ in one line."""
    rows = {}
    for item, (subject, _) in [*cells.ITEMS.items()][2:]:
        if len(found := cells.compared(study, item)):
            groups = found.groupby(judging.kind_of(found["method"]))["agrees"]
            counts = {kind: f"{g.sum()} of {len(g)}" for kind, g in groups}
            rows[item.removeprefix("Tab. ")] = {"Subject": subject} | counts
    return pd.DataFrame(rows).T.rename_axis("Table")


def planted(study: Study) -> pd.DataFrame:
    """Table 5.3."""
    found = cells.compared(study, "Tab. 5.3", keep_ours=True)
    printed = published("he", "Tab. 5.3")["dataset"].unique()
    table = _beside(found, "tau").filter(printed)
    table.columns = (
        table.columns.str[4:-1].str.replace(",", "<br>").str.replace("eta", "η")
    )
    return ordered(table, [*THESIS_METHODS, "MinimumUpsets"], "Method")


def fewest(study: Study) -> pd.DataFrame:
    """Upset-simple in the sample: ours, and the best of each other kind."""
    table = cells.by_graph(cells.averaged(cells.real_cells(study)))
    printed = published("he", "Tab. 5.2").query("method in @NETWORKS")
    rows = {
        "GNNRank, printed": cells.by_graph(printed).min(axis=1),
        "GNNRank, our best": table.filter(NETWORKS).min(axis=1),
    } | {
        name: table[name] for name in ("SpringRank", "SyncRank", "MVR", "MinimumUpsets")
    }
    return _arranged(best_in_bold(pd.DataFrame(rows).dropna().T, ".3f", "min"), [*rows])


def held_out(study: Study) -> pd.DataFrame:
    """The per cent of held-out pairs that each method calls wrongly."""
    table = cells.held_out(study).pivot_table("test", "label", "family")
    return _arranged(best_in_bold(table, ".1f", "min"), CONTESTANTS)


def forecasts(study: Study) -> pd.DataFrame:
    """The per cent of international matches called wrongly, as a mean over years."""
    table = study.table("forecasts").pivot_table(["train", "test"], "label", "weights")
    columns = {
        f"{weights.capitalize()}:<br>{title}": 100 * table[part, weights]
        for weights in ("wins", "margins")
        for part, title in {"train": "years seen", "test": "next year"}.items()
    }
    return ordered(
        best_in_bold(pd.DataFrame(columns), ".1f", "min"), CONTESTANTS, "Method"
    )
