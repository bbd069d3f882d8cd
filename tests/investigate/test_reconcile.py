import json

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.reconciling import rewind
from tests.investigate.keeper import NAMES, day, kept, log_of, published, random_games, slipped, table

GAMES = random_games(1)


def mismatches(log, rules="leapfrog", **options):
    return la.audit(log, rules, select="standings-mismatch", **options).findings


def named(result):
    return [(kind, games[:1]) for kind, games in result.causes.select("kind", "games").rows()]


def test_the_real_top_ten_parts_only_at_game_60(real_logs, cli):
    code, out, _ = cli("reconcile", real_logs / "top10_ladder", "--rules", "leapfrog", "--format", "json")
    found = json.loads(out)
    assert code == 1
    assert list(found) == ["snapshots", "matching", "causes"]
    assert (found["snapshots"], found["matching"]) == (264, 261)
    (cause,) = found["causes"]
    assert list(cause) == ["kind", "games", "message"]
    assert (cause["kind"], cause["games"][0]) == ("out_of_order", "60")
    tables = la.reconcile(la.load(real_logs / "top10_ladder"), "leapfrog").tables
    assert [f"{at:%F}" for at in tables.filter(~pl.col("matches"))["at"]] == ["2021-02-23", "2021-02-24", "2021-03-01"]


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


def test_final_standings_of_a_log_with_no_times(tmp_path, cli):
    (tmp_path / "games.csv").write_text("game_id,winner,loser\n1,ada,bo\n2,cy,di\n3,di,ada\n")
    arguments = (
        "reconcile",
        tmp_path / "games.csv",
        "--rules",
        "leapfrog",
        "--table",
        f"standings={tmp_path}/final.csv",
    )
    (tmp_path / "final.csv").write_text("rank,player\n1,di\n2,ada\n3,bo\n4,cy\n")
    assert cli(*arguments, "--format", "json")[:2] == (0, '{\n  "snapshots": 1,\n  "matching": 1,\n  "causes": []\n}\n')
    (tmp_path / "final.csv").write_text("rank,player\n1,ada\n2,bo\n3,cy\n4,di\n")
    code, out, _ = cli(*arguments)
    assert code == 1
    assert "game 3 (di beat ada) was never applied" in " ".join(out.split())


def test_ladders_are_reconciled_apart():
    games = [{"pair": "bo ada", "ladder": "A"}, {"pair": "cy ada", "ladder": "B"}]
    tables = [row | {"ladder": name} for name in "AB" for row in table(day(3), "bo ada cy")]
    audit = la.audit(log_of(games, "ada bo cy", standings=tables), "leapfrog")
    assert la.reconcile(audit).tables.select("ladder", "matches").rows() == [("A", True), ("B", False)]
    assert la.reconcile(audit, ladder="a").matches
    assert audit.findings["ladder"].to_list() == ["B"]


def test_rows_set_published_beside_replayed():
    rows = la.reconcile(log_of(["bo ada"], "ada bo", standings=table(day(2), "ada bo zed")), "leapfrog").rows
    assert rows.select("player", "measure", "published", "replayed", "differs").rows() == [
        ("ada", "rung", 1, 2, True),
        ("bo", "rung", 2, 1, True),
        ("zed", "rung", 3, None, True),
    ]


@pytest.mark.parametrize("ranks", [(1, 2, 2, 4), (1, 2, 3, 4), (1, 2, 2, 3)])
def test_equal_ratings_may_be_numbered_in_any_usual_way(ranks):
    rows = [{"player": name, "rank": rank} for name, rank in zip(["ada", "cy", "di", "bo"], ranks, strict=True)]
    games = ["ada bo", {"pair": "cy di", "result": "1/2-1/2"}]
    assert la.reconcile(log_of(games, None, standings=rows), "elo").matches
    assert not la.reconcile(log_of(["bo ada", games[1]], None, standings=rows), "elo").matches


def test_a_table_before_the_first_game_is_the_opening():
    tables = table(day(0), "cy bo ada") + table(day(2), "cy bo ada")
    (finding,) = mismatches(log_of(["ada cy"], None, standings=tables)).to_dicts()
    assert (finding["severity"], finding["games"], finding["responsible"]) == ("breach", ["g1"], "operator")


@pytest.mark.parametrize(
    ("games", "order", "because"),
    [
        (["ada bo", "cy di"], None, "the middle of the ladder's life"),
        ([{"pair": pair, "ended_at": "2024-01-02"} for pair in ("cy ada", "di ada")], "ada bo cy di", "their order"),
    ],
)
def test_a_mismatch_that_the_log_does_not_prove_is_a_lead(games, order, because):
    (finding,) = mismatches(log_of(games, order, standings=table(day(3), "di cy ada bo"))).to_dicts()
    assert finding["severity"] == "lead"
    assert because in finding["message"]


def test_a_mismatch_in_every_order_of_a_day_is_a_breach():
    games = [{"pair": pair, "ended_at": "2024-01-02"} for pair in ("cy ada", "di ada")]
    log = log_of(games, "ada bo cy di", standings=table(day(3), "cy ada bo di"))
    assert mismatches(log)["severity"].to_list() == ["breach"]


def test_tables_with_nothing_to_compare_are_not_checked():
    log = log_of(["bo ada"], standings=[{"player": "bo", "rating": 1516}])
    assert la.audit(log, "leapfrog", select="standings-mismatch").coverage["status"].to_list() == ["not_checked"]
    with pytest.raises(la.LadderError, match="no figure that these rules give"):
        la.reconcile(log, "leapfrog")
    with pytest.raises(la.LadderError, match="--table standings=FILE"):
        la.reconcile(log_of(["bo ada"]), "leapfrog")


def test_from_leaves_out_the_tables_before_it():
    tables = table(day(1, 1), "ed di cy bo ada") + table(day(2, 1), "cy bo ada") + table(day(3, 1), "ada cy bo")
    log = log_of(["bo ada", "cy ada", "ada cy"], standings=tables)
    with pytest.warns(la.LadderWarning, match="leaves out"):
        result = la.reconcile(la.replay(log, "leapfrog", from_table=day(2, 1)))
    assert (result.snapshots, result.matching) == (2, 2)


@pytest.mark.parametrize("rules", ["yahoo", "netchess", "itsyourturn"])
def test_the_bench_run_in_pieces_and_rewound_agrees_with_the_replay(rules, request):
    history = la.replay(la.load(request.config.rootpath / "tests" / "cases" / rules / "log"), rules)
    trial, last = rewind.Bench(history._replay.plan), int(history._replay.plan.stop_step[0]) - 1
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
