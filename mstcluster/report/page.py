"""A report as HTML: a page that needs nothing else, or a fragment for a notebook."""

import re
from base64 import b64encode
from functools import cache

import jinja2
from markupsafe import Markup, escape

from mstcluster import __version__
from mstcluster.errors import Speller, spell
from mstcluster.report.value import Report
from mstcluster.wording import RIGHT_TO_LEFT, printable


def as_fragment(report: Report, speller: Speller) -> str:
    return _render("fragment.html", report, speller)


def as_page(report: Report, speller: Speller) -> str:
    return _render("page.html", report, speller)


def _render(template: str, report: Report, speller: Speller) -> str:
    def words(text: str) -> Markup:
        html = str(escape(printable(spell(text, speller))))
        return Markup(re.sub(RIGHT_TO_LEFT, r"<bdi>\g<0></bdi>", html))

    page = _templates().get_template(template)
    return page.render(report=report, words=words, version=__version__)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mstcluster.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda value: type(value).__name__
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    return environment
