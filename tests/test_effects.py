"""estimate_effects and its display, against planted effects, shuffled labels and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from sklearn_ftm import GibbsLDA, name_topics

pytest.importorskip("formulaic")
pytest.importorskip("statsmodels")

import statsmodels.formula.api as smf

from sklearn_ftm.effects import estimate_effects
from sklearn_ftm.effects._regression import ClusterJackknife


def known(n_topics, alpha=0.5, order=slice(None)):
    """A model whose topics have one word each, so that every token's topic is known."""
    return GibbsLDA._from_topics(np.eye(n_topics)[order] + 1e-9, alpha, np.ones(n_topics))


def effect(model, X, x, **options):
    table = estimate_effects(model, X, {"x": x}, "x", **options)
    return table[table["term"] == "x"].set_index("topic")


def misses(table, truth=0):
    return ((table["lower"] > truth) | (table["upper"] < truth)).mean()


@pytest.fixture(scope="module")
def study():
    """Topic 0 peaks in 2000, and is 10 points higher in party b."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"year": rng.integers(1980, 2021, 600), "party": ["a", "b", "c"] * 200})
    share = 0.6 - ((data["year"] - 2000) / 30) ** 2 + 0.1 * (data["party"] == "b")
    return rng.multinomial(50, np.c_[share, 1 - share]), data


@pytest.mark.parametrize("cluster", [None, "year"])
def test_the_table_equals_statsmodels_on_known_shares(study, cluster):
    X, data = study
    model = name_topics(known(2), {0: "War"})
    table = estimate_effects(model, X, data.set_axis(data.index[::-1]), "~ party", cluster=cluster)
    assert " ".join(table) == "topic term estimate std_error lower upper name"
    assert table["name"].tolist() == ["War"] * 3 + ["Topic 1"] * 3
    plain = smf.ols("y ~ party", data.assign(y=X[:, 0] / 50)).fit()
    options = (
        {"cov_type": "cluster-crv3", "groups": data["year"]} if cluster else {"cov_type": "HC3"}
    )
    robust = plain.get_robustcov_results(**options)
    assert table["term"][:3].tolist() == list(plain.params.index)
    assert_allclose(table["estimate"][:3], plain.params, atol=1e-6)
    units = (data["year"] if cluster else data.index).to_numpy()
    mates = (units[:, None] == units) & ~np.eye(600, dtype=bool)
    shared = np.outer(plain.resid, plain.resid)[mates].mean() if cluster else 0
    solver = np.linalg.pinv(plain.model.exog)
    classical = np.diag(solver @ (plain.scale * np.eye(600) + shared * mates) @ solver.T) ** 0.5
    assert_allclose(table["std_error"][:3], np.maximum(robust.bse, classical), atol=1e-6)


def test_a_planted_effect_is_covered_and_not_shrunk_in_five_tokens():
    rng, x = np.random.default_rng(0), np.arange(2000) % 2
    shapes = np.where(x[:, None], [1, 0.2, 0.8], [0.2, 1, 0.8])
    X = rng.multinomial(5, [rng.dirichlet(row) for row in shapes])
    table = effect(known(3, alpha=0.7), X, x)
    assert misses(table, [0.4, -0.4, 0]) == 0
    assert table["std_error"].max() < 0.02


@pytest.mark.parametrize(
    ("n_units", "size", "n_labelled", "alphas", "least"),
    [
        (200, 1, 100, (0.5, 0.5), 0.03),
        (16, 10, 8, (0.5, 0.5), 0.02),
        (200, 1, 40, (3, 50), 0.03),
        (200, 1, 10, (0.02, 0.02), 0),
        (30, 5, 3, (0.1, 0.1), 0),
    ],
    ids=["halves", "clusters", "unequal spread", "small group", "small group of clusters"],
)
def test_a_label_without_effect_is_significant_one_time_in_twenty(
    n_units, size, n_labelled, alphas, least
):
    rng, units = np.random.default_rng(0), np.arange(n_units * size) // size
    shares = [rng.dirichlet(np.full(300, alphas[n >= n_labelled])) for n in range(n_units)]
    X = rng.multinomial(3000, np.array(shares)[units])
    table = effect(known(300), X, 1 * (units < n_labelled), cluster=units if size > 1 else None)
    assert least <= misses(table) < 0.085


def test_every_model_finds_the_groups_topic(make_model):
    x = np.arange(40) % 2
    X = np.random.default_rng(0).poisson(np.where(x[:, None], [9, 9, 0, 0], [0, 0, 9, 9]))
    model = make_model(2, max_iter=30).fit(X)
    assert effect(model, X, x)["lower"][model.components_[:, 0].argmax()] > 0.9


def test_fits_are_matched_and_their_disagreement_widens_the_interval(study):
    X, x = np.c_[study[0], np.ones(600, int)], 1 * (study[1]["party"] == "b")
    alone = effect(known(3), X, x)
    same = effect([known(3), known(3, order=[2, 0, 1])], X, x)
    assert_allclose(same[["estimate", "lower"]], alone[["estimate", "lower"]], atol=1e-6)
    merged = GibbsLDA._from_topics(np.array([[3, 2, 1e-9], [1e-9, 1e-9, 1]]), 0.5, np.ones(3))
    pooled, other = effect([known(3), merged], X, x), effect(merged, X, x)
    assert pooled["n_fits"].tolist() == [2, 1, 2]
    both = pd.DataFrame([alone.loc[0], other.loc[0]])
    variance = (both["std_error"] ** 2).mean() + 1.5 * both["estimate"].var()
    assert_allclose(pooled["estimate"][0], both["estimate"].mean())
    assert_allclose(pooled["std_error"][0] ** 2, variance)


def test_empty_documents_and_missing_values_keep_the_rows_aligned(study):
    X, data = study[0].copy(), study[1].assign(unused=np.nan)
    expected = estimate_effects(known(2), X[3:], data[3:], "party + bs(year, df=4)", cluster="year")
    X[0], data.loc[0, "party"], data.loc[1, "party"], data.loc[2, "year"] = 0, "z", None, np.nan
    data["party"] = data["party"].astype("category")
    with pytest.warns(UserWarning, match="2 of 600 documents are left out"):
        table = estimate_effects(known(2), X, data, "party + bs(year, df=4)", cluster="year")
    pd.testing.assert_frame_equal(table, expected)


@pytest.mark.parametrize("form", [pd.Series, lambda d: d.dt.date, lambda d: d.dt.to_period("Y")])
def test_dates_count_in_years_and_pandas_strings_are_groups(study, form):
    X, data = study
    dates = pd.to_datetime(data["year"].astype(str), format="%Y")
    typed = data.convert_dtypes().assign(year=form(dates))
    tables = [estimate_effects(known(2), X, each, "party + year") for each in (data, typed)]
    pd.testing.assert_frame_equal(*tables)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("year ~ party", {}, "right-hand side"),
        ("age", {}, "cannot be used.*age"),
        ("year + I(2 * year)", {}, "cannot be told apart"),
        ("I(1 / (year - 2000))", {}, "infinite"),
        ("party", {"cluster": "party"}, "single cluster"),
        ("party", {"cluster": [1] * 600}, "two clusters"),
        ("party", {"cluster": "author"}, "no such column"),
        ("x", {"data": {"x": [1] + [0] * 599}}, "single document"),
        ("x", {"data": {"x": ["a"] * 600}}, "do not vary"),
        ("x", {"data": {"x": [0, 1]}}, "600 documents"),
    ],
)
def test_what_cannot_be_estimated_is_refused(study, formula, options, message):
    with pytest.raises(ValueError, match=message):
        estimate_effects(known(2), study[0], formula=formula, **{"data": study[1], **options})


def test_the_display_draws_trends_and_differences(study):
    plot = pytest.importorskip("sklearn_ftm.plot")
    axes = pytest.importorskip("matplotlib.figure").Figure().subplots(1, 3)
    arguments = name_topics(known(2), {0: "War"}), *study, "party + year + I(year**2)"
    plot.EffectsDisplay.from_estimator(*arguments, "year", topics=[0], ax=axes[0])
    years, shares = axes[0].lines[0].get_data()
    assert_allclose(shares, 0.6 + 0.1 / 3 - ((years - 2000) / 30) ** 2, atol=0.015)
    assert axes[0].get_title("left") == "0: War"

    plot.EffectsDisplay.from_estimator(*arguments, "party", topics=[0], ax=axes[1:])
    row = estimate_effects(*arguments).query("term == 'party[T.b]'").iloc[0]
    assert axes[1].get_title("right") == "party: b minus a"
    assert_allclose(axes[1].collections[0].get_segments()[0][:, 0], [row["lower"], row["upper"]])
    with pytest.raises(ValueError, match="column must be one of"):
        plot.EffectsDisplay.from_estimator(*arguments)
    coded = {"party": np.arange(600) % 3}
    display = plot.EffectsDisplay.from_estimator(known(2), study[0], coded, "C(party)", ax=axes[1:])
    assert display.effects["term"][1] == "party: 2 minus 0"


def test_cluster_jackknife_is_that_of_refits():
    rng = np.random.default_rng(0)
    clusters = rng.permutation(np.repeat(range(6), [1, 2, 3, 9, 9, 16]))
    columns = [np.ones(40), rng.normal(size=40), clusters % 2]
    basis, outcome = np.linalg.qr(np.transpose(columns))[0], rng.random(40)
    whole = basis.T @ outcome
    others = [clusters != cluster for cluster in range(6)]
    shifts = np.array([np.linalg.lstsq(basis[i], outcome[i], 1e-8)[0] - whole for i in others])
    covariance = ClusterJackknife(basis, 3 * clusters).covariance(outcome - basis @ whole)
    assert covariance == pytest.approx(shifts.T @ shifts * 5 / 6)
