"""Our runs against the numbers of He's chapter 6 and appendix E."""

import pandas as pd

from thesislib.study.chapters.synchronization import selections
from thesislib.study.chapters.synchronization.claims import claims
from thesislib.study.comparison import (
    Verdict,
    compare,
    judge_cells,
    judge_claims,
    published,
    summarize,
)
from thesislib.study.profiles import Study

TABLES = ["Tab. E.1", "Tab. E.2", "Tab. E.3", "Tab. E.4"]
CORRECTED = ["TranSync", "CEMP_GCW", "CEMP_MST", "TAS"]


def compared(study: Study, *items: str) -> pd.DataFrame:
    """Return our cells of some tables beside the printed ones."""
    ours = summarize(selections.maps(study), ["MSE", "ANE"])
    return compare(ours, pd.concat(published("he", item) for item in items))


def verdicts(study: Study) -> list[Verdict]:
    """Return the chapter's rows of the scorecard."""
    rows, tested = [], claims(study)
    for item in TABLES:
        cells = compared(study, item)
        same = cells.loc[~cells["method"].isin(CORRECTED), "agrees"]
        note = (
            "Our TranSync, CEMP and TAS are corrected. Of the other methods' "
            f"{len(same)} cells, {same.sum()} agree."
        )
        rows.append(judge_cells(item, cells, note))
    items = dict.fromkeys(claim.item for claim in tested)
    rows += [judge_claims(item, tested) for item in items]
    return [row._replace(reduced=True) for row in rows]
