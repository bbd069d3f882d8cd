"""Replace players' ids with their names, where a database refers to the `id` of a row in `players`."""

import polars as pl

from ladder_audit.log.identity.players import player_columns
from ladder_audit.log.recognize.cells import trimmed
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.schemas.models import Tables

_ID_HEADERS = ("id", "playerid", "userid", "memberid", "teamid")


def names_for_ids(tables: Tables) -> Tables:
    players = tables.get("players")
    header = None if players is None else next((name for name in players.columns if squeeze(name) in _ID_HEADERS), None)
    if players is None or header is None:
        return tables
    known = pl.DataFrame({"id": trimmed(players[header]), "name": players["player"]}).drop_nulls().unique()
    used = trimmed(tables["games"]["player1"])
    if not known["id"].is_unique().all() or not used.is_in(known["id"].implode()).any():
        return tables
    # An id that is also someone's name is a name.
    known = known.filter(~pl.col("id").is_in(trimmed(players["player"]).implode()))
    named = dict(tables)
    for table in tables.keys() - {"players", "aliases"}:
        for column in player_columns(table, tables[table]):
            names = trimmed(tables[table][column]).replace_strict(known["id"], known["name"], default=None)
            named[table] = named[table].with_columns(pl.coalesce(names, column).alias(column))
    return named
