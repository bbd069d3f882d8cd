"""List every order in which results that have only a date could have been applied."""

from itertools import permutations, product
from math import factorial, prod

import numpy as np

from ladder_audit.engine.timeline.steps import Timeline
from ladder_audit.reconciling.hypotheses import Hypothesis
from ladder_audit.reconciling.missing_facts import ENDINGS
from ladder_audit.reconciling.rewind import Action, Edit
from ladder_audit.reconciling.tables import PublishedTable

_MOST_ORDERS = 720
_MOST_RESULTS = 6  # on one day


def every_order(
    steps: Timeline, first: int, table: PublishedTable, days: list[int], own_day: range
) -> list[Hypothesis] | None:
    """Each order of the results on the days that begin at these steps, with the table at each point of its `own_day`.

    None if there are too many orders, if a day holds more than results, or if it begins by step `first`, which is as
    far as the replay can be rewound.
    """
    spans = [
        range(day, day + int(np.searchsorted(steps.at[day : table.step], steps.at[day], "right")))
        for day in days
        if day not in own_day
    ]
    if not all(_few_results(steps, span) and span.start > first for span in ([*spans, own_day] if own_day else spans)):
        return None
    before_table = [order for count in range(len(own_day) + 1) for order in permutations(own_day, count)]
    if len(before_table) * prod(factorial(len(span)) for span in spans) > _MOST_ORDERS:
        return None

    def finished(span: range, order: tuple[int, ...]) -> list[Edit]:
        return [Edit(span.start, Action.FINISH, int(steps.row[step])) for step in order]

    unplayed = [Edit(step, Action.DEFER) for step in own_day]
    return [
        Hypothesis(
            "out_of_order",
            "the results of one day were applied in another order",
            (*(edit for one in zip([*spans, own_day], orders, strict=True) for edit in finished(*one)), *unplayed),
        )
        for orders in product(*map(permutations, spans), before_table)
    ]


def _few_results(steps: Timeline, span: range) -> bool:
    """Whether some steps are a few whole games, or their ends, and nothing else."""
    return len(span) <= _MOST_RESULTS and bool(np.isin(steps.kind[span.start : span.stop], ENDINGS).all())
