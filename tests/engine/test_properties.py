from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ladder_audit as la
from ladder_audit.engine import arrays, kernel_input, runner
from ladder_audit.engine.kernel import rungs
from ladder_audit.engine.views import records
from tests.builders import build, event, game, moment, vacation
from tests.engine.model import MONTH, Game, Model

pytestmark = pytest.mark.slow

seeded = settings(derandomize=True, max_examples=20, deadline=None, suppress_health_check=list(HealthCheck))
SMALL_YAHOO = {
    "rematch_top": 4,
    "inactivity": "4d",
    "defenses": 2,
    "defense_window": "2d",
    "defense_top": 5,
    "defense_grace": 1,
    "defense_farthest": 4,
    "demotion": 2,
}
ON_RUNGS = {name: la.rule_set(name) for name in ("leapfrog", "swap", "itsyourturn", "netchess", "cases", "ogs", "dgs")}
ON_RUNGS["yahoo"] = la.rule_set("yahoo", **SMALL_YAHOO)
ON_RUNGS["yahoo-alternatives"] = la.rule_set("yahoo", **SMALL_YAHOO, climb_rounding="up", beaten_lower_drops=True)
ON_RUNGS["challengers"] = la.rule_set(
    "leapfrog",
    movement="challenger_leapfrog",
    on_timeout="loser_last",
    on_challenger_timeout="void",
    on_leave="play_on",
)
ON_RUNGS["idle"] = la.rule_set(
    "swap", idle_drop=2, idle_period="2d", inactivity="6d", vacation_pauses=True, on_leave="play_on", reentry="join"
)
ON_RUNGS["idle-month"] = la.rule_set("leapfrog", idle_drop="bottom", idle_period="month", vacation_pauses=True)
VACATIONS = [("a", 30, 90), ("e", 0, 60), ("e", 48, 100), ("k", 200, 230)]
EVERY_KIND = ON_RUNGS | {name: la.rule_set(name) for name in ("elo", "squadleader", "dgcc")}
PLAYERS = list("abcdefghijkl")
hours = st.integers(0, 40).map(lambda step: 6 * step)  # coarse, so that many things share an instant


@st.composite
def histories(draw):
    random = draw(st.randoms(use_true_random=True))
    games = []
    for start in sorted(draw(st.lists(hours, min_size=8, max_size=50))):
        result = random.choice(["1-0", "1-0", "1-0", "0-1", "0-1", "1/2-1/2", "*"])
        end = None if result == "*" else start + random.choice([0, 0, 6, 12, 48])
        games.append(
            Game(
                *random.sample(PLAYERS[: random.choice([4, 12])], 2),
                start,
                end,
                result,
                random.random() > 0.1,
                random.random() < 0.1,
            )
        )
    kinds = st.sampled_from(["join", "leave", "leave", "move_to"])
    events = sorted(
        draw(st.lists(st.tuples(hours, st.sampled_from(PLAYERS), kinds, st.integers(1, 14)), max_size=8)),
        key=lambda row: row[0],
    )
    return random.sample(PLAYERS, random.randrange(8)), games, events


def day(hour):
    return None if hour is None else (hour - 12) / 24


def as_log(order, games, events, ladders=("main",)):
    rows = [
        game(
            g.first,
            g.second,
            day(g.start),
            day(g.end),
            g.result,
            counted=g.counted,
            termination="timeout" if g.timeout else "normal",
            ladder=ladder,
        )
        for g in games
        for ladder in ladders
    ]
    tables = {"events": [event(day(at), *rest) for at, *rest in events]} if events else {}
    away = [vacation(player, day(start), day(end)) for player, start, end in VACATIONS]
    return build(rows, order, vacations=away, **tables)


# Loading a history takes longer than replaying it, so these two tests try each one under all of their rule sets.
@seeded
@given(histories())
def test_the_engine_agrees_with_a_plain_list(history):
    order, games, events = history
    no_joins = [row for row in events if row[2] != "join"]
    # Each ladder is replayed on its own, so a second copy of it changes nothing.
    logs = [(rows, as_log(order, games, rows, "xy")) for rows in (events, no_joins)]
    for name, rules in ON_RUNGS.items():
        rows, log = logs[rules.settings.entry == "first_win"]
        until = MONTH + 24 if name == "idle-month" else None
        model = Model(rules.settings, list(order), vacations=VACATIONS).play(games, rows, until)
        expected = [(rung, player, *model.record.get(player, (0, 0, 0))) for rung, player in enumerate(model.order, 1)]
        table = la.replay(log, rules, as_of=until and moment(day(until))).standings()
        for ladder in "xy":
            own = table.filter(ladder=ladder).select("rank", "player", "wins", "losses", "draws")
            assert own.rows() == expected, name


@seeded
@given(histories(), st.integers(0, 300))
def test_standings_at_a_time_equal_a_replay_of_the_log_cut_there(history, hour):
    order, games, events = history
    hour = max(hour, games[0].start)
    cut_games = [
        g if g.end is not None and g.end <= hour else replace(g, end=None, result="*") for g in games if g.start <= hour
    ]
    cut = as_log(order, cut_games, [row for row in events if row[0] <= hour])
    whole, at = as_log(order, games, events), moment(day(hour))
    for name in ("itsyourturn", "yahoo", "netchess", "idle", "elo", "squadleader", "dgcc"):
        expected = la.replay(cut, EVERY_KIND[name], as_of=at).standings()
        assert la.replay(whole, EVERY_KIND[name]).standings(at).equals(expected), name
        assert la.replay(whole, EVERY_KIND[name], as_of=at).standings().equals(expected), name


@pytest.mark.parametrize("name", ["yahoo", "netchess", "ogs"])
@seeded
@given(histories())
def test_rungs_are_always_a_permutation_and_trajectories_follow_them(name, history):
    replayed = la.replay(as_log(*history), ON_RUNGS[name])
    order, paths = [], {}
    for player, source, target in replayed.moves.select("player", "from_rung", "to_rung").rows():
        if source:
            assert order.pop(source - 1) == player
        if target:
            assert player not in order
            assert target <= len(order) + 1
            order.insert(target - 1, player)
        for one in {*paths, player}:
            rung = order.index(one) + 1 if one in order else None
            if paths.setdefault(one, [])[-1:] != [rung]:
                paths[one].append(rung)
    assert replayed.standings().select("rank", "player").rows() == list(enumerate(order, 1))
    found = replayed.trajectory(list(paths)).group_by("player").agg("rung")
    assert dict(found.rows()) == paths


def test_the_tiered_vector_is_a_list():
    random, vector, order = np.random.default_rng(1), arrays.empty_rungs(150), []
    for player in random.integers(150, size=4_000).tolist():
        source = order.index(player) + 1 if player in order else 0
        target = len(order) + 1 if not source else 0 if random.random() < 0.1 else int(random.integers(len(order))) + 1
        rungs.move(vector, player, source, target)
        order = [other for other in order if other != player]
        if target:
            order.insert(target - 1, player)
        assert [rungs.player_at(vector, rung + 1) for rung in range(vector.size[0])] == order
        assert rungs.rank_of(vector, player) == target


def busy_log():
    """Two ladders with everything that the kernel reads: doubles, events, absences, refusals and published tables."""
    random, names = np.random.default_rng(2), [f"p{number}" for number in range(90)]

    def some(count):
        return random.choice(names, count, replace=False).tolist()

    games = []
    for number in range(900):
        a, b, c, d = some(4)
        doubles = {"partner1": c, "partner2": d} if number % 7 == 0 else {}
        result, how = random.choice(["1-0", "0-1", "1/2-1/2"]), random.choice(["normal"] * 9 + ["timeout"])
        games.append(
            game(
                a,
                b,
                number / 20,
                number / 20 + random.integers(3),
                result,
                termination=how,
                ladder="xy"[number % 2],
                **doubles,
            )
        )
    return build(
        games,
        events=[event(at, *some(1), ("leave", "join", "move_to")[at % 3], 5) for at in range(40)],
        vacations=[{"player": some(1)[0], "started_at": at, "ended_at": at + 9} for at in range(30)],
        challenges=[
            dict(zip(("challenger", "defender"), some(2), strict=True), issued_at=at, response="declined")
            for at in range(40)
        ],
        standings=[
            {"at": 20, "ladder": "x", "player": name, "rank": rank, "rating": 1600 - rank}
            for rank, name in enumerate(some(90), 1)
        ],
    )


def everything(log, rules):
    history = la.audit(log, rules, select=[]).history
    frames = [history.moves, history.games, history.rating_changes, history.standings(), history.standings(moment(21))]
    return [*frames, history.trajectory(["p1", "p2"])]


@pytest.mark.xdist_group("compiled")
@pytest.mark.parametrize(
    "rules", [*EVERY_KIND.values(), la.rule_set("elo", challenge_range=3)], ids=[*EVERY_KIND, "elo-range"]
)
def test_compiled_and_plain_paths_are_equal_whatever_the_checkpoints(rules, monkeypatch):
    log = busy_log()
    plain = everything(log, rules)
    monkeypatch.setattr(arrays, "COMPILE_ABOVE", -1)
    monkeypatch.setattr(runner, "CHUNK", 100)
    monkeypatch.setattr(records, "BLOCK", 300)
    for ours, theirs in zip(plain, everything(log, rules), strict=True):
        assert ours.equals(theirs)
    assert plain[0].height > 150


@pytest.mark.xdist_group("compiled")
def test_fetching_ahead_in_an_unsorted_log_changes_nothing(monkeypatch):
    log = busy_log()
    expected = everything(log, "itsyourturn")
    monkeypatch.setattr(kernel_input, "_is_scattered", lambda rows: True)
    for threshold in (10**9, -1):
        monkeypatch.setattr(arrays, "COMPILE_ABOVE", threshold)
        assert all(ours.equals(theirs) for ours, theirs in zip(everything(log, "itsyourturn"), expected, strict=True))


@pytest.mark.parametrize("name", ["yahoo", "squadleader"])
def test_a_large_log_gives_the_same_with_the_jit_disabled(name, monkeypatch):
    log = busy_log()
    expected = everything(log, EVERY_KIND[name])
    monkeypatch.setattr(arrays, "COMPILE_ABOVE", -1)
    monkeypatch.setattr("numba.config.DISABLE_JIT", 1)
    assert all(ours.equals(theirs) for ours, theirs in zip(everything(log, EVERY_KIND[name]), expected, strict=True))
