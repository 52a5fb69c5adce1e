import json
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

import numpy as np
import pandas as pd
import pytest
import servers
from databases import Database, in_duckdb, in_postgres, in_sqlite

from mstcluster.cli.main import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


class Cli:
    """Runs the command in this process, in an empty folder."""

    def __init__(self, capture):
        self.capture = capture

    def __call__(self, *words, code=0):
        self.capture.readouterr()
        result = Result(main([str(word) for word in words]), *self.capture.readouterr())
        assert result.code == code, result.err or result.out
        return result

    def json(self, *words, code=0):
        return self(*words, "--json", code=code).json

    def error(self, *words):
        """The one line of a run that exits 2 and changes no file."""
        before = sorted(Path().rglob("*"))
        lines = self(*words, "-q", code=2).err.splitlines()
        assert len(lines) == 1
        assert lines[0].startswith("Error: ")
        assert sorted(Path().rglob("*")) == before
        return lines[0]

    def labels(self, source, *words):
        self("cluster", source, *words, "-o", "labels.parquet", "-q")
        return pd.read_parquet("labels.parquet")["cluster"].fillna(-1).to_numpy(np.int64)


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MSTCLUSTER_DEBUG", "1")
    monkeypatch.setenv("COLUMNS", "80")
    return Cli(capfd)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres() as connection:
        yield connection


@pytest.fixture(params=["duckdb", "sqlite", "postgres"])
def database(request):
    run = {"duckdb": in_duckdb, "sqlite": in_sqlite}.get(request.param)
    return Database(request.param, run or partial(in_postgres, request.getfixturevalue("postgres")))
