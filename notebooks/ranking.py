# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Ranking with GNNRank
#
# Teams play matches, birds fight, and departments hire each other's graduates. Each result compares
# two items, most pairs never meet, and some results contradict others. What is the best order of all
# the items?
#
# This chapter rebuilds GNNRank, the graph neural network of {cite:t}`he2024` (chapter 5 and
# appendix D), with its eleven baselines, and asks three questions.
#
# 1. **[Do the printed results reproduce?](#rank-reproduction)** For five baselines, to the last digit. Four
#    others do far better than printed, once they follow their definitions.
#    GNNRank comes close to its printed values.
# 2. **[Do they survive a fair test?](#rank-fair-test)** No. Outside football, the printed result of its proximal variants is what
#    SyncRank scores alone. On held-out pairs the Bradley–Terry model errs on {glue:text}`rank_btl_test:.1f`%,
#    and GNNRank on {glue:text}`rank_chosen_test:.1f`% or more.
# 3. **[Can we do better?](#rank-ours)** On the thesis's measure, in the sample, yes: a direct search lowers it from
#    {glue:text}`rank_p_simple:.2f` to {glue:text}`rank_search_simple:.2f`. The search also recovers planted orders best when all pairs meet. It predicts
#    real matches *worse*, which says something about the measure.
#
# The network is the DIMPA of {doc}`flow_clustering`. The notebook runs in about half a minute, and
# {doc}`/book/running` explains its parameters.

# %% tags=["parameters"]
profile = "quick"  # "quick", "stored" or "full"
device = "auto"
seed = 0  # 0 gives the book's graphs and splits
n_jobs = 1
uncut = False  # all 174 variants on every graph, ten times

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import torch

import thesislib as tl
from thesislib import generators, ranking
from thesislib.models.fiedler import fiedler_steps
from thesislib.ranking import GNNRank, MinimumUpsets, SpringRank, upsets
from thesislib.study import Study, figures
from thesislib.study.chapters.ranking import judging, plots, quoted, tables
from thesislib.study.page import Page, check_parameters
from thesislib.study.tables import claims_table

check_parameters(globals())
study = Study(
    "ranking", profile=profile, device=device, seed=seed, n_jobs=n_jobs, uncut=uncut
)

# %% tags=["remove-input"]
page = Page(study)

# %% [markdown]
# ## Five players
#
# Five friends play eight games. Ada wins twice, but loses to Eli, who wins nothing else. Cy and Dee draw.

# %% tags=["nbval-check-output"]
results = pd.DataFrame(
    [
        ("Ada", "Ben", 2, 0),
        ("Ada", "Cy", 1, 0),
        ("Ben", "Cy", 3, 1),
        ("Ben", "Dee", 1, 0),
        ("Cy", "Dee", 1, 1),
        ("Cy", "Eli", 2, 0),
        ("Dee", "Eli", 2, 1),
        ("Eli", "Ada", 1, 0),
    ],
    columns=["player_1", "player_2", "score_1", "score_2"],
)
five = tl.read_matches(results)
print(five.adjacency.toarray())

# %% mystnb={"figure": {"caption": "An arrow points from the winner to the loser, and a draw is half a win for each side. With the players in this order, only the win of Eli over Ada points backwards.", "name": "fig-rank-five"}, "image": {"alt": "Five players from left to right, joined by arrows that point right, a double arrow between Cy and Dee, and one long arrow from Eli back to Ada."}} tags=["remove-input"]
places = [(0, 0), (2, 1.6), (4, 0.8), (6, 1.6), (8, 0)]
page.figure(figures.small_graph(five.adjacency.toarray(), list(five.nodes), places))

# %% [markdown]
# Write $A_{ij}$ for how often, or by how much, $i$ beat $j$. A method gives each item a score $r_i$, and higher is better.
#
# :::{prf:definition} Upsets
# :label: def-rank-upsets
#
# Let $M_{ij} = (A_{ij} - A_{ji}) / (A_{ij} + A_{ji})$. Each measure is a mean over the pairs with $M_{ij} > 0$:
#
# | Measure | A pair costs |
# |---|---|
# | naive | 1 unless $r_i > r_j$ |
# | simple | 4 if $r_i < r_j$, and 1 if $r_i = r_j$ |
# | ratio | $\big((r_i - r_j)/(r_i + r_j) - M_{ij}\big)^2$, for scores of at least 0 |
# | margin | $M_{ij} \max(0,\ r_j - r_i + 0.01)$ |
# :::
#
# The first two judge an order. The last two have gradients, and are what GNNRank trains on. Seven pairs here have a
# winner, and the order in the figure upsets one.

# %% tags=["nbval-check-output"]
for name, scores in {"as drawn": [5, 4, 3, 2, 1], "all tied": [1] * 5}.items():
    naive, simple = (upsets(five, scores, kind) for kind in ("naive", "simple"))
    print(f"{name}: naive {naive:.3f}, simple {simple:.3f}")

# %% [markdown]
# Two values of upset-simple are worth remembering. A random order scores 2, and **tying everyone scores 1**. Without ties, it is
# just four times upset-naive.
#
# ## The methods
#
# ### Springs
#
# Join the two sides of each win by a spring that is at rest when the winner leads by 1. The energy
# $\sum_{ij} A_{ij} (r_i - r_j - 1)^2$ is least where
#
# $$
# (D_\text{out} + D_\text{in} - A - A^\top)\, r = (A - A^\top)\, 1.
# $$ (eq-rank-springs)
#
# That is SpringRank.

# %% tags=["nbval-check-output"]
A = five.adjacency.toarray()
stiffness = np.diag((A + A.T).sum(axis=1)) - A - A.T
by_hand = np.linalg.pinv(stiffness) @ (A - A.T).sum(axis=1)
springs = SpringRank().fit(five).scores_
assert np.allclose(springs, by_hand)
print(springs.round(2).to_dict())

# %% [markdown]
# The springs put Ben above Ada, although she beat him: her loss to the weakest player pulls her down. Least squares weighs *how
# far* a result is out, and a count of upsets does not. The rest of the chapter turns on that difference.
#
# :::{table} The eleven baselines. $C = \operatorname{sign}(A - A^\top)$. Each recovers a noiseless order in our tests.
# :name: tab-rank-baselines
#
# | In the thesis | In `ranking` | The scores are |
# |---|---|---|
# | SpringRank | `SpringRank` | The solution of {eq}`eq-rank-springs` |
# | BTL | `BradleyTerry` | The likeliest strengths $w$, if $i$ beats $j$ with chance $w_i / (w_i + w_j)$ |
# | DavidScore | `DavidScore` | Shares won less shares lost, plus the same for the opponents |
# | EigCent | `EigenvectorCentrality` | The leading eigenvector of $A$ |
# | PageRank | `PageRank` | The time spent by a walk from losers to winners |
# | RankCent | `RankCentrality` | The same, moving at each opponent's share of the pair's wins |
# | SyncRank | `SyncRank` | The phases of an eigenvector, as if each win were a small turn; see {doc}`synchronization` |
# | SerialRank | `SerialRank` | The Fiedler vector of the similarity $(n 1 1^\top + C C^\top)/2$ |
# | SVD_RS, SVD_NRS | `SVDRank` | The direction orthogonal to 1 in the top singular plane of $A - A^\top$, plain or normalised |
# | MVR | `MinimumViolations` | An order that no swap of two items improves |
# :::
#
# ### GNNRank
#
# A directed network, DIMPA or two inception blocks, turns Hermitian eigenvectors into an embedding $z_i \in \mathbb R^d$ for each
# item. The two **non-proximal** variants, GNNRank-N, read a score straight from it:
#
# $$
# \text{dist: } r_i = \exp\!\big(-\|z_i - a\|^2 / \sigma^2 d\big), \qquad
# \text{innerproduct: } r_i = \operatorname{sigmoid}(z_i^\top a + b).
# $$
#
# The three **proximal** variants, GNNRank-P, borrow from SerialRank. If items lie along a line and neighbours are alike, the Fiedler
# vector of their similarity lists them in order. That is the unit vector $r \perp 1$ with the least $r^\top L_G\, r$, where $L_G$ is the
# similarity's Laplacian. GNNRank learns the similarity, $G_{ij} = \exp(-\|z_i - z_j\|^2 / \sigma^2 d)$, and takes $\Gamma = 5$ steps
# towards that vector:
#
# $$
# r \leftarrow r - \frac{2\alpha}{n} L_G\, r, \qquad r \leftarrow r / \|r\|.
# $$ (eq-rank-steps)
#
# The steps start from "dist", from "innerproduct" or from a baseline's scores, centred. The loss of the result flows back through them
# into the network.
#
# The thesis takes the steps in other coordinates, $y = Q r$, for an orthogonal $Q$ whose first row is constant. Then $r \perp 1$ just
# means $y_1 = 0$. Forming $Q L_G Q^\top$ costs $n^3$ in every epoch, and we can skip it.
#
# :::{prf:proposition} The rotation changes nothing
# :label: prop-rank-rotation
#
# From a centred start, {eq}`eq-rank-steps` gives the same $r$ as the thesis's steps on $y$. For $0 < \alpha \le \tfrac12$ it converges to a
# Fiedler vector, from any start that is not orthogonal to them all.
# :::
#
# :::{prf:proof}
# As $1^\top L_G = 0$, a centred $r$ stays centred, so $y_1$ stays 0 unaided. And $Q$ keeps lengths and commutes with the step:
# $Q (r - c L_G r) = y - c\, Q L_G Q^\top y$.
#
# The entries of $G$ lie in $(0, 1]$, so $L_G$ and the Laplacian of $1 1^\top - G$ are both positive semidefinite. They add up to $n I - 1 1^\top$, so each
# eigenvalue $\lambda$ of $L_G$ is in $[0, n]$. A step multiplies that eigenvector's part of $r$ by $1 - 2 \alpha \lambda / n \ge 0$, which is largest for the
# least $\lambda$. This is power iteration. (If that factor is 0, every centred vector is a Fiedler vector.)
# :::
#
# The thesis proves local convergence for $\alpha$ below about $\tfrac14$, and starts $\alpha$ at 1, where neither result applies. Here are the steps from scratch, and
# by the library, which also never needs all of $G$ in memory.

# %% tags=["nbval-check-output"]
torch.manual_seed(seed)
points, start = torch.randn(8, 2).double(), torch.randn(8).double()
G = torch.exp(-(torch.cdist(points, points) ** 2))
laplacian, r = torch.diag(G.sum(1)) - G, start - start.mean()
for _ in range(5):
    r = r - 2 * laplacian @ r / len(r)
    r = r / r.norm()
print(torch.allclose(r, fiedler_steps(points, start, torch.ones(5).double())))

# %% [markdown]
# The planted test is the Erdős–Rényi outlier (ERO) model. Each item has a true score, and each pair meets with chance $p$. The margin is the
# difference of the scores or, with chance $\eta$, noise.

# %% tags=["nbval-check-output"]
planted, truth = generators.ero_comparisons(200, p=0.2, noise=0.3, random_state=seed)
options = {"n_components": 5, "device": device, "progress": False, "random_state": seed}
for ranker in SpringRank(), ranking.SyncRank(), GNNRank(**options):
    tau = truth.corr(ranker.fit_predict(planted), method="kendall")
    print(f"{type(ranker).__name__}: τ = {tau:.1f}")

# %% [markdown]
# ## The experiment
#
# There are 77 real graphs in nine families; {doc}`/book/datasets` describes them. We call HeadToHead *Halo*, after the game. The thesis's tenth, Finance, is not to hand.

# %% mystnb={"code_prompt_show": "Show the sizes of the graphs", "code_prompt_hide": "Hide the sizes of the graphs"} tags=["remove-input", "hide-output"]
page.table(
    tables.statistics(study),
    "tab-rank-statistics",
    "The real graphs, as means over the seasons: ours above, and the printed size "
    "below in italics.",
    "statistics",
)

# %% [markdown]
# We follow the thesis's protocol. Nothing is held out, and an order is reversed if that lowers its upset-ratio. Training lasts up to 1,000 epochs: Adam for
# GNNRank-N, and for GNNRank-P 50 epochs of pretraining and then plain gradient descent.
#
# **Each GNNRank cell is the best of many variants**, chosen for that graph on the very measure that is reported. Backbone, variant, loss, pretraining and start
# make 174 of them, and the thesis runs each ten times. On the real graphs we made {glue:text}`rank_runs:,.0f` of those runs, or {glue:text}`rank_share_of_grid:.1f`%.
#
# | Graphs | Variants | Runs of each |
# |---|---|---|
# | Halo, Animal, the three Faculty graphs, and both versions of each sport's first season | All 174 | 1, or 3 for the fixed variants on the first five |
# | The other 68 seasons | 10, those that win most often in the thesis | 1 |
# | The six ERO models of Table 5.3 | 12 | 1 on each of 5 graphs |
# | The other 30 ERO models | 7 | 1 |
#
# The best of single runs flatters a method more than the best of means does, and a shorter list flatters it less. So we also show two variants that are
# **fixed** for all graphs: our *default* (innerproduct on DIMPA, with the ratio loss), and the one that the thesis *recommends* (proximal baseline on inception
# blocks, from SyncRank, pretrained on SerialRank's similarity).
#
# (rank-reproduction)=
# ## Do the printed results reproduce?

# %% tags=["remove-cell"]
page.numbers(**quoted.numbers(study))

# %% tags=["remove-input"]
page.table(
    tables.main(study, "simple"),
    "tab-rank-main",
    "Upset-simple in the sample, the top half of the thesis's Table 5.2; lower is "
    "better. Ours is above, the printed value below in italics, and ✗ marks a "
    "disagreement.",
    "networks",
)

# %% mystnb={"code_prompt_show": "Show the same for upset-naive", "code_prompt_hide": "Hide the same for upset-naive"} tags=["remove-input", "hide-output"]
page.table(
    tables.main(study, "naive"),
    "tab-rank-naive",
    "Upset-naive, the bottom half of Table 5.2.",
    "networks",
)

# %% mystnb={"figure": {"caption": "Graph by graph (Table D.2), five baselines lie on the diagonal. SyncRank, SerialRank, RankCent and MVR are mostly printed near 2, the score of a random order, and do far better.", "name": "fig-rank-print"}, "image": {"alt": "Three scatter plots of our upset-simple against the printed one. In the first all points lie on the diagonal, in the second most lie far below it, and in the third they lie close to it."}} tags=["remove-input"]
page.figure(plots.against_print(study), "networks")

# %% [markdown]
# **Five baselines reproduce exactly.** SpringRank, David's score, eigenvector centrality, PageRank and SVD_RS agree in {glue:text}`rank_released_agree:.0f` of their
# {glue:text}`rank_released_cells:.0f` cells. So we have the thesis's data and its measures.
#
# **Four are printed far too weak, often at the level of chance.** A correct SyncRank scores {glue:text}`rank_sync_basketball:.2f` on Basketball, against a printed {glue:text}`rank_sync_printed:.2f`. The likeliest
# causes are slips in the released code, where we follow the definitions.
#
# | Baseline | The released code |
# |---|---|
# | SyncRank | Reports the inverse of the permutation that it found |
# | SerialRank | Adds the constant only to stored entries, and takes an eigenvector from unsorted output |
# | RankCent | Overwrites the transition matrix with raw counts |
# | MVR | Loses track of the permutation between restarts |
# | BTL | Stops early, from a random start. We add a penalty of $10^{-4}$, so that an optimum exists. |
# | SVD_NRS | Undoes the normalisation with $D^{-1/2}$, where the algebra needs $D^{1/2}$. This one does the printed values no harm. |
#
# **GNNRank comes close.** The median gap to its printed upset-simple is {glue:text}`rank_gnn_gap:.2f`. Only {glue:text}`rank_gnn_agree:.0f` of its {glue:text}`rank_gnn_cells:.0f` cells agree by our rule, which is strict where there is no spread. Our GNNRank-N is mostly
# *better* than printed, as our inception blocks are normalised and win most of its cells. On DIMPA alone it is near the printed values ({numref}`tab-rank-variants`). We also follow the text where the released code
# does otherwise: the margin loss is weighted by $M$, the step sizes do train, and the epoch that is kept is never one of pretraining.

# %% tags=["remove-input"]
page.table(
    tables.planted(study),
    "tab-rank-planted",
    "Kendall's τ with the planted scores on 350 items (Table 5.3); higher is "
    "better. MinimumUpsets is ours, from the last section.",
    "planted",
)

# %% [markdown]
# On planted scores the pattern is the same. The printed SyncRank, SerialRank and RankCent are mostly near 0, and the correct ones recover much of the order. Our GNNRank-P nears its printed values only if it may also start from SyncRank, which the
# thesis does not list for these graphs, so we let it.
#
# The next two tables cover the appendix. Upset-ratio agrees less often than the others: it
# depends on where the zero of the scores lies, which the methods' definitions leave open.

# %% tags=["remove-input"]
page.table(
    tables.agreement(study),
    "tab-rank-agreement",
    "The cells that agree with each printed table, among the rows that are legible "
    "in our copy.",
    "networks",
)

# %% tags=["remove-input"]
page.table(
    claims_table(judging.claims(study)),
    "tab-rank-claims",
    "The remaining tables, judged by what they and the text conclude, on the nine "
    "graphs with every variant.",
    "networks",
)

# %% mystnb={"code_prompt_show": "Show each variant", "code_prompt_hide": "Hide each variant"} tags=["remove-input", "hide-output"]
page.table(
    tables.variants(study, "simple"),
    "tab-rank-variants",
    "The best upset-simple of each backbone and variant (Table D.6).",
    "networks",
)

# %% mystnb={"code_prompt_show": "Show the ablation", "code_prompt_hide": "Hide the ablation"} tags=["remove-input", "hide-output"]
page.table(
    tables.ablation(study),
    "tab-rank-ablation",
    "Upset-simple under each change (Table 5.4), with the printed value in italics."
    " A cell is the best of four variants.",
    "ablation",
)

# %% mystnb={"code_prompt_show": "Show the winning variants", "code_prompt_hide": "Hide the winning variants"} tags=["remove-input", "hide-output"]
page.table(
    tables.winners(study),
    "tab-rank-winners",
    "The winning backbone, variant, start, pretraining and loss in GNNRank-N and -P"
    " (Tables D.17 to D.22).",
    "networks",
)

# %% mystnb={"code_prompt_show": "Show upset-simple on every graph", "code_prompt_hide": "Hide upset-simple on every graph"} tags=["remove-input", "hide-output"]
page.table(
    tables.per_graph(study, "simple"),
    "tab-rank-each-simple",
    "Upset-simple on each graph (Table D.2).",
    "networks",
)

# %% mystnb={"code_prompt_show": "Show upset-naive on every graph", "code_prompt_hide": "Hide upset-naive on every graph"} tags=["remove-input", "hide-output"]
page.table(
    tables.per_graph(study, "naive"),
    "tab-rank-each-naive",
    "Upset-naive on each graph (Table D.3).",
    "networks",
)

# %% mystnb={"code_prompt_show": "Show upset-ratio on every graph", "code_prompt_hide": "Hide upset-ratio on every graph"} tags=["remove-input", "hide-output"]
page.table(
    tables.per_graph(study, "ratio"),
    "tab-rank-each-ratio",
    "Upset-ratio on each graph (Table D.4).",
    "networks",
)

# %% [markdown]
#
# (rank-fair-test)=
# ## Do they survive a fair test?
#
# ### Correct baselines
#
# The thesis finds that its best variant nearly always starts from SyncRank, and improves on SyncRank greatly. The start, though, is SyncRank's phases, which the slip does
# not touch.

# %% mystnb={"figure": {"caption": "The printed GNNRank-P is far below the printed SyncRank, and on the diagonal against a correct one. Only on the small Football graphs is it often lower.", "name": "fig-rank-gain"}, "image": {"alt": "Two scatter plots of the printed GNNRank-P. Against the printed SyncRank the points lie far to the right of the diagonal; against ours they lie on it."}} tags=["remove-input"]
page.figure(plots.printed_gain(study), "baselines")

# %% [markdown]
# In {numref}`tab-rank-main`, our SyncRank row equals the printed GNNRank-P row to the last digit in {glue:text}`rank_equal:.0f` of the nine families, all but the two of Football. With a correct
# SyncRank as the reference, the gain from the proximal steps is gone ({numref}`tab-rank-gains`). They do improve a poor start.

# %% tags=["remove-input"]
page.table(
    tables.gains(study),
    "tab-rank-gains",
    "The change in upsets from a baseline to the best of the 18 variants that start"
    " from it (Tables D.15 and D.16). Ours is a mean over the nine graphs with "
    "every variant, and the printed one over all 78.",
    "networks",
)

# %% [markdown]
# Why would a trained network return its input so exactly? Here is the likeliest cause. The released inception blocks sum over raw weights, where ours divide by the degrees. With heavy weights the
# embedding is huge, $G$ is the identity, $L_G$ is 0, and {eq}`eq-rank-steps` does nothing. We gave the recommended variant those raw weights, as a control. On {glue:text}`rank_returned:.0f` of the
# {glue:text}`rank_graphs:.0f` graphs it returned SyncRank's order, with Kendall's τ above 0.99. Those are nearly all the Basketball graphs, whose weights are the heaviest.
#
# That would also explain why the network seems to transfer so well. Trained on the finer Basketball of 1985 and applied to later seasons, it still starts each time from that season's own SyncRank.

# %% tags=["remove-input"]
page.table(
    tables.transfer(study),
    "tab-rank-transfer",
    "The network trained on 1985 does about as well as SyncRank, which needs no "
    "training. Means over the 30 finer Basketball seasons (Tables D.12 to D.14), "
    "with the printed ones in italics.",
    "transfer",
)

# %% [markdown]
# ### Held-out matches
#
# A ranking is mostly wanted for matches that have not been played. The thesis does not test that, so we hide a fifth of the pairs, fit on the rest, and count upsets among the hidden ones. A tie costs half.
# Each basketball season has one split, each football season five, and each other graph ten.
#
# Three entries are new. *Win share* is the trivial ranker: what an item won, over what it won and lost. *BTL, shrunk* is `BradleyTerry` with its default penalty. *GNNRank, chosen* is
# whichever of four variants has the fewest upsets among the pairs seen, much as the thesis chooses. We set the defaults of `BradleyTerry` and `GNNRank` on other splits of these graphs.

# %% tags=["remove-input"]
page.table(
    tables.held_out(study),
    "tab-rank-held-out",
    "Held-out pairs called wrongly, in per cent. The best in each column is bold. "
    "Football's columns rest on few pairs, and small gaps there mean little.",
    "held_out",
)

# %% mystnb={"figure": {"caption": "The methods with the fewest upsets in the sample are not those that predict best. Each point is a mean over the nine families.", "name": "fig-rank-overfitting"}, "image": {"alt": "For each method, an open dot for the pairs seen and a filled dot for held-out pairs. The gap is widest for MinimumUpsets and MVR, and Bradley-Terry has the lowest filled dot."}} tags=["remove-input"]
page.figure(plots.overfitting(study), "held_out")

# %% [markdown]
# Bradley–Terry predicts best, with SpringRank {glue:text}`rank_spring_behind` points behind it. (That is a mean over the families, with the half-width of its 95% interval.) GNNRank's default is {glue:text}`rank_default_behind` points behind, the
# chosen variant {glue:text}`rank_chosen_behind` and the recommended one {glue:text}`rank_recommended_behind`. That is no better than win share, at {glue:text}`rank_share_behind`.
#
# ### A worked example: national teams
#
# `read_matches` takes the list of international football matches as it comes. For each year from 2006 to 2025, we rank the teams on the four years before, and call the winner of each match that had one.

# %% tags=["remove-input"]
page.table(
    tables.forecasts(study),
    "tab-rank-forecasts",
    "International matches called wrongly, in per cent, as a mean over twenty "
    "years. The graph counts wins, with half for a draw, or adds up winning "
    "margins.",
    "forecasts",
)

# %% [markdown]
# The picture is the same. SpringRank errs on {glue:text}`rank_spring_year:.1f`% of next year's matches and Bradley–Terry on {glue:text}`rank_btl_year:.1f`%, against {glue:text}`rank_recommended_year:.1f`% for the better of GNNRank's two fixed variants. Margins add little to wins.
#
# A rank alone hides how much is luck. `rank_intervals` redraws the matches with replacement, and ranks each sample:
#
# ```python
# from thesislib.datasets import fetch
#
# games = pd.read_csv(fetch("international_football/results.csv"))
# recent = games[games["date"].between("2022-01-01", "2025-12-31")]
# table = ranking.rank_intervals(ranking.BradleyTerry(), recent, random_state=0)
# ```

# %% mystnb={"figure": {"caption": "The twenty best national teams of 2022 to 2025 by Bradley–Terry, with their numbers of matches. Four years do not settle even first place. Three small sides are here for winning a few matches against others like them, and have the widest intervals.", "name": "fig-rank-world"}, "image": {"alt": "Twenty teams, each with a dot at its rank and a bar for its interval. The bars widen down the list and overlap their neighbours."}} tags=["remove-input"]
page.rendering("world_ranking", seed=seed, device=device)

# %% [markdown]
# (rank-ours)=
# ## Can we do better?
#
# This section's method is not from the thesis.
#
# If upsets are the measure, search for the order with the fewest. Give each item a place in $(0, 1)$, and lift one out. Its $k$ opponents cut the interval into $k + 1$ gaps, and
# within a gap its number of upsets $u$ is constant. One sort of the opponents gives $u$ for every gap. Put the item back in a gap drawn with chance
#
# $$
# \text{length} \times e^{-u / T}.
# $$ (eq-rank-gibbs)
#
# No other item moves, so a pass over all of them takes time about linear in the matches. `MinimumUpsets` starts from SpringRank, lowers $T$ from 0.6 to 0.06, and ends with moves that only
# improve. It takes under a second on each graph here, and {doc}`/book/speed` times it on 100,000 items.

# %% tags=["nbval-check-output"]
search = MinimumUpsets(progress=False, random_state=seed).fit(five)
print(search.ranks_[["Ada", "Ben", "Eli"]].to_dict(), f"upsets {search.upsets_:.3f}")
print(f"the springs: {upsets(five, springs):.3f}")

# %% tags=["remove-input"]
page.table(
    tables.fewest(study),
    "tab-rank-fewest",
    "Upset-simple in the sample. MinimumUpsets minimises this very measure, and is "
    "the mean of three runs. The printed row has only two decimals.",
    "baselines",
)

# %% [markdown]
# It leads on every family, and even the thesis's own MVR, once correct, is below GNNRank on each. This is a win **in the sample**. On held-out pairs the search is {glue:text}`rank_search_behind` points behind
# Bradley–Terry: it errs on {glue:text}`rank_search_train:.1f`% of the pairs that it saw, and on {glue:text}`rank_search_test:.1f`% of the others. In real contests a weaker side often wins, and an order that is bent to explain such results learns noise.
#
# Where results are either right or pure noise, as in the ERO model, counting upsets is the right thing to do.

# %% mystnb={"figure": {"caption": "Recovery of planted scores (Table D.5). When all pairs meet, MinimumUpsets is ahead wherever there are outliers. On sparse graphs no method leads throughout. A band is one standard deviation, where there are five graphs.", "name": "fig-rank-planted"}, "image": {"alt": "Four panels of Kendall tau against the share of outliers. In the two dense panels MinimumUpsets lies above all the others."}} tags=["remove-input"]
methods = ["SpringRank", "RankCent", "SyncRank", "SerialRank", "GNNRank-N", "GNNRank-P"]
page.figure(plots.planted(study, [*methods, "MinimumUpsets"]), "planted")

# %% [markdown]
# Over the dense models its mean τ is {glue:text}`rank_search_dense:.2f`, against {glue:text}`rank_p_dense:.2f` for GNNRank-P. Over the sparse ones it is {glue:text}`rank_search_sparse:.2f`, against {glue:text}`rank_p_sparse:.2f`, and SyncRank has {glue:text}`rank_sync_sparse:.2f`.
#
# ## Limits and summary
#
# - The printed lead of GNNRank over its baselines rests on faults in their code. A correct SyncRank, which takes milliseconds, equals the printed GNNRank-P on seven families of nine.
# - Few upsets in the sample are a poor guide to prediction. To predict, use Bradley–Terry or SpringRank.
# - To summarise the results at hand, or where results are right or else random and most pairs meet, use `MinimumUpsets`.
# - GNNRank is the only method here that could use the items' attributes, and the thesis leaves that open. So do we.
# - No method here knows about time or home advantage, which a serious forecast of sport would need.
# - We ran a small part of the thesis's grid, and not Finance. A wider search could lower our GNNRank cells a little further.
#
# {doc}`/book/using` turns these findings into advice for your own matches.
#
# ## Exercises
#
# ```{exercise}
# :label: ex-rank-idle
#
# Show that {eq}`eq-rank-steps` leaves the order unchanged if $G = I$. What does it do if every entry of $G$ is 1 and $\alpha = 1$?
# ```
#
# ```{solution} ex-rank-idle
# :class: dropdown
#
# If $G = I$, then $L_G = 0$. If $G = 1 1^\top$, then $L_G r = n r$ for a centred $r$, so a step multiplies $r$ by $1 - 2\alpha = -1$. Five steps reverse the order, and the protocol reverses it back. So a network whose
# embedding is either very spread out or all in one place returns its start.
# ```
#
# ```{exercise}
# :label: ex-rank-noise
#
# How few upsets are there in pure noise? Rank 200 items whose results are all coin flips, with 10, 40 and 160 opponents each. Score the order on the pairs seen, and on held-out ones.
# ```
#
# ```{solution-start} ex-rank-noise
# :class: dropdown
# ```
#
# With ten opponents each, some order explains over three quarters of the coin flips. None of that carries over.

# %% tags=["nbval-check-output"]
from thesislib.splits import split_edges

search = MinimumUpsets(n_sweeps=300, progress=False, random_state=seed)
for degree in (10, 40, 160):
    coins, _ = generators.ero_comparisons(
        200, p=degree / 200, noise=1, random_state=seed
    )
    seen, hidden = split_edges(coins, random_state=seed + 1)
    order = search.fit_predict(seen)
    print(
        f"{degree:3}: seen {upsets(seen, order):.1f}, held out {upsets(hidden, order):.1f}"
    )

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: ex-rank-margins
#
# Without outliers, an ERO margin is exactly $r_i - r_j$, yet no method of {numref}`fig-rank-planted` reaches τ = 1 on the sparse graphs. Design one that does, and that withstands outliers. Does it predict held-out
# basketball games better than Bradley–Terry?
# ```
#
# ```{solution} ex-rank-margins
# :class: dropdown
#
# There is no single answer. Least squares on the margins is exact without noise, on any connected graph. To resist outliers, weight each pair by the inverse of its residual and solve again, as TranSync does in
# {doc}`synchronization`. Take care with real data: a regular graph adds up the margins of repeated meetings.
# ```
#
# ## Provenance

# %% tags=["remove-input"]
page.provenance()
