"""The chapter's link tables, as frames of text."""

from itertools import product

import pandas as pd

from thesislib.study import Study
from thesislib.study.chapters.signed_directed import judging
from thesislib.study.chapters.signed_directed.grids import (
    ABLATIONS,
    BITCOIN,
    FILL,
    LARGE,
    YEARS,
)
from thesislib.study.chapters.signed_directed.judging import THESIS_METHODS, runs_of
from thesislib.study.chapters.signed_directed.methods import EMBEDDINGS, NETWORKS
from thesislib.study.comparison import side_by_side
from thesislib.study.tables import best_in_bold, claims_table, ordered

TASKS = {"sign": "SP", "direction": "DP", "3C": "3C", "4C": "4C", "5C": "5C"}
GRAPHS = [*BITCOIN, *LARGE, "FiLL"]
CONTROLS = ["untrained", "MSGNN, q=0"]


def _short(dataset: str, task: str = "") -> str:
    name = f"{dataset.removeprefix('Bitcoin-')} {TASKS.get(task, '')}"
    return name.strip().replace(" ", "\u00a0")


def _by_task(table: pd.DataFrame, datasets: list[str]) -> pd.DataFrame:
    """Order and name rows that are indexed by data set and task."""
    rows = [row for row in product(datasets, TASKS) if row in table.index]
    names = [_short(*row) for row in rows]
    return ordered(table.loc[rows].set_axis(names), names, "Graph, task")


def _beside(cells: pd.DataFrame, datasets: list[str]) -> pd.DataFrame:
    text = side_by_side(cells.assign(std=None, std_reference=None), ".1f")
    table = cells.assign(text=text).pivot(
        index=["dataset", "metric"], columns="method", values="text"
    )
    return _by_task(table, datasets)


def main(study: Study, datasets: list[str], *items: str) -> pd.DataFrame:
    """Table 4.1, or others of its shape, on some data sets."""
    cells = pd.concat(judging.compared(study, item) for item in items)
    table = _beside(cells.reset_index(drop=True), datasets)
    return table[[method for method in THESIS_METHODS if method in table]]


def ablation(study: Study, *items: str) -> pd.DataFrame:
    """Ablation tables on the Bitcoin graphs, turned on their side and stacked."""
    cells = pd.concat(judging.compared(study, item) for item in items)
    table = _beside(cells.reset_index(drop=True), [*BITCOIN]).T
    table.columns = table.columns.str.replace("\u00a0", "<br>")
    variants = [label for columns in ABLATIONS.values() for label in columns]
    return ordered(table, variants + THESIS_METHODS, "Variant")


def agreement(study: Study) -> pd.DataFrame:
    """Each accuracy table in one line."""
    rows = {}
    for item, (subject, _, _) in judging.TABLES.items():
        cells = judging.compared(study, item)
        gaps = cells["mean"] - cells["mean_reference"]
        rows[item.removeprefix("Tab. ")] = {
            "Subject": subject,
            "Cells that agree": f"{cells['agrees'].sum()} of {len(cells)}",
            "Median gap": f"{gaps.abs().median():.1f}",
            "Median of ours − printed": f"{gaps.median():+z.1f}",
        }
    return pd.DataFrame(rows).T.rename_axis("Table")


def claims(study: Study) -> pd.DataFrame:
    """What the text concludes from the ablations."""
    return claims_table(judging.accuracy_claims(study))


def timing(study: Study) -> pd.DataFrame:
    """The claims and patterns of the timing tables."""
    return claims_table(judging.timing_claims(study))


def pooled(runs: pd.DataFrame) -> pd.DataFrame:
    """Treat as one data set the FiLL networks that every method was run on."""
    runs = runs[~runs["dataset"].isin(FILL) | runs["dataset"].str.endswith(YEARS)]
    return runs.assign(graph=runs["dataset"].mask(runs["dataset"].isin(FILL), "FiLL"))


def seconds(study: Study) -> pd.DataFrame:
    """Our side of Table C.1."""
    runs = pooled(runs_of(study, "links"))
    table = judging.seconds(runs.assign(dataset=runs["graph"]))
    table = best_in_bold(table[[g for g in GRAPHS if g in table]], ".1f", "min")
    return ordered(table, THESIS_METHODS, "Method")


def printed_sign(study: Study) -> pd.DataFrame:
    """MSGNN's printed "SP" beside both things that it might be."""
    signs, directions = (
        judging.compared(study, "Tab. 4.1", released=released)
        .query("method == 'MSGNN' and metric == 'sign'")
        .set_index("dataset")
        for released in (False, True)
    )
    majority = judging.cells_of(runs_of(study, "links").query("method == 'majority'"))
    majority = majority.query("metric == 'sign'").set_index("dataset")
    columns = {
        "Printed SP": signs["mean_reference"],
        "Our direction": directions["mean"],
        "Our sign": signs["mean"],
        "Majority sign": majority["mean"],
    }
    table = pd.DataFrame(columns).map("{:.1f}".format, na_action="ignore")
    return ordered(table, [*BITCOIN, *LARGE, "FiLL (avg)"], "Graph")


def means(study: Study, score: str = "accuracy") -> pd.DataFrame:
    """Return each method's mean score, by graph and task, and the best embedding's."""
    runs = pooled(runs_of(study, "links"))
    runs = runs[~runs["method"].isin(CONTROLS)]
    table = runs.pivot_table(score, ["graph", "task"], "method")
    return table.assign(**{"best embedding": table.filter(EMBEDDINGS).max(axis=1)})


def fair(study: Study, score: str = "accuracy") -> pd.DataFrame:
    """The thesis's methods, all trained, beside two simple ones."""
    columns = ["majority", "degrees", "best embedding", *NETWORKS, "MSGNN, scaled"]
    return _by_task(best_in_bold(means(study, score)[columns].T, ".1f").T, GRAPHS)


def ours(study: Study) -> pd.DataFrame:
    """LinkPredictor's accuracy, and its lead over the best of all the others."""
    table = means(study).dropna(subset="LinkPredictor")
    own = table.pop("LinkPredictor")
    gain = (own - table.max(axis=1)).map(" ({:+z.1f})".format)
    table = (own.map("{:.1f}".format) + gain).unstack().filter(TASKS)
    return ordered(table.rename(columns=TASKS), GRAPHS, "Graph")


def signs(study: Study) -> pd.DataFrame:
    """Sign prediction with a plain fifth of the pairs held out."""
    runs = runs_of(study, "signs").replace({"LinkPredictor": "SignPredictor"})
    runs = runs[runs["dataset"].isin(BITCOIN)]
    names = {"auc": "AUC", "macro_f1": "macro-F1", "accuracy": "accuracy"}
    table = runs.pivot_table([*names], "method", "dataset")
    columns = [(s, d) for d, s in product(BITCOIN, names) if (s, d) in table]
    titles = [f"{_short(dataset)}<br>{names[score]}" for score, dataset in columns]
    table = best_in_bold(table[columns].set_axis(titles, axis=1), ".1f")
    rows = ["majority", "degrees", *THESIS_METHODS, "MSGNN, scaled", "SignPredictor"]
    return ordered(table, rows, "Method")
