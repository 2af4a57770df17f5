# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Flow clustering with DIGRAC
#
# Most clustering looks for groups with many edges inside. In a directed network there is another
# kind of group: one that mostly *sends* to a second, which mostly sends to a third. Stocks lead
# other stocks, and people leave one region for another. Such groups may be no denser inside than
# out. Can we find them from the directions alone?
#
# This chapter rebuilds DIGRAC, the graph neural network of {cite:t}`he2024` (chapter 3 and
# appendix B), and asks three questions.
#
# 1. **[Do the printed results reproduce?](#flow-reproduction)** Yes. Of the {glue:text}`cells:.0f` values
#    that we can check in the thesis's main table, {glue:text}`cells_agree:.0f` agree, and most of the
#    rest are one misprinted row.
# 2. **[Do they survive a fair test?](#flow-fair-test)** In part. The printed score is DIGRAC's own
#    loss, but its lead over the thesis's baselines holds on edges that it has not seen. A
#    better-scaled spectral method edges past it on planted clusters, though, and sorting the nodes by
#    net degree predicts directions as well as it does.
# 3. **[Can we do better?](#flow-ours)** Yes. Belief propagation raises the mean ARI on planted
#    clusters from {glue:text}`ari_digrac:.2f` to {glue:text}`ari_bp:.2f`. A direct search finds a higher imbalance
#    on every real network, which does not always carry over to new edges.
#
# The chapter builds on the aggregation and the belief propagation of {doc}`signed_clustering`.
# The notebook runs in about half a minute, and {doc}`/book/running` explains its parameters.

# %% tags=["parameters"]
profile = "quick"  # "quick", "stored" or "full"
device = "auto"
seed = 0  # 0 gives the book's graphs and splits
n_jobs = 1
max_nodes = 30_000  # larger synthetic graphs are left out
uncut = False  # ten runs of everything, at every noise level

# %% tags=["hide-input"]
import numpy as np
import pandas as pd
import torch

import thesislib as tl
from thesislib import generators, metrics
from thesislib.clustering import (
    DIGRAC,
    FlowBeliefPropagation,
    FlowSpectralClustering,
    MaximumImbalance,
)
from thesislib.imbalance import cluster_flows, imbalance
from thesislib.losses import ImbalanceLoss
from thesislib.models import SIMPA, signed_walks
from thesislib.study import Study, figures
from thesislib.study.chapters.flow_clustering import claims, plots, quoted, tables
from thesislib.study.chapters.flow_clustering.methods import COMMUNITY, SPECTRAL
from thesislib.study.page import Page, check_parameters
from thesislib.study.tables import claims_table

check_parameters(globals())
study = Study(
    "flow_clustering",
    profile=profile,
    device=device,
    seed=seed,
    n_jobs=n_jobs,
    max_nodes=max_nodes,
    uncut=uncut,
)

# %% tags=["remove-input"]
page = Page(study)

# %% [markdown]
# ## Six traders
#
# Ada and Ben sell to Cy and Dee, who sell to Eli and Fay, who sell back to Ada and Ben. One sale
# goes against the stream. No one trades within their own pair, so density would never find the pairs.

# %%
six = tl.Graph.from_edges(
    ["Ada", "Cy", "Eli", "Ben", "Dee", "Fay", "Ben", "Fay"],
    ["Cy", "Eli", "Ada", "Dee", "Fay", "Ben", "Cy", "Cy"],
    directed=True,
    nodes=["Ada", "Ben", "Cy", "Dee", "Eli", "Fay"],
)
pairs = [0, 0, 1, 1, 2, 2]

# %% mystnb={"figure": {"caption": "Goods circulate among three pairs. Only the edge from Fay to Cy runs the other way.", "name": "fig-flow-six"}, "image": {"alt": "Six traders in three pairs at the corners of a triangle, with arrows that mostly run clockwise."}} tags=["remove-input"]
places = [(0, 0), (1.8, 0.8), (3, 4), (3, 1.9), (6, 0), (4.2, 0.8)]
page.figure(figures.small_graph(six.adjacency.toarray(), list(six.nodes), places))

# %% [markdown]
# Let $W_{kl}$ be the weight from cluster $k$ to cluster $l$. With $x_k$ the indicator of cluster $k$,
# that is $x_k^\top A\, x_l$. The **volume** $V_k = \sum_l (W_{kl} + W_{lk})$ is all the weight that
# touches the cluster.

# %% tags=["nbval-check-output"]
print(cluster_flows(six, pairs))

# %% [markdown]
# :::{prf:definition} Flow imbalance
# :label: def-flow-imbalance
#
# The imbalance of a pair of clusters is their net flow over their mean volume,
#
# $$
# \operatorname{CI}(k, l) = \frac{2\,|W_{kl} - W_{lk}|}{V_k + V_l} \in [0, 1].
# $$
#
# The imbalance of a clustering is the mean of the $\beta$ largest of these.
# :::
#
# The volumes here are 5, 6 and 5, and the net flows 3, 1 and 2. So the three pairs score
# $\tfrac6{11}$, $\tfrac2{11}$ and $\tfrac4{10}$.

# %% tags=["nbval-check-output"]
for n_pairs in (1, 3):
    print(f"β = {n_pairs}: {imbalance(six, pairs, n_pairs):.3f}")

# %% [markdown]
# ## The method
#
# ### Twelve objectives
#
# The thesis has four ways to score a pair, and three to choose the pairs that are averaged. Each
# combination is an objective. Unless we say otherwise, "imbalance" means `vol_sum` with `sort`, as in
# {prf:ref}`def-flow-imbalance`.
#
# :::{table} The parts of the twelve objectives. $N = |W_{kl} - W_{lk}|$ is a pair's net flow, $T = W_{kl} + W_{lk}$ its total, and $V_{(2)}$ the second largest volume.
# :name: tab-flow-objectives
#
# | Normalisation | A pair's score | Selection | The pairs that count |
# |---|---|---|---|
# | `vol_sum` | $2N / (V_k + V_l)$ | `sort` | The best $\beta$ |
# | `vol_max` | $N / \max(V_k, V_l)$ | `std` | Those with $N^2 > 9T$; all, if there is none |
# | `vol_min` | $(N / T) \min(V_k, V_l) / V_{(2)}$ | `naive` | All with $N > 0$ |
# | `plain` | $N / T$ | | |
# :::
#
# The rule `std` is a test against chance.
#
# :::{prf:proposition} Net flow under random directions
# :label: prop-flow-null
#
# Let the edges between two clusters have weights $w_e$, and point either way on the toss of a coin.
# Then $W_{kl} - W_{lk}$ has mean 0 and variance $\lVert w \rVert^2$. It is close to normal if
# $\max_e w_e / \lVert w \rVert$ is small.
# :::
#
# The net flow is $\sum_e \pm w_e$ with independent signs, so the variances $w_e^2$ add, and the central
# limit theorem applies when no term dominates. The thesis asks only that this ratio be $o(m)$ for $m$
# edges, which always holds; its proof needs the ratio to vanish. With unit weights the variance is $T$,
# so `std` keeps the pairs that lie three standard deviations out. With other weights it is no longer that test.

# %% tags=["nbval-check-output"]
rng = np.random.default_rng(seed)
for name, w in {"unit": np.ones(200), "skewed": rng.lognormal(0, 1, 200)}.items():
    net = rng.choice([-1, 1], (20_000, 200)) @ w
    ratio, passing = net.var() / (w @ w), np.mean(net**2 > 9 * w.sum())
    print(f"{name:6} variance / ‖w‖² {ratio:.1f}, passes std {passing:.1%}")

# %% [markdown]
# ### A loss with a gradient
#
# Replace the indicators by a matrix $P$ of probabilities, with a row for each node. Then all the flows
# are one small matrix, and the loss is one less the imbalance:
#
# $$
# W = P^\top A P, \qquad
# \mathcal L = 1 - \frac1\beta \sum_{\text{best } \beta \text{ pairs}} \operatorname{CI}(k, l).
# $$ (eq-flow-loss)
#
# It needs no labels. Here it is from scratch, for traders whose pairs are only 80% certain, and from the
# library.

# %% tags=["nbval-check-output"]
A = six.adjacency.toarray()
P = 0.7 * np.eye(3)[pairs] + 0.1
W = P.T @ A @ P
V = (W + W.T).sum(axis=1)
scores = 2 * abs(W - W.T) / (V + V[:, None])
print(f"from scratch {1 - np.triu(scores).sum() / 3:.4f}")
loss = ImbalanceLoss(six.adjacency, n_pairs=3)
print(f"library      {loss(torch.tensor(P).float()):.4f}")

# %% [markdown]
# ### The network
#
# A node's place in the flow shows in whom it sends to, and in whom it receives from. So DIGRAC averages
# features along the edges and, separately, against them. This is {prf:ref}`def-simpa` without enemies.
#
# :::{prf:definition} Directed mixed-path aggregation (DIMPA)
# :label: def-dimpa
#
# Let $W_s$ and $W_t$ be $A + \tau I$ and $A^\top + \tau I$, with rows scaled to sum to 1. Given hidden
# features $H^s$ and $H^t$, and learned weights $\omega$,
#
# $$
# Z^s = \sum_{a=0}^{h} \omega^s_a\, W_s^a H^s, \qquad Z^t = \sum_{a=0}^{h} \omega^t_a\, W_t^a H^t.
# $$
# :::
#
# With $h = 2$, unit weights and $H = I$, Ada hears from her customers in one half and from her suppliers
# in the other:

# %% tags=["nbval-check-output"]
dimpa = SIMPA(n_hops=2, signed=False)
both_ways = signed_walks(six.adjacency, directed=True)
heard = [dimpa.summed(walks, torch.eye(6))[0].tolist() for walks in both_ways]
print(pd.DataFrame(heard, ["along", "against"], list(six.nodes)).round(2))

# %% [markdown]
# Two small perceptrons make $H^s$ and $H^t$ from the features, and a linear layer with a softmax turns
# $[Z^s, Z^t]$ into $P$. Where some labels are known, the two supervised terms of {eq}`eq-sssnet-loss` join
# {eq}`eq-flow-loss`.
#
# ### A random graph with nothing but flow
#
# A **meta-graph** says which clusters send to which. In the **directed stochastic block model** (DSBM),
# an edge along the meta-graph appears with probability $p(1 - \eta)$, one against it with $p\eta$, and any
# other with $p/2$. Every pair of nodes then has $p$ edges on average, so only the directions tell. An
# *ambient* cluster takes no part in the flow.

# %% mystnb={"figure": {"caption": "The meta-graphs of the thesis, on five clusters. In the star, clusters 0 and 4 behave alike, and so do 1 and 3: no method can tell them apart.", "name": "fig-flow-meta-graphs"}, "image": {"alt": "Five small directed graphs: a cycle, a path, a tournament, a star, and a four-cycle beside a lone node."}} tags=["remove-input"]
page.figure(plots.meta_graphs())

# %% [markdown]
# In the library, the network and a spectral baseline are used alike.

# %% tags=["nbval-check-output"]
graph, truth = generators.dsbm(600, 3, p=0.04, noise=0.2, random_state=seed)
network = DIGRAC(
    3, n_init=1, max_epochs=200, device=device, progress=False, random_state=seed
)
spectral = FlowSpectralClustering(3, method="Herm_rw", random_state=seed)
print(f"DIGRAC  ARI {metrics.ari(truth, network.fit_predict(graph)):.1f}")
print(f"Herm_rw ARI {metrics.ari(truth, spectral.fit_predict(graph)):.1f}")

# %% [markdown]
# ### The baselines
#
# Five spectral methods run k-means on vectors of one matrix. The last two of them use $S = A - A^\top$,
# the net flow: $iS$ is Hermitian, and its eigenvectors place the clusters of a cycle around a circle.
#
# :::{table} The spectral embeddings. $D_o$ and $D_i$ are the out- and in-degrees, $D_S$ the row sums of $|S|$, and $t$ the mean degree. The last two rows are not in the thesis.
# :name: tab-flow-matrices
#
# | Name | Top $K$ vectors of |
# |---|---|
# | Bi_sym | $A A^\top + A^\top A$ |
# | DD_sym | $D_o^{-1/2} A D_i^{-1/2} A^\top D_o^{-1/2} + D_i^{-1/2} A^\top D_o^{-1/2} A D_i^{-1/2}$ |
# | DISG_LR | $(D_o + t)^{-1/2} A (D_i + t)^{-1/2}$, left and right |
# | Herm | $iS$, real and imaginary parts |
# | Herm_rw | $D_S^{-1} S$, left. Standardised, these are also DIGRAC's features. |
# | Herm_reg | $(D_S + t)^{-1/2} S (D_S + t)^{-1/2}$, tempered and weighted as [below](#flow-regularised) |
# | DISG_reg | As DISG_LR, tempered and weighted in the same way |
# :::
#
# Three methods seek dense communities, and choose their own number: InfoMap, from igraph, and Louvain and
# Leiden on directed modularity, from leidenalg. Four networks are trained on 80% of the labels:
#
# - **MagNet** filters with the magnetic Laplacian of {doc}`signed_directed`.
# - **DGCN** convolves on the undirected graph, and on those that join nodes with a common source or target.
# - **DiGCN** adds up a linear map, a convolution along the edges, and one between nodes that share both.
# - **DiGCL** learns to match two views of each node, and then feeds a logistic regression.
#
# (flow-reproduction)=
# ## Do the printed results reproduce?
#
# ### The protocol
#
# | | Synthetic graphs | Real networks |
# |---|---|---|
# | Runs in the thesis | 5 graphs × 2 splits (its text says × 10) | 10 |
# | Runs here | One split of 5 graphs; 3 at $n = 5000$; 1 at $n = 30000$ | 10; 3 on Migration and on each Lead-Lag year |
# | The loss covers | 80% of the nodes | All nodes |
# | Training stops on | The loss among 10% of the nodes | The training loss |
# | Score | ARI on the other 10% | Imbalance, on the graph that was fitted |
#
# DIGRAC has $h = 2$, $d = 32$ and $\tau = 0.5$, and sees no labels. It is told $K$ and $\beta$, and trains
# for up to 1,000 epochs with a patience of 200. Each run is a single one from a random start, on the
# features of Herm_rw; the estimator's restarts, warm-up and better features are switched off.
#
# ### Real networks
#
# {doc}`/book/datasets` describes the networks. Our value stands over the thesis's, which is in italics. A ✗
# marks a pair that disagrees by the {doc}`scorecard's rule </book/scorecard>`.

# %% tags=["remove-cell"]
page.numbers(**quoted.numbers(study))

# %% tags=["remove-input"]
page.table(
    tables.headline(study),
    "tab-flow-headline",
    "The first block of the thesis's Table 3.1: the imbalance in the sample. K is "
    "4, 2, 10 and 10, and β is 5, 1, 9 and 3. Lead-Lag's spread is over 19 years. "
    "InfoMap finds no second cluster with any edges on the last two. "
    "MaximumImbalance is ours, and is described below.",
    "real",
)

# %% [markdown]
# The agreement is close, often to the last digit. DIGRAC scores {glue:text}`telegram_digrac:.3f` on Telegram and
# {glue:text}`blog_digrac:.3f` on Blog. On Migration it is a little below print, and varies from run to run.
#
# The tables below have the other eleven scores, and nearly all of them agree. The last row of Table 3.1 does not,
# because it holds the `plain` values of Table B.9 in place of the `vol_sum` ones.

# %% mystnb={"code_prompt_show": "Show Telegram", "code_prompt_hide": "Hide Telegram"} tags=["remove-input", "hide-output"]
page.table(
    tables.objectives(study, "Tab. B.4", "Tab. B.13"),
    "tab-flow-telegram",
    "The thesis's Tables B.4 and B.13: Telegram. The last two rows are the largest "
    "cluster's size over the smallest's, and the spread of the sizes; they are not "
    "judged.",
    "real",
)

# %% mystnb={"code_prompt_show": "Show Blog", "code_prompt_hide": "Hide Blog"} tags=["remove-input", "hide-output"]
page.table(
    tables.objectives(study, "Tab. B.5", "Tab. B.14"),
    "tab-flow-blog",
    "The thesis's Tables B.5 and B.14: Blog.",
    "real",
)

# %% mystnb={"code_prompt_show": "Show Migration", "code_prompt_hide": "Hide Migration"} tags=["remove-input", "hide-output"]
page.table(
    tables.objectives(study, "Tab. B.6", "Tab. B.15"),
    "tab-flow-migration",
    "The thesis's Tables B.6 and B.15: Migration, with each pair of head counts "
    "turned into shares.",
    "real",
)

# %% mystnb={"code_prompt_show": "Show Migration as head counts", "code_prompt_hide": "Hide Migration as head counts"} tags=["remove-input", "hide-output"]
page.table(
    tables.objectives(study, "Tab. B.11"),
    "tab-flow-counts",
    "The thesis's Table B.11: Migration as head counts.",
    "real",
)

# %% mystnb={"code_prompt_show": "Show Lead-Lag", "code_prompt_hide": "Hide Lead-Lag"} tags=["remove-input", "hide-output"]
page.table(
    tables.objectives(study, "Tab. B.9", "Tab. B.12"),
    "tab-flow-stocks",
    "The thesis's Tables B.9 and B.12: Lead-Lag, as means over the years.",
    "real",
)

# %% mystnb={"code_prompt_show": "Show Lead-Lag in 2015", "code_prompt_hide": "Hide Lead-Lag in 2015"} tags=["remove-input", "hide-output"]
page.table(
    tables.objectives(study, "Tab. B.8"),
    "tab-flow-2015",
    "The thesis's Table B.8: Lead-Lag in 2015.",
    "real",
)

# %% mystnb={"code_prompt_show": "Show Lead-Lag's gaps", "code_prompt_hide": "Hide Lead-Lag's gaps"} tags=["remove-input", "hide-output"]
page.table(
    tables.objectives(study, "Tab. B.10"),
    "tab-flow-gaps",
    "The thesis's Table B.10: Lead-Lag's gaps, to each year's best method.",
    "real",
)

# %% mystnb={"code_prompt_show": "Show the sizes of the networks", "code_prompt_hide": "Hide the sizes of the networks"} tags=["remove-input", "hide-output"]
page.table(
    tables.statistics(study),
    "tab-flow-statistics",
    "The thesis's Table B.3. Its densities of Telegram and Blog are swapped. "
    "Lead-Lag is a mean over the years.",
    "statistics",
)

# %% mystnb={"figure": {"caption": "The thesis's Figure B.15, from DIGRAC's first run. Above: the share of the flow between two clusters that runs from the row to the column, with the strongest senders first. Below: the β pairs that are scored, with thicker arrows for higher imbalance.", "name": "fig-flow-fitted"}, "image": {"alt": "Four flow matrices that are blue above the diagonal and orange below, over four meta-graphs whose arrows run from low to high numbers."}} tags=["remove-input"]
page.figure(plots.fitted_flows(study, "DIGRAC"), "flows")

# %% [markdown]
# All four of these meta-graphs are hierarchies: the flow runs from senders down to receivers, and not in a
# cycle. DIGRAC also leaves clusters empty where β is small. On Lead-Lag it uses {glue:text}`stocks_clusters:.0f` of the ten,
# on average, while k-means must use them all. The fewer the clusters, the larger the share of a cluster's volume
# that one pair can have, so this is part of its lead.

# %% mystnb={"figure": {"caption": "The thesis's Figures B.11, B.12 and B.14: each pair's score in the first run, under the four normalisations. DIGRAC's curve is short where it leaves clusters empty.", "name": "fig-flow-ranked"}, "image": {"alt": "Twelve panels of pair scores falling with rank, for DIGRAC and five spectral methods."}, "code_prompt_show": "Show the ranked pairs", "code_prompt_hide": "Hide the ranked pairs"} tags=["remove-input", "hide-output"]
page.figure(plots.ranked_pairs(study), "flows")

# %% [markdown]
# ### Synthetic graphs

# %% mystnb={"figure": {"caption": "The spectral half of the thesis's Figures 3.3 and B.9. DIGRAC is far ahead on two models with an ambient cluster, and about level with Herm on most others. On the largest, its one run falls behind Herm at low noise. Bands are one standard deviation over the graphs.", "name": "fig-flow-noise"}, "image": {"alt": "Eight panels of test ARI falling as direction noise rises, for DIGRAC and five spectral methods."}} tags=["remove-input"]
page.figure(plots.noise_curves(study, [*SPECTRAL, "DIGRAC"]), "synthetic")

# %% mystnb={"figure": {"caption": "The other half. With no labels, DIGRAC comes close to the networks that see 80% of them, except on the largest model. The supervised networks run at every second noise level on three graphs; on the two large models, on one graph, and at three levels on the largest.", "name": "fig-flow-supervised"}, "image": {"alt": "Eight panels of test ARI against noise, for DIGRAC and the supervised networks."}} tags=["remove-input"]
networks = ["MagNet, random features", "MagNet", "DGCN", "DiGCN", "DiGCL", "DIGRAC"]
page.figure(plots.noise_curves(study, networks), "supervised")

# %% [markdown]
# On average, DIGRAC beats every spectral baseline of the thesis, and is within a few hundredths of the best
# supervised networks ({numref}`tab-flow-claims`). Both of the thesis's claims hold.
#
# The thesis gives MagNet one random feature, and all the other networks the Hermitian ones. That decides its result:
# its mean ARI is {glue:text}`magnet_random:.2f` with the first, and {glue:text}`magnet:.2f` with the second. On the same graphs DIGRAC has
# {glue:text}`magnet_digrac:.2f`. DiGCL is weak, most likely because its two views are symmetric
# matrices, which blur the features over neighbours of every cluster.

# %% mystnb={"figure": {"caption": "The thesis's Figure B.10. NMI orders the methods much as ARI does, but does not fall to 0 at chance.", "name": "fig-flow-nmi"}, "image": {"alt": "Eight panels of test NMI against noise."}, "code_prompt_show": "Show NMI", "code_prompt_hide": "Hide NMI"} tags=["remove-input", "hide-output"]
page.figure(plots.noise_curves(study, [*SPECTRAL, "DIGRAC"], "test_nmi"), "synthetic")

# %% mystnb={"figure": {"caption": "The thesis's Figure B.19, on the models with n = 1000. Community detection finds nothing, except that directed modularity picks up part of the complete meta-graph on three clusters.", "name": "fig-flow-community"}, "image": {"alt": "Six panels of test ARI against noise, in which community detection mostly stays at zero."}, "code_prompt_show": "Show community detection", "code_prompt_hide": "Hide community detection"} tags=["remove-input", "hide-output"]
page.figure(plots.noise_curves(study, ["DIGRAC", *COMMUNITY]), "synthetic")

# %% [markdown]
# ### Ablations
#
# The plots of the thesis print no values, so we put each claim of its text to a test. These runs use three
# graphs at each noise level up to 0.2, beyond which little can be recovered.

# %% mystnb={"figure": {"caption": "The thesis's Figures 3.4(c) and B.2 to B.4: DIGRAC trained on each of the twelve objectives. Colour is the normalisation, and the line style is the selection. On the complete meta-graph every pair counts, so sort and naive coincide.", "name": "fig-flow-losses"}, "image": {"alt": "Six panels of ARI and imbalance against noise, with twelve lines each."}} tags=["remove-input"]
page.figure(plots.losses(study), "losses")

# %% mystnb={"figure": {"caption": "The thesis's Figure B.5, at η = 0.05. Each loss is on its own scale. The std losses take over from sort at epoch 50.", "name": "fig-flow-curves"}, "image": {"alt": "Two panels of twelve training losses falling over 300 epochs."}, "code_prompt_show": "Show the loss curves", "code_prompt_hide": "Hide the loss curves"} tags=["remove-input", "hide-output"]
page.figure(plots.loss_curves(study), "curves")

# %% mystnb={"figure": {"caption": "The thesis's Figures 3.4(a, b, d) and B.6 to B.8, on models with n = 1000, K = 5 and p = 0.02. Black is the default. DiGCN is trained on cross-entropy (CE), on imbalance (CI) or on both (LICE).", "name": "fig-flow-ablations"}, "image": {"alt": "Twelve panels of test ARI against noise, each comparing three values of one option."}, "code_prompt_show": "Show the other ablations", "code_prompt_hide": "Hide the other ablations"} tags=["remove-input", "hide-output"]
page.figure(plots.ablations(study), "ablation")

# %% mystnb={"code_prompt_show": "Show the times", "code_prompt_hide": "Hide the times"} tags=["remove-input", "hide-output"]
page.table(
    tables.timing(study),
    "tab-flow-timing",
    "The thesis's Table B.2, for our implementations: CPU milliseconds for a "
    "training epoch on one thread. DiGCL contrasts only 256 nodes in each. The "
    "printed times are of other code on a GPU, so only the order can be compared.",
    "timing",
)

# %% tags=["remove-input"]
page.table(
    claims_table(claims.claims(study)),
    "tab-flow-claims",
    "The claims about the figures. A value with ± is a mean paired difference over "
    "graphs and noise levels, with the half-width of its 95% interval. Where there "
    "are several rivals, the closest is shown.",
    "synthetic",
)

# %% [markdown]
# The normalisation matters a great deal: `vol_sum` and `vol_max` recover clusters, and the other two hardly do. The
# selection matters less than the thesis says. Once `naive` has a gradient it is as good as `sort`, and it needs no $\beta$.
#
# Width, hops and the self-loop change little, although one hop is slightly better than two on one model. DiGCN can be trained
# on the imbalance alone, at some cost, but adding the imbalance to its labels does not help.
#
# ### Where we differ from the authors' code
#
# - Its `std` and `naive` losses are cut off from the gradient, so `naive` cannot learn, and `std` learns only in
#   its first 50 epochs. Ours all have a tested gradient.
# - Its star model gives the centre's own edges a different density, which is a second signal. Ours does not.
# - Its DiGCN convolves on the unscaled adjacency matrix, and its DiGCL never clears its gradients. We scale the
#   first and clear the second. Our DiGCL contrasts a sample of nodes in each epoch.
# - The three networks that train on labels all use DIGRAC's learning rate and patience.
# - The thesis does not name the two models of its Figure 3.4(a, b), nor the values that it tries for each option.
#   These are our choice.
#
# (flow-fair-test)=
# ## Do they survive a fair test?
#
# ### Edges not seen, and directions shuffled
#
# The score in {numref}`tab-flow-headline` is the one that DIGRAC is trained to raise, on the edges that it is trained
# on. No baseline optimises it. Two controls show how much of it is real.
#
# - **Held-out edges.** We hide a fifth of the joined pairs, and cluster the rest. The $\beta$ pairs of clusters, and
#   the direction expected of each, are fixed on the edges seen. Flow the wrong way among the hidden edges counts as
#   negative, so noise scores 0.
# - **Shuffled directions.** We swap each pair's two directions on the toss of a coin, and run the method again.
#   Whatever it then finds is noise.
#
# We add a trivial baseline, **net degree**: sort the nodes by the share of their weight that leaves them, and cut the
# list into $K$ equal parts.

# %% mystnb={"figure": {"caption": "DIGRAC keeps most of its score on held-out edges. On Telegram, four baselines score as much on shuffled directions as on the true ones, and nothing on held-out edges. Bars are one standard deviation over ten splits, three on Migration, and the 19 years of Lead-Lag.", "name": "fig-flow-fair"}, "image": {"alt": "Four dot plots of imbalance in the sample, held out and shuffled, for eleven methods."}} tags=["remove-input"]
page.figure(plots.fair_scores(study), "fair")

# %% [markdown]
# DIGRAC passes. On held-out edges it scores {glue:text}`telegram_digrac_held:.2f` on Telegram, {glue:text}`blog_digrac_held:.2f` on Blog
# and {glue:text}`stocks_digrac_held:.2f` on Lead-Lag, and it stays ahead of all five of the thesis's spectral methods on all four
# networks.
#
# It is the baselines on Telegram that fail. Herm's {glue:text}`telegram_herm:.2f` comes from three clusters of one heavy node
# each, and it scores {glue:text}`telegram_herm_shuffled:.2f` with the directions shuffled. DIGRAC also finds
# {glue:text}`telegram_digrac_shuffled:.2f` in that noise. On a graph with a few huge weights, a score in the sample says little.
#
# A plainer question is whether the clusters predict which way a hidden edge points. None of the thesis's methods is trained on that.

# %% tags=["remove-input"]
page.table(
    tables.directions(study),
    "tab-flow-directions",
    "The share of the held-out weight, in per cent, that runs the way of the net "
    "flow between its two clusters. Chance is 50, and an edge within a cluster "
    "counts half. The best is in bold.",
    "fair",
)

# %% [markdown]
# By this measure, net degree is level with DIGRAC on Telegram and ahead of it on the other three. That fits
# {numref}`fig-flow-fitted`: these networks are hierarchies, and a node's level shows in its degrees. A cycle would not,
# but none was found.
#
# ### Blog has an exact answer
#
# With two clusters and one pair, the best split sends each node to the side that the sign of its net degree says
# ({ref}`ex-flow-two`). On Blog that scores {glue:text}`blog_optimum:.3f`, against DIGRAC's {glue:text}`blog_digrac:.3f`.
#
# The thesis suggests that Blog's two clusters may be its two political parties. They are not: DIGRAC's ARI with the parties
# is {glue:text}`party_ari:z.2f`, and the split by party has an imbalance of only {glue:text}`party_imbalance:.2f`. The clusters are blogs that link
# and blogs that are linked to.
#
# (flow-regularised)=
# ### A stronger spectral baseline
#
# Herm and Herm_rw give all $K$ vectors the same weight, although a meta-graph of low rank leaves some of them pure noise.
# Their vectors also cling to nodes of unusual degree, and to heavy edges. Herm_reg makes three standard repairs:
#
# 1. It tempers each weight $w$ to $\log_2(1 + w / \operatorname{median} w)$.
# 2. It adds the mean degree to each degree before normalising.
# 3. It scales vector $k$ by $(\sigma_k^2 - 0.95\,\sigma_\text{next}^2)^{1/2}$, where $\sigma_\text{next}$ is the first singular
#    value left out.
#
# We chose these on other random graphs than the ones reported here, though with Telegram's weights in mind. Over all the graphs of {numref}`fig-flow-noise`, its gain in
# ARI over DIGRAC is {glue:text}`gain_reg`. So k-means on a well-scaled embedding does at least as well as the network, with no training and no $\beta$.
#
# On the real networks it is the better input too. Given it, the same network scores {glue:text}`blog_better_held:.2f` on Blog's held-out
# edges in place of {glue:text}`blog_digrac_held:.2f`. It is what the library's `DIGRAC` uses by default.
#
# (flow-ours)=
# ## Can we do better?
#
# The two methods of this section are ours, not the thesis's.
#
# ### Belief propagation on directions
#
# Seen from one end, a direction is a sign: $s_{ij} = +1$ if the net flow runs from $i$ to $j$, and $-1$ if it runs back. So the
# DSBM is the sign model of {eq}`eq-sign-model` with a skew pattern, and the messages of {eq}`eq-messages` apply unchanged.
#
# What is new is that the pattern is unknown. Let $F_{kl}$ be the chance that an edge between clusters $k$ and $l$ runs from $k$ to
# $l$. After each pass, the messages give the expected number $M_{kl}$ of such edges, and we update
#
# $$
# M_{kl} = \sum_{i \to j} \frac{m_{i \to j}(k)\, F_{kl}\, m_{j \to i}(l)}{\sum_{k'l'} m_{i \to j}(k')\, F_{k'l'}\, m_{j \to i}(l')},
# \qquad F_{kl} \leftarrow \frac{M_{kl}}{M_{kl} + M_{lk}}.
# $$ (eq-flow-em)
#
# `FlowBeliefPropagation` starts from Herm_reg. It is told $K$, but neither $\beta$ nor the shape of the meta-graph.

# %% tags=["nbval-check-output"]
chain, levels = generators.dsbm(
    1000, 4, p=0.03, structure="path", noise=0.1, random_state=seed
)
fit = FlowBeliefPropagation(4, progress=False, random_state=seed).fit(chain)
order = pd.crosstab(levels, fit.labels_).idxmax(axis=1)  # the planted numbering
print(fit.meta_graph_[order][:, order].round(1))
print(f"ARI {metrics.ari(levels, fit.labels_):.2f}")

# %% mystnb={"figure": {"caption": "Belief propagation (BP) is ahead on every model, and by most on the sparse ones with five or more clusters. No method here sees a label.", "name": "fig-flow-ours"}, "image": {"alt": "Eight panels of test ARI against noise, in which belief propagation lies on or above the other three methods."}} tags=["remove-input"]
page.figure(
    plots.noise_curves(study, ["Herm_reg", "MaximumImbalance", "BP", "DIGRAC"]),
    "synthetic",
)

# %% tags=["remove-input"]
page.table(
    tables.against_digrac(study),
    "tab-flow-gains",
    "The gain in test ARI over DIGRAC, as a mean over graphs and noise levels, with"
    " the half-width of its 95% interval.",
    "synthetic",
)

# %% [markdown]
# Over all the graphs its gain on DIGRAC is {glue:text}`gain_bp`. With no labels, it is also ahead of the networks that see 80% of them.
#
# The DSBM is its own model, so the real networks are the harder test. There it predicts {glue:text}`telegram_bp_direction:.0f`% of Telegram's
# held-out weight against DIGRAC's {glue:text}`telegram_digrac_direction:.0f`%, and is within a point of the best on the other three
# ({numref}`tab-flow-directions`). It does not aim at the imbalance, and on Lead-Lag, where it uses all ten clusters, its imbalance is
# far below DIGRAC's.
#
# ### Maximum imbalance
#
# If the imbalance is the goal, search for it directly. Keep the net flow from each node to each cluster. Moving one node then changes
# only the pairs that involve its old and its new cluster, and the gain of every possible move costs $O(K + \beta)$.
#
# `MaximumImbalance` anneals as `MinimumFrustration` does. It starts from spectral clusterings with several numbers of clusters, and from a
# short run of DIGRAC, and keeps the best result. A cluster may stay empty, but one that is used must have a fifth of an equal share of the
# nodes. Otherwise a single edge could make a perfect pair.

# %% tags=["nbval-check-output"]
search = MaximumImbalance(
    4, n_pairs=3, starts=["spectral"], progress=False, random_state=seed
)
search.fit(chain)
print(
    f"imbalance: found {search.imbalance_:.3f}, planted {imbalance(chain, levels, 3):.3f}"
)

# %% [markdown]
# In the sample it is ahead everywhere ({numref}`tab-flow-headline`): {glue:text}`telegram_search:.3f` on Telegram, the exact optimum on Blog, and
# {glue:text}`migration_search:.3f` against {glue:text}`migration_digrac:.3f` on Migration. Its worst run beats DIGRAC's best on Migration, and in each year of
# Lead-Lag.
#
# That is a win on its own objective. On held-out edges it stays ahead on Blog and Migration, and is level on Lead-Lag. On Telegram it falls to
# {glue:text}`telegram_search_held:.2f`, behind DIGRAC's {glue:text}`telegram_digrac_held:.2f`: most likely the highest maximum there rests on a few heavy edges. On the planted clusters
# its gain in ARI over DIGRAC is {glue:text}`gain_search`.
#
# ## Limits and summary
#
# - DIGRAC reproduces, and its lead over the thesis's baselines is real on held-out edges.
# - On planted clusters, a better-scaled spectral method closes that lead. On Lead-Lag, it owes much to leaving clusters empty.
# - The four real networks are hierarchies, which net degree finds too. None shows the cycle that motivates the method.
# - DIGRAC is the only flow method here that can use node attributes. No data set of the chapter has any.
# - To recover groups or predict directions, use belief propagation. To raise the imbalance, search for it, and check the result on held-out edges.
# - The real networks have no true flow clusters to compare with, and every method was given $K$. WikiTalk, the largest, is untested, and without the
#   counties' coordinates we cannot redraw the maps of Migration.
#
# {doc}`/book/using` turns these findings into advice for your own graph.
#
# ## Exercises
#
# ```{exercise}
# :label: ex-flow-two
#
# Let $K = 2$ and $\beta = 1$, and let $\delta_i$ be node $i$'s out-degree less its in-degree. Show that the imbalance is greatest when one cluster holds the
# nodes with $\delta_i > 0$, and find its value.
# ```
#
# ```{solution} ex-flow-two
# :class: dropdown
#
# Edges inside cluster 0 cancel in $\sum_{i \in 0} \delta_i$, which leaves $W_{01} - W_{10}$. The denominator $V_0 + V_1$ is twice the total weight, whatever the
# split. So the best cluster takes every positive $\delta_i$. As the $\delta_i$ sum to 0, the imbalance is then $\sum_i |\delta_i| \,/\, 2 \sum_{ij} A_{ij}$.
# ```
#
# ```{exercise}
# :label: ex-flow-noise
#
# How much imbalance is there in pure noise? Shuffle the directions of DSBMs with 400 nodes and mean total degrees of 10, 40 and 160, and search each for two
# clusters. Use {ref}`ex-flow-two` to predict the result.
# ```
#
# ```{solution-start} ex-flow-noise
# :class: dropdown
# ```
#
# A node with $d$ edges has $\delta_i$ near normal with variance $d$, so $|\delta_i|$ is $\sqrt{2d/\pi}$ on average. The total weight is $nd/2$, and the imbalance
# is about $\sqrt{2 / (\pi d)}$. A sparse graph has plenty, with no structure at all.

# %% tags=["nbval-check-output"]
search = MaximumImbalance(2, starts=["spectral"], progress=False, random_state=seed)
for degree in (10, 40, 160):
    planted, _ = generators.dsbm(400, 3, p=degree / 400, random_state=seed)
    found = search.fit(generators.shuffle_directions(planted, seed)).imbalance_
    print(
        f"degree {degree:3}: found {found:.2f}, predicted {np.sqrt(2 / (np.pi * degree)):.2f}"
    )

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: ex-flow-pairs
#
# DIGRAC and `MaximumImbalance` must be told $\beta$. Take a DSBM on a path of five clusters, and try each $\beta$ from 1 to 10. How does the ARI change? Could you
# choose $\beta$ without the planted labels?
# ```
#
# ```{solution} ex-flow-pairs
# :class: dropdown
#
# There is no single answer. Too few pairs leave some clusters unconstrained, and too many reward noise. The imbalance cannot choose, since a mean of the best $\beta$
# pairs only falls as $\beta$ grows. Try `direction_accuracy` on held-out edges, or count the entries of belief propagation's `meta_graph_` that are far from ½.
# ```
#
# ## Provenance

# %% tags=["remove-input"]
page.provenance()
