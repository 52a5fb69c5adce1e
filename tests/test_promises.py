"""The manual's promises, on drawn tables with drawn options. `make promises` tries many more."""

import os
import re
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from databases import in_duckdb, in_sqlite
from drawn_options import all_pairs, covering_options, for_job, random_options
from drawn_tables import TEXT_OPTIONS, draw_table, save, without_header
from inputs import written

import mstcluster
from mstcluster import UserError
from mstcluster.settings.commands import options_for

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")

COVERING, REFUSED = covering_options()
CASES = int(os.environ.get("MSTCLUSTER_CASES", len(COVERING) + 20))
MATCHING = {"match", "renew", "max_move", "accept_change"}
# The refusals that a sound table can earn. Any other is a fault.
EXPECTED = re.compile(
    "distinct rows?\\.|too alike|No row can be|No group has|is no numeric feature|no numeric column"
    "|is in both|has no value on|K is chosen from squared|does not list|needs a latitude"
    "|Each cluster must|clusters of at least|The columns are .* and \\d\\d more|in degrees"
)


@pytest.fixture(scope="module")
def scheduler():
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, processes=False, dashboard_address=None) as cluster:
        yield cluster.scheduler_address


def test_every_pair_of_options_is_tried():
    tried = {pair for case in COVERING + REFUSED for pair in combinations(sorted(case), 2)}
    assert all_pairs() <= tried
    assert len(REFUSED) < 0.1 * len(all_pairs())


def test_a_pair_that_cannot_be_allowed_is_refused_in_words(cli):
    mstcluster.cluster({"x": [1.5, 2, 9]}, 2).model.save("earlier.json")
    for options in REFUSED:
        with pytest.raises(UserError, match=r"`\w+"):
            mstcluster.cluster({"x": [1.5, 2, 9]}, **for_job("cluster", options))


@pytest.mark.parametrize("number", range(CASES))
def test_the_promises_hold(number, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("mstcluster.threads.available_cores", lambda: 1)  # quicker on few rows
    rng = np.random.default_rng(number)
    options = COVERING[number] if number < len(COVERING) else random_options(rng)
    print(options)
    if "scheduler" in options:
        options = options | {"scheduler": request.getfixturevalue("scheduler")}
    case = Case(rng, options)
    case.other_commands_run()
    if not (result := expecting_refusals(case.fit)):
        return
    for slow in ("scheduler", "stability"):  # once is enough
        case.own.pop(slow, None)
        case.options.pop(slow, None)
    with result:
        case.rows_come_back_whole(result)
        case.the_profile_equals_pandas(result)
        case.order_and_engine_do_not_matter(result)
        if model := expecting_refusals(lambda: result.model, "needs (centers|features)"):
            case.the_model_repeats_the_fit(result, model)
            case.matching_moves_nothing(result, model)


def expecting_refusals(job, also="$^"):
    try:
        return job()
    except UserError as error:
        if not (EXPECTED.search(str(error)) or re.search(also, str(error))):
            raise
    return None


class Case:
    def __init__(self, rng, options):
        self.rng, self.frame, self.options = rng, draw_table(rng, options), dict(options)
        self.x, self.kind = "x", "kind"
        if options.get("no_header"):
            if "kind" in self.frame:
                self.x, self.kind = "column1", f"column{self.frame.columns.get_loc('kind') + 1}"
            self.frame, self.options = without_header(self.frame, self.options)
        self.is_text = bool(options.keys() & TEXT_OPTIONS) or rng.random() < 0.4
        self.source = save(self.frame, "in", self.options, self.is_text)
        self.own = for_job("cluster", self.options)
        has_no_k = self.own.get("algorithm") == "rank-order" or "init_file" in self.own
        if not has_no_k and rng.random() < 0.92:
            self.own.setdefault("k", int(rng.integers(2, 5)))

    def given(self, job):
        return for_job(job, self.options)

    def without(self, names):
        return {name: value for name, value in self.own.items() if name not in names}

    def fit(self):
        if "init_file" in self.own:
            with mstcluster.seed(
                self.source, **self.preparing("seed") | {"k": self.own.get("k", 3)}
            ) as found:
                found.seeds.to_csv("starts.csv", index=False, decimal=self.own.get("decimal", "."))
        if "match" in self.own:
            with mstcluster.cluster(self.source, **self.without(MATCHING)) as earlier:
                earlier.model.save("earlier.json")
        return mstcluster.cluster(self.source, **self.own)

    def preparing(self, job):
        """The options that read and prepare a table, which every such job has."""
        shared = options_for("elbow").keys() & options_for("compare").keys() - {"sample_size"}
        return {name: value for name, value in self.given(job).items() if name in shared}

    def other_commands_run(self):
        """One at random, and each that an option belongs to alone."""
        jobs = ["seed", "elbow", "compare"]
        chosen = {job for job in jobs if self.given(job).keys() - options_for("cluster").keys()}
        for job in sorted(chosen | {str(self.rng.choice([*jobs, *[""] * 9]))} - {""}):
            options = ({} if job == "elbow" else {"k": 3}) | self.given(job)
            with suppress(UserError), getattr(mstcluster, job)(self.source, **options) as found:
                assert found.summary()
                assert found.to_dict()["rows"] == len(self.frame)

    def rows_come_back_whole(self, result):
        assert self.rng.random() < 0.7 or result.summary()
        assert result.to_dict()["rows_used"] == result.labels.count()
        result.save_rows("out.parquet")
        rows, added = written("out.parquet"), result.added
        assert list(rows) == [*self.frame, *added]
        assert rows[next(iter(added))].astype("Int64").tolist() == result.labels.tolist()
        wanted = 1 + ("names" in self.own) + bool(self.own.keys() & {"distance", "distance_column"})
        assert len(set(added)) >= wanted
        if self.rng.random() < 0.02:
            result.save_report("page.html")

    def the_profile_equals_pandas(self, result):
        if self.own.keys() & {"by"} or self.x not in self.frame:
            return
        marks = [float(self.own["na"])] if self.own.get("na", "").startswith("-") else []
        cells = self.frame[self.x].mask(self.frame[self.x].isin(marks))
        weights = self.frame[self.own["weights"]].fillna(0) if "weights" in self.own else 1.0
        rows = pd.DataFrame({"x": cells, "w": weights, "kind": self.frame[self.kind]})
        rows["kind"] = rows["kind"].mask(rows["kind"].isin(["NA", self.own.get("na")]))
        profile = {(*line[:3], line[3] == "a"): line[4] for line in result.profile.to_numpy()}
        for label, own in [*rows.groupby(result.labels), ("all", rows)]:
            known, kinds = own.dropna(subset="x"), own.groupby("kind")["w"].sum()
            expected = {(self.x, "missing"): 1 - known["w"].sum() / own["w"].sum()}
            if known["w"].sum():
                expected[self.x, "mean"] = np.average(known["x"], weights=known["w"])
            if len(known) and "weights" not in self.own:
                expected[self.x, "median"] = known["x"].median()
            if kinds.get("a"):
                expected[self.kind, "share"] = kinds["a"] / kinds.sum()
            for key, value in expected.items():
                found = profile[str(label), *key, key[1] == "share"]
                assert found == pytest.approx(value, abs=1e-9), (label, key)

    def order_and_engine_do_not_matter(self, result):
        method, options = result.to_dict()["method"], self.without({"engine", "scheduler"})
        if method != "kmeans:mst:gain" or options.keys() & {"balance", "sizes"}:
            return
        order = self.rng.permutation(len(self.frame))
        if "by" not in options and self.rng.random() < 0.2:
            options["engine"] = "dask"
        shuffled = save(self.frame.iloc[order], "shuffled", options, self.is_text)
        with mstcluster.cluster(shuffled, **options) as again:
            assert again.labels.tolist() == result.labels[order].tolist()

    def the_model_repeats_the_fit(self, result, model):
        model.save("model.json")
        model = mstcluster.load_model("model.json")
        with model.predict(self.source, **self.given("predict")) as predicted:
            labels = predicted.labels
            assert self.rng.random() < 0.8 or predicted.summary()
        if not any("cannot repeat" in warning for warning in result.to_dict()["warnings"]):
            assert labels.equals(result.labels)
        limits = self.given("check").keys() - options_for("predict").keys()
        reading = {name: value for name, value in self.given("check").items() if name not in limits}
        with model.check(self.source, **reading) as checked:
            assert checked.passed, checked.summary()
        if limits:
            with suppress(UserError), model.check(self.source, **self.given("check")) as checked:
                assert checked.summary()
        dialect = self.options.get("dialect") or self.rng.choice(["duckdb", "sqlite"])
        query = model.sql(**self.given("sql") | {"table": "t", "dialect": dialect})
        run = in_duckdb if dialect == "duckdb" else in_sqlite
        rows = run(self.frame.assign(place=range(len(labels))), query).sort_values("place")
        found = rows[self.options.get("label_column", "cluster")]
        assert found.astype("Int64").tolist() == labels.tolist()

    def matching_moves_nothing(self, result, model):
        options = self.without(MATCHING | {"min_size", "min_silhouette"}) | {"max_move": 1e-6}
        with mstcluster.cluster(self.source, **options, match="model.json", renew=True) as again:
            assert again.labels.equals(result.labels)
            assert again.passed, again.summary()
            pd.testing.assert_frame_equal(again.centers, result.centers)
