"""The signals in the devices and addresses that two accounts use."""

import polars as pl
from polars import col

from ladder_audit.accounts.activity import logins
from ladder_audit.accounts.signals.signal import MAIN, SECOND, Signal, joined, other_accounts, percent
from ladder_audit.engine.history import History
from ladder_audit.text import count_of, either

# From 0 to 1: how clearly one of the accounts has a device of its own, and how clearly both have.
_ONE_HAS_OWN = (pl.max_horizontal("own_main", "own_second", 0) / 0.25).clip(0, 1)
_BOTH_HAVE_OWN = (pl.min_horizontal("own_main", "own_second") / 0.15).clip(0, 1)


def device(history: History, reveal: bool) -> Signal:
    """Someone who relies on a household's computer may still have a phone of their own."""
    return _shared(history, "device", 2, 1 - _ONE_HAS_OWN, col("device_link"), reveal)


def address(history: History, reveal: bool) -> Signal:
    """Two accounts on one device are bound to share its address, so that says only what the device did not."""
    beyond_device = (col("address_link") - col("device_link").fill_null(0)).clip(0)
    return _shared(history, "address", 0.25, pl.lit(1), beyond_device, reveal)


def _shared(history: History, kind: str, once: float, relied_on: pl.Expr, link: pl.Expr, reveal: bool) -> Signal:
    """`once` is the bits for sharing a device or address at all. Up to `relied_on` more come if both use it often."""
    users, shared = col(f"{kind}_users"), col(f"{kind}_users").is_not_null()
    times = (count_of(col(f"{kind}_{name}"), "time") for name in ("logins_main", "logins"))
    used = pl.format("{} ({main_name} {}, {second_name} {})", logins.label(history, kind, reveal), *times)
    more = either(col(f"{kind}_count") > 1, pl.format(", and they share {} more", col(f"{kind}_count") - 1))
    both = pl.format("both used {} {}, as did {}{}", pl.lit(kind), used, other_accounts(users - 2), more)
    sentence = either(shared, both, f"they never used the same {kind}")
    reliance = (col(f"{kind}_reliance") / 0.3).clip(0, col(f"{kind}_rarity"))
    own = pl.when(shared).then(once * col(f"{kind}_rarity") + relied_on * reliance).otherwise(-0.5)
    return Signal(kind, col(f"{kind}_known"), sentence, own, link.fill_null(0))


def personal_devices() -> Signal:
    """A household shares a computer, at home. It seldom shares all that it has, or anything that leaves the house."""
    switches, places, others = col("switches"), col("places"), col("joint_users") - 2
    several = pl.format("both used the same {joint_devices} devices over one period")
    several = pl.format("{}, going back and forth between them {}", several, count_of(switches, "time"))
    away = pl.format("each took a device that they share to at least {} away from home", count_of(places, "place"))
    seen = joined(", and ", pl.when(switches > 0).then(several), pl.when(places > 0).then(away))
    doubts = [
        pl.when(others > 0).then(pl.format("{} used them too", other_accounts(others))),
        pl.when("stayed_home").then(pl.lit("at least one account used them in only one place")),
        *(
            pl.when(own >= 0.02).then(pl.format("{} of {}'s logins were on a device of its own", percent(own), name))
            for own, name in ((col("own_main"), MAIN), (col("own_second"), SECOND))
        ),
    ]
    sentence = joined(", though ", seen, joined(" and ", *doubts).replace("", None))

    of_several, of_away = ((2 * (1 + times).log(2)).clip(0, 6) for times in (switches + places, places))
    # A tablet may be shared at home, and a laptop may be borrowed by someone who has a phone.
    of_several = (switches > 0) * of_several * pl.when("stayed_home").then(0.4).otherwise(1 - _ONE_HAS_OWN / 4)
    bits = pl.max_horizontal(of_several, of_away * (1 - _ONE_HAS_OWN)) * (1 - _BOTH_HAVE_OWN)
    # More users suggest a family or an office, unless they share several devices and carry one about as well.
    halved_by = pl.when(switches > 0, places > 1).then(6).otherwise(2)
    return Signal("personal devices", switches + places > 0, sentence, bits / (1 + (others / halved_by) ** 2))


def hand_over() -> Signal:
    """A device that is sold or handed down goes alone, to someone with other hours, and often to another home."""
    earlier, later = (either(col("main_first"), *names) for names in ((MAIN, SECOND), (SECOND, MAIN)))
    devices, hours, stragglers = col("kept_devices"), col("hours_apart"), col("stragglers")
    but_for = either(stragglers > 0, pl.format(" (but for {})", count_of(stragglers, "later login")))
    began = pl.format(
        "{} stopped{} and {} began within {}", earlier, but_for, later, count_of(col("pause_days"), "day")
    )
    same = either(devices == 1, "the same device", pl.format("the same {} devices", devices))
    kept = pl.when(devices > 0).then(pl.format("on {} for {} of the logins", same, percent(col("kept_share"))))
    other_hours = pl.format("but about {} from its usual time of day", count_of(hours.round().cast(pl.Int64), "hour"))
    sentence = joined(
        ", ",
        began,
        kept.when(devices == 0).then(pl.lit("on other devices")),
        pl.when(hours < 1.5).then(pl.lit("at the same time of day")).otherwise(other_hours),
    )
    sentence = pl.format("{} ({} began about then)", sentence, other_accounts(col("newcomers")))

    one = 1.5 + 2 * col("kept_share") + (2.5 - hours).clip(-1.5, 1.5).fill_null(0)
    same_home = pl.when("address_known").then(col("address_rarity").fill_null(0)).otherwise(0.5)
    bits = pl.when(devices > 1).then(one + 3).when(devices == 1).then(one * (1 + same_home) / 2).otherwise(0)
    # If much of the site began at once, it has probably renamed its accounts.
    seldom = (2 - col("newcomer_share") / 0.15).clip(0, 1)
    link = (1 / (col("newcomer_share") + 1 / col("accounts"))).log(2) - 2
    return Signal("hand-over", col("handed_over"), sentence, bits * seldom, link.clip(0))
