"""The examples in the manual and the docstrings run as written."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import reference_page
from inputs import PENGUINS, ROOT

APART = "architecture", "benchmarks", "python", "recipes"  # tested below, or with no example
PAGES = [ROOT / "README.md", *(p for p in sorted(ROOT.glob("docs/*.md")) if p.stem not in APART)]
COMMAND_AND_OUTPUT = re.compile(r"(?m)^\$ ((?:.*[\\|]\n)*.*\n)((?:(?!\$ ).*\n)*)")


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_its_examples_print(shell, page):
    examples = [block for block in blocks(page.read_text()) if block[1].startswith(("$", "mstc"))]
    assert examples
    for kind, text in examples:
        if kind == "sh":
            shell(text)
        for command, shown in COMMAND_AND_OUTPUT.findall(text):
            pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
            assert re.fullmatch(pattern, printed := shell(command)), printed


def test_recipes(shell):
    commands = {
        "sh": lambda text: text,
        "crontab": lambda text: text.split(maxsplit=5)[5],
        "yaml": lambda text: re.search(r"- run: (.*)", text)[1],
    }
    found = blocks((ROOT / "docs" / "recipes.md").read_text())
    outputs = [shell(commands[kind](text)) for kind, text in found]
    assert any("123 Gentoo" in output for output in outputs)
    assert any("A,1,2,3,5,0\nB,90,120,150,200,0\nC,5,4,2,1,1\n" in output for output in outputs)
    assert "'Long-billed'" in Path("segments.sql").read_text()
    assert Path("segments.parquet").exists()
    assert any("Every check passed" in output for output in outputs)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(shell, page):
    failed, tried = doctest.testfile(str(ROOT / page), module_relative=False)
    assert tried and not failed


@pytest.mark.parametrize(
    "name",
    ["", ".sklearn", *(f".library.{n}" for n in ("cluster", "seed", "elbow", "compare", "model"))],
)
def test_docstring_examples(cli, name):
    failed, tried = doctest.testmod(importlib.import_module(f"mstcluster{name}"))
    assert tried and not failed


def test_the_options_page_is_current():
    assert (ROOT / "docs" / "options.md").read_text() == reference_page.page(), "run make docs"


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            assert not anchor or anchor in anchors(linked), (page, target, anchor)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
