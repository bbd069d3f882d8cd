"""Gather a log's challenges, from their own table and from the games' rows, and find the game that came of each."""

from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import timedelta
from operator import itemgetter

import polars as pl

from ladder_audit.engine.ticks import microseconds
from ladder_audit.engine.timeline.ladders import on_every_ladder
from ladder_audit.log.identity.game_ids import OCCURRENCE, with_game
from ladder_audit.log.log import Log
from ladder_audit.log.moments import latest_in
from ladder_audit.schemas import models

ANSWERED = pl.when(pl.col("response").is_not_null()).then("answered_at").otherwise("responded_at")
"""When a challenge was answered. Blank if it was not."""

_FORFEIT_WITHIN = timedelta(days=1)
_UNANSWERED_GAME_WITHIN = timedelta(days=60)  # a later game between the two is another matter
_IDENTITY = ["ladder", "issued_at", "challenger", "defender"]
_START = pl.coalesce("started_at", "ended_at")


def is_timed(log: Log) -> bool:
    """Whether the games have times. A new ladder's log may have only challenges so far."""
    if log.has("games.started_at|games.ended_at"):
        return True
    return log.has(models.ISSUED) and bool((log.games["result"] == models.OPEN).all())


def linked_challenges(log: Log) -> pl.DataFrame:
    """The rows of the `challenges` table, and then one for each other game that has an `issued_at`.

    Columns:
        game: The logged game that came of it. Blank if there is none, or if it was never played.
        scheduled: Whether the games have a row for it that was never played.
        answered_at, challenge_id: As in the view `challenges`.
    """
    rows = log.scan("challenges").collect().with_columns(answered_at=pl.coalesce("responded_at", "issued_at"))
    rows = _from_table(log, rows) if rows.height else rows.with_columns(game=pl.lit(None, pl.UInt32))
    if not is_timed(log):
        rows = rows.with_columns(scheduled=False)
    else:
        if log.has("games.issued_at"):
            rows = pl.concat([rows, _from_games(log, rows)], how="diagonal")
        unplayed = rows["game"].is_not_null() & _of_game(log, rows, _START).is_null()
        rows = rows.with_columns(game=pl.when(~unplayed).then("game"), scheduled=unplayed)
    issued = pl.col("issued_at").dt.strftime("%Y%m%dT%H%M%S")
    return rows.with_columns(challenge_id=pl.format("{}>{}@{}", "challenger", "defender", issued))


def _of_game(log: Log, rows: pl.DataFrame, value: pl.Expr) -> pl.Series:
    """A value from the log's row for each row's `game`."""
    return log.scan("games").select(value.gather(rows["game"])).collect().to_series()


def _from_table(log: Log, rows: pl.DataFrame) -> pl.DataFrame:
    rows = with_game(rows, log.games).drop("matches")
    rows = rows.with_columns(ladder=pl.coalesce("ladder", pl.lit(log.games["ladder"]).gather("game")))
    if not log.has(models.MORE_THAN_TWO):  # a mistyped id must not bring in other players' game
        theirs = pair_key("challenger", "defender") == _of_game(log, rows, pair_key("player1", "player2"))
        rows = rows.with_columns(game=pl.when(theirs).then("game"))
    spread = (
        on_every_ladder(log, rows.lazy())
        # A row repeated whole is one challenge, or it would be forfeited twice.
        .unique([*_IDENTITY, "response", "answered_at", "game_id"], keep="first", maintain_order=True)
        .with_row_index("_challenge")
    )
    forfeits = (
        log.scan("games")
        .with_row_index("_forfeit")
        .filter(pl.col("termination") == "forfeit")
        .select("_forfeit", "ladder", _pair=pair_key("player1", "player2"), _at=pl.coalesce("ended_at", "started_at"))
    )
    gap = (pl.col("_at") - pl.col("answered_at")).abs()
    nearest = (
        spread.filter((pl.col("response") == "declined") & pl.col("game").is_null())
        .with_columns(_pair=pair_key("challenger", "defender"))
        .join(forfeits.join(spread.select(_forfeit="game"), on="_forfeit", how="anti"), on=["ladder", "_pair"])
        .filter(gap <= _FORFEIT_WITHIN)
        .sort(gap, "_challenge", "_forfeit")
        .select("_challenge", "_forfeit")
        .collect()
    )
    matched: dict[int, int] = {}
    taken = set()
    for challenge, forfeit in nearest.iter_rows():
        if challenge not in matched and forfeit not in taken:
            matched[challenge] = forfeit
            taken.add(forfeit)
    found = pl.col("_challenge").replace_strict(matched, default=None, return_dtype=pl.UInt32)
    linked = spread.with_columns(game=pl.coalesce("game", found)).collect()
    return _with_next_games(log, _with_next_forfeits(log, linked)).drop("_challenge")


def _with_next_forfeits(log: Log, challenges: pl.DataFrame) -> pl.DataFrame:
    """A refusal's loss is also the pair's next game, if the defender forfeited it and no other challenge led to it."""
    unlinked = (pl.col("response") == "declined") & pl.col("game").is_null()
    if not (log.has("games.termination") and challenges.select(unlinked.any()).item()):
        return challenges
    issued = challenges.lazy().select(
        "ladder",
        "_challenge",
        refuser=pl.when(unlinked).then("defender"),
        pair=pair_key("challenger", "defender"),
        at="issued_at",
    )
    loser = pl.when(result=models.FIRST_WINS).then("player2").when(result=models.SECOND_WINS).then("player1")
    is_free = ~pl.col("game").is_in(challenges["game"].drop_nulls().implode())
    games = (
        log.scan("games")
        .with_row_index("game")
        .select(
            "ladder",
            "game",
            forfeiter=pl.when(is_free, termination="forfeit").then(loser),
            pair=pair_key("player1", "player2"),
            at=_START,
        )
        .join(issued.drop_nulls("refuser"), on=["ladder", "pair"], how="semi")
        .drop_nulls("at")
    )
    following = (
        games.sort("at", "game")
        .join_asof(issued.sort("at", "_challenge"), on="at", by=["ladder", "pair"], check_sortedness=False)
        .unique("_challenge", keep="first", maintain_order=True)
        .filter(pl.col("forfeiter") == pl.col("refuser"))
    )
    return challenges.update(following.select("_challenge", "game").collect(), on="_challenge")


def _with_next_games(log: Log, challenges: pl.DataFrame) -> pl.DataFrame:
    """Any other challenge that names no game led to the pair's next, if that has no challenge of its own."""
    waiting = challenges.filter(pl.col("game").is_null(), pl.col("response").ne_missing("declined"))
    if waiting.is_empty():
        return challenges
    waiting = waiting.sort("issued_at", "_challenge").select(
        *("ladder", "_challenge", "defender"),
        pair=pair_key("challenger", "defender"),
        accepted=pl.col("response").is_not_null() | pl.col("responded_at").is_not_null(),
        first="issued_at",
        last=latest_in("issued_at", log.tz),
    )
    first = pl.coalesce("issued_at", _START)
    last = pl.coalesce(latest_in(name, log.tz) for name in ("issued_at", "started_at", "ended_at"))
    games = (
        log.scan("games")
        .with_row_index("game")
        .filter(~pl.col("game").is_in(challenges["game"].drop_nulls().implode()))
        .filter(~pl.col("kind").is_in(models.GAME_KINDS[1:]).fill_null(False))
        .with_columns(pair=pair_key("player1", "player2"), first=first, last=last)
        .select("ladder", "pair", "game", "challenger", "first", "last", pl.col("issued_at").is_not_null())
        .drop_nulls("first")
        .join(waiting.lazy(), on=["ladder", "pair"], how="semi")
        .sort("first", "game")
    )
    matched = dict(_in_turn(waiting.select(pl.all().to_physical()), games.select(pl.all().to_physical()).collect()))
    found = pl.col("_challenge").replace_strict(matched, default=None, return_dtype=pl.UInt32)
    return challenges.with_columns(game=pl.coalesce("game", found))


def _in_turn(challenges: pl.DataFrame, games: pl.DataFrame) -> Iterator[tuple[int, int]]:
    """Give each game the pair's last challenge before it, or one of its own day. Both are in order of time.

    A challenge of the game's day may have come after it, so an earlier one goes first, unless only the later one
    was accepted. A game whose row says when it was challenged to takes only a challenge of that time.
    """
    patience = microseconds(_UNANSWERED_GAME_WITHIN)
    queues = defaultdict[tuple[int, int], deque[dict[str, int]]](deque)
    for row in challenges.iter_rows(named=True):
        queues[row["ladder"], row["pair"]].append(row)
    for ladder, pair, game, challenger, first, last, has_own in games.iter_rows():
        queue = queues[ladder, pair]
        while len(queue) > 1 and queue[1]["last"] <= first:
            queue.popleft()
        fitting = []
        for one in queue:
            if one["first"] > last:
                break
            wait = first - one["last"]
            if one["defender"] != challenger and (wait <= 0 if has_own else one["accepted"] or wait <= patience):
                fitting.append(one)
        if fitting:
            chosen = max(fitting, key=itemgetter("accepted"))
            while queue.popleft() is not chosen:
                pass
            yield chosen["_challenge"], game


def _from_games(log: Log, known: pl.DataFrame) -> pl.DataFrame:
    """A row that was never played is left out if another has the same challenge, as an older export's does."""
    challenger = pl.coalesce("challenger", "player1")
    first_side = (challenger == pl.col("player1")) | challenger.eq_missing(pl.col("partner1"))
    has_own_id = pl.col(OCCURRENCE).is_null() if OCCURRENCE in log.games.columns else pl.lit(True)
    games = log.scan("games").with_row_index("game").drop_nulls("issued_at")
    rows = games.select(
        *("ladder", "seq", "game", "^(issued|responded)_at(_precision)?$", "source_file", "source_line"),
        game_id=pl.when(has_own_id).then("game_id"),
        challenger=challenger,
        defender=pl.when(first_side).then("player2").otherwise("player1"),
        response=pl.coalesce("response", pl.when(pl.col("responded_at").is_not_null()).then(pl.lit("accepted"))),
        answered_at=pl.coalesce("responded_at", "issued_at"),
        _played=_START.is_not_null(),
    ).collect()
    rows = rows.filter(~pl.col("game").is_in(known["game"].drop_nulls().implode()))
    played = rows.filter("_played")
    unplayed = rows.filter(~pl.col("_played")).unique(_IDENTITY, keep="last")
    unplayed = unplayed.join(pl.concat([known.select(_IDENTITY), played.select(_IDENTITY)]), on=_IDENTITY, how="anti")
    return pl.concat([played, unplayed]).sort("game").drop("_played")


def pair_key(one: str, other: str) -> pl.Expr:
    """One number for two players, in either order."""
    a, b = (pl.col(name).to_physical().cast(pl.UInt64) for name in (one, other))
    return pl.min_horizontal(a, b) * 2**32 + pl.max_horizontal(a, b)
