"""Small logs with known answers, and ways to read a chart's data and encodings."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import polars as pl

import ladder_audit as la

CASES = Path(__file__).parents[1] / "cases"
HOSTILE = [
    "</script><script>window.ran=1</script>",
    '<img src=x onerror="window.ran=1">',
    'o\'neil "q" \\ {{7*7}} &amp;',
]
HOSTILE += ["constructor", "__proto__", "bell\x07 <!--"]


@cache
def case(name):
    return la.audit(la.load(CASES / name / "log"), name)


def frame(columns, *rows):
    return pl.DataFrame(rows, schema=columns.split(), orient="row")


def small_log(**more):
    """cy beats ada and takes rung 1, plays her again too soon, and loses. bo never plays, and takes a vacation."""
    games = frame(
        "game_id started_at ended_at player1 player2 challenger result",
        ("g1", "2024-01-01 12:00", "2024-01-03 12:00", "cy", "ada", "cy", "1-0"),
        ("g2", "2024-01-05 12:00", "2024-01-10 12:00", "ada", "cy", "ada", "1-0"),
        ("g3", "2024-02-01 12:00", "2024-03-01 12:00", "cy", "ada", "cy", "1/2-1/2"),
    )
    players = frame("player rank", ("ada", 1), ("bo", 2), ("cy", 3))
    vacations = frame("player started_at ended_at", ("bo", "2024-01-02 12:00", "2024-01-06 12:00"))
    return {"games": games, "players": players, "vacations": vacations} | more


@cache
def small_audit():
    return la.audit(la.load(small_log()), "itsyourturn")


@cache
def hostile_audit():
    """Every name has a game, a vacation, a published rank and a finding."""
    pairs = list(zip(HOSTILE, [*HOSTILE[1:], HOSTILE[0]], strict=True)) * 2
    games = [
        (f"<i>{day}", f"2024-01-{day:02} 10:00", f"2024-01-{day:02} 11:00", one, other, one, "1-0")
        for day, (one, other) in enumerate(pairs, 1)
    ]
    tables = {
        "games": frame("game_id started_at ended_at player1 player2 challenger result", *games),
        "vacations": frame(
            "player started_at ended_at", *((one, "2024-01-03 00:01", "2024-01-09 00:01") for one in HOSTILE)
        ),
        "standings": frame("at rank player", *(("2024-01-12", rank, one) for rank, one in enumerate(HOSTILE, 1))),
    }
    rules = {"extends": "itsyourturn", "name": HOSTILE[0], "title": HOSTILE[1], "defenses": 1, "show_elo": True}
    return la.audit(la.load(tables), rules)


def layers(chart, mark):
    """The rows and the encoding of each layer with this type of mark."""
    spec = chart.to_dict()
    return [
        (spec["datasets"][layer.get("data", spec.get("data"))["name"]], layer["encoding"])
        for layer in spec["layer"]
        if layer["mark"]["type"] == mark
    ]


def rows(chart, mark, place=0):
    return layers(chart, mark)[place][0]


def picked(found, *fields):
    return [tuple(row[field] for field in fields) for row in found]


def subtitle(chart):
    return " ".join(chart.title.subtitle)


def moment(milliseconds):
    return datetime.fromtimestamp(milliseconds / 1000, UTC)
