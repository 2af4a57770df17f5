# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Signed directed networks with MSGNN
#
# When one trader rates another, the edge has both a sign and a direction. Given part of such a
# network, can we tell who will rate whom, and whether kindly?
#
# This chapter rebuilds MSGNN, the graph neural network of {cite:t}`he2024` (chapter 4 and
# appendix C), and asks three questions.
#
# 1. **[Do the printed results reproduce?](#msgnn-reproduction)** Largely, with two relabellings: the
#    printed "sign prediction" behaves as direction prediction, and one baseline as an untrained
#    network. Read so, the median gap to the thesis's main table is {glue:text}`code_gap:.1f` points.
# 2. **[Do they survive a fair test?](#msgnn-fair-test)** Partly. MSGNN leads its six rivals in every
#    task but true sign prediction. Yet a logistic regression on the two ends' degrees beats it in
#    {glue:text}`degrees_lead:.0f` of the {glue:text}`link_rows:.0f` comparisons.
# 3. **[Can we do better?](#msgnn-ours)** Yes. Asked for an edge's sign and direction together on
#    Bitcoin-OTC, our `LinkPredictor` is right {glue:text}`otc_ours_4c:.1f`% of the time, and MSGNN
#    {glue:text}`otc_msgnn_4c:.1f`%.
#
# You need complex numbers, eigenvalues and gradient descent; {doc}`/book/notation` has the symbols.
# The notebook runs in about half a minute, and {doc}`/book/running` explains its parameters.

# %% tags=["parameters"]
profile = "quick"  # "quick", "stored" or "full"
device = "auto"
seed = 0  # 0 gives the book's graphs and splits
n_jobs = 1
uncut = False  # the thesis's grid: five splits of all 46 networks in every table

# %% tags=["hide-input"]
import numpy as np
import torch

import thesislib as tl
from thesislib import generators
from thesislib.graph.magnetic import degree_features, magnetic_laplacian
from thesislib.links import MSGNN, LinkPredictor
from thesislib.models.magnetic import MagneticNet, chebyshev_operator
from thesislib.splits import LINK_CLASSES, link_queries, split_links
from thesislib.study import Study
from thesislib.study.chapters.signed_directed import (
    node_clustering_report,
    plots,
    quoted,
    tables,
)
from thesislib.study.chapters.signed_directed.grids import BITCOIN, FILL, LARGE
from thesislib.study.page import Page, check_parameters
from thesislib.study.tables import claims_table

check_parameters(globals())
study = Study(
    "signed_directed",
    profile=profile,
    device=device,
    seed=seed,
    n_jobs=n_jobs,
    uncut=uncut,
)

# %% tags=["remove-input"]
page = Page(study)

# %% [markdown]
# ## Three traders
#
# Ada and Cy trust each other. Ada also trusts Ben, but Cy distrusts him.

# %%
three = tl.Graph.from_edges(
    ["Ada", "Cy", "Ada", "Cy"],
    ["Ben", "Ben", "Cy", "Ada"],
    [+1, -1, +1, +1],
    directed=True,
)

# %% mystnb={"figure": {"caption": "Left: solid arrows are positive, and the dashed one is negative. Right: the three eigenvalues of the normalised Laplacian, defined below, stay between 0 and 2 at every charge, and reach both bounds.", "name": "fig-msgnn-three"}, "image": {"alt": "A triangle of three traders joined by arrows, and three eigenvalue curves between 0 and 2."}} tags=["remove-input"]
page.figure(plots.small_graph(three, {"Ada": (0, 0), "Ben": (1, 1), "Cy": (2, 0)}))

# %% [markdown]
# Spectral methods want a symmetric matrix, but averaging $A$ with $A^\top$ forgets who rated whom.
# A complex number has room for both: the average gives its size and sign, and the direction turns
# it. With a quarter turn, Ada's trust in Ben becomes $i/2$ from her side and $-i/2$ from his. The
# mutual trust of Ada and Cy is not turned at all.

# %% tags=["nbval-check-output"]
A = three.adjacency.toarray()
H = (A + A.T) / 2 * np.exp(2j * np.pi * 0.25 * (A - A.T))
print(H.round(2) + 0j)

# %% [markdown]
# Cy's distrust of Ben also gives $i/2$: a weight of $-1$ flips the entry and reverses the turn, and
# the two cancel. (The thesis's section 4.3.2 has $\pm i/2$ here.) So with no turn a one-way edge keeps
# only its sign, and with a quarter turn only its direction. In between it keeps both.
#
# ## The method
#
# ### The magnetic signed Laplacian
#
# :::{prf:definition} Magnetic signed Laplacian
# :label: def-msgnn-laplacian
#
# For a *charge* $q$, let
#
# $$
# H_{jk} = \tfrac12 (A_{jk} + A_{kj})\, e^{2\pi i q (A_{jk} - A_{kj})},
# \qquad
# \tilde D_{jj} = \tfrac12 \sum_k \bigl(|A_{jk}| + |A_{kj}|\bigr).
# $$
#
# The Laplacian is $L_U = \tilde D - H$, and its normalised form is
# $L_N = I - \tilde D^{-1/2} H \tilde D^{-1/2}$.
# :::
#
# Exchanging $j$ and $k$ conjugates $H_{jk}$, so both matrices are Hermitian and have real
# eigenvalues. On an undirected graph $L_U$ is the signed Laplacian $\bar D - A$. On an unsigned one
# it is the magnetic Laplacian of MagNet. The thesis takes $q = 0$ to predict signs, and otherwise
# $q_0 = 1 / (2 \max_{jk} (A_{jk} - A_{kj}))$, the largest charge that turns no edge by more than $\pi$.
#
# :::{prf:theorem} The thesis's Theorems 1 and 2
# :label: thm-msgnn-spectrum
#
# For every graph and every $q$, both Laplacians are positive semidefinite, and the eigenvalues of
# $L_N$ are at most 2.
# :::
#
# :::{prf:proof}
# The triangle inequality gives $\sum_k |H_{jk}| \le \tilde D_{jj}$. So for any complex vector $x$,
#
# $$
# |x^* H x| \le \sum_{jk} |H_{jk}|\, |x_j|\, |x_k|
#   \le \sum_{jk} |H_{jk}|\, \frac{|x_j|^2 + |x_k|^2}{2} \le x^* \tilde D x.
# $$
#
# Hence $x^* L_U x \ge 0$. Putting $x = \tilde D^{-1/2} y$ shows that the eigenvalues of
# $\tilde D^{-1/2} H \tilde D^{-1/2}$ lie in $[-1, 1]$, and so those of $L_N$ in $[0, 2]$.
# :::
#
# The traders reach both bounds ({numref}`fig-msgnn-three`). At $q = \tfrac14$ the entries round
# their triangle multiply to a positive number, $\tfrac i2 \cdot \tfrac{-i}2 \cdot 1$, and $L_N$ is
# singular. The library builds the same matrix.

# %% tags=["nbval-check-output"]
degree = (abs(A) + abs(A.T)).sum(axis=1) / 2
L = np.eye(3) - H / np.sqrt(np.outer(degree, degree))
print(np.allclose(L, magnetic_laplacian(three.adjacency, 0.25).toarray()))
print(np.linalg.eigvalsh(L).round(3) + 0.0)

# %% [markdown]
# The bounds also hold on random graphs with random weights and charges.

# %% tags=["nbval-check-output"]
rng = np.random.default_rng(seed)
spectra = []
for _ in range(200):
    weights = tl.Graph(rng.normal(size=(8, 8)) * (rng.random((8, 8)) < 0.3)).adjacency
    spectra += [np.linalg.eigvalsh(magnetic_laplacian(weights, rng.normal()).toarray())]
print(f"200 graphs: from {np.min(spectra):z.3f} to {np.max(spectra):.3f}")

# %% [markdown]
# ### The network
#
# By {prf:ref}`thm-msgnn-spectrum` the spectrum of $\tilde L = L_N - I$ lies in $[-1, 1]$, where
# Chebyshev polynomials are bounded. A layer filters its input by the first two of them, $I$ and
# $\tilde L$, with real weights:
#
# $$
# X' = \sigma\bigl(X W_0 + \tilde L X W_1 + (1 + i)\, b\bigr).
# $$ (eq-msgnn-layer)
#
# The activation $\sigma$ keeps an entry unless its real part is negative. The first input is each
# node's four weighted degrees (in and out, positive and negative), times $1 + i$. After two layers
# of width 16, the real and imaginary parts side by side are the embedding $z$.

# %% tags=["nbval-check-output"]
torch.manual_seed(seed)
net = MagneticNet(4)
features = torch.tensor(degree_features(three.adjacency)).float()
operator = chebyshev_operator(magnetic_laplacian(three.adjacency, 0.25))
z = net(operator, net.inputs(operator, features)).detach()

X = (1 + 1j) * features.numpy()
for weights, bias in zip(net.weights, net.biases, strict=True):
    (W0, W1), b = weights.detach().numpy(), bias.detach().numpy()
    X = X @ W0 + (L - np.eye(3)) @ X @ W1 + (1 + 1j) * b
    X = X * (X.real >= 0)
print(np.allclose(z, np.hstack([X.real, X.imag]), atol=1e-5))

# %% [markdown]
# To classify a pair $(u, v)$, one linear layer reads $z_u$ and $z_v$. That is a score for the source
# plus a score for the target:
#
# $$
# \Pr(\text{class} \mid u, v) = \operatorname{softmax}(z_u W_\text{source} + z_v W_\text{target} + c).
# $$ (eq-msgnn-head)
#
# ### Five tasks
#
# :::{table} What is asked about a pair $(u, v)$. Forward means $u \to v$.
# :name: tab-msgnn-tasks
#
# | Thesis | `task` | Given | Classes |
# |---|---|---|---|
# | SP | `"sign"` | The edge $u \to v$ exists | Positive, negative |
# | DP | `"direction"` | Exactly one direction exists | Forward, backward |
# | 3C | `"3C"` | At most one does | Forward, backward, none |
# | 4C | `"4C"` | Exactly one does | Forward or backward, each with either sign |
# | 5C | `"5C"` | At most one does | Those four, and none |
# :::
#
# Except in SP, each one-way edge is asked about from both ends, and a reciprocal pair never. That
# leaves out about four fifths of the edges of the two Bitcoin graphs.

# %% tags=["nbval-check-output"]
for (u, v), label in zip(*link_queries(three, "4C"), strict=True):
    print(f"{three.nodes[u]:4}{three.nodes[v]:4}{LINK_CLASSES['4C'][label]}")

# %% [markdown]
# ### In the library
#
# The **signed directed stochastic block model** (SDSBM) has a matrix $F$ over its clusters. It draws
# an edge from cluster $k$ to cluster $l$ with probability $p\,|F_{kl}|$, gives it the sign of
# $F_{kl}$, and flips that sign with probability $\eta$. We hold out a fifth of the joined pairs, and
# train on the rest.

# %% tags=["nbval-check-output"]
F = generators.signed_meta_graph(4, direction_noise=0.1)
graph, _ = generators.sdsbm(300, F, p=0.15, noise=0.05, random_state=seed)
observed, train, test = split_links(graph, "4C", random_state=seed)

model = MSGNN("4C", device=device, progress=False, random_state=seed)
print(f"MSGNN     {model.fit(observed, train).score(test):.2f}")
print(f"majority  {np.mean(test.labels == np.bincount(train.labels).argmax()):.2f}")

# %% [markdown]
# ### The baselines
#
# :::{table} The thesis's baselines, with the credit that it gives them.
# :name: tab-msgnn-baselines
#
# | Name | How a node hears from its neighbours | Due to |
# |---|---|---|
# | SGCN | Two states; friends pass on the same one, and enemies the opposite | Derr et al., 2018 |
# | SNEA | The same, with attention | Li et al., 2020 |
# | SiGAT | Attention in 38 neighbourhoods, defined by signed triads | Huang et al., 2019 |
# | SDGNN | Attention in four neighbourhoods, by sign and direction | Huang et al., 2021 |
# | SSSNET | {prf:ref}`Mixed paths <def-simpa>`, along and against the edges | The thesis, chapter 2 |
# | SigMaNet | Equation {eq}`eq-msgnn-layer`, with every unequal pair turned by a right angle | Fiorini et al., 2023 |
# :::
#
# The first four are *embeddings*. Each learns 20 numbers for a node from the signs, by a loss of its
# own, and a logistic regression on the two ends then does the task. The last two have MSGNN's input
# and are trained on the task, with the head of {eq}`eq-msgnn-head`.
#
# (msgnn-reproduction)=
# ## Do the printed results reproduce?
#
# ### The protocol
#
# A split holds out 20% of the edges, in proportion by sign, and never those of one spanning forest.
# For 3C and 5C it adds as many unjoined pairs as there are edges. Every network trains for 300
# epochs, with Adam at a rate of 0.01, and keeps the last. SigMaNet has width 4. The degrees go in
# raw: the scaling that the estimators add by default is switched off.
#
# {doc}`/book/datasets` describes the networks. FiLL is 42 graphs of which stocks lead which: two kinds
# of return, pvCLCL and OPCL, in each of 21 years.
#
# | Splits | Bitcoin graphs | Slashdot, Epinions | FiLL in 2001, 2011, 2015 | FiLL in other years |
# |---|---|---|---|---|
# | The thesis | 5 | 5 | 5 | 5 |
# | Our main table | 5 | 1 | 2 | 1, without the baselines |
# | Our ablations | 3 | 0 | 1 | 0 |
#
# We chose the three years because their rows are the most legible in our copy of the thesis. Set
# `uncut` for the whole grid.

# %% tags=["remove-cell"]
page.numbers(**quoted.numbers(study))

# %% [markdown]
# ### Link prediction

# %% mystnb={"figure": {"caption": "The thesis's Table 4.1, one point for each cell. Filled points follow the text, and open ones the released code. Four tasks lie near the diagonal as they stand; the printed SP agrees with direction prediction, and the printed SigMaNet with an untrained network.", "name": "fig-msgnn-printed"}, "image": {"alt": "Three scatter plots of our accuracy against the printed one. In the first all points lie near the diagonal. In the other two the open points gather round it, and the filled ones mostly lie far above."}} tags=["remove-input"]
page.figure(plots.against_print(study), "links")

# %% [markdown]
# Of the {glue:text}`link_cells:.0f` cells that we ran, {glue:text}`text_agree:.0f` agree by the
# {doc}`scorecard's rule </book/scorecard>` when we follow the text, and {glue:text}`code_agree:.0f` when we
# follow the released code on the two points below. The rule is strict where we have one split and so no
# spread, as on the large graphs. Read as the code has it, MSGNN is never more than
# {glue:text}`code_msgnn_gap:.1f` points from its printed value.
#
# In the tables our value stands over the thesis's, which is in italics. A ✗ marks a pair that disagrees.
# The spreads are left out for room.

# %% tags=["remove-input"]
page.table(
    tables.main(study, [*BITCOIN], "Tab. 4.1"),
    "tab-msgnn-main",
    "The thesis's Table 4.1 on the Bitcoin graphs: mean test accuracy in per cent "
    "over five splits.",
    "links",
)

# %% mystnb={"code_prompt_show": "Show Slashdot, Epinions and FiLL", "code_prompt_hide": "Hide Slashdot, Epinions and FiLL"} tags=["remove-input", "hide-output"]
page.table(
    tables.main(study, [*LARGE, "FiLL (avg)"], "Tab. 4.1"),
    "tab-msgnn-large",
    "The rest of Table 4.1, on one split. FiLL (avg) is the mean over all 42 graphs.",
    "links",
)
page.table(
    tables.main(study, [*FILL], *(f"Tab. C.{number}" for number in range(17, 21))),
    "tab-msgnn-years",
    "Three years of Tables C.17 to C.20, on two splits. A cell is blank where the "
    "printed value is illegible.",
    "links",
)

# %% [markdown]
# **The printed SP is direction prediction.** On Bitcoin-Alpha, always answering "positive" scores
# {glue:text}`alpha_majority:.1f`%, far above the printed {glue:text}`alpha_printed_sp:.1f`%. The released
# script does not name its task, and the default is direction. {numref}`tab-msgnn-sp` has both readings.
# Direction fits on every graph. Only on FiLL, where the two tasks are about equally hard, does sign fit too.

# %% tags=["remove-input"]
page.table(
    tables.printed_sign(study),
    "tab-msgnn-sp",
    "MSGNN with q = 0, in per cent. The last column always answers the commoner sign.",
    "links",
)

# %% [markdown]
# **The printed SigMaNet is an untrained network.** The released script runs it with gradients off. Left
# untrained, ours is as poor and as erratic; trained, it is close to SSSNET.
#
# Among the other baselines, our SNEA falls several points below the printed one on Epinions and on some
# FiLL graphs. The likeliest cause is its attention, which differs from the released code's
# ([see below](#msgnn-differences)). On the large graphs the others too can be several points off, in
# either direction.
#
# ### Ablations
#
# The appendix varies MSGNN's input, charge, normalisation and depth, and repeats some of that with every
# weight replaced by its sign. An input is named by two letters. The first says whether the degrees are
# split by sign. The second says whether they count edges (F), sum the weights (T), or sum their sizes
# (T'). The default is (T,T). We leave out the SP rows of these tables, since they repeat DP.

# %% mystnb={"figure": {"caption": "The thesis's Tables C.2, C.3, C.5, C.6 and C.8. Both sides find that raw weights do harm on these graphs, and that four layers beat two; ours falls less with depth. Each point is a mean over DP, 3C, 4C and 5C on both Bitcoin graphs, with three splits on our side.", "name": "fig-msgnn-ablations"}, "image": {"alt": "Three panels of mean accuracy against input features, charge and depth, with our values beside the printed ones."}} tags=["remove-input"]
page.figure(plots.ablations(study), "ablation")

# %% tags=["remove-input"]
page.table(
    tables.claims(study),
    "tab-msgnn-claims",
    "What the text concludes from the ablations, tested on the Bitcoin graphs. A "
    "measured value is a mean paired difference in points over the six splits, with "
    "the half-width of its 95% interval; one setting is above another if that "
    "interval excludes zero.",
    "ablation",
)

# %% [markdown]
# The largest effect is that of the weights: on the Bitcoin graphs it is better to count edges than to sum
# ratings. The two claims that we cannot confirm point the right way, within their intervals.
#
# With unit weights these graphs have $q_0 = \tfrac14$, at which a one-way edge loses its sign. That may be why, on both
# sides, inputs without signs do worse at $q_0$ than at 0.
#
# Cell by cell, the median gap is about a point on the Bitcoin graphs and less on FiLL. That is often more
# than the small spreads allow, so the scorecard marks every one of these tables `partly`. Table C.16, on
# the sums of the input, matches once its two pairs of columns are exchanged.

# %% mystnb={"code_prompt_show": "Show the ablations cell by cell", "code_prompt_hide": "Hide the ablations cell by cell"} tags=["remove-input", "hide-output"]
page.table(
    tables.agreement(study),
    "tab-msgnn-agreement",
    "Every accuracy table of the chapter and its appendix, on the part that we ran. "
    "Gaps are in points.",
    "ablation",
)
page.table(
    tables.ablation(study, "Tab. C.2", "Tab. C.3", "Tab. C.7", "Tab. C.8"),
    "tab-msgnn-ablations",
    "Tables C.2, C.3, C.7 and C.8 on the Bitcoin graphs, over three splits.",
    "ablation",
)
page.table(
    tables.ablation(study, "Tab. C.4", "Tab. C.5", "Tab. C.6"),
    "tab-msgnn-unit",
    "Tables C.5, C.6 and C.4: every weight replaced by its sign. The embeddings use "
    "only signs, so their rows repeat those of Table 4.1.",
    "ablation",
)

# %% [markdown]
# Our times are those of our own code on one CPU core, so only their order can be compared. MSGNN is several
# times faster than the embeddings, as printed. It is not the fastest, since SigMaNet, a quarter as wide,
# here shares its code. Nor is the unnormalised Laplacian slower: we compute its largest eigenvalue once.

# %% mystnb={"code_prompt_show": "Show the timings", "code_prompt_hide": "Hide the timings"} tags=["remove-input", "hide-output"]
page.table(
    tables.seconds(study),
    "tab-msgnn-seconds",
    "Our side of Table C.1: CPU seconds for one split of DP, with the least in bold.",
    "links",
)
page.table(
    tables.timing(study),
    "tab-msgnn-timing",
    "The timing tables. Where the text makes no claim, we test the pattern that the "
    "printed values show.",
    "ablation",
)

# %% [markdown]
# ### Node clustering
#
# The thesis also clusters nodes with MSGNN, given 8% of their labels. A softmax reads each embedding, and the
# loss is SSSNET's {eq}`eq-sssnet-loss` plus, on a directed graph, DIGRAC's {eq}`eq-flow-loss` on the absolute
# weights. Two meta-graphs for the SDSBM describe a team (cluster 0), its fans (1), a rival's fans (2) and, in
# $F_2$, outsiders who dislike them all (3):
#
# $$
# F_2 = \begin{pmatrix}
# 0.5 & \gamma & -\gamma & -\gamma \\
# 1 - \gamma & 0.5 & -0.5 & -\gamma \\
# \gamma - 1 & -0.5 & 0.5 & -\gamma \\
# \gamma - 1 & \gamma - 1 & \gamma - 1 & 0.5
# \end{pmatrix}.
# $$
#
# $F_1$ is its top left $3 \times 3$ block, and $\gamma$ is the noise in the directions. Our copy of the thesis has
# lost both matrices. $F_1$ is that of the released code; $F_2$ follows the text's description, and differs from the
# code's in one sign and in the order of the clusters.
#
# The input is the four degrees or, on the undirected graphs of {doc}`signed_clustering`, $K$ eigenvectors of $A$. We
# standardise it for every method, and keep the activation, which the released code leaves out here. We use one split
# of three graphs at each noise level, and of one graph on the two large models.

# %% mystnb={"figure": {"caption": "The thesis's Figure 4.2, with SigMaNet also at MSGNN's width, and a logistic regression on the same input and labels. MSGNN is far ahead only of the SigMaNet with one channel. Bands are one standard deviation.", "name": "fig-msgnn-clusters"}, "image": {"alt": "Eight panels of test ARI against noise. Most methods stay near 1; SigMaNet of width 1 is much lower."}} tags=["remove-input"]
page.figure(node_clustering_report.noise_curves(study), "clustering")

# %% tags=["remove-input"]
page.table(
    node_clustering_report.means(study),
    "tab-msgnn-clusters",
    "Mean test ARI over the noise levels, with the best in bold. The last two rows "
    "are k-means with no labels, and the last is the thesis's Figure C.3. On an "
    "undirected graph, every charge and SigMaNet give the same Laplacian.",
    "clustering",
)

# %% mystnb={"code_prompt_show": "Show the claims about clustering", "code_prompt_hide": "Hide the claims about clustering"} tags=["remove-input", "hide-output"]
page.table(
    claims_table(node_clustering_report.claims(study)),
    "tab-msgnn-cluster-claims",
    "The claims about node clustering. A value with ± is a mean paired difference "
    "in ARI, with the half-width of its 95% interval.",
    "clustering",
)

# %% [markdown]
# As the thesis says, MSGNN beats SigMaNet and is competitive with SSSNET. But it gives SigMaNet a single channel. With
# sixteen, SigMaNet's mean ARI on the SDSBMs is {glue:text}`clusters_sigmanet:.2f`, against MSGNN's {glue:text}`clusters_msgnn:.2f`. The regression
# scores {glue:text}`clusters_regression:.2f` with no network at all: in these models the degrees nearly give the clusters away.
#
# The claim that a charge helps does not reproduce. With $q = 0$ the mean is {glue:text}`clusters_uncharged:.2f`, above that at the thesis's
# $q = \tfrac14$. The likeliest cause is the one that the three traders showed: a quarter turn erases the signs of one-way edges. The
# thesis's runs used another layer ([see below](#msgnn-differences)). An eighth of a turn keeps both sign and direction, does as well as
# none, and is the default of `thesislib.clustering.MSGNN`.

# %% mystnb={"figure": {"caption": "The thesis's Figures C.1 and C.2: the top eigenvector of the normalised Laplacian at q = ¼, on SDSBMs with n = 1000 and p = 0.1. Clusters 1 and 2 differ only in their signs, and it cannot tell them apart. Noise in the directions blurs it, and noise in the signs does not.", "name": "fig-msgnn-eigenvector"}, "image": {"alt": "Six scatter plots in the complex plane, in each of which two clusters lie on top of each other."}} tags=["remove-input"]
page.figure(node_clustering_report.eigenvectors(seed))

# %% [markdown]
# (msgnn-differences)=
# ### Where we differ from the authors' code
#
# We build the method as the text defines it. Besides SP and SigMaNet's training, these things differ:
#
# - The layer released with the thesis applies the real part of $\tilde L$ only to the real part of
#   $X$, and the imaginary only to the imaginary. Ours multiplies complex numbers, and gives the same
#   output as version 1.2.0 of the authors' library ({doc}`/book/speed`).
# - We hold out both directions of a pair together. Otherwise the reverse of a test edge gives its
#   sign away ({ref}`ex-msgnn-leak`).
# - The splitter of that time lost some edges of the spanning forest, so its methods saw fewer than
#   80% of the edges. Ours see 80%.
# - The authors' SNEA applies its attention weights to a node's own state. Ours applies them to the
#   neighbours' states, as its documentation says.
# - Our SigMaNet is MSGNN's network with SigMaNet's Laplacian.
# - We draw dropout once for each node, not once for each pair. The expected loss is the same.
#
# (msgnn-fair-test)=
# ## Do they survive a fair test?
#
# The thesis compares MSGNN only with other networks, and only by accuracy. We ask for true signs, train
# SigMaNet, and add three columns.
#
# - **Majority** always answers the commonest training class.
# - **Degrees** is a logistic regression on eight numbers: $\log(1 + \text{count})$ of each end's positive
#   and negative edges, in and out, standardised. It uses scikit-learn's default penalty.
# - **MSGNN, scaled** is the library's default. Its input is those counts too, on a log scale and
#   standardised, so that the regression has no advantage of preparation. It keeps its charge in SP.

# %% tags=["remove-input"]
page.table(
    tables.fair(study),
    "tab-msgnn-fair",
    "Test accuracy in per cent, with the best of each row in bold. The best of the "
    "four embeddings is picked on the test pairs, which flatters it. FiLL is the mean "
    "over six graphs.",
    "links",
)

# %% mystnb={"code_prompt_show": "Show macro-F1 and AUC", "code_prompt_hide": "Hide macro-F1 and AUC"} tags=["remove-input", "hide-output"]
page.table(
    tables.fair(study, "macro_f1"),
    "tab-msgnn-f1",
    "Macro-F1 in per cent: the mean of the classes' F1 scores, so that a rare class "
    "counts as much as a common one.",
    "links",
)
page.table(
    tables.fair(study, "auc"),
    "tab-msgnn-auc",
    "AUC in per cent: the chance that a pair of one class is ranked above a pair of "
    "any other, averaged over the classes. 50 is chance.",
    "links",
)

# %% [markdown]
# Among the thesis's methods, MSGNN has the best mean in {glue:text}`msgnn_leads:.0f` of the
# {glue:text}`link_rows:.0f` rows: all but the five that ask for signs, where an embedding is ahead. The
# majority puts some high scores in proportion. On Bitcoin-Alpha it reaches
# {glue:text}`alpha_majority_5c:.1f`% in 5C, and in SP none of these methods adds two points to it.
#
# The regression on degrees beats MSGNN in {glue:text}`degrees_lead:.0f` rows, some of them narrowly. Except on FiLL it
# is well ahead where sign and direction are asked together: {glue:text}`alpha_degrees_4c:.1f`% against
# {glue:text}`alpha_msgnn_4c:.1f`% in 4C on Bitcoin-Alpha. Macro-F1 and AUC tell the same story.
#
# Much of that gap comes from the raw input. Scaled, MSGNN gains in every row and trails the regression in
# only {glue:text}`degrees_lead_scaled:.0f`. It is then ahead in DP and 3C on every graph, so
# the network does add something about direction. About signs it adds next to nothing.
#
# (msgnn-ours)=
# ## Can we do better?
#
# The method of this section is ours, not the thesis's. It mends two weaknesses that all the methods
# above share.
#
# **They never look at the pair.** Each adds a score for $u$ to a score for $v$, so none can notice
# that the two have a friend in common. `LinkPredictor` describes the pair itself: both ends' degrees
# and mean ratings, the 16 kinds of signed triad that the pair would close, the walks of three steps
# between its ends, and its entries in a low-rank fit of the graph.
#
# **They train on easier questions than they are asked.** A training edge is in the graph, and is
# counted in its own ends' degrees; a test edge is not. `LinkPredictor` deals the pairs into ten
# folds, and describes each fold in the graph without that fold's edges.
#
# A blend of boosted trees, a small perceptron and a logistic regression turns the description into
# probabilities. `SignPredictor` is the same estimator for signs. The first weakness is plainest when
# edges run round a cycle of three clusters:

# %% tags=["nbval-check-output"]
F = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
cycle, _ = generators.sdsbm(150, F, p=0.3, random_state=seed)
observed, train, test = split_links(cycle, "direction", random_state=seed)
options = {"task": "direction", "progress": False, "random_state": seed}
network = MSGNN(device=device, **options).fit(observed, train)
ours = LinkPredictor(**options).fit(observed, train)
print(f"MSGNN {network.score(test):.1f}, LinkPredictor {ours.score(test):.1f}")

# %% mystnb={"figure": {"caption": "LinkPredictor is ahead in every task on every graph. MSGNN is above the regression on degrees mainly in DP and 3C. Points are means over the splits.", "name": "fig-msgnn-gains"}, "image": {"alt": "Five panels, one for each graph, of accuracy relative to the regression on degrees. LinkPredictor is highest in every task."}} tags=["remove-input"]
page.figure(plots.gains(study, ["MSGNN", "MSGNN, scaled", "LinkPredictor"]), "links")

# %% tags=["remove-input"]
page.table(
    tables.ours(study),
    "tab-msgnn-ours",
    "LinkPredictor's test accuracy in per cent under the thesis's protocol and, in "
    "brackets, its lead over the best of all the other methods.",
    "links",
)

# %% [markdown]
# `LinkPredictor` has the best accuracy in {glue:text}`ours_leads:.0f` of the {glue:text}`link_rows:.0f` rows,
# by a median of {glue:text}`ours_median_lead:.1f` points, with the same settings throughout. In 4C it scores
# {glue:text}`alpha_ours_4c:.1f`% on Bitcoin-Alpha and {glue:text}`otc_ours_4c:.1f`% on Bitcoin-OTC, where the
# thesis prints {glue:text}`alpha_printed_4c:.1f`% and {glue:text}`otc_printed_4c:.1f`% for MSGNN.
#
# The thesis's protocol never asks about a node's only edge, since that edge is in
# the spanning forest. A plain random hold-out does.

# %% tags=["remove-input"]
page.table(
    tables.signs(study),
    "tab-msgnn-signs",
    "Sign prediction with a plain fifth of the joined pairs held out, in per cent: "
    "means over five splits, with the best in bold.",
    "signs",
)

# %% [markdown]
# Accuracy hardly separates the methods, since nine edges in ten are positive. AUC does:
# `SignPredictor` reaches {glue:text}`alpha_ours_auc:.1f`% and {glue:text}`otc_ours_auc:.1f`%, against MSGNN's
# {glue:text}`alpha_msgnn_auc:.1f`% and {glue:text}`otc_msgnn_auc:.1f`%. It takes about
# {glue:text}`ours_seconds:.0f` seconds on one core. Its AUC moves by about a point from split to split; over twenty
# splits, these five among them, its means are {glue:text}`alpha_more_auc:.1f`% and {glue:text}`otc_more_auc:.1f`%.
#
# ## Limits and summary
#
# - MSGNN's link results reproduce, and it is the best of the seven networks wherever direction is asked.
#   Its printed sign prediction and its margin over SigMaNet do not mean what their labels say.
# - Most of what it knows is in its input, the four degrees. On the Bitcoin graphs the charge, the
#   normalisation and the depth each matter less than how that input is prepared.
# - In node clustering, a regression on its input is as good, and so is SigMaNet at equal width.
# - A method that describes the pair, and trains on edges hidden from it, is better in every task.
# - Edges are hidden at random. Predicting a network's future is another task, and is not tested here.
# - The splits of one graph overlap, so their spread understates the uncertainty. Slashdot and Epinions have
#   one split each. `LinkPredictor` was designed on other splits of these same graphs, while the
#   thesis's methods keep their published settings.
#
# {doc}`/book/using` shows how to predict links in your own graph.
#
# ## Exercises
#
# ```{exercise}
# :label: ex-msgnn-cycle
#
# Show that whatever the embedding, the head {eq}`eq-msgnn-head` cannot answer all six DP questions
# about the cycle $a \to b \to c \to a$ correctly.
# ```
#
# ```{solution} ex-msgnn-cycle
# :class: dropdown
#
# The log-odds of "forward" have the form $s(u) + t(v)$. An edge $u \to v$ needs
# $s(u) + t(v) > 0 > s(v) + t(u)$, and so $r(u) > r(v)$, where $r = s - t$. Round the cycle that gives
# $r(a) > r(b) > r(c) > r(a)$. As a predictor of direction, the head is a ranking of the nodes.
# ```
#
# ```{exercise}
# :label: ex-msgnn-leak
#
# Give each pair of a graph a random sign, the same in both directions. Hold out a fifth of the
# *edges*. Predict each by the sign of its reverse if that is observed, and else by "positive". What
# accuracy do you expect? What changes with `split_links`?
# ```
#
# ```{solution-start} ex-msgnn-leak
# :class: dropdown
# ```
#
# The reverse is observed four times in five, and a guess is right in half the other cases:
# $0.8 + 0.2 \cdot 0.5 = 0.9$, on pure noise. Split by pair, the reverse is never observed.

# %% tags=["nbval-check-output"]
rng = np.random.default_rng(seed)
coins = np.triu(rng.choice([-1, 1], (300, 300)), 1)
coins += coins.T
by_edge = coins * (rng.random(coins.shape) > 0.2)
by_pair = split_links(coins, "sign", random_state=seed).observed.adjacency.toarray()
for name, seen in {"by edge": by_edge, "by pair": by_pair}.items():
    right = np.where(seen.T, seen.T, 1) == coins
    print(f"{name}: {right[seen != coins].mean():.2f}")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: ex-msgnn-charge
#
# What is $q_0$ for an unsigned graph with unit weights, and what does it do to a one-way edge? Then,
# on a graph of your own, compare `MSGNN("4C", q=q)` for several charges over five splits. Is the
# spread between the charges larger than that between the splits?
# ```
#
# ```{solution} ex-msgnn-charge
# :class: dropdown
#
# It is $\tfrac12$, so both directions are turned by $\pi$, and $H$ is real and symmetric: the
# direction is lost. That is why the library's default never turns a one-way edge by more than a
# right angle. On the graphs of {numref}`fig-msgnn-ablations` the charge matters little, perhaps as the in-
# and out-degrees of the input already carry most of what is known about direction.
# ```
#
# ## Provenance

# %% tags=["remove-input"]
page.provenance()
