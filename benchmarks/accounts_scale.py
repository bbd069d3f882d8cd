"""False leads among coin-flip games, and what the two account checks cost beside the rest of an audit.

python benchmarks/accounts_scale.py --games 10000000 --players 100000
"""

import argparse
import time
import warnings

import numpy as np
import polars as pl

import ladder_audit as la
from ladder_audit.accounts.head_to_head import head_to_head
from ladder_audit.checks import catalog

CHECKS = ("multi-account", "win-feeding")


def coin_flips(games: int, players: int, reach: int, seed: int = 0) -> pl.DataFrame:
    """Each game is between players at most `reach` apart in a list. One in ten is short."""
    rng = np.random.default_rng(seed)
    one, names = rng.integers(players, size=games), pl.Series([f"p{number}" for number in range(players)])
    start = 1_600_000_000 + 10 * np.arange(games)
    return pl.DataFrame(
        {
            "game_id": np.arange(games),
            "started_at": pl.Series(start * 10**6).cast(pl.Datetime("us", "UTC")),
            "ended_at": pl.Series((start + 5) * 10**6).cast(pl.Datetime("us", "UTC")),
            "player1": names.gather(one),
            "player2": names.gather((one + rng.integers(1, reach + 1, size=games)) % players),
            "result": pl.Series(["1-0", "0-1"]).gather(rng.integers(2, size=games)),
            "termination": pl.Series(["normal", "resign"]).gather(rng.integers(2, size=games)),
            "plies": rng.integers(11, 111, size=games),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for option, default in (("--games", 10_000_000), ("--players", 100_000), ("--reach", 20)):
        parser.add_argument(option, type=int, default=default)
    given = parser.parse_args()
    warnings.simplefilter("ignore", la.LadderWarning)
    log = la.load(coin_flips(given.games, given.players, given.reach))
    history = la.audit(log, "leapfrog", select="duplicate-game").history  # sorts by pair, as any audit does
    for check in (one for one in catalog.CHECKS if one.name in CHECKS):
        wall, processor = time.perf_counter(), time.process_time()
        leads = check.run(history).lazy().collect().height
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(f"{check.name}: {leads} leads, {wall:.2f} s ({processor:.2f} s of processor time)")
    pairs = head_to_head(history)
    one_way = ((pairs.games >= 5) & (pairs.lost.max(axis=0) == pairs.games)).sum()
    print(f"{len(pairs.games):,} pairs met, and {one_way:,} are one-way over five games or more")


if __name__ == "__main__":
    main()
