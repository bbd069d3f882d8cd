"""A rule set as it applies to each ladder of a log, whose `ladders` table can change any setting."""

from collections.abc import Callable
from functools import cached_property

import polars as pl

from ladder_audit.display import Public
from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.cells import without_blanks
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.rules import prose
from ladder_audit.rules.ruleset import RuleSet, with_values
from ladder_audit.rules.settings.declaring import LADDER_COLUMNS
from ladder_audit.rules.settings.model import Settings, setting_types
from ladder_audit.rules.settings.validation import column_type


class LadderRules(Public):
    """The settings of each ladder, as `history.settings`. A log's `ladders` table can make them differ."""

    _internal = ("column", "local", "variants", "variant_of", "assumptions", "warnings")

    variants: list[RuleSet]
    """The distinct rule sets among the ladders."""
    variant_of: list[int]
    """Each ladder's place in `variants`, in the order of `log.ladders`."""
    warnings: list[str]
    """One for each column of the `ladders` table that is not a setting, and for each setting that does nothing."""

    def __init__(self, log: Log, rules: RuleSet) -> None:
        self._log_zone = log.tz
        self._types = setting_types(rules.settings.declared)
        self.variants, self.variant_of, self.warnings = [], [], []
        table = log.table("ladders")
        columns = self._setting_columns(table) if "ladders" in log.tables else {}
        cells = (without_blanks(table[header]) for header in columns.values())
        rows = {row[0]: row[1:] for row in zip(table["ladder"], *cells, strict=True)}
        places = dict(table.select("ladder", pl.format("{source_file} line {source_line}").alias("place")).rows())
        numbers: dict[tuple[object, ...], int] = {}
        for ladder in log.ladders:
            if (values := rows.get(ladder, ())) not in numbers:
                numbers[values] = len(self.variants)
                given = {name: value for name, value in zip(columns, values, strict=False) if value is not None}
                changed = given | dict(rules.overrides)
                self.variants.append(with_values(rules, changed, places[ladder]) if given else rules)
            self.variant_of.append(numbers[values])
        # A setting may be there for only some of the ladders.
        unused = set.intersection(*(prose.unused(one.settings, rules.written) for one in self.variants or [rules]))
        self.warnings += [prose.does_nothing(rules.settings, name) for name in sorted(unused)]

    def _setting_columns(self, table: pl.DataFrame) -> dict[str, str]:
        """The header of each setting that has a column. A header that is nearly a setting's name is an error."""
        from rapidfuzz import fuzz, process

        known = dict(sorted(((squeeze(name), name) for name in self._types), reverse=True))  # the order breaks ties
        columns = {}
        for header in (header for header in table.columns if header not in LADDER_COLUMNS):
            if squeeze(header) in known:
                columns[known[squeeze(header)]] = header
            elif near := process.extractOne(squeeze(header), list(known), scorer=fuzz.ratio, score_cutoff=80):
                raise LadderError(f"the ladders table: unknown setting {header!r}. Did you mean {known[near[0]]!r}?")
            else:
                self.warnings.append(f"the ladders table: column {header!r} is not a rule setting, and is not used")
        return columns

    @cached_property
    def each(self) -> list[Settings]:
        """Each ladder's settings, in the order of `log.ladders`. Every setting is an attribute: `each[0].k`."""
        return [self.variants[variant].settings for variant in self.variant_of]

    def any(self, test: Callable[[Settings], object]) -> bool:
        """Whether `test` holds of any ladder's settings, as in `any(lambda settings: settings.inactivity)`."""
        return any(test(variant.settings) for variant in self.variants)

    def value(self, read: Callable[[Settings], object], dtype: pl.DataType | None = None) -> pl.Expr:
        """An expression for what `read` gives of the settings of each row's ladder.

        It is for frames with a `ladder` column, as in `filter(value(lambda settings: settings.ranked_by == "rung"))`.
        `read` is called once for each distinct rule set. Give `dtype` if it could return None for all of them. For one
        setting as it stands, `history.setting(name)` is shorter.
        """
        values = pl.Series([read(variant.settings) for variant in self.variants], dtype=dtype)
        if len(values) == 1:
            return pl.lit(values[0], values.dtype)
        # Not `gather`, which loses its type when there are no rows to group.
        return pl.lit(values.gather(self.variant_of).implode()).list.get(pl.col("ladder").to_physical())

    def column(self, name: str) -> pl.Expr:
        """One setting, for each row of a frame with a `ladder` column."""
        if name not in self._types:
            raise unknown("setting", name, self._types)
        return self.value(lambda settings: getattr(settings, name), column_type(self._types[name])).alias(name)

    def local(self, moment: pl.Expr) -> pl.Expr:
        """A time as the wall clock showed it in the zone of each row's ladder."""
        return self.in_zone(lambda zone: moment.dt.convert_time_zone(zone).dt.replace_time_zone(None))

    def in_zone(self, convert: Callable[[str], pl.Expr]) -> pl.Expr:
        """`convert` for the zone of each row's ladder."""
        zones = sorted({variant.settings.tz or self._log_zone for variant in self.variants})
        zone = self.value(lambda settings: settings.tz or self._log_zone)
        return convert(zones[0]) if len(zones) == 1 else pl.coalesce(pl.when(zone == z).then(convert(z)) for z in zones)

    @property
    def assumptions(self) -> list[str]:
        """The assumed readings that are in force on any ladder."""
        return list(dict.fromkeys(found for variant in self.variants for found in variant.assumptions))
