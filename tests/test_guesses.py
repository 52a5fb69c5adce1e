"""A name may break a tie that the values leave. It never outweighs them."""

import numpy as np
import pandas as pd
import pytest
from inputs import ENGINES, table, text_file

import mstcluster

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


def facts(data, k=3, **options):
    return mstcluster.cluster(pd.DataFrame(data), k, **options).to_dict()


@pytest.mark.parametrize("first", ["#", "#key", "Key:"])
def test_a_line_of_full_width_is_the_header(cli, first):
    rows = (f"k{n},{('chef', 'cook')[n % 2]},{('low', 'high')[n % 2]}" for n in range(8))
    report = cli.json("cluster", text_file(" / ".join([f"{first},role,level", *rows])), "-k", 2)
    assert (report["rows"], report["columns"]) == (8, ["role", "level"])


def test_skewed_whole_numbers_are_features_whatever_their_names_end_in(rng):
    names = "sales_per_store spend_per_customer minutes_on_phone COD maxbid Madrid lines_of_code"
    data = {name: 100 + rng.lognormal(5, 1, 300).astype(int) for name in [*names.split(), "index"]}
    report = facts(data | {"ORDERNUMBER": np.repeat(np.arange(10100, 10160), 5)})
    assert (report["columns"], report["left_out"]) == ([*data], {"ORDERNUMBER": "identifier"})


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("spelling", ["{:05}", "{}"])
def test_an_identifier_is_no_trait_whoever_chose_the_features(cli, engine, spelling):
    keys = list(map(spelling.format, range(1, 41)))
    source = table(np.repeat([10.5, 90.5], 20), "in.csv", customer=keys, ref=keys)
    fit = cli.json("cluster", source, "-k", 2, "-c", "x0", "--save-model", "m", "--engine", engine)
    for report in (fit, cli.json("predict", source, "--model", "m", "--engine", engine)):
        assert {t["column"] for c in report["clusters"] for t in c["traits"]} == {"x0"}
