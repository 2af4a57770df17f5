"""Edge lists in text files."""

import re
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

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

# Header words, without case, punctuation or a trailing "node" or "id".
_HEADERS = {
    "source": {"source", "src", "from", "rater", "voter", "node1", "id1", "u"},
    "target": {"target", "dst", "dest", "to", "ratee", "rated", "node2", "id2", "v"},
    "weight": {"weight", "sign", "rating", "vote", "value", "score", "trust", "w"},
}


def read_edges(
    path: str | PathLike[str],
    *,
    directed: bool = False,
    columns: tuple[str | int, ...] | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Graph:
    """Read a graph from rows of source, target and, optionally, weight.

    Blank rows, and opening lines that start with ``#`` or ``%``, are skipped. A file
    that could be read in two ways raises an error that names the option to set.

    Parameters
    ----------
    path : path
        A delimited text file, gzipped if its name ends in ``.gz``.
    directed : bool
        Repeated edges add up. If False, so do (a, b) and (b, a).
    columns : tuple, optional
        The source, the target and perhaps the weight, by header name or position.
        By default they are found by their usual names, or else come first.
    header : bool, optional
        Whether the first row names the columns. By default it is inferred.
    separator : str, optional
        By default whichever of tab, ``;``, ``,``, ``|`` and blanks fits the rows.
    decimal : {".", ","}, optional
        The weights' decimal mark. By default it is inferred.
    encoding : str

    Returns
    -------
    Graph
        Nodes come in order of first appearance. Names are strings, unless every one
        is a plain integer: "NA" and "007" stay as they are.
    """
    with naming(path, encoding):
        table = read_table(Path(path), separator, encoding, _role)
        if columns is None:  # a spreadsheet's empty margins
            table = table.loc[:, (table != "").any()]
        if _has_header(table, columns) if header is None else header:
            table.columns = pd.Index(table.iloc[0].tolist())
            table = table.iloc[1:]
        if table.empty:
            raise ValueError("the graph is empty: the file has a header and no edges")
        ends, weights = np.split(_choose_columns(table, columns), [2])
        codes, nodes = parse_names(table.iloc[:, ends], "a source or a target")
        values = None
        if weights.size:
            values = parse_numbers(table.iloc[:, weights[0]], decimal, "weight")
    graph = Graph.from_edges(codes[::2], codes[1::2], values, directed=directed)
    graph.nodes = pd.Index(nodes, name="node")
    return graph


def _role(name: str) -> str | None:
    word = re.sub(r"[\W_]", "", name.lower())
    word = re.sub(r"(node)?(id|name)?$", "", word, count=1)
    return next((role for role, words in _HEADERS.items() if word in words), None)


def _has_header(table: pd.DataFrame, columns: tuple[str | int, ...] | None) -> bool:
    if columns and any(isinstance(column, str) for column in columns):
        return True
    first, rest = table.iloc[0], table.iloc[1:]
    used = [int(column) for column in columns or range(min(3, table.shape[1]))]
    if max(used) >= table.shape[1]:
        raise ValueError(f"there is no column {max(used)}")
    names, weight = first.iloc[used[:2]].tolist(), first.iloc[used[2:]].tolist()
    if any(map(is_number, weight)):
        return False
    named = {"source", "target"} <= set(map(_role, first))
    if named and weight:
        return True
    if rest.iloc[:, used[:2]].isin(names).any(axis=None):
        return False
    if named:
        return True
    if any(map(is_number, names)) or MISSING.intersection(map(str.lower, weight)):
        return False
    if weight or rest.empty:
        return bool(weight)
    if rest.iloc[:SAMPLE_LINES, used[:2]].map(is_number).all(axis=None):
        return True
    raise ValueError(
        f"line {first.name}, {names}, could be a header or an edge; pass header=True "
        "or header=False"
    )


def _choose_columns(
    table: pd.DataFrame, columns: tuple[str | int, ...] | None
) -> np.ndarray:
    """Return the positions of the source, the target and any weight."""
    names = table.columns.tolist()
    if columns is not None:
        if len(columns) not in (2, 3):
            raise ValueError("columns must be a source, a target and perhaps a weight")
        return locate(columns, names)
    if len(names) < 2:
        raise ValueError("an edge needs a source and a target, but there is one column")
    if not isinstance(names[0], str):
        return np.arange(min(3, len(names)))
    roles = [_role(name) for name in names]
    weights = [i for i, role in enumerate(roles) if role == "weight"]
    others = [i for i, name in enumerate(names) if name and i not in weights]
    if {"source", "target"} <= set(roles):
        ends = [roles.index("source"), roles.index("target")]
    else:
        ends = others[:2] if len(names) <= 3 else []
    others = [i for i in others if i not in ends]
    # A column of unknown name may hold ids or dates, but not if some are negative.
    if not weights and len(others) == 1:
        signed = table.iloc[:, others[0]].str.match(r"[-−]").any()
        weights = others if signed else []
    if len(ends) < 2 or len(weights) > 1 or (others and not weights):
        raise ValueError(
            f"cannot tell which of {names} to use; pass columns=(source, target) or "
            "columns=(source, target, weight)"
        )
    return np.array(ends + weights)
