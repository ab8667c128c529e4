"""From files as people save them to documents, each under its own number."""

import os
import sys
from datetime import date, datetime

import openpyxl
import pytest

from sklearn_ftm._cli._readers import Documents, Reader


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content.encode())
    return Reader(**options).read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"Café, salt"\n2,moon\n'),
        ("a.CSV", '\ufeffID; Text ;\r\n1;Café, salt;\r\n;;\r\n\r\n2;"moon";\r\n'),
        ("a.csv", 'sep=|\r"TEXT"|"Id"\rCafé, salt|1\rmoon|2'),
        ("a.csv", 'Survey,,\nMarch,2024,\n\nid,text,age\n1, "Cafe\u0301, salt",3\n2,moon\n'),
        ("a.csv", 'Text\nid,text\n1,"Café, salt"\n\ufeffid,text\n2,moon\n'),
        ("a.csv", "Survey\ntext\nCafé, salt\nmoon\n\n"),
        ("a.csv", 'kind,text\ntext,"Café, salt"\ntext,moon\n'),
        ("a.tsv", "id\ttext\n1\tCafé, salt\n2\tmoon\n"),
        ("a.txt", "\ufeffCafé, salt\r\n\x1b[32mmoon\x1b[0m\r\n "),
        ("a.jsonl", '{"id": 1, "text": "Caf\\u00e9, salt"}\n\n{"Text": "moon", "ID": "2"}\n'),
        ("a.json", '\n [\n{"id": 1, "text": "Café, salt"},\n{"id": 2, "text": "moon"}\n]\n'),
        ("a.json", '\ufeff["Café, salt", "moon"]'),
    ],
)
def test_ways_to_save_the_same_documents(tmp_path, name, content):
    assert read(tmp_path, name, content) == Documents(["Café, salt", "moon"], ["1", "2"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id;body\n1;moon\n", "no column 'text'.*'id', 'body'.*--text-column"),
        ("a.csv", "kind,body\ntext,moon\ntext,star\n", "no column 'text'.*'kind', 'body'"),
        ("a.csv", "Text,TEXT\nmoon,star\n", "more than one column 'text'"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,bread, salt\n', "line 4.*has 2 cells.*has 3.*quotes"),
        ("a.csv", "id,text\n1,bread\nand salt\n", "line 3.*line break"),
        ("a.tsv", 'id,text\n1,"moon\n2,star\n', "line 2.*--literal-quotes"),
        ("a.csv", "id,text\n,\n", "no documents"),
        ("a.csv", "", "no documents"),
        ("a.txt", "id\ttext\n1\tmoon\n", "--format table"),
        ("a.xlsx", "PK", "not a workbook"),
        ("a.gz", "", "unpack"),
        ("a.json", '{\n"text": "moon"\n}', "line 1.*a list, or one whole JSON object per line"),
        ("a.json", '[\n{"text": "moon"}\n{"text": "star"}]', "not one JSON list.*line 3"),
        ("a.json", '[{"text": "moon"}, {"body": "star"}]', "item 2 has no column 'text'"),
        ("a.json", '[["moon"]]', "item 1 must be an object or a string"),
        ("a.json", "[]", "no documents"),
        ("a.jsonl", '{"text": "moon"}\n{"body": "star"}', "line 2 has no column 'text'"),
        ("a.jsonl", '{"text": ["moon"]}', "line 1: 'text' must be a string"),
    ],
)
def test_unclear_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, name, content)


def test_reading_options(tmp_path):
    options = {"text_column": "my_body", "id_column": "KEY", "group_column": ["year"]}
    content = 'key\tMy body\tYear\n007\t"moon\t2024\n008\t\t2025\n'
    found = read(tmp_path, "a.dat", content, format="table", literal_quotes=True, **options)
    assert found == Documents(['"moon', ""], ["007", "008"], {"year": ["2024", "2025"]})


def test_odd_json_values(tmp_path):
    content = '{"id": 1.10, "text": null}\n{"id": "\\ud83d", "text": "a\u2028b"}'
    assert read(tmp_path, "a.jsonl", content) == Documents(["", "a\u2028b"], ["1.10", "?"])


def test_a_folder_of_texts(tmp_path, capsys):
    texts = ["a/deep/1.txt", "a/notes.md", "b/2.TXT", "b/3"]
    for name in *texts, "a/._1.txt", ".git/x.txt", "a/x.pdf", "../outside/4.txt":
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text("one\ntwo\n")
    (tmp_path / "in/program").write_bytes(b"\xff\0")
    if sys.platform == "win32":  # it has no pipes among files, and links need a privilege
        expected = Documents(["one\ntwo"] * 4, texts, {"group": list("aabb")})
        assert Reader().read(tmp_path / "in") == expected
        return
    os.mkfifo(tmp_path / "in/pipe")
    for link, target in ("in/c", "outside"), ("in/d", "outside"), ("outside/up", "."):
        (tmp_path / link).symlink_to(tmp_path / target)
    expected = Documents(["one\ntwo"] * 5, [*texts, "c/4.txt"], {"group": list("aabbc")})
    assert Reader().read(tmp_path / "in") == expected
    assert "5 ('a/x.pdf', 'c/up', 'd', 'pipe', 'program')" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "moon\n\n \nstar\n\n"),
        ("a.csv", 'Survey\n\ntext\nmoon\n""\n\nstar\n'),
        ("a.csv", 'text;age\n"moon\n";1\n;\ntext;age\nstar;2\n;\n'),
        ("a.tsv", "text\tage\nmoon\t1\n\t\n\nstar\t2\n"),
        ("a.jsonl", '{"text": "moon"}\n\n\n{"text": "star"}\n'),
    ],
)
def test_rows_keep_their_numbers(tmp_path, name, content, capsys):
    assert read(tmp_path, name, content) == Documents(["moon", "star"], ["1", "4"])
    assert capsys.readouterr().err.endswith(": 2 (2, 3).\n")


def test_a_stray_quote_joins_no_rows_of_a_tsv(tmp_path):
    content = 'id\ttext\n1\t"moon\n2\t"a ""b"""\n3\t12"\n4\t"Hi" he said\n'
    assert read(tmp_path, "a.tsv", content).texts == ['"moon', 'a "b"', '12"', '"Hi" he said']
    assert read(tmp_path, "a.tsv", 'id\ttext\n1\t"moon\nstar"\n').texts == ["moon\nstar"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id;text\n1;"moon\n2;12"\n'),
        ("a.tsv", 'id\ttext\tage\n1\t"moon\n2\t12"\t3\n'),
        ("a.tsv", 'text\n"moon\n12"\n'),
    ],
)
def test_a_quote_that_may_join_rows_is_pointed_out(tmp_path, name, content, capsys):
    assert len(read(tmp_path, name, content).texts) == 1
    assert "--literal-quotes" in capsys.readouterr().err
    assert len(read(tmp_path, name, content, literal_quotes=True).texts) == 2


def test_real_line_breaks_cast_no_doubt_on_the_quotes(tmp_path, capsys):
    content = 'text,kind\n"Salt, then\nbread",a\n' + '"The moon\nand a star",b\n' * 2
    assert len(read(tmp_path, "a.csv", content).texts) == 3
    assert not capsys.readouterr().err


def test_missing_values_are_no_words(tmp_path, capsys):
    content = '"","text"\n"1",NA\n"2","Na ja"\n"3",#N/A\n'
    assert read(tmp_path, "a.csv", content).texts == ["", "Na ja", ""]
    assert "missing value: 2 ('1', '3')" in capsys.readouterr().err


def test_many_repeats_are_counted(tmp_path, capsys):
    assert len(read(tmp_path, "a.txt", "Moon  star\nmoon star\n" * 3).texts) == 6
    assert "5 of the 6 documents repeat" in capsys.readouterr().err


def write_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_workbook(tmp_path, capsys):
    rows = [
        ["Survey"],
        [],
        [None, "Text", "Day", "Wave"],
        [None, 'a,"b";\nc_x000D_', date(2024, 2, 1), 1.0],
        [None, 12, datetime(2024, 2, 1, 9), None],
        [],
        [None, None, None, 0.5],
    ]
    book = write_workbook(tmp_path / "a.xlsx", Notes=[["About"]], Answers=rows)
    book["Answers"].merge_cells("D4:D5")
    book.save(tmp_path / "a.xlsx")
    groups = {"day": ["2024-02-01", "2024-02-01 09:00:00", ""], "wave": ["1", "1", "0.5"]}
    expected = Documents(['a,"b";\nc', "12", ""], ["1", "2", "4"], groups)
    assert Reader(group_column=["day", "wave"]).read(tmp_path / "a.xlsx") == expected
    assert "other sheets: 1 ('Notes')" in capsys.readouterr().err


def test_one_of_several_sheets_must_be_chosen(tmp_path):
    write_workbook(tmp_path / "a.xlsx", May=[["text"], ["moon"]], June=[["text"], ["star"]])
    with pytest.raises(ValueError, match=r"'May', 'June'.*--sheet"):
        Reader().read(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="no sheet 'July'"):
        Reader(sheet="July").read(tmp_path / "a.xlsx")
    assert Reader(sheet="june").read(tmp_path / "a.xlsx").texts == ["star"]
