"""Each kind of evidence: when it applies, what it weighs, and how it reads. Weights are bits, and add up.

Sharing an address, a surname, holidays and many games are not four separate surprises: a household does all four.
So a signal's weight towards `multi-account` has two parts. Its `link` says that two accounts are not strangers, and
all links together can say no more than that. Its `own` weight tells one person from two who know each other.
"""

from dataclasses import dataclass

import polars as pl
from polars import col

from ladder_audit.accounts.activity import in_step, logins, timing
from ladder_audit.accounts.play.feeding import MOST_FOR_RUNGS
from ladder_audit.engine.history import History
from ladder_audit.rules.prose import show
from ladder_audit.text import count_of

# People known to each account's owner, per account, who leave traces like a second account's.
_ACQUAINTANCES = 0.16
TELLING = 0.5  # the least weight, either way, that is worth a sentence to someone who did not ask for figures
BASE_RATE = "base rate"  # the signal that every pair starts from
_MAIN, _SECOND = col("main_name"), col("second_name")
_SITTINGS = count_of(col("sittings"), "sitting")


@dataclass(frozen=True)
class Signal:
    name: str
    applies: pl.Expr
    sentence: pl.Expr
    own: pl.Expr
    link: pl.Expr | None = None
    feeding: pl.Expr | None = None  # its weight towards `win-feeding`, if it bears on that


def signals(history: History, *, reveal: bool = False) -> list[Signal]:
    """Each is written over a frame of measured pairs. With `reveal`, sentences name addresses and devices."""
    device = _shared(history, "device", 2, 3.5, col("device_link"), reveal)
    # Two accounts on one device are bound to share its address, so that says only what the device did not.
    beyond_device = (col("address_link") - col("device_link").fill_null(0)).clip(0)
    address = _shared(history, "address", 0.25, 1.25, beyond_device, reveal)
    personal = [device, address, _following(history), _similar_names(), _in_step(history)]
    tie = pl.sum_horizontal(pl.when(one.applies).then(one.link) for one in personal)
    of_games = [_one_way(), _quick_losses(history), _focus(), _rungs()]
    against = [_at_once(history), _even_games(), _own_histories(), _games_alone(tie)]
    return [_base_rate(history), *personal, *of_games, *against]


def weights(history: History) -> list[pl.Expr]:
    """Columns `multi:NAME` and `feeding:NAME` for a frame of measured pairs, blank where a signal does not apply."""
    every = signals(history)
    links = pl.sum_horizontal(pl.when(one.applies).then(one.link) for one in every if one.link is not None)
    room = ((col("accounts") - 1) / _ACQUAINTANCES).log(2)
    share = (room / links).clip(upper_bound=1)
    columns = []
    for one in every:
        multi = one.own if one.link is None else one.own + one.link * share
        for check, bits in (("multi", multi), ("feeding", one.feeding)):
            weight = pl.when(one.applies).then(bits).cast(pl.Float64).round(2) + 0.0  # no negative zero
            columns.append(weight.alias(f"{check}:{one.name}"))
    return columns


def _either(test: pl.Expr, then: pl.Expr | str, otherwise: pl.Expr | str = "") -> pl.Expr:
    yes, no = (pl.lit(words) if isinstance(words, str) else words for words in (then, otherwise))
    return pl.when(test).then(yes).otherwise(no)


def _limit(history: History, setting: str, times: int = 1) -> pl.Expr:
    """A length of time from the settings of each row's ladder, in words."""
    return history.settings.value(lambda settings: show(times * getattr(settings, setting)))


def _base_rate(history: History) -> Signal:
    one_in = history.setting("suspect_one_in")
    size, regulars = count_of(col("accounts"), "account"), count_of(col("tested"), "pair")
    here = pl.format("this ladder has {} and {} of regular opponents", size, regulars)
    sentence = pl.format("few pairs are suspect: 1 account in {} is taken to be, and {}", one_in, here)
    own = -(one_in * (col("accounts") - 1.0)).log(2)
    return Signal(BASE_RATE, pl.lit(True), sentence, own, feeding=col("feeding_prior"))


def _shared(history: History, kind: str, least: float, most: float, link: pl.Expr, reveal: bool) -> Signal:
    """A device or address is worth `least` if used once, and `most` if both accounts rely on it."""
    users, shared = col(f"{kind}_users"), col(f"{kind}_users").is_not_null()
    times = (count_of(col(f"{kind}_{name}"), "time") for name in ("logins_main", "logins"))
    used = pl.format("{} ({main_name} {}, {second_name} {})", logins.label(history, kind, reveal), *times)
    others = _either(users == 2, "no other account", count_of(users - 2, "other account"))
    more = _either(col(f"{kind}_count") > 1, pl.format(", and they share {} more", col(f"{kind}_count") - 1))
    both = pl.format("both used {} {}, as did {}{}", pl.lit(kind), used, others, more)
    sentence = _either(shared, both, f"they never used the same {kind}")
    reliance = (col(f"{kind}_reliance") / 0.3).clip(0, col(f"{kind}_rarity"))
    own = pl.when(shared).then(least * col(f"{kind}_rarity") + (most - least) * reliance).otherwise(-0.5)
    return Signal(kind, col(f"{kind}_known"), sentence, own, link.fill_null(0))


def _following(history: History) -> Signal:
    """People who live together sometimes take turns. A second account is seldom used at any other time."""
    fewer, more = (_either(col("second_fewer"), *names) for names in ((_SECOND, _MAIN), (_MAIN, _SECOND)))
    longer = pl.format("{} on one device", _limit(history, "follow_within", timing.UNHURRIED))
    limit = _either(col("unhurried"), longer, _limit(history, "follow_within"))
    often = pl.format("in {followed} of its {}", _SITTINGS)
    usual = pl.format("habit and company explain {}", col("expected").round(1))
    sentence = pl.format(
        "{} was active just before or after {} (within {}) {}, where {}", fewer, more, limit, often, usual
    )
    surprise = (col("following_bits") - 3).clip(0)
    share = (col("followed") - col("expected")) / (col("sittings") - col("expected") + 1)
    own = pl.min_horizontal(surprise / 2, 10 * ((share - 0.15) / 0.3).clip(0, 1))
    return Signal("following", col("sittings") > 0, sentence, own, surprise.clip(0, 20))


def _similar_names() -> Signal:
    others = col("namesakes").round().cast(pl.Int64) - 1
    likeness = _either(col("same_stem"), "the names differ only in digits, marks or an affix", "the names are alike")
    as_close = _either(others == 0, "no other name is", pl.format("about {} more are", others))
    sentence = pl.format("{}, and {} as close", likeness, as_close)
    rare = 1 / (1 + (others / 4) ** 2)
    own = pl.when("extends").then(3).when("same_stem").then(2).otherwise(0) * rare
    return Signal("similar names", others.is_not_null(), sentence, own, col("name_bits") * rare)


def _in_step(history: History) -> Signal:
    took = pl.format("took {}", count_of(col("vacation"), "vacation"))
    words = {"join": pl.lit("joined"), "leave": pl.lit("left"), "vacation": took}
    each = (pl.when(col(kind) > 0).then(words[kind]) for kind in in_step.KINDS)
    done = pl.concat_str(each, separator=" and ", ignore_nulls=True)
    sentence = pl.format("they {} within {} of each other", done, _limit(history, "in_step_within"))
    bits = col("in_step_bits")
    return Signal("in step", pl.sum_horizontal(in_step.KINDS) > 0, sentence, (bits / 12).clip(0, 0.5), bits)


def _one_way() -> Signal:
    """A second account need not feed, so even results count against that only as `even games`."""
    games = count_of(col("games"), "game")
    predicted = pl.format("their other results predict {} wins", col("expected_wins").round(1))
    sentence = pl.format("{main_name} won {wins} of their {} and lost {losses}, where {}", games, predicted)
    bits = col("results_bits")
    return Signal("one-way results", col("enough_games"), sentence, bits.clip(0, 3), feeding=bits)


def _quick_losses(history: History) -> Signal:
    losses = _either(col("wins") == 1, "1 loss", pl.format("{wins} losses"))
    habit = _either(col("lost_elsewhere") > 0, pl.format("{quick_elsewhere} of {lost_elsewhere} to others and "))
    usual = pl.format("{}about {}% of losses on this ladder", habit, (col("quick_rate") * 100).round().cast(pl.Int64))
    sentence = pl.format("{quick} of {second_name}'s {} to {main_name} came quickly, against {}", losses, usual)
    bits = col("quick_bits")
    applies = col("enough_games") & (col("wins") > 0) & col("has_quick_games")
    # A friend may throw games, and a household shares a place. Few people do both.
    most = 3 + 2 * pl.max_horizontal("device_rarity", "address_rarity", 0)
    return Signal("quick losses", applies, sentence, bits.clip(0, most), feeding=bits)


def _focus() -> Signal:
    played = pl.format("{second_name} played {main_name} in {games} of its {}", count_of(col("second_games"), "game"))
    others = _either(col("as_focused") == 0, "no other case", count_of(col("as_focused"), "other case"))
    sentence = pl.format("{}, a focus that this ladder shows in {} without one-way losses", played, others)
    bits = col("focus_bits")
    regulars = ((col("accounts") - 1) * col("accounts") / pl.max_horizontal(2 * col("tested"), "accounts")).log(2)
    link = (regulars + bits).clip(0)
    return Signal("one opponent", col("enough_games"), sentence, (bits / 8).clip(0, 0.5), link, feeding=bits)


def _rungs() -> Signal:
    rungs, usual = count_of(col("climb"), "rung"), col("usual_climb").round(1)
    sentence = pl.format("{main_name} climbed {} by beating {second_name}, where one climb averages {}", rungs, usual)
    bits = ((col("climb") / col("usual_climb")).log(2) / 2).clip(0, MOST_FOR_RUNGS)
    return Signal("rungs gained", col("enough_games") & (col("climb") > 0), sentence, bits / 2, feeding=bits)


def _at_once(history: History) -> Signal:
    limit = _limit(history, "same_moment")
    sentence = pl.format("both were active within {} on different devices in {at_once} of {}", limit, _SITTINGS)
    # Among many quick changes of account, a few are quicker than the limit. And over many sittings, one person will
    # now and then have a phone and a computer on together.
    each = (40 / col("sittings")).clip(0, 3)
    own = -(each * (col("at_once") - col("followed") / 12)).clip(0, 12)
    return Signal("active at once", col("at_once") > 0, sentence, own)


def _even_games() -> Signal:
    """Nobody sits through a long game against themselves in order to lose it, or to draw."""
    draws = col("games") - col("wins") - col("losses")
    fought = col("wins") - col("quick"), col("losses") - col("quick_back")
    even = pl.min_horizontal(fought) + draws / 2
    score = pl.format("{main_name} won {} and {second_name} won {}, with {}", *fought, count_of(draws, "draw"))
    sentence = pl.format("their games went both ways: leaving out quick losses, {}", score)
    applies = (even >= 1) & (even >= col("games") / 5)
    return Signal("even games", applies, sentence, -(even * 0.75).clip(0, 4))


def _own_histories() -> Signal:
    main, second = col("main_games") - col("games"), col("second_games") - col("games")
    fewer = pl.min_horizontal(main, second)
    played = pl.format("{main_name} played {} games against others, and {second_name} played {}", main, second)
    sentence = pl.format("each has a history of its own: {}", played)
    applies = (fewer >= 5) & (fewer >= 2 * col("games"))
    return Signal("own histories", applies, sentence, -(fewer / 15).clip(0, 1))


def _games_alone(tie: pl.Expr) -> Signal:
    sentence = pl.lit("little but their games ties the two accounts, and a friend can hand over wins too")
    return Signal("games alone", col("enough_games") & (tie < 4), sentence, -2 * (1 - tie / 4))
