"""Real ladders, in which nobody is known to hold two accounts."""

import polars as pl
import pytest

import ladder_audit as la
from tests.accounts.helpers import leads


@pytest.fixture(scope="module", params=["football.csv", "office_chess.csv", "top10_ladder"])
def log(request, real_logs):
    columns = "date,player1,player2,result" if request.param == "office_chess.csv" else None
    return la.load(real_logs / request.param, columns=columns)


def busiest_first(log):
    players = pl.concat([log.games["player1"], log.games["player2"]]).cast(pl.String).value_counts()
    return players.sort("count", "player1", descending=True)["player1"].to_list()


@pytest.mark.parametrize("rules", ["elo", "leapfrog"])
def test_there_are_no_leads(log, rules):
    assert leads(log, "multi-account,win-feeding", rules) == []


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("club_chess.csv", "glicko_pong", "king_of_the_hill", "margin_pong.json")),
        *((name, {}) for name in ("lichess.ndjson", "lichess.pgn", "table_tennis.csv", "backgammon/MatchList.md")),
        ("foosball_doubles.csv", {"map": {"winner": "WO", "partner1": "WD", "loser": "LO", "partner2": "LD"}}),
    ],
)
def test_nor_in_the_other_logs(real_logs, name, options):
    assert leads(la.load(real_logs / name, skip_bad_rows=True, **options), "multi-account,win-feeding", "elo") == []


@pytest.mark.parametrize("place", [0, 8])
def test_a_planted_feeder_is_found_from_results_alone(log, place):
    main, last = busiest_first(log)[place], log.games["ended_at"].max()
    fed = pl.select(ended_at=last + pl.duration(days=pl.int_range(1, 7)))
    fed = fed.with_columns(player1=pl.lit(main), player2=pl.lit("Newcomer"), result=pl.lit("1-0"))
    games = log.games.select("ended_at", pl.col("player1", "player2", "result", "^termination$").cast(pl.String))
    assert leads(la.load(pl.concat([games, fed], how="diagonal")), "win-feeding", "elo") == [[main, "Newcomer"]]
