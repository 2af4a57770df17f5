"""The experiments of He's chapter 6 and appendix E, and the fair tests beside them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, product
from typing import Any

import numpy as np
from scipy import sparse

from thesislib import Graph, datasets, generators
from thesislib.generators.blocks import largest_component
from thesislib.study.chapters.synchronization.methods import BASELINES, METHODS, Problem
from thesislib.study.experiment import Data, Run
from thesislib.synchronization import patch_offsets

GENERATOR_VERSION = 1
MODELS, DENSITIES = ["ERO", "BAO", "RGGO"], [0.05, 0.1, 0.15]
OPTIONS = ["gamma", "correlated", "normal", "blocks"]  # as the text numbers them
IN_TABLES = ["gamma", "normal", "correlated", "blocks"]  # as Tables E.1–E.4 do
MAPS = {"uscities": "US cities", "pacm": "PACM"}
LEVELS = [step / 10 for step in range(10)]
MIXTURES = [0.1, 0.3, 0.5, 0.7, 0.9]
HARD = [(0.15, 0.8), (0.05, 0.7)]

CYCLE: dict[str, Any] = {"upset_weight": 0, "cycle_weight": 1}
# A label's method and options. Any other label is a method with no options.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "GNNSync-upset": ("GNNSync", {}),
    "GNNSync-cycle": ("GNNSync", CYCLE),
    "GNNSync-sum": ("GNNSync", {"cycle_weight": 1}),
    "GNNSync-Adam": ("GNNSync", {"optimizer": "adam", "learning_rate": 0.01}),
    "untrained": ("GNNSync", {"max_epochs": 1, "learning_rate": 0}),
    "no steps": ("GNNSync", {"n_steps": 0}),
    "trained α": ("GNNSync", {"train_alpha": True}),
    "separate H": ("GNNSync", {"separate": True}),
    "TAS, trimmed": ("TAS", {"trim": 0.25}),
    **{f"τ = {tau}": ("GNNSync", {"upset_weight": tau}) for tau in MIXTURES},
    **{f"on {name}": ("GNNSync", {"features": name}) for name in BASELINES},
}
BRIEF = {"GNNSync": {"max_epochs": 10}, "RobustSync": {"max_iter": 20}}
ONE_GROUP = [*BASELINES, "Trivial", "GNNSync"]
LOSSES = ["GNNSync-upset", "GNNSync-cycle", "GNNSync-sum"]
Trial = tuple[Data, int, dict[str, Any]]


def _outliers(name: str, **settings: Any) -> Problem:
    """Draw until the graph is connected, as all of the thesis's are."""
    for attempt in count():
        seed: Any = [attempt, *name.encode()]  # every graph is independent
        (thesis, truth), (fair, _) = (
            generators.outlier_model(**settings, leak=leak, random_state=seed)
            for leak in (True, False)
        )
        if len(largest_component(fair.adjacency)) == fair.n_nodes:
            break
    return Problem(thesis, fair, truth)


def localization(name: str, eta: float, option: str, seed: int) -> Problem:
    """The fair graph has no mirrored fits, and a coin orients its edges."""
    rng = np.random.default_rng([seed, *f"{name} {eta:g} {option}".encode()])
    points = datasets.load_points(name)
    patches, truth = generators.noisy_patches(
        points, noise=eta, angles=option, random_state=rng
    )
    edges = patch_offsets(patches).adjacency.tocoo()
    turned = rng.random(edges.nnz) < 0.5
    ends = tuple(np.where(turned, edges.coords[::-1], edges.coords))
    offsets = np.where(turned, -edges.data, edges.data)
    fair = Graph(sparse.coo_array((offsets, ends), edges.shape), directed=True)
    return Problem(
        patch_offsets(patches, reflections=True), fair, truth, patches, points
    )


def _chaotic(label: str, model: str, k: int, eta: float, option: str, **_: Any) -> bool:
    """On a hard graph, another CPU's rounding sends a search to another optimum."""
    if label == "untrained":
        return False
    if model == "RGGO" or k > 2 or eta > 0.5 / k:
        return True
    settles = option != "uniform" and (k == 1 or label == "GNNSync-cycle")
    return label != "RobustSync" and not settles


@dataclass(frozen=True)
class Grid:
    """The size of the experiments; the chapter's parameters cell explains each."""

    quick: bool = False
    seed: int = 0
    uncut: bool = False

    def seeds(self, number: int) -> range:
        number = 1 if self.quick else 10 if self.uncut else number
        return range(100 * self.seed, 100 * self.seed + number)

    def runs(
        self, trial: Trial, labels: Sequence[str], *, fair: bool = False, **more: Any
    ) -> Iterator[Run]:
        data, seed, factors = trial
        for label in labels:
            method, options = VARIANTS.get(label, (label, {}))
            options = more | options | ({"fair": True} if fair else {})
            # Real data keeps the book's settings, so that its runs can be read offline.
            if self.quick and "#" in data.name:
                options = BRIEF.get(method, {}) | options
            varied: dict[str, Any] = factors | {"label": label, "fair": fair}
            chaotic = method in BRIEF and "#" in data.name and _chaotic(**varied)
            yield Run(METHODS[method], data, seed, options, varied, chaotic)

    def graph(
        self,
        model: str,
        p: float,
        k: int,
        eta: float,
        option: str,
        seed: int,
        jitter: float = 0,
    ) -> Trial:
        blur = f",jitter={jitter:g}" * bool(jitter)
        name = f"{model}(p={p:g},k={k},eta={eta:g},{option}{blur})#{seed}"
        factors = {"model": model, "p": p, "jitter": jitter}
        settings = factors | {"n_groups": k, "noise": eta, "angles": option}
        load = partial(_outliers, name, n_nodes=360, **settings)
        data = Data(name, f"{name} version {GENERATOR_VERSION}", load)
        return data, seed, factors | {"k": k, "eta": eta, "option": option}

    def trials(
        self, models: list[str], k: int, levels: list[float], options: list[str]
    ) -> Iterator[Trial]:
        """Yield one graph for each model, density, noise level and option."""
        densities = DENSITIES
        if self.quick:
            densities, levels, options = densities[:1], [0.0], options[:1]
        elif self.uncut:
            levels = LEVELS[: 10 if k == 1 else 8]
            options = OPTIONS if options[0] in OPTIONS else options
        for setting in product(models, densities, [k], levels, options, self.seeds(1)):
            yield self.graph(*setting)

    def single(self) -> Iterator[Run]:
        """Figures 6.3, E.2–E.4 and E.30."""
        for trial in self.trials(MODELS, 1, LEVELS, OPTIONS):
            yield from self.runs(trial, ONE_GROUP)
            fair = ["GNNSync", "untrained", "TAS, trimmed", "RobustSync"]
            yield from self.runs(trial, fair, fair=True)

    def several(self) -> Iterator[Run]:
        """Figures 6.4, E.5–E.13 and E.31."""
        for k in (2, 3, 4):
            for trial in self.trials(
                MODELS, k, LEVELS[: 8 : 1 if k == 2 else 3], OPTIONS[:2]
            ):
                labels = ["Spectral", "Spectral_RN", "Trivial", *LOSSES]
                yield from self.runs(trial, labels)
                fair = LOSSES[:2] if k == 2 or self.uncut else []
                yield from self.runs(
                    trial, [*fair, "untrained", "RobustSync"], fair=True
                )

    def uniform(self) -> Iterator[Run]:
        """True angles all round the circle, so that equal angles say nothing."""
        for k, levels, network in [
            (1, LEVELS, "GNNSync"),
            (2, LEVELS[:8:2], LOSSES[1]),
        ]:
            for trial in self.trials(MODELS, k, levels, ["uniform"]):
                rivals = BASELINES if k == 1 else BASELINES[:2]
                networks = [network, "GNNSync-Adam"]
                yield from self.runs(trial, [*rivals, "Trivial", *networks])
                fair = [*networks, "untrained", "RobustSync"]
                yield from self.runs(trial, fair, fair=True)

    def ablation(self) -> Iterator[Run]:
        """Figures E.24, E.25 and E.29; the two experiments above hold the defaults."""
        for trial in self.trials(["ERO"], 1, LEVELS[::2], OPTIONS[:2]):
            yield from self.runs(trial, ["no steps", "trained α"])
        for trial in self.trials(["ERO"], 2, LEVELS[:8:2], OPTIONS[:2]):
            labels = ["no steps", "trained α", "separate H"]
            yield from self.runs(
                trial, labels + [f"τ = {t}" for t in MIXTURES], **CYCLE
            )

    def inputs(self) -> Iterator[Run]:
        """Figures E.26–E.28. GNNSync on Spectral_RN is the default."""
        labels = [f"on {name}" for name in BASELINES if name != "Spectral_RN"]
        for trial in self.trials(MODELS, 1, LEVELS[::2], OPTIONS[:1]):
            yield from self.runs(trial, labels)

    def maps(self) -> Iterator[Run]:
        """Tables E.1–E.4, and the claims about Figures 6.1 and E.14–E.23."""
        settings = list(product(MAPS, [step / 20 for step in range(6)], IN_TABLES))
        for name, eta, option in [("pacm", 0.05, "gamma")] if self.quick else settings:
            title = f"{MAPS[name]}(eta={eta:g},option={IN_TABLES.index(option) + 1})"
            factors = {
                "dataset": title,
                "map": MAPS[name],
                "eta": eta,
                "option": option,
            }
            digest = datasets.digest(datasets.POINT_DATASETS[name])
            for seed in self.seeds(3):
                identity = f"{digest} {title} {seed} version {GENERATOR_VERSION}"
                load = partial(localization, name, eta, option, seed)
                trial = Data(f"{name} {eta:g} {option}", identity, load), seed, factors
                yield from self.runs(trial, ONE_GROUP)
                if self.uncut or seed == 100 * self.seed:
                    yield from self.runs(trial, [*ONE_GROUP, "RobustSync"], fair=True)

    def hard(self) -> Iterator[Run]:
        """Two settings near the spectral method's threshold, on ten graphs."""
        for (p, eta), seed in product(HARD, self.seeds(10)):
            trial = self.graph("ERO", p, 1, eta, "uniform", seed)
            yield from self.runs(trial, [*ONE_GROUP, "RobustSync"], fair=True)

    def gaussian(self) -> Iterator[Run]:
        """No outliers, and Gaussian noise on every edge."""
        jitters = [0.2] if self.quick else [0.1, 0.2, 0.5, 1.0]
        labels = ["Spectral_RN", "GPM", "TranSync", "CEMP_GCW", "RobustSync"]
        for model, jitter, seed in product(MODELS, jitters, self.seeds(10)):
            trial = self.graph(model, 0.05, 1, 0, "uniform", seed, jitter)
            yield from self.runs(trial, labels, fair=True)


def experiments(**settings: Any) -> dict[str, list[Run]]:
    """Return each experiment's runs, for the given fields of ``Grid``."""
    grid = Grid(**settings)
    names = "single", "several", "maps", "ablation", "inputs"
    ours = "uniform", "hard", "gaussian"
    return {name: list(getattr(grid, name)()) for name in names + ours}
