# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Angular synchronisation with GNNSync
#
# Clocks can be compared two at a time, but none knows the true hour. Overlapping pieces of a map
# can be turned to fit each other, but none knows north. In both cases we measure *differences* of
# angles, some of them wildly wrong, and want the angles. How many wrong measurements can we survive?
#
# This chapter rebuilds GNNSync, the graph neural network of {cite:t}`he2024` (chapter 6 and
# appendix E), and asks three questions.
#
# 1. **[Do the printed results reproduce?](#sync-reproduction)** Largely. Leaving aside four baselines
#    that we had to correct, {glue:text}`sync_cells_agree:.0f` of the {glue:text}`sync_cells:.0f` printed angle errors agree, and
#    GNNSync leads the baselines when most measurements are wrong.
# 2. **[Do they survive a fair test?](#sync-fair-test)** No. The lead comes from starting at equal
#    angles, when the true ones are bunched; an untrained network does nearly as well. On angles spread
#    round the circle, GNNSync's mean error is {glue:text}`sync_uniform_fair:.2f` and the spectral method's
#    {glue:text}`sync_uniform_spectral:.2f`.
# 3. **[Can we do better?](#sync-ours)** Yes. Let each node take the mode of its neighbours' votes.
#    With 80% of the measurements wrong, that has an error of {glue:text}`sync_dense_ours:.3f` where the spectral
#    method has {glue:text}`sync_dense_spectral:.2f`.
#
# The chapter uses DIMPA, from {doc}`flow_clustering`. The notebook runs in about half a minute,
# and {doc}`/book/running` explains its parameters.

# %% tags=["parameters"]
profile = "quick"  # "quick", "stored" or "full"
device = "auto"
seed = 0  # 0 gives the book's graphs
n_jobs = 1
uncut = False  # ten graphs for every setting, option and noise level

# %% tags=["hide-input"]
import numpy as np
import torch
from scipy import sparse

from thesislib.generators import outlier_model
from thesislib.metrics import angular_mse
from thesislib.models.gnnsync import SyncLoss
from thesislib.study import Study
from thesislib.study.chapters.synchronization import claims, plots, quoted, tables
from thesislib.study.chapters.synchronization.grids import LOSSES, ONE_GROUP
from thesislib.study.page import Page, check_parameters
from thesislib.study.tables import claims_table
from thesislib.synchronization import GNNSync, RobustSync, SpectralSync, offset_graph
from thesislib.synchronization.base import read_offsets

check_parameters(globals())
study = Study(
    "synchronization",
    profile=profile,
    device=device,
    seed=seed,
    n_jobs=n_jobs,
    uncut=uncut,
)

# %% tags=["remove-input"]
page = Page(study)

# %% [markdown]
# ## Four clocks
#
# Four clocks have twelve-hour dials. Bo's is 1 hour ahead of Al's, Cy's is 3 ahead, and Di's is 7.
# We are told only the differences, and one of them is wrong: Di is said to be 8 hours ahead of Cy, not 4.

# %%
HOUR = 2 * np.pi / 12
clocks = offset_graph(
    ["Bo", "Cy", "Cy", "Di", "Di", "Di"],
    ["Al", "Al", "Bo", "Al", "Bo", "Cy"],
    HOUR * np.array([1, 3, 2, 7, 6, 8]),
    nodes=["Al", "Bo", "Cy", "Di"],
)

# %% mystnb={"figure": {"caption": "An arrow says by how many hours its tail is ahead of its head. Two triangles do not close, and the edge that they share is the wrong one.", "name": "fig-sync-clocks"}, "image": {"alt": "Four clocks joined by six arrows, each marked with a number of hours."}} tags=["remove-input"]
page.figure(plots.clocks(clocks))

# %% [markdown]
# :::{prf:definition} Angular synchronisation
# :label: def-sync-problem
#
# Each node has an unknown angle $\theta_i$, and each edge $i \to j$ a noisy **offset**
# $A_{ij} \approx \theta_i - \theta_j \pmod{2\pi}$. Find the angles, up to a rotation of them all.
#
# In **$k$-synchronisation** each node has $k$ angles, one for each *group*. An edge measures one
# group, and we are not told which.
# :::
#
# An edge $i \to j$ with offset $a$ says the same as an edge $j \to i$ with offset $-a$. So its
# orientation should carry no information. An offset of zero is a measurement like any other.
#
# We score an estimate $r$ as the thesis's appendix does:
#
# $$
# \operatorname{MSE}(r, \theta) = 4 \Big(1 - \Big|\frac1n \sum_j e^{\mathrm i (r_j - \theta_j)}\Big|\Big).
# $$ (eq-sync-mse)
#
# It is 0 for a perfect answer and near 4 for a random one. Small errors give twice their variance
# ({ref}`ex-sync-mse`). For $k > 1$ it is the mean over the best pairing of the groups.
#
# ## The method
#
# ### The spectral start
#
# Put each offset on the unit circle: $H_{ij} = e^{\mathrm i A_{ij}}$ and $H_{ji} = e^{-\mathrm i A_{ij}}$
# for each edge, and 0 elsewhere. This matrix is Hermitian.
#
# :::{prf:proposition} Exact offsets
# :label: prop-sync-exact
#
# If the graph is connected and every offset is exact, the phases of the top eigenvector of $H$ are the
# true angles, up to a rotation.
# :::
#
# Let $Z$ be the diagonal matrix of the $e^{\mathrm i\theta_j}$, and $G$ the graph's symmetric 0/1 adjacency
# matrix. Then $H = Z G Z^*$. The top eigenvector $v$ of $G$ is positive, by the Perron–Frobenius
# theorem, and that of $H$ is $Zv$. The same holds if each row is first divided by its degree.


# %% tags=["nbval-check-output"]
def hours(angles):
    return (((angles - angles[0]) / HOUR + 1e-9) % 12).round(1)


A = clocks.adjacency.toarray()
H = np.exp(1j * (A - A.T)) * (A + A.T > 0)
print("from scratch", hours(np.angle(np.linalg.eigh(H)[1][:, -1])))
print("library     ", hours(SpectralSync().fit_predict(clocks).to_numpy()))

# %% [markdown]
# The wrong edge has pulled both of its ends by most of an hour. An eigenvector averages, and an average
# listens to every outlier.
#
# ### The network
#
# GNNSync gives the spectral angles to DIMPA ({prf:ref}`def-dimpa`) as features, with the offsets as edge
# weights. A sigmoid turns each node's embedding $z_i$ into a first angle, and $\Gamma = 5$ **projected
# steps** refine it:
#
# $$
# r_i^{(0)} = 2\pi\, \sigma(z_i \cdot a + b), \qquad
# r \leftarrow \arg\big(\alpha\, e^{\mathrm i r} + H e^{\mathrm i r}\big), \quad \alpha = 1.
# $$ (eq-sync-steps)
#
# Neighbour $j$ *votes* that $\theta_i$ is $r_j + A_{ij}$. A step moves each node to the circular mean of its
# votes and of its own angle. For $k > 1$, each group has its own $a$ and $b$ and its own columns of the
# embedding, and all share $H$.
#
# ### Two losses
#
# An edge's **residual** $M_{ij}$ is the distance round the circle from $A_{ij}$ to $r_i - r_j$, in the group
# that fits it best. Neither loss needs any true angle.
#
# - The **upset loss** is the mean residual.
# - The **cycle loss** divides each offset by $1 + M_{ij}$, and rescales them all to keep their sum. It is the mean
#   distance by which the triangles within one group then fail to close.
#
# At the true hours only the wrong edge has a residual, of 4 hours. So the upset loss is $4/6$ of an hour.

# %% tags=["nbval-check-output"]
true_hours = HOUR * torch.tensor([[0.0, 1, 3, 7]])
upset = SyncLoss(read_offsets(clocks)[1])
print(f"{upset(true_hours) / HOUR:.3f} hours")

# %% [markdown]
# ### Random measurements
#
# An **outlier model** measures the edges of a random graph. Each offset is exact with probability $1 - \eta$,
# and otherwise uniform on the circle.
#
# | Model | Graph | Option | True angles, modulo $2\pi$ |
# |---|---|---|---|
# | ERO | Each pair is joined with probability $p$ | 1 | Gamma, with shape ½ and scale $2\pi$ |
# | BAO | Each new node joins $\lceil np/2 \rceil$ others, chosen by degree | 2 | Normal about $\pi$, with a covariance of rank one |
# | RGGO | Points of the unit square are joined within a distance of $2p$ | 3 | Independent normal about $\pi$, with variance 1 |
# | | | 4 | Six independent blocks of option 2 |

# %% tags=["nbval-check-output"]
graph, truth = outlier_model(200, p=0.2, noise=0.5, angles="normal", random_state=seed)
network = GNNSync(
    n_init=1, max_epochs=200, device=device, progress=False, random_state=seed
)
print(f"GNNSync      MSE {angular_mse(truth, network.fit_predict(graph)):.1f}")
print(f"SpectralSync MSE {angular_mse(truth, SpectralSync().fit_predict(graph)):.1f}")

# %% [markdown]
# ### The baselines
#
# :::{table} The thesis's baselines. Only the first two and the last apply when $k > 1$.
# :name: tab-sync-baselines
#
# | Name | In the library | Does |
# |---|---|---|
# | Spectral | `SpectralSync(normalized=False)` | Takes the phases of the top $k$ eigenvectors of $H$ |
# | Spectral_RN | `SpectralSync()` | The same, with each row divided by its degree |
# | GPM | `PowerSync()` | Repeats projected steps from Spectral until they settle |
# | TranSync | `TranSync()` | Repeats Spectral_RN, with each edge weighted by the inverse of its residual |
# | CEMP_GCW | `CycleSync()` | Trusts an edge as far as its triangles close, and weights Spectral_RN by that |
# | CEMP_MST | `CycleSync(tree=True)` | Follows the most trusted spanning tree |
# | TAS | `TrimmedSync(trim=0)` | From equal angles, turns each node by its mean residual, 50 times |
# | Trivial | `TrivialSync()` | Makes all angles equal |
# :::
#
# In the code released with the thesis, four of these have faults. TranSync and CEMP_GCW put their weights on the
# wrong edges. Both forms of CEMP reduce a triangle's sum modulo 2 in place of $2\pi$. TAS stores complex
# numbers as real ones, and counts unjoined pairs as offsets of zero. We run all four as they are meant.
#
# (sync-reproduction)=
# ## Do the printed results reproduce?
#
# ### The protocol
#
# | | Outlier models, $n = 360$ | Maps |
# |---|---|---|
# | Runs in the thesis | 5 graphs × 2, for each setting and option | 5 draws × 2 |
# | Runs here, $k = 1$ | One graph for each setting and option | 3 draws |
# | Runs here, $k > 1$ | The same, for options 1 and 2; for $k > 2$, at three noise levels | |
#
# So each point of a curve is a mean over the options, and its band is their standard deviation. GNNSync has 8 channels
# for each group and direction, and is trained by plain gradient descent at a rate of 0.005. For $k = 1$ it runs 1,000
# epochs on the upset loss; for $k > 1$ it stops after 200 with no progress.
#
# ### Sensor localisation
#
# The thesis prints numbers for one task only. Each of 1,097 US cities, or of 426 points that spell "PACM", has a
# **patch** of its 50 nearest points. A patch gets Gaussian noise of $\eta$ times the map's spread, and is turned by an
# unknown angle. Two patches that share six points give an offset, by the rotation that fits those points best.
#
# We synchronise, turn the patches back, and average each point's copies. The **average normalised error** (ANE) is the
# root mean square error of the points, over their spread about the centre.

# %% tags=["remove-cell"]
page.numbers(**quoted.numbers(study))

# %% mystnb={"figure": {"caption": "The thesis's Figures 6.1 and E.14 to E.23, for option 1 and one draw. All three methods recover both maps, and GNNSync is the least exact at low noise. At high noise, which is best varies from draw to draw.", "name": "fig-sync-maps"}, "image": {"alt": "Twelve scatter plots of the US cities and of the letters PACM, with recovered points close to the true ones."}} tags=["remove-input"]
page.rendering("maps", seed=seed, device=device)

# %% tags=["remove-input"]
page.table(
    tables.headline(study),
    "tab-sync-headline",
    "The thesis's Tables E.1 and E.3 at three noise levels: the MSE of the angles, "
    "as a mean over the four options. Our value stands over the printed one, which "
    "is in italics.",
    "maps",
)

# %% [markdown]
# GNNSync, the two spectral methods and GPM come out much as printed. GNNSync is a little ahead of the other three at high noise, and is
# the only one that errs when there is none.
#
# The four corrected baselines do not agree with print, and that changes the outcome. CEMP_GCW and TranSync were among the worst, and are
# now the best: from $\eta = 0.05$ on, both have a lower MSE than GNNSync.
#
# In the full tables, a ✗ marks a pair that disagrees by the {doc}`scorecard's rule </book/scorecard>`. Their options 2 and 3 are
# swapped against the thesis's text, as Trivial shows: independent normal angles give it $4 - 4e^{-1/2} = 1.57$.

# %% mystnb={"code_prompt_show": "Show the MSE on the US cities", "code_prompt_hide": "Hide the MSE on the US cities"} tags=["remove-input", "hide-output"]
page.table(
    tables.printed(study, "Tab. E.1"),
    "tab-sync-e1",
    "The thesis's Table E.1: MSE on the US cities.",
    "maps",
)

# %% mystnb={"code_prompt_show": "Show the ANE on the US cities", "code_prompt_hide": "Hide the ANE on the US cities"} tags=["remove-input", "hide-output"]
page.table(
    tables.printed(study, "Tab. E.2"),
    "tab-sync-e2",
    "The thesis's Table E.2: ANE on the US cities.",
    "maps",
)

# %% mystnb={"code_prompt_show": "Show the MSE on PACM", "code_prompt_hide": "Hide the MSE on PACM"} tags=["remove-input", "hide-output"]
page.table(
    tables.printed(study, "Tab. E.3"),
    "tab-sync-e3",
    "The thesis's Table E.3: MSE on PACM.",
    "maps",
)

# %% mystnb={"code_prompt_show": "Show the ANE on PACM", "code_prompt_hide": "Hide the ANE on PACM"} tags=["remove-input", "hide-output"]
page.table(
    tables.printed(study, "Tab. E.4"),
    "tab-sync-e4",
    "The thesis's Table E.4: ANE on PACM.",
    "maps",
)

# %% [markdown]
# ### Outlier models

# %% mystnb={"figure": {"caption": "The thesis's Figures 6.3 and E.2 to E.4. On average GNNSync leads from η = 0.5 to 0.8, most clearly on the sparsest geometric graphs. Below that the corrected TranSync is better, and at 0.9 equal angles are.", "name": "fig-sync-single"}, "image": {"alt": "Nine panels of MSE rising with the share of outliers, for GNNSync and eight baselines."}} tags=["remove-input"]
page.figure(plots.noise_curves(study, 1, ONE_GROUP), "single")

# %% [markdown]
# Over all these graphs GNNSync has a mean MSE of {glue:text}`sync_one_net:.2f`, against {glue:text}`sync_one_gpm:.2f` for GPM and {glue:text}`sync_one_spectral:.2f` for
# Spectral_RN. With several groups it is again ahead of both spectral methods, and the cycle loss is the best of the three on average,
# as the thesis says. Its error is large, though, even with no outliers at all.

# %% mystnb={"figure": {"caption": "The thesis's Figures 6.4 and E.5 to E.7: two groups. GNNSync is ahead of the spectral methods, which are often worse than equal angles.", "name": "fig-sync-two"}, "image": {"alt": "Nine panels of MSE against the share of outliers, for three forms of GNNSync and three baselines."}} tags=["remove-input"]
several = ["Spectral", "Spectral_RN", "Trivial", *LOSSES]
page.figure(plots.noise_curves(study, 2, several), "several")

# %% mystnb={"figure": {"caption": "The thesis's Figures E.8 to E.10: three groups. On average, no method is far ahead of equal angles.", "name": "fig-sync-three"}, "image": {"alt": "Nine panels of MSE against the share of outliers, for three groups."}, "code_prompt_show": "Show three groups", "code_prompt_hide": "Hide three groups"} tags=["remove-input", "hide-output"]
page.figure(plots.noise_curves(study, 3, several), "several")

# %% mystnb={"figure": {"caption": "The thesis's Figures E.11 to E.13: four groups. On average, no method is far ahead of equal angles.", "name": "fig-sync-four"}, "image": {"alt": "Nine panels of MSE against the share of outliers, for four groups."}, "code_prompt_show": "Show four groups", "code_prompt_hide": "Hide four groups"} tags=["remove-input", "hide-output"]
page.figure(plots.noise_curves(study, 4, several), "several")

# %% [markdown]
# ### Ablations
#
# The plots of the thesis print no values, so we put each claim of its text to a test. The ablations use every second noise level, and
# options 1 and 2; the comparison of inputs uses option 1.

# %% mystnb={"figure": {"caption": "The thesis's Figures E.24, E.25 and E.29, on ERO. For two groups the loss is the cycle loss, plus τ times the upset loss. \"Refined\" means that the five steps come after training.", "name": "fig-sync-ablations"}, "image": {"alt": "Nine panels of MSE against the share of outliers, for variants of GNNSync."}, "code_prompt_show": "Show the ablations", "code_prompt_hide": "Hide the ablations"} tags=["remove-input", "hide-output"]
page.figure(plots.ablations(study), "ablation")

# %% mystnb={"figure": {"caption": "The thesis's Figures E.26 to E.28: how far GNNSync lowers the error of the baseline that gives it its features. It mostly gains at high noise, but can spoil the angles of TranSync and CEMP.", "name": "fig-sync-inputs"}, "image": {"alt": "Nine panels of the fall in MSE against the share of outliers, for seven baselines."}, "code_prompt_show": "Show the gains over each input", "code_prompt_hide": "Hide the gains over each input"} tags=["remove-input", "hide-output"]
page.figure(plots.inputs(study), "inputs")

# %% mystnb={"figure": {"caption": "The thesis's Figure E.30: the baselines after five projected steps. TAS, which starts from equal angles, is then level with GNNSync.", "name": "fig-sync-refined"}, "image": {"alt": "Three panels of MSE against the share of outliers, for GNNSync and seven refined baselines."}, "code_prompt_show": "Show the refined baselines", "code_prompt_hide": "Hide the refined baselines"} tags=["remove-input", "hide-output"]
refined = [f"{name}, refined" for name in ONE_GROUP[:7]]
page.figure(plots.noise_curves(study, 1, [*refined, "GNNSync"], only="ERO"), "single")

# %% mystnb={"figure": {"caption": "The thesis's Figure E.31: the same for two groups.", "name": "fig-sync-refined-two"}, "image": {"alt": "Three panels of MSE against the share of outliers, for GNNSync and two refined baselines."}, "code_prompt_show": "Show the same for two groups", "code_prompt_hide": "Hide the same for two groups"} tags=["remove-input", "hide-output"]
refined = [*refined[:2], "GNNSync-cycle"]
page.figure(plots.noise_curves(study, 2, refined, only="ERO"), "several")

# %% mystnb={"code_prompt_show": "Show the claims and their tests", "code_prompt_hide": "Hide the claims and their tests"} tags=["remove-input", "hide-output"]
page.table(
    claims_table(claims.claims(study)),
    "tab-sync-claims",
    "The claims about the figures. A value with ± is GNNSync's lead: the mean of "
    "the rival's error less its own, over graphs, with the half-width of its 95% "
    "interval. Where there are several rivals, the closest is shown. ANE is after "
    "alignment by the circular mean.",
    "single",
)

# %% [markdown]
# Most claims hold. The projected steps matter a great deal, a separate $H$ for each group does harm, and training $\alpha$ changes nothing. But it
# makes no clear difference whether the steps come during training or after it. The mixtures of the losses just miss our bound for "matters little",
# with an interval that includes 0.
#
# Two other claims fail. On the noisy maps, GNNSync is no more robust than the corrected TranSync and CEMP_GCW. And TAS is level with it once given the same five
# steps. TAS is the one baseline that starts from equal angles, which is a clue.
#
# ### Where we differ from the text, and from the authors' code
#
# - The losses are those of the code. The text's upset loss is $\lVert M \rVert_F$ over the number of edges. The code's cycle loss divides by the
#   number of all triangles, where the text counts those within each group.
# - The code scores both $r$ and $-r$ against the truth, and keeps the better. We score $r$.
# - The code's trainable $\alpha$ is replaced by a copy in every pass, so the optimiser never moves it. Ours is trained.
# - Our CEMP_GCW adds $10^{-6}$ to each weight. Without that, rounding cuts a sparse graph into pieces.
#
# (sync-fair-test)=
# ## Do they survive a fair test?
#
# ### The orientation gives the answer away
#
# The thesis says that each edge's orientation is random. Its generator, like its appendix, keeps whichever direction has a positive offset before
# the reduction modulo $2\pi$. So a true edge points from the larger angle to the smaller, and an outlier from the lower index to the higher.

# %%
settings = {"n_nodes": 360, "p": 0.15, "noise": 0.3, "random_state": seed}
orientations = {
    "the thesis's orientation": outlier_model(**settings, leak=True),
    "random orientation": outlier_model(**settings),
}

# %% mystnb={"figure": {"caption": "The same measurements, oriented in two ways. In the thesis's, counting a node's edges nearly gives its angle, without reading one offset.", "name": "fig-sync-leak"}, "image": {"alt": "Two scatter plots of net degree against true angle: a rising band, and a shapeless cloud."}} tags=["remove-input"]
page.figure(plots.leak(orientations))

# %% [markdown]
# A directed network can see this, and a method that uses only $H$ cannot. Used on purpose, the leak solves the problem outright
# ({ref}`ex-sync-leak`). So we ran GNNSync again on the same measurements, with a coin for each orientation.

# %% tags=["remove-input"]
page.table(
    tables.orientation(study),
    "tab-sync-orientation",
    "The mean MSE under each orientation, and the change with the half-width of its"
    " 95% interval. The rows on uniform angles, and the network trained with Adam, "
    "are explained below.",
    "single",
)

# %% [markdown]
# The leak is real, but GNNSync does not profit from it: a random orientation is never clearly worse. Its lead has another source.
#
# ### What does the training add?
#
# Two controls take the network apart. One is GNNSync with its random initial weights. The other has no network: it takes the five projected steps
# from equal angles.

# %% mystnb={"figure": {"caption": "GNNSync, its untrained self and five steps from equal angles give nearly the same curve.", "name": "fig-sync-controls"}, "image": {"alt": "Nine panels in which three curves lie on top of each other, below that of GPM at high noise."}} tags=["remove-input"]
controls = ["GPM", "Trivial", "GNNSync, fair", "untrained", "Trivial, refined"]
page.figure(plots.noise_curves(study, 1, controls), "single")

# %% [markdown]
# With 95% intervals, the gain in mean MSE from training is {glue:text}`sync_training`, and that of the whole network over the five steps alone is {glue:text}`sync_network`. For $k > 1$, training on the cycle
# loss gains {glue:text}`sync_cycle_training`. So the loss that the thesis recommends wins by leaving the network almost as it was.
#
# Why should five steps from equal angles beat the same steps run to the end, which is GPM? Let $m$ be the mean of the $e^{\mathrm i\theta_j}$. At a node of
# degree $d$, the first step adds up
#
# $$
# \sum_j H_{ij} \approx (1 - \eta)\, d\, \bar m\, e^{\mathrm i\theta_i} + \text{noise of size } \sqrt d.
# $$ (eq-sync-first-step)
#
# If $m$ is not small, one step already points at the truth. Further steps fit the outliers, and forget the start. All four of the thesis's options have
# bunched angles: by {eq}`eq-sync-mse`, Trivial's mean error of {glue:text}`sync_one_trivial:.1f` is $4(1 - |m|)$. An untrained sigmoid gives bunched angles too.
#
# That is a useful prior where it holds. But nothing makes it hold for the patches of a map, or for clocks that were never set. So we repeat the experiment with
# angles that are uniform on the circle.

# %% mystnb={"figure": {"caption": "Uniform true angles, with one graph for each point. GNNSync falls behind the spectral angles that it is given, and on the sparsest geometric graphs it can fail with no outliers at all.", "name": "fig-sync-uniform"}, "image": {"alt": "Nine panels of MSE against the share of outliers, with GNNSync mostly highest and RobustSync lowest."}} tags=["remove-input"]
shown = ["Spectral_RN", "TranSync", "GNNSync, fair", "GNNSync-Adam, fair", "RobustSync"]
page.figure(plots.noise_curves(study, 1, shown, "uniform"), "uniform")

# %% [markdown]
# The lead turns into a deficit: {glue:text}`sync_uniform_fair:.2f` against {glue:text}`sync_uniform_spectral:.2f` for Spectral_RN. Here training does help, as the untrained network has
# {glue:text}`sync_uniform_untrained:.2f`. Adam at a rate of 0.01 trains it better, to {glue:text}`sync_uniform_adam:.2f`, and is the library's default. It is still behind its own input.
#
# ### The maps, aligned by the circular mean
#
# Before it draws a map, the thesis removes the common rotation by the plain mean of the differences $(r_i - \theta_i) \bmod 2\pi$. If these lie on both sides of
# 0, the mean of 0.01 and 6.27 is $\pi$, and the map comes out upside down. The **circular mean**, $\arg \sum_i e^{\mathrm i (r_i - \theta_i)}$, has no such seam. Whether
# a run meets the seam is luck, which would explain a printed ANE of 0.72 ± 1.38 beside an MSE of 0.003.
#
# The code's fit of two patches may also choose a mirror image, and then reads a meaningless angle from it. The fair test allows only rotations, and orients the
# edges at random.

# %% tags=["remove-input"]
page.table(
    tables.fair_maps(study),
    "tab-sync-fair-maps",
    "Mean errors over both maps, all noise levels and options, on the first draw. "
    '"As printed" is our run of the thesis\'s protocol. The best is in bold.',
    "maps",
)

# %% [markdown]
# The plain mean inflates the ANE of several baselines, and hardly that of GNNSync. In the fair test, GNNSync's maps are on average less accurate than
# those of the spectral methods: it is ahead of them at the highest noise, but errs even at the lowest.
#
# (sync-ours)=
# ## Can we do better?
#
# The method of this section is ours, not the thesis's.
#
# ### The mode of the votes
#
# A projected step takes the *mean* of a node's votes. But the true votes agree with each other, and the outliers agree with nothing. Ten equal votes stand out
# among forty scattered ones, however little they move the mean.

# %% tags=["nbval-check-output"]
rng = np.random.default_rng(seed)
votes = np.r_[rng.normal(2, 0.05, 10), rng.uniform(0, 2 * np.pi, 40)]
support = np.exp(100 * (np.cos(votes[:, None] - votes) - 1)).sum(axis=1)
mean, mode = np.angle(np.exp(1j * votes).sum()), votes[support.argmax()]
print(f"mean {mean:.1f}, mode {mode:.1f}")

# %% mystnb={"figure": {"caption": "Fifty votes, of which ten are true. A wide kernel gives a broad hill near their mean; a narrow one finds the true votes.", "name": "fig-sync-votes"}, "image": {"alt": "A broad curve and a spiky curve over fifty tick marks; the tallest spike is at the true angle."}} tags=["remove-input"]
page.figure(plots.votes(votes, 2))

# %% [markdown]
# `RobustSync` makes this a model. An edge measures group $l$ with probability $\pi_l$, with von Mises noise of concentration $\kappa$, or else it is an outlier.
# Relative to a uniform offset, its likelihood is
#
# $$
# f_{ij} = 1 - \sum_l \pi_l + \sum_l \pi_l\, \frac{\exp\big(\kappa \cos(r_{il} - r_{jl} - A_{ij})\big)}{I_0(\kappa)}.
# $$ (eq-sync-mixture)
#
# 1. **Start** from the spectral angles. For $k > 1$ the eigenvectors blend the groups, so first rotate them until their entries are as even in size as can be.
# 2. **Vote.** Each node in turn moves to the vote with the highest $\sum_j \log f_{ij}$. Over 200 sweeps the kernel narrows from $\kappa = 10$ to 500, and a little
#    chance in the choice lets nodes escape a wrong consensus.
# 3. **Settle.** Fit $\kappa$, the $\pi_l$ and the angles by expectation-maximisation. The kernel ends at the noise level that the residuals show.
# 4. **Choose.** Do the same from a spectral start weighted by triangles, if the graph has enough. Try each start without step 2 as well. Keep the likeliest result.
#
# Any node can fit one edge exactly, so steps 3 and 4 charge each node for that freedom. Without the charge, an ever narrower kernel would always look better.
#
# The lesson of the fair test gives one more start. If the mean of $\cos A_{ij}$ is clearly positive, the angles are bunched, and the votes also begin from equal angles.
# If no fit is then likelier than pure noise, the answer is an average over the sweeps. Without this start, the method lost to GNNSync at high noise on the graphs of
# {numref}`fig-sync-controls`, so its win there is not a blind test. All constants were chosen on other random graphs than those reported.

# %% tags=["nbval-check-output"]
robust = RobustSync(progress=False, random_state=seed).fit(clocks)
print(hours(robust.angles_.to_numpy()))
print("outliers:", list(robust.groups_.index[robust.groups_ < 0]))

# %% [markdown]
# ### When most measurements are wrong

# %% tags=["remove-input"]
page.table(
    tables.hard(study),
    "tab-sync-hard",
    "Mean MSE on ten ERO graphs with n = 360 and uniform angles. A node has about "
    "11 true edges in 54 in the denser model, and 5 in 18 in the sparser.",
    "hard",
)

# %% [markdown]
# What is left in the sparser model is close to unavoidable. About 3% of its nodes have fewer than two true edges, so nothing marks their true vote, and that alone
# costs about 0.1.
#
# For two groups the gain is large too. Up to $\eta = 0.5$, the mean MSE is {glue:text}`sync_two_ours:.2f`, against {glue:text}`sync_two_best:.2f` for the best of GNNSync's three losses.

# %% mystnb={"figure": {"caption": "Two groups, with the thesis's angles and random orientations. RobustSync is nearly exact until too few true edges are left. The sparsest geometric graphs have too few from the start.", "name": "fig-sync-ours"}, "image": {"alt": "Nine panels of MSE against the share of outliers, with RobustSync near zero in most."}} tags=["remove-input"]
shown = ["Spectral_RN", "Trivial", "GNNSync-cycle, fair", "RobustSync"]
page.figure(plots.noise_curves(study, 2, shown), "several")

# %% tags=["remove-input"]
page.table(
    tables.overview(study),
    "tab-sync-overview",
    "Mean MSE over all models, densities and noise levels; the first four columns "
    "have the thesis's angles. The trained networks have the thesis's orientation. "
    '"TAS, trimmed" leaves out a quarter of the residuals at each end. The best is '
    "in bold.",
    "several",
)

# %% [markdown]
# ### When none is wrong
#
# A robust method usually pays for its caution when the noise is mild and Gaussian. Here the fitted share of outliers then falls towards 0, all weights become equal,
# and the result is the least-squares one.

# %% tags=["remove-input"]
page.table(
    tables.gaussian(study),
    "tab-sync-gaussian",
    "Mean MSE on ten graphs with p = 0.05 and uniform angles, no outliers, and "
    "Gaussian noise of standard deviation σ on every offset.",
    "gaussian",
)

# %% [markdown]
# RobustSync loses nothing to the spectral method, while TranSync and CEMP nearly always do. The maps are not drawn from its model, as an offset's noise there depends on the overlap of
# two patches. Its MSE on them is {glue:text}`sync_maps_ours:.3f`, against {glue:text}`sync_maps_cemp:.3f` for CEMP_GCW and {glue:text}`sync_maps_net:.3f` for GNNSync ({numref}`tab-sync-fair-maps`).
#
# ## Limits and summary
#
# - GNNSync's numbers reproduce, and so does its lead at high noise on the thesis's models.
# - That lead is the effect of five projected steps from bunched angles. It does not need the training, and it reverses on uniform angles.
# - The thesis's edge orientations give the answer away, but GNNSync does not use them.
# - Once corrected, TranSync and CEMP beat GNNSync on the maps, and at low noise.
# - `RobustSync` has the lowest mean error in every family of outlier models, but these are its own model. On the maps it is only level with the best baselines.
# - All noise here is synthetic, outliers are independent and uniform, and every method was given $k$. Outliers that agree with each other would look like a further group.
#
# {doc}`/book/using` turns these findings into advice for your own measurements.
#
# ## Exercises
#
# ```{exercise}
# :label: ex-sync-mse
#
# Let the errors $\delta_j = r_j - \theta_j$ be small, apart from a common rotation. Show that {eq}`eq-sync-mse` is about twice their variance. What is it if a share $q$ of the
# nodes get random angles, and the rest are exact?
# ```
#
# ```{solution} ex-sync-mse
# :class: dropdown
#
# A rotation does not change the modulus, so take the mean error to be 0. Then the mean of $e^{\mathrm i\delta_j}$ is about $1 - \operatorname{var}(\delta)/2$, and the MSE is about
# $2 \operatorname{var}(\delta)$. Random angles add nothing to the mean, which is then $1 - q$, and the MSE is $4q$.
# ```
#
# ```{exercise}
# :label: ex-sync-leak
#
# In the thesis's orientation, which edges can never be outliers? Use that to synchronise a graph with 90% outliers.
# ```
#
# ```{solution-start} ex-sync-leak
# :class: dropdown
# ```
#
# An outlier always points to the higher index, so every edge below the diagonal is true. Keep only those.

# %% tags=["nbval-check-output"]
for leak in (True, False):
    graph, truth = outlier_model(360, p=0.8, noise=0.9, leak=leak, random_state=seed)
    angles = SpectralSync().fit_predict(sparse.tril(graph.adjacency))
    print(f"leak={leak}: MSE {angular_mse(truth, angles):.1f}")

# %% [markdown]
# ```{solution-end}
# ```
#
# ```{exercise}
# :label: ex-sync-groups
#
# Every method here must be told $k$. Draw a graph with two groups, and fit `RobustSync` with one, two and three. Can its `evidence_` choose? What happens as the groups' angles
# become alike?
# ```
#
# ```{solution-start} ex-sync-groups
# :class: dropdown
# ```
#
# With too few groups, a whole group is taken for outliers. A spare one explains a few outliers, and pays for $n$ more angles. So the evidence peaks at the true number. The
# second question is open: try `angles="correlated"`, and some `jitter`.

# %% tags=["nbval-check-output"]
graph, _ = outlier_model(120, p=0.4, noise=0.2, n_groups=2, random_state=seed)
fits = {
    k: RobustSync(k, progress=False, random_state=seed).fit(graph) for k in (1, 2, 3)
}
print("chosen:", max(fits, key=lambda k: fits[k].evidence_))

# %% [markdown]
# ```{solution-end}
# ```
#
# ## Provenance

# %% tags=["remove-input"]
page.provenance()
