"""scikit-learn's own checks, and those that `check_estimator` leaves out."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.utils import estimator_checks, get_tags

from sklearn_ftm import FlexibleLDA, FocusedTopicModel, GibbsLDA, HierarchicalDirichletProcess
from sklearn_ftm.datasets import make_lda_corpus

# Most checks pass fractions.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")


@estimator_checks.parametrize_with_checks(
    [
        GibbsLDA(3, max_iter=20),
        FlexibleLDA(3, max_iter=20),
        HierarchicalDirichletProcess(max_iter=20),
        FocusedTopicModel(max_iter=20),
        FocusedTopicModel(max_iter=20, document_length="modelled"),
    ]
)
def test_common_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (does not have valid|has) feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_global_output_transform_pandas",
        "check_param_validation",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_further_checks(make_model, check):
    model = make_model(max_iter=20)
    getattr(estimator_checks, check)(type(model).__name__, model)


def test_no_tag_switches_checks_off(make_model):
    tags = get_tags(make_model())
    assert not (tags.non_deterministic or tags.input_tags.categorical or tags.no_validation)


def test_subsets_and_order_with_several_topics(make_model):
    """The common checks of these force one topic, with which they cannot fail."""
    X, _ = make_lda_corpus(100, 60, 4, 30, random_state=0)
    model = make_model()
    proportions = model.fit_transform(X)
    assert model.n_components_ > 1
    assert_array_equal(proportions, make_model().fit(X).transform(X))
    rows = np.random.default_rng(0).permutation(100)[:37]
    for name in "transform", "presence_proba", "cluster_proba", "predict":
        if method := getattr(model, name, None):
            assert_array_equal(method(X[rows]), method(X)[rows])
