"""`infer`: find the rules under which the games give the published standings."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Literal

import polars as pl

from ladder_audit import text
from ladder_audit.bundled import preset_names
from ladder_audit.engine.history import History
from ladder_audit.engine.replaying import make_plan
from ladder_audit.errors import LadderError, unknown
from ladder_audit.files import user_path, write_file
from ladder_audit.frames import records
from ladder_audit.investigate.fitting import Candidate, Fitter
from ladder_audit.investigate.result import Result
from ladder_audit.investigate.sources import require_standings
from ladder_audit.log.log import Log
from ladder_audit.log.moments import Moment
from ladder_audit.reconciling.budget import QUICK, THOROUGH
from ladder_audit.reconciling.compare_tables import compare_tables
from ladder_audit.reconciling.game_ratings import compare_games
from ladder_audit.reconciling.wording import published_in_words
from ladder_audit.rules.prose import show
from ladder_audit.rules.ruleset import RuleSet
from ladder_audit.schemas.models import GAME_RATINGS

Closeness = Literal["exact", "close", "none"]
_ENOUGH_ROWS = 8  # in a shorter table, some slip explains almost any order


@dataclass(frozen=True, eq=False, repr=False)
class Inference(Result):
    """Made by `infer`."""

    fit: Closeness
    """exact: it gives every table. close: nearly all, or all but for a slip in one game. none: nothing fits."""
    preset: str | None
    """The best fit's preset, or the simplest of several that fit equally. None if nothing fits."""
    settings: dict[str, object]
    """Its settings that differ from the preset's; always `k` and `start`, where those were fitted."""
    rules: RuleSet | None
    """The two together, to pass to `replay` or `audit`."""
    tied: list[str]
    """The others that fit exactly as well."""
    summary: str
    """The outcome, in a few sentences."""
    candidates: pl.DataFrame
    """All that were tried, best first.

    Columns:
        rank: From 1. Equal fits share a rank.
        preset, settings: The rules, as a preset and the settings that differ from it.
        matching, snapshots: How many published tables they give, and how many there are. A game whose ratings were
            published counts as a table of one row.
        rows_matching, rows: The same for those tables' rows.
        error: The mean distance of a published row from the replay's: in ratings or points where the candidate gives
            those that were published, and otherwise in ranks.
    """
    cautions: list[str]
    """What was not compared, and what to try if nothing fits."""
    history: History
    """The replay under the best candidate, even if it does not fit."""
    implied_k: pl.DataFrame | None
    """One row for each game whose published ratings say anything of Elo's K. None if the log has no such ratings.

    Columns:
        ladder, game_id, source_file, source_line: Which game.
        k: The K that gives both players' changes, at a scale of 400. Blank if no one K does.
    """

    _presenter = "infer"

    def to_dict(self) -> dict[str, Any]:
        return {
            "incomplete": self.history.incomplete,
            "fit": self.fit,
            "preset": self.preset,
            "settings": self.settings,
            "tied": self.tied,
            "summary": self.summary,
            "candidates": records(self.candidates),
            "cautions": self.cautions,
        } | ({} if self.implied_k is None else {"implied_k": records(self.implied_k)})

    def to_toml(self) -> str:
        """The best fit as a rule file."""
        if self.preset is None:
            raise LadderError("no rule set fits these standings, so there is no rule file to write.")
        note = text.printable(self.summary)
        if self.history.incomplete:
            note += " Bad rows were skipped, so this rests on an incomplete log."
        comments = "# " + note.replace(". ", ".\n# ")
        values = {"extends": self.preset, **self.settings}
        return "\n".join([comments, *(f"{name} = {json.dumps(value)}" for name, value in values.items()), ""])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rule file, which `--rules` and `rule_set` read."""
        write_file(user_path(path), self.to_toml().encode())


def infer(
    log: Log,
    *,
    among: str | Sequence[str] | None = None,
    as_of: Moment | None = None,
    from_table: Moment | None = None,
    ladder: str | None = None,
    complete: bool = False,
) -> Inference:
    """Find the preset and settings under which the games give the published standings.

    Args:
        log: What `load` returned. It needs a standings table, or ratings published game by game.
        among: Start only from these presets.
        as_of, from_table, complete: As for `replay`.
        ladder: Fit only this ladder. By default one rule set is fitted to them all.

    Returns:
        An `Inference`: how well the best `rules` fit, any that fit equally, and all the `candidates` that were tried.

    Example:
        >>> games = pl.DataFrame({"winner": ["ann", "ann", "cy"], "loser": ["bo", "cy", "bo"]})
        >>> final = pl.DataFrame({"player": ["ann", "cy", "bo"], "rating": [1223.6, 1200.4, 1176.0]})
        >>> found = la.infer(la.load({"games": games, "standings": final}), among="elo")
        >>> found.fit, found.preset, found.settings
        ('exact', 'elo', {'k': 24, 'start': 1200})
    """
    rated = isinstance(log, Log) and log.has(f"standings.rating|{GAME_RATINGS}")
    plan = make_plan(log, "elo" if rated else "leapfrog", as_of, False, complete, from_table, resumes=True)
    require_standings(log)
    presets = preset_names() if among is None else [among] if isinstance(among, str) else list(among)
    for preset in presets:
        if preset not in preset_names():
            raise unknown("preset", preset, preset_names())
    ladders = log.names.ladder_numbers(ladder)
    fitter = Fitter(plan, ladders)
    fitter.search(presets)
    if not (ranked := fitter.ranked()):
        raise LadderError(
            "there is no published table to fit. It takes one with rank, rating or points, published after some games."
        )
    fit, best, history = _choose(fitter, ranked[0])
    ranked = [best, *(one for one in ranked if one is not best)]
    by_a_slip = fit == "close" and not fitter.is_close(best)
    equals = [one for one in ranked[1:] if fitter.fit_equally(one, best) and fit != "none"]
    # The slip that mends one candidate need not mend another that is out by as much, but elsewhere.
    equals = [one for one in equals if one.distances == best.distances or not by_a_slip]
    # A setting that the log leaves open is named once, and not again for each preset.
    simplest = {one.preset: one for one in reversed(equals)}
    tied = [_label(one) for one in equals if one.preset == best.preset or one is simplest[one.preset]]
    cautions: list[str] = []
    if fit != "none" and ladder is None:
        left_out = compare_tables(history, THOROUGH).left_out if log.has("standings.player") else []
        cautions += map(str, [*left_out, *compare_games(history).left_out])
    if fitter.scores and not fitter.gives_scores(best):
        cautions.append(f"these rules were judged on ranks alone, not on the {' or '.join(fitter.scores)} column")
    if (
        fit == "none"
        and not fitter.implied
        and not history.view("ladders").collect()["from_the_start"].gather(ladders).all()
    ):
        cautions.append("if the log starts in the middle of the ladder's life, add the opening order or ratings")
    if fit == "none" and len(ladders) > 1:
        cautions.append("the ladders may have different rules; fit one at a time with --ladder")
    return Inference(
        fit=fit,
        preset=None if fit == "none" else best.preset,
        settings={} if fit == "none" else _settings(best),
        rules=None if fit == "none" else best.rules,
        tied=tied,
        summary=_summary(fit, best, fitter, tied, by_a_slip=by_a_slip),
        candidates=_table(ranked, fitter),
        cautions=cautions,
        history=history,
        implied_k=fitter.implied.rows if fitter.implied else None,
    )


def _choose(fitter: Fitter, nearest: Candidate) -> tuple[Closeness, Candidate, History]:
    """The nearest candidate if it is close; or else one that a single slip would mend; or else no fit."""

    def replayed(candidate: Candidate) -> History:
        return History(replace(fitter.plan, rule_set=candidate.rules))

    if fitter.is_close(nearest):
        return "exact" if nearest.matching == fitter.tables else "close", nearest, replayed(nearest)
    # A search that finds nothing takes longest, so all get a short one before the likeliest two get a long one.
    histories = [(candidate, replayed(candidate)) for candidate in fitter.worth_a_search()]
    searches = [(*one, QUICK) for one in histories]
    searches += [(*one, THOROUGH) for one in histories if one[0] in (histories[0][0], nearest)]
    for candidate, history, budget in searches:
        found = [one for one in compare_tables(history, budget).divergences if one.table.ladder in fitter.ladders]
        in_one_game = len(found) == 1 and found[0].causes[0].games and not found[0].together
        if in_one_game and len(found[0].table.players) >= _ENOUGH_ROWS:
            return "close", candidate, history
    return "none", nearest, replayed(nearest)


def _settings(candidate: Candidate) -> dict[str, object]:
    """What a rule file must say besides the preset: the changes, and any figures that were estimated."""
    settings = candidate.rules.settings
    fitted = ("k", "start") if settings.movement == "elo" else ("start",) if settings.ranked_by == "rating" else ()
    values = {name: getattr(settings, name) for name in (*fitted, *candidate.changes)}
    values |= {name: show(value) for name, value in values.items() if isinstance(value, timedelta)}
    return {
        name: "off" if value is None else int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in values.items()
    }


def _changes(candidate: Candidate) -> str:
    return ", ".join(f"{name}={show(value)}" for name, value in _settings(candidate).items())


def _label(candidate: Candidate) -> str:
    return f"{candidate.preset} ({_changes(candidate)})" if _settings(candidate) else candidate.preset


def _summary(fit: Closeness, best: Candidate, fitter: Fitter, tied: list[str], *, by_a_slip: bool) -> str:
    games, of_games = best.games_matching, fitter.games
    score = published_in_words(best.matching - games, fitter.tables - of_games, games, of_games)
    is_elo = fit == "none" or best.rules.settings.uses_elo
    implied = f" {fitter.implied.summary}" if fitter.implied and is_elo else ""
    if fit == "none":
        rows = f"{best.rows_matching:,} of {text.count(best.rows, 'row')}"
        score = score if of_games else f"{score} and {rows}"
        return f"Nothing fits. The nearest is {_label(best)}, which gives {score}.{implied}"
    said = f"The best fit is {_label(best)}, which gives {score}.{implied}"
    if by_a_slip:
        said += " A slip in one game would explain the rest, which suggests these rules but does not prove them."
    if fit == "close":
        said += " Run `reconcile` with it to see where the rest part."
    if tied:
        said += f" Several fit equally: these tables cannot tell it from {text.some(tied, 5)}. The simplest was chosen."
    return said


def _table(ranked: list[Candidate], fitter: Fitter) -> pl.DataFrame:
    rows, rank = [], 0
    for place, one in enumerate(ranked):
        if not (place and fitter.fit_equally(one, ranked[place - 1])):
            rank = place + 1
        counts = (one.matching, fitter.tables, one.rows_matching, one.rows)
        rows.append((rank, one.preset, _changes(one), *counts, one.error))
    columns = ("rank", "preset", "settings", "matching", "snapshots", "rows_matching", "rows", "error")
    return pl.DataFrame(rows, columns, orient="row")
