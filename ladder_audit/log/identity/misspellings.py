"""Find names that are probably another player's, misspelt. They are suggested as aliases, and never merged unasked."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import polars as pl
from rapidfuzz.distance import OSA

from ladder_audit import text
from ladder_audit.log.identity.names import Names
from ladder_audit.log.problems import Problems
from ladder_audit.log.recognize.vocabulary import PLACEHOLDERS, squeeze
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_SHORTEST = 4  # below this, one letter makes another name: Jo and Bo, Tim and Tom
_LONGEST = 64
_RARER = 3  # a misspelling is at least this many times rarer than its name
ROWS = "_rows"  # in a table that has been summed up, how many rows each stands for
TYPED = 2_000  # names, beyond which a log is taken for a server's
_FEW = 2  # games, up to which a near name is more likely a misspelling than a newcomer
_CROWD = 20  # more near neighbors than this are a naming scheme


def suggest_aliases(tables: Tables, names: Names) -> pl.DataFrame:
    """Likely misspellings, as an aliases table. `tables` still have their bad rows, and the games their `winner`."""
    players: list[str] = names.players.categories.to_list()
    keys = [squeeze(name) for name in players]
    games = tables["games"]
    uses = _uses(tables)
    listed = _named_in(tables, "players")
    pairs = set(_near_pairs(keys))
    likely = []
    for pair in pairs - _two_people(tables, pairs):
        alias, player = sorted(pair, key=lambda number: (number in listed, uses[number], -number))
        if alias in listed:
            continue
        if player in listed and not uses[player] and uses[alias]:  # the misspelling is in the list of players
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
            rows.append((players[alias], players[player]))
    return pl.DataFrame(rows, schema={"alias": pl.String, "player": pl.String}, orient="row")


def may_be_typed(names: Names) -> bool:
    """Whether to look for misspellings unasked: the log is small enough to have been typed by hand."""
    return not names.exact and len(names.player_keys) <= TYPED


def with_misspellings(names: Names, aliases: pl.DataFrame, tables: Tables, problems: Problems) -> Names:
    """Warn of the `aliases` that `suggest_aliases` gave, and keep the likeliest as `misspellings`."""
    pairs = [(alias, player) for alias, player in aliases.rows() if squeeze(alias) != squeeze(player)]
    if not pairs:
        return names
    listed = text.some((f"{alias!r} for {player!r}" for alias, player in pairs), 5)
    problems.warnings.append(f"perhaps misspelt, and kept apart: {listed}. `validate` suggests aliases")
    known = {number for number, uses in _uses(tables).items() if uses > _FEW} | _named_in(tables, "events")
    return replace(names, misspellings={alias: to for alias, to in pairs if names.player_number(alias) not in known})


def _named_in(tables: Tables, table: str) -> set[int]:
    return set(tables[table]["player"].drop_nulls().to_physical()) if table in tables else set()


def warn_about_names(tables: Tables, names: Names, problems: Problems) -> None:
    """Warn of look-alike names, placeholders and an unrelated players table. These are cheap to find in any log."""
    players = names.players.categories
    plain = players.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")
    groups = pl.DataFrame({"key": plain}).with_row_index().filter(pl.col("key").is_duplicated() & (pl.col("key") != ""))
    pairs = {(first, other) for _, (first, *others) in groups.group_by("key").agg("index").rows() for other in others}
    if not names.exact and (alike := sorted(pairs - _two_people(tables, pairs))):
        listed = text.some((f"{players[first]!r} and {players[second]!r}" for first, second in alike), 5)
        problems.warnings.append(f"kept apart, though spelled almost alike: {listed}. `validate` suggests aliases")
    if found := players.filter(plain.is_in(list(PLACEHOLDERS)) | players.is_in(["?", "-"])).to_list():
        problems.warnings.append(f"taken as the name of a player: {text.some(map(repr, found))}")
    games = tables["games"]
    if "players" in tables and "seats" not in tables and tables["players"].height and games.height:
        listed_players = tables["players"]["player"].implode()
        if not any(games[seat].is_in(listed_players).any() for seat in ("player1", "player2")):
            warning = "nobody in the players table has a game. Check that both tables use the same names"
            problems.warnings.append(warning)


def _uses(tables: Tables) -> Counter[int]:
    """By player number, how many rows of games and seats name them."""
    uses: Counter[int] = Counter()
    for table, columns in (("games", models.SEATS), ("seats", ["player"])):
        frame = tables.get(table, pl.DataFrame())
        rows = pl.col(ROWS).sum() if ROWS in frame.columns else pl.len()
        for column in set(columns).intersection(frame.columns):
            uses.update(dict(frame.drop_nulls(column).group_by(pl.col(column).to_physical()).agg(rows).iter_rows()))
    return uses


def _near_pairs(keys: list[str]) -> Iterator[tuple[int, int]]:
    """Names one typing error apart. They are equal once each has lost a letter, which saves comparing all pairs."""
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


def _two_people(tables: Tables, pairs: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those of the pairs that were in one game, or that one published table lists apart."""
    if not pairs:
        return set()
    games = tables["games"]
    wanted = pl.DataFrame(sorted(pairs), schema={"low": pl.UInt32, "high": pl.UInt32}, orient="row").lazy()
    seats = [pl.col(seat).to_physical().cast(pl.UInt32) for seat in models.SEATS if seat in games.columns]
    met = pl.concat(
        games.lazy().select(low=pl.min_horizontal(two), high=pl.max_horizontal(two)) for two in combinations(seats, 2)
    )
    if "standings" in tables:
        listed = tables["standings"].lazy().select("^(ladder|at)$", low=pl.col("player").to_physical().cast(pl.UInt32))
        table, listed = listed.collect_schema().names()[:-1], listed.filter(pl.col("low").is_in(set().union(*pairs)))
        met = pl.concat([met, listed.join(listed.rename({"low": "high"}), on=table, nulls_equal=True).drop(table)])
    return set(met.join(wanted, on=["low", "high"], how="semi").unique().collect().iter_rows())


def _stray_winners(games: pl.DataFrame, keys: list[str], uses: Counter[int]) -> dict[int, int]:
    """A winner who is neither player is a misspelling of the one whom they resemble, or the other way round."""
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
    if re.sub(r"\D", "", first) != re.sub(r"\D", "", second):
        return 0
    is_short_for = min(len(first), len(second)) >= 3 and (first.startswith(second) or second.startswith(first))
    return max(OSA.normalized_similarity(first, second), 0.7 * is_short_for)
