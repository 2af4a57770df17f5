"""The rules that judge our numbers against a thesis's numbers and claims."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

PUBLISHED = Path(__file__).with_name("published")
CELL = ["dataset", "method", "metric"]
CHANCE = 0.05  # a mean ARI below this is at the level of chance
NO_EFFECT = 0.02  # the largest change of mean ARI that counts as none


class Verdict(NamedTuple):
    """A row of the scorecard, less its thesis and chapter."""

    item: str
    verdict: str
    note: str
    cells_matched: int | None = None
    cells_compared: int | None = None
    reference: str = ""
    reduced: bool = False


class Claim(NamedTuple):
    """A statement in the text, the test put to it, and the outcome."""

    item: str
    claim: str
    criterion: str
    measured: str
    holds: bool


@cache
def _all_published(thesis: str) -> pd.DataFrame:
    files = sorted(PUBLISHED.glob(f"{thesis}_*.csv"))  # one for each of its chapters
    return pd.concat(pd.read_csv(file, dtype={"mean": "str"}) for file in files)


def published(thesis: str, item: str) -> pd.DataFrame:
    """Return an item's reference values, with half a unit of their last digit."""
    table = _all_published(thesis)
    table = table[table["item"] == item].reset_index(drop=True)
    decimals = table["mean"].str.partition(".")[2].str.len()
    return table.assign(mean=table["mean"].astype(float), rounding=0.5 / 10**decimals)


def summarize(runs: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    """Return the cells of runs that have a column for each metric."""
    rows = runs.melt(CELL[:2], metrics, "metric", "score").dropna()
    return summarize_rows(rows, "score")


def summarize_rows(rows: pd.DataFrame, score: str) -> pd.DataFrame:
    """Return the mean and the population standard deviation of each cell."""
    values = rows.groupby(CELL)[score]
    summary = {"mean": values.mean(), "std": values.std(ddof=0)}
    return pd.DataFrame(summary).reset_index()


def compare(
    ours: pd.DataFrame, reference: pd.DataFrame, *, keep_ours: bool = False
) -> pd.DataFrame:
    r"""Join our cells to the reference's, and say whether each ``agrees``.

    A cell agrees if the means differ by at most
    :math:`\sqrt{s_\text{ours}^2 + s_\text{reference}^2}` plus the rounding. With five
    independent graphs on each side, the root is 2.2 standard errors of the difference.
    ``keep_ours`` also returns our cells that have no reference.
    """
    how = "right" if keep_ours else "inner"
    cells = reference.merge(ours, how, on=CELL, suffixes=("_reference", ""))
    spread = np.hypot(cells["std"].fillna(0), cells["std_reference"].fillna(0))
    gap = (cells["mean"] - cells["mean_reference"]).abs()
    return cells.assign(agrees=gap <= spread + cells["rounding"] + 1e-12)


def side_by_side(cells: pd.DataFrame, form: str, printed_form: str = "") -> pd.Series:
    """Write our value over the reference's, with ✗ where the two disagree."""

    def value(mean: float, spread: float, form: str) -> str:
        text = f"{mean:z{form}}"
        return text if pd.isna(spread) else f"{text}\u00a0±\u00a0{spread:{form}}"

    def cell(row: pd.Series) -> str:
        ours = value(row["mean"], row["std"], form)
        if pd.isna(row["mean_reference"]):
            return ours
        theirs = value(
            row["mean_reference"], row["std_reference"], printed_form or form
        )
        return f"{ours}<br>*{theirs}*" + ("" if row["agrees"] else "\u00a0✗")

    return cells.apply(cell, axis=1)


def judge_cells(item: str, cells: pd.DataFrame, note: str) -> Verdict:
    """An item matches if 90% of its cells agree, and differs if under a third do."""
    if cells.empty:
        raise ValueError(f"no cell of {item} has a reference value")
    share = cells["agrees"].mean()
    verdict = "matches" if share >= 0.9 else "partly" if share >= 1 / 3 else "differs"
    reference = " and ".join(sorted(set(cells["source"]), reverse=True))
    matched = int(cells["agrees"].sum())
    return Verdict(item, verdict, note, matched, len(cells), reference)


def judge_claims(item: str, claims: list[Claim]) -> Verdict:
    """An item's trend holds only if every one of its claims does."""
    own = [claim for claim in claims if claim.item.split("(")[0] == item]
    if not own:
        raise ValueError(f"no claim is about {item}")
    failed = [claim.claim for claim in own if not claim.holds]
    verdict = "trend fails" if failed else "trend holds"
    note = f"Not borne out: {'; '.join(failed)}." if failed else "Every claim holds."
    return Verdict(item, verdict, note, len(own) - len(failed), len(own), "text")


class Gain(NamedTuple):
    """A mean difference, and the half-width of its 95% interval."""

    mean: float
    margin: float

    @property
    def positive(self) -> bool:
        return bool(self.mean > self.margin)

    @property
    def negative(self) -> bool:
        return bool(self.mean < -self.margin)

    def text(self, digits: int, sign: str = "+") -> str:
        """Write the mean and any finite margin; ``sign`` is as in a format string."""
        margin = (
            f"\u00a0±\u00a0{self.margin:.{digits}f}" if np.isfinite(self.margin) else ""
        )
        return f"{self.mean:{sign}z.{digits}f}{margin}"

    def __str__(self) -> str:
        return self.text(4 if 0 < self.margin < 0.001 else 3)


def paired_gain(differences: pd.Series) -> Gain:
    """Summarise independent paired differences by Student's t."""
    differences = differences.dropna()
    if len(differences) < 2:
        return Gain(differences.mean(), np.inf)
    quantile = stats.t.ppf(0.975, len(differences) - 1)
    return Gain(differences.mean(), quantile * differences.sem())


def gain(
    runs: pd.DataFrame,
    column: str,
    first: object,
    second: object,
    score: str = "test_ari",
) -> Gain:
    """Compare two values of a column, taking each graph as one observation."""
    means = runs.pivot_table(score, "data", column)
    return paired_gain(means[first] - means[second])


def mean(runs: pd.DataFrame, score: str, **where: object) -> float:
    """Return the mean score of the runs with the given column values, or NaN."""
    for column, value in where.items():
        runs = runs[runs[column] == value]
    return float(runs[score].mean())
