"""The link experiments of He's chapter 4 and appendix C, and the fair tests."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from thesislib.datasets import digest
from thesislib.datasets.signed_directed import (
    SIGNED_DIRECTED_DATASETS,
    load_signed_directed,
)
from thesislib.study.chapters.signed_directed import node_clustering
from thesislib.study.chapters.signed_directed.methods import (
    EMBEDDINGS,
    FEATURES,
    METHODS,
    NETWORKS,
)
from thesislib.study.experiment import Data, Run

BITCOIN = {"Bitcoin-Alpha": "bitcoin_alpha", "Bitcoin-OTC": "bitcoin_otc"}
LARGE = {"Slashdot": "slashdot", "Epinions": "epinions"}
FILL = {
    f"{kind} {year}": f"fill_{kind}_{year}"
    for kind, year in product(["pvCLCL", "OPCL"], range(2000, 2021))
}
YEARS = ("2001", "2011", "2015")  # the years whose printed rows are most legible
# Direction comes first, so its runs' seconds include the embedding that all five use.
TASKS = ["direction", "sign", "3C", "4C", "5C"]
RIVALS = ["MSGNN, scaled", "degrees", "majority", "LinkPredictor"]
CHARGES = {"0": 0, "0.2q0": 0.2, "0.4q0": 0.4, "0.6q0": 0.6, "0.8q0": 0.8, "q0": 1}
# Each table's columns, as changes to MSGNN.
ABLATIONS: dict[str, dict[str, dict[str, Any]]] = {
    "features": {
        f"q={q} ({features})": {"charge": CHARGES[q], "features": features}
        for q, features in product(["0", "q0"], FEATURES)
    },
    "charge": {f"q={name}": {"charge": value} for name, value in CHARGES.items()},
    "normalization": {"unnormalised": {"normalized": False}, "normalised": {}},
    "depth": {f"{n} layers": {"n_layers": n} for n in range(2, 11)},
}
_DEFAULTS = {"charge": 1, "features": "T,T", "n_layers": 2, "unit": False}


def _data(title: str) -> Data:
    name = (BITCOIN | LARGE | FILL)[title]
    identity = digest(SIGNED_DIRECTED_DATASETS[name])
    return Data(name, identity, partial(load_signed_directed, name))


def _run(
    method: str, dataset: str, seed: int, label: str = "", **parameters: Any
) -> Run:
    factors = {"dataset": dataset, "label": label or method, "task": parameters["task"]}
    factors["unit"] = parameters.get("unit", False)
    if method == "MSGNN" and parameters["task"] == "sign":
        parameters["charge"] = 0
    changed = {k: v for k, v in parameters.items() if _DEFAULTS.get(k) != v}
    # A large graph's shared embedding is not in most runs' seconds, and takes minutes.
    slow = dataset in LARGE and method in EMBEDDINGS
    return Run(METHODS[method], _data(dataset), seed, changed, factors, chaotic=slow)


@dataclass(frozen=True)
class Grid:
    """The size of the experiments. ``uncut`` is the thesis's grid."""

    quick: bool = False
    seed: int = 0
    uncut: bool = False

    def splits(
        self, bitcoin: int, large: int = 0, fill: int = 0
    ) -> list[tuple[str, int]]:
        """List each data set with each of its seeds, given how many each kind has."""
        counts = dict.fromkeys(BITCOIN, bitcoin) | dict.fromkeys(LARGE, large)
        counts |= {title: fill for title in FILL if title.endswith(YEARS)}
        if self.uncut:
            counts = dict.fromkeys(BITCOIN | LARGE | FILL, 5)
        if self.quick:
            counts = {"Bitcoin-Alpha": 1}
        return [(k, 100 * self.seed + i) for k, n in counts.items() for i in range(n)]

    def links(self) -> Iterator[Run]:
        """Tables 4.1 and C.17 to C.20, with two controls, and the rivals."""
        tasks = ["direction", "sign", "4C"] if self.quick else TASKS
        embeddings = ["SDGNN"] if self.quick else EMBEDDINGS
        for split in self.splits(5, 1, 2):
            for method, task in product(NETWORKS + embeddings + RIVALS, tasks):
                if not self.quick or method != "LinkPredictor" or task == "4C":
                    yield _run(method, *split, task=task)
            yield _run("MSGNN", *split, "MSGNN, q=0", task="direction", charge=0)
            for task in tasks:
                yield _run("SigMaNet", *split, "untrained", task=task, max_epochs=0)
        first = 100 * self.seed
        others = [title for title in FILL if not title.endswith(YEARS)]
        for title in [] if self.quick or self.uncut else others:
            for method, task in product(["MSGNN", "degrees", "majority"], TASKS):
                yield _run(method, title, first, task=task)
            yield _run("MSGNN", title, first, "MSGNN, q=0", task="direction", charge=0)

    def signs(self) -> Iterator[Run]:
        """Sign prediction with a plain fifth of the pairs held out."""
        methods = RIVALS if self.quick else NETWORKS + EMBEDDINGS + RIVALS
        for split, method in product(self.splits(5), methods):
            yield _run(method, *split, task="sign", connected=False)

    def more_signs(self) -> Iterator[Run]:
        """The same for ours alone on twenty splits, as its AUC varies among them."""
        for split in replace(self, uncut=False).splits(20):
            yield _run("LinkPredictor", *split, task="sign", connected=False)

    def ablation(self) -> Iterator[Run]:
        """Tables C.2 to C.8 and C.21 to C.28, less "SP", which repeats "DP"."""
        tasks = ["4C"] if self.quick else ["direction", "3C", "4C", "5C"]
        for (title, seed), task in product(self.splits(3, 0, 1), tasks):
            run = partial(_run, dataset=title, seed=seed, task=task)
            weighted_only = self.quick or title in LARGE
            whole = title in BITCOIN or self.uncut
            for unit in [False, True] if whole and not weighted_only else [False]:
                for option, columns in ABLATIONS.items():
                    if option in ("normalization", "depth") and (unit or not whole):
                        continue
                    for label in [*columns][:1] if self.quick else columns:
                        made = run("MSGNN", label=label, unit=unit, **columns[label])
                        yield replace(made, factors={**made.factors, "option": option})
                for method in NETWORKS if unit else []:
                    made = run(method, unit=True)
                    yield replace(made, factors={**made.factors, "option": "method"})

    def statistics(self) -> Iterator[Run]:
        """Table C.16."""
        for title in BITCOIN if self.quick else BITCOIN | LARGE | FILL:
            yield Run(METHODS["statistics"], _data(title), 0, {}, {"dataset": title})


def experiments(**settings: Any) -> dict[str, list[Run]]:
    """Return each experiment's runs, for the given fields of ``Grid``."""
    grid = Grid(**settings)
    names = "statistics", "links", "signs", "more_signs", "ablation"
    runs = {name: list(getattr(grid, name)()) for name in names}
    return runs | node_clustering.experiments(**settings)
