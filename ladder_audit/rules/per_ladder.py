"""A rule set as it applies to each ladder of a log, whose `ladders` table can change any setting."""

import difflib
from collections.abc import Callable
from functools import cached_property

import polars as pl

from ladder_audit.errors import LadderError, unknown
from ladder_audit.log.log import Log
from ladder_audit.log.recognize.cells import without_blanks
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.rules.ruleset import RuleSet, with_values
from ladder_audit.rules.settings.declaring import LADDER_COLUMNS
from ladder_audit.rules.settings.model import Settings, setting_types
from ladder_audit.rules.settings.validation import column_type


class LadderRules:
    """`variants` are the distinct rule sets, and `variant_of` gives each ladder's, in the order of `log.ladders`."""

    def __init__(self, log: Log, rules: RuleSet) -> None:
        self.tz = log.tz
        self._types = setting_types(rules.settings.declared)
        self.warnings: list[str] = []
        table = log.table("ladders")
        columns = self._setting_columns(table) if "ladders" in log.tables else {}
        cells = pl.DataFrame([without_blanks(table[header]).rename(name) for name, header in columns.items()])
        rows = table.select("ladder", place=pl.format("{} line {}", "source_file", "source_line")).rows()
        changes = dict(zip((ladder for ladder, _ in rows), zip(cells.rows(), rows, strict=False), strict=False))
        numbers: dict[tuple[object, ...], int] = {}
        self.variants: list[RuleSet] = []
        self.variant_of: list[int] = []
        for ladder in log.ladders:
            values, (_, place) = changes.get(ladder, ((), (None, "")))
            if values not in numbers:
                numbers[values] = len(self.variants)
                given = {name: value for name, value in zip(columns, values, strict=False) if value is not None}
                self.variants.append(with_values(rules, given | dict(rules.overrides), place) if given else rules)
            self.variant_of.append(numbers[values])

    def _setting_columns(self, table: pl.DataFrame) -> dict[str, str]:
        known = {squeeze(name): name for name in self._types}
        columns = {}
        for header in (header for header in table.columns if header not in LADDER_COLUMNS):
            if squeeze(header) in known:
                columns[known[squeeze(header)]] = header
            elif near := difflib.get_close_matches(squeeze(header), known, 1, cutoff=0.8):
                raise LadderError(f"the ladders table: unknown setting {header!r}. Did you mean {known[near[0]]!r}?")
            else:
                self.warnings.append(f"the ladders table: column {header!r} is not a rule setting, and is not used")
        return columns

    @cached_property
    def each(self) -> list[Settings]:
        return [self.variants[variant].settings for variant in self.variant_of]

    def any(self, test: Callable[[Settings], object]) -> bool:
        return any(test(variant.settings) for variant in self.variants)

    def value(self, read: Callable[[Settings], object], dtype: pl.DataType | None = None) -> pl.Expr:
        """Something read from the settings, for each row of a frame with a `ladder` column."""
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
        zones = sorted({variant.settings.tz or self.tz for variant in self.variants})
        zone = self.value(lambda settings: settings.tz or self.tz)
        return convert(zones[0]) if len(zones) == 1 else pl.coalesce(pl.when(zone == z).then(convert(z)) for z in zones)

    @property
    def assumptions(self) -> list[str]:
        return list(dict.fromkeys(found for variant in self.variants for found in variant.assumptions))
