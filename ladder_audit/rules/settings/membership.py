"""Settings for a site's paying members and its waiting lists."""

from datetime import timedelta

from ladder_audit.rules.settings.sentence import Family, stated
from ladder_audit.rules.values import Duration, Positive


class MembershipFields(Family):
    membership_grace: Duration | None = stated(
        None, "A lapsed member has {membership_grace} to renew or leave members' ladders.", after="elite_wins"
    )
    members_only: bool | None = stated(None, "This ladder is for members only.")
    elite_wins: Positive | None = stated(None, "This is an Elite ladder: for members with {elite_wins} ladder wins.")
    free_ladders: Positive | None = stated(
        None,
        "A non-member may be on {free_ladders} of the site's ladders. For a member, each takes {games_per_ladder} "
        "games from an allowance, which is {allowance} unless the log gives it.",
    )
    games_per_ladder: Positive = 4
    allowance: Positive = 150
    waiting_lists: Positive | None = stated(
        None,
        "A player may be on {waiting_lists} waiting lists, for {signup_lasts} each. A new ladder opens in sign-up "
        "order.",
    )
    signup_lasts: Duration = timedelta(days=7)
