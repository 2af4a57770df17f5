"""The variants of GNNRank: the thesis's whole grid, and the parts of it that we run."""

from collections.abc import Sequence
from itertools import product
from typing import Any

Variant = dict[str, Any]

BACKBONES, LOSSES = ["dimpa", "inception"], ["sum", "margin", "ratio"]
HEADS = ["dist", "innerproduct"]
STARTS = [
    "SpringRank",
    "SyncRank",
    "SerialRank",
    "BTL",
    "EigCent",
    "PageRank",
    "SVD_NRS",
]


def variants(**choices: Sequence[Any]) -> list[Variant]:
    """Return every combination of the choices."""
    return [dict(zip(choices, row, strict=True)) for row in product(*choices.values())]


def from_baselines(starts: Sequence[str], **choices: Sequence[Any]) -> list[Variant]:
    """Return "proximal baseline" variants, by default on both backbones."""
    fixed = {"backbone": BACKBONES, "loss": ["sum"], "pretraining": ["dist"]}
    return variants(variant=["proximal baseline"], baseline=starts, **fixed | choices)


_TRAININGS = {"loss": LOSSES, "pretraining": [*HEADS, "similarity"]}
PLAIN = variants(variant=HEADS, backbone=BACKBONES, loss=LOSSES)
WHOLE_GRID = [
    *PLAIN,
    *variants(
        variant=[f"proximal {h}" for h in HEADS], backbone=BACKBONES, **_TRAININGS
    ),
    *from_baselines(STARTS, **_TRAININGS),
]
# What the thesis's tables of winners name most often.
SHORT_PLAIN = [variant for variant in PLAIN if variant["loss"] == "ratio"]
SHORT_PROXIMAL = from_baselines(["SyncRank"], pretraining=["dist", "similarity"])
SHORT_PROXIMAL += from_baselines(
    ["SpringRank", "SVD_NRS"], backbone=["inception"], pretraining=["similarity"]
)
FIXED = {
    "GNNRank, default": {
        "variant": "innerproduct",
        "backbone": "dimpa",
        "loss": "ratio",
    },
    "GNNRank, recommended": from_baselines(["SyncRank"], pretraining=["similarity"])[1],
}
HELD_OUT = [
    *FIXED.values(),
    {"variant": "dist", "backbone": "inception", "loss": "ratio"},
    from_baselines(["SpringRank"])[0],
]
# Table 5.4's proximal columns, as changes to a variant.
ABLATIONS: dict[str, Variant] = {
    "loss sum": {},
    "margin": {"loss": "margin"},
    "ratio": {"loss": "ratio"},
    "no pretrain": {"pretraining": None},
    "fixed alpha": {"learn_rates": False},
    "Gamma=3": {"n_steps": 3},
    "Gamma=7": {"n_steps": 7},
}
