"""Timing work beside its baseline. The two take turns, since a machine's speed drifts."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

COMMAND = str(Path(sys.executable).with_name("ladder-audit"))
GIB = 2**30
# Linux starts a child's peak memory at its parent's, so a small process stands between the two.
_WAITER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    seconds: float
    memory: float = 0  # peak, in bytes


def process(*command, expect=0, **environment):
    """The cost of a whole process."""
    given = [sys.executable, "-c", _WAITER, *map(str, command)]
    done = subprocess.run(given, capture_output=True, text=True, check=True, env=os.environ | environment)
    seconds, peak, code = done.stdout.split()
    if int(code) != expect:
        raise SystemExit(f"{command} exited with {code}, not {expect}:\n{done.stderr}")
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024))


def call(function, *arguments, **options):
    began = time.perf_counter()
    function(*arguments, **options)
    return Cost(time.perf_counter() - began)


def in_turns(rounds, *contenders):
    """The median cost of each contender."""
    turns = [[contender() for contender in contenders] for _ in range(rounds)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*turns, strict=True)]


def row(work, measured, baseline="", figure="", target="", verdict=""):
    """One row of a Markdown table."""
    print(f"| {work} | {measured} | {baseline} | {figure} | {target} | {verdict} |", flush=True)


def report(work, measured, baseline, figure, *, most, unit="×"):
    """A row for a figure that has a target."""
    shown = f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
    row(work, measured, baseline, f"{shown}{unit}", f"≤ {most:,}{unit}", "met" if figure <= most else "**missed**")


def header():
    row("Work", "Measured", "Baseline", "Figure", "Target")
    print("|---|---|---|---|---|---|", flush=True)
