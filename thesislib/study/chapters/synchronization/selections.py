"""The views of the runs that figures, tables and claims share."""

import pandas as pd

from thesislib.study.comparison import Gain, gain
from thesislib.study.profiles import Study


def synthetic(study: Study, *experiments: str) -> pd.DataFrame:
    """Return runs on outlier models, by default the main ones, named by their labels.

    Only GNNSync can see an edge's orientation, so only its labels get ", fair".
    Each run also appears as ", refined", with the score after five projected steps.
    """
    names = experiments or ("single", "several")
    runs = pd.concat(map(study.table, names), ignore_index=True)
    marked = runs["fair"] & runs["label"].str.startswith("GNNSync")
    runs["method"] = runs["label"].mask(marked, runs["label"] + ", fair")
    refined = runs.assign(method=runs["method"] + ", refined", MSE=runs["refined"])
    return pd.concat([runs, refined], ignore_index=True)


def ablations(study: Study, k: int) -> pd.DataFrame:
    """Return the variants of GNNSync, and the main runs on the same graphs."""
    runs = synthetic(study, "single" if k == 1 else "several", "ablation")
    shared = runs["data"].isin(study.table("ablation")["data"]) & (runs["k"] == k)
    return runs[shared]


def inputs(study: Study) -> pd.DataFrame:
    """Return GNNSync on each baseline's angles, and the baselines themselves."""
    runs = synthetic(study, "single", "inputs")
    shared = runs[runs["data"].isin(study.table("inputs")["data"])]
    return shared.replace({"method": {"GNNSync": "on Spectral_RN"}})


def maps(study: Study, *, fair: bool = False) -> pd.DataFrame:
    """Return the localisation runs of one protocol, with a name for each graph."""
    runs = study.table("maps")
    return runs[runs["fair"] == fair].assign(data=runs["data_hash"])


def lead(runs: pd.DataFrame, method: str, rival: str, score: str = "MSE") -> Gain:
    """Return how far the rival's error is above the method's, graph by graph."""
    return gain(runs, "method", rival, method, score)
