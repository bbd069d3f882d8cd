"""The processes that the benchmarks compare with: DuckDB loading the same log, and the bare imports."""

import sys

from measuring import process

_LOAD = "import duckdb, sys; duckdb.execute('create table games as select * from read_csv(?)', [sys.argv[1]])"


def duckdb_load(folder):
    return process(sys.executable, "-c", _LOAD, folder / "games.csv")


def imports():
    return process(sys.executable, "-c", "import duckdb, polars, pandera.polars")
