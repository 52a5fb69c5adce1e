"""The Python functions: the same results as the commands, as a good guest."""

import inspect
import multiprocessing
import pickle
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from inputs import PENGUINS, ROOT, blobs, names, table

import mstcluster
from mstcluster.library.spelling import command_line
from mstcluster.settings.catalog import ALGORITHMS, SEEDINGS
from mstcluster.settings.commands import COMMANDS, accept, options_for

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")

CALLS = [
    *(("cluster", {"k": 3, "algorithm": name}) for name in ALGORITHMS if name != "rank-order"),
    *(("cluster", {"k": 4, "init": name, "random_state": 2}) for name in SEEDINGS),
    ("cluster", {"algorithm": "rank-order"}),
    ("cluster", {"mixed": True, "log": ["body*"], "truth": "species", "min_size": 2}),
    ("cluster", {"k": 3, "engine": "dask", "weights": "body_mass_g", "polish": False}),
    ("seed", {"k": 3, "cut": "longest"}),
    ("elbow", {"k_max": 6, "exclude": "bill_depth_mm"}),
    ("compare", {"k": 3, "runs": 2, "methods": ["kmeans", "tree", "kmeans:random"]}),
]


def timeless(facts):
    if isinstance(facts, dict):
        return {k: timeless(v) for k, v in facts.items() if k not in ("seconds", "files")}
    return list(map(timeless, facts)) if isinstance(facts, list) else facts


@pytest.mark.parametrize(("job", "options"), CALLS, ids=str)
def test_a_function_equals_its_command(cli, job, options):
    words = shlex.split(command_line(job, str(PENGUINS), accept(job, options)))[1:]
    printed = cli.json(*words, "-o", "out.parquet")
    with getattr(mstcluster, job)(PENGUINS, **options) as result:
        assert timeless(result.to_dict()) == timeless(printed)
        if job == "cluster":
            assert result.labels.equals(pd.read_parquet("out.parquet")["cluster"].astype("Int64"))
            assert result.centers.equals(pd.read_parquet("out.centers.parquet"))


def test_a_model_equals_its_commands(cli):
    model = mstcluster.cluster(pd.read_csv(PENGUINS), 3).model
    model.save("model.json")
    for job in ("predict", "check"):
        printed = cli.json(job, PENGUINS, "--model", "model.json")
        for same in (model, mstcluster.load_model("model.json"), pickle.loads(pickle.dumps(model))):
            assert timeless(getattr(same, job)(PENGUINS).to_dict()) == timeless(printed)


def test_every_kind_of_table_gives_the_same_labels():
    frame = pd.read_csv(PENGUINS)
    expected = mstcluster.cluster(PENGUINS, 3).labels.tolist()
    numbers = frame.select_dtypes("number")
    for data in (
        frame,
        frame.convert_dtypes(),
        frame.convert_dtypes(dtype_backend="pyarrow"),
        frame.astype(object),
        frame.astype({"species": "category", "body_mass_g": "Sparse[float]"}),
        pl.read_csv(PENGUINS, null_values="NA").with_columns(pl.col("sex").cast(pl.Categorical)),
        pa.Table.from_pandas(frame),
        frame.to_dict("list"),
        numbers.to_numpy(),
        numbers.to_numpy(">f8"),
        numbers.to_numpy(np.float32).copy(order="C"),
        np.ma.masked_equal(numbers.fillna(-1).to_numpy(), -1),
        numbers.to_numpy().tolist(),
    ):
        assert mstcluster.cluster(data, 3).labels.tolist() == expected, type(data)


def test_labels_are_on_the_frames_index_and_the_frame_is_left_alone():
    frame = pd.DataFrame({"x": [1, None, 2, 9], "cluster": [7, 7, 3, 3]}, index=[5, 5, "a", 0])
    before = frame.copy()
    result = mstcluster.cluster(frame, 2, log="x")
    assert frame.equals(before)
    frame["cluster"], frame.loc[0, "x"] = result.labels, 1000
    assert (frame["cluster"].dtype, frame["cluster"].tolist()) == ("Int64", [0, pd.NA, 0, 1])
    assert result.model.predict(before).labels.equals(result.labels)
    assert before.assign(again=result.model.predict(before))["again"].iloc[-1] == 1


def test_in_an_array_every_column_is_a_feature():
    points = np.column_stack([np.arange(9), np.ones(9), [0, 0, 0, 0, 0, 9, 9, 9, 9]])
    assert mstcluster.cluster(points, 2).to_dict()["columns"] == ["0", "1", "2"]
    assert mstcluster.cluster(points, 2, columns=[2]).labels.sum() == 4


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 0}, "`k` must be"),
        ({"k": 2.5}, "`k` must be"),
        ({"k": 2, "colums": "x"}, "Did you mean `columns`"),
        ({"k": 2, "exclude": "z"}, "`exclude`: no column 'z'"),
        ({"k": 2, "algorithm": "tree", "max_iter": 5}, "`max_iter` has no effect"),
        ({"k": 2, "algorithm": "kmeans", "metric": "manhattan"}, "`algorithm='kmedoids'`"),
        ({"k": 2, "missing": "error"}, "`missing='available'`"),
        ({"k": 2, "engine": "dask"}, "Give a path"),
        ({"k": 2, "skip_rows": 1}, "`skip_rows`"),
        ({"match": 7}, "no model"),
    ],
)
def test_bad_input_is_a_value_error_that_names_the_keyword(options, words):
    with pytest.raises(ValueError, match=re.escape(words)) as caught:
        mstcluster.cluster({"x": [1, None, 2, 9]}, **options)
    assert not re.search(r"(^|\s)--?[a-z]", str(caught.value))


@pytest.mark.parametrize(
    "data", [None, 7, np.zeros((2, 2, 2)), [["a", "b"]], {"a": [1], "b": []}, []]
)
def test_what_is_no_table(data):
    with pytest.raises(mstcluster.UserError):
        mstcluster.cluster(data, 1)


def test_warnings_are_pythons_and_point_at_the_caller(capfd):
    with pytest.warns(mstcluster.ClusterWarning, match="1 row with missing") as caught:
        mstcluster.cluster({"x": [1, None, 2, 9]}, 2)
    assert (caught[0].filename, capfd.readouterr()) == (__file__, ("", ""))


def test_a_result_shows_as_text_and_as_safe_html():
    result = mstcluster.cluster({"<script>x": [1, 2, 9]}, 2)
    assert repr(result).startswith("2 clusters in 3 rows")
    assert "&lt;script&gt;x" in result._repr_html_()
    assert "<script>" not in result._repr_html_()


def test_results_start_and_match_other_runs_and_write_files(cli):
    frame = pd.read_csv(PENGUINS)
    first, seeds = mstcluster.cluster(frame, 3), mstcluster.seed(frame, 3, edges=True)
    assert len(seeds.edges) == 341
    for options in ({"match": first.model}, {"init_file": first.centers}):
        assert mstcluster.cluster(frame, **options).labels.equals(first.labels)
    first.save_rows("rows.parquet")
    first.save_plot(Path("map.png"))
    assert names() == ["map.png", "rows.parquet"]
    with pytest.raises(ValueError, match="is the input"):
        mstcluster.cluster("rows.parquet", 2).save_rows("rows.parquet")


@pytest.mark.parametrize("job", COMMANDS)
def test_every_option_is_a_documented_keyword(job):
    function = getattr(mstcluster, job, None) or getattr(mstcluster.Model, job)
    assert options_for(job).keys() <= inspect.signature(function).parameters.keys()
    assert all(f"\n{name}: " in function.__doc__ for name in options_for(job))


def test_nothing_beneath_the_library_spells_a_flag():
    for path in (ROOT / "mstcluster").rglob("*.py"):
        if path.parent.name not in ("cli", "library") and path.name != "commands.py":  # examples
            assert not re.search(r"""[\s"'`(]--[a-z]|[a-z] -[a-z][ .,]""", path.read_text()), path


def test_no_two_classes_share_a_name():
    source = "".join(path.read_text() for path in (ROOT / "mstcluster").rglob("*.py"))
    names = re.findall(r"^class _?(\w+)", source, re.MULTILINE)
    assert not {name for name in names if names.count(name) > 1}


def test_importing_and_running_change_no_setting(cli):
    script = """
import gc, logging, os, signal, sys, warnings
import mstcluster
assert not {"numpy", "click", "typing", "mstcluster.library"} & set(sys.modules) - before
import matplotlib, numba, numpy, pandas, pyarrow.compute, scipy.linalg, threadpoolctl
def settings():
    return (dict(os.environ), gc.get_threshold(), signal.getsignal(2), list(warnings.filters),
        numba.config.CACHE_DIR, pyarrow.cpu_count(), numpy.geterr(),
        threadpoolctl.threadpool_info(), logging.root.handlers[:],
        numpy.random.get_state()[1].tolist(), matplotlib.rcParams["svg.hashsalt"])
first = settings()
mstcluster.cluster(numpy.arange(50.0) ** 2, 2, threads=1).save_plot("a.svg")
assert [a for a, b in zip(first, settings()) if a != b] == []
"""
    words = [sys.executable, "-c", f"import sys; before = set(sys.modules){script}"]
    done = subprocess.run(words, capture_output=True, text=True, env={"HOME": str(Path.home())})
    assert done.returncode == 0, done.stderr


def labels_of(points):
    return mstcluster.cluster(points, 5, threads=2).labels.tolist()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(sys.platform != "linux", reason="forking is safe only there")
def test_threads_and_forks_give_the_same_labels(rng):
    inputs = [blobs(rng, 70_000, 3, 5)[0] for _ in range(4)]
    expected = list(map(labels_of, inputs))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(labels_of, inputs)) == expected
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map_async(labels_of, inputs).get(120) == expected


def test_dask_leaves_no_scratch_behind(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with mstcluster.cluster(table([1, 2, 9]), 2, engine="dask") as result:
        assert result.labels.tolist() == [0, 0, 1]
    assert names() == ["in.parquet"]


def test_odd_columns_are_carried_as_text_and_a_named_index_as_a_column(cli):
    frame = pd.DataFrame({"x": [1.5, 2.5, 9.5], "mixed": ["b", "a", 1], "huge": [10**30] * 3})
    frame["band"] = pd.cut(frame["x"], [0, 5, 10])
    mstcluster.cluster(frame.set_axis(pd.Index([7, 3, 5], name="shop")), 2).save_rows("out.parquet")
    rows = pl.read_parquet("out.parquet").rows()
    assert rows[1:] == [
        (2.5, "a", str(10**30), "(0, 5]", 3, 0),
        (9.5, "1", str(10**30), "(5, 10]", 5, 1),
    ]


def test_a_lazy_table_is_told_to_collect():
    with pytest.raises(ValueError, match=r"collect\(\)"):
        mstcluster.cluster(pl.LazyFrame({"x": [1, 5]}), 2)


def test_a_result_says_why_it_cannot_be_pickled():
    with pytest.raises(TypeError, match=r"holds its input.*Pickle its model"):
        pickle.dumps(mstcluster.cluster({"x": [1.5, 2, 9]}, 2))
