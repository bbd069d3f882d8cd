"""A keeper's slip is named, once, and the tables after it are judged on their own."""

import polars as pl
import pytest

import ladder_audit as la
from tests.investigate.keeper import NAMES, day, kept, log_of, published, random_games, slipped, table

GAMES = random_games(1)


def mismatches(log, rules="leapfrog", **options):
    return la.audit(log, rules, select="standings-mismatch", **options).findings


def named(result):
    return [(kind, games[:1]) for kind, games in result.causes.select("kind", "games").rows()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "kind", "place"),
    [
        ("itsyourturn", "not_applied", 10),
        ("netchess", "reversed", 10),
        ("netchess", "applied_twice", 13),
        ("yahoo", "reversed", 12),
        ("elo", "not_applied", 10),
        ("elo", "applied_twice", 20),
        ("elo", "out_of_order", 14),
        ("squadleader", "reversed", 3),
        ("dgcc", "not_applied", 10),
        ("dgcc", "reversed", 10),
        ("dgcc", "applied_twice", 10),
    ],
)
def test_a_slip_is_named_once_and_the_later_tables_match(rules, kind, place):
    result = la.reconcile(kept(GAMES, published(slipped(GAMES, kind, place), rules)), rules)
    assert (result.snapshots, result.matching) == (5, 4)
    assert set(result.causes["parting"]) == {1}
    assert (kind, [f"g{place}"]) in named(result)


def test_two_slips_far_apart_come_earliest_first():
    applied = slipped(slipped(GAMES, "reversed", 30), "not_applied", 4)
    result = la.reconcile(kept(GAMES, published(applied, "elo")), "elo")
    assert named(result) == [("not_applied", ["g4"]), ("reversed", ["g30"])]
    assert result.tables["matches"].to_list() == [False, True, True, False, True]


def test_two_slips_between_the_same_tables_are_found_together():
    applied = slipped(slipped(GAMES, "reversed", 14), "not_applied", 9)
    result = la.reconcile(kept(GAMES, published(applied, "elo")), "elo")
    assert sorted(named(result)) == [("not_applied", ["g9"]), ("reversed", ["g14"])]
    assert "and also" in result.causes["message"][0]
    assert "follows only if, as well," in result.causes["message"][1]


def test_a_slip_below_a_top_only_table_is_traced_when_it_surfaces():
    tops = table(day(1, 1), "ada bo") + table(day(2, 1), "ada bo") + table(day(3, 1), "ada cy")
    leaves = [{"at": day(3), "player": "bo", "kind": "leave"}]
    result = la.reconcile(log_of(["ed cy", "ada bo"], standings=tops, events=leaves), "leapfrog")
    assert (result.matching, named(result)[0]) == (2, ("not_applied", ["g1"]))


def test_an_unlogged_admin_move_is_found_even_with_games_after_it():
    move = [{"at": day(0, 7 * 9 + 2), "player": "ada", "kind": "move_to", "value": "12"}]
    result = la.reconcile(kept(GAMES, published(GAMES, "swap", events=move)), "swap")
    assert result.matching == 4
    assert ("admin_move", ["ada"]) in result.causes.select("kind", "players").rows()


def test_a_misprinted_table_does_not_spoil_the_next():
    tables = table(day(1, 1), "di cy ed ada bo") + table(day(2, 1), "bo ada di cy ed")
    result = la.reconcile(log_of(["bo ada", "di cy"], standings=tables), "leapfrog")
    assert (result.matching, named(result)) == (1, [("table_error", [])])


def test_what_nothing_explains_is_resumed_from():
    tables = table(day(1, 1), " ".join(NAMES[::-1])) + table(day(2, 1), " ".join([*NAMES[:1:-1], "ada", "bo"]))
    result = la.reconcile(log_of(["bo ada", "ada bo"], " ".join(NAMES), standings=tables), "leapfrog")
    assert (result.matching, named(result)) == (1, [("unexplained", [])])


def test_a_rematch_that_was_counted_is_named():
    games = ["ed ada", {"pair": "ed ada", "ended_at": day(1, 2)}]
    log = log_of(games, standings=table(day(1, 3), "ada ed bo cy di"))
    assert named(la.reconcile(log, "cases"))[0] == ("counted", ["g2"])


@pytest.mark.parametrize("rules", ["leapfrog", "elo", "dgcc"])
def test_a_table_is_judged_on_the_corrections_known_at_its_time(rules):
    made, after = day(0, 7 * 20), slipped(GAMES, "reversed", 2)
    was, now = published(GAMES, rules), published(after, rules)
    assert not was.equals(now)
    corrections = pl.DataFrame([{"game_id": "g2", "result": after[2]["result"], "at": made}])
    honest = pl.concat([was.filter(pl.col("at") < made), now.filter(pl.col("at") > made)])
    assert la.reconcile(kept(GAMES, honest, corrections=corrections), rules).matches


def test_a_correction_that_was_never_applied_is_named():
    corrections = pl.DataFrame([{"game_id": "g2", "result": "void", "at": day(0, 7 * 20)}])
    result = la.reconcile(kept(GAMES, published(GAMES, "elo"), corrections=corrections), "elo")
    assert result.matching == 4
    assert "the correction of game g2" in result.causes["message"][0]


@pytest.mark.parametrize("ranks", [(1, 2, 2, 4), (1, 2, 3, 4), (1, 2, 2, 3)])
def test_equal_ratings_may_be_numbered_in_any_usual_way(ranks):
    rows = [{"player": name, "rank": rank} for name, rank in zip(["ada", "cy", "di", "bo"], ranks, strict=True)]
    games = ["ada bo", {"pair": "cy di", "result": "1/2-1/2"}]
    assert la.reconcile(log_of(games, None, standings=rows), "elo").matches
    assert not la.reconcile(log_of(["bo ada", games[1]], None, standings=rows), "elo").matches


@pytest.mark.parametrize(("every", "again"), [(8, False), (40, False), (40, True), (20, True)])
def test_a_result_entered_long_after_its_game_is_one_fault(every, again):
    entered = GAMES[4] | {"ended_at": day(0, 7 * 35 + 2)}
    applied = [*GAMES[:4], *GAMES[4 + (not again) : 36], entered | {"game_id": "entered"}, *GAMES[36:]]
    result = la.reconcile(kept(GAMES, published(applied, "elo", every=every)), "elo")
    assert named(result) == [("applied_twice" if again else "out_of_order", ["g4"])]


def test_a_late_result_beside_another_slip_is_not_a_third_fault():
    applied = slipped(slipped(GAMES, "out_of_order", 14), "reversed", 9)
    result = la.reconcile(kept(GAMES, published(applied, "elo")), "elo")
    assert sorted(named(result)) == [("out_of_order", ["g14"]), ("reversed", ["g9"])]


def test_a_wrong_order_is_found_beside_a_lost_result():
    applied = slipped(slipped(GAMES, "out_of_order", 8), "not_applied", 18)
    result = la.reconcile(kept(GAMES, published(applied, "elo", every=20)), "elo")
    assert sorted(named(result)) == [("not_applied", ["g18"]), ("out_of_order", ["g8"])]


def test_an_old_game_that_fits_by_chance_does_not_end_the_search_for_an_admin_move():
    # ed is put on rung 2, and bo then takes ada's rung and di takes ed's. Applying g1 again does the same.
    tables = table(day(2, 1), "ada bo cy di ed") + table(day(4, 1), "bo ada di ed cy")
    sinks = [{"at": day(1, 1), "player": "ed", "kind": "move_to", "value": "5"}]
    log = log_of(["ed bo", "ada cy", "bo ada", "di ed"], standings=tables, events=sinks)
    kinds = la.reconcile(log, "leapfrog").causes["kind"].to_list()
    assert kinds.index("admin_move") < kinds.index("applied_twice")


def test_an_admin_move_is_likelier_than_an_old_game_applied_again():
    tables = table(day(2, 1), "ada bo cy di ed") + table(day(3, 1), "bo ada cy di ed")
    result = la.reconcile(log_of(["bo ada", "ada bo", "di ed"], standings=tables), "leapfrog")
    assert (named(result)[0], named(result)[-1]) == (("admin_move", []), ("applied_twice", ["g1"]))


def test_club_points_given_again_for_an_old_game_name_it():
    tables = [{"at": day(number, 1), "player": "ada", "points": number} for number in (1, 2)]
    result = la.reconcile(log_of(["ada bo", "cy di"], standings=tables), "dgcc")
    assert named(result) == [("applied_twice", ["g1"]), ("admin_move", [])]


def test_club_points_that_came_three_tables_late_are_one_fault():
    early = pl.col("at") < day(0, 7 * 30)
    without, whole = published(slipped(GAMES, "not_applied", 4), "dgcc"), published(GAMES, "dgcc")
    late = pl.concat([without.filter(early), whole.filter(~early)])
    assert named(la.reconcile(kept(GAMES, late), "dgcc")) == [("out_of_order", ["g4"])]


def test_two_slips_are_found_in_ratings_that_have_no_opening():
    applied = slipped(slipped(GAMES, "reversed", 6), "not_applied", 2)
    log = la.load({"games": pl.DataFrame(GAMES), "standings": published(applied, "elo", every=40)})
    assert sorted(named(la.reconcile(log, "elo"))) == [("not_applied", ["g2"]), ("reversed", ["g6"])]


def test_causes_that_fit_equally_are_counted_and_no_kind_is_cut_off():
    games = [{"pair": pair, "ended_at": day(0, hour)} for hour, pair in enumerate(["bo ada", "ada bo"] * 15)]
    log = log_of(games, "ada bo", standings=table(day(3), "bo ada"))
    rules = {"extends": "itsyourturn", "movement": "swap"}
    result = la.reconcile(log, rules)
    assert {"not_applied", "reversed", "out_of_order", "admin_move"} <= set(result.causes["kind"])
    assert "other causes would give it too" in result.causes["message"][0]
    assert "other causes would give it too" in mismatches(log, rules)["message"][0]
