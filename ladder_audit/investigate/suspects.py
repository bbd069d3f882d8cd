"""`suspects`: rank pairs of accounts that may be one person, or of which one hands wins to the other."""

from collections.abc import Sequence

import polars as pl

from ladder_audit.accounts import missing_evidence, weighing
from ladder_audit.accounts.numbering import accounts
from ladder_audit.auditing.result import Audit
from ladder_audit.engine.history import History
from ladder_audit.engine.replaying import replay
from ladder_audit.errors import LadderError
from ladder_audit.investigate.suspects_result import Suspects
from ladder_audit.log.log import Log
from ladder_audit.log.moments import Moment
from ladder_audit.reasons import join_reasons
from ladder_audit.rules.reading import Rules
from ladder_audit.text import count

_GAPS = {"multi-account": missing_evidence.of_multi_account, "win-feeding": missing_evidence.of_win_feeding}


def suspects(
    log: Log | History | Audit,
    rules: Rules | None = None,
    *,
    pair: Sequence[str] | None = None,
    ladder: str | None = None,
    top: int = 20,
    reveal: bool = False,
    as_of: Moment | None = None,
) -> Suspects:
    """Rank pairs of accounts by the evidence that one person holds both, or that one hands wins to the other.

    `evidence` has one row per pair and signal. Its `weight` column adds up to the pair's `multi-account` weight,
    and `feeding_weight` to its `win-feeding` weight. Both are in bits, and negative for evidence against. A pair is a
    lead from `pairs["threshold"]` or `pairs["feeding_threshold"]` up. A lead is for a person to judge.

    Args:
        log: What `load` returned; or a `History` or `Audit`, which has its own rules and cut-off.
        rules: As for `replay`.
        pair: Two players, in either order, to weigh whether or not anything points to them.
        ladder: Only this ladder.
        top: List pairs below the thresholds until there are this many. Every lead is listed.
        reveal: Name addresses and devices as the log does, and not by number.
        as_of: Use only what was known by then.

    Returns:
        The frames `pairs`, `evidence`, `games`, `rings` and `coverage`, and a `summary` to paste into a reply.

    Example:
        >>> found = la.suspects(la.sample("itsyourturn"), "itsyourturn", top=5)
        >>> ladder, main, second = found.pairs.select("ladder", "main", "second").row(0)
        >>> la.suspects(found.history, pair=(main, second), ladder=ladder).evidence["signal"][0]
        'base rate'
    """
    history = _history(log, rules, as_of)
    if not isinstance(top, int) or top < 0:
        raise LadderError(f"top must be a whole number from 0 up, not {top!r}.")
    ladders = history.log.names.ladder_numbers(ladder)
    candidates = weighing.candidates(history, top) if pair is None else _named(history, pair, ladders)
    is_lead = pl.any_horizontal(*weighing.CHECKS)
    weighed = weighing.weigh(history, candidates).filter(pl.col("ladder").to_physical().is_in(ladders))
    weighed = weighed.sort(~is_lead, -pl.max_horizontal("multi", "feeding"), "pair")
    listed = weighed if pair is not None else weighed.filter(is_lead | (pl.int_range(pl.len()) < top))
    rings = weighing.rings(history)
    named = rings.filter(pl.col("account").is_in(pl.concat([listed["main"], listed["second"]]).implode()))
    rings = rings.filter(pl.col("ring").is_in(named["ring"].implode()))
    return Suspects(
        pairs=_pairs(history, listed, rings),
        evidence=weighing.evidence(history, listed, reveal=reveal).drop("order", "pair"),
        games=_games(history, listed),
        rings=rings.group_by("ring", "ladder", maintain_order=True).agg(players="player"),
        coverage=_coverage(history),
        weighed=weighed.height,
        history=history,
    )


def _history(log: Log | History | Audit, rules: Rules | None, as_of: Moment | None) -> History:
    if isinstance(log, History | Audit):
        if rules is not None or as_of is not None:
            raise LadderError("a history or audit has its own rules and cut-off. Leave them out, or pass the log.")
        return log if isinstance(log, History) else log.history
    if rules is None:
        raise LadderError('give a rule set with a log, as in suspects(log, "elo").')
    return replay(log, rules, as_of=as_of)


def _named(history: History, pair: Sequence[str], ladders: list[int]) -> pl.DataFrame:
    """The accounts of two players, on each of these ladders that has both."""
    if isinstance(pair, str) or len(pair) != 2:
        raise LadderError(f"a pair is two players, such as ('ada', 'bo'), not {pair!r}.")
    names = [history.log.player(name) for name in pair]
    if names[0] == names[1]:
        raise LadderError(f"{pair[0]!r} and {pair[1]!r} are one account, {names[0]!r}. Name two.")
    everyone = accounts(history).frame.filter(pl.col("ladder").is_in(ladders))
    one, other = (everyone.filter(player=history.log.names.player_number(name)) for name in names)
    found = one.join(other, on="ladder").select(one="account", other="account_right")
    if found.is_empty():
        where = f"both on {history.log.ladders[ladders[0]]!r}" if len(ladders) == 1 else "on the same ladder"
        raise LadderError(f"{names[0]!r} and {names[1]!r} are not {where}. Only accounts on one ladder are compared.")
    return found


def _pairs(history: History, listed: pl.DataFrame, rings: pl.DataFrame) -> pl.DataFrame:
    reached = (pl.when(check).then(pl.lit(check)) for check in weighing.CHECKS)
    lead = pl.concat_str(reached, separator=", ", ignore_nulls=True)
    ring = pl.col("main", "second").replace_strict(rings["account"], rings["ring"], default=None)
    return listed.with_columns(ring.cast(pl.UInt32).name.suffix("_ring")).select(
        pl.col("ladder").cast(pl.String),
        main="main_name",
        second="second_name",
        weight="multi",
        threshold=history.setting("multi_account_bits"),
        feeding_weight="feeding",
        feeding_threshold=history.setting("win_feeding_bits"),
        lead=pl.when(lead != "").then(lead),
        ring=pl.when(pl.col("main_ring") == pl.col("second_ring")).then("main_ring"),
        games="games",
        wins="wins",
        losses="losses",
    )


def _games(history: History, listed: pl.DataFrame) -> pl.DataFrame:
    games = history.lookup(weighing.games_of(history, listed), "game_id", "end", "plies", "termination")
    names = listed.select("pair", pl.col("ladder").cast(pl.String), main="main_name", second="second_name")
    return games.join(names, on="pair", maintain_order="left").select(
        *("ladder", "main", "second", "game_id", pl.col("end").alias("ended_at")),
        pl.when("won").then("main").when(~pl.col("drawn")).then("second").alias("winner"),
        *("plies", pl.col("termination").cast(pl.String), "quick", "climb"),
    )


def _coverage(history: History) -> pl.DataFrame:
    skipped = [f"{count(history.log.rejected.height, 'bad row')} skipped; mend the log"] if history.incomplete else []
    rows: list[tuple[str, str, str | None]] = []
    for check, (_, threshold) in weighing.CHECKS.items():
        reason = join_reasons([*skipped, *_GAPS[check](history)])
        if all(getattr(settings, threshold) is None for settings in history.settings.each):
            rows.append((check, "not_checked", f"{threshold} is off"))
        else:
            rows.append((check, "partial" if reason else "checked", reason or None))
    return pl.DataFrame(rows, dict.fromkeys(("check", "status", "reason"), pl.String), orient="row")
