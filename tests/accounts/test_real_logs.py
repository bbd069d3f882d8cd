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
def test_leads_are_rare(log, rules):
    assert leads(log, "multi-account", rules) == []
    named = {player for pair in leads(log, "win-feeding", rules) for player in pair}
    assert len(named) <= len(busiest_first(log)) / 100


@pytest.mark.parametrize("place", [0, 8])
def test_a_planted_feeder_is_found_from_results_alone(log, place):
    main, last = busiest_first(log)[place], log.games["ended_at"].max()
    fed = pl.select(ended_at=last + pl.duration(days=pl.int_range(1, 7)))
    fed = fed.with_columns(player1=pl.lit(main), player2=pl.lit("Newcomer"), result=pl.lit("1-0"))
    games = log.games.select("ended_at", pl.col("player1", "player2", "result", "^termination$").cast(pl.String))
    assert leads(la.load(pl.concat([games, fed], how="diagonal")), "win-feeding", "elo") == [[main, "Newcomer"]]
