"""`Simulation`, the result of `simulate`: its tables as frames, and writing them to a folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import polars as pl

from ladder_audit import text
from ladder_audit.errors import LadderError
from ladder_audit.files import cannot_write, user_path
from ladder_audit.log.loading import load
from ladder_audit.log.log import Log
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.schemas import models
from ladder_audit.simulation import ladder_kind
from ladder_audit.simulation.world import Row, World

_TITLE = "# Simulated ladder log"
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
_PLANTED = {
    "check": pl.String(),
    "ladder": pl.String(),
    "players": pl.List(pl.String),
    "games": pl.List(pl.String),
    "at": models.TIME,
    "note": pl.String(),
}


@dataclass(frozen=True, eq=False, repr=False)
class Simulation:
    """Made by `simulate`."""

    rules: RuleSet
    seed: int
    tables: dict[str, pl.DataFrame]
    """The log's tables, by name."""
    planted: pl.DataFrame
    """One row for each fault.

    Columns:
        check: The check that should find it.
        ladder, players, games, at: Where, who, in which games, and when. Some faults have no ladder, game or time.
        note: What was done. It begins `side effect` if the fault follows from another one, or from the rules.
    """
    sessions: pl.DataFrame
    """When each player was at the site. The log does not show this.

    Columns:
        player, at, until: Who came, when, and when they left.
    """

    @cached_property
    def log(self) -> Log:
        """The tables, loaded as a log."""
        return load(self.tables)

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write a CSV file for each table, a README, and `answers/planted.csv`. Only a simulation is overwritten."""
        target = user_path(folder)
        readme = (
            f"{_TITLE}\n\nEvery player and game here is simulated, under the rule set `{self.rules.name}` with seed "
            f"{self.seed}.\n`answers/planted.csv` lists {text.count(self.planted.height, 'planted fault')}.\n"
        )
        try:
            _clear(target)
            (target / "answers").mkdir(parents=True, exist_ok=True)
            (target / "README.md").write_bytes(readme.encode())
            for name, frame in self.tables.items():
                frame.write_csv(target / f"{name}.csv", datetime_format=_TIME_FORMAT)
            planted = self.planted.with_columns(pl.col("players", "games").list.join("; ").replace("", None))
            planted.write_csv(target / "answers" / "planted.csv", datetime_format=_TIME_FORMAT)
        except OSError as error:
            raise cannot_write(target, error) from error

    def __repr__(self) -> str:
        games, faults = text.count(self.tables["games"].height, "game"), text.count(self.planted.height, "fault")
        return f"<Simulation of {self.rules.name}, seed {self.seed}: {games}, {faults} planted>"


def _clear(folder: Path) -> None:
    """A table left from an earlier simulation would be read as part of this one."""
    if not folder.is_dir() or not any(folder.iterdir()):
        return
    readme = folder / "README.md"
    if not readme.is_file() or not readme.read_bytes().startswith(_TITLE.encode()):
        raise LadderError(f"{folder} holds files that are not a simulated log. Give a new or empty folder.")
    for table in models.MODELS:
        for suffix in (".csv", ".csv.gz"):
            (folder / f"{table}{suffix}").unlink(missing_ok=True)


def from_world(world: World, rules: RuleSet, seed: int) -> Simulation:
    settings = rules.settings
    # An empty table says that nothing happened, which a missing one does not.
    is_kept = {
        "vacations": ladder_kind.logs_vacations(settings),
        "challenges": ladder_kind.logs_challenges(settings) and world.pace != "club_nights",
        "corrections": settings.results_final,
    }
    kept = [name for name in models.MODELS if is_kept.get(name, bool(world.rows[name]))]
    names_ladders = len(world.ladders) > 1 or world.main.name != models.DEFAULT_LADDER
    tables = {name: _table(name, world.rows[name], names_ladders) for name in kept}
    visits = [{"player": name, "at": at, "until": until} for name, own in world.sessions.items() for at, until in own]
    sessions = _frame(visits, {"player": pl.String(), "at": models.TIME, "until": models.TIME}).sort("at", "player")
    return Simulation(rules, seed, tables, _frame(world.planted, _PLANTED).sort("at", maintain_order=True), sessions)


def _table(name: str, rows: Sequence[Row], names_ladders: bool) -> pl.DataFrame:
    """The columns that are required or have a value, in the schema's order."""
    if name == "ladders":
        return pl.DataFrame(rows)
    used = {column for row in rows for column, value in row.items() if value is not None} | set(models.required(name))
    if not names_ladders:
        used.discard("ladder")
    types = {column: models.dtype_of(holds) for column, holds in models.fields(name).items() if column in used}
    return _frame(rows, types | {"result": pl.String()} if "result" in types else types)


def _frame(rows: Sequence[Mapping[str, object]], schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    def series(column: str, dtype: pl.DataType) -> pl.Series:
        values = [row.get(column) for row in rows]
        if dtype != models.TIME:
            return pl.Series(column, values, dtype)
        if values and isinstance(values[0], date):
            return pl.Series(column, values, pl.Date)
        return (pl.Series(column, values, pl.Int64) * 10**6).cast(dtype)

    return pl.DataFrame([series(column, dtype) for column, dtype in schema.items()])
