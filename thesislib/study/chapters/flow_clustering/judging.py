"""Our runs against the numbers of He's chapter 3 and appendix B."""

import pandas as pd

from thesislib.study.chapters.flow_clustering import selections
from thesislib.study.chapters.flow_clustering.claims import claims
from thesislib.study.chapters.flow_clustering.methods import SPECTRAL
from thesislib.study.chapters.flow_clustering.trial import OBJECTIVES
from thesislib.study.comparison import (
    Verdict,
    compare,
    judge_cells,
    judge_claims,
    published,
    summarize,
)
from thesislib.study.profiles import Study

STATISTICS = ["n", "edges", "density_pct", "reciprocal", "reciprocal_pct"]
SIZES = ["size_ratio", "size_std"]
COMMUNITY_NOTE = "Only the column of Louvain and Leiden is new, and only it is judged."
NOTES = {
    "Tab. 3.1": "The last row is misprinted: it holds Table B.9's plain scores. The "
    "score is DIGRAC's own loss, but its lead holds on held-out edges. WikiTalk: no "
    "data.",
    "Tab. B.3": "The densities of Telegram and Blog are swapped. WikiTalk: no data.",
    "Tab. B.4": "Four spectral baselines score as much with the directions shuffled.",
    "Tab. B.5": "Splitting by the sign of the net degree is optimal, and beats DIGRAC.",
    "Tab. B.6": "DIGRAC is a little below print, within its spread over three runs.",
    "Tab. B.8": "DIGRAC leaves most of the ten clusters empty.",
    "Tab. B.9": "Three runs in each year.",
    "Tab. B.10": "One row is damaged in our copy, and is not judged.",
    "Tab. B.11": "Three runs.",
    **dict.fromkeys(["Tab. B.12", "Tab. B.13", "Tab. B.14"], COMMUNITY_NOTE),
    "Tab. B.15": f"{COMMUNITY_NOTE} Ours score slightly higher, far below DIGRAC.",
}
ALL_RUNS = {"Tab. B.3", "Tab. B.4", "Tab. B.5", "Tab. B.13", "Tab. B.14", "Fig. B.11"}
NO_DATA = {
    "The map needs the counties' coordinates, which we do not have. The chapter "
    "draws Migration's flow matrix.": [
        "Fig. 3.1",
        "Fig. B.16",
        "Fig. B.17",
        "Fig. B.18",
    ],
    "WikiTalk is registered as an optional download, and is not in the grid.": [
        "Tab. B.7",
        "Tab. B.16",
        "Fig. B.13",
    ],
}


def compared(study: Study, item: str, *, keep_ours: bool = False) -> pd.DataFrame:
    """Return our cells of a table beside the printed ones."""
    if item == "Tab. B.3":  # Lead-Lag's years differ, but not by chance
        ours = summarize(study.table("statistics"), STATISTICS).assign(std=0)
    elif item == "Tab. B.10":
        runs = selections.real(study).query("dataset == 'Lead-Lag'")
        runs = runs[runs["method"].isin([*SPECTRAL, "DIGRAC"])]
        scores = runs[[*OBJECTIVES]]
        runs[[*OBJECTIVES]] = scores.groupby(runs["data"]).transform("max") - scores
        ours = summarize(runs, [*OBJECTIVES])
    else:
        ours = summarize(selections.real(study), [*OBJECTIVES, *SIZES])
    return compare(ours, published("he", item), keep_ours=keep_ours)


def judged(study: Study, item: str) -> pd.DataFrame:
    """Leave out the cluster sizes, which are printed with no spread."""
    cells = compared(study, item)
    return cells[~cells["metric"].isin(SIZES)]


def verdicts(study: Study) -> list[Verdict]:
    """Return the chapter's rows of the scorecard."""
    tested = claims(study)
    items = dict.fromkeys(claim.item.split("(")[0] for claim in tested)
    rows = [
        judge_cells(item, judged(study, item), note) for item, note in NOTES.items()
    ]
    rows += [judge_claims(item, tested) for item in items]
    rows.append(judge_claims("Fig. 3.3", tested)._replace(item="Fig. B.9"))
    return [row._replace(reduced=row.item not in ALL_RUNS) for row in rows] + [
        Verdict(item, "no data", note)
        for note, items in NO_DATA.items()
        for item in items
    ]
