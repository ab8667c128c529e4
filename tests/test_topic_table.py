"""The topic table, and the names of topics."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_ftm import GibbsLDA, load, metrics, name_topics, save, topic_table

TEXTS = ["cat cat cat dog dog fox " * 5] * 15 + ["oak oak elm " * 10] * 5
LABELS = ["cat, dog, fox", "oak, elm"]


@pytest.fixture
def pipe():
    return make_pipeline(CountVectorizer(), GibbsLDA(2, max_iter=30, random_state=0)).fit(TEXTS)


def names(model):
    return topic_table(model, TEXTS)["name"].tolist()


def test_the_table_by_hand(pipe):
    pipe[-1].topic_frequency_, pipe[-1].topic_dominance_ = np.array([[0.75, 0.25], [0.9, 0.8]])
    pipe[-1].topic_stability_ = np.array([0.5, np.nan])
    table = topic_table(pipe, TEXTS, n_words=2)
    assert " ".join(table.reset_index()) == (
        "topic name words share frequency dominance coherence stability"
    )
    assert table["name"].tolist() == LABELS
    assert table["words"].tolist() == ["cat, dog", "oak, elm"]
    assert_allclose(table["share"], [0.75, 0.25], atol=1e-3)
    assert_array_equal(table["coherence"], metrics.coherence(pipe, TEXTS))
    assert_array_equal(
        table[["frequency", "dominance", "stability"]], [[0.75, 0.9, 0.5], [0.25, 0.8, np.nan]]
    )


def test_names_are_set_changed_and_removed(pipe):
    assert names(name_topics(pipe, ["Pets", "Trees"])) == ["Pets", "Trees"]
    assert names(name_topics(pipe, {np.int64(1): " Tall\ntrees"})) == ["Pets", "Tall trees"]
    by_name = topic_table(pipe, TEXTS)["name"].sort_values(ascending=False)
    assert names(name_topics(pipe, by_name)) == ["Pets", "Tall trees"]
    assert names(name_topics(pipe, [None, " "])) == LABELS


@pytest.mark.parametrize(
    "given", [["one"], "ab", {0: "New", 2: "x"}, {-1: "x"}, {"0": "x"}, {0: "New", 1: 7}]
)
def test_refused_names_change_nothing(pipe, given):
    name_topics(pipe, {0: "Pets"})
    with pytest.raises((ValueError, TypeError), match=r"topic|names"):
        name_topics(pipe, given)
    assert names(pipe) == ["Pets", LABELS[1]]


def test_names_outlast_saving_and_updates_but_not_a_fit(make_model, tmp_path):
    pipe = make_pipeline(CountVectorizer(), make_model(2)).fit(TEXTS)
    save(name_topics(pipe, {1: "Bäume 树"}), tmp_path / "model.npz")
    pipe = load(tmp_path / "model.npz")
    pipe[-1].partial_fit(pipe[0].transform(TEXTS))
    with pytest.raises(ValueError, match="no tokens"):
        pipe[-1].fit(np.zeros((1, 5)))
    assert names(pipe)[:2] == [LABELS[0], "Bäume 树"]
    assert names(pipe.fit(TEXTS))[:2] == LABELS


def test_every_figure_and_the_report_use_the_tables_names(pipe, tmp_path):
    plot = pytest.importorskip("sklearn_ftm.plot")
    from matplotlib.figure import Figure

    name_topics(pipe, {1: "Trees"})
    pipe[-1].topic_frequency_, pipe[-1].topic_dominance_ = np.array([[0.3, 0.01], [0.1, 0.8]])
    axes = Figure(figsize=(50, 5)).subplots(1, 5)
    plot.TopWordsDisplay.from_estimator(pipe, ax=axes[:2])
    plot.PresenceDisplay.from_estimator(pipe, TEXTS, ax=axes[2])
    plot.FrequencyDisplay.from_estimator(pipe, ax=axes[3])
    plot.GroupProportionsDisplay.from_estimator(pipe, TEXTS, ["a"] * 20, ax=axes[4])
    expected = ["0: cat, dog, fox", "1: Trees"]
    assert [ax.get_title("left") for ax in axes[:2]] == expected
    for texts in axes[2].texts, axes[3].texts, axes[4].get_yticklabels():
        assert sorted(text.get_text() for text in texts) == expected
    assert_allclose(axes[3].collections[0].get_offsets(), [[0.3, 0.1], [0.01, 0.8]])
    plot.write_report(pipe, TEXTS, tmp_path / "report.html")
    assert all(f">{each}</a>" in (tmp_path / "report.html").read_text("utf-8") for each in expected)


def test_frequency_and_dominance_of_every_model_reach_the_table(make_model):
    pipe = make_pipeline(CountVectorizer(), make_model(2)).fit(TEXTS)
    table = topic_table(pipe, TEXTS).set_index("name").loc[LABELS]
    assert_allclose(table[["frequency", "dominance"]], [[0.75, 1], [0.25, 1]], atol=0.1)
