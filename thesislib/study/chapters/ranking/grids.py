"""The experiments of He's chapter 5 and appendix D, and the fair tests."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

from thesislib.datasets import RANKING_DATASETS, digest, load_ranking
from thesislib.generators import ero_comparisons
from thesislib.study.chapters.ranking.methods import (
    BASELINES,
    INTERNATIONALS,
    METHODS,
    Task,
    internationals,
)
from thesislib.study.chapters.ranking.variants import (
    ABLATIONS,
    FIXED,
    HELD_OUT,
    PLAIN,
    SHORT_PLAIN,
    SHORT_PROXIMAL,
    WHOLE_GRID,
    Variant,
    from_baselines,
)
from thesislib.study.experiment import Data, Run

# Each family of Table 5.1: the start of its graphs' names, and the thesis's K and d.
FAMILIES = {
    "HeadToHead": ("headtohead", 48, 32),
    "Animal": ("animal", 3, 8),
    "Faculty: Business": ("faculty_business", 5, 16),
    "Faculty: CS": ("faculty_cs", 9, 16),
    "Faculty: History": ("faculty_history", 12, 16),
    "Basketball": ("basketball", 20, 16),
    "Basketball finer": ("basketball_finer", 20, 16),
    "Football": ("football", 9, 8),
    "Football finer": ("football_finer", 9, 8),
}
_SEASONS = {"Basketball": range(1985, 2015), "Football": range(2009, 2015)}
GRAPHS = {  # each graph's title, with its family and its name
    f"{family} ({year})" if year else family: (
        family,
        f"{name}_{year}" if year else name,
    )
    for family, (name, _, _) in FAMILIES.items()
    for year in _SEASONS.get(family.split()[0], [0])
}
# The first graph of each family gets every variant.
FIRSTS = [next(t for t in GRAPHS if GRAPHS[t][0] == family) for family in FAMILIES]
ABLATED = [title for title in GRAPHS if title.startswith(("Animal", "Fa", "Fo"))]
MAIN_MODELS = [  # Table 5.3, as (p, style, η)
    (0.05, "uniform", 0.1),
    (0.05, "gamma", 0.2),
    (0.05, "uniform", 0.3),
    (0.05, "gamma", 0.4),
    (1, "uniform", 0.5),
    (1, "gamma", 0.6),
]
RIVALS = [*BASELINES, "BTL, shrunk", "win share", "MinimumUpsets"]


def _load(name: str, n_components: int, width: int) -> Task:
    return Task(load_ranking(name), n_components, width)


def _real(title: str) -> Data:
    family, name = GRAPHS[title]
    identity = digest(RANKING_DATASETS[name])
    return Data(name, identity, partial(_load, name, *FAMILIES[family][1:]))


def _generate(n_nodes: int, p: float, style: str, eta: float, seed: int) -> Task:
    graph, truth = ero_comparisons(
        n_nodes, p=p, noise=eta, style=style, random_state=seed
    )
    return Task(graph, 5, 16, truth)


def _run(
    method: str | Variant, data: Data, seed: int, factors: dict[str, Any], **extra: Any
) -> Run:
    """Make the run of a baseline, given by name, or of a variant of GNNRank."""
    if isinstance(method, str):
        return Run(METHODS[method], data, seed, extra, factors | {"label": method})
    name = "GNNRank-P" if "proximal" in method["variant"] else "GNNRank-N"
    label = next((label for label, fixed in FIXED.items() if fixed == method), name)
    factors = factors | method | {"label": label}
    return Run(METHODS[name], data, seed, method | extra, factors)


def _on_real(method: str | Variant, title: str, seed: int, **extra: Any) -> Run:
    factors = {"dataset": title, "family": GRAPHS[title][0]}
    return _run(method, _real(title), seed, factors, **extra)


@dataclass(frozen=True)
class Grid:
    """The size of the experiments. ``uncut`` is the thesis's grid."""

    quick: bool = False
    seed: int = 0
    uncut: bool = False

    def seeds(self, stored: int, uncut: int = 10) -> range:
        """Return the seeds of something that the book repeats ``stored`` times."""
        count = 1 if self.quick else max(stored, uncut) if self.uncut else stored
        return range(100 * self.seed, 100 * self.seed + count)

    def titles(self, titles: Iterable[str], quick: int = 1) -> list[str]:
        """Return the real graphs to use; the quick grid has one small one, or two."""
        return ["Animal", "Football (2009)"][:quick] if self.quick else [*titles]

    def statistics(self) -> Iterator[Run]:
        """Tables 5.1 and D.1."""
        for title in self.titles(GRAPHS):
            yield _on_real("statistics", title, 0)

    def baselines(self) -> Iterator[Run]:
        """The other methods' side of Tables 5.2 and D.2 to D.4."""
        for title, name in product(
            self.titles(GRAPHS, 2), [*BASELINES, "MinimumUpsets"]
        ):
            for seed in self.seeds(3) if name[0] == "M" else self.seeds(1, 1):
                yield _on_real(name, title, seed)

    def networks(self) -> Iterator[Run]:
        """GNNRank's side of those, and Tables D.6 to D.8 and D.15 to D.22."""
        for title in self.titles(GRAPHS, 2):
            whole = self.uncut or title in FIRSTS
            chosen = WHOLE_GRID if whole else SHORT_PLAIN + SHORT_PROXIMAL
            for variant in FIXED.values() if self.quick else chosen:
                again = variant in FIXED.values() and title[-1] != ")"
                for seed in self.seeds(3 if again else 1):
                    yield _on_real(variant, title, seed)

    def unscaled(self) -> Iterator[Run]:
        """The recommended variant, with the released code's first-order operator."""
        for title, seed in product(self.titles(GRAPHS), self.seeds(1)):
            yield _on_real("unscaled", title, seed, **FIXED["GNNRank, recommended"])

    def ablation(self) -> Iterator[Run]:
        """Tables 5.4 and D.9 to D.11."""
        proximal = from_baselines(["SyncRank", "SpringRank"])
        columns = [
            (f"GNNRank-N {v['loss']}".replace("sum", "loss sum"), v) for v in PLAIN
        ]
        for (label, change), v in product(
            ABLATIONS.items(), WHOLE_GRID if self.uncut else proximal
        ):
            if v["loss"] == "sum" and "proximal" in v["variant"]:
                columns.append((f"GNNRank-P {label}", v | change))
        for title, seed in product(self.titles(ABLATED), self.seeds(1)):
            for label, variant in columns[:: len(PLAIN) * 3] if self.quick else columns:
                run = _on_real(variant, title, seed)
                yield replace(run, factors={**run.factors, "column": label})

    def transfer(self) -> Iterator[Run]:
        """Tables D.12 to D.14."""
        hashes = [
            digest(path)
            for name, path in RANKING_DATASETS.items()
            if name.startswith("basketball_finer")
        ]
        data = replace(_real("Basketball finer (1985)"), identity=" ".join(hashes))
        for variant, seed in product(
            SHORT_PROXIMAL[: 1 if self.quick else None], self.seeds(3)
        ):
            yield Run(METHODS["transfer"], data, seed, variant, variant, chaotic=True)

    def planted(self) -> Iterator[Run]:
        """Tables 5.3 and D.5."""
        models = [*product([0.05, 1], ["uniform", "gamma"], [i / 10 for i in range(9)])]
        starts = ["SpringRank", "BTL", "SerialRank"]  # the thesis's, on these graphs
        size, extra = (100, {"max_epochs": 100}) if self.quick else (350, {})
        for model in (
            [(1, "uniform", 0.1), (1, "uniform", 0.5)] if self.quick else models
        ):
            p, style, eta = model
            networks = SHORT_PLAIN + from_baselines(starts)
            if self.uncut:
                networks = [v for v in WHOLE_GRID if v.get("baseline", "BTL") in starts]
            elif model not in MAIN_MODELS or self.quick:
                networks = [v for v in networks if v["backbone"] == "dimpa"]
            # The printed values look like these two starts, which these variants keep.
            networks += from_baselines(
                ["SerialRank", "SyncRank"],
                backbone=["inception"],
                pretraining=["similarity"],
            )
            title = f"ERO(p={p},{style},eta={eta:g})"
            factors = {"dataset": title, "p": p, "style": style, "eta": eta}
            for seed in self.seeds(5 if model in MAIN_MODELS else 1, 5):
                made = partial(_generate, size, p, style, eta, 10 * seed + 10)
                data = Data(f"{title}#{seed}", f"1 {made.args}", made)
                for name in [*BASELINES, "MinimumUpsets"]:
                    yield _run(name, data, seed, factors)
                for variant in networks:
                    yield _run(variant, data, seed, factors, **extra)

    def held_out(self) -> Iterator[Run]:
        """A fifth of the compared pairs is hidden from each method."""
        for title in self.titles(GRAPHS):
            count = 1 if "Basketball" in title else 5 if "Football" in title else 10
            methods = [*RIVALS, *(FIXED.values() if self.quick else HELD_OUT)]
            for seed, method in product(self.seeds(count), methods):
                yield _on_real(method, title, seed, held_out=True)

    def forecasts(self) -> Iterator[Run]:
        """Each year's international football, from the four years before it."""
        data = Data("international_football", digest(INTERNATIONALS), internationals)
        methods: list[Any] = [*RIVALS, *([] if self.quick else FIXED.values())]
        years = range(2025 if self.quick else 2006, 2026)
        for year, weights, method in product(years, ["wins", "margins"], methods):
            setting = {"year": year, "weights": weights}
            yield _run(method, data, self.seeds(1)[0], setting, **setting)


def experiments(**settings: Any) -> dict[str, list[Run]]:
    """Return each experiment's runs, for the given fields of ``Grid``."""
    grid = Grid(**settings)
    names = (
        "statistics",
        "baselines",
        "networks",
        "unscaled",
        "ablation",
        "transfer",
        "planted",
    )
    return {
        name: list(getattr(grid, name)()) for name in (*names, "held_out", "forecasts")
    }
