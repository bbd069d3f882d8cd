"""Names that are probably another player's, misspelt. They are suggested as aliases and never merged unasked."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from ladder_audit import text
from ladder_audit.log.identity.names import Roster, Tables
from ladder_audit.log.problems import Problems
from ladder_audit.log.recognize.vocabulary import PLACEHOLDERS, squeeze
from ladder_audit.schemas import models

_SHORTEST = 4  # below this, one letter makes another name: Jo and Bo, Tim and Tom
_LONGEST = 64
_RARER = 3  # a misspelling is at least this many times rarer than its name
ROWS = "_rows"  # in a table that has been summed up, how many rows each stands for
TYPED = 2_000  # names, beyond which a log is taken for a server's
_FEW = 2  # games, up to which a near name is more likely a slip than a newcomer
_CROWD = 20  # more near neighbors than this are a naming scheme


def suggest_aliases(tables: Tables, roster: Roster) -> pl.DataFrame:
    """An aliases table. `tables` still have their bad rows, and the winners who are not spelled as a player."""
    names: list[str] = roster.dtype.categories.to_list()
    keys = [squeeze(name) for name in names]
    games = tables["games"]
    uses = _uses(tables, len(names))
    listed = _named_in(tables, "players")
    pairs = set(_near_pairs(keys))
    likely = []
    for pair in pairs - _who_met(games, pairs):
        alias, player = sorted(pair, key=lambda number: (number in listed, uses[number], -number))
        if alias in listed:
            continue
        if player in listed and not uses[player] and uses[alias]:  # the slip is in the list of players
            likely.append((player, alias))
        elif keys[alias] == keys[player] or uses[alias] * _RARER <= uses[player] + (player in listed):
            likely.append((alias, player))
    # Of several candidates, the most used wins; a winner's own game says more than either.
    meant = dict(sorted(likely, key=lambda pair: (uses[pair[1]], -pair[1]))) | _stray_winners(games, keys, uses)
    rows = []
    for alias, player in sorted(meant.items()):
        seen = {alias}
        while player in meant and player not in seen:
            seen.add(player)
            player = meant[player]
        if player not in seen:
            rows.append((names[alias], names[player]))
    return pl.DataFrame(rows, schema={"alias": pl.String, "player": pl.String}, orient="row")


def warn_of_slips(tables: Tables, roster: Roster, problems: Problems) -> dict[str, str]:
    """In a log small enough to have been typed. Gives the likeliest slips, each with the name that it may mean."""
    names = roster.dtype.categories
    if roster.exact or len(names) > TYPED:
        return {}
    slips = [
        (alias, player) for alias, player in suggest_aliases(tables, roster).rows() if squeeze(alias) != squeeze(player)
    ]
    if not slips:
        return {}
    listed = text.some((f"{alias!r} for {player!r}" for alias, player in slips), 5)
    problems.warnings.append(f"perhaps misspelt, and kept apart: {listed}. `validate` suggests aliases")
    uses, with_events = _uses(tables, len(names)), _named_in(tables, "events")
    numbers = {alias: roster.number(alias) for alias, _ in slips}
    return {
        alias: player for alias, player in slips if uses[numbers[alias]] <= _FEW and numbers[alias] not in with_events
    }


def _named_in(tables: Tables, table: str) -> set[int]:
    return set(tables[table]["player"].drop_nulls().to_physical()) if table in tables else set()


def warn_about_names(tables: Tables, roster: Roster, problems: Problems) -> None:
    """The cases that are sure enough, and cheap enough, to raise at every load."""
    names = roster.dtype.categories
    plain = names.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
    groups = pl.DataFrame({"key": plain}).with_row_index().filter(pl.col("key").is_duplicated() & (pl.col("key") != ""))
    pairs = {
        (numbers[0], other)
        for numbers in groups.group_by("key").agg("index")["index"].to_list()
        for other in numbers[1:]
    }
    if not roster.exact and (alike := sorted(pairs - _who_met(tables["games"], pairs))):
        listed = text.some((f"{names[first]!r} and {names[second]!r}" for first, second in alike), 5)
        problems.warnings.append(f"kept apart, though spelled almost alike: {listed}. `validate` suggests aliases")
    if found := names.filter(plain.is_in(list(PLACEHOLDERS)) | names.is_in(["?", "-"])).to_list():
        problems.warnings.append(f"taken as the name of a player: {text.some(map(repr, found))}")
    games = tables["games"]
    if "players" in tables and tables["players"].height and games.height:
        listed_players = tables["players"]["player"].implode()
        if (
            not any(games[seat].is_in(listed_players).any() for seat in ("player1", "player2"))
            and "seats" not in tables
        ):
            problems.warnings.append(
                "nobody in the players table has a game. Check that both tables use the same names"
            )


def _uses(tables: Tables, players: int) -> list[int]:
    """How many games each name has, or else rows of other tables."""
    uses = [0] * players
    for table in ("games", "seats"):
        for column in (*models.SEATS, "player"):
            if table in tables and column in models.fields(table) and column in tables[table].columns:
                rows = pl.col(ROWS).sum() if ROWS in tables[table].columns else pl.len()
                counts = tables[table].drop_nulls(column).group_by(pl.col(column).to_physical()).agg(rows)
                for number, count in counts.iter_rows():
                    uses[number] += count
    return uses


def _near_pairs(keys: list[str]) -> Iterator[tuple[int, int]]:
    """Names one slip apart. Such names are equal once each has lost a letter, so no name meets all the others."""
    from rapidfuzz.distance import OSA

    frame = pl.DataFrame({"key": keys}, schema={"key": pl.String}).with_row_index("number")
    length = pl.col("key").str.len_chars()
    cuts = pl.int_ranges(pl.when(length >= _SHORTEST).then(0).otherwise(length), length + 1)
    shortened = (
        frame.filter(length.is_between(1, _LONGEST))
        .with_columns(cut=cuts)
        .explode("cut")
        .select(
            "number",
            rest=pl.col("key").str.head("cut") + pl.col("key").str.slice(pl.col("cut") + 1),
            # Players tell themselves apart by number, so ada1 and ada2 are two people.
            digits=pl.col("key").str.replace_all(r"\D", ""),
        )
        .unique()
        .filter(pl.len().over("rest", "digits").is_between(2, _CROWD))
    )
    joined = shortened.join(shortened, on=["rest", "digits"]).filter(pl.col("number") < pl.col("number_right"))
    for first, second in joined.select("number", "number_right").unique().iter_rows():
        if OSA.distance(keys[first], keys[second]) <= 1:
            yield first, second


def _who_met(games: pl.DataFrame, pairs: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those of the pairs that were in one game, and so are two people."""
    if not pairs:
        return set()
    wanted = pl.DataFrame(sorted(pairs), schema={"low": pl.UInt32, "high": pl.UInt32}, orient="row").lazy()
    seats = [pl.col(seat).to_physical().cast(pl.UInt32) for seat in models.SEATS if seat in games.columns]
    met = pl.concat(
        games.lazy().select(low=pl.min_horizontal(first, second), high=pl.max_horizontal(first, second))
        for index, first in enumerate(seats)
        for second in seats[:index]
    )
    return set(met.join(wanted, on=["low", "high"], how="semi").unique().collect().iter_rows())


def _stray_winners(games: pl.DataFrame, keys: list[str], uses: list[int]) -> dict[int, int]:
    """A winner who is neither player is a slip for the one whom they resemble, or that player is the slip."""
    if "winner" not in games.columns:
        return {}
    strays = games.select(pl.col("winner", "player1", "player2").to_physical()).drop_nulls().unique()
    votes: dict[int, set[int]] = defaultdict(set)
    for winner, *players in strays.iter_rows():
        (other, _), (best, nearest) = sorted((_likeness(keys[winner], keys[player]), player) for player in players)
        if winner not in players and best >= 0.6 and best > other:
            alias, player = (winner, nearest) if uses[winner] <= uses[nearest] else (nearest, winner)
            votes[alias].add(player)
    return {alias: players.pop() for alias, players in votes.items() if len(players) == 1}


def _likeness(first: str, second: str) -> float:
    from rapidfuzz.distance import OSA

    if re.sub(r"\D", "", first) != re.sub(r"\D", "", second):
        return 0
    is_short_for = min(len(first), len(second)) >= 3 and (first.startswith(second) or second.startswith(first))
    return max(OSA.normalized_similarity(first, second), 0.7 * is_short_for)
