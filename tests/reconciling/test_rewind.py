"""A replay that is stopped, edited and rewound."""

import pytest

import ladder_audit as la
from ladder_audit.reconciling import rewind
from ladder_audit.reconciling.lookups import plan_of


@pytest.mark.parametrize("rules", ["yahoo", "netchess", "itsyourturn"])
def test_a_ladder_run_in_pieces_and_rewound_agrees_with_the_replay(rules, request):
    history = la.replay(la.load(request.config.rootpath / "tests" / "cases" / rules / "log"), rules)
    plan = plan_of(history)
    trial, last = rewind.Rewinder(plan), int(plan.stop_step[0]) - 1
    trial.open(0)
    trial.play(last // 3)
    saved = trial.save()
    trial.play(last // 2, [rewind.Edit(last // 3 + 5, rewind.Action.REMOVE, 0)])
    trial.restore(saved)
    for step in range(last // 3, last, 37):
        trial.play(step)
    trial.play(last)
    trial._call(trial.machine, 1)
    names = history.log.names.players.categories.gather(trial.order())
    assert names.to_list() == history.standings(ladder=history.log.ladders[0])["player"].to_list()
