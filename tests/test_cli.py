"""The command line, from files as people save them to results that are never lost."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_ftm import GibbsLDA, load, save
from sklearn_ftm._cli import _commands, main
from sklearn_ftm._cli._results import write_rows

THEMES = ["bread café oven salt", "comet moon orbit star"]
_rng = np.random.default_rng(0)
TEXTS = [" ".join(_rng.choice(theme.split(), 30)) for theme in THEMES * 10]
ROWS = [["id", "text"], *([f"d{number}", text] for number, text in enumerate(TEXTS))]
QUICK = "--topics 2 --sweeps 40 --jobs 1 --quiet"
RESULTS = ["documents.csv", "model.npz", "topics.csv"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv("in.csv", ROWS)
    return tmp_path


def write_csv(path, rows, encoding="utf-8", **dialect):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)


def read_csv(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def run(line):
    return main(line.split())


def fit(arguments="in.csv --out out"):
    return run(f"fit {QUICK} --no-report {arguments}")


def contents(folder):
    return {file.name: file.read_bytes() for file in sorted(folder.iterdir())}


@pytest.mark.parametrize("model", _commands.MODELS)
def test_fit_finds_the_themes_in_twenty_documents(model, folder, capsys):
    topics = "--topics 2" if model in ("lda", "flexible") else ""
    assert run(f"fit in.csv --out out --model {model} {topics} --no-report --jobs 1") == 0
    assert list(contents(folder / "out")) == RESULTS
    found = [row["words"].split(", ") for row in read_csv("out/topics.csv")]
    assert {" ".join(sorted(words[:4])) for words in found} == set(THEMES)
    documents = read_csv("out/documents.csv")
    assert [row["id"] for row in documents] == [row[0] for row in ROWS[1:]]
    for row, text in zip(documents, TEXTS, strict=True):
        assert set(text.split()) <= set(found[int(row["main_topic"])][:4])
    printed = capsys.readouterr()
    assert " ".join(found[0]) in printed.out
    assert "sweep" in printed.err


@pytest.mark.filterwarnings("always::sklearn.exceptions.ConvergenceWarning")
def test_a_warning_names_the_option(capsys, monkeypatch):
    monkeypatch.setattr(GibbsLDA, "converged_", False)
    assert fit() == 0
    assert re.search("after 40 sweeps.*Raise --sweeps", capsys.readouterr().err)


def test_a_table_from_excel_gives_the_same_model(folder):
    rows = [*ROWS, ["long", "moon\nstar " * 20_000]]
    write_csv("clean.csv", rows, lineterminator="\n")
    saved = [["Answers", ""], ["ID", "Text"]]
    for name, text in rows[1:]:
        saved += [[name, text.replace("\n", "\r\n")], ["", ""]]
    write_csv("excel.csv", saved, "utf-8-sig", delimiter=";")
    assert fit("clean.csv --out clean") == fit("excel.csv --out excel") == 0
    assert contents(folder / "clean") == contents(folder / "excel")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_names_the_option(encoding, folder, capsys):
    write_csv("other.csv", ROWS, encoding)
    assert fit("other.csv --out other") == 1
    assert f"--encoding {encoding}" in capsys.readouterr().err
    assert fit() == fit(f"other.csv --out other --encoding {encoding}") == 0
    assert contents(folder / "out") == contents(folder / "other")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv", "missing.csv does not exist"),
        ("in.csv --id-column key", "no column 'key'.*--id-column"),
        ("in.csv --encoding klingon", "--encoding klingon"),
        ("in.csv --model focused", "leave --topics out"),
        ("in.csv --min-documents 15", "No words are left.*--min-documents"),
        ("in.csv --token-pattern (", "--token-pattern"),
        ("in.csv --stop-words klingon", "--stop-words"),
        ("in.csv --format lines --group-column year", "without columns"),
    ],
)
def test_a_mistake_gets_a_message_and_leaves_nothing(arguments, message, folder, capsys):
    assert fit(f"{arguments} --out new/out") == 1
    assert re.search(message, capsys.readouterr().err)
    assert not (folder / "new").exists()


def test_what_counts_as_a_word(folder):
    (folder / "a.txt").write_text("We've 2024 H1N1 don\u2019t l'été max_iter x", "utf-8")
    assert fit("a.txt --out out") == 0
    assert set(load("out/model.npz")[0].vocabulary_) == {"h1n1", "été", "max_iter"}


def test_stop_words_from_a_file(folder):
    (folder / "stop.txt").write_text("# bread\nCafé | salt\nmoon, star # oven\n", "utf-8")
    assert fit("in.csv --out out --stop-words stop.txt") == 0
    assert set(load("out/model.npz")[0].vocabulary_) == {"bread", "comet", "orbit", "oven", "salt"}
    assert b"moon" not in (folder / "out/model.npz").read_bytes()


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("--stop-words none", "les moon star the"),
        ("--stop-words stop.txt", "les star the"),
        ("--stop-words English --stop-words stop.txt", "les star"),
        ("--language French --stop-words stop.txt", "star the"),
        ("--language french --stop-words english", "moon star"),
    ],
)
def test_stop_lists_combine(folder, options, kept):
    (folder / "a.txt").write_text("the moon star les")
    (folder / "stop.txt").write_text("moon")
    assert fit(f"a.txt --out out {options}") == 0
    assert sorted(load("out/model.npz")[0].vocabulary_) == kept.split()


def test_update_adds_words_but_not_the_stop_words_of_the_fit(folder, capsys):
    (folder / "names.txt").write_text("Zelda")
    (folder / "new.txt").write_text("covid Zelda moon\n" * 3)
    fit("in.csv --out out --stop-words names.txt")
    before = contents(folder / "out")
    update = "update out new.txt --out out --overwrite --no-report --jobs 1"
    assert run(update) == 1
    assert "--stop-words FILE" in capsys.readouterr().err
    assert contents(folder / "out") == before
    assert run(f"{update} --stop-words names.txt") == 0
    assert list(load("out/model.npz")[0].vocabulary_)[8:] == ["covid"]
    assert [row["tokens"] for row in read_csv("out/documents.csv")] == ["2"] * 3


def test_the_inputs_columns_can_be_kept(folder):
    rows = [[text, "-1.5", "x", "a", f"={n}"] for n, text in enumerate(TEXTS)]
    write_csv("in.csv", [["text", "score", "tokens", "", "=sum"], *rows])
    assert fit("in.csv --out out --keep-columns") == 0
    row = list(read_csv("out/documents.csv")[0].items())
    kept = {"text": TEXTS[0], "score": "-1.5", "input_tokens": "x", "column_4": "a", "'=sum": "'=0"}
    assert dict(row[:6]) == {"id": "1", **kept}
    assert fit("in.csv --out one --keep-columns score") == 0
    assert list(read_csv("one/documents.csv")[0])[:3] == ["id", "score", "excerpt"]


def type_name(path, name):
    """Name topic 1, and save the table as a spreadsheet might."""
    rows = read_csv(path)
    rows[1]["name"] = name
    write_csv(path, [list(rows[0]), *(row.values() for row in rows[::-1])], delimiter=";")


@pytest.mark.parametrize(
    "command",
    [
        "transform out in.csv --out new",
        "transform out/model.npz in.csv --out out --overwrite",
        "update out in.csv --out new",
        f"fit in.csv --out out --overwrite {QUICK}",
    ],
)
def test_typed_names_reach_the_next_results(command):
    fit()
    type_name("out/topics.csv", "=Café <b>")
    assert run(f"{command} --no-report --jobs 1") == 0
    table = read_csv(f"{'new' if 'new' in command else 'out'}/topics.csv")
    assert table[1]["name"] == "'=Café <b>"
    assert set(table[0]["name"].split(", ")) <= set(table[0]["words"].split(", "))


def test_a_name_does_not_move_to_another_topic(capsys):
    fit()
    type_name("out/topics.csv", "Mine")
    assert fit("in.csv --out out --overwrite --topics 1") == 0
    assert "'Mine' is not used" in capsys.readouterr().err


def test_automatic_labels_are_dropped_without_a_message(folder, capsys):
    fit()
    (folder / "stop.txt").write_text(read_csv("out/topics.csv")[0]["name"], "utf-8")
    assert fit("in.csv --out out --overwrite --stop-words stop.txt") == 0
    assert "is not used" not in capsys.readouterr().err


def test_the_report_has_the_names_and_several_columns(folder, capsys):
    pytest.importorskip("sklearn_ftm.plot", exc_type=ImportError)
    (folder / "names.txt").write_text("Zelda")
    fit("in.csv --out out --stop-words names.txt")
    type_name("out/topics.csv", "My name")
    parties = ["Left", "Right", "Left", "Right", "LEFT "]
    rows = [[text, 2000 + n // 2, parties[n % 5], n // 4] for n, text in enumerate(TEXTS)]
    write_csv("in.csv", [["text", "year", "party", "speech"], *rows, ["", "Total", "", ""]])
    columns = "--group-column year --group-column party --cluster-column speech"
    assert run(f"transform out in.csv --out new --jobs 1 {columns}") == 0
    assert "another spelling of themselves: 1 ('LEFT')" in capsys.readouterr().err
    assert list(read_csv("new/documents.csv")[0])[:4] == ["id", "year", "party", "excerpt"]
    report = (folder / "new/report.html").read_text("utf-8")
    assert re.findall(">Topics by (.*)<", report) == ["year", "party"]
    assert "My name" in report
    assert not re.search(r"\b(Zelda|LEFT|Total)\b", report)


@pytest.mark.skipif(sys.platform == "win32", reason="Needs POSIX permissions.")
def test_replaced_files_stay_private(folder):
    fit()
    for name in RESULTS:
        (folder / "out" / name).chmod(0o600)
    assert fit("in.csv --out out --overwrite") == 0
    assert {(folder / "out" / name).stat().st_mode & 0o777 for name in RESULTS} == {0o600}


@pytest.mark.parametrize("option", ["--min-gain", "--max-share"])
def test_shares_are_checked_by_their_option(option, capsys):
    assert run(f"fit in.csv --out out {option} 6e-1 --sweeps 4 --no-report") == 0
    with pytest.raises(SystemExit):
        run(f"fit in.csv --out other {option} 5")
    assert f"{option}: expected a number" in capsys.readouterr().err


def test_earlier_results_are_replaced_only_when_asked(folder, capsys):
    fit()
    for name in "report.html", "notes.txt":
        (folder / "out" / name).write_text("earlier")
    before = contents(folder / "out")
    assert fit("in.csv --out out --topics 3") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert fit("missing.csv --out out --overwrite") == 1
    assert fit("out/documents.csv --text-column excerpt --out out --overwrite") == 1
    assert contents(folder / "out") == before
    assert fit("in.csv --out out --topics 3 --overwrite") == 0
    assert len(read_csv("out/topics.csv")) == 3
    assert set(contents(folder / "out")) == {*RESULTS, "notes.txt"}


def test_an_interrupted_run_keeps_the_old_results_and_the_new_model(folder, monkeypatch, capsys):
    def interrupt(*args):
        raise KeyboardInterrupt

    fit()
    before = contents(folder / "out")
    monkeypatch.setattr(_commands, "write_table", interrupt)
    assert fit("in.csv --out out --topics 3 --overwrite") == 130
    (draft,) = (folder / "out").glob("unfinished-*")
    assert draft.name in capsys.readouterr().err
    assert load(draft / "model.npz")[-1].n_components_ == 3
    shutil.rmtree(draft)
    assert contents(folder / "out") == before


def test_results_that_appear_during_the_fit_are_kept(folder, monkeypatch):
    def save_after_another_run(model, path):
        (folder / "out/model.npz").write_text("theirs")
        save(model, path)

    monkeypatch.setattr(_commands, "save", save_after_another_run)
    assert fit() == 1
    assert (folder / "out/model.npz").read_text() == "theirs"
    assert list(contents(next(folder.glob("out/unfinished-*")))) == RESULTS


def test_without_the_plot_extra_the_fit_is_kept(folder, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "sklearn_ftm.plot", raising=False)
    assert run(f"fit in.csv --out out {QUICK}") == 0
    assert "sklearn-ftm[plot]" in capsys.readouterr().err
    assert list(contents(folder / "out")) == RESULTS


def test_users_text_stays_text(folder):
    pytest.importorskip("sklearn_ftm.plot", exc_type=ImportError)
    names = ["=1+1", "+a", "-a", "@a", "a;=1+1"]
    script = "<script>alert(1)</script>"
    rows = [[names[n % 5], f"={script} {text}", f"=g{n % 2}"] for n, text in enumerate(TEXTS)]
    write_csv("in.csv", [["id", "text", "kind"], *rows])
    assert run(f"fit in.csv --out out --group-column kind {QUICK}") == 0
    documents = read_csv("out/documents.csv")
    assert [row["id"] for row in documents[:5]] == ["'=1+1", "'+a", "'-a", "'@a", "a;'=1+1"]
    assert documents[0]["group"] == "'=g0"
    assert documents[0]["excerpt"].startswith("'=<script>")
    report = (folder / "out/report.html").read_text("utf-8")
    assert script not in report
    assert "&lt;script&gt;" in report


@pytest.mark.parametrize("separator", ";\t\r\n")
def test_no_formula_starts_where_a_spreadsheet_may_split_a_cell(separator):
    for sign in "=+-@\uff1d\uff0b\uff0d\uff20":
        file = io.StringIO()
        write_rows([[f"{sign}1{separator}{sign}1+1"]], file)
        assert file.getvalue() == f"\"'{sign}1{separator}'{sign}1+1\"\n"


def test_transform_agrees_with_the_library(folder, capsys):
    fit()
    capsys.readouterr()
    texts = [TEXTS[0], "", "unseen words", TEXTS[1]]
    (folder / "new.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    assert run("transform out/model.npz new.jsonl") == 0
    printed = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(printed.out)))
    proportions = [[float(row["topic_0"]), float(row["topic_1"])] for row in rows]
    assert_allclose(proportions, load("out/model.npz").transform(texts), atol=1e-6)
    assert [(row["tokens"], row["main_topic"]) for row in rows[1:3]] == [("0", "")] * 2
    assert "2 of the 4 documents" in printed.err
    assert run("transform out/model.npz new.jsonl --out out") == 1
    assert run("transform out new.jsonl --out new --no-report") == 0
    assert read_csv("new/documents.csv") == rows


def test_documents_without_a_known_word_still_get_their_tables(folder):
    fit()
    (folder / "new.txt").write_text("unseen words")
    assert run("transform out/model.npz new.txt --out new") == 0
    assert list(contents(folder / "new")) == ["documents.csv", "topics.csv"]


def test_transform_needs_a_vocabulary(capsys):
    save(GibbsLDA(2, max_iter=2).fit(np.eye(3)), "bare.npz")
    assert run("transform bare.npz in.csv") == 1
    assert "no vocabulary" in capsys.readouterr().err


def test_the_module_prints_utf8_in_any_locale():
    fit()
    command = [sys.executable, "-m", "sklearn_ftm", "transform", "out/model.npz", "in.csv"]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert "café".encode() in subprocess.check_output(command, env=environment)


def test_the_demo_prints_readable_topics_without_any_extra(monkeypatch, capsys):
    for name in "matplotlib", "jinja2", "wordcloud", "sklearn_ftm.plot":
        monkeypatch.setitem(sys.modules, name, None)
    assert run("demo") == 0
    themes = [
        {"filter", "frequency", "signal", "digital"},
        {"test", "statistic", "hypothesis", "null"},
        {"spline", "knots", "degree", "polynomial"},
        {"cross", "validation", "split"},
        {"cluster", "clusters", "distance", "metric"},
    ]
    for part in capsys.readouterr().out.split("FlexibleLDA"):
        topics = [set(line.split()[2:]) for line in part.splitlines() if "%" in line]
        assert len(topics) >= 5
        # Only the largest topics are printed, and which those are varies with the libraries.
        assert sum(any(len(words & theme) > 1 for words in topics) for theme in themes) >= 2
