"""`--report` and `--plot`."""

import base64
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from inputs import PENGUINS, blobs, table, text_file
from matplotlib import font_manager

import mstcluster

SCRIPT = "<script>alert('x')</script>"
SAVE, MODEL, PAGE = ("--save-model", "m.json"), ("--model", "m.json"), ("--report", "r.html")


class Page(HTMLParser):
    def __init__(self, name="r.html"):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(Path(name).read_text(encoding="utf-8"))

    @property
    def drawn(self):
        """The elements of its pictures."""
        pictures = (base64.b64decode(link.partition(",")[2]) for link in self.links)
        return [node for svg in pictures for node in ElementTree.fromstring(svg).iter()]

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def svg_texts(name):
    return re.findall(r"<!-- (.*?) -->", Path(name).read_text(encoding="utf-8"))


@pytest.mark.parametrize("command", ["cluster", "predict", "check", "elbow", "compare"])
def test_a_page_stands_alone_and_keeps_text_as_text(cli, rng, command):
    points, truth = blobs(rng, 300, 2, 3)
    frame = pd.DataFrame(
        {SCRIPT: points[:, 0], "$x^$": points[:, 1], "kind": np.where(truth, SCRIPT, "b")}
    )
    frame.to_csv("<b>.csv", index=False)
    cli("cluster", "<b>.csv", "-k", 3, "--mixed", "--names", f"0={SCRIPT}", *SAVE)
    words = {"elbow": (), "cluster": ("-k", 3), "compare": ("-k", 3)}.get(command, MODEL)
    cli(command, "<b>.csv", *words, *PAGE)
    page = Page()
    assert not {"script", "b", "link"} & set(page.tags)
    assert all(link.startswith("data:image/svg+xml;base64,") for link in page.links)
    assert SCRIPT in page.text
    assert not any(node.tag.endswith("script") for node in page.drawn)
    assert f"mstcluster {command} '<b>.csv' {' '.join(map(str, words))}".strip() in page.text


def test_the_page_of_a_clustering_has_every_part_and_no_cell_of_a_row(cli, rng):
    points = blobs(rng, 60, 3, 3)[0]
    mails = [f"person{n}@example.com" for n in range(60)]
    source = table(points, mail=mails, account_id=7_654_000 + 3 * np.arange(60))
    cli("cluster", source, "-k", 3, *PAGE)
    page = Page()
    assert (page.tags.count("section"), page.tags.count("img")) == (3, 1)
    assert all(
        words in page.text for words in ("very stable", "How the clusters differ", "Scaling")
    )
    assert not re.search("person|7,?654", page.text)
    cli("cluster", source, "-k", 3, "-a", "kmedoids", *PAGE)
    assert len(set(re.findall(r"person\d+", Page().text))) == 3


def test_a_failed_check_still_writes_its_page(cli):
    cli("cluster", PENGUINS, "-k", 3, *SAVE)
    pd.read_csv(PENGUINS).eval("body_mass_g = body_mass_g / 1000").to_csv("kg.csv", index=False)
    cli("check", "kg.csv", *MODEL, *PAGE, code=1)
    assert "baseline from 2,700 to 6,300" in Page().text
    assert "today from 2.7 to 6.3" in Page().text


def test_a_page_needs_its_suffix(cli):
    assert "End its name in .html" in cli.error("cluster", PENGUINS, "-k", 3, "--report", "r.pdf")


def test_a_page_from_python_repeats_the_call(cli):
    mstcluster.cluster({"x": [1, 2, 9]}, k=2).save_report("r.html")
    assert "mstcluster.cluster(data, k=2)" in Page().text


def test_a_plot_has_a_legend_the_columns_behind_its_axes_and_names(cli):
    cli("cluster", PENGUINS, "-k", 3, "--names", "1=Big", "--plot", "p.svg")
    texts = svg_texts("p.svg")
    assert {"0: 132 rows", "1 Big: 123 rows"} <= set(texts)
    assert any(text.startswith("more flipper_length_mm, more body_mass_g") for text in texts)
    towns = {
        "town": ["Ayr", "Bath", "Cork"],
        "lat": [55, 51, 52],
        "lon": [-4, -2, -8],
        "n": [4, 9, 22],
    }
    mstcluster.cluster(towns, k=2, metric="geo", weights="n").save_plot("p.svg")
    assert {"Ayr", "Bath", "Cork", "the data: 2 clusters, areas by n"} <= set(svg_texts("p.svg"))


@pytest.mark.parametrize(
    "command", ["cluster", "seed", "elbow", "compare", "predict", "check", "sql"]
)
def test_the_short_help_is_short(cli, command):
    short, full = (cli(command, flag).out.splitlines() for flag in ("--help", "--help-all"))
    assert len(short) <= 62
    assert len(full) > len(short)


def font_with(letters, family):
    """A font file in which each letter is a triangle."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0)), pen.lineTo((500, 700)), pen.lineTo((900, 0)), pen.closePath()
    glyphs = dict.fromkeys([".notdef", "triangle"], pen.glyph())
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "triangle"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family})
    builder.setupOS2()
    builder.setupPost()
    builder.save(f"{family}.ttf")
    return str(Path(f"{family}.ttf").absolute())


@pytest.fixture
def fonts(cli, monkeypatch):
    """The files that count as installed."""
    installed, manager = [], font_manager.fontManager
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    monkeypatch.setattr(manager, "ttflist", list(manager.ttflist))
    return installed


def test_a_plot_takes_each_letter_from_a_font_that_has_it(cli, fonts):
    words = "cluster", text_file("消费,आय / 1,2 / 2,1 / 9,8"), "-k", 2, "--plot", "p.svg"
    fonts += [text_file("no font", "damaged.ttf"), font_with("消费", "Han")]
    fonts += [font_with("消费आय", "LastResort")]
    [warning] = cli.json(*words)["warnings"]
    assert "No installed font has 'आय'" in warning
    fonts.append(font_with("आय", "Devanagari"))
    assert cli.json(*words)["warnings"] == []
    used = re.findall(r'xlink:href="#([A-Za-z]+)-', Path("p.svg").read_text(encoding="utf-8"))
    assert set(used) == {"DejaVuSans", "Han", "Devanagari"}


def test_on_a_page_the_browser_draws_the_text(cli, fonts):
    names = ["消费\u3000额", "هزینه\u200cها"]
    source = text_file(f"{','.join(names)} / 1,2 / 2,1 / 9,8")
    assert cli.json("cluster", source, "-k", 2, *PAGE)["warnings"] == []
    assert set(names) <= {(node.text or "").strip("\u200e") for node in Page().drawn}


def test_a_number_stays_after_a_name_that_runs_right_to_left(cli):
    source = text_file("הכנסה נטו,y / -1,2 / -2,1 / -9,8")
    cli("cluster", source, "-k", 2, "--names", "0=רגיל", *PAGE)
    assert "<bdi>הכנסה נטו</bdi></td>" in Path("r.html").read_text(encoding="utf-8")
    assert "0 \u200eרגיל\u200e: 2 rows" in {node.text for node in Page().drawn}


def test_a_page_names_files_without_their_folders(cli):
    folder = Path("clients-of-mine").absolute()
    folder.mkdir()
    source, model = folder / "acme.csv", folder / "m.json"
    source.write_bytes(PENGUINS.read_bytes())
    cli("cluster", source, "-k", 3, "--save-model", model)
    jobs = {"cluster": ("--match", model), "elbow": (), "compare": ("-k", 2, "--runs", 1)}
    for job, words in (jobs | dict.fromkeys(["predict", "check"], ("--model", model))).items():
        cli(job, source, *words, "--report", "p.html")
        assert f"mstcluster {job} acme.csv" in Path("p.html").read_text()
        assert folder.name not in Path("p.html").read_text()


def test_the_heat_map_has_each_mean_in_red_above_all_rows_and_blue_below(cli):
    cli("cluster", text_file("x / 10 / 12 / 14 / 90 / 94"), "-k", 2, *PAGE)
    heat_map = Path("r.html").read_text().partition("How the clusters differ")[2]
    cells = re.findall(r'rgba\((\d+), \d+, (\d+), [\d.]+\)">([\d.]+)<', heat_map)[:2]
    assert [(int(red) > int(blue), text) for red, blue, text in cells] == [
        (False, "12.0"),
        (True, "92.0"),
    ]


def test_the_page_of_check_has_the_baseline_first_and_today_second(cli):
    def plans(basic):
        return table(np.arange(100) / 7, plan=["basic"] * basic + ["plus"] * (100 - basic))

    cli("cluster", plans(80), "-k", 2, "--mixed", *SAVE)
    cli("check", plans(30), *MODEL, *PAGE, code=1)
    assert re.search(
        r"baseline\s*today\s*basic\s*80.0%\s*30.0%\s*plus\s*20.0%\s*70.0%", Page().text
    )


def test_the_page_of_check_shows_a_number_that_grew_in_its_last_bin(cli):
    cli("cluster", table(np.arange(80) / 7), "-k", 2, *SAVE)
    cli("check", table(np.arange(80) / 7 + 100), *MODEL, *PAGE, code=1)
    assert re.search(r"over [\d.]+\s*1\d\.\d%\s*100.0%", Page().text)


def test_a_share_on_a_page_is_of_the_weight(cli):
    cli("cluster", table([1, 2, 9.5], w=[1, 1, 8]), "-k", 2, "--weights", "w", *PAGE)
    assert re.search(r"0\s*1\s*8\s*80.0%.*?1\s*2\s*2\s*20.0%", Page().text, re.DOTALL)
