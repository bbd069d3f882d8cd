"""What a limit on challenges is: one function, which gives the audit's findings and the reasons in `challenges`."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import wraps

import polars as pl

from ladder_audit.checks import challenge_frames
from ladder_audit.checks.definition import (
    CHALLENGER,
    MADE,
    TIMES,
    Check,
    Findings,
    Severity,
    as_findings,
    check,
    with_doubt_in_words,
)
from ladder_audit.checks.phrases import doubt, format_setting, start_unknown
from ladder_audit.engine.history import History
from ladder_audit.errors import LadderError, unknown
from ladder_audit.rules.settings import Settings
from ladder_audit.schemas import models
from ladder_audit.text import duration_of, either
from ladder_audit.user_code import blame_function

Rule = Callable[[History, pl.DataFrame], pl.DataFrame | pl.LazyFrame]

WHO_CHALLENGED = (
    pl.when(pl.col("named_challenger") == pl.col("challenger"))
    .then(pl.format("{challenger} challenged {defender}"))
    .otherwise(pl.format("{challenger} and {defender} started a game"))
)
"""The opening of a message. Nobody is called the challenger unless the log says so."""

PENDING_KEY = pl.format("{} {}", "defender", pl.col("at").to_physical())
"""What a finding's id rests on while its challenge has no game."""

REASONS = pl.Schema(
    dict.fromkeys(("opponent", "check", "reason", "lifts"), pl.String())
    | {"lifts_at": models.TIME, "against_all": pl.Boolean()}
)

_UNNAMED = pl.col("named_challenger").is_null()
_DOUBTS: dict[str, Callable[[History], pl.Expr]] = {
    "rungs": lambda history: history.doubt("step"),
    "start": lambda _: start_unknown("_timed"),
    "challenger": lambda _: doubt(_UNNAMED, "the log does not say who challenged"),
    "hour": lambda history: doubt(
        history.log.has(f"{models.BARE_DATES}|{models.BARE_VACATIONS}"),
        "the log has bare dates, and the time of day may matter",
    ),
}
_FOR_REASONS = dict.fromkeys(("lifts", "lifts_at", "against_all"), pl.lit(None))
_FOR_FINDINGS = {
    "message": pl.format("{}, but {reason}", WHO_CHALLENGED),
    "players": pl.concat_list("challenger", "defender"),
    "responsible": either(_UNNAMED, "unknown", "player"),
    **dict.fromkeys(("other_games", "severity", "doubt"), pl.lit(None, pl.String)),
}


@dataclass(frozen=True, kw_only=True)
class Limit(Check):
    """A check on challenges, which can also judge those that have not been made. Made by `limit`."""

    rule: Rule
    subjects: Mapping[str, str]  # by need: what `challenges` says was not checked without it
    cautions: Callable[[History, pl.DataFrame], Iterable[str]] | None
    measure: Rule | None
    judge: Callable[[History, pl.DataFrame | None], Findings]  # as `run`, for the games in a frame

    def reasons(self, history: History, challenges: pl.DataFrame) -> pl.DataFrame:
        """Each reason why one of a player's possible challenges would break it, in the columns of `REASONS`."""
        given = challenges if self.reads_rungs(history) else challenges.drop(challenge_frames.RUNGS)
        same_for_all = (pl.col("defender").n_unique().over("reason") == given.height) & (given.height > 1)
        with blame_function(self.rule, f"the check {self.name}"):
            found = _judged(self.name, self.rule, history, given, _FOR_REASONS)
            found = found.with_columns(opponent="defender", check=pl.lit(self.name))
            found = found.with_columns(against_all=pl.coalesce("against_all", same_for_all))
            return found.select(REASONS.names()).cast(REASONS).collect()


def limit(
    name: str,
    severity: Severity | str = Severity.BREACH,
    *,
    setting: str | Sequence[str] = (),
    needs: Sequence[str] | Mapping[str, str] = (TIMES,),
    wants: Sequence[str] = (MADE, CHALLENGER),
    relies_on: Sequence[str] = ("games",),
    uses_rungs: bool | Callable[[Settings], bool] = False,
    doubts: str | Collection[str] | None = None,
    candidates: Callable[[History], pl.DataFrame] | None = None,
    cautions: Callable[[History, pl.DataFrame], Iterable[str]] | None = None,
    measure: Rule | None = None,
) -> Callable[[Rule], Limit]:
    """Declare a limit on challenges, which `audit` and `challenges` both apply from then on.

    The function takes a `History` and a frame of challenges, and returns the rows that break the limit. It must judge
    each row on its own, by what came before its `step`. Declaring a name again replaces it.

    Columns:
        ladder, challenger, defender: Who challenges whom. If the log does not say, `player1` is the challenger.
        named_challenger: The challenger as the log has it, or blank.
        at, at_latest: When it was issued, or else when its game started; and the last instant that this could mean,
            which differs only for a bare date.
        step: Its place in the replay. Whatever has a lower step came before it.
        game: The number of its game or stand-in, for `history.lookup`. Blank if it has not been made.
        challenger_rung, defender_rung, ladder_size: Only with `uses_rungs`. Blank is off the ladder.

    Columns that the function may add:
        reason: Why it breaks the limit, as a clause such as `it is Sunday`.
        lifts, lifts_at: For `challenges`: what ends the reason, such as `on Monday`, and the time.
        against_all: Whether the reason holds against every opponent, and so is shown once.
        message, players, responsible, severity, doubt, missing_rows: For the finding, as in `check`.
        other_games, evidence: For the finding: the ids of further games, and a struct of any values.

    Args:
        name, severity, setting, wants, relies_on: As for `check`.
        needs: As for `check`. As a mapping, it also gives what `challenges` calls the rules that go unchecked.
        uses_rungs: Give the function the rungs: always, or under the settings of which a function says so.
        doubts: Which of the usual doubts make a breach a lead: `rungs` that the log does not prove, an unknown `start`,
            an unnamed `challenger`, and an unknown `hour`. By default all, but `rungs` only with `uses_rungs`.
        candidates: For speed, gives those of `challenged_games` that could break it, as a frame with `game`. To judge
            two opponents other than each side's first, name them as `one` and `other`.
        cautions: Gives further cautions for `challenges`, from the same arguments as the function.
        measure: For `explain`, from those arguments too: gives each challenge's `fact` in words, and what it had to
            `spare`, which is negative over the limit: a duration, or a number of some `unit` such as `game`.

    Returns:
        A decorator, which turns the function into a check.

    Example:
        >>> DAY = la.setting("rest_day", str, "No challenge may be made on a {rest_day}.")
        >>> @la.limit("rest-day", setting=DAY)
        ... def rest_day(history, challenges):
        ...     day = history.local(pl.col("at")).dt.strftime("%A")
        ...     return challenges.filter(day == history.setting(DAY)).with_columns(reason=pl.format("it is {}", day))
        >>> history = la.replay(la.sample("netchess"), {"extends": "netchess", "rest_day": "Sunday"})
        >>> la.challenges(history, history.standings()["player"][0], at="2024-03-31").reasons["reason"][0]
        'it is Sunday'
    """
    if doubts is None:
        doubts = [code for code in _DOUBTS if uses_rungs or code != "rungs"]
    doubts = [doubts] if isinstance(doubts, str) else doubts
    for code in doubts:
        if code not in _DOUBTS:
            raise unknown("doubt", code, _DOUBTS)
    subjects = needs if isinstance(needs, Mapping) else dict.fromkeys(needs, f"breaches of {name}")
    as_check = check(name, severity, setting=setting, needs=list(needs), wants=wants, relies_on=relies_on)

    def decorate(rule: Rule) -> Limit:
        @wraps(rule)
        def run(history: History) -> Findings:
            return judge(history, candidates(history) if candidates else None)

        def judge(history: History, games: pl.DataFrame | None) -> Findings:
            if games is not None and games.is_empty():
                return pl.DataFrame(schema={"message": pl.String})
            made = challenge_frames.made(history, games, rungs=plain.reads_rungs(history))
            return _findings(history, _judged(name, rule, history, made, _FOR_FINDINGS), doubts)

        def gaps(history: History) -> Iterator[str]:
            if "rungs" in doubts and history.settings.any(lambda one: plain.is_on(one) and not one.needs_rungs):
                yield f"{name} needs rungs, which a ladder of ratings or points has only under a challenge_range"

        plain = replace(as_check(run), uses_rungs=uses_rungs, gaps=gaps)
        return Limit(**asdict(plain), rule=rule, subjects=subjects, cautions=cautions, measure=measure, judge=judge)

    return decorate


def waited(history: History, rows: pl.DataFrame, setting: str, since: str, what: pl.Expr) -> pl.DataFrame:
    """The `measure` of a wait. `what` says what happened at the time in the column `since`."""
    gap = pl.col("at") - pl.col(since)
    fact = pl.format("{} {} before, and the wait is {}", what, duration_of(gap), format_setting(history, setting))
    return rows.select(fact=fact, spare=gap - history.setting(setting))


def _judged(
    name: str, rule: Rule, history: History, challenges: pl.DataFrame, defaults: dict[str, pl.Expr]
) -> pl.LazyFrame:
    """The challenges that break a limit, with a default for each column that it left out."""
    found = rule(history, challenges)
    given = found.collect_schema().names() if isinstance(found, pl.DataFrame | pl.LazyFrame) else []
    if not set(given) >= set(challenge_frames.COLUMNS):
        raise LadderError(f"the limit {name} must return rows of its challenges, as `challenges.filter(…)` does.")
    reason = pl.lit(f"{name} does not allow it")
    found = with_doubt_in_words(found.lazy()).with_columns(
        reason=pl.coalesce("reason", reason) if "reason" in given else reason
    )
    return found.with_columns(value.alias(column) for column, value in defaults.items() if column not in given)


def _findings(history: History, broken: pl.LazyFrame, doubts: Collection[str]) -> Findings:
    """One for each game, from the first of its rows."""
    optional = ("^evidence$", "^missing_rows$")
    rows = broken.select(
        "ladder", "defender", "named_challenger", "at", "step", "game", *optional, *_FOR_FINDINGS
    ).collect()
    if rows.is_empty():
        return rows
    rows = rows.filter(pl.col("game").is_first_distinct())
    rows = history.lookup(
        rows, "game_id", "in_log", "start_step", "started_at", "issued_at", "source_file", "source_line"
    )
    is_game = pl.col("in_log") | (pl.col("step") == pl.col("start_step"))  # a rematch may be a forfeit
    found = as_findings(
        rows.with_columns(_timed=pl.coalesce("started_at", "issued_at")),
        pl.col("message"),
        players=["players"],
        games=[pl.when(is_game).then(pl.concat_list("game_id", "other_games"))],
        key=pl.when(~is_game).then(PENDING_KEY),
        responsible=pl.col("responsible"),
        doubts=[*(make(history) for code, make in _DOUBTS.items() if code in doubts), pl.col("doubt")],
        severity="severity",
        evidence=["^missing_rows$"],
    )
    return found.hstack(rows["evidence"].struct.unnest()) if "evidence" in rows.columns else found
