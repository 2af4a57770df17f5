"""The figures, claims and verdicts of He's Figures 4.2 and C.1–C.3."""

from itertools import product

import pandas as pd
from matplotlib.figure import Figure

from thesislib.study import figures
from thesislib.study.chapters.signed_directed.node_clustering import (
    sample,
    top_eigenvectors,
)
from thesislib.study.comparison import (
    CHANCE,
    Claim,
    Verdict,
    gain,
    judge_claims,
    mean,
)
from thesislib.study.profiles import Study
from thesislib.study.tables import best_in_bold

STYLES = {
    "MSGNN": figures.method_style("MSGNN", lw=2, label="MSGNN, q = 0.25"),
    "MSGNN, q = 0.125": figures.method_style("MSGNN", ls="--", marker="x"),
    "MSGNN, q = 0": figures.method_style("MSGNN", ls=":", mfc="white"),
    "SSSNET": figures.method_style("SSSNET"),
    "SigMaNet, width 1": figures.method_style("SigMaNet", ls=":", mfc="white"),
    "SigMaNet": figures.method_style("SigMaNet", label="SigMaNet, width 16"),
    "regression on the features": figures.method_style("degrees"),
}


def noise_curves(study: Study) -> Figure:
    """Figure 4.2."""
    x, y = ("noise", "noise: γ for directions, η for signs"), ("test_ari", "test ARI")
    figure, _ = figures.facets(
        study.table("clustering"), "panel", x, y, "series", STYLES
    )
    figures.shared_legend(figure, 4)
    return figure


def eigenvectors(seed: int) -> Figure:
    """Figures C.1 and C.2."""
    figure, grid = figures.panels(6, 3, height=2.1)
    cases = product([3, 4], [(0.0, 0.0), (0.25, 0.0), (0.0, 0.25)])
    for axes, (k, (gamma, eta)) in zip(grid, cases, strict=True):
        graph, _, labels, _ = sample(k, 0.1, gamma, eta, seed)
        z = top_eigenvectors(graph, 1)[:, 0]
        for cluster, marker in zip(range(k), "o^sx", strict=False):
            points = z[labels == cluster]
            style = {"marker": marker, "ms": 2, "ls": "", "alpha": 0.6}
            axes.plot(points.real, points.imag, label=f"cluster {cluster}", **style)  # type: ignore[arg-type]
        axes.set_title(f"F{'₁₂'[k - 3]}, γ = {gamma:g}, η = {eta:g}")
        axes.set_aspect("equal", "datalim")
    figure.supxlabel("real part", fontsize=9.5)
    figure.supylabel("imaginary part", fontsize=9.5)
    figures.shared_legend(figure)
    return figure


def means(study: Study) -> pd.DataFrame:
    """Figures 4.2 and C.3 as mean test ARIs."""
    table = study.table("clustering").pivot_table(
        "test_ari", "series", "panel", sort=False
    )
    table.columns = (
        table.columns.str.replace("noisy directions", "γ")
        .str.replace("noisy signs", "η")
        .str.replace(" = ", "=")
    )
    return best_in_bold(table, ".2f").rename_axis(index="Method", columns=None)


def claims(study: Study) -> list[Claim]:
    """Test what the text says of the four figures."""
    runs = study.table("clustering")
    directed = runs[runs["panel"].str.startswith("F")]
    means = runs.pivot_table("test_ari", "panel", "series")
    ahead = means["MSGNN"] > means["SigMaNet, width 1"]
    rival = gain(runs, "series", "MSGNN", "SSSNET")
    charge = gain(directed, "series", "MSGNN", "MSGNN, q = 0")
    trained = gain(directed, "series", "MSGNN", "K + 1 eigenvectors")
    found = [
        Claim(
            "Fig. 4.2",
            "MSGNN beats SigMaNet",
            "a higher mean ARI than width 1 in every panel",
            f"in {ahead.sum()} of {len(ahead)}",
            ahead.all(),
        ),
        Claim(
            "Fig. 4.2",
            "it is competitive with SSSNET",
            "ARI not below it",
            str(rival),
            not rival.negative,
        ),
        Claim(
            "Fig. 4.2",
            "a charge helps",
            "ARI at q = 0.25 above q = 0",
            str(charge),
            charge.positive,
        ),
    ]
    for item, name in [("Fig. C.1", "F₁"), ("Fig. C.2", "F₂")]:
        own = runs[runs["panel"].str.startswith(name)]
        clean, noisy = (
            mean(own, "test_ari", series="one eigenvector", noise=level)
            for level in (0, 0.25)
        )
        claim = "the top eigenvector has a partial signal, which noise weakens"
        test = f"its k-means ARI is in ({CHANCE}, 0.95), and lower at noise 0.25"
        holds = CHANCE < clean < 0.95 and noisy < clean
        found.append(Claim(item, claim, test, f"{clean:.2f}, then {noisy:.2f}", holds))
    claim, test = "eigenvectors alone are not competitive", "MSGNN's ARI above theirs"
    return [*found, Claim("Fig. C.3", claim, test, str(trained), trained.positive)]


def verdicts(study: Study) -> list[Verdict]:
    """Return these figures' rows of the scorecard."""
    tested = claims(study)
    items = dict.fromkeys(claim.item for claim in tested)
    return [judge_claims(item, tested)._replace(reduced=True) for item in items]
