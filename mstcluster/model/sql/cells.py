"""From a table's cells to a model's values, as `features.encode` reads them."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import reduce

from sqlglot import exp

from mstcluster.errors import UserError, option
from mstcluster.features.feature import Feature
from mstcluster.features.levels import MISSING, NEW, PADDING, Vocabulary
from mstcluster.features.times import ISO, missing_days
from mstcluster.model.sql.dialects import ASCII_LOWER, DIALECTS
from mstcluster.model.sql.terms import Term, call, case, real
from mstcluster.settings.inputs import Reading
from mstcluster.wording import quoted

SOURCE = "mst_row"  # PostgreSQL would take a column of this name for the whole row
INSTANT = 5e-9  # days: under half a millisecond, yet over the rounding of a Julian day


@dataclass(frozen=True)
class Cells:
    dialect: str
    reading: Reading
    quoted_columns: bool
    binary: frozenset[str]  # the features of zeros and ones, which a table may hold as booleans

    def values(self, feature: Feature) -> list[Term]:
        """Read a feature's values, or a level's index, as terms that are NULL for a gap."""
        rules, column = DIALECTS[self.dialect], self.column(feature.name)
        match feature.kind:
            case "category" | "ordinal":
                known = Vocabulary.of(feature, self.reading.missing_texts)
                return [self.index(feature.name, known)]
            case "vector" if rules.item:
                forms = (rules.item.format(offset=n, ordinal=n + 1) for n in range(feature.size))
                items = (self._about(form, column) for form in forms)
                return [self._about(rules.number, item) for item in items]
            case "date" if self.dialect != "sqlite" or feature.unit == ISO:
                days = self._about(rules.days, column)
                marks = missing_days(feature.unit, self.reading.missing_texts)
                gaps = [(call("ABS", days - real(d)) < real(INSTANT), exp.null()) for d in marks]
                return [case(gaps, days) if gaps else days]
            case "duration" if rules.seconds:
                return [self._about(rules.seconds, column)]
            case "number":
                if feature.name in self.binary and not rules.casts_booleans:
                    column = self._as_digit(column)
                value = self._about(rules.number, column)
                for code in self.reading.missing_numbers:
                    value = call("NULLIF", value, real(code)) if abs(code) < float("inf") else value
                return [value]
        raise self.refusal(f"the {feature.kind}s in {quoted(feature.name)}")

    def column(self, name: str) -> Term:
        """Refer to a column by the table's alias, or SQLite would take an unknown name for text."""
        if set(name) & {"\0", *DIALECTS[self.dialect].forbidden}:
            raise self.refusal(f"a column named {quoted(name)}")
        return exp.column(self.identifier(name), SOURCE)

    def identifier(self, name: str) -> Term:
        """Spell a column's name as the table stores it, in quotes since it may be a keyword."""
        stored = name if self.quoted_columns else DIALECTS[self.dialect].stored(name)
        return exp.to_identifier(stored, quoted=True)

    def index(self, name: str, known: Vocabulary, only: int | None = None) -> Term:
        """Follow `Vocabulary.index_of`. With `only`, no other index need be told from NEW."""
        rules, text = DIALECTS[self.dialect], self._text(name)
        number = self._about(rules.number, self.column(name))
        if rules.text_number:
            number = self._about(rules.text_number, text)
        words = {form: n for word, n in known.by_word.items() for form in _lower_cases(word)}
        spellings = {
            spelling: n
            for spelling, n in known.by_text.items()
            if only in (None, n) or spelling.lower() in words or n == MISSING
        }
        times = {
            self._about(rules.text_time, self.literal(_spelled(time, known))): n
            for time, n in known.by_time.items()
            if time and only in (None, n)
        }
        lookups = [
            (text, [(self.literal(spelling), n) for spelling, n in spellings.items()]),
            (call("LOWER", text.copy()), [(self.literal(word), n) for word, n in words.items()]),
            (number, [(real(x or 0), n) for x, n in known.by_number.items() if only in (None, n)]),
            (self._about(rules.text_time, text), list(times.items())),
        ]
        found = exp.convert(NEW)
        for subject, pairs in reversed(lookups):
            indices = [(term, exp.convert(known.blank if n == MISSING else n)) for term, n in pairs]
            found = case(indices, found, of=subject) if indices else found
        return found

    def literal(self, text: str) -> Term:
        if "\0" in text:
            raise self.refusal(f"the text {quoted(text)}")
        return exp.Literal.string(text)

    def refusal(self, what: str) -> UserError:
        return UserError(
            f"{option('dialect', self.dialect)} cannot express {what}. "
            "Choose another dialect, or label the rows with predict."
        )

    def _as_digit(self, column: Term) -> Term:
        """Turn a boolean into 0 or 1 by way of text, which both booleans and numbers cast to."""
        text = exp.cast(column, "text")
        digits = {"false": "0", "true": "1"}.items()
        branches = [(self.literal(word), self.literal(digit)) for word, digit in digits]
        return case(branches, text.copy(), of=text)

    def _text(self, name: str) -> Term:
        """Read a column as trimmed text, empty for NULL. Invisible padding is given by number."""
        parts = [
            exp.func("CHR", ord(space)) if 32 != ord(space) < 256 else self.literal(space)
            for space in PADDING
        ]
        padding = reduce(lambda a, b: exp.DPipe(this=a, expression=b), parts)
        text = exp.Trim(this=exp.cast(self.column(name), "text"), expression=padding)
        return call("COALESCE", text, self.literal(""))

    def _about(self, template: str, column: Term) -> Term:
        tree: Term = exp.maybe_parse(template, dialect=self.dialect)
        return tree.transform(lambda node: column.copy() if isinstance(node, exp.Column) else node)


def _lower_cases(level: str) -> list[str]:
    """List what LOWER may make of a level's spellings. SQLite lowers only ASCII letters."""
    forms = level, level.upper(), level.capitalize()
    return [level.lower(), *(form.translate(ASCII_LOWER) for form in forms)]


def _spelled(time: datetime, known: Vocabulary) -> str:
    """Write a time, with a zone only if the levels have one, since the cells are like them."""
    has_zones = any(re.search(r":\d\d[.\d]*(Z|[-+][\d:]+)$", level) for level in known.levels[:9])
    return str(time if has_zones else time.replace(tzinfo=None))
