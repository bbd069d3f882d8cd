"""Each speed and memory target, measured beside its baseline on simulated logs.

python benchmarks/speed.py                  all of them
python benchmarks/speed.py replay queries   some of them
"""

import argparse
import compileall
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import warnings
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import baselines
import large_logs
import polars as pl
from measuring import COMMAND, GIB, Cost, call, header, in_turns, process, report, row

import ladder_audit as la

GAMES, PLAYERS = 10_000_000, 100_000
_HEAVY = ("altair", "duckdb", "numba", "numpy", "pandera", "polars", "pyarrow", "pydantic")
_FORMULA = {"extends": "elo", "k": "if(month(ended_at) = 1, 40, 20)"}


@la.movement("take_half")
def take_half(game):
    return ((game.winner + game.loser) // 2, None) if game.winner > game.loser else (None, None)


@la.rating("our_elo", start={"rating": 1000.0})
def our_elo(game):
    [a], [b] = game.sides
    change = 24 * (game.score - 1 / (1 + 10 ** ((b.rating - a.rating) / 400)))
    a.rating, b.rating = a.rating + change, b.rating - change


class Benchmarks:
    def __init__(self, folder, rounds):
        self.folder, self.turns = folder, partial(in_turns, rounds)

    def written(self, games=GAMES, players=PLAYERS, make=large_logs.itsyourturn, **options):
        folder = self.folder / "-".join(map(str, (make.__name__, games, players, *options.values())))
        if not folder.exists():
            large_logs.write(make(games, players, **options), folder.with_suffix(".partial")).rename(folder)
        return folder

    @staticmethod
    def audited(log, *options, rules="itsyourturn", expect=0):
        return partial(process, COMMAND, "audit", log, "--rules", rules, "--format", "json", *options, expect=expect)

    def audit(self):
        whole, tenth = (self.written(GAMES // part, PLAYERS // part, large_logs.plain) for part in (1, 10))
        self.audited(tenth)()  # the first large replay after an install compiles the kernel
        contenders = partial(baselines.duckdb_load, whole), *map(self.audited, (whole, tenth, self.written(500, 40)))
        load, large, small, start = self.turns(*contenders)
        report("Audit of 10M games", _s(large), f"{_s(load)} DuckDB load", large.seconds / load.seconds, most=4)
        report("Its memory", _gib(large), "", large.memory / GIB, most=4, unit=" GiB")
        _growth("From 1M to 10M games", large, small, start, most=12)

    def open(self):
        logs = (self.written(games, 50, large_logs.never_ending) for games in (40_000, 10_000, 500))
        _growth("From 10,000 to 40,000 open games", *self.turns(*(self.audited(log, expect=1) for log in logs)), most=8)

    def club(self):
        def beside_an_audit(work, log, contender, most):
            plain, ours = self.turns(self.audited(log, "--fail-on", "never", rules="leapfrog"), contender)
            report(work, _s(ours), f"{_s(plain)} `leapfrog` audit", ours.seconds / plain.seconds, most=most)

        year = self.written(1_000, 50, large_logs.random_pairs, days=366)
        beside_an_audit("`dgcc` audit of 1,000 games in a year", year, self.audited(year, rules="dgcc", expect=1), 3)
        kept = self.written(300, 30, large_logs.kept_by_hand)
        beside_an_audit("`infer` from 60 tables with a slip", kept, partial(process, COMMAND, "infer", kept), 5)

    def messy(self):
        log = self.written(messy=True)
        load, audit = self.turns(partial(baselines.duckdb_load, log), self.audited(log, expect=1))
        report(
            "10M unsorted games, 1% in breach",
            _s(audit),
            f"{_s(load)} DuckDB load",
            audit.seconds / load.seconds,
            most=6,
        )
        report("Its memory", _gib(audit), "", audit.memory / GIB, most=4, unit=" GiB")

    def replay(self):
        neighbors = large_logs.itsyourturn(GAMES, 10_000)
        at_random = large_logs.random_pairs(GAMES, PLAYERS)
        for work, rules, tables in (
            ("Replay, 10,000 players, neighbors", "itsyourturn", neighbors),
            ("Yahoo replay, 100,000 players at random", "yahoo", at_random),
            ("Elo replay", "elo", neighbors),
        ):
            log = la.load(tables)

            def afresh(log=log, rules=rules):
                return call(la.replay, replace(log), rules)  # without what an earlier replay worked out

            again = partial(call, la.replay, log, rules)
            again()
            first, later = (cost.seconds / log.games.height * 1e9 for cost in self.turns(afresh, again))
            row(work, f"{first:,.0f} ns a game (again: {later:,.0f})")

    def functions(self):
        for games in (GAMES // 100, GAMES // 10):
            log = la.load(large_logs.random_pairs(games, 1_000))
            for work, own, built_in in (("movement", "take_half", "leapfrog"), ("rating function", "our_elo", "elo")):
                contenders = [partial(call, la.replay, log, {"movement": name}) for name in (own, built_in)]
                contenders[0]()
                ours, theirs = (cost.seconds / games * 1e6 for cost in self.turns(*contenders))
                measured, baseline = f"{1e6 / ours:,.0f} games a second", f"{1e6 / theirs:,.0f} under `{built_in}`"
                report(f"A {work} of your own, {games:,} games", measured, baseline, ours, most=20, unit=" µs a game")
        costs = self.turns(*(partial(call, la.replay, log, rules) for rules in ("glicko2", _FORMULA, "elo")))
        for work, cost in zip(("Glicko-2", "Elo with a formula"), costs, strict=False):
            row(work, f"{games / cost.seconds:,.0f} games a second", f"{games / costs[-1].seconds:,.0f} under `elo`")

    def queries(self):
        folder = self.written()
        history = la.replay(la.load(folder), "itsyourturn")
        times = history.log.games["ended_at"]
        questions = {
            "Standings at an instant": lambda n: history.standings(at=times[n * 1_234_567 % GAMES]),
            "One trajectory": lambda n: history.trajectory(f"player{n * 7_919 % PLAYERS}"),
            "`explain` a player": lambda n: str(la.explain(history, player=f"player{n * 7_919 % PLAYERS}")),
            "`explain` a game": lambda n: str(la.explain(history, game=f"g{n * 1_234_567 % GAMES}")),
        }
        for work, ask in questions.items():
            first, numbers = call(ask, 8), iter(range(1, 1_000))
            load, asked = self.turns(
                partial(baselines.duckdb_load, folder), lambda ask=ask, numbers=numbers: call(ask, next(numbers))
            )
            measured = f"{asked.seconds * 1e3:.0f} ms (first: {first.seconds * 1e3:,.0f} ms)"
            report(work, measured, f"{_s(load)} DuckDB load", 100 * asked.seconds / load.seconds, most=2, unit="%")

    def explorer(self):
        folder = self.written(GAMES // 10, PLAYERS // 10, messy=True)
        audit, boxes = la.audit(folder, "itsyourturn"), []
        opened = call(lambda: boxes.append(la.explore(audit)))
        controls, shown = (part.children for part in boxes[0].children[1].children)
        (_, players, _, until, _), findings = controls, shown[3]
        numbers, last = iter(range(1, 200)), audit.until.date()
        actions = {
            "open a finding": lambda n: setattr(findings, "index", n),
            "pick a player": lambda n: setattr(players, "index", (n,)),
            "pick a date": lambda n: setattr(until, "value", last - timedelta(days=n)),
        }
        [whole] = self.turns(partial(call, la.audit, folder, "itsyourturn"))
        row("`explore` of 1M games: start", _s(opened), f"{_s(whole)} for the audit")
        for work, act in actions.items():
            first = call(act, next(numbers))
            [later] = self.turns(lambda act=act: call(act, next(numbers)))
            row(f"`explore`: {work}", f"{_s(later)} (first: {_s(first)})")

    def ladders(self):
        many, one = self.turns(self.audited(self.written(ladders=5_000)), self.audited(self.written()))
        report("10M games on 5,000 ladders", _s(many), f"{_s(one)} on one", many.seconds / one.seconds, most=1.5)

    def stored(self, log):
        store = log.with_name(f"{log.name}.duckdb")
        if not store.exists():
            process(COMMAND, "load", log, "--into", store)
        return store

    def append(self):
        def adding(games, players):
            log, copy, new = self.written(games, players), self.folder / "copy.duckdb", self.folder / "new.csv"
            last = pl.scan_csv(log / "games.csv", try_parse_dates=True).tail(1_000)
            later = last.with_columns(pl.col("game_id") + "-new", pl.col(pl.Datetime) + timedelta(days=16))
            later.sink_csv(new, datetime_format="%Y-%m-%dT%H:%M:%SZ")
            shutil.copyfile(self.stored(log), copy)
            return process(COMMAND, "load", new, "--into", copy)

        large, small = self.turns(partial(adding, GAMES, PLAYERS), partial(adding, GAMES // 100, PLAYERS // 100))
        ratio = large.seconds / small.seconds
        report("Adding 1,000 games to a store of 10M", _s(large), f"{_s(small)} to 100,000", ratio, most=2)
        report("Its memory", _gib(large), "", large.memory / GIB, most=1, unit=" GiB")

    def limit(self):
        store = self.stored(self.written(ladders=5_000))
        whole, batched = self.turns(self.audited(store), self.audited(store, "--memory-limit", "1GiB"))
        measured, baseline = f"{_gib(batched)}, {_s(batched)}", f"{_gib(whole)}, {_s(whole)} in one pass"
        report("Their store, `--memory-limit 1GiB`", measured, baseline, batched.memory / GIB, most=1, unit=" GiB")
        [one] = self.turns(self.audited(store, "--ladder", "ladder77"))
        row("One of its ladders, with `--ladder`", f"{_gib(one)}, {_s(one)}", baseline)

    def start(self):
        log = self.written(500, 40)
        compileall.compile_dir(Path(la.__file__).parent, quiet=1)  # as an install does

        def first_run(command):
            with tempfile.TemporaryDirectory() as no_cache:
                return process(COMMAND, command, log, "--rules", "itsyourturn", NUMBA_CACHE_DIR=no_cache)

        targets = {"audit": 1.8, "standings": 1.5}
        imports, *costs = in_turns(15, baselines.imports, *(partial(first_run, command) for command in targets))
        for (command, most), ours in zip(targets.items(), costs, strict=True):
            ratio = ours.seconds / imports.seconds
            report(f"`{command}` of 500 games", _s(ours), f"{_s(imports)} imports", ratio, most=most)
        listing = subprocess.run(
            [sys.executable, "-X", "importtime", COMMAND, "--help"], capture_output=True, text=True
        )
        heavy = {line.rpartition("|")[2].strip() for line in listing.stderr.splitlines()}.intersection(_HEAVY)
        report("`--help`", _s(process(COMMAND, "--help")), "", len(heavy), most=0, unit=" heavy imports")


def _growth(work, large, small, start, most):
    """Beyond what a run with next to no games takes."""
    for what, said, part in (("time", _s, 0), ("memory", _gib, 1)):
        growth = (large[part] - start[part]) / (small[part] - start[part])
        report(f"{work}, {what}", said(large), f"{said(small)}; start-up {said(start)}", growth, most=most)


def _s(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s"


def _gib(cost: Cost) -> str:
    return f"{cost.memory / GIB:.2f} GiB"


def main():
    parts = ("audit", "messy", "replay", "functions", "queries", "explorer", "ladders", "limit", "append")
    parts += ("open", "club", "start")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--logs", type=Path, default=Path("build/logs"), help="where the simulated logs (4 GB) are kept"
    )
    given = parser.parse_args()
    if strangers := set(given.parts) - set(parts):
        parser.error(f"no part is named {min(strangers)}")
    warnings.simplefilter("ignore", la.LadderWarning)
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, Polars {pl.__version__}\n"
    )
    header()
    benchmarks = Benchmarks(given.logs, given.rounds)
    for part in given.parts or parts:
        getattr(benchmarks, part)()


if __name__ == "__main__":
    main()
