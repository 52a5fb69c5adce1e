"""A name may break a tie that the values leave. It never outweighs them."""

import pytest
from inputs import text_file

pytestmark = pytest.mark.filterwarnings("ignore::mstcluster.ClusterWarning")


@pytest.mark.parametrize("first", ["#", "#key", "Key:"])
def test_a_line_of_full_width_is_the_header(cli, first):
    rows = (f"k{n},{('chef', 'cook')[n % 2]},{('low', 'high')[n % 2]}" for n in range(8))
    report = cli.json("cluster", text_file(" / ".join([f"{first},role,level", *rows])), "-k", 2)
    assert (report["rows"], report["columns"]) == (8, ["role", "level"])
