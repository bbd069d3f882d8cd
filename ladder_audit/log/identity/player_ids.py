"""Databases refer to players by the `id` of their row in `players`. This puts the names in their place."""

import polars as pl

from ladder_audit.log.identity.names import Tables
from ladder_audit.log.recognize.cells import trimmed
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.schemas import models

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
        columns = [
            name for name in (*models.columns_holding(table, "player"), "winner") if name in tables[table].columns
        ]
        named[table] = tables[table].with_columns(
            pl.coalesce(
                trimmed(tables[table][name]).replace_strict(known["id"], known["name"], default=None), name
            ).alias(name)
            for name in columns
            if table == "games" or name != "winner"
        )
    return named
