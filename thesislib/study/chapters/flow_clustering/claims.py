"""A stated test for each claim that He's chapter 3 makes of a figure."""

from collections.abc import Iterator

import numpy as np
from scipy import stats

from thesislib.imbalance import pair_imbalances
from thesislib.study.chapters.flow_clustering import selections
from thesislib.study.chapters.flow_clustering.grids import (
    COMPLETE,
    CYCLE,
    HYPERPARAMETER_MODELS,
    HYPERPARAMETERS,
)
from thesislib.study.chapters.flow_clustering.methods import COMMUNITY, SPECTRAL
from thesislib.study.chapters.flow_clustering.trial import OBJECTIVES
from thesislib.study.comparison import CHANCE, NO_EFFECT, Claim, Gain, gain
from thesislib.study.profiles import Study

AS_IN_THESIS = ["MagNet, random features", "DGCN", "DiGCN", "DiGCL"]
CLOSE = 0.05  # the largest loss of mean ARI that counts as comparable


def claims(study: Study) -> list[Claim]:
    """Return the outcome of every test."""
    groups = _recovery, _losses, _ablations, _real
    return sorted(
        (claim for group in groups for claim in group(study)),
        key=lambda c: (c.item[:6], int(c.item.split(".")[2].split("(")[0]), c.item),
    )


def _least(gains: dict[str, Gain]) -> tuple[Gain, str]:
    name = min(gains, key=lambda name: gains[name].mean)
    return gains[name], f"{gains[name]} against {name}"


def _recovery(study: Study) -> Iterator[Claim]:
    runs = selections.recovery(study)
    least, text = _least({m: gain(runs, "method", "DIGRAC", m) for m in SPECTRAL})
    test = "mean ARI above that of each"
    yield Claim("Fig. 3.3", "DIGRAC beats spectral methods", test, text, least.positive)
    least, text = _least({m: gain(runs, "method", "DIGRAC", m) for m in AS_IN_THESIS})
    claim, test = "it is comparable to supervised networks", f"within {CLOSE} of each"
    yield Claim("Fig. 3.3", claim, test, text, least.mean > -CLOSE)

    compared = runs[runs["method"].isin(["DIGRAC", *SPECTRAL, *AS_IN_THESIS])]
    means = compared.groupby(["model", "eta", "method"])[
        ["test_ari", "test_nmi"]
    ].mean()
    tau = np.nanmean(
        [
            stats.kendalltau(cell["test_ari"], cell["test_nmi"]).statistic
            for _, cell in means.groupby(["model", "eta"])
            if cell["test_ari"].max() >= CHANCE
        ]
    )
    test = "mean Kendall τ within the printed 0.84 ± 0.25"
    yield Claim("Fig. B.10", "NMI ranks as ARI does", test, f"{tau:.2f}", tau > 0.59)
    dense = runs[runs["method"].isin(COMMUNITY)].groupby(["model", "eta", "method"])
    peak = dense["test_ari"].mean().max()
    claim, test = "community detection finds nothing", f"every mean ARI below {CHANCE}"
    yield Claim("Fig. B.19", claim, test, f"at most {peak:.3f}", peak < CHANCE)

    times = study.table("timing").pivot_table("milliseconds", "model", "network")
    fast = times.rank(axis=1)["DIGRAC"] <= 2
    claim, text = "DIGRAC is fastest or second", f"on {fast.sum()} of {len(fast)}"
    yield Claim("Tab. B.2", claim, "on every model", text, fast.all())


def _losses(study: Study) -> Iterator[Claim]:
    runs = study.table("losses")
    cycle = runs[runs["model"] == str(CYCLE)]
    others = ["vol_sum_std", "vol_sum_naive"]
    least, text = _least({m: gain(cycle, "loss", "vol_sum_sort", m) for m in others})
    test = "ARI above that of std and of naive"
    yield Claim("Fig. 3.4(c)", "sort is the best selection", test, text, least.positive)

    runs["overall"] = runs[[*OBJECTIVES]].mean(axis=1)
    for item, models, score, name in [
        ("Fig. B.2", [CYCLE, COMPLETE], "test_ari", "ARI"),
        ("Fig. B.3", [COMPLETE], "overall", "mean of the twelve scores"),
        ("Fig. B.4", [CYCLE], "overall", "mean of the twelve scores"),
    ]:
        chosen = runs[runs["model"].isin(map(str, models))]
        rivals = [
            loss for loss in OBJECTIVES if loss not in ("vol_sum_sort", "vol_max_sort")
        ]
        gains = {m: gain(chosen, "loss", "vol_sum_sort", m, score) for m in rivals}
        holds = not any(g.negative for g in gains.values())
        claim, test = "vol_sum, sort is a best loss", f"none has a higher {name}"
        yield Claim(item, claim, test, _least(gains)[1], holds)

    curves = 1 - selections.loss_curves(study).pivot_table("value", "loss", "epoch")
    reached = curves[100] / curves.iloc[:, -1]
    std, sort = (reached.filter(like=name).mean() for name in ("_std", "_sort"))
    test, text = (
        "a larger share of the last score by epoch 100",
        f"{std:.2f}, {sort:.2f}",
    )
    yield Claim("Fig. B.5", "std converges faster than sort", test, text, std > sort)


def _ablations(study: Study) -> Iterator[Claim]:
    runs = dict(list(study.table("ablation").groupby("option")))
    alone, added = (gain(runs["loss"], "value", loss, "CE") for loss in ["CI", "LICE"])
    claim, test = "DiGCN does as well on imbalance alone", f"within {CLOSE} of labels"
    yield Claim("Fig. 3.4(a)", claim, test, str(alone), alone.mean > -CLOSE)
    claim, test = "adding imbalance helps DiGCN", "ARI above that on labels alone"
    yield Claim("Fig. 3.4(b)", claim, test, str(added), added.positive)
    seeds = gain(runs["labels"], "value", "0.5", "0")
    test = "ARI at a ratio of 0.5 above that at 0"
    yield Claim("Fig. 3.4(d)", "seed nodes help", test, str(seeds), seeds.positive)
    for number, model in enumerate(HYPERPARAMETER_MODELS, 6):
        gains = {
            f"{option} = {value}": gain(
                runs[option][runs[option]["model"] == str(model)],
                "value",
                str(default),
                str(value),
            )
            for option, (default, *values) in HYPERPARAMETERS.items()
            for value in values
        }
        holds = not any(g.negative and g.mean < -NO_EFFECT for g in gains.values())
        claim, test = "the defaults do well", f"no change gains over {NO_EFFECT}"
        yield Claim(f"Fig. B.{number}", claim, test, _least(gains)[1], holds)


def _real(study: Study) -> Iterator[Claim]:
    means = selections.real(study).groupby(["dataset", "method"])[[*OBJECTIVES]].mean()
    for number, dataset in [(11, "Telegram"), (12, "Migration"), (14, "Lead-Lag 2015")]:
        if dataset in means.index:
            top = means.loc[dataset, ["vol_sum_sort", "vol_min_sort", "vol_max_sort"]]
            lead = top.loc["DIGRAC"] - top.loc[SPECTRAL].max()
            claim = "DIGRAC's leading pairs are comparable or higher"
            test = f"within {CLOSE} of the best baseline, on each volume score"
            text = f"{lead.min():+.2f} on {lead.idxmin().removesuffix('_sort')}"
            yield Claim(f"Fig. B.{number}", claim, test, text, lead.min() > -CLOSE)
    shares = [
        (1 + pair_imbalances(flows, "plain").flat[pair_imbalances(flows).argmax()]) / 2
        for (_, method), (_, flows) in selections.flow_matrices(study).items()
        if method == "DIGRAC"
    ]
    claim, test = "every data set has a one-sided flow", "top pair over 60% one way"
    yield Claim(
        "Fig. B.15", claim, test, f"at least {min(shares):.0%}", min(shares) > 0.6
    )
