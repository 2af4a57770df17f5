"""Our link runs against the numbers and claims of He's chapter 4 and appendix C."""

from itertools import product

import pandas as pd

from thesislib.study.chapters.signed_directed import node_clustering_report
from thesislib.study.chapters.signed_directed.grids import (
    ABLATIONS,
    BITCOIN,
    FILL,
    LARGE,
)
from thesislib.study.chapters.signed_directed.methods import EMBEDDINGS, NETWORKS
from thesislib.study.comparison import (
    Claim,
    Gain,
    Verdict,
    compare,
    judge_cells,
    judge_claims,
    paired_gain,
    published,
    summarize,
    summarize_rows,
)
from thesislib.study.profiles import Study

THESIS_METHODS = EMBEDDINGS + NETWORKS
SCORES = ["accuracy", "macro_f1", "auc"]
SAME_TIME = 1.25  # the largest ratio of mean seconds that counts as no difference
_YEARS = ["pvCLCL to 2010", "pvCLCL from 2011", "OPCL to 2010", "OPCL from 2011"]
# Each accuracy table: its subject, its option in the ablations, and its unit weights.
TABLES = {
    "Tab. 4.1": ("methods", None, False),
    "Tab. C.2": ("features", "features", False),
    "Tab. C.3": ("charge", "charge", False),
    "Tab. C.4": ("methods, unit weights", "method", True),
    "Tab. C.5": ("features, unit weights", "features", True),
    "Tab. C.6": ("charge, unit weights", "charge", True),
    "Tab. C.7": ("normalisation", "normalization", False),
    "Tab. C.8": ("depth", "depth", False),
} | {
    f"Tab. C.{17 + i}": (f"{option or 'methods'}, {years}", option, False)
    for i, (option, years) in enumerate(product([None, "features", "charge"], _YEARS))
}


def runs_of(study: Study, experiment: str) -> pd.DataFrame:
    """Return an experiment's runs in per cent, each ``method`` named by its label."""
    runs = study.table(experiment)
    runs[SCORES] *= 100
    return runs.assign(method=runs["label"])


def as_released(runs: pd.DataFrame) -> pd.DataFrame:
    """Relabel as the released code does: "SP" is direction, SigMaNet is untrained."""
    runs = runs.query("method != 'SigMaNet' and task != 'sign'")
    runs = runs.replace({"method": {"untrained": "SigMaNet"}})
    signs = runs.query("task == 'direction' and method != 'MSGNN'").assign(task="sign")
    return pd.concat([runs, signs.replace({"method": {"MSGNN, q=0": "MSGNN"}})])


def cells_of(runs: pd.DataFrame) -> pd.DataFrame:
    """Summarise accuracy, with "FiLL (avg)" for the splits that cover every year."""
    years = runs[runs["dataset"].isin(FILL)].groupby(["method", "task", "seed"])
    average = years["accuracy"].mean()[years.size() == len(FILL)].reset_index()
    runs = pd.concat([runs, average.assign(dataset="FiLL (avg)")])
    return summarize_rows(runs.rename(columns={"task": "metric"}), "accuracy")


def table_runs(study: Study, item: str) -> pd.DataFrame:
    """Return the runs behind one of ``TABLES``."""
    _, option, unit = TABLES[item]
    links = runs_of(study, "links")
    if option is None:
        return links
    runs = runs_of(study, "ablation")
    runs = runs[(runs["option"] == option) & (runs["unit"] == unit)]
    if option == "method":  # the embeddings use only the signs, so they are unchanged
        return pd.concat([runs, links[links["method"].isin(EMBEDDINGS)]])
    return runs


def compared(study: Study, item: str, *, released: bool = False) -> pd.DataFrame:
    """Return the cells of an item for which both sides have a value."""
    if item == "Tab. C.16":  # its caption exchanges the two pairs of columns
        names = {"weights_mean": "m1", "weights_std": "s1"}
        names |= {"counts_mean": "m2", "counts_std": "s2"}
        sums = study.table("statistics").rename(columns=names)
        ours = summarize(sums, [*names.values()]).assign(std=5e-5)  # as we store them
        return compare(ours, published("he", item))
    runs = table_runs(study, item)
    return compare(
        cells_of(as_released(runs) if released else runs), published("he", item)
    )


def lead(
    runs: pd.DataFrame, first: list[str], second: list[str], score: str = "accuracy"
) -> Gain:
    """Compare two groups of methods; each split of each graph is one observation."""
    means = runs.pivot_table(score, ["dataset", "seed"], "method")
    a, b = (means.reindex(columns=group).mean(axis=1) for group in (first, second))
    return paired_gain(a - b)


def bitcoin_ablations(study: Study) -> pd.DataFrame:
    """Return the ablations' runs on the two graphs that have them all."""
    runs = runs_of(study, "ablation")
    return runs[runs["dataset"].isin(BITCOIN)]


def accuracy_claims(study: Study) -> list[Claim]:
    """Test what the text concludes from the ablations."""
    runs = bitcoin_ablations(study).query("not unit")
    features, charges = [*ABLATIONS["features"]], [*ABLATIONS["charge"]]
    signed, unsigned = ([f for f in features if key in f] for key in ["(T,", "(F,"])
    counts, sums = ([f for f in features if key in f] for key in ["T,F", "T,T"])

    def above(item: str, claim: str, criterion: str, gain: Gain) -> Claim:
        return Claim(f"Tab. C.{item}", claim, criterion, gain.text(1), gain.positive)

    split = lead(runs.query("task in ['4C', '5C']"), signed, unsigned)
    gap = lead(runs, ["normalised"], ["unnormalised"])
    flat = "normalising hardly matters", "within one point", gap.text(1)
    return [
        above("2", "signed features help on 4C and 5C", "(T,·) > (F,·)", split),
        above(
            "2", "counts can beat weights", "(T,F) > (T,T)", lead(runs, counts, sums)
        ),
        above(
            "3", "a charge helps", "q > 0 beats q = 0", lead(runs, charges[1:], ["q=0"])
        ),
        Claim("Tab. C.7", *flat, abs(gap.mean) < 1),
        above("8", "four layers help", "4 > 2", lead(runs, ["4 layers"], ["2 layers"])),
        above(
            "8", "ten are too many", "4 > 10", lead(runs, ["4 layers"], ["10 layers"])
        ),
    ]


def seconds(runs: pd.DataFrame) -> pd.DataFrame:
    """Return each method's mean time for direction prediction, by data set."""
    runs = runs[(runs["task"] == "direction") & runs["method"].isin(THESIS_METHODS)]
    times = runs.pivot_table("seconds", "method", "dataset")
    return times.drop(columns=times.columns[times.count() < times.count().max()])


def timing_claims(study: Study) -> list[Claim]:
    """Test the text's claims about time or, where it has none, the printed pattern."""

    def fastest(item: str, times: pd.DataFrame) -> Claim:
        wins = times.idxmin() == "MSGNN"
        text = "MSGNN is generally fastest", "fastest on most graphs"
        return Claim(item, *text, f"{wins.sum()} of {len(wins)}", wins.mean() > 0.5)

    def level(item: str, claim: str, times: pd.Series) -> Claim:
        ratio, criterion = times.max() / times.min(), f"within a factor of {SAME_TIME}"
        return Claim(item, claim, criterion, f"{ratio:.2f}", ratio < SAME_TIME)

    times, runs = seconds(table_runs(study, "Tab. 4.1")), bitcoin_ablations(study)
    slowest = times.idxmax().reindex([*LARGE], fill_value="not run")
    text = "SNEA is slowest on large graphs", "slowest on both", ", ".join(slowest)
    claims = [
        fastest("Tab. C.1", times),
        Claim("Tab. C.1", *text, all(slowest == "SNEA")),
    ]
    for unit, chosen in runs.groupby("unit"):
        means = chosen.groupby("method")["seconds"].mean()
        features = means.filter(like="(").groupby(lambda name: name[-5:]).mean()
        items = ("Tab. C.12", "Tab. C.13") if unit else ("Tab. C.9", "Tab. C.10")
        claims += [
            level(items[0], "all features cost the same", features),
            level(
                items[1], "all charges above 0 cost the same", means.filter(regex="q0$")
            ),
        ]
        if unit:
            claims.append(fastest("Tab. C.11", seconds(table_runs(study, "Tab. C.4"))))
    extra = lead(runs, ["unnormalised"], ["normalised"], "seconds")
    text = "the unnormalised Laplacian is slower", "more seconds", str(extra)
    depth = runs.query("option == 'depth'").groupby("method")["seconds"].mean()
    depth = depth.reindex(["2 layers", "6 layers", "10 layers"]).dropna()
    shown = ", ".join(f"{value:.1f} s" for value in depth)
    rising = "depth costs time", "2 < 6 < 10 layers", shown
    claims += [
        Claim("Tab. C.14", *text, extra.positive),
        Claim("Tab. C.15", *rising, depth.is_monotonic_increasing),
    ]
    return sorted(claims, key=lambda claim: int(claim.item.split(".")[-1]))


def verdicts(study: Study) -> list[Verdict]:
    """Return the scorecard's rows for the link tables."""
    released = compared(study, "Tab. 4.1", released=True)["agrees"]
    rows = []
    for item, (subject, _, _) in TABLES.items():
        cells = compared(study, item)
        gap = (cells["mean"] - cells["mean_reference"]).abs().median()
        note = f"The median gap is {gap:.1f} points."
        if subject.startswith("methods"):
            note += " SigMaNet is trained here, and is not in the released code."
        if item == "Tab. 4.1":
            note += (
                ' "SP" is sign prediction here, and direction prediction there. With '
                f"both as released, {released.sum()} cells agree."
            )
        rows.append(judge_cells(item, cells, note))
    claims = timing_claims(study)
    for item in dict.fromkeys(claim.item for claim in claims):
        row = judge_claims(item, claims)
        rows.append(row._replace(note=f"{row.note} The times are our own code's."))
    note = (
        "The caption exchanges the two pairs of columns. Epinions's row counts loops."
    )
    whole = judge_cells("Tab. C.16", compared(study, "Tab. C.16"), note)
    return [
        *(row._replace(reduced=True) for row in rows),
        whole,
        *node_clustering_report.verdicts(study),
    ]
