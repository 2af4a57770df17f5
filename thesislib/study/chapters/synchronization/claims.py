"""A stated test for each claim that He's chapter 6 makes of a figure."""

from collections.abc import Iterator, Sequence
from itertools import product

import pandas as pd

from thesislib.study.chapters.synchronization import selections
from thesislib.study.chapters.synchronization.grids import (
    LOSSES,
    MIXTURES,
    MODELS,
    OPTIONS,
)
from thesislib.study.chapters.synchronization.methods import BASELINES
from thesislib.study.chapters.synchronization.selections import lead
from thesislib.study.comparison import Claim, mean
from thesislib.study.profiles import Study

UPSET, CYCLE, SUM = LOSSES
CLOSE = 0.05  # the largest change of mean MSE that counts as none
LEGIBLE = 0.2  # the largest mean ANE of a map that counts as recovered


def claims(study: Study) -> list[Claim]:
    """Return the outcome of every test."""
    found = [claim for group in (_main, _maps, _ablations) for claim in group(study)]
    return sorted(found, key=lambda c: (c.item[5], int(c.item[7:])))


def _beats(
    item: str,
    claim: str,
    runs: pd.DataFrame,
    method: str,
    rivals: Sequence[str],
    score: str = "MSE",
) -> Claim:
    leads = {rival: lead(runs, method, rival, score) for rival in rivals}
    closest = min(leads, key=lambda rival: leads[rival].mean)
    test = f"lower {score.removeprefix('circular_')}" + " than each" * (len(rivals) > 1)
    holds = all(gain.positive for gain in leads.values())
    return Claim(f"Fig. {item}", claim, test, f"{leads[closest]} on {closest}", holds)


def _main(study: Study) -> Iterator[Claim]:
    runs = selections.synthetic(study)
    one, several, spectral = runs.query("k == 1"), runs.query("k > 1"), BASELINES[:2]
    best = "GNNSync is generally the best"
    yield _beats("6.3", best, one, "GNNSync", BASELINES)
    noisy = one.query("eta >= 0.6 or eta == eta.max()")
    yield _beats("6.3", "it beats GPM at high noise", noisy, "GNNSync", ["GPM"])
    yield _beats("6.4", "the upset loss beats both baselines", several, UPSET, spectral)
    rivals = [*spectral, UPSET, SUM]
    yield _beats("6.4", "the cycle loss is the best", several, CYCLE, rivals)
    for number, (k, model) in enumerate(product([1, 2, 3, 4], MODELS), start=2):
        own = runs[(runs["k"] == k) & (runs["model"] == model)]
        if k == 1:
            yield _beats(f"E.{number}", best, own, "GNNSync", BASELINES)
        else:
            yield _beats(f"E.{number}", "GNNSync-cycle leads", own, CYCLE, spectral)
    for item, own, method, names in [
        ("E.30", one, "GNNSync", BASELINES),
        ("E.31", runs.query("k == 2"), CYCLE, spectral),
    ]:
        own, rivals = own.query("model == 'ERO'"), [f"{n}, refined" for n in names]
        yield _beats(item, "it beats baselines given its steps", own, method, rivals)


def _maps(study: Study) -> Iterator[Claim]:
    runs, score = selections.maps(study), "circular_ANE"
    cities = runs.query("map == 'US cities'")
    pictures = [cities[cities["option"] == option] for option in OPTIONS]
    pictures.append(runs.query("map == 'PACM' and option == 'gamma'"))
    low = {"6.1": cities} | {f"E.{14 + 2 * i}": own for i, own in enumerate(pictures)}
    for item, own in low.items():
        if len(own := own.query("eta <= 0.1")):
            ane, test = mean(own, score, method="GNNSync"), f"ANE under {LEGIBLE}"
            claim = "it recovers the map at low noise"
            yield Claim(f"Fig. {item}", claim, test, f"{ane:.3f}", ane < LEGIBLE)
    for i, own in enumerate(pictures):
        if len(own := own.query("eta > 0.1")):
            claim = "it is more robust than the baselines"
            yield _beats(f"E.{15 + 2 * i}", claim, own, "GNNSync", BASELINES, score)


def _ablations(study: Study) -> Iterator[Claim]:
    for item, k, full in [("E.24", 1, "GNNSync"), ("E.25", 2, CYCLE)]:
        runs, figure = selections.ablations(study, k), f"Fig. {item}"
        yield _beats(item, "the projected steps help", runs, full, ["no steps"])
        for claim, rival in [
            ("training through them is no worse", "no steps, refined"),
            ("training α gains little", "trained α"),
        ]:
            gain, test = lead(runs, full, rival), f"at most {CLOSE} behind"
            yield Claim(figure, claim, test, f"{gain} on {rival}", gain.mean > -CLOSE)
    yield _beats("E.25", "a separate H harms", runs, CYCLE, ["separate H"])
    leads = {f"τ = {tau}": lead(runs, CYCLE, f"τ = {tau}") for tau in MIXTURES}
    name = max(leads, key=lambda name: abs(leads[name].mean))
    test, alike = f"all within {CLOSE} of τ = 0", abs(leads[name].mean) < CLOSE
    yield Claim(
        "Fig. E.29", "τ matters little", test, f"{leads[name]} on {name}", alike
    )

    runs = selections.inputs(study)
    for number, model in enumerate(MODELS, start=26):
        own = runs[runs["model"] == model]
        leads = {name: lead(own, f"on {name}", name) for name in BASELINES}
        name = min(leads, key=lambda name: leads[name].mean)
        holds = not any(gain.negative for gain in leads.values())
        claim, test = "it never spoils its input", "clearly behind none"
        yield Claim(f"Fig. E.{number}", claim, test, f"{leads[name]} on {name}", holds)
