"""Large simulated logs, made with arrays since the believable simulator is far too slow for ten million games."""

import numba
import numpy as np
import polars as pl

DAY = 86_400
START = 1_577_836_800  # 2020-01-01
_APART, _AT_ONCE = 10, 200  # in a plain log: seconds between two starts, and games in progress


def as_frame(first, second, results, starts, ends, **more):
    def time(seconds):
        return pl.Series((START + seconds) * 1_000_000).cast(pl.Datetime("us", "UTC"))

    def name(numbers):
        return "player" + pl.Series(numbers).cast(pl.String)

    games = pl.DataFrame(
        {"started_at": time(starts), "ended_at": time(ends), "player1": name(first), "player2": name(second)}
    )
    return games.select(
        ("g" + pl.int_range(pl.len()).cast(pl.String)).alias("game_id"),
        pl.all(),
        challenger="player1",
        result=pl.Series(["1-0", "0-1", "1/2-1/2"]).gather(results),
        **more,
    )


def opening(players):
    return pl.select(player="player" + pl.int_range(players).cast(pl.String), rank=pl.int_range(1, players + 1))


def plain(games, players, seed=0):
    """A site's bare export: numeric ids, `challenger` and `defender`, no offsets, and no opening order."""
    starts = np.arange(games) * _APART
    challengers, defenders, results = _climbing(games, players, np.random.default_rng(seed))
    frame = as_frame(challengers, defenders, results, starts, starts + _AT_ONCE * _APART - 1)
    times = pl.col("started_at", "ended_at").dt.strftime("%Y-%m-%d %H:%M:%S")
    ids = pl.int_range(1, games + 1).alias("game_id")
    return {"games": frame.select(ids, times, "challenger", pl.col("player2").alias("defender"), "result")}


@numba.njit
def _climbing(games, players, random):
    """Legal games under `itsyourturn`, from 1 to 20 rungs apart anywhere on the ladder. Half are upsets."""
    on_rung, rung_of = np.arange(players), np.arange(players)
    challengers, defenders, results = np.empty((3, games), np.int64)
    is_busy, last_met = np.zeros(players, np.bool_), {0: 0}
    for game in range(games):
        if game >= _AT_ONCE:  # an earlier game ends
            ended = game - _AT_ONCE
            one, other = challengers[ended], defenders[ended]
            is_busy[one] = is_busy[other] = False
            if results[ended] != 2:
                winner, loser = (one, other) if results[ended] == 0 else (other, one)
                target = min(rung_of[loser], max(rung_of[winner] - 1, 0))
                for rung in range(rung_of[winner], target, -1):
                    on_rung[rung] = on_rung[rung - 1]
                    rung_of[on_rung[rung]] = rung
                on_rung[target], rung_of[winner] = winner, target
        challenger, defender, result = 2 * game, 2 * game + 1, 2  # at first, everyone enters with a draw
        while game >= players // 2:
            rung = random.integers(1, players)
            challenger, defender = on_rung[rung], on_rung[max(rung - random.integers(1, 21), 0)]
            pair = min(challenger, defender) * players + max(challenger, defender)
            is_rested = pair not in last_met or (game - last_met[pair]) * _APART > 15 * DAY
            if is_rested and not (is_busy[challenger] or is_busy[defender]):
                result = random.integers(0, 2)
                break
        last_met[min(challenger, defender) * players + max(challenger, defender)] = game
        is_busy[challenger] = is_busy[defender] = True
        challengers[game], defenders[game], results[game] = challenger, defender, result
    return challengers, defenders, results


def itsyourturn(games, players, *, messy=False, ladders=1, seed=0):
    """Rounds of 16 days in which everyone plays a neighbor, so that the log is legal.

    Each round splits the rungs into groups of four that play among themselves, so every move stays inside its
    group and the order can be followed for all groups at once. A messy log has shuffled rows, and a further 1% of
    games, all draws, that start too soon after the same pair's last game and overlap the next round.
    """
    random, size = np.random.default_rng(seed), players // ladders
    order, turns = np.arange(players).reshape(ladders, size), []
    while sum(len(turn[0]) for turn in turns) < games:
        shift = len(turns) // 2 % 4
        groups = (size - shift) // 4
        places = shift + 4 * np.arange(groups)[None, :, None] + np.zeros((ladders, 1, 1), int)
        ladder = np.broadcast_to(np.arange(ladders)[:, None, None], places.shape)
        seats = order[ladder, places + np.arange(4)].reshape(-1, 4)
        rows = np.arange(len(seats))
        pairs = np.take_along_axis(seats, np.argsort(random.random(seats.shape), axis=1), axis=1).reshape(-1, 2, 2)
        for turn in (0, 1):
            first, second = pairs[:, turn].T
            results = random.choice(3, len(seats), p=[0.45, 0.45, 0.1])
            winner, loser = (
                np.argmax(seats == np.where(results == side, first, second)[:, None], axis=1) for side in (0, 1)
            )
            # The top of a group would step up out of it, so it draws instead.
            results = np.where(winner == 0, 2, results)
            target = np.where(results == 2, winner, np.where(winner > loser, loser, winner - 1))
            key = np.tile(np.arange(4.0), (len(seats), 1))
            key[rows, winner] = target - 0.5
            seats = np.take_along_axis(seats, np.argsort(key, axis=1), axis=1)
            starts = len(turns) // 2 * 16 * DAY + turn * DAY + np.sort(random.integers(DAY // 2, size=len(seats)))
            turns.append((first, second, results, starts, starts + DAY // 2, ladder.ravel()))
        order[ladder, places + np.arange(4)] = seats.reshape(ladders, groups, 4)
    clean = games - games // 100 * messy
    columns = [np.concatenate(column)[:clean] for column in zip(*turns, strict=True)]
    if messy:
        first, second, _, _, ends, ladder = columns
        again = random.choice(clean, games - clean, replace=False)
        extra = (
            first[again],
            second[again],
            np.full(len(again), 2),
            ends[again] + DAY,
            ends[again] + 17 * DAY,
            ladder[again],
        )
        shuffled = random.permutation(games)
        columns = [np.concatenate(both)[shuffled] for both in zip(columns, extra, strict=True)]
    more = {"ladder": "ladder" + pl.Series(columns[5]).cast(pl.String)} if ladders > 1 else {}
    ranks = opening(players)
    if ladders > 1:
        place = pl.col("rank") - 1
        ranks = ranks.with_columns(ladder="ladder" + (place // size).cast(pl.String), rank=place % size + 1)
    return {"games": as_frame(*columns[:5], **more), "players": ranks}


def random_pairs(games, players, days=60, seed=0):
    """Short games between any two players, busy enough that nobody is removed for inactivity."""
    random = np.random.default_rng(seed)
    first = random.integers(players, size=games)
    second = (first + random.integers(1, players, size=games)) % players
    starts = np.sort(random.integers(days * DAY, size=games))
    return {
        "games": as_frame(first, second, random.integers(2, size=games), starts, starts + 600),
        "players": opening(players),
    }


def never_ending(games, players):
    """Games among a few players that are all still open."""
    tables = random_pairs(games, players)
    return tables | {"games": tables["games"].with_columns(ended_at=None, result=pl.lit("*"))}


def kept_by_hand(games, players, tables=60):
    """A year of leapfrog with its published tables, from the last few of which the keeper left one upset out."""
    log, order, rows = random_pairs(games, players, days=366), list(opening(players)["player"]), []
    has_slipped = False
    for number, game in enumerate(log["games"].iter_rows(named=True), 1):
        winner, loser = (
            order.index(game[side]) for side in ("player1", "player2")[:: 1 if game["result"] == "1-0" else -1]
        )
        if winner > loser and (has_slipped or number < 0.9 * games):
            order.insert(loser, order.pop(winner))
        elif winner > loser:
            has_slipped = True
        if number % (games // tables) == 0:
            rows += [(game["ended_at"], player, rank) for rank, player in enumerate(order, 1)]
    return log | {"standings": pl.DataFrame(rows, ["at", "player", "rank"], orient="row")}


def write(tables, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame.write_csv(folder / f"{name}.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")
    return folder
