"""Ways in which a real export falls short of a whole history."""

from datetime import timedelta
from random import Random

import polars as pl

import ladder_audit as la

Tables = dict[str, pl.DataFrame]
# The time by which each table's rows are exported.
_WHEN = {
    "games": "started_at",
    "events": "at",
    "vacations": "started_at",
    "challenges": "issued_at",
    "moves": "at",
    "standings": "at",
}


def cut(tables: Tables, share: float, *, keep_open: bool) -> Tables:
    """Lose the first `share` of the games, and the opening order, ratings and records.

    With `keep_open`, games and vacations that were under way at the cut stay.
    """
    moment, kept = _moment(tables, share), dict(tables)
    for name in _WHEN.keys() & tables.keys():
        column = "ended_at" if keep_open and "ended_at" in tables[name].columns else _WHEN[name]
        kept[name] = tables[name].filter((pl.col(column) >= moment).fill_null(True))
    kept["players"] = tables["players"].drop("rank", "rating", "wins", "losses", "draws", strict=False)
    return _without_stray_moves(kept)


def _moment(tables: Tables, share: float):
    starts = tables["games"]["started_at"].sort()
    return starts[int(share * len(starts))]


def _without_stray_moves(tables: Tables) -> Tables:
    if "moves" not in tables:
        return tables
    return tables | {"moves": tables["moves"].join(tables["games"], on="game_id", how="semi", maintain_order="left")}


def cut_short(tables: Tables, share: float, names) -> Tables:
    """These tables lose the rows that were written after `share` of the games had started."""
    moment = _moment(tables, share)
    return tables | {name: tables[name].filter(pl.col(_WHEN[name]) < moment) for name in names if name in tables}


def ended_early(tables: Tables, share: float, *, keep_open: bool) -> Tables:
    """The export as it was once `share` of the games had started. Without `keep_open`, it has only finished games."""
    moment, kept = _moment(tables, share), cut_short(tables, share, _WHEN)
    is_over = (pl.col("ended_at") < moment).fill_null(False)
    at_the_end = [name for name in ("ended_at", "termination", "plies") if name in kept["games"].columns]
    games = kept["games"].with_columns(
        pl.when(is_over).then(pl.col(at_the_end)), result=pl.when(is_over).then("result").otherwise(pl.lit("*"))
    )
    kept["games"] = games if keep_open else games.filter(is_over)
    if "vacations" in kept:
        kept["vacations"] = kept["vacations"].with_columns(pl.when(pl.col("ended_at") < moment).then("ended_at"))
    if "challenges" in kept:
        answer = pl.when(pl.col("responded_at") < moment).then(pl.col("response", "responded_at"))
        kept["challenges"] = kept["challenges"].with_columns(answer)
    return _without_stray_moves(kept)


def of_one_player(tables: Tables, rng: Random) -> Tables:
    """The rows of one of the five busiest players, with the opening order and any published tables."""
    seats = pl.concat([tables["games"]["player1"], tables["games"]["player2"]]).rename("player")
    player = rng.choice(seats.value_counts().sort("count", "player").tail(5)["player"].to_list())
    theirs = pl.any_horizontal(pl.col("^(player|player1|player2|challenger|defender)$") == player)
    names = ("games", "events", "vacations", "challenges")
    return _without_stray_moves(tables | {name: tables[name].filter(theirs) for name in names if name in tables})


def without_a_week(tables: Tables, share: float, names) -> Tables:
    """These tables lose the rows of the week after `share` of the games had started."""
    week = _moment(tables, share), _moment(tables, share) + timedelta(days=7)
    kept = {name: tables[name].filter(~pl.col(_WHEN[name]).is_between(*week)) for name in names if name in tables}
    return _without_stray_moves(tables | kept)


def dates_only(tables: Tables) -> Tables:
    return {name: frame.with_columns(pl.col(pl.Datetime("us", "UTC")).dt.date()) for name, frame in tables.items()}


def minutes_only(tables: Tables) -> Tables:
    rounded = pl.col(pl.Datetime("us", "UTC")).dt.truncate("1m")
    return {name: frame.with_columns(rounded) for name, frame in tables.items()}


def without_starts(tables: Tables) -> Tables:
    return tables | {"games": tables["games"].drop("started_at")}


def without_ends(tables: Tables) -> Tables:
    return tables | {"games": tables["games"].drop("ended_at")}


def without_table(tables: Tables, name: str) -> Tables:
    return {other: frame for other, frame in tables.items() if other != name}


def every_export(tables: Tables, rng: Random) -> dict[str, Tables]:
    """Each kind of poor export, by name. The places of the cuts are random."""

    def share():
        return rng.uniform(0.3, 0.7)

    side_tables = [name for name, frame in tables.items() if name != "games" and frame.height]
    return {
        "start cut": cut(tables, share(), keep_open=False),
        "start cut, with open games": cut(tables, share(), keep_open=True),
        "end cut": ended_early(tables, share(), keep_open=False),
        "end cut, with open games": ended_early(tables, share(), keep_open=True),
        "one player": of_one_player(tables, rng),
        "week missing": without_a_week(tables, share(), _WHEN),
        "week missing from games": without_a_week(tables, share(), ["games"]),
        "dates": dates_only(tables),
        "minutes": minutes_only(tables),
        "only starts": without_ends(tables),
        "only ends": without_starts(tables),
        **{f"no {name}": without_table(tables, name) for name in side_tables},
        **{f"{name} cut short": cut_short(tables, share(), [name]) for name in side_tables if name in _WHEN},
    }


def with_bad_row(tables: Tables, name: str, rng: Random) -> la.Log:
    """Spoil a row of one table, and load the log without it."""
    frame = tables[name]
    spoilable = {"ladders": ["ladder"], "players": ["player"], "games": ["result", "started_at"]}
    column = rng.choice(spoilable.get(name) or [_WHEN[name]])
    is_chosen = pl.int_range(pl.len()) == rng.randrange(frame.height)
    junk = pl.lit(None if name in ("ladders", "players") else "?!", pl.String)
    spoiled = frame.with_columns(pl.when(is_chosen).then(junk).otherwise(pl.col(column).cast(pl.String)).alias(column))
    log = la.load(tables | {name: spoiled}, skip_bad_rows=True)
    assert log.rejected["table"].to_list() == [name]
    return log
