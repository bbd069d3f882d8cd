"""From ladder names as written to one Enum of ladders."""

import polars as pl

from ladder_audit import text
from ladder_audit.log.models import DEFAULT_LADDER
from ladder_audit.log.names import Tables, fold, tidy
from ladder_audit.log.problems import PART, Problems


def resolve_ladders(tables: Tables, problems: Problems) -> tuple[Tables, pl.Enum]:
    """Every table gets `ladder`. It is never blank in games; elsewhere a blank means every ladder."""
    written = {
        name: frame["ladder"].drop_nulls().unique(maintain_order=True).to_list()
        for name, frame in sorted(tables.items(), key=lambda item: item[0] != "games")
        if "ladder" in frame.columns
    }
    shown: dict[str, str] = {}
    for spelling in (spelling for spellings in written.values() for spelling in spellings if tidy(spelling)):
        shown.setdefault(fold(spelling), tidy(spelling))
    games = tables["games"]
    named = pl.col("ladder").str.strip_chars().fill_null("") != "" if "games" in written else pl.lit(False)
    unnamed = games.filter(~named & named.any().over(PART)) if "games" in written else games.clear()
    problems.add("games", unnamed, "ladder", "the ladder is blank, while other games name one", "fill it in")
    default = None
    if "games" not in written or games.select((~named).sum()).item() > unnamed.height or not shown:
        default = shown.setdefault(DEFAULT_LADDER, DEFAULT_LADDER)
    dtype = pl.Enum(sorted(shown.values()))
    resolved = {}
    for name, frame in tables.items():
        ladder = pl.lit(None, dtype)
        if meanings := {spelling: shown.get(fold(spelling)) for spelling in written.get(name, [])}:
            ladder = pl.col("ladder").replace_strict(meanings, default=None, return_dtype=dtype)
        resolved[name] = frame.with_columns(
            ladder=ladder.fill_null(pl.lit(default, dtype)) if name == "games" else ladder
        )
    if games.height and (empty := sorted(set(shown.values()) - set(resolved["games"]["ladder"].unique()))):
        problems.warnings.append(
            f"no game is on ladder {text.some(map(repr, empty))}, which other tables name. Check the spelling"
        )
    return resolved, dtype
