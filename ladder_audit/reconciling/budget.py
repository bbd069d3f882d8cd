"""How much searching one ladder gets. It is counted in the bench's effort, so no result depends on the clock."""

from typing import NamedTuple


class Budget(NamedTuple):
    total: int
    in_doubt: int  # of that, for tables that the log cannot prove wrong whatever is found
    family: int  # for one family of hypotheses at one table

    def allowance(self, spent: int, spent_in_doubt: int, *, doubted: bool) -> int:
        """For one table, which leaves some for the next. Nothing, once what is left is too little to be of use."""
        left = (self.total - spent) * 2 // 3
        left = min(left, self.in_doubt - spent_in_doubt) if doubted else left
        return left if left >= self.family // 8 else 0


QUICK = Budget(total=75_000, in_doubt=4_000, family=5_000)
THOROUGH = Budget(total=2_000_000, in_doubt=600_000, family=60_000)
