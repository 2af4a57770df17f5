"""Delimited text files as people save them: their cells, names and numbers."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

_SEPARATORS = "\t;,| "
SAMPLE_LINES = 200
MISSING = {"", "-", "?", "na", "n/a", "#n/a", "none", "null"}


@contextmanager
def naming(source: object, encoding: str) -> Iterator[None]:
    """Say in each error which file it is about."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{source} is not {encoding} text; save it as UTF-8 CSV, or pass encoding="
        ) from error
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def read_table(
    path: Path,
    separator: str | None,
    encoding: str,
    is_heading: Callable[[str], object],
) -> pd.DataFrame:
    """Return the cells as stripped text, indexed by line number.

    ``is_heading`` knows the usual names of columns.
    """
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=encoding) as file:
        text = file.read().replace("\xa0", " ")  # or one name could be two nodes
    if text.startswith("%%MatrixMarket"):
        raise ValueError("this is a Matrix Market file; read it with scipy.io.mmread")
    opening = re.match(r"(?:(?:[#%].*|[\s,;]*)\n)*", text)
    skipped = opening.group().count("\n") if opening else 0
    lines = text.split("\n", skipped + SAMPLE_LINES)[skipped:][:SAMPLE_LINES]
    sample = [line for line in lines if line.strip(_SEPARATORS)]
    if not sample:
        raise ValueError("the graph is empty: the file has no edges")
    separator = separator or max(_SEPARATORS, key=lambda s: _fit(sample, s))
    if len(_cells(sample, separator)[0]) < 2:
        raise ValueError(
            f"line {skipped + 1} does not have a source and a target; start a title "
            "line with #, or pass separator="
        )
    # A hashtag is a name, not a comment, if it is a node of the lines below too.
    comment = text.split("\n", skipped)[skipped - 1] if skipped else ""
    if _is_edge(_cells([comment, *sample[:1]], separator), is_heading):
        raise ValueError(
            f"line {skipped} could be a comment or an edge; delete it, or add a header"
        )
    table = pd.read_csv(
        io.StringIO(text),
        sep=r"\s+" if separator == " " else separator,
        header=None,
        skiprows=skipped,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    table = table.map(str.strip).set_axis(table.index + skipped + 1)
    return table[(table != "").any(axis=1)]


def _cells(lines: list[str], separator: str) -> list[list[str]]:
    rows = (line.strip(" ") for line in lines)
    return list(csv.reader(rows, delimiter=separator, skipinitialspace=True))


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """Count the lines that the separator splits, then those it gives a weight."""
    rows = _cells(lines, separator)
    weighted = sum(len(row) > 2 and is_number(row[2].strip()) for row in rows)
    return sum(len(row) > 1 for row in rows), weighted


def _is_edge(rows: list[list[str]], is_heading: Callable[[str], object]) -> bool:
    comment, first = rows
    return (
        len(comment) == len(first)
        and re.match(r"[#%]\w", comment[0]) is not None
        and not any(map(is_heading, [comment[1], *first]))
    )


def is_number(cell: str) -> bool:
    """Return whether a cell looks like a number, in any usual spelling."""
    return (
        re.fullmatch(r"[-+−]?([.,]?\d[\d.,]*(e[-+]?\d+)?|nan|inf)", cell.lower())
        is not None
    )


def locate(columns: tuple[str | int, ...], names: list[str | int]) -> np.ndarray:
    """Return the positions of columns given by header name or by position."""
    if missing := [c for c in columns if c not in [*names, *range(len(names))]]:
        raise ValueError(f"there is no column {missing[0]!r} among {names}")
    return np.array([names.index(c) if isinstance(c, str) else c for c in columns])


def parse_names(cells: pd.DataFrame, ends: str) -> tuple[np.ndarray, np.ndarray]:
    """Number the names in two columns, row by row; return the numbers and the names.

    Names stay text, unless every one is a plain integer, such as 7 or 7.0.
    """
    if (blank := (cells == "").any(axis=1)).any():
        raise ValueError(
            f"line {blank.idxmax()} lacks {ends}; if it is a title or a total, "
            "delete it"
        )
    codes, names = pd.factorize(cells.to_numpy().ravel())
    if all(re.fullmatch(r"(0|-?[1-9][0-9]{0,17})(\.0)?", name) for name in names):
        whole = [int(name.removesuffix(".0")) for name in names]
        merged, names = pd.factorize(np.array(whole))
        codes = merged[codes]
    return codes, names


def parse_numbers(cells: pd.Series, decimal: str | None, what: str) -> np.ndarray:
    """Return a column's finite numbers; errors call each a ``what``."""
    codes, texts = pd.factorize(cells)  # most files have few distinct weights
    texts = pd.Series(texts).str.replace("−", "-")
    if decimal is None:
        commas = texts[texts.str.contains(",")]
        if commas.size and commas.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all():
            raise ValueError(
                f"the comma in {commas.iloc[0]!r} could mark decimals or thousands; "
                "pass decimal=',' or decimal='.'"
            )
        decimal = "," if commas.size else "."
    elif decimal in (".", ","):
        thousands = re.escape(",."[decimal == ","])
        texts = texts.str.replace(rf"(?<=\d){thousands}(?=\d{{3}}\b)", "", regex=True)
    else:
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}")
    if decimal == ",":
        texts = texts.mask(texts.str.contains(".", regex=False)).str.replace(",", ".")
    values = pd.to_numeric(texts, errors="coerce").to_numpy(float)[codes]
    if not (finite := np.isfinite(values)).all():
        line, cell = cells.index[finite.argmin()], cells.iloc[finite.argmin()]
        raise ValueError(
            f"line {line} has the {what} {cell!r}; {what}s must be finite "
            f"numbers with the decimal mark {decimal!r} (see decimal=), not NaN"
        )
    return values
