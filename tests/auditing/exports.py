"""Fixtures for auditing a small export on the command line."""

import polars as pl
import pytest


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Write `export/games.csv` from (day in January, winner, loser), in a folder that the test then runs in."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "export").mkdir()

    def write(*games):
        rows = [
            (f"g{day}", f"2024-01-{day:02}T10:00:00Z", f"2024-01-{day:02}T11:00:00Z", one, other, one, "1-0")
            for day, one, other in games
        ]
        columns = ["game_id", "started_at", "ended_at", "player1", "player2", "challenger", "result"]
        pl.DataFrame(rows, columns, orient="row").write_csv(tmp_path / "export" / "games.csv")
        return tmp_path / "export"

    return write


@pytest.fixture
def audit(cli):
    return lambda *options: cli("audit", "export", "--rules", "itsyourturn", *options)
