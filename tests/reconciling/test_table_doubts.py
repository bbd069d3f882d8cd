"""A table that differs is a breach only where no honest keeper could have published it. Each lead has its twin."""

import polars as pl
import pytest

import ladder_audit as la
from ladder_audit.checks.records import standings_mismatch
from ladder_audit.reconciling.budget import QUICK
from ladder_audit.reconciling.search import Search
from tests.investigate.keeper import NAMES, day, kept, log_of, published, random_games, table


def mismatches(log, rules="leapfrog", **options):
    return la.audit(log, rules, select="standings-mismatch", **options).findings


def verdict(log, rules="leapfrog", **options):
    """`breach`, or why the last divergence is only a lead."""
    finding = la.audit(log, rules, select="standings-mismatch", **options).findings.sort("at").row(-1, named=True)
    return finding["message"].partition("Only a lead, because ")[2] or finding["severity"]


def game(pair, start, end):
    return {"pair": pair, "started_at": start, "ended_at": end}


def ratings(at, **given):
    return [{"at": at, "player": name, "rating": rating} for name, rating in given.items()]


@pytest.mark.parametrize(("last_match", "expected"), [(4, "from before the log began"), (5, "breach")])
def test_games_open_at_the_cut_are_allowed_twice_the_longest_game(last_match, expected):
    tables = table(day(last_match), "ada bo cy") + table(day(9), "cy ada bo")
    log = log_of([game("ada bo", day(1), day(3)), game("bo cy", day(1), day(2))], None, standings=tables)
    assert expected in verdict(log)
    assert verdict(log, complete=True) == "breach"


def test_tables_from_before_the_first_game_prove_nothing():
    tables = table(day(-9), "ada bo") + table(day(-2), "bo ada")
    assert "from before the log began" in verdict(log_of(["bo ada"], None, standings=tables))


@pytest.mark.parametrize(("last_match", "expected"), [(5, "look back to before the log"), (12, "breach")])
def test_a_table_does_not_show_who_was_about_to_be_removed(last_match, expected):
    tables = table(day(0), "ada bo") + table(day(last_match, 1), "ada bo") + table(day(14, 1), "bo ada")
    log = log_of([game("ada bo", day(number), day(number)) for number in range(1, 15)], None, standings=tables)
    assert expected in verdict(log, {"extends": "leapfrog", "inactivity": "10 days"})


@pytest.mark.parametrize(
    ("games", "cy", "expected"), [(None, 1500, "still a newcomer"), (30, 1500, "breach"), (None, 1510, "breach")]
)
def test_an_unknown_count_of_games_excuses_only_those_whom_it_touches(games, cy, expected):
    players = pl.DataFrame({"player": NAMES[:3], "rating": 1500, "games": pl.Series([games] * 3, dtype=pl.Int64)})
    log = log_of(["ada bo"], None, players=players, standings=ratings(day(2), ada=1536, bo=1465, cy=cy))
    assert expected in verdict(log, "squadleader")


def test_a_player_who_has_yet_to_play_needs_no_opening_rating():
    players = {"player": NAMES[:3], "rating": [1500, 1500, None], "games": [9, 9, 0]}
    assert verdict(log_of(["ada bo"], None, players=players, standings=ratings(day(2), ada=1400)), "elo") == "breach"


@pytest.mark.parametrize(("opponent", "expected"), [("cy", "brought a rating"), ("bo", "breach")])
def test_a_player_whom_no_table_has_shown_may_be_returning(opponent, expected):
    tables = ratings(day(0), ada=1500, bo=1500) + ratings(day(2), ada=1530)
    assert expected in verdict(log_of([f"ada {opponent}"], None, standings=tables), "elo")


@pytest.mark.parametrize(("starts", "expected"), [(False, "who came first"), (True, "breach")])
def test_entrants_may_have_started_in_another_order(starts, expected):
    games = [game("ada cy", day(0) if starts else None, day(2)), game("ada di", day(1) if starts else None, day(3))]
    log = log_of(games, "ada bo", standings=table(day(4), "ada bo di cy"))
    assert expected in verdict(log, complete=True)
    assert verdict(log) != "breach"  # di may have joined first, and the log has no joins


@pytest.mark.parametrize(("left", "expected"), [(day(0), "who came first"), (day(1, 1), "breach")])
def test_a_game_with_no_start_may_have_been_forfeited_by_leaving(left, expected):
    events = [{"at": left, "player": "bo", "kind": "leave"}]
    assert expected in verdict(log_of(["ada bo"], "ada bo cy", events=events, standings=table(day(2), "cy ada")))


@pytest.mark.parametrize(
    ("second", "expected"), [("2024-01-03", "whether a rematch counted"), ("2024-01-04", "breach")]
)
def test_a_rematch_on_the_next_date_may_or_may_not_count(second, expected):
    games = [game("ed ada", date, date) for date in ("2024-01-02", second)]
    assert expected in verdict(log_of(games, standings=table(day(5), "ada bo ed cy di")), "cases")


@pytest.mark.parametrize(
    ("date", "order", "expected"),
    [
        ("2024-01-02", "ada bo cy", "before that day's last result"),
        ("2024-01-02", "cy ada bo", "breach"),
        ("2024-01-03", "ada bo cy", "breach"),
    ],
)
def test_a_dated_table_must_be_wrong_at_every_time_of_its_day(date, order, expected):
    assert expected in verdict(log_of(["bo ada"], "ada bo cy", standings=table(date, order)))


@pytest.mark.parametrize(("points", "expected"), [(0, "before that day's last result"), (2, "breach")])
def test_dated_club_points_may_lack_that_days_games(points, expected):
    log = log_of(["ada bo"], None, standings=[{"at": "2024-01-02", "player": "ada", "points": points}])
    assert expected in verdict(log, "dgcc", complete=True)


@pytest.mark.parametrize(("at", "expected"), [("2024-01-02", "lead"), (day(1, 1), "breach")])
def test_a_dated_table_that_differs_does_not_settle_the_rungs(at, expected):
    games = [game("bo ada", day(1), day(1)), game("ada cy", day(3), day(3))]
    log = log_of(games, "ada bo cy", standings=table(at, "ada bo cy"))
    findings = la.audit(log, {"extends": "leapfrog", "challenge_range": 1}, select="challenge-range").findings
    assert findings["severity"].to_list() == [expected]


def test_a_table_on_the_date_of_a_game_does_not_prove_the_next_wrong():
    tables = table(day(1), "ada bo cy") + table(day(3), "cy bo ada")
    log = log_of([game("bo ada", "2024-01-02", "2024-01-02")], "ada bo cy", standings=tables)
    assert "an earlier table differed too" in verdict(log)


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


def scrambled(tables):
    """Every table upside down, in turn with the right way up."""
    games = random_games(1, count=10 * tables)
    turned = pl.col("at").rle_id() % 2 == 0
    rank = pl.when(turned).then(13 - pl.col("rank")).otherwise("rank")
    return games, published(games, "swap", every=10).with_columns(rank=rank)


def test_the_checks_search_is_bounded_and_says_where_it_stopped(monkeypatch):
    efforts, attempt = [], Search.attempt

    def counted(search, *hypotheses):
        before, fit = search.rewinder.effort, attempt(search, *hypotheses)
        efforts.append(search.rewinder.effort - before)
        return fit

    monkeypatch.setattr(Search, "attempt", counted)
    findings = la.audit(kept(*scrambled(20)), "swap", select="standings-mismatch").findings.sort("at")
    assert 0 < sum(efforts) <= QUICK.total
    assert "cause was sought" not in findings["message"][0]
    assert "cause was sought" in findings["message"][-1]


def test_one_ladders_search_takes_nothing_from_anothers(monkeypatch):
    monkeypatch.setattr(standings_mismatch, "QUICK", QUICK._replace(total=5_000, family=500))
    games, tables = scrambled(16)
    both = {
        name: pl.concat(rows.with_columns(ladder=pl.lit(ladder)) for ladder in "AB")
        for name, rows in {"games": pl.DataFrame(games).drop("game_id"), "standings": tables}.items()
    }
    log = la.load(both | {"players": pl.DataFrame({"player": NAMES, "rank": range(1, 13)})})
    findings = la.audit(log, "swap", select="standings-mismatch").findings.sort("at")
    first, second = (findings.filter(ladder=ladder)["message"].to_list() for ladder in "AB")
    assert first == second
    assert "sought" not in first[0]
    assert "sought" in first[-1]
