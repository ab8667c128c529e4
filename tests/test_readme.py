"""The README's example runs as it is written, and the manual's links lead to files."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.skipif(not (ROOT / "doc").is_dir(), reason="needs the whole repository")


def test_the_example_prints_topics_and_writes_the_report(tmp_path, monkeypatch, capsys):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec(example[1], {})
    topics = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [len(words) for words in topics] == [8] * 4
    assert topics[0][0] in (tmp_path / "report.html").read_text("utf-8")


def test_links_outside_the_built_manual_lead_to_files():
    for page in ROOT / "README.md", *(ROOT / "benchmarks").glob("[A-Z]*.md"):
        for target in re.findall(r"]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
