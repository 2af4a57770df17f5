"""The numbers that the chapter's text quotes."""

from functools import partial

from thesislib.study import Study
from thesislib.study.chapters.signed_clustering import judging
from thesislib.study.chapters.signed_clustering.selections import common_splits
from thesislib.study.comparison import gain, mean, published


def numbers(study: Study) -> dict[str, float | str]:
    """Return each number by its name in the text; NaN if the grid lacks it."""
    return _labelled(study) | _unlabelled(study) | _synthetic(study)


def _labelled(study: Study) -> dict[str, float | str]:
    runs, cells = study.table("labelled"), judging.compared(study, "Tab. 2.2")
    stocks = common_splits(runs).query("dataset == 'Fin-YNet'")
    ari = partial(mean, stocks, "test_ari")
    return {
        "real_cells": len(cells),
        "real_agree": cells["agrees"].sum(),
        "sampson_identity": mean(runs, "test_ari", dataset="Sampson, no attribute"),
        "sampson_printed": published("he", "Sec. A.1.2")["mean"].item(),
        "fin_sssnet_labels": ari(method="SSSNET", labelled=True),
        "fin_spectral_labels": ari(method="L_sym", labelled=True),
        "fin_spectral_none": ari(method="L_sym", labelled=False),
        "fin_gain": str(gain(stocks.query("labelled"), "method", "L_sym", "SSSNET")),
    }


def _unlabelled(study: Study) -> dict[str, float | str]:
    runs = study.table("unlabelled").eval("percent = 100 * unhappy")
    methods = {"one": "one cluster", "sssnet": "SSSNET", "search": "MinimumFrustration"}
    ppi = runs.query("dataset == 'PPI' and method == 'SSSNET' and not held_out")
    votes = mean(study.table("statistics"), "unhappy", method="cancelled votes")
    return {
        f"{data}_{name}{suffix}": mean(
            runs, "percent", dataset=dataset, method=method, held_out=bool(suffix)
        )
        for data, dataset in [("ppi", "PPI"), ("wiki", "Wiki-Rfa")]
        for name, method in methods.items()
        for suffix in ["", "_held"]
    } | {
        "ppi_sssnet_best": ppi["percent"].min(),
        "ppi_sssnet_worst": ppi["percent"].max(),
        "cancelled": 100 * votes,
        "search_seconds": mean(
            runs, "seconds", method=methods["search"], held_out=False
        ),
    }


def _synthetic(study: Study) -> dict[str, float | str]:
    sparse, cells = study.table("sparse"), judging.compared(study, "Fig. 2.5")
    outside = judging.outside_dense_polarized(cells)
    runs = common_splits(study.table("synthetic"))
    polarized = partial(mean, runs[runs["model"].str.startswith("POL")], "test_ari")
    return {
        "outside_cells": len(outside),
        "outside_agree": outside["agrees"].sum(),
        "polarized_sssnet": polarized(method="SSSNET", labelled=True),
        "polarized_sponge_none": polarized(method="SPONGE_sym", labelled=False),
        "polarized_sponge": polarized(method="SPONGE_sym", labelled=True),
        "polarized_bp_none": polarized(method="BP", labelled=False),
        "sparse_bp": mean(sparse, "all_ari", method="BP"),
        "sparse_sponge": mean(sparse, "all_ari", method="SPONGE_sym"),
        "synthetic_cells": len(cells),
        "synthetic_agree": cells["agrees"].sum(),
    }
