"""Weighed pairs as findings."""

import polars as pl

from ladder_audit.accounts import weighing
from ladder_audit.accounts.games import described
from ladder_audit.accounts.logins import logins
from ladder_audit.checks.definition import finding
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
    weight, sentence = pl.col("weight"), pl.col("sentence")
    strongest = sentence.sort_by(-weight.abs(), "signal")
    by_size = weight.sort_by(-weight.abs(), "signal")
    told = evidence.drop_nulls("weight").with_columns(telling=pl.col("signal") != "base rate")
    reasons = (
        told.filter("telling")
        .group_by("pair")
        .agg(
            reasons=strongest.filter(by_size >= 0.5).head(_REASONS).str.join("; "),
            against=strongest.filter(by_size <= -0.5).head(_REASONS).str.join("; "),
        )
    )
    listed = told.group_by("pair").agg(signals=pl.struct("signal", "weight", "sentence"))
    games = described(history, weighing.games_of(history, pairs), "game_id", "end", "source_file", "source_line")
    games = games.filter("won") if is_feeding else games
    source = pl.col("source_file", "source_line").first()
    games = games.group_by("pair").agg("game_id", source, last_game=pl.col("end").max())
    rings = weighing.rings(history).select(main="account", ring=pl.col("player").implode().over("ring"))
    last_login = logins(history).group_by(second_player="player").agg(last_login=pl.col("latest").max())
    for more, key in ((reasons, "pair"), (listed, "pair"), (games, "pair"), (rings, "main")):
        pairs = pairs.join(more, on=key, how="left", maintain_order="left")
    pairs = pairs.join(last_login, on="second_player", how="left", maintain_order="left")
    message = pl.concat_str(
        pl.format("{} ({} bits)", claim, pl.col(total).round(1)),
        pl.when(pl.col("reasons") != "").then(pl.format(": {}", "reasons")),
        pl.when(pl.col("against") != "").then(pl.format(". Against: {}", "against")),
        ignore_nulls=True,
    )
    keys = pl.concat_list(
        pl.lit(history.log.names.player_keys).gather(side) for side in ("main_player", "second_player")
    )
    return pairs.select(
        finding(
            message,
            at="last_game" if is_feeding else pl.max_horizontal("last_game", "last_login"),
            players=["main_name", "second_name"],
            # A multi-account lead is not about a game, and its id must not change when the two first play.
            games=["game_id"] * is_feeding,
            sourced=is_feeding,
            responsible="player",
            key=(keys if is_feeding else keys.list.sort()).list.join("\n"),
            weight=total,
            threshold=history.setting(threshold),
            signals="signals",
            ring="ring",
        )
    )
