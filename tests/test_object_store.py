"""Parts on a real S3 store."""

import fsspec
import pandas as pd
import pytest
import servers
from inputs import ENGINES

from mstcluster.data import prepare

PARTS = 12


@pytest.fixture(scope="module")
def settings():
    with pytest.MonkeyPatch.context() as patch, servers.minio() as found:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield found


@pytest.fixture
def store(settings, monkeypatch):
    """Another program's client, which shares no listing with ours."""
    monkeypatch.setitem(fsspec.config.conf, "s3", settings)
    store = fsspec.filesystem("s3", skip_instance_cache=True, use_listings_cache=False)
    for n in range(PARTS):
        store.pipe(f"lake/sales/day={n % 2}/{n}.csv", f"x\n{n}\n{n + 90}\n".encode())
        store.pipe(f"lake/typed/{n}.parquet", pd.DataFrame({"x": [n, n + 90]}).to_parquet())
    yield store
    store.rm(store.find("lake"))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("path", "parts"),
    [("sales", PARTS), ("sales/*/1*.csv", 3), ("typed/", PARTS), ("typed/3.parquet", 1)],
)
def test_a_folder_a_glob_and_one_object(cli, store, path, parts, engine):
    report = cli.json("cluster", f"s3://lake/{path}", "-k", 2, "--engine", engine)
    assert [cluster["size"] for cluster in report["clusters"]] == [parts, parts]


@pytest.mark.parametrize("engine", ENGINES)
def test_no_part_is_asked_about_by_itself(cli, store, monkeypatch, engine):
    calls, call = [], type(store)._call_s3

    def counting(self, method, *arguments, **keywords):
        calls.append((method, keywords.get("Key", "")))
        return call(self, method, *arguments, **keywords)

    monkeypatch.setattr(type(store), "_call_s3", counting)
    cli("cluster", "s3://lake/sales", "-k", 2, "--engine", engine)
    assert {method for method, key in calls if key.endswith(".csv")} == {"get_object"}


@pytest.mark.parametrize("path", ["sales", "sales/day=1/3.csv"])
@pytest.mark.parametrize("contents", [b"x\n4\n94\n", None])
def test_a_part_that_is_replaced_or_removed_is_named(cli, store, monkeypatch, path, contents):
    find_scaling, part = prepare.find_scaling, "lake/sales/day=1/3.csv"

    def meddle(*arguments):
        if contents:
            store.pipe(part, contents)
        else:
            store.rm(part)
        return find_scaling(*arguments)

    monkeypatch.setattr(prepare, "find_scaling", meddle)
    error = cli.error("cluster", f"s3://lake/{path}", "-k", 2)
    assert "changed during the run" in error
    assert "3.csv" in error


def test_a_second_run_in_one_process_sees_a_new_part(cli, store):
    words = "cluster", "s3://lake/sales", "-k", 2
    cli(*words)
    store.pipe("lake/sales/day=0/new.csv", b"x\n5\n")
    assert cli.json(*words)["rows"] == 2 * PARTS + 1
