"""The numbers that the chapter's text quotes."""

from functools import partial

from thesislib.study import Study
from thesislib.study.chapters.flow_clustering import judging, selections
from thesislib.study.comparison import gain, mean

DATASETS = {
    "telegram": "Telegram",
    "blog": "Blog",
    "migration": "Migration",
    "stocks": "Lead-Lag",
}
METHODS = {
    "digrac": "DIGRAC",
    "better": "DIGRAC, on Herm_reg",
    "herm": "Herm",
    "reg": "Herm_reg",
    "degree": "net degree",
    "search": "MaximumImbalance",
    "bp": "BP",
}


def numbers(study: Study) -> dict[str, float | str]:
    """Return each number by its name in the text; NaN if the grid lacks it."""
    real, fair = selections.real(study), selections.named(study, "fair")
    found: dict[str, float | str] = {}
    for data, dataset in DATASETS.items():
        for name, method in METHODS.items():
            own = partial(mean, dataset=dataset, method=method)
            hidden = partial(own, fair, shuffled=False)
            found |= {
                f"{data}_{name}": own(real, "vol_sum_sort"),
                f"{data}_{name}_held": hidden("held_out"),
                f"{data}_{name}_direction": 100 * hidden("direction"),
                f"{data}_{name}_shuffled": hidden("in_sample", shuffled=True),
            }
    cells = judging.judged(study, "Tab. 3.1")
    parties, synthetic = study.table("parties"), selections.recovery(study)
    labelled = synthetic.merge(study.table("supervised")[["data"]].drop_duplicates())
    return found | {
        "cells": len(cells),
        "cells_agree": cells["agrees"].sum(),
        "stocks_clusters": mean(real, "clusters", dataset="Lead-Lag", method="DIGRAC"),
        "party_ari": mean(parties, "ari", by="DIGRAC"),
        "party_imbalance": mean(parties, "vol_sum_sort", by="party"),
        "blog_optimum": mean(parties, "vol_sum_sort", by="sign"),
        "magnet_random": mean(labelled, "test_ari", method="MagNet, random features"),
        "magnet": mean(labelled, "test_ari", method="MagNet"),
        "magnet_digrac": mean(labelled, "test_ari", method="DIGRAC"),
        **{
            f"gain_{name}": str(gain(synthetic, "method", METHODS[name], "DIGRAC"))
            for name in ["reg", "search", "bp"]
        },
        **{
            f"ari_{name}": mean(synthetic, "test_ari", method=METHODS[name])
            for name in ["digrac", "herm", "bp"]
        },
    }
