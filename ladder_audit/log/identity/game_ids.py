"""Generate ids for games that have none, and find the game that an id means."""

import hashlib

import numpy as np
import numpy.typing as npt
import polars as pl

from ladder_audit.log.database import select
from ladder_audit.log.identity.names import Names
from ladder_audit.log.problems import PART
from ladder_audit.schemas.models import SEATS

OCCURRENCE = "id_occurrence"  # blank where the log gave the id
_Hashes = npt.NDArray[np.uint64]
_ALPHABET = np.frombuffer(b"0123456789abcdefghjkmnpqrstvwxyz", np.uint8)
_LENGTH = 12  # 60 bits: the chance of any clash among ten million games is below one in 20,000
# A row with no ladder may mean a game on any.
_GAME_OF_EACH_ROW = """
    with meant as (
        select ids.game_id, ids.ladder, min(game) as game, count(*) as matches
        from (select distinct game_id, ladder from wanted) as ids join games using (game_id)
        where ids.ladder is null or ids.ladder = games.ladder
        group by all
    )
    select game, coalesce(matches, 0) as matches
    from wanted left join meant on wanted.game_id = meant.game_id and wanted.ladder is not distinct from meant.ladder
    order by row
"""


def with_game_ids(games: pl.DataFrame, names: Names) -> pl.DataFrame:
    """Fill blank ids with a hash of ladder, players, first known time and occurrence.

    Stores and corrections depend on these ids, so the arithmetic is spelled out: Polars' hash varies by version.
    """
    given = games.get_column("game_id", default=None)
    if given is None:
        given = pl.repeat(None, games.height, dtype=pl.String, eager=True)
    if not given.null_count():
        return games.with_columns(game_id=given)
    players = np.append(_digests(names.player_keys), np.uint64(0))
    seats = (games[seat].to_physical().cast(pl.Int64).fill_null(-1) for seat in SEATS if seat in games.columns)
    ladders = _digests(names.ladders.categories)
    times = [name for name in ("started_at", "ended_at", "scheduled_at") if name in games.columns]
    time = games.select(pl.coalesce(times).to_physical().fill_null(0)).to_series().to_numpy().view(np.uint64)
    # A sum, so that it does not matter who is listed first.
    key = _mix(sum((players[seat.to_numpy()] for seat in seats), np.zeros(games.height, np.uint64)))
    key = _mix(_mix(key ^ ladders[games["ladder"].to_physical().fill_null(0).to_numpy()]) ^ time)
    occurrence = _occurrences(games, key, given.is_null())
    key = _mix(key + occurrence.to_numpy().astype(np.uint64))
    letters = np.empty((games.height, _LENGTH), np.uint8)
    for place in range(_LENGTH):
        letters[:, place] = _ALPHABET[(key >> np.uint64(5 * place)) & np.uint64(31)]
    generated = pl.Series(letters.view(f"S{_LENGTH}").ravel()).cast(pl.String)
    counted = pl.when(given.is_null()).then(occurrence).alias(OCCURRENCE)
    return games.with_columns(counted, game_id=pl.coalesce(given, generated))


def _occurrences(games: pl.DataFrame, key: _Hashes, blank: pl.Series) -> pl.Series:
    """How many games like it precede each in its file. A stored game keeps its count, which may skip a bad row."""
    stored = games[OCCURRENCE].fill_null(0) if OCCURRENCE in games.columns else 0
    keyed = pl.DataFrame({"key": key, PART: games[PART], "blank": blank}).with_columns(stored=stored)
    if all_distinct(key):
        return keyed["stored"].cast(pl.UInt32)
    count = pl.int_range(pl.len()).over("key", PART, "blank")
    skipped = (pl.col("stored") - pl.col("count")).cum_max().over("key", PART, "blank")
    keyed = keyed.with_columns(count=count)
    return keyed.select(pl.col("count") + (skipped if keyed["stored"].sum() else 0)).to_series().cast(pl.UInt32)


def all_distinct(hashes: _Hashes) -> bool:
    """By sorting, which takes less time and memory than a hash table."""
    ordered = np.sort(hashes)
    return not (ordered[1:] == ordered[:-1]).any()


def _digests(texts: pl.Series) -> _Hashes:
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, "<u8").astype(np.uint64)


def _mix(value: _Hashes) -> _Hashes:
    """The finalizer of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


def with_game(rows: pl.DataFrame, games: pl.DataFrame) -> pl.DataFrame:
    """Add `game`, the row of `games` that each `game_id` means, and `matches`, how many it could mean."""
    if rows.is_empty():
        return rows.with_columns(game=pl.lit(None, pl.UInt32), matches=pl.lit(None, pl.UInt32))
    wanted = rows.select("game_id", "ladder").with_row_index("row")
    found = select(_GAME_OF_EACH_ROW, wanted=wanted, games=games.select("game_id", "ladder").with_row_index("game"))
    return rows.hstack(found.cast(pl.UInt32))
