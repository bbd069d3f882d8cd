"""Merge rows that describe the same thing, within a file or across overlapping exports.

A later row may fill blanks, and so complete what was open. One that disagrees is a bad row and changes nothing.
DuckDB matches the rows and orders them. Polars then compares the cells of the few that are not plain copies.
"""

from itertools import permutations, product

import polars as pl

from ladder_audit.log.database import quoted, select
from ladder_audit.log.identity.game_ids import OCCURRENCE, all_distinct
from ladder_audit.log.problems import CELL, PART, ROW, SOURCE, Problems, shown
from ladder_audit.log.recognize.vocabulary import words
from ladder_audit.schemas import models
from ladder_audit.schemas.models import OPEN, RESULT, REVERSED

# These may change while a game is open.
_PROGRESS = words(
    "ended_at score1 score2 plies termination opening counted last_contact_at scheduled_at "
    "rating1_before rating1_after rating2_before rating2_after"
)
_CLOSED_BY = {"games": "result", "vacations": "ended_at", "challenges": "response"}
_FACING = (
    *(("player1", "player2"), ("partner1", "partner2"), ("score1", "score2")),
    *(("rating1_before", "rating2_before"), ("rating1_after", "rating2_after")),
)
# For each row, the first one with its key, and where it goes in the merged table. A new row goes just before the next
# row of its file that was already known, so that ties keep their order.
_MATCHING = """
    with matched as (
        select _place, _is_new, min(_place) over (partition by {key}) as _first from rows
    ), followed as (
        select *, last_value(if(_first < (select count(*) from rows where not _is_new), _first, null) ignore nulls)
            over (partition by _is_new order by _place desc rows unbounded preceding) as next_known
        from matched
    )
    select _first, if(_is_new, coalesce(next_known, (select count(*) from rows)) - 0.5, _place)::double as position
    from followed order by _place
"""


def merge_repeats(table: str, frame: pl.DataFrame, problems: Problems) -> pl.DataFrame:
    key = [name for name in ("ladder", *models.KEYS[table]) if name in frame.columns]
    parts = frame[PART].unique().sort()
    if table == "aliases":  # their conflicts are found when they are applied
        return frame.unique("alias", keep="first", maintain_order=True)
    if table in models.REPEATABLE:
        if len(parts) < 2:
            return frame
        frame = frame.with_columns(_occurrence=pl.int_range(pl.len()).over(PART, *key))
        key.append("_occurrence")
    if has_distinct(frame, key):
        return frame.drop("_occurrence", strict=False)
    merged = frame.clear()
    for part in parts:
        own = frame.filter(pl.col(PART) == part)
        merged = _merge(table, pl.concat([merged, own]), key, problems)
        if table == "corrections":
            merged = _with_last_words(merged, own, problems)
    return merged.drop("_occurrence", strict=False)


def _with_last_words(merged: pl.DataFrame, newest: pl.DataFrame, problems: Problems) -> pl.DataFrame:
    """With no times, a correction that repeats an old one may undo a later one. The newest file has the last word."""
    game = ["ladder", "game_id"]

    def last(rows: pl.DataFrame) -> pl.DataFrame:
        untimed = rows.filter(pl.col("at").is_null()) if "at" in rows.columns else rows
        return untimed.unique(game, keep="last", maintain_order=True)

    again = last(newest).join(last(merged), on=[*game, "result"], how="anti", nulls_equal=True, maintain_order="left")
    problems.warn_about(again, "this correction has no time, so it is taken as made again, after the later ones")
    counts = pl.int_range(pl.len()).over([name for name in (*game, "result", "at") if name in merged.columns])
    return pl.concat([merged, again]).with_columns(_occurrence=counts)


def warn_of_unmatched_games(games: pl.DataFrame, problems: Problems) -> None:
    """Warn where games of different files cannot be matched with certainty."""
    if OCCURRENCE not in games.columns or games[PART].n_unique() < 2:
        return
    generated, time = pl.col(OCCURRENCE).is_not_null(), pl.coalesce("started_at", "ended_at")
    later = pl.col(PART) > pl.col(PART).min()
    message = "with no id and no time, a game is taken for an earlier file's if the players are the same"
    problems.warn_about(games.filter(generated & later & time.is_null() & (pl.col("result") != OPEN)), message)
    if games[OCCURRENCE].null_count():
        sides = pl.col("player1", "player2").to_physical()
        low, high = pl.min_horizontal(sides).alias("low"), pl.max_horizontal(sides).alias("high")
        alike = ["ladder", time.alias("time"), low, high]
        twice = (generated.n_unique().over(alike) > 1) & (pl.col(PART) > pl.col(PART).min().over(alike))
        message = "an earlier file has these players at this time, but only one of the two gives an id, so both count"
        problems.warn_about(games.filter(twice), message)


def warn_of_respelt_games(games: pl.DataFrame, problems: Problems) -> None:
    """A store keeps two rows apart if the alias that makes them one game arrives after both."""
    written = [name for name in ("player1_as_written", "player2_as_written") if name in games.columns]
    if OCCURRENCE not in games.columns or not written or games["source_file"].n_unique() < 2:
        return
    same = ["ladder", "started_at", "ended_at", "player1", "player2", "result"]
    spelling = pl.concat_str(pl.col(written).fill_null(""), separator="\n")
    differs = pl.all_horizontal(one != one.first().over(same) for one in (pl.col("source_file"), spelling))
    fault = "an earlier file has this game under another spelling, and both count. "
    twice = games.filter(pl.col(OCCURRENCE).is_not_null() & differs)
    problems.warn_about(twice, fault + "Build the store anew, aliases first")


def has_distinct(frame: pl.DataFrame, key: list[str]) -> bool:
    """Hashes are quick to compare, and distinct hashes prove distinct keys."""
    return all_distinct(frame.select(key).hash_rows().to_numpy())


def _merge(table: str, frame: pl.DataFrame, key: list[str], problems: Problems) -> pl.DataFrame:
    """The rows of the last part are merged with each other, and into those before them."""
    if has_distinct(frame, key):
        return frame
    columns = frame.columns
    frame = frame.with_row_index("_place")
    keys = frame.select("_place", *key, _is_new=pl.col(PART) == pl.col(PART).max())
    first, positions = select(_MATCHING.format(key=", ".join(map(quoted, key))), rows=keys)
    frame = frame.with_columns(first)
    is_repeat = pl.col("_place") != pl.col("_first")
    # Most of an overlapping export is plain copies, which need no further look.
    content = (pl.col(name) for name in columns if name not in (*SOURCE, ROW, PART))
    is_copy = pl.all_horizontal(column.eq_missing(column.gather("_first")) for column in content)
    differing = frame.filter(is_repeat & ~(is_copy & (pl.col(PART) != pl.col(PART).gather("_first"))))
    firsts = frame.filter(~is_repeat)
    is_repeated = pl.col("_first").is_in(differing["_first"].implode())
    completed = _completed(table, pl.concat([firsts.filter(is_repeated), differing]), columns, problems)
    merged = pl.concat([firsts.filter(~is_repeated).select("_first", *columns), completed])
    return merged.sort(pl.lit(positions).gather("_first"), "_first").select(columns)


def _completed(table: str, repeated: pl.DataFrame, columns: list[str], problems: Problems) -> pl.DataFrame:
    """One row for each `_first`, with its blanks filled from the later rows that agree with it."""
    repeated = _comparable_games(repeated) if table == "games" else repeated.with_columns(_mirrored=False)
    sound = repeated.filter(~_report_conflicts(table, repeated, problems))
    same_file = pl.col(PART) == pl.col(PART).shift().over("_first")
    problems.warn_about(sound.filter(same_file), "this repeats an earlier row, and counts once")
    if (name := _CLOSED_BY.get(table, "")) in columns:
        filled = pl.col(name).first().is_null() & pl.col(name).is_not_null().any()
        problems.completed[table] += int(sound.group_by("_first").agg(filled)[name].sum())
    completed = sound.group_by("_first").agg(_first_given(name) for name in columns)
    return completed.with_columns(pl.col("result").fill_null(OPEN)) if table == "games" else completed


def _first_given(name: str) -> pl.Expr:
    """A note about another column (its precision or spelling) comes from the row that gave that column."""
    if name.startswith(CELL):  # the row that completed the game has its result
        return pl.col(name).sort_by(pl.col("result").is_not_null(), maintain_order=True).drop_nulls().last()
    about = name.removesuffix("_precision").removesuffix("_as_written")
    return pl.col(name).filter(pl.col(about).is_not_null()).first()


def _comparable_games(games: pl.DataFrame) -> pl.DataFrame:
    """Turn rows that list the sides the other way round, and blank what a finished row supersedes."""
    first, second = (pl.col(side).first().over("_first") for side in ("player1", "player2"))
    games = games.with_columns(_mirrored=(pl.col("player1") == second) & (pl.col("player2") == first))
    results = (name for name in ("result", "cancelled_result") if name in games.columns)
    turned = [pl.col(name).replace(REVERSED).cast(RESULT) for name in results]
    for (a, b), suffix in product(_FACING, ("", "_as_written")):
        for own, other in permutations((a + suffix, b + suffix)):
            if own in games.columns:
                turned.append((pl.col(other) if other in games.columns else pl.lit(None)).alias(own))
    games = games.with_columns(pl.when("_mirrored").then(new).otherwise(new.meta.output_name()) for new in turned)
    is_open = pl.col("result") == OPEN
    superseded = is_open & ((~is_open).any().over("_first") | (pl.col(PART) < pl.col(PART).max().over("_first")))
    return games.with_columns(
        pl.when(~is_open).then("result").alias("result"),
        *(pl.when(~superseded).then(name).alias(name) for name in _PROGRESS if name in games.columns),
    )


def _report_conflicts(table: str, rows: pl.DataFrame, problems: Problems) -> pl.Series:
    """Report each row that disagrees with an earlier one, and say which they are."""
    conflicting = pl.repeat(False, rows.height, eager=True)
    subject = pl.lit(" and ".join(models.KEYS[table]) or "ladder")
    remedy = "keep only the row that is right"
    if table == "games":
        subject = pl.format("game_id ({})", "game_id")
        remedy = "give a different game its own id; to change a result, add a row to a corrections table"
    file, line = (pl.col(name).first().over("_first") for name in SOURCE)
    first_row = pl.format("{} line {}, which has the same {}", file, line, subject)
    for name in rows.columns:
        if name.startswith("_") or name in (*SOURCE, OCCURRENCE) or name.endswith(("_precision", "_as_written")):
            continue
        earlier = pl.col(name).drop_nulls().first().over("_first")
        its_value = shown(rows, name).drop_nulls().first().over("_first")
        differs = pl.col(name) != earlier
        if name not in models.fields(table) and table != "ladders":
            # Columns of the user's own, such as the time of export, may differ between files.
            differs &= (pl.col(PART) == pl.col(PART).first().over("_first")) & ~pl.col("_mirrored")
        problem = pl.format("conflicts with {} but {} in this column", first_row, its_value)
        found = rows.with_columns(_differs=differs.fill_null(False) & ~conflicting, _problem=problem)
        problems.add(table, found.filter("_differs"), name, pl.col("_problem"), remedy)
        conflicting |= found["_differs"]
    if table == "games":  # one row may give the start, and another the end
        start, end = (pl.col(name).forward_fill().over("_first") for name in ("started_at", "ended_at"))
        backwards = rows.select((end < start).fill_null(False)).to_series() & ~conflicting
        found = rows.with_columns(_problem="with " + first_row + ", it would end before it starts").filter(backwards)
        problems.add(table, found, "ended_at", pl.col("_problem"), "correct one of the times")
        conflicting |= backwards
    return conflicting
