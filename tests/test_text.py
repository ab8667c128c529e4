"""Whole words in any script, and only function words dropped."""
# ruff: noqa: RUF001

import json
import pickle
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from sklearn_ftm import GibbsLDA, load, save
from sklearn_ftm._cli._readers import Reader
from sklearn_ftm.text import TextVectorizer
from sklearn_ftm.text._languages import NEGATIONS, function_words

RELEASED = Path(__file__).with_name("fixtures") / "format_1" / "command_line"


def words(text, **options):
    return TextVectorizer(**options).fit([text]).build_analyzer()(text)


@pytest.mark.parametrize(
    "text",
    [
        "किसान खेती सिंचाई बल्लेबाज",
        "কৃষক বৃষ্টি মাটি",
        "விவசாயி மழை தேர்தல்",
        "น้ำ ข้าว รถไฟ",
        "مُعَلِّم مدرسة می\u200cخواهم",
        "שָׁלוֹם צה״ל",
        "οδός λόγος",
        "сім'я м'ясо",
        "猫 茶 宠物",
        "猫 ねこ コーヒー",
        "물 집 학교",
        "ý nghĩa ở",
        "col·legi straße ö",
    ],
)
def test_words_stay_whole(text):
    assert words(f"({text}), 12!") == unicodedata.normalize("NFC", text).split()


@pytest.mark.parametrize(
    ("word", "variants"),
    [
        (
            "finance",
            "ﬁnance ＦＩＮＡＮＣＥ fi\xadnance fi\xad\nnance fin\u2060ance finance™ finance²",
        ),
        ("café", "CAFÉ cafe\u0301 caf&eacute; caf&#233; _café_ café\u2019s l'café"),
        ("straße", "STRASSE Strasse STRAẞE"),
        ("λόγος", "ΛΌΓΟΣ λόγοσ"),
        ("istanbul", "İstanbul İSTANBUL"),
        ("كتاب", "كتـــاب ﻛﺘﺎﺏ \u200fكتاب"),
        ("カタカナ", "ｶﾀｶﾅ"),
    ],
)
def test_spellings_share_a_column(word, variants):
    vectorizer = TextVectorizer().fit([word])
    assert vectorizer.vocabulary_ == {word: 0}
    assert vectorizer.transform(variants.split(" ")).toarray().T.tolist() == [
        [1] * len(variants.split(" "))
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<div class="a>b" hidden><p>moon</p><p>star&nbsp;sky<br /></div>', "moon star sky"),
        ("<!DOCTYPE html><style>p {color: red}</style><!-- note -->moon", "moon"),
        ("moon &amp;amp; star &lt;br&gt;sky", "moon star sky"),
        ("[moon](https://t.example/a?b=c) WWW.example.org ann@example.org t.co/ab1", "moon"),
        ("cost<price and speed>size, R&D&notes", "cost price speed size notes"),
        ("speed <limit; node.js/express", "speed limit node js express"),
        ("We've won, you won't. H1N1 2nd max_iter x", "won h1n1 max_iter"),
        ("The fire system's bill of interest", "fire system bill interest"),
    ],
)
def test_what_is_dropped(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("french", "Le travail qu\u2019il a à l'école", "travail école"),
        ("german", "Die Zeit, DASS daß der Arbeit", "zeit arbeit"),
        ("spanish", "El trabajo y el tiempo", "trabajo tiempo"),
        ("russian", "Жизнь и время в городе", "жизнь время городе"),
        ("turkish", "IŞIK ve İŞ İÇİN", "\u0131ş\u0131k iş"),
        (None, "the moon", "the moon"),
    ],
)
def test_function_words_by_language(language, text, expected):
    assert words(text, language=language) == expected.split()


@pytest.mark.parametrize("language", NEGATIONS)
def test_every_listed_language_has_its_function_words(language):
    assert len(function_words(language)) > 90


def test_a_language_without_a_list_says_so():
    with pytest.warns(UserWarning, match="No function words are known for hindi"):
        assert words("किसान किसान किसानों", language="hindi", stem=True) == ["किसान"] * 3


def test_stems_are_shown_as_their_most_frequent_form():
    vectorizer = TextVectorizer(stem=True).fit(["studies studies study cities"])
    assert vectorizer.get_feature_names_out().tolist() == ["cities", "studies"]
    assert vectorizer.transform(["studying a city, studied"]).toarray().tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is not easy", ["not easy"]),
        ("It isn\u2019t very easy to use", ["not easy", "use"]),
        ("No, easy", ["easy"]),
        ("Not what I would call easy", ["call", "easy"]),
    ],
)
def test_a_negated_word_is_another_word(text, expected):
    assert words(text, phrases=True) == expected


def test_frequent_pairs_replace_their_words():
    texts = [f"credit card and {word}" for word in ("moon", "star", "sky", "sun", "card", "credit")]
    vectorizer = TextVectorizer(phrases=True).fit(texts)
    analyze = vectorizer.build_analyzer()
    assert analyze("Credit card, credit. Card") == ["credit card", "credit", "card"]
    assert "credit card" not in vectorizer.set_params(stop_words=["card"]).fit(texts).vocabulary_


@pytest.mark.parametrize(
    "text", ["火车晚点了半个小时。", "電車が三十分も遅れました", "รถไฟมาช้าไปครึ่งชั่วโมงเมื่อวานนี้"]
)
def test_text_without_spaces_asks_for_a_segmenter(text):
    with pytest.raises(ValueError, match="segmenter"):
        TextVectorizer().fit([text])
    with pytest.warns(UserWarning, match="1 of the 9 documents have no spaces"):
        TextVectorizer().fit([text, *["中华人民共和国 成立 以来 经济 发展 很 快 了"] * 8])


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "moon", "list or a column"),
        ({}, pd.DataFrame({"text": ["moon"]}), "list or a column"),
        ({}, [["moon"]], "must be a string"),
        ({}, ["the"], "No words are left"),
        ({"language": "klingon"}, ["moon"], "language"),
        ({"language": None, "stem": True}, ["moon"], "need a language"),
        ({"stop_words": "english"}, ["moon"], "stop_words must be a list of further words"),
    ],
)
def test_mistakes_are_named(options, texts, message):
    with pytest.raises(ValueError, match=message):
        TextVectorizer(**options).fit(texts)


def test_missing_texts_keep_their_rows():
    X = TextVectorizer().fit_transform([None, np.nan, pd.NA, "moon"])
    assert X.toarray().ravel().tolist() == [0, 0, 0, 1]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text() | st.text("ab n't.<İßς\xad", min_size=9), max_size=8), st.booleans())
def test_a_fitted_vectorizer_counts_as_its_fit_did(texts, more):
    texts = [*texts, "moon"]
    vectorizer = TextVectorizer(stem=more, phrases=more)
    X = vectorizer.fit_transform(texts)
    assert X.sum(axis=0).min() > 0
    assert (X - pickle.loads(pickle.dumps(vectorizer)).transform(texts)).count_nonzero() == 0


def test_a_saved_model_counts_the_same_without_its_stop_words(tmp_path):
    texts = ["Zelda's credit cards, not easy", "credit Zelda card, not Zelda", "moon"] * 5
    vectorizer = TextVectorizer(stop_words=["Zelda Quux"], stem=True, phrases=True)
    pipeline = make_pipeline(vectorizer, GibbsLDA(2, max_iter=5)).fit(texts)
    save(pipeline, tmp_path / "model.npz")
    content = (tmp_path / "model.npz").read_bytes().lower()
    assert b"zelda" not in content and b"quux" not in content
    loaded = load(tmp_path / "model.npz")
    assert_array_equal(loaded[0].transform(texts).toarray(), vectorizer.transform(texts).toarray())
    with pytest.raises(ValueError, match="set stop_words again"):
        clone(loaded).fit(texts)


def test_a_model_from_the_first_command_line_finds_the_same_words():
    analyze = load(RELEASED / "model.npz")[0].build_analyzer()
    expected = json.loads((RELEASED / "words.json").read_text("utf-8"))
    assert list(map(analyze, Reader().read(RELEASED / "texts.txt").texts)) == expected
