"""What Windows does differently. These tests simulate it, and also pass on Windows itself."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import click
from inputs import text_file

from mstcluster.cli.main import main


def test_arguments_arrive_as_typed(cli, monkeypatch):
    Path("parts").mkdir()
    for name in ("parts/a.csv", "parts/b.csv"):
        text_file("price,pages,n / 1,2,3 / 9,8,7", name)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(
        sys, "argv", ["mstcluster", "cluster", "parts/*.csv", "-c", "p*", "-k", "2"]
    )
    assert main() == 0
    assert Path("parts.centers.csv").read_text().startswith("cluster,cluster_size,price,pages\n")
