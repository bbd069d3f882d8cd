"""Choose the stored rows that a load must see, so that the rest of a store can stay on disk.

They are the rows that the new ones could match, refer to or overlap. Loaded together with the new rows, they give the
same result as the whole store would.
"""

from datetime import timedelta

import polars as pl

from ladder_audit.log.identity import overlaps
from ladder_audit.log.identity.game_ids import OCCURRENCE
from ladder_audit.log.identity.players import id_column
from ladder_audit.log.moments import latest
from ladder_audit.log.options import ReadOptions
from ladder_audit.log.problems import PART, ROW
from ladder_audit.log.recognize.cells import trimmed
from ladder_audit.log.store import spellings, stored_names
from ladder_audit.log.store.file_format import WITHOUT_ZONE, Store
from ladder_audit.log.validation import EDGE
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_WHOLE = {"events", "corrections", "rulings", "aliases", "ladders"}
# The time in each table's key. Seats and moves go with their games, and players with their names.
_TIMES = {"vacations": "started_at", "challenges": "issued_at", "logins": "at", "standings": "at"}


def excerpt_for(store: Store, known: pl.DataFrame, incoming: Tables, options: ReadOptions) -> Tables | None:
    """As `Store.rows` gives them. None if the load may change rows anywhere in the store, as a rename does.

    `known` are the store's spellings.
    """
    if (
        options.exact_names != store.options["exact_names"]
        or _changes_columns(store, incoming)
        or _brings_records(store, incoming)
        or _changes_names(store, incoming, known, options.exact_names)
    ):
        return None
    ids = _ids(incoming)
    rows = {name: store.rows(name) for name in _WHOLE.intersection(store.tables)}
    for name in _TIMES.keys() & store.tables:
        time, types = _TIMES[name], store.types[name]
        times = incoming.get(name, pl.DataFrame()).get_column(time, default=pl.Series(dtype=models.TIME))
        condition = f'"{time}" in (from times) or "{time}" is null' if time in types else "true"
        condition += " or game_id in (from ids)" if name == "challenges" and "game_id" in types else ""
        rows[name] = store.rows(name, condition, times=times.to_frame("time"), ids=ids)
    ids = pl.concat([ids, _ids(rows), _games_near(store, incoming.get("games"), options)])
    for name in {"games", "seats", "moves"}.intersection(store.tables):
        rows[name] = store.rows(name, "game_id in (from ids)", ids=ids)
    if "players" in store.tables:
        # A new row may mean a stored player through a stored alias or rename.
        links: Tables = {name: rows[name] for name in ("aliases", "events") if name in rows}
        named = pl.concat(spellings.of_players_in(one, known, options.exact_names) for one in (incoming, links))
        has_ids = id_column(store.types["players"])  # by which any row may name a player
        rows["players"] = store.rows(
            "players", "true" if has_ids else "player in (select shown from named)", named=named
        )
    return rows


def _ids(tables: Tables) -> pl.DataFrame:
    """The games that some tables name."""
    with_ids = (rows for name, rows in tables.items() if "game_id" in rows.columns and "game_id" in models.fields(name))
    ids = [pl.DataFrame(schema={"game_id": pl.String}), *(rows.select("game_id") for rows in with_ids)]
    return pl.concat(ids).drop_nulls().unique()


def _games_near(store: Store, new: pl.DataFrame | None, options: ReadOptions) -> pl.DataFrame:
    """The ids of the first and last games, which give the log's span, and of those that new ones may overlap."""
    queries, types = [], store.types["games"]
    for time in ("started_at", "ended_at"):
        queries += [f"order by {time} {way} nulls last, rowid {way} limit {EDGE}" for way in ("asc", "desc")]
    span: list[object] = []
    has_ids = new is not None and "game_id" in new.columns and not new["game_id"].has_nulls()
    if new is not None and (not has_ids or OCCURRENCE in types or options.overlap == "replace"):
        span, time = _span(new, options.tz), "coalesce(started_at, ended_at)"
        rough = (
            f"{name} in ('month', 'year')" for name in ("started_at_precision", "ended_at_precision") if name in types
        )
        queries.append(" or ".join([f"where {time} between ? and ? or {time} is null", *rough]))
    return store.select(" union ".join(f"(select game_id from games {query})" for query in queries), span)


def _span(games: pl.DataFrame, tz: str) -> list[object]:
    """From a little before the first of some games to a little after the last."""
    names, margin = ("started_at", "ended_at"), overlaps.JUST_OUTSIDE + timedelta(days=2)
    no_precision = pl.lit(None, models.PRECISION)
    ends = (latest(pl.col(name), pl.coalesce(f"^{name}_precision$", no_precision), tz).max() for name in names)
    span = games.select(since=pl.min_horizontal(pl.col(names).min()) - margin, until=pl.max_horizontal(ends) + margin)
    return list(span.select(WITHOUT_ZONE).row(0))


def _changes_columns(store: Store, incoming: Tables) -> bool:
    """Whether a stored column must be renamed, or become text since a column of the keeper's own has another type."""
    for name in incoming.keys() & store.tables:
        stored = {column.casefold(): dtype for column, dtype in store.select(f"from {name} limit 0").schema.items()}
        ours = [*models.column_dtypes(name, pl.String(), pl.String()), ROW, PART]
        theirs = incoming[name].drop(ours, strict=False).schema.items()
        if any(stored.get(column.casefold(), dtype) not in (dtype, pl.String) for column, dtype in theirs):
            return True
    return bool(store.old_columns)


def _changes_names(store: Store, incoming: Tables, known: pl.DataFrame, exact: bool) -> bool:
    """Whether a stored name may come to mean another player, or be shown another way."""
    if (_unstored(store, "events", incoming, ("at", "player", "kind", "value"))["kind"] == "rename").any():
        return True
    players = incoming.get("players", pl.DataFrame())
    if (ids := id_column(players.columns)) and trimmed(players[ids]).is_in(known["written"].implode()).any():
        return True
    known = spellings.of_players_in(incoming, known, exact)
    after = stored_names.resolved(store, known, incoming)
    meant = known.with_columns(meant=pl.Series(map(after.find, known["written"]), dtype=pl.String))
    same = meant.group_by("written").agg(same=(pl.col("meant") == pl.col("shown")).any())["same"].all()
    return not (same and known["shown"].is_in(after.players.categories.implode()).all())


def _brings_records(store: Store, incoming: Tables) -> bool:
    """Only all the games can show whether new records in `players` are opening ones or final ones."""
    records = ("wins", "losses", "games")
    new = _unstored(store, "players", incoming, ("player", *records))
    return bool(new.select(pl.any_horizontal(pl.col(records).cast(pl.Int64) > 0).any()).item())


def _unstored(store: Store, name: str, incoming: Tables, columns: tuple[str, ...]) -> pl.DataFrame:
    """Some columns of a small table's incoming rows as text, without the rows that the store has already."""

    def as_text(rows: pl.DataFrame) -> pl.DataFrame:
        blank = pl.DataFrame(schema=dict.fromkeys(columns, pl.String))
        given = rows.select(pl.col(column).cast(pl.String) for column in columns if column in rows.columns)
        return pl.concat([blank, given], how="diagonal")

    new = as_text(incoming.get(name, pl.DataFrame()))
    if new.is_empty() or name not in store.tables:
        return new
    return new.join(as_text(store.as_written(name)), columns, "anti", nulls_equal=True)
