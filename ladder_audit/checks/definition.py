"""What a check is, and the columns in which it reports findings."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, TypeVar, get_args

import polars as pl

from ladder_audit.engine.history import History
from ladder_audit.errors import unknown
from ladder_audit.log.log import Log
from ladder_audit.reasons import Reason
from ladder_audit.rules.settings import Settings, setting_names
from ladder_audit.rules.settings.sentence import is_on
from ladder_audit.schemas import models

Findings = pl.DataFrame | pl.LazyFrame
_Frame = TypeVar("_Frame", pl.DataFrame, pl.LazyFrame)
Scope = Literal["ladder", "logins", "site"]
_EXAMPLES = "\n\nFlagged:"
TIMES = "games.started_at|games.ended_at"
# When a game's challenge was made, and by whom.
MADE, CHALLENGER = f"games.started_at|{models.ISSUED}", "games.challenger|challenges.challenger"


class Severity(StrEnum):
    """How much a finding shows, from most to least."""

    BREACH = "breach"
    """The log shows a rule broken."""
    LEAD = "lead"
    """A person must judge."""
    NOTICE = "notice"
    """A rule took effect."""

    def and_worse(self) -> list["Severity"]:
        return list(Severity)[: list(Severity).index(self) + 1]


class NotCheckedError(Exception):
    """Raised by a check that cannot run on this log, with the reasons and what to add."""


@dataclass(frozen=True)
class Check:
    """Made by `check`, whose arguments describe the fields."""

    name: str
    severity: Severity
    run: Callable[..., Findings]
    needs: Sequence[str]
    wants: Sequence[str]
    settings: Sequence[str]
    relies_on: Sequence[str]
    uses_rungs: bool | Callable[[Settings], bool]
    gaps: Callable[..., Iterable[Reason]] | None
    scope: Scope
    gather: Sequence[Callable[[History], Findings]] = ()
    slow: bool = False
    hindsight: bool = False

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n\n")[0].replace("\n", " ")

    @property
    def explanation(self) -> str:
        return (inspect.getdoc(self.run) or "").partition(_EXAMPLES)[0]

    @property
    def excuse(self) -> str | None:
        """What would excuse a finding: the rest of the docstring's paragraph that begins with `Excused if`."""
        return " ".join(self.explanation.partition("\n\nExcused if")[2].partition("\n\n")[0].split()) or None

    @property
    def examples(self) -> str:
        """The end of the docstring, which shows a case that is flagged and one that is not."""
        return "".join((inspect.getdoc(self.run) or "").partition(_EXAMPLES)[1:]).strip()

    def is_on(self, settings: Settings) -> bool:
        return not self.settings or any(is_on(getattr(settings, name, None)) for name in self.settings)

    def reads_rungs(self, history: History) -> bool:
        return history.settings.any(self.uses_rungs) if callable(self.uses_rungs) else self.uses_rungs

    def missing(self, log: Log) -> list[str]:
        """The `needs` that a log does not meet."""
        return [need for need in self.needs if not log.has(need)]


def check(
    name: str,
    severity: Severity | str,
    *,
    needs: Sequence[str] = (),
    wants: Sequence[str] = (),
    setting: str | Sequence[str] = (),
    relies_on: Sequence[str] = (),
    uses_rungs: bool = False,
    gaps: Callable[[History], Iterable[Reason]] | None = None,
    scope: Scope = "ladder",
    gather: Sequence[Callable[[History], Findings]] = (),
    slow: bool = False,
    hindsight: bool = False,
) -> Callable[[Callable[..., Findings]], Check]:
    """Make a check from a function that takes a `History` and returns one row per finding.

    A row needs a `message`. It may have `ladder`, `at`, `players` and `games` (or `player` and `game_id`),
    `source_file`, `source_line`, `responsible`, a lower `severity`, a `doubt` that makes a breach a lead, and a `key`
    that tells it from others about the same game or player (with `key_only` true, the key stands in for the
    player). Any other column is evidence, except `missing_rows`: see `relies_on`.

    `explain` gives the docstring's first paragraph as the rule, unless a `setting` states it, and quotes any
    paragraph that begins with `Excused if`.

    Args:
        name: As it appears in findings and in `select`.
        severity: The highest that it reports.
        needs: Tables (`vacations`) and columns (`games.white`) without which it is not checked; `a|b` for either.
        wants: Those without which it is only partly checked.
        setting: It applies only to ladders with this rule setting in force, or any of several.
        relies_on: Tables in which a missing row could cause a false finding. A breach is a lead if the log may lack
            any of their rows up to its time. To ask about less, give `History.missing_rows` as a column of that name.
        uses_rungs: It is only partly checked while rungs are not known.
        gaps: Gives any other reasons why it is only partly checked.
        scope: `site` if it must see other ladders' games. Otherwise it may be run on a few ladders at a time,
            which always come with all of the site's logins: `logins` says that it looks at those.
        gather: Functions from a `History` to a frame, for a site-wide check that needs no replay of the whole site.
            Each is called on every batch of ladders, and the check runs once, as `function(setup, *frames)`.
            It and `gaps` then get a `Setup`, which has the log, rules and options but no games.
        slow: On a large log, run it on a second thread, beside the other checks.
        hindsight: It judges corrections itself, and so sees them all. Any other check is also run on the log as it
            stood before each correction, and what it finds there about that time is kept.

    Returns:
        A decorator. Pass what it makes to `audit` in `checks`, or leave it at the top level of a plugin.

    Example:
        >>> @la.check("drawn-game", "notice")
        ... def drawn_game(history):
        ...     draws = history.games.filter(result="1/2-1/2")
        ...     return draws.select("ladder", "game_id", message=pl.lit("the game was drawn"))
        >>> audit = la.audit(la.sample("netchess"), "netchess", checks=[drawn_game], select="drawn-game")
        >>> audit.findings["message"][0]
        'the game was drawn'
    """
    if severity not in list(Severity):
        raise unknown("severity", severity, Severity)
    if scope not in get_args(Scope):
        raise unknown("scope", scope, get_args(Scope))
    settings = [setting] if isinstance(setting, str) else list(setting)
    for one in settings:
        if one not in setting_names():
            raise unknown("setting", one, setting_names())
    for need in (*needs, *wants, *relies_on):
        for table in (one.partition(".")[0] for one in need.split("|")):
            if table not in models.MODELS:
                raise unknown("table", table, models.MODELS)
    scope = "site" if gather else scope
    return lambda run: Check(
        name,
        Severity(severity),
        run,
        needs,
        wants,
        settings,
        relies_on,
        uses_rungs,
        gaps,
        scope,
        gather,
        slow,
        hindsight,
    )


def with_doubt_in_words(rows: _Frame) -> _Frame:
    """A `doubt` is a reason, or blank. Given as true or false, its text would make every finding a lead."""
    if rows.collect_schema().get("doubt") != pl.Boolean:
        return rows
    return rows.with_columns(doubt=pl.when("doubt").then(pl.lit("the check doubts it")))


def as_findings(
    rows: _Frame,
    message: pl.Expr,
    *,
    at: str | pl.Expr = "at",
    players: Sequence[str | pl.Expr] = ("player",),
    games: Sequence[str | pl.Expr] | None = None,
    responsible: str | pl.Expr,
    doubts: Sequence[pl.Expr] = (),
    evidence: Sequence[str] = (),
    **more: str | pl.Expr,
) -> _Frame:
    """One finding for each row, which must have a `ladder`. The first doubt that applies is given.

    It cites the row's source, if it has one, and by default its `game_id`. `more` gives any other columns that `check`
    describes, and `evidence` names some to keep as they are.
    """

    def expr(value: str | pl.Expr) -> pl.Expr:
        return pl.col(value) if isinstance(value, str) else value

    def listed(items: Sequence[str | pl.Expr]) -> pl.Expr:
        return pl.concat_list(map(expr, items)).cast(pl.List(pl.String)) if items else pl.lit([], pl.List(pl.String))

    has = rows.collect_schema()
    if games is None:
        games = ["game_id"] if "game_id" in has else []
    columns = {
        "message": message,
        "at": at,
        "players": listed(players),
        "games": listed(games),
        "responsible": pl.lit(responsible) if isinstance(responsible, str) else responsible,
        "doubt": pl.coalesce(*doubts, pl.lit(None, pl.String)),
    }
    source = ["source_file", "source_line"] if "source_file" in has else []
    named = (expr(value).alias(name) for name, value in (columns | more).items())
    return rows.select("ladder", *source, *named, *evidence)
