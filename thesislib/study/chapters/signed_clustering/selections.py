"""The runs that each comparison rests on."""

import pandas as pd

from thesislib.study.chapters.signed_clustering.grids import MAIN_MODELS
from thesislib.study.chapters.signed_clustering.methods import BASELINES

THESIS_METHODS = [*BASELINES, "SSSNET"]
MAIN = [str(model) for model in MAIN_MODELS]


def as_in_thesis(runs: pd.DataFrame) -> pd.DataFrame:
    """Keep the thesis's comparison: SSSNET with labels, the baselines without."""
    theirs = runs["method"].isin(THESIS_METHODS)
    return runs[theirs & (runs["labelled"] == (runs["method"] == "SSSNET"))]


def common_splits(runs: pd.DataFrame) -> pd.DataFrame:
    """Keep the splits on which every method ran both with and without labels."""
    shared = runs.loc[runs["method"] == "BP", ["data", "seed"]].drop_duplicates()
    return runs.merge(shared)
