"""The views of the runs that figures, tables and claims share."""

import numpy as np
import pandas as pd

from thesislib.study.chapters.flow_clustering.methods import SPECTRAL
from thesislib.study.profiles import Study

FAIR_METHODS = [
    "net degree",
    *SPECTRAL,
    "Herm_reg",
    "DIGRAC",
    "DIGRAC, on Herm_reg",
    "MaximumImbalance",
    "BP",
]


def named(study: Study, experiment: str) -> pd.DataFrame:
    """Return an experiment's runs, with any variant added to the method's name."""
    runs = study.table(experiment)
    if "variant" in runs:
        runs["method"] += (", " + runs["variant"]).fillna("")
    return runs


def recovery(study: Study) -> pd.DataFrame:
    """Return all runs on the models of Figure 3.3."""
    return pd.concat([study.table("synthetic"), named(study, "supervised")])


def real(study: Study) -> pd.DataFrame:
    """Return the real-data runs, with Lead-Lag's years averaged and 2015 also apart."""
    runs = study.table("real")
    scores = runs.select_dtypes("number").columns
    lead_lag = runs[runs["dataset"] == "Lead-Lag"]
    years = lead_lag.groupby(["dataset", "method", "data"], as_index=False)[scores]
    single = lead_lag.query("data == 'lead_lag_2015'").assign(dataset="Lead-Lag 2015")
    return pd.concat(
        [runs.drop(lead_lag.index), years.mean(), single], ignore_index=True
    )


def flow_matrices(study: Study) -> dict[tuple[str, str], tuple[np.ndarray, np.ndarray]]:
    """Return the sizes and the flow matrix for each data set and method."""
    matrices = {}
    for _, run in study.table("flows").iterrows():
        sizes = run.filter(like="size_").dropna().to_numpy(float)
        used = range(len(sizes))
        flows = np.array([[run[f"flow_{k}_{m}"] for m in used] for k in used])
        name = run["dataset"].replace("Lead-Lag", "Lead-Lag 2015")
        matrices[name, run["method"]] = sizes, flows
    return matrices


def loss_curves(study: Study) -> pd.DataFrame:
    """Return a row for each recorded epoch of each run."""
    runs = study.table("curves")
    epochs = runs.columns[runs.columns.str.startswith("loss_")]
    rows = runs.melt(["model", "loss", "data"], epochs, "epoch", "value").dropna()
    return rows.assign(epoch=rows["epoch"].str.removeprefix("loss_").astype(int))
