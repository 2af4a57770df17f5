"""Our runs against the numbers and claims of He's chapter 5 and appendix D."""

import pandas as pd

from thesislib.study.chapters.ranking import cells
from thesislib.study.chapters.ranking.cells import METRICS
from thesislib.study.chapters.ranking.methods import BASELINES
from thesislib.study.comparison import Claim, Verdict, judge_cells, judge_claims
from thesislib.study.profiles import Study

# Those whose released code departs from their definition; the chapter says how.
CORRECTED = ["SyncRank", "SerialRank", "BTL", "RankCent", "SVD_NRS", "MVR"]
KINDS = ["Baselines as released", "Corrected baselines", "GNNRank"]


def kind_of(methods: pd.Series) -> pd.Series:
    """Sort methods into ``KINDS``."""
    kinds = {name: KINDS[name in CORRECTED] for name in BASELINES}
    return methods.map(kinds).fillna(KINDS[2])


def claims(study: Study) -> list[Claim]:
    """Test the text where no values survive, or where a table lists winners."""

    def most(item: str, claim: str, criterion: str, found: pd.Series) -> Claim:
        measured = f"{found.sum()} of {len(found)}"
        return Claim(f"Tab. D.{item}", claim, criterion, measured, found.mean() > 0.5)

    runs, often = cells.whole_grid(study), "so on most graphs"
    best = {
        (metric, name[-1]): rows.drop_duplicates("dataset")
        for metric in METRICS
        for name, rows in cells.winners(runs, metric).groupby("method")
    }
    top = best["simple", "P"]
    refines = top["variant"] == "proximal baseline"
    inception = refines & (top["backbone"] == "inception")
    found = [most("6", "inception with proximal baseline is best", often, inception)]
    for item, metric in [("15", "simple"), ("16", "naive")]:
        gains = cells.start_gains(study, metric).mean()
        leader, label = gains.idxmin(), f"Tab. D.{item}"
        text = "the steps improve every start", "each mean change is below 0"
        found += [
            Claim(label, *text, f"at most {gains.max():+.3f}", gains.max() < 0),
            Claim(
                label,
                "SyncRank gains most",
                "the lowest mean change",
                leader,
                leader == "SyncRank",
            ),
        ]
    for number, metric in zip([17, 19, 21], METRICS, strict=True):
        plain, proximal = best[metric, "N"], best[metric, "P"]
        refines = proximal["variant"] == "proximal baseline"
        found += [
            most(
                str(number),
                "DIMPA wins in GNNRank-N",
                often,
                plain["backbone"] == "dimpa",
            ),
            most(
                str(number + 1), "proximal baseline wins in GNNRank-P", often, refines
            ),
        ]
        if metric != "ratio":
            synced = proximal["baseline"] == "SyncRank"
            found.append(most(str(number + 1), "its start is SyncRank", often, synced))
    return found


def verdicts(study: Study) -> list[Verdict]:
    """Return the scorecard's rows."""
    rows = []
    for item in cells.ITEMS:
        found = cells.compared(study, item)
        if item in ("Tab. 5.1", "Tab. D.1"):
            rows.append(judge_cells(item, found, "Finance is left out: no data."))
            continue
        groups = found.groupby(kind_of(found["method"]))["agrees"]
        note = " ".join(f"{kind}: {g.sum()} of {len(g)} agree." for kind, g in groups)
        if len(groups) == 1:
            gap = (found["mean"] - found["mean_reference"]).median()
            note = f"The median of ours less printed is {gap:+z.2f}."
        if item in ("Tab. 5.3", "Tab. D.5"):
            note += " Ours are other random graphs, and the printed spread is near 0."
        else:
            note += " Our networks' cells are mostly single runs, with no spread."
        rows.append(judge_cells(item, found, note)._replace(reduced=True))
    tested = claims(study)
    for item in dict.fromkeys(claim.item for claim in tested):
        rows.append(judge_claims(item, tested)._replace(reduced=True))
    return rows
