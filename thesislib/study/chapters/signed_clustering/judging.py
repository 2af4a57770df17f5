"""Our runs against the numbers and the claims of He's chapter 2 and appendix A."""

from itertools import pairwise

import pandas as pd

from thesislib.study.chapters.signed_clustering.grids import ABLATIONS
from thesislib.study.chapters.signed_clustering.selections import (
    MAIN,
    THESIS_METHODS,
    as_in_thesis,
)
from thesislib.study.comparison import (
    CELL,
    CHANCE,
    NO_EFFECT,
    Claim,
    Verdict,
    compare,
    gain,
    judge_cells,
    judge_claims,
    paired_gain,
    published,
    summarize,
)
from thesislib.study.profiles import Study

STATISTICS = [
    "n",
    "positive_entries",
    "negative_entries",
    "unbalanced_triangles",
    "violation_ratio_pct",
]
SCORES = ["test_ari", "all_ari", "test_nmi", "all_nmi"]


def statistics_cells(study: Study) -> pd.DataFrame:
    """Our side of Table 2.1."""
    cells = summarize(study.table("statistics"), STATISTICS)
    cells.loc[cells["dataset"] == "Fin-YNet", "std"] = (
        0  # years differ, but not by chance
    )
    return cells


def synthetic_cells(study: Study) -> pd.DataFrame:
    """Our side of Figures 2.5 and A.1."""
    runs = as_in_thesis(study.table("synthetic"))
    return summarize(runs.assign(dataset=runs["data"].str.split("#").str[0]), SCORES)


def _yearly(study: Study) -> pd.DataFrame:
    """Return Fin-YNet's runs, with each score's gap to that year's best mean."""
    runs = as_in_thesis(study.table("labelled")).query("dataset == 'Fin-YNet'")
    best = runs.groupby(["data", "method"])[SCORES].mean().groupby("data").max()
    gaps = best.loc[runs["data"]].to_numpy() - runs[SCORES]
    return runs.join(gaps.add_suffix("_gap"))


def real_cells(study: Study) -> pd.DataFrame:
    """Our side of Table 2.2."""
    labelled = as_in_thesis(study.table("labelled")).query("dataset != 'Fin-YNet'")
    years = _yearly(study).groupby(["dataset", "method", "data"], as_index=False)
    unlabelled = study.table("unlabelled").query("not held_out")
    # The thesis keeps a pair's votes for and against apart, which adds a constant.
    votes = study.table("statistics").query("method == 'cancelled votes'")
    offset = unlabelled["dataset"].map(votes.set_index("dataset")["unhappy"]).fillna(0)
    unlabelled["unhappy_pct"] = 100 * (unlabelled["unhappy"] + offset)
    return pd.concat(
        [
            summarize(labelled, ["test_ari"]),
            summarize(years[["test_ari_gap"]].mean(), ["test_ari_gap"]),
            summarize(unlabelled, ["unhappy_pct"]),
        ]
    )


def yearly_cells(study: Study) -> pd.DataFrame:
    """Our side of Table A.1; the spread is over splits, of the mean over years."""
    metrics = [f"{score}_gap" for score in SCORES] + SCORES
    splits = _yearly(study).groupby([*CELL[:2], "split"], as_index=False)
    return summarize(splits[metrics].mean(), metrics)


def compared(study: Study, item: str) -> pd.DataFrame:
    """Return the cells of an item for which both sides have a value."""
    ours = {
        "Tab. 2.1": statistics_cells,
        "Fig. 2.5": synthetic_cells,
        "Tab. 2.2": real_cells,
        "Fig. A.1": synthetic_cells,
        "Tab. A.1": yearly_cells,
    }
    cells = compare(ours[item](study), published("he", item))
    if item.startswith("Fig."):  # agreeing that nothing was found is too easy
        cells = cells[cells[["mean", "mean_reference"]].max(axis=1) >= CHANCE]
    return cells


def outside_dense_polarized(cells: pd.DataFrame) -> pd.DataFrame:
    """Leave out the two panels in which the authors' generator matters most."""
    return cells[~cells["dataset"].str.startswith("POL-SSBM(n=5000")]


def ablation_claims(study: Study) -> list[Claim]:
    """Test what the text says of Figures 2.4 and A.3."""
    runs = dict(
        list(study.table("ablation").query("method == 'SSSNET'").groupby("option"))
    )

    def above(
        item: str, claim: str, option: str, values: list[float], score: str = "test_ari"
    ) -> Claim:
        gains = [
            gain(runs[option], "value", float(a), float(b), score)
            for a, b in pairwise(values)
        ]
        name = "ARI" if score == "test_ari" else "unhappy ratio"
        criterion = f"{name} at {option} = " + " > ".join(map(str, values))
        measured = ", ".join(map(str, gains))
        return Claim(item, claim, criterion, measured, all(g.positive for g in gains))

    def best(item: str, claim: str, option: str) -> Claim:
        default, *others = ABLATIONS[option]
        gains = {v: gain(runs[option], "value", v, default) for v in others}
        rival = max(gains, key=lambda value: gains[value].mean)
        holds = not any(g.positive for g in gains.values())
        criterion = f"no value beats {default:g}"
        return Claim(item, claim, criterion, f"{gains[rival]} at {rival:g}", holds)

    def flat(item: str, claim: str, option: str) -> Claim:
        means = runs[option].groupby("value")["test_ari"].mean()
        span = means.max() - means.min()
        criterion = f"mean ARIs lie within {NO_EFFECT}"
        return Claim(item, claim, criterion, f"{span:.3f}", span < NO_EFFECT)

    scores = study.table("balance").pivot_table("test_ari", ["K", "graph"], "value")
    leads = scores[0] - scores[1]
    widening = paired_gain(leads[6] - leads[2])
    return [
        above("Fig. 2.4(a)", "more hops do harm", "n_hops", [2, 3, 4]),
        best("Fig. 2.4(b)", "the best triplet weight is 0.1", "triplet_weight"),
        above("Fig. 2.4(c)", "more seeds help", "labels", [0.4, 0.05]),
        above(
            "Fig. 2.4(d)",
            "PBNC lowers the unhappy ratio",
            "cut_weight",
            [0, 1],
            "unhappy",
        ),
        above(
            "Fig. 2.4(e)", "SIMPA beats balance theory", "balance_theory", [False, True]
        ),
        Claim(
            "Fig. 2.4(f)",
            "SIMPA's lead grows with K",
            "lead at K = 6 > lead at K = 2",
            str(widening),
            widening.positive,
        ),
        best("Fig. A.3(a)", "the best width is 32", "width"),
        best("Fig. A.3(b)", "two hops are best", "n_hops"),
        flat("Fig. A.3(c)", "the self-loop weight hardly matters", "self_loop"),
        above(
            "Fig. A.3(d)", "labels need a weight above 1", "supervised_weight", [50, 1]
        ),
        best("Fig. A.3(e)", "the best triplet weight is 0.1", "triplet_weight"),
        flat("Fig. A.3(f)", "the margin hardly matters", "margin"),
    ]


def _leads(study: Study, score: str) -> str:
    """Say in how many of Figure 2.5's panels SSSNET has the best mean score."""
    runs = as_in_thesis(study.table("synthetic"))
    means = runs[runs["model"].isin(MAIN)].pivot_table(score, "model", "method")
    leaders = means[THESIS_METHODS].idxmax(axis=1)
    return f"{(leaders == 'SSSNET').sum()} of {len(leaders)}"


def verdicts(study: Study) -> list[Verdict]:
    """Return the chapter's rows of the scorecard."""
    outside = outside_dense_polarized(compared(study, "Fig. 2.5"))["agrees"]
    notes = {
        "Tab. 2.1": "The released Sampson file is not the one described; Fin-YNet's "
        "printed counts are a tenth of ours; Wiki-Rfa's votes are netted here. "
        "S&P 1500: no data.",
        "Fig. 2.5": f"SSSNET has the best mean ARI in {_leads(study, 'test_ari')} "
        f"panels. Outside the polarised ones with n = 5000, {outside.sum()} of "
        f"{len(outside)} cells agree. In those two we score higher, most likely "
        "because the authors' generator patterns the background signs.",
        "Tab. 2.2": "PPI's SSSNET cell agrees only through its wide spread. On "
        "Wiki-Rfa, SSSNET is level with one cluster. S&P 1500: no data.",
        "Fig. A.1": "Only the two ARI panels have reference values. SSSNET has the "
        f"best mean NMI on {_leads(study, 'test_nmi')} of Figure 2.5's models.",
        "Tab. A.1": "The baselines see no labels here. Given them, some beat SSSNET.",
    }
    claims = ablation_claims(study)
    return [
        *(
            judge_cells(item, compared(study, item), note)
            for item, note in notes.items()
        ),
        judge_claims("Fig. 2.4", claims),
        judge_claims("Fig. A.3", claims),
        Verdict(
            "Fig. A.2",
            "no data",
            "S&P 1500 is registered as an optional download, and is not in the grid. "
            "The chapter draws the same view for Fin-YNet.",
        ),
    ]
