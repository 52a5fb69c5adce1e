"""Tables like users' own, typed or as text, and saved so that some reading options suit them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from inputs import blobs
from scipy.spatial.distance import cdist

TEXT_OPTIONS = "delimiter", "encoding", "backslash", "no_header", "header_rows", "skip_rows"
TEXT_OPTIONS += ("skip_footer", "decimal")
COLUMN_OPTIONS = "columns", "exclude", "categorical", "ordinal", "log", "weights", "truth", "by"
GROUPS = [
    ["north", "south", "NA"],
    [1, 2, 10],
    [1.5, 0.25, 3.0],
    pd.to_datetime(["2024-01-01 00:00", "2024-01-01 10:30", "2024-06-01 00:00"]),
]


def draw_table(rng, options):
    rows = int(rng.choice([24, 60, 150, 400], p=[0.2, 0.4, 0.3, 0.1]))
    points, truth = blobs(rng, rows, 3, 3, rng.choice([0.5, 4]))
    if options.get("metric") == "precomputed":
        frame = pd.DataFrame(cdist(points[:60], points[:60])).add_prefix("d")
        return frame.assign(truth=np.array([*"pqr"])[truth[:60]])
    if rng.random() < 0.5:
        points = np.exp(points / 3)
    points = points.round(rng.choice([0, 2, 8]))
    if rng.random() < 0.4:
        points[rng.random(rows) < rng.choice([0.02, 0.1]), 0] = rng.choice([-999, -999.9, 1e6])
    frame = pd.DataFrame(points, columns=[*"xyz"]).assign(
        id=rng.permutation(rows) + 1,
        lat=rng.uniform(40, 60, rows).round(3),
        lon=rng.uniform(-170, 170, rows).round(3),
        kind=rng.choice(["a", "b", "é", "NA"], rows, p=[0.5, 0.3, 0.1, 0.1]),
        size=np.array(["low", "mid", "High"])[truth],
        stars=rng.integers(1, 6, rows).astype(float),
        on=np.datetime64("2024-01-01", "us")
        + rng.integers(400, size=rows) * np.timedelta64(1, "D"),
        gift=np.where(rng.random(rows) < 0.3, "gift", None),
        w=rng.integers(0, 5, rows) if rng.random() < 0.5 else rng.lognormal(size=rows).round(2),
        g=pd.Index(GROUPS[rng.integers(len(GROUPS))])[rng.choice(3, rows, p=[0.6, 0.36, 0.04])],
        truth=np.array([*"pqr"])[truth],
    )
    if options.get("na") == "9999-12-31":
        frame.loc[: rows // 8, "on"] = np.datetime64("9999-12-31", "us")
    gaps = 0 if options.get("missing") == "error" else rng.choice([0, 0.03, 0.15])
    for name in ("x", "y", "z", "lon", "kind", "size", "on", "w", "g"):
        frame[name] = frame[name].mask(rng.random(rows) < gaps)
    frame["paid"] = rng.random(rows) < 0.5
    wanted = {"x", "y", "z", "kind", *re.findall(r"\w+", str(list(options.values())))}
    wanted |= {"lat", "lon"} if "geo" in wanted else set()
    frame = frame[[name for name in frame if name in wanted or rng.random() < 0.25]]
    return frame.dropna(how="all").reset_index(drop=True)  # text files have no such rows


def without_header(frame, options):
    """Return the table and the options under the names that a file with no header gets."""
    names = {name: f"column{place}" for place, name in enumerate(frame, 1)}
    renamed = {
        name: re.sub(r"\w+", lambda word: names.get(word[0], word[0]), options[name])
        for name in options.keys() & COLUMN_OPTIONS
    }
    return frame.rename(columns=names), options | renamed


def save(frame, name, options, is_text):
    """For Dask as a folder of two parts, so that it has two partitions."""
    Path(name).mkdir()
    is_split = "scheduler" in options or options.get("engine") == "dask"
    for number, part in enumerate([frame[:11], frame[11:]] if is_split else [frame]):
        if not is_text:
            part.to_parquet(f"{name}/{number}.parquet", index=False)
            continue
        text = part.to_csv(
            index=False,
            header=not options.get("no_header"),
            sep=options.get("delimiter", ",").replace("tab", "\t"),
            decimal=options.get("decimal", "."),
        )
        above, below = ("a note\n" * options.get(end, 0) for end in ("skip_rows", "skip_footer"))
        Path(f"{name}/{number}.csv").write_text(
            above + text + below, options.get("encoding", "utf-8")
        )
    return name
