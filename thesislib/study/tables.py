"""The forms of table that chapters share, as frames of text."""

from collections.abc import Sequence

import pandas as pd

from thesislib.study.comparison import Claim


def ordered(frame: pd.DataFrame, rows: Sequence[str], title: str) -> pd.DataFrame:
    """Keep those of ``rows`` that the frame has, in that order, under a title."""
    kept = frame.reindex([row for row in rows if row in frame.index])
    return kept.rename_axis(index=title, columns=None)


def best_in_bold(table: pd.DataFrame, form: str, best: str = "max") -> pd.DataFrame:
    """Format the numbers, with the best of each column in bold."""
    text = table.map(f"{{:z{form}}}".format, na_action="ignore")
    winning = table.agg(best).map(f"{{:z{form}}}".format)
    return text.mask(text == winning, "**" + text + "**")


def claims_table(claims: Sequence[Claim]) -> pd.DataFrame:
    """List each claim with its test and the outcome."""
    table = pd.DataFrame(claims).set_index("item")
    table.index = table.index.str.replace(" ", "\u00a0")
    table["holds"] = table["holds"].map({True: "yes", False: "**no**"})
    return table.rename(columns=str.capitalize).rename_axis("Item")
