"""Work out which player each name in a log means, through its ids, spellings, aliases and renames."""

import unicodedata
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from ladder_audit.background import in_background_if_large
from ladder_audit.log.identity.names import Names, fold, tidy
from ladder_audit.log.problems import ROW, Problems
from ladder_audit.log.recognize.cells import encoded, only, trimmed
from ladder_audit.log.recognize.vocabulary import squeeze
from ladder_audit.schemas import models
from ladder_audit.schemas.models import Tables

_ALWAYS = -(2**62)
_ID_HEADERS = ("id", "playerid", "userid", "memberid", "teamid")
_NO_PARTNER = ("-", "--", "–", "—", "n/a")


@dataclass(slots=True, eq=False)
class _Player:
    name: str
    key: str  # never changes, so that ids made from it survive a rename
    renamed: bool = False
    left: bool = False


def id_column(columns: Iterable[str]) -> str | None:
    return next((name for name in columns if squeeze(name) in _ID_HEADERS), None)


def names_for_ids(tables: Tables) -> Tables:
    """Replace players' ids with their names, where a database refers to the `id` of a row in `players`."""
    players = tables.get("players", pl.DataFrame())
    header = id_column(players.columns)
    if header is None:
        return tables
    known = pl.DataFrame({"id": trimmed(players[header]), "name": players["player"]}).drop_nulls().unique()
    used = trimmed(tables["games"]["player1"])
    if not known["id"].is_unique().all() or not used.is_in(known["id"].implode()).any():
        return tables
    # An id that is also someone's name is a name.
    known = known.filter(~pl.col("id").is_in(trimmed(players["player"]).implode()))
    named = dict(tables)
    for table in tables.keys() - {"players", "aliases"}:
        for column in _player_columns(table, tables[table]):
            names = trimmed(tables[table][column]).replace_strict(known["id"], known["name"], default=None)
            named[table] = named[table].with_columns(pl.coalesce(names, column).alias(column))
    return named


def resolve_names(
    tables: Tables, ladders: pl.Enum, problems: Problems, exact: bool, stored: Sequence[pl.DataFrame] = ()
) -> tuple[Tables, Names]:
    """Turn every column of players into one Enum. Where a name differs from its player's, it is kept beside it.

    `stored` has, for each store, the names `written` in each `table`. They count as that table's first spellings.
    """
    spellings, coded = _number_spellings(tables, stored)
    registry = _Registry(spellings, _aliases(tables.get("aliases"), problems, exact), exact)
    if "events" in tables:
        registry.follow_renames(tables["events"], problems)
    holders = [registry.holders.get(key) for key in registry.keys]
    names, numbers = registry.names(ladders)
    lookup = pl.Series([None if holder is None else numbers[holder] for holder in holders], dtype=pl.UInt32)
    everyone = names.players.categories.cast(names.players)
    differs = pl.Series(spellings, dtype=pl.String) != names.players.categories.gather(lookup)
    resolved = dict(tables)
    for (table, column), (used, places) in coded.items():
        players = lookup.gather(used).gather(places)
        for key, holdings in registry.reused.items():
            named = used.is_in([code for code, its_key in enumerate(registry.keys) if its_key == key]).gather(places)
            for since, holder in holdings:
                later = named & (_row_times(tables, table) >= since)
                players = players.scatter(later.fill_null(False).arg_true(), numbers[holder])
        columns, written = {column: everyone.gather(players)}, tables[table][column]
        if (differs.any() or registry.reused) and (changed := written != columns[column].cast(pl.String)).any():
            columns[f"{column}_as_written"] = only(written, changed)
        resolved[table] = resolved[table].with_columns(**columns)
    return resolved, names


def _player_columns(table: str, frame: pl.DataFrame) -> list[str]:
    """The columns of a frame that name players. Games have a `winner` until names are resolved."""
    columns = models.columns_holding(table, "player")
    return [name for name in ([*columns, "winner"] if table == "games" else columns) if name in frame.columns]


def _row_times(tables: Tables, table: str) -> pl.Series:
    """When a row's names were written, for a name that has meant two people."""
    frame = tables[table]
    if table == "seats":
        games = tables["games"].unique("game_id").select("game_id", at=pl.coalesce("started_at", "ended_at"))
        frame = frame.select("game_id").join(games, on="game_id", how="left", maintain_order="left")
    names = ("at", "issued_at", "started_at", "ended_at", "scheduled_at")
    times = [pl.col(name).to_physical() for name in names if name in frame.columns]
    unknown = -_ALWAYS if table == "standings" else _ALWAYS  # standings with no time are the final ones
    return frame.with_columns(_time=pl.coalesce(*times, pl.lit(unknown, pl.Int64)))["_time"]


def _number_spellings(
    tables: Tables, stored: Sequence[pl.DataFrame]
) -> tuple[list[str], dict[tuple[str, str], tuple[pl.Series, pl.Series]]]:
    """Every distinct spelling, in the order of first use; and by table and column, what `encoded` gives.

    There, each distinct value is given as its place in the list of spellings.
    """
    in_order = sorted(tables, key=lambda name: (name != "players", name != "games", name))
    coding: dict[tuple[str, str], Future[tuple[pl.Series, pl.Series]]] = {}
    for table in in_order:
        for column in _player_columns(table, tables[table]):
            cells = tables[table][column]
            if column in ("partner1", "partner2"):
                cells = only(cells, ~cells.str.to_lowercase().is_in(_NO_PARTNER))
            # Hashing names is the slowest step of a large load, and `white` or `challenger` often repeats a side.
            if (table, "player1") in coding and cells.equals(tables[table]["player1"]):
                coding[table, column] = coding[table, "player1"]
            else:
                coding[table, column] = in_background_if_large(partial(encoded, cells), len(cells))
    coded, uses = {key: future.result() for key, future in coding.items()}, []
    for table in in_order:
        uses += [known.filter(table=table)["written"] for known in stored]
        # A file that is newest first has been reversed, but its first spelling is still the top one.
        if own := [_first_rows(*pair, tables[table][ROW]) for (name, _), pair in coded.items() if name == table]:
            uses.append(pl.concat(own).sort(ROW, maintain_order=True)["text"])
    texts = pl.concat(uses).drop_nulls().unique(maintain_order=True)
    numbered = pl.Enum(texts)
    return texts.to_list(), {
        key: (distinct.cast(numbered).to_physical(), places) for key, (distinct, places) in coded.items()
    }


def _first_rows(distinct: pl.Series, places: pl.Series, rows: pl.Series) -> pl.DataFrame:
    """Each `text` of an `encoded` column, with the lowest `ROW` that has it."""
    first = np.full(len(distinct), np.iinfo(np.uint32).max, np.uint32)
    np.minimum.at(first, places.drop_nulls().to_numpy(), rows.filter(places.is_not_null()).to_numpy())
    return pl.DataFrame({"text": distinct, ROW: first})


def _aliases(aliases: pl.DataFrame | None, problems: Problems, exact: bool) -> dict[str, str]:
    """Each alias and the name that it finally means."""
    if aliases is None:
        return {}
    rows = aliases.drop_nulls(["alias", "player"]).select(ROW, "alias", "player").rows()
    direct: dict[str, str] = {}
    for _, alias, player in rows:
        direct.setdefault(fold(alias, exact), player)
    final, faulty = {}, {}
    for row, alias, player in rows:
        key, seen = fold(alias, exact), set()
        if fold(direct[key], exact) != fold(player, exact):
            faulty[row] = "this alias is already given to another player"
            continue
        while key in direct and key not in seen and (following := fold(direct[key], exact)) != key:
            seen.add(key)
            player, key = direct[key], following
        if key in seen:
            faulty[row] = "the aliases run in a circle"
        else:
            final[fold(alias, exact)] = player
    problem = pl.col(ROW).replace_strict(faulty, default=None, return_dtype=pl.String)
    problems.add("aliases", aliases.filter(pl.col(ROW).is_in(list(faulty))), "alias", problem, "give it one player")
    return final


class _Registry:
    """Who holds each folded name. `holders` has its first player, and `reused` each later one, with their start."""

    def __init__(self, texts: list[str], aliases: dict[str, str], exact: bool) -> None:
        self.exact, self.aliases = exact, aliases
        self.holders: dict[str, _Player] = {}
        self.reused: dict[str, list[tuple[int, _Player]]] = {}
        folded = [fold(text, exact) for text in texts]
        self.keys = [self.key(text) for text in texts] if aliases else folded
        # A player's own spelling is preferred to the one in the aliases table.
        names = [(key, text) for key, own, text in zip(self.keys, folded, texts, strict=True) if key == own]
        names += [(key, aliases[own]) for key, own in zip(self.keys, folded, strict=True) if key != own]
        for key, name in names:
            if key not in self.holders and (shown := tidy(name)):
                self.holders[key] = _Player(name if self.exact else unicodedata.normalize("NFC", shown), key)

    def key(self, text: str) -> str:
        key = fold(text, self.exact)
        return fold(self.aliases[key], self.exact) if key in self.aliases else key

    def _holder(self, key: str) -> _Player | None:
        return self.reused[key][-1][1] if key in self.reused else self.holders.get(key)

    def follow_renames(self, events: pl.DataFrame, problems: Problems) -> None:
        if "value" not in events.columns or not (events["kind"] == "rename").any():
            return
        rows = (
            events.drop_nulls(["at", "player"])
            .filter(pl.col("kind").is_in(["rename", "join", "leave"]))
            .sort("at", *{"seq"} & set(events.columns), maintain_order=True)
            .unique(["at", "player", "kind", "value"], keep="first", maintain_order=True)
            .select(ROW, pl.col("at").to_physical(), "player", "kind", "value")
        )
        taken = []
        for row, at, name, kind, value in rows.rows():
            player = self._holder(key := self.key(name))
            if player is None:
                continue
            if kind == "rename":
                if value is not None and not self._rename(player, value, at):
                    taken.append(row)
            elif kind == "join" and self.key(player.name) != key:
                self.reused.setdefault(key, []).append((at, _Player(tidy(name), f"{key}@{at}")))
            else:
                player.left = kind == "leave"
        problem, remedy = "another player has this name at that time", "log their rename or leave before this one"
        problems.add("events", events.filter(pl.col(ROW).is_in(taken)), "value", problem, remedy)

    def _rename(self, player: _Player, name: str, at: int) -> bool:
        """False if the name is another player's."""
        key = self.key(name)
        holder = self._holder(key)
        other = None if holder is player else holder
        if other and (other.left or self.key(other.name) != key):
            self.reused.setdefault(key, []).append((at, player))
        elif other and (other.renamed or key in self.reused):
            return False
        elif key not in self.reused:
            self.holders[key] = player  # at all times, since exports show the new name on old rows
        player.name, player.renamed = name, True
        return True

    def names(self, ladders: pl.Enum) -> tuple[Names, dict[_Player, int]]:
        """The log's names, and each player's number."""
        current = self.holders | {key: holdings[-1][1] for key, holdings in self.reused.items()}
        everyone = [*self.holders.values(), *(player for held in self.reused.values() for _, player in held)]
        if self.reused:  # where a name was taken over, its present holder keeps it
            everyone.sort(key=lambda player: current.get(self.key(player.name)) is not player)
        by_name: dict[str, _Player] = {}
        known_as = {}
        for player in dict.fromkeys(everyone):
            while player.name in by_name:
                player.name += " (former)"
                known_as[fold(player.name, self.exact)] = player.name
            by_name[player.name] = player
        players = [by_name[name] for name in sorted(by_name)]
        known_as |= {key: player.name for key, player in current.items()}
        known_as |= {alias: known_as[self.key(alias)] for alias in self.aliases if self.key(alias) in known_as}
        keys = pl.Series([player.key for player in players], dtype=pl.String)
        names = Names(pl.Enum(sorted(by_name)), ladders, keys, known_as, self.exact)
        return names, {player: number for number, player in enumerate(players)}
