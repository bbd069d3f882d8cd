"""Turn the pairs of accounts that reach a threshold into findings of `multi-account` or `win-feeding`."""

import polars as pl

from ladder_audit.accounts import weighing
from ladder_audit.accounts.activity.logins import logins
from ladder_audit.accounts.signals.signal import BASE_RATE, TELLING
from ladder_audit.checks.definition import as_findings
from ladder_audit.engine.history import History

_REASONS = 3  # on each side, in a message; the evidence has them all


def leads(history: History, check: str, claim: pl.Expr) -> pl.DataFrame:
    """One finding for each lead of a check. `claim` opens its message, and may use `main_name` and `second_name`."""
    pairs = weighing.weighed(history).filter(check)
    if pairs.is_empty():
        return pl.DataFrame(schema={"message": pl.String})
    total, threshold = weighing.CHECKS[check]
    is_feeding = check == "win-feeding"
    evidence = weighing.evidence(history, pairs).with_columns(weight="feeding_weight" if is_feeding else "weight")
    evidence = evidence.drop_nulls("weight")
    strongest = pl.col("sentence").sort_by(-pl.col("weight").abs(), "signal").head(_REASONS).str.join("; ")
    telling = evidence.filter(pl.col("signal") != BASE_RATE)
    reasons = telling.filter(pl.col("weight") >= TELLING).group_by("pair").agg(reasons=strongest)
    against = telling.filter(pl.col("weight") <= -TELLING).group_by("pair").agg(against=strongest)
    signals = evidence.group_by("pair").agg(signals=pl.struct("signal", "weight", "sentence"))
    games = history.lookup(weighing.games_of(history, pairs), "game_id", "end", "source_file", "source_line")
    # A multi-account lead is not about a game, and its id must not change when the two first play.
    cited = [pl.col("game_id"), pl.col("source_file", "source_line").first()] if is_feeding else []
    # Either of two traders may come to look like the main account, and that must not change the id.
    traded = pl.lit(pairs["pair"].filter(pairs["traded"])).implode()
    handed = pl.when(pl.col("pair").is_in(traded)).then("quick").otherwise("won")
    games = (games.filter(handed) if is_feeding else games).group_by("pair").agg(*cited, last_game=pl.col("end").max())
    rings = weighing.rings(history).select(main="account", ring=pl.col("player").implode().over("ring"))
    last_login = logins(history).group_by(second_player="player").agg(last_login=pl.col("latest").max())
    for more in (reasons, against, signals, games, rings, last_login):
        pairs = pairs.join(more, on=more.columns[0], how="left", maintain_order="left")
    message = pl.concat_str(claim, ": " + pl.col("reasons"), ". Against: " + pl.col("against"), ignore_nulls=True)
    keys = pl.concat_list(pl.lit(history.log.names.player_keys).gather(f"{role}_player") for role in ("main", "second"))
    return as_findings(
        pairs,
        message,
        at="last_game" if is_feeding else pl.max_horizontal("last_game", "last_login"),
        players=["main_name", "second_name"],
        responsible="player",
        key=pl.when(is_feeding & ~pl.col("traded")).then(keys).otherwise(keys.list.sort()).list.join("\n"),
        weight=total,
        threshold=history.setting(threshold),
        evidence=["signals", "ring"],
    )
