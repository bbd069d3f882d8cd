"""Work out which ladder each row is on, however its name was spelled."""

from collections.abc import Sequence

import polars as pl

from ladder_audit import text
from ladder_audit.log.identity.names import fold, tidy
from ladder_audit.log.problems import PART, Problems
from ladder_audit.log.recognize.cells import encoded
from ladder_audit.schemas.models import DEFAULT_LADDER, NO_LADDER, Tables


def resolve_ladders(tables: Tables, problems: Problems, stored: Sequence[str] = ()) -> tuple[Tables, pl.Enum]:
    """Every table gets `ladder`. It is never blank in games; elsewhere a blank means every ladder.

    `stored` are the ladders in a store of which the tables have only some rows.
    """
    in_order = sorted(tables, key=lambda name: name != "games")  # the first spelling is the one that is shown
    coded = {name: encoded(tables[name]["ladder"]) for name in in_order if "ladder" in tables[name].columns}
    shown = {fold(ladder): ladder for ladder in stored}
    for spellings, codes in coded.values():
        for spelling in filter(tidy, spellings.gather(codes.drop_nulls().unique(maintain_order=True))):
            shown.setdefault(fold(spelling), tidy(spelling))
    games, default = tables["games"], None
    is_named = pl.repeat(False, games.height, eager=True)
    if "games" in coded:
        spellings, codes = coded["games"]
        is_named = pl.Series([bool(tidy(one)) for one in spellings], dtype=pl.Boolean).gather(codes).fill_null(False)
    if not is_named.all() or not shown:
        among_named = games[PART].is_in(games[PART].filter(is_named).unique().implode())
        problems.add("games", games.filter(~is_named & among_named), "ladder", *NO_LADDER)
        if not among_named.all() or not shown:
            default = shown.setdefault(DEFAULT_LADDER, DEFAULT_LADDER)
    dtype = pl.Enum(sorted(shown.values()))
    resolved = {name: frame.with_columns(ladder=pl.lit(None, dtype)) for name, frame in tables.items()}
    for name, (spellings, codes) in coded.items():
        ladders = pl.Series([shown.get(fold(spelling)) for spelling in spellings], dtype=dtype)
        resolved[name] = resolved[name].with_columns(ladder=ladders.gather(codes))
    if default:
        resolved["games"] = resolved["games"].with_columns(pl.col("ladder").fill_null(pl.lit(default, dtype)))
    if games.height and (empty := sorted(set(shown.values()) - {*resolved["games"]["ladder"].unique(), *stored})):
        problems.warnings.append(
            f"no game is on ladder {text.some(map(repr, empty))}, which other tables name. Check the spelling"
        )
    return resolved, dtype
