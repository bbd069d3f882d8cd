"""How long the search for causes may go on. It is counted in replayed steps, so no result depends on the clock."""

from typing import NamedTuple


class Budget(NamedTuple):
    """The effort that one ladder may use."""

    total: int
    in_doubt: int  # of that, for tables that the log cannot prove wrong whatever is found
    family: int  # for one family of hypotheses, such as wrong results, at one table

    def allowance(self, spent: int, spent_in_doubt: int, *, doubted: bool) -> int:
        """The effort for one table, leaving some for the next. Zero once too little is left to be of use."""
        left = (self.total - spent) * 2 // 3
        left = min(left, self.in_doubt - spent_in_doubt) if doubted else left
        return left if left >= self.family // 8 else 0


QUICK = Budget(total=75_000, in_doubt=4_000, family=5_000)  # does not hold up an audit
THOROUGH = Budget(total=2_000_000, in_doubt=600_000, family=60_000)  # for someone who asked for the causes
