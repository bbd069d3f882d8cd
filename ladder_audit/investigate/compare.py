"""`compare`: one log under several rule sets or readings, with games or accounts voided, or with a penalty."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from ladder_audit import text
from ladder_audit.auditing.running import audit
from ladder_audit.engine.history import History
from ladder_audit.errors import LadderError, LadderWarning
from ladder_audit.frames import records
from ladder_audit.investigate.result import Result, basis
from ladder_audit.investigate.ruling import decided_at, ruling_of, with_penalty
from ladder_audit.investigate.scenarios import assumed_settings, other_values, with_voided
from ladder_audit.log.log import Log
from ladder_audit.log.moments import Moment
from ladder_audit.messages import option, with_flags
from ladder_audit.rules.prose import show
from ladder_audit.rules.reading import Rules, rule_set
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.schemas.models import OF_A_GAME

_WHO = ["ladder", "player"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """Made by `compare`. Every other scenario is measured against the first, the baseline."""

    scenarios: pl.DataFrame
    """One row for each scenario.

    Columns:
        scenario, kind: Its name; and `baseline`, `rules`, `reading`, `voided` or `penalty`.
        gainers, losers: How many players end higher than in the baseline, and how many lower.
        findings, findings_changed: How many findings it has, and how many differ from the baseline's.
    """
    standings: pl.DataFrame
    """One row for each scenario and player.

    Columns:
        scenario, ladder, player: Whose place, in which scenario.
        rank, baseline_rank, gain: A blank rank is off the ladder. `gain` is in places, positive going up.
        score, baseline_score: The rating or points.
    """
    findings: pl.DataFrame
    """One row for each finding that differs from the baseline's.

    Columns:
        scenario, kind: As in `scenarios`. A finding of the kind `reading` depends on an assumed reading.
        effect: `gone`, `new` or `changed`.
        id, check, severity, baseline_severity, message: The finding, with its severity in each.
    """
    cautions: list[str]
    history: History
    """The baseline's replay."""

    @property
    def summary(self) -> str:
        baseline, *others = self.scenarios.iter_rows(named=True)
        differing = sum(bool(one["gainers"] or one["losers"] or one["findings_changed"]) for one in others)
        tried = text.count(len(others), "other scenario")
        said = f"Against {baseline['scenario']}, ranks or findings differ in {differing} of {tried}."
        for name, changed in self.scenarios.filter(kind="penalty").select("scenario", "findings_changed").rows():
            moved = self.standings.filter(pl.col("rank").ne_missing(pl.col("baseline_rank")), scenario=name)
            ranks = (pl.col(one).cast(pl.String).fill_null("off the ladder") for one in ("baseline_rank", "rank"))
            went = moved.sort("gain", maintain_order=True).select(pl.format("{} from {} to {}", "player", *ranks))
            rest = said if len(others) > 1 else f"It would change {text.count(changed, 'finding')}."
            said = f"The penalty would move {text.some(went.to_series(), 5) or 'nobody'}. {rest}"
        if "reading" not in self.scenarios["kind"]:
            return said
        resting = self.findings.filter(pl.col("kind") == "reading", pl.col("effect") != "new")["id"].n_unique()
        return f"{said} Findings that depend on an assumed reading: {resting:,} of {baseline['findings']:,}."

    _presenter = "compare"

    def to_dict(self) -> dict[str, Any]:
        return basis(self.history) | {
            "summary": self.summary,
            "scenarios": records(self.scenarios),
            "standings": records(self.standings),
            "findings": records(self.findings),
            "cautions": self.cautions,
        }


class _Scenario(NamedTuple):
    name: str
    kind: str
    log: Log
    rules: RuleSet
    without: Sequence[str] = ()  # players to leave out of the standings


def compare(
    log: Log,
    *rules: Rules | Sequence[Rules],
    readings: bool | None = None,
    void_games: str | int | Sequence[str | int] = (),
    void_players: str | Sequence[str] = (),
    penalty: str | None = None,
    player: str | None = None,
    game: str | int | None = None,
    at: Moment | None = None,
    as_of: Moment | None = None,
    restated: bool = False,
    complete: bool = False,
    partial: bool = False,
    from_table: Moment | None = None,
    ladder: str | None = None,
) -> Comparison:
    """Replay and audit one log in several ways, and say who gains, who loses and which findings differ.

    Args:
        log: What `load` returned.
        rules: One or more rule sets, or a list of them. The first is the baseline.
        readings: Try each of the baseline's assumed readings the other way. By default, if nothing else is asked for.
        void_games: Try the baseline with these games voided.
        void_players: And with every game of these accounts voided, and the accounts left out of the standings.
        penalty, player, game, at: Try the baseline with this penalty, as `add_ruling` would record it.
        as_of, restated, complete, partial, from_table: As for `replay`.
        ladder: Only this ladder.

    Returns:
        A `Comparison`.

    Example:
        >>> games = pl.DataFrame({"winner": ["ann", "bo", "cy"], "loser": ["bo", "cy", "ann"]})
        >>> la.compare(la.load(games), "leapfrog", "swap").scenarios.select("scenario", "gainers", "losers").rows()
        [('leapfrog', 0, 0), ('swap', 1, 1)]
    """
    listed: list[Any] = [one for given in rules for one in (given if isinstance(given, list | tuple) else [given])]
    if not listed:
        raise LadderError("give at least one rule set to compare, such as compare(log, 'leapfrog', 'swap').")
    base, *others = map(rule_set, listed)
    options: dict[str, Any] = {"as_of": as_of, "restated": restated, "from_table": from_table}
    options |= {"complete": complete, "partial": partial}
    scenarios = [_Scenario(_name(base), "baseline", log, base)]
    if penalty is None and (player, game, at) != (None, None, None):
        raise LadderError("a player, game or time goes with " + option("penalty") + ". Give one, or leave them out.")
    # A penalty falls on the table that players see. Otherwise, resuming would hide the differences that are sought.
    resumes = penalty is not None and not (others or readings or void_games or void_players)
    outcomes = [_Outcome(scenarios[0], ladder, options, resumes)]
    history, cautions = outcomes[0].history, list(outcomes[0].warnings)
    scenarios += [_Scenario(_name(other), "rules", log, other) for other in others]
    games = [void_games] if isinstance(void_games, str | int) else list(void_games)
    players = [log.player(name) for name in ([void_players] if isinstance(void_players, str) else void_players)]
    if games or players:
        name = f"without {text.some([*players, *(f'game {game}' for game in games)], 3)}"
        scenarios.append(_Scenario(name, "voided", with_voided(history, games, players, ladder), base, players))
        cautions.append(f"{name}: a finding that is new there accuses nobody, since players acted on the real table")
    if penalty is not None:
        ruling = ruling_of(history, {}, player, game, penalty, ladder)
        whom = f"game {ruling['game_id']}" if ruling["penalty"] in OF_A_GAME else ruling["player"]
        ruled = with_penalty(history, ruling, history.as_of if history.as_of and not at else decided_at(history, at))
        scenarios.append(_Scenario(f"{whom}: {ruling['penalty']}", "penalty", ruled, base))
    if readings or (readings is None and len(scenarios) == 1):
        for setting in assumed_settings(base):
            values = other_values(base.settings, setting)
            scenarios += [
                _Scenario(f"{setting}={show(value)}", "reading", log, rule_set(base, **{setting: value}))
                for value in values
            ]
            if not values:
                cautions.append(f"no other reading of {setting} was tried; compare with a rule set that has yours")
    if len(scenarios) == 1:
        raise LadderError(
            f"there is nothing to compare {base.name} with: it has no assumed reading to vary. "
            "Give a second rule set, or games or players to void."
        )
    names = [scenario.name for scenario in scenarios]
    for place, scenario in enumerate(scenarios[1:], 1):
        if repeats := names[:place].count(scenario.name):
            scenario = scenario._replace(name=f"{scenario.name} ({repeats + 1})")
        outcomes.append(_Outcome(scenario, ladder, options, resumes))
        cautions += [f"{scenario.name}: {one}" for one in outcomes[-1].warnings if one not in outcomes[0].warnings]
    return _side_by_side(outcomes, cautions)


def _name(rules: RuleSet) -> str:
    return " ".join([rules.name, *(f"{name}={show(value)}" for name, value in rules.overrides.items())])


class _Outcome:
    """The findings and the final standings of one scenario."""

    def __init__(self, scenario: _Scenario, ladder: str | None, options: dict[str, Any], resumes: bool) -> None:
        self.name, self.kind = scenario.name, scenario.kind
        # What was published took the voided games in, so it says nothing of a ladder without them.
        self.ignored = ["standings-mismatch"] if scenario.kind == "voided" else []
        with warnings.catch_warnings(action="ignore", category=LadderWarning):  # they become cautions
            result = audit(scenario.log, scenario.rules, ladder=ladder, ignore=self.ignored, **options)
        self.findings, self.history = result.findings, result.history
        self.warnings = list(map(with_flags, result.warnings))
        if scenario.log.has("standings") and not resumes:
            self.history = result.history.replayed_with(resumes=False)
        table = self.history.standings(ladder=ladder)
        if scenario.without:
            table = table.filter(~pl.col("player").is_in(scenario.without))
            table = table.with_columns(pl.col("rank").rank("min").over("ladder").cast(pl.Int64))
        scores = [name for name in ("points", "rating") if name in table.columns]
        self.table = table.select(*_WHO, "rank", score=pl.coalesce(*scores, None).cast(pl.Float64))


def _side_by_side(outcomes: list[_Outcome], cautions: list[str]) -> Comparison:
    base = outcomes[0]
    before = base.table.rename({"rank": "baseline_rank", "score": "baseline_score"})
    rows, tables, changes = [], [], []
    for outcome in outcomes:
        table = (
            outcome.table.join(before, on=_WHO, how="full", coalesce=True)
            .sort("ladder", "rank", "baseline_rank", "player", nulls_last=True)
            .with_columns(scenario=pl.lit(outcome.name), gain=pl.col("baseline_rank") - pl.col("rank"))
            .select("scenario", *_WHO, "rank", "baseline_rank", "gain", "score", "baseline_score")
        )
        changed = _changed_findings(base, outcome)
        gain = table["gain"].fill_null(table["rank"].is_not_null().cast(pl.Int64) * 2 - 1)
        rows.append(
            (outcome.name, outcome.kind, (gain > 0).sum(), (gain < 0).sum(), outcome.findings.height, changed.height)
        )
        tables.append(table)
        changes.append(changed)
    columns = ("scenario", "kind", "gainers", "losers", "findings", "findings_changed")
    scenarios = pl.DataFrame(rows, columns, orient="row")
    return Comparison(scenarios, pl.concat(tables), pl.concat(changes), cautions, base.history)


def _changed_findings(base: _Outcome, outcome: _Outcome) -> pl.DataFrame:
    before = base.findings.filter(~pl.col("check").is_in(outcome.ignored))
    before = before.select("id", "check", baseline_severity="severity", baseline_message="message")
    both = before.join(outcome.findings, on=["id", "check"], how="full", coalesce=True)
    gone = pl.when(pl.col("severity").is_null()).then(pl.lit("gone"))
    effect = gone.when(pl.col("baseline_severity").is_null()).then(pl.lit("new")).otherwise(pl.lit("changed"))
    return (
        both.filter(pl.col("severity").ne_missing(pl.col("baseline_severity")))
        .with_columns(
            scenario=pl.lit(outcome.name),
            kind=pl.lit(outcome.kind),
            effect=effect,
            message=pl.coalesce("message", "baseline_message"),
        )
        .select("scenario", "kind", "effect", "id", "check", "severity", "baseline_severity", "message")
        .sort("effect", "check", "message", "id")
    )
