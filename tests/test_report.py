"""What the report says about groups, trends, examples, stability and settings."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_ftm import GibbsLDA, __version__
from sklearn_ftm._reading._grouping import read_grouping
from sklearn_ftm._reading._means import group_means
from sklearn_ftm.text import TextVectorizer

plot = pytest.importorskip("sklearn_ftm.plot")

# The war is in 2002 alone, one of the years with the fewest documents.
YEARS = np.repeat(np.arange(1950, 2022), [6 if year == 52 else 8 for year in range(72)])
TEXTS = [
    ("iraq war " if year == 2002 else "tax jobs ") * 10
    + ("war " if year == 2002 else "tax ") * (row % 8)
    for row, year in enumerate(YEARS)
]
DAYS = pd.to_datetime(["2021-01-30", "2020-12-02", "2020-02-13"])


@pytest.fixture
def pipe():
    vectorizer = CountVectorizer(stop_words=["mallory"])
    prior = np.array([[0.01, 1e5, 1e5, 0.01], [1e5, 0.01, 0.01, 1e5]])  # iraq, jobs, tax, war
    model = GibbsLDA(2, alpha=0.01, topic_word_prior=prior, max_iter=30, random_state=17)
    return make_pipeline(vectorizer, model).fit(TEXTS)


@pytest.fixture
def report(pipe, tmp_path):
    def write(**options):
        """The page as plain text, and each topic's card."""
        plot.write_report(pipe, TEXTS, tmp_path / "report.html", **options)
        page = (tmp_path / "report.html").read_text("utf-8").split("</style>")[1]
        parts = [page, *re.findall(r"<article.*?</article>", page, re.DOTALL)]
        return [" ".join(re.sub("<[^>]*>", " ", part).split()) for part in parts]

    return write


@pytest.mark.parametrize("options", [{"groups": YEARS.astype(str)}, {"data": {"year": YEARS}}])
def test_a_trend_keeps_every_year(report, options):
    war = report(**options)[2]
    assert re.search(r"Strongest in 2002 (99|100)% \d+% to 100% n = 6 ", war)


def test_several_columns_with_sizes_and_gaps(report):
    data = pd.DataFrame({"year": np.where(YEARS == 1950, np.nan, YEARS), "late": YEARS > 2000})
    data["parity"] = np.arange(len(YEARS)) % 2
    page, _, war = report(data=data.set_axis(data.index[::-1]))
    assert "Left out for lack of a readable value: 8 documents" in page
    assert re.search(r"By late False .* n = 408 True 3\.\d% .* n = 166 By parity No clear", war)


def test_the_column_of_texts_is_not_compared(report):
    page, *_ = report(data=pd.DataFrame({"text": TEXTS, "year": YEARS}))
    assert re.findall(r"Topics by (\w+)", page) == ["year"]


def test_texts_are_quoted_even_if_the_first_is_missing(tmp_path):
    texts = pd.Series([None, *["Tax, and the jobs", "The war in Iraq"] * 3], dtype="string")
    pipe = make_pipeline(TextVectorizer(), GibbsLDA(1, max_iter=5)).fit(texts)
    plot.write_report(pipe, texts, tmp_path / "report.html", data={"text": texts})
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "The <mark>war</mark> in" in page and "Topics by" not in page


def test_examples_are_distinct_and_about_the_topic(report):
    _, taxes, war = report()
    assert (taxes.count("this topic"), war.count("this topic")) == (8, 6)
    assert "More examples" in war
    assert report(n_examples=2)[1].count("this topic") == 2


def test_unstable_topics_are_marked_and_unknown_measures_left_out(pipe, report):
    model = pipe[-1]
    model.topic_frequency_, model.topic_dominance_ = np.array([[0.99, 0.011], [0.5, 0.97]])
    model.topic_stability_ = np.array([0.95, 0.4])
    _, taxes, war = report()
    assert "unstable" not in taxes
    assert re.search("unstable share .* frequency 1.1% dominance 97% stability 0.40", war)
    model.topic_frequency_ = model.topic_dominance_ = model.topic_stability_ = np.full(2, np.nan)
    assert not re.search(r"(?i)frequency|dominance|stability|unstable|\bnan\b", report()[0])


def test_settings_are_stated_but_not_the_stop_words(report):
    page = report(settings={"names": {"mallory"}, "language": "en"})[0]
    for text in (
        "The seed was 17",
        "max_iter 30",
        "stop_words (1 given)",
        "language en",
        __version__,
    ):
        assert text in page
    assert "mallory" not in page


@pytest.mark.parametrize(
    "column",
    [
        DAYS,
        DAYS.date,
        DAYS.tz_localize("Asia/Tokyo"),
        *(
            DAYS.strftime(form)
            for form in ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d %B %Y", "%b %d, %Y"]
        ),
    ],
    ids=lambda column: str(column[0]),
)
def test_dates_are_in_the_order_of_time(column):
    grouping = read_grouping(pd.Series(column))
    assert grouping.labels == ["2020-02-13", "2020-12-02", "2021-01-30"]
    assert grouping.codes.tolist() == [2, 1, 0]
    assert np.diff(grouping.positions).tolist() == [293, 59]


@pytest.mark.parametrize(
    ("column", "labels", "is_trend"),
    [
        (["10", "-2", "0.5", "NA"], ["-2", "0.5", "10", "(missing)"], True),
        (["Mar 2020", "Apr 2020", "May 2019"], ["2019-05-01", "2020-03-01", "2020-04-01"], True),
        ([1.0, 0.0, np.nan], ["0", "1", "(missing)"], False),
        (["NA", "DE", "ZA"], ["DE", "NA", "ZA"], False),
        (["02134", "10001", "94110"], ["02134", "10001", "94110"], False),
        (pd.Categorical([1, 2, 3], [3, 2, 1, 0]), ["3", "2", "1"], False),
        (
            ["01/02/2021", "01/03/2020", "01/04/2020"],
            ["01/03/2020", "01/04/2020", "01/02/2021"],
            False,
        ),
        ([None, ""], ["(missing)"], False),
    ],
)
def test_what_becomes_a_trend(column, labels, is_trend):
    grouping = read_grouping(pd.Series(column))
    assert (grouping.labels, grouping.positions is not None) == (labels, is_trend)


def test_many_values_are_joined_into_ranges_and_none_is_lost():
    values = np.random.default_rng(0).permutation(2000)
    grouping = read_grouping(pd.Series([*values, "unknown"]))
    assert grouping.labels[grouping.codes[-1]] == "(missing)"
    ends = np.array([label.split(" to ") for label in grouping.labels[:-1]], int)
    low, high = ends[grouping.codes[:-1]].T
    assert len(ends) == 29
    assert ((low <= values) & (values <= high)).all()


@pytest.mark.parametrize("cluster_size", [1, 10])
def test_intervals_cover_the_mean_of_skewed_proportions(cluster_size):
    rng = np.random.default_rng(0)
    clusters = np.arange(200 * cluster_size) // cluster_size
    centres = rng.beta(0.1, 1.9, (200, 1000)).clip(1e-6, 1 - 1e-6)[clusters]
    proportions = rng.beta(20 * centres, 20 * (1 - centres))
    result = group_means(proportions, np.minimum(clusters // 10, 2), clusters)
    covered = ((result.lower < 0.05) & (result.upper > 0.05)).mean(axis=1)
    assert ((covered > 0.92) & (covered < 0.98)).all()
    assert 0.03 < result.differs.mean() < 0.08


def test_a_gentle_slope_is_a_clear_difference():
    steps = np.arange(600) // 10
    means = 0.3 + np.outer(steps / 59 - 0.5, np.repeat([0, 0.1], 500))
    proportions = np.random.default_rng(0).beta(5 * means, 5 * (1 - means))
    flat, sloped = group_means(proportions, steps, positions=np.arange(60.0)).differs.reshape(2, -1)
    assert 0.02 < flat.mean() < 0.08
    assert sloped.mean() > 0.85
