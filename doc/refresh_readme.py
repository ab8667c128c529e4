"""Run the README's example, and renew the topics and the picture of the report that it shows."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

README = Path(__file__).resolve().parent.parent / "README.md"
PICTURE = README.parent / "doc" / "figures" / "report.png"


def take_picture(page: Path) -> None:
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if browser is None:
        sys.exit("The picture needs chromium or google-chrome on the PATH.")
    options = [
        "--headless",
        "--hide-scrollbars",
        "--disable-background-networking",
        "--disable-component-update",
        "--window-size=1200,640",
        f"--user-data-dir={page.parent / 'profile'}",
        f"--screenshot={PICTURE}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--no-sandbox")  # it does not start as root otherwise
    subprocess.run([browser, *options, page.as_uri()], check=True, capture_output=True)


def main() -> None:
    text = README.read_text("utf-8")
    example = re.search(r"```python\n(.*?)```\n\n```text\n(.*?)```", text, re.DOTALL)
    with tempfile.TemporaryDirectory() as folder:
        topics = subprocess.check_output([sys.executable, "-c", example[1]], cwd=folder, text=True)
        take_picture(Path(folder, "report.html"))
    README.write_text(text[: example.start(2)] + topics + text[example.end(2) :], "utf-8")


if __name__ == "__main__":
    main()
