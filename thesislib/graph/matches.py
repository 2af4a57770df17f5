"""Lists of matches, and the graphs of who beat whom."""

import re
import warnings
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from thesislib.graph.cells import (
    MISSING,
    SAMPLE_LINES,
    is_number,
    locate,
    naming,
    parse_names,
    parse_numbers,
    read_table,
)
from thesislib.graph.core import Graph

Matches: TypeAlias = str | PathLike[str] | pd.DataFrame
Columns = tuple[str | int, ...]

# Patterns of header words, without case or punctuation.
_ITEM, _NAME = "(?:team|player|side|club|item)", "(?:name|id)?"
_SCORE = "(?:scores?|goals?|points?|pts|runs)"
_SIDES = {
    "first": ("home|host|white", "1|a"),
    "second": ("away|visitor|visiting|guest|black", "2|b"),
    "winner": ("winner|winning", "w"),
    "loser": ("loser|losing", "l"),
}
_PATTERNS = [
    ("first score", "fthg|hg"),
    ("second score", "ftag|ag"),
    ("count", "count|wins|numberwins"),
    ("draw", "(?:is)?(?:drawn?|tied?)"),
    ("side", _ITEM + _NAME),
    ("score", _SCORE),
    # Results in a form that is not read. In tennis, WPts beside WRank is a rating.
    ("other", "result|outcome|losses|draws|ties|wrank"),
]
for _side, (_words, _marks) in _SIDES.items():
    _tag = f"(?:{_words}|{_marks})"
    _named = f"(?:{_ITEM}{_tag}|{_tag}{_ITEM}|{_words})"
    _PATTERNS += [
        (_side, _named + _NAME),
        (f"{_side} score", f"(?:{_named}|{_tag}){_SCORE}|{_SCORE}(?:{_named}|{_tag})"),
    ]
_ROLES = {role for role, _ in _PATTERNS}
_SCORED = "first", "second", "first score", "second score"
_FLAGS = dict.fromkeys(["1", "1.0", "true", "yes", "y"], True)
_FLAGS |= dict.fromkeys(["", "0", "0.0", "false", "no", "n"], False)
_UNPLAYED = {case(word) for word in MISSING for case in (str, str.upper, str.title)}
_HOW = (
    "pass columns=(side, other side, its score, the other's score) or "
    "columns=(winner, loser)"
)


def read_matches(source: Matches, *, weights: str = "wins", **options: Any) -> Graph:
    """Read matches as a graph in which ``A[i, j]`` says how far i beat j.

    Parameters
    ----------
    source : path or DataFrame
        Each row has two sides and their scores, or a winner and a loser.
    weights : {"wins", "margins", "scores"}
        What each match adds; see ``match_graph``.
    **options
        Those of ``match_table``.

    Examples
    --------
    >>> games = pd.DataFrame({"winner": ["a", "a", "b"], "loser": ["b", "b", "a"]})
    >>> read_matches(games).adjacency.toarray()
    array([[0., 2.],
           [1., 0.]])
    """
    return match_graph(match_table(source, **options), weights)


def match_graph(matches: pd.DataFrame, weights: str = "wins") -> Graph:
    """Add up the rows of a ``match_table``, or any selection of them.

    Parameters
    ----------
    matches : DataFrame
    weights : {"wins", "margins", "scores"}
        "wins" gives the winner 1, and each side of a draw ½. "margins" gives the winner
        its lead, so a draw adds nothing: He's regular graphs. "scores" gives each side
        its own score plus 0.1: He's finer graphs.
    """
    scores = matches[["first_score", "second_score"]].to_numpy().T
    if weights == "wins":
        credit = (1 + np.sign(scores - scores[::-1])) / 2
    elif weights == "margins":
        credit = (scores - scores[::-1]).clip(min=0)
    elif weights == "scores":
        if (scores < 0).any():
            raise ValueError("weights='scores' needs scores of at least 0")
        credit = scores + 0.1
    else:
        raise ValueError(
            f"weights must be 'wins', 'margins' or 'scores', not {weights!r}"
        )
    sides = np.stack([matches[side].cat.codes for side in ("first", "second")])
    nodes = matches["first"].cat.categories
    entries = (credit * matches["count"].to_numpy()).ravel()
    ends = sides.ravel(), sides[::-1].ravel()
    adjacency = sparse.csr_array((entries, ends), shape=(len(nodes),) * 2)
    adjacency.eliminate_zeros()
    return Graph(adjacency, nodes, directed=True)


def match_table(
    source: Matches,
    *,
    columns: Columns | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read and check a list of matches.

    Parameters
    ----------
    source : path or DataFrame
    columns : tuple, optional
        By header name or position: (side, other side, its score, the other's score),
        (winner, loser) or (winner, loser, count). By default they are found by their
        usual names. Without a header, two columns are winners and losers, and of four,
        the two of text are the sides.
        A column named "draw" or "tie" marks the draws among winners and losers.
    header, separator, decimal, encoding
        As in ``read_edges``.

    Returns
    -------
    DataFrame
        ``first``, ``second``, ``first_score``, ``second_score`` and ``count``, by line
        number. A win without scores is 1–0. A row that lacks both scores is an unplayed
        match, and is left out with a warning.
    """
    in_memory = isinstance(source, pd.DataFrame)
    with naming("the table" if in_memory else source, encoding):
        if isinstance(source, pd.DataFrame):
            table = source.astype(str).mask(source.isna(), "").map(str.strip)
            table = table.rename(columns=str).set_axis(range(1, len(table) + 1))
        else:
            table = read_table(Path(source), separator, encoding, _role)
            if columns is None:  # a spreadsheet's empty margins
                table = table.loc[:, (table != "").any()]
            if _has_header(table, columns) if header is None else header:
                table = table.iloc[1:].set_axis(table.iloc[0].tolist(), axis=1)
        if table.empty:
            raise ValueError("there are no matches")
        chosen = _choose_columns(table, columns)
        cells = table.iloc[:, [*chosen.values()]].set_axis([*chosen], axis=1)
        return _parse(cells, decimal)


def _role(name: object) -> str | None:
    word = re.sub(r"[\W_]", "", str(name).lower())
    return next((role for role, form in _PATTERNS if re.fullmatch(form, word)), None)


def _has_header(table: pd.DataFrame, columns: Columns | None) -> bool:
    if columns and any(isinstance(column, str) for column in columns):
        return True
    if columns:
        table = table.iloc[:, locate(columns, table.columns.tolist())]
    first, rest = table.iloc[0], table.iloc[1:]
    if (first != "").sum() < 2:
        raise ValueError(f"line {first.name} looks like a title; start it with #")
    numeric = _numeric(rest)
    if first.map(is_number).any() and (numeric.any() or len(rest) == 0):
        return False
    numeric &= ~first.str.lower().isin(MISSING)
    if numeric.any() or {"winner", "loser"} <= set(map(_role, first)):
        return True
    if rest.isin(first.tolist()).any(axis=None):
        return False
    raise ValueError(
        f"line {first.name}, {first.tolist()}, could be a header or a match; pass "
        "header=True or header=False"
    )


def _numeric(table: pd.DataFrame) -> pd.Series:
    """Return which columns hold mostly numbers, so that a slip is reported as one."""
    sample = table.iloc[:SAMPLE_LINES].astype(object)
    filled = ~sample.map(str.lower).isin(MISSING)
    return 2 * sample.map(is_number).sum() > filled.sum()


def _choose_columns(table: pd.DataFrame, columns: Columns | None) -> dict[str, int]:
    """Return the position of the column that has each role."""
    names = table.columns.tolist()
    roles = [_role(name) for name in names]
    if columns is not None:
        return _given_columns(columns, names, roles)
    scored, decided = [*_SCORED], ["winner", "loser"]
    if all(str(name).isdigit() for name in names) or set(roles) <= {"side", "score"}:
        if len(names) == 2 and not any(roles):
            return {"winner": 0, "loser": 1}
        positions = np.argsort(numeric := _numeric(table).to_numpy(), kind="stable")
        if len(names) == 4 and numeric.sum() == 2 and _share_names(table, positions):
            return dict(zip(scored, positions, strict=True))
    # A layout is taken only if no other column could tell a different result.
    for wanted, extras, harmless in [
        (scored, [], _ROLES),
        ([*decided, "winner score", "loser score"], [], _ROLES - {"count", "other"}),
        (decided, ["count", "draw"], {"first", "second", "side", "score"}),
    ]:
        used = wanted + [role for role in extras if role in roles]
        rest = set(filter(None, roles)) - set(used)
        if all(roles.count(role) == 1 for role in used) and rest <= harmless:
            return {role: roles.index(role) for role in used}
    raise ValueError(f"cannot tell which of the columns {names} to use; {_HOW}")


def _given_columns(
    columns: Columns, names: list[Any], roles: list[str | None]
) -> dict[str, int]:
    if len(columns) not in (2, 3, 4):
        raise ValueError(f"columns has {len(columns)} entries; {_HOW}")
    if len(set(positions := locate(columns, names))) < len(columns):
        raise ValueError("columns names one column twice")
    if len(columns) == 4:
        return dict(zip(_SCORED, positions, strict=True))
    if roles[positions[0]] in ("first", "second"):
        raise ValueError(
            f"{names[positions[0]]!r} is a side and not a winner, so each side needs "
            f"a column of scores; {_HOW}"
        )
    chosen = dict(zip(["winner", "loser", "count"], positions, strict=False))
    return chosen | ({"draw": roles.index("draw")} if "draw" in roles else {})


def _share_names(table: pd.DataFrame, positions: np.ndarray) -> bool:
    """Two columns of sides have names in common, as dates and places do not."""
    first, second = (table.iloc[:, position] for position in positions[:2])
    return len(table) < 20 or bool(first.isin(second).any())


def _parse(cells: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    results = [role for role in cells if role.endswith("score")]
    if results:
        unplayed = cells[results].isin(_UNPLAYED).all(axis=1)
        unplayed &= (cells.iloc[:, :2] != "").all(axis=1)
        if unplayed.all():
            raise ValueError("no match has a result")
        if unplayed.any():
            warnings.warn(
                f"left out {unplayed.sum()} matches without scores, the first on line "
                f"{unplayed.idxmax()}",
                stacklevel=3,
            )
        cells = cells[~unplayed]
    codes, names = parse_names(cells.iloc[:, :2], "one of its two sides")
    scores, count = np.tile([1.0, 0.0], (len(cells), 1)), np.ones(len(cells))
    if results:
        both = pd.concat([cells[role] for role in results])
        scores = parse_numbers(both, decimal, "score").reshape(2, -1).T
    if "count" in cells:
        count = parse_numbers(cells["count"], decimal, "count")
    drawn = np.array([_role(name) == "draw" for name in names])[codes].reshape(-1, 2)
    faults = {
        "has the same name on both sides": codes[::2] == codes[1::2],
        "names a draw as a side; mark draws in a column named draw": drawn.any(axis=1),
        "has a negative count": count < 0,
        f"gives the loser the higher score; {_HOW}": ("winner score" in cells)
        & (scores[:, 0] < scores[:, 1]),
    }
    if "draw" in cells:
        flags = cells["draw"].str.lower().map(_FLAGS)
        faults["must mark a draw by yes or no, true or false, or 1 or 0"] = flags.isna()
        scores[flags.eq(True)] = 0
    for fault, rows in faults.items():
        if rows.any():
            raise ValueError(f"line {cells.index[rows][0]} {fault}")
    first, second = (pd.Categorical.from_codes(codes[i::2], names) for i in (0, 1))
    table = {"first": first, "second": second, "first_score": scores[:, 0]}
    table |= {"second_score": scores[:, 1], "count": count}
    return pd.DataFrame(table, cells.index.rename("line"))
