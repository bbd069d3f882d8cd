"""The signals in the games that two accounts play."""

import polars as pl
from polars import col

from ladder_audit.accounts.play.feeding import MOST_FOR_RUNGS
from ladder_audit.accounts.signals.signal import SHARED_PLACE, Signal, percent
from ladder_audit.text import count_of, either

_USUAL = pl.format("about {} of losses on this ladder", percent(col("quick_rate")))
# A friend may throw games, and a household shares a place. Few people do both.
_MOST_THROWN = 3 + 2 * SHARED_PLACE
_THROWN = col("quick_bits").clip(0, _MOST_THROWN)


def one_way() -> Signal:
    """A second account need not feed, so even results count against that only as `even games`."""
    games = count_of(col("games"), "game")
    predicted = pl.format("their other results predict {} wins", col("expected_wins").round(1))
    sentence = pl.format("{main_name} won {wins} of their {} and lost {losses}, where {}", games, predicted)
    bits = col("results_bits")
    return Signal(
        "one-way results", col("enough_games") & ~col("both_ways"), sentence, bits.clip(0, _MOST_THROWN), feeding=bits
    )


def quick_losses() -> Signal:
    losses = either(col("wins") == 1, "1 loss", pl.format("{wins} losses"))
    habit = either(col("lost_elsewhere") > 0, pl.format("{quick_elsewhere} of {lost_elsewhere} to others and "))
    crushes = pl.format(", though about {} of {main_name}'s other wins are quick", percent(col("crushes")))
    usual = pl.format("{}{}{}", habit, _USUAL, either(col("crushes") > col("quick_rate") + 0.05, crushes))
    sentence = pl.format("{quick} of {second_name}'s {} to {main_name} came quickly, against {}", losses, usual)
    applies = col("enough_games") & (col("wins") > 0) & col("has_quick_games") & ~col("both_ways")
    return Signal("quick losses", applies, sentence, _THROWN, feeding=col("quick_bits"))


def short_games() -> Signal:
    """Where the two take turns to lose, this stands in for one-way results and quick losses."""
    habit = either(col("both_lost") > 0, pl.format("{both_quickly} of {both_lost} lost to others and "))
    short = pl.format(
        "{short} of their {games} games were short, whoever won ({main_name} {wins}, {second_name} {losses})"
    )
    sentence = pl.format("{}, against {}{}", short, habit, _USUAL)
    return Signal("short games", col("enough_games") & col("both_ways"), sentence, _THROWN, feeding=col("quick_bits"))


def other_feeders() -> Signal:
    sentence = pl.format(
        "{main_name} gets wins like these from {other_feeders} more of its {regulars} regular opponents"
    )
    return Signal("other feeders", col("ring_bits") > 0, sentence, pl.lit(0), feeding=col("ring_bits"))


def focus() -> Signal:
    played = pl.format("{second_name} played {main_name} in {games} of its {}", count_of(col("second_games"), "game"))
    others = either(col("as_focused") == 0, "no other case", count_of(col("as_focused"), "other case"))
    sentence = pl.format("{}, a focus that this ladder shows in {} without one-way losses", played, others)
    bits = col("focus_bits")
    regulars = ((col("accounts") - 1) * col("accounts") / pl.max_horizontal(2 * col("tested"), "accounts")).log(2)
    link = (regulars + bits).clip(0)
    return Signal("one opponent", col("enough_games"), sentence, (bits / 8).clip(0, 0.5), link, feeding=bits)


def rungs() -> Signal:
    rungs, usual = count_of(col("climb"), "rung"), col("usual_climb").round(1)
    sentence = pl.format("{main_name} climbed {} by beating {second_name}, where one climb averages {}", rungs, usual)
    bits = ((col("climb") / col("usual_climb")).log(2) / 2).clip(0, MOST_FOR_RUNGS)
    return Signal("rungs gained", col("enough_games") & (col("climb") > 0), sentence, bits / 2, feeding=bits)


def even_games() -> Signal:
    """Nobody sits through a long game against themselves in order to lose it, or to draw."""
    draws = col("games") - col("wins") - col("losses")
    fought = col("wins") - col("quick"), col("losses") - col("quick_back")
    even = pl.min_horizontal(fought) + draws / 2
    score = pl.format("{main_name} won {} and {second_name} won {}, with {}", *fought, count_of(draws, "draw"))
    sentence = pl.format("their games went both ways: leaving out quick losses, {}", score)
    applies = (even >= 1) & (even >= col("games") / 5)
    return Signal("even games", applies, sentence, -(even * 0.75).clip(0, 4))


def own_histories() -> Signal:
    main, second = col("main_games") - col("games"), col("second_games") - col("games")
    fewer = pl.min_horizontal(main, second)
    played = pl.format("{main_name} played {} games against others, and {second_name} played {}", main, second)
    sentence = pl.format("each has a history of its own: {}", played)
    applies = (fewer >= 5) & (fewer >= 2 * col("games"))
    return Signal("own histories", applies, sentence, -(fewer / 15).clip(0, 1))


def games_alone(tie: pl.Expr) -> Signal:
    sentence = pl.lit("little but their games ties the two accounts, and a friend can hand over wins too")
    return Signal("games alone", col("enough_games") & (tie < 4), sentence, -2 * (1 - tie / 4))
