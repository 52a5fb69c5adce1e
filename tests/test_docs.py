"""The commands in the README and the recipes run as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import reference_page
from inputs import PENGUINS, ROOT

README = (ROOT / "README.md").read_text()


def blocks(text):
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.fixture
def shell(cli, tmp_path):
    shutil.copytree(ROOT / "sample_data", "sample_data")
    shutil.copy(PENGUINS, "today.csv")
    Path("segments").symlink_to(".")
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(cache)}

    def run(script):
        words = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(words, env=env, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, (script, done.stderr)
        return done.stdout

    return run


def test_readme(shell):
    found = blocks(README)
    command, _, shown = next(text for kind, text in found if kind == "console").partition("\n")
    assert shell(command.removeprefix("$ ")) == shown
    scripts = [text for kind, text in found if kind == "sh" and text.startswith("mstcluster")]
    assert scripts
    for script in scripts:
        shell(script)


def test_recipes(shell):
    commands = {
        "sh": lambda text: text,
        "crontab": lambda text: text.split(maxsplit=5)[5],
        "yaml": lambda text: re.search(r"- run: (.*)", text)[1],
    }
    found = blocks((ROOT / "docs" / "recipes.md").read_text())
    outputs = [shell(commands[kind](text)) for kind, text in found]
    assert "123 Gentoo" in outputs[0]
    assert Path("segments.parquet").exists()
    assert any("Every check passed" in output for output in outputs)


def test_the_options_page_is_current():
    assert (ROOT / "docs" / "options.md").read_text() == reference_page.page(), "run make docs"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
            assert (page.parent / target).exists(), (page, target)
