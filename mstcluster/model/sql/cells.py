"""From a table's cells to a model's values, as `features.encode` reads them."""

from dataclasses import dataclass

from sqlglot import exp

from mstcluster.errors import UserError, option
from mstcluster.features.feature import Feature
from mstcluster.features.levels import flags_for
from mstcluster.features.times import ISO, missing_days
from mstcluster.model.sql.dialects import ASCII_LOWER, DIALECTS
from mstcluster.model.sql.terms import Term, call, case, real
from mstcluster.settings.inputs import Reading
from mstcluster.wording import quoted

SOURCE = "mst_row"  # PostgreSQL would take a column of this name for the whole row
INSTANT = 5e-9  # days: under half a millisecond, yet over the rounding of a Julian day
FLAGS = {"true": ("True", "TRUE"), "false": ("False", "FALSE")}


@dataclass(frozen=True)
class Cells:
    dialect: str
    reading: Reading
    quoted_columns: bool
    binary: frozenset[str]  # the features of zeros and ones, which a table may hold as booleans

    def values(self, feature: Feature) -> list[Term]:
        """NULL where one is missing."""
        rules, column = DIALECTS[self.dialect], self.column(feature.name)
        match feature.kind:
            case "category":
                flags = flags_for(feature.levels)
                return [
                    case(
                        [
                            (self.is_level(feature.name, None), exp.null()),
                            (self.is_level(feature.name, level, flags.get(level)), real(1)),
                        ],
                        real(0),
                    )
                    for level in feature.levels
                ]
            case "ordinal":
                lower = call("LOWER", self._text(feature.name))
                ranks = enumerate(feature.levels, 1)
                return [
                    case(
                        [
                            (self._among(lower, _lower_cases(level)), real(rank))
                            for rank, level in ranks
                        ]
                    )
                ]
            case "vector" if rules.item:
                forms = (rules.item.format(offset=n, ordinal=n + 1) for n in range(feature.size))
                items = (self._about(form, column) for form in forms)
                return [self._about(rules.number, item) for item in items]
            case "date" if self.dialect != "sqlite" or feature.unit == ISO:
                days = self._about(rules.days, column)
                marks = missing_days(feature.unit, self.reading.missing_texts)
                gaps = [
                    (call("ABS", days - real(day)) < real(INSTANT), exp.null()) for day in marks
                ]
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
        """Behind the table's alias, without which SQLite would take an unknown name for text."""
        if set(name) & {"\0", *DIALECTS[self.dialect].forbidden}:
            raise self.refusal(f"a column named {quoted(name)}")
        return exp.column(self.identifier(name), SOURCE)

    def identifier(self, name: str) -> Term:
        """A column's name as the table stores it. It is always quoted, as it may be a keyword."""
        stored = name if self.quoted_columns else DIALECTS[self.dialect].stored(name)
        return exp.to_identifier(stored, quoted=True)

    def is_level(self, name: str, level: str | None, flag: str | None = None) -> Term:
        """However a program may have written it. None stands for a missing one."""
        if level is None:
            return self._among(
                call("COALESCE", self._text(name), self.literal("")),
                ["", *self.reading.missing_texts],
            )
        flag = flag or level
        spellings = [level, flag, *FLAGS.get(flag, ())]
        if level.lstrip("-").isdecimal():
            spellings.append(f"{level}.0")
        if flag in FLAGS and self.dialect == "sqlite":
            spellings.append(str(int(flag == "true")))
        return self._among(self._text(name), spellings)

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
        """Through text, the only type that both booleans and numbers can be cast to."""
        text = exp.cast(column, "text")
        digits = {"false": "0", "true": "1"}.items()
        branches = [(self.literal(word), self.literal(digit)) for word, digit in digits]
        return case(branches, text.copy(), of=text)

    def _text(self, name: str) -> Term:
        return call("TRIM", exp.cast(self.column(name), "text"))

    def _among(self, text: Term, spellings: list[str]) -> Term:
        return text.isin(*map(self.literal, dict.fromkeys(spellings)))

    def _about(self, template: str, column: Term) -> Term:
        tree: Term = exp.maybe_parse(template, dialect=self.dialect)
        return tree.transform(lambda node: column.copy() if isinstance(node, exp.Column) else node)


def _lower_cases(level: str) -> list[str]:
    """SQLite lowers only ASCII letters."""
    forms = level, level.upper(), level.capitalize()
    return [level.lower(), *(form.translate(ASCII_LOWER) for form in forms)]
